package zeinfo

import (
	"slices"
	"strings"
	"unsafe"
)

// Options are the facts, outside the text, on which the driver's reading depends.
type Options struct {
	// GRFSize is the size of the device's registers in bytes, 32 or 64. If it is 0, local ids may be
	// laid out for either.
	GRFSize int
	// IgnoreUnknown makes an unknown key a warning, as IgnoreZebinUnknownAttributes=1 does in the driver.
	IgnoreUnknown bool
}

// Limits that keep the model in proportion to real programs, whatever the text.
const (
	MaxKernels = 1 << 18 // kernels and functions together
	MaxEntries = 1 << 22 // entries of all lists together
)

// A decoder fills the model from the lines of its scanner.
type decoder struct {
	scanner
	options Options

	entries, routines int  // counted against MaxEntries and MaxKernels
	damage            int  // counts the lines and values that could not be read
	hasVersion        bool // the text has a version key
	named             bool // the current kernel has a name key
	simdLine          int  // of the current block's simd_size
	misc              []miscEntry

	// Pools for readList.
	payload   []PayloadArgument
	perThread []PerThreadArgument
	bindings  []BindingTableEntry
	argInfos  []ArgInfo

	// Scratch space for the rules of one kernel.
	args   []argState
	ranges []payloadRange
}

// Decode reads the content of a .ze_info section. The result borrows text.
func Decode(text []byte, options Options) *Info {
	whole := borrow(text)
	loaded := loadedPart(whole)
	info := &Info{Version: DriverVersion()}
	d := &decoder{scanner: scanner{text: loaded}, options: options}

	d.next()
	d.unread = true
	empty := d.line.depth < 0
	readKeys(d, &topKeys, info, 0, false)
	switch {
	case empty:
		d.warn(0, "the text is empty, so the binary has no kernels")
	case !d.hasVersion:
		d.warn(0, "there is no version; the driver assumes %v", info.Version)
	}
	if len(loaded) < len(whole) {
		d.unloadedPart(whole, info)
	}

	byName := d.indexKernels(info.Kernels)
	for i := range info.Kernels {
		info.Kernels[i].setScratchSizes(info.Version)
	}
	d.attachMiscInfo(byName)
	info.Crashes = d.parserCrashes()
	info.Findings, info.Refusal = d.sorted(), d.refusal
	info.Decoded = d.kernelsDecoded(len(info.Kernels))
	return info
}

func (d *decoder) kernelsDecoded(all int) int {
	kernels := stage{}.at(topLevel, topKeys.row(keyKernels))
	switch {
	case d.refusal == Accepted || d.refusedAt.section > kernels.section:
		return all
	case d.refusedAt.section < kernels.section:
		return 0
	}
	return min(d.refusedAt.entry-1, all)
}

func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// loadedPart returns as much of the text as the driver decodes when it loads a binary: it stops at
// the bytes "kernels_misc_info" wherever they stand, unless "required_libs" first appears after them.
func loadedPart(text string) string {
	loaded, rest, _ := strings.Cut(text, keyMiscInfo)
	if strings.Contains(rest, keyRequiredLibs) && !strings.Contains(loaded, keyRequiredLibs) {
		return text
	}
	return loaded
}

// tally counts one more of something. Past the limit, the text ends there.
func (d *decoder) tally(count *int, limit int, what string) {
	if *count++; *count == limit+1 {
		d.syntax(illegible, d.line.number, "there are more than %d %s; the rest of the text is not read", limit, what)
	}
	if *count > limit {
		d.pos, d.flow = len(d.text), token{}
	}
}

func (d *decoder) kernels(info *Info) {
	var shape listShape
	for depth := d.enter(); d.within(depth); {
		shape.scrambles(d, keyKernels)
		d.stage.entry++
		d.tally(&d.routines, MaxKernels, "kernels and functions")
		start, found := d.line.start, len(d.list)
		if len(info.Kernels) == cap(info.Kernels) {
			info.Kernels = slices.Grow(info.Kernels, d.kernelsLeft(info.Kernels))
		}
		info.Kernels = append(info.Kernels, Kernel{Line: d.line.number, Debug: DebugEnv{Unset, Unset}})
		k := &info.Kernels[len(info.Kernels)-1]
		d.named = false
		entry := readEntry(d, &kernelKeys, k)
		k.Text = d.text[start:d.line.start]
		d.checkKernel(k, entry.damaged)
		d.attribute(found, k.Name, d.line.number)
	}
}

// kernelsLeft estimates the number of kernels to come from the size of those so far, and so saves
// most of the copying that a growing slice would do.
func (d *decoder) kernelsLeft(sofar []Kernel) int {
	const sample, smallest = 16, 512
	if len(sofar) < sample {
		return 1
	}
	return 1 + (len(d.text)-d.pos)/max(d.pos/len(sofar)*15/16, smallest)
}

func (d *decoder) functions(info *Info) {
	var shape listShape
	for depth := d.enter(); d.within(depth); {
		shape.scrambles(d, keyFunctions)
		d.stage.entry++
		d.tally(&d.routines, MaxKernels, "kernels and functions")
		found := len(d.list)
		var f Function
		f.Entry = readEntry(d, &functionKeys, &f)
		if f.Name == "" && !f.damaged {
			d.warn(int(f.Line), "the function has no name")
		}
		d.attribute(found, f.Name, d.line.number)
		info.Functions = append(info.Functions, f)
	}
}

func (d *decoder) executionEnv(env *ExecutionEnv) {
	if env.Line == 0 {
		*env = ExecutionEnv{GRFCount: Unset, HWPreemptionMode: Unset, WorkGroupWalkOrder: [3]int32{0, 1, 2}}
		d.simdLine = 0
	}
	env.Line = d.line.number
	damage := d.damage
	readMap(d, &envKeys, env)
	switch simd := env.SIMDSize; {
	case validSIMD(simd), simd == 0 && d.damage != damage:
	case d.simdLine == 0:
		d.add(Error, Malformed, valuePhase, env.Line, "%s has no simd_size", keyEnv)
	default:
		d.add(Error, Malformed, valuePhase, d.simdLine, "simd_size is %d; it takes 1, 8, 16 or 32", simd)
	}
}

func validSIMD(n int32) bool { return n == 1 || n == 8 || n == 16 || n == 32 }

// experimental reads a list of maps. The specification has one plain map, which the driver ignores.
func (d *decoder) experimental(k *Kernel) {
	for depth := d.enter(); d.within(depth); {
		readEntry(d, &experimentalKeys, &k.Experimental)
	}
}

// indexKernels finds kernels by name, and reports names that repeat.
func (d *decoder) indexKernels(kernels []Kernel) map[string]*Kernel {
	byName := make(map[string]*Kernel, len(kernels))
	for i := range kernels {
		k := &kernels[i]
		first, repeated := byName[k.Name]
		if !repeated {
			byName[k.Name] = k
		} else if k.Name != "" {
			found := len(d.list)
			d.flaw(k.Line, "the kernel at line %d has the same name, and hides this one", first.Line)
			d.attribute(found, k.Name, k.Line+1)
		}
	}
	return byName
}
