package concat

import (
	"debug/elf"
	"slices"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
)

// withoutSPIRV returns a zebin without its SPIR-V section, which is only emptied if anything refers to it.
func withoutSPIRV(data []byte) ([]byte, error) {
	f, err := elfdec.Decode(data)
	if err != nil {
		return nil, err
	}
	gone := len(f.Sections) - 1
	for gone > 0 && f.Sections[gone].Type != zebin.SectionSPIRV {
		gone--
	}
	if gone == 0 || gone == f.NamesIndex {
		return data, nil
	}
	symbols := make([][]elfobj.Symbol, len(f.Sections)) // of each section that is a symbol table
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Type == elf.SHT_SYMTAB {
			if symbols[i], err = elfdec.Symbols(f.Class, s, f.StringsOf(s)); err != nil {
				return nil, err
			}
		}
	}

	inUse := len(f.Sections) >= int(elf.SHN_LORESERVE) // such files keep indices in further tables
	mapIndices(f, symbols, func(index int) int {
		inUse = inUse || index == gone
		return index
	})
	if inUse {
		f.Sections[gone].Data = nil
		return elfenc.Encode(f)
	}
	mapIndices(f, symbols, func(index int) int {
		if gone < index && index < len(f.Sections) {
			return index - 1
		}
		return index
	})
	f.Sections = slices.Delete(f.Sections, gone, gone+1)
	for i, table := range slices.Delete(symbols, gone, gone+1) {
		if table != nil {
			if err := elfenc.SetSymbols(f, &f.Sections[i], table); err != nil {
				return nil, err
			}
		}
	}
	return elfenc.Encode(f)
}

// mapIndices passes every section index in a file through change.
func mapIndices(f *elfobj.File, symbols [][]elfobj.Symbol, change func(int) int) {
	f.NamesIndex = change(f.NamesIndex)
	for i := range f.Sections {
		s := &f.Sections[i]
		s.Link = uint32(change(int(s.Link)))
		if s.IsRelocations() || s.Flags&uint64(elf.SHF_INFO_LINK) != 0 {
			s.Info = uint32(change(int(s.Info)))
		}
	}
	for i := range f.Segments {
		f.Segments[i].Section = change(f.Segments[i].Section)
	}
	for _, table := range symbols {
		for i := range table {
			table[i].Section = elf.SectionIndex(change(int(table[i].Section)))
		}
	}
}
