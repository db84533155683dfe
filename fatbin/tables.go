package fatbin

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
)

// The driver's ELF reader is stricter than package elfdec about bounds, and checks no name at all.

// InHeader is the Section of a TableFault that lies in the ELF header.
const InHeader = -1

// TableFault is a defect for which the driver's ELF reader refuses a file that package elfdec reads.
type TableFault struct {
	Section int // or InHeader
	Reason  string
}

func (f TableFault) String() string {
	if f.Section == InHeader {
		return f.Reason
	}
	return fmt.Sprintf("section %d: %s", f.Section, f.Reason)
}

// TableFaults lists the faults of a file of the given size. The driver's search passes over a member
// that has any.
func TableFaults(f *elfobj.File, size int) (faults []TableFault) {
	add := func(section int, format string, args ...any) {
		faults = append(faults, TableFault{section, fmt.Sprintf(format, args...)})
	}
	end := uint64(size)
	if f.SegmentsOffset > end {
		add(InHeader, "the program headers are at offset %d, past the end of the file (%d bytes)", f.SegmentsOffset, end)
	}
	const reserved = int(elf.SHN_LORESERVE)
	if len(f.Sections) >= reserved != f.OddCount || f.NamesIndex >= reserved != f.OddNamesIndex {
		add(InHeader, "the driver does not read ELF's extended numbering, which this file uses for its %d sections", len(f.Sections))
	}
	sizes := elfobj.SizesOf(f.Class)
	for i := range f.Sections {
		s := &f.Sections[i]
		if s.HasData() && (s.Offset > end || s.Size > end-s.Offset) {
			add(i, "its %d bytes at offset %d pass the end of the file (%d bytes)", s.Size, s.Offset, end)
		}
		if want := sizes.Entry(s.Type); want != 0 && s.EntrySize != uint64(want) {
			add(i, "its entries are said to be %d bytes long, not %d", s.EntrySize, want)
		}
	}
	return faults
}

// endsSearch reports whether a damaged zebin stops the driver's search, instead of being passed over:
// it has no sections and its header fits the device, or the driver looks up names that are not there.
func endsSearch(data []byte, d device.Device) bool {
	h, err := elfdec.Header(data)
	if err != nil || !hasZebinType(h) {
		return false
	}
	const countFromEnd = 4
	sizes, end := elfobj.SizesOf(h.Class), uint64(len(data))
	count := int(binary.LittleEndian.Uint16(data[sizes.Header-countFromEnd:]))
	switch {
	case h.SegmentsOffset > end, h.SectionsOffset > end, uint64(count*sizes.Section) > end-h.SectionsOffset:
		return false
	case count == 0:
		return zebin.FromELF(&elfobj.File{Header: h}).Fits(d)
	}
	var namesSize, lastName uint64
	readsNames := false
	for i := range count {
		s := sectionHeader(data[h.SectionsOffset+uint64(i*sizes.Section):], h.Class)
		switch sectionType := elf.SectionType(s.Type); {
		case sectionType == elf.SHT_NOBITS:
		case s.Off > end || s.Size > end-s.Off:
			return false
		case i == h.NamesIndex:
			namesSize = s.Size
		case sectionType == elf.SHT_NOTE, sectionType == elf.SHT_REL, sectionType == elf.SHT_RELA, sectionType == zebin.SectionMisc:
			readsNames = true
		}
		lastName = max(lastName, uint64(s.Name))
	}
	return readsNames && lastName >= namesSize
}

// sectionHeader reads the name, type and extent from bytes that hold a whole header.
func sectionHeader(data []byte, class elf.Class) elf.Section64 {
	order := binary.LittleEndian
	s := elf.Section64{Name: order.Uint32(data), Type: order.Uint32(data[4:])}
	if class == elf.ELFCLASS32 {
		s.Off, s.Size = uint64(order.Uint32(data[16:])), uint64(order.Uint32(data[20:]))
	} else {
		s.Off, s.Size = order.Uint64(data[24:]), order.Uint64(data[32:])
	}
	return s
}

func hasZebinType(h elfobj.Header) bool {
	return h.Type == elf.ET_REL || h.Type == zebin.TypeExecutable
}
