package validate

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/zebin"
)

// A region is a section as the driver's linker sees it. The linker goes by names alone.
type region struct {
	kind        regionKind
	ofKernel    bool   // the driver knows that kernel
	kernel      string // whose code it is
	start, size uint64 // of the section in its segment
	room        uint64 // the size of that segment
}

type regionKind uint8

const (
	unloaded regionKind = iota
	codeRegion
	dataRegion
	stringRegion
)

func (l *linker) region(index int) *region {
	if index >= len(l.regions) {
		return &region{}
	}
	if l.regions[index] == nil {
		l.regions[index] = new(l.regionOf(index))
	}
	return l.regions[index]
}

func (im *image) regionOf(index int) region {
	data := func(s segment) region { return region{kind: dataRegion, size: s.data, room: s.size()} }
	zeros := func(s segment) region { return region{kind: dataRegion, start: s.data, size: s.zeros, room: s.size()} }
	switch name := im.file.Sections[index].Name; name {
	case zebin.GlobalData:
		return data(im.globals)
	case zebin.GlobalZeros:
		return zeros(im.globals)
	case zebin.ConstData, oldConstData:
		return data(im.constants)
	case zebin.ConstZeros:
		return zeros(im.constants)
	case zebin.ConstStrings:
		return region{kind: stringRegion, size: im.strings.data, room: im.strings.data}
	default:
		if !strings.HasPrefix(name, zebin.Text) {
			return region{}
		}
		kernel, named := strings.CutPrefix(name, zebin.TextPrefix)
		if !named {
			kernel = zebin.PlaceholderKernel
		}
		size := uint64(len(im.file.Sections[index].Data))
		if code, found := im.code[kernel]; found {
			size = uint64(len(im.file.Sections[code].Data))
		}
		return region{kind: codeRegion, kernel: kernel, ofKernel: im.kernels[kernel], size: size, room: size}
	}
}

// holds reports whether a symbol lies in the region's segment. Compilers let a variable of the data
// section lie among the zeros after it.
func (r region) holds(s *elfobj.Symbol) bool {
	return s.Size <= r.room && r.start+s.Value <= r.room-s.Size
}

// allocated widens a region to the memory that the driver allocates for it, which is all that the
// linker checks a symbol against. Some devices leave more room than this after the global functions.
func (r region) allocated(global bool) region {
	const page, prefetch = 64 * kib, 512
	switch {
	case r.kind == dataRegion:
		r.room = elfobj.AlignUp(r.room, page)
	case r.kind == codeRegion && global:
		r.room += prefetch
	}
	return r
}

func (l *linker) readSymbols() bool {
	f := l.file
	index := slices.IndexFunc(f.Sections, func(s elfobj.Section) bool { return s.Type == elf.SHT_SYMTAB })
	if index < 0 {
		return true
	}
	var err error
	l.symbolTable = l.sectionPlace(index)
	if l.symbols, err = elfdec.Symbols(f.Class, l.withoutWildNames(l.whole(index)), &f.Sections[f.NamesIndex]); err != nil {
		l.refuse(l.symbolTable, "%s", printable.String(err.Error()))
		return false
	}
	if link := int(f.Sections[index].Link); link != f.NamesIndex && link != 0 && len(l.symbols) > 1 {
		l.warn(l.symbolTable, "it links to section %d, but the driver takes symbols' names from the table of section names, %d", link, f.NamesIndex)
	}
	for _, i := range slices.Sorted(maps.Keys(l.nameless)) {
		report := l.warn // the driver reads the names of only the symbols that it uses
		if l.symbols[i].Binding == elf.STB_GLOBAL {
			report = l.refuse
		}
		report(l.symbolPlace(i), "its name lies outside the string table")
	}
	l.examined, l.nameOf = make([]bool, len(l.symbols)), make([]*linkName, len(l.symbols))
	return true
}

// withoutWildNames returns a symbol table in which names outside the string table are blank, and
// records those symbols.
func (l *linker) withoutWildNames(table *elfobj.Section) *elfobj.Section {
	size, names := elfobj.SizesOf(l.file.Class).Symbol, len(l.file.Sections[l.file.NamesIndex].Data)
	for at := 0; at < len(table.Data); at += size {
		if int64(binary.LittleEndian.Uint32(table.Data[at:])) < int64(names) {
			continue
		}
		if l.nameless == nil {
			l.nameless, table = map[int]bool{}, new(*table)
			table.Data = slices.Clone(table.Data)
		}
		l.nameless[at/size] = true
		binary.LittleEndian.PutUint32(table.Data[at:], 0)
	}
	return table
}

func (l *linker) symbolPlace(index int) place { return l.symbolTable.entry("symbol", index) }

// define makes a symbol known by its name, if the driver's linker would. That takes every global symbol,
// and the local ones that relocations use; the first of a name wins.
func (l *linker) define(index int) {
	s := &l.symbols[index]
	if l.examined[index] {
		return
	}
	l.examined[index] = true
	r, global := l.region(int(s.Section)), s.Binding == elf.STB_GLOBAL
	switch {
	case r.kind == unloaded:
		l.name(index).external = true
		l.checkUnused(index)
		return
	case s.Type == elf.STT_FUNC:
		if !l.defineFunction(index, r) {
			return
		}
	case s.Type != elf.STT_OBJECT:
		l.checkUnused(index)
		return
	case r.kind == codeRegion && !global:
		l.refuse(l.symbolPlace(index), "%s is a local object in code, which the linker cannot place", show(s.Name))
	}

	if first := l.name(index).symbol; first != nil {
		if first.Section != s.Section || first.Value != s.Value {
			l.warn(l.symbolPlace(index), "an earlier symbol is named %s too, and the linker uses only that one", show(s.Name))
		}
		return
	}
	l.name(index).symbol = s
	if !r.holds(s) {
		refusedBy := both
		if r.allocated(global).holds(s) {
			refusedBy = 0
		}
		l.add(Error, refusedBy, l.symbolPlace(index), "%s", l.outside(s, r))
	}
	l.localCode = l.localCode || r.kind == codeRegion && !global
}

func (l *linker) defineFunction(index int, r *region) bool {
	s := &l.symbols[index]
	kernel, known := r.kernel, r.ofKernel
	if r.kind != codeRegion {
		kernel, known = zebin.PlaceholderKernel, l.kernels[zebin.PlaceholderKernel]
	}
	switch {
	case !known:
		if l.trustsKernels() {
			l.refuse(l.symbolPlace(index), "the function %s is in %s, which is the code of no kernel", show(s.Name), show(l.file.Sections[s.Section].Name))
		}
		return false
	case s.Binding != elf.STB_GLOBAL:
		return true
	case l.hasExporter && l.exporter != kernel:
		l.refuse(l.symbolPlace(index), "the global function %s is in the code of %s, but all such must be in that of one kernel, %s",
			show(s.Name), show(kernel), show(l.exporter))
		return false
	}
	l.exporter, l.hasExporter = kernel, true
	l.exported = append(l.exported, index)
	return true
}

// checkUnused checks a symbol that the linker has no use for. Debuggers and profilers still read it.
func (l *linker) checkUnused(index int) {
	s := &l.symbols[index]
	switch r := l.region(int(s.Section)); {
	case int(s.Section) >= len(l.file.Sections) && s.Section != elf.SHN_ABS && s.Section != elf.SHN_COMMON:
		l.warn(l.symbolPlace(index), "%s is in section %d, but there are %d sections", show(s.Name), int(s.Section), len(l.file.Sections))
	case r.kind != unloaded && !r.holds(s):
		l.warn(l.symbolPlace(index), "%s", l.outside(s, r))
	}
}

func (l *linker) outside(s *elfobj.Symbol, r *region) string {
	section := show(l.file.Sections[s.Section].Name)
	if r.room != r.size {
		section += " and the rest of its segment"
	}
	return fmt.Sprintf("%s (%d bytes at offset %d) lies outside %s (%d bytes)", show(s.Name), s.Size, s.Value, section, r.room-r.start)
}
