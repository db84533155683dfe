package elfobj

import (
	"debug/elf"
	"math/bits"
)

// Sizes holds the size in bytes of an address and of each record of an ELF class.
type Sizes struct {
	Word, Header, Segment, Section, Symbol, Rel, Rela int
}

// SizesOf returns the sizes of ELF32 for that class, and of ELF64 for any other.
func SizesOf(class elf.Class) Sizes {
	if class == elf.ELFCLASS32 {
		return Sizes{Word: 4, Header: 52, Segment: 32, Section: 40, Symbol: 16, Rel: 8, Rela: 12}
	}
	return Sizes{Word: 8, Header: 64, Segment: 56, Section: 64, Symbol: 24, Rel: 16, Rela: 24}
}

// Entry returns the size of an entry in a symbol or relocation table, and 0 for other sections.
func (s Sizes) Entry(sectionType elf.SectionType) int {
	switch sectionType {
	case elf.SHT_SYMTAB:
		return s.Symbol
	case elf.SHT_REL:
		return s.Rel
	case elf.SHT_RELA:
		return s.Rela
	}
	return 0
}

// Placement says where a section or header table goes, relative to what precedes it, so that it still
// holds when sizes change. The zero value means: next, aligned, after zero padding.
type Placement struct {
	// Order sorts the pieces of the file. Among equals, the segment table comes first, then the
	// sections by index, then the section table.
	Order int

	// Gap holds the bytes between the preceding piece and this one.
	Gap []byte

	// Packed leaves out the padding to the piece's alignment.
	Packed bool

	// Overlap starts the piece that many bytes before the end of what precedes it. Pieces that no
	// longer agree on the bytes that they share are given bytes of their own.
	Overlap uint64

	// Detached keeps the Offset of a section with no bytes, which lies outside the file.
	Detached bool
}

// Piece is a section or a header table, seen as a span of the file.
type Piece struct {
	Offset *uint64
	Place  *Placement
	Size   uint64
	Align  uint64

	// Section is nil for a header table.
	Section *Section
}

// MaxFileAlignment bounds a piece's Align. Sections claim any, but padding past a page serves no loader.
const MaxFileAlignment = 4096

// Pieces returns all that has a place in the file after the header, in the default order.
func (f *File) Pieces() []Piece {
	sizes := SizesOf(f.Class)
	word := uint64(sizes.Word)
	pieces := make([]Piece, 0, len(f.Sections)+1)
	if len(f.Segments) > 0 {
		pieces = append(pieces, Piece{&f.SegmentsOffset, &f.SegmentTable, uint64(len(f.Segments) * sizes.Segment), word, nil})
	}
	for i := 1; i < len(f.Sections); i++ {
		s := &f.Sections[i]
		piece := Piece{&s.Offset, &s.Place, 0, word, s}
		if s.HasData() {
			piece.Size = uint64(len(s.Data))
		}
		if s.Align > word && s.Align <= MaxFileAlignment && bits.OnesCount64(s.Align) == 1 {
			piece.Align = s.Align
		}
		pieces = append(pieces, piece)
	}
	return append(pieces, Piece{&f.SectionsOffset, &f.SectionTable, uint64(len(f.Sections) * sizes.Section), word, nil})
}

// AlignUp rounds n up to a multiple of align, which is not 0.
func AlignUp[T ~int | ~uint64](n, align T) T { return (n + align - 1) / align * align }
