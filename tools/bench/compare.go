//go:build linux

package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// compare prints the times of ocloc and gocloc on the corpus.
func compare(dir, gocloc string) error {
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
