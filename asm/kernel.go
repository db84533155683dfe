package asm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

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
