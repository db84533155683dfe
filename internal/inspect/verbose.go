package inspect

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/internal/input"
)

// writeDetails reads the source a second time, so that the first pass need keep only the table.
// That pass has reported any faults.
func writeDetails(emit func([]byte) error, source *Source, options Options) error {
	options.Warn = nil
	r := newReader(source, &options)
	return r.eachBatch(func(images []*image) error {
		var parts []*part
		for _, im := range images {
			parts = append(parts, im.parts...)
		}
		// othersBefore describes the parts, up to a zebin, that are no zebins.
		othersBefore := func(zebin *part) (text []byte) {
			for ; len(parts) > 0 && parts[0] != zebin; parts = parts[1:] {
				if p := parts[0]; p.kind != input.Zebin && p.isKept && p.where() != "" {
					text = p.appendTitle(append(text, '\n'), r.Style, "", fmt.Sprintf("%s, %d bytes", p.kind, len(p.data)))
				}
			}
			return text
		}
		err := eachProgram(r, images,
			func(p *program) ([]byte, error) { return appendDetails(nil, p, r.Style), nil },
			func(p *part, text []byte) error { return cmp.Or(emit(othersBefore(p)), emit(text)) })
		return cmp.Or(err, emit(othersBefore(nil)))
	})
}

// appendTitle appends the line that starts all that is said of a part.
func (p *part) appendTitle(dst []byte, style Style, lead, what string) []byte {
	if p.where() == "" {
		return style.line(dst, bold, lead+what)
	}
	return style.named(dst, bold, lead, p.where(), ": "+what)
}

func appendDetails(dst []byte, p *program, style Style) []byte {
	d := detailsOf(p, findingsOf(p).rows)
	style = style.among(p.kernelNames)
	dst = p.appendTitle(append(dst, '\n'), style, "", fmt.Sprintf("zebin for %s, %d bytes", p.file.Target, len(p.data)))
	if d.BuildOptions != "" {
		dst = style.words(dst, "  build options: ", d.BuildOptions)
	}
	// add appends a table, unless it has no rows.
	add := func(rows int, columns []column, row func(i int) []string) {
		t := table{indent: 2, columns: columns, rows: rows, row: func(i int, cells []cell) {
			for j, text := range row(i) {
				cells[j].text = text
			}
		}}
		if rows > 0 {
			dst = t.appendTo(append(dst, '\n'), style)
		}
	}
	name := func(title string) column { return column{title: title, isName: true} }
	number := func(title string) column { return column{title: title, isNumber: true} }
	for _, k := range d.Kernels {
		dst = style.named(append(dst, '\n'), cyan, "  kernel ", k.Demangled, "")
		if k.Name != k.Demangled {
			dst = style.named(dst, plain, "  symbol ", k.Name, "")
		}
		if len(k.Arguments) == 0 {
			continue
		}
		t := table{indent: 4, rows: len(k.Arguments), columns: []column{number("ARG"), name("DECLARED"), number("BYTES"), {title: "PASSED AS"}}}
		t.row = func(i int, cells []cell) {
			a := &k.Arguments[i]
			cells[0].text, cells[1].text, cells[2].text = strconv.Itoa(a.Index), joinWords(" ", a.Type, a.Name), strconv.Itoa(a.Size)
			cells[3].text = joinWords(", ", joinWords(" ", a.AddressSpace, a.Kind), a.AddressMode, a.Access)
		}
		dst = t.appendTo(dst, style)
	}
	add(len(d.Functions), []column{name("FUNCTION"), number("SIMD"), number("GRF"), number("BARRIERS")}, func(i int) []string {
		f := &d.Functions[i]
		return []string{f.Demangled, strconv.Itoa(f.SIMD), strconv.Itoa(f.Registers), strconv.Itoa(f.Barriers)}
	})
	add(len(d.Globals), []column{name("GLOBAL"), {title: "SECTION"}, number("OFFSET"), number("BYTES")}, func(i int) []string {
		g := &d.Globals[i]
		return []string{demangled(g.Name), g.Section, strconv.FormatUint(g.Offset, 10), strconv.FormatUint(g.Size, 10)}
	})
	if len(d.HostAccess) > 0 {
		dst = style.line(append(dst, '\n'), bold, "  HOST ACCESS")
	}
	for _, access := range d.HostAccess { // both names can be long
		dst = style.named(dst, plain, "  device name ", access.DeviceName, "")
		dst = style.named(dst, plain, "    host name ", access.HostName, "")
	}
	add(len(d.Notes), []column{{title: "NOTE"}, name("VALUE")}, func(i int) []string { return []string{d.Notes[i].Name, d.Notes[i].Value} })
	columns := []column{name("SECTION"), {title: "TYPE"}, number("BYTES")}
	if debugelf.IsAbsolute(p.file) {
		columns = append(columns, number("ADDRESS"))
	}
	add(len(d.Sections), columns, func(i int) []string {
		s := &d.Sections[i]
		return []string{s.Name, s.Type, strconv.FormatUint(s.Size, 10), s.Address}[:len(columns)]
	})
	return dst
}
