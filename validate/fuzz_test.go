package validate_test

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/validate"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// checkProperties asserts what holds for the reports on any input.
func checkProperties(t *testing.T, data []byte) {
	t.Helper()
	devices := []device.Device{oneDevice(t, "pvc"), oneDevice(t, "dg2"), oneDevice(t, "ptl")}
	for _, options := range []validate.Options{{}, {Devices: devices}, {Devices: devices, API: validate.OpenCL, RequireNative: true}} {
		scratch := slices.Clone(data)
		reports := validate.Check(scratch, options)
		clear(scratch)
		if again := validate.Check(data, options); !reflect.DeepEqual(reports, again) {
			t.Fatalf("the reports borrow the input, or vary:\n%+v\n%+v", reports, again)
		}
		if len(reports) == 0 || options.Devices != nil && len(reports) != len(devices) {
			t.Fatalf("%d reports for %d devices", len(reports), len(options.Devices))
		}
		for _, r := range reports {
			checkReport(t, r, options)
		}
	}
}

func checkReport(t *testing.T, r validate.Report, options validate.Options) {
	t.Helper()
	if r.Valid() != (r.Err() == nil) {
		t.Errorf("failure %d with %v", r.Failure, r.Findings)
	}
	if !printable.Is(fmt.Sprint(r.Member, r.Target, r.Statistics)) {
		t.Errorf("member %q, target %q, statistics %v", r.Member, r.Target, r.Statistics)
	}
	for _, f := range r.Findings {
		if f.Where == "" || f.Message == "" || !printable.Is(f.String()+f.Section+f.Kernel) {
			t.Errorf("finding %q", f)
		}
	}
	v := r.Verdict
	if v == nil {
		return
	}
	if (v.Load == fatbin.Native) != (v.Reason == "") || !printable.Is(v.Reason) {
		t.Errorf("%v because %q", v.Load, v.Reason)
	}
	if r.Valid() && (v.Load == fatbin.Reject || v.Load == fatbin.JIT && options.RequireNative) {
		t.Errorf("valid, yet %v", v.Load)
	}
	if v.Load == fatbin.Native && r.Statistics == nil {
		t.Error("native, without statistics")
	}
}

func FuzzCheck(f *testing.F) {
	lean := func(name string) []byte { // small seeds leave fewer bytes that do not matter
		d := open(f, name).content(".spv", nil)
		for _, k := range d.Kernels() {
			d.Sections[k.Section].Data = k.Code[:min(len(k.Code), 768)]
		}
		return d.bytes()
	}
	f.Add(lean("globals.pvc.bin"))
	f.Add(lean("elf32.tgllp.bin"))
	f.Add(peer.Fixture(f, "tiny.dg2.bin"))
	f.Add(archive(f, member("64.pvc", lean("tiny.pvc.bin")), genericIR(f, fatbin.IR{Module: peer.Fixture(f, "tiny.spv")})))
	f.Fuzz(checkProperties)
}

func TestEveryTruncationIsExplained(t *testing.T) {
	t.Parallel()
	data := peer.Fixture(t, "tiny.pvc.bin")
	for size := range data {
		r := validate.Zebin(data[:size], validate.Options{})
		if r.Valid() || size >= 64 && !mentions(r, "passes the end of the file") {
			t.Fatalf("cut to %d bytes: %v", size, r.Findings)
		}
	}
}

func TestAnyChangedByteKeepsTheProperties(t *testing.T) {
	t.Parallel()
	data := peer.Fixture(t, "tiny-ir.fat.ar")
	for at := 0; at < len(data); at += int(rounds(7, 1)) {
		checkProperties(t, patched(data, at, data[at]^byte(1<<(at%8))))
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "k\x1b[2J\nBinary is VALID\u202e\xff"
	d := open(t, "tiny.pvc.bin").info("scale", "'"+name+"'").env("simd_size: 3").add(name, elf.SHT_PROGBITS, nil)
	data := archive(t, member("64.pvc\x1b[2J", d.bytes()))
	checkProperties(t, data)
	r := validate.Check(data, validate.Options{})[0]
	if !mentions(r, `kernel k\x1b[2J\nBinary is VALID\u202e\xff: simd_size`) || !mentions(r, `section k\x1b`) {
		t.Errorf("findings %q", r.Findings)
	}
	if text, err := json.Marshal(r.Findings); err != nil || !json.Valid(text) {
		t.Errorf("%v: %s", err, text)
	}
}

func TestFindingsAreBounded(t *testing.T) {
	name := strings.Repeat("k", 100_000)
	d := open(t, "tiny.pvc.bin").info("scale", name).rename(".text.scale", ".text."+name)
	d.relocation(".rel.text.scale", func(r *elfobj.Relocation) { r.Offset = 1 << 30 })
	d.content(".rel.text.scale", slices.Repeat(d.Section(".rel.text.scale").Data[:16], zeinfo.MaxFindings+100))
	r := validate.Zebin(d.bytes(), validate.Options{})
	if len(r.Findings) > zeinfo.MaxFindings+10 || !mentions(r, "the rest are not listed") {
		t.Errorf("%d findings", len(r.Findings))
	}
	if i := slices.IndexFunc(r.Findings, func(f validate.Finding) bool { return len(f.String()) > 3*validate.MaxName }); i >= 0 {
		t.Errorf("a finding of %d bytes", len(r.Findings[i].String()))
	}
}

func TestTwentyThousandKernels(t *testing.T) {
	r := validate.Zebin(manyKernels(t, 20_000), validate.Options{})
	if len(r.Findings) > 0 || len(r.Statistics.Kernels) != 20_000 {
		t.Errorf("%d kernels, with %.300v", len(r.Statistics.Kernels), r.Findings)
	}
}
