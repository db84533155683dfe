package inspect

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// Details is all that Info tells of a zebin.
type Details struct {
	Device       string       `json:"device"`
	IP           string       `json:"ip,omitempty"`
	Version      string       `json:"version"` // of the metadata
	BuildOptions string       `json:"build_options"`
	Kernels      []KernelInfo `json:"kernels"`
	Functions    []Function   `json:"functions"`
	Globals      []Global     `json:"globals"`
	HostAccess   []HostAccess `json:"host_access"`
	Notes        []Note       `json:"notes"`
	Sections     []Section    `json:"sections"`
}

// KernelInfo describes a kernel.
type KernelInfo struct {
	Name      string `json:"name"`
	Demangled string `json:"demangled"`
	Resources
	Bindless  bool       `json:"bindless"`
	Arguments []Argument `json:"arguments"`
}

// Argument is a kernel's argument. Name and Type are known only if the compiler kept them.
type Argument struct {
	Index        int    `json:"index"`
	Name         string `json:"name,omitempty"`
	Type         string `json:"type,omitempty"`
	Kind         string `json:"kind"` // "pointer", "value" or "unused"
	Size         int    `json:"size"` // in the kernel's payload
	AddressSpace string `json:"address_space,omitempty"`
	AddressMode  string `json:"address_mode,omitempty"`
	Access       string `json:"access,omitempty"`
}

// Function is a function that is called through the symbol table.
type Function struct {
	Name      string `json:"name"`
	Demangled string `json:"demangled"`
	SIMD      int    `json:"simd"`
	Registers int    `json:"registers"`
	Barriers  int    `json:"barriers"` // its own
}

// Global is a variable or constant of the program.
type Global struct {
	Name    string `json:"name"`
	Section string `json:"section"`
	Offset  uint64 `json:"offset"`
	Size    uint64 `json:"size"`
}

// HostAccess gives the name by which the host knows a global.
type HostAccess struct {
	DeviceName string `json:"device_name"`
	HostName   string `json:"host_name"`
}

// Note is a note on the devices and drivers that a zebin suits.
type Note struct {
	Type  uint32 `json:"type"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Section describes an ELF section.
type Section struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Size    uint64 `json:"size"`
	Address string `json:"address,omitempty"` // in hex, since JSON's readers round 64-bit numbers
}

// detailsOf takes the rows of p's kernels, so as not to count instructions twice.
func detailsOf(p *program, rows []row) *Details {
	d := &Details{
		Device: p.deviceName(), Version: p.info.Version.String(), BuildOptions: string(bytes.TrimRight(p.file.Misc(zebin.BuildOptions), "\x00")),
		Kernels: []KernelInfo{}, Functions: []Function{}, Globals: []Global{}, HostAccess: []HostAccess{}, Notes: []Note{}, Sections: []Section{},
	}
	if config := p.file.Target.Config; config != 0 {
		d.IP = config.String()
	}
	for _, k := range p.kernels {
		if !k.isPlaceholder() {
			d.Kernels = append(d.Kernels, KernelInfo{k.Name, k.shown, rows[len(d.Kernels)].Resources, k.meta.Bindless, argumentsOf(k.meta)})
		}
	}
	for _, f := range p.info.Functions {
		d.Functions = append(d.Functions, Function{f.Name, demangled(f.Name), int(f.Env.SIMDSize), max(0, int(f.Env.GRFCount)), int(f.Env.BarrierCount)})
	}
	for _, access := range p.info.HostAccess {
		d.HostAccess = append(d.HostAccess, HostAccess{access.DeviceName, access.HostName})
	}
	for _, note := range p.file.Notes {
		d.Notes = append(d.Notes, describeNote(note))
	}
	for i := 1; i < len(p.file.Sections); i++ {
		s := &p.file.Sections[i]
		if p.isLeftOut[i] || s.IsRelocations() && uint64(s.Info) < uint64(len(p.isLeftOut)) && p.isLeftOut[s.Info] {
			continue
		}
		section := Section{Name: s.Name, Type: sectionType(s.Type), Size: s.Size}
		if address := p.address(i); address != 0 {
			section.Address = fmt.Sprintf("%#x", address)
		}
		d.Sections = append(d.Sections, section)
		if isData(s) {
			for _, l := range p.labels[i] {
				d.Globals = append(d.Globals, Global{l.Name, s.Name, l.offset, l.Size})
			}
		}
	}
	return d
}

func isData(s *elfobj.Section) bool {
	switch s.Name {
	case zebin.ConstData, zebin.ConstStrings, zebin.ConstZeros, zebin.GlobalData, zebin.GlobalZeros:
		return true
	}
	return false
}

// argumentsOf joins the source's declarations with what the payload holds of each.
func argumentsOf(meta *zeinfo.Kernel) []Argument {
	byIndex := map[int32]*Argument{}
	at := func(index int32) *Argument {
		if byIndex[index] == nil {
			byIndex[index] = &Argument{Index: int(index), Kind: "unused"}
		}
		return byIndex[index]
	}
	for _, declared := range meta.Args {
		a := at(declared.Index)
		a.Name = declared.Name
		a.Type, _, _ = strings.Cut(declared.TypeName, ";")
	}
	for _, payload := range meta.Payload {
		switch {
		case payload.ArgIndex < 0:
		case payload.Type == zeinfo.ArgByValue:
			a := at(payload.ArgIndex)
			a.Kind, a.Size = "value", a.Size+int(payload.Size)
		case payload.Type == zeinfo.ArgByPointer:
			a := at(payload.ArgIndex)
			a.Kind, a.Size = "pointer", a.Size+int(payload.Size)
			a.AddressSpace, a.Access = stated(payload.AddrSpace), stated(payload.Access)
			if a.AddressMode == "" || payload.AddrMode != zeinfo.Stateless { // a stateful pointer has a stateless twin
				a.AddressMode = stated(payload.AddrMode)
			}
		}
	}
	arguments := make([]Argument, 0, len(byIndex))
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		arguments = append(arguments, *byIndex[index])
	}
	return arguments
}

// stated spells a value of the metadata, or is "" if the text leaves it out.
func stated[T interface {
	~uint8
	fmt.Stringer
}](value T) string {
	if value == 0 {
		return ""
	}
	return value.String()
}

var noteNames = [...]string{
	zebin.NoteProductFamily: "product family", zebin.NoteCore: "core family", zebin.NoteTargetMetadata: "target metadata",
	zebin.NoteVersion: "zebin version", zebin.NoteVISAABIVersion: "vISA ABI version", zebin.NoteProductConfig: "product config",
	zebin.NoteIndirectAccessDetection: "indirect access detection", zebin.NoteIndirectAccessBuffer: "indirect access buffer",
}

func describeNote(note zebin.Note) Note {
	described := Note{Type: uint32(note.Type), Name: "unknown", Value: strconv.FormatUint(uint64(note.Word()), 10)}
	if !note.Used() || note.Type == 0 || uint64(note.Type) >= uint64(len(noteNames)) {
		described.Value = hex.EncodeToString(note.Data)
		return described
	}
	switch described.Name = noteNames[note.Type]; note.Type {
	case zebin.NoteVersion:
		described.Value, _, _ = strings.Cut(string(note.Data), "\x00")
	case zebin.NoteProductConfig:
		described.Value = device.IP(note.Word()).String()
	case zebin.NoteTargetMetadata:
		described.Value = fmt.Sprintf("%#x", note.Word())
	}
	return described
}

func sectionType(t elf.SectionType) string {
	switch t {
	case zebin.SectionSPIRV:
		return "SPIRV"
	case zebin.SectionZeInfo:
		return "ZEINFO"
	case zebin.SectionGTPin:
		return "GTPIN"
	case zebin.SectionVISAAsm:
		return "VISAASM"
	case zebin.SectionMisc:
		return "MISC"
	case zebin.SectionPISA:
		return "PISA"
	}
	if t > elf.SHT_SYMTAB_SHNDX {
		return fmt.Sprintf("%#x", uint32(t))
	}
	return strings.TrimPrefix(t.String(), "SHT_")
}
