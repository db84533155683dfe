package device

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
)

func versions(devices []Device) []string {
	var list []string
	for _, d := range devices {
		list = append(list, d.IP.String())
	}
	return list
}

func TestNamesMatchOcloc(t *testing.T) {
	_, list, _ := strings.Cut(peer.Run(t, "ocloc", "ids", "--help").Stdout, "acronyms: ")
	names := strings.Split(strings.TrimRight(list, ".\n"), ", ")
	if len(names) < 100 {
		t.Fatalf("ocloc lists only %q", names)
	}
	for _, name := range slices.Clone(names) {
		names = append(names, strings.ToUpper(strings.ReplaceAll(name, "-", "_")))
	}
	for _, d := range Current() {
		names = append(append(names, d.Names()...), d.Platform, d.IP.String(), fmt.Sprint(uint32(d.IP)), d.Release+"_core")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		want := strings.Fields(strings.TrimPrefix(peer.Run(t, "ocloc", "ids", name).Stdout, "Matched ids:"))
		if got, err := ParseSteppings(name); err != nil || !slices.Equal(versions(got), want) {
			t.Errorf("%s: got %v (%v), want %v", name, versions(got), err, want)
		}
	}
}

func TestPatternsMatchOcloc(t *testing.T) {
	patterns := []string{"xe-hpg", "bmg:lnl-m", "xe3p:"}
	if peer.Full() {
		patterns = append(patterns, "*", "xe", "xe:xe2", ":xe-hpc", "xe-lpg:xe-hpg", ":dg2", "12.60.5:", "gen12lp,ptl,xe2")
	}
	source := peer.TempFile(t, "empty.cl", []byte("\n"))
	built := regexp.MustCompile(`for : (.*)\.`)
	for _, pattern := range patterns {
		out := peer.Run(t, "ocloc", "-file", source, "-device", pattern, "-o", filepath.Join(t.TempDir(), "out")).Stdout
		var targets []string
		for _, match := range built.FindAllStringSubmatch(out, -1) {
			targets = append(targets, match[1])
		}
		want, errWant := Parse(strings.Join(targets, ","))
		if got, err := Parse(pattern); err != nil || errWant != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v (%v), but ocloc says\n%s", pattern, got, err, out)
		}
	}
}

// ocloc names the earliest stepping, so only architecture and release can be compared.
func TestPCIIDsMatchOcloc(t *testing.T) {
	detected := regexp.MustCompile(`device id: (.*)`)
	for _, part := range pciIDs {
		d, ok := Lookup(part.version.ip())
		if !ok || !findRow(d.IP).shipped() {
			t.Fatalf("%v is no shipped device", part.version)
		}
		if d.Legacy {
			continue
		}
		for _, id := range part.ids {
			if id > 0x674c && id <= 0x6750 {
				continue // cri's later ids are in the driver's source, but not yet in ocloc 26.27
			}
			match := detected.FindStringSubmatch(peer.Run(t, "ocloc", "-file", os.DevNull+".cl", "-device", fmt.Sprintf("%#04x", id)).Stdout)
			if match == nil {
				t.Fatalf("ocloc does not know %#04x", id)
			}
			if want, err := Parse(match[1]); err != nil || want[0].IP>>14 != d.IP>>14 {
				t.Errorf("%#04x is %v, but %s in ocloc", id, d, match[1])
			}
		}
	}
}
