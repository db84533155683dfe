package elfdec

import (
	"debug/elf"
	"encoding/binary"

	"github.com/gocloc/gocloc/elfobj"
)

// reader takes fields and records from bytes whose length the caller has checked.
type reader struct {
	rest []byte
	wide bool
}

func newReader(class elf.Class, data []byte) reader {
	return reader{data, class != elf.ELFCLASS32}
}

func (r *reader) take(n int) []byte {
	field := r.rest[:n]
	r.rest = r.rest[n:]
	return field
}

func (r *reader) u8() uint8   { return r.take(1)[0] }
func (r *reader) u16() uint16 { return binary.LittleEndian.Uint16(r.take(2)) }
func (r *reader) u32() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }

func (r *reader) word() uint64 {
	if r.wide {
		return binary.LittleEndian.Uint64(r.take(8))
	}
	return uint64(r.u32())
}

func (r *reader) section(s *elfobj.Section) {
	s.NameOffset, s.Type = r.u32(), elf.SectionType(r.u32())
	s.Flags, s.Addr, s.Offset, s.Size = r.word(), r.word(), r.word(), r.word()
	s.Link, s.Info = r.u32(), r.u32()
	s.Align, s.EntrySize = r.word(), r.word()
}

func (r *reader) segment(s *elfobj.Segment) {
	s.Type = elf.ProgType(r.u32())
	if r.wide {
		s.Flags = elf.ProgFlag(r.u32())
	}
	s.Offset, s.Addr, s.PhysicalAddr, s.FileSize, s.MemorySize = r.word(), r.word(), r.word(), r.word(), r.word()
	if !r.wide {
		s.Flags = elf.ProgFlag(r.u32())
	}
	s.Align = r.word()
}

func (r *reader) symbol(s *elfobj.Symbol) {
	s.NameOffset = r.u32()
	if !r.wide {
		s.Value, s.Size = r.word(), r.word()
	}
	info := r.u8()
	s.Type, s.Binding = elf.ST_TYPE(info), elf.ST_BIND(info)
	s.Other, s.Section = r.u8(), elf.SectionIndex(r.u16())
	if r.wide {
		s.Value, s.Size = r.word(), r.word()
	}
}

func (r *reader) relocation(rel *elfobj.Relocation, hasAddend bool) {
	rel.Offset = r.word()
	if r.wide {
		rel.Type, rel.Symbol = r.u32(), r.u32()
	} else {
		info := r.u32()
		rel.Type, rel.Symbol = elf.R_TYPE32(info), elf.R_SYM32(info)
	}
	switch {
	case hasAddend && r.wide:
		rel.Addend = int64(r.word())
	case hasAddend:
		rel.Addend = int64(int32(r.u32()))
	}
}
