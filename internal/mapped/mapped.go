// Package mapped gives the bytes of a file without copying them.
package mapped

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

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

// SmallFile is the size up to which a file is read, because mapping it would cost more.
const SmallFile = 128 << 10

// Read returns the content of an open file or pipe, which it may outlive, and a function that frees it.
func Read(file *os.File) (data []byte, free func(), err error) {
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 { // files in /proc claim to be empty
		data, err = ReadStream(file)
		return data, func() {}, err
	}
	return readSized(file, info.Size(), nil)
}

// ReadRegular is Read for a file that must be a regular one, of at most limit bytes. The content
// is put in scratch if that suits.
func ReadRegular(file *os.File, limit int64, scratch []byte) (data []byte, free func(), err error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, nil, fmt.Errorf("it has %d bytes; the limit is %d", info.Size(), limit)
	}
	return readSized(file, info.Size(), scratch)
}

func readSized(file *os.File, size int64, scratch []byte) (data []byte, free func(), err error) {
	if size <= SmallFile || runtime.GOOS == "windows" { // Windows cannot replace a mapped file
		data = slices.Grow(scratch[:0], int(size))[:size]
		_, err = io.ReadFull(file, data)
		return data, func() {}, err
	}
	mapping, err := mmap.MapRegion(file, int(size), mmap.RDONLY, 0, 0)
	return mapping, func() { _ = mapping.Unmap() }, err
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
