package input

import (
	"bytes"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/zebin"
)

// Kind is the format of a file, or of an image inside one.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota
	Zebin
	FatBinary
	OpenCLELF
	PatchToken
	SPIRV
	Bitcode
	Host
)

var kindNames = [...]string{
	"file of no known format", "zebin", "fat binary", "OpenCL ELF file", "patch-token binary",
	"SPIR-V module", "LLVM bitcode module", "host file",
}

// String names the kind for a message.
func (k Kind) String() string { return kindNames[k] }

// The range of ELF types that OpenCL's containers have.
const firstOpenCLType, lastOpenCLType = 0xff01, 0xff05

// KindOf recognises data by its content.
func KindOf(data []byte) Kind {
	has := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	header, notELF := elfdec.Header(data)
	switch {
	case notELF == nil && firstOpenCLType <= header.Type && header.Type <= lastOpenCLType:
		return OpenCLELF
	case zebin.Is(data):
		return Zebin
	case has("!<arch>\n"):
		return FatBinary
	case has("CTNI"):
		return PatchToken
	case has("\x03\x02\x23\x07"), has("\x07\x23\x02\x03"):
		return SPIRV
	case has("BC\xc0\xde"):
		return Bitcode
	case notELF == nil, has("MZ"), has("\x10\xff\x10\xad"):
		return Host
	}
	return Unknown
}
