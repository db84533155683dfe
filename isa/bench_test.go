package isa_test

import (
	"io"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/isa"
)

// workload is the kernels of one binary, as code and as text.
type workload struct {
	platform     isa.Platform
	code, text   [][]byte
	instructions int
}

// forEachWorkload times a committed fixture, and from the corpus many small kernels, a few huge ones, and a mix.
func forEachWorkload(b *testing.B, run func(*testing.B, *workload)) {
	for _, name := range []string{"calls.pvc", "many.pvc", "sha512.pvc", "photo.bmg"} {
		b.Run(name, func(b *testing.B) {
			var paths []string
			if name == "calls.pvc" {
				paths = peer.Fixtures(b, name+".bin")
			} else {
				paths = peer.Corpus(b, name+".bin")
			}
			p, kernels := kernelsOf(b, peer.Read(b, paths[0]))
			w := workload{platform: p}
			for _, k := range kernels {
				text, summary := disassemble(b, p, k.Code)
				w.code, w.text = append(w.code, k.Code), append(w.text, []byte(text))
				w.instructions += summary.Instructions
			}
			b.ReportAllocs()
			run(b, &w)
			b.ReportMetric(float64(w.instructions)*float64(b.N)/b.Elapsed().Seconds()/1e6, "Minst/s")
		})
	}
}

func BenchmarkDisassemble(b *testing.B) {
	forEachWorkload(b, func(b *testing.B, w *workload) {
		for b.Loop() {
			for _, code := range w.code {
				if _, err := w.platform.Disassemble(io.Discard, code, nil); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}

func BenchmarkAssemble(b *testing.B) {
	forEachWorkload(b, func(b *testing.B, w *workload) {
		for b.Loop() {
			for _, text := range w.text {
				if _, err := w.platform.Assemble(text); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}

// BenchmarkIGA gives iga64 each workload as one section of at least 100,000 instructions, so that its start-up
// does not count.
func BenchmarkIGA(b *testing.B) {
	for _, mode := range []string{"-d", "-a"} {
		b.Run(mode, func(b *testing.B) {
			forEachWorkload(b, func(b *testing.B, w *workload) {
				var input []byte
				copies := 1 + 100_000/w.instructions
				for range copies {
					for _, code := range w.code {
						input = appendWhole(w.platform, input, code)
					}
				}
				if w.instructions *= copies; mode == "-a" {
					text, _ := disassemble(b, w.platform, input)
					input = []byte(text)
				}
				for b.Loop() {
					if _, result := iga(b, w.platform, input, mode); result.Code != 0 {
						b.Fatalf("%.500s", result.Stderr)
					}
				}
			})
		})
	}
}

// appendWhole leaves out the bytes after the last whole instruction.
func appendWhole(p isa.Platform, dst, code []byte) []byte {
	for in := range p.Instructions(code) {
		if len(in.Bits) == 16 || in.Mnemonic() != "illegal" {
			dst = append(dst, in.Bits...)
		}
	}
	return dst
}
