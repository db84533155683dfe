package concat

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/fatbin"
)

// prefix32 starts the names that a 32-bit process looks for.
const prefix32 = "32."

// A binary is the content of one or more members of the output.
type binary struct {
	content *fatbin.Content
	more    [][]byte // of a fallback made here, what follows content.Data
	source
	order int  // of first appearance among the inputs and their members
	live  bool // a device loads it natively from its input
	seeds bool // its IR should become the fallback if nothing else gives one
}

// source is where something came from.
type source struct {
	input  int
	file   string
	member string // "" for a whole file
}

func (s source) String() string {
	if s.member == "" {
		return s.file
	}
	return fmt.Sprintf("%s (member %q)", s.file, s.member)
}

func (b *binary) named(name string) *fatbin.Candidate {
	return &fatbin.Candidate{Name: name, Content: func() *fatbin.Content { return b.content }}
}

// config returns the IP version of a zebin with a sound product-config note, and otherwise 0.
func config(c *fatbin.Content) device.IP {
	if c.Zebin == nil || c.Zebin.Fault != nil {
		return 0
	}
	return c.Zebin.Target.Config
}

// A role is what the output has room for once: a device's own binary, or else a member's name.
type role struct {
	ip   device.IP
	name string
	sum  uint32 // tells apart members that share a name which means nothing to the driver
}

func (r role) String() string {
	if r.name != "" {
		return fmt.Sprintf("members named %q", r.name)
	}
	return "binaries for " + device.Target{Config: r.ip}.String()
}

// An offer is a way in which one input serves one device.
type offer struct {
	load   fatbin.Load
	binary *binary
	origin source // outlasts a replacement of the binary
}

// A merger gathers what the inputs hold, and what each device gets from them.
type merger struct {
	warnings
	options  Options
	searches []*fatbin.Search
	offers   [][]offer // for each search

	binaries  []*binary
	roles     map[role][]*binary
	slots     []*slot
	slotted   map[slotKey]bool
	fallbacks []*binary
	replaced  bool
	sawZebin  bool
	count     int
}

type slotKey struct {
	name   string
	binary *binary
}

func newMerger(options Options) *merger {
	searches := searchesFor(device.All())
	return &merger{
		options: options, searches: searches, offers: make([][]offer, len(searches)),
		roles: map[role][]*binary{}, slotted: map[slotKey]bool{},
	}
}

func (m *merger) newBinary(content *fatbin.Content, from source) *binary {
	m.count++
	return &binary{content: content, source: from, order: m.count}
}

func (m *merger) add(index int, in Input) error {
	b := m.newBinary(fatbin.Inspect(in.Data), source{input: index, file: in.Name})
	if b.content.Archive != nil {
		return m.addArchive(b.content.Archive, b.source)
	}
	if isIRFile(b.content) {
		m.fallbacks = append(m.fallbacks, b)
		return nil
	}
	if err := checkZebin(b.content); err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	b, err := m.claim(role{ip: config(b.content)}, b)
	if err != nil {
		return err
	}
	b.seeds, m.sawZebin = true, true
	m.adopt(b)
	return nil
}

// isIRFile reports whether c is SPIR-V, bare or wrapped. An OpenCL executable is not: it has
// device code too, which would be lost.
func isIRFile(c *fatbin.Content) bool {
	const typeOpenCLExecutable elf.Type = 0xff04
	header, _ := elfdec.Header(c.Data)
	return fatbin.IsSPIRV(c.Data) || c.Zebin == nil && len(c.IR.Module) > 0 && header.Type != typeOpenCLExecutable
}

// checkZebin says why a file cannot be given a member's name.
func checkZebin(c *fatbin.Content) error {
	switch {
	case errors.Is(c.Err, elfdec.ErrNotELF) && !bytes.HasPrefix(c.Data, []byte(elf.ELFMAG)):
		return fmt.Errorf("%w: it is not a zebin, a fat binary or SPIR-V", ErrUnsupported)
	case c.Err != nil:
		return c.Err
	case c.Zebin == nil:
		return fmt.Errorf("%w: it is not a zebin but an OpenCL ELF file, whose code today's driver ignores; compile with --format zebin", ErrUnsupported)
	case c.Zebin.Fault != nil:
		return fmt.Errorf("%w: it fits no device: %w", ErrUnsupported, c.Zebin.Fault)
	case config(c) != 0:
		return nil
	}
	advice := "rebuild it with a current ocloc"
	if d, ok := c.Zebin.Target.Device(); ok {
		name := fatbin.DevicePrefix + d.Platform
		advice += fmt.Sprintf(", or choose the name yourself: copy it to %s, run \"ar rcS old.ar %s\" and merge old.ar", name, name)
	}
	return fmt.Errorf("%w, which says under what name the driver looks for it (it says only: %v); %s", ErrNoConfig, c.Zebin.Target, advice)
}

// adopt makes a zebin serve every device that it fits, as it does on its own.
func (m *merger) adopt(b *binary) {
	ip := config(b.content)
	if _, known := device.Lookup(ip); !known {
		name := fatbin.DevicePrefix + ip.String()
		m.warnf("%v is for %v, so as %s it may miss other devices that it fits", b.source, b.content.Zebin.Target, name)
		m.addSlot(name, b, b.order, added)
		return
	}
	for i, s := range m.searches {
		if b.content.Zebin.Fits(s.Device) {
			m.offers[i] = append(m.offers[i], offer{fatbin.Native, b, b.source})
		}
	}
}

// claim gives b a role, and returns the binary that then has it.
func (m *merger) claim(r role, b *binary) (*binary, error) {
	holders := m.roles[r]
	for _, holder := range holders {
		if bytes.Equal(holder.content.Data, b.content.Data) {
			return holder, nil
		}
	}
	// An archive may give one device's binary to that device, and another build to the others that it fits.
	rival := slices.IndexFunc(holders, func(h *binary) bool { return h.input != b.input || !h.live || !b.live })
	if rival < 0 {
		m.roles[r], m.binaries = append(holders, b), append(m.binaries, b)
		return b, nil
	}
	if !m.options.Replace {
		return nil, &ConflictError{r.String(), holders[rival].String(), b.String()}
	}
	// The newcomer takes over every name, and so every device, of those that it replaces.
	for _, holder := range holders {
		holder.content, holder.source, holder.live = b.content, b.source, b.live
	}
	m.replaced = true
	return holders[0], nil
}

// addSlot reports whether the name is new for the binary.
func (m *merger) addSlot(name string, b *binary, order, input int) bool {
	if m.slotted[slotKey{name, b}] {
		return false
	}
	m.slotted[slotKey{name, b}] = true
	m.slots = append(m.slots, &slot{b.named(name), b, order, input})
	return true
}

// needs returns, for each search, the best that any input still offers.
func (m *merger) needs() []need {
	needs := make([]need, len(m.searches))
	for i, s := range m.searches {
		n := &needs[i]
		for _, o := range m.offers[i] {
			if o.load > n.before.load {
				n.before = o
			}
			// Asking again sees through a replacement, and into an archive inside an archive.
			now := s.Among([]*fatbin.Candidate{o.binary.named(s.Prefixes[0])})
			o.load = min(o.load, now.Load)
			isOwn := o.load == fatbin.Native && config(now.Image) == s.Device.IP && !strings.HasPrefix(o.binary.member, fatbin.GenericIR)
			if o.load > n.load || isOwn && !n.own {
				n.load, n.binary, n.own = o.load, o.binary, isOwn
			}
		}
	}
	return needs
}
