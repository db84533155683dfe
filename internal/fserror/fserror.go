// Package fserror shortens the errors of package os for messages that name the file themselves.
package fserror

import (
	"errors"
	"io/fs"
	"os"
)

// Cause returns err without its system call and path, which may be those of a temporary file.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
