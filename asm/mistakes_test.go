package asm_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/asm"
	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/internal/peer"
)

// change replaces the first match of a pattern in a file.
type change struct{ file, pattern, template string }

func TestMistakes(t *testing.T) {
	insertNop := change{countCode, `^// @336 _entry\n`, "${0}nop\n"}
	for name, test := range map[string]struct {
		changes []change
		want    string
	}{
		"bad mnemonic":        {[]change{{countCode, ` and `, " adn2 "}}, `.text.count.asm:\d+:\d+: .*adn2`},
		"bad register":        {[]change{{countCode, `r127\.`, "r999."}}, `.text.count.asm:\d+:\d+: `},
		"unknown section":     {[]change{{".symtab", `\.data\.const,`, ".data.konst,"}}, `.symtab:11: unknown section ".data.konst"`},
		"symbol out of range": {[]change{{countRelocations, `^524, 2, 9`, "524, 2, 99"}}, `.rel.text.count:2: symbol index 99 is out of range`},
		"no relocation title": {[]change{{countRelocations, `^Offset.*\n`, ""}}, `.rel.text.count:1: the header row is missing`},
		"no symbol title":     {[]change{{".symtab", `^Id.*\n`, ""}}, `.symtab:1: the header row is missing`},
		"no section title":    {[]change{{"sections.txt", `^Section name.*\n`, ""}}, `sections.txt:2: the header row is missing`},
		"other titles":        {[]change{{countRelocations, `^Offset, Type`, "Type, Offset"}}, `.rel.text.count:1: the header row is missing`},
		"emptied kernel":      {[]change{{countCode, `(?s).*`, ""}}, `.text.count.asm: there is no instruction`},
		"emptied .ze_info":    {[]change{{".ze_info", `(?s).*`, ""}}, `.ze_info: the file is empty`},
		"colour codes":        {[]change{{".symtab", `weights`, "\x1b[32mweights"}}, `.symtab:11: Name is \\x1b`},
		"no class":            {[]change{{"sections.txt", `^ElfType.*\n`, ""}}, `sections.txt:1: the first row must be`},
		"unknown class":       {[]change{{"sections.txt", `64b`, "65b"}}, `sections.txt:1: the first row must be`},
		"later format":        {[]change{{"sections.txt", `gocloc=1`, "gocloc=2"}}, `sections.txt:2: this dump has format 2`},
		"misspelt fact":       {[]change{{".symtab", `size=16`, "sise=16"}}, `.symtab:11: "sise=" is repeated, or is no fact`},
		"no NOBITS size":      {[]change{{"sections.txt", `# size=4000`, ""}}, `sections.txt:9: .bss.global is a NOBITS section`},
		"bad number":          {[]change{{countRelocations, `^524`, "52x"}}, `.rel.text.count:2: Offset is "52x"`},
		"too many columns":    {[]change{{countRelocations, `^524`, "524, 1"}}, `.rel.text.count:2: expected 3 columns`},
		"repeated Id":         {[]change{{".symtab", `^13,`, "12,"}}, `.symtab:15: Id 12 is already that of line 14`},
		"no null symbol":      {[]change{{".symtab", `^0,.*\n`, ""}}, `.symtab:2: the null symbol is missing`},
		"missing file":        {[]change{{"sections.txt", `^\.spv`, ".spirv"}}, `sections.txt:11: cannot read .spirv`},
		"repeated row":        {[]change{{"sections.txt", `^\.spv.*\n`, "$0$0"}}, `sections.txt:12: ".spv" is listed twice`},
		"path outside":        {[]change{{"sections.txt", `^\.spv`, "../dump/.spv"}}, `sections.txt:11: "../dump/.spv" is no file name in this folder`},
		"fact's path outside": {[]change{{"sections.txt", `gap=\w+`, `gap-file="../x"`}}, `sections.txt:14: "../x" is no file name`},
		"table of no section": {[]change{{"sections.txt", `^\.data\.global.*\n`, ""}}, `sections.txt:13: .rel.data.global relocates ".data.global"`},
		"past the data":       {[]change{{".rel.data.global", `^8`, "12"}}, `.rel.data.global:2: the relocation at offset 12 passes the end`},
		"past the code":       {[]change{{countRelocations, `^524`, "9996"}}, `.rel.text.count:2: .* passes the end`},
		"off an immediate":    {[]change{{countRelocations, `^524`, "520"}}, `.rel.text.count:2: .* does not land on a 32-bit immediate`},
		"invalid .ze_info":    {[]change{{".ze_info", `simd_size: +\d+`, "simd_size: 7"}}, `.ze_info:\d+: .*simd_size`},
		"unknown key":         {[]change{{".ze_info", `grf_count`, "grf_cuont"}}, `.ze_info:\d+: .*grf_cuont`},
		"long line":           {[]change{{".symtab", `weights`, strings.Repeat("w", dump.MaxLineLength)}}, `.symtab:11: the line has \d+ bytes`},
		"deleted instruction": {[]change{{countCode, `^.*// @524 .*\n`, ""}}, `.rel.text.count:2: .*"weights"\) has no instruction`},
		"commented out":       {[]change{{countCode, `^.*// @524 `, "// $0"}}, `.rel.text.count:2: .* has no instruction`},
		"lost immediate":      {[]change{{countCode, `0x6E10CA2E:ud`, "r3.0<0;1,0>:ud"}}, `.text.count.asm:\d+: .* needs a 32-bit immediate`},
		"narrowed immediate":  {[]change{{countCode, `0x6E10CA2E:ud`, "0x1:uw"}}, `.text.count.asm:\d+: .* needs a 32-bit immediate`},
		"anchor with no row":  {[]change{{countCode, `^(.*// )@524 .*\n`, "$0$1@9000\n"}}, `.text.count.asm:\d+: no relocation of this kernel has the offset 9000`},
		"copy with no anchor": {[]change{{countCode, `^(.*)// @524 .*\n`, "$0$1\n"}}, `.text.count.asm:\d+: 0x6E10CA2E stands in for an address`},
		"pasted anchor":       {[]change{{countCode, `^(.*// @524 .*)weights\n`, "$0${1}other\n"}}, `.text.count.asm:\d+: the anchor @524 is for other here, and for weights`},
		"size from readelf":   {[]change{{"sections.txt", `size=4000`, "size=000190"}}, `sections.txt:9: size=000190: .*need 0x`},
		"lost anchor":         {[]change{insertNop, {countCode, `^// @1440 .*\n`, ""}}, `.symtab:4: the symbol "depth" at 1440 has no anchor`},
		"repeated anchor":     {[]change{{countCode, `^// @336 .*\n`, "${0}nop\n$0"}}, `.text.count.asm:\d+: the anchor @336 is also on line`},
		"lost alignment":      {[]change{{countCode, `^// @align 64`, "nop"}}, `.text.count.asm:\d+: .* must be a multiple of 64`},
	} {
		t.Run(name, func(t *testing.T) {
			f := dumpOf(t, globals)
			for _, c := range test.changes {
				f.replace(c.file, c.pattern, c.template)
			}
			f.mustFail(test.want)
		})
	}
}

func TestMistakesAreReportedTogether(t *testing.T) {
	f := dumpOf(t, globals)
	f.replace(countCode, ` and `, " adn2 ")
	f.replace(".symtab", `\.data\.const,`, ".data.konst,")
	f.replace(countRelocations, `^524, 2, 9`, "524, 2, 99")
	f.replace(".ze_info", `grf_count`, "grf_cuont")
	f.write(".text.report", "stale")
	f.mustFail(`.text.count.asm:`, `.symtab:`, `.rel.text.count:`, `.ze_info:`, `sections.txt:4: both .text.report and .text.report.asm`)

	_, err := asm.FromFolder(f.dir, asm.Options{})
	if mistakes, ok := errors.AsType[asm.Mistakes](err); !ok || len(mistakes) != 5 {
		t.Errorf("want five mistakes, got: %v", err)
	}
}

func TestCodeWithoutAnchorsMayNotMove(t *testing.T) {
	data := peer.Fixture(t, globals)
	f := dumpOf(t, globals)
	f.write(countCode, regexp.MustCompile(`// @(end |align )?\d.*`).ReplaceAllString(f.read(countCode), ""))
	f.mustGive(data)
	f.replace(countCode, `^L0:\n`, "${0}nop\n")
	f.mustFail(`.text.count.asm: the code has 2640 bytes where it had 2624`)

	raw := dumpWith(t, data, disasm.Options{RawCode: true})
	raw.write(".text.count", strings.Repeat("\x00", 64)+raw.read(".text.count"))
	raw.mustFail(`.text.count: the code has 2688 bytes`)
}

func TestLinksCannotLeadOutOfTheFolder(t *testing.T) {
	outside := peer.TempFile(t, "secret", []byte("secret"))
	link := func(f folder, target, name string) {
		if err := errors.Join(os.RemoveAll(f.path(name)), os.Symlink(target, f.path(name))); err != nil {
			t.Skip(err)
		}
	}
	f := dumpOf(t, globals)
	link(f, outside, ".spv")
	f.mustFail(`sections.txt:11: cannot read .spv`)

	must(disasm.ToFolder(f.dir, peer.Fixture(t, globals), disasm.Options{}))
	f.mustGive(peer.Fixture(t, globals))

	archive := dumpOf(t, "tiny-ir.fat.ar")
	link(archive, filepath.Dir(outside), "64.bmg")
	archive.mustFail(`members.txt:3: cannot read the folder 64.bmg`)
	must(disasm.ToFolder(archive.dir, peer.Fixture(t, "tiny-ir.fat.ar"), disasm.Options{}))
	if beside := must(os.ReadDir(filepath.Dir(outside))); len(beside) != 1 || string(peer.Read(t, outside)) != "secret" {
		t.Errorf("disasm wrote through a link: %v", beside)
	}
}

func TestFolderWithNoIndexIsNoDump(t *testing.T) {
	f := dumpOf(t, globals)
	f.remove("sections.txt")
	for _, dir := range []string{f.dir, f.path("missing")} {
		if _, err := asm.FromFolder(dir, asm.Options{}); !errors.Is(err, asm.ErrNoDump) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}
