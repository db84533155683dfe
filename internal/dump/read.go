package dump

import (
	"debug/elf"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/parallel"
	"github.com/gocloc/gocloc/zebin"
)

// ReadOptions are the options of Source.ReadBinary.
type ReadOptions struct {
	// StripIR leaves the SPIR-V section out of a zebin.
	StripIR bool
}

// ReadBinary reads a folder that has a SectionsFile: all but the assembly, for which see WithAssembly.
// Mistakes go to Err. The result is nil if they leave nothing to check further.
func (s *Source) ReadBinary(options ReadOptions) (*Binary, error) {
	t := s.readTable(SectionsFile, sectionTitles, &facts{})
	b := &Binary{ELF: &elfobj.File{Sections: make([]elfobj.Section, 1, len(t.rows)+2)}, Parts: make([]Part, 1, len(t.rows)+2)}
	b.FromOcloc = !t.titles.version()
	switch {
	case sameWords(t.heading, classHeading(elf.ELFCLASS64)):
		b.ELF.Class = elf.ELFCLASS64
	case sameWords(t.heading, classHeading(elf.ELFCLASS32)):
		b.ELF.Class = elf.ELFCLASS32
	case t.whole:
		s.Faultf(SectionsFile, max(t.headingLine, 1), "the first row must be %q or %q", classHeading(elf.ELFCLASS64), classHeading(elf.ELFCLASS32))
	}
	if len(t.rows) >= elfdec.MaxSections {
		s.Faultf(SectionsFile, 0, "it lists %d sections; the limit is %d", len(t.rows), elfdec.MaxSections-1)
		return nil, nil
	}
	if len(t.rows) == 0 && b.FromOcloc {
		if t.whole {
			t.titles.fault("no section is listed")
		}
		return nil, nil
	}

	rows := b.listSections(s, &t, options)
	b.indexNames()
	b.indexOfKey = make(map[string]int, len(b.Parts))
	for i := len(b.Parts) - 1; i > 0; i-- {
		b.indexOfKey[b.Parts[i].Key] = i
	}
	ids := symbolIDs{whole: true}
	if i := b.SymbolTable; i != 0 {
		ids = b.readSymbols(s.readTable(b.Parts[i].Key, symbolTitles, rows[i]))
	}
	if err := parallel.For(len(rows), func(i int) error {
		if rows[i] != nil {
			b.readSection(s, i, rows[i], ids)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if file, stated := t.titles.take(segmentsFact); stated && s.claim(file, &t.titles.facts) {
		b.readSegments(s.readTable(file, segmentTitles, &t.titles.facts))
	}
	b.fileFacts(&t.titles.facts)
	t.titles.finish()
	return b, nil
}

// listSections gives each row its section, and returns the facts of each section that has a row.
func (b *Binary) listSections(s *Source, t *table, options ReadOptions) []*facts {
	rows := make([]*facts, 1, len(t.rows)+1)
	for _, fixed := range []string{SectionsFile, MembersFile} {
		s.claimed[fixed] = true
	}
	strip := options.StripIR && holdsZebin(t)
	for i := range t.rows {
		r := &t.rows[i]
		sectionType, _ := cellNumber[elf.SectionType](r, 1, "Section type")
		if strip && sectionType == zebin.SectionSPIRV || !s.claim(r.cells[0], &r.facts) {
			continue
		}
		index := len(b.Parts)
		b.ELF.Sections = append(b.ELF.Sections, elfobj.Section{Type: sectionType})
		b.Parts = append(b.Parts, Part{Key: r.cells[0], Line: r.line})
		rows = append(rows, &r.facts)
		b.chooseForm(s, index, &r.facts)
	}
	if b.namesListed = b.ELF.NamesIndex != 0; !b.namesListed {
		b.ELF.NamesIndex = len(b.Parts)
		b.ELF.Sections = append(b.ELF.Sections, elfobj.Section{Type: elf.SHT_STRTAB})
		b.Parts = append(b.Parts, Part{Line: t.titles.line})
		b.unlistedNamesFacts(&t.titles.facts)
	}
	return rows
}

// holdsZebin tells a zebin from an OpenCL ELF file, whose SPIR-V is all that it has.
func holdsZebin(t *table) bool {
	for _, r := range t.rows {
		if sectionType, _ := parseNumber[elf.SectionType](r.cells[1]); sectionType == zebin.SectionZeInfo || r.cells[0] == zebin.CompatNotes {
			return true
		}
	}
	return false
}

func (b *Binary) chooseForm(s *Source, index int, f *facts) {
	section, part := &b.ELF.Sections[index], &b.Parts[index]
	var holdsNames, raw bool
	b.identityFacts(f, index, &holdsNames, &raw)
	switch {
	case holdsNames && b.ELF.NamesIndex != 0:
		f.fault("line %d already holds the names", b.Parts[b.ELF.NamesIndex].Line)
	case holdsNames && !section.HasData():
		f.fault("a NOBITS section cannot hold the names")
	case holdsNames:
		b.ELF.NamesIndex = index
	case raw:
	case section.IsRelocations():
		part.Form = Relocations
	case section.Type == elf.SHT_SYMTAB && b.SymbolTable != 0:
		f.fault("line %d already lists the symbol table", b.Parts[b.SymbolTable].Line)
	case section.Type == elf.SHT_SYMTAB:
		part.Form, b.SymbolTable = Symbols, index
	case mayBeAssembly(section) && s.Has(part.Key+AssemblySuffix) && s.claim(part.Key+AssemblySuffix, f):
		part.Form = Assembly
		if s.Has(part.Key) {
			f.fault("both %s and %s are present; delete the one that is stale", part.Key, part.File())
		}
	}
}

func (b *Binary) readSection(s *Source, index int, f *facts, ids symbolIDs) {
	section, part := &b.ELF.Sections[index], &b.Parts[index]
	switch {
	case part.Form == Relocations:
		b.readRelocations(index, s.readTable(part.Key, relocationTitles(section.Type), f), ids)
	case part.Form != Raw:
	case !section.HasData():
		// Its file is empty, and tools that carry folders may drop such files.
		if s.Has(part.Key) && len(s.read(part.Key, f.file, f.line)) > 0 {
			f.fault("%s is a NOBITS section, so its file must be empty; size= gives its size", part.Key)
		}
	case mayBeAssembly(section) && !s.Has(part.Key):
		f.fault("neither %s nor %s%s is there", part.Key, part.Key, AssemblySuffix)
	default:
		section.Data = s.read(part.Key, f.file, f.line)
	}
	b.sectionFacts(f, index)
	f.finish()
	if part.Form == Raw && part.Original.Size > 0 && len(section.Data) == 0 && s.Has(part.Key) {
		s.Faultf(part.Key, 0, "the file is empty, and had %d bytes; to drop the section, delete its row", part.Original.Size)
	}
	if section.Type == zebin.SectionZeInfo && index != b.ELF.NamesIndex {
		section.Data = unsave(section.Data, part.Original)
	}
}
