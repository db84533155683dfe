package isa

import (
	"io"
	"slices"
	"sync"
)

// Comment is a remark for [Platform.Disassemble] to write as "// "+Text, which must be one line.
type Comment struct {
	// Offset is that of an instruction, or the size of the section. The comment gets a line of its own, before any
	// label at that offset, so that what is later inserted under the label comes after both.
	Offset int
	// Trailing puts the comment at the end of the instruction's line instead.
	Trailing bool
	Text     string
}

// Summary counts the instructions of a section, and those of them for which [Instruction.IsRaw] holds.
type Summary struct{ Instructions, Raw int }

// labelMap records where the instructions of a section start, and which of them get a label.
type labelMap struct {
	size  int
	slots []uint8 // one for each 8 bytes and one for the end; nil if the section was not walked
}

const (
	startsInstruction = 1 << iota
	hasLabel
)

func slotOf(offset int) int { return (offset + compactSize - 1) / compactSize }

func (l *labelMap) isOnGrid(offset int) bool {
	return offset == l.size || offset >= 0 && offset < l.size && offset%compactSize == 0
}

// canLabel reports whether a label can stand at offset.
func (l *labelMap) canLabel(offset int) bool {
	return l.isOnGrid(offset) && (l.slots == nil || l.slots[slotOf(offset)]&startsInstruction != 0)
}

// find puts labels where IGA does: at the start, at each target, and after each branch and end of thread.
func (l *labelMap) find(p Platform, code []byte) {
	l.size = len(code)
	slots := slices.Grow(l.slots[:0], slotOf(l.size)+1)[:slotOf(l.size)+1]
	l.slots = slots
	clear(slots)
	if l.size > 0 {
		slots[0] = hasLabel
	}
	slots[len(slots)-1] |= startsInstruction
	m := p.model()
	for offset := 0; offset < len(code); offset += sizeAt(code[offset:]) {
		slots[offset/compactSize] |= startsInstruction
		op := m.opcodes[code[offset]&opcodeMask]
		if op == nil || !op.form.isBranch() && !op.form.isSend() {
			continue
		}
		in := p.InstructionAt(code, offset)
		if len(in.Bits) != nativeSize {
			continue
		}
		if w := loadWord(in.Bits); op.form.isSend() && !w.isSet(op.layout.options[endOfThread]) {
			continue
		}
		slots[slotOf(offset+nativeSize)] |= hasLabel
		for target := range in.Targets() {
			if l.isOnGrid(target) {
				slots[slotOf(target)] |= hasLabel
			}
		}
	}
}

// listing is the memory that one call of Disassemble works in.
type listing struct {
	text   []byte
	labels labelMap
}

// writeSize is how much text is gathered for each write. It is small enough to stay in the processor's cache.
const writeSize = 128 << 10

var listings = sync.Pool{New: func() any { return new(listing) }}

// Disassemble writes a section of code as text from which [Platform.Assemble] makes the same bytes, whatever they
// are. The comments must be sorted by offset. The only errors are those of w.
func (p Platform) Disassemble(w io.Writer, code []byte, comments []Comment) (Summary, error) {
	const textPerByte = 10
	l := listings.Get().(*listing)
	text := slices.Grow(l.text[:0], min(textPerByte*len(code), writeSize)+4*maxLine)
	defer func() {
		l.text = text
		listings.Put(l)
	}()
	l.labels.find(p, code)

	var (
		summary Summary
		decoded inst
		out     = printer{model: p.model(), in: &decoded, labels: &l.labels}
	)
	for offset := 0; ; {
		isEnd, due := offset == len(code), 0
		for ; due < len(comments) && (comments[due].Offset <= offset || isEnd); due++ {
			if !comments[due].Trailing || isEnd {
				text = appendCommentLine(text, comments[due].Text)
			}
		}
		if l.labels.slots[slotOf(offset)]&hasLabel != 0 {
			text = append(appendLabel(text, offset), ":\n"...)
		}
		if isEnd {
			break
		}
		bits := bitsAt(code, offset)
		var isRaw bool
		text, isRaw = out.appendLine(text, bits, offset)
		for _, c := range comments[:due] {
			if c.Trailing {
				text = append(append(text, " // "...), c.Text...)
			}
		}
		text, comments, offset = append(text, '\n'), comments[due:], offset+len(bits)
		summary.Instructions++
		summary.Raw += int(bitOf(isRaw))

		if len(text) >= writeSize {
			if _, err := w.Write(text); err != nil {
				return summary, err
			}
			text = text[:0]
		}
	}
	if len(text) == 0 {
		return summary, nil
	}
	_, err := w.Write(text)
	return summary, err
}

func appendCommentLine(dst []byte, text string) []byte {
	return append(append(append(dst, "// "...), text...), '\n')
}

// appendLine writes an instruction as text if that encodes to the same bits, and otherwise as the bits.
func (p *printer) appendLine(dst, bits []byte, offset int) (line []byte, isRaw bool) {
	if !isWhole(bits) {
		return appendRaw(dst, bits), !isZero(bits)
	}
	p.offset = offset
	switch {
	case !p.read(p.in, bits):
		return appendRaw(dst, bits), true
	case p.isExact(p.in, bits):
		return p.appendRemark(p.appendInstruction(dst)), false
	default:
		return p.appendRemark(p.appendReading(appendRaw(dst, bits))), true
	}
}
