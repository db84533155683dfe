package asm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/isa"
)

// kernel is a section of code on its way from the folder to the binary.
type kernel struct {
	*builder
	section int
	part    *dump.Part

	program isa.Program
	anchors anchors
	drift   drift

	// changed is set if the code is known to differ from what was dumped, and moved if, beyond that,
	// instructions are known to have other offsets.
	changed, moved bool

	// moves holds what each reference to the section becomes, where that is anything new.
	moves []move

	// found has the first place of each hazard, or "".
	found [hazardCount]string
}

// build makes the code, and works out the moves. It changes nothing that other kernels read.
func (k *kernel) build() {
	k.program.Code = k.ELF.Sections[k.section].Data
	if !k.source.Has(k.part.File()) || k.part.Form == dump.Assembly && !k.assemble() {
		return // the mistake is reported, and checks against no code would only add noise
	}
	original := k.part.Original
	if len(k.program.Code) == 0 && original.Size > 0 {
		if k.part.Form == dump.Assembly {
			k.faultAt(0, "there is no instruction; to drop the kernel, delete its row in %s", dump.SectionsFile)
		}
		return
	}
	k.anchors = k.readAnchors()
	if original.Known {
		k.changed = !original.Matches(k.program.Code)
		k.moved = k.changed && (len(k.program.Code) != original.Size || k.anchors.anyMoved())
	} else {
		k.moved = k.drift.by != 0 || k.anchors.anyMoved()
		k.changed = k.moved
	}
	if k.moved && !k.mayMove() {
		return
	}
	if k.part.Form == dump.Assembly && (k.changed || !original.Known) {
		k.restoreTail()
	}
	k.resolveReferences()
	if k.changed {
		k.findHazards()
	}
	k.program, k.anchors = isa.Program{Code: k.program.Code}, nil
}

func (k *kernel) assemble() (ok bool) {
	k.source.WithAssembly(k.part, func(text []byte) {
		var err error
		k.program, err = k.platform.Assemble(text)
		ok = err == nil
		k.reportSyntax(err)
		if ok && !k.part.Original.Known {
			k.drift = k.labelDrift(text)
		}
	})
	return ok
}

func (k *kernel) reportSyntax(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			k.reportSyntax(part)
		}
	} else if syntax, ok := errors.AsType[*isa.SyntaxError](err); ok {
		k.source.Report(Mistake{File: k.part.File(), Line: syntax.Line, Column: syntax.Column, Cause: syntax.Message, Source: syntax.Source})
	} else if err != nil {
		k.faultAt(0, "%v", err)
	}
}

func (k *kernel) faultAt(line int, format string, args ...any) {
	k.source.Faultf(k.part.File(), line, format, args...)
}

// placeOf names the instruction at an offset for a message.
func (k *kernel) placeOf(offset int) string {
	if k.part.Form == dump.Assembly {
		if line := k.program.Line(offset); line > 0 {
			return fmt.Sprintf("%s:%d", k.part.File(), line)
		}
	}
	return fmt.Sprintf("%s, offset %d", k.part.File(), offset)
}

// drift is what labels tell of an edit: somewhere after the offset from, code has moved by so many bytes.
type drift struct{ from, by int }

// labelDrift finds the first label that IGA named after its offset, such as L128, and that is now
// elsewhere. In text with no anchors, that is the only sign of an edit.
func (k *kernel) labelDrift(text []byte) (d drift) {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		name, isLabel := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), []byte("L"))
		if !isLabel {
			continue
		}
		name, _, isLabel = bytes.Cut(name, []byte(":"))
		if named, err := strconv.Atoi(string(name)); isLabel && err == nil {
			at := sort.Search(len(k.program.Code), func(offset int) bool { return k.program.Line(offset) >= number })
			if at != named {
				return drift{d.from, at - named}
			}
			d.from = at
		}
	}
	return drift{}
}

// mayMove reports a kernel whose instructions must keep their offsets.
func (k *kernel) mayMove() bool {
	isFixed := func(ref dump.Reference) bool { return ref.Offset > 0 }
	switch {
	case k.IsLinked():
		k.faultAt(0, "instructions have moved, and this file is linked at fixed addresses; edit the zebin that it came from")
	case k.Frozen:
		k.faultAt(0, "instructions have moved, and a table that is kept as raw bytes cannot follow them")
	case len(k.anchors) == 0 && k.part.Original.Known && slices.ContainsFunc(k.references().Into[k.section], isFixed):
		k.faultAt(0, "the code has %d bytes where it had %d, and no \"// @\" anchors for its symbols and relocations to follow; "+
			"edit the assembly that disasm wrote, or move the offsets by hand and delete original= from line %d of %s",
			len(k.program.Code), k.part.Original.Size, k.part.Line, dump.SectionsFile)
	default:
		return true
	}
	return false
}

// The hardware fetches instructions ahead, so the compiler ends code with at least minimumTail zeros,
// up to a whole line of the instruction cache.
const (
	minimumTail = 128
	cacheLine   = 64
)

// restoreTail gives the code the zero tail that the compiler would.
func (k *kernel) restoreTail() {
	code := k.program.Code
	if len(code) == 0 {
		return
	}
	lastByte, end := len(bytes.TrimRight(code, "\x00")), 0
	for in := range k.platform.Instructions(code) {
		if in.Offset >= lastByte {
			break
		}
		end = in.Offset + len(in.Bits)
	}
	size := end + minimumTail
	if !k.moved || !k.part.Original.Known {
		size = max(size, len(code)) // nothing calls for a shorter tail
	}
	size = elfobj.AlignUp(size, cacheLine)
	k.program.Code = slices.Concat(code[:end], make([]byte, size-end))
}

func (k *kernel) findHazards() {
	var counts [hazardCount]int
	note := func(h hazard, holds bool, in isa.Instruction) {
		if !holds {
			return
		}
		if counts[h]++; counts[h] == 1 {
			k.found[h] = k.placeOf(in.Offset)
		}
	}
	if len(k.anchors) == 0 && len(k.references().Into[k.section]) > 0 && (k.moved || k.part.Form == dump.Assembly) {
		k.found[unanchored] = k.part.File()
	}
	if k.platform == 0 {
		return
	}
	avoidsCrossing := k.platform == isa.Xe2 || k.platform == isa.Xe3p
	used := len(bytes.TrimRight(k.program.Code, "\x00"))
	for in := range k.platform.Instructions(k.program.Code) {
		if in.Offset >= used {
			break
		}
		if k.found[dependencyDistance] == "" && in.Distance() > 0 {
			k.found[dependencyDistance] = k.part.File()
		}
		if k.moved {
			note(readsIP, in.ReadsIP(), in)
			note(rawBranch, in.IsBranch() && in.IsRaw(), in)
			note(lineCrossing, avoidsCrossing && in.Offset%cacheLine+len(in.Bits) > cacheLine, in)
		}
	}
	for h, count := range counts {
		if count > 1 {
			k.found[h] += fmt.Sprintf(" (the first of %d)", count)
		}
	}
}
