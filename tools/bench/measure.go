//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// work is one command line that both tools take. Each tool runs in a folder of its own.
type work struct {
	command, input string
	prepare, args  []string
	output         string // removed before each run
}

func (w work) name() string { return w.command + " " + w.input }

// result is what the runs of one tool measured.
type result struct {
	milliseconds []float64
	peakKiB      int64
}

func (r result) median() float64 {
	return slices.Sorted(slices.Values(r.milliseconds))[len(r.milliseconds)/2]
}

func (r result) memory() string { return fmt.Sprintf("%d MiB", r.peakKiB>>10) }

func measure(dir string, w work, tools ...string) ([]result, error) {
	results, folders := make([]result, len(tools)), make([]string, len(tools))
	for i, tool := range tools {
		folders[i] = filepath.Join(dir, fmt.Sprint("tool", i))
		if err := errors.Join(os.RemoveAll(folders[i]), os.Mkdir(folders[i], 0o700)); err != nil {
			return nil, err
		}
		if w.prepare != nil {
			if err := new(result).add(folders[i], tool, w.prepare); err != nil {
				return nil, err
			}
		}
	}
	for runs, start := 0, time.Now(); runs < 5 || time.Since(start) < *budget; runs++ {
		for i, tool := range tools {
			if w.output != "" {
				if err := os.RemoveAll(filepath.Join(folders[i], w.output)); err != nil {
					return nil, err
				}
			}
			if err := results[i].add(folders[i], tool, w.args); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

func (r *result) add(folder, tool string, args []string) error {
	cmd := exec.Command(tool, args...)
	cmd.Dir = folder
	start := time.Now()
	err := cmd.Run()
	r.milliseconds = append(r.milliseconds, time.Since(start).Seconds()*1000)
	if err != nil {
		return fmt.Errorf("%s %s: %w", filepath.Base(tool), strings.Join(args, " "), err)
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		r.peakKiB = max(r.peakKiB, usage.Maxrss)
	}
	return nil
}
