// Package output writes files and folders so that a failure, or a signal, leaves earlier ones whole.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/gocloc/gocloc/internal/fserror"
	"github.com/gocloc/gocloc/internal/mapped"
)

// ErrUnwritable is wrapped by every error that the file system gives this package, with the cause.
var ErrUnwritable = errors.New("cannot write")

func unwritable(path string, err error) error {
	if err == nil || errors.Is(err, ErrUnwritable) {
		return err
	}
	return fmt.Errorf("%s: %w: %w", path, ErrUnwritable, fserror.Cause(err))
}

// sink marks the errors of a file, so that they differ from those of what produces its content.
type sink struct {
	file         *os.File
	folder, name string // as the user knows them; folder is "" or ends with a separator
}

func (s sink) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	return n, s.failure(err)
}

func (s sink) failure(err error) error {
	if errors.Is(err, syscall.EFAULT) { // the system was handed mapped bytes that are gone
		return mapped.ErrShrank
	}
	if err == nil {
		return nil
	}
	return unwritable(s.folder+s.name, err)
}

// fill writes and closes the file.
func (s sink) fill(content func(io.Writer) error) error {
	err := content(s)
	if closeErr := s.file.Close(); err == nil {
		err = s.failure(closeErr)
	}
	return err
}

// Bytes returns the content function that writes the chunks in order.
func Bytes(chunks ...[]byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := WriteChunks(w, chunks)
		return err
	}
}

// WriteChunks writes chunks in order, gathering small ones and letting large ones by.
func WriteChunks(w io.Writer, chunks [][]byte) (written int64, err error) {
	if len(chunks) == 1 {
		n, err := w.Write(chunks[0])
		return int64(n), err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	for _, chunk := range chunks {
		n, _ := buffered.Write(chunk) // Flush has the error
		written += int64(n)
	}
	err = buffered.Flush()
	return written - int64(buffered.Buffered()), err
}

// File gives path what content writes, which is not buffered. A regular file is replaced in one step
// and keeps its mode; a symlink is followed; a device or pipe is written to; missing folders are made.
// An error of content's own is returned as it is.
func File(path string, content func(io.Writer) error) error {
	target, existing, err := resolve(path)
	if err != nil {
		return unwritable(path, err)
	}
	if existing != nil {
		// A rename would replace even a file that its owner has protected.
		file, err := os.OpenFile(target, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return unwritable(path, err)
		}
		if !existing.Mode().IsRegular() || filepath.Dir(target) == "/dev/fd" { // macOS shows an open file there as regular
			return sink{file, "", path}.fill(content)
		}
		_ = file.Close()
	} else if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return unwritable(path, err)
	}

	temporary := filepath.Join(filepath.Dir(target), temporaryPrefix+strconv.FormatUint(rand.Uint64(), 36))
	work := begin(func() { _ = os.Remove(temporary) })
	defer work.end()
	var file *os.File
	err = uninterrupted(func() (err error) {
		file, err = os.OpenFile(temporary, createFlags, 0o666)
		return err
	})
	if err != nil {
		return unwritable(path, err)
	}
	if existing != nil {
		_ = file.Chmod(existing.Mode().Perm()) // some file systems have no modes
	}
	if err := (sink{file, "", path}).fill(content); err != nil {
		return err
	}
	return unwritable(path, work.commit(func() error { return os.Rename(temporary, target) }))
}

const (
	temporaryPrefix = reserved + "partial-"
	createFlags     = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	maxLinks        = 40
)

// resolve follows symlinks, even to a file that is not there yet; existing is then nil. It stops at a
// link such as /dev/stdout, which stands for an open file that a rename must not replace.
func resolve(path string) (target string, existing fs.FileInfo, err error) {
	for range maxLinks {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, info, err
		}
		folder, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return "", nil, err
		}
		if isDescriptor, _ := filepath.Match("/proc/*/fd", folder); isDescriptor {
			return path, info, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
	}
	return "", nil, errors.New("too many levels of symbolic links")
}
