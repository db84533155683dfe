package device_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/device"
)

func names(devices []device.Device) string {
	var list []string
	for _, d := range devices {
		list = append(list, d.Name)
	}
	return strings.Join(list, " ")
}

func one(tb testing.TB, name string) device.Device {
	tb.Helper()
	devices, err := device.Parse(name)
	if err != nil || len(devices) != 1 {
		tb.Fatalf("Parse(%q) = %v, %v", name, devices, err)
	}
	return devices[0]
}

func TestTable(t *testing.T) {
	all := device.All()
	for i, d := range all {
		if i > 0 && all[i-1].IP >= d.IP {
			t.Errorf("%v is out of order", d)
		}
		if got, ok := device.Lookup(d.IP); !ok || got != d {
			t.Errorf("Lookup(%v) = %v", d.IP, got)
		}
		for _, name := range append(d.Names(), d.Name, d.IP.String(), fmt.Sprint(uint32(d.IP))) {
			if got := one(t, name); got != d {
				t.Errorf("%s names %v, not %v", name, got, d)
			}
		}
		if got := one(t, d.Platform); got.ProductFamily != d.ProductFamily {
			t.Errorf("platform %s names %v", d.Platform, got)
		}
		// A group is parsed as a run of rows, so its rows must be adjacent.
		for _, group := range []string{d.Release, d.Family} {
			members, err := device.ParseSteppings(group)
			if err != nil || slices.ContainsFunc(members, func(m device.Device) bool { return m.Release != group && m.Family != group }) {
				t.Errorf("%s holds %s (%v)", group, names(members), err)
			}
		}
	}
}

func TestParse(t *testing.T) {
	for pattern, want := range map[string]string{
		"PVC":                "pvc",
		"DG2_G10_C0":         "dg2",
		"adls":               "adl-s",
		"012.060.7":          "pvc",
		"50495488":           "dg1",
		"0x56A0":             "dg2",
		"0xbd5":              "pvc",
		"20.1.4":             "20.1.4",
		"xe_hp_sdv":          "xe-hp-sdv",
		"bmg, pvc,bmg-g21,":  "bmg pvc",
		"XE_HPG_CORE":        "dg2 acm-g11 acm-g12",
		"xe2":                "bmg bmg-g31 lnl",
		"gen11":              "icllp lkf ehl",
		"xe-hpc:xe-hpg":      "dg2 acm-g11 acm-g12 pvc-sdv pvc",
		"dg1:dg2":            "dg1 dg2-g10-a0 dg2-g10-a1 dg2-g10-b0 dg2",
		"bmg:lnl":            "bmg bmg-g31 lnl-a0 lnl-a1 lnl",
		":rkl":               "tgllp rkl",
		"lkf:tgl":            "lkf ehl tgllp",
		":kbl":               "bdw skl kbl",
		"xe3p:":              "nvl-p cri",
		"tgl,nvl-p-a0:,:rkl": "tgllp nvl-p-a0 nvl-p cri rkl",
	} {
		if got, err := device.Parse(pattern); err != nil || names(got) != want {
			t.Errorf("Parse(%q) = %s, %v; want %s", pattern, names(got), err, want)
		}
	}
	if got, _ := device.ParseSteppings("*"); !slices.Equal(got, device.Current()) {
		t.Errorf("ParseSteppings(*) = %s", names(got))
	}
}

func TestParseErrors(t *testing.T) {
	for pattern, want := range map[string]string{
		"":            "names no device",
		",":           "names no device",
		"pcv":         "did you mean pvc?",
		"bmg,lml":     `"lml"; did you mean lnl?`,
		"acm-g13:":    "did you mean acm-g1",
		"xe2-hgp":     "did you mean xe2-hpg?",
		"12.60":       "did you mean 12.60.7?",
		"12.60.71":    "did you mean 12.60.7?",
		"12.316.7":    "unknown device",
		"0xffff":      "gocloc ids",
		"radeon":      "gocloc ids",
		"dg1:dg2:pvc": "a range is",
		":":           "a range is",
		"\x1b[2J":     `"\x1b[2J"`,
	} {
		if _, err := device.Parse(pattern); !errors.Is(err, device.ErrUnknown) || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v; want %s", pattern, err, want)
		}
	}
}

func TestTarget(t *testing.T) {
	const steppings3To5 = 1<<13 | 3<<8 | 5<<16
	tests := []struct {
		target             device.Target
		text, device, fits string
	}{
		{device.Target{}, "no device", "", ""},
		{device.Target{Config: one(t, "pvc").IP, Core: 18}, "pvc (12.60.7)", "pvc", "pvc"},
		{device.Target{Config: one(t, "bmg").IP}, "bmg (20.1.0)", "bmg", "bmg bmg-g31 lnl"},
		{device.Target{Config: one(t, "lnl").IP}, "lnl (20.4.4)", "lnl", "lnl"},
		{device.Target{Config: device.NewIP(20, 3, 0), ProductFamily: 1274}, "unknown device 20.3.0", "bmg", ""},
		{device.Target{Config: one(t, "pvc").IP | 0x100}, "unknown device 0x030f0107", "", ""},
		{device.Target{ProductFamily: 1273}, "arl family", "arl-h", "arl-h-a0 arl-h"},
		{device.Target{ProductFamily: 20}, "cfl family", "cfl", "cfl whl cml"},
		{device.Target{Core: 8960}, "Xe3p core", "cri", "nvl-p-a0 nvl-p cri"},
		{device.Target{Core: 15}, "Gen11 core", "icllp", "icllp lkf ehl"},
		{device.Target{ProductFamily: 1271, Metadata: steppings3To5}, "pvc family, steppings 3 to 5", "pvc-xt-a0", "pvc-xt-a0 pvc-xt-b0"},
		{device.Target{ProductFamily: 1271, Core: 18}, "unknown device (product family 1271, core 18)", "", ""},
	}
	for _, tt := range tests {
		d, _ := tt.target.Device()
		fits := names(slices.DeleteFunc(device.All(), func(d device.Device) bool { return !tt.target.Fits(d) }))
		if tt.target.String() != tt.text || d.Name != tt.device || fits != tt.fits {
			t.Errorf("%#v is %q, for %q, and fits %q", tt.target, tt.target, d.Name, fits)
		}
	}
}

func TestVariants(t *testing.T) {
	if v := one(t, "arl-s").Variants(); len(v) != 2 || v[0].Platform != "mtl" || v[1].Platform != "arl" || v[0].IP != v[1].IP {
		t.Errorf("variants of arl-s: %#v", v)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"pvc", "XE_HPG_CORE", "dg1:acm-g10,0x56a0", ":12.60.7", "51314695", "*", "pcv"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		devices, err := device.Parse(pattern)
		if err != nil {
			if !errors.Is(err, device.ErrUnknown) || strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Fatalf("error %q", err)
			}
			return
		}
		// Naming the result again gives the same list, which also shows that it has no repeats.
		if again, err := device.Parse(strings.ReplaceAll(names(devices), " ", ",")); !slices.Equal(again, devices) || err != nil {
			t.Fatalf("%s became %s (%v)", names(devices), names(again), err)
		}
		steppings, _ := device.ParseSteppings(pattern)
		for _, d := range devices {
			if !slices.Contains(steppings, d) {
				t.Fatalf("ParseSteppings lacks %v", d)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		one(b, "bmg")
	}
}

func ExampleParse() {
	devices, _ := device.Parse("xe2,0x56a0")
	for _, d := range devices {
		fmt.Println(d, d.ISA)
	}
	// Output:
	// bmg (20.1.0) Xe2
	// bmg-g31 (20.2.0) Xe2
	// lnl (20.4.4) Xe2
	// dg2 (12.55.8) XeHPG
}
