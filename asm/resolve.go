package asm

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin"
)

// move gives a reference a new offset. A relocation whose instruction was copied has several.
type move struct {
	dump.Reference
	to     int
	isCopy bool
}

// landing is a new offset that has yet to be checked against the instruction there.
type landing struct {
	dump.Reference
	at   int
	line int // of its anchor; 0 if it has none
}

// resolveReferences finds where each reference to the kernel now points, or reports why it cannot.
func (k *kernel) resolveReferences() {
	var unchecked []landing
	// Untouched code is right as it is, even where the compiler did something odd.
	isUntouched := k.part.Original.Known && !k.changed
	for _, ref := range k.references().Into[k.section] {
		landings := k.landingsOf(ref)
		for i, l := range landings {
			if l.at != ref.Offset || i > 0 {
				k.moves = append(k.moves, move{ref, l.at, i > 0})
			}
			isAsDumped := isUntouched && l.at == ref.Offset && (l.line > 0 || len(k.anchors) == 0 || ref.Role != dump.Relocated)
			if !isAsDumped || ref.Role == dump.Relocated && l.at >= len(k.program.Code) {
				unchecked = append(unchecked, l)
			}
		}
	}
	k.checkLandings(unchecked)
	if k.changed && k.tablesAreWhole && len(k.anchors) > 0 && k.part.Original.Known && !k.Frozen {
		k.checkAnchorsHaveRows()
		k.checkFillersAreRelocated()
	}
}

func (k *kernel) landingsOf(ref dump.Reference) []landing {
	stay := []landing{{ref, ref.Offset, 0}}
	isPlace := ref.Role != dump.Relocated
	found := k.anchors.of(ref)
	switch original := k.part.Original; {
	case isPlace && ref.Offset == 0: // a kernel starts with its section, whatever is put first
		return stay
	case original.Known && ref.Offset > original.Size && len(found) == 0 && isPlace && !k.moved:
		return nil
	case isPlace && original.Known && ref.Offset == original.Size && len(k.anchors) > 0:
		return []landing{{ref, len(k.program.Code), 0}}
	case len(found) > 0:
		return k.landingsAt(ref, found)
	case len(k.anchors) == 0 || !original.Known || !k.changed || isPlace && !k.moved:
		return stay
	case ref.Role == dump.Addend && (k.IsDebugTable(ref.Table) || ref.Offset > original.Size):
		return []landing{{ref, k.anchors.estimate(ref.Offset), 0}}
	case isPlace:
		anchor := dump.Anchor{Offset: ref.Offset, IsEnd: ref.Role == dump.SymbolEnd, Within: dump.Usual}
		k.faultIn(ref, "%s has no anchor in %s, where code has moved; put the line \"// %s\" at that place", k.describe(ref), k.part.File(), anchor)
	default:
		k.faultIn(ref, "%s has no instruction in %s; delete this row if the instruction is gone, or else end the instruction's line with \"// @%d\"",
			k.describe(ref), k.part.File(), ref.Offset)
	}
	return nil
}

func (k *kernel) landingsAt(ref dump.Reference, found anchors) []landing {
	landings := make([]landing, 0, 1)
	for _, p := range found {
		at := p.offsetIn(k.UsualWithin(ref))
		if ref.Role != dump.Relocated {
			at = min(at, len(k.program.Code)) // the tail may have shrunk
		}
		switch {
		case len(landings) > 0 && landings[len(landings)-1].at == at:
		case len(landings) > 0 && ref.Role != dump.Relocated:
			k.faultAt(p.line, "the anchor %s is also on line %d, and %s can be in only one place; delete one", p.Anchor, found[0].line, k.describe(ref))
			return nil
		case p.Symbol != "" && found[0].Symbol != "" && p.Symbol != found[0].Symbol:
			k.faultAt(p.line, "the anchor %s is for %.200s here, and for %.200s on line %d; give one an unused number, and a row of its own",
				p.Anchor, p.Symbol, found[0].Symbol, found[0].line)
			return nil
		default:
			landings = append(landings, landing{ref, at, p.line})
		}
	}
	return landings
}

// checkLandings walks the code once, and checks each offset against the instruction that holds it.
func (k *kernel) checkLandings(landings []landing) {
	if len(landings) == 0 {
		return
	}
	slices.SortStableFunc(landings, func(a, b landing) int { return cmp.Compare(a.at, b.at) })
	if k.platform != 0 {
		for in := range k.platform.Instructions(k.program.Code) {
			for ; len(landings) > 0 && landings[0].at < in.Offset+len(in.Bits); landings = landings[1:] {
				k.checkLanding(landings[0], in)
			}
		}
	}
	for _, l := range landings {
		size := len(k.program.Code)
		if l.Role == dump.Relocated && l.at >= size || l.Role != dump.Addend && l.at > size {
			k.faultIn(l.Reference, "%s passes the end of %s, which has %d bytes", k.describe(l.Reference), k.part.Key, size)
		}
	}
}

func (k *kernel) checkLanding(l landing, in isa.Instruction) {
	within := l.at - in.Offset
	switch {
	case l.Role == dump.Relocated:
		k.checkRelocation(l, in)
	case l.Role == dump.CodeOffset && l.at%dump.EntryAlignment != 0 && l.Offset%dump.EntryAlignment == 0:
		k.faultAt(l.line, "%s has moved to %d, and must be a multiple of %d; put the line \"// @align %[3]d\" before this one",
			k.describe(l.Reference), l.at, dump.EntryAlignment)
	case within != 0 && l.line == 0 && (l.Role == dump.CodeOffset || l.Role == dump.SymbolStart):
		k.faultIn(l.Reference, "%s is inside the instruction at %s", k.describe(l.Reference), k.placeOf(in.Offset))
	}
}

func (k *kernel) describe(ref dump.Reference) string {
	switch ref.Role {
	case dump.SymbolStart:
		return fmt.Sprintf("the symbol %.200q at %d", k.Symbols[ref.Entry].Name, ref.Offset)
	case dump.SymbolEnd:
		return fmt.Sprintf("the end of the symbol %.200q at %d", k.Symbols[ref.Entry].Name, ref.Offset)
	case dump.CodeOffset:
		return fmt.Sprintf("%s %d", k.references().CodeOffsets[ref.Entry].Key, ref.Offset)
	case dump.Addend:
		return fmt.Sprintf("the address %d, which this relocation's addend leads to,", ref.Offset)
	}
	r := &k.Parts[ref.Table].Relocations[ref.Entry]
	return fmt.Sprintf("the relocation at %d (%s %.200q)", ref.Offset, zebin.RelocationType(r.Type), k.Symbols[r.Symbol].Name)
}

// faultIn reports a mistake at the row or line that states a reference.
func (k *kernel) faultIn(ref dump.Reference, format string, args ...any) {
	var line int
	switch table := &k.Parts[ref.Table]; ref.Role {
	case dump.SymbolStart, dump.SymbolEnd:
		line = k.SymbolLines[ref.Entry]
	case dump.CodeOffset:
		line = 1 + bytes.Count(k.ELF.Sections[ref.Table].Data[:k.references().CodeOffsets[ref.Entry].Start], []byte("\n"))
	default:
		line = table.Lines[ref.Entry]
	}
	k.source.Faultf(k.Parts[ref.Table].File(), line, format, args...)
}
