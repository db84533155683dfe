// Package elfobj is the model of an ELF file that elfdec reads and elfenc writes. One model serves
// ELF32 and ELF64, and holds enough of the layout for a decoded file to encode to the same bytes.
//
// Numbers are little-endian whatever the header claims, as Intel's driver reads them.
package elfobj

import (
	"debug/elf"
	"slices"
)

// File is a whole ELF file.
type File struct {
	Header

	// Sections starts with the null section, so that a section's index is its place here.
	Sections []Section
	Segments []Segment

	// SegmentTable and SectionTable say where the two header tables go.
	SegmentTable, SectionTable Placement

	// Trailer holds the bytes after the last section or table.
	Trailer []byte
}

// Header is the ELF header, less the counts, which follow from the tables.
type Header struct {
	Class        elf.Class
	Encoding     elf.Data
	IdentVersion uint8
	OSABI        elf.OSABI
	ABIVersion   uint8
	IdentPadding [7]byte
	Type         elf.Type
	Machine      elf.Machine
	Version      uint32
	Entry        uint64
	Flags        uint32
	HeaderSize   uint16

	// NamesIndex is the index of the string table that holds the sections' names.
	NamesIndex int

	// The encoder sets these, but keeps SegmentsOffset and SegmentSize in a file with no segments.
	SegmentsOffset, SectionsOffset uint64
	SegmentSize                    uint16

	// ELF moves the section count and NamesIndex to the null section from 0xff00 up. OddCount and
	// OddNamesIndex record a producer that made the opposite choice.
	OddCount, OddNamesIndex bool
}

// Section is a section's header and content.
type Section struct {
	Name      string
	Type      elf.SectionType
	Flags     uint64
	Addr      uint64
	Link      uint32
	Info      uint32
	Align     uint64
	EntrySize uint64

	// Data is the content. A decoded section borrows it from the input: replace it, never write to it.
	Data []byte

	// Size is len(Data), unless the section has no bytes in the file.
	// The encoder sets it, except in such a section, and sets Offset and NameOffset.
	Size       uint64
	Offset     uint64
	NameOffset uint32

	Place Placement
}

// HasData reports whether the section's size counts bytes of the file.
func (s *Section) HasData() bool { return s.Type != elf.SHT_NOBITS }

// IsRelocations reports whether the section is a REL or RELA table.
func (s *Section) IsRelocations() bool { return s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA }

// Segment is a program header.
type Segment struct {
	Type         elf.ProgType
	Flags        elf.ProgFlag
	Offset       uint64
	Addr         uint64
	PhysicalAddr uint64
	FileSize     uint64
	MemorySize   uint64
	Align        uint64

	// Section, unless 0, is the index of the section whose bytes are the segment's.
	// The encoder then takes Offset and FileSize from that section.
	Section int
}

// Symbol is an entry of a symbol table.
type Symbol struct {
	Name    string
	Value   uint64
	Size    uint64
	Section elf.SectionIndex
	Type    elf.SymType
	Binding elf.SymBind
	Other   uint8 // the visibility, in the low bits

	// NameOffset is kept by the encoder if the string table has Name there.
	NameOffset uint32
}

// Relocation is an entry of a REL or RELA table. Addend is 0 in a REL table.
type Relocation struct {
	Offset uint64
	Addend int64
	Type   uint32
	Symbol uint32
}

// New returns a file with a standard header, the null section and a table of names, at index 1.
// Insert sections with Add.
func New(class elf.Class, fileType elf.Type, machine elf.Machine) *File {
	return &File{
		Header: Header{
			Class: class, Encoding: elf.ELFDATA2LSB, IdentVersion: 1, Type: fileType, Machine: machine,
			Version: 1, HeaderSize: uint16(SizesOf(class).Header), NamesIndex: 1,
		},
		Sections: []Section{{}, {Name: ".shstrtab", Type: elf.SHT_STRTAB}},
	}
}

// Add inserts a section and returns its index. A table of names that was last stays last, so that
// section alone changes its index.
func (f *File) Add(section Section) int {
	index := len(f.Sections)
	if f.NamesIndex == index-1 {
		for i := range f.Sections {
			if s := &f.Sections[i]; s.Type == elf.SHT_SYMTAB && int(s.Link) == f.NamesIndex {
				s.Link++
			}
		}
		index--
		f.NamesIndex++
	}
	f.Sections = slices.Insert(f.Sections, index, section)
	return index
}

// Section returns the first section with the given name, or nil.
func (f *File) Section(name string) *Section {
	return f.first(func(s *Section) bool { return s.Name == name })
}

// SectionOfType returns the first section of the given type, or nil.
func (f *File) SectionOfType(sectionType elf.SectionType) *Section {
	return f.first(func(s *Section) bool { return s.Type == sectionType })
}

func (f *File) first(matches func(*Section) bool) *Section {
	for i := 1; i < len(f.Sections); i++ {
		if matches(&f.Sections[i]) {
			return &f.Sections[i]
		}
	}
	return nil
}

// StringsOf returns the string table that holds the names of a symbol table: the one that it links
// to, or failing that the table of section names.
func (f *File) StringsOf(symbols *Section) *Section {
	if link := uint64(symbols.Link); link > 0 && link < uint64(len(f.Sections)) && f.Sections[link].Type == elf.SHT_STRTAB {
		return &f.Sections[link]
	}
	return &f.Sections[f.NamesIndex]
}
