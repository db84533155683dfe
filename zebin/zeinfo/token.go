package zeinfo

import (
	"math/bits"
	"strings"
)

// The classes of bytes. Those from digit up can continue a word.
const (
	other  = '.'
	digit  = 'd'
	joiner = 'j' // '-', '.' and blanks
	letter = 'l' // with '_'
)

// class gives the class of each byte.
const class = "" +
	".........j......................" +
	"j............jj.dddddddddd......" +
	".llllllllllllllllllllllllll....l" +
	".llllllllllllllllllllllllll....." +
	"................................" +
	"................................" +
	"................................" +
	"................................"

type tokenKind uint8

const (
	absent  tokenKind = iota
	word              // starts with a letter or '_', and may hold blanks
	number            // digits and dots, or hexadecimal, with any sign
	quoted            // with its quotes
	mark              // one character of punctuation
	comment           // from '#' to the end of the line
)

// A token is a stretch of the text.
type token struct {
	start, end int
	kind       tokenKind
}

// skipSpaces returns the first position from i on that holds no space. Most of a .ze_info is spaces,
// so it takes eight at a time.
func skipSpaces(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		eight := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if rest := eight ^ 0x2020202020202020; rest != 0 {
			return i + bits.TrailingZeros64(rest)/8
		}
	}
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

// wordEnd returns the end of the word that starts at i, without the blanks after it.
func wordEnd(text string, i int) int {
	for i < len(text) && class[text[i]] >= digit {
		i++
	}
	for text[i-1] == ' ' || text[i-1] == '\t' {
		i--
	}
	return i
}

// numberEnd returns the end of the unsigned number that starts at i, or i if there is none or a
// letter follows it.
func numberEnd(text string, i int) int {
	if i == len(text) || class[text[i]] != digit {
		return i
	}
	end := i + 1
	if isHex(text[i:]) {
		for end++; end < len(text) && strings.IndexByte("0123456789abcdefABCDEF", text[end]) >= 0; {
			end++
		}
	} else {
		for end < len(text) && (class[text[end]] == digit || text[end] == '.') {
			end++
		}
	}
	if end < len(text) && class[text[end]] == letter && text[end] != '_' {
		return i
	}
	return end
}

func isHex(text string) bool { return len(text) >= 2 && text[0] == '0' && text[1]|0x20 == 'x' }

// quotedEnd returns the end of the quoted string that starts at i, or i if it has none. The string may
// span lines. A quote after a backslash does not end it, even if that backslash follows another.
func quotedEnd(text string, i int) int {
	for end := i + 1; end < len(text); end++ {
		if text[end] == text[i] && text[end-1] != '\\' {
			return end + 1
		}
	}
	return i
}

// lineEnd returns the position of the first newline from i on, or the end of the text.
func lineEnd(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(text)
}

// flowListEnd returns the end of the list that opens with '[' at i, or i unless it holds words and
// unsigned numbers between commas, and is the last thing on its line.
func flowListEnd(text string, i int) int {
	const blanks = " \t\r"
	list := strings.TrimRight(text[i:lineEnd(text, i)], blanks)
	rest, closed := strings.CutSuffix(list[1:], "]")
	if !closed {
		return i
	}
	for rest = strings.Trim(rest, blanks); rest != ""; {
		var item string
		item, rest, _ = strings.Cut(rest, ",")
		if !isFlowItem(strings.Trim(item, blanks)) {
			return i
		}
	}
	return i + len(list)
}

func isFlowItem(item string) bool {
	for i := range len(item) {
		if c := class[item[i]]; c != digit && c != letter || item[i] == '_' {
			return false
		}
	}
	return item != "" && (class[item[0]] == letter || numberEnd(item, 0) == len(item))
}
