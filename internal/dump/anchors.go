package dump

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/zebin"
)

// EntryAlignment is the alignment that the hardware needs of the code offsets in .ze_info.
const EntryAlignment = 64

// Anchor ties an offset in the tables to a place in assembly, as a comment: "@336" on a line of its
// own, "@end 1496" for the end of a function, "@76" after a relocated instruction.
type Anchor struct {
	Offset int
	IsEnd  bool

	// Within is how many bytes into the instruction the offset lies, written "@78:14".
	// It is Usual if the anchor does not say.
	Within int

	// Symbol is the name in the remark of a relocation's anchor, or "". It only tells copies of one
	// anchor from a line that was pasted from another kernel.
	Symbol string
}

// Usual is the Within of an anchor that has its role's usual place: see Binary.UsualWithin.
const Usual = -1

// UsualWithin returns where in its instruction a reference lies unless its anchor says otherwise.
func (b *Binary) UsualWithin(ref Reference) int {
	if ref.Role != Relocated {
		return 0
	}
	switch zebin.RelocationType(b.Parts[ref.Table].Relocations[ref.Entry].Type).Size(b.ELF.Class) {
	case 0:
		return 0
	case 4:
		return 12
	}
	return 8
}

// String returns the anchor as it is written.
func (a Anchor) String() string { return string(a.append(nil)) }

func (a Anchor) append(dst []byte) []byte {
	if dst = append(dst, '@'); a.IsEnd {
		dst = append(dst, "end "...)
	}
	if dst = appendNumber(dst, a.Offset); a.Within != Usual {
		dst = appendNumber(append(dst, ':'), a.Within)
	}
	return dst
}

// AppendAnchors appends the anchors in a comment that starts with "@". Other words are remarks.
func AppendAnchors(anchors []Anchor, comment string) []Anchor {
	for word, rest := nextWord(comment); word != ""; word, rest = nextWord(rest) {
		place, isAnchor := strings.CutPrefix(word, "@")
		anchor := Anchor{Within: Usual, IsEnd: strings.EqualFold(place, "end")}
		if !isAnchor {
			continue
		}
		if anchor.IsEnd {
			place, rest = nextWord(rest)
		}
		offset, within, saysWithin := strings.Cut(place, ":")
		offsetOK, withinOK := false, true
		anchor.Offset, offsetOK = parseNumber[int](offset)
		if saysWithin {
			anchor.Within, withinOK = parseNumber[int](within)
			withinOK = withinOK && 0 <= anchor.Within && anchor.Within < 16
		}
		if relocationType, after := nextWord(rest); strings.HasPrefix(relocationType, "R_") {
			anchor.Symbol, _ = nextWord(after)
		}
		if offsetOK && withinOK {
			anchors = append(anchors, anchor)
		}
	}
	return anchors
}

// Comment is a line's worth of anchors, for the instruction at Offset.
type Comment struct {
	Offset   int
	Trailing bool
	Text     string
}

// Comments returns the anchors of a section of code, in order. startOf is called with rising offsets,
// and returns the start of the instruction that holds each.
func (b *Binary) Comments(refs *References, section int, startOf func(offset int) int) []Comment {
	into := refs.Into[section]
	slices.SortStableFunc(into, func(x, y Reference) int { return cmp.Or(x.Offset-y.Offset, cmp.Compare(x.Role, y.Role)) })
	comments := make([]Comment, 0, len(into)+1)
	var text []byte
	for i, ref := range into {
		if ref.Offset > len(b.ELF.Sections[section].Data) {
			break
		}
		isRepeat := i > 0 && ref.Role == Addend && into[i-1].Offset == ref.Offset && into[i-1].Role != SymbolEnd
		isObvious := ref.Offset == 0 && (ref.Role == Addend || ref.Role == CodeOffset || ref.Role == SymbolStart && b.isSectionSymbol(ref))
		if isRepeat || isObvious {
			continue
		}
		start := startOf(ref.Offset)
		if ref.Role == CodeOffset && ref.Offset == start && start%EntryAlignment == 0 {
			comments = append(comments, Comment{Offset: start, Text: "@align " + string(appendNumber(nil, EntryAlignment))})
		}
		anchor := Anchor{Offset: ref.Offset, IsEnd: ref.Role == SymbolEnd, Within: ref.Offset - start}
		if anchor.Within == b.UsualWithin(ref) && !sharesOffset(into, i) {
			anchor.Within = Usual
		}
		text = b.appendRemarks(append(anchor.append(text[:0]), ' '), refs, ref)
		comments = append(comments, Comment{start, ref.Role == Relocated, string(text)})
	}
	return joinTrailing(comments)
}

// sharesOffset reports whether sorted[i] is one of several relocations at an offset. Each follows the
// anchors of all, so none of those may leave its place to the relocation's type.
func sharesOffset(sorted []Reference, i int) bool {
	isTwin := func(j int) bool {
		return j >= 0 && j < len(sorted) && sorted[j].Role == Relocated && sorted[j].Offset == sorted[i].Offset
	}
	return sorted[i].Role == Relocated && (isTwin(i-1) || isTwin(i+1))
}

func (b *Binary) isSectionSymbol(ref Reference) bool {
	s := &b.Symbols[ref.Entry]
	return s.Name == "" || s.Type == elf.STT_SECTION
}

func (b *Binary) appendRemarks(dst []byte, refs *References, ref Reference) []byte {
	switch ref.Role {
	case CodeOffset:
		return append(dst, refs.CodeOffsets[ref.Entry].Key...)
	case Addend:
		return appendRemark(append(dst, "used by "...), b.Parts[ref.Table].Key)
	case Relocated:
		r := &b.Parts[ref.Table].Relocations[ref.Entry]
		dst = append(append(dst, zebin.RelocationType(r.Type).String()...), ' ')
		if dst = appendRemark(dst, b.symbolLabel(int(r.Symbol))); r.Addend > 0 {
			dst = append(dst, '+')
		}
		if r.Addend != 0 {
			dst = appendNumber(dst, r.Addend)
		}
		return dst
	}
	return appendRemark(dst, b.symbolLabel(ref.Entry))
}

// joinTrailing gives each instruction one trailing comment, after those on lines of their own.
func joinTrailing(comments []Comment) []Comment {
	rank := func(c Comment) int {
		if c.Trailing {
			return 2*c.Offset + 1
		}
		return 2 * c.Offset
	}
	slices.SortStableFunc(comments, func(x, y Comment) int { return rank(x) - rank(y) })
	joined := comments[:0]
	for i := 0; i < len(comments); {
		first, texts := comments[i], []string{comments[i].Text}
		for i++; first.Trailing && i < len(comments) && rank(comments[i]) == rank(first); i++ {
			texts = append(texts, comments[i].Text)
		}
		first.Text = strings.Join(texts, " ")
		joined = append(joined, first)
	}
	return joined
}
