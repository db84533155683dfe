package asm_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/internal/peer"
)

func oclocDump(tb testing.TB, path string) folder {
	tb.Helper()
	f := folder{tb, filepath.Join(tb.TempDir(), "dump")}
	if result := peer.Run(tb, "ocloc", "disasm", "-file", path, "-dump", f.dir); result.Code != 0 {
		tb.Fatal(result.Stdout)
	}
	return f
}

// forEachCompiled runs check on the fixtures, and in a full run on the corpus too.
func forEachCompiled(t *testing.T, check func(t *testing.T, path string, original parsed)) {
	paths := peer.Fixtures(t, "*.bin")
	if peer.Full() {
		paths = append(paths, peer.Corpus(t, "*.bin")...)
	}
	for _, path := range paths {
		if strings.HasPrefix(filepath.Base(path), "grf512") { // IGA cannot read or write this code
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			check(t, path, parse(peer.Read(t, path)))
		})
	}
}

func loadsAsWell(t *testing.T, path string, rebuilt []byte) {
	if peer.Load(t, deviceOf(path), path).Outcome == "native" { // the simulation cannot load all
		mustLoad(t, deviceOf(path), rebuilt)
	}
}

func TestPlainDumpIsOclocs(t *testing.T) {
	forEachCompiled(t, func(t *testing.T, path string, _ parsed) {
		theirs, ours := oclocDump(t, path), dumpWith(t, peer.Read(t, path), disasm.Options{Plain: true})
		entries := must(os.ReadDir(theirs.dir))
		if count := len(must(os.ReadDir(ours.dir))); count != len(entries) {
			t.Errorf("%d files, want %d", count, len(entries))
		}
		for _, entry := range entries {
			if ours.read(entry.Name()) != theirs.read(entry.Name()) {
				t.Errorf("%s differs", entry.Name())
			}
		}
	})
}

func TestOclocAssemblesOurFolders(t *testing.T) {
	forEachCompiled(t, func(t *testing.T, path string, original parsed) {
		f := dumpWith(t, peer.Read(t, path), disasm.Options{})
		if result := peer.Run(t, "ocloc", "asm", "-dump", f.dir, "-file", "out.bin"); result.Code != 0 {
			t.Fatal(result.Stdout)
		}
		data := []byte(f.read("out.bin"))
		for i, s := range parse(data).Sections[:original.NamesIndex] {
			// IGA drops the odd half of a zero tail, and ocloc the sizes of symbols.
			want := original.Sections[i].Data
			if s.Type != elf.SHT_SYMTAB && !bytes.Equal(bytes.TrimRight(s.Data, "\x00"), bytes.TrimRight(want, "\x00")) {
				t.Errorf("%s differs", s.Name)
			}
		}
		dumpWith(t, data, disasm.Options{}).mustGive(data)
		if original.SectionOfType(elf.SHT_NOBITS) == nil {
			loadsAsWell(t, path, data)
		}
	})
}

func TestWeAssembleOclocsFolders(t *testing.T) {
	forEachCompiled(t, func(t *testing.T, path string, original parsed) {
		f := oclocDump(t, path)
		for _, s := range original.Sections {
			if !s.HasData() {
				f.mustFail(`sections.txt:\d+: ` + s.Name + ` is a NOBITS section`)
				f.replace("sections.txt", "^"+s.Name+", 8", fmt.Sprintf("$0 # size=%d", s.Size))
			}
		}
		data := f.assemble().Data
		rebuilt := parse(data)
		if rebuilt.SectionsOffset = original.SectionsOffset; rebuilt.Header != original.Header {
			t.Errorf("the header is %+v, want %+v", rebuilt.Header, original.Header)
		}
		for i, want := range original.Sections {
			got := rebuilt.Sections[i]
			if got.Name != want.Name || got.Flags != want.Flags || got.Link != want.Link || got.Info != want.Info || got.Align != want.Align ||
				got.Type != elf.SHT_SYMTAB && got.Type != elf.SHT_STRTAB && (got.Size != want.Size || !slices.Equal(got.Data, want.Data)) {
				t.Errorf("%s differs", want.Name)
			}
		}
		loadsAsWell(t, path, data)
	})
}

func TestEditsInAFolderWithNoAnchors(t *testing.T) {
	plain := func(t *testing.T) folder {
		return dumpWith(t, peer.Fixture(t, "calls.pvc.bin"), disasm.Options{Plain: true})
	}
	const code = ".text.gather.asm"
	for count := 1; count <= 4; count++ {
		f := plain(t)
		f.replace(code, `^L0:\n`, "${0}"+strings.Repeat("nop\n", count))
		f.mustFail(`.rel.text.gather:2: the relocation at 76 `)
	}

	f := plain(t)
	f.replace(code, `^L\d+:\n +illegal`, "nop\n$0")
	if warnings := strings.Join(f.assemble().Warnings, "\n"); !strings.Contains(warnings, "has no anchors") {
		t.Errorf("the warnings are %q", warnings)
	}

	// Rows that were moved by hand are taken as they stand.
	f = plain(t)
	f.replace(code, `^.*0x6E10CA2E`, "nop\n$0")
	f.replace(".rel.text.gather", `^1756(.*\n)1788`, "1772${1}1804")
	if got := parse(f.assemble().Data).relocations(".rel.text.gather"); got[2].Offset != 1772 {
		t.Errorf("the relocations are %v", got)
	}
}
