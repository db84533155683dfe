package dump

import (
	"debug/elf"
	"math"
	"strconv"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
)

// The facts of sections.txt. What is derived is what Intel's compiler writes, and is part of the
// format: a change to it would change what existing dumps mean.

const (
	sectionTitles  = "Section name, Section type"
	namesByDefault = ".strtab"
)

func classHeading(class elf.Class) string {
	return "ElfType " + strconv.Itoa(8*elfobj.SizesOf(class).Word) + "b"
}

// fileFacts are those of the row of titles: the header, and all that has no row of its own.
func (b *Binary) fileFacts(f *facts) {
	file := b.ELF
	headerSize := elfobj.SizesOf(file.Class).Header
	hexNumber(f, "type", &file.Type, elf.ET_REL)
	number(f, "machine", &file.Machine, zebin.Machine)
	number(f, "abi-version", &file.ABIVersion, 1)
	number(f, "os-abi", &file.OSABI, 0)
	hexNumber(f, "flags", &file.Flags, 0)
	hexNumber(f, "entry", &file.Entry, 0)
	number(f, "version", &file.Version, 1)
	number(f, "encoding", &file.Encoding, elf.ELFDATA2LSB)
	number(f, "ident-version", &file.IdentVersion, 1)
	identPaddingFact(f, &file.IdentPadding)
	number(f, "header-size", &file.HeaderSize, uint16(headerSize))
	f.flag("odd-count", &file.OddCount)
	f.flag("odd-names-index", &file.OddNamesIndex)
	f.bytes("trailer", &file.Trailer)

	f.prefix = "section-table."
	placementFacts(f, &file.SectionTable)

	f.prefix = "segment-table."
	placementFacts(f, &file.SegmentTable)
	if len(file.Segments) == 0 {
		number(f, "offset", &file.SegmentsOffset, 0)
		number(f, "entry-size", &file.SegmentSize, 0)
	}

	f.prefix = "null."
	null := &file.Sections[0]
	number(f, "offset", &null.Offset, uint64(headerSize))
	number(f, "name-at", &null.NameOffset, 0)
	number(f, "type", &null.Type, 0)
	hexNumber(f, "flags", &null.Flags, 0)
	hexNumber(f, "address", &null.Addr, 0)
	number(f, "size", &null.Size, 0)
	number(f, "link", &null.Link, 0)
	number(f, "info", &null.Info, 0)
	number(f, "align", &null.Align, 0)
	number(f, "entry-size", &null.EntrySize, 0)

	if !b.namesListed {
		f.prefix = namesPrefix
		b.sectionFacts(f, file.NamesIndex)
	}
	f.prefix = ""
	f.name("isa", &b.ISA, "")
	b.frozenFact(f)
	f.stamp(&b.Original)
}

// namesPrefix goes before the facts of a table of names that has no row.
const namesPrefix = "names."

func identPaddingFact(f *facts, padding *[7]byte) {
	var value uint64
	for _, c := range padding {
		value = value<<8 | uint64(c)
	}
	hexNumber(f, "ident-padding", &value, 0)
	if value>>56 != 0 {
		f.fault("ident-padding has more than 7 bytes")
	}
	for i := range padding {
		padding[i] = byte(value >> (48 - 8*i))
	}
}

// frozenFact records the number of sections where a raw table refers to them by index.
func (b *Binary) frozenFact(f *facts) {
	var count int
	if b.Frozen {
		count = len(b.Parts)
	}
	if b.Frozen = number(f, "frozen-sections", &count, 0); b.Frozen && count != len(b.Parts) {
		f.fault("sections cannot be added or removed: a table that is kept as raw bytes refers to them by index")
	}
}

// sectionFacts are those that can be read once every section has its name, type and content.
func (b *Binary) sectionFacts(f *facts, index int) {
	s, part := &b.ELF.Sections[index], &b.Parts[index]
	if !s.HasData() && !number(f, "size", &s.Size, math.MaxUint64) {
		if f.reading() {
			f.fault("%s is a NOBITS section, and its row does not give its size, which ocloc does not keep; "+
				"end the row with \"# size=BYTES\"; \"gocloc info -v\" on the original binary shows it", part.Key)
		} else {
			f.put("size", formatHex(s.Size))
		}
	}
	visit(f, "flags", &s.Flags, derivedFlags(s), spelling[uint64]{formatFlags, parseFlags, "letters of WAXMSI, or a number"})
	hexNumber(f, "address", &s.Addr, 0)
	number(f, "align", &s.Align, 0)
	number(f, "entry-size", &s.EntrySize, uint64(elfobj.SizesOf(b.ELF.Class).Entry(s.Type)))
	b.linkFacts(f, index)
	number(f, "name-at", &s.NameOffset, part.nameOffset)
	placementFacts(f, &s.Place)
	if s.Place.Detached || f.reading() {
		s.Place.Detached = number(f, "offset", &s.Offset, 0)
	}
	f.stamp(&part.Original)
}

func (b *Binary) linkFacts(f *facts, index int) {
	s := &b.ELF.Sections[index]
	switch {
	case s.IsRelocations():
		b.sectionFact(f, "link", &s.Link, b.SymbolTable)
		target := b.indexOfName[relocatedName(s)]
		switch stated := b.sectionFact(f, "info", &s.Info, target); {
		case stated || target != 0:
		case f.reading():
			f.fault("%s relocates %q, and there is no such section", b.Parts[index].Key, relocatedName(s))
		default:
			f.put("info", "0")
		}
	case index == b.SymbolTable:
		b.sectionFact(f, "link", &s.Link, b.ELF.NamesIndex)
		number(f, "info", &s.Info, afterLastLocal(b.Symbols))
	default:
		b.sectionFact(f, "link", &s.Link, 0)
		number(f, "info", &s.Info, 0)
	}
}

// relocatedName returns the name of the section that a relocation table is named after.
func relocatedName(s *elfobj.Section) string {
	if s.Type == elf.SHT_RELA {
		return strings.TrimPrefix(s.Name, ".rela")
	}
	return strings.TrimPrefix(s.Name, ".rel")
}

func afterLastLocal(symbols []elfobj.Symbol) uint32 {
	for i := len(symbols) - 1; i >= 0; i-- {
		if symbols[i].Binding == elf.STB_LOCAL {
			return uint32(i + 1)
		}
	}
	return 0
}

// sectionFact refers to a section by its key, so that it survives changes to the rows.
// A number stands for itself.
func (b *Binary) sectionFact(f *facts, key string, value *uint32, derived int) (stated bool) {
	return visit(f, key, value, uint32(derived), spelling[uint32]{
		func(index uint32) string {
			if index > 0 && uint64(index) < uint64(len(b.Parts)) {
				return b.Parts[index].Key
			}
			return string(appendNumber(nil, index))
		},
		func(text string) (uint32, bool) {
			if index, found := b.indexOfKey[text]; found {
				return uint32(index), true
			}
			return parseNumber[uint32](text)
		},
		"a section that " + SectionsFile + " lists",
	})
}

func placementFacts(f *facts, p *elfobj.Placement) {
	number(f, "order", &p.Order, 0)
	f.bytes("gap", &p.Gap)
	f.flag("packed", &p.Packed)
	number(f, "overlap", &p.Overlap, 0)
}

func derivedFlags(s *elfobj.Section) uint64 {
	if _, isCode := zebin.KernelName(s); isCode {
		return uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR)
	}
	switch s.Name {
	case zebin.GlobalData, zebin.GlobalZeros, zebin.ConstZeros:
		return uint64(elf.SHF_WRITE | elf.SHF_ALLOC)
	case zebin.ConstData:
		return uint64(elf.SHF_ALLOC)
	}
	return 0
}

// flagLetters has readelf's letter for each of the low bits; bit 3 has none.
const flagLetters = "WAX\x00MSI"

func formatFlags(flags uint64) string {
	if flags == 0 || flags&8 != 0 || flags>>len(flagLetters) != 0 {
		return formatHex(flags)
	}
	var letters []byte
	for bit := range len(flagLetters) {
		if flags>>bit&1 != 0 {
			letters = append(letters, flagLetters[bit])
		}
	}
	return string(letters)
}

func parseFlags(text string) (flags uint64, ok bool) {
	for _, letter := range strings.ToUpper(text) {
		bit := strings.IndexRune(flagLetters, letter)
		if bit < 0 {
			return parseNumber[uint64](text)
		}
		flags |= 1 << bit
	}
	return flags, true
}

// segmentsFact names the table of program headers, in a file that has any.
const segmentsFact = "segments" + fileSuffix

func isTable(s *elfobj.Section) bool { return s.Type == elf.SHT_SYMTAB || s.IsRelocations() }

// identityFacts are those of a section's row that decide what the section is and how its file is read.
func (b *Binary) identityFacts(f *facts, index int, holdsNames, raw *bool) {
	f.name("name", &b.ELF.Sections[index].Name, b.Parts[index].Key)
	f.flag("holds-names", holdsNames)
	f.flag("raw", raw)
}

// unlistedNamesFacts are the same for a table of names that has no row.
func (b *Binary) unlistedNamesFacts(f *facts) {
	s, part := &b.ELF.Sections[b.ELF.NamesIndex], &b.Parts[b.ELF.NamesIndex]
	f.prefix = namesPrefix
	f.name("name", &s.Name, namesByDefault)
	f.name("key", &part.Key, s.Name)
	var file string
	if b.namesKept {
		file = part.Key
	}
	f.name(keptNamesFact, &file, "")
	if b.namesKept = file != ""; b.namesKept && f.reading() && f.source.claim(file, f) {
		s.Data = f.source.read(file, f.file, f.line)
	}
	f.prefix = ""
}

const keptNamesFact = "content" + fileSuffix
