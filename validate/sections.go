package validate

import (
	"debug/elf"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/zebin"
)

const (
	oldConstData = ".data.global_const" // taken for zebin.ConstData
	gtpinPrefix  = ".gtpin_info."
)

// checkSections checks the type and name of each section, and sizes the segments.
func (im *image) checkSections() {
	f := im.file
	single := map[string]*elfobj.Section{}
	for i := range f.Sections {
		s := &f.Sections[i]
		role := im.roleOf(i)
		if role == "" {
			continue
		}
		if single[role] != nil {
			im.refuse(im.sectionPlace(i), "a zebin has at most one %s section, and section %d is another", role, i)
		} else {
			single[role] = s
		}
	}
	im.globals = newSegment(single[zebin.GlobalData], single[zebin.GlobalZeros])
	im.constants = newSegment(single[zebin.ConstData], single[zebin.ConstZeros])
	im.strings = newSegment(single[zebin.ConstStrings], nil)
	for _, name := range [...]string{zebin.GlobalZeros, zebin.ConstZeros} {
		im.checkZeros(single[name])
	}
}

// roleOf returns the role of a section if a zebin may have only one such, and reports a section that
// the driver has no use for.
func (im *image) roleOf(index int) string {
	s := &im.file.Sections[index]
	switch s.Type {
	case elf.SHT_PROGBITS:
		switch {
		case strings.HasPrefix(s.Name, zebin.TextPrefix), strings.HasPrefix(s.Name, zebin.DebugPrefix):
		case s.Name == zebin.Text && len(s.Data) == 0:
		case s.Name == zebin.Text, s.Name == zebin.ConstData, s.Name == zebin.GlobalData, s.Name == zebin.ConstStrings:
			return s.Name
		case s.Name == oldConstData:
			im.warn(im.sectionPlace(index), "the driver takes this for a misspelling of %s", zebin.ConstData)
			return zebin.ConstData
		default:
			im.refuse(im.sectionPlace(index), "the driver takes PROGBITS sections only under the names %s, %s*, %s, %s, %s and %s*",
				zebin.Text, zebin.TextPrefix, zebin.ConstData, zebin.ConstStrings, zebin.GlobalData, zebin.DebugPrefix)
		}
	case elf.SHT_NOBITS:
		if s.Name == zebin.GlobalZeros || s.Name == zebin.ConstZeros {
			return s.Name
		}
		im.ignored(index, "NOBITS")
	case elf.SHT_NOTE:
		if s.Name == zebin.CompatNotes {
			return s.Name
		}
		if s.Name != zebin.MetricsNotes { // the compiler always writes that one
			im.ignored(index, "NOTE")
		}
	case zebin.SectionMisc:
		if s.Name == zebin.SpecConstantIDs || s.Name == zebin.SpecConstantValues {
			return s.Name
		}
		if s.Name != zebin.BuildOptions {
			im.ignored(index, "miscellaneous")
		}
	case zebin.SectionGTPin:
		if !strings.HasPrefix(s.Name, gtpinPrefix) {
			im.ignored(index, "GTPin")
		}
	case zebin.SectionZeInfo:
		return zebin.ZeInfoName
	case elf.SHT_SYMTAB:
		return "symbol table"
	case zebin.SectionSPIRV:
		return "SPIR-V"
	case zebin.SectionPISA:
		return "PISA"
	case elf.SHT_NULL, elf.SHT_STRTAB, zebin.SectionVISAAsm:
	default:
		if !s.IsRelocations() {
			im.refuse(im.sectionPlace(index), "the driver takes no section of type %#x", uint32(s.Type))
		}
	}
	return ""
}

func (im *image) ignored(index int, kind string) {
	im.warn(im.sectionPlace(index), "the driver ignores a %s section of this name", kind)
}

// newSegment lays out a data section and the zeros after it. Either may be nil.
func newSegment(data, zeros *elfobj.Section) (s segment) {
	if data != nil {
		s.data = uint64(len(data.Data))
	}
	if zeros != nil {
		if s.zeros = zeros.Size; zeros.Align != 0 {
			s.data = (s.data + zeros.Align - 1) &^ (zeros.Align - 1) // the driver's sum, even for no power of two
		}
	}
	return s
}

// maxSegment is the most that the driver allocates in one piece.
const maxSegment = 1 << 32

func (im *image) checkZeros(s *elfobj.Section) {
	switch {
	case s == nil:
	case s.Size > maxSegment || s.Align > maxSegment:
		im.refuse(inSection(s.Name), "the driver cannot allocate %d bytes aligned to %d", s.Size, s.Align)
	case s.Align&(s.Align-1) != 0:
		im.flaw(inSection(s.Name), "its alignment, %d, is no power of two, so the driver misplaces it", s.Align)
	case s.Size == 0:
		im.warn(inSection(s.Name), `its size is 0; "ocloc asm" loses the size of such a section`)
	}
}

// checkIR checks what the driver would rebuild from.
func (im *image) checkIR() {
	f := im.file
	im.ir = fatbin.ZebinIR(f)
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Type == zebin.SectionSPIRV && len(s.Data) > 0 && !fatbin.IsSPIRV(s.Data) {
			im.warn(im.sectionPlace(i), "it does not hold SPIR-V, so the driver cannot rebuild the program from it")
		}
	}

	const idSize, valueSize = 4, 8
	switch ids, values := len(im.ir.ConstantIDs), len(im.ir.ConstantValues); {
	case ids%idSize != 0:
		im.warn(inSection(zebin.SpecConstantIDs), "its %d bytes are no whole number of %d-byte ids", ids, idSize)
	case values%valueSize != 0:
		im.warn(inSection(zebin.SpecConstantValues), "its %d bytes are no whole number of %d-byte values", values, valueSize)
	case ids/idSize != values/valueSize:
		im.warn(inSection(zebin.SpecConstantIDs), "there are %d ids and %d values of specialisation constants, so a rebuild uses none", ids/idSize, values/valueSize)
	}
}
