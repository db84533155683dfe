// Package mapped gives the bytes of a file without copying them.
package mapped

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/edsrzf/mmap-go"
)

// MaxStream bounds an input that must be held in memory: a pipe, or what a file decompresses to.
const MaxStream = 1 << 30

var (
	// ErrShrank means that another program cut a file short while it was mapped.
	ErrShrank = errors.New("an input file shrank while it was being read")

	// ErrTooLarge means that an input passes MaxStream.
	ErrTooLarge = fmt.Errorf("it passes the limit of %d MiB for piped or compressed input; save it as a plain file", MaxStream>>20)
)

// Mapping costs more than reading up to about this size.
const smallFile = 128 << 10

// Read returns the content of an open file, which it may outlive, and a function that frees it.
func Read(file *os.File) (data []byte, free func(), err error) {
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	switch {
	case !info.Mode().IsRegular() || info.Size() == 0: // files in /proc claim to be empty
		data, err = ReadStream(file)
	case info.Size() <= smallFile || runtime.GOOS == "windows": // Windows cannot replace a mapped file
		data = make([]byte, info.Size())
		_, err = io.ReadFull(file, data)
	default:
		mapping, err := mmap.MapRegion(file, int(info.Size()), mmap.RDONLY, 0, 0)
		return mapping, func() { _ = mapping.Unmap() }, err
	}
	return data, func() {}, err
}

// ReadStream reads r to its end, or to MaxStream.
func ReadStream(r io.Reader) ([]byte, error) {
	limited := &io.LimitedReader{R: r, N: MaxStream + 1}
	data, err := io.ReadAll(limited)
	if limited.N == 0 {
		return nil, ErrTooLarge
	}
	return data, err
}

// Guard runs work, and turns a read of mapped bytes that are no longer there into ErrShrank.
// It covers the calling goroutine only.
func Guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = ErrShrank
		default:
			panic(cause)
		}
	}()
	return work()
}
