package inspect

import (
	"strings"
	"unicode/utf8"

	"github.com/ianlancetaylor/demangle"

	"github.com/gocloc/gocloc/internal/printable"
)

// Style says how to write for a terminal. The zero value suits a pipe: no colour, and nothing shortened.
type Style struct {
	Color bool
	Width int // in columns, or 0
}

// color is the escape sequence that turns a colour on.
type color string

const (
	plain  color = ""
	bold   color = "\x1b[1m"
	dim    color = "\x1b[2m"
	red    color = "\x1b[31m"
	alarm  color = "\x1b[1;31m"
	green  color = "\x1b[32m"
	yellow color = "\x1b[33m"
	cyan   color = "\x1b[36m"
)

func (s Style) begin(dst []byte, c color) []byte {
	if s.Color {
		return append(dst, c...)
	}
	return dst
}

func (s Style) end(dst []byte, c color) []byte {
	if s.Color && c != plain {
		return append(dst, "\x1b[0m"...)
	}
	return dst
}

func (s Style) paint(dst []byte, c color, text string) []byte {
	return s.end(append(s.begin(dst, c), text...), c)
}

// line appends a line of text that may come from a binary, whole.
func (s Style) line(dst []byte, c color, text string) []byte {
	return append(s.paint(dst, c, printable.String(text)), '\n')
}

// named appends a line in which only name is shortened to fit.
func (s Style) named(dst []byte, c color, before, name, after string) []byte {
	before, name, after = printable.String(before), printable.String(name), printable.String(after)
	if s.Width > 0 {
		name = shorten(name, max(minNameWidth, s.Width-width(before)-width(after)))
	}
	return append(s.paint(dst, c, before+name+after), '\n')
}

// list appends items after a lead, with commas, and wraps between them.
func (s Style) list(dst []byte, lead string, items []string) []byte {
	return s.wrap(dst, lead, items, ",")
}

// words appends text after a lead, and wraps at its spaces.
func (s Style) words(dst []byte, lead, text string) []byte {
	return s.wrap(dst, lead, strings.Split(text, " "), "")
}

func (s Style) wrap(dst []byte, lead string, items []string, separator string) []byte {
	dst = append(dst, lead...)
	column := len(lead)
	for i, item := range items {
		if item = printable.String(item); s.Width > 0 {
			item = shorten(item, max(minNameWidth, s.Width-len(lead)-1))
		}
		if i < len(items)-1 {
			item += separator
		}
		switch {
		case i == 0:
		case s.Width > 0 && column+1+width(item) > s.Width:
			dst, column = pad(append(dst, '\n'), len(lead)), len(lead)
		default:
			dst, column = append(dst, ' '), column+1
		}
		dst, column = append(dst, item...), column+width(item)
	}
	return append(dst, '\n')
}

func pad(dst []byte, spaces int) []byte {
	for range spaces {
		dst = append(dst, ' ')
	}
	return dst
}

const minNameWidth = 12

func width(text string) int { return utf8.RuneCountInString(text) }

// shorten cuts the middle out of text, since templates differ at both ends.
func shorten(text string, columns int) string {
	if width(text) <= columns {
		return text
	}
	runes := []rune(text)
	tail := (columns - 1) / 2
	return string(runes[:columns-1-tail]) + "…" + string(runes[len(runes)-tail:])
}

const typeNamePrefix = "typeinfo name for "

// demangled returns a C++ name as the source spells it, and any other name as it is. SYCL names a
// kernel by the type information of a class, of which only the class is kept.
func demangled(name string) string {
	const longest, log2LongestResult = 4096, 14 // the demangler's time grows faster than its input
	if len(name) > longest || !strings.HasPrefix(name, "_Z") {
		return name
	}
	text, err := demangle.ToString(name, demangle.NoRust, demangle.MaxLength(log2LongestResult))
	if err != nil || len(text) >= 1<<log2LongestResult {
		return name
	}
	return strings.TrimPrefix(text, typeNamePrefix)
}
