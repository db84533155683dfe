package zeinfo

import "strings"

// This file is the one home of the keys. A new key is a field of the model and a row here.

// A key is a row of a block's table: a name, and how to read its line into the model.
type key[T any] struct {
	name string
	read func(*decoder, *T)
}

// A block describes a map of the text. It has at most 64 keys.
type block[T any] struct {
	name string
	keys []key[T] // found fastest in the order that compilers write them
	// level marks the two blocks whose keys must not repeat. Their rows are in the order in which the
	// driver decodes them.
	level level
	// tolerates picks the unknown keys that the driver ignores.
	tolerates func(key string) bool
}

type level uint8

const (
	topLevel level = iota + 1
	kernelLevel
)

// Keys that are named outside their rows.
const (
	keyKernels      = "kernels"
	keyMiscInfo     = "kernels_misc_info"
	keyRequiredLibs = "required_libs"
	keyL1Policy     = "l1_cache_policy"
	keyName         = "name"
	keyEnv          = "execution_env"
	keyPerThread    = "per_thread_payload_arguments"
	keySamplers     = "inline_samplers"
	keyPayload      = "payload_arguments"
	keyBuffers      = "per_thread_memory_buffers"
	keyBindingTable = "binding_table_indices"
	keyFunctions    = "functions"
	keyHostAccess   = "global_host_access_table"
)

// The keys of execution_env whose values are positions in the kernel's code.
const (
	KeySkipPerThreadDataLoad = "offset_to_skip_per_thread_data_load"
	KeySkipSetFFIDGP         = "offset_to_skip_set_ffid_gp"
	KeyKernelStart           = "actual_kernel_start_offset"
)

var topKeys = block[Info]{name: "the top level", level: topLevel, keys: []key[Info]{
	{"version", (*decoder).version},
	{keyHostAccess, func(d *decoder, i *Info) { i.HostAccess = readList(d, &hostAccessKeys, HostAccess{}, nil) }},
	{keyFunctions, (*decoder).functions},
	{keyKernels, (*decoder).kernels},
	{keyRequiredLibs, func(d *decoder, i *Info) { i.RequiredLibs = d.strings() }},
	{keyL1Policy, func(d *decoder, i *Info) { i.L1CachePolicy = d.oneOf(l1CachePolicies) }},
	{keyMiscInfo, (*decoder).miscInfo},
}}

var kernelKeys = block[Kernel]{name: "a kernel", level: kernelLevel, keys: []key[Kernel]{
	{keyName, func(d *decoder, k *Kernel) { k.Name, d.named = d.unquoted(), true }},
	{keyEnv, func(d *decoder, k *Kernel) { d.executionEnv(&k.Env) }},
	{"user_attributes", func(d *decoder, k *Kernel) { readMap(d, &attributeKeys, &k.Attributes) }},
	{"debug_env", func(d *decoder, k *Kernel) { readMap(d, &debugKeys, &k.Debug) }},
	{keyPerThread, func(d *decoder, k *Kernel) {
		k.PerThreadPayload = readList(d, &perThreadKeys, PerThreadArgument{Offset: Unset, Size: Unset}, &d.perThread)
	}},
	{keySamplers, func(d *decoder, k *Kernel) {
		k.InlineSamplers = readList(d, &samplerKeys, InlineSampler{Index: Unset}, nil)
	}},
	{keyPayload, func(d *decoder, k *Kernel) {
		k.Payload = readList(d, &payloadKeys, PayloadArgument{
			Offset: Unset, ArgIndex: Unset, SourceOffset: Unset, SamplerIndex: Unset, BTI: Unset, SLMAlignment: 16,
		}, &d.payload)
	}},
	{keyBuffers, func(d *decoder, k *Kernel) { k.MemoryBuffers = readList(d, &bufferKeys, MemoryBuffer{}, nil) }},
	{"experimental_properties", (*decoder).experimental},
	{keyBindingTable, func(d *decoder, k *Kernel) {
		k.BindingTable = readList(d, &bindingKeys, BindingTableEntry{}, &d.bindings)
	}},
}}

var envKeys = block[ExecutionEnv]{name: keyEnv, keys: []key[ExecutionEnv]{
	{KeyKernelStart, func(*decoder, *ExecutionEnv) {}}, // obsolete: the driver ignores any value
	{"barrier_count", func(d *decoder, e *ExecutionEnv) { e.BarrierCount = d.int() }},
	{"disable_mid_thread_preemption", func(d *decoder, e *ExecutionEnv) { e.DisableMidThreadPreemption = d.bool() }},
	{"grf_count", func(d *decoder, e *ExecutionEnv) { e.GRFCount = d.int() }},
	{"has_4gb_buffers", func(d *decoder, e *ExecutionEnv) { e.Has4GBBuffers = d.bool() }},
	{"has_dpas", func(d *decoder, e *ExecutionEnv) { e.HasDPAS = d.bool() }},
	{"has_fence_for_image_access", func(d *decoder, e *ExecutionEnv) { e.HasFenceForImageAccess = d.bool() }},
	{"has_global_atomics", func(d *decoder, e *ExecutionEnv) { e.HasGlobalAtomics = d.bool() }},
	{"has_multi_scratch_spaces", func(d *decoder, e *ExecutionEnv) { e.HasMultiScratchSpaces = d.bool() }},
	{"has_no_stateless_write", func(d *decoder, e *ExecutionEnv) { e.HasNoStatelessWrite = d.bool() }},
	{"has_stack_calls", func(d *decoder, e *ExecutionEnv) { e.HasStackCalls = d.bool() }},
	{"has_printf_calls", func(d *decoder, e *ExecutionEnv) { e.HasPrintfCalls = d.bool() }},
	{"require_assert_buffer", func(d *decoder, e *ExecutionEnv) { e.RequireAssertBuffer = d.bool() }},
	{"require_sync_buffer", func(d *decoder, e *ExecutionEnv) { e.RequireSyncBuffer = d.bool() }},
	{"has_indirect_calls", func(d *decoder, e *ExecutionEnv) { e.HasIndirectCalls = d.bool() }},
	{"require_disable_eufusion", func(d *decoder, e *ExecutionEnv) { e.RequireDisableEUFusion = d.bool() }},
	{"indirect_stateless_count", func(d *decoder, e *ExecutionEnv) { e.IndirectStatelessCount = d.int() }},
	{"inline_data_payload_size", func(d *decoder, e *ExecutionEnv) { e.InlineDataPayloadSize = d.int() }},
	{KeySkipPerThreadDataLoad, func(d *decoder, e *ExecutionEnv) { e.OffsetToSkipPerThreadDataLoad = d.int() }},
	{KeySkipSetFFIDGP, func(d *decoder, e *ExecutionEnv) { e.OffsetToSkipSetFFIDGP = d.int() }},
	{"required_sub_group_size", func(d *decoder, e *ExecutionEnv) { e.RequiredSubGroupSize = d.int() }},
	{"required_work_group_size", func(d *decoder, e *ExecutionEnv) { e.RequiredWorkGroupSize = d.triple() }},
	{"simd_size", func(d *decoder, e *ExecutionEnv) { e.SIMDSize = d.simdSize() }},
	{"slm_size", func(d *decoder, e *ExecutionEnv) { e.SLMSize = d.size() }},
	{"slm_alloc_mode", func(d *decoder, e *ExecutionEnv) { e.SLMAllocMode = d.int() }},
	{"private_size", func(d *decoder, e *ExecutionEnv) { e.PrivateSize = d.size() }},
	{"spill_size", func(d *decoder, e *ExecutionEnv) { e.SpillSize = d.size() }},
	{"subgroup_independent_forward_progress", func(d *decoder, e *ExecutionEnv) { e.SubgroupIndependentForwardProgress = d.bool() }},
	{"thread_scheduling_mode", func(d *decoder, e *ExecutionEnv) { e.ThreadSchedulingMode = d.oneOf(schedulingModes) }},
	{"work_group_walk_order_dimensions", func(d *decoder, e *ExecutionEnv) { e.WorkGroupWalkOrder = d.walkOrder() }},
	{"eu_thread_count", func(d *decoder, e *ExecutionEnv) { e.EUThreadCount = d.int() }},
	{"has_sample", func(d *decoder, e *ExecutionEnv) { e.HasSample = d.bool() }},
	{"has_rtcalls", func(d *decoder, e *ExecutionEnv) { e.HasRTCalls = d.bool() }},
	{"has_lsc_stores_with_non_default_l1_cache_controls", func(d *decoder, e *ExecutionEnv) { e.HasNonDefaultL1Stores = d.bool() }},
	{"has_bindless_image_read", func(d *decoder, e *ExecutionEnv) { e.HasBindlessImageRead = d.bool() }},
	{"hw_preemption_mode", func(d *decoder, e *ExecutionEnv) { e.HWPreemptionMode = d.int() }},
	{"require_iab", func(d *decoder, e *ExecutionEnv) {
		e.RequireImplicitArgBuffer = d.bool()
		e.declinesImplicitArgBuffer = !e.RequireImplicitArgBuffer
	}},
}}

var attributeKeys = block[Attributes]{
	name:      "user_attributes",
	tolerates: func(key string) bool { return strings.Contains(key, "_hint") },
	keys: []key[Attributes]{
		{"intel_reqd_sub_group_size", func(d *decoder, a *Attributes) { a.SubGroupSize = d.int() }},
		{"intel_reqd_workgroup_walk_order", func(d *decoder, a *Attributes) { a.WorkGroupWalkOrder = d.walkOrder() }},
		{"reqd_work_group_size", func(d *decoder, a *Attributes) { a.WorkGroupSize = d.triple() }},
		{"vec_type_hint", func(d *decoder, a *Attributes) { a.VecTypeHint = d.unquoted() }},
		{"work_group_size_hint", func(d *decoder, a *Attributes) { a.WorkGroupSizeHint = d.triple() }},
		{"invalid_kernel", func(d *decoder, a *Attributes) { a.Invalid, a.InvalidReason = true, d.unquoted() }},
		{"intel_reqd_thread_group_dispatch_size", func(d *decoder, a *Attributes) { a.ThreadGroupDispatchSize = d.int() }},
	},
}

var debugKeys = block[DebugEnv]{name: "debug_env", keys: []key[DebugEnv]{
	{"sip_surface_bti", func(d *decoder, e *DebugEnv) { e.SIPSurfaceBTI = d.int() }},
	{"sip_surface_offset", func(d *decoder, e *DebugEnv) { e.SIPSurfaceOffset = d.int() }},
}}

var experimentalKeys = block[Experimental]{name: "experimental_properties", keys: []key[Experimental]{
	{"has_non_kernel_arg_load", func(d *decoder, e *Experimental) { e.HasNonKernelArgLoad = d.int() }},
	{"has_non_kernel_arg_store", func(d *decoder, e *Experimental) { e.HasNonKernelArgStore = d.int() }},
	{"has_non_kernel_arg_atomic", func(d *decoder, e *Experimental) { e.HasNonKernelArgAtomic = d.int() }},
}}

var payloadKeys = block[PayloadArgument]{name: keyPayload, keys: []key[PayloadArgument]{
	{"arg_type", func(d *decoder, a *PayloadArgument) { a.Type = d.argType() }},
	{"offset", func(d *decoder, a *PayloadArgument) { a.Offset = d.int() }},
	{"size", func(d *decoder, a *PayloadArgument) { a.Size = d.int() }},
	{"arg_index", func(d *decoder, a *PayloadArgument) { a.ArgIndex = d.int() }},
	{"addrmode", func(d *decoder, a *PayloadArgument) { a.AddrMode = AddrMode(d.enum(addrModes)) }},
	{"addrspace", func(d *decoder, a *PayloadArgument) { a.AddrSpace = AddrSpace(d.enum(addrSpaces)) }},
	{"access_type", func(d *decoder, a *PayloadArgument) { a.Access = Access(d.enum(accesses)) }},
	{"sampler_index", func(d *decoder, a *PayloadArgument) { a.SamplerIndex = d.int() }},
	{"source_offset", func(d *decoder, a *PayloadArgument) { a.SourceOffset = d.int() }},
	{"slm_alignment", func(d *decoder, a *PayloadArgument) { a.SLMAlignment = d.byte() }},
	{"image_type", func(d *decoder, a *PayloadArgument) { a.ImageType = ImageType(d.enum(imageTypes)) }},
	{"image_transformable", func(d *decoder, a *PayloadArgument) { a.ImageTransformable = d.bool() }},
	{"sampler_type", func(d *decoder, a *PayloadArgument) { a.SamplerType = SamplerType(d.enum(samplerTypes)) }},
	{"is_pipe", func(d *decoder, a *PayloadArgument) { a.IsPipe = d.bool() }},
	{"is_ptr", func(d *decoder, a *PayloadArgument) { a.IsPtr = d.bool() }},
	{"bti_value", func(d *decoder, a *PayloadArgument) { a.BTI = d.int() }},
}}

var perThreadKeys = block[PerThreadArgument]{name: keyPerThread, keys: []key[PerThreadArgument]{
	{"arg_type", func(d *decoder, a *PerThreadArgument) { a.Type = d.argType() }},
	{"offset", func(d *decoder, a *PerThreadArgument) { a.Offset = d.int() }},
	{"size", func(d *decoder, a *PerThreadArgument) { a.Size = d.int() }},
}}

var bindingKeys = block[BindingTableEntry]{name: keyBindingTable, keys: []key[BindingTableEntry]{
	{"bti_value", func(d *decoder, e *BindingTableEntry) { e.BTI = d.int() }},
	{"arg_index", func(d *decoder, e *BindingTableEntry) { e.ArgIndex = d.int() }},
}}

var bufferKeys = block[MemoryBuffer]{name: keyBuffers, keys: []key[MemoryBuffer]{
	{"type", func(d *decoder, b *MemoryBuffer) { b.Type = d.oneOf(bufferTypes) }},
	{"usage", func(d *decoder, b *MemoryBuffer) { b.Usage = d.oneOf(bufferUsages) }},
	{"size", func(d *decoder, b *MemoryBuffer) { b.Size = d.int() }},
	{"slot", func(d *decoder, b *MemoryBuffer) { b.Slot = d.int() }},
	{"is_simt_thread", func(d *decoder, b *MemoryBuffer) { b.IsSIMTThread = d.bool() }},
}}

var samplerKeys = block[InlineSampler]{name: keySamplers, keys: []key[InlineSampler]{
	{"sampler_index", func(d *decoder, s *InlineSampler) { s.Index = d.int() }},
	{"addrmode", func(d *decoder, s *InlineSampler) { s.AddrMode = d.oneOf(samplerAddrModes) }},
	{"filtermode", func(d *decoder, s *InlineSampler) { s.FilterMode = d.oneOf(samplerFilterModes) }},
	{"normalized", func(d *decoder, s *InlineSampler) { s.Normalized = d.bool() }},
}}

var functionKeys = block[Function]{name: keyFunctions, keys: []key[Function]{
	{keyName, func(d *decoder, f *Function) { f.Name = d.unquoted() }},
	{keyEnv, func(d *decoder, f *Function) { d.executionEnv(&f.Env) }},
}}

var hostAccessKeys = block[HostAccess]{name: keyHostAccess, keys: []key[HostAccess]{
	{"device_name", func(d *decoder, h *HostAccess) { h.DeviceName = d.verbatim() }},
	{"host_name", func(d *decoder, h *HostAccess) { h.HostName = d.verbatim() }},
}}

var miscKeys = block[miscEntry]{name: keyMiscInfo, keys: []key[miscEntry]{
	{keyName, func(d *decoder, m *miscEntry) { m.name, m.spelling = d.string(), d.value() }},
	{"args_info", func(d *decoder, m *miscEntry) { m.args = readList(d, &argInfoKeys, ArgInfo{Index: Unset}, &d.argInfos) }},
}}

var argInfoKeys = block[ArgInfo]{name: "args_info", keys: []key[ArgInfo]{
	{"index", func(d *decoder, a *ArgInfo) { a.Index = d.int() }},
	{keyName, func(d *decoder, a *ArgInfo) { a.Name = d.string() }},
	{"address_qualifier", func(d *decoder, a *ArgInfo) { a.AddressQualifier = d.string() }},
	{"access_qualifier", func(d *decoder, a *ArgInfo) { a.AccessQualifier = d.string() }},
	{"type_name", func(d *decoder, a *ArgInfo) { a.TypeName = d.nonEmpty() }},
	{"type_qualifiers", func(d *decoder, a *ArgInfo) { a.TypeQualifiers = d.string() }},
}}
