package elfenc

import (
	"debug/elf"
	"fmt"

	"github.com/gocloc/gocloc/elfobj"
)

// SetSymbols makes symbols the content of a symbol table of f. It updates their NameOffset, and adds
// the names that the table's string table lacks.
func SetSymbols(f *elfobj.File, table *elfobj.Section, symbols []elfobj.Symbol) error {
	// Section names go first in a shared table, as Intel's compiler orders them.
	names := nameSections(f, symbols)
	if own := f.StringsOf(table); own != names.section {
		names.finish()
		names = newStringTable(own, len(symbols), 0)
	}
	w := newWriter(f.Class, len(symbols)*elfobj.SizesOf(f.Class).Symbol)
	for i := range symbols {
		s := &symbols[i]
		s.NameOffset = names.offsetOf(s.Name, s.NameOffset)
		if w.symbol(s); w.err != nil {
			return fmt.Errorf("symbol %d: %w", i, w.err)
		}
	}
	names.finish()
	table.Data = w.out
	return nil
}

// SetRelocations makes relocations the content of a REL or RELA table.
func SetRelocations(class elf.Class, table *elfobj.Section, relocations []elfobj.Relocation) error {
	w := newWriter(class, len(relocations)*elfobj.SizesOf(class).Entry(table.Type))
	for i := range relocations {
		if w.relocation(&relocations[i], table.Type == elf.SHT_RELA); w.err != nil {
			return fmt.Errorf("relocation %d: %w", i, w.err)
		}
	}
	table.Data = w.out
	return nil
}
