package isa

import (
	"encoding/binary"
	"strconv"
)

// snippet is a text of up to seven bytes in one integer, with its length in the top byte, to be written with one store.
type snippet uint64

func snippetOf(s string) snippet {
	v := snippet(len(s)) << 56
	for i := range len(s) {
		v |= snippet(s[i]) << (8 * i)
	}
	return v
}

func (s snippet) size() int { return int(s >> 56) }

// plus joins two snippets that fit in one.
func (s snippet) plus(t snippet) snippet { return s + t&(1<<56-1)<<(8*s.size()) + t>>56<<56 }

// appendTo needs eight bytes of spare capacity in dst.
func (s snippet) appendTo(dst []byte) []byte {
	n := len(dst)
	binary.LittleEndian.PutUint64(dst[n:n+8], uint64(s))
	return dst[:n+s.size()]
}

// spelling holds the ready-made pieces of a line.
type spelling struct {
	numbers    [512]snippet
	types      [32]snippet // ":ud"
	vertical   [16]snippet // "<8;", by stride code
	widths     [8]snippet  // "8,", by log2
	horizontal [4]snippet  // "1>", by stride code
}

func (s *spelling) fillSpelling() {
	for n := range s.numbers {
		digit := snippetOf(strconv.Itoa(n % 10))
		s.numbers[n] = digit
		if n >= 10 {
			s.numbers[n] = s.numbers[n/10].plus(digit)
		}
	}
	for t := noType + 1; t < typeCount; t++ {
		s.types[t] = snippetOf(":").plus(snippetOf(dataTypes[t].name))
	}
	for code := range uint8(maxVertical + 1) {
		s.vertical[code] = snippetOf("<").plus(s.numbers[strideOf(code)]).plus(snippetOf(";"))
	}
	s.vertical[perChannel] = snippetOf("<")
	for log := range s.widths {
		s.widths[log] = s.numbers[1<<log].plus(snippetOf(","))
	}
	for code := range uint8(len(s.horizontal)) {
		s.horizontal[code] = s.numbers[strideOf(code)].plus(snippetOf(">"))
	}
}

// appendNumber takes an n below 512, as every register number, subregister and count is.
func (s *spelling) appendNumber(dst []byte, n uint) []byte { return s.numbers[n%512].appendTo(dst) }
