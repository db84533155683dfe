package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/device"
)

func commonFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "q", Usage: "hide warnings; errors still show", DisableDefaultText: true},
		&cli.BoolFlag{Name: "v", Usage: "say more", DisableDefaultText: true},
	}
}

// withOneDash makes help spell a flag once, and as ocloc does. Two dashes work too.
func withOneDash(usual cli.FlagStringFunc) cli.FlagStringFunc {
	return func(flag cli.Flag) string {
		names, usage, _ := strings.Cut(usual(flag), "\t")
		names, _, _ = strings.Cut(names, " [ ")
		return strings.ReplaceAll(names, "--", "-") + "\t" + usage
	}
}

// quiet reports whether -q was given, before or after the command's name.
func quiet(c *cli.Context) bool { return setAnywhere(c, "q") }

// verbose reports whether -v was given, before or after the command's name.
func verbose(c *cli.Context) bool { return setAnywhere(c, "v") }

func setAnywhere(c *cli.Context, flag string) bool {
	return slices.ContainsFunc(c.Lineage(), func(c *cli.Context) bool { return c.Command != nil && c.Bool(flag) })
}

// switchFlag is a flag that takes no value.
func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// fileFlag is ocloc's way to name an input. Read it with inputPaths or inputPath.
func fileFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "file", Usage: "read `FILE`; a plain argument does the same", TakesFile: true, KeepSpace: true}
}

// inputPaths returns the values of -file, then the plain arguments.
func inputPaths(c *cli.Context) []string {
	return slices.Concat(c.StringSlice("file"), c.Args().Slice())
}

// inputPath returns the only input of a command.
func inputPath(c *cli.Context) (string, error) {
	switch paths := inputPaths(c); len(paths) {
	case 0:
		return "", usageErrorf("missing -file argument; see \"%s --help\"", c.Command.HelpName)
	case 1:
		return paths[0], nil
	default:
		return "", usageErrorf("%s takes one file, not %d: %s", c.Command.Name, len(paths), strings.Join(paths, ", "))
	}
}

// deviceFlag takes a usage text that names the value as `DEVICE`. Read it with selectedDevices.
func deviceFlag(usage string) cli.Flag { return &cli.StringSliceFlag{Name: "device", Usage: usage} }

// devicePattern returns the value of -device. Repeating the flag makes a list.
func devicePattern(c *cli.Context) string { return strings.Join(c.StringSlice("device"), ",") }

// selectedDevices returns the devices that -device names, or nil without that flag.
func selectedDevices(c *cli.Context) ([]device.Device, error) {
	if !c.IsSet("device") {
		return nil, nil
	}
	return device.Parse(devicePattern(c))
}

// ignoresUnknown reports whether -ignore-unknown was given, or the variable that tells the driver so.
func ignoresUnknown(c *cli.Context) bool {
	return c.Bool("ignore-unknown") || os.Getenv("IgnoreZebinUnknownAttributes") == "1"
}

// flagsFirst moves a command's flags before its plain arguments, where the parser looks for them.
func flagsFirst(app *cli.App, args []string) []string {
	start := 1 + slices.IndexFunc(args[1:], func(arg string) bool { return !isFlag(arg) })
	command := app.Command(args[start])
	if start == 0 || command == nil || command.SkipFlagParsing {
		return args
	}
	ordered, plain := slices.Clone(args[:start+1]), []string{"--"}
	for i := start + 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return slices.Concat(ordered, plain, args[i+1:])
		case !isFlag(arg):
			plain = append(plain, arg)
		case arg == "-h" || arg == "-help" || arg == "--help":
			return []string{args[0], command.Name, arg}
		case !takesValue(command, arg):
			ordered = append(ordered, arg)
		case i+1 == len(args):
			return append(ordered, arg) // the parser reports the missing value
		default:
			i++
			ordered = append(ordered, arg, args[i])
		}
	}
	return append(ordered, plain...)
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func takesValue(command *cli.Command, arg string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), strings.TrimLeft(arg, "-"))
	})
}
