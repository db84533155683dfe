package dump

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gocloc/gocloc/internal/printable"
)

// Mistake is a fault in a file of a dump.
type Mistake struct {
	File         string
	Line, Column int // from 1; 0 if the fault has none
	Cause        string

	// Source, unless empty, is the line at fault.
	Source string
}

// Error returns "file:line:column: cause", then any source line with a mark under the column.
func (m *Mistake) Error() string {
	text := printable.String(m.File)
	for _, n := range []int{m.Line, m.Column} {
		if n > 0 {
			text += ":" + strconv.Itoa(n)
		}
	}
	text += ": " + printable.String(m.Cause)
	if m.Source == "" || m.Column == 0 {
		return text
	}
	const context = 160
	source := strings.ReplaceAll(strings.TrimRight(m.Source, "\r\n"), "\t", " ")
	column := min(m.Column-1, len(source))
	before := printable.String(source[max(0, column-context):column])
	after := printable.String(source[column:min(len(source), column+context)])
	return fmt.Sprintf("%s\n    %s%s\n    %s^", text, before, after, strings.Repeat(" ", len([]rune(before))))
}

// Mistakes is every fault that was found in a dump, in order of file and line.
type Mistakes []*Mistake

// Error lists the first mistakes, a line or three each.
func (ms Mistakes) Error() string {
	const shown = 50
	var lines []string
	for _, m := range ms[:min(len(ms), shown)] {
		lines = append(lines, m.Error())
	}
	if len(ms) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ms)-shown))
	}
	return strings.Join(lines, "\n")
}

// Unwrap lets errors.As find the first Mistake.
func (ms Mistakes) Unwrap() []error {
	errs := make([]error, len(ms))
	for i, m := range ms {
		errs[i] = m
	}
	return errs
}

// report collects mistakes from any goroutine.
type report struct {
	mutex    sync.Mutex
	mistakes Mistakes
}

func (r *report) add(m *Mistake) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	const kept = 100_000 // a file that is no table at all has a mistake on every line
	if len(r.mistakes) < kept {
		r.mistakes = append(r.mistakes, m)
	}
}

func (r *report) err() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.mistakes) == 0 {
		return nil
	}
	sorted := slices.Clone(r.mistakes)
	slices.SortFunc(sorted, func(a, b *Mistake) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Cause, b.Cause))
	})
	return slices.CompactFunc(sorted, func(a, b *Mistake) bool { return *a == *b })
}
