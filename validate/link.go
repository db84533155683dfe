package validate

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// The symbols that the driver itself provides.
const (
	implicitArgsSymbol = "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0"
	surfaceStateSymbol = "__INTEL_SURFACE_STATE_SIZE"
	perThreadSymbol    = "__INTEL_PER_THREAD_OFF"
	subDeviceSymbol    = "__SubDeviceID"
)

// wildOffset is far enough past a kernel's code that writing there crashes the driver.
const wildOffset = 16 * mib

// A linker works out whether the driver's linker would succeed.
type linker struct {
	*image
	symbolTable place
	symbols     []elfobj.Symbol
	examined    []bool
	nameless    map[int]bool // symbols whose names lie outside the string table
	// Names may be long and used millions of times, so each symbol's and section's is looked up once.
	names   map[string]*linkName
	nameOf  []*linkName
	regions []*region

	exporter    string // the kernel whose code holds the global functions
	hasExporter bool
	exported    []int // symbols, by address

	localCode   bool // some relocation uses a local function
	patchesCode bool // some code has relocations
}

// A linkName is what the linker knows of a name.
type linkName struct {
	symbol    *elfobj.Symbol // that defines it, or nil
	external  bool           // the program leaves it to others
	described bool           // it is among the functions of .ze_info
}

func (l *linker) lookUp(name string) *linkName {
	if l.names[name] == nil {
		l.names[name] = &linkName{}
	}
	return l.names[name]
}

func (l *linker) name(symbol int) *linkName {
	if l.nameOf[symbol] == nil {
		l.nameOf[symbol] = l.lookUp(l.symbols[symbol].Name)
	}
	return l.nameOf[symbol]
}

// A fixup is a relocation table that applies to something the driver loads.
type fixup struct {
	section int
	target  *region
	entries []elfobj.Relocation
}

func (im *image) checkLinking() {
	l := &linker{image: im, names: map[string]*linkName{}, regions: make([]*region, len(im.file.Sections))}
	if !l.readSymbols() {
		return
	}
	l.exporter, l.hasExporter = zebin.PlaceholderKernel, l.kernels[zebin.PlaceholderKernel]
	for _, f := range l.info.Functions {
		l.lookUp(f.Name).described = true
	}
	for i := range l.symbols {
		if l.symbols[i].Binding == elf.STB_GLOBAL {
			l.define(i)
		}
	}
	slices.SortStableFunc(l.exported, func(a, b int) int { return cmp.Compare(l.symbols[a].Value, l.symbols[b].Value) })

	fixups := l.readRelocations()
	for _, table := range fixups {
		for i := range table.entries {
			l.checkRelocation(table, i)
		}
	}
	for i := range l.symbols {
		if !l.examined[i] {
			l.checkUnused(i)
		}
	}
	if l.localCode && !l.patchesCode {
		l.refuse(l.symbolTable, "data refers to a local function, which the linker can place only if some code has relocations too")
	}
	l.checkImplicitArgs(fixups)
	l.checkImports()
}

// trustsKernels reports whether the kernels were read well enough to hold other things against them.
func (l *linker) trustsKernels() bool { return l.info.Refusal == zeinfo.Accepted }

// whole returns a table without any incomplete entry at its end, which the driver ignores.
func (l *linker) whole(index int) *elfobj.Section {
	table := &l.file.Sections[index]
	extra := len(table.Data) % elfobj.SizesOf(l.file.Class).Entry(table.Type)
	if extra == 0 {
		return table
	}
	l.flaw(l.sectionPlace(index), "it ends with %d bytes of an incomplete entry", extra)
	cut := *table
	cut.Data = cut.Data[:len(cut.Data)-extra]
	return &cut
}

// readRelocations checks each table's target, and defines the symbols that the tables use.
func (l *linker) readRelocations() (fixups []fixup) {
	f := l.file
	fixups = make([]fixup, 0, len(l.kernels))
	for i := range f.Sections {
		if !f.Sections[i].IsRelocations() {
			continue
		}
		entries, err := elfdec.Relocations(f.Class, l.whole(i))
		if err != nil {
			l.refuse(l.sectionPlace(i), "%s", printable.String(err.Error()))
		}
		table := fixup{i, l.region(int(f.Sections[i].Info)), entries}
		loaded := len(entries) > 0 && l.checkTarget(table)
		for j, r := range entries {
			switch {
			case int(r.Symbol) >= len(l.symbols):
				l.refuse(l.sectionPlace(i).entry("relocation", j), "it uses symbol %d, but there are %d symbols", r.Symbol, len(l.symbols))
			case l.nameless[int(r.Symbol)]:
				l.refuse(l.sectionPlace(i).entry("relocation", j), "it uses symbol %d, whose name cannot be read", r.Symbol)
			case loaded && l.name(int(r.Symbol)).symbol == nil:
				l.define(int(r.Symbol))
			}
		}
		if loaded {
			fixups = append(fixups, table)
			l.patchesCode = l.patchesCode || table.target.kind == codeRegion
		}
	}
	return fixups
}

// checkTarget reports whether the driver applies a table.
func (l *linker) checkTarget(table fixup) bool {
	sections := l.file.Sections
	at, target := l.sectionPlace(table.section), int(sections[table.section].Info)
	switch {
	case target >= len(sections):
		l.flaw(at, "it applies to section %d, but there are %d sections, so the driver skips its relocations", target, len(sections))
	case table.target.kind == codeRegion && !table.target.ofKernel:
		if l.trustsKernels() {
			l.refuse(at, "it applies to %s, which is the code of no kernel", show(sections[target].Name))
		}
	case table.target.kind == codeRegion, table.target.kind == dataRegion:
		return true
	case strings.HasPrefix(sections[target].Name, zebin.DebugPrefix):
		size := uint64(len(sections[target].Data))
		for i, r := range table.entries {
			if !fitsIn(r, size) {
				l.warn(at.entry("relocation", i), "offset %d is past the end of %s (%d bytes)", r.Offset, show(sections[target].Name), size)
			}
		}
	default:
		l.flaw(at, "it applies to section %d, %s, in which the driver relocates nothing", target, show(sections[target].Name))
	}
	return false
}

// fitsIn applies the driver's bound, which allows four bytes for all but a whole address.
func fitsIn(r elfobj.Relocation, size uint64) bool {
	width := uint64(4)
	if zebin.RelocationType(r.Type) == zebin.RelocAddress {
		width = 8
	}
	return width <= size && r.Offset <= size-width
}

// unresolved records a relocation that the linker leaves open. Level Zero then creates the module, in
// case another is linked to it, but none of its kernels.
func (l *linker) unresolved(at place, format string, args ...any) {
	refusedBy := both
	if len(l.kernels) == 0 {
		refusedBy = openCL
	}
	l.add(Error, refusedBy, at, format, args...)
}

func (l *linker) checkRelocation(table fixup, index int) {
	r := table.entries[index]
	if int(r.Symbol) >= len(l.symbols) {
		return
	}
	at := l.sectionPlace(table.section).entry("relocation", index)
	name, kind := l.symbols[r.Symbol].Name, zebin.RelocationType(r.Type)
	inCode := table.target.kind == codeRegion
	at.kernel = table.target.kernel
	switch {
	case !fitsIn(r, table.target.size):
		report := l.unresolved
		if inCode && (name == perThreadSymbol || name == subDeviceSymbol || name == surfaceStateSymbol) && r.Offset < wildOffset {
			report = l.flaw // the driver writes these regardless
		}
		report(at, "offset %d is past the end of the %d bytes that it applies to", r.Offset, table.target.size)
		return
	case inCode && kind == zebin.RelocPerThreadPayloadOffset:
		l.checkCall(at, table, r)
		return
	case inCode && (name == implicitArgsSymbol || name == surfaceStateSymbol):
		if !patches(kind, inCode) {
			l.flaw(at, "its type is %v, which suits no address", kind)
		}
		return
	}

	known := l.name(int(r.Symbol))
	provided := inCode && (name == "" || name == perThreadSymbol || name == subDeviceSymbol)
	switch {
	case known.symbol == nil && !provided:
		if len(l.info.RequiredLibs) > 0 { // Level Zero looks there
			l.add(Warning, openCL, at, "symbol %s is undefined, unless one of required_libs has it", show(name))
		} else if l.trustsKernels() || known.external {
			l.unresolved(at, "symbol %s is undefined", show(name))
		}
	case !patches(kind, inCode):
		l.refuse(at, "its type is %v, on which the driver crashes", kind)
	case inCode:
		l.checkCall(at, table, r)
	}
}

// patches reports whether the driver can write an address as a type of relocation asks.
func patches(kind zebin.RelocationType, inCode bool) bool {
	return kind == zebin.RelocAddress || kind == zebin.RelocAddressLow || kind == zebin.RelocAddressHigh ||
		kind == zebin.RelocAddress16 && inCode
}

// checkImplicitArgs checks that the driver knows the layout of the implicit arguments, if it must.
func (l *linker) checkImplicitArgs(fixups []fixup) {
	const newest = 2
	version, _ := l.noteWord(zebin.NoteIndirectAccessBuffer)
	if uint8(version) <= newest {
		return
	}
	needs := map[string]bool{}
	for i := range l.info.Kernels {
		k := &l.info.Kernels[i]
		needs[k.Name] = k.Env.HasStackCalls || k.Env.RequireImplicitArgBuffer ||
			slices.ContainsFunc(k.Payload, func(a zeinfo.PayloadArgument) bool { return a.Type == zeinfo.ImplicitArgBuffer })
	}
	asks := func(r elfobj.Relocation) bool {
		return int(r.Symbol) < len(l.symbols) && l.symbols[r.Symbol].Name == implicitArgsSymbol
	}
	if slices.ContainsFunc(fixups, func(t fixup) bool { return slices.ContainsFunc(t.entries, asks) && needs[t.target.kernel] }) {
		l.refuse(inSection(zebin.CompatNotes), "a note asks for version %d of the implicit arguments, on which the driver crashes", version)
	}
}

// checkCall checks that .ze_info describes both ends of a call, as it must once it lists any function.
func (l *linker) checkCall(at place, table fixup, r elfobj.Relocation) {
	callee := l.name(int(r.Symbol))
	if len(l.info.Functions) == 0 || l.symbols[r.Symbol].Name == "" || callee.external ||
		callee.symbol != nil && l.region(int(callee.symbol.Section)).kind != codeRegion {
		return
	}
	ends := []int{int(r.Symbol)}
	if table.target.kernel == zebin.PlaceholderKernel {
		caller, found := l.functionAt(r.Offset)
		if !found {
			return
		}
		ends = append(ends, caller)
	}
	for _, function := range ends {
		if !l.name(function).described {
			l.refuse(at, "the function %s is missing from the functions of %s", show(l.symbols[function].Name), zebin.ZeInfoName)
			return
		}
	}
}

// functionAt returns the global function that holds an offset.
func (l *linker) functionAt(offset uint64) (symbol int, found bool) {
	after, _ := slices.BinarySearchFunc(l.exported, offset+1, func(i int, end uint64) int { return cmp.Compare(l.symbols[i].Value, end) })
	if after == 0 {
		return 0, false
	}
	symbol = l.exported[after-1]
	return symbol, offset-l.symbols[symbol].Value < l.symbols[symbol].Size
}

// checkImports checks the names by which .ze_info reaches outside itself. OpenCL ignores them.
func (l *linker) checkImports() {
	for _, entry := range l.info.HostAccess {
		s := l.lookUp(entry.DeviceName).symbol
		if s != nil && s.Binding == elf.STB_GLOBAL && l.region(int(s.Section)).kind == dataRegion {
			continue
		}
		if l.trustsKernels() {
			l.add(Error, levelZero, atLine(int(entry.Line), ""), "%s is no global variable of the symbol table, so Level Zero cannot link the program", show(entry.DeviceName))
		}
	}
	for _, library := range l.info.RequiredLibs {
		l.add(Warning, levelZero, atLine(0, ""), "Level Zero loads the program only where it finds the required library %s, which does not come with the driver", show(library))
	}
}
