// Package input is the one opener of the files that commands read. It recognises them by content.
package input

import (
	"errors"
	"fmt"
	"os"

	"github.com/gocloc/gocloc/internal/fserror"
	"github.com/gocloc/gocloc/internal/mapped"
)

// ErrUnreadable means that a file could not be opened or read. The cause is wrapped too.
var ErrUnreadable = errors.New("cannot read")

// File is an open input.
type File struct {
	Path string

	// Data is the content, decompressed. It is read-only, and valid until Close.
	Data []byte
	Kind Kind

	storedSize int
	free       func()

	// forget, unless nil, lets go of the pages that hold a part of the file. They come back when read.
	forget func(start, end int)
}

// Open opens a file or pipe, plain or compressed with zstd or gzip. Errors name the path.
func Open(path string) (*File, error) {
	f := &File{Path: path}
	stored, err := f.read()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", path, ErrUnreadable, fserror.Cause(err))
	}
	if f.Data, err = decompress(stored); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.Kind, f.storedSize = KindOf(f.Data), len(stored)
	return f, nil
}

func (f *File) read() (stored []byte, err error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if stored = f.mapLarge(file); stored == nil {
		stored, f.free, err = mapped.Read(file)
	}
	return stored, err
}

// Close frees Data.
func (f *File) Close() { f.free() }
