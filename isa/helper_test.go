package isa_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/platform"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin"
)

var platforms = []isa.Platform{isa.XeLP, isa.XeHP, isa.XeHPG, isa.XeHPC, isa.Xe2, isa.Xe3, isa.Xe3p}

func forEachPlatform(t *testing.T, test func(*testing.T, isa.Platform)) {
	t.Helper()
	for _, p := range platforms {
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

// sized picks the size of a sample.
func sized(quick, full int) int {
	if peer.Full() {
		return full
	}
	return quick
}

func disassemble(tb testing.TB, p isa.Platform, code []byte, comments ...isa.Comment) (string, isa.Summary) {
	tb.Helper()
	var text strings.Builder
	summary, err := p.Disassemble(&text, code, comments)
	if err != nil {
		tb.Fatal(err)
	}
	return text.String(), summary
}

func assemble(tb testing.TB, p isa.Platform, text string) isa.Program {
	tb.Helper()
	program, err := p.Assemble([]byte(text))
	if err != nil {
		tb.Fatalf("%v on %v in:\n%.2000s", err, p, text)
	}
	return program
}

// checkSameCode names the first instruction that differs.
func checkSameCode(tb testing.TB, p isa.Platform, what string, got, want []byte) {
	tb.Helper()
	if bytes.Equal(got, want) {
		return
	}
	for in := range p.Instructions(want) {
		if rest := got[min(in.Offset, len(got)):]; !bytes.HasPrefix(rest, in.Bits) {
			tb.Errorf("%s: at %d got %x, want %x\n%s", what, in.Offset, rest[:min(len(rest), len(in.Bits))], in.Bits, in.AppendText(nil))
			return
		}
	}
	tb.Errorf("%s: got %d bytes, want %d", what, len(got), len(want))
}

func checkRoundTrip(tb testing.TB, p isa.Platform, code []byte) {
	tb.Helper()
	text, _ := disassemble(tb, p, code)
	checkSameCode(tb, p, "round trip", assemble(tb, p, text).Code, code)
}

// kernelsOf returns the code of a zebin.
func kernelsOf(tb testing.TB, data []byte) (isa.Platform, []zebin.Kernel) {
	tb.Helper()
	file, err := zebin.Open(data)
	if err != nil {
		tb.Fatal(err)
	}
	return platform.OfTarget(file.Target), file.Kernels()
}

// iga runs iga64 on a file with the given content, and returns what it wrote.
func iga(tb testing.TB, p isa.Platform, input []byte, args ...string) ([]byte, peer.Result) {
	tb.Helper()
	name := [...]string{
		isa.XeLP: "12p1", isa.XeHP: "12p5", isa.XeHPG: "12p71", isa.XeHPC: "12p72", isa.Xe2: "2", isa.Xe3: "3", isa.Xe3p: "3pxpc",
	}[p]
	in := peer.TempFile(tb, "in", input)
	out := filepath.Join(filepath.Dir(in), "out")
	result := peer.Run(tb, "iga64", append(args, "-p="+name, in, "-o", out)...)
	if written, _ := filepath.Glob(out); written == nil {
		return nil, result
	}
	return peer.Read(tb, out), result
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// complaints reports the first few failures of each kind, since one fault shows in thousands of instructions.
type complaints struct {
	testing.TB
	counts map[string]int
}

func (c *complaints) add(kind, format string, args ...any) {
	c.Helper()
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	if c.counts[kind]++; c.counts[kind] <= 2 && len(c.counts) <= 40 {
		c.Errorf("%s: %s", kind, fmt.Sprintf(format, args...))
	}
}
