package isa

import "github.com/gocloc/gocloc/isa/message"

// The descriptors of a send fill the bits that its registers leave. The same bits hold on every platform.
var (
	descBits = [...]span{{91, 81}, {121, 113}, {55, 51}, {71, 67}, {123, 122}}
	// exDescBits holds the extended descriptor from bit exDescShift up.
	exDescBits = [...]span{{47, 35}, {65, 64}, {97, 96}, {127, 124}}
	// exDescRegisterBits holds the N of a0.N. Only Xe3p has the second piece.
	exDescRegisterBits = [...]span{{42, 40}, {33, 33}}
	// sendgDescBits holds the descriptor of sendg. A second indirect descriptor takes the last piece.
	sendgDescBits = [...]span{{127, 112}, {91, 80}, {97, 96}, {65, 64}, {55, 48}, {37, 36}, {42, 38}}
)

// The other fields of a send. They are functions so that they are constants once inlined.
func descIsRegister() field   { return bit(48) }
func exDescIsRegister() field { return bit(49) }
func exBSOBit() field         { return bit(39) }
func cpsBit() field           { return bit(35) }
func hasIndirect0() field     { return bit(34) }
func hasIndirect1() field     { return bit(35) }
func indirect0() field        { return bitRange(45, 43) }
func indirect1() field        { return bitRange(40, 38) }
func src0Length() field       { return bitRange(71, 67) }

// src1Length holds half the byte offset in s0 instead when source 0 gathers its registers from there.
func src1Length() field { return bitRange(103, 99) }

const (
	exDescShift = 11
	// exDescLengthShift is where the length of source 1 is in an extended descriptor that holds it.
	exDescLengthShift = 6
	// Beside a register, these bits of an extended descriptor's offset hold the register's number and ExBSO.
	offsetRegisterBits = 7 << 16
	offsetExBSOBit     = 1 << 15
	// indirectUnit is the size in bytes of an indirect descriptor in s0.
	indirectUnit = 8
	// nullPayload is how sendgx, which has no register file bits, says null.
	nullPayload = 511
)

// gathers reports whether source 0 of a send is r[s0.N], which leaves no source 1.
func (in *inst) gathers() bool { return in.operands[1].kind == indirect }

// statesSrc1Length reports whether a send has the length of source 1 apart from its extended descriptor.
func (m *model) statesSrc1Length(in *inst) bool {
	switch {
	case in.op.form != sendForm:
		return true
	case !in.send.ExDescIsReg:
		return m.platform >= XeHPG
	default:
		return in.options.has(exBSO) || m.impliesExBSO(in)
	}
}

// impliesExBSO reports whether a send behaves as under ExBSO without saying so, and uses that bit for its offset.
func (m *model) impliesExBSO(in *inst) bool {
	return m.platform >= Xe2 && message.SFID(in.function) == message.UGM
}

func (m *model) exDescRegister() scatter {
	if m.platform >= Xe3p {
		return exDescRegisterBits[:]
	}
	return exDescRegisterBits[:1]
}

func sendgDesc(s *message.Send) scatter {
	if s.HasInd1 {
		return sendgDescBits[:len(sendgDescBits)-1]
	}
	return sendgDescBits[:]
}

func (m *model) decodeSend(in *inst, w *word) bool {
	for i := range in.layout.operands {
		l, o := &in.layout.operands[i], &in.operands[i]
		o.kind, o.register = operandKind(w.get(l.isGeneral)), uint16(w.get(l.register)|w.get(l.registerHigh)<<8)
		switch {
		case in.op.form == sendgxForm && o.register == nullPayload:
			o.register = nullRegister
		case in.op.form == sendgxForm:
			o.kind = general
		case o.kind == general:
		case i == 1 && o.register == scalarRegister && m.platform >= Xe3:
			*o = operand{kind: indirect, register: uint16(2 * w.get(src1Length()))}
		case m.arf[uint8(o.register)].name == 0:
			return false
		}
	}
	s := &in.send
	if in.op.form == sendForm {
		m.decodeDescriptors(in, w)
	} else {
		s.HasInd0, s.HasInd1 = w.isSet(hasIndirect0()), w.isSet(hasIndirect1())
		s.Ind0, s.Ind1 = uint8(w.get(indirect0())*indirectUnit), uint8(w.get(indirect1())*indirectUnit)
		s.Desc, s.Src0Len = sendgDesc(s).get(w), uint8(w.get(src0Length()))
	}
	if m.statesSrc1Length(in) && !in.gathers() {
		s.Src1Len = uint8(w.get(src1Length()))
	}
	return m.decodeFlag(in, in.layout, w)
}

func (m *model) decodeDescriptors(in *inst, w *word) {
	s := &in.send
	if s.DescIsReg = w.isSet(descIsRegister()); !s.DescIsReg {
		s.Desc = scatter(descBits[:]).get(w)
	}
	exDesc := uint32(scatter(exDescBits[:]).get(w)) << exDescShift
	if s.ExDescIsReg = w.isSet(exDescIsRegister()); !s.ExDescIsReg {
		if s.ExDesc = exDesc; !m.statesSrc1Length(in) {
			s.ExDesc |= uint32(w.get(src1Length())) << exDescLengthShift
		}
		return
	}
	s.ExDescSubReg = uint8(m.exDescRegister().get(w))
	if m.platform >= XeHP && !m.impliesExBSO(in) {
		in.options.addIf(exBSO, w.isSet(exBSOBit()))
		exDesc &^= offsetExBSOBit
	}
	if m.platform >= Xe2 {
		s.ExDescOffset = exDesc &^ offsetRegisterBits
	} else {
		in.options.addIf(cps, in.options.has(exBSO) && w.isSet(cpsBit()))
	}
}

func (m *model) encodeSend(e *encoder, in *inst) fault {
	for i := range in.layout.operands {
		if m.encodePayload(e, in, i); e.problem != "" {
			return fault{atOperand + part(i), e.problem}
		}
	}
	s := &in.send
	if in.op.form != sendForm {
		if e.indirectDescriptors(s); e.problem != "" {
			return fault{atExDesc, e.problem}
		}
		e.require(sendgDesc(s).put(&e.word, s.Desc), "the descriptor does not fit: it has 47 bits, or 42 beside two indirect descriptors")
		return fault{atDesc, e.problem}
	}
	if m.encodeExDesc(e, in); e.problem != "" {
		return fault{atExDesc, e.problem}
	}
	if m.encodeExBSO(e, in); e.problem != "" {
		return fault{atOptions, e.problem}
	}
	e.or(descIsRegister(), bitOf(s.DescIsReg))
	e.require(scatter(descBits[:]).put(&e.word, s.Desc), "the descriptor does not fit 32 bits")
	return fault{atDesc, e.problem}
}

func (m *model) encodePayload(e *encoder, in *inst, i int) {
	const longPayload = "expected a length from 0 to 31"
	l, o, form := &in.layout.operands[i], &in.operands[i], in.op.form
	switch i {
	case 1:
		e.put(src0Length(), uint(in.send.Src0Len), longPayload)
	case 2:
		e.put(src1Length(), uint(in.send.Src1Len), longPayload)
		e.require(form != sendForm || int(o.register)+int(in.send.Src1Len) <= 256, "source 1 runs past r255")
		e.require(o.isNull() || !in.gathers(), "a send that gathers source 0 has no source 1")
		e.require(in.send.Src1Len == 0 || !o.isNull() || form == sendgxForm, "null has a length of 0")
	}
	register := uint(o.register)
	switch {
	case o.kind == indirect:
		e.or(l.register, scalarRegister)
		e.put(src1Length(), register/2, "the subregister of s0 is too high")
		e.require(register%2 == 0, "expected an even subregister of s0")
		e.require(i == 1 && form != sendgxForm, "only source 0 of send and sendg can gather its registers")
		return
	case form != sendgxForm:
		e.or(l.isGeneral, uint(o.kind))
	case o.isNull():
		register = nullPayload
	default:
		e.require(register != nullPayload, "sendgx cannot reach r511, whose number means null")
	}
	e.or(l.register, register&0xFF)
	e.put(l.registerHigh, register>>8, "the register number is too high: only sendgx reaches beyond r255")
	e.registerRule(o, generalOrNull)
}

func (e *encoder) indirectDescriptors(s *message.Send) {
	const problem = "expected a subregister of s0 that is a multiple of 8, up to 56"
	if s.HasInd0 {
		e.or(hasIndirect0(), 1)
		e.put(indirect0(), uint(s.Ind0/indirectUnit), problem)
		e.require(s.Ind0%indirectUnit == 0, problem)
	}
	if s.HasInd1 {
		e.or(hasIndirect1(), 1)
		e.put(indirect1(), uint(s.Ind1/indirectUnit), problem)
		e.require(s.Ind1%indirectUnit == 0 && s.HasInd0, problem)
	}
}

func (m *model) encodeExDesc(e *encoder, in *inst) {
	const lowBits = 1<<exDescShift - 1
	s := &in.send
	value := s.ExDesc
	switch {
	case s.ExDescIsReg:
		value = s.ExDescOffset
		e.or(exDescIsRegister(), 1)
		e.require(m.exDescRegister().put(&e.word, uint64(s.ExDescSubReg)), "the subregister of a0 is too high")
		e.require(value&(lowBits|offsetRegisterBits) == 0, "bits 18:16 and 10:0 of the offset must be 0")
		e.require(value&offsetExBSOBit == 0 || m.impliesExBSO(in), "bit 15 of the offset must be 0, except for ugm")
		e.require(value == 0 || m.platform >= Xe2, "an extended descriptor has no offset before Xe2")
	case m.statesSrc1Length(in):
		e.require(value&lowBits == 0, "bits 10:0 of the extended descriptor must be 0")
	default:
		e.or(src1Length(), uint(value&lowBits>>exDescLengthShift))
		e.require(value&(1<<exDescLengthShift-1) == 0, "bits 5:0 of the extended descriptor must be 0")
	}
	scatter(exDescBits[:]).put(&e.word, uint64(value>>exDescShift))
}

func (m *model) encodeExBSO(e *encoder, in *inst) {
	if in.options.has(cps) {
		e.or(cpsBit(), 1)
		e.require(in.options.has(exBSO) && m.platform < Xe2, "CPS needs ExBSO, and a platform before Xe2")
	}
	if in.options.has(exBSO) {
		e.or(exBSOBit(), 1)
		e.require(!m.impliesExBSO(in), "send.ugm has no ExBSO from Xe2 on")
		e.require(in.send.ExDescIsReg && m.platform >= XeHP, "ExBSO needs a register as the extended descriptor, and XeHP or later")
	}
	e.require(!in.gathers() || m.statesSrc1Length(in), "a send that gathers source 0 needs ExBSO")
}

// describeSend returns what the comment on a send is made from.
func (m *model) describeSend(in *inst) message.Send {
	s := in.send
	s.Platform = message.XeLP + message.Platform(m.platform-XeLP)
	s.SFID, s.ExecSize = message.SFID(in.function), 1<<in.log2Size
	s.Generalized, s.ExBSO = in.op.form != sendForm, in.options.has(exBSO)
	s.DstIsNull, s.Src0IsNull, s.Src1IsNull = in.operands[0].isNull(), in.operands[1].isNull(), in.operands[2].isNull()
	return s
}
