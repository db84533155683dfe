package message

// AppendComment appends the text that follows "// " on the line of s, and returns the extended buffer.
// Every send has a comment. It allocates only to grow dst, and is safe for concurrent use.
func AppendComment(dst []byte, s Send) []byte {
	if s.Generalized {
		return text(dst).generalized(&s)
	}
	t := text(dst).lengths(&s)
	if s.DescIsReg {
		return t
	}
	t = t.add("; ")
	start := len(t)
	switch {
	case s.isLSC():
		t = t.lsc(&s)
	case s.SFID == Sampler:
		t = t.sampler(&s)
	case s.SFID == DC1:
		t = t.dataCache1(&s)
	default:
		t = t.say(s.grammar(), s.key())
	}
	return t.addIf(len(t) == start, "?")
}

// Fields that every descriptor of send and sendc has.
var (
	headerBit    = field{19, 1}
	dstLenField  = field{20, 5}
	src0LenField = field{25, 4}
)

// lengths appends how many registers a send or sendc writes and reads back, or where that is found at run time.
func (t text) lengths(s *Send) text {
	if s.DescIsReg {
		t = t.add("wr:").addIf(s.Src0IsNull, "0").addIf(!s.Src0IsNull, "a0.0[28:25]")
		return t.add("+").src1Length(s).add(", rd:a0.0[24:20]")
	}
	// The load/store cache uses the header's bit for caching. Xe2's URB does too, but IGA still reads a header there.
	hasHeader := headerBit.isSet(s.Desc) && (!s.isLSC() || s.SFID == URB && s.Platform == Xe2)
	t = t.add("wr:").decimal(src0LenField.of(s.Desc)).addIf(hasHeader, "h")
	return t.add("+").src1Length(s).add(", rd:").decimal(dstLenField.of(s.Desc))
}

func (t text) src1Length(s *Send) text {
	switch {
	case !s.ExDescIsReg && s.Platform < XeHPG:
		return t.decimal(field{6, 5}.of(uint64(s.ExDesc)))
	case s.Src1IsNull:
		return t.add("0")
	case !s.ExDescIsReg, s.ExBSO && s.Platform >= XeHP, s.SFID == UGM && s.Platform >= Xe2:
		return t.decimal(int(s.Src1Len))
	}
	return t.exDescRegister(s).add("[10:6]")
}

func (t text) exDescRegister(s *Send) text { return t.add("a0.").decimal(int(s.ExDescSubReg)) }

// isLSC reports whether the message goes to the load/store cache.
func (s *Send) isLSC() bool {
	switch s.SFID {
	case UGM, SLM, TGM:
		return s.Platform >= XeHPG
	case UGML:
		return s.Platform >= XeHPG && s.Platform < Xe3p
	case URB:
		return s.Platform >= Xe2
	}
	return false
}

// grammar returns the description of a shared function that needs no code of its own, or nil if IGA has none.
func (s *Send) grammar() sentence {
	switch {
	case s.SFID == Gateway:
		return gateway
	case s.SFID == DC0:
		return dataCache0
	case s.SFID == DCRO && s.Platform < Xe2:
		return readOnlyCache
	case s.SFID == URB:
		return returnBuffer
	case s.SFID == RC && s.Platform < Xe2:
		return renderTarget
	case s.SFID == RC:
		return renderTargetXe2
	case s.SFID == BTD && s.Platform < XeHPG:
		return threadSpawner
	case s.SFID == BTD:
		return threadDispatcher
	case s.SFID == RTA && s.Platform >= XeHPG:
		return rayTracer
	}
	return nil
}

func (s *Send) registerBytes() int {
	if s.Platform >= XeHPC {
		return 64
	}
	return 32
}

// addressing is the shape of one coordinate of a typed message.
type addressing struct {
	lanes, bytes int
	multisample  bool // the fourth coordinate is a sample index, not a level of detail
}

// coordinates names the coordinates that a source 0 of so many registers has room for.
func (t text) coordinates(s *Send, registers int, a addressing) text {
	if registers == 0 {
		return t
	}
	count := registers / max(1, a.lanes*a.bytes/s.registerBytes())
	if count == 4 && a.multisample {
		return t.add("; u,v,r,si")
	}
	return t.add("; ").add(coordinateLists[min(count, len(coordinateLists)-1)])
}

var coordinateLists = [...]string{"?", "u", "u,v", "u,v,r", "u,v,r,lod", "???"}
