package asm_test

import (
	"bytes"
	"debug/elf"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/asm"
	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/specimen"
	"github.com/gocloc/gocloc/zebin"
)

func fixtures(tb testing.TB) []string {
	return slices.Concat(peer.Fixtures(tb, "*.bin"), peer.Fixtures(tb, "*.ar"), peer.Fixtures(tb, "old/*.bin"))
}

func roundTripFiles(t *testing.T, paths []string) {
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data := peer.Read(t, path)
			dumpWith(t, data, disasm.Options{}).mustGive(data)
			dumpWith(t, data, disasm.Options{RawCode: true}).mustGive(data)
		})
	}
}

func TestFixturesRoundTrip(t *testing.T) { roundTripFiles(t, fixtures(t)) }

func TestCorpusRoundTrips(t *testing.T) {
	roundTripFiles(t, slices.Concat(peer.Corpus(t, "*.bin"), peer.Corpus(t, "*.ar")))
}

// roundTripImages dumps a host file, and assembles the folder of each image.
func roundTripImages(t *testing.T, path string) (count int) {
	data := peer.Read(t, path)
	host := dumpWith(t, data, disasm.Options{})
	host.mustFail(`.*holds the images of a host file`)
	for image, err := range input.Images(data) {
		if err != nil {
			t.Fatal(err)
		}
		if image.Kind == input.Zebin || image.Kind == input.FatBinary {
			folder{t, host.path(image.Place)}.mustGive(image.Data)
			count++
		}
	}
	return count
}

func TestHostImagesRoundTrip(t *testing.T) {
	for _, path := range peer.Fixtures(t, "host/lib*") {
		if roundTripImages(t, path) == 0 {
			t.Errorf("%s: no image", path)
		}
	}
}

func TestDriversZebinsRoundTrip(t *testing.T) {
	if count := roundTripImages(t, peer.DriverLibrary(t)); count < 1000 {
		t.Errorf("only %d zebins were found", count)
	}
}

func TestDebugZebinRoundTrips(t *testing.T) {
	path := filepath.Join(t.TempDir(), "debug.elf")
	t.Setenv("DEBUG_ELF", path)
	peer.LoadOpenCL(t, "pvc", peer.Fixtures(t, "debug.pvc.bin")[0])
	data := peer.Read(t, path)
	f := dumpWith(t, data, disasm.Options{})
	f.mustGive(data)

	f.replace(".text.count.asm", `^L0:\n`, "L0:\nnop\n")
	f.mustFail(`.text.count.asm: .*linked at fixed addresses`)
}

func oddArchive(tb testing.TB) []byte {
	zebin := peer.Fixture(tb, "tiny.pvc.bin")
	recipe := fatbin.Recipe{Trailer: []byte("cut"), Entries: []fatbin.Entry{
		{Name: "64.pvc", Data: zebin}, {Name: "64.pvc", Data: zebin[:100]}, {Name: "a name with, more than 15 bytes", Data: zebin},
		{Name: "..", Data: []byte("odd"), Pad: []byte("\n")}, {Name: "members.txt"}, {Name: "nested", Data: peer.Fixture(tb, "tiny-ir.fat.ar")},
	}}
	return must(recipe.Bytes())
}

func specimens(tb testing.TB) map[string][]byte {
	return map[string][]byte{
		"nGEN":          specimen.NGEN(tb),
		"awkward names": specimen.Awkward(tb),
		"before 2021":   specimen.Before2021(tb),
		"odd archive":   oddArchive(tb),
		"long gaps": specimen.Edit(tb, "elf32.tgllp.bin", func(f *elfobj.File, _ *[]elfobj.Symbol) {
			f.Trailer, f.Sections[1].Place.Gap = bytes.Repeat([]byte("end"), 999), bytes.Repeat([]byte("gap"), 99)
		}),
		"linked": specimen.Edit(tb, "globals.cri.bin", func(f *elfobj.File, _ *[]elfobj.Symbol) {
			f.Type, f.Segments = elf.ET_EXEC, []elfobj.Segment{{Type: elf.PT_LOAD, Addr: 1 << 40, Section: 1}, {Type: elf.PT_NOTE, Offset: 3, FileSize: 4}}
		}),
		"raw table and bits": specimen.Edit(tb, "globals.bmg.bin", func(f *elfobj.File, _ *[]elfobj.Symbol) {
			f.SectionOfType(elf.SHT_REL).Data = []byte("short")
			f.Sections[1].Data = append(peer.Fixture(tb, "tiny.spv")[:512], f.Sections[1].Data[512:]...)
		}),
		"relocated symbol table": specimen.Edit(tb, "tiny.pvc.bin", func(f *elfobj.File, _ *[]elfobj.Symbol) {
			table := f.SectionOfType(elf.SHT_REL)
			table.Info, table.Data = table.Link, make([]byte, table.EntrySize)
		}),
		"two relocation types at one offset": specimen.Edit(tb, "tiny.pvc.bin", func(f *elfobj.File, _ *[]elfobj.Symbol) {
			twins := []elfobj.Relocation{{Offset: 76, Type: uint32(zebin.RelocAddressLow), Symbol: 1}, {Offset: 76, Symbol: 1}}
			if err := elfenc.SetRelocations(f.Class, f.SectionOfType(elf.SHT_REL), twins); err != nil {
				tb.Fatal(err)
			}
		}),
		"name inside another": specimen.Edit(tb, "tiny.pvc.bin", func(f *elfobj.File, symbols *[]elfobj.Symbol) {
			(*symbols)[2].NameOffset = f.Section(".text.scale").NameOffset + uint32(len(zebin.TextPrefix))
		}),
		"own string table": specimen.Edit(tb, "calls.pvc.bin", func(f *elfobj.File, _ *[]elfobj.Symbol) {
			index := f.Add(elfobj.Section{Name: ".symbol_names", Type: elf.SHT_STRTAB})
			f.SectionOfType(elf.SHT_SYMTAB).Link = uint32(index)
		}),
	}
}

func TestSpecimensRoundTrip(t *testing.T) {
	for name, data := range specimens(t) {
		t.Run(name, func(t *testing.T) { dumpWith(t, data, disasm.Options{}).mustGive(data) })
	}
}

func TestExtendedNumberingRoundTrips(t *testing.T) {
	const count = 66_000
	data := specimen.ManySections(t, count)
	if f := must(elf.NewFile(bytes.NewReader(data))); len(f.Sections) < count || f.Section(".misc.65999") == nil {
		t.Fatal("package debug/elf does not find the sections")
	}
	dumpWith(t, data, disasm.Options{}).mustGive(data)
}

func TestNamesBecomeSafeFiles(t *testing.T) {
	f := dumpWith(t, specimen.Awkward(t), disasm.Options{})
	if beside := must(os.ReadDir(filepath.Dir(f.dir))); len(beside) != 1 {
		t.Errorf("files were written beside the folder: %v", beside)
	}
	seen := map[string]bool{}
	for _, entry := range must(os.ReadDir(f.dir)) {
		name := strings.ToLower(entry.Name())
		isOdd := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`<>:"\|?*,`, r) }
		if seen[name] || entry.Type() != 0 || strings.ContainsFunc(name, isOdd) || strings.HasSuffix(name, ".") {
			t.Errorf("%q is not safe on every system", entry.Name())
		}
		seen[name] = true
		if text := f.read(entry.Name()); strings.HasSuffix(name, ".asm") || name == "sections.txt" || name == ".symtab" {
			if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }) {
				t.Errorf("%q holds a control character", entry.Name())
			}
		}
	}
}

func TestDeviceThatOverridesTheNotesIsRemembered(t *testing.T) {
	data := peer.Fixture(t, "globals.pvc.bin")
	dumpWith(t, data, disasm.Options{Device: &must(device.Parse("dg2"))[0]}).mustGive(data)
}

// roundTripIfAccepted reports whether disasm accepts data.
func roundTripIfAccepted(t *testing.T, data []byte) bool {
	dir := filepath.Join(t.TempDir(), "dump")
	defer os.RemoveAll(dir)
	if _, err := disasm.ToFolder(dir, data, disasm.Options{}); err != nil {
		if _, err := os.Stat(dir); err == nil {
			t.Fatal("a refused input left a folder")
		}
		return false
	}
	if input.KindOf(data) == input.Host || input.KindOf(data) == input.Unknown {
		return false
	}
	folder{t, dir}.mustGive(data)
	return true
}

func TestDamagedFilesRoundTripOrAreRefused(t *testing.T) {
	seeds := [][]byte{specimen.NGEN(t), oddArchive(t)}
	for _, path := range fixtures(t) {
		seeds = append(seeds, peer.Read(t, path))
	}
	runs, accepted := 1500, 0
	if peer.Full() {
		runs = 30_000
	}
	for run := range runs {
		random := rand.New(rand.NewPCG(1, uint64(run)))
		data := specimen.Damage(random, seeds[run%len(seeds)])
		if !t.Run("", func(t *testing.T) {
			if roundTripIfAccepted(t, data) {
				accepted++
			}
		}) {
			t.Fatalf("run %d failed", run)
		}
	}
	if accepted < runs/3 {
		t.Errorf("only %d of %d were accepted", accepted, runs)
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, name := range []string{"tiny.pvc.bin", "elf32.tgllp.bin", "tiny.cri.bin", "tiny-ir.fat.ar"} {
		f.Add(peer.Fixture(f, name))
	}
	f.Add(specimen.NGEN(f))
	f.Fuzz(func(t *testing.T, data []byte) { roundTripIfAccepted(t, data) })
}

// FuzzTables gives one file of a dump any content. What then assembles must be a file that round-trips.
func FuzzTables(f *testing.F) {
	base := dumpOf(f, "calls.pvc.bin")
	files := []string{"sections.txt", ".symtab", ".rel.text.gather", ".text.Intel_Symbol_Table_Void_Program.asm", ".ze_info"}
	for i, file := range files {
		f.Add(uint8(i), base.read(file))
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		edited := folder{t, filepath.Join(t.TempDir(), "dump")}
		if err := os.CopyFS(edited.dir, os.DirFS(base.dir)); err != nil {
			t.Fatal(err)
		}
		edited.write(files[int(which)%len(files)], text)
		if result, err := asm.FromFolder(edited.dir, asm.Options{}); err == nil {
			roundTripIfAccepted(t, result.Data)
		}
	})
}
