package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/gocloc/gocloc/internal/mapped"
)

// frame describes a zstd frame inside a host file.
type frame struct {
	size       int
	firstBlock []byte
	blocks     int

	// maxContent is the most that the blocks can hold, and content what the header states, or 0.
	maxContent, content uint64
}

const (
	blockHeaderSize = 3
	lastBlock       = 1
	maxBlockContent = 128 << 10
)

// measureFrame follows the blocks of the frame that starts data.
func (w *walker) measureFrame(data []byte) (f frame, ok bool) {
	const runLength, compressed, reserved, checksumSize = 1, 2, 3, 4
	var header zstd.Header
	if !hasMagic(data, zstdMagic) || header.Decode(data) != nil || header.DictionaryID != 0 {
		return f, false
	}
	f.size, f.content = header.HeaderSize, header.FrameContentSize
	for last := false; !last; f.blocks++ {
		w.steps--
		rest := data[f.size:]
		if len(rest) < blockHeaderSize {
			return f, false
		}
		bits := int(rest[0]) | int(rest[1])<<8 | int(rest[2])<<16
		blockType, stored, content := bits>>1&3, bits>>3, bits>>3
		last = bits&lastBlock != 0
		switch blockType {
		case runLength:
			stored = 1
		case compressed:
			content = maxBlockContent
		}
		// Zeros read as endless empty blocks, which no compressor writes.
		if bits == 0 || blockType == reserved || bits>>3 > maxBlockContent || stored > len(rest)-blockHeaderSize {
			return f, false
		}
		if f.blocks == 0 {
			f.firstBlock = rest[:blockHeaderSize+stored]
		}
		f.size += blockHeaderSize + stored
		f.maxContent += uint64(content)
	}
	if header.HasCheckSum {
		f.size += checksumSize
	}
	return f, f.size <= len(data) && f.content <= f.maxContent
}

// room returns how many bytes to set aside for the content: none if it is known to pass the limit.
func (f frame) room() int {
	if f.content > mapped.MaxStream {
		return 0
	}
	return int(min(cmp.Or(f.content, f.maxContent), mapped.MaxStream))
}

// newBuffer returns a buffer that the decoder need not grow, which would double the memory taken.
// The decoder notices a limit only once a block has passed it.
func newBuffer(room int) []byte {
	const slack = 64
	if room == mapped.MaxStream {
		room += maxBlockContent
	}
	return make([]byte, 0, room+slack)
}

// mayHoldImage decodes the first block alone, so that a host's other compressed data costs little.
func (w *walker) mayHoldImage(f frame) bool {
	const blockSizedWindow = "\x00\x38" // a frame header that states nothing else
	header := zstdMagic + blockSizedWindow
	alone := slices.Concat([]byte(header), f.firstBlock)
	alone[len(header)] |= lastBlock
	start, err := w.frames.decode(alone, w.frames.scratch[:0])
	w.frames.scratch = start
	w.spend(len(alone) + len(start))
	return err == nil && (sniff(start) != Unknown || hasMagic(start, elfMagic) || hasMagic(start, zstdMagic))
}

// spend counts decompressed bytes against the limit, and reports whether the search goes on.
func (w *walker) spend(size int) bool {
	if w.expansion -= int64(size); w.expansion < 0 {
		w.refuse("its images decompress to more than %d times its size plus %d MiB", MaxExpansion, mapped.MaxStream>>20)
	}
	return !w.stopped
}

// expand takes the content of a frame.
func (w *walker) expand(data []byte, f frame, from origin) {
	if !w.spend(f.room()) {
		return
	}
	content, err := w.frames.decode(data, newBuffer(f.room()))
	if errors.Is(err, mapped.ErrTooLarge) {
		w.refuse("the image at offset %#x decompresses to more than %d MiB", from.offset, mapped.MaxStream>>20)
		return
	}
	if err != nil {
		w.damaged(from, fmt.Errorf("%w: %w", ErrCompression, err))
		return
	}
	from.compressed = true
	from.depth++
	w.allowSteps(len(content))
	w.visit(content, from)
}
