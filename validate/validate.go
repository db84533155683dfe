// Package validate tells whether a GPU binary is sound, and what Intel's driver does with it on a
// given device: run its code as it stands, rebuild it from IR, or refuse it.
//
// It applies the checks of the driver's ELF reader, metadata decoder, linker and kernel set-up, and
// also finds defects that the driver overlooks. It reports all that it finds, not the first.
package validate

import (
	"errors"
	"fmt"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/zebin"
)

// API is one of the driver's two interfaces, which differ in what they load.
type API uint8

// The interfaces.
const (
	LevelZero API = iota
	OpenCL
)

func (a API) String() string { return [...]string{"Level Zero", "OpenCL"}[a] }

// Options say what to ask. The zero value checks each image against its own device, under Level Zero.
type Options struct {
	// Devices asks what the driver does on each of these.
	Devices []device.Device
	API     API
	// RequireNative fails a device that has to fall back on IR, even where the packager meant that.
	RequireNative bool
	// IgnoreUnknown makes an unknown .ze_info key a warning.
	IgnoreUnknown bool
}

// Failure is the kind of reason for which a binary is invalid.
type Failure uint8

// The failures.
const (
	None           Failure = iota
	Invalid                // a defect of any kind not named below
	UnknownVersion         // .ze_info has a major version that the driver does not read
	UnknownKey             // .ze_info has a key that the driver does not know
	WrongDevice            // the binary may be sound, but is not for the device
	NotZebin               // the input is of a kind that the driver does not load
)

// Report is the result for one image, or for one image on one device. All its strings are safe to print:
// what a name holds of control characters, or of bytes that are not UTF-8, is spelt as in Go.
type Report struct {
	// Member names the member of a fat binary that was checked, or that the device takes.
	Member string
	// Size is that of the member, or else of the whole input, in bytes.
	Size int
	// Target says what the image is built for, such as "pvc (12.60.7)".
	Target string

	// Verdict is nil unless Options names devices.
	Verdict *Verdict

	Failure  Failure // None exactly if no finding is an error
	Findings []Finding

	// Statistics is nil unless a zebin was decoded.
	Statistics *Statistics

	kernels []string      // the names of an embedded program's kernels
	compat  *zebin.Compat // a zebin's target, without the notes
}

// Valid reports whether no finding is an error.
func (r *Report) Valid() bool { return r.Failure == None }

// Err returns nil for a valid report, and else an error that gives the first error and counts the rest.
func (r *Report) Err() error {
	var first *Finding
	more := 0
	for i := range r.Findings {
		switch f := &r.Findings[i]; {
		case f.Severity != Error:
		case first == nil:
			first = f
		default:
			more++
		}
	}
	switch {
	case first == nil:
		return nil
	case more == 0:
		return errors.New(first.String())
	}
	return fmt.Errorf("%v (and %d more)", first, more)
}

// Verdict is what the driver does on a device.
type Verdict struct {
	Device device.Device
	Load   fatbin.Load
	// Reason says what is rebuilt and why, or why the binary is refused. It is "" for a native load.
	Reason string
}

// Check validates a zebin, a fat binary or an OpenCL ELF file. With devices it returns a report for
// each, in their order. Without, it returns one for each member of a fat binary, after one for the
// archive itself if that has findings, and exactly one for any other input. No report borrows data.
func Check(data []byte, options Options) []Report {
	return newChecker(options).check(data)
}

// Zebin validates one zebin against the device that it is built for.
func Zebin(data []byte, options Options) Report {
	return newChecker(options).zebinReport(data)
}

// Refusal returns the reports that Check would for an input that cannot be checked, for the given cause.
func Refusal(failure Failure, cause error, options Options) []Report {
	return newChecker(options).refuse(nil, failure, "file", cause.Error())
}
