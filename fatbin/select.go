package fatbin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gocloc/gocloc/device"
)

// MaxNesting bounds how deep archives inside archives are followed.
const MaxNesting = 8

// ErrNesting stands for an archive that lies deeper than MaxNesting.
var ErrNesting = errors.New("archives are nested more than " + strconv.Itoa(MaxNesting) + " deep")

// DevicePrefix starts the name of every member that a 64-bit process can pick for its device.
const DevicePrefix = "64."

// ErrNoMatch is wrapped by Choice.Err when a sound archive has nothing for the device.
var ErrNoMatch = errors.New("no member serves")

// Load is how the driver comes by a device's code. A better outcome is greater.
type Load uint8

// The outcomes.
const (
	Reject Load = iota // not at all
	JIT                // by compiling IR
	Native             // as it stands
)

// String returns "reject", "jit" or "native".
func (l Load) String() string { return [...]string{"reject", "jit", "native"}[l] }

// Candidate is a member as the driver's search sees it.
type Candidate struct {
	Name    string
	Content func() *Content // called only for a member that the search reaches
	Member  *Member         // nil for one that is in no archive yet
}

// Attempt is a member that the search reached.
type Attempt struct {
	Prefix    string // of its name, by which it was found
	Candidate *Candidate
	Misfit    error // why it is not native code for the device; nil if it is
}

// Choice is what the driver takes from an archive for a device. The driver goes on to decode a
// native zebin, and tries nothing else if that fails; it also compiles IR, which can fail too.
type Choice struct {
	Load Load
	Err  error // why the load is Reject

	// From is the member that is loaded or rebuilt, and Image its content. For an archive inside the
	// archive, Image is the innermost member's.
	From  *Candidate
	Image *Content

	// IR is what a rebuild compiles, and IRFrom the member that holds its module. A native zebin
	// without IR borrows generic_ir's module, which OpenCL needs for bindless kernels.
	IR     IR
	IRFrom *Candidate

	// Inexact marks a native member found by release or platform alone, of which the driver warns.
	Inexact bool
	// Tried lists the members reached, in the driver's order, up to a native one.
	Tried []Attempt
}

// Fallback reports whether the driver fell back on generic_ir.
func (c *Choice) Fallback() bool { return c.From != nil && strings.HasPrefix(c.From.Name, GenericIR) }

// Select returns what the driver takes from the archive for a device. It remembers what it decodes,
// so Members must not change after the first call. It is safe for concurrent use.
func (a *Archive) Select(d device.Device) Choice { return NewSearch(d).inArchive(a, 0) }

// Reach returns, for each member that a known device loads or rebuilds from, those devices.
// It counts every variant of a device, and so lists such a device once for each.
func (a *Archive) Reach() map[*Member][]device.Device {
	reach := map[*Member][]device.Device{}
	for _, listed := range device.All() {
		for _, d := range listed.Variants() {
			if c := a.Select(d); c.From != nil {
				reach[c.From.Member] = append(reach[c.From.Member], d)
			}
		}
	}
	return reach
}

// driverView is an archive as the driver sees it, worked out on first use.
type driverView struct {
	once       sync.Once
	refusal    error
	candidates []*Candidate
}

func (a *Archive) driverView() *driverView {
	a.view.once.Do(func() {
		a.view.refusal = a.Refusal()
		for _, m := range a.Files() {
			if name := m.DriverName(); strings.HasPrefix(name, DevicePrefix) || strings.HasPrefix(name, GenericIR) {
				content := sync.OnceValue(func() *Content { return Inspect(m.Data) })
				a.view.candidates = append(a.view.candidates, &Candidate{name, content, m})
			}
		}
	})
	return &a.view
}

// Search is the driver's search for one device's member.
type Search struct {
	Device device.Device
	// Prefixes are tried in order, each yielding only the first member whose name starts with it:
	// IP version, platform and stepping, IP version less revision, platform. A device with a second
	// platform name has four more.
	Prefixes []string
}

const prefixesPerPlatform = 4

// NewSearch prepares the search for a device.
func NewSearch(d device.Device) *Search {
	exact := DevicePrefix + d.IP.String()
	release := exact[:strings.LastIndexByte(exact, '.')]
	s := &Search{Device: d}
	for _, platform := range [...]string{d.Platform, d.AltPlatform} {
		if platform != "" {
			stepping := DevicePrefix + platform + "." + strconv.Itoa(int(d.Stepping))
			s.Prefixes = append(s.Prefixes, exact, stepping, release, stepping[:len(DevicePrefix)+len(platform)])
		}
	}
	return s
}

// Names returns the usual names under which the device finds a member, from exact to wide.
func (s *Search) Names() []string {
	var names []string
	for i, prefix := range s.Prefixes {
		if i == 0 || i%prefixesPerPlatform == prefixesPerPlatform-1 {
			names = append(names, prefix)
		}
	}
	return names
}

// Reaches reports whether the search finds a member of this name, unless an earlier one hides it.
func (s *Search) Reaches(name string) bool {
	return slices.ContainsFunc(s.Prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Among returns what the driver would take from an archive of these members.
func (s *Search) Among(candidates []*Candidate) Choice { return s.among(candidates, 0) }

func (s *Search) inArchive(a *Archive, depth int) Choice {
	view := a.driverView()
	switch {
	case depth > MaxNesting:
		return Choice{Err: ErrNesting}
	case view.refusal != nil:
		return Choice{Err: view.refusal}
	}
	return s.among(view.candidates, depth)
}

func first(candidates []*Candidate, prefix string) *Candidate {
	for _, c := range candidates {
		if strings.HasPrefix(c.Name, prefix) {
			return c
		}
	}
	return nil
}

func (s *Search) among(candidates []*Candidate, depth int) Choice {
	var best Choice
	var tried []Attempt
	var found [2 * prefixesPerPlatform]*Candidate
	for i, prefix := range s.Prefixes {
		c := first(candidates, prefix)
		if found[i] = c; c == nil || slices.Contains(found[i-i%prefixesPerPlatform:i], c) {
			continue
		}
		choice := s.unpack(c, depth, i >= prefixesPerPlatform)
		if choice.Load == Native || !slices.Contains(found[:i], c) {
			tried = append(tried, Attempt{prefix, c, choice.Err})
		}
		if choice.Load > best.Load {
			best = choice
		}
		if best.Load == Native {
			best.Inexact = i%prefixesPerPlatform >= 2
			break
		}
	}
	if generic := first(candidates, GenericIR); generic != nil && best.IRFrom == nil {
		switch choice := s.unpack(generic, depth, false); {
		case best.Load == Native:
			best.IR.Module, best.IRFrom = choice.IR.Module, choice.IRFrom
		case choice.IRFrom != nil:
			best = choice
			tried = append(tried, Attempt{GenericIR, generic, choice.Err})
		default:
			tried = append(tried, Attempt{GenericIR, generic, cmp.Or(generic.Content().Err, errNoIR)})
		}
	}
	best.Tried, best.Err = tried, nil
	if best.Load == Reject {
		best.Err = &noMatchError{s, tried}
	}
	return best
}

var (
	errNoIR   = errors.New("it holds no IR")
	errOnlyIR = errors.New("it is an OpenCL ELF file, from which the driver takes only IR")
)

// unpack returns the choice as if c were the only member. Its Err says why that is not Native.
func (s *Search) unpack(c *Candidate, depth int, altPlatform bool) Choice {
	content := c.Content()
	choice := Choice{Image: content, IR: content.IR}
	switch {
	case content.Err != nil:
		choice.Err = content.Err
	case content.Archive != nil:
		inner := s
		if altPlatform {
			d := s.Device
			d.Platform, d.AltPlatform = d.AltPlatform, ""
			inner = NewSearch(d)
		}
		if choice = inner.inArchive(content.Archive, depth+1); choice.Load == JIT {
			choice.Err = errors.New("it is an archive with no native code for the device")
		}
	case content.Zebin == nil:
		choice.Err = errOnlyIR
	case content.Zebin.Fault != nil:
		choice.Err = content.Zebin.Fault
	case content.Zebin.Fits(s.Device):
		choice.Load = Native
	default:
		choice.Err = misfitError{&content.Zebin.Target}
	}
	choice.From, choice.IRFrom = c, nil
	if len(choice.IR.Module) > 0 {
		choice.Load, choice.IRFrom = max(choice.Load, JIT), c
	}
	return choice
}

// Most searches never print their errors, so these two format late.

type misfitError struct{ target *device.Target }

func (e misfitError) Error() string { return "it is built for " + e.target.String() }

type noMatchError struct {
	search *Search
	tried  []Attempt
}

func (e *noMatchError) Unwrap() error { return ErrNoMatch }

func (e *noMatchError) Error() string {
	var reasons []string
	for _, a := range e.tried {
		reasons = append(reasons, fmt.Sprintf("tried %q, but %v", a.Candidate.Name, a.Misfit))
	}
	if len(reasons) == 0 {
		prefixes := e.search.Names()
		if len(prefixes) > 0 {
			prefixes[0] = e.search.Prefixes[2] // the exact version starts with its release
		}
		reasons = append(reasons, "no name starts with "+strings.Join(prefixes, " or "))
	}
	if !slices.ContainsFunc(e.tried, func(a Attempt) bool { return a.Prefix == GenericIR }) {
		reasons = append(reasons, "there is no "+GenericIR)
	}
	return fmt.Sprintf("%v %v: %s", ErrNoMatch, e.search.Device, strings.Join(reasons, "; "))
}
