package input

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// search looks through a host file section by section. An image that the file lists is taken at its
// listed size. All others are found by their first bytes and measured by their own structure, which
// serves for any linker, wrapper or container.
func (w *walker) search(data []byte, l layout, from origin) {
	listed := l.listed
	for _, section := range l.sections {
		next := section.start
		for ; len(listed) > 0 && listed[0].start < section.end && !w.stopped; listed = listed[1:] {
			if entry := listed[0]; entry.start >= next {
				w.scan(data[next:entry.start], from.at(next))
				next = entry.start + w.takeListed(data[entry.start:section.end], entry.size, section.name, from.at(entry.start))
			}
		}
		if !section.isHostOnly {
			w.scan(data[next:section.end], from.at(next))
		}
	}
}

// takeListed takes the listed image that starts data, and returns the bytes that it occupies.
func (w *walker) takeListed(data []byte, size uint64, section string, from origin) int {
	if size == 0 {
		return 0
	}
	// Other sections list code for processors and for other makers' GPUs.
	from.isPromised = strings.HasSuffix(section, "spir64") || strings.HasSuffix(section, "spir64_gen")
	stored := int(min(size, uint64(len(data))))
	switch frame, isFrame := w.measureFrame(data); {
	case isFrame: // the listed size is that of the content
		stored = frame.size
		w.expand(data[:stored], frame, from)
	case hasMagic(data, zstdMagic):
		stored = magicSize
		w.damaged(from, fmt.Errorf("%w: the zstd frame of an image is cut short or malformed", ErrCompression))
	case size > uint64(len(data)):
		stored = 0 // the scan may still measure it
		w.damaged(from, fmt.Errorf("an image is listed with %d bytes, but its section ends after %d", size, len(data)))
	default:
		w.visit(data[:stored], from)
	}
	return stored
}

// scan takes every image in bytes of unknown structure.
func (w *walker) scan(data []byte, from origin) {
	if w.finder == nil {
		w.finder = newFinder()
	}
	for next := 0; next < len(data) && !w.stopped; {
		w.pass(from.at(next).offset)
		start := w.finder.index(data[:min(len(data), next+window+magicSize)], next)
		if start < 0 {
			next += window
			continue
		}
		next = start + max(1, w.take(data[start:], from.at(start)))
		if w.steps < 0 {
			w.refuse("too many false starts of an image before offset %#x", from.at(start).offset)
		}
	}
}

// take takes what starts data, and returns its size: 0 if it only looks like an image.
func (w *walker) take(data []byte, from origin) (size int) {
	switch string(data[:magicSize]) {
	case zstdMagic:
		frame, ok := w.measureFrame(data)
		if !ok || !w.mayHoldImage(frame) {
			return 0
		}
		w.expand(data[:frame.size], frame, from)
		return frame.size
	case elfMagic:
		var err error
		if size, err = w.measureELF(data); err != nil {
			w.damaged(from, err)
		}
	case archiveMagic[:magicSize]:
		size = w.measureArchive(data)
	case spirvMagic:
		size = w.measureSPIRV(data)
	case bitcodeMagic:
		size = w.measureBitcode(data)
	}
	if size > 0 {
		w.visit(data[:size], from)
	}
	return size
}

// magicSize is how many of a format's first bytes the finder looks for.
const magicSize = 4

// finder looks for the first bytes of all formats at once. Four bytes hold three pairs of neighbours,
// so a table of those pairs need be asked only at every third byte.
type finder struct{ pairs [1 << 16]bool }

var magics = [...]string{zstdMagic, elfMagic, archiveMagic, spirvMagic, bitcodeMagic}

func newFinder() *finder {
	f := new(finder)
	for _, magic := range magics {
		for i := range magicSize - 1 {
			f.pairs[binary.LittleEndian.Uint16([]byte(magic[i:]))] = true
		}
	}
	return f
}

// index returns the first offset, from start on, at which a magic stands, or -1.
func (f *finder) index(data []byte, start int) int {
	const stride = magicSize - 1
	for pair := start + stride - 1; pair < len(data)+stride-magicSize; pair += stride {
		if pair += f.skip(data[min(pair, len(data)):]); pair+2 > len(data) {
			break
		}
		for at := pair - stride + 1; at <= pair; at++ {
			for _, magic := range magics {
				if hasMagic(data[at:], magic[:magicSize]) {
					return at
				}
			}
		}
	}
	return -1
}

// skip returns the first multiple of three at which data has a pair of the table, or ends.
func (f *finder) skip(data []byte) int {
	rest := data
	for ; len(rest) >= 12; rest = rest[12:] {
		if f.has(rest) || f.has(rest[3:]) || f.has(rest[6:]) || f.has(rest[9:]) {
			break
		}
	}
	for len(rest) >= 3 && !f.has(rest) {
		rest = rest[3:]
	}
	return len(data) - len(rest)
}

func (f *finder) has(data []byte) bool { return f.pairs[binary.LittleEndian.Uint16(data)] }
