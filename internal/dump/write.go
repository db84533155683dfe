package dump

import (
	"debug/elf"
	"io"
	"math"

	"github.com/gocloc/gocloc/internal/output"
	"github.com/gocloc/gocloc/internal/parallel"
	"github.com/gocloc/gocloc/zebin"
)

// WriteOptions are the options of Binary.Write.
type WriteOptions struct {
	// Plain writes ocloc's rows and files, and no facts.
	Plain bool

	// Assembly writes the text of a section in that form. It is called concurrently.
	Assembly func(index int, w io.Writer) error

	// Done is called, concurrently, once for each section.
	Done func()
}

// Write fills a folder with a planned binary, which was decoded from original.
func (b *Binary) Write(dir *output.Dir, original []byte, options WriteOptions) error {
	var index []byte
	order := parallel.LongestFirst(len(b.Parts), b.costOf)
	err := parallel.For(len(order), func(job int) (err error) {
		defer options.Done()
		switch section := order[job]; section {
		case 0:
			index, err = b.writeTables(dir, original, options.Plain)
		case b.SymbolTable, b.ELF.NamesIndex:
		default:
			err = b.writeSection(dir, section, options)
		}
		return err
	})
	if err != nil {
		return err
	}
	return dir.Index(SectionsFile, index)
}

// costOf estimates the work of writing a section, so coarsely that short jobs keep their order.
// The tables are one long job, which takes the null section's turn.
func (b *Binary) costOf(section int) int {
	const assemblyCost, longJob = 16, 128 << 10 // in bytes that could be copied meanwhile
	switch size := len(b.ELF.Sections[section].Data); {
	case section == 0:
		return math.MaxInt
	case b.Parts[section].Form == Assembly:
		return size * assemblyCost / longJob
	default:
		return size / longJob
	}
}

func (b *Binary) writeSection(dir *output.Dir, index int, options WriteOptions) error {
	s, part := &b.ELF.Sections[index], &b.Parts[index]
	switch {
	case part.Form == Assembly:
		return dir.File(part.File(), func(w io.Writer) error { return options.Assembly(index, w) })
	case part.Form == Relocations:
		return dir.File(part.File(), output.Bytes(b.formatRelocations(index, options.Plain)))
	case options.Plain && s.Type == elf.SHT_STRTAB:
		return nil
	}
	return dir.File(part.File(), output.Bytes(s.Data))
}

// writeTables writes the files that depend on the string tables, and returns the text of the index.
func (b *Binary) writeTables(dir *output.Dir, original []byte, plain bool) ([]byte, error) {
	if err := b.planNames(); err != nil {
		return nil, err
	}
	var files fileList
	if b.SymbolTable != 0 {
		files.add(b.Parts[b.SymbolTable].Key, b.formatSymbols(plain))
	}
	if names := &b.ELF.Sections[b.ELF.NamesIndex]; b.namesKept && (!plain || names.Type != elf.SHT_STRTAB) {
		files.add(b.Parts[b.ELF.NamesIndex].Key, names.Data)
	}
	if len(b.ELF.Segments) > 0 && !plain {
		files.add(segmentsFile, b.formatSegments())
	}
	b.Original = StampOf(original)
	index := b.formatSections(&row{facts: facts{plain: plain, spill: files.spiller(b.fileNames)}})
	return index, files.write(dir)
}

func (b *Binary) formatSections(r *row) []byte {
	r.out = make([]byte, 0, 1024+len(b.Parts)*48+len(b.ELF.Sections[b.ELF.NamesIndex].Data))
	r.cell(classHeading(b.ELF.Class))
	r.endLine()
	r.cell(sectionTitles)
	r.version()
	if len(b.ELF.Segments) > 0 {
		r.put(segmentsFact, segmentsFile)
	}
	if !b.namesListed {
		b.unlistedNamesFacts(&r.facts)
	}
	b.fileFacts(&r.facts)
	r.endLine()

	for i := 1; i < len(b.Parts); i++ {
		s, part := &b.ELF.Sections[i], &b.Parts[i]
		if i == b.ELF.NamesIndex && !b.namesListed || r.plain && s.Type == elf.SHT_STRTAB {
			continue
		}
		if _, isCode := zebin.KernelName(s); isCode || s.Type == zebin.SectionZeInfo {
			part.Original = StampOf(s.Data)
		}
		r.cell(part.Key)
		numberCell(r, s.Type)
		holdsNames, raw := i == b.ELF.NamesIndex, isTable(s) && part.Form == Raw
		b.identityFacts(&r.facts, i, &holdsNames, &raw)
		b.sectionFacts(&r.facts, i)
		r.endLine()
	}
	return r.out
}

// fileList holds small files until the tables that name them are complete.
type fileList struct {
	names    []string
	contents [][]byte
}

func (l *fileList) add(name string, data []byte) {
	l.names, l.contents = append(l.names, name), append(l.contents, data)
}

// spiller returns the function that gives a file to a fact too long for its row.
func (l *fileList) spiller(names fileNames) func([]byte) string {
	return func(data []byte) string {
		name := names.invent("bytes", "", len(l.names)+1)
		l.add(name, data)
		return name
	}
}

func (l *fileList) write(dir *output.Dir) error {
	for i, name := range l.names {
		if err := dir.File(name, output.Bytes(l.contents[i])); err != nil {
			return err
		}
	}
	return nil
}
