package zeinfo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// MaxFindings is how many findings of each severity a text can draw. One more counts the rest.
const MaxFindings = 50_000

// Severity says whether a finding makes a binary invalid.
type Severity uint8

// The severities.
const (
	Warning Severity = iota // odd, but the kernels run as meant
	Error                   // the driver refuses the binary or crashes, or a kernel would misbehave
)

func (s Severity) String() string { return [...]string{"warning", "error"}[s] }

// MarshalText gives "warning" or "error".
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Refusal is the driver's reason for not loading a text.
type Refusal uint8

// The reasons. A text that crashes the driver counts as Malformed.
const (
	Accepted Refusal = iota
	Malformed
	UnknownVersion
	UnknownKey
	// The rest mark crashes after the text has been decoded, and are never [Info.Refusal].
	OpenCLCrash
	LevelZeroCrash
	CreationCrash // of both, when they create the kernel
)

// Finding is one defect of the text.
type Finding struct {
	Severity Severity
	Refusal  Refusal // Accepted if the driver loads the text regardless
	Line     int     // from 1; 0 for the text as a whole
	Kernel   string  // the kernel or function that the line describes, if any; not escaped
	Message  string  // safe to print
}

func (f Finding) String() string {
	return fmt.Sprintf("line %d: %v: %s", f.Line, f.Severity, f.Message)
}

// A stage places a defect in the order of the driver's work, which ends at the first one. That order
// decides between the reasons for refusal, and so between exit codes.
type stage struct {
	section int // row of topKeys, from 1
	entry   int // kernel or function
	block   int // row of kernelKeys, from 1
	phase   phase
}

type phase int

const (
	syntaxPhase phase = iota
	valuePhase
	keyPhase
	rulePhase
)

func (s stage) before(t stage) bool {
	return cmp.Or(s.section-t.section, s.entry-t.entry, s.block-t.block, int(s.phase-t.phase)) < 0
}

// findings collects what a decoder has to say.
type findings struct {
	list      []Finding
	count     [2]int // by severity, with those left out of list
	stage     stage  // where the decoder is
	refusal   Refusal
	refusedAt stage
	// The driver decodes kernels_misc_info only when asked about a kernel's arguments, so its defects
	// keep no kernel from running. lenient is set within that block, and advisory in text that the
	// driver does not even parse when it loads a binary.
	lenient, advisory bool
	miscFailed        bool // the driver gives up on kernels_misc_info

	illegible bool // some line cannot be split into tokens
	misplaced bool // some line fits nowhere in the tree
	// Where the parser crashes, unless the text is illegible; the index is into list.
	crashLine, crashIndex int
}

func (f *findings) add(severity Severity, refusal Refusal, phase phase, line int, format string, args ...any) {
	if refusal == Malformed && (f.lenient || f.advisory && phase == syntaxPhase) {
		f.miscFailed = true
	}
	if refusal != OpenCLCrash && (f.advisory || f.lenient && phase != syntaxPhase) {
		severity, refusal = Warning, Accepted
	}
	at := f.stage
	if at.phase = phase; phase == syntaxPhase {
		at = stage{}
	}
	if refusal != Accepted && refusal < OpenCLCrash && (f.refusal == Accepted || at.before(f.refusedAt)) {
		f.refusal, f.refusedAt = refusal, at
	}
	if f.count[severity]++; f.count[severity] <= MaxFindings {
		f.list = append(f.list, Finding{Severity: severity, Refusal: refusal, Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

// A syntaxError says where the driver's parser gives up. It splits the whole text into tokens, and
// only then builds a tree.
type syntaxError uint8

const (
	illegible syntaxError = iota // while splitting
	misplaced                    // while building
	fatal                        // while building, with a crash
)

func (f *findings) syntax(kind syntaxError, line int, format string, args ...any) {
	if kind == fatal && !f.misplaced {
		f.crashLine, f.crashIndex = line, len(f.list)
	}
	f.illegible = f.illegible || kind == illegible
	f.misplaced = f.misplaced || kind != illegible
	f.add(Error, Malformed, syntaxPhase, line, format, args...)
}

// parserCrashes reports whether the text crashes the driver's parser. If so, that finding says it.
func (f *findings) parserCrashes() bool {
	if f.crashLine == 0 || f.illegible {
		return false
	}
	if f.refusal == Accepted {
		f.refusal = Malformed
	}
	if f.crashIndex < len(f.list) && f.list[f.crashIndex].Line == f.crashLine {
		found := &f.list[f.crashIndex]
		found.Severity, found.Refusal, found.Message = Error, Malformed, found.Message+"; the driver crashes on this line"
	} else {
		f.list = append(f.list, Finding{Severity: Error, Refusal: Malformed, Line: f.crashLine, Message: "the driver crashes on this line"})
	}
	return true
}

func (f *findings) warn(line int, format string, args ...any) {
	f.add(Warning, Accepted, rulePhase, line, format, args...)
}

// flaw records an error that the driver lets through.
func (f *findings) flaw(line int, format string, args ...any) {
	f.add(Error, Accepted, rulePhase, line, format, args...)
}

func (f *findings) refuse(line int, format string, args ...any) {
	f.add(Error, Malformed, rulePhase, line, format, args...)
}

// attribute names the kernel of the findings from index start on that lie before line end.
func (f *findings) attribute(start int, kernel string, end int) {
	for i := start; i < len(f.list); i++ {
		if f.list[i].Line < end {
			f.list[i].Kernel = kernel
		}
	}
}

func (f *findings) sorted() []Finding {
	slices.SortStableFunc(f.list, func(a, b Finding) int { return a.Line - b.Line })
	for severity, n := range f.count {
		if n > MaxFindings {
			rest := Finding{Severity: Severity(severity), Message: fmt.Sprintf("%d more %vs are not listed", n-MaxFindings, Severity(severity))}
			if rest.Severity == Error {
				rest.Refusal = f.refusal // its cause may be among them
			}
			f.list = append(f.list, rest)
		}
	}
	return f.list
}

// clip quotes a piece of the text for a message, and cuts it short if it is long.
func clip(text string) string {
	const most = 80
	if len(text) > most {
		return strconv.Quote(text[:most]) + "..."
	}
	return strconv.Quote(text)
}
