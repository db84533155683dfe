package asm_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/internal/peer"
)

var record = flag.Bool("record", false, "save a sample of today's dump format, if there is none yet")

// TestReleasedDumpsStillAssemble reads testdata/dumps/format-N.zip, in which each NAME.bin stands beside
// its dump, NAME, as the first release with that format wrote it. Those files never change.
func TestReleasedDumpsStillAssemble(t *testing.T) {
	sample := func(version int) string { return fmt.Sprintf("../testdata/dumps/format-%d.zip", version) }
	if _, err := os.Stat(sample(dump.Version)); *record && errors.Is(err, fs.ErrNotExist) {
		recordSample(t, sample(dump.Version))
	}
	for version := 1; version <= dump.Version; version++ {
		data, dir := peer.Read(t, sample(version)), t.TempDir()
		if err := os.CopyFS(dir, must(zip.NewReader(bytes.NewReader(data), int64(len(data))))); err != nil {
			t.Fatal(err)
		}
		binaries := must(filepath.Glob(filepath.Join(dir, "*.bin")))
		if len(binaries) == 0 {
			t.Errorf("format %d has no samples", version)
		}
		for _, path := range binaries {
			t.Run(filepath.Base(path), func(t *testing.T) { folder{t, strings.TrimSuffix(path, ".bin")}.mustGive(peer.Read(t, path)) })
		}
	}
}

func recordSample(t *testing.T, path string) {
	samples, all := specimens(t), folder{t, t.TempDir()}
	for _, name := range []string{"debug.pvc", "globals.tgllp", "globals.dg2", "globals.ptl"} {
		samples[name] = peer.Fixture(t, name+".bin")
	}
	for name, data := range samples {
		must(disasm.ToFolder(all.path(name), data, disasm.Options{}))
		all.write(name+".bin", string(data))
	}
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	if err := errors.Join(w.AddFS(os.DirFS(all.dir)), w.Close(), os.WriteFile(path, packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
}
