package concat_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/concat"
	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/fattest"
	"github.com/gocloc/gocloc/internal/peer"
)

func TestPrune(t *testing.T) {
	for _, tt := range []struct{ input, devices, want, unserved string }{
		{"64.pvc=pvc 64.bmg=bmg notes=junk generic_ir=wrapper", "lnl", "64.bmg=bmg generic_ir=wrapper", ""},
		{"64.bmg=bmg 64.lnl=lnl", "lnl", "64.lnl=lnl", ""},
		{"64.pvc=pvc generic_ir=wrapper generic_ir=junk", "ptl", "generic_ir=wrapper", ""},
		{"64.pvc=pvc 64.bmg=bmg", "ptl,pvc", "64.pvc=pvc", "ptl"},
		{"64.12.10.0=dg1+ir 64.pvc=pvc", "rkl", "64.12.10.0=dg1+ir", ""},
		{"64.12.10.0=dg1+ir generic_ir=wrapper", "rkl", "generic_ir=wrapper", ""},
		{"64.mtl=mtl 64.arl=mtl+other 64.pvc=pvc", "arl-s", "64.mtl=mtl 64.arl=mtl+other", ""},
		{"64.pvc.47=pvc+other 64.pvc.3=12.60.3 64.12.60.7=pvc", "pvc", "64.pvc.47=pvc+other 64.12.60.7=pvc", ""},
		{"32.12.60.7=pvc 32.bmg=bmg 64.pvc=pvc", "pvc", "32.12.60.7=pvc 64.pvc=pvc", ""},
		{"12.60.7=pvc 20.1.0=bmg", "pvc", "64.12.60.7=pvc", ""},
		{"64.9.0.9=executable 64.9.1.9=executable", "skl", "64.9.0.9=executable", ""},
		{"64.pvc=wrapper generic_ir=wrapper", "pvc", "64.pvc=wrapper generic_ir=wrapper", ""},
		{"bmg", "lnl,pvc", "bmg", "pvc"},
	} {
		devices, _ := device.Parse(tt.devices)
		got, err := concat.Prune(file(t, tt.input), devices)
		if err != nil {
			t.Fatalf("%s: %v", tt.input, err)
		}
		wantUnserved, _ := device.Parse(tt.unserved)
		if data := written(t, got); !bytes.Equal(data, file(t, tt.want)) || !slices.Equal(got.Unserved, wantUnserved) {
			t.Errorf("%s for %s: %s, and nothing for %v", tt.input, tt.devices, names(t, data), got.Unserved)
		}
	}
}

func TestPruneToNothing(t *testing.T) {
	for spec, want := range map[string]string{"64.pvc=pvc": "no name starts with 64.30.0 or 64.ptl", "pvc": "it is a zebin for pvc"} {
		if _, err := concat.Prune(file(t, spec), []device.Device{fattest.Device(t, "ptl")}); !errors.Is(err, concat.ErrNothingKept) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

// eachPrune runs check on n seeded archives, for each device kept.
func eachPrune(t *testing.T, seed uint64, n int, check func(what string, before, after []byte, d device.Device)) {
	random := rand.New(rand.NewPCG(seed, 0))
	for n > 0 {
		kin := fattest.Kin(t, random)
		members := fattest.RandomMembers(random, kin) + " " + fattest.RandomMembers(random, kin)
		kept := slices.DeleteFunc(kin, func(device.Device) bool { return random.IntN(3) > 0 })
		before := file(t, members)
		pruned, err := concat.Prune(before, kept)
		if errors.Is(err, concat.ErrNothingKept) {
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", members, err)
		}
		n--
		after := written(t, pruned)
		for _, d := range kept {
			check(members+" gives "+names(t, after), before, after, d)
		}
	}
}

func checkPruned(t *testing.T, what string, before, after []byte, listed device.Device) {
	t.Helper()
	for _, d := range listed.Variants() {
		was, is := loader(before)(d), loader(after)(d)
		if is.Load < was.Load || was.Load == fatbin.Native && (isOwn(was, d) && !isOwn(is, d) || len(is.IR.Module) == 0 && len(was.IR.Module) > 0) {
			t.Errorf("%s: %v loaded %v from %v, and now %v from %v", what, d, was.Load, was.From, is.Load, is.From)
		}
	}
}

func TestPruneKeepsItsPromise(t *testing.T) {
	eachPrune(t, 3, rounds(1000, 20000), func(what string, before, after []byte, d device.Device) { checkPruned(t, what, before, after, d) })
}

func TestPruneKeepsItsPromiseInTheDriver(t *testing.T) {
	eachPrune(t, 4, rounds(5, 150), func(what string, before, after []byte, d device.Device) {
		for _, load := range apis {
			was, is := load(t, d.IP.String(), peer.TempFile(t, "before.ar", before)), load(t, d.IP.String(), peer.TempFile(t, "after.ar", after))
			if is.Outcome != was.Outcome && was.Outcome != "reject" && is.Outcome != "native" {
				t.Errorf("%s: on %v: %s\nwas %s", what, d, is.Line, was.Line)
			}
		}
	})
}

func FuzzPrune(f *testing.F) {
	f.Add(file(f, "64.bmg=bmg 64.lnl=lnl+ir generic_ir=wrapper"), "xe2")
	f.Add(file(f, "12.60.7=pvc 32.pvc=junk 64.12.60.1=pvc-sdv+ir"), "pvc,12.60.5")
	f.Fuzz(func(t *testing.T, data []byte, pattern string) {
		devices, _ := device.ParseSteppings(pattern)
		pruned, err := concat.Prune(data, devices)
		if err != nil {
			return
		}
		after := written(t, pruned)
		for _, d := range devices {
			checkPruned(t, pattern, data, after, d)
		}
	})
}

func BenchmarkPrune(b *testing.B) {
	data := file(b, "tiny.fat.ar")
	devices, _ := device.Parse("xe2")
	for b.Loop() {
		if _, err := concat.Prune(data, devices); err != nil {
			b.Fatal(err)
		}
	}
}
