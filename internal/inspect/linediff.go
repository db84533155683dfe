package inspect

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// diffKeys returns the changes that turn a into b, in order.
//
// Package lcs finds the shortest diff of up to a hundred changes, and gives up on the middle of a longer
// one. So long stretches are first cut at runs of lines that occur once on each side.
func diffKeys(a, b []uint64) []lcs.Diff {
	ids := make(map[uint64]rune, 1<<8)
	number := func(keys []uint64) []rune {
		numbered := make([]rune, len(keys))
		for i, key := range keys {
			id, isKnown := ids[key]
			if !isKnown {
				id = rune(len(ids))
				ids[key] = id
			}
			numbered[i] = id
		}
		return numbered
	}
	d := differ{a: number(a), b: number(b)}
	const longestRun = 64
	d.compare(lcs.Diff{End: len(a), ReplEnd: len(b)}, longestRun)
	return d.changes
}

type differ struct {
	a, b    []rune
	changes []lcs.Diff
}

// exactLines is how many lines, on both sides together, package lcs always compares exactly.
const exactLines = 100

// compare finds the changes in a stretch, cutting it at unique runs of the given length, then shorter.
func (d *differ) compare(s lcs.Diff, run int) {
	for s.Start < s.End && s.ReplStart < s.ReplEnd && d.a[s.Start] == d.b[s.ReplStart] {
		s.Start, s.ReplStart = s.Start+1, s.ReplStart+1
	}
	for s.Start < s.End && s.ReplStart < s.ReplEnd && d.a[s.End-1] == d.b[s.ReplEnd-1] {
		s.End, s.ReplEnd = s.End-1, s.ReplEnd-1
	}
	a, b := d.a[s.Start:s.End], d.b[s.ReplStart:s.ReplEnd]
	switch {
	case len(a) == 0 && len(b) == 0:
	case len(a) == 0 || len(b) == 0:
		d.changes = append(d.changes, s)
	case len(a)+len(b) <= exactLines || run < 2:
		d.compareAnchorless(s)
	default:
		rest := s
		for _, anchor := range anchors(a, b, run) {
			if x, y := s.Start+anchor[0], s.ReplStart+anchor[1]; x >= rest.Start && y >= rest.ReplStart {
				d.compare(lcs.Diff{Start: rest.Start, End: x, ReplStart: rest.ReplStart, ReplEnd: y}, run/4)
				rest.Start, rest.ReplStart = x+run, y+run
			}
		}
		d.compare(rest, run/4)
	}
}

// compareAnchorless hands a stretch to package lcs, and again any middle that it gave up on.
func (d *differ) compareAnchorless(s lcs.Diff) {
	size := func(s lcs.Diff) int { return s.End - s.Start + s.ReplEnd - s.ReplStart }
	first := len(d.changes)
	for pending := []lcs.Diff{s}; len(pending) > 0; {
		s, pending = pending[len(pending)-1], pending[:len(pending)-1]
		for _, c := range lcs.DiffRunes(d.a[s.Start:s.End], d.b[s.ReplStart:s.ReplEnd]) {
			c = lcs.Diff{Start: s.Start + c.Start, End: s.Start + c.End, ReplStart: s.ReplStart + c.ReplStart, ReplEnd: s.ReplStart + c.ReplEnd}
			if size(s) > exactLines && size(c) < size(s) && c.End-c.Start > 1 && c.ReplEnd-c.ReplStart > 1 {
				pending = append(pending, c)
			} else {
				d.changes = append(d.changes, c)
			}
		}
	}
	slices.SortFunc(d.changes[first:], func(a, b lcs.Diff) int { return a.Start + a.ReplStart - b.Start - b.ReplStart })
}

// anchors returns the starts of runs that occur once in a and once in b: the most that are in the same
// order in both.
func anchors(a, b []rune, run int) [][2]int {
	const repeated = -1
	type places [2]int32 // plus one
	seen := make(map[uint64]places, len(a))
	var order []uint64
	for side, lines := range [...][]rune{a, b} {
		const base = 0x9e3779b97f4a7c15
		var hash, leaving uint64 = 0, 1
		for i, line := range lines {
			if hash = hash*base + uint64(line) + 1; i < run {
				leaving *= base
			} else {
				hash -= leaving * (uint64(lines[i-run]) + 1)
			}
			found := seen[hash]
			switch {
			case i < run-1 || side == 1 && found[0] <= 0:
				continue
			case found[side] != 0:
				found[side] = repeated
			default:
				if found[side] = int32(i - run + 2); side == 1 {
					order = append(order, hash)
				}
			}
			seen[hash] = found
		}
	}
	var pairs [][2]int
	var ends, previous []int // of the best chain of each length; of each pair in its chain
	for _, hash := range order {
		x, y := int(seen[hash][0])-1, int(seen[hash][1])-1
		if y < 0 || !slices.Equal(a[x:x+run], b[y:y+run]) {
			continue
		}
		length := sort.Search(len(ends), func(i int) bool { return pairs[ends[i]][0] > x })
		if previous = append(previous, -1); length > 0 {
			previous[len(pairs)] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, 0)
		}
		ends[length], pairs = len(pairs), append(pairs, [2]int{x, y})
	}
	chain := make([][2]int, len(ends))
	for i, at := len(ends)-1, -1; i >= 0; i-- {
		if i == len(ends)-1 {
			at = ends[i]
		}
		chain[i], at = pairs[at], previous[at]
	}
	return chain
}
