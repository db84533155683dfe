// Package elfenc encodes the model of package elfobj as ELF32 or ELF64. A file that elfdec decoded
// encodes to the same bytes, and after a change, to the same arrangement with new offsets.
package elfenc

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/gocloc/gocloc/elfobj"
)

// ErrRange means that a value does not fit its field in the file's ELF class.
var ErrRange = errors.New("value out of range")

// Encode returns the bytes of the file. It updates the offsets and sizes in f, and adds any section
// name that the table of names lacks.
func Encode(f *elfobj.File) ([]byte, error) {
	if f.NamesIndex <= 0 || f.NamesIndex >= len(f.Sections) {
		return nil, fmt.Errorf("%w: the table of names is section %d of %d", ErrRange, f.NamesIndex, len(f.Sections))
	}
	nameSections(f).finish()
	pieces := f.Pieces()
	slices.SortStableFunc(pieces, func(a, b elfobj.Piece) int { return cmp.Compare(a.Place.Order, b.Place.Order) })
	for {
		data, consistent, err := render(f, pieces, place(f, pieces))
		if consistent || err != nil {
			return data, err
		}
		for _, p := range pieces {
			p.Place.Overlap = 0
		}
	}
}

// place gives every piece its offset, and returns where the last one ends.
func place(f *elfobj.File, pieces []elfobj.Piece) (end uint64) {
	end = uint64(elfobj.SizesOf(f.Class).Header)
	for _, p := range pieces {
		if p.Section != nil && p.Section.HasData() {
			p.Section.Size = p.Size
		}
		switch {
		case isDetached(p):
			continue
		case p.Place.Overlap > 0:
			*p.Offset = end - min(end, p.Place.Overlap)
		case p.Place.Packed:
			*p.Offset = end + uint64(len(p.Place.Gap))
		default:
			*p.Offset = elfobj.AlignUp(end+uint64(len(p.Place.Gap)), p.Align)
		}
		end = max(end, *p.Offset+p.Size)
	}
	for i := range f.Segments {
		if s := &f.Segments[i]; s.Section > 0 && s.Section < len(f.Sections) {
			section := &f.Sections[s.Section]
			if size := uint64(len(section.Data)); size != s.FileSize {
				s.FileSize, s.MemorySize = size, max(size, s.MemorySize)
			}
			s.Offset = section.Offset
		}
	}
	return end
}

func isDetached(p elfobj.Piece) bool { return p.Place.Detached && p.Size == 0 }

// render writes the placed pieces out. The result is not consistent if overlapping pieces disagree.
func render(f *elfobj.File, pieces []elfobj.Piece, end uint64) (data []byte, consistent bool, err error) {
	w := newWriter(f.Class, int(end)+len(f.Trailer))
	w.header(f)
	for _, p := range pieces {
		if isDetached(p) {
			continue
		}
		if p.Place.Overlap == 0 {
			w.out = append(w.out, p.Place.Gap...)
			w.out = append(w.out, make([]byte, *p.Offset-uint64(len(w.out)))...)
		}
		start := len(w.out)
		switch {
		case p.Place == &f.SegmentTable:
			w.segmentTable(f)
		case p.Place == &f.SectionTable:
			w.sectionTable(f)
		case p.Size > 0:
			w.out = append(w.out, p.Section.Data...)
		}
		shared := min(start-int(*p.Offset), int(p.Size))
		if !bytes.Equal(w.out[*p.Offset:][:shared], w.out[start:][:shared]) {
			return nil, false, w.err
		}
		w.out = slices.Delete(w.out, start, start+shared)
	}
	return append(w.out, f.Trailer...), true, w.err
}

// SetSymbols makes symbols the content of a symbol table of f. It updates their NameOffset, and adds
// the names that the table's string table lacks.
func SetSymbols(f *elfobj.File, table *elfobj.Section, symbols []elfobj.Symbol) error {
	// Section names go first in a shared table, as Intel's compiler orders them.
	names := nameSections(f)
	if own := f.StringsOf(table); own != names.section {
		names.finish()
		names = newStringTable(own)
	}
	w := newWriter(f.Class, len(symbols)*elfobj.SizesOf(f.Class).Symbol)
	for i := range symbols {
		s := &symbols[i]
		s.NameOffset = names.offsetOf(s.Name, s.NameOffset)
		if w.symbol(s); w.err != nil {
			return fmt.Errorf("symbol %d: %w", i, w.err)
		}
	}
	names.finish()
	table.Data = w.out
	return nil
}

// SetRelocations makes relocations the content of a REL or RELA table.
func SetRelocations(class elf.Class, table *elfobj.Section, relocations []elfobj.Relocation) error {
	w := newWriter(class, len(relocations)*elfobj.SizesOf(class).Entry(table.Type))
	for i := range relocations {
		if w.relocation(&relocations[i], table.Type == elf.SHT_RELA); w.err != nil {
			return fmt.Errorf("relocation %d: %w", i, w.err)
		}
	}
	table.Data = w.out
	return nil
}
