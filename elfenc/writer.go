package elfenc

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/gocloc/gocloc/elfobj"
)

// writer appends fields and records, and remembers the first value that did not fit.
type writer struct {
	out  []byte
	wide bool
	err  error
}

func newWriter(class elf.Class, capacity int) *writer {
	return &writer{out: make([]byte, 0, capacity), wide: class != elf.ELFCLASS32}
}

func (w *writer) fit(value uint64, bits int) uint64 {
	if value>>bits != 0 && w.err == nil {
		w.err = fmt.Errorf("%w: %d does not fit in %d bits", ErrRange, value, bits)
	}
	return value
}

func (w *writer) u16(v uint16) { w.out = binary.LittleEndian.AppendUint16(w.out, v) }
func (w *writer) u32(v uint32) { w.out = binary.LittleEndian.AppendUint32(w.out, v) }

func (w *writer) words(values ...uint64) {
	for _, v := range values {
		if w.wide {
			w.out = binary.LittleEndian.AppendUint64(w.out, v)
		} else {
			w.u32(uint32(w.fit(v, 32)))
		}
	}
}

// extended reports whether the section count, and the index of the names, go in the null section.
func extended(f *elfobj.File) (count, names bool) {
	const reserved = int(elf.SHN_LORESERVE)
	count = len(f.Sections) > math.MaxUint16 || (len(f.Sections) >= reserved) != f.OddCount
	names = f.NamesIndex >= math.MaxUint16 || (f.NamesIndex >= reserved) != f.OddNamesIndex
	return count, names
}

func (w *writer) header(f *elfobj.File) {
	sizes := elfobj.SizesOf(f.Class)
	if len(f.Segments) > 0 {
		f.SegmentSize = uint16(sizes.Segment)
	}
	count, names := uint16(len(f.Sections)), uint16(f.NamesIndex)
	extendedCount, extendedNames := extended(f)
	if extendedCount {
		count = 0
	}
	if extendedNames {
		names = uint16(elf.SHN_XINDEX)
	}
	w.out = append(w.out, elf.ELFMAG...)
	w.out = append(w.out, byte(f.Class), byte(f.Encoding), f.IdentVersion, byte(f.OSABI), f.ABIVersion)
	w.out = append(w.out, f.IdentPadding[:]...)
	w.u16(uint16(f.Type))
	w.u16(uint16(f.Machine))
	w.u32(f.Version)
	w.words(f.Entry, f.SegmentsOffset, f.SectionsOffset)
	w.u32(f.Flags)
	segments := uint16(w.fit(uint64(len(f.Segments)), 16))
	for _, v := range [...]uint16{f.HeaderSize, f.SegmentSize, segments, uint16(sizes.Section), count, names} {
		w.u16(v)
	}
}

func (w *writer) sectionTable(f *elfobj.File) {
	null := f.Sections[0]
	extendedCount, extendedNames := extended(f)
	if extendedCount {
		null.Size = uint64(len(f.Sections))
	}
	if extendedNames {
		null.Link = uint32(f.NamesIndex)
	}
	w.section(&null)
	for i := 1; i < len(f.Sections); i++ {
		w.section(&f.Sections[i])
	}
}

func (w *writer) section(s *elfobj.Section) {
	w.u32(s.NameOffset)
	w.u32(uint32(s.Type))
	w.words(s.Flags, s.Addr, s.Offset, s.Size)
	w.u32(s.Link)
	w.u32(s.Info)
	w.words(s.Align, s.EntrySize)
}

func (w *writer) segmentTable(f *elfobj.File) {
	for _, s := range f.Segments {
		w.u32(uint32(s.Type))
		if w.wide {
			w.u32(uint32(s.Flags))
		}
		w.words(s.Offset, s.Addr, s.PhysicalAddr, s.FileSize, s.MemorySize)
		if !w.wide {
			w.u32(uint32(s.Flags))
		}
		w.words(s.Align)
	}
}

func (w *writer) symbol(s *elfobj.Symbol) {
	w.u32(s.NameOffset)
	if !w.wide {
		w.words(s.Value, s.Size)
	}
	w.out = append(w.out, byte(w.fit(uint64(s.Binding), 4)<<4|w.fit(uint64(s.Type), 4)), s.Other)
	w.u16(uint16(w.fit(uint64(s.Section), 16)))
	if w.wide {
		w.words(s.Value, s.Size)
	}
}

func (w *writer) relocation(r *elfobj.Relocation, hasAddend bool) {
	w.words(r.Offset)
	if w.wide {
		w.u32(r.Type)
		w.u32(r.Symbol)
	} else {
		w.u32(uint32(w.fit(uint64(r.Symbol), 24)<<8 | w.fit(uint64(r.Type), 8)))
	}
	switch {
	case hasAddend && w.wide:
		w.words(uint64(r.Addend))
	case hasAddend:
		if int64(int32(r.Addend)) != r.Addend && w.err == nil {
			w.err = fmt.Errorf("%w: addend %d does not fit in 32 bits", ErrRange, r.Addend)
		}
		w.u32(uint32(r.Addend))
	}
}
