package zeinfo_test

import (
	"bytes"
	"debug/elf"
	"path/filepath"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// section returns the .ze_info of a zebin.
func section(tb testing.TB, path string) []byte {
	tb.Helper()
	f, err := elf.NewFile(bytes.NewReader(peer.Read(tb, path)))
	if err != nil {
		tb.Fatal(err)
	}
	text, err := f.Section(".ze_info").Data()
	if err != nil {
		tb.Fatal(err)
	}
	return text
}

func forCompilerOutput(t *testing.T, check func(t *testing.T, path string)) {
	for name, paths := range map[string]func(testing.TB, string) []string{"fixtures": peer.Fixtures, "corpus": peer.Corpus} {
		t.Run(name, func(t *testing.T) {
			for _, path := range paths(t, "*.bin") {
				check(t, path)
			}
		})
	}
}

func TestCompilerOutputDrawsNoFinding(t *testing.T) {
	forCompilerOutput(t, func(t *testing.T, path string) {
		info := zeinfo.Decode(section(t, path), zeinfo.Options{})
		if len(info.Findings) > 0 || len(info.Kernels) == 0 {
			t.Errorf("%s: %d kernels, findings %v", filepath.Base(path), len(info.Kernels), info.Findings[:min(3, len(info.Findings))])
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	text := section(b, peer.Corpus(b, "many.pvc.bin")[0])
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		zeinfo.Decode(text, zeinfo.Options{GRFSize: 64})
	}
}

func BenchmarkCodeOffsets(b *testing.B) {
	text := section(b, peer.Corpus(b, "many.pvc.bin")[0])
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		zeinfo.CodeOffsets(text)
	}
}
