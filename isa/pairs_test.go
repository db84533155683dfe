package isa_test

import (
	"encoding/hex"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/isa"
)

var update = flag.Bool("update", false, "rewrite the pairs in testdata with the help of iga64")

// pair is an instruction and the line that iga64 prints for it, with numeric targets and no trailing spaces.
type pair struct {
	bits []byte
	text string
}

func pairsPath(p isa.Platform) string { return filepath.Join("testdata", p.String()+".txt") }

func readPairs(tb testing.TB, p isa.Platform) (pairs []pair) {
	tb.Helper()
	for _, line := range lines(string(peer.Read(tb, pairsPath(p)))) {
		digits, text, _ := strings.Cut(strings.TrimSuffix(line, "\r"), "|")
		bits, err := hex.DecodeString(strings.TrimSpace(digits))
		if err != nil {
			tb.Fatal(err)
		}
		pairs = append(pairs, pair{bits, text})
	}
	return pairs
}

// writePairs takes the seeds, each other mnemonic and function once, and some random instructions of both sizes.
func writePairs(t *testing.T, p isa.Platform) {
	t.Helper()
	withText := func(instructions [][]byte) [][]byte {
		return slices.DeleteFunc(instructions, func(bits []byte) bool {
			return alone(p, bits).IsRaw() || misprintedByIGA(numericText(p, bits))
		})
	}
	chosen, seen := seeds(p), map[string]bool{}
	for _, bits := range withText(append(everyOpcode(p), sweep(p)...)) {
		name, _, _ := strings.Cut(strings.TrimLeft(numericText(p, bits), " "), " ")
		if !seen[name] && name[0] != '(' && !strings.HasPrefix(name, "bfn.0x") {
			seen[name] = true
			chosen = append(chosen, bits)
		}
	}
	walked := withText(walk(p, 3000))
	chosen = slices.Concat(chosen, walked[len(walked)-60:], withText(randomCompact(p, 3000))[:60])

	var out []byte
	for i, text := range igaLines(t, p, chosen) {
		out = fmt.Appendf(out, "%-32x|%s\n", chosen[i], strings.TrimRight(text, " "))
	}
	if err := os.WriteFile(pairsPath(p), out, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestPairs(t *testing.T) {
	forEachPlatform(t, func(t *testing.T, p isa.Platform) {
		if *update {
			writePairs(t, p)
		}
		pairs := readPairs(t, p)
		if len(pairs) < 200 {
			t.Fatalf("only %d pairs", len(pairs))
		}
		for _, pair := range pairs {
			if got := strings.TrimRight(numericText(p, pair.bits), " "); got != pair.text {
				t.Errorf("%x:\n got %q\nwant %q", pair.bits, got, pair.text)
			}
			checkSameCode(t, p, pair.text, assemble(t, p, pair.text).Code, pair.bits)
		}
	})
}
