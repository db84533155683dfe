package asm

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/dump"
)

// follow applies the kernels' moves to the symbols, the relocations and .ze_info.
func (b *builder) follow(kernels []kernel) {
	byRole := map[dump.Role][]move{}
	for i := range kernels {
		for _, m := range kernels[i].moves {
			byRole[m.Role] = append(byRole[m.Role], m)
		}
	}
	if len(byRole) == 0 {
		return
	}
	// A size or an addend is the distance between two places, and either may have moved.
	starts := make([]int64, len(b.Symbols))
	for _, m := range byRole[dump.SymbolStart] {
		starts[m.Entry] = m.shift()
	}
	b.moveSymbols(starts, byRole[dump.SymbolEnd])
	b.moveAddends(starts, byRole[dump.Addend])
	b.moveRelocations(byRole[dump.Relocated])
	b.moveCodeOffsets(byRole[dump.CodeOffset])
}

func (m move) shift() int64 { return int64(m.to - m.Offset) }

func (b *builder) moveSymbols(starts []int64, ends []move) {
	endShifts := make([]int64, len(b.Symbols))
	for _, m := range ends {
		endShifts[m.Entry] = m.shift()
	}
	for i := range b.Symbols {
		s := &b.Symbols[i]
		s.Value += uint64(starts[i])
		growth := endShifts[i] - starts[i]
		switch {
		case s.Size == 0:
		case growth < 0 && uint64(-growth) > s.Size:
			b.source.Faultf(b.Parts[b.SymbolTable].File(), b.SymbolLines[i], "the symbol %.200q now ends before it starts; move its \"// @end\" anchor with its code", s.Name)
		default:
			s.Size += uint64(growth)
		}
	}
}

func (b *builder) moveAddends(starts []int64, targets []move) {
	type entry struct{ table, index int }
	shifts := make(map[entry]int64, len(targets))
	for _, m := range targets {
		shifts[entry{m.Table, m.Entry}] = m.shift()
	}
	for table := range b.Parts {
		for i, r := range b.Parts[table].Relocations {
			addend := b.AddendOf(table, i)
			if growth := shifts[entry{table, i}] - starts[r.Symbol]; addend != 0 && growth != 0 {
				b.SetAddend(table, i, addend+growth)
			}
		}
	}
}

func (b *builder) moveRelocations(moves []move) {
	copied := map[int]bool{}
	for _, m := range moves {
		part := &b.Parts[m.Table]
		if m.isCopy {
			part.Relocations, part.Lines = append(part.Relocations, part.Relocations[m.Entry]), append(part.Lines, part.Lines[m.Entry])
			m.Entry, copied[m.Table] = len(part.Relocations)-1, true
		}
		part.Relocations[m.Entry].Offset = uint64(m.to)
	}
	for table := range copied {
		slices.SortStableFunc(b.Parts[table].Relocations, func(x, y elfobj.Relocation) int { return cmp.Compare(x.Offset, y.Offset) })
	}
}

// moveCodeOffsets rewrites the numbers, and leaves the rest of the text as it is.
func (b *builder) moveCodeOffsets(moves []move) {
	if len(moves) == 0 {
		return
	}
	slices.SortFunc(moves, func(x, y move) int { return cmp.Compare(x.Entry, y.Entry) })
	section := &b.ELF.Sections[moves[0].Table]
	text, done := make([]byte, 0, len(section.Data)+len(moves)), 0
	for _, m := range moves {
		field := b.references().CodeOffsets[m.Entry]
		text, done = strconv.AppendInt(append(text, section.Data[done:field.Start]...), int64(m.to), 10), field.End
	}
	section.Data = append(text, section.Data[done:]...)
}
