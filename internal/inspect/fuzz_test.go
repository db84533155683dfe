package inspect_test

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/printable"
)

// checkAll runs every command, and checks what must hold of any input.
func checkAll(t *testing.T, data, other []byte, width int) {
	t.Helper()
	options := inspect.Options{Style: inspect.Style{Width: width}}
	var text, report bytes.Buffer
	_ = inspect.Info(&text, source(data), inspect.InfoOptions{Options: options, Verbose: true})
	_ = inspect.Show(&text, source(data), inspect.ShowOptions{Options: options, Source: true, ReadSource: func(string) []byte { return data }})
	_ = inspect.Show(&text, source(data), inspect.ShowOptions{Options: options, Address: new(uint64(width))})
	_, _ = inspect.Diff(&text, source(other), source(data), inspect.DiffOptions{Options: options})
	_ = inspect.InfoJSON(&report, source(data), inspect.InfoOptions{Options: options})
	if !json.Valid(report.Bytes()) {
		t.Errorf("bad JSON: %s", &report)
	}
	for line := range strings.SplitSeq(text.String()+report.String(), "\n") {
		if !printable.Is(strings.ReplaceAll(line, "\ufffd", "")) || strings.HasPrefix(line, "forged") {
			t.Fatalf("unsafe line %q", line)
		}
	}
	if text, differs, _ := diff(data, data, inspect.DiffOptions{Raw: true}); differs {
		t.Errorf("the file differs from itself:\n%s", text)
	}
	for _, options.Devices = range [...][]device.Device{nil, devices("pvc")} {
		files, _ := extract(data, options)
		for name := range files {
			if filepath.Base(name) != name || name[0] == '.' || len(name) > 255 || !printable.Is(name) {
				t.Errorf("unsafe file name %q", name)
			}
		}
		_, _ = inspect.DebugELF(source(data), options, nil)
	}
}

func hostile(tb testing.TB) []byte {
	const name = "a\x1b[2J\u009b\u202e\xff\x7f\r\nforged"
	code := assemble(oneMove)
	zebin := program(tb, []routine{{name, code, 0, []string{name + "f"}}, {"_ZTS9a\nforged\x1b", code, 0, nil}}, []routine{{name + "f", code, 1, nil}})
	return fat(fatbin.Entry{Name: "64.\x1b[2J\x07", Data: zebin})
}

func TestNamesStayText(t *testing.T) {
	for _, width := range []int{0, 1, 80} {
		checkAll(t, hostile(t), peer.Fixture(t, "tiny.pvc.bin"), width)
		checkAll(t, host(hostile(t)), hostile(t), width)
	}
}

func TestDamagedFiles(t *testing.T) {
	rounds := 40
	if peer.Full() {
		rounds = 2000
	}
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"debug.pvc.bin", "elf32.tgllp.bin", "tiny-ir.fat.ar", "host/libmixed-lld.so", "host/libstatic.a", "host/wrapped.dll"} {
		original := peer.Fixture(t, name)
		for round := range rounds {
			data := bytes.Clone(original)
			for range 1 + random.IntN(60) {
				data[random.IntN(len(data))] = byte(random.Uint32())
			}
			if round%8 == 0 {
				data = data[:random.IntN(len(data))]
			}
			checkAll(t, data, original, 80*(round%2))
		}
	}
}

func FuzzCommands(f *testing.F) {
	other := peer.Fixture(f, "debug.pvc.bin")
	for _, data := range [][]byte{other, hostile(f), peer.Fixture(f, "tiny-ir.fat.ar"), host(peer.Fixture(f, "elf32.tgllp.bin"))} {
		f.Add(data, uint8(80))
	}
	f.Fuzz(func(t *testing.T, data []byte, width uint8) { checkAll(t, data, other, int(width)) })
}

// FuzzKernelNames reaches the demangler, which the fuzzer would seldom do through a whole file.
func FuzzKernelNames(f *testing.F) {
	f.Add("_ZTSZ1fRN4sycl3_V15queueEPfPiEUlNS0_2idILi1EEEE_", uint8(60))
	f.Add("_ZN2ns2opIJifEEEDTplfp_fp0_EDpT_", uint8(0))
	code := assemble(oneMove)
	f.Fuzz(func(t *testing.T, name string, width uint8) {
		if strings.Contains(name, "\x00") {
			return
		}
		var text strings.Builder
		data := program(t, []routine{{name: name, code: code}, {name: name + "x", code: code}}, nil)
		_ = inspect.Info(&text, source(data), inspect.InfoOptions{Options: inspect.Options{Style: inspect.Style{Width: int(width)}}})
		if !printable.Is(strings.ReplaceAll(text.String(), "\n", "")) || strings.Count(text.String(), " pvc ") < 2 {
			t.Errorf("got %q", &text)
		}
	})
}

func BenchmarkCommands(b *testing.B) {
	for _, name := range []string{"many", "sha512"} {
		a, other := peer.Read(b, peer.Corpus(b, name+".pvc.bin")[0]), peer.Read(b, peer.Corpus(b, name+".bmg.bin")[0])
		library := host(a)
		for _, command := range []struct {
			name string
			run  func() error
		}{
			{"info", func() error { return inspect.Info(io.Discard, source(a), inspect.InfoOptions{}) }},
			{"json", func() error { return inspect.InfoJSON(io.Discard, source(a), inspect.InfoOptions{}) }},
			{"show", func() error { return inspect.Show(io.Discard, source(a), inspect.ShowOptions{}) }},
			{"extract", func() error { _, err := extract(library, inspect.Options{}); return err }},
			{"debug-elf", func() error { _, err := inspect.DebugELF(source(a), inspect.Options{}, nil); return err }},
			{"diff", func() error {
				_, err := inspect.Diff(io.Discard, source(a), source(other), inspect.DiffOptions{})
				return err
			}},
		} {
			b.Run(command.name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(a)))
				b.ReportAllocs()
				for b.Loop() {
					must(0, command.run())
				}
			})
		}
	}
}
