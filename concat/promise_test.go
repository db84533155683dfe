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

var apis = []func(tb testing.TB, device, path string) peer.Loading{peer.Load, peer.LoadOpenCL}

func rounds(quick, full int) int {
	if peer.Full() {
		return full
	}
	return quick
}

// randomInputs returns a list for inputs, of zebins and hand-made archives for related devices.
func randomInputs(random *rand.Rand, kin []device.Device) string {
	var list []string
	for range 1 + random.IntN(4) {
		if random.IntN(2) == 0 {
			list = append(list, fattest.RandomZebin(random, kin))
		} else {
			list = append(list, fattest.RandomMembers(random, kin))
		}
	}
	return strings.Join(list, " | ")
}

// eachMerge runs check on n seeded sets of inputs that are free of conflicts.
func eachMerge(t *testing.T, seed uint64, n int, check func(what string, files []concat.Input, output []byte, kin []device.Device)) {
	random := rand.New(rand.NewPCG(seed, 0))
	for n > 0 {
		kin := fattest.Kin(t, random)
		list := randomInputs(random, kin)
		files := inputs(t, list)
		options := concat.Options{DedupIR: random.IntN(4) == 0}
		result, err := concat.Merge(files, options)
		if errors.As(err, new(*concat.ConflictError)) {
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", list, err)
		}
		n--
		output := written(t, result)
		check(list+" gives "+names(t, output), files, output, kin)
	}
}

func everyVariant() []device.Device {
	var devices []device.Device
	for _, d := range device.Current() {
		devices = append(devices, d.Variants()...)
	}
	return devices
}

// loader returns what the driver makes of a whole file, archive or not.
func loader(data []byte) func(device.Device) fatbin.Choice {
	c := fatbin.Inspect(data)
	return func(d device.Device) fatbin.Choice {
		switch {
		case c.Archive != nil:
			return c.Archive.Select(d)
		case c.Zebin != nil && c.Zebin.Fits(d):
			return fatbin.Choice{Load: fatbin.Native, Image: c}
		case len(c.IR.Module) > 0:
			return fatbin.Choice{Load: fatbin.JIT, Image: c}
		}
		return fatbin.Choice{}
	}
}

func isOwn(c fatbin.Choice, d device.Device) bool {
	return c.Load == fatbin.Native && c.Image.Zebin.Target.Config == d.IP && !c.Fallback()
}

// checkPromise excuses only the rebuilding of a lone zebin where there is no fallback.
func checkPromise(t *testing.T, what string, files []concat.Input, output []byte, noFallback bool) {
	t.Helper()
	after := loader(output)
	for _, in := range files {
		before := loader(in.Data)
		for _, d := range everyVariant() {
			was, is := before(d), after(d)
			if was.Load == fatbin.JIT && noFallback && !fatbin.Is(in.Data) {
				continue
			}
			if is.Load < was.Load || isOwn(was, d) && !isOwn(is, d) {
				t.Errorf("%s: %v (%s) loads %s as %v, and the output as %v from %v", what, d, d.Platform, in.Name, was.Load, is.Load, is.From)
			}
		}
	}
}

func TestPromiseHolds(t *testing.T) {
	eachMerge(t, 1, rounds(1000, 20000), func(what string, files []concat.Input, output []byte, _ []device.Device) {
		checkPromise(t, what, files, output, false)
	})
}

func TestPromiseHoldsInTheDriver(t *testing.T) {
	rank := func(l peer.Loading) int { return slices.Index([]string{"", "reject", "jit", "native"}, l.Outcome) }
	eachMerge(t, 2, rounds(4, 30), func(what string, files []concat.Input, output []byte, devices []device.Device) {
		if peer.Full() {
			devices = device.Current()
		}
		outPath := peer.TempFile(t, "out.ar", output)
		for _, d := range devices {
			for _, load := range apis {
				is := load(t, d.IP.String(), outPath)
				for _, in := range files {
					if is.Outcome == "native" {
						break
					}
					if was := load(t, d.IP.String(), peer.TempFile(t, "in", in.Data)); rank(is) < rank(was) || rank(is) == 0 {
						t.Errorf("%s: on %v, %s: %s\nthe output: %s", what, d, in.Name, was.Line, is.Line)
					}
				}
			}
		}
	})
}

// For every set of related zebins, no choice of fewer names would keep the promise.
func TestFewestMembers(t *testing.T) {
	for _, group := range []string{"dg2,acm-g11,acm-g12,dg2-g10-a0", "xe-lpg:xe-lpgplus", "xe2,20.1.1,20.1.4", "xe3"} {
		kin, _ := device.Parse(group)
		for set := 1; set < 1<<len(kin); set++ {
			var chosen []string
			var zebins []*fatbin.Content
			for i, d := range kin {
				if set>>i&1 == 1 {
					chosen, zebins = append(chosen, d.Name), append(zebins, fatbin.Inspect(file(t, d.Name)))
				}
			}
			output, _ := merge(t, inputs(t, strings.Join(chosen, "|")), concat.Options{})
			if again, _ := merge(t, []concat.Input{{Name: "output", Data: output}}, concat.Options{}); !bytes.Equal(again, output) {
				t.Errorf("%v gives %s, and that in turn %s", chosen, names(t, output), names(t, again))
			}
			// Each zebin needs a member, so only an output with more can be beaten.
			if n := len(parse(t, output).Files()); n > len(zebins) && canServe(zebins, nil, n-1) {
				t.Errorf("%v gives %s, but fewer members would do", chosen, names(t, output))
			}
		}
	}
}

// canServe tries every way to add at most spare members for the first device that is not yet served.
func canServe(zebins []*fatbin.Content, members []*fatbin.Candidate, spare int) bool {
	for _, d := range everyVariant() {
		fitting := slices.DeleteFunc(slices.Clone(zebins), func(z *fatbin.Content) bool { return !z.Zebin.Fits(d) })
		if at := slices.IndexFunc(fitting, func(z *fatbin.Content) bool { return z.Zebin.Target.Config == d.IP }); at >= 0 {
			fitting = fitting[at : at+1]
		}
		search := fatbin.NewSearch(d)
		if c := search.Among(members); len(fitting) == 0 || c.Load == fatbin.Native && slices.Contains(fitting, c.Image) {
			continue
		}
		for _, z := range fitting {
			for _, name := range search.Names() {
				member := &fatbin.Candidate{Name: name, Content: func() *fatbin.Content { return z }}
				if spare > 0 && canServe(zebins, append(slices.Clip(members), member), spare-1) {
					return true
				}
			}
		}
		return false
	}
	return true
}

func FuzzMerge(f *testing.F) {
	f.Add(file(f, "64.bmg=bmg generic_ir=wrapper"), file(f, "lnl+ir"), false)
	f.Add(file(f, "12.60.7=pvc 64.pvc-with-a-long-name=pvc-sdv+ir"), file(f, "64.12.60=nested a=junk"), true)
	f.Add(file(f, "ptl+ir"), file(f, "spirv"), true)
	f.Fuzz(func(t *testing.T, first, second []byte, dedup bool) {
		files := []concat.Input{{Name: "first", Data: first}, {Name: "second", Data: second}}
		result, err := concat.Merge(files, concat.Options{DedupIR: dedup})
		if err != nil {
			if !strings.Contains(err.Error(), "first") && !strings.Contains(err.Error(), "second") {
				t.Fatalf("the error names no input: %v", err)
			}
			return
		}
		output := written(t, result)
		if a := parse(t, output); a.Refusal() != nil || len(a.Damage()) > 0 {
			t.Fatalf("the output is unsound: %v %v", a.Refusal(), a.Damage())
		}
		checkPromise(t, names(t, output), files, output, strings.Contains(strings.Join(result.Warnings, ""), "there is no fallback"))
	})
}
