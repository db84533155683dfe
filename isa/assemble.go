package isa

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"
	"unicode/utf8"
)

// Program is assembled text.
type Program struct {
	Code []byte
	// Marks lists the comments that start with @, in order, apart from the assembler's own directives.
	Marks []Mark

	lines []lineStart
}

// lineStart says that the code from an offset on comes from a line.
type lineStart struct{ offset, line int32 }

// Mark is a comment that the assembler hands back, so that a caller can follow a place through edits.
type Mark struct {
	// Line counts from 1.
	Line int
	// Offset is that of the instruction on the mark's line if Trailing is set. Otherwise it is that of the next
	// instruction, or the size of the code.
	Offset   int
	Trailing bool
	// Text runs from the @ of the first "// @" in the line's comment to the end of the line, without blanks at its end.
	Text string
}

// Line returns the number of the line that the byte at offset came from, or 0 if there is no code.
func (p Program) Line(offset int) int {
	after := sort.Search(len(p.lines), func(i int) bool { return int(p.lines[i].offset) > offset })
	if after == 0 {
		return 0
	}
	return int(p.lines[after-1].line)
}

// SyntaxError is a fault in assembly text.
type SyntaxError struct {
	// Line and Column count from 1. A column is a character, so a tab is one.
	Line, Column int
	// Source is the line, without its ending.
	Source  string
	Message string
}

// Error returns "line:column: message", to follow a file's name and a colon.
func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

const maxErrors = 20

// assembler turns lines into code, and keeps what has to wait for the end of the text.
type assembler struct {
	parser
	source []byte // the text with its block comments

	code  []byte
	marks []Mark
	lines []lineStart

	line      int
	lineStart int  // the size of the code when the line began
	lastStart int  // of the latest instruction
	lastIsRaw bool // it was given as bits
	fragment  int  // how many bytes at the end of the code are not yet a whole instruction

	labels     []label
	references []reference
	errors     []*SyntaxError
}

// place is a name in the text.
type place struct{ start, end int }

type label struct {
	name   place
	offset int
}

// reference is a use of a label, to be stored as 32 bits at patchAt, counted from origin.
type reference struct {
	name            place
	patchAt, origin int
}

var assemblers = sync.Pool{New: func() any { return new(assembler) }}

// Assemble turns text into code. The error joins a [*SyntaxError] for each faulty line, up to 20 of them, in order.
func (p Platform) Assemble(text []byte) (Program, error) {
	a := assemblers.Get().(*assembler)
	defer func() {
		*a = assembler{labels: a.labels[:0], references: a.references[:0]}
		assemblers.Put(a)
	}()
	a.model = p.model()
	a.words = a.vocabulary()
	if a.open(text) {
		a.statements()
		a.link()
	}
	if len(a.errors) == 0 {
		return Program{Code: a.code, Marks: a.marks, lines: a.lines}, nil
	}
	slices.SortStableFunc(a.errors, func(x, y *SyntaxError) int { return cmp.Compare(x.Line, y.Line) })
	errs := make([]error, len(a.errors))
	for i, err := range a.errors {
		errs[i] = err
	}
	return Program{}, errors.Join(errs...)
}

// open makes the text ready to scan, and reports whether it can be.
func (a *assembler) open(text []byte) bool {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	lines := bytes.Count(text, []byte("\n"))
	if lines == 0 { // a lone CR would otherwise let the first comment run to the end of the file
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	var unclosed int
	a.source = text
	a.text, unclosed = blankBlockComments(text)
	switch {
	case bytes.HasPrefix(text, []byte{0xFF, 0xFE}), bytes.HasPrefix(text, []byte{0xFE, 0xFF}):
		a.errors = append(a.errors, &SyntaxError{Line: 1, Column: 1, Message: "the text is UTF-16; save it as UTF-8"})
	case unclosed >= 0:
		a.report(unclosed, "this comment has no */")
	default:
		const shortestLine = len("nop\n")
		instructions := min(lines, len(text)/shortestLine) + 1
		a.code, a.lines = make([]byte, 0, instructions*nativeSize), make([]lineStart, 0, instructions)
	}
	return len(a.errors) == 0
}

func (a *assembler) report(at int, message string) {
	if len(a.errors) == maxErrors {
		return
	}
	start := bytes.LastIndexByte(a.source[:at], '\n') + 1
	a.errors = append(a.errors, &SyntaxError{
		Line:    1 + bytes.Count(a.source[:start], []byte("\n")),
		Column:  1 + utf8.RuneCount(a.source[start:at]),
		Source:  string(bytes.TrimSuffix(a.source[start:a.lineEnd(at)], []byte("\r"))),
		Message: message,
	})
}

func (a *assembler) statements() {
	a.line = 1
	for a.at < len(a.text) && len(a.errors) < maxErrors {
		start := a.at
		switch c := a.nextColumn(); {
		case c == '\n':
			a.at++
			a.line++
			a.lineStart = len(a.code)
		case c == ';':
			a.at++
		case a.atComment():
			a.comment()
		default:
			a.statement(c)
		}
		if a.failed() {
			a.at = a.lineEnd(start)
			a.report(min(a.problemAt, a.at), a.problem)
			a.problem = ""
		}
	}
}

// statement reads a label or an instruction that starts with c.
func (a *assembler) statement(c byte) {
	var mnemonic key
	start := a.at
	switch c {
	case '.':
		a.at++
		a.inlineInstruction()
		a.endStatement()
		return
	case '(':
		a.prefix()
		a.nextColumn()
		a.places[atMnemonic] = a.at
		mnemonic, a.at = scanKey(a.text, a.at)
	default:
		mnemonic, a.at = scanKey(a.text, start)
		if end := a.at; end > start && a.accept(':') {
			a.define(place{start, end})
			return
		}
		a.in = inst{}
		a.places[atMnemonic] = start
	}
	a.instruction(mnemonic)
	if a.endStatement(); !a.failed() {
		a.emitInstruction()
	}
}

func (a *assembler) endStatement() {
	if c := a.next(); c != '\n' && c != ';' && !a.atComment() {
		a.expected(a.at, "the end of the instruction")
	}
}

func (a *assembler) lineHasCode() bool { return len(a.code) > a.lineStart }

func (a *assembler) addMark(text []byte) {
	mark := Mark{Line: a.line, Offset: len(a.code), Trailing: a.lineHasCode(), Text: string(text)}
	if mark.Trailing {
		mark.Offset = a.lastStart
	}
	a.marks = append(a.marks, mark)
}

// begin notes that the next bytes come from this line.
func (a *assembler) begin() {
	if len(a.code) > math.MaxInt32-maxAlignment {
		a.fail(a.at, "the code is longer than the 2 GiB that a branch can cross")
	}
	a.lastStart = len(a.code)
	a.lines = append(a.lines, lineStart{int32(len(a.code)), int32(a.line)})
}

// emit adds raw bytes, which need not end where an instruction does.
func (a *assembler) emit(bits []byte) {
	a.begin()
	a.code, a.lastIsRaw = append(a.code, bits...), true
	a.fragment += len(bits)
	for a.fragment > 0 {
		size := sizeAt(a.code[len(a.code)-a.fragment:])
		if size > a.fragment {
			break
		}
		a.fragment -= size
	}
}

// emitInstruction encodes the parser's instruction.
func (a *assembler) emitInstruction() {
	in := &a.in
	w, fault := a.encode(in)
	if fault.problem != "" {
		a.fail(a.places[fault.part], fault.problem)
		return
	}
	if a.fragment > 0 {
		a.fail(a.places[atMnemonic], fmt.Sprintf("the raw bytes on line %d stop in the middle of an instruction, "+
			"so they must come last; move this above them", a.lines[len(a.lines)-1].line))
		a.fragment = 0
		return
	}
	a.begin()
	a.lastIsRaw = false
	for _, use := range a.labelUses {
		origin := len(a.code)
		if in.op.can&fromTop != 0 || in.op.code == movCode {
			origin = 0
		}
		a.references = append(a.references, reference{use.name, len(a.code) + int(use.at)/8, origin})
	}
	a.labelUses = a.labelUses[:0]
	a.code = binary.LittleEndian.AppendUint64(a.code, w[0])
	if !in.options.has(compacted) {
		a.code = binary.LittleEndian.AppendUint64(a.code, w[1])
	}
}

func (a *assembler) define(name place) {
	after := a.at
	a.at = name.start
	var o operand
	switch {
	case isDigit(a.peek()):
		a.fail(name.start, "a label cannot start with a digit")
	case a.register(&o) || isSpecialFloat(a.nameAt(name)):
		a.fail(name.start, "a label cannot have the name of a register or a number, which a branch would take it for")
	default:
		a.at = after
		a.labels = append(a.labels, label{name, len(a.code)})
	}
}

func (a *assembler) nameAt(p place) []byte { return a.text[p.start:p.end] }

// compareNames orders names by length first, in which order a listing's own labels are already sorted.
func (a *assembler) compareNames(x, y place) int {
	if order := cmp.Compare(x.end-x.start, y.end-y.start); order != 0 {
		return order
	}
	return bytes.Compare(a.nameAt(x), a.nameAt(y))
}

// link stores the distance to each label where it is used.
func (a *assembler) link() {
	slices.SortFunc(a.labels, func(x, y label) int {
		return cmp.Or(a.compareNames(x.name, y.name), cmp.Compare(x.name.start, y.name.start))
	})
	for i := 1; i < len(a.labels) && len(a.errors) < maxErrors; i++ {
		if first, again := a.labels[i-1].name, a.labels[i].name; a.compareNames(first, again) == 0 {
			line := 1 + bytes.Count(a.text[:first.start], []byte("\n"))
			a.report(again.start, fmt.Sprintf("the label %s is already defined on line %d", a.nameAt(again), line))
		}
	}
	if a.at < len(a.text) {
		return // there were too many errors to see every label
	}
	for _, r := range a.references {
		i, found := slices.BinarySearchFunc(a.labels, r.name, func(l label, name place) int { return a.compareNames(l.name, name) })
		if found {
			binary.LittleEndian.PutUint32(a.code[r.patchAt:], uint32(a.labels[i].offset-r.origin))
		} else {
			a.report(r.name.start, fmt.Sprintf("%s is neither a label in this text nor a register", a.nameAt(r.name)))
		}
	}
}
