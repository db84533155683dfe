package dump

import (
	"debug/elf"
	"slices"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
)

func relocationTitles(sectionType elf.SectionType) string {
	if sectionType == elf.SHT_RELA {
		return "Offset, Type, SymbolIdx, Addend"
	}
	return "Offset, Type, SymbolIdx"
}

// TargetOf returns the index of the section that the relocation table at index applies to, or 0.
func (b *Binary) TargetOf(index int) int {
	if target := b.ELF.Sections[index].Info; uint64(target) < uint64(len(b.Parts)) {
		return int(target)
	}
	return 0
}

// Overruns reports whether a relocation of the table at index passes the end of its section.
func (b *Binary) Overruns(index int, r *elfobj.Relocation) bool {
	target := b.TargetOf(index)
	s := &b.ELF.Sections[target]
	size := uint64(len(s.Data))
	if !s.HasData() {
		size = s.Size
	}
	width := max(1, zebin.RelocationType(r.Type).Size(b.ELF.Class))
	return target != 0 && (r.Offset > size || uint64(width) > size-r.Offset)
}

// symbolLabel names a symbol for a reader: one with no name stands for its section.
func (b *Binary) symbolLabel(index int) string {
	s := &b.Symbols[index]
	if s.Name == "" {
		return b.Parts[b.sectionOf(s)].Key
	}
	return s.Name
}

func (b *Binary) formatRelocations(index int, plain bool) []byte {
	sectionType, relocations := b.ELF.Sections[index].Type, b.Parts[index].Relocations
	r := row{facts: facts{plain: plain, out: make([]byte, 0, 32+len(relocations)*80)}}
	r.cell(relocationTitles(sectionType))
	r.endLine()
	for _, relocation := range relocations {
		numberCell(&r, relocation.Offset)
		numberCell(&r, relocation.Type)
		numberCell(&r, relocation.Symbol)
		if sectionType == elf.SHT_RELA {
			numberCell(&r, relocation.Addend)
		}
		r.remark(zebin.RelocationType(relocation.Type).String())
		r.remark(b.symbolLabel(int(relocation.Symbol)))
		r.endLine()
	}
	return r.out
}

// readRelocations keeps only the rows that have no mistake, so every symbol index is in range.
func (b *Binary) readRelocations(index int, t table, ids symbolIDs) {
	part := &b.Parts[index]
	part.Relocations, part.Lines = make([]elfobj.Relocation, 0, len(t.rows)), make([]int, 0, len(t.rows))
	t.titles.finish()
	for i := range t.rows {
		r := &t.rows[i]
		r.finish()
		offset, offsetOK := cellNumber[uint64](r, 0, "Offset")
		relocationType, typeOK := cellNumber[uint32](r, 1, "Type")
		id, idOK := cellNumber[uint32](r, 2, "SymbolIdx")
		addend, addendOK := int64(0), true
		if len(r.cells) > 3 {
			addend, addendOK = cellNumber[int64](r, 3, "Addend")
		}
		symbol, found := slices.BinarySearch(ids.sorted, id)
		if idOK && !found && ids.whole {
			r.fault("symbol index %d is out of range: none of the %d symbols has that Id", id, len(ids.sorted))
		}
		if offsetOK && typeOK && idOK && addendOK && found {
			part.Relocations = append(part.Relocations, elfobj.Relocation{Offset: offset, Type: relocationType, Symbol: uint32(symbol), Addend: addend})
			part.Lines = append(part.Lines, r.line)
		}
	}
}
