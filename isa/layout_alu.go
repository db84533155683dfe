package isa

import (
	"slices"
	"strconv"
)

// addressable returns a register of an instruction with one or two sources, which may also be indirect.
func (b layoutBuilder) addressable(base, isIndirect uint8) operandLayout {
	o := b.register(base)
	o.isIndirect, o.offset, o.address = bit(isIndirect), bitRange(base+11, base+2), bitRange(base+15, base+12)
	o.horizontal = bitRange(base+1, base)
	return o
}

func (b layoutBuilder) basicDst() operandLayout {
	o := b.addressable(dstBase, 35)
	o.typ, o.style = bitRange(39, 36), dstRegion
	if b.wideRegisters() {
		o.subLow, o.offsetLow = bit(33), bit(33)
	}
	if b.manyRegisters() {
		o.registerHigh = bit(96)
	}
	return o
}

func (b layoutBuilder) basicSource(base uint8) operandLayout {
	o := b.addressable(base, base+16)
	o.style, o.width, o.vertical = fullRegion, bitRange(base+19, base+17), bitRange(base+23, base+20)
	if b.wideRegisters() {
		o.vertical = bitRange(base+22, base+20)
	}
	o.immediateAt, o.immediateBits = 96, 32
	return o
}

func (b layoutBuilder) basicSrc0() operandLayout {
	o := b.basicSource(src0Base)
	o.typ, o.modifier = bitRange(43, 40), bitRange(45, 44)
	if b.wideRegisters() {
		o.subLow, o.offsetLow = bit(87), bit(87)
	}
	if b.manyRegisters() {
		o.registerHigh = bit(97)
	}
	return o
}

func (b layoutBuilder) basicSrc1() operandLayout {
	o := b.basicSource(src1Base)
	o.isImmediate, o.typ, o.modifier = bit(47), bitRange(91, 88), bitRange(121, 120)
	if b.manyRegisters() {
		o.vertical, o.width, o.horizontal = field{}, field{}, field{}
		o.registerHigh, o.isScalar = bit(122), bit(116)
	}
	return o
}

// immediates32 returns the types of a 32-bit immediate.
func (b layoutBuilder) immediates32() typeSet {
	if b.p == XeHPC {
		return narrowImmediates | 1<<typeBF
	}
	return narrowImmediates
}

// moveHighBits gives l a variant for an immediate, which covers the places of the registers' ninth bits.
func (l *layout) moveHighBits(places ...uint8) {
	variant := *l
	variant.operands = slices.Clone(l.operands)
	for i, at := range places {
		variant.operands[i].registerHigh = bit(at)
	}
	l.withImmediate = &variant
}

func (b layoutBuilder) unary() *layout {
	l, src0 := b.alu(), b.basicSrc0()
	src0.isImmediate, src0.immediateBits = bit(46), 64
	l.operands = []operandLayout{b.basicDst(), src0}
	l.accept(commonTypes, b.immediates32()|wideTypes)
	if b.manyRegisters() {
		l.types[maxOperands] &^= 1 << typeVF
		l.moveHighBits(44)
	}
	return l
}

// shareFloatBit makes a source's type three bits, from typeAt up.
func (o *operandLayout) shareFloatBit(typeAt uint8) {
	o.typ, o.floatBit = bitRange(typeAt+2, typeAt), bit(39)
}

// everyFloat is what a three-bit type field can say on Xe3p, beyond the common types.
const everyFloat = 1<<typeBF8 | 1<<typeHF8 | 1<<typeBF | 1<<typeTF32

var (
	lfsrBits  = [...]span{{93, 92}}
	lfsrNames = [...]string{"b32", "b16v2", "b8v4"}
	shflBits  = [...]span{{94, 92}}
	shflNames = [...]string{6: "idx4"}
)

func (b layoutBuilder) binary(f form) *layout {
	l := b.alu()
	l.operands = []operandLayout{b.basicDst(), b.basicSrc0(), b.basicSrc1()}
	l.accept(commonTypes, b.immediates32())
	switch f {
	case lfsrForm:
		l.function, l.functions = lfsrBits[:], lfsrNames[:]
	case shflForm:
		l.function, l.functions = shflBits[:], shflNames[:]
		l.operands[2].subLow = bit(113)
	}
	if b.manyRegisters() {
		l.operands[1].shareFloatBit(40)
		l.types[0] |= everyFloat
		l.types[1] |= everyFloat
		l.moveHighBits(46, 43)
	}
	return l
}

var mathFunctions = [...]struct {
	name    string
	code    uint8
	sources int
	isMacro bool
	era     era
}{
	{"inv", 1, 1, false, era{}},
	{"log", 2, 1, false, era{}},
	{"exp", 3, 1, false, era{}},
	{"sqt", 4, 1, false, era{}},
	{"rsqt", 5, 1, false, era{}},
	{"sin", 6, 1, false, era{}},
	{"cos", 7, 1, false, era{}},
	{"tanh", 9, 1, false, era{since: Xe3p}},
	{"sigm", 10, 1, false, era{since: Xe3p}},
	{"idiv", 11, 2, false, era{until: XeHP}},
	{"iqot", 12, 2, false, era{until: XeHP}},
	{"irem", 13, 2, false, era{until: XeHP}},
	{"invm", 14, 2, true, era{}},
	{"rsqtm", 15, 1, true, era{}},
}

func (b layoutBuilder) math() *layout {
	base := b.alu()
	base.class, base.condition, base.function = mathClass, field{}, functionBits[:]
	base.functions, base.byFunction = make([]string, 16), make([]*layout, 16)
	base.accept(commonTypes, b.immediates32())
	if b.manyRegisters() {
		const floats = commonTypes&^integerTypes | everyFloat
		base.accept(floats, 1<<typeHF|1<<typeF)
		base.types[2] = commonTypes | everyFloat
	}
	var variants [2][2]*layout
	for _, f := range mathFunctions {
		if !f.era.includes(b.p) {
			continue
		}
		variant := &variants[f.sources-1][bitOf(f.isMacro)]
		if *variant == nil {
			*variant = b.mathVariant(*base, f.sources, f.isMacro)
		}
		base.functions[f.code], base.byFunction[f.code] = f.name, *variant
	}
	return base
}

func (b layoutBuilder) mathVariant(l layout, sources int, isMacro bool) *layout {
	l.impliesEarlyOut = isMacro
	l.operands = []operandLayout{b.basicDst(), b.basicSrc0(), b.basicSrc1()}[:1+sources]
	last := &l.operands[sources]
	if sources == 1 {
		last.isImmediate = bit(46)
	}
	for i := range l.operands {
		if b.p != XeHPG {
			l.operands[i].isIndirect = field{}
		}
		if isMacro {
			l.operands[i].makeMacro()
		}
	}
	if b.manyRegisters() {
		l.operands[1].shareFloatBit(40)
		last.isImmediate = field{}
		if !isMacro {
			last.isImmediate = bit(35)
			l.moveHighBits(44)
		}
	}
	return &l
}

func (o *operandLayout) makeMacro() {
	o.isMacro, o.subLow = true, field{}
	o.sub.mask >>= 1
}

// threeSources returns the registers and types that ternary and systolic instructions have in common.
func (b layoutBuilder) threeSources() *layout {
	l := b.alu()
	l.operands = []operandLayout{b.register(dstBase), b.register(src0Base), b.register(src1Base), b.register(src2Base)}
	l.operands[0].typ = bitRange(39, 36)
	for i, at := range [...]uint8{40, 88, 80} {
		l.operands[1+i].shareFloatBit(at)
	}
	if b.manyRegisters() {
		for i, at := range [...]uint8{96, 97, 83, 91} {
			l.operands[i].registerHigh = bit(at)
		}
	}
	return l
}

var (
	bfnBits   = [...]span{{87, 84}, {95, 92}}
	dnsclBits = [...]span{{85, 84}, {86, 86}, {94, 94}, {93, 92}, {87, 87}}
)

func (b layoutBuilder) ternary(f form) *layout {
	l := b.threeSources()
	l.accept(commonTypes, commonTypes)
	if !b.wideRegisters() {
		l.accept(commonTypes|1<<typeNF, commonTypes)
	}

	dst, src0, src1, src2 := &l.operands[0], &l.operands[1], &l.operands[2], &l.operands[3]
	src0.modifier, src1.modifier, src2.modifier = bitRange(45, 44), bitRange(87, 86), bitRange(85, 84)
	if f == madmForm {
		b.macroOperands(l)
		return l
	}
	if b.p == XeLP {
		dst.sub, dst.subShift = bitRange(55, 54), 3
	}
	dst.style, dst.horizontal, dst.horizontalBias = dstRegion, bit(48), 1
	src0.style, src0.vertical, src0.verticalHigh, src0.horizontal = pairRegion, bit(35), bit(43), bitRange(65, 64)
	src1.style, src1.isScalar = pairRegion, bit(49)
	if !b.manyRegisters() {
		src1.isScalar, src1.vertical, src1.verticalHigh, src1.horizontal = field{}, bit(83), bit(91), bitRange(97, 96)
	}
	src2.style, src2.horizontal = lineRegion, bitRange(113, 112)
	src0.isImmediate, src0.immediateAt, src0.immediateBits = bit(46), src0Base, 16
	src2.isImmediate, src2.immediateAt, src2.immediateBits = bit(47), src2Base, 16

	switch f {
	case bfnForm:
		l.function, l.condition = bfnBits[:], bitRange(45, 44)
	case dnsclForm:
		l.function, l.functions = dnsclBits[:], dnsclNames()
	}
	return l
}

// macroOperands finishes the layout of madm, whose regions are always <4;1>, <4;1> and <1>.
func (b layoutBuilder) macroOperands(l *layout) {
	for i := range l.operands {
		l.operands[i].makeMacro()
	}
	ones := []uint8{43, 64, 112, 91, 96}
	if b.manyRegisters() {
		ones, l.singleChannel = ones[:3], bit(49)
	}
	for _, at := range ones {
		l.ones.or(bit(at), 1)
	}
}

// dnsclNames spells out the four settings of dnscl, in the order of dnsclBits.
func dnsclNames() []string {
	names := make([]string, 128)
	for to, target := range [...]string{1: "e2m1", 2: "int4"} {
		for from, source := range [...]string{"hf", "bf", "f"} {
			for mode := range 4 {
				for round, rounding := range [...]string{"srnd", "rne"} {
					if target != "" {
						names[to|from<<2|mode<<4|round<<6] = source + "to" + target + ".mode" + strconv.Itoa(mode) + "." + rounding
					}
				}
			}
		}
	}
	return names
}

var (
	dpasBits  = [...]span{{45, 43}, {49, 48}}
	dpasNames = [...]string{
		"1x1", "1x2", "1x3", "1x4", "1x5", "1x6", "1x7", "1x8", "2x1", "2x2", "2x3", "2x4", "2x5", "2x6", "2x7", "2x8",
		"4x1", "4x2", "4x3", "4x4", "4x5", "4x6", "4x7", "4x8", "8x1", "8x2", "8x3", "8x4", "8x5", "8x6", "8x7", "8x8",
	}
	scale0Bits = [...]span{{47, 47}, {65, 64}, {95, 92}, {113, 112}}
	scale1Bits = [...]span{{46, 43}, {119, 115}}
)

func (b layoutBuilder) systolic(f form) *layout {
	l := b.threeSources()
	l.class, l.function, l.functions = dpasClass, dpasBits[:], dpasNames[:]
	if b.p == XeHPC { // a depth field of 0 means 16 there, which no GPU has
		l.functions = slices.Concat(make([]string, 8), dpasNames[8:])
	}
	if b.p >= Xe3p {
		l.setOption(forward, 33)
	}
	const sums = integerTypes | 1<<typeHF | 1<<typeF | 1<<typeBF
	l.types = [...]typeSet{sums, sums, systolicTypes, systolicTypes, 1 << typeUB, 1 << typeUB, 0}
	for i := range l.operands {
		l.operands[i].registers, l.operands[i].hidesZero = generalOnly, i < 3
	}
	l.operands[1].registers = generalOrNull
	l.operands[2].precision, l.operands[3].precision = bitRange(87, 86), bitRange(85, 84)

	if f == bdpasForm {
		l.function, l.functions = nil, dpasNames[len(dpasNames)-1:]
		l.operands[2].sub, l.operands[3].sub = field{}, field{}
		l.ones.or(bitRange(49, 48), 3) // the scales are bytes
		l.operands = append(l.operands,
			operandLayout{isGeneral: bit(35), registerPieces: scale0Bits[:], sub: bitRange(103, 102), subShift: 4, registers: generalOrNull},
			operandLayout{isGeneral: bit(34), registerPieces: scale1Bits[:], sub: bitRange(101, 99), subShift: 3, registers: generalOrNull})
	}
	return l
}
