package asm_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gocloc/gocloc/asm"
	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/internal/peer"
)

func forEachBenchmarked(b *testing.B, run func(b *testing.B, data []byte)) {
	for _, name := range []string{"tiny.pvc.bin", "photo.bmg.bin", "sha512.pvc.bin", "many.pvc.bin", "photo.fat.ar"} {
		b.Run(name, func(b *testing.B) {
			data := peer.Read(b, peer.Corpus(b, name)[0])
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			run(b, data)
		})
	}
}

func BenchmarkToFolder(b *testing.B) {
	forEachBenchmarked(b, func(b *testing.B, data []byte) {
		dir := filepath.Join(b.TempDir(), "dump")
		for b.Loop() {
			must(disasm.ToFolder(dir, data, disasm.Options{}))
			b.StopTimer()
			if err := os.RemoveAll(dir); err != nil {
				b.Fatal(err)
			}
			b.StartTimer()
		}
	})
}

func BenchmarkFromFolder(b *testing.B) {
	forEachBenchmarked(b, func(b *testing.B, data []byte) {
		f := dumpWith(b, data, disasm.Options{})
		for b.Loop() {
			must(asm.FromFolder(f.dir, asm.Options{}))
		}
	})
}
