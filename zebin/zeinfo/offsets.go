package zeinfo

import "strings"

// CodeOffset is a value of the text that is a position in a kernel's code.
type CodeOffset struct {
	Kernel     string
	Key        string // KeySkipPerThreadDataLoad, KeySkipSetFFIDGP or KeyKernelStart
	Value      int64
	Start, End int // the number's bytes in the text
}

// CodeOffsets returns the code offsets of all kernels, in the order of the text, so that they can be
// rewritten in place when code moves. It skips what it cannot read. The result does not borrow text.
func CodeOffsets(text []byte) []CodeOffset {
	s := quietScanner(loadedPart(borrow(text)))
	var offsets []CodeOffset
	for s.within(0) {
		if s.str(s.line.key) != keyKernels {
			continue
		}
		for depth := s.enter(); s.within(depth); {
			offsets = s.kernelOffsets(offsets)
		}
	}
	return offsets
}

func (s *scanner) kernelOffsets(offsets []CodeOffset) []CodeOffset {
	first, name := len(offsets), ""
	for depth, _ := s.enterItem(); s.within(depth); {
		switch s.str(s.line.key) {
		case keyName:
			name = strings.Clone(s.unquoted())
		case keyEnv:
			for depth := s.enter(); s.within(depth); {
				for _, key := range [...]string{KeySkipPerThreadDataLoad, KeySkipSetFFIDGP, KeyKernelStart} {
					if s.str(s.line.key) != key {
						continue
					}
					if value, ok := s.integer(s.line.value); ok {
						offsets = append(offsets, CodeOffset{Key: key, Value: value, Start: s.line.value.start, End: s.line.value.end})
					}
				}
			}
		}
	}
	for i := first; i < len(offsets); i++ {
		offsets[i].Kernel = name
	}
	return offsets
}
