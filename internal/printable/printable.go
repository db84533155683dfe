// Package printable keeps names from a binary from acting on a terminal or forging a line.
package printable

import (
	"strconv"
	"unicode/utf8"
)

// String returns s with control characters, other unprintable ones and bytes that are not UTF-8
// spelt as in Go: \n, \x1b, \u202e.
func String(s string) string {
	if Is(s) {
		return s
	}
	out := make([]byte, 0, len(s)+16)
	for len(s) > 0 {
		_, size := utf8.DecodeRuneInString(s)
		if char := s[:size]; Is(char) {
			out = append(out, char...)
		} else {
			quoted := strconv.Quote(char)
			out = append(out, quoted[1:len(quoted)-1]...)
		}
		s = s[size:]
	}
	return string(out)
}

// Is reports whether s is UTF-8 in which every character prints as itself.
func Is(s string) bool {
	for _, r := range s {
		if (r < ' ' || r > '~') && (r == utf8.RuneError || !strconv.IsPrint(r)) {
			return false
		}
	}
	return true
}
