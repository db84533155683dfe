package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/concat"
	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/internal/input"
)

func pruneCommand() *cli.Command {
	return &cli.Command{
		Name:      "prune",
		Usage:     "keep only what some devices need of a fat binary",
		UsageText: "gocloc prune FILE -device DEVICE -out FILE",
		Description: `The members that the driver picks for the devices stay, and so does the
fallback, generic_ir. The output may be the input.

Example:
   gocloc prune tiny.fat.ar -device xe2,pvc -out small.ar`,
		Flags: []cli.Flag{
			fileFlag(),
			deviceFlag("keep what `DEVICE` needs: a name, family, list or range"),
			&cli.StringFlag{Name: "out", Usage: "write the result to `FILE`", TakesFile: true},
		},
		Before: cleanUpOnSignal,
		Action: runPrune,
	}
}

func runPrune(c *cli.Context) error {
	path, err := inputPath(c)
	if err != nil {
		return err
	}
	if !c.IsSet("device") || c.String("out") == "" {
		return usageErrorf("prune needs -device and -out; see \"%s --help\"", c.Command.HelpName)
	}
	named, err := selectedDevices(c)
	if err != nil {
		return err
	}
	// A family keeps the members of its early steppings too, but need not have any.
	steppings, err := device.ParseSteppings(devicePattern(c))
	if err != nil {
		return err
	}
	f, err := openForMerge(path)
	if err != nil {
		return err
	}
	if f.Kind == input.Host {
		return fmt.Errorf("%s: a host file cannot be rewritten; take its fat binaries out with \"gocloc extract\"", path)
	}
	early := slices.DeleteFunc(steppings, func(d device.Device) bool { return slices.Contains(named, d) })
	pruned, err := concat.Prune(f.Data, slices.Concat(named, early))
	if errors.Is(err, concat.ErrNothingKept) {
		return withCode(exitInvalidDevice, fmt.Errorf("%s: %w", path, err))
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var unserved []string
	for _, d := range pruned.Unserved {
		if slices.Contains(named, d) {
			unserved = append(unserved, d.Name)
		}
	}
	if len(unserved) > 0 {
		warn(c, fmt.Sprintf("%s has nothing for %s", path, strings.Join(unserved, ", ")))
	}
	return writeOut(c, pruned)
}
