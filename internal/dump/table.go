package dump

import (
	"iter"
	"strings"
)

// row is a line of a table: cells between commas, then facts.
type row struct {
	facts
	cells []string
}

// The methods that write a row. A table is written as one row value, line after line.

func (r *row) cell(text string) {
	r.separate()
	r.out = append(r.out, text...)
}

func numberCell[T integer](r *row, value T) {
	r.separate()
	r.out = appendNumber(r.out, value)
}

func (r *row) separate() {
	if len(r.out) > 0 && r.out[len(r.out)-1] != '\n' {
		r.out = append(r.out, ", "...)
	}
}

func (r *row) endLine() { r.out, r.commented, r.prefix = append(r.out, '\n'), false, "" }

// plainSpacing turns every kind of line end into LF, and the no-break spaces of pasted text into spaces.
func plainSpacing(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\u00a0", " ")
}

// lines yields each line that is neither blank nor a comment, trimmed, with its number.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.SplitSeq(text, "\n") {
			number++
			if line = strings.Trim(line, blanks); line != "" && !startsComment(line) && !yield(number, line) {
				return
			}
		}
	}
}

// cutComment splits text that ends with a number or a fixed title from the comment after it.
func cutComment(text string) (before, comment string) {
	for i := range len(text) {
		if startsComment(text[i:]) {
			return strings.Trim(text[:i], blanks), strings.TrimLeft(text[i:], "#/")
		}
	}
	return strings.Trim(text, blanks), ""
}

// sameWords compares titles, whatever their spacing and case.
func sameWords(a, b string) bool {
	return a == b || strings.EqualFold(strings.Join(strings.Fields(a), ""), strings.Join(strings.Fields(b), ""))
}

// table is a parsed file of rows.
type table struct {
	// heading is the line above the titles, in the one table that has it.
	heading     string
	headingLine int

	titles row
	rows   []row

	// whole is set if every line was understood.
	whole bool
}

// readTable reads a file of rows under the given titles; from is the row that calls for it.
// It reports what is wrong and returns the rest.
func (s *Source) readTable(file, titles string, from *facts) table {
	t := table{titles: row{facts: facts{source: s, file: file, line: 1}}}
	var text string
	if !s.withText(file, from.file, from.line, func(data []byte) { text = string(data) }) {
		return t
	}
	text = plainSpacing(text)
	t.whole = true
	t.rows = make([]row, 0, min(strings.Count(text, ",")/strings.Count(titles, ","), strings.Count(text, "\n")+1, MaxRows))
	columns, titled := strings.Count(titles, ",")+1, false
	for number, line := range lines(text) {
		r := row{facts: facts{source: s, file: file, line: number}}
		before, comment := "", ""
		if !titled {
			before, comment = cutComment(line)
		}
		switch {
		case len(t.rows) == MaxRows:
			r.fault("the table has more than %d rows, which is the limit", MaxRows)
			return table{titles: t.titles}
		case len(line) > MaxLineLength:
			r.fault("the line has %d bytes; the limit is %d", len(line), MaxLineLength)
			t.whole = false
		case titled:
			t.add(r, line, columns, titles)
		case sameWords(before, titles):
			r.parse(comment)
			t.titles, titled = r, true
		case file == SectionsFile && t.headingLine == 0 && !strings.Contains(before, ","):
			t.heading, t.headingLine = before, number
		default:
			r.fault("the header row is missing: expected %q", titles)
			if !strings.ContainsAny(before, "0123456789") { // other titles, so the rows may mean something else
				return table{heading: t.heading, headingLine: t.headingLine, titles: t.titles}
			}
			titled = true
			t.add(r, line, columns, titles)
		}
	}
	if !titled {
		s.Faultf(file, t.headingLine+1, "the header row is missing: expected %q", titles)
		t.whole = false
	}
	return t
}

func (t *table) add(r row, line string, columns int, titles string) {
	if r.cells = strings.SplitN(line, ",", columns); len(r.cells) == columns {
		var comment string
		r.cells[columns-1], comment = cutComment(r.cells[columns-1])
		r.parse(comment)
	}
	if len(r.cells) < columns || strings.Contains(r.cells[columns-1], ",") {
		r.fault("expected %d columns: %s", columns, titles)
		t.whole = false
		return
	}
	for i, cell := range r.cells {
		r.cells[i] = strings.Trim(cell, blanks)
	}
	t.rows = append(t.rows, r)
}

// cellNumber reads a number from a column, and reports the row if it is none.
func cellNumber[T integer](r *row, column int, title string) (T, bool) {
	value, ok := parseNumber[T](r.cells[column])
	if !ok {
		r.fault("%s is %.40q: expected %s", title, r.cells[column], expectedNumber)
		return 0, false
	}
	return value, true
}
