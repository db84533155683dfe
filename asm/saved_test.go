package asm_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gocloc/gocloc/internal/peer"
)

func replacing(pattern, template string) func(string) string {
	return func(text string) string { return regexp.MustCompile("(?m)"+pattern).ReplaceAllString(text, template) }
}

func inHex(format string) func(string) string {
	return func(text string) string {
		return regexp.MustCompile(`(?m)(^|, |size=)\d+\b`).ReplaceAllStringFunc(text, func(match string) string {
			before := strings.TrimRight(match, "0123456789")
			return before + fmt.Sprintf(format, must(strconv.Atoi(match[len(before):])))
		})
	}
}

func TestSavedFormsBuildTheSameBytes(t *testing.T) {
	tables := []string{"sections.txt", ".symtab", countRelocations, ".rela.debug_info"}
	tablesAndCode := append([]string{countCode}, tables...)
	all := append([]string{".ze_info"}, tablesAndCode...)
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for name, form := range map[string]struct {
		files []string
		save  func(string) string
	}{
		"CRLF":                 {all, replacing(`\n`, "\r\n")},
		"CR":                   {all, replacing(`\n`, "\r")},
		"no-break spaces":      {append([]string{".ze_info"}, tables...), replacing(` `, "\u00a0")},
		"BOM":                  {all, func(text string) string { return "\ufeff" + text }},
		"UTF-16":               {all, func(text string) string { return must(utf16.NewEncoder().String(text)) }},
		"blank lines":          {all, func(text string) string { return "\n" + strings.ReplaceAll(text, "\n", "\n \n") + "\n" }},
		"# comment lines":      {append([]string{".ze_info"}, tables...), replacing(`^`, "# a note, with a comma\n")},
		"// comment lines":     {tablesAndCode, replacing(`^`, "// a note, with a comma\n")},
		"no last newline":      {all, func(text string) string { return strings.TrimSuffix(text, "\n") }},
		"trailing spaces":      {all, replacing(`\n`, "  \n")},
		"trimmed spaces":       {all, replacing(` +$`, "")},
		"tabs for spaces":      {tablesAndCode, replacing(` +`, "\t")},
		"tabs for indentation": {[]string{".ze_info"}, replacing(`^    `, "\t")},
		"indented":             {tablesAndCode, replacing(`^`, "  ")},
		"no space at commas":   {tablesAndCode, replacing(`, `, ",")},
		"spaces at commas":     {tablesAndCode, replacing(`,`, "  ,  ")},
		"spaces in facts":      {tables, replacing(`=`, " = ")},
		"free text":            {tables, replacing(`(\d)$`, "$1 # # x = 1, y")},
		"hex":                  {tables, inHex("%#x")},
		"upper-case hex":       {tables, inHex("%#X")},
		"lower-case hex":       {[]string{countCode}, func(text string) string { return strings.ReplaceAll(text, "0x6E10CA2E", "0x6e10ca2e") }},
		"upper-case titles": {tables, func(text string) string {
			head, rest, _ := strings.Cut(text, "\n")
			return strings.ToUpper(head) + "\n" + rest
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := dumpOf(t, "debug.pvc.bin")
			for _, file := range form.files {
				f.write(file, form.save(f.read(file)))
			}
			f.mustGive(peer.Fixture(t, "debug.pvc.bin"))
		})
	}
}

func TestSavedListOfMembers(t *testing.T) {
	f := dumpOf(t, "tiny.fat.ar")
	f.write("members.txt", "\ufeff\r\n"+strings.ReplaceAll(f.read("members.txt"), "\n", " \r\n\r\n"))
	f.mustGive(peer.Fixture(t, "tiny.fat.ar"))
}
