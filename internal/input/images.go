package input

import (
	"errors"
	"fmt"
	"iter"
)

// ErrNoImage means that a file holds no GPU image.
var ErrNoImage = errors.New("no GPU image")

// Image is a device binary or IR module: a whole file, or one that a host file holds.
// A fat binary is one image; package fatbin splits it.
type Image struct {
	// Place says where a host file holds the image, in a form that is safe as a file name and unique
	// in that file. It is "" for an image that is the whole file.
	Place string

	// Kind is never Unknown or Host.
	Kind Kind

	// Data is the image, decompressed. It is valid until the file is closed.
	Data []byte
}

// Images yields the images of the file in order, one at a time. If there are none, it yields one error
// that wraps ErrNoImage. Errors do not name the file.
func (f *File) Images() iter.Seq2[Image, error] { return Images(f.Data) }

// Images is File.Images for bytes that are already decompressed.
func Images(data []byte) iter.Seq2[Image, error] {
	return func(yield func(Image, error) bool) {
		if kind := KindOf(data); kind == Unknown || kind == Host {
			yield(Image{}, fmt.Errorf("%w in this %s", ErrNoImage, kind))
		} else {
			yield(Image{Kind: kind, Data: data}, nil)
		}
	}
}
