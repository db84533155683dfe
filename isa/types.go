package isa

// dataType is the type of an operand.
type dataType uint8

const (
	noType dataType = iota
	typeUB
	typeUW
	typeUD
	typeUQ
	typeB
	typeW
	typeD
	typeQ
	typeBF8
	typeHF
	typeF
	typeDF
	typeHF8
	typeBF
	typeTF32
	typeNF
	typeUV // the three packed vectors exist only as immediates
	typeV
	typeVF
	typeU4 // the types below a byte exist only in dpas
	typeU2
	typeU1
	typeS4
	typeS2
	typeE2M1
	typeCount
)

// notation is how an immediate is written.
type notation uint8

const (
	asHex notation = iota
	asSigned
	asFloat
)

// floatCode is the bit of a type's code that tells floats from integers. Where a source has only three type
// bits, it shares this one with the destination.
const floatCode = 8

// dataTypes describes each type. Bits 5:4 of a code are the precision that dpas stores apart.
var dataTypes = [32]struct {
	name     string
	code     uint8
	log2Bits uint8
	notation notation
}{
	typeUB:   {"ub", 0, 3, asHex},
	typeUW:   {"uw", 1, 4, asHex},
	typeUD:   {"ud", 2, 5, asHex},
	typeUQ:   {"uq", 3, 6, asHex},
	typeB:    {"b", 4, 3, asSigned},
	typeW:    {"w", 5, 4, asSigned},
	typeD:    {"d", 6, 5, asSigned},
	typeQ:    {"q", 7, 6, asSigned},
	typeBF8:  {"bf8", 8, 3, asHex},
	typeHF:   {"hf", 9, 4, asFloat},
	typeF:    {"f", 10, 5, asFloat},
	typeDF:   {"df", 11, 6, asFloat},
	typeHF8:  {"hf8", 12, 3, asHex},
	typeBF:   {"bf", 13, 4, asHex},
	typeTF32: {"tf32", 14, 5, asHex},
	typeNF:   {"nf", 15, 5, asHex},
	typeUV:   {"uv", 0, 5, asHex},
	typeV:    {"v", 4, 5, asHex},
	typeVF:   {"vf", 8, 5, asHex},
	typeU4:   {"u4", 0x10, 2, asHex},
	typeU2:   {"u2", 0x20, 1, asHex},
	typeU1:   {"u1", 0x30, 0, asHex},
	typeS4:   {"s4", 0x14, 2, asHex},
	typeS2:   {"s2", 0x24, 1, asHex},
	typeE2M1: {"e2m1", 0x28, 2, asHex},
}

func (t dataType) code() uint { return uint(dataTypes[t%32].code) }

func (t dataType) log2Bits() uint8 { return dataTypes[t%32].log2Bits & 7 }

func (t dataType) bits() uint8 { return 1 << t.log2Bits() }

func (t dataType) notation() notation { return dataTypes[t%32].notation }

// The types by code. A 32-bit immediate has no use for bytes, so their codes mean packed vectors there.
var (
	registerTypes = [64]dataType{
		typeUB, typeUW, typeUD, typeUQ, typeB, typeW, typeD, typeQ,
		typeBF8, typeHF, typeF, typeDF, typeHF8, typeBF, typeTF32, typeNF,
		0x10: typeU4, 0x20: typeU2, 0x30: typeU1, 0x14: typeS4, 0x24: typeS2, 0x28: typeE2M1,
	}
	immediateTypes = [64]dataType{
		typeUV, typeUW, typeUD, typeUQ, typeV, typeW, typeD, typeQ,
		typeVF, typeHF, typeF, typeDF, 13: typeBF,
	}
)

// typeSet has a bit for each dataType.
type typeSet uint32

func (s typeSet) has(t dataType) bool { return s>>(t%32)&1 != 0 }

const (
	integerTypes typeSet = 1<<typeUB | 1<<typeUW | 1<<typeUD | 1<<typeUQ | 1<<typeB | 1<<typeW | 1<<typeD | 1<<typeQ
	commonTypes  typeSet = integerTypes | 1<<typeHF | 1<<typeF | 1<<typeDF
	wideTypes    typeSet = 1<<typeUQ | 1<<typeQ | 1<<typeDF
	dwordTypes   typeSet = 1<<typeUD | 1<<typeD
	// narrowImmediates fit the 32 bits that an instruction of two sources has for one.
	narrowImmediates typeSet = 1<<typeUW | 1<<typeW | dwordTypes | 1<<typeHF | 1<<typeF | 1<<typeUV | 1<<typeV | 1<<typeVF
	systolicTypes    typeSet = 1<<typeUB | 1<<typeB | 1<<typeU4 | 1<<typeS4 | 1<<typeU2 | 1<<typeS2 | 1<<typeU1 |
		1<<typeHF | 1<<typeBF
)
