// Package input is the one opener of the files that commands read. It recognises them by content.
package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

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
}

// Open opens a file or pipe, plain or compressed with zstd or gzip. Errors name the path.
func Open(path string) (*File, error) {
	stored, free, err := read(path)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("%s: %w: %w", path, ErrUnreadable, err)
	}
	data, err := Decompress(stored)
	if err != nil {
		free()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{Path: path, Data: data, Kind: KindOf(data), storedSize: len(stored), free: free}, nil
}

func read(path string) (data []byte, free func(), err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	return mapped.Read(file)
}

// Close frees Data.
func (f *File) Close() { f.free() }
