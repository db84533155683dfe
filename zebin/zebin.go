// Package zebin reads Intel's GPU ELF files: their target device, code, symbols and relocations.
// The kernels' metadata is in the .ze_info section, which package zeinfo decodes.
package zebin

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
)

// Machine is the ELF machine of Intel's GPUs.
const Machine = elf.EM_INTEL205

// The ELF types that only zebins have. Today's compiler writes elf.ET_REL.
const (
	TypeRelocatable elf.Type = 0xff11
	TypeExecutable  elf.Type = 0xff12
	TypeShared      elf.Type = 0xff13
)

// Section types beyond ELF's own.
const (
	SectionSPIRV   elf.SectionType = 0xff000009
	SectionZeInfo  elf.SectionType = 0xff000011
	SectionGTPin   elf.SectionType = 0xff000012
	SectionVISAAsm elf.SectionType = 0xff000013
	SectionMisc    elf.SectionType = 0xff000014
	SectionPISA    elf.SectionType = 0xff000015
)

// Names of sections, and prefixes of such names.
const (
	Text               = ".text"
	TextPrefix         = ".text."
	ConstData          = ".data.const"
	ConstStrings       = ".data.const.string"
	ConstZeros         = ".bss.const"
	GlobalData         = ".data.global"
	GlobalZeros        = ".bss.global"
	DebugPrefix        = ".debug_"
	ZeInfoName         = ".ze_info"
	CompatNotes        = ".note.intelgt.compat"
	MetricsNotes       = ".note.intelgt.metrics"
	BuildOptions       = ".misc.buildOptions"
	SpecConstantIDs    = ".misc.specConstantsIds"
	SpecConstantValues = ".misc.specConstantsValues"
)

const (
	// PlaceholderKernel is the kernel that the compiler adds to hold a program's functions and symbols.
	PlaceholderKernel = "Intel_Symbol_Table_Void_Program"

	// EntrySymbol marks where a kernel's own code starts, after its prologue.
	EntrySymbol = "_entry"
)

// ErrNotZebin means that the input is no ELF file, or one of another kind.
var ErrNotZebin = errors.New("not a zebin")

// File is a decoded zebin.
type File struct {
	*elfobj.File
	Compat
}

// Is reports whether data is meant as a zebin, even a damaged one: an ELF file with the GPU's machine,
// a zebin's type or a .ze_info section.
func Is(data []byte) bool {
	header, err := elfdec.Header(data)
	if err != nil {
		return false
	}
	if hasZebinHeader(header) {
		return true
	}
	f, err := elfdec.Decode(data)
	return err == nil && hasZeInfo(f)
}

func hasZebinHeader(h elfobj.Header) bool {
	return h.Machine == Machine || TypeRelocatable <= h.Type && h.Type <= TypeShared
}

func hasZeInfo(f *elfobj.File) bool {
	return f.SectionOfType(SectionZeInfo) != nil || f.Section(ZeInfoName) != nil
}

// Open decodes a zebin, which borrows data. Damaged tables give an error that wraps elfdec.ErrDamaged.
// Faulty notes are no error: see Compat.
func Open(data []byte) (*File, error) {
	f, err := elfdec.Decode(data)
	switch {
	case errors.Is(err, elfdec.ErrNotELF):
		return nil, fmt.Errorf("%w: %w", ErrNotZebin, err)
	case err != nil:
		return nil, err
	case !hasZebinHeader(f.Header) && !hasZeInfo(f):
		return nil, fmt.Errorf("%w: it is an ELF file of type %#x for machine %d", ErrNotZebin, uint16(f.Type), f.Machine)
	}
	return FromELF(f), nil
}

// FromELF reads an ELF model as a zebin.
func FromELF(f *elfobj.File) *File { return &File{f, readCompat(f)} }

// ZeInfo returns the text of the .ze_info section, or nil.
func (f *File) ZeInfo() []byte { return f.last(SectionZeInfo, "") }

// SPIRV returns the embedded SPIR-V module, or nil.
func (f *File) SPIRV() []byte { return f.last(SectionSPIRV, "") }

// Misc returns the content of BuildOptions, SpecConstantIDs or SpecConstantValues, or nil.
func (f *File) Misc(name string) []byte { return f.last(SectionMisc, name) }

// last searches from the end, because the driver keeps the last of such sections.
func (f *File) last(sectionType elf.SectionType, name string) []byte {
	for i := len(f.Sections) - 1; i > 0; i-- {
		if s := &f.Sections[i]; s.Type == sectionType && (name == "" || s.Name == name) {
			return s.Data
		}
	}
	return nil
}

// Kernel is a section of code.
type Kernel struct {
	Name    string
	Section int
	Code    []byte
}

// KernelName returns the name of the kernel whose code a section holds, if it holds any.
// Plain .text holds functions, which the driver gives to PlaceholderKernel.
func KernelName(s *elfobj.Section) (name string, isCode bool) {
	if s.Type != elf.SHT_PROGBITS {
		return "", false
	}
	if s.Name == Text {
		return PlaceholderKernel, true
	}
	return strings.CutPrefix(s.Name, TextPrefix)
}

// Kernels returns the sections of code, in order. An empty .text is left out.
func (f *File) Kernels() []Kernel {
	var kernels []Kernel
	for i := 1; i < len(f.Sections); i++ {
		s := &f.Sections[i]
		if name, isCode := KernelName(s); isCode && (len(s.Data) > 0 || s.Name != Text) {
			kernels = append(kernels, Kernel{name, i, s.Data})
		}
	}
	return kernels
}

// Symbols returns the symbol table, null symbol included, or nil if there is none. Like the driver,
// it takes names from the table of section names, whatever the symbol table links to.
func (f *File) Symbols() ([]elfobj.Symbol, error) {
	table := f.SectionOfType(elf.SHT_SYMTAB)
	if table == nil {
		return nil, nil
	}
	return elfdec.Symbols(f.Class, table, &f.Sections[f.NamesIndex])
}

// RelocationTable is a decoded REL or RELA section. Target is its sh_info, which may be out of range.
type RelocationTable struct {
	Section, Target int
	Entries         []elfobj.Relocation
}

// Relocations returns every relocation table, in order.
func (f *File) Relocations() ([]RelocationTable, error) {
	var tables []RelocationTable
	for i := 1; i < len(f.Sections); i++ {
		if s := &f.Sections[i]; s.IsRelocations() {
			entries, err := elfdec.Relocations(f.Class, s)
			if err != nil {
				return nil, err
			}
			tables = append(tables, RelocationTable{i, int(s.Info), entries})
		}
	}
	return tables, nil
}
