package fatbin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
)

// GenericIR names the member that the driver rebuilds from when no other serves a device.
const GenericIR = "generic_ir"

// The ELF types and section types of OpenCL's container that the driver unpacks.
const (
	typeObjects    elf.Type = 0xff02
	typeExecutable elf.Type = 0xff04

	sectionOptions     elf.SectionType = 0xff000006
	sectionDeviceDebug elf.SectionType = 0xff000008
)

// The sections of OpenCL's container that hold a program other than SPIR-V.
const (
	SectionLLVM         elf.SectionType = 0xff000003
	SectionDeviceBinary elf.SectionType = 0xff000005
)

// IR is what the driver needs to rebuild a program.
type IR struct {
	Module  []byte // SPIR-V, or rarely LLVM bitcode or PISA; empty if there is nothing to rebuild from
	Options []byte // the build options
	PISA    bool   // the module is in a PISA section, and so is compiled as that, whatever it holds

	// Specialisation constants: 32-bit ids, and a 64-bit value for each.
	ConstantIDs, ConstantValues []byte
}

// IsSPIRV reports whether data starts like a SPIR-V module, of either byte order.
func IsSPIRV(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\x03\x02\x23\x07")) || bytes.HasPrefix(data, []byte("\x07\x23\x02\x03"))
}

// SameProgram reports whether two IRs have the same module and specialisation constants.
func (ir IR) SameProgram(other IR) bool {
	return bytes.Equal(ir.Module, other.Module) &&
		bytes.Equal(ir.ConstantIDs, other.ConstantIDs) && bytes.Equal(ir.ConstantValues, other.ConstantValues)
}

// Wrap returns the content of a generic_ir member for a SPIR-V module: ocloc's OpenCL ELF file, byte
// for byte. The driver refuses specialisation constants in that, so with them it is a zebin that
// has no code and fits no device.
func (ir IR) Wrap() ([]byte, error) {
	e, err := ir.Entry()
	return slices.Concat(e.Data, slices.Concat(e.More...)), err
}

// Entry returns what Wrap does as a member to write, which borrows the module.
func (ir IR) Entry() (Entry, error) {
	// A module can be megabytes long. Only its last few bytes, which decide the padding, are encoded;
	// the section table, which comes before them, is then told about the rest.
	bulk := len(ir.Module) &^ (alignment - 1)
	f := ir.container(ir.Module[bulk:])
	data, err := elfenc.Encode(f)
	if err != nil {
		return Entry{}, err
	}
	const offsetField, sizeField = 24, 32
	grow := func(section, field int) {
		word := data[int(f.SectionsOffset)+section*elfobj.SizesOf(f.Class).Section+field:]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)+uint64(bulk))
	}
	grow(1, sizeField)
	for i := 2; i < len(f.Sections); i++ {
		grow(i, offsetField)
	}
	at := f.Sections[1].Offset
	return Entry{Name: GenericIR, Data: data[:at], More: [][]byte{ir.Module[:bulk], data[at:]}}, nil
}

// container returns the ELF file around a module, which is its first section.
func (ir IR) container(module []byte) *elfobj.File {
	f := elfobj.New(elf.ELFCLASS64, typeObjects, elf.EM_NONE)
	f.SegmentSize = uint16(elfobj.SizesOf(f.Class).Segment)
	f.SectionTable.Order = -1
	add := func(name string, sectionType elf.SectionType, data []byte) {
		f.Add(elfobj.Section{Name: name, Type: sectionType, Align: alignment, Data: data})
	}
	if len(ir.ConstantIDs) == 0 {
		add("SPIRV Object", zebin.SectionSPIRV, module)
		add("BuildOptions", sectionOptions, ir.Options)
	} else {
		f.Type, f.Machine = elf.ET_REL, zebin.Machine
		add(".spv", zebin.SectionSPIRV, module)
		add(zebin.BuildOptions, zebin.SectionMisc, ir.Options)
		add(zebin.SpecConstantIDs, zebin.SectionMisc, ir.ConstantIDs)
		add(zebin.SpecConstantValues, zebin.SectionMisc, ir.ConstantValues)
	}
	// ocloc puts the table's own name first, and rounds the file up to the alignment.
	names := &f.Sections[f.NamesIndex]
	names.Align, names.Data = alignment, []byte("\x00"+names.Name+"\x00")
	for _, s := range f.Sections[1:f.NamesIndex] {
		names.Data = append(append(names.Data, s.Name...), 0)
	}
	f.Trailer = make([]byte, elfobj.AlignUp(len(names.Data), alignment)-len(names.Data))
	return f
}

// ZebinIR returns what the driver would rebuild a zebin from: the last of its SPIR-V and PISA sections.
func ZebinIR(f *zebin.File) IR {
	ir := IR{
		Options:        f.Misc(zebin.BuildOptions),
		ConstantIDs:    f.Misc(zebin.SpecConstantIDs),
		ConstantValues: f.Misc(zebin.SpecConstantValues),
	}
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Type == zebin.SectionSPIRV || s.Type == zebin.SectionPISA {
			ir.Module, ir.PISA = s.Data, s.Type == zebin.SectionPISA && len(s.Data) > 0
		}
	}
	return ir
}

// wrappedIR reads an OpenCL ELF file. The driver ignores a device binary there, even one that fits.
func wrappedIR(f *elfobj.File) (ir IR, err error) {
	for i := range f.Sections {
		switch s := &f.Sections[i]; s.Type {
		case zebin.SectionSPIRV, SectionLLVM:
			ir.Module = s.Data
		case sectionOptions:
			ir.Options = s.Data
		case SectionDeviceBinary, sectionDeviceDebug, elf.SHT_STRTAB, elf.SHT_NULL:
		default:
			return IR{}, fmt.Errorf("the driver refuses section %.80q, of type %#x, in an OpenCL ELF file", s.Name, uint32(s.Type))
		}
	}
	return ir, nil
}
