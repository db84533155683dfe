package dump

import (
	"strconv"
	"strings"
)

type integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// parseNumber reads decimal or 0x hex. It fails if the number does not fit T.
func parseNumber[T integer](text string) (T, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	base := 10
	if len(digits) > 2 && (digits[:2] == "0x" || digits[:2] == "0X") {
		digits, base = digits[2:], 16
	}
	magnitude, err := strconv.ParseUint(digits, base, 64)
	if negative {
		value := T(-magnitude)
		return value, err == nil && value <= 0 && uint64(value) == -magnitude
	}
	value := T(magnitude)
	return value, err == nil && value >= 0 && uint64(value) == magnitude
}

func appendNumber[T integer](dst []byte, value T) []byte {
	if value < 0 {
		return strconv.AppendInt(dst, int64(value), 10)
	}
	return strconv.AppendUint(dst, uint64(value), 10)
}

// charset is a set of ASCII characters, with a bit for each. Names are long and many, so tests must be quick.
type charset [2]uint64

// printableExcept returns the characters from space to tilde, less some.
func printableExcept(excluded string) charset {
	set := charset{1<<64 - 1<<' ', 1<<63 - 1}
	for _, c := range []byte(excluded) {
		set[c>>6] &^= 1 << (c & 63)
	}
	return set
}

func (set charset) has(c byte) bool { return c < 128 && set[c>>6&1]>>(c&63)&1 != 0 }

func (set charset) hasAll(text string) bool {
	for i := range len(text) {
		if !set.has(text[i]) {
			return false
		}
	}
	return true
}

// isWord reports whether text can stand unquoted in a comment.
func isWord(text string) bool { return text != "" && printableExcept(` ",=#/@\`).hasAll(text) }

// appendQuoted writes a Go string in ASCII, with no comma, because ocloc splits a whole row at commas.
func appendQuoted(dst []byte, text string) []byte {
	return append(dst, strings.ReplaceAll(strconv.QuoteToASCII(text), ",", `\x2c`)...)
}

func appendWord(dst []byte, text string) []byte {
	if isWord(text) {
		return append(dst, text...)
	}
	return appendQuoted(dst, text)
}

// appendRemark writes a name that is there only to be read. It cuts a long one, which may be repeated
// on any number of lines.
func appendRemark(dst []byte, name string) []byte {
	const longest = 400
	if len(name) > longest {
		name = name[:longest] + "..."
	}
	return appendWord(dst, name)
}

const blanks = " \t\r"

func startsComment(text string) bool {
	return strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//")
}

// nextWord splits a word, a quoted string or "=" from a comment. The word is "" at the end, and at
// another "#" or "//", which starts free text.
func nextWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, blanks)
	if text == "" || startsComment(text) {
		return "", ""
	}
	end := 0
	if text[0] == '"' {
		for end = 1; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(text))
	} else if end = strings.IndexAny(text, blanks+"=#"); end < 0 {
		end = len(text)
	}
	end = max(end, 1)
	return text[:end], text[end:]
}

// unquote returns the text of a word that may be quoted.
func unquote(word string) (string, bool) {
	if !strings.HasPrefix(word, `"`) {
		return word, true
	}
	text, err := strconv.Unquote(word)
	return text, err == nil
}
