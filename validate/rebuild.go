package validate

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
)

// A module is as much of some IR as tells whether a device can compile it. Only SPIR-V is looked into.
type module struct {
	damage  string // what is wrong with it, if anything
	fatal   bool   // the compiler fails on that; otherwise it builds a program that lacks kernels
	kernels []string

	doubles, images bool
	narrow          bool   // pointers have 32 bits
	subGroupOf8     bool   // some kernel requires that size
	groupItems      uint64 // the largest work-group that a kernel requires
}

// The SPIR-V opcodes and operands that matter here.
const (
	opMemoryModel   = 14
	opEntryPoint    = 15
	opExecutionMode = 16
	opTypeFloat     = 22
	opTypeVector    = 23
	opTypeImage     = 25
	opFunction      = 54
	opFunctionEnd   = 56
	opReturn        = 253

	physical32       = 1
	modeLocalSize    = 17
	modeSubgroupSize = 35
)

// An instruction is the words of one SPIR-V instruction.
type instruction struct {
	data  []byte
	order binary.ByteOrder
}

// word returns a word of the instruction, or 0 past its end.
func (in instruction) word(i int) uint32 {
	if 4*i >= len(in.data) {
		return 0
	}
	return in.order.Uint32(in.data[4*i:])
}

func readModule(data []byte) *module {
	const headerSize = 20
	switch {
	case bytes.HasPrefix(data, []byte("BC\xc0\xde")):
		return &module{}
	case !fatbin.IsSPIRV(data) || len(data) == 4:
		return &module{damage: "it is neither SPIR-V nor LLVM bitcode", fatal: true}
	}
	in := instruction{order: binary.LittleEndian}
	if data[0] != 3 {
		in.order = binary.BigEndian
	}
	m := &module{}
	doubleTypes := map[uint32]bool{}
	at, functions, inFunction, opcode := headerSize, 0, false, uint16(0)
	for ; at+4 <= len(data); at += len(in.data) {
		first := in.order.Uint32(data[at:])
		size := 4 * int(first>>16)
		if size == 0 || size > len(data)-at {
			break
		}
		in.data = data[at : at+size]
		switch opcode = uint16(first); {
		case opcode == opFunction:
			functions, inFunction = functions+1, true
		case opcode == opFunctionEnd:
			inFunction = false
		case inFunction: // the first operand is the type of the result
			m.doubles = m.doubles || len(doubleTypes) > 0 && doubleTypes[in.word(1)]
		case opcode == opTypeFloat && in.word(2) == 64, opcode == opTypeVector && doubleTypes[in.word(2)]:
			doubleTypes[in.word(1)] = true
		default:
			m.declare(opcode, in)
		}
	}
	// The compiler stops at the damage without a word, unless that leaves a function unfinished.
	rest := bytes.TrimRight(data[min(at, len(data)):], "\x00")
	if inFunction || len(rest) > 0 || at == headerSize || functions == 0 && len(m.kernels) > 0 {
		m.damage = fmt.Sprintf("the SPIR-V is damaged or cut short at offset %d", min(at, len(data)))
		m.fatal = inFunction && opcode != opReturn
	}
	return m
}

func (m *module) declare(opcode uint16, in instruction) {
	switch {
	case opcode == opMemoryModel:
		m.narrow = in.word(1) == physical32
	case opcode == opEntryPoint && len(in.data) > 12:
		name, _, _ := bytes.Cut(in.data[12:], []byte{0})
		m.kernels = append(m.kernels, text(string(name)))
	case opcode == opTypeImage:
		m.images = true
	case opcode == opExecutionMode && in.word(2) == modeSubgroupSize:
		m.subGroupOf8 = m.subGroupOf8 || in.word(3) == 8
	case opcode == opExecutionMode && in.word(2) == modeLocalSize:
		m.groupItems = max(m.groupItems, uint64(uint16(in.word(3)))*uint64(uint16(in.word(4)))*uint64(uint16(in.word(5))))
	}
}

// obstacle returns what keeps the driver from rebuilding a sound module for a device, or "". It knows
// what the device lacks, not every reason for which a compiler can fail.
func (s *source) obstacle(m *module, d device.Device, api API) string {
	l, known := limitsOf(d)
	option := func(flag string) bool { return bytes.Contains(s.ir.Options, []byte(flag)) }
	emulated := d.Platform == "dg2" && option("-fp64-gen-emu")
	switch {
	case !known:
		return ""
	case m.doubles && !l.doubles && !emulated && !option("-poison-unsupported-fp64-kernels"):
		return fmt.Sprintf("it uses doubles, which %v lacks", d)
	case m.images && !l.images:
		return fmt.Sprintf("it uses images, which %v lacks", d)
	case m.subGroupOf8 && !l.simd8:
		return fmt.Sprintf("it requires sub-groups of 8, which %v lacks", d)
	case m.narrow && l.stateless:
		return fmt.Sprintf("it has 32-bit pointers, which the compiler cannot build for %v", d)
	case option("-512-GRF-per-thread") && d.ISA != "Xe3p":
		return fmt.Sprintf("its options ask for 512 registers, which %v lacks", d)
	case m.groupItems > uint64(l.groupSize) && api == LevelZero:
		return fmt.Sprintf("it requires work-groups of %d items, and %v allows %d", m.groupItems, d, l.groupSize)
	}
	if twin := s.twin; twin != nil {
		for i := range twin.info.Kernels {
			if size := int(twin.info.Kernels[i].Env.SLMSize); size > l.slm && size <= maxSLM(twin) {
				return fmt.Sprintf("it needs %d bytes of shared local memory, and %v has %d", size, d, l.slm)
			}
		}
	}
	return ""
}

// maxSLM is the most shared local memory that an image can truthfully claim.
func maxSLM(im *image) int {
	l, _ := limitsOf(im.device)
	return l.slm
}
