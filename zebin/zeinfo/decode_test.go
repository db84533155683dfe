package zeinfo_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

func TestModel(t *testing.T) {
	info := zeinfo.Decode(peer.Read(t, "testdata/all.yaml"), zeinfo.Options{GRFSize: 32})
	k := info.Kernels[0]
	for _, field := range []struct {
		name      string
		got, want any
	}{
		{"version", info.Version.String(), "1.73"},
		{"policy", info.L1CachePolicy, "wb"},
		{"function", fmt.Sprint(info.Functions[0].Name, info.Functions[0].Env.SIMDSize, info.Functions[0].Env.GRFCount), "helper8 -1"},
		{"attributes", k.Attributes, zeinfo.Attributes{WorkGroupSize: [3]int32{8, 2, 1}, VecTypeHint: "float4"}},
		{"debug", k.Debug, zeinfo.DebugEnv{SIPSurfaceBTI: zeinfo.Unset}},
		{"experimental", k.Experimental, zeinfo.Experimental{HasNonKernelArgLoad: 1}},
		{"image", fmt.Sprint(k.Payload[3].Type, k.Payload[3].AddrMode, k.Payload[3].AddrSpace, k.Payload[3].Access, k.Payload[3].ImageType),
			"arg_bypointer stateful image readonly image_2d"},
		{"sampler", k.InlineSamplers[0].AddrMode + " " + k.InlineSamplers[0].FilterMode, "clamp_edge nearest"},
		{"argument", k.Args[0].Name + " " + k.Args[0].TypeName, "out float*;8"},
		{"figures", []int{k.ArgCount, k.BindingTableEntries, k.CrossThreadSize, k.PerThreadSize}, []int{3, 2, 64, 96}},
		{"memory", []int{k.SpillSize, k.PrivateSize, k.GlobalPrivateSize}, []int{2048, 1024, 64 * 16}},
		{"addressing", []bool{k.Bindless, k.StatefulBuffers}, []bool{false, false}},
		{"text", []bool{strings.HasPrefix(k.Text, "  - name: scale\n"), strings.HasSuffix(k.Text, "arg_load: 1\n")}, []bool{true, true}},
	} {
		if !reflect.DeepEqual(field.got, field.want) {
			t.Errorf("%s: %v, want %v", field.name, field.got, field.want)
		}
	}
}

func TestDerivedFigures(t *testing.T) {
	spill := func(k zeinfo.Kernel) int { return k.SpillSize }
	bindings := func(k zeinfo.Kernel) int { return k.BindingTableEntries }
	perThread := func(k zeinfo.Kernel) int { return k.PerThreadSize }
	for _, test := range []struct {
		old, new string
		grf      int
		figure   func(zeinfo.Kernel) int
		want     int
	}{
		{"'1.73'", "'1.38'", 32, spill, 4096},
		{"'1.73'", "'1.39'", 32, spill, 2048},
		{"bti_value: 1", "bti_value: 9", 32, bindings, 10},
		{"bti_value: 1", "bti_value: 255", 32, bindings, 0},
		{"bti_value: 1", "bti_value: 300", 32, bindings, 45},
		{"    per_thread_payload", "      - arg_type: global_base\n        bti_value: 6\n    per_thread_payload", 32, bindings, 7},
		{"sip_surface_offset: 0", "sip_surface_bti: 123", 32, bindings, 2},
		{"sip_surface_offset: 0\n", "sip_surface_bti: 0\n    binding_table_indices:\n      - bti_value: -1\n  - name: other\n", 32, bindings, 1},
		{"size: 96", "size: 96\n      - arg_type: local_id\n        offset: 0\n        size: 32", 32, perThread, 32},
		{"'1.73'", "'1.73'", 32, func(k zeinfo.Kernel) int { return int(k.Payload[1].SLMAlignment) }, 16},
		{"name: scale", `name: "a\tb"`, 32, func(k zeinfo.Kernel) int { return len(k.Name) }, len(`a\tb`)},
		{"offset: 32", "offset: 65600", 32, func(k zeinfo.Kernel) int { return k.CrossThreadSize }, 96},
		{"size: 96", "size: 192", 64, perThread, 192},
		{"size: 96", "size: 192", 0, perThread, 192},
		{"size: 96", "size: 96", 0, perThread, 96},
		{"simd_size: 16", "simd_size: 32", 32, perThread, 64},
		{"local_id\n        offset: 0\n        size: 96", "packed_local_ids\n        offset: 0\n        size: 6", 64, perThread, 6},
	} {
		r := rule{old: test.old, new: test.new}
		if got := test.figure(zeinfo.Decode(r.text(t), zeinfo.Options{GRFSize: test.grf}).Kernels[0]); got != test.want {
			t.Errorf("%v with %d-byte registers: %d, want %d", r, test.grf, got, test.want)
		}
	}
}

func TestAllDefectsAreReportedWithTheirKernels(t *testing.T) {
	const text = `version: '1.73'
kernels:
  - name: first
    execution_env:
      simd_size: 7
      grf_count: @
      has_dpas: maybe
  - name: second
    colour: red
    execution_env:
      simd_size: 8
    payload_arguments:
      - arg_type: local_size
        size: 5
        offset: 0
`
	info := zeinfo.Decode([]byte(text), zeinfo.Options{})
	var got []string
	for _, f := range info.Findings {
		got = append(got, fmt.Sprint(f.Kernel, " ", f.Line))
	}
	if want := []string{"first 5", "first 6", "first 7", "second 9", "second 13"}; !slices.Equal(got, want) {
		t.Errorf("findings at %q, want %q: %v", got, want, info.Findings)
	}
	if len(info.Kernels) != 2 || info.Kernels[1].Env.SIMDSize != 8 || info.Decoded != 0 {
		t.Errorf("the model is not usable: %+v", info)
	}
}

func TestEmptyTextsHaveNoKernels(t *testing.T) {
	for _, text := range []string{"", "\n", "---\n...\n", "# nothing\n", "version: '1.73'\nkernels:\nfunctions:\n"} {
		if info := zeinfo.Decode([]byte(text), zeinfo.Options{}); !info.Valid() || len(info.Kernels) != 0 {
			t.Errorf("%q: %+v", text, info)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) (text []byte) {
		text = []byte("version: '1.73'\n")
		for i := 1; i < depth; i++ {
			text = fmt.Appendf(text, "%*sa:\n", i, "")
		}
		return text
	}
	if info := zeinfo.Decode(nested(zeinfo.MaxDepth), zeinfo.Options{}); !info.Valid() {
		t.Errorf("at the greatest depth: %v", info.Findings)
	}
	if info := zeinfo.Decode(nested(zeinfo.MaxDepth+1), zeinfo.Options{}); info.Valid() || !strings.Contains(info.Findings[0].Message, "levels deep") {
		t.Errorf("past the greatest depth: %v", info.Findings)
	}

	findings := zeinfo.Decode([]byte(strings.Repeat("$\n", zeinfo.MaxFindings+7)), zeinfo.Options{}).Findings
	if last := findings[len(findings)-1]; len(findings) > zeinfo.MaxFindings+2 || last.Message != "7 more errors are not listed" {
		t.Errorf("%d findings, the last %v", len(findings), last)
	}

	for _, list := range []struct {
		key   string
		limit int
	}{{"functions", zeinfo.MaxKernels}, {"required_libs", zeinfo.MaxEntries}} {
		info := zeinfo.Decode([]byte(list.key+":\n"+strings.Repeat(" -\n", list.limit+100)), zeinfo.Options{})
		if n := len(info.Functions) + len(info.RequiredLibs); n != list.limit+1 || info.Refusal != zeinfo.Malformed {
			t.Errorf("%s: %d entries read, refusal %d", list.key, n, info.Refusal)
		}
	}

	long := zeinfo.Decode([]byte(strings.Repeat("x", 1<<20)+": 1\n"), zeinfo.Options{}).Findings
	if i := slices.IndexFunc(long, func(f zeinfo.Finding) bool { return f.Refusal == zeinfo.UnknownKey }); i < 0 || len(long[i].Message) > 200 {
		t.Errorf("a long key draws %.300v", long)
	}
}

func TestCodeOffsets(t *testing.T) {
	const text = `kernels:
  - execution_env_is_not_this: 1
    execution_env:
      offset_to_skip_per_thread_data_load:   0xC0  # hexadecimal
      broken: {
      actual_kernel_start_offset: 16
      offset_to_skip_set_ffid_gp: unreadable
    name: 'named late'
  - name: second
    user_attributes:
      offset_to_skip_set_ffid_gp: 1
    execution_env:
      offset_to_skip_set_ffid_gp: 32
functions:
  - name: function
    execution_env:
      offset_to_skip_set_ffid_gp: 2
`
	var got []string
	for _, o := range zeinfo.CodeOffsets([]byte(text)) {
		got = append(got, fmt.Sprintf("%s %s %d %s", o.Kernel, o.Key, o.Value, text[o.Start:o.End]))
	}
	want := []string{
		"named late offset_to_skip_per_thread_data_load 192 0xC0",
		"named late actual_kernel_start_offset 16 16",
		"second offset_to_skip_set_ffid_gp 32 32",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
