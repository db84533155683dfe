package isa_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/isa"
)

func TestListing(t *testing.T) {
	code := assemble(t, isa.Xe2, `
		(f0.0) goto (16) inside end
		jmpi 8
		nop
inside:	send.gtwy (1) null r127 null 0 0x02000010 {EOT}
		calla (1) r1 -16
end:`).Code
	text, summary := disassemble(t, isa.Xe2, code,
		isa.Comment{Offset: 48, Trailing: true, Text: "@after"},
		isa.Comment{Offset: 48, Text: "before"},
		isa.Comment{Offset: 80, Trailing: true, Text: "end"})
	want := []string{
		"L0:",
		"(f0.0) goto (16|M0) L48 L80",
		"L16:",
		"(W) jmpi 8", // no label can stand inside an instruction
		"L32:",
		"nop",
		"// before",
		"L48:",
		"send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT} // wr:1+0, rd:0; end of thread // @after",
		"L64:",
		"calla (1|M0) r1.0 -16",
		"// end",
		"L80:",
	}
	got := lines(text)
	for i := range got {
		got[i] = strings.Join(strings.Fields(got[i]), " ")
	}
	if !slices.Equal(got, want) || summary != (isa.Summary{Instructions: 5}) {
		t.Errorf("%+v\n%s", summary, text)
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrors(t *testing.T) {
	for _, size := range []int{16, 1 << 20} {
		if _, err := isa.Xe2.Disassemble(failingWriter{}, make([]byte, size), nil); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func TestInstruction(t *testing.T) {
	type facts struct {
		mnemonic, immediate    string
		targets                [2]int
		distance               int
		isRaw, branch, readsIP bool
	}
	for text, want := range map[string]facts{
		"mov (1) r1:ud 0x1:ud {A@3,$1.dst}":    {mnemonic: "mov", immediate: "12/32", distance: 3},
		"mov (1) r1:uq 0x1:uq {$1.dst}":        {mnemonic: "mov", immediate: "8/64"},
		"mov (1) r1:uw 0x1:uw":                 {mnemonic: "mov"},
		"mov (16) r1:d 1:w {Compacted,I@7}":    {mnemonic: "mov", distance: 7},
		"add (1) r1:d -ip:ud 64:d":             {mnemonic: "add", immediate: "12/32", readsIP: true},
		"mov (1) ip:ud r1:ud":                  {mnemonic: "mov"},
		"mad (1) r1:ud 0x0:uw r2:ud r3:ud":     {mnemonic: "mad", immediate: "8/16"},
		"mad (1) r1:ud r2:ud r3:ud 0x0:uw":     {mnemonic: "mad", immediate: "14/16"},
		"send.ugm (1) r1 r2 null 0 0 {F@2,$1}": {mnemonic: "send", distance: 2},
		"if (8) -16 4000":                      {mnemonic: "if", immediate: "8/32 12/32", branch: true, targets: [2]int{16, 4032}},
		"calla (1) r1 16":                      {mnemonic: "calla", immediate: "12/32", branch: true, targets: [2]int{16}},
		"ret (1) r1":                           {mnemonic: "ret", branch: true},
		".inline_inst 0x10 0x1 0x4000 0x2F":    {mnemonic: "join", immediate: "12/32", isRaw: true, branch: true, targets: [2]int{48}},
		".inline_inst 0x0 0x0 0x0 0x7F":        {isRaw: true},
		"// @bytes 0000000000000000":           {mnemonic: "illegal"},
		"// @bytes 6100":                       {isRaw: true},
	} {
		in := isa.Xe3p.InstructionAt(assemble(t, isa.Xe3p, "nop\nnop\n"+text).Code, 32)
		got := facts{mnemonic: in.Mnemonic(), distance: in.Distance(), isRaw: in.IsRaw(), branch: in.IsBranch(), readsIP: in.ReadsIP()}
		copy(got.targets[:], slices.Collect(in.Targets()))
		for at := range 16 {
			for _, width := range []int{16, 32, 64} {
				if in.HasImmediateAt(at, width) {
					got.immediate = strings.TrimSpace(got.immediate + " " + strconv.Itoa(at) + "/" + strconv.Itoa(width))
				}
			}
		}
		if got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", text, got, want)
		}
	}
}

func TestNoAllocationPerInstruction(t *testing.T) {
	const p = isa.Xe3p
	code := bytes.Join(slices.DeleteFunc(walk(p, 5000), func(bits []byte) bool { return len(bits) == 8 && alone(p, bits).IsRaw() }), nil)
	listing, summary := disassemble(t, p, code)
	text, line := []byte(listing), make([]byte, 0, 1024)
	for name, run := range map[string]func(){
		"Disassemble": func() { _, _ = p.Disassemble(io.Discard, code, nil) },
		"Assemble":    func() { _, _ = p.Assemble(text) },
		"Instruction": func() {
			for in := range p.Instructions(code) {
				line = in.AppendText(line[:0])
				_, _, _, _ = in.IsRaw(), in.ReadsIP(), in.Distance(), in.HasImmediateAt(12, 32)
				for target := range in.Targets() {
					line = append(line, byte(target))
				}
			}
		},
	} {
		if n := testing.AllocsPerRun(5, run); n > 40 {
			t.Errorf("%s: %v allocations for %d instructions", name, n, summary.Instructions)
		}
	}
}

func TestFloatsAgreeWithIGA(t *testing.T) {
	const p = isa.XeHPC
	random := rand.New(rand.NewPCG(5, 5))
	half, single := assemble(t, p, "mov (1) r1:hf 0:hf").Code, assemble(t, p, "mov (1) r1:f 0:f").Code
	double := assemble(t, p, "mov (1) r1:df 0:df").Code
	var sample [][]byte
	for i := range uint(sized(2000, 1<<16)) {
		// Most random bits have no short spelling, so most of the sample starts from one.
		x, _ := strconv.ParseFloat(strconv.Itoa(random.IntN(1e8)>>random.IntN(27))+"e"+strconv.Itoa(random.IntN(90)-52), 64)
		for _, bits := range []uint64{math.Float64bits(x), math.Float64bits(-x * 1e-290), random.Uint64() | 0x7FF<<52*uint64(i%2)} {
			sample = append(sample, withField(withField(double, 64, 32, uint(bits>>32)), 96, 32, uint(bits)))
		}
		for _, bits := range []uint32{math.Float32bits(float32(x)), random.Uint32(), uint32(i) << 23} {
			sample = append(sample, withField(single, 96, 32, uint(bits)))
		}
		sample = append(sample, withField(half, 96, 32, i*33%(1<<16)*0x10001))
	}
	c := newComparison(t, p)
	if c.check(sample); c.exact != len(sample) {
		t.Errorf("only %d of %d have a text", c.exact, len(sample))
	}
}

func TestPlatformNames(t *testing.T) {
	for _, p := range platforms {
		if got, ok := isa.ParsePlatform(strings.ToLower(p.String())); got != p || !ok {
			t.Errorf("%v is read as %v", p, got)
		}
	}
	if _, ok := isa.ParsePlatform(isa.Platform(0).String()); ok {
		t.Error("none is a platform")
	}
}
