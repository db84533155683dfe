package main

import "github.com/urfave/cli/v2"

func validateCommands() []*cli.Command { return nil }
