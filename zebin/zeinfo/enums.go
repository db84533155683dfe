package zeinfo

// ArgType says what a payload argument holds. Like the other enumerations, its zero value means
// "not stated", and String gives the spelling of the text.
type ArgType uint8

// The argument types that callers and rules single out. String names the others.
const (
	ArgByPointer ArgType = iota + 1
	ArgByValue
	LocalID
	PackedLocalIDs
	ConstBase
	GlobalBase
	InlineSamplerArg
	ScratchPointer
	IndirectDataPointer
	ImplicitArgBuffer
	RTGlobalBuffer
	PrivateBase
)

// argKind is what an argument of the kernel's source is to the driver.
type argKind uint8

const (
	implicit argKind = iota // no argument of the source
	byValue
	pointer
	image
	sampler
)

func (k argKind) String() string {
	return [...]string{"nothing", "a value", "a pointer", "an image", "a sampler"}[k]
}

// sizes is a set of sizes in bytes, as bits.
type sizes uint16

const (
	size4   sizes = 1 << 4
	size8   sizes = 1 << 8
	address       = size4 | size8
	vector        = size4 | size8 | 1<<12
)

func (s sizes) has(size int32) bool { return uint32(size) < 16 && s>>size&1 != 0 }

func (s sizes) String() string {
	switch s {
	case size4:
		return "4"
	case size8:
		return "8"
	case address:
		return "4 or 8"
	}
	return "4, 8 or 12"
}

// argTypes has a row for each arg_type, indexed by ArgType.
var argTypes = [...]struct {
	name     string
	of       argKind // the kind of argument that arg_index names
	sizes    sizes   // the sizes that work, if there is a rule
	enforced bool    // the driver refuses other sizes
	early    bool    // Level Zero writes it when it creates the kernel, and crashes on other sizes
	refused  bool    // the driver knows the name, but takes it in no cross-thread payload
}{
	ArgByPointer:        {name: "arg_bypointer", of: pointer},
	ArgByValue:          {name: "arg_byvalue", of: byValue},
	LocalID:             {name: "local_id", refused: true},
	PackedLocalIDs:      {name: "packed_local_ids", refused: true},
	ConstBase:           {name: "const_base", sizes: address, early: true},
	GlobalBase:          {name: "global_base", sizes: address, early: true},
	InlineSamplerArg:    {name: "inline_sampler"},
	ScratchPointer:      {name: "scratch_pointer", sizes: address},
	IndirectDataPointer: {name: "indirect_data_pointer", sizes: address},
	ImplicitArgBuffer:   {name: "implicit_arg_buffer"},
	RTGlobalBuffer:      {name: "rt_global_buffer", sizes: address, early: true},
	PrivateBase:         {name: "private_base_stateless", sizes: address, early: true},

	{name: "buffer_address", of: pointer, sizes: address},
	{name: "buffer_offset", of: pointer, sizes: size4, enforced: true},
	{name: "buffer_size", of: pointer, sizes: size8, enforced: true},
	{name: "global_id_offset", sizes: vector, enforced: true},
	{name: "enqueued_local_size", sizes: vector, enforced: true},
	{name: "local_size", sizes: vector, enforced: true},
	{name: "global_size", sizes: vector, enforced: true},
	{name: "group_count", sizes: vector, enforced: true},
	{name: "work_dimensions", sizes: size4, enforced: true},
	{name: "region_group_dimension", sizes: size4, enforced: true},
	{name: "printf_buffer", sizes: address, early: true},
	{name: "assert_buffer", sizes: address, early: true},
	{name: "sync_buffer", sizes: address},
	{name: "image_width", of: image},
	{name: "image_height", of: image},
	{name: "image_depth", of: image},
	{name: "image_channel_data_type", of: image},
	{name: "image_channel_order", of: image},
	{name: "image_array_size", of: image},
	{name: "image_num_samples", of: image},
	{name: "image_num_mip_levels", of: image},
	{name: "flat_image_baseoffset", of: image},
	{name: "flat_image_width", of: image},
	{name: "flat_image_height", of: image},
	{name: "flat_image_pitch", of: image},
	{name: "sampler_address", of: sampler},
	{name: "sampler_normalized", of: sampler},
	{name: "sampler_snap_wa", of: sampler},
	{name: "vme_mb_block_type", refused: true},
	{name: "vme_subpixel_mode", refused: true},
	{name: "vme_sad_adjust_mode", refused: true},
	{name: "vme_search_path_type", refused: true},
}

func (t ArgType) String() string { return argTypes[t].name }

// AddrMode says how a kernel reaches the memory behind a pointer argument.
type AddrMode uint8

// The addressing modes.
const (
	Stateless AddrMode = iota + 1
	Stateful
	Bindless
	SLM
)

var addrModes = []string{Stateless: "stateless", Stateful: "stateful", Bindless: "bindless", SLM: "slm"}

func (m AddrMode) String() string { return addrModes[m] }

// AddrSpace says what a pointer argument points to.
type AddrSpace uint8

// The address spaces.
const (
	GlobalSpace AddrSpace = iota + 1
	LocalSpace
	ConstantSpace
	ImageSpace
	SamplerSpace
)

var addrSpaces = []string{
	GlobalSpace: "global", LocalSpace: "local", ConstantSpace: "constant", ImageSpace: "image", SamplerSpace: "sampler",
}

func (s AddrSpace) String() string { return addrSpaces[s] }

// Access says whether a kernel reads or writes through a pointer argument.
type Access uint8

// The kinds of access.
const (
	ReadOnly Access = iota + 1
	WriteOnly
	ReadWrite
)

var accesses = []string{ReadOnly: "readonly", WriteOnly: "writeonly", ReadWrite: "readwrite"}

func (a Access) String() string { return accesses[a] }

// ImageType is the shape of an image argument.
type ImageType uint8

var imageTypes = []string{
	"", "image_buffer", "image_1d", "image_1d_array", "image_2d", "image_2d_array", "image_3d", "image_cube_array",
	"image_2d_depth", "image_2d_array_depth", "image_2d_msaa", "image_2d_msaa_depth", "image_2d_array_msaa",
	"image_2d_array_msaa_depth", "image_2d_media", "image_2d_media_block",
}

func (t ImageType) String() string { return imageTypes[t] }

// SamplerType is the kind of a sampler argument.
type SamplerType uint8

var samplerTypes = []string{
	"", "texture", "sample_8x8", "sample_8x8_2dconvolve", "sample_8x8_erode", "sample_8x8_dilate",
	"sample_8x8_minmaxfilter", "sample_8x8_centroid", "sample_8x8_bool_centroid", "sample_8x8_bool_sum", "vd", "ve", "vme",
}

func (t SamplerType) String() string { return samplerTypes[t] }

// The values of the keys that the model keeps as strings.
var (
	l1CachePolicies    = []string{"wbp", "uc", "wb", "wt", "ws"}
	schedulingModes    = []string{"age_based", "round_robin", "round_robin_stall"}
	bufferTypes        = []string{"global", "scratch", "slm"}
	bufferUsages       = []string{"private_space", "spill_fill_space", "single_space"}
	samplerAddrModes   = []string{"none", "repeat", "clamp_edge", "clamp_border", "mirror"}
	samplerFilterModes = []string{"nearest", "linear"}
)
