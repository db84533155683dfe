package message

// A field is a run of bits in a descriptor, or in a key.
type field struct{ at, width uint8 }

func (f field) of(word uint64) int { return int(word >> (f.at & 63) & (1<<(f.width&63) - 1)) }

func (f field) signed(word uint64) int {
	return int(int64(word<<(64-f.at-f.width)) >> (64 - f.width))
}

func (f field) isSet(word uint64) bool { return f.of(word) != 0 }

// The key of a send or sendc gathers all that its description can depend on, so that a table chooses by
// platform as it does by opcode. Bits 31:0 are the descriptor; these follow.
const (
	exDescAt      = 32 // bits 23:0 of an immediate extended descriptor
	sinceXeHPGBit = 56
	sinceXeHPCBit = 57
	simd32Bit     = 58
)

func (s *Send) key() uint64 {
	key := uint64(uint32(s.Desc))
	if !s.ExDescIsReg {
		key |= uint64(s.ExDesc&0xFFFFFF) << exDescAt
	}
	if s.Platform >= XeHPG {
		key |= 1 << sinceXeHPGBit
	}
	if s.Platform >= XeHPC {
		key |= 1 << sinceXeHPCBit
	}
	if s.ExecSize == 32 {
		key |= 1 << simd32Bit
	}
	return key
}

// A sentence is the description of a family of messages. Sentences are plain literals, which the linker
// lays out, so that they cost nothing at start-up.
type sentence []phrase

// A phrase is fixed text, followed by what the value of a field selects from words or from forms. With
// neither, the value is written in decimal; without a field, the text stands alone.
type phrase struct {
	text  string
	by    field
	words []string
	forms []sentence
	// otherwise stands in for an empty word, a nil form, and values past the end of either.
	otherwise sentence
}

// say appends the reading of s that key selects.
func (t text) say(s sentence, key uint64) text {
	for i := range s {
		p := &s[i]
		t = t.add(p.text)
		if p.by.width == 0 {
			continue
		}
		switch value := p.by.of(key); {
		case value < len(p.words) && p.words[value] != "":
			t = t.add(p.words[value])
		case value < len(p.forms) && p.forms[value] != nil:
			t = t.say(p.forms[value], key)
		case p.words == nil && p.forms == nil:
			t = t.decimal(value)
		case p.otherwise != nil:
			t = t.say(p.otherwise, key)
		}
	}
	return t
}

// channels spells a mask of enabled channels.
var channels = []string{"", "x", "y", "xy", "z", "xz", "yz", "xyz", "w", "xw", "yw", "xyw", "zw", "xzw", "yzw", "xyzw"}
