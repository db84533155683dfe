package inspect

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// program is a decoded zebin.
type program struct {
	*part
	file     *zebin.File
	info     *zeinfo.Info
	platform isa.Platform // 0 if the instruction set is not known
	symbols  []elfobj.Symbol

	// kernels has those that were asked for, and the placeholder if it holds functions.
	kernels []*kernel

	// isLeftOut marks, by section, the code of kernels that Options.Kernel does not match.
	isLeftOut []bool

	// By section, in order of offset.
	labels      map[int][]label
	relocations map[int][]elfobj.Relocation
}

// label is a symbol, at an offset in its section.
type label struct {
	*elfobj.Symbol
	offset uint64
}

// kernel is a section of code with its metadata.
type kernel struct {
	zebin.Kernel
	shown    string // the name for people
	meta     *zeinfo.Kernel
	barriers int
}

func (k *kernel) isPlaceholder() bool { return k.Name == zebin.PlaceholderKernel }

// instructions yields the instructions of code, less the zeros that pad them. All generations give an
// instruction's length in the same way, so this serves even where the instruction set is not known.
func instructions(platform isa.Platform, code []byte) iter.Seq[isa.Instruction] {
	end := len(bytes.TrimRight(code, "\x00"))
	return func(yield func(isa.Instruction) bool) {
		for in := range platform.Instructions(code) {
			if in.Offset >= end || !yield(in) {
				return
			}
		}
	}
}

// appendText appends an instruction as assembly, or as bytes if the instruction set is not known.
func appendText(dst []byte, platform isa.Platform, in isa.Instruction) []byte {
	if platform == 0 {
		return hex.AppendEncode(dst, in.Bits)
	}
	return bytes.TrimRight(in.AppendText(dst), " ")
}

func decode(p *part, options *Options) (*program, error) {
	f, err := zebin.Open(p.data)
	if err != nil {
		return nil, err
	}
	target, isKnown := f.Target.Device()
	if !isKnown && len(options.Devices) > 0 && f.Target == (device.Target{}) {
		target = options.Devices[0]
	}
	prog := &program{part: p, file: f, info: zeinfo.Decode(f.ZeInfo(), zeinfo.Options{GRFSize: target.GRFSize, IgnoreUnknown: true})}
	prog.platform, _ = isa.ParsePlatform(target.ISA)
	if err := prog.readTables(); err != nil {
		return nil, err
	}
	metadata := make(map[string]*zeinfo.Kernel, len(prog.info.Kernels))
	for i, meta := range slices.Backward(prog.info.Kernels) {
		metadata[meta.Name] = &prog.info.Kernels[i]
	}
	barriers := prog.functionBarriers()
	prog.isLeftOut = make([]bool, len(f.Sections))
	for _, code := range f.Kernels() {
		k := &kernel{Kernel: code, shown: demangled(code.Name), meta: metadata[code.Name]}
		delete(metadata, code.Name) // or sections of one name would multiply it
		if !prog.isWanted(k, options) {
			prog.isLeftOut[code.Section] = options.Kernel != nil
			continue
		}
		if k.meta == nil {
			k.meta = new(zeinfo.Kernel)
		}
		k.barriers = int(k.meta.Env.BarrierCount)
		for _, r := range prog.relocations[k.Section] {
			k.barriers = max(k.barriers, barriers[prog.symbolName(r)])
		}
		prog.kernels = append(prog.kernels, k)
	}
	return prog, nil
}

func (p *program) readTables() (err error) {
	if p.symbols, err = p.file.Symbols(); err != nil {
		return err
	}
	tables, err := p.file.Relocations()
	if err != nil {
		return err
	}
	p.labels, p.relocations = map[int][]label{}, map[int][]elfobj.Relocation{}
	for i := range p.symbols {
		s := &p.symbols[i]
		if section := int(s.Section); section > 0 && section < len(p.file.Sections) && s.Name != "" && s.Type != elf.STT_SECTION {
			p.labels[section] = append(p.labels[section], label{s, s.Value - p.address(section)})
		}
	}
	for _, labels := range p.labels {
		slices.SortStableFunc(labels, func(a, b label) int { return cmp.Compare(a.offset, b.offset) })
	}
	for _, table := range tables {
		if earlier := p.relocations[table.Target]; earlier != nil {
			table.Entries = append(earlier, table.Entries...)
		}
		p.relocations[table.Target] = table.Entries
	}
	for _, relocations := range p.relocations {
		slices.SortStableFunc(relocations, func(a, b elfobj.Relocation) int { return cmp.Compare(a.Offset, b.Offset) })
	}
	return nil
}

func (p *program) kernelNames(yield func(string) bool) {
	for _, k := range p.kernels {
		if !yield(k.shown) {
			return
		}
	}
}

// address returns where a section starts: 0, except in a debug ELF file.
func (p *program) address(section int) uint64 {
	if debugelf.IsAbsolute(p.file) {
		return p.file.Sections[section].Addr
	}
	return 0
}

func (p *program) symbolName(r elfobj.Relocation) string {
	if int(r.Symbol) < len(p.symbols) {
		return p.symbols[r.Symbol].Name
	}
	return ""
}

// isWanted takes the placeholder for the sake of the functions in it.
func (p *program) isWanted(k *kernel, options *Options) bool {
	matches := func(name, shown string) bool {
		return options.Kernel == nil || options.Kernel.MatchString(name) || shown != name && options.Kernel.MatchString(shown)
	}
	if !k.isPlaceholder() {
		return matches(k.Name, k.shown)
	}
	if options.Kernel != nil && options.Kernel.String() == k.Name {
		return true
	}
	return slices.ContainsFunc(p.labels[k.Section], func(l label) bool {
		return l.Type == elf.STT_FUNC && l.Name != k.Name && (options.Kernel == nil || matches(l.Name, demangled(l.Name)))
	})
}

// functionBarriers returns the barriers that a call to each function needs, which are the most that
// it or any function that it leads to has. A relocation is the only trace of a call.
func (p *program) functionBarriers() map[string]int {
	functions := slices.DeleteFunc(slices.Clone(p.info.Functions), func(f zeinfo.Function) bool { return f.Env.BarrierCount <= 0 })
	if len(functions) == 0 {
		return nil
	}
	callers := map[string][]string{}
	for _, code := range p.file.Kernels() {
		if code.Name != zebin.PlaceholderKernel {
			continue
		}
		labels, caller := p.labels[code.Section], ""
		for _, r := range p.relocations[code.Section] {
			// A function's local subroutines follow it, and count as part of it.
			for ; len(labels) > 0 && labels[0].offset <= r.Offset; labels = labels[1:] {
				if labels[0].Type == elf.STT_FUNC && labels[0].Binding != elf.STB_LOCAL {
					caller = labels[0].Name
				}
			}
			if caller != "" {
				callers[p.symbolName(r)] = append(callers[p.symbolName(r)], caller)
			}
		}
	}
	// Spreading the highest counts first reaches each function once, even through recursion.
	slices.SortStableFunc(functions, func(a, b zeinfo.Function) int { return cmp.Compare(b.Env.BarrierCount, a.Env.BarrierCount) })
	barriers := map[string]int{}
	for _, f := range functions {
		for pending := []string{f.Name}; len(pending) > 0; {
			name := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; barriers[name] == 0 {
				barriers[name] = int(f.Env.BarrierCount)
				pending = append(pending, callers[name]...)
			}
		}
	}
	return barriers
}

// Resources are what a kernel takes. Sizes are in bytes.
type Resources struct {
	SIMD      int `json:"simd"`
	Registers int `json:"registers"`
	SLM       int `json:"slm"`      // for each work-group
	Spill     int `json:"spill"`    // for each thread
	Private   int `json:"private"`  // for each thread
	Barriers  int `json:"barriers"` // those of called functions included
	CodeSize  int `json:"code_size"`

	// Instructions leaves out the zeros that pad the code.
	Instructions int `json:"instructions"`
}

func (p *program) resources(k *kernel) Resources {
	r := Resources{
		SIMD: int(k.meta.Env.SIMDSize), Registers: max(0, int(k.meta.Env.GRFCount)), SLM: int(k.meta.Env.SLMSize), Spill: k.meta.SpillSize,
		Private:  max(k.meta.PrivateSize, k.meta.GlobalPrivateSize), // the first includes the second, where the format has it
		Barriers: k.barriers, CodeSize: len(k.Code),
	}
	for range instructions(p.platform, k.Code) {
		r.Instructions++
	}
	return r
}

// reference is a relocation, apart from its place.
type reference struct {
	kind   zebin.RelocationType
	symbol string
	addend int64
}

func (p *program) reference(r elfobj.Relocation) reference {
	return reference{zebin.RelocationType(r.Type), cutLong(p.symbolName(r)), r.Addend}
}

// appendComment appends the reference as a comment on an instruction.
func (r reference) appendComment(dst []byte) []byte {
	dst = append(append(append(dst, " // "...), r.kind.String()...), ' ')
	if dst = append(dst, printable.String(r.symbol)...); r.addend != 0 {
		dst = fmt.Appendf(dst, "%+#x", r.addend)
	}
	return dst
}

// cutLong bounds a name that is printed once for each use of it.
func cutLong(name string) string {
	const longest = 4096
	if len(name) > longest {
		return name[:longest]
	}
	return name
}
