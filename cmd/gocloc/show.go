package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/internal/inspect"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print kernels with addresses, symbols and source lines",
		UsageText: "gocloc show FILE [-device DEVICE] [-kernel RE] [-source] [-address ADDRESS]",
		Description: `Addresses are offsets in each kernel, and absolute in a file from debug-elf.
Source files are looked for where the compiler saw them, then beside FILE.

Example:
   gocloc show libkernels.so -device bmg -kernel Reduce -source`,
		Flags: selectionFlags(
			switchFlag("source", "add file, line and source text from DWARF"),
			&cli.StringFlag{Name: "address", Usage: "print only the instructions around `ADDRESS`"},
		),
		Action: runShow,
	}
}

func runShow(c *cli.Context) error {
	options := inspect.ShowOptions{Source: c.Bool("source")}
	if c.IsSet("address") {
		address, err := debugelf.ParseNumber(c.String("address"))
		if err != nil {
			return usageErrorf("-address: %w", err)
		}
		options.Address = &address
	}
	return inspectOne(c, func(source inspect.Source, common inspect.Options, out *stdout) error {
		options.Options = common
		options.ReadSource = func(path string) []byte { return readSource(path, filepath.Dir(source.Name)) }
		return inspect.Show(out, source, options)
	})
}

// readSource returns the text of a file that DWARF names, or nil. A binary can name anything, so only
// a regular file of a modest size is read.
func readSource(path, binaryFolder string) []byte {
	const largest = 8 << 20
	candidates := []string{path, filepath.Join(binaryFolder, path)}
	if base := filepath.Base(path); !strings.Contains(path, "include/") { // a library's memory.hpp is not the user's
		candidates = append(candidates, filepath.Join(binaryFolder, base), base)
	}
	for _, candidate := range candidates {
		if len(filepath.VolumeName(candidate)) > len("C:") { // Windows would contact the server
			continue
		}
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() && 0 < info.Size() && info.Size() <= largest {
			text, _ := os.ReadFile(candidate)
			return text
		}
	}
	return nil
}
