package debugelf

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
)

// ErrSegment is wrapped by every error that a Segment is at fault for.
var ErrSegment = errors.New("bad segment")

func badSegment(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrSegment, fmt.Sprintf(format, args...))
}

// Segment says where the GPU holds a section.
type Segment struct {
	// Section is the name of a section of code or data, or that of a kernel.
	Section string
	Address uint64

	// Size is that of the memory set aside. Zero means what the driver sets aside on the zebin's device.
	Size uint64
}

// ParseSegment reads "SECTION=ADDRESS" or "SECTION=ADDRESS:SIZE". Numbers are decimal, or hex after 0x.
func ParseSegment(text string) (s Segment, err error) {
	split := strings.LastIndexByte(text, '=')
	if split <= 0 {
		return s, badSegment("%q is not SECTION=ADDRESS", text)
	}
	s.Section = text[:split]
	address, size, hasSize := strings.Cut(text[split+1:], ":")
	if s.Address, err = ParseNumber(address); err == nil && hasSize {
		s.Size, err = ParseNumber(size)
	}
	if err != nil {
		return s, badSegment("%q: %v", text, err)
	}
	return s, nil
}

// ParseNumber reads an address or size. A leading zero does not mean octal, as addresses are often padded.
func ParseNumber(text string) (uint64, error) {
	digits, base := strings.ToLower(text), 10
	if hex, isHex := strings.CutPrefix(digits, "0x"); isHex {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is no 64-bit number; write hex with 0x", text)
	}
	return n, nil
}

// pageSize is the unit in which the driver allocates the GPU's memory.
const pageSize = 64 << 10

func isSegment(s *elfobj.Section) bool {
	return strings.HasPrefix(s.Name, zebin.TextPrefix) || s.Name == zebin.ConstData || s.Name == zebin.GlobalData || s.Name == zebin.ConstStrings
}

// extent is a section's place in memory.
type extent struct {
	section       int
	address, size uint64
	isPlaced      bool
	isSizeGiven   bool
}

// place gives the sections of linked their addresses, and linked its program headers.
func place(f *zebin.File, linked *elfobj.File, given []Segment) error {
	extents, err := extentsOf(f, given)
	if err != nil {
		return err
	}
	limit := uint64(math.MaxUint64)
	if f.Class == elf.ELFCLASS32 {
		limit = math.MaxUint32
	}
	layOutRest(extents)
	for _, e := range extents {
		s := &linked.Sections[e.section]
		if e.address > limit || e.size > limit-e.address {
			return badSegment("%.80q, at %#x with %#x bytes, passes the highest address", s.Name, e.address, e.size)
		}
		s.Addr = e.address
	}
	// The strings of printf stay in the host's memory.
	extents = slices.DeleteFunc(extents, func(e extent) bool { return f.Sections[e.section].Name == zebin.ConstStrings })
	slices.SortStableFunc(extents, func(a, b extent) int { return cmp.Compare(a.address, b.address) })
	for i, e := range extents {
		s := &linked.Sections[e.section]
		if i+1 < len(extents) {
			room := extents[i+1].address - e.address
			if room < uint64(len(s.Data)) {
				return badSegment("%.80q, at %#x with %#x bytes, overlaps %.80q", s.Name, e.address, len(s.Data), f.Sections[extents[i+1].section].Name)
			}
			if !e.isSizeGiven {
				e.size = min(e.size, room)
			}
		}
		linked.Segments = append(linked.Segments, elfobj.Segment{
			Type: elf.PT_LOAD, Addr: e.address, FileSize: uint64(len(s.Data)), MemorySize: e.size, Align: fileAlignment, Section: e.section,
		})
	}
	return nil
}

func extentsOf(f *zebin.File, given []Segment) ([]extent, error) {
	target, _ := f.Target.Device()
	zeros := map[string]uint64{}
	for data, name := range map[string]string{zebin.ConstData: zebin.ConstZeros, zebin.GlobalData: zebin.GlobalZeros} {
		if s := f.Section(name); s != nil {
			zeros[data] = min(s.Size, math.MaxInt64)
		}
	}
	var extents []extent
	byName := map[string]int{}
	for i := 1; i < len(f.Sections); i++ {
		if s := &f.Sections[i]; isSegment(s) {
			size := elfobj.AlignUp(uint64(len(s.Data))+zeros[s.Name], pageSize)
			if strings.HasPrefix(s.Name, zebin.TextPrefix) {
				size = codeAllocation(target, uint64(len(s.Data)))
			}
			byName[s.Name] = len(extents)
			extents = append(extents, extent{section: i, size: size})
		}
	}
	for _, segment := range given {
		i, found := byName[segment.Section]
		if !found {
			i, found = byName[zebin.TextPrefix+segment.Section]
		}
		if !found {
			return nil, badSegment("there is no kernel or segment %q; the driver gives addresses to %sKERNEL, %s, %s and %s",
				segment.Section, zebin.TextPrefix, zebin.ConstData, zebin.GlobalData, zebin.ConstStrings)
		}
		e := &extents[i]
		if e.isPlaced {
			return nil, badSegment("%q is given twice", segment.Section)
		}
		if held := uint64(len(f.Sections[e.section].Data)); segment.Size != 0 && segment.Size < held {
			return nil, badSegment("%q holds %#x bytes, more than the size given, %#x", segment.Section, held, segment.Size)
		}
		e.address, e.size, e.isPlaced, e.isSizeGiven = segment.Address, cmp.Or(segment.Size, e.size), true, segment.Size != 0
	}
	return extents, nil
}

// codeAllocation returns the memory that the OpenCL driver sets aside for a kernel: room for the
// hardware to prefetch past its end, and whole pages on most GPUs that have memory of their own.
func codeAllocation(d device.Device, size uint64) uint64 {
	prefetch := uint64(0xe00)
	if d.GRFSize == 32 {
		prefetch = 0x200
	}
	switch d.Platform {
	case "dg1", "dg2", "pvc", "bmg", "":
		return elfobj.AlignUp(size+prefetch, pageSize)
	case "cri": // its kernels share one allocation
		return elfobj.AlignUp(size, 0x100) + prefetch
	}
	return size + prefetch
}

// layOutRest puts the extents that have no address in order, from the second page up, around the others.
func layOutRest(extents []extent) {
	taken := slices.DeleteFunc(slices.Clone(extents), func(e extent) bool { return !e.isPlaced })
	slices.SortFunc(taken, func(a, b extent) int { return cmp.Compare(a.address, b.address) })
	next := uint64(pageSize)
	for i := range extents {
		e := &extents[i]
		if e.isPlaced {
			continue
		}
		for ; len(taken) > 0 && taken[0].address < next+e.size; taken = taken[1:] {
			next = max(next, elfobj.AlignUp(taken[0].address+taken[0].size, pageSize))
		}
		e.address = next
		next += elfobj.AlignUp(max(e.size, 1), pageSize)
	}
}
