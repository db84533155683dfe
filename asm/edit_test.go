package asm_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/asm"
	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/specimen"
	"github.com/gocloc/gocloc/zebin"
)

// The kernel of globals.pvc.bin that most tests edit.
const (
	globals          = "globals.pvc.bin"
	countCode        = ".text.count.asm"
	countRelocations = ".rel.text.count"
)

func TestOtherEdits(t *testing.T) {
	before := parse(peer.Fixture(t, globals))
	for name, test := range map[string]struct {
		edit  func(folder)
		holds func(parsed) bool
	}{
		"add a section": {
			func(f folder) {
				f.replace("sections.txt", `^\.data\.const,`, ".debug_note, 1\n$0")
				f.write(".debug_note", "hello")
			},
			func(p parsed) bool {
				return string(p.Section(".debug_note").Data) == "hello" && p.Sections[p.symbol("seed").Section].Name == zebin.GlobalData
			},
		},
		"remove a section": {
			func(f folder) { f.replace("sections.txt", `^\.spv,.*\n`, "") },
			func(p parsed) bool { return p.SPIRV() == nil && p.Sections[p.tables[1].Target].Name == ".text.count" },
		},
		"resize sections": {
			func(f folder) {
				f.append(zebin.ConstData, "123")
				f.replace("sections.txt", "size=4000", "size=0x2000")
			},
			func(p parsed) bool {
				return len(p.Section(zebin.ConstData).Data) == 19 && p.Section(zebin.GlobalZeros).Size == 0x2000 && p.Section(zebin.ConstStrings).Offset%8 == 0
			},
		},
		"add a symbol": {
			func(f folder) { f.append(".symtab", "99, second, .data.const, 4, 1, 0, 1 # size=4\n") },
			func(p parsed) bool { s := p.symbol("second"); return s.Value == 4 && s.Size == 4 },
		},
		"rename a symbol": {
			func(f folder) { f.replace(".symtab", "weights", `"w\x2c1"`) },
			func(p parsed) bool { return p.symbols[p.relocations(countRelocations)[0].Symbol].Name == "w,1" },
		},
		"delete a symbol": {
			func(f folder) { f.replace(".symtab", `^2, depth.*\n`, "") },
			func(p parsed) bool { return p.symbols[p.relocations(countRelocations)[0].Symbol].Name == "weights" },
		},
		"add a relocation": {
			func(f folder) { f.append(".rel.data.global", "0, 2, 9\n") },
			func(p parsed) bool { return len(p.relocations(".rel.data.global")) == 2 },
		},
		"add a relocated instruction": {
			func(f folder) {
				f.replace(countCode, `^// @336 _entry\n`, "$0(W) mov (1|M0) r9.0<1>:ud 0:ud // @9000\n")
				f.append(countRelocations, "9000, 2, 11\n")
			},
			func(p parsed) bool {
				return slices.Contains(p.relocations(countRelocations), elfobj.Relocation{Offset: 348, Type: 2, Symbol: 11})
			},
		},
		"duplicate a relocated instruction": {
			func(f folder) { f.replace(countCode, `^.*// @524 .*\n`, "$0$0") },
			func(p parsed) bool {
				r := p.relocations(countRelocations)
				return len(r) == 9 && r[2].Offset == 524 && r[3].Offset == 540 && r[2].Symbol == r[3].Symbol && r[4].Offset == 572
			},
		},
		"delete a relocated instruction and its row": {
			func(f folder) {
				f.replace(countCode, `^.*// @524 .*\n`, "")
				f.replace(countRelocations, `^524,.*\n`, "")
			},
			func(p parsed) bool { return p.relocations(countRelocations)[0].Offset == 540 },
		},
		"move a relocated instruction": {
			func(f folder) { f.replace(countCode, `^(.*// @524 .*\n)(.*\n)`, "$2$1") },
			func(p parsed) bool { return p.relocations(countRelocations)[0].Offset == 540 },
		},
		"insert before all else": {
			func(f folder) { f.write(countCode, "nop\n"+f.read(countCode)) },
			func(p parsed) bool {
				return p.symbol("count").Value == 0 && p.symbol("_entry").Value == 400 && bytes.Contains(p.ZeInfo(), []byte("data_load: 320\n"))
			},
		},
		"insert under a function's label": {
			func(f folder) { f.replace(countCode, `^L1440:\n`, "${0}nop\n") },
			func(p parsed) bool {
				return p.symbol("depth").Value == 1440 && p.symbol("depth").Size == 1064 && p.symbol("count").Size == 1440
			},
		},
		"change .ze_info": {
			func(f folder) { f.replace(".ze_info", `grf_count: +128`, "grf_count: 256") },
			func(p parsed) bool {
				return bytes.Contains(p.ZeInfo(), []byte("grf_count: 256\n")) && bytes.Equal(p.Kernels()[0].Code, before.Kernels()[0].Code)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := dumpOf(t, globals)
			test.edit(f)
			data := f.assemble().Data
			if !test.holds(parse(data)) {
				t.Error("the binary does not show the edit")
			}
			t.Run("loads", func(t *testing.T) { mustLoad(t, "pvc", data) })
		})
	}
}

func TestAddendInDataFollows(t *testing.T) {
	data := specimen.Edit(t, globals, func(f *elfobj.File, _ *[]elfobj.Symbol) {
		const count, depth = 3, 1440 // the kernel's symbol, and the offset of its function
		f.Section(zebin.GlobalData).Data = binary.LittleEndian.AppendUint64(make([]byte, 8), depth)
		if err := elfenc.SetRelocations(f.Class, f.Section(".rel.data.global"), []elfobj.Relocation{{Offset: 8, Type: 1, Symbol: count}}); err != nil {
			t.Fatal(err)
		}
	})
	f := dumpWith(t, data, disasm.Options{})
	f.replace(countCode, `^// @336 _entry\n`, "${0}nop\n")
	if got := binary.LittleEndian.Uint64(parse(f.assemble().Data).Section(zebin.GlobalData).Data[8:]); got != 1456 {
		t.Errorf("the stored addend is %d, want 1456", got)
	}
}

func TestSharedBytesSurviveAnEdit(t *testing.T) {
	data := specimen.NGEN(t)
	f := dumpWith(t, data, disasm.Options{})
	f.replace(".symtab", "_entry", "start")
	f.replace(".text.scale.asm", `^L0:\n`, "${0}nop\n")
	after := parse(f.assemble().Data)
	if after.symbol("start").Value != 320 || !bytes.Equal(after.Section(".debug_str").Data, parse(data).Section(".debug_str").Data) {
		t.Errorf("the symbols are %+v, and .debug_str is %q", after.symbols, after.Section(".debug_str").Data)
	}
}

func TestWhatCannotFollowIsSaidOnce(t *testing.T) {
	gtpin := specimen.Edit(t, globals, func(f *elfobj.File, _ *[]elfobj.Symbol) {
		f.Add(elfobj.Section{Name: ".gtpin_info.count", Type: zebin.SectionGTPin, Data: []byte{1}})
	})
	for _, test := range []struct {
		data          []byte
		insert, wants string
	}{
		{peer.Fixture(t, "debug.pvc.bin"), "nop", "DWARF"},
		{gtpin, "nop", "GTPin"},
		{peer.Fixture(t, globals), "nop", "SWSB"},
		{peer.Fixture(t, globals), "nop", "-strip-ir"},
		{peer.Fixture(t, "globals.tgllp.bin"), "(W) add (1|M0) r9.0<1>:ud ip<0;1,0>:ud 0x40:ud", "reads ip"},
		{peer.Fixture(t, "globals.bmg.bin"), "sync.nop null {Compacted}", "64-byte line"},
	} {
		t.Run(test.wants, func(t *testing.T) {
			f := dumpWith(t, test.data, disasm.Options{})
			f.append(countCode, "// only a comment\n")
			f.mustGive(test.data)
			for _, file := range []string{countCode, ".text.report.asm"} {
				f.replace(file, `^// @\d+ _entry\n`, "${0}"+test.insert+"\n")
			}
			if warnings := strings.Join(f.assemble().Warnings, "\n"); strings.Count(warnings, test.wants) != 1 {
				t.Errorf("the warnings are:\n%s", warnings)
			}
		})
	}
}

func TestStripIR(t *testing.T) {
	f := dumpOf(t, globals)
	f.replace(countCode, `^// @336 _entry\n`, "${0}nop\n")
	result := must(asm.FromFolder(f.dir, asm.Options{StripIR: true}))
	if parse(result.Data).SPIRV() != nil || strings.Contains(strings.Join(result.Warnings, ""), "SPIR-V") {
		t.Errorf("SPIR-V is still there, or spoken of: %q", result.Warnings)
	}
	archive := must(asm.FromFolder(dumpOf(t, "tiny-ir.fat.ar").dir, asm.Options{StripIR: true}))
	if members := must(fatbin.Parse(archive.Data)).Files(); len(members) != 2 {
		t.Errorf("the archive has %d members, want its two zebins", len(members))
	}
}

func TestEditInsideAnArchive(t *testing.T) {
	f := dumpOf(t, "tiny-ir.fat.ar")
	f.replace("64.12.60.7/.text.scale.asm", `^L0:\n`, "${0}nop\n")
	f.append("64.12.60.7/.misc.buildOptions", " ")
	result := f.assemble()
	for _, member := range must(fatbin.Parse(result.Data)).Files() {
		if member.Offset%8 != 0 {
			t.Errorf("%s starts at %d", member.Name, member.Offset)
		}
	}
	if !strings.Contains(strings.Join(result.Warnings, ""), fatbin.GenericIR) {
		t.Errorf("the warnings are %q", result.Warnings)
	}
	mustLoad(t, "pvc", result.Data)
	mustLoad(t, "bmg", result.Data)
}

func TestDamagedTableIsKeptAndFreezesTheCode(t *testing.T) {
	data := specimen.Edit(t, globals, func(f *elfobj.File, _ *[]elfobj.Symbol) {
		table := f.SectionOfType(elf.SHT_REL)
		table.Data = table.Data[:5]
	})
	warnings := must(disasm.ToFolder(t.TempDir(), data, disasm.Options{}))
	if len(warnings) != 1 || !strings.Contains(warnings[0], ".rel.data.global is kept as raw bytes") {
		t.Errorf("the warnings are %q", warnings)
	}
	f := dumpWith(t, data, disasm.Options{})
	f.mustGive(data)
	f.replace(countCode, `^L0:\n`, "${0}nop\n")
	f.replace("sections.txt", `^\.spv,.*\n`, "")
	f.mustFail(`.text.count.asm: .*kept as raw bytes`, `sections.txt:2: sections cannot be added or removed`)
}

func TestEditThatTheDriverWouldRefuseIsSaid(t *testing.T) {
	f := dumpOf(t, globals)
	f.append("sections.txt", ".comment, 1\n")
	f.write(".comment", "mine")
	if warnings := f.assemble().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], ".comment") {
		t.Errorf("the warnings are %q", warnings)
	}
}
