package zeinfo_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// An effect is what a change to a sound text leads to.
type effect struct {
	found    bool
	severity zeinfo.Severity
	refusal  zeinfo.Refusal
}

var (
	sound          = effect{}
	odd            = effect{true, zeinfo.Warning, zeinfo.Accepted}
	flawed         = effect{true, zeinfo.Error, zeinfo.Accepted}
	malformed      = effect{true, zeinfo.Error, zeinfo.Malformed}
	unknownKey     = effect{true, zeinfo.Error, zeinfo.UnknownKey}
	unknownVersion = effect{true, zeinfo.Error, zeinfo.UnknownVersion}
	openCLCrash    = effect{true, zeinfo.Warning, zeinfo.OpenCLCrash}
	creationCrash  = effect{true, zeinfo.Error, zeinfo.CreationCrash}
	levelZeroCrash = effect{true, zeinfo.Error, zeinfo.LevelZeroCrash}
)

// A rule replaces the first occurrence of old in testdata/all.yaml.
type rule struct {
	old, new string
	effect
	line int    // of the finding
	says string // part of its message
}

func (r rule) String() string { return fmt.Sprintf("%q to %q", r.old, r.new) }

func (r rule) text(tb testing.TB) []byte {
	tb.Helper()
	text := string(peer.Read(tb, "testdata/all.yaml"))
	if !strings.Contains(text, r.old) {
		tb.Fatalf("the text has no %q", r.old)
	}
	return []byte(strings.Replace(text, r.old, r.new, 1))
}

// env adds a line to the kernel's execution_env, as line 10.
func env(line string, e effect, at int, says string) rule {
	return rule{"      grf_count", "      " + line + "\n      grf_count", e, at, says}
}

// top adds lines at the top level, from line 4.
func top(lines string, e effect, at int, says string) rule {
	return rule{"kernels:\n", lines + "\nkernels:\n", e, at, says}
}

// args adds payload arguments, from line 47. Each is its type and further keys, between commas.
func args(e effect, at int, says string, entries ...string) rule {
	var text string
	for _, entry := range entries {
		text += "      - arg_type: " + strings.ReplaceAll(entry, ", ", "\n        ") + "\n"
	}
	return rule{"    per_thread_payload", text + "    per_thread_payload", e, at, says}
}

func rules() []rule {
	return slices.Concat(dialectRules(), keyRules(), payloadRules(), resourceRules(), miscRules())
}

func dialectRules() []rule {
	const samplers = "      - sampler_index: 0\n        addrmode: clamp_edge\n        filtermode: nearest\n"
	return []rule{
		{"", "", sound, 0, ""},
		{"---\n", "", sound, 0, ""},
		{"kernels:\n", "...\n---\n\x00\r\n  \n# a comment\nkernels: # another\r\n", sound, 0, ""},
		{"name: scale", `name: "scale"  `, sound, 0, ""},
		{"grf_count: 128", "grf_count:0x80", sound, 0, ""},
		{"simd_size: 16", "simd_size: 016", sound, 0, ""},
		{"simd_size: 16", "simd_size: +16", sound, 0, ""},
		{"has_dpas: true", "has_dpas: oFF", sound, 0, ""},
		{"has_dpas: true", "has_dpas: Y", sound, 0, ""},
		{"[ 8, 2, 1 ]", "[8,2,0x1,]", sound, 0, ""},
		{"[ 8, 2, 1 ]", "\n        - 8\n        - 2\n        - 1", sound, 0, ""},
		{"  - name: helper\n", "  -\n    name: helper\n", sound, 0, ""},
		{"grf_count: 128", "grf_count\t:\t0X80", sound, 0, ""},
		{"- arg_type: work_dimensions", "-arg_type : work_dimensions", sound, 0, ""},
		{"  - name: helper\n", "  - # a comment\n    name: helper\n", sound, 0, ""},
		{"float4", "two words", sound, 0, ""},
		{"float4", `'a \' b " c'`, sound, 0, ""},
		{"float4", "'two\nlines'", sound, 0, ""},

		{"grf_count: 128", "grf_count: 128 256", odd, 10, "ignores the rest"},
		{"grf_count: 128", "grf_count: 1_28", odd, 10, `as "1"`},
		{"name: scale", "name: k:scale", odd, 5, `as "scale"`},
		{"name: scale", "name: 'scale''x'", odd, 5, `as "'scale'"`},
		{"      grf_count", "\t  grf_count", odd, 10, "tab"},
		{"\n...\n", "", odd, 80, "newline"},
		env("grf_count: 256", odd, 11, "takes the last"),
		{"        offset: 32\n", "        offset: 32\n        arg_type: local_size\n", odd, 46, "takes the first"},

		{samplers, "    - sampler_index: 0\n", flawed, 63, "indented deeper"},
		{"    user_attributes:\n", "    inline_samplers:\n    - sampler_index: 0\n    user_attributes:\n", unknownKey, 7, "indented deeper"},
		{"  - name: helper\n    execution_env:\n      simd_size: 8", "- name: helper", malformed, 68, "at least one entry"},
		top("global_host_access_table:", malformed, 4, "at least one entry"),
		top("global_host_access_table: []", malformed, 4, "at least one entry"),
		{"    execution_env:\n      grf", "    payload_arguments:\n    execution_env:\n      grf", malformed, 9, "at least one entry"},
		{"    debug_env:\n", "     debug_env:\n", malformed, 19, "indentation"},
		{"debug_env:", "debug_env: {a: 1}", malformed, 19, "braces"},
		{"debug_env:", "debug_env: &anchor", malformed, 19, `"&"`},
		{"128", "!!int 128", malformed, 10, `"!"`},
		{"float4", "|", malformed, 8, `"|"`},
		{"grf_count", "'grf_count'", malformed, 10, "unquoted key"},
		{"---", "\xef\xbb\xbf---", malformed, 1, `"\xef"`},
		{"name: scale", "name: sc$ale", malformed, 5, `"$"`},
		{"name: scale", "name: a,b", malformed, 5, `","`},
		{"name: scale", "name: échelle", malformed, 5, `"\xc3"`},
		{"name: scale", "name: 1k", malformed, 5, "starts with a digit"},
		{"name: helper", `name: "helper`, malformed, 69, "has no end"},
		{"[ 8, 2, 1 ]", "[ 8, -2, 1 ]", malformed, 7, "brackets"},
		{"[ 8, 2, 1 ]", "[ 8, 2, 1 ] # why", malformed, 7, "brackets"},
		{"[ 8, 2, 1 ]", "[ 8, 2,\n 1 ]", malformed, 7, "brackets"},
		{"[ 8, 2, 1 ]", "[ 8 2 1 ]", malformed, 7, "brackets"},
		{"[ 8, 2, 1 ]", "[ 8, 2, 1,, ]", malformed, 7, "brackets"},
		{"[ 8, 2, 1 ]", "[[ 8, 2, 1 ]]", malformed, 7, "brackets"},
		{"name: scale", "name: a@b", malformed, 5, `"@"`},
		{"name: scale", "name: a/b", malformed, 5, `"/"`},
		top("..", malformed, 4, "unquoted key"),
		top("7", malformed, 4, "unquoted key"),
		{"[ 8, 2, 1 ]", "x: [ 8, 2, 1 ]", malformed, 7, "crashes"},
		env("bare", malformed, 10, "crashes"),
		{"name: helper", "name:", malformed, 69, "crashes"},
		{"name: helper", "helper", malformed, 69, "crashes"},
		{"name: helper", "name: helper #: x", malformed, 69, "crashes"},
		{"    debug_env:\n      sip_surface_offset: 0\n", "    debug_env:\n", flawed, 20, "loses this line"},
		{"      - bti_value: 1\n        arg_index: 2\n", "      - bti_value: 1\n        arg_index: 2\n      - bti_value: 2\n      - bti_value: 3\n", flawed, 55, "scramble"},
	}
}

func keyRules() []rule {
	list := []rule{
		{"'1.73'", "1.20", sound, 0, ""},
		{"'1.73'", "'1.74'", odd, 2, "newer"},
		{"'1.73'", "'1.x'", odd, 2, "as 1.0"},
		{"version: '1.73'\n", "", odd, 0, "no version"},
		{"'1.73'", "'2.0'", unknownVersion, 2, "major version 1"},
		{"'1.73'", "'0.73'", unknownVersion, 2, "major version 1"},
		{" '1.73'", "", malformed, 2, "no value"},
		{"'1.73'", "'1'", malformed, 2, "MAJOR.MINOR"},
		{"'1.73'", "'1.'", malformed, 2, "MAJOR.MINOR"},
		{"'1.73'", "'.7'", malformed, 2, "MAJOR.MINOR"},
		{"'1.73'", "'1.99'\nfuture: 1", unknownKey, 3, `"future"`},
		top("version: '1.73'", malformed, 4, "repeated"),
		top("kernels:", malformed, 5, "repeated"),
		top("l1_cache_policy: wb", malformed, 4, "repeated"),
		top("required_libs:\nrequired_libs:", malformed, 5, "repeated"),
		top("functions:\n  - name: f", malformed, 70, "repeated"),
		top("global_host_access_table:\n  - host_name: a\nglobal_host_access_table:\n  - host_name: b", malformed, 6, "repeated"),
		top("global_host_access_table:\n  - device_name: 7", malformed, 5, "a string"),
		top("global_host_access_table:\n  - colour: red", unknownKey, 5, `"colour"`),
		top("global_host_access_table:\n  - host_name: 0xddd", malformed, 5, "a string"),
		top("kernels_cost_info:", unknownKey, 4, "kernels_cost_info"),
		{"policy: wb", "policy: none", malformed, 3, "wbp, uc"},

		{"  - name: scale\n    user", "  -\n    user", malformed, 5, "no name"},
		{"    execution_env:\n      grf", "    execution_environment:\n      grf", unknownKey, 9, "execution_environment"},
		{"    user_attributes:", "    name: scale\n    user_attributes:", malformed, 6, "repeated"},
		{"functions:", "  - name: other\nfunctions:", malformed, 68, "no execution_env"},
		{"functions:", "  - name: scale\n    execution_env:\n      simd_size: 8\nfunctions:", flawed, 68, "same name"},
		{"vec_type_hint", "any_hint_at_all", sound, 0, ""},
		{"vec_type_hint", "vec_type", unknownKey, 8, "user_attributes"},
		{"sip_surface_offset", "sip", unknownKey, 20, "debug_env"},
		{"image_type", "image_kind", unknownKey, 43, "payload_arguments"},
		{"is_simt_thread", "simt", unknownKey, 61, "per_thread_memory_buffers"},
		{"size: 96", "size: 96\n        colour: red", unknownKey, 51, "per_thread_payload_arguments"},
		{"bti_value: 1", "bti_value: 1\n        colour: red", unknownKey, 53, "binding_table_indices"},
		{"filtermode: nearest", "filtermode: nearest\n        colour: red", unknownKey, 66, "inline_samplers"},
		{"simd_size: 8", "simd_size: 8\n    colour: red", unknownKey, 72, "functions"},
		{"    user_attributes:", "    colour: red\n    user_attributes:", unknownKey, 6, "a kernel"},
		{"has_non_kernel_arg_load", "has_load", unknownKey, 67, "experimental_properties"},
		{"- has_non_kernel_arg_load: 1", "has_load: 1", sound, 0, ""},
		{"    execution_env:\n      simd_size: 8\n", "", sound, 0, ""},
		{"      grf_count: 128\n", "", sound, 0, ""},
		env("hw_preemption_mode: 1", sound, 0, ""),
		env("actual_kernel_start_offset: anything", sound, 0, ""),

		{"128", "2147483648", malformed, 10, "32-bit"},
		{"128", "-2147483648", sound, 0, ""},
		{"128", "-2147483649", malformed, 10, "32-bit"},
		{"128", "0xFFFFFFFF", malformed, 10, "32-bit"},
		{"128", "# 128", malformed, 10, "no value"},
		{"has_dpas: true", "has_dpas: yess", malformed, 11, "true or false"},
		{"arg_load: 1", "arg_load: true", malformed, 67, "32-bit"},
		{"image_2d", "image_cube_array", sound, 0, ""},
		{"image_type: image_2d", "sampler_type: vd", sound, 0, ""},
		{"image_type: image_2d", "sampler_type: ve", sound, 0, ""},
		{"128", "'128'", malformed, 10, "32-bit"},
		{"128", "12.8", malformed, 10, "32-bit"},
		{"128", "-0x80", malformed, 10, "32-bit"},
		{"has_dpas: true", "has_dpas: 1", malformed, 11, "true or false"},
		{"has_dpas: true", "has_dpas: 'true'", malformed, 11, "true or false"},
		{"round_robin", "fastest", malformed, 18, "age_based"},
		{"round_robin", "'round_robin'", malformed, 18, "age_based"},
		{" round_robin", "", malformed, 18, "no value"},
		{"[ 8, 2, 1 ]", "[ 8, 2 ]", malformed, 7, "three"},
		{"[ 8, 2, 1 ]", "[ 8, 2, x ]", malformed, 7, "three"},
		{"image_2d", "image_cube", malformed, 43, "image_cube_array"},
		{"image_type: image_2d", "sampler_type: sample_8x8_minmax", malformed, 43, "texture"},
		{"image_type: image_2d", "sampler_type: vme", sound, 0, ""},
		{"image_type: image_2d", "slm_alignment: 256", malformed, 43, "0 to 255"},
		{"simd_size: 16", "simd_size: 4", malformed, 14, "1, 8, 16 or 32"},
		{"      simd_size: 16\n", "", malformed, 9, "no simd_size"},
		{"simd_size: 8", "simd_size: 64", malformed, 71, "1, 8, 16 or 32"},
		env("slm_alloc_mode: 1", sound, 0, ""),
		env("slm_alloc_mode: 2", malformed, 9, "crashes"),
		{"spill_size: 2048", "spill_size: -1", flawed, 17, "4294967295"},
		env("work_group_walk_order_dimensions: [ 7, 7, 7 ]", flawed, 10, "no order"),
		env("has_stack_calls: true\n      require_iab: false", odd, 9, "forbids"),
	}
	for _, key := range []string{"has_device_enqueue", "generate_local_id", "quantum_size", "quantum_walk_order", "quantum_partition_dimension"} {
		list = append(list, env(key+": 1", unknownKey, 10, key))
	}
	for _, key := range []string{"per_thread_payload_arguments", "binding_table_indices", "per_thread_memory_buffers"} {
		list = append(list, rule{"functions:", "  - name: other\n    " + key + ": []\n    execution_env:\n      simd_size: 8\nfunctions:", malformed, 69, "at least one entry"})
	}
	for _, block := range []string{
		"user_attributes", "execution_env", "debug_env", "payload_arguments", "per_thread_payload_arguments",
		"binding_table_indices", "per_thread_memory_buffers", "inline_samplers", "experimental_properties",
	} {
		list = append(list, rule{"functions:", "    " + block + ":\nfunctions:", malformed, 68, block + " is repeated"})
	}
	return list
}

func payloadRules() []rule {
	const (
		buffer = "arg_bypointer, offset: 40, size: 4, arg_index: 3, addrspace: global, addrmode: "
		image  = "arg_bypointer, offset: 48, size: 4, arg_index: 3, addrspace: image, addrmode: "
	)
	list := []rule{
		{"- arg_type: work_dimensions\n        offset", "- offset", malformed, 44, "no arg_type"},
		args(sound, 0, "", "flat_image_width, offset: 40, size: 4, arg_index: 2"),
		args(sound, 0, "", "arg_byvalue, offset: 40, size: 4, arg_index: 1, source_offset: 4"),
		args(malformed, 47, "source_offset", "arg_byvalue, offset: 40, size: 4, arg_index: 1"),
		args(malformed, 47, "takes 4", "buffer_offset, offset: 40, size: 8, arg_index: 0"),
		args(malformed, 47, "takes 4", "region_group_dimension, offset: 40, size: 8"),
		args(malformed, 47, "takes 8", "buffer_size, offset: 40, size: 4, arg_index: 0"),
		{"offset: 32\n        size: 4", "offset: 32\n        size: 8", malformed, 44, "takes 4"},
		args(flawed, 47, "inline data", "scratch_pointer, offset: 40, size: 8"),
		args(flawed, 47, "inline data", "indirect_data_pointer, offset: 40, size: 8"),
		{"        addrmode: stateless\n", "", malformed, 25, "no addrmode"},
		args(malformed, 47, "an image", image+"stateless"),
		args(malformed, 47, "a sampler", "arg_bypointer, arg_index: 3, addrspace: sampler, addrmode: stateless"),
		args(flawed, 47, "negative size", "arg_byvalue, offset: 40, size: -4, arg_index: 3"),
		args(sound, 0, "", "inline_sampler, offset: 40, size: 4, sampler_index: 1"),
		args(malformed, 47, "1 samplers", "inline_sampler, offset: 40, size: 4, sampler_index: 2"),
		args(malformed, 47, "cannot mix", buffer+"bindless", "arg_bypointer, arg_index: 4, addrmode: stateful"),
		args(malformed, 47, "cannot mix", image+"bindless"),
		args(malformed, 47, "binding table", buffer+"bindless", "const_base, bti_value: 0"),
		{"sip_surface_offset: 0\n    payload_arguments:\n", "sip_surface_bti: 0\n    payload_arguments:\n      - arg_type: " +
			strings.ReplaceAll(buffer, ", ", "\n        ") + "bindless\n", malformed, 22, "binding table"},
		args(malformed, 47, "a value here and a pointer at line 25", "arg_byvalue, offset: 40, size: 4, arg_index: 0"),
		args(malformed, 47, "access_type", "arg_bypointer, offset: 40, size: 4, arg_index: 0, addrmode: bindless"),
		args(malformed, 47, "needs an arg_index", "arg_byvalue, offset: 40, size: 4"),
		args(malformed, 47, "a sampler here and an image", "sampler_address, offset: 40, size: 4, arg_index: 2"),
		args(sound, 0, "", "buffer_size, offset: 40, size: 8, arg_index: 3"),
		args(sound, 0, "", "arg_bypointer, offset: 40, size: 8, arg_index: 3, addrmode: slm, slm_alignment: 8"),
		args(sound, 0, "", "arg_bypointer, arg_index: 3, addrspace: sampler, addrmode: stateful, sampler_index: 1",
			"inline_sampler, offset: 40, size: 4, sampler_index: 2"),
		{"global_id_offset\n        offset: 0\n        size: 12", "scratch_pointer\n        offset: 0\n        size: 8", sound, 0, ""},
		args(malformed, 47, "at most", "arg_byvalue, offset: 40, size: 4, arg_index: 2147483646"),

		{"offset: 24", "offset: 20", flawed, 32, "overlaps arg_bypointer at bytes 16 to 23 (line 25)"},
		{"offset: 24", "offset: -8", flawed, 32, "negative"},
		{"offset: 24", "offset: 65536", flawed, 32, "past"},
		{"        offset: 24\n", "", flawed, 32, "no offset"},
		{"size: 8", "size: 3", flawed, 25, "pointer of size 3"},
		args(flawed, 47, "4 or 8", "sync_buffer, offset: 40, size: 3"),
		args(levelZeroCrash, 47, "4 or 8", "printf_buffer, offset: 40, size: 3"),
		args(levelZeroCrash, 47, "4 or 8", "private_base_stateless, offset: 40"),
		args(creationCrash, 47, "4 or 8", "private_base_stateless, offset: 40, size: 16"),
		{"arg_index: 1", "arg_index: 5", odd, 5, "gaps"},
	}
	for _, argType := range []string{"local_size", "global_size", "enqueued_local_size", "group_count", "global_id_offset"} {
		list = append(list, args(sound, 0, "", argType+", offset: 40, size: 8"), args(malformed, 47, "4, 8 or 12", argType+", offset: 40, size: 16"))
	}
	for _, argType := range []string{"local_id", "vme_mb_block_type", "region_group_size", "region_group_wg_count", "region_group_barrier_buffer"} {
		list = append(list, args(malformed, 47, argType, argType+", offset: 40, size: 4"))
	}
	return list
}

func resourceRules() []rule {
	const ids = "local_id\n        offset: 0\n        size: 96"
	return []rule{
		{ids, "packed_local_ids\n        offset: 0\n        size: 6", sound, 0, ""},
		{ids, "packed_local_ids\n        offset: 0\n        size: 8", malformed, 48, "2, 4 or 6"},
		{ids, "local_size\n        offset: 0\n        size: 12", malformed, 48, "must be local_id"},
		{ids, "local_id\n        offset: 32\n        size: 96", malformed, 48, "offset 0"},
		{"size: 96", "size: 192", malformed, 48, "32, 64 or 96"},
		{"size: 96", "size: 31", malformed, 48, "32, 64 or 96"},
		{"size: 96", "size: 100", flawed, 48, "whole number"},
		{"size: 96", "size: 0", odd, 48, "skips"},

		{"sampler_index: 0", "sampler_index: -1", malformed, 63, "needs sampler_index"},
		{"sampler_index: 0", "sampler_index: 255", creationCrash, 63, "255 samplers"},
		{"sampler_index: 0", "sampler_index: 255\n        addrmode: none\n        filtermode: linear\n      - sampler_index: 511", creationCrash, 63, "255 samplers"},
		{"sampler_index: 0", "sampler_index: 256", flawed, 63, "255 samplers"},
		{"        addrmode: clamp_edge\n", "", malformed, 63, "needs sampler_index"},
		{"        filtermode: nearest\n", "", malformed, 63, "needs sampler_index"},

		{"size: 4096", "size: 0", malformed, 55, "positive"},
		{"size: 4096", "size: 2147483647", malformed, 55, "positive"},
		{"size: 64\n        is", "size: 268435456\n        is", malformed, 58, "all lanes"},
		{"        usage: spill_fill_space\n", "", sound, 0, ""},
		{"usage: private_space", "usage: single_space", malformed, 58, "private_space"},
		{"type: scratch", "type: slm", malformed, 55, "global or scratch"},
		{"size: 4096", "size: 4096\n        slot: 2", malformed, 55, "0 or 1"},
		{"size: 4096", "size: 4096\n        slot: -1", malformed, 55, "0 or 1"},
		{"size: 4096", "size: 4096\n        slot: -3", flawed, 55, "outside its table"},
		{"type: global\n        usage", "type: scratch\n        usage", malformed, 58, "taken by the buffer at line 55"},

		{"bti_value: 1\n        arg_index: 2", "bti_value: 1\n        arg_index: 1", malformed, 52, "no pointer or image"},
		{"bti_value: 1\n        arg_index: 2", "bti_value: 1\n        arg_index: 100000000", malformed, 52, "no pointer or image"},
		{"bti_value: 1", "bti_value: -1", flawed, 36, "no entry"},
		{"bti_value: 1", "bti_value: 255", flawed, 52, "255 entries"},
		{"bti_value: 1", "bti_value: 300", flawed, 52, "255 entries"},
		{"addrmode: stateful", "addrmode: bindless", flawed, 52, "bindless"},
	}
}

func miscRules() []rule {
	return []rule{
		{"...", "kernels_cost_info:\n  - cost: 1\n...", sound, 0, ""},
		{"...", "required_libs:\n...", sound, 0, ""},
		{"...", "kernels_cost_info:\nrequired_libs:\n...", unknownKey, 81, "kernels_cost_info"},
		{"...", "l1_cache_policy: none\n...", sound, 0, ""},
		{"        name: out\n", "", sound, 0, ""},
		{"...", "kernels:\n  - name: late\n...", flawed, 81, "does not read kernels"},
		{"functions:", "# kernels_misc_info: is below\nfunctions:", flawed, 68, "stops reading"},
		{"kernels_misc_info:", "# now for kernels_misc_info\nkernels_misc_info:", openCLCrash, 72, "stops reading"},
		{"name: out", "colour: red", odd, 76, `"colour"`},
		{"name: out", "name: $", odd, 76, `"$"`},
		{"name: out", "name: 7", odd, 76, "a string"},
		{"'float*;8'", "''", odd, 79, "type_name"},
		{"        type_qualifiers: NONE\n", "", odd, 75, "lacks"},
		{"- index: 0\n        name", "- name", odd, 75, "no index"},
		{"  - name: scale\n    args", "  -\n    args", odd, 73, "no name"},
		{"name: scale\n    args", "name: other\n    args", odd, 73, "not among the kernels"},
		{"- index: 0", "- index: 1", openCLCrash, 75, "lists 1 arguments"},
		{"name: out", "name:", openCLCrash, 76, "no value"},
		{"name: out", "bare", malformed, 76, "crashes"},
	}
}

func TestRules(t *testing.T) {
	for _, r := range rules() {
		info := zeinfo.Decode(r.text(t), zeinfo.Options{GRFSize: 32})
		matches := func(f zeinfo.Finding) bool {
			return f.Severity == r.severity && f.Refusal == r.refusal && f.Line == r.line && strings.Contains(f.Message, r.says)
		}
		if r.found != slices.ContainsFunc(info.Findings, matches) || !r.found && len(info.Findings) > 0 {
			t.Errorf("%v: findings %v; want %+v at line %d, saying %q", r, info.Findings, r.effect, r.line, r.says)
		}
		if info.Refusal != r.wholeRefusal() || info.Valid() != (r.severity == zeinfo.Warning) {
			t.Errorf("%v: refusal %d, valid %t; want %+v", r, info.Refusal, info.Valid(), r.effect)
		}
	}
}

func (r rule) wholeRefusal() zeinfo.Refusal {
	if r.refusal >= zeinfo.OpenCLCrash {
		return zeinfo.Accepted
	}
	return r.refusal
}

// The table's effects are recorded from Intel's tools; this holds it to them.
func TestRulesAreThoseOfIntelsTools(t *testing.T) {
	file, err := elfdec.Decode(peer.Fixture(t, "tiny.tgllp.bin"))
	if err != nil {
		t.Fatal(err)
	}
	file.Section(".spv").Data = nil
	for i, r := range rules() {
		file.Section(".ze_info").Data = r.text(t)
		data, err := elfenc.Encode(file)
		if err != nil {
			t.Fatal(err)
		}
		path := peer.TempFile(t, "rule.bin", data)

		code := peer.Run(t, "ocloc", "validate", "-file", path).Code
		want := [...]int{zeinfo.Accepted: 0, zeinfo.Malformed: 2, zeinfo.UnknownVersion: 3, zeinfo.UnknownKey: 4}[r.wholeRefusal()]
		crashed, unread := code != 0 && code != 3 && code != 4, r.line > 72 // ocloc stops at kernels_misc_info
		if code != want && (want != 2 || !crashed && !unread) {
			t.Errorf("%v: ocloc exits %d, want %d", r, code, want)
		}

		if !peer.Full() && i%4 != 0 && r.refusal == r.wholeRefusal() {
			continue
		}
		refused := r.wholeRefusal() != zeinfo.Accepted || r.effect == creationCrash
		if got := peer.Load(t, "tgllp", path); (got.Outcome == "reject") != (refused || r.effect == levelZeroCrash) {
			t.Errorf("%v: Level Zero says %s", r, got.Line)
		}
		bindless := zeinfo.Decode(r.text(t), zeinfo.Options{}).Bindless()
		if got := peer.LoadOpenCL(t, "tgllp", path); (got.Outcome == "reject") != (refused || bindless || r.effect == openCLCrash) {
			t.Errorf("%v: OpenCL says %s", r, got.Line)
		}
	}
}

func TestIgnoreUnknownSparesOnlyKeys(t *testing.T) {
	for _, r := range rules() {
		if r.effect != malformed && (r.effect != unknownKey || r.says == "execution_environment" || r.says == "indented deeper") {
			continue
		}
		info := zeinfo.Decode(r.text(t), zeinfo.Options{GRFSize: 32, IgnoreUnknown: true})
		if info.Valid() != (r.effect == unknownKey) || len(info.Findings) == 0 {
			t.Errorf("%v: valid %t with %v", r, info.Valid(), info.Findings)
		}
	}
}
