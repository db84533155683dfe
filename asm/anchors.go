package asm

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/gocloc/gocloc/internal/dump"
)

// placed is an anchor, and where the assembler found it.
type placed struct {
	dump.Anchor
	line     int
	at       int  // the offset of its instruction
	trailing bool // it follows that instruction on its line
}

// anchors are those of one kernel, by the offset that they name, then by line.
type anchors []placed

func (k *kernel) readAnchors() anchors {
	found := make(anchors, 0, len(k.program.Marks))
	var ofLine []dump.Anchor
	for _, mark := range k.program.Marks {
		ofLine = dump.AppendAnchors(ofLine[:0], mark.Text)
		for _, anchor := range ofLine {
			found = append(found, placed{anchor, mark.Line, mark.Offset, mark.Trailing})
		}
	}
	slices.SortStableFunc(found, func(a, b placed) int { return cmp.Compare(a.Offset, b.Offset) })
	return found
}

// from returns the index of the first anchor that names offset or a later one.
func (a anchors) from(offset int) int {
	i, _ := slices.BinarySearchFunc(a, offset, func(p placed, offset int) int { return cmp.Compare(p.Offset, offset) })
	return i
}

// of returns the anchors that a reference can follow. A relocation needs an instruction; any other
// offset is a place between two.
func (a anchors) of(ref dump.Reference) (found anchors) {
	for _, p := range a[a.from(ref.Offset):a.from(ref.Offset+1)] {
		if p.IsEnd == (ref.Role == dump.SymbolEnd) && p.trailing == (ref.Role == dump.Relocated) {
			found = append(found, p)
		}
	}
	return found
}

// offsetIn returns the new offset for which the anchor stands.
func (p placed) offsetIn(usualWithin int) int {
	if p.Within == dump.Usual {
		return p.at + usualWithin
	}
	return p.at + p.Within
}

// anyMoved reports whether some anchor no longer stands at the instruction that it names.
func (a anchors) anyMoved() bool {
	return slices.ContainsFunc(a, func(p placed) bool {
		if p.trailing && p.Within == dump.Usual {
			return p.Offset < p.at || p.Offset >= p.at+16
		}
		return p.offsetIn(0) != p.Offset
	})
}

// estimate moves an offset as far as the nearest place before it has moved.
func (a anchors) estimate(offset int) int {
	for _, p := range slices.Backward(a[:a.from(offset+1)]) {
		if !p.trailing {
			return max(0, offset+p.offsetIn(0)-p.Offset)
		}
	}
	return offset
}

// drift is what labels tell of an edit: somewhere after the offset from, code has moved by so many bytes.
type drift struct{ from, by int }

// labelDrift finds the first label that IGA named after its offset, such as L128, and that is now
// elsewhere. In text with no anchors, that is the only sign of an edit.
func (k *kernel) labelDrift(text []byte) (d drift) {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		name, isLabel := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), []byte("L"))
		if !isLabel {
			continue
		}
		name, _, isLabel = bytes.Cut(name, []byte(":"))
		if named, err := strconv.Atoi(string(name)); isLabel && err == nil {
			at := sort.Search(len(k.program.Code), func(offset int) bool { return k.program.Line(offset) >= number })
			if at != named {
				return drift{d.from, at - named}
			}
			d.from = at
		}
	}
	return drift{}
}
