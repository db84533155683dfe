package dump

import (
	"debug/elf"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// Role says what holds an offset into code.
type Role uint8

// The roles, in the order in which their anchors stand at one instruction.
const (
	SymbolEnd Role = iota
	CodeOffset
	SymbolStart
	Addend
	Relocated
)

// Reference is an offset into a section of code, as a table or .ze_info states it.
type Reference struct {
	Role   Role
	Offset int

	// Table is the section that holds the offset, and Entry the symbol, relocation or code offset there.
	Table, Entry int
}

// References holds every offset into code.
type References struct {
	// Into has the references to each section, by its index.
	Into [][]Reference

	// CodeOffsets are the entries of the role CodeOffset.
	CodeOffsets []zeinfo.CodeOffset
}

// References finds all that must follow when code moves.
func (b *Binary) References() *References {
	refs := &References{Into: make([][]Reference, len(b.Parts))}
	add := func(section int, role Role, offset uint64, table, entry int) {
		s := &b.ELF.Sections[section]
		if _, isCode := zebin.KernelName(s); isCode && section != 0 && offset <= math.MaxInt32 {
			refs.Into[section] = append(refs.Into[section], Reference{role, int(offset), table, entry})
		}
	}
	for i := range b.Symbols {
		s := &b.Symbols[i]
		add(b.sectionOf(s), SymbolStart, b.offsetOf(s), b.SymbolTable, i)
		if s.Size > 0 && b.offsetOf(s) <= math.MaxInt32 && s.Size <= math.MaxInt32 {
			add(b.sectionOf(s), SymbolEnd, b.offsetOf(s)+s.Size, b.SymbolTable, i)
		}
	}
	for table := range b.Parts {
		for i := range b.Parts[table].Relocations {
			r := &b.Parts[table].Relocations[i]
			add(b.TargetOf(table), Relocated, r.Offset, table, i)
			if s, addend := &b.Symbols[r.Symbol], b.AddendOf(table, i); addend != 0 {
				add(b.baseOf(s), Addend, b.offsetOf(s)+uint64(addend), table, i)
			}
		}
	}
	if table := b.ZeInfo(); table != 0 {
		refs.CodeOffsets = zeinfo.CodeOffsets(b.ELF.Sections[table].Data)
		for i, field := range refs.CodeOffsets {
			add(b.indexOfName[zebin.TextPrefix+field.Kernel], CodeOffset, uint64(field.Value), table, i)
		}
	}
	return refs
}

// ZeInfo returns the index of the .ze_info section, or 0.
func (b *Binary) ZeInfo() int {
	return 1 + slices.IndexFunc(b.ELF.Sections[1:], func(s elfobj.Section) bool { return s.Type == zebin.SectionZeInfo })
}

// IsLinked reports whether the file's code has fixed addresses, as in what the driver gives a debugger.
func (b *Binary) IsLinked() bool { return b.ELF.Type == elf.ET_EXEC }

// IsDebugTable reports whether the relocation table at index applies to DWARF.
func (b *Binary) IsDebugTable(index int) bool {
	return strings.HasPrefix(b.ELF.Sections[b.TargetOf(index)].Name, zebin.DebugPrefix)
}

// baseOf returns the section from which a symbol's value counts. The compiler's DWARF refers to code
// through symbols that lie in a .debug_ section and bear the name of the code's.
func (b *Binary) baseOf(s *elfobj.Symbol) int {
	section := b.sectionOf(s)
	if strings.HasPrefix(s.Name, zebin.TextPrefix) && strings.HasPrefix(b.ELF.Sections[section].Name, zebin.DebugPrefix) {
		return b.indexOfName[s.Name]
	}
	return section
}

func (b *Binary) offsetOf(s *elfobj.Symbol) uint64 {
	if b.IsLinked() {
		return s.Value - b.ELF.Sections[b.baseOf(s)].Addr
	}
	return s.Value
}

// storedAddend returns the bytes in which a REL entry keeps its addend: a whole address in a section
// of data. In code the driver overwrites what is there.
func (b *Binary) storedAddend(table, entry int) []byte {
	r, target := &b.Parts[table].Relocations[entry], &b.ELF.Sections[b.TargetOf(table)]
	relocationType := zebin.RelocationType(r.Type)
	_, isCode := zebin.KernelName(target)
	if b.ELF.Sections[table].Type == elf.SHT_RELA || isCode || b.IsLinked() || len(target.Data) == 0 || b.Overruns(table, r) ||
		relocationType != zebin.RelocAddress && relocationType != zebin.RelocAddressLow {
		return nil
	}
	return target.Data[r.Offset:][:relocationType.Size(b.ELF.Class)]
}

// AddendOf returns the addend of a relocation, wherever it is kept.
func (b *Binary) AddendOf(table, entry int) int64 {
	stored := b.storedAddend(table, entry)
	if stored == nil {
		return b.Parts[table].Relocations[entry].Addend
	}
	var word [8]byte
	copy(word[:], stored)
	return int64(binary.LittleEndian.Uint64(word[:]))
}

// SetAddend changes the addend of a relocation, wherever it is kept.
func (b *Binary) SetAddend(table, entry int, addend int64) {
	if b.storedAddend(table, entry) == nil {
		b.Parts[table].Relocations[entry].Addend = addend
		return
	}
	if target := b.TargetOf(table); !b.Parts[target].copied {
		b.ELF.Sections[target].Data, b.Parts[target].copied = slices.Clone(b.ELF.Sections[target].Data), true
	}
	copy(b.storedAddend(table, entry), binary.LittleEndian.AppendUint64(nil, uint64(addend)))
}
