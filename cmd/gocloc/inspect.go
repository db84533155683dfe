package main

import (
	"errors"
	"regexp"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/inspect"
)

func inspectCommands() []*cli.Command {
	return []*cli.Command{infoCommand(), extractCommand(), showCommand(), diffCommand(), debugELFCommand()}
}

func kernelFlag(usage string) cli.Flag { return &cli.StringFlag{Name: "kernel", Usage: usage} }

// selectionFlags are those by which info, show and diff narrow their inputs.
func selectionFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		fileFlag(),
		deviceFlag("take only the zebins that the driver picks for `DEVICE`"),
		kernelFlag("take kernels whose stored or demangled name matches `RE`"),
	}, more...)
}

// inspection runs work with the options that the flags give, and a buffered stdout.
func inspection(c *cli.Context, work func(inspect.Options, *stdout) error) (err error) {
	options := inspect.Options{Style: stdoutStyle()}
	if options.Devices, err = selectedDevices(c); err != nil {
		return err
	}
	if c.IsSet("kernel") {
		if options.Kernel, err = regexp.Compile(c.String("kernel")); err != nil {
			return usageErrorf("-kernel: %w", err)
		}
	}
	bar := startProgress(c)
	defer bar.finish()
	options.Progress = bar.report
	options.Warn = func(message string) { bar.aside(func() { warn(c, message) }) }
	out := newStdout(c, bar)
	return out.finish(inspectionCode(work(options, out)))
}

// inspectionCode gives an error of package inspect its exit code.
func inspectionCode(err error) error {
	switch {
	case errors.Is(err, inspect.ErrSpill):
		return withCode(exitFailure, err)
	case errors.Is(err, inspect.ErrNoDevice):
		return withCode(exitInvalidDevice, err)
	case errors.Is(err, inspect.ErrNoKernel), errors.Is(err, inspect.ErrAmbiguous), errors.Is(err, debugelf.ErrSegment):
		return withCode(exitUsage, err)
	}
	return err
}

// withSource runs work on an open file.
func withSource(path string, work func(inspect.Source) error) error {
	file, err := input.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return work(inspect.NewSource(file))
}

// inspectOne is inspection for a command that takes one file.
func inspectOne(c *cli.Context, work func(inspect.Source, inspect.Options, *stdout) error) error {
	path, err := inputPath(c)
	if err != nil {
		return err
	}
	return inspection(c, func(options inspect.Options, out *stdout) error {
		return withSource(path, func(source inspect.Source) error { return work(source, options, out) })
	})
}

// outPath returns the value of -out, which the command needs.
func outPath(c *cli.Context) (string, error) {
	if c.String("out") == "" {
		return "", usageErrorf("%s needs -out; see \"%s --help\"", c.Command.Name, c.Command.HelpName)
	}
	return c.String("out"), nil
}
