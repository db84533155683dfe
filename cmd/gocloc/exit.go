package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/mapped"
	"github.com/gocloc/gocloc/internal/output"
	"github.com/gocloc/gocloc/internal/printable"
)

// Exit codes. All but exitNoOcloc and exitSignal are ocloc's, as a POSIX shell sees them.
const (
	exitFailure          = 1 // a file cannot be read or written; also diff's "different"
	exitInvalidBinary    = 2
	exitUnhandledBinary  = 3
	exitUnknownAttribute = 4
	exitNoOcloc          = 127 // as a shell gives for a command that it cannot find
	exitSignal           = 128 // plus the signal's number
	exitInvalidDevice    = 223
	exitInvalidFile      = 225
	exitUsage            = 226
	exitNotZebin         = 254
	exitMissingInput     = 255
)

// codedError is an error with the exit code that it calls for.
type codedError struct {
	code  int
	cause error
}

func (e codedError) Error() string { return e.cause.Error() }
func (e codedError) Unwrap() error { return e.cause }

// withCode makes err, unless nil, end the program with the given code.
func withCode(code int, err error) error {
	if err == nil {
		return nil
	}
	return codedError{code, err}
}

// errReported stands for a failure that the command has already described.
var errReported = errors.New("see the report")

// silentExit ends the program with the given code and no further message.
func silentExit(code int) error { return withCode(code, errReported) }

func usageErrorf(format string, args ...any) error {
	return withCode(exitUsage, fmt.Errorf(format, args...))
}

// exitCode takes an error with no code of its own for a fault in an input's content, unless its cause
// says otherwise.
func exitCode(err error) int {
	if coded, ok := errors.AsType[codedError](err); ok {
		return coded.code
	}
	_, fromLibrary := errors.AsType[cli.ExitCoder](err)
	switch {
	case err == nil:
		return 0
	case fromLibrary, errors.Is(err, device.ErrUnknown):
		return exitUsage
	case errors.Is(err, input.ErrUnreadable), errors.Is(err, output.ErrUnwritable), errors.Is(err, mapped.ErrShrank):
		return exitFailure
	}
	return exitInvalidFile
}

// printError writes an error, of one line or several, with nothing that a terminal would act on.
func printError(w io.Writer, err error) {
	if err == nil || errors.Is(err, errReported) {
		return
	}
	prefix := "gocloc: "
	for line := range strings.SplitSeq(err.Error(), "\n") {
		_, _ = fmt.Fprintf(w, "%s%s\n", prefix, printable.String(line))
		prefix = ""
	}
}

// warn writes each warning as a line on stderr, unless -q was given.
func warn(c *cli.Context, warnings ...string) {
	if quiet(c) {
		return
	}
	for _, warning := range warnings {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "gocloc: warning: %s\n", printable.String(warning))
	}
}

// tell writes a line on stderr if -v was given.
func tell(c *cli.Context, format string, args ...any) {
	if verbose(c) {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "gocloc: %s\n", printable.String(fmt.Sprintf(format, args...)))
	}
}
