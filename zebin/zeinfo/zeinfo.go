// Package zeinfo decodes .ze_info, the section of a zebin that describes its kernels to the driver.
//
// The text looks like YAML, but the driver reads a dialect of its own, and so does this package.
// [Decode] never fails: it returns all that it could read, with a [Finding] for each defect, and says
// whether the driver would refuse the text. Time and memory are linear in the size of the text.
package zeinfo

import (
	"slices"
	"strconv"
)

// Unset is the value of an index or offset that the text leaves out.
const Unset = -1

// Info is a decoded .ze_info. Its strings borrow the text, which must not change while they are in use.
type Info struct {
	Version       Version // that of [DriverVersion] if the text has none
	Kernels       []Kernel
	Functions     []Function
	HostAccess    []HostAccess
	RequiredLibs  []string
	L1CachePolicy string // "wbp", "uc", "wb", "wt", "ws", or "" if not stated

	Findings []Finding // in order of line
	Refusal  Refusal   // that of the first defect that the driver would meet
	Decoded  int       // how many of Kernels the driver decodes before that defect
	// Crashes marks a text that crashes the driver's parser, which runs even for a device that the
	// binary does not fit.
	Crashes bool
}

// Kernel is an entry of "kernels", with its entry of "kernels_misc_info".
type Kernel struct {
	Name string
	Line int
	Text string // the lines of the entry

	Env              ExecutionEnv
	Attributes       Attributes
	Debug            DebugEnv
	Experimental     Experimental
	Payload          []PayloadArgument
	PerThreadPayload []PerThreadArgument
	BindingTable     []BindingTableEntry
	MemoryBuffers    []MemoryBuffer
	InlineSamplers   []InlineSampler
	Args             []ArgInfo // the arguments as the source declares them; often absent

	// The rest is what the driver derives from the above.

	ArgCount            int  // the highest arg_index, plus one
	BindingTableEntries int  // the highest binding table index, plus one
	CrossThreadSize     int  // bytes of payload that all threads share
	PerThreadSize       int  // bytes of local ids for each thread
	SpillSize           int  // bytes of scratch memory for each thread's spilled registers
	PrivateSize         int  // bytes of scratch memory for each thread's private variables
	GlobalPrivateSize   int  // bytes of global memory for each thread's private variables
	StatefulBuffers     bool // some buffer argument has a surface state, bindless or in the binding table
	Bindless            bool // a buffer or image is bindless, so OpenCL will not run the code as it is
}

// ExecutionEnv is an "execution_env" block: what a kernel or function needs from the hardware.
type ExecutionEnv struct {
	Line int // 0 if the block is absent

	SIMDSize                      int32
	GRFCount                      int32 // [Unset] if not stated
	BarrierCount                  int32
	EUThreadCount                 int32
	SLMSize                       int32
	SLMAllocMode                  int32
	PrivateSize                   int32 // from version 1.39; see [Kernel.PrivateSize]
	SpillSize                     int32 // from version 1.39; see [Kernel.SpillSize]
	InlineDataPayloadSize         int32
	IndirectStatelessCount        int32
	HWPreemptionMode              int32 // [Unset] if not stated
	OffsetToSkipPerThreadDataLoad int32
	OffsetToSkipSetFFIDGP         int32
	RequiredSubGroupSize          int32
	RequiredWorkGroupSize         [3]int32
	WorkGroupWalkOrder            [3]int32
	ThreadSchedulingMode          string

	DisableMidThreadPreemption         bool
	Has4GBBuffers                      bool
	HasBindlessImageRead               bool
	HasDPAS                            bool
	HasFenceForImageAccess             bool
	HasGlobalAtomics                   bool
	HasIndirectCalls                   bool
	HasNonDefaultL1Stores              bool
	HasMultiScratchSpaces              bool
	HasNoStatelessWrite                bool
	HasPrintfCalls                     bool
	HasRTCalls                         bool
	HasSample                          bool
	HasStackCalls                      bool
	RequireAssertBuffer                bool
	RequireDisableEUFusion             bool
	RequireImplicitArgBuffer           bool
	RequireSyncBuffer                  bool
	SubgroupIndependentForwardProgress bool

	declinesImplicitArgBuffer bool // require_iab is false in so many words
}

// Attributes is a "user_attributes" block: the attributes that the source gives a kernel.
type Attributes struct {
	SubGroupSize            int32
	ThreadGroupDispatchSize int32
	WorkGroupSize           [3]int32
	WorkGroupSizeHint       [3]int32
	WorkGroupWalkOrder      [3]int32
	VecTypeHint             string
	Invalid                 bool   // the compiler could not build the kernel for this device
	InvalidReason           string // such as "uses-fp64-math"
}

// DebugEnv is a "debug_env" block. Both fields may be [Unset].
type DebugEnv struct {
	SIPSurfaceBTI, SIPSurfaceOffset int32
}

// Experimental is an "experimental_properties" block.
type Experimental struct {
	HasNonKernelArgLoad, HasNonKernelArgStore, HasNonKernelArgAtomic int32
}

// Entry is what the entries of all lists have in common.
type Entry struct {
	Line    int32
	damaged bool // a value could not be read, so rules about the entry would only repeat that
}

// PayloadArgument is an entry of "payload_arguments": a value that the driver passes to all threads.
type PayloadArgument struct {
	Entry
	Offset       int32 // may be [Unset], as may the indices and SourceOffset
	Size         int32
	ArgIndex     int32
	SourceOffset int32
	SamplerIndex int32
	BTI          int32

	Type               ArgType
	AddrMode           AddrMode
	AddrSpace          AddrSpace
	Access             Access
	ImageType          ImageType
	SamplerType        SamplerType
	SLMAlignment       uint8
	ImageTransformable bool
	IsPipe, IsPtr      bool
}

// PerThreadArgument is an entry of "per_thread_payload_arguments".
type PerThreadArgument struct {
	Entry
	Offset, Size int32
	Type         ArgType
}

// BindingTableEntry is an entry of "binding_table_indices".
type BindingTableEntry struct {
	Entry
	BTI, ArgIndex int32
}

// MemoryBuffer is an entry of "per_thread_memory_buffers".
type MemoryBuffer struct {
	Entry
	Type         string // "global", "scratch" or "slm"
	Usage        string // "private_space", "spill_fill_space" or "single_space"
	Size, Slot   int32
	IsSIMTThread bool // Size counts one lane, not one hardware thread
}

// InlineSampler is an entry of "inline_samplers".
type InlineSampler struct {
	Entry
	Index                int32
	AddrMode, FilterMode string
	Normalized           bool
}

// ArgInfo is an entry of "args_info": an argument as the source declares it.
type ArgInfo struct {
	Entry
	Index            int32
	Name             string
	TypeName         string // the type and its size in bytes, such as "float*;8"
	AddressQualifier string
	AccessQualifier  string
	TypeQualifiers   string
}

// Function is an entry of "functions": a function that is called through the symbol table.
type Function struct {
	Entry
	Name string
	Env  ExecutionEnv
}

// HostAccess is an entry of "global_host_access_table": the name by which the host knows a variable.
type HostAccess struct {
	Entry
	DeviceName, HostName string // with any quotes, as the driver takes them
}

// Bindless reports whether any kernel is bindless.
func (info *Info) Bindless() bool {
	for i := range info.Kernels {
		if info.Kernels[i].Bindless {
			return true
		}
	}
	return false
}

// Valid reports whether no finding is an error.
func (info *Info) Valid() bool {
	return !slices.ContainsFunc(info.Findings, func(f Finding) bool { return f.Severity == Error })
}

// Version is a version of the format.
type Version struct {
	Major, Minor uint32
}

// DriverVersion is the version of the driver's decoder, whose rules this package follows.
func DriverVersion() Version { return Version{1, 73} }

func (v Version) String() string {
	return strconv.FormatUint(uint64(v.Major), 10) + "." + strconv.FormatUint(uint64(v.Minor), 10)
}
