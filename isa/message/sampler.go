package message

// samplerOp is an operation of the sampler of Xe2 and later.
type samplerOp struct {
	name   string
	params string
	// halfParams replaces params when they are of half precision, which leaves no room to pack two in one.
	halfParams string
	// nameG replaces name under sendg.
	nameG string
	// gathers says that the operation reads one channel of four texels.
	gathers bool
}

var samplerOps = [64]samplerOp{
	0x00: {name: "sample", params: "u,v,r,ai,mlod"},
	0x01: {name: "sample_b", params: "bias_ai,u,v,r,mlod", halfParams: "bias,u,v,r,ai,mlod"},
	0x02: {name: "sample_l", params: "lod_ai,u,v,r", halfParams: "lod,u,v,r,ai"},
	0x03: {name: "sample_c", params: "ref,u,v,r,ai,mlod"},
	0x04: {name: "sample_d", params: "u,dudx,dudy,v,dvdx,dvdy,r,mlod"},
	0x05: {name: "sample_b_c", params: "ref,bias_ai,u,v,r,mlod", halfParams: "ref,bias,u,v,r,ai,mlod"},
	0x06: {name: "sample_l_c", params: "ref,lod_ai,u,v,r", halfParams: "ref,lod,u,v,r,ai"},
	0x07: {name: "sampler_ld", params: "u,v,lod,r", nameG: "ld"},
	0x08: {name: "gather4", params: "u,v,r,ai", gathers: true},
	0x09: {name: "sampler_lod", params: "u,v,r,ai", nameG: "sample_lod"},
	0x0A: {name: "sampler_resinfo", params: "lod", nameG: "resinfo"},
	0x0B: {name: "sample_info", params: "dummy"},
	0x0C: {name: "sampler_killpix", params: "u,v,r", nameG: "sample_killpix"},
	0x0D: {name: "gather4_l", params: "lod_ai,u,v,r", halfParams: "lod,u,v,r,ai", gathers: true},
	0x0E: {name: "gather4_b", params: "bias_ai,u,v,r", halfParams: "bias,u,v,r,ai", gathers: true},
	0x0F: {name: "gather_i", params: "u,v,r,ai", nameG: "gather4_i", gathers: true},
	0x10: {name: "gather4_c", params: "ref,u,v,r,ai", gathers: true},
	0x11: {name: "sample_d_c_mlod", params: "ref,u,dudx,dudy,v,dvdx,dvdy,mlod_r"},
	0x12: {name: "sample_mlod", params: "mlod,u,v,r,ai"},
	0x13: {name: "sample_c_mlod", params: "mlod,ref,u,v,r,ai"},
	0x14: {name: "sample_d_c", params: "ref,u,dudx,dudy,v,dvdx,dvdy,r"},
	0x15: {name: "gather4_i_c", params: "ref,u,v,r,ai", gathers: true},
	0x17: {name: "gather4_l_c", params: "ref,lod_ai,u,v,r", halfParams: "ref,lod,u,v,r,ai", gathers: true},
	0x18: {name: "sample_lz", params: "u,v,r,ai"},
	0x19: {name: "sample_c_lz", params: "ref,u,v,r,ai"},
	0x1A: {name: "ld_lz", params: "u,v,r"},
	0x1B: {name: "ld_l", params: "u,v,r,lod", nameG: "sample_ld_l"},
	0x1C: {name: "ld2dms_w", params: "si,mcs0,mcs1,mcs2,mcs3,u,v,r", nameG: "ld_2dms_w"},
	0x1D: {name: "ld_mcs", params: "u,v,r"},
	0x1F: {name: "cache_flush", params: "dummy", nameG: "sample_flush"},
	0x20: {name: "sample_po", params: "u,v,r,offuvr,mlod"},
	0x21: {name: "sample_po_b", params: "bias_offuvr,u,v,r,mlod"},
	0x22: {name: "sample_po_l", params: "lod_offuv,u,r,v"},
	0x23: {name: "sample_po_c", params: "ref,u,v,offuv_r,mlod"},
	0x24: {name: "sample_po_d", params: "u,dudx,dudy,v,dvdx,dvdy,offuvr_r,mlod"},
	0x25: {name: "sample_po_b_c", params: "ref,bias_offuvr,u,v,r,mlod"},
	0x26: {name: "sample_po_l_c", params: "ref,lod_offuv,u,v,r"},
	0x28: {name: "gather4_po", params: "u,v,r,offuv", gathers: true},
	0x2D: {name: "gather4_po_l", params: "lod_offuv,u,v,r", gathers: true},
	0x2E: {name: "gather4_po_b", params: "bias_offuv,v,r", gathers: true},
	0x2F: {name: "gather4_po_i", params: "u,v,r,offuv", gathers: true},
	0x30: {name: "gather4_po_c", params: "ref,u,v,offuv_r", nameG: "gather4_po_i_c", gathers: true},
	0x34: {name: "sample_po_d_c", params: "ref,u,dudx,dudy,v,dvdx,dvdy,offuv_r"},
	0x35: {name: "gather4_po_i_c", params: "ref,u,v,offuv_r", gathers: true},
	0x37: {name: "gather4_po_l_c", params: "ref,lod_offuv,u,v,r", gathers: true},
	0x38: {name: "sample_po_lz", params: "u,v,r,offuvr"},
	0x39: {name: "sample_po_c_lz", params: "ref,u,v,offuv_r"},
}

// earlySamplerOps are the operations before Xe2.
var earlySamplerOps = [64]string{
	0x00: "sample",
	0x01: "sample+LOD bias",
	0x02: "sample override LOD",
	0x03: "sample compare",
	0x04: "sample gradient",
	0x05: "sample compare+LOD bias",
	0x06: "sample compare+override LOD",
	0x07: "sample load",
	0x08: "sample gather4",
	0x09: "sample override lod",
	0x0A: "sample res info",
	0x0B: "sample info",
	0x0C: "sample+killpix",
	0x10: "sample gather4+compare",
	0x11: "sample gather4+pixel offset",
	0x12: "sample gather4 pixel offset+compare",
	0x14: "sample derivatives+compare",
	0x16: "sample min",
	0x17: "sample max",
	0x18: "sample with lod forced to 0",
	0x19: "sample compare+with lod forced to 0",
	0x1A: "sample load with lod forced to 0",
	0x1C: "sample ld2 multi-sample wide",
	0x1D: "sample load mcs auxiliary data",
	0x1E: "sample load multi-sample",
	0x1F: "sample multi-sample without mcs",
}

// mediaSamplerOps are the operations of mediaMode.
var mediaSamplerOps = [64]string{
	0x00: "sample unorm",
	0x02: "sample unorm+killpix",
	0x08: "sample deinterlace",
	0x0A: "sample unorm+killpix for media",
	0x0B: "sample 8x8",
	0x0C: "sample unorm for media",
	0x1F: "sampler cache flush",
}

// The SIMD modes that change how an operation reads.
const (
	mediaMode      = 3 // before XeHPG
	narrowHalfMode = 5
	wideHalfMode   = 6
)

const unknownMode = "unknown simd mode"

var (
	samplerModesXeLP = [8]string{
		unknownMode, "simd8", "simd16", "simd32/64",
		unknownMode, "simd8 half with precision parameters", "simd16 with half precision parameters",
	}
	samplerModesXeHPG = [8]string{
		"simd8 with integer return", "simd8", "simd16", unknownMode,
		"simd16 with integer return", "simd8 half with precision parameters", "simd16 with half precision parameters",
	}
	samplerModesXe2 = [8]string{
		"simd16 with integer return", "simd16", "simd32", unknownMode,
		"simd32 with integer return", "simd16 with half precision parameters", "simd32 with half precision parameters",
	}
)

func (t text) sampler(s *Send) text {
	mode := field{29, 1}.of(s.Desc)<<2 | field{17, 2}.of(s.Desc)
	opcode := field{31, 1}.of(s.Desc)<<5 | field{12, 5}.of(s.Desc)

	modes, name, params := &samplerModesXeLP, earlySamplerOps[opcode], ""
	switch {
	case s.Platform >= Xe2:
		op := &samplerOps[opcode]
		modes, name, params = &samplerModesXe2, op.name, op.params
		if op.halfParams != "" && (mode == narrowHalfMode || mode == wideHalfMode) {
			params = op.halfParams
		}
	case s.Platform >= XeHPG:
		modes = &samplerModesXeHPG
	case mode == mediaMode:
		name = mediaSamplerOps[opcode]
	}

	t = t.add(modes[mode]).addIf(field{30, 1}.isSet(s.Desc), " 16b").add(" ").add(name)
	if s.Platform >= Xe2 {
		t = t.addIf(name == "", "<<invalid>>").add(":").add(params)
	} else {
		t = t.addIf(name == "", "?")
	}
	return t.add(" using sampler index ").decimal(field{8, 4}.of(s.Desc))
}

var (
	statusBit   = field{20, 1}
	feedbackBit = field{21, 1}

	colours = []string{"", "r", "g", "rg", "b", "rb", "gb", "rgb", "a", "ra", "ga", "rga", "ba", "rba", "gba", "rgba"}
)

func (t text) samplerG(s *Send) text {
	op := &samplerOps[opcodeField.of(s.Desc)]
	if op.name == "" {
		return t.reply(s, unknownSize).add(undecodable)
	}
	t = t.reply(s, s.samplerReply(op)).addIf(op.nameG == "", op.name).add(op.nameG)
	if op.gathers {
		t = t.add(".").add(colours[1<<field{9, 2}.of(s.Desc)])
	} else {
		t = t.channelsG(s, colours)
	}
	t = t.add(surfaceTypes[surfaceTypeField.of(s.Desc)])
	t = t.addIf(halfAddressBit.isSet(s.Desc), ".a16").addIf(halfDataBit.isSet(s.Desc), ".d16")
	t = t.addIf(statusBit.isSet(s.Desc), ".trtt").addIf(feedbackBit.isSet(s.Desc), ".feedback")
	if index := (field{27, 3}).of(s.Desc); index != 0 && index != 7 {
		t = t.add(".smsidx=").decimal(index)
	}
	if index := surfaceIndexField.of(s.Desc); index != 0 {
		t = t.add(".ssidx=").decimal(index)
	}
	// IGA counts two registers to a parameter at any width, after the feedback surface's header.
	sent := (int(s.Src0Len) + int(s.Src1Len) - feedbackBit.of(s.Desc)) / 2
	return t.texelOffsets(s, ".uvroff").add(": ").add(firstItems(op.params, sent))
}

func (s *Send) samplerReply(op *samplerOp) int {
	lanes, values := int(s.ExecSize), 4
	if !op.gathers {
		values = s.channelCountG()
	}
	bytes := values * max(registerBytesG, lanes*4>>halfDataBit.of(s.Desc))
	if statusBit.isSet(s.Desc) {
		bytes += max(registerBytesG, lanes*4)
	}
	return bytes
}

// firstItems cuts a comma-separated list to n items, but keeps at least one.
func firstItems(list string, n int) string {
	for i := range len(list) {
		if list[i] == ',' {
			if n--; n <= 0 {
				return list[:i]
			}
		}
	}
	return list
}
