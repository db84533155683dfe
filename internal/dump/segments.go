package dump

import (
	"debug/elf"

	"github.com/gocloc/gocloc/elfobj"
)

const segmentTitles = "Type, Flags, Address, Memory size"

func (b *Binary) segmentFacts(f *facts, s *elfobj.Segment) {
	section := uint32(s.Section)
	b.sectionFact(f, "section", &section, 0)
	if s.Section = int(section); s.Section == 0 {
		number(f, "offset", &s.Offset, 0)
		number(f, "file-size", &s.FileSize, 0)
	} else if s.Section < len(b.Parts) {
		number(f, "file-size", &s.FileSize, s.MemorySize)
	} else {
		f.fault("there is no section %d", section)
	}
	hexNumber(f, "physical-address", &s.PhysicalAddr, 0)
	number(f, "align", &s.Align, 0)
}

func (b *Binary) formatSegments() []byte {
	var r row
	r.cell(segmentTitles)
	r.endLine()
	for _, s := range b.ELF.Segments {
		numberCell(&r, uint32(s.Type))
		numberCell(&r, s.Flags)
		r.cell(formatHex(s.Addr))
		numberCell(&r, s.MemorySize)
		b.segmentFacts(&r.facts, &s)
		r.endLine()
	}
	return r.out
}

func (b *Binary) readSegments(t table) {
	t.titles.finish()
	b.ELF.Segments = make([]elfobj.Segment, len(t.rows))
	for i := range t.rows {
		r, s := &t.rows[i], &b.ELF.Segments[i]
		segmentType, _ := cellNumber[uint32](r, 0, "Type")
		s.Type = elf.ProgType(segmentType)
		s.Flags, _ = cellNumber[elf.ProgFlag](r, 1, "Flags")
		s.Addr, _ = cellNumber[uint64](r, 2, "Address")
		s.MemorySize, _ = cellNumber[uint64](r, 3, "Memory size")
		b.segmentFacts(&r.facts, s)
		r.finish()
	}
}
