package fatbin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/blakesmith/ar"

	"github.com/gocloc/gocloc/internal/output"
)

// maxSize is the most that a header's ten digits can say.
const maxSize = 9_999_999_999

// Entry is a member to write. Name and Data are enough; the other fields keep another tool's bytes.
type Entry struct {
	Name string
	Data []byte
	More [][]byte // the rest of the content, if it lies in several pieces

	// Header, unless nil, is written in place of ocloc's header; see Member.Header. Its size follows
	// Data and its name follows Name.
	Header []byte
	// Pad, unless nil, follows an entry of odd size in place of NUL. Empty means no byte at all,
	// which holds only at the very end of the archive.
	Pad []byte
}

// Size returns the length of the entry's content.
func (e *Entry) Size() int {
	size := len(e.Data)
	for _, piece := range e.More {
		size += len(piece)
	}
	return size
}

// Recipe describes an archive. With only names and data, it gives what ocloc would write: a pad_N
// member wherever data would not start on a multiple of 8. Long names go in a GNU table.
type Recipe struct {
	Entries []Entry
	// Verbatim adds no padding and no table of names: Entries lists those that the archive has.
	Verbatim bool
	Trailer  []byte
}

// Recipe returns the least that rebuilds the archive byte for byte. For an archive made by ocloc,
// that is the names and data of its real members.
func (a *Archive) Recipe() *Recipe {
	if r := a.alignedRecipe(); r != nil {
		return r
	}
	r := &Recipe{Verbatim: true, Trailer: a.Trailer}
	// A symbol index holds offsets; the recorded sizes let the writer see when they go stale.
	indexed := slices.ContainsFunc(a.Members, func(m Member) bool { return m.Kind == Index })
	for i := range a.Members {
		m := &a.Members[i]
		var derived []byte
		if isShort(m.Name) && !indexed {
			derived = newHeader(m.Name+"/", len(m.Data))
		}
		r.Entries = append(r.Entries, m.entry(derived))
	}
	return r
}

// alignedRecipe returns nil unless the padding and the table of names are those that the writer derives.
func (a *Archive) alignedRecipe() *Recipe {
	r := &Recipe{Trailer: a.Trailer}
	for _, m := range a.Files() {
		r.Entries = append(r.Entries, Entry{Name: m.Name, Data: m.Data})
	}
	derived, err := r.layout()
	if err != nil || len(derived) != len(a.Members) {
		return nil
	}
	r.Entries = r.Entries[:0]
	for i, want := range derived {
		m := &a.Members[i]
		switch {
		case m.Name != want.Name || len(m.Header) != len(want.Header):
			return nil
		case m.Kind == File:
			r.Entries = append(r.Entries, m.entry(want.Header))
		case !bytes.Equal(m.Header, want.Header) || !bytes.Equal(m.Data, want.Data) || !bytes.Equal(m.Pad, want.Pad):
			return nil
		}
	}
	return r
}

func (m *Member) entry(derivedHeader []byte) Entry {
	e := Entry{Name: m.Name, Data: m.Data}
	if !bytes.Equal(m.Header, derivedHeader) {
		e.Header = m.Header
	}
	if (len(m.Header)+len(m.Data))%2 == 1 && !bytes.Equal(m.Pad, []byte{0}) {
		e.Pad = append([]byte{}, m.Pad...)
	}
	return e
}

// Chunks returns the archive as chunks in order, which borrow the entries' data.
func (r *Recipe) Chunks() ([][]byte, error) {
	entries, err := r.layout()
	if err != nil {
		return nil, err
	}
	chunks := append(make([][]byte, 0, 3*len(entries)+2), []byte(magic))
	for _, e := range entries {
		chunks = append(append(append(chunks, e.Header, e.Data), e.More...), e.Pad)
	}
	return append(chunks, r.Trailer), nil
}

// WriteTo writes the archive. It checks every entry first, so a recipe at fault writes nothing.
func (r *Recipe) WriteTo(w io.Writer) (int64, error) {
	chunks, err := r.Chunks()
	if err != nil {
		return 0, err
	}
	return output.WriteChunks(w, chunks)
}

// Bytes returns the archive.
func (r *Recipe) Bytes() ([]byte, error) {
	chunks, err := r.Chunks()
	return bytes.Join(chunks, nil), err
}

// A layout is an archive whose entries all have their final Header and Pad.
type layout struct {
	entries   []Entry
	size      int64
	pads      int
	longNames string
	nameAt    map[string]int // offsets in a derived longNames
	indexed   bool
	resized   string // an entry whose recorded size no longer holds
}

func (r *Recipe) layout() ([]Entry, error) {
	if len(r.Trailer) >= headerSize {
		return nil, fmt.Errorf("the %d bytes after the last member would read as a header", len(r.Trailer))
	}
	l := layout{entries: make([]Entry, 0, 2*len(r.Entries)+1), size: int64(len(magic))}
	if !r.Verbatim {
		l.addNames(r.Entries)
	}
	for i, e := range r.Entries {
		var err error
		if e.Header, err = l.header(e); err != nil {
			return nil, fmt.Errorf("member %q: %w", e.Name, err)
		}
		if !r.Verbatim {
			l.align()
		}
		l.add(e, i == len(r.Entries)-1 && len(r.Trailer) == 0)
	}
	switch {
	case len(l.entries) > MaxEntries:
		return nil, fmt.Errorf("an archive cannot have more than %d members, padding included", MaxEntries)
	case l.indexed && l.resized != "":
		return nil, fmt.Errorf("member %q changed size, so the archive's symbol index would be wrong; remove the index", l.resized)
	}
	return l.entries, nil
}

func (l *layout) add(e Entry, last bool) {
	switch {
	case (len(e.Header)+e.Size())%2 == 0:
		e.Pad = nil
	case len(e.Pad) > 0:
		e.Pad = e.Pad[:1]
	case e.Pad == nil || !last:
		e.Pad = []byte{0}
	}
	l.entries = append(l.entries, e)
	l.size += int64(len(e.Header)) + int64(e.Size()) + int64(len(e.Pad))
}

// align adds ocloc's padding member if the next member's data needs one.
func (l *layout) align() {
	if (l.size+headerSize)%alignment == 0 {
		return
	}
	name := padPrefix + strconv.Itoa(l.pads)
	size := int(alignment - (l.size+2*headerSize)%alignment)
	l.pads++
	l.add(Entry{Name: name, Data: bytes.Repeat([]byte(" "), size), Header: newHeader(name+"/", size)}, false)
}

// addNames adds the table of long names, if any entry needs it.
func (l *layout) addNames(entries []Entry) {
	var table []byte
	l.nameAt = map[string]int{}
	for _, e := range entries {
		if _, seen := l.nameAt[e.Name]; !seen && !isShort(e.Name) && isLong(e.Name) {
			l.nameAt[e.Name] = len(table)
			table = append(append(table, e.Name...), "/\n"...)
		}
	}
	if len(table) > 0 {
		l.longNames = string(table)
		l.add(Entry{Name: namesName, Data: table, Header: newHeader(namesName, len(table)), Pad: []byte("\n")}, false)
	}
}

// isShort reports whether a name reads back from a header's own field.
func isShort(name string) bool {
	return name != "" && len(name) < nameEnd && !strings.Contains(name, "/") && strings.TrimRight(name, " \x00") == name
}

// isLong reports whether a name reads back from the table of long names, for the driver too.
func isLong(name string) bool {
	return name != "" && len(name) <= MaxNameLength && name[0] != '/' && !strings.ContainsAny(name, "\n\x00")
}

// nameFieldFor returns what a header's name field must hold for a name.
func (l *layout) nameFieldFor(name string) (string, error) {
	if isShort(name) {
		return name + "/", nil
	}
	if at, ok := l.nameAt[name]; ok {
		return "/" + strconv.Itoa(at), nil
	}
	return "", errors.New("this archive cannot hold the name")
}

// header returns the final header of an entry.
func (l *layout) header(e Entry) ([]byte, error) {
	if int64(e.Size()) > maxSize-MaxNameLength {
		return nil, fmt.Errorf("%d bytes are too many for an AR archive", e.Size())
	}
	if e.Header == nil {
		field, err := l.nameFieldFor(e.Name)
		return newHeader(field, e.Size()), err
	}
	if len(e.Header) < headerSize {
		return nil, fmt.Errorf("the header has %d bytes, not %d", len(e.Header), headerSize)
	}
	if n, _ := bsdNameLength(nameField(e.Header)); len(e.Header) != headerSize+n {
		return nil, fmt.Errorf("the header has %d bytes, not %d", len(e.Header), headerSize+n)
	}
	header := slices.Clone(e.Header)
	switch name, kind, err := readName(header, l.longNames); {
	case err != nil || name != e.Name:
		field, err := l.nameFieldFor(e.Name)
		if err != nil {
			return nil, err
		}
		header = header[:headerSize]
		setField(header[:nameEnd], field)
	case kind == Names:
		l.longNames, l.nameAt = string(e.Data), nil
	case kind == Index:
		l.indexed = true
	}
	size := len(header) - headerSize + e.Size()
	if recorded, ok := headerSizeField(header); !ok || recorded != uint64(size) {
		setField(header[sizeStart:sizeEnd], strconv.Itoa(size))
		l.resized = e.Name
	}
	return header, nil
}

// blankHeader returns ocloc's header with no name or size. Formatting is slow, so it is done once.
var blankHeader = sync.OnceValue(func() []byte {
	var b bytes.Buffer
	_ = ar.NewWriter(&b).WriteHeader(&ar.Header{ModTime: time.Unix(0, 0)}) // a Buffer cannot fail
	// The library would add a file type to the mode.
	setField(b.Bytes()[modeStart:sizeStart], "644")
	return b.Bytes()
})

// newHeader returns the header that ocloc writes.
func newHeader(nameField string, size int) []byte {
	header := slices.Clone(blankHeader())
	setField(header[:nameEnd], nameField)
	setField(header[sizeStart:sizeEnd], strconv.Itoa(size))
	return header
}

func setField(field []byte, value string) {
	for i := copy(field, value); i < len(field); i++ {
		field[i] = ' '
	}
}
