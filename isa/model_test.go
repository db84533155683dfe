package isa

import (
	"slices"
	"testing"
)

// BenchmarkFirstUse times what the first call on a platform adds to a program's start-up.
func BenchmarkFirstUse(b *testing.B) {
	for p := XeLP; p <= newest; p++ {
		b.Run(p.String(), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				newModel(p).vocabulary()
			}
		})
	}
}

func TestOpcodesAreUnique(t *testing.T) {
	for p := XeLP; p <= newest; p++ {
		names, codes := map[string]bool{}, map[uint8]bool{}
		for _, row := range opcodeRows {
			if !row.era.includes(p) {
				continue
			}
			if names[row.name] || codes[row.code] || row.code > opcodeMask || len(row.name) > 7 {
				t.Errorf("%v: %s is listed twice, or does not fit", p, row.name)
			}
			names[row.name], codes[row.code] = true, true
		}
		for _, rule := range typeRules {
			for _, name := range rule.mnemonics {
				if p == Xe3p && !slices.ContainsFunc(opcodeRows[:], func(row opcodeRow) bool { return row.name == name }) {
					t.Errorf("a type rule names %s, which is no opcode", name)
				}
			}
		}
	}
}

// Two lookups that shared a native bit would make a compact word mean something that neither row says.
func TestCompactFormsUseEachBitOnce(t *testing.T) {
	for p := XeLP; p <= newest; p++ {
		c := newCompactFamilies(p)
		for i, form := range []*compactForm{
			c.unary.plain, c.unary.withImmediate, c.binary.plain, c.binary.withImmediate, c.ternary.plain, c.dpas.plain,
		} {
			native := word{form.inPlace | 0xFF<<dstAt, form.sources}
			compact := form.inPlace | compactBit | 0xFF<<form.dstAt
			for _, l := range form.lookups {
				index := slices.Max(l.indices[:])
				if native[0]&l.columns[0] != 0 || native[1]&l.columns[1] != 0 || compact&index != 0 {
					t.Errorf("%v, form %d: overlap at %q", p, i, l.problem)
				}
				if want := uint64(l.index.mask)*l.index.unit | uint64(l.indexHigh.mask)*l.indexHigh.unit; index != want {
					t.Errorf("%v, form %d: the rows do not fill the index at %q", p, i, l.problem)
				}
				native, compact = word{native[0] | l.columns[0], native[1] | l.columns[1]}, compact|index
			}
		}
	}
}

func TestTypeCodes(t *testing.T) {
	for typ := noType + 1; typ < typeCount; typ++ {
		if registerTypes[typ.code()] != typ && immediateTypes[typ.code()] != typ {
			t.Errorf("the code of :%s reads as another type", dataTypes[typ].name)
		}
	}
}

func TestBfnExpressions(t *testing.T) {
	for function, expression := range bfnExpressions {
		p := parser{scanner: scanner{text: []byte(expression + ")")}}
		if got := p.bfnExpression(0); int(got) != function || p.failed() {
			t.Errorf("%s is %#x, not %#x; %s", expression, got, function, p.problem)
		}
	}
}
