package message

import (
	"bytes"
	"debug/elf"
	"slices"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

var isaNames = []string{"XeLP", "XeHP", "XeHPG", "XeHPC", "Xe2", "Xe3", "Xe3p"}

// compiledSends returns what iga64 says of the sends of every zebin in the files. To save time it is given
// the sends alone, each once.
func compiledSends(tb testing.TB, paths ...string) []example {
	tb.Helper()
	var code [Xe3p + 1][]byte
	var seen [Xe3p + 1]map[[16]byte]bool
	for p := range seen {
		seen[p] = map[[16]byte]bool{}
	}
	zebins := 0
	for _, path := range paths {
		files := zebinsIn(tb, path)
		zebins += len(files)
		for _, file := range files {
			target, _ := file.Target.Device()
			p := slices.Index(isaNames, target.ISA)
			if p < 0 {
				tb.Fatalf("%s: no platform for %v", path, file.Target)
			}
			for _, kernel := range file.Kernels() {
				for _, send := range sendsOf(kernel.Code) {
					if !seen[p][send] {
						seen[p][send] = true
						code[p] = append(code[p], send[:]...)
					}
				}
			}
		}
	}
	var examples []example
	for p := range code {
		if len(code[p]) > 0 {
			examples = append(examples, disassemble(tb, Platform(p), code[p])...)
		}
	}
	if len(examples) == 0 {
		tb.Fatal("found no send")
	}
	tb.Logf("%d distinct sends in %d zebins", len(examples), zebins)
	return examples
}

// zebinsIn returns the zebins that a file is, or holds as plain data.
func zebinsIn(tb testing.TB, path string) []*zebin.File {
	tb.Helper()
	var files []*zebin.File
	for data := peer.Read(tb, path); ; data = data[1:] {
		start := bytes.Index(data, []byte(elf.ELFMAG))
		if start < 0 {
			return files
		}
		if data = data[start:]; zebin.Is(data) {
			file, err := zebin.Open(data)
			if err != nil {
				tb.Fatalf("%s: %v", path, err)
			}
			files = append(files, file)
		}
	}
}

func sendsOf(code []byte) (sends [][16]byte) {
	const firstOpcode, lastOpcode, compactBit = 0x31, 0x36, 0x20
	for len(code) >= 16 {
		if code[3]&compactBit != 0 {
			code = code[8:]
			continue
		}
		if opcode := code[0] & 0x7F; opcode >= firstOpcode && opcode <= lastOpcode {
			sends = append(sends, avoidR510([16]byte(code)))
		}
		code = code[16:]
	}
	return sends
}

// avoidR510 moves a sendgx's source 0 from r510, which the compiler uses but iga64 2.40 cannot
// disassemble, to r254. This is the only allowance that the tests make.
func avoidR510(send [16]byte) [16]byte {
	const sendgx, ninthBit = 0x35, 0x04
	if send[0]&0x7F >= sendgx && send[9] == 0xFE {
		send[8] &^= ninthBit
	}
	return send
}

func TestCorpus(t *testing.T) {
	t.Parallel()
	check(t, compiledSends(t, peer.Corpus(t, "*.bin")...))
}

func TestDriverKernels(t *testing.T) {
	t.Parallel()
	check(t, compiledSends(t, peer.DriverLibrary(t)))
}

func BenchmarkAppendComment(b *testing.B) {
	run := func(b *testing.B, examples []example) {
		var buffer []byte
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			if i == len(examples) {
				i = 0
			}
			buffer = AppendComment(buffer[:0], examples[i].Send)
		}
	}
	b.Run("compiled", func(b *testing.B) { run(b, compiledSends(b, peer.Fixtures(b, "*.bin")...)) })
	b.Run("generated", func(b *testing.B) { run(b, readPairs(b)) })
}
