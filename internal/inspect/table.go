package inspect

import (
	"slices"

	"github.com/gocloc/gocloc/internal/printable"
)

// column describes a column of a table.
type column struct {
	title    string
	isNumber bool // and so aligned to the right

	// isName marks the one column that gives way on a narrow terminal.
	isName bool
}

// cell is a table's entry. Its text may come from a binary.
type cell struct {
	text  string
	color color
}

// table aligns rows. It asks for each row more than once, and so holds none.
type table struct {
	indent  int
	columns []column
	rows    int
	row     func(i int, cells []cell)
}

// maxPadded is the widest that a column grows. A longer name moves the rest of its own row, in a pipe.
const maxPadded = 160

// write hands over the lines of the table, a few at a time.
func (t *table) write(style Style, emit func([]byte) error) error {
	widths, gap := t.measure(style)
	cells := make([]cell, len(t.columns))
	style = style.among(func(yield func(string) bool) {
		name := slices.IndexFunc(t.columns, func(c column) bool { return c.isName })
		for i := 0; i < t.rows && name >= 0; i++ {
			if t.fill(i, cells); width(cells[name].text) > widths[name] && !yield(cells[name].text) {
				return
			}
		}
	})
	for i, c := range t.columns {
		cells[i] = cell{c.title, bold}
	}
	var text []byte
	for i := -1; i < t.rows; i++ {
		if i >= 0 {
			t.fill(i, cells)
		}
		owed := t.indent // spaces are written only before text, so that no line ends in them
		for j, c := range cells {
			if t.columns[j].isName && style.Width > 0 {
				c.text = style.names.fit(c.text, widths[j])
			}
			slack := max(0, widths[j]-width(c.text))
			if t.columns[j].isNumber {
				owed, slack = owed+slack, 0
			}
			if c.text != "" {
				text, owed = style.paint(pad(text, owed), c.color, c.text), 0
			}
			owed += slack + gap
		}
		if text = append(text, '\n'); len(text) > 32<<10 {
			if err := emit(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	return emit(text)
}

// appendTo appends the whole table.
func (t *table) appendTo(dst []byte, style Style) []byte {
	_ = t.write(style, func(text []byte) error { dst = append(dst, text...); return nil })
	return dst
}

func (t *table) fill(i int, cells []cell) {
	clear(cells)
	t.row(i, cells)
	for j := range cells {
		cells[j].text = printable.String(cells[j].text)
	}
}

func (t *table) measure(style Style) (widths []int, gap int) {
	widths, cells := make([]int, len(t.columns)), make([]cell, len(t.columns))
	for i := range t.rows {
		t.fill(i, cells)
		for j, c := range cells {
			widths[j] = max(widths[j], width(c.text))
		}
	}
	name, others := -1, t.indent
	for j, c := range t.columns {
		widths[j] = max(widths[j], len(c.title))
		if c.isName && style.Width > 0 {
			name = j
		} else {
			widths[j] = min(widths[j], maxPadded)
			others += widths[j]
		}
	}
	const ampleName = 48
	gap = 2
	if name >= 0 {
		room := func() int { return style.Width - others - gap*(len(widths)-1) }
		if room() < min(widths[name], ampleName) {
			gap = 1
		}
		widths[name] = min(widths[name], max(room(), minNameWidth))
	}
	return widths, gap
}
