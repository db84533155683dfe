package device

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// ErrUnknown is wrapped by every error of Parse and ParseSteppings.
var ErrUnknown = errors.New("unknown device")

// Parse returns the devices that a pattern names, each once, in the pattern's order. A pattern is
// anything that ocloc's -device takes: an acronym, release or family, an IP version ("12.60.7") or
// its decimal value, a PCI id ("0x56a0"), a range ("dg2:pvc", "xe2:", ":dg1"), "*", or a list of
// these with commas. Case, dashes and underscores do not matter.
//
// As in ocloc, a release or family stands for the steppings that shipped, while a range of devices
// has early steppings too. Legacy devices come only when named, alone or at an end of a range.
func Parse(pattern string) ([]Device, error) { return parse(pattern, false) }

// ParseSteppings is Parse, except that a release, family, range or "*" stands for every stepping,
// as in "ocloc ids".
func ParseSteppings(pattern string) ([]Device, error) { return parse(pattern, true) }

func parse(pattern string, everyStepping bool) ([]Device, error) {
	var devices []Device
	var seen [len(rows)]bool
	for item := range strings.SplitSeq(pattern, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		s, err := parseItem(item)
		if err != nil {
			return nil, err
		}
		for i := s.first; i <= s.last; i++ {
			if !seen[i] && s.holds(i, everyStepping) {
				seen[i] = true
				devices = append(devices, rows[i].device())
			}
		}
	}
	if len(devices) == 0 {
		return nil, fmt.Errorf("%w %q: it names no device", ErrUnknown, pattern)
	}
	return devices, nil
}

// A span is a run of rows, with the kinds of row in it that count.
type span struct {
	first, last int
	early       bool // early steppings count
	legacy      bool // legacy devices count
}

func (s span) holds(i int, everyStepping bool) bool {
	r := &rows[i]
	switch {
	case r.product.legacy && !s.legacy:
		return false
	case everyStepping || r.shipped():
		return true
	}
	// A stepping without any name counts only where its version is spelt out.
	return s.early && (r.steppings != "" || i == s.first || i == s.last)
}

func parseItem(item string) (span, error) {
	if item == "*" {
		return span{last: len(rows) - 1, early: true}, nil
	}
	from, to, isRange := strings.Cut(item, ":")
	if !isRange {
		return parseName(item)
	}
	if item == ":" || strings.Contains(to, ":") {
		return span{}, fmt.Errorf("%w %q: a range is FROM:TO, FROM: or :TO", ErrUnknown, item)
	}
	a, b := span{}, span{first: len(rows) - 1, last: len(rows) - 1}
	var err error
	if from != "" {
		if a, err = parseName(from); err != nil {
			return span{}, err
		}
	}
	if to != "" {
		if b, err = parseName(to); err != nil {
			return span{}, err
		}
	}
	return span{min(a.first, b.first), max(a.last, b.last), a.early || b.early, a.legacy || b.legacy}, nil
}

func parseName(name string) (span, error) {
	key := normalize(name)
	if s, ok := findGroup(key); ok {
		return s, nil
	}
	ip, isNumber := parseNumber(key)
	for i := range rows {
		r := &rows[i]
		if isNumber && r.version.ip() == ip || !isNumber && (hasName(r.acronyms, key) || hasName(r.steppings, key)) {
			return span{i, i, true, r.product.legacy}, nil
		}
	}
	if near := nearest(key); near != "" {
		return span{}, fmt.Errorf("%w %q; did you mean %s?", ErrUnknown, name, near)
	}
	return span{}, fmt.Errorf(`%w %q; "gocloc ids" lists the known ones`, ErrUnknown, name)
}

// normalize reduces spellings such as "XE_HPG_CORE" and "xe-hpg" to one.
func normalize(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(name)), "_core")
	return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "")
}

// hasName reports whether a list of names, split by spaces, has one that normalizes to key.
func hasName(names, key string) bool {
	for name := range strings.FieldsSeq(names) {
		if strings.ReplaceAll(name, "-", "") == key {
			return true
		}
	}
	return false
}

// findGroup returns the rows of a release or family, which are always adjacent.
func findGroup(key string) (s span, found bool) {
	var named [len(releases)]bool
	for i, r := range releases {
		named[i] = hasName(r.name, key) || hasName(r.alias, key) || r.family == key
	}
	for i := range rows {
		if !named[rows[i].release] {
			continue
		}
		if !found {
			s, found = span{first: i, legacy: true}, true
		}
		s.last, s.legacy = i, s.legacy && rows[i].product.legacy
	}
	return s, found
}

// parseNumber reads an IP version, its decimal value or a known PCI id.
func parseNumber(key string) (IP, bool) {
	if digits, ok := strings.CutPrefix(key, "0x"); ok {
		id, err := strconv.ParseUint(digits, 16, 16)
		for _, part := range &pciIDs {
			if err == nil && slices.Contains(part.ids, uint16(id)) {
				return part.version.ip(), true
			}
		}
		return 0, false
	}
	if value, err := strconv.ParseUint(key, 10, 32); err == nil {
		return IP(value), true
	}
	return ParseIP(key)
}

// ParseIP reads a version such as "12.60.7", whether or not a known device has it.
func ParseIP(s string) (IP, bool) {
	a, rest, _ := strings.Cut(s, ".")
	b, c, _ := strings.Cut(rest, ".")
	architecture, errA := strconv.ParseUint(a, 10, 10)
	release, errB := strconv.ParseUint(b, 10, 8)
	revision, errC := strconv.ParseUint(c, 10, 6)
	if errA != nil || errB != nil || errC != nil {
		return 0, false
	}
	return NewIP(uint32(architecture), uint32(release), uint32(revision)), true
}

// nearest returns the known name or version most like key, or "" if none is close.
func nearest(key string) string {
	const longestUseful = 32
	if key == "" || len(key) > longestUseful {
		return ""
	}
	// Later rows come first, so that a tie goes to a current device and to a stepping that shipped.
	var names []string
	for _, r := range slices.Backward(rows[:]) {
		names = append(append(names, r.names()...), r.version.ip().String())
	}
	for _, r := range releases {
		names = append(names, r.name, r.family)
	}
	best, bestCost := "", 2*((len(key)+1)/3+1)
	for _, name := range names {
		plain := normalize(name)
		cost := 2 * levenshtein.ComputeDistance(key, plain)
		if strings.HasPrefix(plain, key) || sameLetters(plain, key) {
			cost = min(cost, 1+len(plain)-len(key)) // an unfinished name, or swapped letters
		}
		if cost < bestCost {
			best, bestCost = name, cost
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
