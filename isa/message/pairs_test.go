package message

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
)

var update = flag.Bool("update", false, "rewrite "+pairsFile+" from iga64")

const (
	pairsFile   = "testdata/pairs.txt"
	pairsHeader = "# Platform, SFID, and iga64's line for a generated send. Refresh with: go test -run TestPairs -update\n"
)

func TestPairs(t *testing.T) {
	if *update {
		writePairs(t)
	}
	check(t, readPairs(t))
}

func readPairs(tb testing.TB) []example {
	tb.Helper()
	var examples []example
	for line := range strings.Lines(strings.TrimPrefix(string(peer.Read(tb, pairsFile)), pairsHeader)) {
		columns := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		platform := slices.Index(platformNames, columns[0])
		sfid, err := strconv.ParseUint(columns[1], 16, 4)
		if platform < 0 || err != nil {
			tb.Fatalf("%s: bad line %q", pairsFile, line)
		}
		e := parseSend(tb, Platform(platform), columns[2])
		e.SFID = SFID(sfid)
		examples = append(examples, e)
	}
	if len(examples) < len(units()) {
		tb.Fatalf("%s has only %d lines", pairsFile, len(examples))
	}
	return examples
}

// commentWord matches a word of a comment, but no plain number.
var commentWord = regexp.MustCompile(`\b[a-zA-Z]\w*|\?+`)

// writePairs keeps, of a sweep, the first send of each unit and those that use a word new to their
// platform and kind of message.
func writePairs(t *testing.T) {
	type use struct {
		unit
		word string
	}
	seen := map[use]bool{}
	file := []byte(pairsHeader)
	rng := rand.New(rand.NewPCG(2, 0))
	for _, u := range units() {
		mask, _ := u.sweptBits()
		for i, e := range askIGA(t, rng, u.sweep(rng, mask)) {
			if e.HasInd1 && !e.HasInd0 {
				continue // its line would be read back as having the first
			}
			kind, isNew := u, i == 0
			if e.isLSC() {
				kind.sfid = UGM
			}
			words := commentWord.FindAllString(e.comment, -1)
			if e.DescIsReg && e.Src0IsNull {
				words = append(words, "wr:0")
			}
			for _, word := range words {
				isNew = isNew || !seen[use{kind, word}]
				seen[use{kind, word}] = true
			}
			if isNew {
				operands, _, _ := strings.Cut(e.line, " // ")
				operands = strings.Join(strings.Fields(operands), " ")
				file = fmt.Appendf(file, "%s %X %s // %s\n", platformNames[u.platform], uint8(u.sfid), operands, e.comment)
			}
		}
	}
	if err := os.WriteFile(pairsFile, file, 0o600); err != nil {
		t.Fatal(err)
	}
}
