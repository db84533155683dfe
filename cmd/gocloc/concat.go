package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/concat"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/mapped"
	"github.com/gocloc/gocloc/internal/output"
	"github.com/gocloc/gocloc/internal/printable"
)

func fatBinaryCommands() []*cli.Command {
	return []*cli.Command{concatCommand(), pruneCommand(), idsCommand()}
}

func concatCommand() *cli.Command {
	return &cli.Command{
		Name:      "concat",
		Usage:     "merge zebins and fat binaries into one fat binary",
		UsageText: "gocloc concat FILE... [-out FILE] [flags]",
		Description: `A device that could load an input can load the output, natively if it could
before. A SPIR-V input becomes the fallback, generic_ir, from which other
devices rebuild. The output may be one of the inputs.

Example:
   gocloc concat tiny.pvc.bin tiny.bmg.bin -out tiny.ar`,
		Flags: []cli.Flag{
			fileFlag(),
			&cli.StringFlag{Name: "out", Value: "concat.ar", Usage: "write the fat binary to `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "generic-ir", Usage: "take the fallback from `FILE`, or have \"none\"", TakesFile: true},
			switchFlag("dedup-ir", "drop the members' copies of the fallback's SPIR-V"),
			switchFlag("replace", "of two binaries for one device, keep the later"),
		},
		Before: cleanUpOnSignal,
		Action: runConcat,
	}
}

func runConcat(c *cli.Context) error {
	paths := inputPaths(c)
	if len(paths) == 0 {
		return usageErrorf("no files to concatenate; see \"%s --help\"", c.Command.HelpName)
	}
	if c.String("out") == "" {
		return usageErrorf("-out needs a file name")
	}
	var inputs []concat.Input
	for _, path := range paths {
		images, err := openImages(path)
		if err != nil {
			return err
		}
		if err := checkOneProgram(path, images); err != nil {
			return err
		}
		inputs = append(inputs, images...)
	}
	go pageIn(inputs)
	options := concat.Options{DedupIR: c.Bool("dedup-ir"), Replace: c.Bool("replace")}
	if path := c.String("generic-ir"); path == "none" {
		options.NoFallback = true
	} else if c.IsSet("generic-ir") {
		image, err := openOneImage(path)
		if err != nil {
			return err
		}
		options.Fallback = &image
	}

	result, err := concat.Merge(inputs, options)
	if errors.As(err, new(*concat.ConflictError)) {
		return fmt.Errorf("%w; -replace keeps the later", err)
	} else if err != nil {
		return err
	}
	warn(c, result.Warnings...)
	if verbose(c) {
		// On stderr, because the archive itself may go to stdout.
		for _, e := range result.Entries {
			_, _ = fmt.Fprintf(c.App.ErrWriter, "%s: %d bytes\n", printable.String(e.Name), e.Size())
		}
	}
	return writeOut(c, result)
}

// checkOneProgram refuses a host file whose images hold different kernels for one device. A fat binary
// gives a device one zebin, so even -replace would lose all the others.
func checkOneProgram(path string, images []concat.Input) error {
	if len(images) < 2 {
		return nil
	}
	if _, err := concat.Merge(images, concat.Options{NoFallback: true}); errors.As(err, new(*concat.ConflictError)) {
		return fmt.Errorf("%s: its %d images are different programs, which one fat binary cannot hold; take one out with \"gocloc extract\"", path, len(images))
	}
	return nil
}

// openForMerge opens a file for the rest of the run. As in ocloc, a missing one is a usage error.
func openForMerge(path string) (*input.File, error) {
	f, err := input.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = withCode(exitUsage, err)
	}
	return f, err
}

func openImages(path string) ([]concat.Input, error) {
	f, err := openForMerge(path)
	if err != nil {
		return nil, err
	}
	var images []concat.Input
	for image, err := range f.Images() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		name := path
		if image.Place != "" {
			name += " (image " + image.Place + ")"
		}
		if image.Kind == input.Bitcode || image.Kind == input.PatchToken {
			return nil, fmt.Errorf("%s: %v: today's driver takes no such member of a fat binary", name, image.Kind)
		}
		images = append(images, concat.Input{Name: name, Data: image.Data})
	}
	return images, nil
}

func openOneImage(path string) (concat.Input, error) {
	images, err := openImages(path)
	if err != nil {
		return concat.Input{}, err
	}
	if len(images) != 1 {
		return concat.Input{}, fmt.Errorf("%s: it holds %d images; take one out with \"gocloc extract\"", path, len(images))
	}
	return images[0], nil
}

// pageIn reads ahead through mapped inputs, so that the one thread that can write the output does
// not stop for each page of them.
func pageIn(inputs []concat.Input) {
	const stride = 64 << 10         // the kernel maps this much on a fault
	_ = mapped.Guard(func() error { // the merge itself reports an input that shrank
		var sum byte
		for _, in := range inputs {
			for at := 0; at < len(in.Data); at += stride {
				sum += in.Data[at]
			}
		}
		runtime.KeepAlive(sum)
		return nil
	})
}

func writeOut(c *cli.Context, content io.WriterTo) error {
	return output.File(c.String("out"), func(w io.Writer) error {
		_, err := content.WriteTo(w)
		return err
	})
}
