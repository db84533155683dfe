// Package elfdec decodes ELF32 and ELF64 files into the model of package elfobj. It trusts no number
// in the file, and section contents borrow the input.
package elfdec

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"

	"github.com/gocloc/gocloc/elfobj"
)

// Limits, far above what compilers write. They keep work in proportion to the size of the file.
const (
	// MaxSections bounds the number of sections.
	MaxSections = 1 << 20

	// MaxNameLength bounds the name of a section or symbol.
	MaxNameLength = 1 << 20

	// MaxSharing bounds the sum of all section sizes, as a multiple of the file's size.
	MaxSharing = 4
)

var (
	// ErrNotELF means that the input does not start with a whole ELF header.
	ErrNotELF = errors.New("not an ELF file")

	// ErrDamaged means that the file's tables contradict the file, or pass a limit.
	ErrDamaged = errors.New("damaged ELF file")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// header is the ELF header with the fields that the model derives.
type header struct {
	elfobj.Header
	segmentCount, sectionSize, sectionCount uint64
}

// Header decodes the ELF header alone.
func Header(data []byte) (elfobj.Header, error) {
	h, err := decodeHeader(data)
	return h.Header, err
}

func decodeHeader(data []byte) (header, error) {
	var h header
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) || len(data) < elf.EI_NIDENT {
		return h, ErrNotELF
	}
	h.Class = elf.Class(data[elf.EI_CLASS])
	if h.Class != elf.ELFCLASS32 && h.Class != elf.ELFCLASS64 {
		return h, fmt.Errorf("%w: its class is %d, neither 32-bit (1) nor 64-bit (2)", ErrNotELF, h.Class)
	}
	if len(data) < elfobj.SizesOf(h.Class).Header {
		return h, fmt.Errorf("%w: it ends inside the header, after %d bytes", ErrNotELF, len(data))
	}
	r := newReader(h.Class, data[elf.EI_DATA:])
	h.Encoding, h.IdentVersion, h.OSABI, h.ABIVersion = elf.Data(r.u8()), r.u8(), elf.OSABI(r.u8()), r.u8()
	h.IdentPadding = [7]byte(r.take(7))
	h.Type, h.Machine, h.Version = elf.Type(r.u16()), elf.Machine(r.u16()), r.u32()
	h.Entry, h.SegmentsOffset, h.SectionsOffset = r.word(), r.word(), r.word()
	h.Flags, h.HeaderSize = r.u32(), r.u16()
	h.SegmentSize, h.segmentCount = r.u16(), uint64(r.u16())
	h.sectionSize, h.sectionCount, h.NamesIndex = uint64(r.u16()), uint64(r.u16()), int(r.u16())
	return h, nil
}

// Decode decodes a whole file, which must have sections and a table of their names.
func Decode(data []byte) (*elfobj.File, error) {
	h, err := decodeHeader(data)
	if err != nil {
		return nil, err
	}
	f := &elfobj.File{Header: h.Header}
	if err := decodeSectionTable(f, h, data); err != nil {
		return nil, err
	}
	if err := decodeSections(f, data); err != nil {
		return nil, err
	}
	if err := decodeSegments(f, h.segmentCount, data); err != nil {
		return nil, err
	}
	recordLayout(f, data)
	return f, nil
}

// span returns the bytes at offset, if the file has them all.
func span(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size : offset+size], true
}

func outside(what string, offset, size uint64, data []byte) error {
	return damaged("%s (%d bytes at offset %d) passes the end of the file (%d bytes)", what, size, offset, len(data))
}

func decodeSectionTable(f *elfobj.File, h header, data []byte) error {
	entrySize := uint64(elfobj.SizesOf(f.Class).Section)
	if f.SectionsOffset == 0 {
		return damaged("it has no section table")
	}
	if h.sectionSize != entrySize {
		return damaged("section headers are %d bytes long, not %d", h.sectionSize, entrySize)
	}
	first, ok := span(data, f.SectionsOffset, entrySize)
	if !ok {
		return outside("the section table", f.SectionsOffset, entrySize*max(h.sectionCount, 1), data)
	}
	var null elfobj.Section
	r := newReader(f.Class, first)
	r.section(&null)

	const reserved = uint64(elf.SHN_LORESERVE)
	count, names := h.sectionCount, uint64(f.NamesIndex)
	f.OddCount, f.OddNamesIndex = count >= reserved, names >= reserved
	if count == 0 {
		count, null.Size = null.Size, 0
		f.OddCount = count < reserved
	}
	if names == uint64(elf.SHN_XINDEX) {
		names, null.Link = uint64(null.Link), 0
		f.OddNamesIndex = names < reserved
	}
	if count > MaxSections {
		return damaged("it claims %d sections; the limit is %d", count, MaxSections)
	}
	if names == 0 || names >= count {
		return damaged("the table of section names is said to be section %d of %d", names, count)
	}
	table, ok := span(data, f.SectionsOffset, count*entrySize)
	if !ok {
		return outside("the section table", f.SectionsOffset, count*entrySize, data)
	}
	f.NamesIndex = int(names)
	f.Sections = make([]elfobj.Section, count)
	f.Sections[0] = null
	r = newReader(f.Class, table[entrySize:])
	for i := 1; i < len(f.Sections); i++ {
		r.section(&f.Sections[i])
	}
	return nil
}

// decodeSections gives each section its name and content.
func decodeSections(f *elfobj.File, data []byte) error {
	nameTable := &f.Sections[f.NamesIndex]
	nameBytes, ok := span(data, nameTable.Offset, nameTable.Size)
	if !ok {
		return outside("the table of section names", nameTable.Offset, nameTable.Size, data)
	}
	if !nameTable.HasData() {
		return damaged("the table of section names is a NOBITS section")
	}
	names := newNames(nameBytes)
	var total uint64
	for i := 1; i < len(f.Sections); i++ {
		s := &f.Sections[i]
		var err error
		if s.Name, err = names.at(s.NameOffset); err != nil {
			return damaged("section %d: %v", i, err)
		}
		if !s.HasData() {
			continue
		}
		if s.Data, ok = span(data, s.Offset, s.Size); !ok && s.Size > 0 {
			return outside(fmt.Sprintf("section %d, %.80q", i, s.Name), s.Offset, s.Size, data)
		}
		if total += s.Size; total > MaxSharing*uint64(len(data)) {
			return damaged("its sections overlap so that they hold more than %d times the file", MaxSharing)
		}
	}
	return nil
}

func decodeSegments(f *elfobj.File, count uint64, data []byte) error {
	if count == 0 {
		return nil
	}
	entrySize := uint64(elfobj.SizesOf(f.Class).Segment)
	if uint64(f.SegmentSize) != entrySize {
		return damaged("program headers are %d bytes long, not %d", f.SegmentSize, entrySize)
	}
	table, ok := span(data, f.SegmentsOffset, count*entrySize)
	if !ok {
		return outside("the table of program headers", f.SegmentsOffset, count*entrySize, data)
	}
	type extent struct{ offset, size uint64 }
	sectionAt := make(map[extent]int, len(f.Sections))
	for i := len(f.Sections) - 1; i > 0; i-- {
		sectionAt[extent{f.Sections[i].Offset, uint64(len(f.Sections[i].Data))}] = i
	}
	f.Segments = make([]elfobj.Segment, count)
	r := newReader(f.Class, table)
	for i := range f.Segments {
		s := &f.Segments[i]
		r.segment(s)
		if _, ok := span(data, s.Offset, s.FileSize); !ok {
			return outside(fmt.Sprintf("segment %d", i), s.Offset, s.FileSize, data)
		}
		s.Section = sectionAt[extent{s.Offset, s.FileSize}]
	}
	return nil
}
