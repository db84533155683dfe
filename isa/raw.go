package isa

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"sort"
	"strconv"
	"strings"
)

// Comment is a remark for Disassemble to write as "// "+Text: on its own line before the instruction at Offset,
// or, with Trailing, at the end of that instruction's line.
type Comment struct {
	Offset   int
	Trailing bool
	Text     string
}

// Summary counts what Disassemble wrote.
type Summary struct{ Instructions, Raw int }

// Mark is a comment that starts with "@", handed back by the assembler.
type Mark struct {
	Line, Offset int
	Trailing     bool
	Text         string
}

// Program is assembled text.
type Program struct {
	Code  []byte
	Marks []Mark
	lines [][2]int
}

// Line returns the source line of the instruction at offset.
func (p Program) Line(offset int) int {
	i := sort.Search(len(p.lines), func(i int) bool { return p.lines[i][0] > offset })
	if i == 0 {
		return 0
	}
	return p.lines[i-1][1]
}

// SyntaxError is a fault in assembly text.
type SyntaxError struct {
	Line, Column    int
	Source, Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// Instruction is one instruction of a section, decoded on demand.
type Instruction struct {
	Offset int
	Bits   []byte
}

// Instructions walks code. Leftover bytes come as a last, short instruction.
func (p Platform) Instructions(code []byte) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for at := 0; at < len(code); {
			n := 16
			if len(code)-at >= 4 && code[at+3]&0x20 != 0 {
				n = 8
			}
			n = min(n, len(code)-at)
			if !yield(Instruction{at, code[at : at+n]}) {
				return
			}
			at += n
		}
	}
}

// AppendText appends the instruction's line, without a newline.
func (in Instruction) AppendText(dst []byte) []byte {
	if len(in.Bits) != 16 {
		return hex.AppendEncode(append(dst, "// @bytes "...), in.Bits)
	}
	dst = append(dst, ".inline_inst"...)
	for i := 12; i >= 0; i -= 4 {
		dst = fmt.Appendf(dst, " 0x%08X", binary.LittleEndian.Uint32(in.Bits[i:]))
	}
	return dst
}

// Mnemonic returns the name of the operation, or "" if it is unknown.
func (in Instruction) Mnemonic() string { return "" }

// IsRaw reports whether the instruction is written as raw bits.
func (in Instruction) IsRaw() bool { return true }

// IsBranch reports whether the opcode is that of a branch, call or return.
func (in Instruction) IsBranch() bool {
	return len(in.Bits) >= 8 && in.Bits[0]&0x70 == 0x20 && in.Bits[0]&0x7F != 0x26
}

// Targets yields the section offsets that the instruction branches to.
func (in Instruction) Targets() iter.Seq[int] { return func(func(int) bool) {} }

// ReadsIP reports whether a source is the instruction pointer.
func (in Instruction) ReadsIP() bool { return false }

// Distance returns the N of an @N dependency, or 0.
func (in Instruction) Distance() int { return 0 }

// HasImmediateAt reports whether this is a 16-byte instruction with an immediate of width bits at byteOffset.
func (in Instruction) HasImmediateAt(byteOffset, width int) bool {
	return len(in.Bits) == 16 && byteOffset+width/8 <= 16
}

// Disassemble writes code as text. The only errors are those of w.
func (p Platform) Disassemble(w io.Writer, code []byte, comments []Comment) (Summary, error) {
	var sum Summary
	var out []byte
	for in := range p.Instructions(code) {
		var trailing []byte
		for ; len(comments) > 0 && comments[0].Offset <= in.Offset; comments = comments[1:] {
			if comments[0].Trailing {
				trailing = append(trailing, " // "+comments[0].Text...)
			} else {
				out = append(out, "// "+comments[0].Text+"\n"...)
			}
		}
		out = append(append(in.AppendText(out), trailing...), '\n')
		sum.Instructions++
		sum.Raw++
	}
	for _, c := range comments {
		out = append(out, "// "+c.Text+"\n"...)
	}
	_, err := w.Write(out)
	return sum, err
}

// Assemble turns text into code. The error joins a *SyntaxError for each faulty line.
func (p Platform) Assemble(text []byte) (Program, error) {
	var prog Program
	var errs []error
	number := 0
	for raw := range bytes.Lines(text) {
		number++
		line := strings.TrimSpace(string(raw))
		start := len(prog.Code)
		statement, _, _ := strings.Cut(line, "//")
		_, mark, marked := strings.Cut(line, "// @")
		words := strings.Fields(statement)
		fail := func() { errs = append(errs, &SyntaxError{number, 1, line, "expected raw bits"}) }
		if digits, ok := strings.CutPrefix(mark, "bytes "); ok {
			digits, _, _ = strings.Cut(digits, " ")
			var err error
			if prog.Code, err = hex.AppendDecode(prog.Code, []byte(digits)); err != nil {
				fail()
			}
			_, mark, marked = strings.Cut(mark, "// @")
		} else if digits, ok := strings.CutPrefix(mark, "align "); ok {
			n, err := strconv.Atoi(digits)
			if err != nil || n <= 0 || n%8 != 0 || len(prog.Code)%8 != 0 {
				fail()
				continue
			}
			for len(prog.Code)%n != 0 {
				prog.Code = append(prog.Code, 1, 0, 0, 0x20, 0, 0, 0, 0)
			}
			continue
		} else if len(words) == 5 && words[0] == ".inline_inst" {
			for i := 4; i > 0; i-- {
				v, err := strconv.ParseUint(words[i], 0, 32)
				if err != nil {
					fail()
				}
				prog.Code = binary.LittleEndian.AppendUint32(prog.Code, uint32(v))
			}
		} else if len(words) > 0 {
			fail()
		}
		if len(prog.Code) > start {
			prog.lines = append(prog.lines, [2]int{start, number})
		}
		if marked {
			prog.Marks = append(prog.Marks, Mark{number, start, len(prog.Code) > start, "@" + mark})
		}
	}
	return prog, errors.Join(errs...)
}
