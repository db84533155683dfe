// Package dump is the format of the folder that disasm writes and asm reads: ocloc's files and rows,
// with what ocloc loses as facts in comments. It knows no instruction set.
//
// Each kind of row has one function that lists its facts, and serves both directions.
package dump

import (
	"hash/crc32"

	"github.com/gocloc/gocloc/elfobj"
)

// Version is the version of the format, which the index file of every folder states.
const Version = 1

// The files with fixed names, and the suffix of assembly.
const (
	SectionsFile   = "sections.txt"
	MembersFile    = "members.txt"
	AssemblySuffix = ".asm"

	segmentsFile = "segments.txt"
)

// Limits on a dump, far above real use.
const (
	// MaxFileSize bounds each file of a folder.
	MaxFileSize = 1<<31 - 1

	// MaxRows bounds a table. A longer table of symbols or relocations is kept as raw bytes.
	MaxRows = 1 << 21

	// MaxLineLength bounds a row of a table.
	MaxLineLength = 8 << 20
)

// Form is how a folder holds a section.
type Form uint8

// The forms.
const (
	Raw Form = iota
	Assembly
	Symbols
	Relocations
)

// Binary is an ELF file as a folder holds it.
type Binary struct {
	ELF *elfobj.File

	// Parts has an element for each section of ELF.
	Parts []Part

	// Symbols is the content of the section at index SymbolTable, which is 0 if there is none.
	// SymbolLines has the line of each, in a folder that was read.
	Symbols     []elfobj.Symbol
	SymbolLines []int
	SymbolTable int

	// Original describes the file that was dumped. It is absent from ocloc's folders.
	Original Stamp

	// ISA names the instruction set of the assembly, if the notes would not lead to it.
	ISA string

	// FromOcloc is set if the folder states no facts.
	FromOcloc bool

	// Frozen means that some table is kept as raw bytes, so what it refers to must not move.
	Frozen bool

	// namesListed is set if the table of section names has a row. Otherwise it is the last section,
	// and has a file only if namesKept says that its content cannot be derived.
	namesListed, namesKept bool

	// symbolNameOffsets holds, when writing, where the encoder would put each symbol's name unaided.
	symbolNameOffsets []uint32

	fileNames   fileNames      // when writing
	indexOfKey  map[string]int // when reading
	indexOfName map[string]int // of the first section with each name
}

// Part is what a folder adds to a section.
type Part struct {
	// Key names the section in every table, and is the name of its file, less AssemblySuffix.
	Key  string
	Form Form

	// Line is the section's row in SectionsFile, in a folder that was read.
	Line int

	// Original describes the code or .ze_info that was dumped, so that an edit can be told.
	Original Stamp

	// Relocations is the content in that form, and Lines has the line of each, in a folder that was read.
	Relocations []elfobj.Relocation
	Lines       []int

	// nameOffset is, when writing, where the encoder would put the section's name unaided.
	nameOffset uint32

	// copied is set once the section's Data no longer borrows a file.
	copied bool
}

// File returns the name of the section's file.
func (p *Part) File() string {
	if p.Form == Assembly {
		return p.Key + AssemblySuffix
	}
	return p.Key
}

// Stamp identifies content. The zero value matches nothing.
type Stamp struct {
	Known bool
	Size  int
	CRC   uint32
}

// StampOf returns the stamp of content that comes in one or more chunks.
func StampOf(chunks ...[]byte) Stamp {
	stamp := Stamp{Known: true}
	for _, chunk := range chunks {
		stamp.Size, stamp.CRC = stamp.Size+len(chunk), crc32.Update(stamp.CRC, crc32.IEEETable, chunk)
	}
	return stamp
}

// Matches reports whether data is what was stamped.
func (s Stamp) Matches(data []byte) bool { return s.Known && s.Size == len(data) && s == StampOf(data) }

func (b *Binary) indexNames() {
	b.indexOfName = make(map[string]int, len(b.Parts))
	for i := len(b.Parts) - 1; i > 0; i-- {
		b.indexOfName[b.ELF.Sections[i].Name] = i
	}
}
