package isa

import "encoding/binary"

// Instruction sizes in bytes.
const (
	compactSize = 8
	nativeSize  = 16
)

// Bits that mean the same in every instruction, native or compact.
const (
	opcodeMask = 0x7F
	compactBit = 1 << 29
)

// word is a native instruction, low half first.
type word [2]uint64

func loadWord(b []byte) word {
	return word{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])}
}

// field is a run of up to 16 bits within one half of a word. The zero field is absent: it reads as 0, and only 0
// fits it. Layouts use that to say what an instruction lacks.
type field struct {
	unit uint64 // 1 << at: on amd64 a multiplication is cheaper than a shift by a variable
	mask uint16
	half uint8
	at   uint8 // within the half
}

func bitRange(high, low uint8) field {
	return field{1 << (low % 64), uint16(1<<(high-low+1) - 1), low / 64, low % 64}
}

func bit(at uint8) field { return bitRange(at, at) }

func (f field) present() bool { return f.mask != 0 }

func (w *word) get(f field) uint { return uint(w[f.half&1]>>(f.at&63)) & uint(f.mask) }

// isSet reads a field of one bit.
func (w *word) isSet(f field) bool { return w[f.half&1]&f.unit != 0 }

// or sets bits of a field. It is for the caller to see that v fits.
func (w *word) or(f field, v uint) { w[f.half&1] |= uint64(v) * f.unit }

// span is a run of bits as the manuals write it, high:low.
type span struct{ high, low uint8 }

// scatter is a value that is stored in pieces, listed from its lowest bits up.
type scatter []span

func (s scatter) get(w *word) uint64 {
	var v uint64
	var shift uint8
	for _, piece := range s {
		width := (piece.high - piece.low + 1) & 63
		v |= w[piece.low>>6&1] >> (piece.low & 63) & (1<<width - 1) << (shift & 63)
		shift += width
	}
	return v
}

// put stores v, and reports whether all of it fitted.
func (s scatter) put(w *word, v uint64) bool {
	for _, piece := range s {
		width := (piece.high - piece.low + 1) & 63
		w[piece.low>>6&1] |= v & (1<<width - 1) << (piece.low & 63)
		v >>= width
	}
	return v == 0
}

// mask returns a word with the scatter's bits set.
func (s scatter) mask() word {
	var w word
	s.put(&w, ^uint64(0))
	return w
}

func signExtend(v uint64, width uint8) int64 { return int64(v<<((64-width)&63)) >> ((64 - width) & 63) }

func zeroExtend(v uint64, width uint8) uint64 { return v << ((64 - width) & 63) >> ((64 - width) & 63) }

func bitOf(b bool) uint {
	if b {
		return 1
	}
	return 0
}
