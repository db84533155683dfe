package asm_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/disasm"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/platform"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// layout predicts, without reading anchors, where an edit puts what was at each offset of a kernel.
type layout struct {
	end         map[int]int // where the code before the offset now ends
	place       map[int]int // the same after any padding, so before what was inserted there
	instruction map[int]int // where the instruction itself now is
}

func isInstruction(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.HasPrefix(line, "//") && !strings.HasSuffix(line, ":")
}

// scramble inserts, deletes and uncompacts instructions of one kernel at random.
func scramble(random *rand.Rand, f folder, original parsed, kernel zebin.Kernel) layout {
	pinned, aligned := map[int]bool{}, map[int]bool{}
	for _, r := range original.relocations(".rel.text." + kernel.Name) {
		pinned[int(r.Offset)] = true
	}
	for _, field := range zeinfo.CodeOffsets(original.ZeInfo()) {
		aligned[int(field.Value)] = aligned[int(field.Value)] || field.Kernel == kernel.Name
	}
	file := zebin.TextPrefix + kernel.Name + ".asm"
	instructions := slices.Collect(platform.OfTarget(original.Target).Instructions(kernel.Code))
	used := len(bytes.TrimRight(kernel.Code, "\x00"))
	l := layout{map[int]int{}, map[int]int{}, map[int]int{}}
	var text strings.Builder
	compact, at := "", 0
	for line := range strings.Lines(f.read(file)) {
		if !isInstruction(line) {
			text.WriteString(line)
			continue
		}
		in := instructions[0]
		instructions = instructions[1:]
		l.end[in.Offset] = at
		if aligned[in.Offset] {
			at = (at + 63) / 64 * 64
		}
		l.place[in.Offset] = at
		size := len(in.Bits)
		isCompact := size == 8 && strings.Contains(line, "{Compacted}") && !in.IsBranch()
		switch choice := random.IntN(24); {
		case in.Offset >= used:
		case choice == 0:
			text.WriteString("nop\n")
			at += 16
		case choice == 1 && compact != "":
			text.WriteString(compact)
			at += 8
		case choice == 2 && in.Offset+size < used && !pinned[in.Offset+8] && !pinned[in.Offset+12] && !pinned[in.Offset+14]:
			continue
		case choice == 3 && isCompact:
			line, size, isCompact = strings.Replace(line, "{Compacted}", "", 1), 16, false
		}
		if isCompact {
			compact = line
		}
		l.instruction[in.Offset] = at
		text.WriteString(line)
		at += size
	}
	f.write(file, text.String())
	l.place[0] = 0
	return l
}

// editAtRandom scrambles a zebin's first kernels, checks all that must follow, and returns the result.
func editAtRandom(t *testing.T, data []byte, seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 4))
	f, before := dumpWith(t, data, disasm.Options{}), parse(data)
	layouts := map[int]layout{}
	for _, kernel := range before.Kernels()[:min(len(before.Kernels()), 8)] {
		layouts[kernel.Section] = scramble(random, f, before, kernel)
	}
	result := f.assemble().Data
	after := parse(result)
	checkSymbols(t, before, after, layouts)
	checkRelocations(t, before, after, layouts)
	checkCode(t, before, after, layouts)
	return result
}

func checkSymbols(t *testing.T, before, after parsed, layouts map[int]layout) {
	for i, want := range before.symbols {
		if l, edited := layouts[int(want.Section)]; edited {
			start := l.place[int(want.Value)]
			if want.Size > 0 {
				want.Size = uint64(l.end[int(want.Value+want.Size)] - start)
			}
			want.Value = uint64(start)
		}
		if after.symbols[i] != want {
			t.Errorf("symbol %d is %+v, want %+v", i, after.symbols[i], want)
		}
	}
}

func checkRelocations(t *testing.T, before, after parsed, layouts map[int]layout) {
	for i, table := range before.tables {
		for j, want := range table.Entries {
			got := after.tables[i].Entries[j]
			if l, edited := layouts[table.Target]; edited {
				start := int(want.Offset-1) &^ 7
				if _, isStart := l.instruction[start]; !isStart {
					start -= 8
				}
				moved := l.instruction[start]
				if !bytes.Equal(before.Sections[table.Target].Data[start:][:16], after.Sections[table.Target].Data[moved:][:16]) {
					t.Errorf("the instruction relocated at %d is not at %d", want.Offset, moved)
				}
				want.Offset += uint64(moved - start)
			}
			symbol := before.symbols[want.Symbol]
			base := int(symbol.Section)
			if strings.HasPrefix(symbol.Name, zebin.TextPrefix) { // as in DWARF
				base = slices.IndexFunc(before.Sections, func(s elfobj.Section) bool { return s.Name == symbol.Name })
			}
			if l, edited := layouts[base]; edited && want.Addend != 0 {
				want.Addend = int64(l.place[int(symbol.Value)+int(want.Addend)] - l.place[int(symbol.Value)])
			}
			if got != want {
				t.Errorf("%s has %+v, want %+v", before.Sections[table.Section].Name, got, want)
			}
		}
	}
}

// checkCode covers branch targets, zero tails and .ze_info.
func checkCode(t *testing.T, before, after parsed, layouts map[int]layout) {
	p, zeInfo := platform.OfTarget(before.Target), string(before.ZeInfo())
	fields := zeinfo.CodeOffsets(before.ZeInfo())
	for _, field := range slices.Backward(fields) {
		kernel := before.Kernels()[slices.IndexFunc(before.Kernels(), func(k zebin.Kernel) bool { return k.Name == field.Kernel })]
		if l, edited := layouts[kernel.Section]; edited {
			zeInfo = zeInfo[:field.Start] + fmt.Sprint(l.place[int(field.Value)]) + zeInfo[field.End:]
		}
	}
	if string(after.ZeInfo()) != zeInfo {
		t.Errorf(".ze_info has the offsets %v, from %v", zeinfo.CodeOffsets(after.ZeInfo()), fields)
	}
	for section, l := range layouts {
		code := after.Sections[section].Data
		if tail := len(code) - len(bytes.TrimRight(code, "\x00")); len(code)%64 != 0 || tail < 128 || tail >= 128+64+16 {
			t.Errorf("%d bytes of code end with %d zeros", len(code), tail)
		}
		now := map[int]isa.Instruction{}
		for in := range p.Instructions(code) {
			now[in.Offset] = in
		}
		for in := range p.Instructions(before.Sections[section].Data) {
			at, kept := l.instruction[in.Offset]
			got := slices.Collect(now[at].Targets())
			for i, target := range slices.Collect(in.Targets()) {
				if kept && got[i] != l.place[target] {
					t.Errorf("the branch from %d to %d now goes from %d to %d, want %d", in.Offset, target, at, got[i], l.place[target])
				}
			}
		}
	}
}

func TestEverythingFollowsRandomEdits(t *testing.T) {
	for _, path := range slices.Concat(peer.Fixtures(t, "*.bin"), peer.Fixtures(t, "old/calls.xehp.bin")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for seed := range uint64(5) {
				editAtRandom(t, peer.Read(t, path), seed)
			}
		})
	}
}

func TestDriverLoadsRandomEdits(t *testing.T) {
	patterns := []string{"globals.*.bin", "calls.*.bin"}
	if peer.Full() {
		patterns = []string{"*.bin"}
	}
	for _, pattern := range patterns {
		for _, path := range peer.Corpus(t, pattern) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				result := editAtRandom(t, peer.Read(t, path), 7)
				if peer.Load(t, deviceOf(path), path).Outcome == "native" { // the simulation cannot load all
					mustLoad(t, deviceOf(path), result)
				}
			})
		}
	}
}
