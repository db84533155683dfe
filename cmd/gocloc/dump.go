package main

import "github.com/urfave/cli/v2"

func dumpCommands() []*cli.Command { return nil }
