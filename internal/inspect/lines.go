package inspect

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/zebin"
)

// position is a line of source. Line 0 means none.
type position struct {
	file string
	line int
}

// span gives a position to the code from its offset up to the next span's.
type span struct {
	offset uint64
	position
}

// sourceMap leads from a kernel's code to its source.
type sourceMap struct {
	lines []span

	// calls has the line of the unit's own file from which code was inlined.
	calls []span
}

func positionAt(spans []span, offset int) position {
	if i := sort.Search(len(spans), func(i int) bool { return spans[i].offset > uint64(offset) }); i > 0 {
		return spans[i-1].position
	}
	return position{}
}

var errTangled = errors.New("its tables repeat one another")

// lineReader gathers the source maps of a program, by section.
type lineReader struct {
	data *dwarf.Data
	file *elfobj.File
	code []int // the sections of code, in order of address
	maps map[int]*sourceMap

	// budget is how many more steps may be taken: units can share rows, strings and ranges without end.
	budget int
}

// sourceMaps returns the map of each section of code that DWARF covers, and nil without DWARF.
// On an error it returns what it had read.
func (p *program) sourceMaps() (maps map[int]*sourceMap, err error) {
	if p.file.Section(".debug_info") == nil {
		return nil, nil
	}
	r := lineReader{file: p.file.File, maps: map[int]*sourceMap{}, budget: 16 * len(p.data)}
	if !debugelf.IsAbsolute(p.file) {
		if r.file, err = debugelf.Link(p.file, nil); err != nil {
			return nil, err
		}
	}
	for _, k := range p.file.Kernels() {
		if r.file.Sections[k.Section].Addr != 0 {
			r.code = append(r.code, k.Section)
		}
	}
	slices.SortFunc(r.code, func(a, b int) int { return cmp.Compare(r.file.Sections[a].Addr, r.file.Sections[b].Addr) })
	err = r.read(p)
	for _, m := range r.maps {
		// Where one sequence ends and the next starts, the start counts.
		slices.SortStableFunc(m.lines, func(a, b span) int {
			return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(min(len(a.file), 1), min(len(b.file), 1)))
		})
		slices.SortStableFunc(m.calls, func(a, b span) int { return cmp.Compare(a.offset, b.offset) })
	}
	return r.maps, err
}

func (r *lineReader) read(p *program) (err error) {
	defer func() { // debug/dwarf is documented as not hardened against damaged input
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }: // the mapped input shrank
			panic(cause)
		default:
			err = fmt.Errorf("%v", cause)
		}
	}()
	section := func(name string) []byte {
		if s := r.file.Section(zebin.DebugPrefix + name); s != nil {
			return s.Data
		}
		return nil
	}
	if r.data, err = dwarf.New(section("abbrev"), nil, nil, section("info"), section("line"), nil, section("ranges"), section("str")); err != nil {
		return err
	}
	for _, name := range [...]string{"addr", "line_str", "str_offsets", "rnglists"} {
		if err := r.data.AddSection(zebin.DebugPrefix+name, section(name)); err != nil {
			return err
		}
	}
	byName := map[string]int{}
	for _, k := range p.file.Kernels() {
		byName[k.Name], byName[demangled(k.Name)] = k.Section, k.Section
	}
	var current *unit
	for entries := r.data.Reader(); ; {
		entry, err := entries.Next()
		if r.budget -= cost(entry); r.budget < 0 {
			err = errTangled
		}
		if err != nil {
			return err
		}
		if entry == nil || entry.Tag == dwarf.TagCompileUnit {
			if current != nil {
				r.add(current)
			}
			if entry == nil {
				return nil
			}
			current, err = r.readUnit(entry)
		} else if current != nil {
			err = r.readEntry(current, entry, byName)
		}
		if err != nil {
			return err
		}
	}
}

// A step of the budget stands for a field, or for this many bytes of text. A row is kept, and costs more.
const bytesPerStep, rowCost = 16, 8

func cost(entry *dwarf.Entry) int {
	if entry == nil {
		return 0
	}
	steps := 1 + len(entry.Field)
	for _, field := range entry.Field {
		text, _ := field.Val.(string)
		steps += len(text) / bytesPerStep
	}
	return steps
}

// unit is a compilation unit. The compiler writes one for each kernel.
type unit struct {
	name  string
	files []*dwarf.LineFile
	rows  []span // by address
	calls []call // outer before inner

	// section is that of the kernel which the unit describes, if its name tells.
	section int
}

type call struct {
	start, end uint64
	position
}

func (r *lineReader) readUnit(entry *dwarf.Entry) (*unit, error) {
	u := new(unit)
	u.name, _ = entry.Val(dwarf.AttrName).(string)
	lines, err := r.data.LineReader(entry)
	if lines == nil || err != nil {
		return u, err
	}
	for _, file := range lines.Files() {
		if file != nil {
			r.budget -= 1 + len(file.Name)/bytesPerStep
		}
	}
	for ; r.budget >= 0; r.budget -= rowCost {
		var row dwarf.LineEntry
		switch err := lines.Next(&row); {
		case errors.Is(err, io.EOF):
			u.files = lines.Files()
			return u, nil
		case err != nil:
			return nil, err
		case row.EndSequence || row.File == nil:
			u.rows = append(u.rows, span{offset: row.Address})
		default:
			u.rows = append(u.rows, span{row.Address, position{row.File.Name, row.Line}})
		}
	}
	return nil, errTangled
}

func (r *lineReader) readEntry(u *unit, entry *dwarf.Entry, kernels map[string]int) error {
	switch entry.Tag {
	case dwarf.TagSubprogram:
		if start, hasCode := entry.Val(dwarf.AttrLowpc).(uint64); hasCode && start == 0 && u.section == 0 {
			name, _ := entry.Val(dwarf.AttrName).(string)
			linkageName, _ := entry.Val(dwarf.AttrLinkageName).(string)
			u.section = cmp.Or(kernels[linkageName], kernels[strings.TrimPrefix(name, typeNamePrefix)])
		}
	case dwarf.TagInlinedSubroutine:
		file, _ := entry.Val(dwarf.AttrCallFile).(int64)
		line, _ := entry.Val(dwarf.AttrCallLine).(int64)
		if file < 0 || file >= int64(len(u.files)) || u.files[file] == nil || path.Base(u.files[file].Name) != path.Base(u.name) {
			return nil
		}
		ranges, err := r.data.Ranges(entry)
		r.budget -= rowCost * len(ranges)
		for _, extent := range ranges {
			u.calls = append(u.calls, call{extent[0], extent[1], position{u.files[file].Name, int(line)}})
		}
		return err
	}
	return nil
}

func (r *lineReader) add(u *unit) {
	for _, row := range u.rows {
		if m, offset := r.locate(u, row.offset, row.file == ""); m != nil {
			m.lines = append(m.lines, span{offset, row.position})
		}
	}
	for _, s := range innermost(u.calls) {
		if m, offset := r.locate(u, s.offset, s.line == 0); m != nil {
			m.calls = append(m.calls, span{offset, s.position})
		}
	}
}

// locate finds the section of an address. The compiler sometimes leaves a unit's addresses without a
// symbol, so that they stay offsets; the unit's kernel then tells the section.
func (r *lineReader) locate(u *unit, address uint64, isEnd bool) (*sourceMap, uint64) {
	within := address
	if isEnd && address > 0 {
		within--
	}
	section, offset := u.section, address
	if i := sort.Search(len(r.code), func(i int) bool { return r.file.Sections[r.code[i]].Addr > within }); section == 0 && i > 0 {
		section = r.code[i-1]
		offset -= r.file.Sections[section].Addr
	}
	if section == 0 || offset > uint64(len(r.file.Sections[section].Data)) {
		return nil, 0
	}
	if r.maps[section] == nil {
		r.maps[section] = new(sourceMap)
	}
	return r.maps[section], offset
}

// innermost flattens nested calls into spans, each with the deepest call that covers it.
func innermost(calls []call) (spans []span) {
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	open := []call{{end: ^uint64(0)}}
	closeBefore := func(address uint64) {
		for len(open) > 1 && open[len(open)-1].end <= address {
			end := open[len(open)-1].end
			open = open[:len(open)-1]
			spans = append(spans, span{end, open[len(open)-1].position})
		}
	}
	for _, c := range calls {
		if closeBefore(c.start); c.start < c.end {
			c.end = min(c.end, open[len(open)-1].end)
			open, spans = append(open, c), append(spans, span{c.start, c.position})
		}
	}
	closeBefore(^uint64(0))
	return spans
}
