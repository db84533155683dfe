//go:build unix

package input

import (
	"os"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// mapLarge maps a file that is too large to stay in memory as a whole, and returns nil for any other.
// Dropping pages would wipe anything but a file's mapping, so this one is made here, where that is certain.
func (f *File) mapLarge(file *os.File) []byte {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() <= 4*window {
		return nil
	}
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil
	}
	f.free = func() { _ = mapping.Unmap() }
	f.forget = func(start, end int) {
		if start < len(mapping) {
			_ = unix.Madvise(mapping[start:min(end, len(mapping))], unix.MADV_DONTNEED) // it is only advice
		}
	}
	return mapping
}
