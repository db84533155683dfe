package inspect_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

// instructionsOf returns the words of each instruction in a listing or in assembly text.
func instructionsOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "//")
		words := strings.Fields(line)
		if len(words) > 0 && strings.HasPrefix(words[0], "0x") {
			words = words[1:]
		}
		if len(words) > 0 && !strings.HasSuffix(words[len(words)-1], ":") && words[0] != "illegal" {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// TestShowMatchesOcloc compares instructions, and their count in info, with ocloc's dump.
func TestShowMatchesOcloc(t *testing.T) {
	paths := peer.Fixtures(t, "globals.*.bin")
	if peer.Full() {
		paths = slices.Concat(paths, peer.Corpus(t, "calls.*.bin"), peer.Corpus(t, "sha512.*.bin"))
	}
	for _, path := range paths {
		dump := t.TempDir()
		peer.Run(t, "ocloc", "disasm", "-file", path, "-dump", dump)
		data := peer.Read(t, path)
		for _, k := range kernelsOf(must(report(t, data, inspect.InfoOptions{}))) {
			want := instructionsOf(string(peer.Read(t, filepath.Join(dump, ".text."+k.Name+".asm"))))
			listing := must(show(data, inspect.ShowOptions{Options: inspect.Options{Kernel: regexp.MustCompile("^" + k.Name + "$")}}))
			if got := instructionsOf(listing); !slices.Equal(got, want) || k.Instructions != len(want) {
				t.Errorf("%s, %s: listed %d instructions and counted %d; ocloc has %d", filepath.Base(path), k.Name, len(got), k.Instructions, len(want))
			}
		}
	}
}

// TestLongListing crosses the bounds of the runs that are rendered apart.
func TestLongListing(t *testing.T) {
	var text strings.Builder
	const blocks = 3000
	for i := range blocks {
		fmt.Fprintf(&text, "B%d:\n%s(W) jmpi B%d\n", i, oneMove, (7*i+1)%blocks)
	}
	code := assemble(text.String())
	data := program(t, []routine{{name: "long", code: code}, {name: "empty"}}, nil)
	listing := must(show(data, inspect.ShowOptions{}))
	var again strings.Builder
	for line := range strings.Lines(listing) {
		if address, rest, _ := strings.Cut(line, " "); strings.HasPrefix(address, "0x") {
			again.WriteString(rest)
		} else if line[0] == 'L' {
			again.WriteString(line)
		}
	}
	if !bytes.Equal(assemble(again.String()), code) || strings.Count(listing, "// kernel ") != 2 {
		t.Error("the listing does not assemble to the kernel, or lacks a heading")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	if must(show(data, inspect.ShowOptions{})) != listing {
		t.Error("the listing depends on the number of threads")
	}
}

func TestSourceLines(t *testing.T) {
	folder := filepath.Dir(peer.Fixtures(t, "host/reduce.cpp")[0])
	read := func(path string) []byte { text, _ := os.ReadFile(filepath.Join(folder, path)); return text }
	listing := must(show(peer.Fixture(t, "host/libdebug.so"), inspect.ShowOptions{Source: true, ReadSource: read}))
	for _, want := range []string{
		`reduce.cpp:16  tile\[l\] \+= tile\[l \+ step\];\n.*load.slm`,
		`reduce.cpp:27  v \*= k;\n//   inlined .*\.hpp:\d+\n.* mul \(16`,
	} {
		if !regexp.MustCompile(want).MatchString(listing) {
			t.Errorf("nothing matches %s", want)
		}
	}
}

// TestCrashAddress also covers a kernel, report, whose DWARF the compiler left without a symbol.
func TestCrashAddress(t *testing.T) {
	segments := []debugelf.Segment{{Section: "count", Address: 0xffff8000fffe0000}, {Section: "report", Address: 0x7f0000}}
	data := must(inspect.DebugELF(source(peer.Fixture(t, "debug.pvc.bin")), inspect.Options{}, segments))
	for address, want := range map[uint64]string{
		0xffff8000fffe0314: `globals.cl:11\n=> 0xffff8000fffe0310 `,
		0x8000fffe0690:     `(?s)<depth\+0xc0>:\n.*globals.cl:7\n.*=> 0xffff8000fffe0690 `,
		0x7f0000:           `globals.cl:15\n=> 0x7f0000 `,
		0x7f0430:           `=> 0x7f0430 is in the zeros`,
	} {
		listing, err := show(data, inspect.ShowOptions{Source: true, Address: &address})
		if err != nil || !regexp.MustCompile(want).MatchString(listing) || strings.Count(listing, "// kernel") != 1 {
			t.Errorf("%#x: got %v and\n%s", address, err, listing)
		}
	}
	if _, err := show(data, inspect.ShowOptions{Address: new(uint64(0x7f0440))}); !errors.Is(err, inspect.ErrNoKernel) {
		t.Errorf("past the end: got %v", err)
	}
}

func TestDamagedDWARF(t *testing.T) {
	data := peer.Fixture(t, "debug.pvc.bin")
	want := instructionsOf(must(show(data, inspect.ShowOptions{})))
	clear(must(zebin.Open(data)).Section(".debug_abbrev").Data)
	var warnings []string
	listing, err := show(data, inspect.ShowOptions{Source: true, Options: inspect.Options{Warn: func(w string) { warnings = append(warnings, w) }}})
	if err != nil || !slices.Equal(instructionsOf(listing), want) || len(warnings) != 1 || !strings.Contains(warnings[0], "DWARF is damaged") {
		t.Errorf("got %v and warnings %q", err, warnings)
	}
}
