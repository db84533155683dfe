// Package specimen builds, for tests, the sound but unusual zebins that no compiler here makes.
// Each starts from a committed fixture.
package specimen

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

// Edit returns a fixture after change has worked on its model and its symbols.
func Edit(tb testing.TB, fixture string, change func(f *elfobj.File, symbols *[]elfobj.Symbol)) []byte {
	tb.Helper()
	f, err := zebin.Open(peer.Fixture(tb, fixture))
	check(tb, err)
	symbols, err := f.Symbols()
	check(tb, err)
	change(f.File, &symbols)
	check(tb, elfenc.SetSymbols(f.File, f.SectionOfType(elf.SHT_SYMTAB), symbols))
	data, err := elfenc.Encode(f.File)
	check(tb, err)
	return data
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// awkwardNames are names that are no safe file names, table cells or terminal output.
var awkwardNames = []string{
	"k", "k", "K", "k.asm", "a/b", "../../escape", "a,b", "a\nb, 1", "a\r", " padded ", "dot.", "a\\b:c*", "a # size=1",
	"\x1b[2J\x07", "\xff\xfe", "é", "quote\"", "x @5 // @align 4096", strings.Repeat("long", 80), strings.Repeat("n", 246),
}

// Awkward returns a zebin with a kernel, a relocation table and a symbol for each of awkwardNames,
// and sections named like the files and words of a dump.
func Awkward(tb testing.TB) []byte {
	tb.Helper()
	return Edit(tb, "tiny.pvc.bin", func(f *elfobj.File, symbols *[]elfobj.Symbol) {
		code, table := *f.Section(".text.scale"), *f.Section(".rel.text.scale")
		for _, name := range awkwardNames {
			code.Name, table.Name, table.Place = zebin.TextPrefix+name, ".rel.text."+name, elfobj.Placement{}
			table.Info = uint32(f.Add(code))
			f.Add(table)
			*symbols = append(*symbols, elfobj.Symbol{Name: name, Section: elf.SectionIndex(table.Info), Value: 64, Size: 32, Type: elf.STT_FUNC})
		}
		for i, name := range []string{"", ".", "..", "/etc/passwd", "sections.txt", "MEMBERS.TXT", "UNDEF", "ABS", "7", "nul.txt", "#x", ".strtab", ".gocloc-partial"} {
			index := f.Add(elfobj.Section{Name: name, Type: zebin.SectionMisc, Data: []byte{byte(i)}})
			*symbols = append(*symbols, elfobj.Symbol{Name: name, Section: elf.SectionIndex(index)})
		}
		for _, index := range []elf.SectionIndex{elf.SHN_ABS, elf.SHN_COMMON, elf.SHN_LOPROC, 9999} {
			*symbols = append(*symbols, elfobj.Symbol{Name: "special", Section: index, Value: 5, Binding: elf.STB_GLOBAL})
		}
	})
}

// ManySections returns a zebin with count more sections.
func ManySections(tb testing.TB, count int) []byte {
	tb.Helper()
	return Edit(tb, "tiny.pvc.bin", func(f *elfobj.File, _ *[]elfobj.Symbol) {
		for i := range count {
			f.Add(elfobj.Section{Name: fmt.Sprintf(".misc.%d", i), Type: zebin.SectionMisc, Data: []byte{byte(i)}})
		}
	})
}

// Before2021 returns a zebin that names its device in the header, as compilers did until August 2021.
func Before2021(tb testing.TB) []byte {
	tb.Helper()
	return Edit(tb, "tiny.tgllp.bin", func(f *elfobj.File, _ *[]elfobj.Symbol) {
		f.Type, f.Machine = zebin.TypeExecutable, elf.Machine(zebin.FromELF(f).Target.ProductFamily)
		f.Section(zebin.CompatNotes).Data = nil
	})
}

// NGEN returns a zebin shaped as oneDNN's generator writes them: headers first, sections out of order
// and less aligned than they claim, one table for all names at index 1 with shared suffixes, and a
// .debug_str over the same bytes. It is laid out here by hand, so that it does not rest on elfenc.
func NGEN(tb testing.TB) []byte {
	tb.Helper()
	source, err := elfdec.Decode(peer.Fixture(tb, "tiny.pvc.bin"))
	check(tb, err)
	const names = "\x00.shstrtab\x00.ze_info\x00.rel.text.scale\x00.symtab\x00.note.intelgt.compat\x00.debug_str\x00_entry\x00"
	at := func(name string) uint32 { return uint32(strings.Index(names, name+"\x00")) }
	code := source.Section(".text.scale").Data
	zeInfo := strings.NewReplacer("---\n", "", "...\n", "    \n", "'1.73'", "1.8 ", "scale\n", "\"scale\" \n").Replace(string(source.Section(zebin.ZeInfoName).Data))
	note := pack(tb, [3]uint32{8, 4, uint32(zebin.NoteCore)}, []byte("IntelGT\x00"), zebin.FromELF(source).Target.Core)
	symbols := pack(tb, []elf.Sym64{
		{},
		{Name: at("scale"), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: 3, Size: uint64(len(code))},
		{Name: at("_entry"), Shndx: 3, Value: 256},
	})

	headers := []elf.Section64{
		{},
		{Name: at(".shstrtab"), Type: uint32(elf.SHT_STRTAB)},
		{Name: at(".ze_info"), Type: uint32(zebin.SectionZeInfo)},
		{Name: at(".text.scale"), Type: uint32(elf.SHT_PROGBITS)},
		{Name: at(".note.intelgt.compat"), Type: uint32(elf.SHT_NOTE)},
		{Name: at(".symtab"), Type: uint32(elf.SHT_SYMTAB), Link: 1, Info: 2, Entsize: elf.Sym64Size},
		{Name: at(".debug_str"), Type: uint32(elf.SHT_PROGBITS)},
	}
	var body []byte
	for _, piece := range []struct {
		index int
		data  []byte
	}{{4, note}, {5, symbols}, {1, []byte(names)}, {2, []byte(zeInfo)}, {3, code}} {
		h := &headers[piece.index]
		h.Off, h.Size, h.Addralign = uint64(64+64*len(headers)+len(body)), uint64(len(piece.data)), 16
		body = append(body, piece.data...)
	}
	headers[6].Off, headers[6].Size = headers[1].Off, headers[1].Size
	return pack(tb, elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_REL), Machine: uint16(zebin.Machine), Version: 1,
		Shoff: 64, Ehsize: 64, Shentsize: 64, Shnum: uint16(len(headers)), Shstrndx: 1,
	}, headers, body)
}

func pack(tb testing.TB, values ...any) []byte {
	tb.Helper()
	var out bytes.Buffer
	for _, value := range values {
		check(tb, binary.Write(&out, binary.LittleEndian, value))
	}
	return out.Bytes()
}
