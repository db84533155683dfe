package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/mapped"
	"github.com/gocloc/gocloc/internal/parallel"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/validate"
)

func validateCommands() []*cli.Command {
	return []*cli.Command{{
		Name:      "validate",
		Usage:     "find defects, and tell whether the driver loads a file",
		UsageText: "gocloc validate FILE... [-device DEVICE] [flags]",
		Description: `Reports every defect of a zebin, of each member of a fat binary, or of each
image in a host file. With -device, also says what Intel's driver does there:
native, jit or reject.

Examples:
  gocloc validate -file kernel.bin
  gocloc validate kernels.ar -device pvc,xe2 -require-native`,
		Flags: []cli.Flag{
			fileFlag(),
			deviceFlag("ask about `DEVICE`: a name, IP version, PCI id, list or range"),
			&cli.StringFlag{Name: "api", Value: "level-zero", Usage: "ask `API`: level-zero or opencl"},
			switchFlag("require-native", "fail a device that has to rebuild from generic_ir"),
			switchFlag("ignore-unknown", "only warn of unknown .ze_info keys"),
			switchFlag("json", "print an array with an element for each image and device"),
		},
		Action: runValidate,
	}}
}

// A validatedFile is the result for one input.
type validatedFile struct {
	path   string
	size   int
	images []validatedImage
	err    error // why there are no images
}

// A validatedImage is a whole file, or one of a host file's images.
type validatedImage struct {
	place   string // "" for the whole file
	size    int
	reports []validate.Report
}

func validateOptions(c *cli.Context) (options validate.Options, err error) {
	switch api := c.String("api"); api {
	case "level-zero":
	case "opencl":
		options.API = validate.OpenCL
	default:
		return options, usageErrorf("-api takes level-zero or opencl, not %q", api)
	}
	options.RequireNative = c.Bool("require-native")
	options.IgnoreUnknown = ignoresUnknown(c)
	if options.RequireNative && !c.IsSet("device") {
		return options, usageErrorf("-require-native needs -device")
	}
	options.Devices, err = selectedDevices(c)
	return options, err
}

func runValidate(c *cli.Context) error {
	options, err := validateOptions(c)
	if err != nil {
		return err
	}
	paths := inputPaths(c)
	if len(paths) == 0 {
		return withCode(exitMissingInput, errors.New(`Mandatory argument -file is missing; see "gocloc validate --help"`)) //nolint:staticcheck // ocloc's words
	}

	out := newStdout(c, nil)
	var printer validatePrinter = &textReport{out: out.Writer, devices: len(options.Devices), quiet: quiet(c), verbose: verbose(c)}
	if c.Bool("json") {
		printer = &jsonReport{out: out.Writer, devices: options.Devices, quiet: quiet(c)}
	}
	code := 0
	const batchSize = 64 // bounds the results held, however many files there are
	for batch := range slices.Chunk(paths, batchSize) {
		files := make([]validatedFile, len(batch))
		_ = parallel.For(len(batch), func(i int) error { // each file keeps its own error
			files[i] = validateFile(batch[i], options)
			return nil
		})
		for i := range files {
			printer.file(&files[i])
			if failure := files[i].failure(); failure != nil {
				if err := out.finish(nil); err != nil { // flushing keeps the two streams in order
					return err
				}
				printError(c.App.ErrWriter, failure)
				code = cmp.Or(code, exitCode(failure))
			}
		}
	}
	printer.end()
	if code != 0 {
		return out.finish(silentExit(code))
	}
	return out.finish(nil)
}

func validateFile(path string, options validate.Options) validatedFile {
	result := validatedFile{path: path}
	err := mapped.Guard(func() error {
		file, err := input.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if result.size = len(file.Data); file.Kind == input.Host {
			result.images = validateHost(file, options)
			return nil
		}
		result.images = []validatedImage{{size: len(file.Data), reports: validate.Check(file.Data, options)}}
		return nil
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		result.err = withCode(exitMissingInput, fmt.Errorf("Input file missing : %s", path)) //nolint:staticcheck // ocloc's words
	case errors.Is(err, mapped.ErrShrank):
		result.err = fmt.Errorf("%s: %w", path, err)
	case errors.Is(err, input.ErrCompression):
		result.err = withCode(exitInvalidBinary, err)
	default:
		result.err = err
	}
	return result
}

func validateHost(file *input.File, options validate.Options) []validatedImage {
	var images, faults []validatedImage
	contents := func(yield func([]byte) bool) {
		for image, err := range file.Images() {
			if err != nil {
				failure := validate.Invalid
				if errors.Is(err, input.ErrNoImage) {
					failure = validate.NotZebin
				}
				faults = append(faults, validatedImage{size: len(file.Data), reports: validate.Refusal(failure, err, options)})
				continue
			}
			images = append(images, validatedImage{place: image.Place, size: len(image.Data)})
			if !yield(image.Data) {
				return
			}
		}
	}
	for i, reports := range validate.Embedded(contents, options) {
		images[i].reports = reports
	}
	return append(images, faults...)
}

func (f *validatedFile) firstInvalid() (place string, report *validate.Report) {
	for _, image := range f.images {
		for i := range image.reports {
			if r := &image.reports[i]; !r.Valid() {
				return image.place, r
			}
		}
	}
	return "", nil
}

// failure returns the file's first error, with its exit code, or nil.
func (f *validatedFile) failure() error {
	place, r := f.firstInvalid()
	if r == nil {
		return f.err
	}
	code := [...]int{
		validate.Invalid:        exitInvalidBinary,
		validate.UnknownVersion: exitUnhandledBinary,
		validate.UnknownKey:     exitUnknownAttribute,
		validate.WrongDevice:    exitInvalidDevice,
		validate.NotZebin:       exitNotZebin,
	}[r.Failure]
	return withCode(code, fmt.Errorf("%s: %s%w", printable.String(f.path), subject(place, r.Member), r.Err()))
}

// subject starts a message about part of a file.
func subject(image, member string) (text string) {
	if image != "" {
		text = "image " + image + ": "
	}
	if member != "" {
		text += "member " + member + ": "
	}
	return text
}
