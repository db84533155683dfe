package inspect

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// applied checks that the changes lead from a to b, and returns how many lines they hold.
func applied(t *testing.T, a, b []uint64) (lines int) {
	t.Helper()
	var result []uint64
	next := 0
	for _, c := range diffKeys(a, b) {
		if result = append(result, a[next:c.Start]...); len(result) != c.ReplStart {
			t.Fatalf("%+v starts at line %d of the result", c, len(result))
		}
		result, next = append(result, b[c.ReplStart:c.ReplEnd]...), c.End
		lines += c.End - c.Start + c.ReplEnd - c.ReplStart
	}
	if !slices.Equal(append(result, a[next:]...), b) {
		t.Fatal("the changes do not lead to b")
	}
	return lines
}

// TestDiffKeysStaysShort edits lines from a small alphabet, as instructions are, far more often than
// package lcs alone can follow.
func TestDiffKeysStaysShort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, test := range []struct{ period, edits, longest int }{{50_000, 2000, 2}, {50_000, 30, 600}, {40, 1000, 1}} {
		a := make([]uint64, 50_000)
		for i := range a {
			if a[i] = random.Uint64N(20); i >= test.period {
				a[i] = a[i-test.period]
			}
		}
		b, edited := slices.Clone(a), 0
		for i := range test.edits {
			at, size := random.IntN(len(b)-test.longest), 1+random.IntN(test.longest)
			if edited += size; i%2 == 0 {
				b = slices.Delete(b, at, at+size)
			} else {
				b = slices.Insert(b, at, slices.Repeat([]uint64{random.Uint64N(20)}, size)...)
			}
		}
		if lines := applied(t, a, b); lines > edited*3/2 {
			t.Errorf("%+v: %d lines differ after %d were edited", test, lines, edited)
		}
	}
}

func FuzzDiffKeys(f *testing.F) {
	f.Add([]byte("the quick brown fox jumps over the lazy dog"), []byte("the quack brown fix jumps the lazy old dog"), uint8(9))
	f.Fuzz(func(t *testing.T, a, b []byte, times uint8) {
		keys := func(text []byte) (keys []uint64) {
			for _, c := range text[:min(len(text), 500)] {
				keys = append(keys, uint64(c))
			}
			return slices.Repeat(keys, 1+int(times%16))
		}
		applied(t, keys(a), keys(b))
	})
}
