package validate_test

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/validate"
	"github.com/gocloc/gocloc/zebin"
)

// archives returns hand-made fat binaries by name.
func archives(t *testing.T) map[string][]byte {
	withIR := peer.Fixture(t, "tiny.pvc.bin")
	bare := func(name string) []byte { return open(t, "tiny."+name+".bin").content(".spv", nil).bytes() }
	pvc, bmg := bare("pvc"), bare("bmg")
	generic := genericIR(t, fatbin.IR{Module: peer.Fixture(t, "tiny.spv")})
	sound := archive(t, member("64.12.60.7", pvc), member("64.bmg", bmg))
	return map[string][]byte{
		"sound":       sound,
		"fallback":    archive(t, member("64.12.60.7", pvc), member("64.dg2", bare("dg2")), generic),
		"ocloc's":     archive(t, member("12.60.7", pvc), member("20.1.0", bmg)),
		"misnamed":    archive(t, member("64.bmg", withIR), generic),
		"hidden":      archive(t, member("64.pvc-sdv", open(t, "tiny.pvc.bin").content(".spv", nil).retarget("pvc-sdv").bytes()), member("64.pvc", pvc)),
		"duplicate":   archive(t, member("64.pvc", pvc), member("64.pvc", pvc)),
		"by release":  archive(t, member("64.20.1.0", bmg), member("64.ptl", bare("ptl")), member("64.arl", bare("mtl"))),
		"damaged":     archive(t, member("64.12.60.7", open(t, "tiny.pvc.bin").env("has_wings: true").bytes()), member("64.pvc", pvc), generic),
		"junk member": archive(t, member("64.12.60.7", []byte("junk")), member("64.pvc", pvc)),
		"fatal":       archive(t, member("64.12.60.7", open(t, "tiny.bmg.bin").env("bare").bytes()), member("64.pvc", pvc)),
		"raw SPIR-V":  archive(t, member(fatbin.GenericIR, peer.Fixture(t, "tiny.spv"))),
		"junk IR":     archive(t, genericIR(t, fatbin.IR{Module: []byte("junk")})),
		"constants":   archive(t, genericIR(t, fatbin.IR{Module: peer.Fixture(t, "tiny.spv"), ConstantIDs: make([]byte, 4), ConstantValues: make([]byte, 8)})),
		"nested":      archive(t, member("64.pvc", sound)),
		"readme":      archive(t, member("64.pvc", pvc), member("README", []byte("text"))),
		"empty":       []byte("!<arch>\n"),
		"index":       slices.Concat(sound[:8], fmt.Appendf(nil, "%-48s%-10d`\n\x00\x00\x00\x00", "/", 4), sound[8:]),
		"trailer":     append(slices.Clone(sound), "64.dg2/  "...),
		"bad header":  patched(sound, 8+58, 'x'),
		"cut":         sound[:len(sound)-100],
		"no name":     patched(sound, 8, []byte("                ")...),
		"long name":   patched(sound, 8, []byte("/99             ")...),
	}
}

func TestArchivesOnDevices(t *testing.T) {
	a := archives(t)
	in := func(name, device, loads, member string, failure validate.Failure, says string) scenario {
		return scenario{name + " on " + device, a[name], device, loads, member, failure, says}
	}
	runScenarios(t, []scenario{
		in("sound", "pvc", "native", "64.12.60.7", valid, ""),
		in("sound", "lnl", "native", "64.bmg", valid, ""),
		in("sound", "ptl", "reject", "", wrongDevice, "no member serves ptl"),
		in("fallback", "ptl", "jit", "generic_ir", valid, ""),
		in("fallback", "dg2", "native jit", "64.dg2", valid, "rebuilds from generic_ir"),
		in("ocloc's", "pvc", "reject", "", wrongDevice, "member 12.60.7 fits"),
		in("misnamed", "bmg", "jit", "64.bmg", wrongDevice, "built for pvc (12.60.7) and does not fit bmg"),
		in("hidden", "pvc", "reject", "", wrongDevice, "64.pvc-sdv"),
		in("by release", "bmg-g31", "reject", "", wrongDevice, "member 64.20.1.0 fits"),
		in("by release", "mtl", "native reject", "64.arl", valid, "bindless"),
		in("damaged", "pvc", "reject", "64.12.60.7", validate.UnknownKey, "has_wings"),
		in("junk member", "pvc", "native", "64.pvc", valid, ""),
		in("fatal", "pvc", "reject", "64.12.60.7", invalid, "crashes"),
		in("raw SPIR-V", "pvc", "reject", "", wrongDevice, "bare SPIR-V"),
		in("junk IR", "pvc", "reject", "generic_ir", invalid, "neither SPIR-V"),
		in("constants", "pvc", "jit", "generic_ir", valid, ""),
		in("nested", "pvc", "native", "64.pvc", valid, ""),
		in("empty", "pvc", "reject", "", wrongDevice, "no member"),
		in("index", "pvc", "reject", "", invalid, "symbol index"),
		in("trailer", "pvc", "native", "64.12.60.7", valid, "archive: "),
		in("bad header", "pvc", "native", "64.12.60.7", valid, "archive: "),
		in("cut", "pvc", "reject", "", invalid, "archive: "),
		in("no name", "pvc", "reject", "", invalid, "archive: "),
		in("long name", "pvc", "reject", "", invalid, "archive: "),
		{"OpenCL ELF", genericIR(t, fatbin.IR{Module: peer.Fixture(t, "tiny.spv")}).Data, "pvc", "jit", "", valid, ""},
		{"OpenCL ELF with patch tokens", peer.Fixture(t, "old/patchtokens.elf"), "pvc", "jit", "", valid, "ignores this patch-token binary"},
		{"SPIR-V", peer.Fixture(t, "tiny.spv"), "pvc", "reject jit", "", validate.NotZebin, "SPIR-V module"},
		{"patch tokens", []byte("CTNI, and the rest"), "pvc", "reject", "", validate.NotZebin, "patch-token"},
	})
}

// The driver passes over a member whose tables leave the file, but not over one that lacks names.
func TestDamagedMemberBeforeASoundOne(t *testing.T) {
	bare := func() draft { return open(t, "tiny.pvc.bin").content(".spv", nil) }
	sound := bare().bytes()
	table := int(binary.LittleEndian.Uint64(sound[40:]))
	headerOnly := patched(patched(sound[:64], 40, 0, 0, 0, 0), 60, 0, 0, 0, 0)
	family := binary.LittleEndian.AppendUint16(nil, uint16(oneDevice(t, "pvc").ProductFamily))
	narrow := peer.Fixture(t, "elf32.tgllp.bin")

	before := func(damaged []byte) []byte { return archive(t, member("64.12.60.7", damaged), member("64.pvc", sound)) }
	passed := func(name string, damaged []byte) scenario {
		return scenario{name, before(damaged), "pvc", "native", "64.pvc", valid, ""}
	}
	fatal := func(name string, damaged []byte, says string) scenario {
		return scenario{name, before(damaged), "pvc", "reject", "64.12.60.7", invalid, says}
	}
	runScenarios(t, []scenario{
		passed("program headers past the end", patched(sound, 34, 1)),
		passed("too many program headers", patched(sound, 54, 56, 0, 255)),
		passed("null section past the end", patched(sound, table+26, 1)),
		passed("section past the end", patched(sound, table+64+34, 1)),
		passed("symbols of the wrong size", bare().section(".symtab", func(s *elfobj.Section) { s.EntrySize = 16 }).bytes()),
		passed("extended numbering", bare().header(func(h *elfobj.Header) { h.OddCount = true }).bytes()),
		passed("blank section table", patched(sound, table, make([]byte, 64*len(bare().Sections))...)),
		passed("no sections", headerOnly),
		passed("cut, and no table of names", patched(sound[:len(sound)-10], 62, 0)),
		fatal("no sections, but a family", patched(headerOnly, 18, family...), "no section table"),
		fatal("no table of names", patched(sound, 62, 0), "section names"),
		fatal("no table of names, in 32 bits", patched(narrow, 50, 0), "section names"),
		fatal("a name far outside the table", patched(sound, table+64+3, 0x7f), "section 1"),
	})
}

func TestMembersOnTheirOwnDevices(t *testing.T) {
	a := archives(t)
	for name, want := range map[string][]string{ // for each report: the member, whether valid, and what is said
		"sound":       {"64.12.60.7|true|", "64.bmg|true|"},
		"fallback":    {"64.12.60.7|true|", "64.dg2|true|", "generic_ir|true|"},
		"ocloc's":     {`12.60.7|false|start with "64."`, "20.1.0|false|not even bmg"},
		"misnamed":    {"64.bmg|false|but the zebin is built for pvc", "generic_ir|true|"},
		"hidden":      {"64.pvc-sdv|true|", "64.pvc|false|ends at another member"},
		"duplicate":   {"64.pvc|true|", "64.pvc|true|ends at another member"},
		"damaged":     {"64.12.60.7|false|has_wings", "64.pvc|true|no device can reach", "generic_ir|true|"},
		"junk member": {"64.12.60.7|false|not an ELF file", "64.pvc|true|"},
		"raw SPIR-V":  {"generic_ir|false|bare SPIR-V"},
		"junk IR":     {"generic_ir|false|neither SPIR-V"},
		"constants":   {"generic_ir|true|"},
		"nested":      {"64.pvc/64.12.60.7|true|", "64.pvc/64.bmg|true|"},
		"readme":      {"64.pvc|true|", "README|true|no device can reach"},
		"empty":       {"|false|no members"},
		"index":       {"|false|symbol index", "64.12.60.7|true|", "64.bmg|true|"},
		"cut":         {"|false|archive: "},
	} {
		reports := validate.Check(a[name], validate.Options{})
		if !slices.EqualFunc(reports, want, func(r validate.Report, want string) bool {
			says, ok := strings.CutPrefix(want, fmt.Sprintf("%s|%t|", r.Member, r.Valid()))
			return ok && (says == "" && len(r.Findings) == 0 || says != "" && mentions(r, says))
		}) {
			t.Errorf("%s: %+v, want %q", name, reports, want)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	data := peer.Fixture(t, "tiny.pvc.bin")
	for range fatbin.MaxNesting + 2 {
		data = archive(t, member("64.pvc", data))
	}
	if r := validate.Check(data, validate.Options{})[0]; r.Valid() || !mentions(r, "nested more than") {
		t.Errorf("%+v", r)
	}
}

func TestRequireNative(t *testing.T) {
	options := validate.Options{Devices: []device.Device{oneDevice(t, "pvc"), oneDevice(t, "ptl")}, RequireNative: true}
	reports := validate.Check(archives(t)["fallback"], options)
	if !reports[0].Valid() || reports[1].Failure != wrongDevice || reports[1].Verdict.Load != fatbin.JIT {
		t.Errorf("%+v", reports)
	}
}

func TestEmbeddedImagesServeTogether(t *testing.T) {
	pvc, bmg, spirv := peer.Fixture(t, "tiny.pvc.bin"), peer.Fixture(t, "tiny.bmg.bin"), peer.Fixture(t, "tiny.spv")
	for _, test := range []struct {
		name   string
		images [][]byte
		want   []validate.Failure
	}{
		{"a build for each device", [][]byte{bmg, pvc}, []validate.Failure{valid, valid}},
		{"SPIR-V beside a build", [][]byte{bmg, spirv}, []validate.Failure{valid, valid}},
		{"no build", [][]byte{bmg}, []validate.Failure{wrongDevice}},
		{"a build of other kernels", [][]byte{peer.Fixture(t, "globals.bmg.bin"), pvc}, []validate.Failure{wrongDevice, valid}},
		{"an archive for others", [][]byte{archive(t, member("64.bmg", bmg)), pvc}, []validate.Failure{valid, valid}},
		{"a damaged build", [][]byte{open(t, "tiny.bmg.bin").env("simd_size: 3").bytes(), pvc}, []validate.Failure{invalid, valid}},
		{"bitcode", [][]byte{[]byte("BC\xc0\xde")}, []validate.Failure{wrongDevice}},
	} {
		var got []validate.Failure
		for _, reports := range validate.Embedded(slices.Values(test.images), validate.Options{Devices: []device.Device{oneDevice(t, "pvc")}}) {
			got = append(got, reports[0].Failure)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: failures %d, want %d", test.name, got, test.want)
		}
	}
}

func TestEmbeddedImagesAreNotKept(t *testing.T) {
	fixtures := [][]byte{
		peer.Fixture(t, "globals.pvc.bin"), peer.Fixture(t, "tiny.spv"), peer.Fixture(t, "tiny-ir.fat.ar"), archives(t)["damaged"],
	}
	most := 2 * runtime.GOMAXPROCS(0)
	for _, devices := range [][]device.Device{nil, {oneDevice(t, "pvc"), oneDevice(t, "bmg")}} {
		var yielded []weak.Pointer[byte]
		held := func() int {
			runtime.GC()
			return len(slices.DeleteFunc(slices.Clone(yielded), func(p weak.Pointer[byte]) bool { return p.Value() == nil }))
		}
		reports := validate.Embedded(func(yield func([]byte) bool) {
			for i := range 10 * most {
				data := slices.Clone(fixtures[i%len(fixtures)])
				yielded = append(yielded, weak.Make(&data[0]))
				yield(data)
			}
			if n := held(); n > most {
				t.Errorf("%d of %d images are held at once", n, len(yielded))
			}
		}, validate.Options{Devices: devices})
		if n := held(); n > 0 {
			t.Errorf("the reports keep %d images", n)
		}
		for i := range yielded {
			if got, want := reports[i][0], reports[i%len(fixtures)][0]; got.Size != want.Size || got.Failure != want.Failure {
				t.Errorf("image %d has the report %+v, want %+v", i, got, want)
			}
		}
	}
}

// spirv returns a module of the given instructions, each an opcode and its operands.
func spirv(instructions ...[]uint32) []byte {
	words := []uint32{0x07230203, 0x10000, 0, 100, 0}
	for _, in := range instructions {
		words = append(append(words, uint32(len(in))<<16|in[0]), in[1:]...)
	}
	data, _ := binary.Append(nil, binary.LittleEndian, words)
	return data
}

func TestRebuildsThatTheDeviceCannotDo(t *testing.T) {
	double, function, end := []uint32{22, 7, 64}, []uint32{54, 1, 2, 0, 3}, []uint32{56}
	addsDoubles := spirv(double, function, []uint32{129, 7, 9, 8, 8}, end)
	for _, test := range []struct {
		module          []byte
		options         string
		refused, builds string
		says            string
	}{
		{addsDoubles, "", "dg2", "mtl", "doubles"},
		{addsDoubles, "-cl-fp64-gen-emu", "tgllp", "dg2", "doubles"},
		{addsDoubles, "-ze-poison-unsupported-fp64-kernels", "", "tgllp", ""},
		{spirv(double, function, end), "", "", "tgllp", ""},
		{spirv([]uint32{25, 7, 1, 1, 0, 0, 0, 0, 0}), "", "pvc", "bmg", "images"},
		{spirv([]uint32{16, 2, 35, 8}), "", "bmg", "dg2", "sub-groups of 8"},
		{spirv([]uint32{16, 2, 17, 32, 32, 1}), "", "tgllp", "dg2", "1024 items"},
		{spirv([]uint32{14, 1, 2}), "", "cri", "ptl", "32-bit"},
		{spirv(function, end), "-cl-intel-512-GRF-per-thread", "ptl", "cri", "512 registers"},
		{spirv(function), "", "pvc", "", "cut short"},
	} {
		data := archive(t, genericIR(t, fatbin.IR{Module: test.module, Options: []byte(test.options)}))
		if test.refused != "" {
			if r := on(data, oneDevice(t, test.refused), validate.LevelZero); r.Verdict.Load != fatbin.Reject || !mentions(r, test.says) {
				t.Errorf("%s on %s: %+v", test.says, test.refused, r.Verdict)
			}
		}
		if test.builds != "" {
			if r := on(data, oneDevice(t, test.builds), validate.LevelZero); r.Verdict.Load != fatbin.JIT {
				t.Errorf("%s on %s: %+v", test.says, test.builds, r.Verdict)
			}
		}
	}

	large := open(t, "tiny.pvc.bin").env("slm_size: 100000").content(zebin.BuildOptions, nil).bytes()
	if r := on(large, oneDevice(t, "dg2"), validate.LevelZero); r.Verdict.Load != fatbin.Reject || !mentions(r, "local memory") {
		t.Errorf("with much local memory: %+v", r.Verdict)
	}
}
