//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/internal/specimen"
)

// readingCommands each read the file "in".
var readingCommands = []string{
	"validate in", "validate in -device pvc,bmg -json", "info -v in", "info -json in", "show -source in", "diff sound in",
	"extract in -out images", "extract in -device bmg -out images", "debug-elf in -out debug.elf",
	"concat in sound -replace -out merged.ar", "prune in -device pvc -out pruned.ar", "disasm in -dump dump",
}

// limits caps each command at 2 GB of memory and 3 s of processor time, which the race detector would pass.
func limits() string {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return ""
	}
	return "ulimit -d 2000000; ulimit -t 3; "
}

// survive runs a command that may fail, and reports whether it succeeded.
func (w workspace) survive(command string) bool {
	text, code := w.run(limits() + "exec gocloc " + command)
	switch {
	case code < 0 || strings.Contains(text, "\ngoroutine "):
		w.t.Errorf("%s: crash or hang: %.2000s", command, text)
	case code != 0 && text == "":
		w.t.Errorf("%s: exit %d with no message", command, code)
	case !utf8.ValidString(text) || !printable.Is(strings.NewReplacer("\n", "", "\t", "", "\ufffd", "").Replace(text)):
		w.t.Errorf("%s: prints control characters", command)
	}
	return code == 0
}

func (w workspace) surviveEveryCommand(sound, data []byte) {
	w.save("sound", sound)
	w.save("in", data)
	var dumped bool
	for _, command := range readingCommands {
		dumped = w.survive(command)
	}
	if dumped {
		w.mustRun(limits() + `grep -qs from-host dump/members.txt || { gocloc asm -dump dump -out again; cmp in again; }`)
	}
}

func TestDamagedFilesThroughEveryCommand(t *testing.T) {
	seeds := slices.Concat(peer.Fixtures(t, "*.bin"), peer.Fixtures(t, "*.ar"), peer.Fixtures(t, "*.ar"), peer.Fixtures(t, "old/*.bin"),
		peer.Fixtures(t, "host/lib*"), peer.Fixtures(t, "host/*.syclbin"), peer.Fixtures(t, "host/*.dll"), peer.Fixtures(t, "host/*.o"))
	runs := 2 * len(seeds)
	if peer.Full() {
		runs = 10_000
	}
	for run := range runs {
		path := seeds[run%len(seeds)]
		t.Run(fmt.Sprint(run, "-", filepath.Base(path)), func(t *testing.T) {
			t.Parallel()
			sound := peer.Read(t, path)
			newWorkspace(t).surviveEveryCommand(sound, specimen.Damage(rand.New(rand.NewPCG(7, uint64(run))), sound))
		})
	}
}

func TestAwkwardNamesThroughEveryCommand(t *testing.T) {
	newWorkspace(t).surviveEveryCommand(peer.Fixture(t, "tiny.pvc.bin"), specimen.Awkward(t))
}
