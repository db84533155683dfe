package message

// This file describes the render cache's messages. Odd spacing is IGA's.

// The render cache's operations under send and sendc, in bits 17:14.
const (
	renderWrite = 0xC
	renderRead  = 0xD
)

var renderTarget = sentence{
	{by: field{30, 1}, words: []string{"full-precision ", "half-precision "}},
	{by: field{14, 4}, forms: []sentence{
		renderWrite: {
			{text: "render target write", by: field{8, 3}, forms: []sentence{
				{{text: " SIMD", by: field{sinceXeHPCBit, 1}, words: fullWidths}},
				{{text: " replicated SIMD", by: field{sinceXeHPCBit, 1}, words: fullWidths}},
				{{text: " of low SIMD", by: field{sinceXeHPCBit, 1}, words: halfWidths}},
				{{text: " of high SIMD", by: field{sinceXeHPCBit, 1}, words: halfWidths}},
				{{text: " SIMD", by: field{sinceXeHPCBit, 1}, words: halfWidths}},
			}, otherwise: sentence{{text: "unknown write subop"}}},
			{by: field{18, 1}, words: []string{1: " with Per-Coarse Pixel PS outputs enable"}},
			{by: field{13, 1}, words: perSampleOutputs},
			{by: field{12, 1}, words: []string{1: "; last render target"}},
		},
		renderRead: {
			{text: "render target read", by: field{8, 3}, forms: []sentence{
				{{text: " SIMD", by: field{sinceXeHPCBit, 1}, words: fullWidths}},
				{{text: " SIMD", by: field{sinceXeHPCBit, 1}, words: halfWidths}},
			}, otherwise: sentence{{text: "unknown read subop"}}},
			{by: field{13, 1}, words: perSampleOutputs},
		},
	}, otherwise: sentence{{text: "unknown render target op", by: field{13, 1}, words: perSampleOutputs}}},
	{by: field{11, 1}, words: []string{1: " slot group high"}},
	{text: " to surface ", by: field{0, 8}},
}

var (
	fullWidths       = []string{"16", "32"}
	halfWidths       = []string{"8", "16"}
	perSampleOutputs = []string{1: " with Per-Sample Pixel PS outputs enable"}
)

var renderTargetXe2 = sentence{
	{by: field{14, 4}, forms: []sentence{
		renderWrite: {{by: field{8, 2}, words: []string{0: "render write", 2: "render write dual"}}},
		renderRead:  {{text: "render read"}},
	}, otherwise: sentence{{text: "unknown render target op"}}},
	{by: field{14, 4}, forms: []sentence{renderRead: silent}, otherwise: sentence{
		{by: field{29, 1}, words: []string{1: "  multirate coarse pixel shading"}},
		{by: field{18, 1}, words: []string{1: "  per-sample outputs coarse pixel shading"}},
	}},
	{by: field{13, 1}, words: []string{1: "  per-sample pixel shading"}},
	{by: field{12, 1}, words: []string{1: "  last render target select"}},
	{by: field{simd32Bit, 1}, forms: []sentence{0: {{by: field{11, 1}, words: []string{1: " slot group high16"}}}}},
	{text: " to bti[", by: field{0, 8}},
	{text: "]", by: field{14, 4}, forms: []sentence{renderRead: silent}, otherwise: sentence{
		{text: ".rti[", by: field{exDescAt + 21, 3}}, {text: "]"},
	}},
	{by: field{exDescAt + 12, 4}, forms: []sentence{0: silent}, otherwise: sentence{
		{text: " with ex params ", by: field{exDescAt + 15, 1}, words: []string{1: ".s0a"}},
		{by: field{exDescAt + 14, 1}, words: []string{1: ".stncl"}},
		{by: field{exDescAt + 13, 1}, words: []string{1: ".sz"}},
		{by: field{exDescAt + 12, 1}, words: []string{1: ".om"}},
	}},
}

// The render cache's operations under sendg.
const (
	renderReadG      = 2
	renderDualWriteG = 5
	renderWriteG     = 6
)

// renderExtras selects what a sendg carries besides colours.
var renderExtras = field{34, 4}

var renderTargetG = sentence{
	{by: field{0, 6}, words: []string{
		renderReadG:      "render read",
		renderDualWriteG: "render write (dual source write)",
		renderWriteG:     "render write",
	}, otherwise: sentence{{text: "?"}}},
	{text: " of .", by: field{7, 4}, words: channels, otherwise: sentence{{text: noChannels}}},
	{by: field{14, 1}, words: []string{1: " with last render target select"}},
	{by: field{21, 1}, words: []string{1: " with null target"}},
}

func (t text) renderTargetG(s *Send) text {
	t = t.say(renderTargetG, s.Desc)
	separator := " with "
	for i, extra := range [...]string{"output mask", "depth", "stencil", "alpha"} {
		if renderExtras.of(s.Desc)>>i&1 != 0 {
			t = t.add(separator).add(extra)
			separator = ", "
		}
	}
	return t
}
