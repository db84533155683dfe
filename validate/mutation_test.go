package validate_test

import (
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/validate"
	"github.com/gocloc/gocloc/zebin"
)

// These tests damage real zebins at random, from fixed seeds, and compare with Intel's tools.

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// mutateLine makes one change to the lines of a .ze_info, and describes it.
func mutateLine(r *rand.Rand, lines []string) ([]string, string) {
	i, j := r.IntN(len(lines)-1), r.IntN(len(lines)-1)
	line := lines[i]
	key, value, _ := strings.Cut(line, ":")
	indent := key[:len(key)-len(strings.TrimLeft(key, " -"))]
	var replacement []string
	switch r.IntN(10) {
	case 0, 1:
	case 2:
		replacement = []string{line, pick(r, line, lines[j], indent+strings.TrimLeft(lines[j], " -"))}
	case 3:
		replacement = []string{pick(r, " "+line, "  "+line, "\t"+line, strings.TrimPrefix(line, " "), strings.TrimPrefix(line, "  "))}
	case 4:
		otherKey, _, _ := strings.Cut(strings.TrimLeft(lines[j], " -"), ":")
		replacement = []string{indent + pick(r, otherKey, "no_such_key") + ":" + value}
	case 5:
		_, otherValue, _ := strings.Cut(lines[j], ":")
		replacement = []string{key + ":" + otherValue}
	case 6:
		replacement = []string{key + ": " + pick(r, "", "0", "1", "2", "3", "4", "8", "16", "0x10", "010", "1.5", "64", "300", "2147483648",
			"'8'", "yes", "Off", "[]", "[1, 2, 0]", "[ 1, 2 ]", "stateful", "bindless", "stateless", "slm", "image", "sampler",
			"arg_byvalue", "arg_bypointer", "buffer_offset", "image_width", "packed_local_ids", "global_base", "printf_buffer", "scratch")}
	case 7:
		at := r.IntN(len(line) + 1)
		replacement = []string{line[:at] + string(pick(r, []byte(" -:#'\"[],.+_x9$\r\x00\n")...)) + line[at:]}
	case 8:
		at := r.IntN(len(line) + 1)
		replacement = []string{line[:at] + line[min(at+1+r.IntN(2)*len(line), len(line)):]}
	case 9:
		replacement = []string{pick(r, "", "# a comment", "---", "...", indent+"debug_env:", "  -", line+" # a comment"), line}
	}
	return slices.Concat(lines[:i], replacement, lines[i+1:]), fmt.Sprintf("line %d, %q, became %q", i+1, line, replacement)
}

func mutateInfo(r *rand.Rand, d draft) string {
	lines := strings.Split(string(d.ZeInfo()), "\n")
	changes := make([]string, 1+r.IntN(2))
	for i := range changes {
		lines, changes[i] = mutateLine(r, lines)
	}
	d.content(zebin.ZeInfoName, []byte(strings.Join(lines, "\n")))
	return strings.Join(changes, "; ")
}

// mutateTables changes a section header, symbol or relocation. It keeps indices and names within their
// tables, because beyond them the driver reads whatever lies in its memory.
func mutateTables(r *rand.Rand, d draft) string {
	symbols, err := d.Symbols()
	must(d.tb, err)
	tables, err := d.Relocations()
	must(d.tb, err)
	amount := pick[uint64](r, 0, 1, 4, 8, 16, 60, 144, 1024, 4000, 4016, 4017, 1<<20, 1<<32-1)
	section := 1 + r.IntN(len(d.Sections)-2) // never the table of names, which is last

	switch kind := r.IntN(3); {
	case kind == 0:
		i := 1 + r.IntN(len(symbols)-1)
		s, was := &symbols[i], symbols[i]
		pick(r,
			func() { s.Value = amount },
			func() { s.Size = amount },
			func() { s.Section = elf.SectionIndex(pick(r, section, section, 0, 99, int(elf.SHN_ABS))) },
			func() { s.Type = pick(r, elf.STT_NOTYPE, elf.STT_OBJECT, elf.STT_FUNC, elf.STT_SECTION) },
			func() { s.Binding = pick(r, elf.STB_LOCAL, elf.STB_GLOBAL, elf.STB_WEAK) },
			func() {
				s.Name = pick(r, "", "other", "__SubDeviceID", "__INTEL_PER_THREAD_OFF", pick(r, symbols...).Name)
			},
		)()
		must(d.tb, elfenc.SetSymbols(d.File.File, d.SectionOfType(elf.SHT_SYMTAB), symbols))
		return fmt.Sprintf("symbol %d, %v, became %v", i, was, *s)
	case kind == 1 && len(tables) > 0:
		table := pick(r, tables...)
		entry := &table.Entries[r.IntN(len(table.Entries))]
		was := *entry
		pick(r,
			func() { entry.Offset = amount },
			func() { entry.Type = r.Uint32N(9) },
			func() { entry.Symbol = r.Uint32N(uint32(len(symbols))) },
		)()
		must(d.tb, elfenc.SetRelocations(d.Class, &d.Sections[table.Section], table.Entries))
		return fmt.Sprintf("relocation %v of %s became %v", was, d.Sections[table.Section].Name, *entry)
	}

	s, other := &d.Sections[section], pick(r, d.Sections...)
	name := s.Name
	changes := []func(){
		func() {
			s.Name = pick(r, other.Name, ".text", ".debug_x", ".other", ".data.global_const", ".bss.const")
		},
		func() { s.Info = r.Uint32N(uint32(len(d.Sections)) + 2) },
		func() { s.EntrySize = amount },
	}
	if s.Type != elf.SHT_SYMTAB {
		changes = append(changes,
			func() { *s = elfobj.Section{} },
			func() { s.Data, s.Size = s.Data[:min(amount, uint64(len(s.Data)))], min(amount, 1<<20) },
			func() {
				s.Type = pick(r, elf.SHT_PROGBITS, elf.SHT_NOTE, elf.SHT_STRTAB, elf.SHT_HASH, zebin.SectionMisc, zebin.SectionGTPin)
			},
		)
	}
	pick(r, changes...)()
	return fmt.Sprintf("section %s became %q of type %#x, info %d, entries of %d, %d bytes (%d)", name, s.Name, uint32(s.Type), s.Info, s.EntrySize, len(s.Data), s.Size)
}

func rounds(sample, full uint64) uint64 {
	if peer.Full() {
		return full
	}
	return sample
}

func TestDamagedZebinsLoadAsInTheDriver(t *testing.T) {
	for name, mutate := range map[string]func(*rand.Rand, draft) string{"ze_info": mutateInfo, "tables": mutateTables} {
		t.Run(name, func(t *testing.T) {
			peer.Tool(t, "driver-load")
			t.Parallel()
			for seed := range rounds(60, 2500) {
				r := rand.New(rand.NewPCG(seed, 1))
				fixture := pick(r, "globals.pvc.bin", "globals.tgllp.bin", "globals.dg2.bin", "globals.bmg.bin", "calls.pvc.bin",
					"calls.tgllp.bin", "debug.pvc.bin", "elf32.tgllp.bin", "tiny.ptl.bin", "tiny.cri.bin", "tiny.mtl.bin")
				d := open(t, fixture).content(".spv", nil) // without IR, so that no round waits for the compiler
				change := mutate(r, d)
				compareLoads(t, fmt.Sprintf("seed %d: %s: %s", seed, fixture, change), d.bytes(), oneDevice(t, strings.Split(fixture, ".")[1]))
			}
		})
	}
}

// ocloc assumes registers of 32 bytes, so these fixtures have such.
func TestDamagedMetadataFailsAsInOcloc(t *testing.T) {
	peer.Tool(t, "ocloc")
	t.Parallel()
	for seed := range rounds(400, 20000) {
		r := rand.New(rand.NewPCG(seed, 2))
		fixture := pick(r, "globals.tgllp.bin", "globals.dg2.bin", "calls.tgllp.bin", "elf32.tgllp.bin", "tiny.mtl.bin")
		d := open(t, fixture)
		change := mutateInfo(r, d)
		data := d.bytes()
		compareWithOcloc(t, fmt.Sprintf("seed %d: %s: %s", seed, fixture, change), data, validate.Zebin(data, validate.Options{}))
	}
}
