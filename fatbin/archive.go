// Package fatbin reads and writes fat binaries, which are AR archives of zebins, and tells which
// member Intel's driver picks for a device. It reads GNU, BSD and Windows static libraries too.
package fatbin

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/blakesmith/ar"
)

// Limits on what Parse accepts and a Recipe writes.
const (
	MaxEntries    = 1 << 20 // members of every kind, padding included
	MaxNameLength = 4096
)

const (
	magic      = ar.GLOBAL_HEADER
	thinMagic  = "!<thin>\n"
	headerSize = ar.HEADER_BYTE_SIZE
	headerEnd  = "`\n"

	// Offsets of the fields of a header.
	nameEnd, modeStart, sizeStart, sizeEnd = 16, 40, 48, 58

	namesName = "//"
	bsdPrefix = "#1/"
	padPrefix = "pad_"
	alignment = 8
)

// ErrNotArchive is wrapped by Parse's error for data that does not start like an AR archive.
var ErrNotArchive = errors.New("not an AR archive")

// FormatError reports damage to an archive, or one past the limits.
type FormatError struct {
	Offset int // of the header at fault
	Reason string
}

// Error implements error.
func (e *FormatError) Error() string {
	return fmt.Sprintf("corrupt archive at offset %d: %s", e.Offset, e.Reason)
}

// Kind tells an archive's real members from its bookkeeping.
type Kind uint8

// The kinds of member.
const (
	File    Kind = iota // a real member
	Padding             // ocloc's filler: named pad_N, and at most eight spaces
	Index               // a linker's symbol index
	Names               // the table of long names
)

// String returns "file", "padding", "index" or "names".
func (k Kind) String() string {
	return [...]string{"file", "padding", "index", "names"}[k]
}

// Member is one entry of an archive. Its slices borrow the parsed bytes.
type Member struct {
	Name   string // without its padding and closing slash; long names are resolved
	Kind   Kind
	Data   []byte
	Offset int // of Data in the archive

	// Header is all that precedes Data: 60 bytes, and in a BSD archive the long name.
	Header []byte
	// Pad is the byte that follows a member of odd size. The last member may lack it.
	Pad []byte
}

// Archive is a parsed archive. The magic, each member's Header, Data and Pad, and Trailer make up the file.
type Archive struct {
	Members []Member // of every kind, in file order
	Trailer []byte   // bytes at the end, too few for a header; see Damage

	view driverView
}

// Is reports whether data starts like an AR archive.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Parse indexes an archive without copying its members. Like the driver, it puts up with the
// faults that Damage reports. Its error wraps ErrNotArchive or is a *FormatError.
func Parse(data []byte) (*Archive, error) {
	if bytes.HasPrefix(data, []byte(thinMagic)) {
		return nil, fmt.Errorf("%w: a thin archive holds only the names of its members", ErrNotArchive)
	}
	if !Is(data) {
		return nil, ErrNotArchive
	}
	a := new(Archive)
	var longNames string
	at := len(magic)
	for len(data)-at >= headerSize {
		if len(a.Members) == MaxEntries {
			return nil, &FormatError{at, fmt.Sprintf("more than %d members", MaxEntries)}
		}
		m, err := parseMember(data[at:], longNames)
		if err != nil {
			return nil, &FormatError{at, err.Error()}
		}
		if m.Kind == Names {
			longNames = string(m.Data)
		}
		m.Offset = at + len(m.Header)
		at = m.Offset + len(m.Data) + len(m.Pad)
		a.Members = append(a.Members, m)
	}
	if at < len(data) {
		a.Trailer = data[at:]
	}
	return a, nil
}

// parseMember reads the member that starts data, which holds at least a header.
func parseMember(data []byte, longNames string) (Member, error) {
	field := nameField(data)
	size, ok := headerSizeField(data)
	if !ok {
		return Member{}, fmt.Errorf("the size of member %q is not a number: %q", field, data[sizeStart:sizeEnd])
	}
	if left := len(data) - headerSize; size > uint64(left) {
		return Member{}, fmt.Errorf("member %q has %d bytes, but only %d remain", field, size, left)
	}
	end := headerSize + int(size)
	start := headerSize
	if n, ok := bsdNameLength(field); ok {
		if start += n; start > end {
			return Member{}, fmt.Errorf("member %q has %d bytes, too few for its name", field, size)
		}
	}
	m := Member{Header: data[:start:start], Data: data[start:end:end]}
	if size%2 == 1 && end < len(data) {
		m.Pad = data[end : end+1 : end+1]
	}
	var err error
	if m.Name, m.Kind, err = readName(m.Header, longNames); err == nil && m.Kind == File && isPadding(m.Name, m.Data) {
		m.Kind = Padding
	}
	return m, err
}

// nameField returns a header's name as the driver trims it.
func nameField(header []byte) string {
	return string(bytes.TrimRight(header[:nameEnd], " /\x00"))
}

func headerSizeField(header []byte) (uint64, bool) {
	return readDecimal(string(header[sizeStart:sizeEnd]))
}

// readDecimal reads up to the first space or NUL. As in the driver, no digits at all mean zero.
func readDecimal(field string) (uint64, bool) {
	if i := strings.IndexAny(field, " \x00"); i >= 0 {
		field = field[:i]
	}
	n, err := strconv.ParseUint(field, 10, 63)
	return n, err == nil || field == ""
}

// bsdNameLength reads a name field such as "#1/20", which says that the name opens the member's data.
func bsdNameLength(field string) (int, bool) {
	if digits, ok := strings.CutPrefix(field, bsdPrefix); ok {
		if n, err := strconv.ParseUint(digits, 10, 30); err == nil {
			return int(n), true
		}
	}
	return 0, false
}

// readName resolves the name in a header, which in a BSD archive includes the long name.
func readName(header []byte, longNames string) (string, Kind, error) {
	name := nameField(header)
	_, isBSD := bsdNameLength(name)
	switch {
	case name == "" && bytes.HasPrefix(header, []byte(namesName)):
		return namesName, Names, nil
	case name == "" && header[0] == '/':
		return "/", Index, nil
	case name == "/SYM64" || strings.HasPrefix(name, "/<"):
		return name + "/", Index, nil
	case isBSD:
		name = string(bytes.TrimRight(header[headerSize:], "\x00"))
	case strings.HasPrefix(name, "/"):
		offset, ok := readDecimal(string(header[1:nameEnd]))
		if !ok || offset >= uint64(len(longNames)) {
			return "", File, fmt.Errorf("member %q points outside the table of long names", name)
		}
		name = longName(longNames[offset:])
	}
	switch {
	case name == "":
		return "", File, errors.New("a member has no name")
	case len(name) > MaxNameLength:
		return "", File, fmt.Errorf("a member's name is longer than %d bytes", MaxNameLength)
	case strings.HasPrefix(name, "__.SYMDEF"):
		return name, Index, nil
	}
	return name, File, nil
}

// longName returns the first name in table. GNU ends a name with "/\n", and Windows with NUL. The
// driver needs only the slash.
func longName(table string) string {
	table = table[:min(len(table), MaxNameLength+len("/\n"))]
	if end := strings.IndexAny(table, "\n\x00"); end > 0 {
		return strings.TrimSuffix(table[:end], "/")
	}
	name, _, _ := strings.Cut(table, "/")
	return name
}

func isPadding(name string, data []byte) bool {
	number, ok := strings.CutPrefix(name, padPrefix)
	return ok && number != "" && strings.Trim(number, "0123456789") == "" &&
		len(data) <= alignment && len(bytes.Trim(data, " ")) == 0
}

// Files returns the real members, in order.
func (a *Archive) Files() []*Member {
	var files []*Member
	for i := range a.Members {
		if a.Members[i].Kind == File {
			files = append(files, &a.Members[i])
		}
	}
	return files
}

// Damage returns the faults that the driver overlooks, but that suggest a cut or overwritten file:
// a header with the wrong closing bytes, and part of a header at the end.
func (a *Archive) Damage() []*FormatError {
	var faults []*FormatError
	end := len(magic)
	for i := range a.Members {
		m := &a.Members[i]
		if string(m.Header[sizeEnd:headerSize]) != headerEnd {
			faults = append(faults, &FormatError{end, fmt.Sprintf("the header of member %q does not end in %q", m.Name, headerEnd)})
		}
		end = m.Offset + len(m.Data) + len(m.Pad)
	}
	// Containers round an archive's size up with NULs or newlines; no header starts with those.
	if len(bytes.Trim(a.Trailer, "\x00\n")) > 0 {
		faults = append(faults, &FormatError{end, fmt.Sprintf("the file ends %d bytes into a member's header", len(a.Trailer))})
	}
	return faults
}
