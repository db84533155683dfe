package isa

import (
	"encoding/binary"
	"math/bits"
)

// read fills in with the best reading of an instruction of 8 or 16 bytes, and reports whether there is one.
// It ignores reserved bits, so only encoding the reading again can tell whether it is exact.
func (m *model) read(in *inst, code []byte) bool {
	op := m.opcodes[code[0]&opcodeMask]
	*in = inst{op: op}
	if op == nil {
		return false
	}
	if len(code) == nativeSize {
		w := loadWord(code)
		return m.decode(in, &w)
	}
	if op.compact == nil {
		return false
	}
	w := op.compact.expand(binary.LittleEndian.Uint64(code))
	in.options = 1 << compacted
	return m.decode(in, &w)
}

// isExact reports whether in, which was read from code, encodes to the same bytes.
func (m *model) isExact(in *inst, code []byte) bool {
	w, fault := m.encode(in)
	if len(code) == nativeSize {
		return fault.problem == "" && w == loadWord(code)
	}
	return fault.problem == "" && w[0] == binary.LittleEndian.Uint64(code)
}

func (m *model) decode(in *inst, w *word) bool {
	l := in.op.layout
	in.function = uint8(l.function.get(w))
	if l = l.forFunction(in.function); l == nil {
		return false
	}
	in.layout = l
	if l.withImmediate != nil && w.isSet(l.operands[len(l.operands)-1].isImmediate) {
		l = l.withImmediate
	}
	if !m.decodeHeader(in, l, w) {
		return false
	}

	in.count = uint8(len(l.operands))
	if in.op.form.isSend() {
		return m.decodeSend(in, w)
	}
	if in.op.form == brcForm && !w.isSet(l.operands[0].isImmediate) {
		in.count = 1 // the register holds both targets
	}
	for i := range in.count {
		if !m.decodeOperand(in, &in.operands[i], &l.operands[i], w) {
			return false
		}
	}
	if in.op.form == syncForm && in.operands[0].isNull() {
		in.operands[0] = operand{typ: typeUB}
	}
	return m.decodeFlag(in, l, w)
}

func (m *model) decodeHeader(in *inst, l *layout, w *word) bool {
	in.swsb = m.swsb.decode(w.get(l.swsb), l.class)
	in.noMask = w.isSet(l.noMask)
	in.log2Size, in.channel = uint8(w.get(l.log2Size)), uint8(w.get(l.channel))<<(l.channelShift&7)
	in.saturate = in.op.can&sat != 0 && w.isSet(l.saturate)
	if w[0]&l.optionBits != 0 {
		for o := range optionCount {
			in.options.addIf(o, w.isSet(l.options[o]))
		}
	}
	return in.log2Size <= maxLog2Size
}

const maxLog2Size = 5

// decodeFlag reads the predicate and the condition modifier, which share a flag register. It needs the operands.
func (m *model) decodeFlag(in *inst, l *layout, w *word) bool {
	if in.op.can&pred != 0 {
		in.predicate = uint8(w.get(l.predicate))
		in.inverted = in.predicate != 0 && w.isSet(l.inverted)
	}
	switch {
	case l.impliesEarlyOut:
		in.condition = earlyOut
	case in.op.can&cond == 0 || in.hasWideImmediate():
	case in.op.form == bfnForm:
		in.condition = bfnConditions[w.get(l.condition)%4]
	default:
		in.condition = condition(w.get(l.condition))
	}
	if in.predicate == 0 && in.condition == noCondition {
		return true
	}
	in.flag = uint8(w.get(l.flag))
	return int(in.predicate) < len(m.predicate) && (in.condition == noCondition || conditionNames[in.condition] != "")
}

// hasWideImmediate reports whether source 0 is a 64-bit immediate, which rules out a condition modifier.
func (in *inst) hasWideImmediate() bool {
	return in.operands[1].kind == immediate && in.operands[1].typ.bits() == 64
}

func (m *model) decodeOperand(in *inst, o *operand, l *operandLayout, w *word) bool {
	code := w.get(l.typ)
	if l.floatBit.present() {
		code |= w.get(l.floatBit)*floatCode | w.get(l.precision)<<4
	}
	if w.isSet(l.isImmediate) {
		return decodeImmediate(o, l, w, code%64)
	}
	if o.typ = l.fixedType; o.typ == noType {
		o.typ = registerTypes[code%64]
	}
	if in.op.can&mods != 0 {
		o.modifier = uint8(w.get(l.modifier))
	}
	if w.isSet(l.isIndirect) {
		o.kind, o.register = indirect, uint16(w.get(l.address)|w.get(l.registerHigh)<<4)
		o.value = signExtend(uint64(w.get(l.offset)<<l.subShift|w.get(l.offsetLow)), l.offsetBits())
	} else if !m.decodeRegister(o, l, w) {
		return false
	}
	return o.typ != noType && l.registers != noRegister && decodeRegion(in, o, l, w)
}

// offsetBits returns the width of an indirect operand's offset.
func (l *operandLayout) offsetBits() uint8 { return uint8(bits.Len16(l.offset.mask)) + l.subShift }

func (m *model) decodeRegister(o *operand, l *operandLayout, w *word) bool {
	o.kind = operandKind(bitOf(w.isSet(l.isGeneral)))
	o.register = uint16(w.get(l.register) | bitOf(w.isSet(l.registerHigh))<<8)
	if l.registerPieces != nil {
		o.register = uint16(l.registerPieces.get(w))
	}
	if o.kind == architecture {
		if o.register &= 0xFF; m.arf[o.register].name == 0 {
			return false
		}
	}
	if l.isMacro {
		o.sub = uint16(w.get(l.sub))
		return o.sub <= noMacroRegister
	}
	offset := w.get(l.sub)<<(l.subShift&7) | bitOf(w.isSet(l.subLow))
	o.sub = uint16(offset * 8 >> (m.subregisterUnit(o) & 7))
	return true
}

func decodeImmediate(o *operand, l *operandLayout, w *word, typeCode uint) bool {
	switch {
	case l.fixedType != noType:
		o.typ = l.fixedType
	case l.immediateBits == 16:
		o.typ = registerTypes[typeCode]
	default:
		o.typ = immediateTypes[typeCode]
	}
	v := w[1] >> (l.immediateAt & 63)
	width := min(o.typ.bits(), l.immediateBits)
	if width == 64 {
		v = bits.RotateLeft64(w[1], 32) // the high half comes first
	}
	o.kind, o.value = immediate, o.typ.extend(v, width)
	return o.typ != noType
}

// extend returns the value of the low bits of v, as an immediate of type t holds it.
func (t dataType) extend(v uint64, width uint8) int64 {
	if t.notation() == asSigned {
		return signExtend(v, width)
	}
	return int64(zeroExtend(v, width))
}

// A ternary source has room for the vertical strides 0, 1, 4 and 8. The others map to a code that does not fit.
var (
	pairVerticals     = [4]uint8{0, 1, 3, 4}
	pairVerticalCodes = [8]uint8{0, 1, 4, 2, 3, 4, 4, 4}
)

func decodeRegion(in *inst, o *operand, l *operandLayout, w *word) bool {
	o.horizontal = uint8(w.get(l.horizontal)) + l.horizontalBias
	switch {
	case l.isScalar.present():
		if w.isSet(l.isScalar) {
			return true
		}
		var ok bool
		o.region, ok = flatRegion(&in.operands[0], o, l.style)
		return ok
	case l.style == pairRegion:
		o.vertical = pairVerticals[(w.get(l.vertical)|w.get(l.verticalHigh)<<1)%4]
	case l.style == fullRegion:
		o.vertical, o.width = uint8(w.get(l.vertical)), uint8(w.get(l.width))
		if uint16(o.vertical) == l.vertical.mask {
			o.vertical = perChannel
		}
		return o.width <= maxWidth && (o.vertical <= maxVertical || o.vertical == perChannel)
	}
	return true
}

// flatRegion returns the region in which src takes as many bytes a channel as dst does, if the text has one.
func flatRegion(dst, src *operand, style regionStyle) (region, bool) {
	stride := dst.horizontal + dst.typ.log2Bits() - src.typ.log2Bits() // a code; a fraction wraps around
	switch {
	case dst.horizontal == 0 || stride == 0:
		return region{}, false
	case style == fullRegion || stride == 1:
		return region{vertical: stride}, stride < maxVertical
	default:
		return region{vertical: stride + 1, horizontal: stride}, stride <= 3
	}
}
