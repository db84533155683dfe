package fatbin_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/fattest"
	"github.com/gocloc/gocloc/internal/peer"
)

// selections holds the driver's answers; TestSelectionsAreTheDrivers checks them against it.
var selections = []struct{ members, device, want string }{
	{"12.60.7=pvc 20.1.0=bmg", "pvc", "reject"},
	{"32.12.60.7=pvc", "pvc", "reject"},
	{"64.12.60.1=pvc-sdv 64.12.60.7=pvc", "pvc", "native 64.12.60.7"},
	{"64.12.60.1=pvc-sdv 64.12.60.7=pvc", "12.60.5", "reject"},
	{"64.12.60.1=pvc-sdv+ir generic_ir=wrapper", "pvc", "jit 64.12.60.1"},
	{"64.20.1.4=20.1.4 64.20.1.0=bmg", "bmg", "native 64.20.1.0"},
	{"64.20.1.4=20.1.4", "bmg", "native 64.20.1.4"},
	{"64.12.10.0=dg1 64.12.1.0=rkl", "rkl", "native 64.12.1.0"},
	{"64.12.10.0=dg1 64.12.1=rkl", "rkl", "reject"},
	{"64.12.10.0=dg1+ir", "rkl", "jit 64.12.10.0"},
	{"64.pvc-sdv=pvc-sdv 64.pvc=pvc", "pvc", "reject"},
	{"64.pvc.3=12.60.3 64.pvc.7=pvc", "pvc", "native 64.pvc.7"},
	{"64.bmg=bmg", "lnl", "native 64.bmg"},
	{"64.20.1.0=bmg+ir", "lnl", "reject"},
	{"64.bmg=bmg-g31 64.bmg=bmg", "bmg", "reject"},
	{"64.ptl=ptl", "wcl", "native 64.ptl"},
	{"64.ptl=ptl", "nvl-s", "reject"},
	{"64.arl=mtl", "mtl-h", "native 64.arl"},
	{"64.12.60.7-with-a-long-name=pvc", "pvc", "native 64.12.60.7-with-a-long-name"},
	{"64.pvc=junk 64.12.60=pvc", "pvc", "native 64.12.60"},
	{"64.12.60.7=junk 64.pvc=pvc", "pvc", "native 64.pvc"},
	{"64.12.60.7=cut generic_ir=wrapper", "pvc", "jit generic_ir"},
	{"64.pvc=wrapper", "pvc", "jit 64.pvc"},
	{"64.pvc=nested", "pvc", "native 64.pvc"},
	{"generic_ir=junk generic_ir=wrapper", "ptl", "reject"},
	{"generic_ir=spirv", "ptl", "reject"},
	{"generic_ir=constants", "ptl", "jit generic_ir"},
	{"generic_ir_2=wrapper", "ptl", "jit generic_ir_2"},
	{"generic_ir=pvc+ir", "pvc", "native generic_ir"},
	{"generic_ir=pvc", "pvc", "reject"},
}

func TestSelect(t *testing.T) {
	for _, tt := range selections {
		c := parse(t, fattest.Archive(t, tt.members)).Select(fattest.Device(t, tt.device))
		got := c.Load.String()
		if c.From != nil {
			got += " " + c.From.Member.Name
		}
		if got != tt.want || errors.Is(c.Err, fatbin.ErrNoMatch) != (c.Load == fatbin.Reject) {
			t.Errorf("%s on %s: %s (%v), want %s", tt.members, tt.device, got, c.Err, tt.want)
		}
	}
}

func TestSelectionsAreTheDrivers(t *testing.T) {
	for _, tt := range selections {
		compareWithDriver(t, tt.members, fattest.Archive(t, tt.members), fattest.Device(t, tt.device))
	}
}

func compareWithDriver(t *testing.T, what string, data []byte, d device.Device) {
	t.Helper()
	var got fatbin.Choice
	if a, err := fatbin.Parse(data); err == nil {
		got = a.Select(d)
	}
	want := peer.Load(t, d.IP.String(), peer.TempFile(t, "fat.ar", data))
	if want.Outcome != got.Load.String() || got.Load == fatbin.Native && !slices.Contains(strings.Split(want.Member, "|"), got.From.Name) {
		t.Errorf("%s on %v: %v from %v, but the driver says %s", what, d, got.Load, got.From, want.Line)
	}
}

func TestRandomArchivesMatchTheDriver(t *testing.T) {
	rounds := 25
	if peer.Full() {
		rounds = 600
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range rounds {
		kin := fattest.Kin(t, random)
		members := fattest.RandomMembers(random, kin)
		for _, i := range random.Perm(len(kin))[:3] {
			compareWithDriver(t, members, fattest.Archive(t, members), kin[i])
		}
	}
}

// Only the right platform name, stepping, family and core find and fit the second member.
func TestEveryDeviceMatchesTheDriver(t *testing.T) {
	for _, d := range device.Current() {
		members := fmt.Sprintf("64.%s=junk 64.%[1]s.%d=%s+family", cmp.Or(d.AltPlatform, d.Platform), d.Stepping, d.Name)
		data := fattest.Archive(t, members)
		if c := parse(t, data).Select(d); c.Load != fatbin.Native {
			t.Errorf("%s on %v: %v", members, d, c.Err)
		}
		compareWithDriver(t, members, data, d)
	}
}

// Every change to a header is judged as the driver judges it.
func TestDamagedHeadersMatchTheDriver(t *testing.T) {
	rounds := 60
	if peer.Full() {
		rounds = 2000
	}
	sound := fattest.Archive(t, "64.12.60.7-with-a-long-name=pvc 64.bmg=bmg")
	members := parse(t, sound).Members
	random := rand.New(rand.NewPCG(3, 4))
	for range rounds {
		at := members[random.IntN(len(members))].Offset - 60 + []int{0, 1, 2, 6, 15, 20, 48, 49, 52, 58}[random.IntN(10)]
		data := slices.Clone(sound)
		if data[at] = " /\x00019x\n"[random.IntN(8)]; random.IntN(8) == 0 {
			data = data[:at]
		}
		compareWithDriver(t, fmt.Sprintf("%q at %d of %d", data[min(at, len(data)-1)], at, len(data)), data, fattest.Device(t, "pvc"))
	}
}

func TestOtherDialectsMatchTheDriver(t *testing.T) {
	zebin := string(fattest.Payload(t, "pvc"))
	for _, tt := range []struct {
		data []byte
		want string
	}{
		{archiveOf(raw("/", "1234"), raw("64.pvc/", zebin)), "symbol index"},
		{archiveOf(raw("/SYM64/", "1234"), raw("64.pvc/", zebin)), "symbol index"},
		{archiveOf(raw("//", "/tmp/a/\n"), raw("/0", ""), raw("64.pvc/", zebin)), `a member named "/tmp/a"`},
		{archiveOf(raw("//", "64.pvc/"+strings.Repeat("other/", fatbin.MaxNameLength)), raw("/0", zebin)), "<nil>"},
		{archiveOf(raw("//", "a/\nb/\n"), raw("/2", ""), raw("64.pvc/", zebin)), "<nil>"},
		{archiveOf(raw("#1/8", "64.pvc\x00\x00"+zebin)), "no name starts with 64.12.60 or 64.pvc; there is no generic_ir"},
		{archiveOf(raw("__.SYMDEF", "1234"), raw("64.pvc", zebin)), "<nil>"},
		{fattest.Archive(t, "64.pvc=bmg generic_ir=spirv"), `tried "64.pvc", but it is built for bmg (20.1.0); tried "generic_ir", but it is bare SPIR-V`},
	} {
		d := fattest.Device(t, "pvc")
		if err := parse(t, tt.data).Select(d).Err; !strings.Contains(fmt.Sprint(err), tt.want) {
			t.Errorf("error %v, want %s", err, tt.want)
		}
		t.Run("driver", func(t *testing.T) { compareWithDriver(t, tt.want, tt.data, d) })
	}
}

func TestNativeMemberBorrowsIR(t *testing.T) {
	a := parse(t, peer.Fixture(t, "tiny-ir.fat.ar"))
	c := a.Select(fattest.Device(t, "lnl"))
	if c.Load != fatbin.Native || !c.Inexact || c.Fallback() || c.IRFrom.Name != fatbin.GenericIR || !bytes.Equal(c.IR.Module, peer.Fixture(t, "tiny.spv")) {
		t.Errorf("choice = %v from %v, IR from %v", c.Load, c.From, c.IRFrom)
	}
	if got := fmt.Sprint(a.Reach()[c.From.Member]); got != "[bmg (20.1.0) bmg-g31 (20.2.0) lnl (20.4.4)]" {
		t.Errorf("%s reaches %s", c.From.Name, got)
	}
}

func TestNestingIsBounded(t *testing.T) {
	data := fattest.Payload(t, "bmg")
	for depth := range fatbin.MaxNesting + 2 {
		data = build(t, &fatbin.Recipe{Entries: []fatbin.Entry{{Name: "64.bmg", Data: data}}})
		if c := parse(t, data).Select(fattest.Device(t, "lnl")); (c.Load == fatbin.Native) != (depth <= fatbin.MaxNesting) {
			t.Errorf("depth %d: %v (%v)", depth, c.Load, c.Err)
		}
	}
}

func TestWrapEqualsOcloc(t *testing.T) {
	files := parse(t, peer.Fixture(t, "tiny-ir.fat.ar")).Files()
	want := files[len(files)-1].Data
	if got, err := fatbin.Inspect(want).IR.Wrap(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("Wrap() gives %d bytes (%v) that differ from ocloc's %d", len(got), err, len(want))
	}
}

func TestWrapReadsBack(t *testing.T) {
	for size := 1; size < 20; size++ {
		for _, constants := range []string{"", "12345678"} {
			want := fatbin.IR{Module: []byte("abcdefghijklmnopqrst")[:size], Options: []byte("-w"), ConstantIDs: []byte(constants), ConstantValues: []byte(constants)}
			e, err := want.Entry()
			if err != nil {
				t.Fatal(err)
			}
			got := parse(t, build(t, &fatbin.Recipe{Entries: []fatbin.Entry{e}})).Select(fattest.Device(t, "pvc"))
			if !got.Fallback() || !got.IR.SameProgram(want) || string(got.IR.Options) != "-w" {
				t.Errorf("%v reads back as %v (%v)", want, got.IR, got.Err)
			}
		}
	}
}

func FuzzSelect(f *testing.F) {
	for _, members := range []string{"64.bmg=bmg generic_ir=wrapper", "64.pvc=nested", "64.12.60=pvc-sdv+ir generic_ir=constants"} {
		f.Add(fattest.Archive(f, members))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := fatbin.Parse(data)
		if err != nil {
			return
		}
		for _, d := range device.Current() {
			switch c := a.Select(d); {
			case (c.Load == fatbin.Reject) != (c.Err != nil && c.Err.Error() != ""), (c.Load == fatbin.Reject) != (c.From == nil):
				t.Fatalf("%v: %v from %v: %v", d, c.Load, c.From, c.Err)
			case c.Load == fatbin.Native && !c.Image.Zebin.Fits(d), c.Load == fatbin.JIT && len(c.IR.Module) == 0:
				t.Fatalf("%v: %v from %s, which cannot give that", d, c.Load, c.From.Name)
			}
		}
	})
}

func BenchmarkSelect(b *testing.B) {
	data, d := peer.Fixture(b, "tiny.fat.ar"), fattest.Device(b, "lnl")
	for b.Loop() {
		parse(b, data).Select(d)
	}
}
