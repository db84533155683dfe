package message

// This file describes the shared functions that start, stop and synchronise threads, and the URB.

var gateway = sentence{{by: field{0, 4}, words: []string{
	0x0: "end of thread",
	0x1: "signal event",
	0x2: "monitor event",
	0x3: "unmonitor event",
	0x4: "signal barrier",
	0x6: "wait for event",
	0x8: "save barrier",
	0x9: "restore barrier",
	0xA: "end of thread replay",
	0xB: "restore stack",
	0xC: "system routine barrier",
}}}

// The gateway's operations that answer a sendg.
const (
	saveBarrier          = 0x8
	systemRoutineBarrier = 0xC
)

var gatewayG = sentence{{by: field{0, 6}, forms: []sentence{
	0x0: {{text: "end of thread", by: field{7, 2}, words: []string{1: " (replay saved)", " (replay not run)", " (empty state)"}}},
	0x4: {{text: "signal barrier", by: field{7, 1}, words: includeExited}},
	0x5: {{text: "signal named barrier", by: field{7, 1}, words: includeExited}},
	0x9: {{text: "restore barrier"}},
	0xA: {{text: "end of thread replay"}},
	0xB: {{text: "restore stack"}},

	saveBarrier:          {{text: "save barrier"}},
	systemRoutineBarrier: {{text: "system routine barrier", by: field{7, 1}, words: includeExited}},
}}}

var includeExited = []string{0: " (include exited)"}

var threadSpawner = sentence{{by: field{0, 3}, words: []string{0: "end of thread"}}}

var simdWidths = []string{"simd8", "simd16"}

var threadDispatcher = sentence{{by: field{14, 4}, forms: []sentence{
	1: {{text: "bindless ", by: field{8, 1}, words: simdWidths}, {text: " spawn thread"}},
	2: {{text: "bindless ", by: field{8, 1}, words: simdWidths}, {text: " spawn thread overdispatched"}},
}}}

var threadDispatcherG = sentence{{
	by: field{0, 6}, words: []string{1: "spawn thread", "spawn thread (with overdispatch)"},
	otherwise: sentence{{text: "?"}},
}}

var rayTracer = sentence{{by: field{14, 4}, forms: []sentence{
	0: {{by: field{8, 1}, words: simdWidths}, {text: " trace ray"}},
}}}

// rayFamily is zero in every message that a sendg can give the ray tracer.
var rayFamily = field{4, 2}

var returnBuffer = sentence{{by: field{0, 4}, forms: []sentence{
	7: {
		{text: "urb dword ", by: field{15, 1}, words: []string{"write", "masked write"}},
		{by: field{17, 1}, words: perSlotOffset},
	},
	8: {{text: "urb dword read", by: field{17, 1}, words: perSlotOffset}},
	9: {{text: "urb fence"}},
}}}

var perSlotOffset = []string{1: " with per-slot offset enabled"}
