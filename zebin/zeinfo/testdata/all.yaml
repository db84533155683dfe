---
version: '1.73'
l1_cache_policy: wb
kernels:
  - name: scale
    user_attributes:
      reqd_work_group_size: [ 8, 2, 1 ]
      vec_type_hint: float4
    execution_env:
      grf_count: 128
      has_dpas: true
      inline_data_payload_size: 32
      offset_to_skip_per_thread_data_load: 64
      simd_size: 16
      slm_size: 256
      private_size: 1024
      spill_size: 2048
      thread_scheduling_mode: round_robin
    debug_env:
      sip_surface_offset: 0
    payload_arguments:
      - arg_type: global_id_offset
        offset: 0
        size: 12
      - arg_type: arg_bypointer
        offset: 16
        size: 8
        arg_index: 0
        addrmode: stateless
        addrspace: global
        access_type: readwrite
      - arg_type: arg_byvalue
        offset: 24
        size: 4
        arg_index: 1
      - arg_type: arg_bypointer
        offset: 0
        size: 0
        arg_index: 2
        addrmode: stateful
        addrspace: image
        access_type: readonly
        image_type: image_2d
      - arg_type: work_dimensions
        offset: 32
        size: 4
    per_thread_payload_arguments:
      - arg_type: local_id
        offset: 0
        size: 96
    binding_table_indices:
      - bti_value: 1
        arg_index: 2
    per_thread_memory_buffers:
      - type: scratch
        usage: spill_fill_space
        size: 4096
      - type: global
        usage: private_space
        size: 64
        is_simt_thread: true
    inline_samplers:
      - sampler_index: 0
        addrmode: clamp_edge
        filtermode: nearest
    experimental_properties:
      - has_non_kernel_arg_load: 1
functions:
  - name: helper
    execution_env:
      simd_size: 8
kernels_misc_info:
  - name: scale
    args_info:
      - index: 0
        name: out
        address_qualifier: __global
        access_qualifier: NONE
        type_name: 'float*;8'
        type_qualifiers: NONE
...
