//go:build linux

// Command bench times gocloc and ocloc in turn, as whole processes, and prints a Markdown table.
//
//	PATH=$(tools/peer/install):$PATH GOCLOC_CORPUS=$(tools/peer/corpus) go run ./tools/bench
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	scratch = flag.String("dir", "/dev/shm", "work in a new folder under this one")
	only    = flag.String("only", "", "run only the work whose name contains this")
	files   = flag.String("files", "many.pvc.bin,sha512.pvc.bin,photo.bmg.bin", "the corpus's large zebins")
	budget  = flag.Duration("time", 4*time.Second, "repeat each piece of work for this long, and at least five times")
)

// work is one command line that both tools take. Each tool runs in a folder of its own.
type work struct {
	command, input string
	prepare, args  []string
	output         string // removed before each run
}

func (w work) name() string { return w.command + " " + w.input }

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dir, err := os.MkdirTemp(*scratch, "gocloc-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	gocloc := filepath.Join(dir, "gocloc")
	if text, err := exec.Command("go", "build", "-o", gocloc, "github.com/gocloc/gocloc/cmd/gocloc").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, text)
	}
	ocloc, err := exec.LookPath("ocloc")
	if err != nil {
		return err
	}
	large := strings.Split(*files, ",")
	plan, err := planWork(dir, large)
	if err != nil {
		return err
	}

	fmt.Println("| Work | ocloc | gocloc | Ratio | ocloc's peak memory | gocloc's |\n|---|--:|--:|--:|--:|--:|")
	logRatios := map[string][]float64{}
	for _, w := range plan {
		if !strings.Contains(w.name(), *only) {
			continue
		}
		results, err := measure(dir, w, ocloc, gocloc)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name(), err)
		}
		theirs, ours := results[0], results[1]
		ratio := theirs.median() / ours.median()
		fmt.Printf("| %s | %.1f ms | %.1f ms | %.2fx | %s | %s |\n", w.name(), theirs.median(), ours.median(), ratio, theirs.memory(), ours.memory())
		if slices.Contains(large, w.input) {
			logRatios[w.command] = append(logRatios[w.command], math.Log(ratio))
		}
	}
	for _, command := range []string{"disasm", "asm"} {
		if logs := logRatios[command]; len(logs) == len(large) {
			var sum float64
			for _, l := range logs {
				sum += l
			}
			fmt.Printf("| %s, geometric mean of the large files | | | %.2fx | | |\n", command, math.Exp(sum/float64(len(logs))))
		}
	}
	return nil
}

// planWork copies the inputs into dir, and lists the work on them.
func planWork(dir string, large []string) ([]work, error) {
	corpus := os.Getenv("GOCLOC_CORPUS")
	if corpus == "" {
		return nil, errors.New("GOCLOC_CORPUS is not set; see tools/peer/corpus")
	}
	const tiny = "tiny.pvc.bin"
	merges := [][]string{{"photo.fat.ar", "many.pvc.bin", "sha512.cri.bin", "photo.tgllp.bin", "photo.mtl.bin", "photo.nvl-p.bin"}, {tiny, "tiny.bmg.bin"}}
	for _, name := range slices.Concat(large, merges[0], merges[1]) {
		// cp keeps the bytes out of this process, whose memory a child's figure would start from.
		if text, err := exec.Command("cp", filepath.Join(corpus, name), dir).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, text)
		}
	}
	var plan []work
	for _, name := range append(slices.Clone(large), tiny) {
		disasm := []string{"disasm", "-file", "../" + name, "-dump", "dump"}
		plan = append(plan,
			work{"disasm", name, nil, disasm, "dump"},
			work{"asm", name, disasm, []string{"asm", "-file", "../out.bin", "-dump", "dump"}, "out.bin"})
	}
	for _, name := range []string{large[0], tiny} { // ocloc stops early at many others, which it calls invalid
		plan = append(plan, work{"validate", name, nil, []string{"validate", "-file", "../" + name}, ""})
	}
	for _, names := range merges {
		args, size := []string{"concat"}, int64(0)
		for _, name := range names {
			info, err := os.Stat(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			args, size = append(args, "../"+name), size+info.Size()
		}
		plan = append(plan, work{"concat", fmt.Sprintf("%d files, %.2f MB", len(names), float64(size)/1e6), nil, append(args, "-out", "out.ar"), "out.ar"})
	}
	order := []string{"disasm", "asm", "validate", "concat"}
	slices.SortStableFunc(plan, func(a, b work) int { return slices.Index(order, a.command) - slices.Index(order, b.command) })
	return plan, nil
}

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
