package isa

import (
	"slices"

	"github.com/gocloc/gocloc/isa/message"
)

// form names an arrangement of fields that some opcodes share.
type form uint8

const (
	illegalForm form = iota
	nopForm
	syncForm
	unaryForm
	binaryForm
	lfsrForm
	shflForm
	mathForm
	ternaryForm
	madmForm
	bfnForm
	dnsclForm
	dpasForm
	bdpasForm
	jmpiForm
	brdForm
	brcForm
	jumpForm           // one target
	forkForm           // two targets
	controlledForkForm // two targets and .b
	callForm
	retForm
	sendForm
	sendgForm
	sendgxForm
	formCount
)

func (f form) isBranch() bool { return f >= jmpiForm && f <= retForm }

func (f form) isSend() bool { return f >= sendForm }

// layout says where a native instruction keeps each of its parts, on one platform.
type layout struct {
	swsb, log2Size, channel, flag, predicate, inverted, noMask, saturate, condition field

	channelShift    uint8
	impliesEarlyOut bool
	class           swsbClass

	options    [optionCount]field
	optionBits uint64 // all of the options' bits, which lie in the low half

	function   scatter
	functions  []string  // names by code; a code with no name is reserved
	bare       bool      // function 0 needs no name, and is written with no dot
	byFunction []*layout // where the function decides on the operands

	hasDst   bool
	operands []operandLayout
	types    [maxOperands + 1]typeSet // what an opcode of this layout takes unless a typeRule says otherwise

	// withImmediate replaces the layout when the last source is an immediate, if that moves other fields.
	withImmediate *layout

	ones          word  // bits that are always set
	singleChannel field // a bit that is set when the execution size is 1
}

// regionStyle is the shape of an operand's region in the text.
type regionStyle uint8

const (
	noRegion   regionStyle = iota
	dstRegion              // <h>, where h is not 0
	lineRegion             // <h>
	pairRegion             // <v;h>
	fullRegion             // <v;w,h>
)

// registerRule narrows the registers that an operand takes.
type registerRule uint8

const (
	anyRegister registerRule = iota
	noRegister
	generalOnly
	generalOrNull
	nullOnly
	flagOrNull
)

// operandLayout says where an operand's parts are. A value's "High" field continues it above its main field.
type operandLayout struct {
	isImmediate, isIndirect, isGeneral field

	register, registerHigh field
	registerPieces         scatter // instead of those two
	// The subregister is a byte offset: sub holds it from bit subShift up, and subLow the bit below, if any.
	// The offset of an indirect operand is divided in the same way.
	sub, subLow                field
	address, offset, offsetLow field
	subShift                   uint8

	// Where typ has three bits, floatBit is the destination's, which the source must agree with.
	typ, floatBit, precision field
	modifier                 field

	vertical, verticalHigh, width, horizontal field
	// isScalar replaces the region's fields: the source is a scalar, or it steps as the destination does.
	isScalar field
	// horizontalBias is added to the horizontal field to give a stride code.
	horizontalBias uint8

	immediateAt, immediateBits uint8

	style     regionStyle
	registers registerRule
	fixedType dataType // neither stored nor written
	isMacro   bool     // the subregister is a math macro register
	isTarget  bool     // an immediate is a branch target
	hidesZero bool     // a subregister of 0 is not written
}

// newLayout returns the layout of a form on a platform that has it.
func newLayout(p Platform, f form) *layout {
	b := layoutBuilder{p}
	switch {
	case f == illegalForm:
		return &layout{}
	case f == nopForm:
		l := &layout{swsb: b.header().swsb}
		l.setOption(breakpoint, 30)
		return l
	case f == syncForm:
		return b.sync()
	case f == unaryForm:
		return b.unary()
	case f <= shflForm:
		return b.binary(f)
	case f == mathForm:
		return b.math()
	case f <= dnsclForm:
		return b.ternary(f)
	case f <= bdpasForm:
		return b.systolic(f)
	case f.isBranch():
		return b.branch(f)
	default:
		return b.send(f)
	}
}

// forFunction returns the layout of an instruction with the given function, or nil if that is reserved.
func (l *layout) forFunction(code uint8) *layout {
	switch {
	case l.functions == nil:
		return l
	case int(code) >= len(l.functions) || l.functions[code] == "" && (code != 0 || !l.bare):
		return nil
	case l.byFunction != nil:
		return l.byFunction[code]
	default:
		return l
	}
}

// dropExecution is for an instruction that runs once, whose text has no (size|channel).
func (l *layout) dropExecution() { l.log2Size, l.channel = field{}, field{} }

func (l *layout) setOption(o option, at uint8) {
	l.options[o] = bit(at)
	l.optionBits |= 1 << at
}

// accept sets the types of all register operands, and of an immediate.
func (l *layout) accept(registers, immediates typeSet) {
	for i := range maxOperands {
		l.types[i] = registers
	}
	l.types[maxOperands] = immediates
}

// layoutBuilder states the layouts of one platform. They come in three generations: XeHPC doubled the registers'
// size and the tokens, and Xe3p the number of registers, which took the second source's region.
type layoutBuilder struct{ p Platform }

func (b layoutBuilder) wideRegisters() bool { return b.p >= XeHPC }

func (b layoutBuilder) manyRegisters() bool { return b.p >= Xe3p }

// header returns what nearly all instructions have in their first 33 bits.
func (b layoutBuilder) header() *layout {
	l := &layout{inverted: bit(28), noMask: bit(31)}
	l.setOption(breakpoint, 30)
	if b.wideRegisters() {
		l.swsb, l.log2Size, l.flag = bitRange(17, 8), bitRange(20, 18), bitRange(23, 21)
		l.channel, l.channelShift, l.predicate = bitRange(25, 24), 3, bitRange(27, 26)
	} else {
		l.swsb, l.log2Size, l.flag = bitRange(15, 8), bitRange(18, 16), bitRange(23, 22)
		l.channel, l.channelShift, l.predicate = bitRange(21, 19), 2, bitRange(27, 24)
	}
	return l
}

// register returns the 14 bits that name a register and its subregister, in the 16 that start at base.
func (b layoutBuilder) register(base uint8) operandLayout {
	return operandLayout{
		isGeneral: bit(base + 2),
		sub:       bitRange(base+7, base+3),
		subShift:  uint8(bitOf(b.wideRegisters())),
		register:  bitRange(base+15, base+8),
	}
}

// Where the 16 bits of each operand start.
const (
	dstBase  = 48
	src0Base = 64
	src1Base = 96
	src2Base = 112
)

// alu returns the header of an instruction that computes a destination.
func (b layoutBuilder) alu() *layout {
	l := b.header()
	l.hasDst, l.saturate, l.condition = true, bit(34), bitRange(95, 92)
	l.setOption(atomic, 32)
	if !b.wideRegisters() {
		l.setOption(accWrEn, 33)
	}
	return l
}

var (
	functionBits = [...]span{{95, 92}}
	branchBits   = [...]span{{33, 33}}
	branchNames  = [...]string{"", "b"}
)

func (b layoutBuilder) sync() *layout {
	names := []string{0: "nop", 2: "allrd", 3: "allwr", 14: "bar", 15: "host"}
	if b.p >= XeHPC {
		names[13] = "fence"
	}
	if b.p >= Xe2 {
		names[12] = "flush"
	}
	base := b.header()
	base.setOption(atomic, 32)
	base.dropExecution()
	base.function, base.functions = functionBits[:], names
	base.ones.or(bit(48), 1) // the stride of the destination that it does not have
	base.accept(commonTypes, 1<<typeUD)

	variant := func(registers registerRule, takesImmediate bool) *layout {
		l, src := *base, b.register(src0Base)
		src.typ, src.registers = bitRange(43, 40), registers
		if b.wideRegisters() {
			src.subLow = bit(87)
		}
		if takesImmediate {
			src.isImmediate, src.immediateAt, src.immediateBits = bit(46), 96, 32
		}
		l.operands = []operandLayout{src}
		return &l
	}
	plain, tokens := variant(nullOnly, false), variant(nullOnly, true)
	base.byFunction = []*layout{0: plain, 2: tokens, 3: tokens, 12: plain, 13: plain, 14: plain, 15: plain}
	if b.p >= XeHPC {
		base.byFunction[syncBar] = variant(flagOrNull, true)
	}
	return base
}

const syncBar = 14

func (b layoutBuilder) branch(f form) *layout {
	l := b.header()
	l.setOption(atomic, 32)
	l.accept(1<<typeD, 1<<typeD)

	jip := b.register(src0Base)
	jip.isImmediate, jip.immediateAt, jip.immediateBits = bit(46), 96, 32
	jip.fixedType, jip.isTarget = typeD, true
	link := b.register(dstBase)
	link.fixedType = typeD
	if b.manyRegisters() {
		link.registerHigh, jip.registerHigh = bit(44), bit(45)
	}
	uip := operandLayout{
		isImmediate: bit(47), immediateAt: 64, immediateBits: 32, fixedType: typeD, isTarget: true, registers: noRegister,
	}

	switch f {
	case jmpiForm:
		l.dropExecution()
	case brcForm:
		jip.registers = generalOnly
	case retForm:
		jip.isImmediate, jip.isTarget = field{}, false
	case jumpForm, forkForm, controlledForkForm:
		jip.registers = noRegister
	}
	switch f {
	case callForm:
		l.hasDst, l.operands = true, []operandLayout{link, jip}
	case forkForm, controlledForkForm, brcForm:
		l.operands = []operandLayout{jip, uip}
	default:
		l.operands = []operandLayout{jip}
	}
	if f == controlledForkForm {
		l.function, l.functions, l.bare = branchBits[:], branchNames[:], true
	}
	return l
}

// Shared functions by code. XeHPG gave three codes new meanings, and Xe2 and Xe3p dropped the older data ports.
var (
	earlySharedFunctions = [...]string{
		"null", "", "smpl", "gtwy", "dc2", "rc", "urb", "ts", "vme", "dcro", "dc0", "pixi", "dc1", "cre",
	}
	sharedFunctions = [...]string{
		"null", "ugml", "smpl", "gtwy", "dc2", "rc", "urb", "btd", "rta", "dcro", "dc0", "pixi", "dc1", "tgm", "slm", "ugm",
	}
	lateSharedFunctions = [...]string{
		"null", "", "smpl", "gtwy", "", "rc", "urb", "btd", "rta", "", "dc0", "", "", "tgm", "slm", "ugm",
	}
)

// send returns the header and registers of a send. Its descriptors are in send.go.
func (b layoutBuilder) send(f form) *layout {
	l := b.header()
	l.hasDst, l.class, l.function = true, sendClass, functionBits[:]
	switch {
	case b.p < XeHPG:
		l.functions = earlySharedFunctions[:]
	case b.p < Xe3p:
		l.functions = sharedFunctions[:]
		if b.p >= Xe2 {
			l.functions = slices.Clone(l.functions)
			l.functions[message.DCRO] = ""
		}
	default:
		l.functions = lateSharedFunctions[:]
	}
	l.operands = []operandLayout{b.register(dstBase), b.register(src0Base), b.register(src1Base)}
	if f == sendForm {
		l.setOption(endOfThread, 34)
		if b.p < Xe3 {
			l.setOption(atomic, 32)
		}
		if b.p < XeHPC {
			l.setOption(serialize, 33)
		}
		return l
	}
	l.setOption(endOfThread, 32)
	l.operands[0].isGeneral = bit(33)
	if f == sendgxForm {
		for i := range l.operands {
			o := &l.operands[i]
			o.registerHigh, o.isGeneral = o.isGeneral, field{}
		}
	}
	return l
}
