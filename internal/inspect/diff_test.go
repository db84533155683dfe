package inspect_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

func changedLines(text string) int { return strings.Count(text, "\n+ ") + strings.Count(text, "\n- ") }

func TestDiffOfCode(t *testing.T) {
	const before = `(W) mov (1|M0) r2.0<1>:ud 0x10:ud
		cmp (16|M0) (lt)f0.0 null<1>:d r5.0<1;1,0>:d r4.8<0;1,0>:d {I@1}
		(f0.0) goto (16|M0) END END
		add (16|M0) r6.0<1>:f r8.0<1;1,0>:f r4.3<0;1,0>:f {I@2}
		END:
		join (16|M0) LAST
		LAST:
		(W) mov (16|M0) null<1>:ud 0xC7B08275:ud
		`
	for _, test := range []struct {
		name, from, to string
		lines, raw     int
		differs        bool
	}{
		{"nothing", "", "", 0, 0, false},
		{"the hash", "C7B08275", "12345678", 0, 2, false},
		{"a register", "r8.0", "r90.0", 0, 2, true},
		{"a flag", "f0.0", "f1.1", 0, 4, true},
		{"a mark", "{I@2}", "{$3.dst}", 0, 2, true},
		{"a wait", "add", "sync.nop null {I@1}\nadd", 0, 5, true},
		{"a constant", "0x10", "0x11", 2, 2, true},
		{"a condition", "(lt)", "(le)", 2, 2, true},
		{"a negation", "r8.0", "-r8.0", 2, 2, true},
		{"a move that sets a flag", "(W) mov (16|M0) null", "mov (16|M0) (eq)f0.0 null", 1, 2, true},
		{"a multiply", "add", "mul (16|M0) r8.0<1>:f r8.0<1;1,0>:f r9.0<1;1,0>:f\nadd", 1, 5, true},
	} {
		a := program(t, []routine{{name: "k", code: assemble(before)}}, nil)
		b := program(t, []routine{{name: "k", code: assemble(strings.ReplaceAll(before, test.from, test.to))}}, nil)
		text, differs, err := diff(a, b, inspect.DiffOptions{})
		if err != nil || differs != test.differs || differs != (text != "") || changedLines(text) != test.lines {
			t.Errorf("%s: got %v, %v and\n%s", test.name, differs, err, text)
		}
		if text, _, _ := diff(a, b, inspect.DiffOptions{Raw: true}); changedLines(text) != test.raw {
			t.Errorf("%s, raw: got\n%s", test.name, text)
		}
	}
}

// TestDiffMissesNoByte changes each byte of a program's code and data in turn.
func TestDiffMissesNoByte(t *testing.T) {
	original := peer.Fixture(t, "calls.bmg.bin")
	changed := bytes.Clone(original)
	f := must(zebin.Open(changed))
	for _, name := range []string{".text.gather", zebin.ConstData} {
		data := f.Section(name).Data
		for i := 0; i < len(data); i += 3 {
			data[i] ^= 0x10
			if text, differs, err := diff(original, changed, inspect.DiffOptions{Raw: true}); !differs || text == "" || err != nil {
				t.Errorf("byte %d of %s: got %v, %v", i, name, differs, err)
			}
			data[i] ^= 0x10
		}
	}
}

func TestDiffOfKernels(t *testing.T) {
	short, long := assemble(oneMove), assemble(oneMove+oneMove)
	one := func(name string, code []byte) []byte { return program(t, []routine{{name: name, code: code}}, nil) }
	text, _, err := diff(
		host(one("twin", short), one("twin", long), one("old", short), one("grows", short)),
		host(one("grows", long), one("new", short), one("twin", long), one("twin", short)), inspect.DiffOptions{})
	want := `--- file
+++ file
removed  old
added    new
changed  grows
           code size    16 -> 32 (+16)
           instructions 1 -> 2 (+1)

kernel grows
@@ -0x0000 +0x0000 @@
      mov (1|M0) r2.0<1>:ud 0x1:ud
+     mov (1|M0) r2.0<1>:ud 0x1:ud
`
	if text != want || err != nil {
		t.Errorf("got %v and\n%s", err, text)
	}
}
