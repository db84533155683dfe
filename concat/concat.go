// Package concat merges zebins and fat binaries into one fat binary, and prunes fat binaries.
//
// Merge keeps one promise: a device that could load an input can load the output, natively if it
// could before. It does so by asking package fatbin what the driver would pick, before and after.
package concat

import (
	"errors"
	"fmt"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
)

var (
	// ErrUnsupported means that an input is no zebin, fat binary or SPIR-V module that can be merged.
	ErrUnsupported = errors.New("cannot be merged")

	// ErrNoConfig means that a zebin lacks the note from which its member's name would follow.
	ErrNoConfig = errors.New("the zebin has no product-config note")
)

// ConflictError means that two inputs differ, and the output has room for only one.
type ConflictError struct {
	What          string // such as "binaries for pvc (12.60.7)"
	First, Second string // the input, and its member if it is an archive
}

// Error implements error.
func (e *ConflictError) Error() string {
	return fmt.Sprintf("two different %s: %s and %s", e.What, e.First, e.Second)
}

// Input is a zebin, a fat binary or a SPIR-V module.
type Input struct {
	Name string // for messages
	Data []byte
}

// Options adjusts Merge. The zero value is the command's default.
type Options struct {
	// Fallback, unless nil, gives generic_ir in place of anything that the inputs hold: a SPIR-V
	// module, or a zebin or OpenCL ELF file that embeds one.
	Fallback *Input
	// NoFallback leaves generic_ir out, unless Fallback gives it.
	NoFallback bool
	// DedupIR drops the members' own copies of the fallback's SPIR-V.
	DedupIR bool
	// Replace settles a conflict for the later input.
	Replace bool
}

// Result is a fat binary, ready for WriteTo or Bytes. It borrows the inputs' data.
type Result struct {
	fatbin.Recipe
	Warnings []string
}

// Merge returns one fat binary that serves every device that its inputs serve. Members of archives
// keep their names and order, unless that would hide one; zebins get as few names as reach every
// device that they fit. Errors name the input.
func Merge(inputs []Input, options Options) (*Result, error) {
	m := newMerger(options)
	for i, in := range inputs {
		if err := m.add(i, in); err != nil {
			return nil, err
		}
	}
	needs := m.needs()
	fallback, err := m.chooseFallback(needs)
	if err != nil {
		return nil, err
	}
	if options.DedupIR {
		if err := m.dedupIR(fallback); err != nil {
			return nil, err
		}
	}
	p := newPlan(m.searches, needs, m.slots, fallback)
	p.solve()
	for i, n := range needs {
		if n.lost(p.outcome(i)) {
			m.warnf("with -replace, %v no longer loads as it did from %s", m.searches[i].Device, n.before.origin)
		}
	}
	return &Result{fatbin.Recipe{Entries: p.entries()}, m.allWarnings()}, nil
}

// searchesFor returns the driver's search for every variant of each device.
func searchesFor(devices []device.Device) []*fatbin.Search {
	searches := make([]*fatbin.Search, 0, len(devices)+1)
	for _, d := range devices {
		for _, variant := range d.Variants() {
			searches = append(searches, fatbin.NewSearch(variant))
		}
	}
	return searches
}

// warnings keeps the first few, so that an archive of a million faults does not flood the screen.
type warnings struct {
	kept    []string
	omitted int
}

func (w *warnings) warnf(format string, args ...any) {
	const most = 50
	if len(w.kept) < most {
		w.kept = append(w.kept, fmt.Sprintf(format, args...))
	} else {
		w.omitted++
	}
}

func (w *warnings) allWarnings() []string {
	if w.omitted > 0 {
		return append(w.kept, fmt.Sprintf("and %d more warnings", w.omitted))
	}
	return w.kept
}
