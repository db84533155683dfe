package isa

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf8"
)

// scanner is a cursor in assembly text. The first failure sticks and moves the cursor to the end of the text,
// where every method stops at once; so a parser checks only where it would otherwise go astray.
type scanner struct {
	text []byte
	at   int

	problemAt int
	problem   string
}

func (s *scanner) failed() bool { return s.problem != "" }

func (s *scanner) fail(at int, problem string) {
	if !s.failed() {
		s.problemAt, s.problem = at, problem
	}
	s.at = len(s.text)
}

// expected fails with what should be at a place, and what is there.
func (s *scanner) expected(at int, what string) {
	if s.failed() {
		s.at = len(s.text)
		return
	}
	s.at = at
	c := s.next()
	at = s.at
	found := "the end of the line"
	if c != '\n' && !s.atComment() {
		word := s.name()
		if len(word) == 0 {
			_, size := utf8.DecodeRune(s.text[at:])
			word = s.text[at : at+size]
		}
		found = strconv.QuoteToASCII(string(word[:min(len(word), 40)]))
	}
	s.fail(at, "expected "+what+", found "+found)
}

// peek returns the character at the cursor. The end of the text reads as a newline.
func (s *scanner) peek() byte {
	if uint(s.at) < uint(len(s.text)) {
		return s.text[s.at]
	}
	return '\n'
}

// next skips blanks, and returns the character that it stops at.
func (s *scanner) next() byte {
	const blanks = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\f' | 1<<'\v'
	for ; uint(s.at) < uint(len(s.text)); s.at++ {
		if c := s.text[s.at]; c > ' ' || uint64(blanks)>>(c&63)&1 == 0 {
			return c
		}
	}
	return '\n'
}

// nextColumn is next for the places where a listing has long runs of spaces. It takes them eight at a time.
func (s *scanner) nextColumn() byte {
	at := s.at
	for at+8 <= len(s.text) {
		n := bits.TrailingZeros64(binary.LittleEndian.Uint64(s.text[at:])^0x2020202020202020) / 8
		if at += n; n < 8 {
			break
		}
	}
	s.at = at
	return s.next()
}

// accept takes c if it comes next.
func (s *scanner) accept(c byte) bool {
	if s.next() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) expect(c byte, what string) {
	if !s.accept(c) {
		s.expected(s.at, what)
	}
}

func (s *scanner) atComment() bool {
	return s.at+1 < len(s.text) && s.text[s.at] == '/' && s.text[s.at+1] == '/'
}

func (s *scanner) lineEnd(at int) int {
	if n := bytes.IndexByte(s.text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(s.text)
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isNameCharacter(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

// name takes the letters, digits and underscores that come next, if any.
func (s *scanner) name() []byte {
	s.next()
	start, end := s.at, s.at
	for end < len(s.text) && isNameCharacter(s.text[end]) {
		end++
	}
	s.at = end
	return s.text[start:end]
}

// key is name for looking up in a dictionary. A name too long for one gives a key that none holds.
func (s *scanner) key() snippet {
	s.next()
	var key snippet
	text, start := s.text, s.at
	end := start
	for ; uint(end) < uint(len(text)) && isNameCharacter(text[end]); end++ {
		key |= snippet(text[end]) << (8 * (end - start) & 63)
	}
	s.at = end
	if end-start > maxSnippet {
		return 0
	}
	return key | snippet(end-start)<<56
}

// acceptName takes a name if it comes next.
func (s *scanner) acceptName(name string) bool {
	start := s.at
	if string(s.name()) == name {
		return true
	}
	s.at = start
	return false
}

// small reads a decimal number of a few digits, such as a subregister or a stride.
func (s *scanner) small(what string) uint {
	const limit = 1<<16 - 1
	s.next()
	var v uint
	text, start := s.text, s.at
	end := start
	for ; uint(end) < uint(len(text)) && isDigit(text[end]) && v <= limit; end++ {
		v = v*10 + uint(text[end]-'0')
	}
	if s.at = end; end == start || v > limit || isLetter(s.peek()) {
		s.at = start
		wide, _ := s.unsigned(what, limit)
		return uint(wide)
	}
	return v
}

// unsigned reads a decimal, hex or binary number of up to limit. Leading zeros do not make it octal.
func (s *scanner) unsigned(what string, limit uint64) (v uint64, isBits bool) {
	s.next()
	text, start := s.text, s.at
	at, base := start, uint64(10)
	if at+2 < len(text) && text[at] == '0' {
		switch text[at+1] | 0x20 {
		case 'x':
			at, base = at+2, 16
		case 'b':
			at, base = at+2, 2
		}
	}
	first, overflow := at, uint64(0)
	for ; at < len(text) && isNameCharacter(text[at]); at++ {
		digit := uint64(text[at] - '0')
		if digit > 9 {
			digit = uint64((text[at]|0x20)-'a') + 10
		}
		if digit >= base {
			at = first
			break
		}
		high, low := bits.Mul64(v, base)
		var carry uint64
		v, carry = bits.Add64(low, digit, 0)
		overflow |= high | carry
	}
	switch s.at = at; {
	case at == first:
		s.expected(start, what)
	case overflow != 0 || v > limit:
		s.fail(start, "the number is too large for "+what)
	default:
		return v, base != 10
	}
	return 0, false
}

// blankBlockComments returns text with spaces in place of each /* comment */, so that nothing moves. If one is
// not closed, it also returns where that starts; otherwise -1.
func blankBlockComments(text []byte) (blanked []byte, unclosed int) {
	if !bytes.Contains(text, []byte("/*")) {
		return text, -1
	}
	s := scanner{text: bytes.Clone(text)}
	for ; s.at+1 < len(s.text); s.at++ {
		switch rest := s.text[s.at:]; {
		case s.atComment():
			s.at = s.lineEnd(s.at)
		case rest[0] == '/' && rest[1] == '*':
			inside := bytes.Index(rest[2:], []byte("*/"))
			if inside < 0 {
				return s.text, s.at
			}
			for i := range inside + len("/**/") {
				if rest[i] != '\n' {
					rest[i] = ' '
				}
			}
		}
	}
	return s.text, -1
}
