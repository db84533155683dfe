package inspect

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/internal/printable"
)

// metadataLines yields the lines of a kernel's metadata that are not blank.
func metadataLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			if line = strings.TrimRight(line, " \t\r\n"); line != "" && line != "..." && !yield(line) {
				return
			}
		}
	}
}

// changes returns the lines that differ between two kernels: of metadata, then of code.
func changes(before, after *body, options *DiffOptions) (text []byte, isSameCode bool) {
	seed := maphash.MakeSeed()
	if before.metadata != after.metadata {
		text = appendHunks(text, metadataOf(before, seed), metadataOf(after, seed), options.Style)
	}
	if slices.Equal(before.marks, after.marks) && (bytes.Equal(before.code, after.code) || !options.Raw && differInHash(before, after)) {
		return text, true
	}
	return appendHunks(text, codeOf(before, seed, options), codeOf(after, seed, options), options.Style), false
}

// differInHash reports whether two kernels differ only in the constants of moves to nowhere. The compiler
// puts a hash of the whole program there, so that every kernel changes when one does.
func differInHash(before, after *body) bool {
	if len(before.code) != len(after.code) || before.platform != after.platform {
		return false
	}
	const constantAt, constantBits = 12, 32
	for in := range before.platform.Instructions(before.code) {
		other := after.code[in.Offset:][:len(in.Bits)]
		if bytes.Equal(in.Bits, other) {
			continue
		}
		if in.Mnemonic() != "mov" || !in.HasImmediateAt(constantAt, constantBits) || !bytes.Equal(in.Bits[:constantAt], other[:constantAt]) ||
			len(appendEssence(nil, in.AppendText(nil))) > 0 {
			return false
		}
	}
	return true
}

// lines is one side of a line diff. A line is spelt out only if it is shown.
type lines struct {
	keys       []uint64
	appendLine func(dst []byte, i int) []byte
	place      func(i int) string // of a hunk that starts at line i; nil for metadata
}

// metadataOf leaves out the figures that the summary has given.
func metadataOf(b *body, seed maphash.Seed) lines {
	var l lines
	var texts []string
	for line := range metadataLines(b.metadata) {
		switch key, _, _ := strings.Cut(strings.TrimSpace(line), ":"); key {
		case "simd_size", "grf_count", "slm_size", "spill_size", "private_size", "barrier_count":
		default:
			tight := strings.Join(strings.Fields(line), " ")
			indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
			l.keys, texts = append(l.keys, maphash.String(seed, tight)), append(texts, indent+tight)
		}
	}
	l.appendLine = func(dst []byte, i int) []byte { return append(dst, printable.String(texts[i])...) }
	return l
}

// codeLine is an instruction with its relocations, or the start of a function.
type codeLine struct {
	offset           int
	firstMark, marks int32
	isFunction       bool
}

func codeOf(b *body, seed maphash.Seed, options *DiffOptions) lines {
	code := make([]codeLine, 0, len(b.code)/12)
	l := lines{keys: make([]uint64, 0, cap(code))}
	spell := func(dst []byte, line codeLine) []byte {
		if line.isFunction {
			return append(dst, "<"+printable.String(demangled(b.marks[line.firstMark].symbol))+">:"...)
		}
		dst = appendText(dst, b.platform, b.platform.InstructionAt(b.code, line.offset))
		for _, m := range b.marks[line.firstMark:][:line.marks] {
			if !m.isFunction {
				dst = m.appendComment(dst)
			}
		}
		return dst
	}
	var text, key []byte
	add := func(line codeLine) {
		text = spell(text[:0], line)
		if options.Raw || line.isFunction || b.platform == 0 || isBits(text) {
			key = append(key[:0], text...)
		} else if key = appendEssence(key[:0], text); len(key) == 0 {
			return
		}
		code, l.keys = append(code, line), append(l.keys, maphash.Bytes(seed, key))
	}
	next := int32(0)
	for in := range instructions(b.platform, b.code) {
		first := next
		for ; int(next) < len(b.marks) && b.marks[next].offset < uint64(in.Offset+len(in.Bits)); next++ {
			if b.marks[next].isFunction {
				add(codeLine{in.Offset, next, 1, true})
			}
		}
		add(codeLine{in.Offset, first, next - first, false})
	}
	l.appendLine = func(dst []byte, i int) []byte {
		if code[i].isFunction {
			return spell(dst, code[i])
		}
		text = spell(text[:0], code[i])
		return Style{Width: options.Style.Width}.appendAssembly(dst, string(text), len("+ "), true)
	}
	l.place = func(i int) string {
		offset := len(b.code)
		if i < len(code) {
			offset = code[i].offset
		}
		return fmt.Sprintf("0x%04x", b.base+uint64(offset))
	}
	return l
}

// isBits reports whether an instruction is spelt as a directive or comment, for want of any other text.
func isBits(text []byte) bool {
	text = bytes.TrimLeft(text, " ")
	return len(text) > 0 && (text[0] == '.' || text[0] == '/')
}

// appendEssence appends what remains of an instruction without the choices of the register allocator
// and the scheduler. Nothing remains of one that only waits or pads, or that holds the compiler's hash.
func appendEssence(dst, text []byte) []byte {
	text, comment, _ := bytes.Cut(text, []byte("//"))
	operands := 0
	var isMove, setsFlag bool
	for word := range bytes.FieldsSeq(text) {
		switch {
		case word[0] == '{':
			dst = appendOptions(dst, word)
			continue
		case word[0] == '(':
			setsFlag = setsFlag || operands > 0 && word[len(word)-1] != ')'
		case operands == 0:
			switch operands++; string(word) {
			case "nop", "illegal", "sync.nop", "sync.allrd", "sync.allwr":
				return dst[:0]
			case "mov":
				isMove = true
			}
			dst = append(append(dst, word...), ' ')
			continue
		default:
			if operands++; operands == 2 && isMove && !setsFlag && bytes.HasPrefix(word, []byte("null")) {
				return dst[:0]
			}
		}
		dst = append(appendUnnumbered(dst, word), ' ')
	}
	if at := bytes.Index(comment, []byte("R_")); at >= 0 { // the rest of a comment follows from the instruction
		dst = append(dst, comment[at:]...)
	}
	return dst
}

// appendOptions appends the options in braces, less dependency marks and compaction.
func appendOptions(dst, braces []byte) []byte {
	for option := range bytes.SplitSeq(bytes.Trim(braces, "{}"), []byte(",")) {
		if !bytes.ContainsAny(option, "@$") && string(option) != "Compacted" {
			dst = append(append(dst, option...), ',')
		}
	}
	return dst
}

// appendUnnumbered appends an operand with no numbers on registers that the compiler allocates, or on labels.
func appendUnnumbered(dst, word []byte) []byte {
	isLetter := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	for at := 0; at < len(word); {
		start := at
		if !isLetter(word[at]) && !isDigit(word[at]) {
			dst = append(dst, word[at])
			at++
			continue
		}
		for at < len(word) && isLetter(word[at]) {
			at++
		}
		isNumbered := at < len(word) && isDigit(word[at])
		switch name := string(word[start:at]); {
		case isNumbered && (name == "r" || name == "acc" || name == "f" || name == "a" || name == "s" || name == "L"):
			if name == "acc" { // the allocator uses accumulators as it does other registers
				name = "r"
			}
			dst = append(dst, name...)
			for at < len(word) && (isDigit(word[at]) || word[at] == '.' && at+1 < len(word) && isDigit(word[at+1])) {
				at++
			}
		default:
			for at < len(word) && (isLetter(word[at]) || isDigit(word[at])) {
				at++
			}
			dst = append(dst, word[start:at]...)
		}
	}
	return dst
}

// appendHunks appends the changes between two lists of lines, in the unified format.
func appendHunks(dst []byte, before, after lines, style Style) []byte {
	const context = 3
	emit := func(sign string, c color, l lines, start, end int) {
		for i := start; i < end; i++ {
			dst = l.appendLine(append(style.begin(dst, c), sign...), i)
			dst = append(style.end(dst, c), '\n')
		}
	}
	for changes := diffKeys(before.keys, after.keys); len(changes) > 0; {
		count := 1
		for count < len(changes) && changes[count].Start-changes[count-1].End <= 2*context {
			count++
		}
		lead := min(context, changes[0].Start, changes[0].ReplStart)
		next := changes[0].ReplStart - lead
		heading := "@@ .ze_info @@"
		if before.place != nil {
			heading = "@@ -" + before.place(changes[0].Start-lead) + " +" + after.place(next) + " @@"
		}
		dst = style.line(dst, cyan, heading)
		for _, change := range changes[:count] {
			emit("  ", plain, after, next, change.ReplStart)
			emit("- ", red, before, change.Start, change.End)
			emit("+ ", green, after, change.ReplStart, change.ReplEnd)
			next = change.ReplEnd
		}
		emit("  ", plain, after, next, min(next+context, len(after.keys)))
		changes = changes[count:]
	}
	return dst
}
