package input

import (
	"cmp"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
)

// Clang's wrapper lists images in sections of this name, each as an address and a size.
const imageTable = ".tgtimg"

// layout is what a host file's own tables say about where images can be.
type layout struct {
	sections []section // in order, covering the file after its first byte
	listed   []listing // in order
}

type section struct {
	name       string
	start, end int
	address    uint64 // 0 unless the section is loaded

	// isHostOnly marks the host's own debug information and bitcode.
	isHostOnly bool
}

type listing struct {
	start int
	size  uint64
}

// readLayout reads an ELF or PE file. Any other file, and a damaged one, is one section.
func readLayout(data []byte) (l layout, err error) {
	if header, notELF := elfdec.Header(data); notELF == nil && header.Encoding == elf.ELFDATA2LSB && header.SectionsOffset != 0 {
		l, err = readELF(data)
	} else if hasMagic(data, peMagic) {
		l, err = readPE(data)
	}
	slices.SortFunc(l.listed, func(a, b listing) int { return cmp.Compare(a.start, b.start) })
	slices.SortStableFunc(l.sections, func(a, b section) int { return cmp.Compare(a.start, b.start) })
	covering := make([]section, 0, 2*len(l.sections)+1)
	next := min(1, len(data)) // or the file would be found inside itself
	if hasMagic(data, zstdMagic) {
		next = 0
	}
	for _, s := range append(l.sections, section{start: len(data), end: len(data)}) {
		if s.start > next {
			covering = append(covering, section{start: next, end: s.start})
		}
		if s.start = max(s.start, next); s.end > s.start {
			covering = append(covering, s)
		}
		next = max(s.start, s.end)
	}
	l.sections = covering
	return l, err
}

// addressMap holds the loaded sections in order of address.
type addressMap []section

func newAddressMap(sections []section) addressMap {
	loaded := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.address == 0 })
	slices.SortFunc(loaded, func(a, b section) int { return cmp.Compare(a.address, b.address) })
	return loaded
}

// offset returns where the file holds the byte at an address.
func (m addressMap) offset(address uint64) (int, bool) {
	i, found := slices.BinarySearchFunc(m, address, func(s section, address uint64) int { return cmp.Compare(s.address, address) })
	if !found {
		i--
	}
	if i < 0 || address-m[i].address >= uint64(m[i].end-m[i].start) {
		return 0, false
	}
	return m[i].start + int(address-m[i].address), true
}

// list adds the entries of an image table. An entry that leads nowhere is left to the scan.
func (l *layout) list(table []byte, wordSize int, locate func(entryOffset, address uint64) (int, bool)) {
	for at := 0; at+2*wordSize <= len(table); at += 2 * wordSize {
		if start, ok := locate(uint64(at), word(table[at:], wordSize)); ok {
			l.listed = append(l.listed, listing{start, word(table[at+wordSize:], wordSize)})
		}
	}
}

func readELF(data []byte) (l layout, err error) {
	f, err := elfdec.Decode(data)
	if err != nil {
		return l, err
	}
	var tables []int
	for i, s := range f.Sections {
		if len(s.Data) == 0 {
			continue
		}
		isHostOnly := s.Flags&uint64(elf.SHF_COMPRESSED) != 0 || strings.HasPrefix(s.Name, ".debug_") || s.Name == ".llvmbc" || s.Name == ".llvm.lto"
		l.sections = append(l.sections, section{s.Name, int(s.Offset), int(s.Offset) + len(s.Data), s.Addr, isHostOnly})
		if s.Name == imageTable {
			tables = append(tables, i)
		}
	}
	if len(tables) == 0 {
		return l, nil
	}
	addresses := newAddressMap(l.sections)
	relocated, err := relocatedEntries(f, tables, addresses)
	for _, table := range tables {
		l.list(f.Sections[table].Data, elfobj.SizesOf(f.Class).Word, func(entryOffset, address uint64) (int, bool) {
			if start, ok := relocated[f.Sections[table].Offset+entryOffset]; ok {
				return start, true
			}
			return addresses.offset(address)
		})
	}
	return l, err
}

// relocatedEntries maps the file offset of each table entry whose address a relocation fills in to
// the file offset of its image.
func relocatedEntries(f *elfobj.File, tables []int, addresses addressMap) (map[uint64]int, error) {
	var symbols []elfobj.Symbol
	isObject := f.Type == elf.ET_REL
	if table := f.SectionOfType(elf.SHT_SYMTAB); isObject && table != nil {
		var err error
		if symbols, err = elfdec.Symbols(f.Class, table, f.StringsOf(table)); err != nil {
			return nil, err
		}
	}
	first, last := &f.Sections[tables[0]], &f.Sections[tables[len(tables)-1]]
	starts := make(map[uint64]int)
	for i := range f.Sections {
		s := &f.Sections[i]
		_, isForTable := slices.BinarySearch(tables, int(s.Info))
		if s.Type != elf.SHT_RELA || isObject && !isForTable || !isObject && s.Flags&uint64(elf.SHF_ALLOC) == 0 {
			continue
		}
		relocations, err := elfdec.Relocations(f.Class, s)
		if err != nil {
			return nil, err
		}
		for _, r := range relocations {
			switch {
			case isObject && int(r.Symbol) < len(symbols) && int(symbols[r.Symbol].Section) < len(f.Sections):
				symbol := &symbols[r.Symbol]
				if home, at := &f.Sections[symbol.Section], symbol.Value+uint64(r.Addend); at < uint64(len(home.Data)) {
					starts[f.Sections[s.Info].Offset+r.Offset] = int(home.Offset + at)
				}
			case !isObject && r.Symbol == 0 && first.Addr <= r.Offset && r.Offset < last.Addr+last.Size:
				entry, isEntry := addresses.offset(r.Offset)
				if start, ok := addresses.offset(uint64(r.Addend)); ok && isEntry {
					starts[uint64(entry)] = start
				}
			}
		}
	}
	return starts, nil
}

// readPE does without pe.NewFile, which reads every symbol and relocation that a file claims.
func readPE(data []byte) (l layout, err error) {
	const signatureAddress, signature, pe32Plus = 0x3c, "PE\x00\x00", 0x20b
	if len(data) < signatureAddress+4 {
		return l, nil
	}
	rest := data[min(word(data[signatureAddress:], 4), uint64(len(data))):]
	if !hasMagic(rest, signature) {
		return l, nil
	}
	var header pe.FileHeader
	size, err := binary.Decode(rest[len(signature):], binary.LittleEndian, &header)
	rest = rest[len(signature)+size:]
	const imageBaseEnd = 32
	if err != nil || header.SizeOfOptionalHeader < imageBaseEnd || int(header.SizeOfOptionalHeader) > len(rest) {
		return l, errors.New("its PE header is cut short")
	}
	wordSize := 4
	if binary.LittleEndian.Uint16(rest) == pe32Plus {
		wordSize = 8
	}
	base := word(rest[imageBaseEnd-wordSize:], wordSize)
	rest = rest[header.SizeOfOptionalHeader:]
	var table []byte
	for range header.NumberOfSections {
		var s pe.SectionHeader32
		if size, err = binary.Decode(rest, binary.LittleEndian, &s); err != nil {
			return layout{}, errors.New("its PE section table is cut short")
		}
		rest = rest[size:]
		name, _, _ := strings.Cut(string(s.Name[:]), "\x00")
		start, end := uint64(s.PointerToRawData), uint64(s.PointerToRawData)+uint64(s.SizeOfRawData)
		if end > uint64(len(data)) {
			return layout{}, fmt.Errorf("section %q passes the end of the file", name)
		}
		l.sections = append(l.sections, section{name: name, start: int(start), end: int(end), address: base + uint64(s.VirtualAddress)})
		if name == imageTable {
			table = data[start:end]
		}
	}
	addresses := newAddressMap(l.sections)
	l.list(table, wordSize, func(_, address uint64) (int, bool) { return addresses.offset(address) })
	return l, nil
}
