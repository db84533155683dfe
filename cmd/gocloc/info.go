package main

import (
	"errors"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/internal/inspect"
)

func infoCommand() *cli.Command {
	return &cli.Command{
		Name:      "info",
		Usage:     "list devices and kernels, with registers and spills",
		UsageText: "gocloc info FILE... [-device DEVICE] [-kernel RE] [-max-spill N] [-json]",
		Description: `FILE is a zebin, a fat binary, or a program or library that holds some.
Sizes are in bytes. -v adds arguments, globals, notes, sections and options.

Example:
   gocloc info libkernels.so -device bmg -max-spill 0`,
		Flags: selectionFlags(
			&cli.IntFlag{Name: "max-spill", Usage: "exit 1 if a kernel spills over `N` bytes", Base: 10, DefaultText: "no limit"},
			switchFlag("json", "print everything as JSON"),
		),
		Action: runInfo,
	}
}

func runInfo(c *cli.Context) error {
	paths := inputPaths(c)
	if len(paths) == 0 {
		_, err := inputPath(c)
		return err
	}
	options := inspect.InfoOptions{Verbose: verbose(c)}
	if c.IsSet("max-spill") {
		if options.MaxSpill = new(c.Int("max-spill")); *options.MaxSpill < 0 {
			return usageErrorf("-max-spill takes a number of bytes, not %d", *options.MaxSpill)
		}
	}
	return inspection(c, func(common inspect.Options, out *stdout) error {
		options.Options = common
		if c.Bool("json") {
			return infoJSON(out, paths, options)
		}
		var failures []error
		reports := &paragraphs{w: out}
		for _, path := range paths {
			reports.isNew = true
			failures = append(failures, withSource(path, func(source inspect.Source) error { return inspect.Info(reports, source, options) }))
		}
		return errors.Join(failures...)
	})
}

// infoJSON leaves errors of writing to out, which keeps them.
func infoJSON(out *stdout, paths []string, options inspect.InfoOptions) error {
	var failures []error
	separator := "[\n"
	for _, path := range paths {
		_, _ = out.WriteString(separator)
		separator = ",\n"
		isOpened := false
		err := withSource(path, func(source inspect.Source) error {
			isOpened = true
			return inspect.InfoJSON(out, source, options)
		})
		if !isOpened {
			_, _ = out.Write(inspect.FailureJSON(path, err))
		}
		failures = append(failures, err)
	}
	_, _ = out.WriteString("\n]\n")
	return errors.Join(failures...)
}

// paragraphs puts a blank line between reports, of which some may be empty.
type paragraphs struct {
	w                 io.Writer
	isNew, hasWritten bool
}

func (p *paragraphs) Write(text []byte) (int, error) {
	if p.isNew && p.hasWritten {
		if _, err := io.WriteString(p.w, "\n"); err != nil {
			return 0, err
		}
	}
	p.isNew, p.hasWritten = false, true
	return p.w.Write(text)
}
