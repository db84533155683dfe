package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/output"
)

func extractCommand() *cli.Command {
	return &cli.Command{
		Name:      "extract",
		Usage:     "write out the images of a library or fat binary",
		UsageText: "gocloc extract FILE -out DIR [-device DEVICE]",
		Description: `Each file is decompressed and otherwise unchanged, and named for its place,
device and format. The names are printed, unless -q is given.

Example:
   gocloc extract libkernels.so -out images -device pvc`,
		Flags: []cli.Flag{
			fileFlag(),
			&cli.StringFlag{Name: "out", Usage: "write the files to `DIR`", TakesFile: true},
			deviceFlag("write only the zebins that the driver picks for `DEVICE`"),
		},
		Before: cleanUpOnSignal,
		Action: runExtract,
	}
}

func runExtract(c *cli.Context) error {
	folder, err := outPath(c)
	if err != nil {
		return err
	}
	return inspectOne(c, func(source inspect.Source, options inspect.Options, out *stdout) error {
		var names []string
		keepEarlier := func(*os.Root) []string { return nil }
		err := output.Folder(folder, keepEarlier, func(dir *output.Dir) (err error) {
			names, err = inspect.Extract(source, options, func(name string, data []byte) error { return dir.File(name, output.Bytes(data)) })
			return err
		})
		if err != nil || quiet(c) {
			return err
		}
		for _, name := range names {
			_, _ = fmt.Fprintln(out, filepath.Join(folder, name)) // out keeps its first error
		}
		return nil
	})
}
