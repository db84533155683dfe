package zebin

import (
	"debug/elf"
	"strconv"
)

// RelocationType is the type of a relocation in a zebin.
type RelocationType uint32

// The relocation types.
const (
	RelocNone RelocationType = iota
	RelocAddress
	RelocAddressLow
	RelocAddressHigh
	RelocPerThreadPayloadOffset
	RelocGlobalImmediate
	RelocSend
	RelocAddress16
)

var relocationNames = [...]string{
	"R_ZE_NONE", "R_ZE_SYM_ADDR", "R_ZE_SYM_ADDR_32", "R_ZE_SYM_ADDR_32_HI",
	"R_PER_THREAD_PAYLOAD_OFFSET_32", "R_GLOBAL_IMM_32", "R_SEND", "R_ZE_SYM_ADDR_16",
}

// Known reports whether the format defines the type.
func (t RelocationType) Known() bool { return t <= RelocAddress16 }

// String returns the name of the type, such as "R_ZE_SYM_ADDR_32".
func (t RelocationType) String() string {
	if t.Known() {
		return relocationNames[t]
	}
	return "R_UNKNOWN_" + strconv.FormatUint(uint64(t), 10)
}

// Size returns how many bytes the relocation fills, or 0 if it fills no immediate or data word.
func (t RelocationType) Size(class elf.Class) int {
	switch t {
	case RelocAddress:
		if class == elf.ELFCLASS32 {
			return 4
		}
		return 8
	case RelocAddressLow, RelocAddressHigh, RelocPerThreadPayloadOffset, RelocGlobalImmediate:
		return 4
	case RelocAddress16:
		return 2
	}
	return 0
}
