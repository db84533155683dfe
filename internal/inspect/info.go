package inspect

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// ErrSpill means that a kernel spills more than InfoOptions allow.
var ErrSpill = errors.New("too much spill")

// InfoOptions say what Info reports.
type InfoOptions struct {
	Options

	// Verbose adds each zebin's arguments, notes, sections, build options, globals and host access table.
	Verbose bool

	// MaxSpill, unless nil, is how many bytes a kernel may spill.
	MaxSpill *int
}

// row is a kernel in the table. It borrows nothing, so that its image can be freed.
type row struct {
	name, device string
	image        int
	Resources
}

// survey is what one pass over a file learns.
type survey struct {
	*reader
	maxSpill *int
	coverage coverage
	kernels  int
	spills   []row
}

func newSurvey(source *Source, options *InfoOptions) *survey {
	return &survey{reader: newReader(source, &options.Options), maxSpill: options.MaxSpill}
}

// findings are what a survey needs of a program.
type findings struct {
	rows   []row
	defect error // of the metadata
}

func findingsOf(p *program) findings {
	found := findings{rows: make([]row, 0, len(p.kernels))}
	deviceName := p.deviceName()
	for _, k := range p.kernels {
		if !k.isPlaceholder() {
			found.rows = append(found.rows, row{k.shown, deviceName, p.image.number, p.resources(k)})
		}
	}
	for _, finding := range p.info.Findings {
		if len(found.rows) > 0 && finding.Refusal != zeinfo.Accepted {
			found.defect = fmt.Errorf(`its metadata is faulty, so figures may be missing: %s; see "gocloc validate"`, finding)
			break
		}
	}
	return found
}

func (s *survey) add(p *part, found findings) {
	s.kernels += len(found.rows)
	for _, r := range found.rows {
		if r.Spill > 0 {
			s.spills = append(s.spills, r)
		}
	}
	switch {
	case found.defect == nil:
	case s.maxSpill != nil: // a check must not pass for lack of figures
		s.fault(p.where(), found.defect)
	default:
		s.warn(p.where(), found.defect.Error())
	}
}

// verdict returns the survey's error. A file with nothing but IR is described like any other, unless
// the options ask something of its native code.
func (s *survey) verdict() error {
	err := s.result(s.kernels)
	if s.damage() == nil && len(s.targets) == 0 && len(s.Devices) == 0 && s.Kernel == nil && s.maxSpill == nil {
		return nil
	}
	if s.maxSpill == nil {
		return err
	}
	over := slices.DeleteFunc(slices.Clone(s.spills), func(r row) bool { return r.Spill <= *s.maxSpill })
	if len(over) == 0 {
		return err
	}
	spill := []error{err, fmt.Errorf("%s: %w: the limit is %d bytes", s.source.Name, ErrSpill, *s.maxSpill)}
	for _, r := range over[:min(len(over), maxFaults)] {
		spill = append(spill, fmt.Errorf("  %q on %s spills %d bytes", r.name, r.device, r.Spill))
	}
	if len(over) > maxFaults {
		spill = append(spill, fmt.Errorf("  and %d more", len(over)-maxFaults))
	}
	return errors.Join(spill...)
}

// Info writes a file's devices and fallback, and a table of its kernels. It describes what it can of a
// damaged file, and then returns the faults.
func Info(w io.Writer, source Source, options InfoOptions) error {
	s := newSurvey(&source, &options)
	var rows []row
	err := s.eachBatch(func(images []*image) error {
		s.coverage.add(s.reader, images)
		return eachProgram(s.reader, images,
			func(p *program) (findings, error) { return findingsOf(p), nil },
			func(p *part, found findings) error {
				s.add(p, found)
				rows = append(rows, found.rows...)
				return nil
			})
	})
	if err != nil {
		return err
	}
	if s.coverage.images == 0 {
		return s.verdict()
	}
	emit := func(text []byte) error { _, err := w.Write(text); return err }
	if err := emit(s.appendSummary(nil)); err != nil {
		return err
	}
	if len(rows) > 0 {
		if err := errors.Join(emit([]byte("\n")), s.table(rows).write(s.Style, emit)); err != nil {
			return err
		}
	}
	if s.kept > 0 {
		if err := emit(s.appendTotals([]byte("\n"))); err != nil {
			return err
		}
	}
	if options.Verbose {
		if err := writeDetails(emit, &source, options.Options); err != nil {
			return err
		}
	}
	return s.verdict()
}

func (s *survey) appendSummary(dst []byte) []byte {
	what := s.source.Kind.String()
	if s.source.Kind == input.Host {
		what += " with " + s.images.String()
	}
	dst = s.Style.file(dst, "", s.source.Name, ": "+what)
	if len(s.targets) == 0 && s.damage() == nil {
		dst = s.Style.words(dst, "devices:   ", "none; "+s.parts.NoNativeCode().Error())
	} else {
		dst = s.Style.list(dst, "devices:   ", s.targets)
	}
	if others := s.coverage.alsoFits(); len(others) > 0 {
		dst = s.Style.list(dst, "also fits: ", others)
	}
	return append(dst, "fallback:  "+s.coverage.describeFallback()+"\n"...)
}

func (s *survey) table(rows []row) *table {
	t := &table{rows: len(rows), columns: []column{{title: "KERNEL", isName: true}, {title: "DEVICE"}}}
	titles := []string{"SIMD", "GRF", "SLM", "SPILL", "PRIVATE", "BARRIERS", "CODE", "INSTRS", "IMAGE"}
	if narrow := 120; s.Style.Width > 0 && s.Style.Width < narrow {
		titles = []string{"SIMD", "GRF", "SLM", "SPILL", "PRIV", "BAR", "CODE", "INSTR", "IMG"}
	}
	if s.coverage.images == 1 {
		titles = titles[:len(titles)-1]
	}
	for _, title := range titles {
		t.columns = append(t.columns, column{title: title, isNumber: true})
	}
	t.row = func(i int, cells []cell) {
		r := &rows[i]
		cells[0].text, cells[1].text = r.name, r.device
		numbers := [...]int{r.SIMD, r.Registers, r.SLM, r.Spill, r.Private, r.Barriers, r.CodeSize, r.Instructions, r.image}
		for j := range titles {
			cells[2+j] = cell{"-", dim}
			if numbers[j] != 0 {
				cells[2+j] = cell{text: strconv.Itoa(numbers[j])}
			}
		}
		if spill := &cells[2+slices.Index(titles, "SPILL")]; r.Spill > 0 {
			cells[0].color, *spill = alarm, cell{spill.text + "!", alarm}
		}
	}
	return t
}

func (s *survey) appendTotals(dst []byte) []byte {
	totals := counted(s.kernels, "kernel") + " in " + counted(s.kept, "zebin")
	if len(s.spills) == 0 {
		return append(dst, totals+"; no spills\n"...)
	}
	worst := slices.MaxFunc(s.spills, func(a, b row) int { return a.Spill - b.Spill })
	dst = append(dst, totals+"; "...)
	dst = s.Style.line(dst, alarm, strconv.Itoa(len(s.spills))+" with spills (!)")
	return s.Style.named(dst, plain, "most: ", worst.name, fmt.Sprintf(" on %s, %d bytes a thread", worst.device, worst.Spill))
}
