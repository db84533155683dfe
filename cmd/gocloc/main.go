// Command gocloc takes apart, rebuilds, merges, checks and inspects Intel GPU binaries.
// Run "gocloc help" for its commands.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/internal/mapped"
	"github.com/gocloc/gocloc/internal/output"
)

func main() {
	delayFirstCollection()
	cli.FlagStringer = withOneDash(cli.FlagStringer)
	app := newApp()
	err := mapped.Guard(func() error {
		if isForOcloc(app, os.Args) {
			return handOff(os.Args[1:])
		}
		return app.Run(flagsFirst(app, os.Args))
	})
	printError(app.ErrWriter, err)
	os.Exit(exitCode(err))
}

func newApp() *cli.App {
	app := &cli.App{
		Name:      "gocloc",
		Usage:     "take apart, rebuild, merge, check and inspect Intel GPU binaries",
		UsageText: "gocloc COMMAND [flags] FILE...",
		Commands:  slices.Concat(dumpCommands(), fatBinaryCommands(), validateCommands(), inspectCommands(), aboutCommands(), handoffCommands()),
		Flags:     append(commonFlags(), switchFlag("version", "print the version")),
		Writer:    os.Stdout,
		ErrWriter: os.Stderr,
		Action: func(c *cli.Context) error {
			if c.Bool("version") {
				return printVersion(c.App.Writer)
			}
			if c.Args().Present() {
				return usageErrorf("unknown command %q; see \"gocloc help\"", c.Args().First())
			}
			return cli.ShowAppHelp(c)
		},
		OnUsageError:              onUsageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // main reports errors and exits
		DisableSliceFlagSeparator: true,
	}
	for _, command := range app.Commands {
		command.HideHelpCommand = true // or a file named "h" or "help" would print help
		command.OnUsageError = onUsageError
		if !command.SkipFlagParsing {
			command.Flags = append(command.Flags, commonFlags()...)
		}
	}
	return app
}

// delayFirstCollection spares most runs the garbage collector, whose first cycle comes at 4 MB of heap
// and takes a processor from the work. From the first cycle on, memory grows at the usual rate.
func delayFirstCollection() {
	const percent = 600 // the first cycle comes at 24 MB
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(percent)
		runtime.AddCleanup(new([16]byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
	}
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	return withCode(exitUsage, fmt.Errorf("%w; see \"%s --help\"", err, c.Command.HelpName))
}

// cleanUpOnSignal is the Before hook of every command that writes files. It makes an interrupt remove
// what is unfinished.
func cleanUpOnSignal(*cli.Context) error {
	go func() { // setting up takes as long as a small job, so it runs beside the job
		signals := make(chan os.Signal, 1)
		for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
			if !signal.Ignored(s) { // as under nohup
				signal.Notify(signals, s)
			}
		}
		received, _ := (<-signals).(syscall.Signal)
		output.Abandon()
		os.Exit(exitSignal + int(received))
	}()
	return nil
}
