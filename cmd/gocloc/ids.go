package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/device"
)

func idsCommand() *cli.Command {
	return &cli.Command{
		Name:      "ids",
		Usage:     "print the IP versions of a device name, or list every device",
		UsageText: "gocloc ids [DEVICE]",
		Description: `DEVICE is an acronym, release, family, IP version, PCI id, list or range.

Example:
   gocloc ids xe2-hpg`,
		Action: runIDs,
	}
}

func runIDs(c *cli.Context) error {
	if c.NArg() == 0 {
		return listDevices(c.App.Writer)
	}
	if c.NArg() > 1 {
		return usageErrorf("ids takes one device, not %d; join them with commas", c.NArg())
	}
	devices, err := device.ParseSteppings(c.Args().First())
	if err != nil {
		return err
	}
	text := "Matched ids:\n"
	for _, d := range devices {
		text += d.IP.String() + "\n"
	}
	_, err = io.WriteString(c.App.Writer, text)
	return withCode(exitFailure, err)
}

func listDevices(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "VERSION\tISA\tFAMILY\tRELEASE\tNAMES")
	for _, d := range device.All() {
		names := cmp.Or(strings.Join(d.Names(), ", "), "-")
		if d.Legacy {
			names += " (legacy)"
		}
		_, _ = fmt.Fprintf(table, "%v\t%s\t%s\t%s\t%s\n", d.IP, cmp.Or(d.ISA, "-"), d.Family, d.Release, names)
	}
	_ = table.Flush() // a Builder cannot fail
	_, err := io.WriteString(w, text.String())
	return withCode(exitFailure, err)
}
