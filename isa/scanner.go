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

// The functions on text and a position do the scanning. They are small enough to inline, so that a busy part of
// the parser can keep its position in a register.

// characterAt reads the end of the text as a newline.
func characterAt(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return '\n'
}

// skipBlanks returns the first character that is not blank, and its position.
func skipBlanks(text []byte, at int) (byte, int) {
	for ; uint(at) < uint(len(text)); at++ {
		if c := text[at]; classes[c] != blankClass {
			return c, at
		}
	}
	return '\n', at
}

// scanDecimal returns the digits at a position as a number, which is right if there are fewer than 19.
func scanDecimal(text []byte, at int) (v uint, end int) {
	for ; uint(at) < uint(len(text)) && isDigit(text[at]); at++ {
		v = v*10 + uint(text[at]-'0')
	}
	return v, at
}

// scanKey returns the name at a position as a key.
func scanKey(text []byte, at int) (k key, end int) {
	for ; uint(at) < uint(len(text)) && isNameCharacter(text[at]); at++ {
		k = k.plus(text[at])
	}
	return k, at
}

// scanEnclosed returns as a key what is inside the brackets of a region or an execution size, without its blanks.
func scanEnclosed(text []byte, at int) (k key, end int) {
	for ; uint(at) < uint(len(text)); at++ {
		if c := text[at]; classes[c] > blankClass {
			k = k.plus(c)
		} else if classes[c] != blankClass {
			break
		}
	}
	return k, at
}

// inDecimal returns the key that scanEnclosed would have given if each number had been in plain decimal.
func inDecimal(enclosed []byte) (k key) {
	for s := (scanner{text: enclosed}); s.next() != '\n'; {
		if c := s.peek(); isDigit(c) {
			n, _ := s.unsigned("a number", 99)
			if k = k.plusAll(decimal(uint(n))); s.failed() {
				return 0
			}
		} else {
			k = k.plus(c)
			s.at++
		}
	}
	return k
}

func (s *scanner) peek() byte { return characterAt(s.text, s.at) }

// next skips blanks, and returns the character that it stops at.
func (s *scanner) next() (c byte) {
	c, s.at = skipBlanks(s.text, s.at)
	return c
}

// nextColumn is next for the places where a listing has long runs of spaces. It takes them eight at a time.
func (s *scanner) nextColumn() (c byte) {
	const spaces = 0x2020202020202020
	text, at := s.text, s.at
	for rest := text[at:]; len(rest) > 8; rest, at = rest[8:], at+8 {
		if others := binary.LittleEndian.Uint64(rest) ^ spaces; others != 0 {
			at += bits.TrailingZeros64(others) >> 3
			break
		}
	}
	c, s.at = skipBlanks(text, at)
	return c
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

const (
	blankClass     = 1
	separatorClass = 2 // within a region or an execution size
	nameClass      = 3
)

// classes sorts the characters. Each 3 is nameClass, for a digit or a letter.
var classes = [256]uint8{
	' ': blankClass, '\t': blankClass, '\r': blankClass,
	';': separatorClass, ',': separatorClass, '|': separatorClass,
	'_': nameClass,
	'0': 3, 3, 3, 3, 3, 3, 3, 3, 3, 3,
	'A': 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3,
	'a': 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3,
}

func isNameCharacter(c byte) bool { return classes[c] == nameClass }

// name takes the letters, digits and underscores that come next, if any.
func (s *scanner) name() []byte {
	_, start := skipBlanks(s.text, s.at)
	_, s.at = scanKey(s.text, start)
	return s.text[start:s.at]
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
	_, start := skipBlanks(s.text, s.at)
	v, end := scanDecimal(s.text, start)
	if !isPlainNumber(s.text, start, end) {
		wide, _ := s.unsigned(what, limit)
		return uint(wide)
	}
	s.at = end
	return v
}

// isPlainNumber reports whether what scanDecimal took is all of a number, and one that fits 16 bits.
func isPlainNumber(text []byte, start, end int) bool {
	return uint(end-start-1) < 4 && !isNameCharacter(characterAt(text, end))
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
