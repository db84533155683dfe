package dump

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/parallel"
	"github.com/gocloc/gocloc/zebin"
)

// Plan decides how a folder holds a decoded file. With translate, kernels take the form of assembly.
// The warnings name each table that must stay raw bytes.
func Plan(file *elfobj.File, translate bool) (b *Binary, warnings []string, err error) {
	b = &Binary{ELF: file, Parts: make([]Part, len(file.Sections))}
	err = parallel.Do(
		func() error { b.planKeys(); return nil },
		func() error { warnings = b.planForms(translate); b.indexNames(); return nil },
	)
	return b, warnings, err
}

func (b *Binary) planForms(translate bool) (warnings []string) {
	file := b.ELF
	keepRaw := func(s *elfobj.Section, cause error) {
		b.Frozen = true
		warnings = append(warnings, fmt.Sprintf("%.300s is kept as raw bytes: %v", s.Name, cause))
	}
	firstSymbolTable := file.SectionOfType(elf.SHT_SYMTAB)
	for i := 1; i < len(file.Sections); i++ {
		switch s := &file.Sections[i]; {
		case i == file.NamesIndex:
		case s.Type == elf.SHT_SYMTAB:
			if err := b.planSymbols(i, s == firstSymbolTable); err != nil {
				keepRaw(s, err)
			}
		case s.Type == elf.SHT_SYMTAB_SHNDX:
			b.Frozen = true
		case translate && mayBeAssembly(s):
			b.Parts[i].Form = Assembly
		}
	}
	for i := 1; i < len(file.Sections); i++ {
		if s := &file.Sections[i]; s.IsRelocations() && i != file.NamesIndex {
			if err := b.planRelocations(i); err != nil {
				keepRaw(s, err)
			}
		}
	}
	return warnings
}

// mayBeAssembly leaves out plain .text, which ocloc reads only as raw bytes.
func mayBeAssembly(s *elfobj.Section) bool {
	return s.Type == elf.SHT_PROGBITS && strings.HasPrefix(s.Name, zebin.TextPrefix)
}

// suffixOf returns the suffix that the section's file may have.
func suffixOf(s *elfobj.Section) string {
	if mayBeAssembly(s) {
		return AssemblySuffix
	}
	return ""
}

func (b *Binary) planSymbols(index int, first bool) (err error) {
	table := &b.ELF.Sections[index]
	stringTable := b.ELF.StringsOf(table)
	switch {
	case !first:
		return errors.New("it is not the first symbol table")
	case b.isTooLong(table):
		return errTooLong
	case len(stringTable.Data) == 0:
		return errors.New("its string table is empty")
	}
	if b.Symbols, err = elfdec.Symbols(b.ELF.Class, table, stringTable); err == nil {
		b.SymbolTable, b.Parts[index].Form = index, Symbols
	}
	return err
}

var errTooLong = errors.New("it has more entries than a table of text may have rows")

func (b *Binary) isTooLong(table *elfobj.Section) bool {
	return len(table.Data)/elfobj.SizesOf(b.ELF.Class).Entry(table.Type) > MaxRows
}

func (b *Binary) planRelocations(index int) error {
	if b.isTooLong(&b.ELF.Sections[index]) {
		return errTooLong
	}
	if target := b.TargetOf(index); target != 0 && isTable(&b.ELF.Sections[target]) { // whose text has rows, not offsets
		return errors.New("it applies to a table of symbols or relocations")
	}
	relocations, err := elfdec.Relocations(b.ELF.Class, &b.ELF.Sections[index])
	if err != nil {
		return err
	}
	for i := range relocations {
		switch r := &relocations[i]; {
		case uint64(r.Symbol) >= uint64(len(b.Symbols)):
			return fmt.Errorf("entry %d refers to symbol %d, and %d can be read", i, r.Symbol, len(b.Symbols))
		case b.Overruns(index, r):
			return fmt.Errorf("entry %d, at offset %d, passes the end of the section that it relocates", i, r.Offset)
		}
	}
	b.Parts[index].Form, b.Parts[index].Relocations = Relocations, relocations
	return nil
}

// planKeys gives real names the first choice, so that no invented name displaces one.
func (b *Binary) planKeys() {
	sections := b.ELF.Sections
	b.fileNames = newFileNames(2 * len(sections))
	for i := 1; i < len(sections); i++ {
		if s := &sections[i]; b.fileNames.reserve(s.Name, suffixOf(s)) {
			b.Parts[i].Key = s.Name
		}
	}
	for i := 1; i < len(sections); i++ {
		s := &sections[i]
		if b.Parts[i].Key != "" {
			continue
		}
		// ocloc finds a table's section by name, so the two keep matching names where they can.
		if target := b.TargetOf(i); s.IsRelocations() && target != 0 && target < i && relocatedName(s) == sections[target].Name {
			if key := strings.TrimSuffix(s.Name, relocatedName(s)) + b.Parts[target].Key; b.fileNames.reserve(key, "") {
				b.Parts[i].Key = key
				continue
			}
		}
		b.Parts[i].Key = b.fileNames.invent(s.Name, suffixOf(s), i)
	}
}

// planNames finds how much of the string tables the encoder would derive.
func (b *Binary) planNames() error {
	names := &b.ELF.Sections[b.ELF.NamesIndex]
	b.namesListed = b.ELF.NamesIndex != len(b.Parts)-1 || names.Type != elf.SHT_STRTAB
	if !b.namesListed {
		derived, err := b.deriveNames(nil)
		if err != nil || bytes.Equal(derived, names.Data) && b.namesAreWhereDerived() {
			return err
		}
	}
	b.namesKept = true
	_, err := b.deriveNames(names.Data)
	return err
}

// namesAreWhereDerived reports whether no row needs name-at. The encoder adds no name that is found
// there, so with that fact it could build another table.
func (b *Binary) namesAreWhereDerived() bool {
	for i := 1; i < len(b.Parts); i++ {
		if b.ELF.Sections[i].NameOffset != b.Parts[i].nameOffset {
			return false
		}
	}
	return slices.EqualFunc(b.Symbols, b.symbolNameOffsets, func(s elfobj.Symbol, offset uint32) bool { return s.NameOffset == offset })
}

// deriveNames records where the encoder puts each name, unaided, in a table that starts as seed.
// It returns the table that results.
func (b *Binary) deriveNames(seed []byte) ([]byte, error) {
	trial := *b.ELF
	trial.Sections = slices.Clone(trial.Sections)
	trial.Sections[trial.NamesIndex].Data = seed
	for i := range trial.Sections {
		trial.Sections[i].NameOffset = 0
	}
	symbols := slices.Clone(b.Symbols)
	for i := range symbols {
		symbols[i].NameOffset = 0
	}
	// With no symbol table this fills the null section, which does no harm to a trial.
	if err := elfenc.SetSymbols(&trial, &trial.Sections[b.SymbolTable], symbols); err != nil {
		return nil, err
	}
	for i := range b.Parts {
		b.Parts[i].nameOffset = trial.Sections[i].NameOffset
	}
	b.symbolNameOffsets = make([]uint32, len(symbols))
	for i := range symbols {
		b.symbolNameOffsets[i] = symbols[i].NameOffset
	}
	return trial.Sections[trial.NamesIndex].Data, nil
}
