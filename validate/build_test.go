package validate_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

// A draft is a zebin that a test is damaging. Its methods return it, so that changes can be chained.
type draft struct {
	tb testing.TB
	*zebin.File
}

func open(tb testing.TB, fixture string) draft {
	tb.Helper()
	return draftOf(tb, peer.Fixture(tb, fixture))
}

func draftOf(tb testing.TB, data []byte) draft {
	tb.Helper()
	f, err := zebin.Open(data)
	must(tb, err)
	return draft{tb, f}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (d draft) bytes() []byte {
	d.tb.Helper()
	data, err := elfenc.Encode(d.File.File)
	must(d.tb, err)
	return data
}

func (d draft) index(name string) int {
	d.tb.Helper()
	i := slices.IndexFunc(d.Sections, func(s elfobj.Section) bool { return s.Name == name })
	if i < 0 {
		d.tb.Fatalf("no section %s", name)
	}
	return i
}

func (d draft) header(change func(*elfobj.Header)) draft {
	change(&d.Header)
	return d
}

func (d draft) section(name string, change func(*elfobj.Section)) draft {
	change(&d.Sections[d.index(name)])
	return d
}

func (d draft) content(name string, data []byte) draft {
	return d.section(name, func(s *elfobj.Section) { s.Data = data })
}

func (d draft) rename(from, to string) draft {
	return d.section(from, func(s *elfobj.Section) { s.Name = to })
}

// drop blanks a section, so that the others keep their indices.
func (d draft) drop(name string) draft {
	return d.section(name, func(s *elfobj.Section) { *s = elfobj.Section{} })
}

func (d draft) add(name string, sectionType elf.SectionType, data []byte) draft {
	d.Sections = append(d.Sections, elfobj.Section{
		Name: name, Type: sectionType, Data: data, EntrySize: uint64(elfobj.SizesOf(d.Class).Entry(sectionType)),
	})
	return d
}

// info replaces the first occurrence of some text of .ze_info.
func (d draft) info(old, replacement string) draft {
	d.tb.Helper()
	text := string(d.ZeInfo())
	if !strings.Contains(text, old) {
		d.tb.Fatalf("no %q in .ze_info", old)
	}
	return d.content(zebin.ZeInfoName, []byte(strings.Replace(text, old, replacement, 1)))
}

// env adds a line to the first kernel's execution_env, after those of the compiler.
func (d draft) env(line string) draft {
	return d.info("    payload_arguments:\n", "      "+line+"\n    payload_arguments:\n")
}

// argument adds a payload argument to the first kernel: its type and further keys, between commas.
func (d draft) argument(keys string) draft {
	return d.info("    per_thread_payload", listEntry("arg_type: "+keys)+"    per_thread_payload")
}

// block adds a key, with the lines under it, to the last kernel.
func (d draft) block(text string) draft {
	return d.info("kernels_misc_info", "    "+text+"kernels_misc_info")
}

// listEntry spells keys, given between commas, as an entry of a kernel's list.
func listEntry(keys string) string {
	return "      - " + strings.ReplaceAll(keys, ", ", "\n        ") + "\n"
}

// memoryBuffer returns the block for one buffer, whose keys start with the value of its type.
func memoryBuffer(keys string, size int) string {
	return "per_thread_memory_buffers:\n" + listEntry("type: "+keys+", size: "+strconv.Itoa(size))
}

func (d draft) top(lines string) draft { return d.info("kernels:\n", lines+"kernels:\n") }

func (d draft) symbol(name string, change func(*elfobj.Symbol)) draft {
	d.tb.Helper()
	symbols, err := d.Symbols()
	must(d.tb, err)
	change(&symbols[slices.IndexFunc(symbols, func(s elfobj.Symbol) bool { return s.Name == name })])
	must(d.tb, elfenc.SetSymbols(d.File.File, d.SectionOfType(elf.SHT_SYMTAB), symbols))
	return d
}

// relocation changes the first entry of a table.
func (d draft) relocation(table string, change func(*elfobj.Relocation)) draft {
	d.tb.Helper()
	tables, err := d.Relocations()
	must(d.tb, err)
	index := d.index(table)
	entries := tables[slices.IndexFunc(tables, func(t zebin.RelocationTable) bool { return t.Section == index })].Entries
	change(&entries[0])
	must(d.tb, elfenc.SetRelocations(d.Class, &d.Sections[index], entries))
	return d
}

func (d draft) notes(notes ...[]byte) draft {
	return d.content(zebin.CompatNotes, bytes.Join(notes, nil))
}

// moreNotes appends notes, which override earlier ones of their type.
func (d draft) moreNotes(notes ...[]byte) draft {
	return d.notes(d.Section(zebin.CompatNotes).Data, bytes.Join(notes, nil))
}

func (d draft) retarget(name string) draft {
	return d.moreNotes(wordNote(zebin.NoteProductConfig, uint32(oneDevice(d.tb, name).IP)))
}

func ownedNote(owner string, noteType zebin.NoteType, data string) []byte {
	var note []byte
	for _, word := range []int{len(owner), len(data), int(noteType)} {
		note = binary.LittleEndian.AppendUint32(note, uint32(word))
	}
	for _, text := range []string{owner, data} {
		note = append(append(note, text...), make([]byte, -len(text)&3)...)
	}
	return note
}

func note(noteType zebin.NoteType, data string) []byte {
	return ownedNote(zebin.NoteOwner+"\x00", noteType, data)
}

func wordNote(noteType zebin.NoteType, word uint32) []byte {
	return note(noteType, string(binary.LittleEndian.AppendUint32(nil, word)))
}

func oneDevice(tb testing.TB, name string) device.Device {
	tb.Helper()
	devices, err := device.Parse(name)
	must(tb, err)
	return devices[0]
}

func archive(tb testing.TB, members ...fatbin.Entry) []byte {
	tb.Helper()
	data, err := (&fatbin.Recipe{Entries: members}).Bytes()
	must(tb, err)
	return data
}

func member(name string, data []byte) fatbin.Entry { return fatbin.Entry{Name: name, Data: data} }

func genericIR(tb testing.TB, ir fatbin.IR) fatbin.Entry {
	tb.Helper()
	data, err := ir.Wrap()
	must(tb, err)
	return member(fatbin.GenericIR, data)
}

// manyKernels returns a sound zebin with n copies of a kernel, each with its relocations.
func manyKernels(tb testing.TB, n int) []byte {
	tb.Helper()
	d := open(tb, "tiny.pvc.bin")
	code, relocations := *d.Section(".text.scale"), *d.Section(".rel.text.scale")
	head, rest, _ := strings.Cut(string(d.ZeInfo()), "kernels:\n")
	entry, _, _ := strings.Cut(rest, "kernels_misc_info")
	text := bytes.NewBufferString(head + "kernels:\n" + entry)
	for i := 1; i < n; i++ {
		name := "scale" + strconv.Itoa(i)
		text.WriteString(strings.Replace(entry, "scale", name, 1))
		d.add(zebin.TextPrefix+name, code.Type, code.Data).add(".rel.text."+name, relocations.Type, relocations.Data)
		d.Sections[len(d.Sections)-1].Info = uint32(len(d.Sections) - 2)
	}
	return d.content(zebin.ZeInfoName, text.Bytes()).bytes()
}
