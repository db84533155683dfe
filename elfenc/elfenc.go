// Package elfenc encodes the model of package elfobj as ELF32 or ELF64. A file that elfdec decoded
// encodes to the same bytes, and after a change, to the same arrangement with new offsets.
package elfenc

import (
	"bytes"
	"cmp"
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
	chunks, err := Chunks(f)
	return bytes.Join(chunks, nil), err
}

// Chunks is Encode without the copy: the file is the chunks in order, which borrow the sections' data.
func Chunks(f *elfobj.File) ([][]byte, error) {
	if f.NamesIndex <= 0 || f.NamesIndex >= len(f.Sections) {
		return nil, fmt.Errorf("%w: the table of names is section %d of %d", ErrRange, f.NamesIndex, len(f.Sections))
	}
	nameSections(f, nil).finish()
	pieces := f.Pieces()
	slices.SortStableFunc(pieces, func(a, b elfobj.Piece) int { return cmp.Compare(a.Place.Order, b.Place.Order) })
	for {
		place(f, pieces)
		switch chunks, consistent, err := render(f, pieces); {
		case err != nil:
			return nil, err
		case consistent:
			return chunks, nil
		}
		for _, p := range pieces {
			p.Place.Overlap = 0
		}
	}
}

// place gives every piece its offset.
func place(f *elfobj.File, pieces []elfobj.Piece) {
	end := uint64(elfobj.SizesOf(f.Class).Header)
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
}

func isDetached(p elfobj.Piece) bool { return p.Place.Detached && p.Size == 0 }

// render lists the bytes of the placed pieces. It is not consistent if overlapping pieces disagree.
func render(f *elfobj.File, pieces []elfobj.Piece) (chunks [][]byte, consistent bool, err error) {
	sizes := elfobj.SizesOf(f.Class)
	w := newWriter(f.Class, sizes.Header+len(f.Segments)*sizes.Segment+len(f.Sections)*sizes.Section)
	out := rope{chunks: make([][]byte, 0, 2*len(pieces)), starts: make([]uint64, 0, 2*len(pieces))}
	w.header(f)
	out.add(w.out)
	for _, p := range pieces {
		if isDetached(p) {
			continue
		}
		if p.Place.Overlap == 0 {
			out.add(p.Place.Gap)
			out.add(padding[:*p.Offset-out.size])
		}
		var content []byte
		switch start := len(w.out); {
		case p.Place == &f.SegmentTable:
			w.segmentTable(f)
			content = w.out[start:]
		case p.Place == &f.SectionTable:
			w.sectionTable(f)
			content = w.out[start:]
		case p.Size > 0:
			content = p.Section.Data
		}
		shared := min(out.size-*p.Offset, p.Size)
		if !out.has(*p.Offset, content[:shared]) {
			return nil, false, w.err
		}
		out.add(content[shared:])
	}
	out.add(f.Trailer)
	return out.chunks, true, w.err
}

var padding [elfobj.MaxFileAlignment]byte

// rope is bytes in chunks.
type rope struct {
	chunks [][]byte
	starts []uint64
	size   uint64
}

func (r *rope) add(chunk []byte) {
	if len(chunk) > 0 {
		r.chunks, r.starts, r.size = append(r.chunks, chunk), append(r.starts, r.size), r.size+uint64(len(chunk))
	}
}

// has reports whether the bytes at offset are data, which does not pass the end.
func (r *rope) has(offset uint64, data []byte) bool {
	for len(data) > 0 {
		after, _ := slices.BinarySearch(r.starts, offset+1)
		chunk := r.chunks[after-1][offset-r.starts[after-1]:]
		n := min(len(chunk), len(data))
		if !bytes.Equal(chunk[:n], data[:n]) {
			return false
		}
		offset, data = offset+uint64(n), data[n:]
	}
	return true
}
