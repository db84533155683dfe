package asm_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/asm"
	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

// folder is a dump under test.
type folder struct {
	tb  testing.TB
	dir string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func dumpWith(tb testing.TB, data []byte, options disasm.Options) folder {
	tb.Helper()
	f := folder{tb, filepath.Join(tb.TempDir(), "dump")}
	if _, err := disasm.ToFolder(f.dir, data, options); err != nil {
		tb.Fatal(err)
	}
	return f
}

func dumpOf(tb testing.TB, fixture string) folder {
	tb.Helper()
	return dumpWith(tb, peer.Fixture(tb, fixture), disasm.Options{})
}

func (f folder) path(file string) string { return filepath.Join(f.dir, file) }

func (f folder) read(file string) string { return string(peer.Read(f.tb, f.path(file))) }

func (f folder) write(file, text string) {
	f.tb.Helper()
	if err := os.WriteFile(f.path(file), []byte(text), 0o600); err != nil {
		f.tb.Fatal(err)
	}
}

func (f folder) append(file, text string) { f.write(file, f.read(file)+text) }

func (f folder) remove(file string) {
	f.tb.Helper()
	if err := os.Remove(f.path(file)); err != nil {
		f.tb.Fatal(err)
	}
}

// replace changes the first match of a pattern in which ^ and $ match at each line.
func (f folder) replace(file, pattern, template string) {
	f.tb.Helper()
	text, re := f.read(file), regexp.MustCompile("(?m)"+pattern)
	match := re.FindStringSubmatchIndex(text)
	if match == nil {
		f.tb.Fatalf("%s has no match for %s", file, pattern)
	}
	f.write(file, text[:match[0]]+string(re.ExpandString(nil, template, text, match))+text[match[1]:])
}

func (f folder) assemble() *asm.Result {
	f.tb.Helper()
	result, err := asm.FromFolder(f.dir, asm.Options{})
	if err != nil {
		f.tb.Fatal(err)
	}
	return result
}

func (f folder) mustGive(want []byte) {
	f.tb.Helper()
	if result := f.assemble(); !bytes.Equal(result.Data, want) || len(result.Warnings) > 0 {
		f.tb.Fatalf("the dump gives other bytes (%d for %d), or warnings: %q", len(result.Data), len(want), result.Warnings)
	}
}

// mustFail checks that the error has a line for each pattern.
func (f folder) mustFail(patterns ...string) {
	f.tb.Helper()
	_, err := asm.FromFolder(f.dir, asm.Options{})
	if err == nil {
		f.tb.Fatalf("the dump assembles; want %q", patterns)
	}
	text := strings.ReplaceAll(err.Error(), f.dir+string(filepath.Separator), "")
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(text) {
			f.tb.Errorf("no line matches %s in:\n%s", pattern, text)
		}
	}
}

// parsed is a zebin with its tables.
type parsed struct {
	*zebin.File
	symbols []elfobj.Symbol
	tables  []zebin.RelocationTable
}

func parse(data []byte) parsed {
	f := must(zebin.Open(data))
	return parsed{f, must(f.Symbols()), must(f.Relocations())}
}

func (p parsed) symbol(name string) elfobj.Symbol {
	for _, s := range p.symbols {
		if s.Name == name {
			return s
		}
	}
	return elfobj.Symbol{}
}

func (p parsed) relocations(table string) []elfobj.Relocation {
	for _, t := range p.tables {
		if p.Sections[t.Section].Name == table {
			return t.Entries
		}
	}
	return nil
}

func mustLoad(tb testing.TB, device string, data []byte) {
	tb.Helper()
	if loading := peer.Load(tb, device, peer.TempFile(tb, "built.bin", data)); loading.Outcome != "native" {
		tb.Errorf("the driver says: %s", loading.Line)
	}
}

// deviceOf takes the device from a name such as "tiny.pvc.bin".
func deviceOf(path string) string { return filepath.Ext(strings.TrimSuffix(path, ".bin"))[1:] }
