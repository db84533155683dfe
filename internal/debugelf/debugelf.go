// Package debugelf gives a zebin addresses, as Intel's driver does for a debugger: the result is an
// ET_EXEC file with a program header for each segment, absolute symbols and applied relocations.
package debugelf

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
)

// ErrAbsolute means that a zebin has been given addresses already.
var ErrAbsolute = errors.New("it is a debug ELF file already, with absolute addresses")

// The driver aligns everything in the file to this.
const fileAlignment = 8

// IsAbsolute reports whether f is what Link makes.
func IsAbsolute(f *zebin.File) bool { return f.Type == elf.ET_EXEC }

// Encode returns the bytes of what Link makes.
func Encode(f *zebin.File, segments []Segment) ([]byte, error) {
	linked, err := Link(f, segments)
	if err != nil {
		return nil, err
	}
	data, err := elfenc.Encode(linked)
	if err != nil {
		return nil, err
	}
	return append(data, make([]byte, elfobj.AlignUp(len(data), fileAlignment)-len(data))...), nil
}

// Link returns f with its segments at the given addresses, and any others laid out in order.
// The result borrows the sections that it leaves unchanged; f itself is not changed.
func Link(f *zebin.File, segments []Segment) (*elfobj.File, error) {
	if IsAbsolute(f) {
		return nil, ErrAbsolute
	}
	linked := elfobj.New(f.Class, elf.ET_EXEC, f.Machine)
	linked.Version, linked.Flags, linked.NamesIndex = f.Header.Version, f.Flags, f.NamesIndex
	linked.SegmentSize = uint16(elfobj.SizesOf(f.Class).Segment)
	linked.SegmentTable.Order, linked.SectionTable.Order = -1, -1
	linked.Sections = make([]elfobj.Section, len(f.Sections))
	for i, s := range f.Sections {
		linked.Sections[i] = elfobj.Section{
			Name: s.Name, NameOffset: s.NameOffset, Type: s.Type, Flags: s.Flags, Link: s.Link, Info: s.Info, Data: s.Data,
			Align: fileAlignment, EntrySize: uint64(elfobj.SizesOf(f.Class).Entry(s.Type)),
			Place: elfobj.Placement{Detached: len(s.Data) == 0},
		}
	}
	if err := place(f, linked, segments); err != nil {
		return nil, err
	}
	table := linked.SectionOfType(elf.SHT_SYMTAB)
	if table == nil {
		return linked, nil
	}
	symbols, err := elfdec.Symbols(f.Class, table, linked.StringsOf(table))
	if err != nil {
		return nil, err
	}
	resolve(linked, symbols)
	if err := elfenc.SetSymbols(linked, table, symbols); err != nil {
		return nil, err
	}
	return linked, relocate(f, linked, symbols)
}

// resolve makes symbols absolute. DWARF refers to code by symbols that lie in its own sections, and
// bear the name of the code's.
func resolve(f *elfobj.File, symbols []elfobj.Symbol) {
	codeAddresses := map[string]uint64{}
	for i := range f.Sections {
		if s := &f.Sections[i]; strings.HasPrefix(s.Name, zebin.TextPrefix) {
			codeAddresses[s.Name] = s.Addr
		}
	}
	for i := range symbols {
		symbol := &symbols[i]
		if int(symbol.Section) >= len(f.Sections) {
			continue
		}
		home := &f.Sections[symbol.Section]
		symbol.Value += home.Addr
		if strings.HasPrefix(home.Name, zebin.DebugPrefix) {
			symbol.Value += codeAddresses[symbol.Name]
		}
	}
}

// relocate applies the relocations that are addresses.
func relocate(f *zebin.File, linked *elfobj.File, symbols []elfobj.Symbol) error {
	tables, err := f.Relocations()
	if err != nil {
		return err
	}
	isCopied := make([]bool, len(linked.Sections))
	for _, table := range tables {
		name := f.Sections[table.Section].Name
		for i, r := range table.Entries {
			kind := zebin.RelocationType(r.Type)
			if kind != zebin.RelocAddress && kind != zebin.RelocAddressLow && kind != zebin.RelocAddressHigh {
				continue
			}
			if table.Target <= 0 || table.Target >= len(linked.Sections) || int(r.Symbol) >= len(symbols) {
				return fmt.Errorf("%w: relocation %d of %.80q names a section or symbol that does not exist", elfdec.ErrDamaged, i, name)
			}
			target, size := &linked.Sections[table.Target], uint64(kind.Size(f.Class))
			if r.Offset > uint64(len(target.Data)) || size > uint64(len(target.Data))-r.Offset {
				return fmt.Errorf("%w: relocation %d of %.80q lies outside %.80q", elfdec.ErrDamaged, i, name, target.Name)
			}
			if !isCopied[table.Target] {
				target.Data, isCopied[table.Target] = slices.Clone(target.Data), true
			}
			value := symbols[r.Symbol].Value + uint64(r.Addend)
			if kind == zebin.RelocAddressHigh {
				value >>= 32
			}
			var word [8]byte
			binary.LittleEndian.PutUint64(word[:], value)
			copy(target.Data[r.Offset:], word[:size])
		}
	}
	return nil
}
