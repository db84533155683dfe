// Package inspect tells what GPU binaries hold: it lists, extracts, disassembles and compares the
// kernels of any file that package input opens.
//
// Files are read a batch of images at a time, and output does not depend on the number of threads.
package inspect

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/parallel"
)

var (
	// ErrNoDevice means that a file has native code, but none for the devices asked for.
	ErrNoDevice = errors.New("no native code")

	// ErrNoKernel means that no kernel is of the name, or at the address, asked for.
	ErrNoKernel = errors.New("no kernel")
)

// Source is a file to read.
type Source struct {
	Name   string
	Kind   input.Kind
	Size   int
	Images iter.Seq2[input.Image, error]
}

// NewSource returns the source for an open file.
func NewSource(f *input.File) Source { return Source{f.Path, f.Kind, len(f.Data), f.Images()} }

// Options are common to all the work of this package. The zero value takes everything, in plain text.
type Options struct {
	// Devices, unless empty, keeps the zebins that the driver would pick for one of them.
	Devices []device.Device

	// Kernel, unless nil, keeps the kernels whose name it matches, as stored or demangled.
	Kernel *regexp.Regexp

	Style Style

	// Warn and Progress may be nil. They are called from one goroutine.
	Warn     func(message string)
	Progress func(done, total int64)
}

func (o *Options) progress(done, total int) {
	if o.Progress != nil {
		o.Progress(int64(done), int64(total))
	}
}

// A batch ends at either bound. It is large enough to share out, and small enough to hold.
const (
	batchBytes = 16 << 20
	batchItems = 256
)

// maxFaults is how many faults of a file, and how many warnings, are spelt out.
const maxFaults = 20

// reader goes through a source once, and keeps what is needed to say why nothing was found.
type reader struct {
	*Options
	source *Source

	// isCopying is for extraction. It leaves out zebins that fit a device but that the driver would not find.
	isCopying bool

	images     input.Tally
	parts      input.Tally
	targets    []string // of all zebins, kept or not
	seenTarget map[string]bool
	kept       int
	faults     []error
	moreFaults int
	warnings   int
}

func newReader(source *Source, options *Options) *reader {
	return &reader{Options: options, source: source, seenTarget: map[string]bool{}}
}

// warn says something of a place in the file, or of all of it.
func (r *reader) warn(where, message string) {
	switch r.warnings++; {
	case r.Warn == nil:
	case r.warnings <= maxFaults:
		r.Warn(joinWords(": ", r.source.Name, where, message))
	case r.warnings == maxFaults+1:
		r.Warn(r.source.Name + ": further warnings are left out")
	}
}

// fault records a part of the file that cannot be read. The rest still is.
func (r *reader) fault(where string, err error) {
	if len(r.faults) == maxFaults {
		r.moreFaults++
		return
	}
	if where != "" {
		err = fmt.Errorf("%s: %w", where, err)
	}
	r.faults = append(r.faults, fmt.Errorf("%s: %w", r.source.Name, err))
}

// damage returns the faults met, or nil.
func (r *reader) damage() error {
	if r.moreFaults > 0 {
		return errors.Join(errors.Join(r.faults...), fmt.Errorf("%s: and %d more faults", r.source.Name, r.moreFaults))
	}
	return errors.Join(r.faults...)
}

// absence returns why no zebin was kept, or nil if one was.
func (r *reader) absence() error {
	switch {
	case r.kept > 0:
		return nil
	case len(r.targets) == 0:
		return fmt.Errorf("%s: %w", r.source.Name, r.parts.NoNativeCode())
	}
	var wanted []string
	for _, d := range r.Devices {
		wanted = append(wanted, d.String())
	}
	return fmt.Errorf("%s: %w that the driver would load on %s; it has code for %s", r.source.Name, ErrNoDevice, someOf(wanted), someOf(r.targets))
}

// result returns why the reading failed: damage, no zebin, or no kernel of the name asked for.
func (r *reader) result(kernels int) error {
	if err := r.damage(); err != nil {
		return err
	}
	if err := r.absence(); err != nil || kernels > 0 || r.Kernel == nil {
		return err
	}
	return fmt.Errorf("%s: %w matches %q", r.source.Name, ErrNoKernel, r.Kernel)
}

// someOf lists the first few names.
func someOf(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// eachBatch hands over the source's images, split into parts, a batch at a time.
func (r *reader) eachBatch(use func([]*image) error) error {
	var batch []*image
	var size, number int
	flush := func() error {
		if err := parallel.For(len(batch), func(i int) error { batch[i].split(r.Devices, r.isCopying); return nil }); err != nil {
			return err
		}
		for _, im := range batch {
			r.record(im)
		}
		err := use(batch)
		clear(batch)
		batch, size = batch[:0], 0
		return err
	}
	for found, err := range r.source.Images {
		if err != nil {
			r.fault("", err)
			continue
		}
		number++
		batch, size = append(batch, &image{Image: found, number: number}), size+len(found.Data)
		if size >= batchBytes || len(batch) == batchItems {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

func (r *reader) record(im *image) {
	r.images[im.Kind]++
	isSplit := im.Place != "" || im.archive != nil && len(im.archive.Damage()) == 0
	for _, err := range im.faults {
		if !r.isCopying || len(r.Devices) > 0 || !isSplit {
			r.fault(im.where(), err)
		} else { // the damage is inside what is copied, which someone may want to study
			r.warn(im.where(), err.Error())
		}
	}
	for _, warning := range im.warnings {
		r.warn(im.where(), warning)
	}
	for _, p := range im.parts {
		r.parts[p.kind]++
		if p.kind != input.Zebin {
			continue
		}
		if p.isKept {
			r.kept++
		}
		if target := p.compat.Target.String(); !r.seenTarget[target] {
			r.seenTarget[target] = true
			r.targets = append(r.targets, target)
		}
	}
}

// eachProgram decodes the zebins that are kept among some images, and hands what work makes of each
// to use, in order. Work runs on many goroutines.
func eachProgram[T any](r *reader, images []*image, work func(*program) (T, error), use func(*part, T) error) error {
	var parts []*part
	for _, im := range images {
		for _, p := range im.parts {
			if p.kind == input.Zebin && p.isKept {
				parts = append(parts, p)
			}
		}
	}
	for batch := range batches(parts, batchBytes, func(p *part) int { return len(p.data) }) {
		results, faults := make([]T, len(batch)), make([]error, len(batch))
		err := parallel.For(len(batch), func(i int) error {
			var decoded *program
			if decoded, faults[i] = decode(batch[i], r.Options); faults[i] == nil {
				results[i], faults[i] = work(decoded)
			}
			return nil
		})
		for i, p := range batch {
			switch {
			case err != nil:
				return err
			case faults[i] != nil:
				r.fault(p.where(), faults[i])
			default:
				r.progress(p.offset, r.source.Size)
				err = use(p, results[i])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// batches cuts items into runs that end at maxBytes or batchItems.
func batches[T any](items []T, maxBytes int, size func(T) int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for len(items) > 0 {
			count, total := 0, 0
			for ; count < min(len(items), batchItems) && total < maxBytes; count++ {
				total += size(items[count])
			}
			if !yield(items[:count]) {
				return
			}
			items = items[count:]
		}
	}
}

// joinWords joins the words that are not empty.
func joinWords(separator string, words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), separator)
}

// counted returns "1 kernel" or "2 kernels".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
