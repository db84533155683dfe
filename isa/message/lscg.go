package message

// This file describes what the sendg family asks of the load/store cache. Unlike a faulty send, a faulty
// sendg keeps its notation, with a question mark for each part that does not decode.

var (
	vectorFieldG      = field{7, 3}
	transposeBitG     = field{10, 1}
	dataSizeFieldG    = field{11, 3}
	addressTypeFieldG = field{14, 2}
	overfetchBit      = field{21, 1}
	scaleField        = field{44, 2}
)

// The values of addressTypeFieldG that differ from a flat 32-bit offset.
const (
	flat64   = 2
	stateful = 3
)

// The L1, L2 and L3 policies, by access and cachingField.
var cachingG = [...][16]string{
	load: {
		"", ".?", ".uc.uc.uc", ".uc.uc.ca", ".uc.ca.uc", ".uc.ca.ca", ".ca.uc.uc", ".ca.uc.ca",
		".ca.ca.uc", ".ca.ca.ca", ".st.uc.uc", ".st.uc.ca", ".st.ca.uc", ".st.ca.ca", ".ri.ri.ri", ".?",
	},
	store: {
		"", ".?", ".uc.uc.uc", ".uc.uc.wb", ".uc.wb.uc", ".uc.wb.wb", ".wt.uc.uc", ".wt.uc.wb",
		".wt.wb.uc", ".wt.wb.wb", ".st.uc.uc", ".st.uc.wb", ".st.wb.uc", ".wb.uc.uc", ".wb.wb.uc", ".wb.uc.wb",
	},
	atomic: {
		"", ".?", ".uc.uc.uc", ".uc.uc.wb", ".uc.wb.uc", ".?", ".?", ".?",
		".?", ".?", ".?", ".?", ".?", ".?", ".?", ".?",
	},
}

func (t text) cachingG(s *Send, op *lscOp) text {
	return t.add(cachingG[op.access][cachingField.of(s.Desc)])
}

var fenceOptionsG = sentence{
	{by: field{8, 3}, words: []string{".none", ".evict", ".invalidate", ".discard", ".clean", ".?", ".?", ".?"}},
	{by: field{11, 3}, words: []string{".group", ".core", ".tile", ".gpu", ".gpus", ".sysrel", ".sysacq", ".?"}},
}

var cacheOperation = sentence{
	{by: field{7, 4}, words: []string{".set", ".reset"}},
	{by: field{11, 2}, words: []string{".64B", ".128B", ".192B", ".256B"}},
}

func (t text) lscG(s *Send) text {
	op := s.lscOp()
	switch {
	case op == nil:
		return t.reply(s, unknownSize).add(undecodable)
	case op.layout == fence:
		return t.reply(s, 0).mnemonic(s, op.name).say(fenceOptionsG, s.Desc)
	case s.SFID == TGM:
		return t.typedG(s, op)
	}
	return t.untypedG(s, op)
}

// space is where the addresses of an untyped message point.
type space struct {
	name      string
	isSurface bool
}

func (s *Send) space() space {
	if s.SFID != UGM {
		return space{name: ".a32"}
	}
	kind := addressTypeFieldG.of(s.Desc)
	return space{[...]string{".a32u", ".a32s", flat64: ".a64", stateful: ".a32"}[kind], kind == stateful}
}

func (t text) untypedG(s *Send, op *lscOp) text {
	in := s.space()
	switch {
	case op.layout == cacheControl:
		t = t.reply(s, unknownSize).mnemonic(s, op.name).add(".a64").cachingG(s, op)
		return t.say(cacheOperation, s.Desc).add(" []")
	case op.layout == block2D:
		return t.blockG(s, op, in.name).openAddress(s, in, true).add("src0").blockOffsets(s).add("]")
	case op.layout == watchpoint:
		const watchpointBytes = 10
		bytes := 0
		if op.has(returns) {
			bytes = watchpointBytes
		}
		t = t.reply(s, bytes).mnemonic(s, op.name).add(".").add(in.name).add(".w").decimal(field{7, 3}.of(s.Desc))
		return t.add(in.name).openAddress(s, in, false).add("]")
	case op.layout == readState || op.has(multisample):
		return t.reply(s, unknownSize).mnemonic(s, op.name).add(in.name).openAddress(s, in, false).add("]")
	}

	data := s.dataSizeG()
	bytes, elements := s.payload(op, int(data.registerBytes))
	t = t.transferReply(s, op, bytes).mnemonic(s, op.name).add(data.name).shapeG(s, op).add(in.name)
	t = t.addIf(op.access != atomic && overfetchBit.isSet(s.Desc), ".ovf").cachingG(s, op)

	offset := field{22, 22}
	if in.isSurface {
		offset = field{27, 17}
		t = t.surface(s, surfaceIndexField.of(s.Desc)).add("[")
	}
	hasSource := !op.has(counter) || bytes > 0
	if !in.isSurface {
		t = t.openAddress(s, in, hasSource)
	}
	if hasSource && elements > 0 && scaleField.isSet(s.Desc) {
		t = t.hex(int(data.memoryBytes) * elements).add("*")
	}
	return t.addIf(hasSource, "src0").displacement(offset.signed(s.Desc) * int(data.memoryBytes)).add("]")
}

func (t text) typedG(s *Send, op *lscOp) text {
	// A typed message has one address type, but for a quad, which uses that field's bits for precisions.
	addressName := ""
	if addressTypeFieldG.of(s.Desc) == stateful {
		addressName = ".a32"
	}
	coordinate := addressing{int(s.ExecSize), 4, op.has(multisample)}
	hasSource := true

	switch {
	case op.layout == block2D:
		t = t.blockG(s, op, addressName).add(" [src0").blockOffsets(s).add("]")
		return t.coordinates(s, int(s.Src0Len), addressing{})
	case op.layout == readState:
		t = t.reply(s, registerBytesG).mnemonic(s, op.name).add(addressName)
		return t.surface(s, surfaceIndexField.of(s.Desc)).add("[src0]")
	case op.layout == quad:
		halfData, halfAddress := halfDataBit.of(s.Desc), halfAddressBit.of(s.Desc)
		coordinate.bytes >>= halfAddress
		bytes, _ := s.payload(op, 4>>halfData)
		t = t.transferReply(s, op, bytes).mnemonic(s, op.name).add(surfaceTypes[surfaceTypeField.of(s.Desc)])
		t = t.add([...]string{".d32", ".d16"}[halfData]).shapeG(s, op).add([...]string{".a32", ".a16"}[halfAddress])
	case op.access == atomic:
		data := s.dataSizeG()
		bytes, _ := s.payload(op, int(data.registerBytes))
		hasSource = !op.has(counter) || bytes > 0
		t = t.transferReply(s, op, bytes).mnemonic(s, op.name).add(data.name).shapeG(s, op).add(addressName)
	default:
		return t.reply(s, unknownSize).mnemonic(s, op.name).add(" []")
	}
	t = t.cachingG(s, op).surface(s, surfaceIndexField.of(s.Desc))
	t = t.add("[").addIf(hasSource, "src0").texelOffsets(s, "+").add("]")
	return t.coordinates(s, int(s.Src0Len), coordinate)
}

var unknownDataSize = dataSize{name: ".d??"}

func (s *Send) dataSizeG() *dataSize {
	const sizes = 6 // sendg lacks the last of send's
	if index := dataSizeFieldG.of(s.Desc); index < sizes {
		return &dataSizes[index]
	}
	return &unknownDataSize
}

// payload returns the size of a message's data in registers, and how many elements each address transfers.
func (s *Send) payload(op *lscOp, elementBytes int) (bytes, elements int) {
	elements = int(vectorLengths[vectorFieldG.of(s.Desc)])
	if op.layout == quad {
		elements = s.channelCountG()
	}
	row := elementBytes * int(s.ExecSize)
	switch {
	case op.has(status):
		return 2 * registerBytesG, elements
	case op.layout == vector && transposeBitG.isSet(s.Desc):
		row = elementBytes
	case elements > 1:
		// Each element starts a register.
		row = max(row, registerBytesG)
	}
	return row * elements, elements
}

func (t text) transferReply(s *Send, op *lscOp, bytes int) text {
	if op.access == store {
		bytes = 0
	}
	return t.reply(s, bytes)
}

func (t text) shapeG(s *Send, op *lscOp) text {
	if op.layout == quad {
		return t.channelsG(s, channels)
	}
	return t.add(vectorNames[vectorFieldG.of(s.Desc)]).addIf(transposeBitG.isSet(s.Desc), "t")
}

// blockG describes a two-dimensional block up to its address. The block's size is in the payload.
func (t text) blockG(s *Send, op *lscOp, addressName string) text {
	t = t.transferReply(s, op, unknownSize).mnemonic(s, op.name).add(s.dataSizeG().name)
	t = t.addIf(transposeBitG.isSet(s.Desc), "t").addIf(field{9, 1}.isSet(s.Desc), "v")
	return t.add(addressName).cachingG(s, op)
}

func (t text) blockOffsets(s *Send) text {
	if s.dataSizeG() == &unknownDataSize {
		return t
	}
	return t.pair(field{22, 12}.signed(s.Desc), field{34, 12}.signed(s.Desc))
}

// openAddress appends an untyped address as far as its base: " [s0.8+" or " surf[s0.8][".
func (t text) openAddress(s *Send, in space, hasSource bool) text {
	switch {
	case in.isSurface:
		return t.surface(s, 0).add("[")
	case s.HasInd0:
		return t.add(" [s0.").decimal(int(s.Ind0)).addIf(hasSource, "+")
	}
	return t.add(" [")
}

// surface appends where the surface's state is: at an index from the first indirect descriptor.
func (t text) surface(s *Send, index int) text {
	if s.HasInd0 {
		t = t.add(" surf[s0.").decimal(int(s.Ind0))
	} else {
		t = t.add(" surf[?")
	}
	if index != 0 {
		t = t.add(",").decimal(index)
	}
	if s.HasInd1 {
		t = t.add("][,s0.").decimal(int(s.Ind1))
	}
	return t.add("]")
}
