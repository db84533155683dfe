package inspect

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/bits"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/isa"
)

// listing is a kernel on its way to text.
type listing struct {
	*kernel
	program *program
	style   Style
	source  *sourceMap
	sources *sourceFiles
	base    uint64
	focus   int // the offset to point at, or -1

	isFirst, hasTitle bool // of the output, and of its zebin

	// Set by prepare.
	runs    []run
	end     int   // of the last instruction
	targets []int // of branches, in order
	digits  int   // of an address
}

// run is a stretch of instructions. Runs are rendered independently, and in order make the listing.
type run struct {
	*listing
	start, end int
	previous   int // the offset of the instruction listed before start, or -1
}

const (
	runBytes = 16 << 10

	// focusContext is how many instructions are listed on each side of an address.
	focusContext = 5
)

func (l *listing) prepare() {
	l.runs = []run{{listing: l, previous: -1}}
	var around []int // the starts of the instructions near the focus
	for in := range instructions(l.program.platform, l.Code) {
		current := &l.runs[len(l.runs)-1]
		l.end = in.Offset + len(in.Bits)
		switch {
		case l.focus < 0:
			if current.end = l.end; current.end-current.start >= runBytes {
				l.runs = append(l.runs, run{l, l.end, l.end, in.Offset})
			}
		case in.Offset <= l.focus:
			around = append(around[max(0, len(around)-focusContext):], in.Offset)
			current.start, current.end = around[0], l.end
		case len(around) <= 2*focusContext:
			around, current.end = append(around, in.Offset), l.end
		}
		if in.IsBranch() && l.program.platform != 0 {
			l.targets = slices.AppendSeq(l.targets, in.Targets())
		}
	}
	slices.Sort(l.targets)
	l.targets = slices.Compact(l.targets)
	l.digits = max(4, (bits.Len64(l.base+uint64(len(l.Code)))+3)/4)
}

func (l *listing) appendHeading(dst []byte) []byte {
	if !l.isFirst {
		dst = append(dst, '\n')
	}
	if l.hasTitle {
		dst = append(l.program.appendTitle(dst, l.style, "// ", "zebin for "+l.program.file.Target.String()), '\n')
	}
	if l.isPlaceholder() {
		return l.style.line(dst, bold, "// functions, in "+l.Name)
	}
	dst = l.style.named(dst, bold, "// kernel ", l.shown, "")
	if l.shown != l.Name {
		dst = l.style.named(dst, dim, "// symbol ", l.Name, "")
	}
	r := l.program.resources(l.kernel)
	facts := []string{"SIMD" + strconv.Itoa(r.SIMD), counted(r.Registers, "register"), counted(r.Instructions, "instruction")}
	if r.Spill > 0 {
		facts = append(facts, counted(r.Spill, "byte")+" of spill")
	}
	return l.style.line(dst, dim, "// "+strings.Join(facts, ", "))
}

func (r run) appendTo(dst []byte) []byte {
	l, from := r.listing, uint64(r.start)
	if r.previous < 0 {
		dst = l.appendHeading(dst)
	}
	labels, relocations := l.program.labels[l.Section], l.program.relocations[l.Section]
	firstLabel := sort.Search(len(labels), func(i int) bool { return labels[i].offset >= from })
	if r.previous < 0 && r.start > 0 {
		dst = l.appendEnclosing(dst, labels[:firstLabel], from)
	}
	labels = labels[firstLabel:]
	relocations = relocations[sort.Search(len(relocations), func(i int) bool { return relocations[i].Offset >= from }):]
	targets := l.targets[sort.SearchInts(l.targets, r.start):]
	var line, call position
	if l.source != nil && r.previous >= 0 {
		line, call = positionAt(l.source.lines, r.previous), positionAt(l.source.calls, r.previous)
	}
	for next := r.start; next < r.end; {
		in := l.program.platform.InstructionAt(l.Code, next)
		next += len(in.Bits)
		for ; len(labels) > 0 && labels[0].offset < uint64(next); labels = labels[1:] {
			dst = l.style.named(dst, cyan, "<", demangled(labels[0].Name), ">:")
		}
		for ; len(targets) > 0 && targets[0] < next; targets = targets[1:] {
			dst = l.appendTarget(dst, targets[0])
		}
		if l.source != nil {
			newLine, newCall := positionAt(l.source.lines, in.Offset), positionAt(l.source.calls, in.Offset)
			dst = l.appendSource(dst, line, call, newLine, newCall)
			line, call = newLine, newCall
		}
		count := 0
		for count < len(relocations) && relocations[count].Offset < uint64(next) {
			count++
		}
		dst, relocations = l.appendInstruction(dst, in, relocations[:count]), relocations[count:]
	}
	if l.focus >= l.end {
		dst = l.style.line(dst, alarm, fmt.Sprintf("=> %#x is in the zeros after the code", l.base+uint64(l.focus)))
	}
	if r.start < r.end && r.end == l.end && len(targets) > 0 && targets[0] == l.end {
		dst = l.appendTarget(dst, targets[0])
	}
	return dst
}

// appendEnclosing names the function in which a listing starts midway.
func (l *listing) appendEnclosing(dst []byte, before []label, offset uint64) []byte {
	for _, function := range slices.Backward(before) {
		if function.Type == elf.STT_FUNC && (function.Size == 0 || offset-function.offset < function.Size) {
			return l.style.named(dst, cyan, "<", demangled(function.Name), fmt.Sprintf("+%#x>:", offset-function.offset))
		}
	}
	return dst
}

func (l *listing) appendTarget(dst []byte, offset int) []byte {
	dst = strconv.AppendInt(append(l.style.begin(dst, yellow), 'L'), int64(offset), 10)
	return append(l.style.end(append(dst, ':'), yellow), '\n')
}

// wideTerminal is the width from which the assembler's own columns fit.
const wideTerminal = 130

func (l *listing) appendInstruction(dst []byte, in isa.Instruction, relocations []elfobj.Relocation) []byte {
	if isFocus := in.Offset <= l.focus && l.focus < in.Offset+len(in.Bits); isFocus {
		dst = l.style.paint(dst, alarm, "=> ")
	} else if l.focus >= 0 {
		dst = append(dst, "   "...)
	}
	dst = append(l.style.begin(dst, dim), "0x"...)
	for address, shift := l.base+uint64(in.Offset), 4*(l.digits-1); shift >= 0; shift -= 4 {
		dst = append(dst, "0123456789abcdef"[address>>shift&15])
	}
	dst = append(l.style.end(dst, dim), ' ', ' ')
	start := len(dst)
	dst = appendText(dst, l.program.platform, in)
	for _, r := range relocations {
		dst = l.program.reference(r).appendComment(dst)
	}
	if l.style != (Style{}) {
		indent := len("0x  ") + l.digits
		if l.focus >= 0 {
			indent += len("=> ")
		}
		dst = l.style.appendAssembly(dst[:start], string(dst[start:]), indent, 0 < l.style.Width && l.style.Width < wideTerminal)
	}
	return append(dst, '\n')
}

// appendAssembly fits an instruction, which starts at the given column, to a terminal. Nothing of it
// is dropped: it loses its padding, if isTight, and then goes on in further lines.
func (s Style) appendAssembly(dst []byte, text string, column int, isTight bool) []byte {
	const predicateWidth = 4
	code, comment, hasComment := strings.Cut(text, "//")
	indent := column + predicateWidth + 2
	word := func(c color, text string) {
		if s.Width > 0 && column+1+width(text) > s.Width {
			dst, column = pad(append(dst, '\n'), indent), indent
		} else {
			dst, column = append(dst, ' '), column+1
		}
		dst, column = s.paint(dst, c, text), column+width(text)
	}
	if words := strings.Fields(code); isTight && len(words) > 0 {
		predicate := ""
		if strings.HasPrefix(words[0], "(") {
			predicate, words = words[0], words[1:]
		}
		dst = pad(append(dst, predicate...), predicateWidth-1-len(predicate))
		column += max(len(predicate), predicateWidth-1)
		for _, text := range words {
			word(plain, text)
		}
	} else {
		code = strings.TrimRight(code, " ")
		dst, column = append(dst, code...), column+len(code)
	}
	if hasComment {
		word(dim, "//"+comment)
	}
	return dst
}

// appendSource appends the position of the next instruction, if it has moved. Code from a header is
// introduced by the line of the program's own file that it was inlined into.
func (l *listing) appendSource(dst []byte, line, call, newLine, newCall position) []byte {
	if newLine.line == 0 || newLine == line && newCall == call {
		return dst
	}
	isInlined := newCall.line != 0 && newCall.file != newLine.file
	wasInlined := call.line != 0 && call.file != line.file
	if isInlined && (!wasInlined || call != newCall || line.line == 0) && line != newCall {
		dst = l.appendPosition(dst, "// ", newCall)
	}
	if isInlined {
		return l.appendPosition(dst, "//   inlined ", newLine)
	}
	return l.appendPosition(dst, "// ", newLine)
}

func (l *listing) appendPosition(dst []byte, lead string, at position) []byte {
	name := path.Clean(cutLong(at.file))
	if l.style.Width > 0 {
		name = path.Base(name)
	}
	text := lead + printable.String(name) + ":" + strconv.Itoa(at.line)
	if source := l.sources.line(at); source != "" {
		text += "  " + source
	}
	if runes := []rune(text); l.style.Width > 0 && len(runes) > l.style.Width {
		text = string(runes[:l.style.Width-1]) + ellipsis
	}
	return append(l.style.paint(dst, green, text), '\n')
}

// sourceFiles holds the lines of the source files that have been asked for.
type sourceFiles struct {
	read  func(path string) []byte
	mutex sync.Mutex
	lines map[string][][]byte
	size  int
}

// maxSourceBytes bounds the text held, whatever files the DWARF names.
const maxSourceBytes = 64 << 20

// line returns the text at a position, or "".
func (s *sourceFiles) line(at position) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	lines, isRead := s.lines[at.file]
	if !isRead && s.read != nil {
		text := s.read(at.file)
		if s.size += len(text); s.lines == nil || s.size > maxSourceBytes {
			s.lines, s.size = map[string][][]byte{}, len(text)
		}
		lines = bytes.Split(text, []byte("\n"))
		s.lines[at.file] = lines
	}
	if at.line < 1 || at.line > len(lines) {
		return ""
	}
	return printable.String(strings.ReplaceAll(cutLong(string(bytes.TrimSpace(lines[at.line-1]))), "\t", " "))
}
