package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
)

// triedVariable lists the programs named ocloc that a command has already been handed to. A copy of
// gocloc, or a script that runs it, so passes the command on, and never back.
const triedVariable = "GOCLOC_HANDED_TO"

// handoffCommands are those of ocloc that need Intel's compiler.
func handoffCommands() []*cli.Command {
	var commands []*cli.Command
	for _, name := range [...]string{"compile", "link", "multi", "query", "cache"} {
		commands = append(commands, &cli.Command{
			Name:            name,
			Usage:           "run \"ocloc " + name + "\"",
			UsageText:       "gocloc " + name + " [ocloc's arguments]",
			Category:        "Handed to Intel's ocloc on PATH",
			SkipFlagParsing: true,
			HideHelp:        true,
			Action:          func(c *cli.Context) error { return handOff(append([]string{name}, c.Args().Slice()...)) },
		})
	}
	return commands
}

// isForOcloc reports whether a command line without a command is one of ocloc's: a compilation,
// which is its default, or a request for the version of the program named ocloc.
func isForOcloc(app *cli.App, args []string) bool {
	if len(args) == 2 && args[1] == "--version" {
		return strings.TrimSuffix(filepath.Base(args[0]), ".exe") == "ocloc" && findOcloc() != ""
	}
	at := 1 + slices.IndexFunc(args[1:], func(arg string) bool { return arg != "-q" && arg != "-v" })
	if at == 0 || !isFlag(args[at]) {
		return false
	}
	// In "-file F validate", the flag is only misplaced.
	for i := at + 1; i < len(args); i++ {
		if !isFlag(args[i-1]) && app.Command(args[i]) != nil {
			return false
		}
	}
	return slices.Contains(args, "-file") || slices.Contains(args, "-device")
}

// handOff becomes Intel's ocloc, so that its output, exit code and signals are the caller's.
func handOff(args []string) error {
	path := findOcloc()
	if path == "" {
		command := args[0]
		if isFlag(command) {
			command = "compile"
		}
		return withCode(exitNoOcloc, fmt.Errorf("%s needs Intel's ocloc, and there is none on PATH; gocloc works only on compiled binaries", command))
	}
	tried := strings.Join(append(filepath.SplitList(os.Getenv(triedVariable)), path), string(filepath.ListSeparator))
	if err := os.Setenv(triedVariable, tried); err != nil {
		return withCode(exitFailure, err)
	}
	var err error
	if runtime.GOOS == "windows" { // which cannot replace a process
		cmd := exec.Command(path, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		if err = cmd.Run(); err == nil {
			return nil
		} else if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			return silentExit(exit.ExitCode())
		}
	} else {
		err = syscall.Exec(path, append([]string{path}, args...), os.Environ())
	}
	return withCode(exitFailure, fmt.Errorf("cannot run %s: %w", path, err))
}

// findOcloc returns the first ocloc on PATH that is not this program and has not been tried, or "".
func findOcloc() string {
	self, _ := os.Executable()
	excluded := append(filepath.SplitList(os.Getenv(triedVariable)), self)
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(folder) { // as in os/exec, the working folder is not trusted
			continue
		}
		path, err := exec.LookPath(filepath.Join(folder, "ocloc"))
		if err == nil && !slices.ContainsFunc(excluded, func(other string) bool { return isSameFile(path, other) }) {
			return path
		}
	}
	return ""
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
