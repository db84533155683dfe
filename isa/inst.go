package isa

import "github.com/gocloc/gocloc/isa/message"

// inst is an instruction as its text states it. The decoder and the parser each make one; the encoder and the
// printer each take one. Only the encoder judges whether it is valid.
type inst struct {
	op     *opcode
	layout *layout // the opcode's, or that of its function

	function  uint8 // what follows the mnemonic's dot, as encoded
	log2Size  uint8 // of the execution size
	channel   uint8 // the first channel: the 16 of M16
	predicate uint8 // as encoded; 0 for none
	flag      uint8 // twice the flag register, plus its subregister
	condition condition
	inverted  bool // the predicate has a ~
	noMask    bool
	saturate  bool
	options   optionSet
	swsb      swsb

	count    uint8 // of operands
	operands [maxOperands]operand
	send     message.Send // the descriptors and lengths of a send
}

const maxOperands = 6

type operandKind uint8

const (
	architecture operandKind = iota // so that the zero operand is null
	general
	indirect
	immediate
)

// operand is a destination, a source or a branch target.
type operand struct {
	// value is an immediate's bits, sign-extended for a signed type; a target's distance in bytes; or the
	// offset of an indirect operand.
	value int64
	// register is a general register's number, the register field of an architecture register, or the
	// subregister that holds an indirect operand's address.
	register uint16
	// sub is the subregister in elements, or the math macro register.
	sub      uint16
	kind     operandKind
	typ      dataType
	modifier uint8
	region
}

func (o *operand) isNull() bool { return o.kind == architecture && o.register == nullRegister }

// Source modifiers, as encoded.
const (
	absolute = 1 << iota
	negated
)

// noMacroRegister is the math macro register that is written .nomme. Those below it are .mme0 to .mme7.
const noMacroRegister = 8

// region is <vertical;width,horizontal>. Strides are codes for strideOf, and the width is its log2.
type region struct{ vertical, width, horizontal uint8 }

const (
	maxVertical   = 6
	maxHorizontal = 3
	maxWidth      = 4
	// perChannel stands for the vertical stride of <width,horizontal>, where each row has its own address.
	perChannel = 15
)

func strideOf(code uint8) uint { return 1 << code >> 1 }

// condition is a condition modifier, as most instructions encode it.
type condition uint8

const (
	noCondition condition = 0
	equal       condition = 1
	greater     condition = 3
	less        condition = 5
	earlyOut    condition = 16 // implied by the math macros, and never encoded
)

var conditionNames = [...]string{1: "eq", "ne", "gt", "ge", "lt", "le", 8: "ov", "un", earlyOut: "eo"}

// bfnConditions are the conditions that bfn has room for, by code.
var bfnConditions = [4]condition{noCondition, equal, greater, less}

// Predicate controls by code, as they follow the flag register. Codes 0 and 1, none and one bit a channel, have no name.
var (
	groupPredicates = [...]string{
		2: "anyv", "allv", "any2h", "all2h", "any4h", "all4h", "any8h", "all8h", "any16h", "all16h", "any32h", "all32h",
	}
	wholePredicates = [...]string{2: "any", "all"}
)

const plainPredicate = 1

func predicateNames(p Platform) []string {
	if p >= XeHPC {
		return wholePredicates[:]
	}
	return groupPredicates[:]
}

// option is one of the words in braces. They are printed in this order.
type option uint8

const (
	accWrEn option = iota
	atomic
	breakpoint
	compacted
	endOfThread
	serialize
	exBSO
	cps
	forward
	optionCount
)

var optionNames = [optionCount]string{
	"AccWrEn", "Atomic", "Breakpoint", "Compacted", "EOT", "Serialize", "ExBSO", "CPS", "Fwd",
}

// optionSet has a bit for each option.
type optionSet uint16

func (s optionSet) has(o option) bool { return s>>o&1 != 0 }

func (s *optionSet) addIf(o option, on bool) { *s |= optionSet(bitOf(on)) << o }

// part names a piece of an instruction's line, so that the parser can point at what the encoder refused.
type part uint8

const (
	atMnemonic part = iota
	atPredicate
	atExecution
	atCondition
	atOptions
	atExDesc
	atDesc
	atOperand // plus the operand's index
	partCount = atOperand + maxOperands
)

// fault is why an instruction has no encoding. The zero fault is success.
type fault struct {
	part    part
	problem string
}
