package inspect_test

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func source(data []byte) inspect.Source {
	return inspect.Source{Name: "file", Kind: input.KindOf(data), Size: len(data), Images: input.Images(data)}
}

func devices(pattern string) []device.Device { return must(device.Parse(pattern)) }

func assemble(text string) []byte { return must(isa.XeHPC.Assemble([]byte(text))).Code }

// routine is a kernel, or a function, of a program made for a test.
type routine struct {
	name     string
	code     []byte
	barriers int
	calls    []string
}

// program returns a zebin for pvc. Each call is a relocation in a routine's first instruction.
func program(tb testing.TB, kernels, functions []routine) []byte {
	tb.Helper()
	f := elfobj.New(elf.ELFCLASS64, elf.ET_REL, zebin.Machine)
	f.Add(elfobj.Section{Name: zebin.CompatNotes, Type: elf.SHT_NOTE, Data: must(zebin.Open(peer.Fixture(tb, "tiny.pvc.bin"))).Section(zebin.CompatNotes).Data})
	var info strings.Builder
	describe := func(list string, routines []routine) {
		for _, r := range routines {
			fmt.Fprintf(&info, "%s  - name: '%s'\n    execution_env:\n      grf_count: 128\n      simd_size: 16\n      barrier_count: %d\n", list, r.name, r.barriers)
			list = ""
		}
	}
	info.WriteString("---\nversion: '1.73'\n")
	describe("kernels:\n", kernels)
	describe("functions:\n", functions)
	f.Add(elfobj.Section{Name: zebin.ZeInfoName, Type: zebin.SectionZeInfo, Data: []byte(info.String())})

	symbols, symbolOf := []elfobj.Symbol{{}}, map[string]uint32{}
	for i, function := range functions {
		symbolOf[function.name] = uint32(1 + i)
	}
	addCode := func(name string, routines ...routine) {
		section := elfobj.Section{Name: zebin.TextPrefix + name, Type: elf.SHT_PROGBITS}
		var calls []elfobj.Relocation
		for _, r := range routines {
			at := uint64(len(section.Data))
			symbols = append(symbols, elfobj.Symbol{Name: r.name, Value: at, Size: uint64(len(r.code)), Section: elf.SectionIndex(len(f.Sections) - 1), Type: elf.STT_FUNC, Binding: elf.STB_GLOBAL})
			for _, callee := range r.calls {
				calls = append(calls, elfobj.Relocation{Offset: at + 12, Type: uint32(zebin.RelocAddressLow), Symbol: symbolOf[callee]})
			}
			section.Data = append(section.Data, r.code...)
		}
		table := elfobj.Section{Name: ".rel" + section.Name, Type: elf.SHT_REL, Info: uint32(f.Add(section))}
		if len(calls) > 0 {
			must(0, elfenc.SetRelocations(f.Class, &table, calls))
			f.Add(table)
		}
	}
	addCode(zebin.PlaceholderKernel, functions...)
	for _, k := range kernels {
		addCode(k.name, k)
	}
	table := f.Add(elfobj.Section{Name: ".symtab", Type: elf.SHT_SYMTAB})
	must(0, elfenc.SetSymbols(f, &f.Sections[table], symbols))
	return must(elfenc.Encode(f))
}

// host returns an x86-64 object that holds the images as plain data.
func host(images ...[]byte) []byte {
	f := elfobj.New(elf.ELFCLASS64, elf.ET_REL, elf.EM_X86_64)
	f.Add(elfobj.Section{Name: ".rodata", Type: elf.SHT_PROGBITS, Data: bytes.Join(images, nil)})
	return must(elfenc.Encode(f))
}

func fat(entries ...fatbin.Entry) []byte { return must((&fatbin.Recipe{Entries: entries}).Bytes()) }

func report(tb testing.TB, data []byte, options inspect.InfoOptions) (inspect.FileReport, error) {
	tb.Helper()
	var text bytes.Buffer
	var decoded inspect.FileReport
	err := inspect.InfoJSON(&text, source(data), options)
	if err := json.Unmarshal(text.Bytes(), &decoded); err != nil {
		tb.Fatalf("%v in %s", err, &text)
	}
	return decoded, err
}

// kernelsOf returns the kernels of a report by "name device".
func kernelsOf(r inspect.FileReport) map[string]inspect.KernelInfo {
	kernels := map[string]inspect.KernelInfo{}
	for _, image := range r.Images {
		for _, binary := range image.Binaries {
			if binary.Details != nil {
				for _, k := range binary.Kernels {
					kernels[k.Demangled+" "+binary.Device] = k
				}
			}
		}
	}
	return kernels
}

func show(data []byte, options inspect.ShowOptions) (string, error) {
	var text strings.Builder
	err := inspect.Show(&text, source(data), options)
	return text.String(), err
}

func diff(a, b []byte, options inspect.DiffOptions) (text string, differs bool, err error) {
	var out strings.Builder
	differs, err = inspect.Diff(&out, source(a), source(b), options)
	return out.String(), differs, err
}

func extract(data []byte, options inspect.Options) (map[string][]byte, error) {
	var mutex sync.Mutex
	files := map[string][]byte{}
	names, err := inspect.Extract(source(data), options, func(name string, data []byte) error {
		mutex.Lock()
		defer mutex.Unlock()
		files[strings.ToLower(name)] = data
		return nil
	})
	if err == nil && len(names) != len(files) {
		panic(fmt.Sprint("names repeat: ", names))
	}
	return files, err
}
