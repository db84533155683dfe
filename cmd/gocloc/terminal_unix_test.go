//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/creack/pty"

	"github.com/gocloc/gocloc/internal/peer"
)

func TestNarrowTerminal(t *testing.T) {
	path := func(name string) string { return peer.Fixtures(t, name)[0] }
	escapes := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, args := range [][]string{
		{"info", "-v", path("host/liblongname.so"), path("host/libmulti.so"), path("host/libstatic.a"), path("host/vadd.o")},
		{"show", "-source", path("host/libdebug.so")},
		{"show", path("host/liblongname.so")},
		{"show", path("host/libstatic.a")},
		{"diff", path("globals.pvc.bin"), path("globals.bmg.bin")},
		{"diff", path("host/liblongname.so"), path("host/libmulti.so")},
	} {
		for _, noColor := range []string{"", "1"} {
			cmd := exec.CommandContext(t.Context(), "gocloc", args...)
			cmd.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR="+noColor)
			terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
			if err != nil {
				t.Skip("no terminal: ", err)
			}
			screen, _ := io.ReadAll(terminal) // it ends in an error on Linux
			_, _ = cmd.Wait(), terminal.Close()
			if escapes.Match(screen) != (noColor == "") || len(screen) < 200 {
				t.Errorf("%q with NO_COLOR=%s: got %q", args, noColor, screen)
			}
			for line := range strings.SplitSeq(escapes.ReplaceAllString(string(screen), ""), "\r\n") {
				if utf8.RuneCountInString(line) > 80 {
					t.Errorf("%s: too wide: %s", args[0], line)
				}
			}
		}
	}
}

func TestStdoutFails(t *testing.T) {
	run := func(stdout *os.File, args ...string) (code int, stderr string) {
		var text strings.Builder
		cmd := exec.CommandContext(t.Context(), "gocloc", append(args, peer.Fixtures(t, "host/libmulti.so")[0])...)
		cmd.Stdout, cmd.Stderr = stdout, &text
		_ = cmd.Run()
		return cmd.ProcessState.ExitCode(), text.String()
	}
	reader, closedPipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer closedPipe.Close()
	readOnly, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer readOnly.Close()
	for _, args := range [][]string{{"info"}, {"info", "-json"}, {"show"}, {"validate"}, {"validate", "-device", "cri"}, {"diff", peer.Fixtures(t, "tiny.pvc.bin")[0]}} {
		if code, stderr := run(closedPipe, args...); code == 0 || stderr != "" {
			t.Errorf("%q into a closed pipe: exit code %d, %q", args, code, stderr)
		}
		if code, stderr := run(readOnly, args...); code != exitFailure || !strings.Contains(stderr, "stdout: cannot write") {
			t.Errorf("%q into a file that takes nothing: exit code %d, %q", args, code, stderr)
		}
	}
}
