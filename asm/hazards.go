package asm

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/isa"
)

// hazard is something that cannot follow an edit of code.
type hazard int

const (
	unanchored hazard = iota
	dependencyDistance
	readsIP
	rawBranch
	lineCrossing
	staleDWARF
	staleGTPin
	embeddedIR
	hazardCount
)

// hazardTexts each take the places where the hazard was found.
var hazardTexts = [hazardCount]string{
	unanchored:         "code has changed in %s, which has no anchors, so symbols, relocations and the offsets in .ze_info stay as their files state them",
	dependencyDistance: "SWSB distances such as I@2 count instructions back, and were not adjusted; check those near the edit in %s",
	readsIP:            "code has moved in %s, which reads ip; a constant added to ip was not adjusted",
	rawBranch:          "code has moved in %s, which has a branch written as raw bits; its target was not adjusted",
	lineCrossing:       "a 16-byte instruction now crosses a 64-byte line, which the compiler avoids on this platform: %s",
	staleDWARF:         "DWARF debug information is stale where code has changed: %s",
	staleGTPin:         "GTPin data is stale where code has changed: %s",
	embeddedIR:         "the driver may recompile the embedded SPIR-V (%s) and so ignore the edit; -strip-ir drops it",
}

// places lists where a hazard was found.
type places []string

func (p *places) add(place string) { *p = append(*p, place) }

func (p places) String() string {
	const shown = 3
	if len(p) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(p[:shown], ", "), len(p)-shown)
	}
	return strings.Join(p, ", ")
}

// built is a binary or archive member, with what must be said of it.
type built struct {
	chunks      [][]byte // may borrow the files of the folder
	codeChanged bool
	hazards     [hazardCount]places
	remarks     []string

	// defects, unless nil, gives more remarks. It reads every chunk, so it can share the time of writing them.
	defects func() []string
}

// settle turns defects into remarks.
func (b *built) settle() {
	if b.defects != nil {
		b.remarks, b.defects = append(b.remarks, b.defects()...), nil
	}
}

// include takes over what must be said of a member, so that each hazard is said once.
func (b *built) include(key string, member built) {
	b.codeChanged = b.codeChanged || member.codeChanged
	for h, found := range member.hazards {
		for _, place := range found {
			b.hazards[h].add(key + "/" + place)
		}
	}
	for _, remark := range member.remarks {
		b.remarks = append(b.remarks, key+": "+remark)
	}
}

func (b *built) warnings() []string {
	b.settle()
	warnings := b.remarks
	for h, found := range b.hazards {
		if len(found) > 0 {
			warnings = append(warnings, fmt.Sprintf(hazardTexts[h], found))
		}
	}
	return warnings
}

// findHazards looks through code that has changed.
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
