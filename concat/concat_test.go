package concat_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/concat"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/fattest"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

// inputs builds files from a list split by "|": a fixture's name, or what fattest.Archive or
// fattest.Payload takes. They are named in0, in1 and so on.
func inputs(tb testing.TB, list string) []concat.Input {
	tb.Helper()
	var files []concat.Input
	for spec := range strings.SplitSeq(list, "|") {
		files = append(files, concat.Input{Name: fmt.Sprint("in", len(files)), Data: file(tb, strings.TrimSpace(spec))})
	}
	return files
}

func file(tb testing.TB, spec string) []byte {
	tb.Helper()
	switch {
	case strings.Contains(spec, "="):
		return fattest.Archive(tb, spec)
	case strings.HasSuffix(spec, ".bin"), strings.HasSuffix(spec, ".ar"):
		return peer.Fixture(tb, spec)
	}
	return fattest.Payload(tb, spec)
}

func written(tb testing.TB, content io.WriterTo) []byte {
	tb.Helper()
	var b bytes.Buffer
	if _, err := content.WriteTo(&b); err != nil {
		tb.Fatal(err)
	}
	return b.Bytes()
}

func merge(tb testing.TB, files []concat.Input, options concat.Options) (data []byte, warnings string) {
	tb.Helper()
	result, err := concat.Merge(files, options)
	if err != nil {
		tb.Fatal(err)
	}
	return written(tb, result), strings.Join(result.Warnings, "\n")
}

func parse(tb testing.TB, data []byte) *fatbin.Archive {
	tb.Helper()
	a, err := fatbin.Parse(data)
	if err != nil {
		tb.Fatal(err)
	}
	return a
}

func names(tb testing.TB, data []byte) string {
	tb.Helper()
	var list []string
	for _, m := range parse(tb, data).Files() {
		list = append(list, m.Name)
	}
	return strings.Join(list, " ")
}

func TestMerge(t *testing.T) {
	const noIR = "no zebin given embeds SPIR-V"
	replace := concat.Options{Replace: true}
	tests := []struct {
		name, inputs  string
		options       concat.Options
		want, warning string // want is the whole output, as fattest.Archive takes it
	}{
		{name: "two zebins", inputs: "pvc+ir | bmg+ir", want: "64.12.60.7=pvc+ir 64.bmg=bmg+ir generic_ir=wrapper"},
		{name: "order of inputs", inputs: "bmg | tgl", want: "64.bmg=bmg 64.12.0.0=tgl", warning: noIR},
		{name: "dg2", inputs: "dg2", want: "64.dg2=dg2", warning: noIR},
		{name: "mtl reaches arl-s", inputs: "mtl", want: "64.arl=mtl", warning: noIR},
		{name: "ptl needs two names", inputs: "ptl", want: "64.ptl=ptl 64.nvls=ptl", warning: noIR},
		{name: "own members first", inputs: "bmg | lnl | bmg-g31", want: "64.20.1.0=bmg 64.20.4.4=lnl 64.20.2.0=bmg-g31", warning: noIR},
		{name: "a wide name hides no own member", inputs: "bmg | 64.lnl=lnl", want: "64.bmg=bmg 64.lnl=lnl", warning: noIR},
		{name: "two steppings", inputs: "20.1.4 | bmg", want: "64.20.1.0=bmg 64.bmg=20.1.4", warning: noIR},
		{name: "hidden member is renamed", inputs: "64.pvc-sdv=pvc-sdv | 64.pvc=pvc", want: "64.pvc-sdv=pvc-sdv 64.12.60.7=pvc"},
		{name: "own member in an inner archive", inputs: "64.12.60=pvc-sdv+family | 64.pvc=nested", want: "64.12.60=pvc-sdv+family 64.pvc=nested 64.12.60.7=nested"},
		{name: "one name twice", inputs: "64.bmg=bmg | 64.bmg=bmg-g31", want: "64.bmg=bmg 64.20.2.0=bmg-g31"},
		{name: "IR stays in reach", inputs: "64.12.60.7=pvc | 64.12.60.1=pvc-sdv+ir", want: "64.12.60.1=pvc-sdv+ir 64.12.60.7=pvc"},
		{name: "OpenCL keeps its IR", inputs: "64.dg2=dg2+ir | 64.12.56.5=acm-g11", want: "64.dg2=dg2+ir 64.12.56.5=acm-g11 generic_ir=wrapper", warning: "has no SPIR-V"},

		{name: "same zebin twice", inputs: "pvc | pvc", want: "64.12.60.7=pvc", warning: noIR},
		{name: "same member twice", inputs: "64.pvc=pvc 64.pvc=pvc", want: "64.pvc=pvc", warning: "repeats"},
		{name: "same binary under two names", inputs: "64.20.1.0=bmg | 64.bmg=bmg", want: "64.bmg=bmg"},
		{name: "zebin widens its copy", inputs: "64.20.1.0=bmg | bmg", want: "64.bmg=bmg", warning: noIR},
		{name: "an archive's own copies stay", inputs: "64.dg2=dg2 64.12.55.8=dg2", want: "64.dg2=dg2 64.12.55.8=dg2"},
		{name: "an archive's two builds stay", inputs: "64.dg2=dg2 64.12.55.8=dg2+other", want: "64.dg2=dg2 64.12.55.8=dg2+other"},
		{name: "replacement inherits devices", inputs: "64.bmg=bmg | 64.20.1.0=bmg+other", options: replace, want: "64.bmg=bmg+other"},
		{name: "replacement loses devices", inputs: "64.12.60.7=pvc+ir | 64.12.60.7=pvc", options: replace, want: "64.12.60.7=pvc", warning: "pvc-sdv (12.60.1) no longer loads"},
		{name: "replacement of a damaged member", inputs: "64.pvc=cut | 64.pvc=pvc", options: replace, want: "64.pvc=pvc", warning: "cannot use it"},

		{name: "ocloc's names", inputs: "12.60.7=pvc 20.1.0=bmg", want: "64.12.60.7=pvc 64.bmg=bmg"},
		{name: "name in capitals", inputs: "64.BMG=bmg", want: "64.bmg=bmg"},
		{name: "file name", inputs: "tiny.pvc.bin=pvc", want: "tiny.pvc.bin=pvc 64.12.60.7=pvc"},
		{name: "long names", inputs: "64.12.60.7-a-long-name=pvc | release-notes-for-1.0.txt=junk", want: "64.12.60.7-a-long-name=pvc release-notes-for-1.0.txt=junk"},
		{name: "real member named like padding", inputs: "pad_0=junk pad_x=junk", want: "pad_0=junk pad_x=junk"},
		{name: "other files of one name", inputs: "a=junk a=spirv | a=spirv", want: "a=junk a=spirv", warning: "repeats"},
		{name: "32-bit members", inputs: "32.12.60.7=pvc | 64.12.60.7=pvc+other", want: "32.12.60.7=pvc 64.12.60.7=pvc+other"},
		{name: "members without the note", inputs: "64.12.55.8=dg2+family | 64.pvc=pvc+family", want: "64.12.55.8=dg2+family 64.pvc=pvc+family"},

		{name: "SPIR-V input takes options", inputs: "spirv | pvc+ir", want: "64.12.60.7=pvc+ir generic_ir=wrapper"},
		{name: "one fallback, last", inputs: "generic_ir=wrapper 64.pvc=pvc | spirv | generic_ir=wrapper", want: "64.pvc=pvc generic_ir=wrapper"},
		{name: "bare SPIR-V member", inputs: "64.pvc=pvc+ir generic_ir=spirv", want: "64.pvc=pvc+ir generic_ir=wrapper"},
		{name: "junk hides a fallback", inputs: "generic_ir=junk generic_ir=wrapper", want: "generic_ir=wrapper", warning: "holds no IR"},
		{name: "junk alone stays", inputs: "generic_ir=junk", want: "generic_ir=junk", warning: "holds no IR"},
		{name: "later fallback", inputs: "generic_ir=wrapper | generic_ir=constants", options: replace, want: "generic_ir=constants"},
		{name: "no fallback wanted", inputs: "pvc+ir | wrapper", options: concat.Options{NoFallback: true}, want: "64.12.60.7=pvc+ir"},
		{name: "given fallback", inputs: "generic_ir=constants", options: concat.Options{Fallback: &inputs(t, "bmg+ir")[0]}, want: "generic_ir=wrapper"},
		{name: "archives make no fallback", inputs: "64.pvc=pvc+ir", want: "64.pvc=pvc+ir"},
		{name: "same kernels, one with IR", inputs: "pvc | lnl+ir", want: "64.12.60.7=pvc 64.20.4.4=lnl+ir generic_ir=wrapper", warning: "has no SPIR-V"},
		{name: "fewest options", inputs: "pvc+ir+other | lnl+ir", want: "64.12.60.7=pvc+ir+other 64.20.4.4=lnl+ir generic_ir=wrapper"},
		{name: "nothing to dedup", inputs: "64.pvc=pvc+ir", options: concat.Options{DedupIR: true}, want: "64.pvc=pvc+ir", warning: "does nothing"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, warnings := merge(t, inputs(t, tt.inputs), tt.options)
			if !bytes.Equal(got, fattest.Archive(t, tt.want)) {
				t.Errorf("members %s, want %s", names(t, got), tt.want)
			}
			if !strings.Contains(warnings, tt.warning) || tt.warning == "" && warnings != "" {
				t.Errorf("warnings %q, want %q", warnings, tt.warning)
			}
		})
	}
}

func TestMergeErrors(t *testing.T) {
	conflict := new(*concat.ConflictError)
	cutHeader := fattest.Archive(t, "64.pvc=pvc 64.bmg=bmg")
	cutHeader = cutHeader[:parse(t, cutHeader).Files()[1].Offset-30]
	for _, tt := range []struct {
		files []concat.Input
		is    func(error) bool
		want  string
	}{
		{inputs(t, "pvc | pvc+other"), func(err error) bool { return errors.As(err, conflict) }, "two different binaries for pvc (12.60.7): in0 and in1"},
		{inputs(t, "64.bmg=bmg | 64.20.1.0=bmg+other"), nil, `in0 (member "64.bmg") and in1 (member "64.20.1.0")`},
		{inputs(t, "64.pvc=pvc 64.pvc=pvc+other"), nil, "two different binaries for pvc"},
		{inputs(t, "64.dg2=dg2+family | dg2"), nil, "two different binaries for dg2"},
		{inputs(t, "32.pvc=pvc | 32.pvc=pvc+other"), nil, `two different members named "32.pvc"`},
		{inputs(t, "wrapper | generic_ir=constants"), nil, `two different fallbacks: in0 and in1 (member "generic_ir")`},
		{inputs(t, "pvc | pvc+family"), func(err error) bool { return errors.Is(err, concat.ErrNoConfig) }, "in1: the zebin has no product-config note"},
		{inputs(t, "junk"), func(err error) bool { return errors.Is(err, concat.ErrUnsupported) }, "in0: cannot be merged"},
		{inputs(t, "executable"), nil, "compile with --format zebin"},
		{inputs(t, "cut"), nil, "in0: damaged ELF file"},
		{[]concat.Input{{Name: "cut.ar", Data: cutHeader}}, func(err error) bool { return errors.As(err, new(*fatbin.FormatError)) }, "ends 30 bytes into a member's header"},
	} {
		if _, err := concat.Merge(tt.files, concat.Options{}); err == nil || !strings.Contains(err.Error(), tt.want) || tt.is != nil && !tt.is(err) {
			t.Errorf("error %v, want %s", err, tt.want)
		}
	}
}

func TestNoFallbackForTwoPrograms(t *testing.T) {
	for _, list := range []string{"tiny.pvc.bin | calls.bmg.bin", "calls.pvc.bin | bmg", "pvc+ir+constants | bmg+ir"} {
		got, warnings := merge(t, inputs(t, list), concat.Options{})
		if strings.Contains(names(t, got), fatbin.GenericIR) || !strings.Contains(warnings, "in0 and in1 are not builds of one program") {
			t.Errorf("%s: %s; %s", list, names(t, got), warnings)
		}
	}
}

func TestFallbackFollowsReplacement(t *testing.T) {
	want, _ := merge(t, inputs(t, "calls.pvc.bin"), concat.Options{})
	if got, warnings := merge(t, inputs(t, "64.12.60.7=pvc generic_ir=wrapper | calls.pvc.bin"), concat.Options{Replace: true}); !bytes.Equal(got, want) {
		t.Errorf("the old program's fallback stayed; warnings: %s", warnings)
	}
	if _, warnings := merge(t, inputs(t, "tiny-ir.fat.ar | calls.pvc.bin"), concat.Options{Replace: true}); !strings.Contains(warnings, "is not the SPIR-V that in1 was built from") {
		t.Errorf("warnings: %s", warnings)
	}
}

func TestFallbackKeepsConstants(t *testing.T) {
	got, _ := merge(t, inputs(t, "pvc+ir+constants"), concat.Options{})
	if want := fattest.Archive(t, "64.12.60.7=pvc+ir+constants generic_ir=constants"); !bytes.Equal(got, want) {
		t.Errorf("fallback has constants %v", parse(t, got).Select(fattest.Device(t, "ptl")).IR.ConstantValues)
	}
}

func TestUnknownDevice(t *testing.T) {
	known, unknown := []byte{0x07, 0x00, 0x0f, 0x03}, []byte{0x00, 0x40, 0x00, 0x0a}
	got, warnings := merge(t, []concat.Input{{Name: "new.bin", Data: bytes.Replace(file(t, "pvc+ir"), known, unknown, 1)}}, concat.Options{})
	if names(t, got) != "64.40.1.0 generic_ir" || !strings.Contains(warnings, "unknown device 40.1.0") {
		t.Errorf("%s; %s", names(t, got), warnings)
	}
}

func TestDedupIR(t *testing.T) {
	for _, list := range []string{"globals.pvc.bin | globals.dg2.bin | globals.ptl.bin", "debug.pvc.bin", "calls.bmg.bin", "elf32.tgllp.bin"} {
		files := inputs(t, list)
		got, _ := merge(t, files, concat.Options{DedupIR: true})
		for _, m := range parse(t, got).Files() {
			if m.Name == fatbin.GenericIR {
				continue
			}
			f, err := zebin.Open(m.Data)
			if err != nil || f.SectionOfType(zebin.SectionSPIRV) != nil {
				t.Fatalf("%s: %s still has its SPIR-V (%v)", list, m.Name, err)
			}
			got := references(t, m.Data)
			if !slices.ContainsFunc(files, func(in concat.Input) bool { return slices.Equal(references(t, in.Data), got) }) {
				t.Errorf("%s: %s refers to other sections than before: %q", list, m.Name, got)
			}
		}
		t.Run(list, func(t *testing.T) {
			path := peer.TempFile(t, "fat.ar", got)
			for _, in := range files {
				d := fatbin.Inspect(in.Data).Zebin.Target.Config.String()
				before := peer.TempFile(t, "in.bin", in.Data)
				for _, load := range apis {
					was, is := load(t, d, before), load(t, d, path)
					if was.Outcome == "reject" || is.Outcome != was.Outcome || kernels(is) != kernels(was) {
						t.Errorf("on %s: %s\nwas %s", d, is.Line, was.Line)
					}
				}
			}
		})
	}
}

// references lists every section but the SPIR-V, and every symbol, with the sections that they refer to.
func references(t *testing.T, data []byte) []string {
	t.Helper()
	f, err := zebin.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	var list []string
	for _, s := range f.Sections {
		if s.IsRelocations() {
			list = append(list, s.Name+" changes "+f.Sections[s.Info].Name)
		}
		if s.Type != zebin.SectionSPIRV {
			list = append(list, fmt.Sprint(s.Name, " of ", s.Size, " bytes links to ", f.Sections[s.Link].Name))
		}
	}
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range symbols {
		list = append(list, s.Name+" is in "+f.Sections[s.Section].Name)
	}
	return list
}

// kernels returns the part of driver-load's line that gives the size of the globals and the kernels.
func kernels(l peer.Loading) string {
	_, rest, _ := strings.Cut(l.Line, " globals=")
	rest, _, _ = strings.Cut(rest, " log=")
	return rest
}

func TestOclocArchivesPassThrough(t *testing.T) {
	passThrough := func(t *testing.T, paths []string) {
		for _, path := range paths {
			data := peer.Read(t, path)
			if !fatbin.Is(data) {
				continue
			}
			if got, warnings := merge(t, []concat.Input{{Name: path, Data: data}}, concat.Options{}); !bytes.Equal(got, data) || warnings != "" {
				t.Errorf("%s became %s; %s", path, names(t, got), warnings)
			}
		}
	}
	passThrough(t, peer.Fixtures(t, "*.ar"))
	t.Run("corpus", func(t *testing.T) { passThrough(t, peer.Corpus(t, "*")) })
	t.Run("compiled", func(t *testing.T) {
		builds := [][]string{{"-device", "dg2,acm-g10,mtl,arl,lnl,lnl-m,ptl"}, {"-device", "tgl,dg1", "-32"}}
		if peer.Full() {
			builds = append(builds, []string{"-device", "*"}, []string{"-device", "xe2:", "-exclude_ir"})
		}
		for _, flags := range builds {
			path := peer.TempFile(t, "out.ar", nil)
			if r := peer.Run(t, "ocloc", slices.Concat([]string{"-file", peer.Fixtures(t, "src/tiny.cl")[0], "-o", path}, flags)...); r.Code != 0 || !fatbin.Is(peer.Read(t, path)) {
				t.Fatal(r.Stdout)
			}
			passThrough(t, []string{path})
		}
	})
}

func TestOclocPassesOursThrough(t *testing.T) {
	ours, _ := merge(t, inputs(t, "tiny.pvc.bin | tiny.ptl.bin | a=junk b=junk"), concat.Options{})
	path := peer.TempFile(t, "fat.ar", ours)
	if r := peer.Run(t, "ocloc", "concat", path, "-out", path); r.Code != 0 || !bytes.Equal(peer.Read(t, path), ours) {
		t.Errorf("ocloc pads or reads it differently: %s", r.Stdout)
	}
}

func BenchmarkMerge(b *testing.B) {
	files := inputs(b, "tiny.pvc.bin | tiny.bmg.bin | tiny.fat.ar")
	for b.Loop() {
		result, err := concat.Merge(files, concat.Options{})
		if err != nil {
			b.Fatal(err)
		}
		if _, err := result.WriteTo(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
