package validate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// Severity says whether a finding makes a binary invalid.
type Severity = zeinfo.Severity

// The severities.
const (
	Warning = zeinfo.Warning // odd, but the kernels run as meant
	Error   = zeinfo.Error   // the driver refuses the binary or crashes, or a kernel would misbehave
)

// Finding is one defect.
type Finding struct {
	Severity Severity `json:"severity"`
	Where    string   `json:"where"`
	Message  string   `json:"message"`

	// The parts of Where, as far as they apply. Names are cut after MaxName bytes.
	Section string `json:"section,omitempty"`
	Kernel  string `json:"kernel,omitempty"`
	Line    int    `json:"line,omitempty"` // of .ze_info, from 1
}

func (f Finding) String() string { return f.Where + ": " + f.Message }

// MaxName is how much of a name a finding repeats.
const MaxName = 512

// text copies a name from the binary, in a form that is safe to print.
func text(name string) string { return printable.String(strings.Clone(name)) }

// short is text for as much of a name as a finding may hold.
func short(name string) string {
	if len(name) > MaxName {
		return text(name[:MaxName]) + "..."
	}
	return text(name)
}

// show makes a name from the binary fit for a message.
func show(name string) string { return cmp.Or(short(name), `""`) }

// A place is where a defect is. It is put into words only if there is one.
type place struct {
	section string // a section's name, or "" for a part of the file that detail names
	kernel  string
	line    int
	detail  string
	index   int // follows detail, from 1; 0 for none
}

func inSection(name string) place { return place{section: cmp.Or(name, `""`)} }

func atLine(line int, kernel string) place {
	return place{section: zebin.ZeInfoName, line: line, kernel: kernel}
}

// entry narrows a place to an entry of a table, counted from 0.
func (p place) entry(kind string, index int) place {
	p.detail, p.index = kind, index+1
	return p
}

func (p place) finding(severity Severity, message string) Finding {
	section, kernel := short(p.section), short(p.kernel)
	var parts []string
	switch {
	case p.line > 0:
		parts = append(parts, fmt.Sprintf("%s line %d", p.section, p.line))
	case p.section != "":
		parts = append(parts, "section "+section)
	}
	if p.kernel != "" {
		parts = append(parts, "kernel "+kernel)
	}
	switch {
	case p.index > 0:
		parts = append(parts, fmt.Sprintf("%s %d", p.detail, p.index-1))
	case p.detail != "":
		parts = append(parts, p.detail)
	}
	return Finding{severity, strings.Join(parts, ", "), message, section, kernel, p.line}
}

// apis is a set of interfaces.
type apis uint8

const (
	levelZero = apis(1 << LevelZero)
	openCL    = apis(1 << OpenCL)
	both      = levelZero | openCL
)

func (s apis) has(a API) bool { return s&(1<<a) != 0 }

// A defect is a finding and what the driver does about it.
type defect struct {
	Finding        // with the severity that it has under an interface that lets it through
	refusedBy apis // by an error or a crash
	failure   Failure
}

// defects lists what is wrong with an image, in the order of the driver's work.
type defects struct {
	list     []defect
	count    [2]int // by severity
	refusing apis
}

func (d *defects) add(severity Severity, refusedBy apis, at place, format string, args ...any) {
	if d.admits(severity, refusedBy) {
		d.list = append(d.list, defect{at.finding(severity, fmt.Sprintf(format, args...)), refusedBy, Invalid})
	}
}

// admits keeps the list within bounds, but never leaves out the first refusal by an interface.
func (d *defects) admits(severity Severity, refusedBy apis) bool {
	first := refusedBy&^d.refusing != 0
	d.refusing |= refusedBy
	if d.count[severity]++; d.count[severity] == zeinfo.MaxFindings+1 {
		more := fmt.Sprintf("there are over %d %vs; the rest are not listed", zeinfo.MaxFindings, severity)
		d.list = append(d.list, defect{Finding: place{detail: "file"}.finding(severity, more)})
	}
	return first || d.count[severity] <= zeinfo.MaxFindings
}

func (d *defects) warn(at place, format string, args ...any) { d.add(Warning, 0, at, format, args...) }

// flaw records an error that the driver lets through.
func (d *defects) flaw(at place, format string, args ...any) { d.add(Error, 0, at, format, args...) }

func (d *defects) refuse(at place, format string, args ...any) {
	d.add(Error, both, at, format, args...)
}

// refusal returns the first defect for which an interface refuses the image, or nil.
func (d *defects) refusal(api API) *defect {
	for i := 0; d.refusing.has(api) && i < len(d.list); i++ {
		if d.list[i].refusedBy.has(api) {
			return &d.list[i]
		}
	}
	return nil
}

func (r *Report) add(d *defects, api API) {
	if refusal := d.refusal(api); refusal != nil {
		r.Failure = cmp.Or(r.Failure, refusal.failure)
	}
	for _, defect := range d.list {
		if defect.refusedBy.has(api) {
			defect.Severity = Error
		}
		if defect.Severity == Error {
			r.Failure = cmp.Or(r.Failure, Invalid)
		}
		r.Findings = append(r.Findings, defect.Finding)
	}
}

func (r *Report) addImage(im *image, api API) {
	r.add(&im.defects, api)
	if r.Statistics = im.statistics; im.file != nil {
		r.Target, r.compat = im.file.Target.String(), &zebin.Compat{Target: im.file.Target, Fault: im.file.Fault}
	}
}

func (r *Report) fail(failure Failure, where, message string) {
	r.Failure = cmp.Or(r.Failure, failure)
	r.Findings = append(r.Findings, Finding{Severity: Error, Where: where, Message: printable.String(message)})
}

func (r *Report) warn(where, message string) {
	r.Findings = append(r.Findings, Finding{Severity: Warning, Where: where, Message: printable.String(message)})
}
