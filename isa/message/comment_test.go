package message

import (
	"bytes"
	"encoding/binary"
	"testing"
)

func TestDoesNotAllocate(t *testing.T) {
	examples, buffer := readPairs(t), make([]byte, 0, 512)
	allocations := testing.AllocsPerRun(1, func() {
		for _, e := range examples {
			buffer = AppendComment(buffer[:0], e.Send)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// TestIgnoresAbsentFields fills in the fields that each send's form or platform lacks.
func TestIgnoresAbsentFields(t *testing.T) {
	examples := readPairs(t)
	for i := range examples {
		s := &examples[i].Send
		if !s.HasInd0 {
			s.Ind0 = 0xFF
		}
		if !s.HasInd1 {
			s.Ind1 = 0xFF
		}
		if s.Generalized {
			s.DescIsReg, s.ExDescIsReg, s.ExBSO = true, true, true
			s.ExDesc, s.ExDescOffset, s.ExDescSubReg = 0xFFFFFFFF, 0xFFFFFFFF, 0xFF
			continue
		}
		s.Src0Len, s.HasInd0, s.HasInd1 = 0xFF, true, true
		s.ExBSO = s.ExBSO || !s.ExDescIsReg || s.Platform == XeLP
		if s.Src1IsNull {
			s.Src1Len = 0xFF
		}
		if s.DescIsReg {
			s.Desc = 0xFFFFFFFF
		}
		if s.ExDescIsReg {
			s.ExDesc = 0xFFFFFFFF
		}
		if !s.ExDescIsReg || s.Platform < Xe2 {
			s.ExDescOffset = 0xFFFFFFFF
		}
	}
	check(t, examples)
}

// FuzzAppendComment checks that any Send at all, valid or not, gives a short line of printable text, whatever
// the buffer held.
func FuzzAppendComment(f *testing.F) {
	for i, e := range readPairs(f) {
		if i%16 != 0 {
			continue
		}
		seed, err := binary.Append(nil, binary.LittleEndian, e.Send)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var s Send
		if _, err := binary.Decode(data, binary.LittleEndian, &s); err != nil {
			t.Skip()
		}
		comment := AppendComment(nil, s)
		if len(comment) == 0 || len(comment) > 400 || bytes.ContainsFunc(comment, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("%+v gives %q", s, comment)
		}
		if got := string(AppendComment([]byte("// "), s)); got != "// "+string(comment) {
			t.Errorf("%+v gives %q alone, but %q after a prefix", s, comment, got)
		}
	})
}
