package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/output"
)

func debugELFCommand() *cli.Command {
	return &cli.Command{
		Name:      "debug-elf",
		Usage:     "write the absolute ELF that a debugger gets",
		UsageText: "gocloc debug-elf FILE -out FILE [-segment SECTION=ADDRESS[:SIZE]]...",
		Description: `SECTION is .text.KERNEL, .data.const, .data.global or .data.const.string.
Those that are not given are laid out in order from 0x10000.

Example:
   gocloc debug-elf k.bin -out k.elf -segment .text.add=0x8000fffe0000
   gocloc show k.elf -source -address 0x8000fffe0250`,
		Flags: []cli.Flag{
			fileFlag(),
			&cli.StringFlag{Name: "out", Usage: "write the result to `FILE`", TakesFile: true},
			&cli.StringSliceFlag{Name: "segment", Usage: "place a section, as `SECTION=ADDRESS[:SIZE]`", KeepSpace: true},
			deviceFlag("of several zebins, take the one for `DEVICE`"),
			kernelFlag("take the zebin with a kernel matching `RE`"),
		},
		Before: cleanUpOnSignal,
		Action: runDebugELF,
	}
}

func runDebugELF(c *cli.Context) error {
	path, err := outPath(c)
	if err != nil {
		return err
	}
	var segments []debugelf.Segment
	for _, text := range c.StringSlice("segment") {
		segment, err := debugelf.ParseSegment(text)
		if err != nil {
			return withCode(exitUsage, err)
		}
		segments = append(segments, segment)
	}
	return inspectOne(c, func(source inspect.Source, options inspect.Options, _ *stdout) error {
		data, err := inspect.DebugELF(source, options, segments)
		if errors.Is(err, inspect.ErrAmbiguous) {
			return fmt.Errorf("%w\nchoose one with -device or -kernel, or take it out with \"gocloc extract\"", err)
		} else if err != nil {
			return err
		}
		if isSameFile(path, source.Name) {
			return usageErrorf("%s: the output would replace the input", path)
		}
		return output.File(path, output.Bytes(data))
	})
}
