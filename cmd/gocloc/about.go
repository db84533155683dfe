package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"
)

func aboutCommands() []*cli.Command {
	return []*cli.Command{{
		Name:        "completion",
		Usage:       "print the completion script for bash, zsh or fish",
		UsageText:   "gocloc completion SHELL",
		Description: "Example:\n   source <(gocloc completion bash)",
		Action:      runCompletion,
	}, {
		Name:        "man",
		Usage:       "print the man page",
		UsageText:   "gocloc man",
		Description: "Example:\n   gocloc man | man -l -",
		Action:      runMan,
	}}
}

// printVersion prints what Go recorded at the build: a tag, or a pseudo-version that names the commit.
func printVersion(w io.Writer) error {
	version := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	_, err := fmt.Fprintf(w, "gocloc %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return withCode(exitFailure, err)
}

func runMan(c *cli.Context) error {
	// The library's page leaves descriptions out, and they hold the examples.
	for _, command := range c.App.Commands {
		if command.Description != "" {
			command.UsageText += "\n\n" + command.Description
		}
	}
	page, err := c.App.ToManWithSection(1)
	if err == nil {
		_, err = io.WriteString(c.App.Writer, page)
	}
	return withCode(exitFailure, err)
}
