package disasm_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/output"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/specimen"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func dumpTo(tb testing.TB, dir string, data []byte, options disasm.Options) []string {
	tb.Helper()
	warnings, err := disasm.ToFolder(dir, data, options)
	check(tb, err)
	return warnings
}

// tree returns the content of every file under dir, and "" for each folder.
func tree(tb testing.TB, dir string) map[string]string {
	tb.Helper()
	files := map[string]string{}
	check(tb, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if files[name] = ""; err == nil && !entry.IsDir() {
			files[name] = string(peer.Read(tb, filepath.Join(dir, name)))
		}
		return err
	}))
	return files
}

func TestDumpingOverAnEarlierDump(t *testing.T) {
	type input struct {
		data    []byte
		options disasm.Options
	}
	inputs := []input{
		{peer.Fixture(t, "globals.pvc.bin"), disasm.Options{}},
		{peer.Fixture(t, "globals.pvc.bin"), disasm.Options{RawCode: true}},
		{peer.Fixture(t, "debug.pvc.bin"), disasm.Options{Plain: true}},
		{specimen.Awkward(t), disasm.Options{}},
		{peer.Fixture(t, "tiny.fat.ar"), disasm.Options{}},
		{peer.Fixture(t, "tiny-ir.fat.ar"), disasm.Options{}},
		{peer.Fixture(t, "host/libmulti.so"), disasm.Options{}},
	}
	withOwnFiles := func() string {
		dir := t.TempDir()
		check(t, os.Mkdir(filepath.Join(dir, "64.bmg"), 0o700))
		for _, name := range []string{"notes.txt", ".text.count.asm.orig", ".text.other.asm", "64.bmg/notes.txt"} {
			check(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		}
		return dir
	}
	for i, later := range inputs {
		fresh := withOwnFiles()
		dumpTo(t, fresh, later.data, later.options)
		want := tree(t, fresh)
		if want["notes.txt"] != "mine" || want["64.bmg/notes.txt"] != "mine" {
			t.Errorf("dump %d touched a file of the user's", i)
		}
		for j, earlier := range inputs {
			dir := withOwnFiles()
			dumpTo(t, dir, earlier.data, earlier.options)
			dumpTo(t, dir, later.data, later.options)
			if !reflect.DeepEqual(tree(t, dir), want) {
				t.Errorf("dump %d over dump %d differs from a fresh one", i, j)
			}
		}
	}
}

func TestFolderInTheWayLeavesTheEarlierDump(t *testing.T) {
	dir := t.TempDir()
	dumpTo(t, dir, peer.Fixture(t, "tiny.pvc.bin"), disasm.Options{})
	check(t, os.Mkdir(filepath.Join(dir, ".data.global"), 0o700))
	before := tree(t, dir)
	if _, err := disasm.ToFolder(dir, peer.Fixture(t, "globals.pvc.bin"), disasm.Options{}); !errors.Is(err, output.ErrUnwritable) {
		t.Errorf("got %v", err)
	}
	if !reflect.DeepEqual(tree(t, dir), before) {
		t.Error("the folder changed")
	}
}

func TestOutputDoesNotDependOnThreads(t *testing.T) {
	trees := make([]map[string]string, 2)
	for i, threads := range []int{1, 8} {
		dir, usual := t.TempDir(), runtime.GOMAXPROCS(threads)
		dumpTo(t, dir, specimen.Awkward(t), disasm.Options{})
		runtime.GOMAXPROCS(usual)
		trees[i] = tree(t, dir)
	}
	if !reflect.DeepEqual(trees[0], trees[1]) {
		t.Error("the dumps differ")
	}
}

func TestRefusals(t *testing.T) {
	for name, test := range map[string]struct {
		data []byte
		want error
	}{
		"wrapped patch tokens": {peer.Fixture(t, "old/patchtokens.elf"), disasm.ErrPatchToken},
		"bare patch tokens":    {[]byte("CTNI and more"), disasm.ErrPatchToken},
		"SPIR-V":               {peer.Fixture(t, "tiny.spv"), disasm.ErrUnsupported},
		"only bitcode":         {peer.Fixture(t, "host/vadd.o"), disasm.ErrUnsupported},
		"cut short":            {peer.Fixture(t, "tiny.pvc.bin")[:500], elfdec.ErrDamaged},
		"empty":                {nil, input.ErrNoImage},
	} {
		if _, err := disasm.ToFolder(filepath.Join(t.TempDir(), "dump"), test.data, disasm.Options{}); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCodeOlderThanXeStaysRaw(t *testing.T) {
	dir := t.TempDir()
	warnings := dumpTo(t, dir, peer.Fixture(t, "old/globals.skl.bin"), disasm.Options{})
	if len(warnings) != 1 || !strings.Contains(warnings[0], "older than Xe") || tree(t, dir)[".text.count"] == "" {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestDeepArchivesStopBeingOpened(t *testing.T) {
	data := peer.Fixture(t, "tiny.pvc.bin")
	for range 4 * fatbin.MaxNesting {
		var err error
		data, err = (&fatbin.Recipe{Entries: []fatbin.Entry{{Name: "64.pvc", Data: data}}}).Bytes()
		check(t, err)
	}
	if warnings := dumpTo(t, t.TempDir(), data, disasm.Options{}); len(warnings) != 1 || !strings.Contains(warnings[0], "nested more than") {
		t.Errorf("the warnings are %q", warnings)
	}
}
