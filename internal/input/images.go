package input

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/mapped"
)

// Limits on a host file, far above real use.
const (
	// MaxNesting bounds how deep archives, objects and compressed frames may lie inside one another.
	MaxNesting = fatbin.MaxNesting

	// MaxImages bounds the number of images in a file.
	MaxImages = 1 << 20

	// MaxExpansion bounds all that a file's images decompress to, as a multiple of the file's size.
	// Every file is allowed mapped.MaxStream bytes more.
	MaxExpansion = 256
)

var (
	// ErrNoImage means that a file holds no GPU image.
	ErrNoImage = errors.New("no GPU image")

	// ErrDamaged means that part of a host file cannot be read, so that images may be missing.
	ErrDamaged = errors.New("damaged host file")

	// ErrLimit means that a host file passes a limit. It ends the search for images.
	ErrLimit = errors.New("host file past a limit")
)

// Image is a device binary or IR module: a whole file, or one that a host file holds.
// A fat binary is one image; package fatbin splits it.
type Image struct {
	// Place says where a host file holds the image, in a form that is safe as a file name and unique
	// in that file: its number, any Member, and Offset, as in "0002-reduce.o-0x15f0".
	// It is "" for an image that is the whole file.
	Place string

	// Member names the object of a static library that holds the image.
	Member string

	// Offset is where the image starts in the file, or where the zstd frame around it does.
	Offset     int
	Compressed bool

	// Kind is never Unknown or Host.
	Kind Kind

	// Data is the image, decompressed. It is valid until the file is closed.
	Data []byte
}

// Images yields the images of the file in order, one at a time. If there are none, it yields one error
// that wraps ErrNoImage. After an error that wraps ErrDamaged, it goes on to the images that remain.
// Errors do not name the file.
func (f *File) Images() iter.Seq2[Image, error] { return f.images }

// Images is File.Images for bytes that are already decompressed.
func Images(data []byte) iter.Seq2[Image, error] {
	return (&File{Data: data, Kind: KindOf(data), storedSize: len(data)}).images
}

func (f *File) images(yield func(Image, error) bool) {
	switch f.Kind {
	case Unknown:
		yield(Image{}, fmt.Errorf("%w: %s", ErrNoImage, describeUnknown(f.Data)))
	case Host:
		w := walker{yield: yield, forget: f.forget, expansion: mapped.MaxStream + MaxExpansion*int64(f.storedSize)}
		defer w.frames.close()
		w.allowSteps(len(f.Data))
		w.host(f.Data, origin{})
		w.pass(len(f.Data) + 2*window)
		if w.images == 0 && !w.failed {
			yield(Image{}, fmt.Errorf("%w in this %s", ErrNoImage, f.Kind))
		}
	default:
		yield(Image{Kind: f.Kind, Data: f.Data}, nil)
	}
}

func describeUnknown(data []byte) string {
	switch {
	case len(data) == 0:
		return "the file is empty"
	case hasMagic(data, "!<thin>\n"):
		return "it is a thin archive, which holds only the names of its members"
	}
	return "it is no zebin, fat binary, program or library"
}

// walker is the state of one search through a host file.
type walker struct {
	yield           func(Image, error) bool
	stopped, failed bool
	images          int
	frames          frameDecoder
	finder          *finder

	forget    func(start, end int)
	forgotten int

	// What the search may still spend: bytes to decompress, and headers to read while measuring.
	// False starts that share one long tail would otherwise make it quadratic.
	expansion, steps int64
}

// window is how much of a large file stays in memory behind the search, for whoever reads the images.
const window = 16 << 20

// pass notes that the search has reached an offset in the file.
func (w *walker) pass(offset int) {
	if end := (offset - window) / window * window; w.forget != nil && end > w.forgotten {
		const lag = 16 * window // a reader that is behind the search brings forgotten pages back
		w.forget(max(0, w.forgotten-lag), end)
		w.forgotten = end
	}
}

func (w *walker) allowSteps(size int) { w.steps += int64(size) + 1<<10 }

// origin says where some bytes come from.
type origin struct {
	member        string
	offset, depth int
	compressed    bool

	// isPromised marks bytes that the host's own table lists as an image for Intel's GPUs.
	isPromised bool
}

// at returns the origin of the bytes that start n further on.
func (o origin) at(n int) origin {
	if !o.compressed {
		o.offset += n
	}
	return o
}

func (w *walker) emit(kind Kind, data []byte, from origin) {
	if w.images++; w.images > MaxImages {
		w.refuse("it holds more than %d images", MaxImages)
	}
	if w.stopped {
		return
	}
	w.pass(from.offset)
	place := fmt.Sprintf("%04d-", w.images)
	if from.member != "" {
		place += FileName(from.member) + "-"
	}
	place += fmt.Sprintf("%#x", from.offset)
	w.stopped = !w.yield(Image{place, from.member, from.offset, from.compressed, kind, data}, nil)
}

func (w *walker) report(err error) {
	w.failed = true
	w.stopped = w.stopped || !w.yield(Image{}, err)
}

func (w *walker) damaged(from origin, err error) {
	switch {
	case from.member != "":
		w.report(fmt.Errorf("%w: in %q, at offset %#x: %w", ErrDamaged, from.member, from.offset, err))
	case from.offset != 0:
		w.report(fmt.Errorf("%w: at offset %#x: %w", ErrDamaged, from.offset, err))
	default:
		w.report(fmt.Errorf("%w: %w", ErrDamaged, err))
	}
}

func (w *walker) refuse(format string, args ...any) {
	w.report(fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...)))
	w.stopped = true
}

// visit takes bytes whose extent is known.
func (w *walker) visit(data []byte, from origin) {
	switch kind := KindOf(data); {
	case kind == Unknown && from.isPromised:
		w.damaged(from, errors.New("a listed image has no known format"))
	case kind == Host || kind == Unknown:
		from.depth, from.isPromised = from.depth+1, false
		w.host(data, from)
	default:
		w.emit(kind, data, from)
	}
}

// host searches a file that is no image itself.
func (w *walker) host(data []byte, from origin) {
	switch {
	case from.depth > MaxNesting:
		w.refuse("containers are nested more than %d deep at offset %#x", MaxNesting, from.offset)
	case fatbin.Is(data):
		w.library(data, from)
	default:
		layout, err := readLayout(data)
		w.search(data, layout, from)
		if err != nil {
			w.damaged(from, err)
		}
	}
}

func (w *walker) library(data []byte, from origin) {
	archive, err := fatbin.Parse(data)
	if err != nil {
		w.damaged(from, err)
		return
	}
	for _, member := range archive.Files() {
		if w.stopped {
			return
		}
		inner := from.at(member.Offset)
		inner.member = member.Name
		w.visit(member.Data, inner)
	}
	if faults := archive.Damage(); len(faults) > 0 {
		w.damaged(from, faults[0])
	}
}

// FileName makes a name from a binary fit to be part of a file name on any system. It is not unique.
func FileName(name string) string {
	const maxLength = 64
	name = strings.Map(func(r rune) rune {
		if r == '.' || r == '-' || r == '+' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	return name[max(0, len(name)-maxLength):]
}
