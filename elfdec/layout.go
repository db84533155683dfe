package elfdec

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gocloc/gocloc/elfobj"
)

// recordLayout fills in the placements from which the encoder arrives at the file's own offsets.
func recordLayout(f *elfobj.File, data []byte) {
	pieces := slices.DeleteFunc(f.Pieces(), func(p elfobj.Piece) bool {
		p.Place.Detached = *p.Offset > uint64(len(data))
		return p.Place.Detached
	})
	sortByOffset(f, pieces)

	end := uint64(elfobj.SizesOf(f.Class).Header)
	for _, p := range pieces {
		if offset := *p.Offset; offset < end {
			p.Place.Overlap = end - offset
		} else {
			gap := data[end:offset]
			p.Place.Packed = offset%p.Align != 0
			isPadding := !p.Place.Packed && uint64(len(gap)) < p.Align && len(bytes.TrimLeft(gap, "\x00")) == 0
			if len(gap) > 0 && !isPadding {
				p.Place.Gap = gap
			}
		}
		end = max(end, *p.Offset+p.Size)
	}
	if end < uint64(len(data)) {
		f.Trailer = data[end:]
	}
}

// sortByOffset puts pieces in file order, and records that order in as few placements as it can.
func sortByOffset(f *elfobj.File, pieces []elfobj.Piece) {
	byOffset := func(a, b elfobj.Piece) int { return cmp.Compare(*a.Offset, *b.Offset) }
	if slices.IsSortedFunc(pieces, byOffset) {
		return
	}
	f.SectionTable.Order = -1
	if len(f.Segments) > 0 {
		f.SegmentTable.Order = -1
	}
	slices.SortStableFunc(pieces, func(a, b elfobj.Piece) int { return cmp.Compare(a.Place.Order, b.Place.Order) })
	if slices.IsSortedFunc(pieces, byOffset) {
		return
	}
	slices.SortStableFunc(pieces, byOffset)
	for i, p := range pieces {
		p.Place.Order = i - len(pieces) // negative, so that a section added later goes last
	}
}
