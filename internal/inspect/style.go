package inspect

import (
	"iter"
	"strings"

	"github.com/gocloc/gocloc/internal/printable"
)

// Style says how to write for a terminal. The zero value suits a pipe: no colour, and nothing shortened.
type Style struct {
	Color bool
	Width int // in columns, or 0

	names *abbreviator
}

// among returns a style that keeps the given names apart when it shortens them.
func (s Style) among(names iter.Seq[string]) Style {
	if s.Width > 0 {
		s.names = newAbbreviator(names)
	}
	return s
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
		name = s.names.fit(name, max(minNameWidth, s.Width-width(before)-width(after)))
	}
	return append(s.paint(dst, c, before+name+after), '\n')
}

// file appends a line in bold, in which only the path is shortened to fit.
func (s Style) file(dst []byte, before, path, after string) []byte {
	if path = printable.String(path); s.Width > 0 {
		path = fitPath(path, max(minNameWidth, s.Width-width(before)-width(after)))
	}
	return s.line(dst, bold, before+path+after)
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
		if item = printable.String(item); i < len(items)-1 {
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
