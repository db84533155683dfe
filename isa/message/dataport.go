package message

// This file describes the data ports that came before the load/store cache. In all of them, bits 18:14 are
// the message's type. Odd spacing and grammar are IGA's.

var (
	// disabledChannels is the reverse of channels: here a set bit turns its channel off.
	disabledChannels = []string{"xyzw", "yzw", "xzw", "zw", "xyw", "yw", "xw", "w", "xyz", "yz", "xz", "z", "xy", "y", "x"}

	owordCounts   = []string{"1", "1H", "2", "4", "8", "16", "0", "0"}
	hwordCounts   = []string{"1", "2", "4", "8", "16", "32", "64", "128"}
	byteWidths    = []string{" 8b", " 16b", " 32b"}
	dwordCounts   = []string{1: " x2", " x4", " x8"}
	highSlotGroup = []string{2: " (high slot group)"}

	integerAtomics = []string{
		"64b integer compare and swap", "logical AND", "logical OR", "logical XOR",
		"store", "integer increment", "integer decrement", "integer add",
		"integer subtract", "commuted integer subtract", "signed-integer max", "signed-integer min",
		"unsigned-integer max", "unsigned-integer min", "integer compare and swap",
		"integer pre-decrement (returns pre-decrement value)",
	}
	floatAtomics = []string{
		1: "max (32b)", "min (32b)", "fp-compare and swap  (32b)", "add (32b)", "subtract (32b)",
		"64b add (64b)", "64b subtract (64b)",
	}
	halfAtomics = []string{
		1: "max (16b)", "min (16b)", "fp-compare and swap  (16b)", "add (16b)", "subtract (16b)",
		"64b add (64b)", "64b subtract (64b)",
	}
	withReturn = []string{1: " with return"}

	verticalStrides = []string{
		1: " with vertical line stride  and skip",
		2: " with vertical line stride override and offset",
		3: " with vertical line stride override,skip, and offset",
		4: " with vertical line stride ",
		5: " with vertical line stride  and skip",
		6: " with vertical line stride override and offset",
		7: " with vertical line stride override,skip, and offset",
	}

	// silent is the form of a value that says nothing where the others say something.
	silent = sentence{}
)

var readOnlyCache = sentence{{by: field{14, 5}, forms: []sentence{
	0x00: {{text: "constant oword block read x", by: field{8, 3}, words: owordCounts}},
	0x01: {{text: "constant aligned oword block read x", by: field{8, 3}, words: owordCounts}},
}, words: []string{
	0x03: "constant dword gathering read",
	0x09: "untyped surface uncompressed write",
	0x0C: "typed surface CCS update message",
	0x0D: "typed surface uncompressed write",
	0x17: "A64 page CCS update operation",
	0x18: "A64 untyped surface CCS operation",
	0x19: "A64 untyped surface uncompressed write",
}}}

var dataCache0 = sentence{{by: field{18, 1}, forms: []sentence{
	{{by: field{14, 4}, forms: []sentence{
		0x0: {{text: "oword block read x", by: field{8, 3}, words: owordCounts}},
		0x1: {{by: field{sinceXeHPGBit, 1}, forms: []sentence{
			alignedOwordRead,
			{{by: field{13, 1}, forms: []sentence{alignedOwordRead, alignedHwordRead}}},
		}}},
		0x2: {{text: "oword dual block read"}},
		0x3: {{text: "dword gathering read", by: field{10, 2}, words: dwordCounts}},
		0x4: {{text: "byte gathering read", by: field{10, 2}, words: byteWidths}},
		0x5: {{text: "qword gathering read"}},
		0x7: memoryFence,
		0x8: {{text: "oword block write x", by: field{8, 3}, words: owordCounts}},
		0x9: {{text: "hword aligned block write x", by: field{8, 3}, words: owordCounts}},
		0xA: {{text: "oword dual block write"}},
		0xB: {{text: "dword scattering write", by: field{10, 2}, words: dwordCounts}},
		0xC: {{text: "byte scattering write", by: field{10, 2}, words: byteWidths}},
		0xD: {{text: "qword scattering write"}},
	}}},
	{
		{text: "hword scratch block ", by: field{17, 1}, words: []string{"read", "write"}},
		{text: " x", by: field{12, 2}, words: hwordCounts},
	},
}}}

var (
	alignedOwordRead = sentence{{text: "oword aligned block read x", by: field{8, 3}, words: owordCounts}}
	alignedHwordRead = sentence{{text: "hword aligned block read x", by: field{8, 3}, words: hwordCounts}}
)

var memoryFence = sentence{
	{by: field{13, 1}, words: []string{1: "synchronized "}},
	{by: field{0, 8}, words: []string{0xFE: "SLM fence"}, forms: []sentence{0x00: {
		{text: "global fence flushing", by: field{8, 1}, words: []string{1: " L1"}},
		{by: field{9, 4}, forms: []sentence{0: silent}, words: []string{0xF: " all L3 data"}, otherwise: sentence{
			{text: " L3", by: field{12, 1}, words: []string{1: " r/w data"}},
			{by: field{9, 3}, words: []string{
				1: " instruction data",
				2: " texture data",
				3: " texture data, instruction data",
				4: " constant data",
				5: " constant data, instruction data",
				6: " constant data, texture data",
				7: " constant data, texture data, instruction data",
			}},
		}},
	}}},
}

// The types of data cache 1 whose address is a list of coordinates.
const (
	typedRead       = 0x05
	typedAtomic16   = 0x07
	counterAtomic32 = 0x0B
	counterAtomic16 = 0x0C
	typedWrite      = 0x0D
	typedReadStatus = 0x0E
)

var dataCache1Types = [32]sentence{
	0x01: {{text: "untyped surface read with ", by: field{8, 4}, words: disabledChannels}},
	0x09: {{text: "untyped surface write with ", by: field{8, 4}, words: disabledChannels}},
	0x11: {{text: "a64 untyped surface read with ", by: field{8, 4}, words: disabledChannels}},
	0x19: {{text: "a64 untyped surface write with ", by: field{8, 4}, words: disabledChannels}},

	typedRead: {
		{text: "typed surface read", by: field{12, 2}, words: highSlotGroup},
		{text: " with ", by: field{8, 4}, words: disabledChannels},
	},
	typedReadStatus: {
		{text: "typed surface read", by: field{12, 2}, words: highSlotGroup},
		{text: " returning status with ", by: field{8, 4}, words: disabledChannels},
	},
	typedWrite: {
		{text: "typed surface write", by: field{12, 2}, words: highSlotGroup},
		{text: " with ", by: field{8, 4}, words: disabledChannels},
	},

	0x04: {{text: "media block read", by: field{8, 3}, words: verticalStrides}},
	0x0A: {{text: "media block write", by: field{8, 3}, words: verticalStrides}},

	0x10: {{
		text: "a64 ", by: field{8, 2}, words: []string{1: "dword gathering read", "qword gathering read"},
		otherwise: sentence{{text: "byte gathering read", by: field{10, 2}, words: byteWidths}},
	}},
	0x1A: {{
		text: "a64 ", by: field{8, 2}, words: []string{1: "dword scattering write", "qword scattering write"},
		otherwise: sentence{{text: "byte scattering write", by: field{10, 2}, words: byteWidths}},
	}},
	0x14: {{text: "a64 ", by: field{11, 2}, forms: []sentence{
		{{text: "unaligned oword block read x", by: field{8, 3}, words: owordCounts}},
		{{text: "aligned oword block read x", by: field{8, 3}, words: owordCounts}},
		{{text: "dual block  read"}},
		{{text: "unaligned hword block read x", by: field{8, 3}, words: hwordCounts}},
	}}},
	0x15: {{text: "a64 ", by: field{11, 2}, forms: []sentence{
		{{text: "unaligned oword block write x", by: field{8, 3}, words: owordCounts}},
		{{text: "aligned oword block write x", by: field{8, 3}, words: owordCounts}},
		{{text: "dual block  write"}},
		{{text: "unaligned hword block write x", by: field{8, 3}, words: hwordCounts}},
	}}},

	0x02: {{text: "untyped atomic int32 ", by: field{8, 4}, words: integerAtomics}},
	0x03: {{text: "untyped atomic int16 ", by: field{8, 4}, words: integerAtomics}},
	0x12: {
		{text: "untyped a64 atomic ", by: field{12, 1}, words: []string{"int32 ", "int64 "}},
		{by: field{8, 4}, words: integerAtomics},
	},
	0x13: {{text: "untyped a64 atomic int16 ", by: field{8, 4}, words: integerAtomics}},
	0x06: {
		{by: field{12, 1}, words: []string{"typed atomic 32-bit integer ", "typed_sgh atomic 32-bit integer (slot group high) "}},
		{by: field{8, 4}, words: integerAtomics},
	},
	typedAtomic16: {
		{by: field{12, 1}, words: []string{"typed atomic 16-bit integer ", "typed_sgh atomic 16-bit integer (slot group high) "}},
		{by: field{8, 4}, words: integerAtomics},
	},
	counterAtomic32: {{text: "typed atomic 32-bit counter ", by: field{8, 4}, words: integerAtomics}},
	counterAtomic16: {{text: "typed atomic 16-bit counter ", by: field{8, 4}, words: integerAtomics}},

	0x1B: {{by: field{8, 3}, forms: []sentence{0: silent}, otherwise: sentence{
		{text: "float atomic ", by: field{8, 3}, words: floatAtomics},
		{by: field{13, 1}, words: withReturn},
	}}},
	0x1C: {{by: field{8, 3}, forms: []sentence{0: silent}, otherwise: sentence{
		{text: "untyped half-float atomic ", by: field{8, 3}, words: halfAtomics},
		{by: field{13, 1}, words: withReturn},
	}}},
	0x1D: {{by: field{8, 3}, forms: []sentence{0: silent}, otherwise: sentence{
		{text: "a64 float atomic ", by: field{8, 3}, words: floatAtomics},
		{by: field{13, 1}, words: withReturn},
	}}},
	0x1E: {{by: field{8, 3}, forms: []sentence{0: silent}, otherwise: sentence{
		{text: "a64 untyped half-float atomic ", by: field{8, 3}, words: halfAtomics},
		{by: field{13, 1}, words: withReturn},
	}}},
}

func (t text) dataCache1(s *Send) text {
	if s.Platform >= Xe3p {
		return t
	}
	kind := field{14, 5}.of(s.Desc)
	t = t.say(dataCache1Types[kind], s.Desc)

	lanes := s.registerBytes() / 4
	switch kind {
	case typedRead, typedReadStatus, typedWrite, typedAtomic16:
	case counterAtomic32, counterAtomic16:
		if narrow := (field{12, 1}).isSet(s.Desc); !narrow {
			lanes *= 2
		}
	default:
		return t
	}
	return t.coordinates(s, src0LenField.of(s.Desc), addressing{lanes: min(lanes, int(s.ExecSize)), bytes: 4})
}
