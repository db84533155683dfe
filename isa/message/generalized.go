package message

import "math/bits"

// The sendg family has descriptors of its own, 47 bits wide. Throughout the package, a name that ends in G
// is that family's counterpart of something that send has.

// Fields that the descriptors of the sendg family share.
var (
	opcodeField       = field{0, 6}
	channelsFieldG    = field{7, 4}
	surfaceTypeField  = field{11, 3}
	halfAddressBit    = field{14, 1}
	halfDataBit       = field{15, 1}
	surfaceIndexField = field{22, 5}
)

var surfaceTypes = [8]string{"", ".buf", ".t1d", ".t2d", ".3d", ".cube", ".cubea", ".0x7?"}

const (
	registerBytesG = 64
	// unknownSize is the size of a reply that the descriptor does not determine.
	unknownSize = -1
	noChannels  = "<empty>"
	undecodable = "???"
)

// generalized appends the comment of a member of the sendg family.
func (t text) generalized(s *Send) text {
	switch opcode := opcodeField.of(s.Desc); {
	case s.isLSC():
		return t.lscG(s)
	case s.SFID == Sampler:
		return t.samplerG(s)
	case s.SFID == Gateway:
		t = t.reply(s, gatewayReply(opcode))
		start := len(t)
		t = t.say(gatewayG, s.Desc)
		return t.addIf(len(t) == start, undecodable)
	case s.SFID == RC:
		return t.reply(s, s.renderReply(opcode)).renderTargetG(s)
	case s.SFID == BTD:
		return t.reply(s, 0).say(threadDispatcherG, s.Desc)
	case s.SFID == RTA && !rayFamily.isSet(s.Desc):
		return t.reply(s, registerBytesG).add("trace ray")
	}
	return t.reply(s, unknownSize).add(undecodable)
}

// reply appends how many bytes the message reads back, if that is known.
func (t text) reply(s *Send, bytes int) text {
	switch {
	case s.DstIsNull:
		return t.add("rd:0 B; ")
	case bytes == unknownSize:
		return t
	}
	return t.add("rd:").decimal(bytes).add(" B; ")
}

func gatewayReply(opcode int) int {
	switch opcode {
	case saveBarrier:
		return registerBytesG
	case systemRoutineBarrier:
		return 4
	}
	return 0
}

func (s *Send) renderReply(opcode int) int {
	switch opcode {
	case renderReadG:
		values := s.channelCountG() + bits.OnesCount(uint(renderExtras.of(s.Desc)))
		return values * max(registerBytesG, 4*int(s.ExecSize))
	case renderWriteG, renderDualWriteG:
		return 0
	}
	return unknownSize
}

func (s *Send) channelCountG() int { return bits.OnesCount(uint(channelsFieldG.of(s.Desc))) }

// channelsG appends the enabled channels, in the given spelling.
func (t text) channelsG(s *Send, spellings []string) text {
	mask := channelsFieldG.of(s.Desc)
	return t.add(".").add(spellings[mask]).addIf(mask == 0, noChannels)
}

// texelOffsets appends prefix and the offsets to u, v and r, or nothing if all are zero.
func (t text) texelOffsets(s *Send, prefix string) text {
	if !(field{30, 12}).isSet(s.Desc) {
		return t
	}
	t = t.add(prefix).add("(").decimal(field{38, 4}.signed(s.Desc))
	t = t.add(",").decimal(field{34, 4}.signed(s.Desc))
	return t.add(",").decimal(field{30, 4}.signed(s.Desc)).add(")")
}
