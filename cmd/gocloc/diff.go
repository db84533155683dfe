package main

import (
	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/internal/inspect"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "compare the kernels, resources and code of two binaries",
		UsageText: "gocloc diff A B [-device DEVICE] [-kernel RE] [-raw]",
		Description: `It exits 0, and prints nothing, if kernels and data are the same; 1 if not.

Example:
   gocloc diff old/libkernels.so new/libkernels.so -device bmg`,
		Flags:  selectionFlags(switchFlag("raw", "show changes of registers, labels and dependency marks too")),
		Action: runDiff,
	}
}

func runDiff(c *cli.Context) error {
	paths := inputPaths(c)
	if len(paths) != 2 {
		return usageErrorf("diff takes two files, not %d; see \"%s --help\"", len(paths), c.Command.HelpName)
	}
	return inspection(c, func(options inspect.Options, out *stdout) error {
		return withSource(paths[0], func(a inspect.Source) error {
			return withSource(paths[1], func(b inspect.Source) error {
				differs, err := inspect.Diff(out, a, b, inspect.DiffOptions{Options: options, Raw: c.Bool("raw")})
				if differs && err == nil {
					return silentExit(exitFailure)
				}
				return err
			})
		})
	})
}
