package inspect

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/internal/parallel"
)

// ShowOptions say what Show lists.
type ShowOptions struct {
	Options

	// Source adds file and line from DWARF. ReadSource, unless nil, returns the text of such a file,
	// or nil. It is called from one goroutine at a time.
	Source     bool
	ReadSource func(path string) []byte

	// Address, unless nil, keeps only the few instructions around it. Outside a debug ELF file, it is
	// an offset in each kernel.
	Address *uint64
}

// Show writes the instructions of a file's kernels, with addresses, symbols and relocations.
// It lists what it can of a damaged file, and then returns the faults.
func Show(w io.Writer, source Source, options ShowOptions) error {
	r := newReader(&source, &options.Options)
	printer := &printer{w: w, reader: r}
	sources := &sourceFiles{read: options.ReadSource}
	type result struct {
		listings []*listing
		warning  string
		hasLines bool
	}
	var listed int
	var hasLines bool
	err := r.eachBatch(func(images []*image) error {
		return eachProgram(r, images,
			func(p *program) (found result, _ error) {
				found.listings = listingsOf(p, &options, sources)
				if p.platform == 0 && len(p.kernels) > 0 {
					found.warning = fmt.Sprintf("code is shown as bytes, since no known instruction set goes with its notes (%s)", p.file.Target)
				}
				if !options.Source || len(found.listings) == 0 {
					return found, nil
				}
				maps, err := p.sourceMaps()
				if err != nil {
					found.warning = fmt.Sprintf("source lines may be missing, as the DWARF is damaged: %v", err)
					found.hasLines = true // or a second warning would blame the compiler's options
				}
				for _, l := range found.listings {
					l.source = maps[l.Section]
					found.hasLines = found.hasLines || l.source != nil
				}
				return found, nil
			},
			func(p *part, found result) error {
				if found.warning != "" {
					r.warn(p.where(), found.warning)
				}
				listed, hasLines = listed+len(found.listings), hasLines || found.hasLines
				return printer.add(found.listings)
			})
	})
	if err == nil {
		err = printer.flush()
	}
	if err == nil {
		err = r.result(listed)
	}
	switch {
	case listed == 0 && options.Address != nil && (err == nil || errors.Is(err, ErrNoKernel)):
		return fmt.Errorf("%s: %w has code at %#x", source.Name, ErrNoKernel, *options.Address)
	case err != nil:
		return err
	case listed == 0:
		r.warn("", "it has no kernels")
	case options.Source && !hasLines:
		r.warn("", "it has no source lines; compile it with -g")
	}
	return nil
}

func listingsOf(p *program, options *ShowOptions, sources *sourceFiles) []*listing {
	var listings []*listing
	style := options.Style.among(p.kernelNames)
	for _, k := range p.kernels {
		l := &listing{kernel: k, program: p, style: style, sources: sources, base: p.address(k.Section), focus: -1}
		if options.Address != nil {
			offset := *options.Address - l.base
			if debugelf.IsAbsolute(p.file) {
				offset &= 1<<48 - 1 // tools differ on whether bit 47 extends upwards
			}
			if offset >= uint64(len(k.Code)) {
				continue
			}
			l.focus = int(offset)
		}
		l.hasTitle = len(listings) == 0
		listings = append(listings, l)
	}
	return listings
}

// printer renders listings on all processors, and writes them in order.
type printer struct {
	w      io.Writer
	reader *reader

	pending     []*listing
	pendingSize int
	buffers     [][]byte
	hasWritten  bool
}

// Text is ten times the size of its code, so less is rendered at once than is decoded.
const printBytes = 256 << 10

func (p *printer) add(listings []*listing) error {
	for _, l := range listings {
		p.pending, p.pendingSize = append(p.pending, l), p.pendingSize+len(l.Code)
		if p.pendingSize >= printBytes || len(p.pending) == batchItems {
			if err := p.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *printer) flush() error {
	if err := parallel.For(len(p.pending), func(i int) error { p.pending[i].prepare(); return nil }); err != nil {
		return err
	}
	var runs []run
	for _, l := range p.pending {
		l.isFirst, p.hasWritten = !p.hasWritten, true
		runs = append(runs, l.runs...)
	}
	for group := range batches(runs, printBytes, func(r run) int { return r.end - r.start }) {
		p.buffers = slices.Grow(p.buffers[:0], len(group))[:len(group)]
		err := parallel.For(len(group), func(i int) error {
			p.buffers[i] = group[i].appendTo(p.buffers[i][:0])
			return nil
		})
		for _, text := range p.buffers {
			if err != nil {
				return err
			}
			_, err = p.w.Write(text)
		}
		if err != nil {
			return err
		}
		last := group[len(group)-1]
		p.reader.progress(last.program.offset+int(last.program.file.Sections[last.Section].Offset)+last.end, p.reader.source.Size)
	}
	clear(p.pending)
	p.pending, p.pendingSize = p.pending[:0], 0
	return nil
}
