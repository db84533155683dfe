package isa_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/isa"
)

func TestAnyInstructionComesBack(t *testing.T) {
	forEachPlatform(t, func(t *testing.T, p isa.Platform) {
		const batch = 5000
		random := rand.New(rand.NewPCG(uint64(p), 4))
		var valid [][]byte
		for _, bits := range slices.Concat(walk(p, sized(5000, 200_000)), randomCompact(p, sized(3000, 50_000))) {
			if !alone(p, bits).IsRaw() {
				valid = append(valid, bits)
			}
		}
		var total isa.Summary
		for range sized(20_000, 1_000_000) / batch {
			var mutated, noise []byte
			for range batch {
				bits := valid[random.IntN(len(valid))]
				at := random.IntN(8 * len(bits))
				mutated = append(mutated, withField(bits, at, 1, ^uint(bits[at/8]>>(at%8)))...)
				noise = binary.LittleEndian.AppendUint64(noise, random.Uint64())
				noise = binary.LittleEndian.AppendUint64(noise, random.Uint64())
			}
			for _, code := range [][]byte{mutated, noise} {
				text, summary := disassemble(t, p, code)
				checkSameCode(t, p, "round trip", assemble(t, p, text).Code, code)
				total.Instructions += summary.Instructions
				total.Raw += summary.Raw
			}
		}
		if t.Logf("%+v", total); total.Raw == 0 || total.Instructions-total.Raw < total.Instructions/5 {
			t.Error("the sample should have both kinds of instruction")
		}
	})
}

func TestEveryLengthComesBack(t *testing.T) {
	code := assemble(t, isa.XeHPC, "top: (W) jmpi end\nsync.nop null {Compacted}\nwhile (16) top\nend: illegal").Code
	for _, p := range []isa.Platform{0, isa.XeHPC, 200} {
		for size := range len(code) + 1 {
			checkRoundTrip(t, p, code[:size])
		}
	}
}

func TestEveryHalfFloatComesBack(t *testing.T) {
	seed := assemble(t, isa.Xe2, "mov (1) r1:hf 0.0:hf").Code
	var code []byte
	for bits := range uint(1 << 16) {
		code = append(code, withField(seed, 96, 32, bits*0x10001)...)
	}
	text, summary := disassemble(t, isa.Xe2, code)
	if summary.Raw != 0 {
		t.Errorf("%+v", summary)
	}
	checkSameCode(t, isa.Xe2, "round trip", assemble(t, isa.Xe2, text).Code, code)
}

// savedAs lists what editors and people do to a file.
var savedAs = map[string]func(string) string{
	"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"BOM":             func(s string) string { return "\uFEFF" + s },
	"tabs":            func(s string) string { return regexp.MustCompile(` +`).ReplaceAllString(s, "\t") },
	"blank lines":     func(s string) string { return strings.ReplaceAll(s, "\n", "\n \n\n") },
	"trimmed":         func(s string) string { return regexp.MustCompile(`(?m)^ +| +$`).ReplaceAllString(s, "") },
	"no last newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	"upper-case hex": func(s string) string {
		return regexp.MustCompile(`0x\w+|\b[0-9a-f]{8,}\b`).ReplaceAllStringFunc(s, strings.ToUpper)
	},
	"lower-case hex": func(s string) string { return regexp.MustCompile(`0x\w+`).ReplaceAllStringFunc(s, strings.ToLower) },
	"spread out":     func(s string) string { return regexp.MustCompile(`[(){}<>\[\];,|:&~]`).ReplaceAllString(s, " $0 ") },
	"tight comments": func(s string) string { return strings.ReplaceAll(s, "// ", "//") },
	"block comments": func(s string) string { return regexp.MustCompile(`(?m)^`).ReplaceAllString(s, "/* [00A0] // */ ") },
}

func TestTextSurvivesEditors(t *testing.T) {
	forEachPlatform(t, func(t *testing.T, p isa.Platform) {
		code := append(bytes.Join(walk(p, 1000), nil), 0xAB, 0xCD, 0xEF, 0x0A, 0xBC)
		text, _ := disassemble(t, p, code, isa.Comment{Trailing: true, Text: "@first"}, isa.Comment{Offset: len(code), Text: "@last"})
		for name, save := range savedAs {
			program := assemble(t, p, save(text))
			checkSameCode(t, p, name, program.Code, code)
			if m := program.Marks; len(m) != 2 || m[0].Text != "@first" || m[1].Text != "@last" || m[1].Offset != len(code) {
				t.Errorf("%s: marks %+v", name, m)
			}
		}
	})
}

func FuzzCode(f *testing.F) {
	for _, p := range platforms {
		f.Add(uint8(p), bytes.Join(seeds(p)[:8], nil))
		for _, seed := range seeds(p) {
			f.Add(uint8(p), seed)
		}
	}
	f.Fuzz(func(t *testing.T, platform uint8, code []byte) {
		p := isa.Platform(platform % 8)
		text, summary := disassemble(t, p, code)
		checkSameCode(t, p, "round trip", assemble(t, p, text).Code, code)
		var walked isa.Summary
		for in := range p.Instructions(code) {
			if walked.Instructions++; in.IsRaw() {
				walked.Raw++
			}
			if line := string(in.AppendText(nil)); !in.IsBranch() && !strings.Contains(text, line+"\n") {
				t.Errorf("the listing lacks %q", line)
			}
			if in.ReadsIP() && in.Mnemonic() == "" || in.Distance() > 7 || in.HasImmediateAt(8, 64) && len(in.Bits) != 16 {
				t.Errorf("%x contradicts itself", in.Bits)
			}
		}
		if walked != summary {
			t.Errorf("the walk found %+v, the listing %+v", walked, summary)
		}
	})
}

func FuzzText(f *testing.F) {
	for i, line := range lines(seedLines) {
		f.Add(uint8(isa.Xe3p), line)
		f.Add(uint8(i%7+1), line)
	}
	for _, c := range handWritten {
		f.Add(uint8(c.platform), c.text)
	}
	f.Add(uint8(isa.XeHPC), string(peer.Read(f, "testdata/directives.asm")))
	f.Fuzz(func(t *testing.T, platform uint8, text string) {
		p := isa.Platform(platform % 8)
		program, err := p.Assemble([]byte(text))
		if err != nil {
			if syntax, ok := errors.AsType[*isa.SyntaxError](err); !ok || syntax.Line < 1 || syntax.Column < 1 ||
				syntax.Column > len(syntax.Source)+2 || syntax.Message == "" {
				t.Fatalf("%#v", err)
			}
			return
		}
		again, summary := disassemble(t, p, program.Code)
		checkSameCode(t, p, "round trip", assemble(t, p, again).Code, program.Code)
		if summary.Raw != 0 && !strings.Contains(text, "inline_inst") && !strings.Contains(text, "@bytes") {
			t.Errorf("the text is assembled to bits that have none:\n%s", again)
		}
	})
}

// spliced returns lines in which a piece has been replaced, dropped or joined by a piece of another line.
func spliced(tb testing.TB, p isa.Platform, count int) (texts []string) {
	tb.Helper()
	piece := regexp.MustCompile(`\([^)]*\)|<[^>]*>|[.:$@]?\w+|.`)
	var pool [][]string
	for _, pair := range readPairs(tb, p) {
		text, _, _ := strings.Cut(pair.text, "//")
		pool = append(pool, piece.FindAllString(strings.Join(strings.Fields(text), " "), -1))
	}
	random := rand.New(rand.NewPCG(uint64(p), 6))
	for range count {
		pieces, other := slices.Clone(pool[random.IntN(len(pool))]), pool[random.IntN(len(pool))]
		at, from := random.IntN(len(pieces)), random.IntN(len(other))
		pieces = slices.Replace(pieces, at, at+random.IntN(2), other[from:min(from+random.IntN(3), len(other))]...)
		texts = append(texts, strings.Join(pieces, ""))
	}
	return texts
}

func TestSplicedLinesFailOrHaveAText(t *testing.T) {
	forEachPlatform(t, func(t *testing.T, p isa.Platform) {
		accepted := 0
		for _, text := range spliced(t, p, sized(10_000, 300_000)) {
			program, err := p.Assemble([]byte(text))
			if err != nil {
				continue
			}
			accepted++
			if again, summary := disassemble(t, p, program.Code); summary.Raw != 0 {
				t.Fatalf("%q is assembled to bits that have no text:\n%s", text, again)
			}
		}
		if accepted < 1000 {
			t.Errorf("only %d lines were accepted", accepted)
		}
	})
}
