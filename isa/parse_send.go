package isa

import "math"

// send reads the registers and descriptors of a send.
func (p *parser) send() {
	in, s := &p.in, &p.in.send
	in.count = 3
	if p.payload(0); p.accept(':') {
		p.fail(p.at-1, "a destination has no length here: the descriptor holds it")
	}
	p.payload(1)
	start := p.at
	var hasLength bool
	switch s.Src0Len, hasLength = p.length(); {
	case in.op.form == sendForm && hasLength:
		p.fail(start, "source 0 has no length here: the descriptor holds it")
	case in.op.form != sendForm && !hasLength && !in.operands[1].isNull():
		p.expected(start, "the length of source 0, such as :1")
	}
	if p.hasSrc1Length = true; !in.gathers() {
		p.payload(2)
		s.Src1Len, p.hasSrc1Length = p.length()
	}

	p.nextColumn()
	p.places[atExDesc], p.places[atOptions] = p.at, p.at
	if in.op.form != sendForm {
		p.sendgDescriptors()
		return
	}
	p.extendedDescriptor()
	c := p.nextColumn()
	p.places[atDesc] = p.at
	if s.DescIsReg = c == 'a'; !s.DescIsReg {
		s.Desc, _ = p.unsigned("a descriptor: 32 bits, or a0.0", math.MaxUint32)
	} else if p.subregisterOf("a0") != 0 {
		p.fail(p.places[atDesc], "expected a0.0: no other register can hold the descriptor")
	}
	p.nextColumn()
}

// payload reads a register of a send. Older code gives it a subregister of 0, a region and a type, to no effect.
func (p *parser) payload(index int) {
	o := &p.in.operands[index]
	p.nextColumn()
	start := p.at
	p.places[atOperand+part(index)] = start
	if !p.register(o) {
		p.notRegister("a general register or null")
	}
	if p.accept('.') && p.small("a subregister") != 0 {
		p.fail(start, "a send takes whole registers")
	}
	if p.accept('<') {
		p.idleRegion()
	}
	p.idleType()
}

func (p *parser) idleType() {
	start := p.at
	if p.accept(':') && isLetter(p.next()) {
		p.at = start
		p.dataType(&p.in.layout.operands[0], noType)
	} else if !p.failed() {
		p.at = start
	}
}

// length reads the :2 after a source, if there is one.
func (p *parser) length() (length uint8, stated bool) {
	if !p.accept(':') {
		return 0, false
	}
	n, _ := p.unsigned("a length from 0 to 31", 31)
	p.idleType()
	return uint8(n), true
}

// extendedDescriptor reads a number, a register, or an offset and a register.
func (p *parser) extendedDescriptor() {
	s := &p.in.send
	if p.next() != 'a' {
		v, _ := p.unsigned("an extended descriptor: 32 bits, or a subregister of a0", math.MaxUint32)
		if !p.accept(':') {
			s.ExDesc = uint32(v)
			return
		}
		s.ExDescOffset = uint32(v)
	}
	s.ExDescIsReg, s.ExDescSubReg = true, uint8(min(p.subregisterOf("a0"), 255))
}

func (p *parser) sendgDescriptors() {
	s := &p.in.send
	if !p.hasSrc1Length && !p.in.operands[2].isNull() {
		p.fail(p.places[atOperand+2], needsSrc1Length)
	}
	if s.HasInd0 = p.next() == 's'; s.HasInd0 {
		s.Ind0 = uint8(min(p.subregisterOf("s0"), 255))
	}
	if s.HasInd1 = p.next() == 's'; s.HasInd1 {
		s.Ind1 = uint8(min(p.subregisterOf("s0"), 255))
	}
	p.next()
	p.places[atDesc] = p.at
	s.Desc, _ = p.unsigned("a descriptor", math.MaxUint64)
}

const needsSrc1Length = "source 1 needs its length here, as in r10:2"

// settleSrc1Length moves the length of source 1 to where the send keeps it, which its options decide.
func (p *parser) settleSrc1Length() {
	in, s := &p.in, &p.in.send
	if p.hasSrc1Length && s.ExDescIsReg && p.platform >= XeHP && !p.impliesExBSO(in) {
		in.options |= 1 << exBSO
	}
	place := p.places[atOperand+2]
	const lengthBits = 31 << exDescLengthShift
	inDescriptor := uint8(s.ExDesc & lengthBits >> exDescLengthShift)
	switch {
	case p.hasSrc1Length && inDescriptor != 0 && inDescriptor != s.Src1Len:
		p.fail(p.places[atExDesc], "bits 10:6 of the extended descriptor contradict the length of source 1")
	case p.statesSrc1Length(in):
		if !p.hasSrc1Length && inDescriptor == 0 && !in.operands[2].isNull() {
			p.fail(place, needsSrc1Length)
		}
		s.Src1Len |= inDescriptor
		s.ExDesc &^= lengthBits
	case p.hasSrc1Length && s.ExDescIsReg:
		p.fail(place, "source 1 has no length here: the extended descriptor's register holds it")
	default:
		s.ExDesc |= uint32(s.Src1Len) << exDescLengthShift
		s.Src1Len = 0
	}
}
