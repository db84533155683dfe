package asm

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/internal/parallel"
	"github.com/gocloc/gocloc/internal/platform"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/validate"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// builder assembles one ELF file.
type builder struct {
	*job
	*dump.Binary
	built

	source   *dump.Source
	file     *zebin.File
	platform isa.Platform // 0 if none is known

	// tablesAreWhole is set if every row could be read, so that one which is missing was never there.
	tablesAreWhole bool

	// references returns the offsets into code as the folder states them.
	references func() *dump.References
}

func (j *job) buildELF(source *dump.Source, inArchive bool) (built, error) {
	binary, err := source.ReadBinary(dump.ReadOptions{StripIR: j.StripIR})
	if binary == nil {
		return built{}, err
	}
	b := &builder{job: j, Binary: binary, source: source, file: zebin.FromELF(binary.ELF), references: sync.OnceValue(binary.References)}
	b.tablesAreWhole = !source.HasFaults()
	if err := b.choosePlatform(inArchive); err != nil {
		return built{}, err
	}
	b.checkZeInfo()
	kernels, err := b.assembleKernels()
	if err != nil {
		return built{}, err
	}
	for i := range kernels {
		b.ELF.Sections[kernels[i].section].Data = kernels[i].program.Code
	}
	b.follow(kernels)
	b.checkRelocationBounds()
	if source.HasFaults() {
		for _, remark := range b.remarks { // a wrong -device is the likely cause
			source.Faultf("", 0, "%s", remark)
		}
		return built{}, nil
	}
	b.noteHazards(kernels)
	if err := b.encode(); err != nil {
		return built{}, err
	}
	b.defects = b.findDefects
	return b.built, nil
}

// findDefects passes on what validate finds in an edited zebin. These are no mistakes of the folder:
// the original may have had them, and an edit may be meant to provoke the driver.
func (b *builder) findDefects() (remarks []string) {
	if dump.StampOf(b.chunks...) == b.Original {
		return nil
	}
	data := bytes.Join(b.chunks, nil)
	if !zebin.Is(data) {
		return nil
	}
	var defects []string
	for _, finding := range validate.Zebin(data, validate.Options{IgnoreUnknown: b.IgnoreUnknown}).Findings {
		if finding.Severity == validate.Error {
			defects = append(defects, finding.Where+": "+finding.Message)
		}
	}
	if len(defects) > 0 {
		return []string{fmt.Sprintf("\"gocloc validate\" finds %d error(s) in the result; the first is in %s", len(defects), defects[0])}
	}
	return nil
}

func (b *builder) choosePlatform(inArchive bool) error {
	own := platform.OfTarget(b.file.Target)
	if b.ISA != "" {
		var known bool
		if own, known = isa.ParsePlatform(b.ISA); !known {
			b.source.Faultf(dump.SectionsFile, 0, "isa=%.40s names no instruction set", b.ISA)
		}
	}
	if b.FromOcloc && own == isa.Xe3p {
		b.ELF.ABIVersion = 2 // as the compiler writes it
	}
	if !slices.ContainsFunc(b.Parts, func(p dump.Part) bool { return p.Form == dump.Assembly }) {
		b.platform = own // serves only to check raw code that has changed
		return nil
	}
	var overridden string
	if b.platform, overridden = platform.Choose(own, b.Device, inArchive); b.platform == 0 {
		return fmt.Errorf("%s: %w: neither the notes (%s) nor -device name a device of the Xe generations", b.source.Path(""), ErrNoDevice, b.file.Target)
	}
	if overridden != "" {
		b.remarks = append(b.remarks, overridden)
	}
	return nil
}

// checkZeInfo reports the errors of a .ze_info that is not known to be the original.
func (b *builder) checkZeInfo() {
	index := b.ZeInfo()
	text, part := b.ELF.Sections[index].Data, &b.Parts[index]
	if len(text) == 0 || part.Original.Matches(text) {
		return
	}
	d, _ := b.file.Target.Device()
	for _, finding := range zeinfo.Decode(text, zeinfo.Options{GRFSize: d.GRFSize, IgnoreUnknown: b.IgnoreUnknown}).Findings {
		if finding.Severity == zeinfo.Error {
			b.source.Faultf(part.File(), finding.Line, "%s", finding.Message)
		}
	}
}

func (b *builder) assembleKernels() ([]kernel, error) {
	var kernels []kernel
	for i := range b.Parts {
		if _, isCode := zebin.KernelName(&b.ELF.Sections[i]); isCode && i != b.ELF.NamesIndex {
			kernels = append(kernels, kernel{builder: b, section: i, part: &b.Parts[i]})
		}
	}
	b.total.Add(int64(len(kernels)))
	const longKernel = 8 << 10
	order := parallel.LongestFirst(len(kernels), func(i int) int { return kernels[i].part.Original.Size / longKernel })
	// Finding the references takes a while, and needs no code, so it runs beside the first kernel.
	return kernels, parallel.For(len(kernels)+1, func(i int) error {
		if i == 0 {
			b.references()
			return nil
		}
		kernels[order[i-1]].build()
		if b.Progress != nil {
			b.Progress(b.done.Add(1), b.total.Load())
		}
		return nil
	})
}

// checkRelocationBounds covers sections of data; a kernel checks its own relocations.
func (b *builder) checkRelocationBounds() {
	for table := range b.Parts {
		part, target := &b.Parts[table], b.TargetOf(table)
		if _, isCode := zebin.KernelName(&b.ELF.Sections[target]); isCode || !b.source.Has(b.Parts[target].File()) {
			continue
		}
		for i := range part.Relocations {
			if r := &part.Relocations[i]; b.Overruns(table, r) {
				b.source.Faultf(part.File(), part.Lines[i], "the relocation at offset %d passes the end of %s", r.Offset, b.Parts[target].Key)
			}
		}
	}
}

func (b *builder) noteHazards(kernels []kernel) {
	var changed places
	for i := range kernels {
		if k := &kernels[i]; k.changed {
			changed.add(k.part.File())
			for h, place := range k.found {
				if place != "" {
					b.hazards[h].add(place)
				}
			}
		}
	}
	if b.codeChanged = len(changed) > 0; !b.codeChanged {
		return
	}
	for i := range b.Parts {
		switch s := &b.ELF.Sections[i]; {
		case strings.HasPrefix(s.Name, zebin.DebugPrefix):
			b.hazards[staleDWARF] = changed
		case s.Type == zebin.SectionGTPin:
			b.hazards[staleGTPin] = changed
		case s.Type == zebin.SectionSPIRV:
			b.hazards[embeddedIR].add(b.Parts[i].Key)
		}
	}
}

func (b *builder) encode() (err error) {
	for i := range b.Parts {
		switch part, s := &b.Parts[i], &b.ELF.Sections[i]; part.Form {
		case dump.Symbols:
			err = elfenc.SetSymbols(b.ELF, s, b.Symbols)
		case dump.Relocations:
			err = elfenc.SetRelocations(b.ELF.Class, s, part.Relocations)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", b.source.Path(b.Parts[i].File()), err)
		}
	}
	if b.chunks, err = elfenc.Chunks(b.ELF); err != nil {
		return fmt.Errorf("%s: %w", b.source.Path(dump.SectionsFile), err)
	}
	return nil
}
