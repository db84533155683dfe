package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
)

// A feature is text for .ze_info that no fixture has, and the method that adds it.
type feature struct {
	add  func(draft, string) draft
	text string
}

func envFeatures() (features []feature) {
	add := func(keys string, values ...string) {
		for key := range strings.FieldsSeq(keys) {
			for _, value := range values {
				features = append(features, feature{draft.env, key + ": " + value})
			}
		}
	}
	add(`disable_mid_thread_preemption has_4gb_buffers has_dpas has_fence_for_image_access has_global_atomics
		has_multi_scratch_spaces has_no_stateless_write has_stack_calls has_printf_calls require_assert_buffer require_sync_buffer
		has_indirect_calls require_disable_eufusion subgroup_independent_forward_progress has_sample has_rtcalls
		has_lsc_stores_with_non_default_l1_cache_controls has_bindless_image_read require_iab`, "true")
	add(`barrier_count grf_count indirect_stateless_count inline_data_payload_size required_sub_group_size slm_alloc_mode
		private_size spill_size eu_thread_count hw_preemption_mode`, "0", "1", "33", "512")
	add("simd_size", "1", "8", "16", "32")
	add("thread_scheduling_mode", "age_based", "round_robin", "round_robin_stall")
	add("work_group_walk_order_dimensions", "[ 2, 1, 0 ]", "[ 0, 0, 0 ]")
	return features
}

func argumentFeatures() (features []feature) {
	add := func(types string, details ...string) {
		for name := range strings.FieldsSeq(types) {
			for _, keys := range details {
				features = append(features, feature{draft.argument, name + ", offset: 256, " + keys})
			}
		}
	}
	add(`scratch_pointer indirect_data_pointer implicit_arg_buffer rt_global_buffer private_base_stateless printf_buffer
		assert_buffer sync_buffer global_size group_count work_dimensions region_group_dimension`, "size: 4", "size: 8")
	add("buffer_address buffer_offset buffer_size image_width flat_image_pitch sampler_address", "size: 4, arg_index: 2", "size: 8, arg_index: 2")
	add("inline_sampler", "size: 4, sampler_index: 0, addrmode: bindless")
	for _, mode := range []string{"stateless", "stateful", "bindless", "slm"} {
		for _, space := range []string{"global", "local", "constant", "image, image_type: image_2d", "sampler, sampler_index: 0"} {
			add("arg_bypointer", "size: 4, arg_index: 2, addrmode: "+mode+", addrspace: "+space)
		}
	}
	return features
}

func kernelFeatures() (features []feature) {
	add := func(block, content string) {
		features = append(features, feature{draft.block, block + ":\n" + content})
	}
	for _, index := range []int{0, 17, 255} {
		for _, mode := range []string{"none", "repeat", "mirror, normalized: true"} {
			add("inline_samplers", listEntry(fmt.Sprint("sampler_index: ", index, ", filtermode: linear, addrmode: ", mode)))
		}
	}
	for _, keys := range []string{"global, usage: private_space", "scratch, usage: spill_fill_space", "scratch, usage: private_space, slot: 1"} {
		features = append(features, feature{draft.block, memoryBuffer(keys, 4096)})
	}
	add("debug_env", "      sip_surface_bti: 0\n")
	add("debug_env", "      sip_surface_offset: 64\n")
	add("experimental_properties", listEntry("has_non_kernel_arg_load: 1, has_non_kernel_arg_store: 0, has_non_kernel_arg_atomic: 1"))
	return features
}

// A feature that one generation lacks can stop the driver there, though the text is sound.
func TestFeaturesLoadAsInTheDriver(t *testing.T) {
	peer.Tool(t, "driver-load")
	builtFor := map[string]string{"tgllp": "tgllp", "dg2": "dg2", "mtl": "mtl", "pvc": "pvc", "bmg": "bmg", "lnl": "bmg", "ptl": "ptl", "cri": "cri", "nvl-p": "cri"}
	for name, fixture := range builtFor {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stride := 1
			if !peer.Full() {
				stride = 23
			}
			for _, features := range [][]feature{envFeatures(), argumentFeatures(), kernelFeatures()} {
				for i := 0; i < len(features); i += stride {
					f := features[i]
					d := open(t, "tiny."+fixture+".bin").content(".spv", nil).retarget(name)
					compareLoads(t, f.text, f.add(d, f.text).bytes(), oneDevice(t, name))
				}
			}
		})
	}
}
