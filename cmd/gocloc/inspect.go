package main

import "github.com/urfave/cli/v2"

func inspectCommands() []*cli.Command { return nil }
