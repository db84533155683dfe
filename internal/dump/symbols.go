package dump

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/printable"
)

const (
	symbolTitles = "Id, Name, Section, Value, Type, Visibility, Binding"

	// undefined stands for an empty name, and for no section.
	undefined = "UNDEF"
)

var specialSections = [...]struct {
	word  string
	index elf.SectionIndex
}{{undefined, elf.SHN_UNDEF}, {"ABS", elf.SHN_ABS}, {"COMMON", elf.SHN_COMMON}}

// specialSection reads what the Section column holds for a symbol that is in no listed section.
func specialSection(text string) (elf.SectionIndex, bool) {
	for _, special := range specialSections {
		if strings.EqualFold(text, special.word) {
			return special.index, true
		}
	}
	if text == "" || text[0] < '0' || text[0] > '9' {
		return 0, false
	}
	index, ok := parseNumber[uint32](text)
	return elf.SectionIndex(index), ok
}

// sectionOf returns the index of the section that a symbol is in, or 0.
func (b *Binary) sectionOf(s *elfobj.Symbol) int {
	if s.Section < elf.SHN_LORESERVE && int(s.Section) < len(b.Parts) {
		return int(s.Section)
	}
	return 0
}

func symbolFacts(f *facts, s *elfobj.Symbol, derivedNameOffset uint32) {
	number(f, "size", &s.Size, 0)
	number(f, "name-at", &s.NameOffset, derivedNameOffset)
}

func (b *Binary) formatSymbols(plain bool) []byte {
	r := row{facts: facts{plain: plain, out: make([]byte, 0, 64+len(b.Symbols)*128)}}
	r.cell(symbolTitles)
	r.endLine()
	for id := range b.Symbols {
		s := &b.Symbols[id]
		numberCell(&r, id)
		r.cell(symbolNameCell(s.Name))
		r.cell(b.symbolSectionCell(s, plain))
		numberCell(&r, s.Value)
		numberCell(&r, s.Type)
		numberCell(&r, s.Other)
		numberCell(&r, s.Binding)
		if id > 0 {
			r.remark(shortName(s.Type.String()))
			r.remark(shortName(s.Binding.String()))
		}
		symbolFacts(&r.facts, s, b.symbolNameOffsets[id])
		r.endLine()
	}
	return r.out
}

// shortName turns STT_FUNC into FUNC.
func shortName(constant string) string {
	_, name, _ := strings.Cut(constant, "_")
	return name
}

func symbolNameCell(name string) string {
	if name == "" {
		return undefined
	}
	if name == undefined || name[0] == '"' || strings.Trim(name, " ") != name || !printableExcept(",").hasAll(name) {
		return string(appendQuoted(nil, name))
	}
	return name
}

func (b *Binary) symbolSectionCell(s *elfobj.Symbol, plain bool) string {
	if index := b.sectionOf(s); index != 0 {
		return b.Parts[index].Key
	}
	for _, special := range specialSections {
		if s.Section == special.index || plain { // ocloc writes the first for them all
			return special.word
		}
	}
	return string(appendNumber(nil, s.Section))
}

// symbolIDs finds the index of the symbol that has an Id. The two differ once a row has been deleted.
type symbolIDs struct {
	sorted []uint32

	// whole is set if every row was understood, so that a missing Id is a mistake of its own.
	whole bool
}

// readSymbols fills Symbols, in order of Id.
func (b *Binary) readSymbols(t table) symbolIDs {
	type entry struct {
		id  uint32
		row *row
	}
	ids := symbolIDs{whole: t.whole}
	entries := make([]entry, 0, len(t.rows))
	for i := range t.rows {
		id, ok := cellNumber[uint32](&t.rows[i], 0, "Id")
		if ids.whole = ids.whole && ok; ok {
			entries = append(entries, entry{id, &t.rows[i]})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	t.titles.finish()

	b.Symbols, b.SymbolLines = make([]elfobj.Symbol, len(entries)), make([]int, len(entries))
	ids.sorted = make([]uint32, len(entries))
	for i, e := range entries {
		switch {
		case i == 0 && e.id != 0 && ids.whole:
			e.row.fault("the null symbol is missing: ELF needs the row \"0, UNDEF, UNDEF, 0, 0, 0, 0\"")
		case i > 0 && e.id == entries[i-1].id:
			e.row.fault("Id %d is already that of line %d", e.id, entries[i-1].row.line)
		}
		b.readSymbol(e.row, &b.Symbols[i])
		ids.sorted[i], b.SymbolLines[i] = e.id, e.row.line
	}
	return ids
}

func (b *Binary) readSymbol(r *row, s *elfobj.Symbol) {
	if cell := r.cells[1]; cell != undefined {
		var ok bool
		if s.Name, ok = unquote(cell); !ok || strings.Contains(s.Name, "\x00") || !b.FromOcloc && !printable.Is(cell) {
			r.fault("Name is %.80s: expected printable text or a quoted Go string, with no NUL", cell)
		}
	}
	index, listed := b.indexOfKey[r.cells[2]]
	special, isSpecial := specialSection(r.cells[2])
	switch {
	case listed && index < int(elf.SHN_LORESERVE):
		s.Section = elf.SectionIndex(index)
	case listed:
		r.fault("%s is section %d, and a symbol cannot name one above %d", r.cells[2], index, elf.SHN_LORESERVE-1)
	case isSpecial && special <= elf.SHN_XINDEX:
		s.Section = special
	default:
		r.fault("unknown section %.300q: expected one that %s lists, UNDEF, ABS or COMMON", r.cells[2], SectionsFile)
	}
	s.Value, _ = cellNumber[uint64](r, 3, "Value")
	symbolType, _ := cellNumber[uint8](r, 4, "Type")
	s.Other, _ = cellNumber[uint8](r, 5, "Visibility")
	binding, _ := cellNumber[uint8](r, 6, "Binding")
	if symbolType > 15 || binding > 15 {
		r.fault("Type and Binding are %d and %d: each must be from 0 to 15", symbolType, binding)
	}
	s.Type, s.Binding = elf.SymType(symbolType), elf.SymBind(binding)
	symbolFacts(&r.facts, s, 0)
	r.finish()
}
