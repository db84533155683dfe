package input

import (
	"debug/elf"
	"strings"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/fatbin"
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

// The first bytes of formats.
const (
	zstdMagic    = "\x28\xb5\x2f\xfd"
	gzipMagic    = "\x1f\x8b\x08"
	elfMagic     = elf.ELFMAG
	archiveMagic = "!<arch>\n"
	spirvMagic   = "\x03\x02\x23\x07"
	bitcodeMagic = "BC\xc0\xde"
	peMagic      = "MZ"
)

var hostMagics = [...]string{
	peMagic,
	"\x64\x86", "\x64\xaa", "\x00\x00\xff\xff\x02\x00", // COFF objects: x86-64, ARM64, big
	"\xcf\xfa\xed\xfe",                 // Mach-O
	"\x10\xff\x10\xad",                 // LLVM's offload container, and so SYCLBIN
	"__CLANG_OFFLOAD_BUNDLE__", "CCOB", // Clang's bundle, plain and compressed
}

func hasMagic(data []byte, magic string) bool {
	return len(data) >= len(magic) && string(data[:len(magic)]) == magic
}

// KindOf recognises data by its content. An archive of host objects is a Host, and any other a FatBinary.
func KindOf(data []byte) Kind {
	kind := sniff(data)
	switch {
	case kind == FatBinary && isLibrary(data):
		return Host
	case kind == Host && zebin.Is(data):
		return Zebin
	case kind == Zebin && isOpenMPContainer(data):
		return Host
	}
	return kind
}

// isOpenMPContainer recognises the ELF file around OpenMP's images, which can claim the GPU's machine.
func isOpenMPContainer(data []byte) bool {
	if header, _ := elfdec.Header(data); header.Type != elf.ET_DYN && header.Type != elf.ET_NONE {
		return false
	}
	f, err := elfdec.Decode(data)
	return err == nil && f.Section(".note.inteloneompoffload") != nil
}

// sniff tells the kind from the first bytes alone.
func sniff(data []byte) Kind {
	header, notELF := elfdec.Header(data)
	switch {
	case notELF == nil && firstOpenCLType <= header.Type && header.Type <= lastOpenCLType:
		return OpenCLELF
	case notELF == nil && zebin.Is(data[:min(len(data), 64)]):
		return Zebin
	case notELF == nil:
		return Host
	case hasMagic(data, archiveMagic):
		return FatBinary
	case hasMagic(data, "CTNI"):
		return PatchToken
	case hasMagic(data, spirvMagic), hasMagic(data, "\x07\x23\x02\x03"):
		return SPIRV
	case hasMagic(data, bitcodeMagic):
		return Bitcode
	}
	for _, magic := range hostMagics {
		if hasMagic(data, magic) {
			return Host
		}
	}
	return Unknown
}

// isLibrary reports whether an archive has host objects, and nothing that the driver would look at.
func isLibrary(data []byte) bool {
	archive, err := fatbin.Parse(data)
	if err != nil {
		return false
	}
	hasObject := false
	for _, member := range archive.Files() {
		name := member.Name
		isObject := strings.HasSuffix(name, ".o") || strings.HasSuffix(name, ".obj")
		if !isObject && (strings.HasPrefix(name, "64.") || strings.HasPrefix(name, "32.") || strings.HasPrefix(name, "generic_ir")) {
			return false
		}
		switch sniff(member.Data) {
		case Zebin, OpenCLELF, PatchToken:
			return false
		case Host, Bitcode:
			hasObject = true
		}
	}
	return hasObject
}
