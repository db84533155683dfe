package isa

import (
	"math/bits"
	"slices"
)

// encoder builds a native instruction, and notes what would not go into it.
type encoder struct {
	word
	problem string
}

// put stores a value that has to fit its field.
func (e *encoder) put(f field, v uint, problem string) {
	if v > uint(f.mask) {
		e.problem = problem
	}
	e.or(f, v)
}

func (e *encoder) require(ok bool, problem string) {
	if !ok {
		e.problem = problem
	}
}

// encode returns the bits of an instruction. A compact one is the low half of the word.
func (m *model) encode(in *inst) (word, fault) {
	l := in.layout
	if l.withImmediate != nil && in.operands[len(l.operands)-1].kind == immediate {
		l = l.withImmediate
	}
	e := encoder{word: l.ones}
	e.word[0] |= uint64(in.op.code)
	if in.function != 0 {
		l.function.put(&e.word, uint64(in.function))
	}

	if e.predicate(in, l); e.problem != "" {
		return word{}, fault{atPredicate, e.problem}
	}
	if e.execution(in, l); e.problem != "" {
		return word{}, fault{atExecution, e.problem}
	}
	if in.condition != noCondition {
		if e.condition(in, l); e.problem != "" {
			return word{}, fault{atCondition, e.problem}
		}
	}
	if in.saturate {
		if e.or(l.saturate, 1); in.op.can&sat == 0 {
			return word{}, fault{atOperand, "this instruction cannot saturate"}
		}
	}
	if in.op.form.isSend() {
		if f := m.encodeSend(&e, in); f.problem != "" {
			return word{}, f
		}
	} else {
		for i := range in.count {
			if m.encodeOperand(&e, in, i, &l.operands[i]); e.problem != "" {
				return word{}, fault{atOperand + part(i), e.problem}
			}
		}
	}
	if in.options&^(1<<compacted) != 0 {
		e.options(in, l)
	}
	if in.swsb.pairing != (pairing{}) {
		code, problem := m.swsb.encode(in.swsb, l.class)
		e.put(l.swsb, code, "this instruction takes no dependency")
		e.require(problem == "", problem)
	}
	if e.problem != "" {
		return word{}, fault{atOptions, e.problem}
	}
	if in.options.has(compacted) {
		if in.op.compact == nil {
			return word{}, fault{atOptions, "this instruction has no compact form; remove Compacted"}
		}
		compact, problem := in.op.compact.shrink(&e.word)
		return word{compact}, fault{atOptions, problem}
	}
	return e.word, fault{}
}

const noSuchFlag = "this platform has only the flag registers f0 and f1"

func (e *encoder) predicate(in *inst, l *layout) {
	e.put(l.noMask, bitOf(in.noMask), "this instruction takes no (W)")
	e.require(in.noMask || in.op.code != jmpiCode, "jmpi needs (W)")
	if in.predicate != 0 {
		e.put(l.flag, uint(in.flag), noSuchFlag)
		e.or(l.predicate, uint(in.predicate))
		e.or(l.inverted, bitOf(in.inverted))
		e.require(in.op.can&pred != 0, "this instruction takes no predicate")
	}
}

func (e *encoder) execution(in *inst, l *layout) {
	const runsOnce = "this instruction takes no execution size but (1|M0)"
	e.put(l.log2Size, uint(in.log2Size), runsOnce)
	group := in.channel >> (l.channelShift & 7)
	e.put(l.channel, uint(group), runsOnce)
	e.require(group<<(l.channelShift&7) == in.channel, "expected a first channel that is a multiple of 8, or of 4 before XeHPC")
	if l.singleChannel.present() && in.log2Size == 0 {
		e.or(l.singleChannel, 1)
	}
}

func (e *encoder) condition(in *inst, l *layout) {
	e.put(l.flag, uint(in.flag), noSuchFlag)
	switch {
	case in.condition == earlyOut:
		e.require(l.impliesEarlyOut, "only math.invm and math.rsqtm take (eo)")
	case in.op.can&cond == 0:
		e.problem = "this instruction takes no condition modifier"
	case in.hasWideImmediate():
		e.problem = "a 64-bit immediate leaves no room for a condition modifier"
	case in.op.form == bfnForm:
		e.put(l.condition, uint(slices.Index(bfnConditions[:], in.condition)), "expected (eq), (gt) or (lt): bfn has no others")
	default:
		e.or(l.condition, uint(in.condition))
	}
}

func (e *encoder) options(in *inst, l *layout) {
	rest := in.options &^ (1 << compacted)
	if in.op.form == sendForm {
		rest &^= 1<<exBSO | 1<<cps // they are part of the extended descriptor
	}
	for ; rest != 0; rest &= rest - 1 {
		o := bits.TrailingZeros16(uint16(rest))
		e.put(l.options[o], 1, missingOptions[o])
	}
}

var missingOptions = [optionCount]string{
	accWrEn:     "AccWrEn is only for arithmetic instructions before XeHPC",
	atomic:      "this instruction cannot be Atomic on this platform",
	breakpoint:  "this instruction takes no Breakpoint",
	endOfThread: "EOT is only for sends",
	serialize:   "Serialize is only for sends before XeHPC",
	exBSO:       "ExBSO is only for send and sendc",
	cps:         "CPS is only for send and sendc",
	forward:     "Fwd is only for dpas and bdpas, from Xe3p on",
}

const noSuchType = "the instruction does not take this type here on this platform"

// encodeOperand leaves what few operands have behind conditions, which keeps the common ones cheap.
func (m *model) encodeOperand(e *encoder, in *inst, i uint8, l *operandLayout) {
	o := &in.operands[i]
	code := o.typ.code()
	e.or(l.typ, code&uint(l.typ.mask))
	if l.floatBit.present() {
		e.or(l.precision, code>>4)
		e.require(e.isSet(l.floatBit) == (code&floatCode != 0), "this source and the destination must be both floats or both integers")
	}
	if o.kind == immediate {
		e.immediate(o, l)
		e.require(in.op.types[maxOperands].has(o.typ), "the instruction takes no immediate of this type on this platform")
		e.put(l.isImmediate, 1, "expected a register: this operand cannot be an immediate")
		return
	}

	switch {
	case l.isScalar.present():
		e.scalarOrFlat(in, o, l)
	case l.style == fullRegion:
		e.or(l.horizontal, uint(o.horizontal))
		e.or(l.width, uint(o.width))
		e.or(l.vertical, uint(o.vertical)&uint(l.vertical.mask))
		e.require(o.vertical != perChannel || o.kind == indirect, "only an indirect operand can leave out the vertical stride")
	case l.style == pairRegion:
		code := uint(pairVerticalCodes[o.vertical%8])
		e.or(l.horizontal, uint(o.horizontal))
		e.or(l.vertical, code&1)
		e.put(l.verticalHigh, code>>1, "expected a vertical stride of 0, 1, 4 or 8")
	default:
		e.put(l.horizontal, uint(o.horizontal-l.horizontalBias), "expected a stride of 1 or 2")
		e.require(o.horizontal != 0 || l.style != dstRegion, "a destination cannot have a stride of 0")
	}

	switch {
	case o.kind == indirect:
		e.indirect(o, l)
	case o.register > l.register.mask || !l.register.present():
		e.highRegister(o, l)
		fallthrough
	default:
		e.or(l.isGeneral, uint(o.kind))
		e.or(l.register, uint(o.register)&0xFF)
		if o.sub != 0 {
			m.encodeSubregister(e, o, l)
		}
	}
	if o.modifier != 0 {
		const problem = "this operand takes no source modifier"
		e.put(l.modifier, uint(o.modifier), problem)
		e.require(in.op.can&mods != 0, problem)
	}
	e.require(in.op.types[i].has(o.typ), noSuchType)
	if l.registers != anyRegister {
		e.registerRule(o, l.registers)
	}
}

func (e *encoder) registerRule(o *operand, rule registerRule) {
	switch rule {
	case noRegister:
		e.problem = "expected a label"
	case generalOnly:
		e.require(o.kind == general, "expected a general register")
	case generalOrNull:
		e.require(o.kind == general || o.isNull(), "expected a general register or null")
	case nullOnly:
		e.require(o.isNull(), "expected null")
	case flagOrNull:
		isFlag := o.kind == architecture && o.register&0xF0 == flagRegister && uint(o.sub)<<o.typ.log2Bits() < 32
		e.require(isFlag || o.isNull(), "expected null, an immediate or part of a flag register")
	}
}

// highRegister stores what the main field cannot hold of a register's number.
func (e *encoder) highRegister(o *operand, l *operandLayout) {
	const problem = "the register number is too high for this instruction on this platform"
	if l.registerPieces != nil {
		e.require(l.registerPieces.put(&e.word, uint64(o.register)), problem)
	} else {
		e.put(l.registerHigh, uint(o.register)>>8, problem)
	}
}

func (m *model) encodeSubregister(e *encoder, o *operand, l *operandLayout) {
	if l.isMacro {
		e.or(l.sub, uint(o.sub))
		return
	}
	at := uint(o.sub) << (m.subregisterUnit(o) & 7) // in bits
	steps := at / 8 >> (l.subShift & 7)
	e.put(l.sub, steps|uint(o.sub)&^0xFF, "the subregister lies beyond what this operand can reach")
	if rest := at - steps*8<<(l.subShift&7); rest != 0 {
		e.or(l.subLow, 1)
		e.require(rest == 8 && l.subLow.present(), "the subregister is not aligned as this operand needs")
	}
}

func (e *encoder) indirect(o *operand, l *operandLayout) {
	e.or(l.address, uint(o.register)&15)
	e.put(l.registerHigh, uint(o.register)>>4, "the address subregister is too high")
	e.or(l.offset, uint(o.value>>l.subShift)&uint(l.offset.mask))
	e.put(l.offsetLow, uint(o.value)&(1<<l.subShift-1), "expected an even offset")
	e.require(signExtend(uint64(o.value), l.offsetBits()) == o.value,
		"expected an offset from -512 to 511, or from -1024 to 1023 from XeHPC on")
	e.put(l.isIndirect, 1, "this operand cannot be indirect")
}

func (e *encoder) immediate(o *operand, l *operandLayout) {
	width := min(o.typ.bits(), l.immediateBits)
	v := zeroExtend(uint64(o.value), l.immediateBits)
	switch {
	case width == 64:
		e.word[1] |= bits.RotateLeft64(v, 32)
		return
	case width == 16 && l.immediateBits > 16:
		v = v & 0xFFFF * 0x10001 // stored twice
	default:
		v = zeroExtend(v, min(l.immediateBits, 32))
	}
	e.word[1] |= v << (l.immediateAt & 63)
	e.require(o.typ.extend(uint64(o.value), width) == o.value, "the immediate does not fit: an instruction of three sources has 16 bits for it")
}

// scalarOrFlat encodes a region that has one bit. It takes any way of writing the two regions that exist.
func (e *encoder) scalarOrFlat(in *inst, o *operand, l *operandLayout) {
	flat, hasFlat := flatRegion(&in.operands[0], o, l.style)
	step, isLinear := o.step(l.style, in.log2Size)
	flatStep, _ := flat.step(l.style, maxLog2Size)
	if hasFlat && isLinear && step == flatStep {
		return
	}
	e.or(l.isScalar, 1)
	e.require(o.vertical != perChannel && (isLinear && step == 0 || in.log2Size == 0),
		"on this platform the second source must be a scalar, or take as many bytes a channel as the destination")
}

// step returns the stride code from one channel to the next, if that is the same for all channels.
func (r region) step(style regionStyle, log2Size uint8) (code uint8, isLinear bool) {
	switch {
	case r.vertical == perChannel:
		return 0, false
	case style == pairRegion && r.horizontal == 0, style == fullRegion && r.width == 0:
		return r.vertical, true
	case style == pairRegion:
		return r.horizontal, r.vertical >= r.horizontal
	default:
		return r.horizontal, log2Size <= r.width || strideOf(r.vertical) == strideOf(r.horizontal)<<r.width
	}
}
