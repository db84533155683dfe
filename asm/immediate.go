package asm

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin"
)

// checkRelocation makes sure that a relocation fills an immediate, and, if no anchor says which, that
// it is the immediate that was meant.
func (k *kernel) checkRelocation(l landing, in isa.Instruction) {
	within := l.at - in.Offset
	size := zebin.RelocationType(k.Parts[l.Table].Relocations[l.Entry].Type).Size(k.ELF.Class)
	switch {
	case size == 0:
	case !hasImmediate(in, within, size) && l.line > 0:
		k.faultAt(l.line, "%s needs a %d-bit immediate at byte %d of an instruction that is not compacted, and this one has none",
			k.describe(l.Reference), 8*size, within)
	case !hasImmediate(in, within, size):
		k.faultIn(l.Reference, "%s does not land on a %d-bit immediate, but on byte %d of the instruction at %s",
			k.describe(l.Reference), 8*size, within, k.placeOf(in.Offset))
	case l.line > 0 || !k.moved || l.at < k.drift.from:
	case !isPlaceholder(in.Bits[within:][:size]):
		k.faultIn(l.Reference, "%s lands on a constant of the instruction at %s, not on an immediate left for it (0 or 0x%X); "+
			"code has moved, so give this row its new offset", k.describe(l.Reference), k.placeOf(in.Offset), filler)
	case k.fitsUnclaimed(in.Offset+k.drift.by, within, size):
		k.faultIn(l.Reference, "%s lands on the instruction at %s, but code has moved, and it may belong to the one at %s; "+
			"end the right line with \"// @%d\"", k.describe(l.Reference), k.placeOf(in.Offset), k.placeOf(in.Offset+k.drift.by), l.Offset)
	}
}

func hasImmediate(in isa.Instruction, within, size int) bool {
	isHalf := size == 4 && (within == 8 || within == 12) && in.HasImmediateAt(8, 64)
	isUnreadable := in.IsRaw() && len(in.Bits) == 16 && within+size <= 16
	return isHalf || isUnreadable || in.HasImmediateAt(within, 8*size)
}

// filler is what the compiler puts where an address will go, if not zero.
const filler = 0x6E10CA2E

func isPlaceholder(immediate []byte) bool {
	return len(bytes.TrimLeft(immediate, "\x00")) == 0 || len(immediate) >= 4 && binary.LittleEndian.Uint32(immediate) == filler
}

// fitsUnclaimed reports whether an instruction starts at offset, and has a placeholder that no
// relocation fills.
func (k *kernel) fitsUnclaimed(offset, within, size int) bool {
	if offset <= 0 || offset >= len(k.program.Code) || k.program.Line(offset) == k.program.Line(offset-1) {
		return false
	}
	in := k.platform.InstructionAt(k.program.Code, offset)
	claims := func(ref dump.Reference) bool { return ref.Role == dump.Relocated && ref.Offset == offset+within }
	return hasImmediate(in, within, size) && isPlaceholder(in.Bits[within:][:size]) && !slices.ContainsFunc(k.references().Into[k.section], claims)
}

// checkAnchorsHaveRows finds an instruction that claims a relocation which no table has. Its
// placeholder would go out as an address.
func (k *kernel) checkAnchorsHaveRows() {
	hasRow := map[int]bool{}
	for _, ref := range k.references().Into[k.section] {
		hasRow[ref.Offset] = hasRow[ref.Offset] || ref.Role == dump.Relocated
	}
	for _, p := range k.anchors {
		if p.trailing && !hasRow[p.Offset] {
			k.faultAt(p.line, "no relocation of this kernel has the offset %d; add its row to .rel%s, or delete the anchor if the instruction needs none", p.Offset, k.part.Key)
		}
	}
}

// checkFillersAreRelocated finds a relocated instruction that was copied or retyped without its anchor.
func (k *kernel) checkFillersAreRelocated() {
	const within = 12
	anchored := map[int]bool{}
	for _, p := range k.anchors {
		anchored[p.at] = anchored[p.at] || p.trailing
	}
	for in := range k.platform.Instructions(k.program.Code) {
		if len(in.Bits) == 16 && binary.LittleEndian.Uint32(in.Bits[within:]) == filler && !anchored[in.Offset] && in.HasImmediateAt(within, 32) {
			k.faultAt(k.program.Line(in.Offset), "0x%X stands in for an address, and no relocation fills it; "+
				"end the line with the relocation's \"// @\" anchor, or write another value", filler)
		}
	}
}
