package isa

import "iter"

// Instruction is one instruction of a section. Its methods decode it on demand, without allocating. Where it is
// written as raw bits they answer for its best reading, or with zero values if it has none.
type Instruction struct {
	// Offset is where the instruction starts in its section.
	Offset int
	// Bits is the instruction: 16 bytes, 8 if it is compact, or the bytes left over at the end of the section.
	Bits []byte

	platform    Platform
	sectionSize int
}

// sizeAt returns the size of the instruction that code starts with, which may be more than there is.
func sizeAt(code []byte) int {
	if len(code) > 3 && code[3]&(compactBit>>24) != 0 {
		return compactSize
	}
	return nativeSize
}

// bitsAt returns the instruction at an offset within code, or what is left of one.
func bitsAt(code []byte, offset int) []byte {
	rest := code[offset:]
	return rest[:min(sizeAt(rest), len(rest))]
}

func isWhole(bits []byte) bool { return len(bits) == sizeAt(bits) }

// Instructions walks a section, looking at nothing but each instruction's size. Bytes that are left over at the
// end come as a last, short instruction.
func (p Platform) Instructions(code []byte) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for offset := 0; offset < len(code); {
			in := p.InstructionAt(code, offset)
			if !yield(in) {
				return
			}
			offset += len(in.Bits)
		}
	}
}

// InstructionAt returns the instruction that starts at an offset within a section.
func (p Platform) InstructionAt(code []byte, offset int) Instruction {
	return Instruction{offset, bitsAt(code, offset), p, len(code)}
}

func (in Instruction) opcode() *opcode {
	m := in.platform.model()
	switch {
	case isWhole(in.Bits):
		return m.opcodes[in.Bits[0]&opcodeMask]
	case isZero(in.Bits):
		return m.opcodes[illegalCode]
	default:
		return nil
	}
}

func (in Instruction) read(decoded *inst) bool {
	return isWhole(in.Bits) && in.platform.model().read(decoded, in.Bits)
}

// AppendText appends the line that [Platform.Disassemble] writes for the instruction, without a newline. Knowing
// no other instruction, it also gives a label to a target that lies in the second half of one.
func (in Instruction) AppendText(dst []byte) []byte {
	var decoded inst
	p := printer{model: in.platform.model(), in: &decoded, labels: &labelMap{size: in.sectionSize}}
	dst, _ = p.appendLine(dst, in.Bits, in.Offset)
	return dst
}

// Mnemonic returns the name of the operation without its function, such as "send", or "" for an unknown one.
// Zeros that are left over at the end of a section are part of an "illegal".
func (in Instruction) Mnemonic() string {
	if op := in.opcode(); op != nil {
		return op.name
	}
	return ""
}

// IsRaw reports whether the instruction is written as raw bits because no text encodes to them. Zeros that are
// left over at the end of a section are padding, and do not count.
func (in Instruction) IsRaw() bool {
	if !isWhole(in.Bits) {
		return !isZero(in.Bits)
	}
	var decoded inst
	return !in.read(&decoded) || !in.platform.model().isExact(&decoded, in.Bits)
}

// IsBranch reports whether the opcode is that of a branch, a call or a return.
func (in Instruction) IsBranch() bool {
	op := in.opcode()
	return op != nil && op.form.isBranch()
}

// Targets yields the section offsets that the instruction branches to, which can lie outside the section.
// A branch through a register has none.
func (in Instruction) Targets() iter.Seq[int] {
	return func(yield func(int) bool) {
		targets, count := in.targets()
		for _, target := range targets[:count] {
			if !yield(target) {
				return
			}
		}
	}
}

func (in Instruction) targets() (targets [2]int, count int) {
	var decoded inst
	if !in.IsBranch() || !in.read(&decoded) {
		return targets, 0
	}
	for i := range decoded.count {
		if o := &decoded.operands[i]; o.kind == immediate {
			targets[count] = decoded.target(o, in.Offset)
			count++
		}
	}
	return targets, count
}

// ReadsIP reports whether a source is the instruction pointer.
func (in Instruction) ReadsIP() bool {
	var decoded inst
	if !in.read(&decoded) {
		return false
	}
	for _, o := range decoded.operands[bitOf(decoded.layout.hasDst):decoded.count] {
		if o.kind == architecture && o.register == ipRegister {
			return true
		}
	}
	return false
}

// Distance returns the N of a dependency @N, on any pipe, or 0 if there is none.
func (in Instruction) Distance() int {
	op := in.opcode()
	if op == nil || !isWhole(in.Bits) {
		return 0
	}
	w := word{uint64(in.Bits[1])<<8 | uint64(in.Bits[2])<<16}
	return int(in.platform.model().swsb.decode(w.get(op.layout.swsb), op.layout.class).distance)
}

// HasImmediateAt reports whether this is a 16-byte instruction with an immediate operand that fills width bits
// from the given byte on: 32 from byte 12, 64 from byte 8, or, with three sources, 16 from byte 8 or 14.
// A branch target counts as an immediate. A 16-bit immediate that is stored twice fills neither 16 bits nor 32.
func (in Instruction) HasImmediateAt(byteOffset, width int) bool {
	var decoded inst
	if len(in.Bits) != nativeSize || !in.read(&decoded) {
		return false
	}
	for i := range decoded.count {
		o, l := &decoded.operands[i], &decoded.layout.operands[i]
		if o.kind != immediate {
			continue
		}
		at, filled := int(l.immediateAt), int(l.immediateBits)
		switch {
		case filled == 16:
		case o.typ.bits() < 32:
			continue
		case o.typ.bits() == 64:
			at = 64
		default:
			filled = 32
		}
		if at == 8*byteOffset && filled == width {
			return true
		}
	}
	return false
}
