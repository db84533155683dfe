package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/validate"
)

// A validatePrinter writes results to a buffer, which keeps any error until it is flushed.
type validatePrinter interface {
	file(*validatedFile)
	end()
}

// textReport prints the report of "ocloc validate", whose odd spacing scripts match.
type textReport struct {
	out            *bufio.Writer
	devices        int
	quiet, verbose bool
	started        bool
}

func (t *textReport) printf(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format, args...) }

func (t *textReport) end() {}

func (t *textReport) file(f *validatedFile) {
	if f.err != nil {
		return
	}
	if t.started {
		t.printf("\n")
	}
	t.started = true
	t.printf("Validating : %s (%d bytes).\n", printable.String(f.path), f.size)
	// Scripts look for "Binary is VALID", so only a whole file is called a binary.
	first, noun := f.images[0], "Binary"
	inParts := len(f.images) > 1 || first.place != "" || t.devices == 0 && first.reports[len(first.reports)-1].Member != ""
	if inParts {
		noun = "Image"
	}
	for _, image := range f.images {
		if image.place != "" {
			t.printf("\nImage %s (%d bytes).\n", image.place, image.size)
		}
		if t.devices > 1 {
			t.table(noun, image.reports)
			continue
		}
		for i := range image.reports {
			t.report(noun, &image.reports[i])
		}
	}
	if inParts {
		t.printf("\n")
		failure := validate.None
		if _, r := f.firstInvalid(); r != nil {
			failure = r.Failure
		}
		t.conclusion("Binary", failure)
	}
}

func (t *textReport) report(noun string, r *validate.Report) {
	switch {
	case r.Verdict != nil:
		t.printf("Device %v: %s\n", r.Verdict.Device, verdictText(r))
	case r.Member != "":
		t.printf("\nMember %s (%d bytes).\n", r.Member, r.Size)
	}
	if r.Verdict == nil && r.Target != "" && (noun != "Binary" || r.Statistics == nil) { // ocloc's report on a zebin lacks it
		t.printf("Built for %s.\n", r.Target)
	}
	t.findings(r.Findings)
	t.conclusion(noun, r.Failure)
	if r.Valid() && r.Statistics != nil && (r.Verdict == nil || r.Verdict.Load == fatbin.Native) {
		t.statistics(r.Statistics)
	}
}

func verdictText(r *validate.Report) string {
	text := r.Verdict.Load.String()
	if r.Member != "" {
		text += ", member " + r.Member
	}
	if r.Verdict.Reason != "" {
		text += " (" + r.Verdict.Reason + ")"
	}
	return text
}

// table prints a row for each device, then each finding once.
func (t *textReport) table(noun string, reports []validate.Report) {
	rows := tabwriter.NewWriter(t.out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(rows, "DEVICE\tIP\tLOAD\tMEMBER\tREASON")
	var findings []validate.Finding
	seen := map[validate.Finding]bool{}
	failure := validate.None
	for i := range reports {
		r := &reports[i]
		v, member := r.Verdict, r.Member
		_, _ = fmt.Fprintf(rows, "%s\t%v\t%v\t%s\t%s\n", v.Device.Name, v.Device.IP, v.Load, cmp.Or(member, "-"), cmp.Or(v.Reason, "-"))
		failure = cmp.Or(failure, r.Failure)
		for _, f := range r.Findings {
			if f.Message == v.Reason && f.Severity == validate.Error {
				continue // the row says it
			}
			if member != "" {
				f.Where = "member " + member + ", " + f.Where
			}
			if !seen[f] {
				seen[f], findings = true, append(findings, f)
			}
		}
	}
	_ = rows.Flush()
	t.findings(findings)
	t.conclusion(noun, failure)
	for i := 0; t.verbose && i < len(reports); i++ {
		if r := &reports[i]; r.Valid() && r.Verdict.Load == fatbin.Native {
			t.printf("\nDevice %v: %s\n", r.Verdict.Device, verdictText(r))
			t.statistics(r.Statistics)
		}
	}
}

func (t *textReport) findings(findings []validate.Finding) {
	if !t.quiet {
		t.findingsOf(validate.Warning, "Validator detected potential problems :", findings)
	}
	t.findingsOf(validate.Error, "Validator detected errors :", findings)
}

func (t *textReport) findingsOf(severity validate.Severity, title string, findings []validate.Finding) {
	if !slices.ContainsFunc(findings, func(f validate.Finding) bool { return f.Severity == severity }) {
		return
	}
	t.printf("%s\n", title)
	for _, f := range findings {
		if f.Severity == severity {
			t.printf("%v\n", f)
		}
	}
	t.printf("\n")
}

func (t *textReport) conclusion(noun string, failure validate.Failure) {
	switch failure {
	case validate.None:
		t.printf("%s is VALID (decoded successfully).\n", noun)
	case validate.Invalid, validate.UnknownKey:
		t.printf("%s is INVALID (with invalid binary).\n", noun)
	case validate.UnknownVersion:
		t.printf("%s is INVALID (with unhandled binary).\n", noun)
	case validate.WrongDevice:
		t.printf("%s is INVALID (with invalid device).\n", noun)
	case validate.NotZebin:
		t.printf("Input is not a Zebin file (not elf or wrong elf object file type)\n")
	}
}

func (t *textReport) statistics(s *validate.Statistics) {
	t.printf("Statistics : \n")
	if s.GlobalVariables != 0 {
		t.printf("Binary contains global variables section of size :  %d.\n", s.GlobalVariables)
	}
	if s.GlobalConstants != 0 {
		t.printf("Binary contains global constants section of size :  %d.\n", s.GlobalConstants)
	}
	t.printf("Binary contains %d kernels.\n", len(s.Kernels))
	for i, k := range s.Kernels {
		t.printf("\nKernel #%d named %s:\n * Number of binding table entries %d:\n * Cross-thread data size %d:\n * Per-thread data size %d:\n",
			i, k.Name, k.BindingTableEntries, k.CrossThreadSize, k.PerThreadSize)
	}
}

// jsonReport prints one array, an element at a time.
type jsonReport struct {
	out     *bufio.Writer
	devices []device.Device
	quiet   bool
	started bool
}

// validateElement is an element of the array. Member is always there under -device.
type validateElement struct {
	File   string  `json:"file"`
	Image  string  `json:"image,omitempty"`
	Member *string `json:"member,omitempty"`
	Target string  `json:"target,omitempty"`
	Device string  `json:"device,omitempty"`
	IP     string  `json:"ip,omitempty"`
	Load   string  `json:"load,omitempty"`
	Reason string  `json:"reason,omitempty"`

	Valid      bool                 `json:"valid"`
	Findings   []validate.Finding   `json:"findings"`
	Statistics *validate.Statistics `json:"statistics,omitempty"`
}

func (j *jsonReport) file(f *validatedFile) {
	images := f.images
	if f.err != nil {
		images = []validatedImage{{reports: validate.Refusal(validate.Invalid, f.err, validate.Options{Devices: j.devices})}}
	}
	for _, image := range images {
		for i := range image.reports {
			j.element(f.path, image.place, &image.reports[i])
		}
	}
}

func (j *jsonReport) element(path, place string, r *validate.Report) {
	e := validateElement{File: path, Image: place, Target: r.Target, Valid: r.Valid(), Findings: []validate.Finding{}, Statistics: r.Statistics}
	for _, f := range r.Findings {
		if f.Severity == validate.Error || !j.quiet {
			e.Findings = append(e.Findings, f)
		}
	}
	if r.Member != "" || r.Verdict != nil {
		e.Member = &r.Member
	}
	if v := r.Verdict; v != nil {
		e.Device, e.IP, e.Load, e.Reason = v.Device.Name, v.Device.IP.String(), v.Load.String(), v.Reason
		if v.Load != fatbin.Native {
			e.Statistics = nil
		}
	}
	text, _ := json.MarshalIndent(e, "  ", "  ") // none of these types can fail
	separator := ",\n  "
	if !j.started {
		separator, j.started = "[\n  ", true
	}
	_, _ = j.out.WriteString(separator)
	_, _ = j.out.Write(text)
}

func (j *jsonReport) end() { _, _ = j.out.WriteString("\n]\n") }
