package dump

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/fserror"
	"github.com/gocloc/gocloc/internal/mapped"
)

// Source is a dump folder that is being read. It reads nothing outside the folder, and gathers
// mistakes rather than stopping at the first. Its methods may be called concurrently.
type Source struct {
	root    *os.Root
	path    string
	present map[string]bool
	depth   int
	faulty  atomic.Bool
	*report

	mutex   sync.Mutex
	claimed map[string]bool
	free    []func()

	// top is the folder that was opened, of which this may be a member.
	top *Source
}

// Open opens a folder.
func Open(path string) (*Source, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	return newSource(root, path, new(report))
}

func newSource(root *os.Root, path string, r *report) (*Source, error) {
	s := &Source{root: root, path: path, report: r, claimed: map[string]bool{}}
	s.top = s
	folder, err := root.Open(".")
	if err != nil {
		s.Close()
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		s.Close()
		return nil, err
	}
	s.present = make(map[string]bool, len(names))
	for _, name := range names {
		s.present[name] = true
	}
	return s, nil
}

func (s *Source) openFolder(name string) (*Source, error) {
	info, err := s.root.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir(): // a link would let a folder hold itself, or stand for any number of members
		return nil, errors.New("it is a file or a link")
	case s.depth == fatbin.MaxNesting:
		return nil, fatbin.ErrNesting
	}
	root, err := s.root.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	sub, err := newSource(root, s.Path(name), s.report)
	if err == nil {
		sub.depth, sub.top = s.depth+1, s.top
	}
	return sub, err
}

// Close frees the folder. Bytes that were read last until the top folder is closed.
func (s *Source) Close() {
	_ = s.root.Close()
	for _, free := range s.free {
		free()
	}
}

// Path returns the path of a file of the folder, for a message. Path("") is the folder's own.
func (s *Source) Path(file string) string { return filepath.Join(s.path, file) }

// Has reports whether the folder has a file.
func (s *Source) Has(file string) bool { return s.present[file] }

// Faultf records a mistake in a file of the folder.
func (s *Source) Faultf(file string, line int, format string, args ...any) {
	s.Report(Mistake{File: file, Line: line, Cause: fmt.Sprintf(format, args...)})
}

// Report records a mistake whose File is a name in the folder.
func (s *Source) Report(m Mistake) {
	m.File = s.Path(m.File)
	s.add(&m)
	s.faulty.Store(true)
}

// HasFaults reports whether this folder's own files have a mistake so far.
func (s *Source) HasFaults() bool { return s.faulty.Load() }

// Err returns the Mistakes so far, those of member folders included, or nil.
func (s *Source) Err() error { return s.err() }

// isLocal reports whether name can only be an entry of the folder itself.
func isLocal(name string) bool {
	return name != "." && filepath.IsLocal(name) && !strings.ContainsAny(name, "\x00/"+string(filepath.Separator))
}

// claim gives a file name to the row that states it. A file serves one row, so that a small folder
// cannot stand for a huge binary.
func (s *Source) claim(file string, by *facts) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case !isLocal(file):
		by.fault("%.300q is no file name in this folder; give the row a plain name, and the real one as name=\"...\"", file)
	case s.claimed[file]:
		by.fault("%q is listed twice; give one row another file name, and the real one as name=\"...\"", file)
	default:
		s.claimed[file] = true
		return true
	}
	return false
}

// load returns a file's bytes, or reports at the given place why it cannot.
func (s *Source) load(file, from string, line int, scratch []byte) (data []byte, free func(), ok bool) {
	// With O_NONBLOCK, a named pipe cannot hold up the open.
	opened, err := s.root.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		data, free, err = mapped.ReadRegular(opened, MaxFileSize, scratch)
		_ = opened.Close()
	}
	if err == nil {
		return data, free, true
	}
	s.Faultf(from, line, "cannot read %s: %v", file, fserror.Cause(err))
	return nil, nil, false
}

// read returns a file's bytes, which last until Close.
func (s *Source) read(file, from string, line int) []byte {
	data, free, ok := s.load(file, from, line, nil)
	if ok {
		s.top.mutex.Lock()
		defer s.top.mutex.Unlock()
		s.top.free = append(s.top.free, free)
	}
	return data
}

// textBuffer holds a file as it is stored, and as text.
type textBuffer struct{ stored, text []byte }

var textBuffers = sync.Pool{New: func() any { return &textBuffer{stored: make([]byte, mapped.SmallFile)} }}

// withText lends a file's text to use, and reports whether the file could be read.
func (s *Source) withText(file, from string, line int, use func(text []byte)) bool {
	buffer := textBuffers.Get().(*textBuffer)
	defer textBuffers.Put(buffer)
	data, free, ok := s.load(file, from, line, buffer.stored)
	if ok {
		buffer.text = appendText(buffer.text[:0], data)
		free()
		use(buffer.text)
	}
	return ok
}

// appendText appends data as UTF-8 with no byte-order mark.
func appendText(dst, data []byte) []byte {
	// Neither decoder fails: each replaces what it cannot read, and the parser then names the place.
	text, _, _ := transform.Append(unicode.BOMOverride(transform.Nop), slices.Grow(dst, len(data)), data)
	return text
}

// WithAssembly lends the text of a section in that form to use, which is not called if it cannot be read.
func (s *Source) WithAssembly(part *Part, use func(text []byte)) {
	s.withText(part.File(), SectionsFile, part.Line, use)
}
