package isa

import "slices"

// ability is something that only some operations allow.
type ability uint8

const (
	pred    ability = 1 << iota // a predicate
	cond                        // a condition modifier
	sat                         // saturation
	mods                        // source modifiers
	bitwise                     // negation is written ~
	fromTop                     // the target counts from the start of the section, not from the instruction

	arithmetic = pred | cond | sat | mods
	logic      = pred | cond | mods | bitwise
)

type opcodeRow struct {
	name string
	code uint8
	form form
	can  ability
	era  era
}

// The opcodes that the codec has to know.
const (
	illegalCode = 0x00
	syncCode    = 0x01
	nopCode     = 0x60
	jmpiCode    = 0x20
	movCode     = 0x61
)

var opcodeRows = [...]opcodeRow{
	{"illegal", illegalCode, illegalForm, 0, era{}},
	{"sync", syncCode, syncForm, 0, era{}},

	{"jmpi", jmpiCode, jmpiForm, pred, era{}},
	{"brd", 0x21, brdForm, pred, era{until: Xe2}},
	{"if", 0x22, controlledForkForm, pred, era{}},
	{"brc", 0x23, brcForm, pred, era{until: Xe2}},
	{"else", 0x24, controlledForkForm, 0, era{}},
	{"endif", 0x25, jumpForm, 0, era{}},
	{"while", 0x27, jumpForm, pred, era{}},
	{"break", 0x28, forkForm, pred, era{}},
	{"cont", 0x29, forkForm, pred, era{}},
	{"halt", 0x2A, forkForm, pred, era{}},
	{"calla", 0x2B, callForm, pred | fromTop, era{}},
	{"call", 0x2C, callForm, pred, era{}},
	{"ret", 0x2D, retForm, pred, era{}},
	{"goto", 0x2E, controlledForkForm, pred, era{}},
	{"join", 0x2F, jumpForm, pred, era{}},

	{"send", 0x31, sendForm, pred, era{}},
	{"sendc", 0x32, sendForm, pred, era{}},
	{"sendg", 0x33, sendgForm, pred, era{since: Xe3p}},
	{"sendgc", 0x34, sendgForm, pred, era{since: Xe3p}},
	{"sendgx", 0x35, sendgxForm, pred, era{since: Xe3p}},
	{"sendgxc", 0x36, sendgxForm, pred, era{since: Xe3p}},
	{"math", 0x38, mathForm, pred | sat | mods, era{}},
	{"lfsr", 0x39, lfsrForm, pred, era{since: Xe3p}},

	{"add", 0x40, binaryForm, arithmetic, era{}},
	{"mul", 0x41, binaryForm, arithmetic, era{}},
	{"avg", 0x42, binaryForm, arithmetic, era{}},
	{"frc", 0x43, unaryForm, pred | cond | mods, era{}},
	{"rndu", 0x44, unaryForm, arithmetic, era{}},
	{"rndd", 0x45, unaryForm, arithmetic, era{}},
	{"rnde", 0x46, unaryForm, arithmetic, era{}},
	{"rndz", 0x47, unaryForm, arithmetic, era{}},
	{"mac", 0x48, binaryForm, arithmetic, era{until: Xe3}},
	{"mach", 0x49, binaryForm, pred | mods, era{until: Xe3}},
	{"lzd", 0x4A, unaryForm, pred | cond | mods, era{until: XeHPC}},
	{"lzd", 0x4A, unaryForm, pred | cond, era{since: Xe2}},
	{"fbh", 0x4B, unaryForm, pred, era{}},
	{"fbl", 0x4C, unaryForm, pred, era{}},
	{"cbit", 0x4D, unaryForm, pred, era{}},
	{"addc", 0x4E, binaryForm, pred | cond, era{}},
	{"subb", 0x4F, binaryForm, pred | cond | sat, era{}},

	{"shfl", 0x50, shflForm, pred, era{since: Xe3p}},
	{"add3", 0x52, ternaryForm, arithmetic, era{since: XeHP}},
	{"macl", 0x53, binaryForm, pred | mods, era{XeHPC, Xe3}},
	{"srnd", 0x54, binaryForm, sat, era{XeHPC, XeHPC}},
	{"srnd", 0x54, binaryForm, 0, era{Xe2, Xe2}},
	{"srnd", 0x54, binaryForm, sat, era{since: Xe3}},
	{"dnscl", 0x55, dnsclForm, pred | sat, era{since: Xe3p}},
	{"dp4a", 0x58, ternaryForm, pred | cond | sat, era{}},
	{"dpas", 0x59, dpasForm, 0, era{XeHP, Xe3}},
	{"dpas", 0x59, dpasForm, pred, era{since: Xe3p}},
	{"dpasw", 0x5A, dpasForm, 0, era{XeHP, XeHPG}},
	{"mad", 0x5B, ternaryForm, arithmetic, era{}},
	{"bdpas", 0x5C, bdpasForm, pred, era{since: Xe3p}},
	{"madm", 0x5D, madmForm, pred | mods, era{since: XeHP}},
	{"mullh", 0x5F, binaryForm, pred | mods, era{since: Xe3p}},

	{"nop", nopCode, nopForm, 0, era{}},
	{"mov", movCode, unaryForm, arithmetic, era{}},
	{"sel", 0x62, binaryForm, arithmetic, era{}},
	{"movi", 0x63, binaryForm, pred | sat | mods, era{}},
	{"not", 0x64, unaryForm, logic, era{}},
	{"and", 0x65, binaryForm, logic, era{}},
	{"or", 0x66, binaryForm, logic, era{}},
	{"xor", 0x67, binaryForm, logic, era{}},
	{"shr", 0x68, binaryForm, arithmetic, era{}},
	{"shl", 0x69, binaryForm, arithmetic, era{}},
	{"bfn", 0x6B, bfnForm, pred | cond, era{since: XeHP}},
	{"asr", 0x6C, binaryForm, arithmetic, era{}},
	{"ror", 0x6E, binaryForm, pred | cond, era{}},
	{"rol", 0x6F, binaryForm, pred | cond, era{}},

	{"cmp", 0x70, binaryForm, pred | cond | mods, era{}},
	{"cmpn", 0x71, binaryForm, pred | cond | mods, era{}},
	{"csel", 0x72, ternaryForm, cond | sat | mods, era{}},
	{"bfrev", 0x77, unaryForm, pred, era{}},
	{"bfe", 0x78, ternaryForm, pred, era{}},
	{"bfi1", 0x79, binaryForm, pred, era{}},
	{"bfi2", 0x7A, ternaryForm, pred, era{}},
}

// operandSet has a bit for each operand, the destination first, and one for whichever source is an immediate.
type operandSet uint8

const (
	dstOperand operandSet = 1 << iota
	src0Operand
	src1Operand
	src2Operand
	immOperand operandSet = 1 << maxOperands

	everyRegister = dstOperand | src0Operand | src1Operand | src2Operand
)

// typeRule changes the types that some operations take, from those that their layout gives them.
type typeRule struct {
	mnemonics   []string
	era         era
	operands    operandSet
	add, remove typeSet
}

const anyType = ^typeSet(0)

var typeRules = [...]typeRule{
	{[]string{"mov"}, era{since: XeHP}, everyRegister, 1 << typeBF, 0},
	{[]string{"mov"}, era{since: XeHPC}, everyRegister, 1<<typeBF8 | 1<<typeTF32, 0},
	{[]string{"mov"}, era{since: Xe3}, everyRegister, 1 << typeHF8, 0},
	{[]string{"add", "mul", "mac", "sel", "cmp"}, era{since: XeHP}, everyRegister, 1 << typeBF, 0},
	{[]string{"cmpn"}, era{since: Xe3p}, everyRegister, 1 << typeBF, 0},
	{[]string{"mad"}, era{since: XeHP}, everyRegister | immOperand, 1 << typeBF, 0},
	{[]string{"csel"}, era{since: Xe3p}, everyRegister | immOperand, 1 << typeBF, 0},
	{[]string{"macl"}, era{}, everyRegister | immOperand, dwordTypes, anyType},
	{[]string{"srnd"}, era{until: Xe3}, dstOperand, 1<<typeBF8 | 1<<typeHF, anyType},
	{[]string{"srnd"}, era{}, src1Operand, 1<<typeHF | 1<<typeF, anyType},
	{[]string{"srnd"}, era{until: Xe3}, src0Operand, 1<<typeHF | 1<<typeF, anyType},
	{[]string{"srnd"}, era{since: Xe3p}, src1Operand, 1<<typeUB | 1<<typeUW, 0},
	{[]string{"dpas"}, era{since: XeHPC}, src1Operand | src2Operand, 1<<typeBF8 | 1<<typeTF32, 0},
	{[]string{"dpas"}, era{XeHPC, XeHPC}, dstOperand | src0Operand, 1 << typeDF, 0},
	{[]string{"dpas"}, era{since: Xe3}, dstOperand | src0Operand, 1 << typeDF, 0},
	{[]string{"dpas"}, era{since: Xe3}, src1Operand | src2Operand, 1 << typeHF8, 0},
	{[]string{"dpas", "bdpas"}, era{since: Xe3p}, src1Operand | src2Operand, 1 << typeE2M1, 0},
	{[]string{"bdpas"}, era{}, src1Operand | src2Operand, 1<<typeBF8 | 1<<typeHF8, 0},
	{[]string{"bdpas"}, era{}, src1Operand, 1 << typeTF32, 0},
}

// opcode is an operation on one platform.
type opcode struct {
	*opcodeRow
	mnemonic snippet
	layout   *layout
	compact  *compactFamily           // nil if it has no compact form
	types    [maxOperands + 1]typeSet // indexed like an operandSet
}

func (m *model) addOpcodes() {
	if m.platform == 0 {
		return
	}
	var layouts [formCount]*layout
	families := newCompactFamilies(m.platform)
	opcodes := make([]opcode, len(opcodeRows))
	for i := range opcodeRows {
		row := &opcodeRows[i]
		if !row.era.includes(m.platform) {
			continue
		}
		if layouts[row.form] == nil {
			layouts[row.form] = newLayout(m.platform, row.form)
		}
		l := layouts[row.form]
		opcodes[i] = opcode{row, snippetOf(row.name), l, families.of(row.form), l.types}
		opcodes[i].applyTypeRules(m.platform)
		m.opcodes[row.code] = &opcodes[i]
	}
}

func (op *opcode) applyTypeRules(p Platform) {
	for i := range typeRules {
		rule := &typeRules[i]
		if !rule.era.includes(p) || !slices.Contains(rule.mnemonics, op.name) {
			continue
		}
		for n := range op.types {
			if rule.operands>>n&1 != 0 {
				op.types[n] = op.types[n]&^rule.remove | rule.add
			}
		}
	}
}
