package main

import "github.com/urfave/cli/v2"

func fatBinaryCommands() []*cli.Command { return nil }
