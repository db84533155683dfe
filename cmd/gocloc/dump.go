package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/asm"
	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/internal/output"
)

func dumpCommands() []*cli.Command {
	return []*cli.Command{{
		Name:      "disasm",
		Usage:     "split a binary into a folder of assembly and tables",
		UsageText: "gocloc disasm [-file] FILE [-dump DIR] [flags]",
		Description: "FILE is a zebin, a fat binary, an OpenCL ELF file or a host file.\n" +
			"An earlier dump in DIR is replaced; other files there stay.\n\n" +
			"Example:\n   gocloc disasm -file kernel.bin -dump kernel",
		Flags: []cli.Flag{
			fileFlag(), dumpFlag("write the dump to `DIR`"), isaFlag(),
			switchFlag("skip-asm-translation", "keep kernels as raw bytes"),
			switchFlag("plain", "write exactly ocloc's rows, which lose facts"),
		},
		Before: cleanUpOnSignal,
		Action: runDisasm,
	}, {
		Name:      "asm",
		Usage:     "build a binary from such a folder, following any edits",
		UsageText: "gocloc asm (-file NAME | -out PATH) [[-dump] DIR] [flags]",
		Description: "DIR was written by gocloc or ocloc.\nIf it has mistakes, all are listed and nothing is written.\n\n" +
			"Example:\n   gocloc asm -dump kernel -out patched.bin",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "file", Usage: "write DIR/`NAME`, as ocloc does, or an absolute path", TakesFile: true, KeepSpace: true},
			&cli.StringFlag{Name: "out", Usage: "write `PATH`, relative to the working folder", TakesFile: true},
			dumpFlag("read the dump in `DIR`"), isaFlag(),
			switchFlag("strip-ir", "drop the SPIR-V that the driver could recompile over an edit"),
			switchFlag("ignore-unknown", "allow unknown keys in an edited .ze_info"),
			&cli.BoolFlag{Name: "skip-asm-translation", Hidden: true}, // ocloc takes it and does nothing
		},
		Before: cleanUpOnSignal,
		Action: runAsm,
	}}
}

func dumpFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "dump", Usage: usage, Value: "dump", TakesFile: true}
}

func isaFlag() cli.Flag {
	return deviceFlag("use `DEVICE`'s instruction set, not the notes'")
}

// dumpOptions reads the flags that disasm and asm share. The device is nil without -device.
func dumpOptions(c *cli.Context) (dir string, d *device.Device, err error) {
	if dir = c.String("dump"); dir == "" {
		return "", nil, usageErrorf("-dump needs the name of a folder")
	}
	devices, err := selectedDevices(c)
	if len(devices) == 0 {
		return dir, nil, err
	}
	for _, other := range devices {
		if other.ISA != devices[0].ISA {
			return "", nil, usageErrorf("-device %s names both %s and %s, whose instruction sets differ", devicePattern(c), devices[0].Name, other.Name)
		}
	}
	return dir, &devices[0], nil
}

func warnOfDefaultFolder(c *cli.Context) {
	if !c.IsSet("dump") {
		warn(c, `Path to dump -dump not specified. Using "./dump/" as dump folder.`)
	}
}

func runDisasm(c *cli.Context) error {
	path, err := inputPath(c)
	if err != nil {
		return err
	}
	dir, d, err := dumpOptions(c)
	if err != nil {
		return err
	}
	warnOfDefaultFolder(c)
	bar := startProgress(c)
	warnings, err := disasm.FileToFolder(dir, path, disasm.Options{
		Device: d, RawCode: c.Bool("skip-asm-translation"), Plain: c.Bool("plain"), Progress: bar.report,
	})
	bar.finish()
	if err == nil {
		warn(c, warnings...)
		tell(c, "dumped %s to %s", path, dir)
	}
	return err
}

// takeFolderArgument makes a plain argument of asm stand for -dump, or beside that flag for -file.
// It returns the names that are left for -file.
func takeFolderArgument(c *cli.Context) (names []string, err error) {
	if c.NArg() != 1 || c.IsSet("dump") {
		return inputPaths(c), nil
	}
	return c.StringSlice("file"), c.Set("dump", c.Args().First())
}

// asmOutput returns the path that -file or -out names.
func asmOutput(c *cli.Context, dir string, names []string) (string, error) {
	switch out := c.String("out"); {
	case out != "" && len(names) == 0:
		return out, nil
	case c.IsSet("out") || len(names) != 1:
		return "", usageErrorf("name the output with either -file or -out, as in \"gocloc asm -dump %s -out new.bin\"", dir)
	case filepath.IsAbs(names[0]):
		return names[0], nil
	}
	return dir + string(filepath.Separator) + names[0], nil // Join would undo a link before ".."
}

func runAsm(c *cli.Context) error {
	names, err := takeFolderArgument(c)
	if err != nil {
		return err
	}
	dir, d, err := dumpOptions(c)
	if err != nil {
		return err
	}
	path, err := asmOutput(c, dir, names)
	if err != nil {
		return err
	}
	warnOfDefaultFolder(c)
	bar := startProgress(c)
	warnings, err := asm.ToFile(dir, path, asm.Options{
		Device: d, StripIR: c.Bool("strip-ir"), IgnoreUnknown: ignoresUnknown(c), Progress: bar.report,
	})
	bar.finish()
	switch {
	case err == nil:
		warn(c, warnings...)
		tell(c, "wrote %s", filepath.Clean(path))
		return nil
	case errors.Is(err, output.ErrUnwritable):
		return err
	case errors.Is(err, asm.ErrOwnFile):
		err = withCode(exitUsage, err)
	case errors.Is(err, asm.ErrNoDevice):
		err = withCode(exitInvalidDevice, err)
	}
	// Each mistake starts a line of its own, where editors look for file:line.
	return fmt.Errorf("cannot assemble %s; nothing was written\n%w", dir, err)
}
