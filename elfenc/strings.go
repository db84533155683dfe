package elfenc

import (
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
)

// stringTable adds names to a string table and leaves what it already holds in place.
type stringTable struct {
	section *elfobj.Section
	data    []byte

	offsets       map[string]uint32 // made when the first name is not where it was expected
	expectedNames int
}

func newStringTable(section *elfobj.Section, expectedNames, expectedSize int) *stringTable {
	t := &stringTable{section: section, data: slices.Clip(section.Data), expectedNames: expectedNames}
	if len(t.data) == 0 {
		t.data = append(make([]byte, 0, 1+expectedSize), 0)
	}
	return t
}

// nameSections makes sure that every section's NameOffset leads to its name. It leaves room for the
// symbols, which may be added next.
func nameSections(f *elfobj.File, symbols []elfobj.Symbol) *stringTable {
	size := 0
	for i := range f.Sections {
		size += len(f.Sections[i].Name) + 1
	}
	for i := range symbols {
		size += len(symbols[i].Name) + 1
	}
	t := newStringTable(&f.Sections[f.NamesIndex], len(f.Sections)+len(symbols)/2, size)
	for i := 1; i < len(f.Sections); i++ {
		s := &f.Sections[i]
		s.NameOffset = t.offsetOf(s.Name, s.NameOffset)
	}
	return t
}

// offsetOf returns expected if name is there, and otherwise the name's first or new place.
func (t *stringTable) offsetOf(name string, expected uint32) uint32 {
	if end := uint64(expected) + uint64(len(name)); end < uint64(len(t.data)) && t.data[end] == 0 && string(t.data[expected:end]) == name {
		return expected
	}
	if t.offsets == nil {
		t.index()
	}
	offset, found := t.offsets[name]
	if !found {
		offset = uint32(len(t.data))
		t.offsets[name] = offset
		t.data = append(append(t.data, name...), 0)
	}
	return offset
}

func (t *stringTable) index() {
	t.offsets = make(map[string]uint32, t.expectedNames)
	text := string(t.data)
	for offset := 0; ; {
		name, _, ended := strings.Cut(text[offset:], "\x00")
		if !ended {
			return
		}
		if _, seen := t.offsets[name]; !seen {
			t.offsets[name] = uint32(offset)
		}
		offset += len(name) + 1
	}
}

func (t *stringTable) finish() { t.section.Data = t.data }
