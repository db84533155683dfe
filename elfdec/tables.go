package elfdec

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
)

// Symbols decodes a symbol table, null symbol included, with names from the given string table.
func Symbols(class elf.Class, table, stringTable *elfobj.Section) ([]elfobj.Symbol, error) {
	count, err := entries(table, elfobj.SizesOf(class).Symbol)
	if err != nil {
		return nil, err
	}
	symbols := make([]elfobj.Symbol, count)
	names := newNames(stringTable.Data)
	r := newReader(class, table.Data)
	for i := range symbols {
		s := &symbols[i]
		r.symbol(s)
		if s.Name, err = names.at(s.NameOffset); err != nil {
			return nil, damaged("symbol %d of %.80q: %v", i, table.Name, err)
		}
	}
	return symbols, nil
}

// Relocations decodes a REL or RELA table.
func Relocations(class elf.Class, table *elfobj.Section) ([]elfobj.Relocation, error) {
	if !table.IsRelocations() {
		return nil, fmt.Errorf("section %.80q is not a relocation table", table.Name)
	}
	count, err := entries(table, elfobj.SizesOf(class).Entry(table.Type))
	if err != nil {
		return nil, err
	}
	relocations := make([]elfobj.Relocation, count)
	r := newReader(class, table.Data)
	for i := range relocations {
		r.relocation(&relocations[i], table.Type == elf.SHT_RELA)
	}
	return relocations, nil
}

func entries(table *elfobj.Section, entrySize int) (int, error) {
	if len(table.Data)%entrySize != 0 {
		return 0, damaged("section %.80q has %d bytes, which is no whole number of %d-byte entries", table.Name, len(table.Data), entrySize)
	}
	return len(table.Data) / entrySize, nil
}

// names reads a string table. It works on a copy, so that names outlive a mapped input.
type names struct {
	table string

	// budget is how many more bytes of names may be read: entries that all point at one long string
	// would otherwise multiply the time taken here and the size of whatever prints them.
	budget int
}

func newNames(table []byte) names {
	return names{string(table), 16*len(table) + 16<<20}
}

func (n *names) at(offset uint32) (string, error) {
	if uint64(offset) >= uint64(len(n.table)) {
		return "", fmt.Errorf("its name is at offset %d of a string table of %d bytes", offset, len(n.table))
	}
	name, _, ended := strings.Cut(n.table[offset:], "\x00")
	if !ended {
		return "", fmt.Errorf("its name, at offset %d, runs past the end of the string table", offset)
	}
	if len(name) > MaxNameLength {
		return "", fmt.Errorf("its name has %d bytes; the limit is %d", len(name), MaxNameLength)
	}
	if n.budget -= len(name); n.budget < 0 {
		return "", errors.New("the names so far repeat the string table more than 16 times over")
	}
	return name, nil
}
