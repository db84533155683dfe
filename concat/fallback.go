package concat

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/zebin"
)

// chooseFallback returns the output's generic_ir, or nil.
func (m *merger) chooseFallback(needs []need) (*binary, error) {
	var fallback *binary
	var err error
	switch {
	case m.options.Fallback != nil:
		fallback, err = m.givenFallback(*m.options.Fallback)
	case m.options.NoFallback:
		return nil, nil
	default:
		fallback, err = m.inheritedFallback()
		if err == nil && (fallback == nil || m.isOutdated(fallback)) {
			if fallback, err = m.derivedFallback(needs); fallback == nil && len(m.fallbacks) > 0 {
				return m.fallbacks[0], err
			}
			return fallback, err
		}
	}
	if err != nil {
		return nil, err
	}
	for _, b := range m.zebins() {
		if module := b.content.IR.Module; len(module) > 0 && !bytes.Equal(module, fallback.content.IR.Module) {
			m.warnf("the fallback, from %v, is not the SPIR-V that %v was built from", fallback.source, b.source)
			break
		}
	}
	return fallback, nil
}

// zebins returns the zebins that a 64-bit process may load.
func (m *merger) zebins() []*binary {
	return slices.DeleteFunc(slices.Clone(m.binaries), func(b *binary) bool {
		return b.content.Zebin == nil || strings.HasPrefix(b.member, prefix32)
	})
}

// irOf returns the IR in a file or member that is meant as a fallback.
func irOf(c *fatbin.Content) fatbin.IR {
	if fatbin.IsSPIRV(c.Data) {
		return fatbin.IR{Module: c.Data}
	}
	return c.IR
}

func wrap(ir fatbin.IR, from source) (*binary, error) {
	e, err := ir.Entry()
	if err != nil {
		return nil, fmt.Errorf("%v: %w", from, err)
	}
	return &binary{content: &fatbin.Content{Data: e.Data, IR: ir}, more: e.More, source: from}, nil
}

// usable wraps bare SPIR-V, with the options and constants of a zebin built from it, if there is one.
func (m *merger) usable(b *binary) (*binary, error) {
	if !fatbin.IsSPIRV(b.content.Data) {
		return b, nil
	}
	ir := irOf(b.content)
	for _, z := range m.zebins() {
		if bytes.Equal(z.content.IR.Module, ir.Module) {
			return wrap(z.content.IR, b.source)
		}
	}
	return wrap(ir, b.source)
}

func (m *merger) givenFallback(in Input) (*binary, error) {
	b := &binary{content: fatbin.Inspect(in.Data), source: source{input: added, file: in.Name}}
	switch ir := irOf(b.content); {
	case isIRFile(b.content):
		return m.usable(b)
	case fatbin.IsSPIRV(ir.Module):
		return wrap(ir, b.source)
	}
	return nil, fmt.Errorf("%s: %w as the fallback: it is not SPIR-V, nor a zebin or OpenCL ELF file that embeds it", in.Name, ErrUnsupported)
}

// inheritedFallback returns the one that the inputs hold, or nil.
func (m *merger) inheritedFallback() (*binary, error) {
	var chosen *binary
	for _, b := range m.fallbacks {
		switch {
		case len(irOf(b.content).Module) == 0:
			m.warnf("%v holds no IR that the driver can use, and is kept only if nothing else gives a fallback", b.source)
		case chosen == nil:
			chosen = b
		case sameFallback(chosen.content, b.content):
			if fatbin.IsSPIRV(chosen.content.Data) {
				chosen = b // it may have build options too
			}
		case m.options.Replace:
			chosen = b
		default:
			return nil, &ConflictError{"fallbacks", chosen.String(), b.String()}
		}
	}
	if chosen == nil {
		return nil, nil
	}
	return m.usable(chosen)
}

// sameFallback reports whether two fallbacks build the same code. Bare SPIR-V goes with any options.
func sameFallback(a, b *fatbin.Content) bool {
	if fatbin.IsSPIRV(a.Data) || fatbin.IsSPIRV(b.Data) {
		return bytes.Equal(irOf(a).Module, irOf(b).Module)
	}
	return sameIR(a.IR, b.IR)
}

func sameIR(a, b fatbin.IR) bool {
	return a.SameProgram(b) && slices.Equal(buildOptions(a), buildOptions(b))
}

func buildOptions(ir fatbin.IR) []string {
	return strings.Fields(strings.TrimRight(string(ir.Options), "\x00"))
}

// isOutdated reports whether an archive's fallback has outlived its program: later zebins, all of
// one other program, have replaced every member.
func (m *merger) isOutdated(fallback *binary) bool {
	zebins := m.zebins()
	return m.replaced && fallback.member != "" && len(zebins) > 0 &&
		fatbin.IsSPIRV(zebins[0].content.IR.Module) && !zebins[0].content.IR.SameProgram(fallback.content.IR) &&
		!slices.ContainsFunc(zebins, func(b *binary) bool {
			return !b.seeds || b.input < fallback.input || !b.content.IR.SameProgram(zebins[0].content.IR)
		})
}

// derivedFallback makes a fallback of a zebin's own IR, because any device can rebuild a zebin on
// its own, but only its kin find it in an archive.
func (m *merger) derivedFallback(needs []need) (*binary, error) {
	m.seedForOpenCL(needs)
	zebins := m.zebins()
	at := slices.IndexFunc(zebins, func(b *binary) bool { return b.seeds && fatbin.IsSPIRV(b.content.IR.Module) })
	const noFallback = "there is no fallback for other devices, because "
	if at < 0 {
		if m.sawZebin {
			m.warnf(noFallback + "no zebin given embeds SPIR-V; -generic-ir can name a module")
		}
		return nil, nil
	}
	seed := zebins[at]
	var seedKernels []string
	for _, b := range zebins {
		same := b.content.IR.SameProgram(seed.content.IR)
		if len(b.content.IR.Module) == 0 {
			// Without its IR, the names of its kernels are all that tells which program a zebin is.
			if seedKernels == nil {
				seedKernels = kernelNames(seed.content)
			}
			same = slices.Equal(kernelNames(b.content), seedKernels)
		}
		if !same {
			m.warnf(noFallback+"%v and %v are not builds of one program: their SPIR-V or kernels differ; -generic-ir can name one", seed.source, b.source)
			return nil, nil
		}
	}
	if at := slices.IndexFunc(zebins, func(b *binary) bool { return len(b.content.IR.Module) == 0 }); at >= 0 {
		m.warnf("%v has no SPIR-V, and may be rebuilt from that of %v; if it was edited, use -generic-ir none", zebins[at].source, seed.source)
	}
	// Options such as a register count suit only some devices, so the build with the fewest serves best.
	for _, b := range zebins {
		if len(b.content.IR.Module) > 0 && len(buildOptions(b.content.IR)) < len(buildOptions(seed.content.IR)) {
			seed = b
		}
	}
	return wrap(seed.content.IR, seed.source)
}

// seedForOpenCL covers a device that had IR from one input, and gets a bindless zebin without IR
// from another. OpenCL must rebuild that zebin, and can then borrow IR only from the fallback.
func (m *merger) seedForOpenCL(needs []need) {
	for i, n := range needs {
		if n.load != fatbin.Native || len(n.binary.content.IR.Module) > 0 {
			continue
		}
		for _, o := range m.offers[i] {
			if len(o.binary.content.IR.Module) > 0 && !o.binary.seeds {
				o.binary.seeds = isBindless(n.binary.content)
			}
		}
	}
}

func isBindless(c *fatbin.Content) bool {
	f, err := zebin.Open(c.Data)
	return err == nil && bytes.Contains(f.ZeInfo(), []byte("bindless"))
}

func kernelNames(c *fatbin.Content) []string {
	names := []string{}
	if f, err := zebin.Open(c.Data); err == nil {
		for _, k := range f.Kernels() {
			if k.Name != zebin.PlaceholderKernel {
				names = append(names, k.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// dedupIR takes the fallback's SPIR-V out of the zebins that have it. The driver lends it back to them.
func (m *merger) dedupIR(fallback *binary) error {
	if fallback == nil || len(fallback.content.IR.Module) == 0 {
		m.warnf("-dedup-ir does nothing without a fallback")
		return nil
	}
	stripped := map[*fatbin.Content]*fatbin.Content{}
	for _, b := range m.zebins() {
		if stripped[b.content] == nil && bytes.Equal(b.content.IR.Module, fallback.content.IR.Module) {
			data, err := withoutSPIRV(b.content.Data)
			if err != nil {
				return fmt.Errorf("%v: cannot drop its SPIR-V: %w", b.source, err)
			}
			stripped[b.content] = fatbin.Inspect(data)
		}
		b.content = cmp.Or(stripped[b.content], b.content)
	}
	return nil
}
