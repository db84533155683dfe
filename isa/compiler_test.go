package isa_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin"
)

func TestFixturesNeedNoRawBits(t *testing.T) {
	for _, path := range peer.Fixtures(t, "*.bin") {
		p, kernels := kernelsOf(t, peer.Read(t, path))
		for _, k := range kernels {
			if _, summary := disassemble(t, p, k.Code); summary.Raw != 0 || summary.Instructions == 0 {
				t.Errorf("%s, %s: %+v", path, k.Name, summary)
			}
			checkRoundTrip(t, p, k.Code)
		}
	}
}

func TestFixturesMatchOcloc(t *testing.T) {
	compareWithOcloc(t, readAll(t, peer.Fixtures(t, "*.bin")), 1)
}

func TestCorpusMatchesOcloc(t *testing.T) {
	const large = 200 << 10
	files := readAll(t, peer.Corpus(t, "*.bin"))
	if !peer.Full() {
		files = slices.DeleteFunc(files, func(f file) bool { return len(f.data) > large })
	}
	compareWithOcloc(t, files, sized(2, 1))
}

func TestDriverMatchesOcloc(t *testing.T) {
	var files []file
	for image, err := range input.Images(peer.Read(t, peer.DriverLibrary(t))) {
		if err != nil {
			t.Fatal(err)
		}
		if image.Kind == input.Zebin {
			files = append(files, file{strconv.Itoa(len(files)), image.Data})
		}
	}
	if len(files) < 1000 {
		t.Fatalf("found only %d zebins", len(files))
	}
	compareWithOcloc(t, files, sized(29, 1))
}

type file struct {
	name string
	data []byte
}

func readAll(t *testing.T, paths []string) (files []file) {
	t.Helper()
	for _, path := range paths {
		files = append(files, file{filepath.Base(path), peer.Read(t, path)})
	}
	return files
}

// compareWithOcloc checks every step-th file: the texts are equal, and each tool assembles the other's.
func compareWithOcloc(t *testing.T, files []file, step int) {
	t.Helper()
	peer.Tool(t, "ocloc")
	var kernels, instructions int
	for i := 0; i < len(files); i += step {
		t.Run(files[i].name, func(t *testing.T) {
			p, code := kernelsOf(t, files[i].data)
			path := peer.TempFile(t, "in.bin", files[i].data)
			dump := filepath.Join(filepath.Dir(path), "dump")
			peer.Run(t, "ocloc", "disasm", "-file", path, "-dump", dump)
			for _, k := range code {
				kernels++
				instructions += compareKernel(t, p, k, filepath.Join(dump, ".text."+k.Name+".asm"))
			}
		})
	}
	t.Logf("%d kernels, %d instructions", kernels, instructions)
}

func compareKernel(t *testing.T, p isa.Platform, k zebin.Kernel, oclocPath string) (instructions int) {
	t.Helper()
	text, summary := disassemble(t, p, k.Code)
	if summary.Raw != 0 {
		t.Errorf("%s: %d raw instructions", k.Name, summary.Raw)
	}
	checkSameCode(t, p, k.Name, assemble(t, p, text).Code, k.Code)
	if strings.Contains(text, " sendgx") && slices.ContainsFunc(lines(text), beyondIGA) {
		compareEachInstruction(t, p, k.Code)
		return summary.Instructions
	}

	// IGA drops the last 8 bytes of a zero tail that has an odd number of them.
	const oddHalf = "        // @bytes 0000000000000000\n"
	common, isOdd := strings.CutSuffix(text, oddHalf)
	code := k.Code
	if isOdd {
		code = code[:len(code)-8]
	}
	theirs, err := os.ReadFile(oclocPath)
	if err != nil {
		t.Fatal(err)
	}
	if string(theirs) != common {
		got, want := append(lines(common), "(end)"), append(lines(string(theirs)), "(end)")
		i := 0
		for i < min(len(got), len(want))-1 && got[i] == want[i] {
			i++
		}
		t.Errorf("%s, line %d:\n got %q\nwant %q", k.Name, i+1, got[i], want[i])
	}
	checkSameCode(t, p, k.Name+" from ocloc's text", assemble(t, p, string(theirs)).Code, code)
	byIGA, result := iga(t, p, []byte(text), "-a")
	checkSameCode(t, p, k.Name+" by iga64"+result.Stderr[:min(len(result.Stderr), 300)], byIGA, code)
	return summary.Instructions
}

// compareEachInstruction checks what IGA can do of a kernel with 512 registers, for which ocloc writes no text.
func compareEachInstruction(t *testing.T, p isa.Platform, code []byte) {
	t.Helper()
	var instructions [][]byte
	for in := range p.Instructions(appendWhole(p, nil, code)) {
		instructions = append(instructions, in.Bits)
	}
	c := newComparison(t, p)
	c.check(instructions)
	t.Logf("with 512 registers: %d instructions, %d of them assembled by both", len(instructions), c.assembled)
}
