package isa

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/gocloc/gocloc/isa/message"
)

// The widths of IGA's columns. Text that overruns one takes the space back from the next ones. Immediates,
// descriptors and labels do not count towards a width, so they push the rest of the line along.
const (
	predicateWidth = 7
	mnemonicWidth  = 13
	conditionWidth = 9
	dstWidth       = 12
	sourceWidth    = 16
	sendDstWidth   = 7
	payloadWidth   = 6
	descWidth      = 10
)

// maxLine is more than the longest line without its comment, and the slack that snippets and padding write into.
const maxLine = 384

// printer writes the line of one instruction.
type printer struct {
	*model
	in      *inst
	offset  int
	labels  *labelMap
	overrun int
}

// appendBlanks takes an n of up to 16.
func appendBlanks(dst []byte, n int) []byte {
	end := len(dst)
	*(*[16]byte)(dst[end : end+16]) = [16]byte{' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' '}
	return dst[:end+n]
}

// pad ends a column that began at start.
func (p *printer) pad(dst []byte, start, width int) []byte {
	gap := start + width - len(dst) - p.overrun
	p.overrun = max(-gap, 0)
	return appendBlanks(dst, max(gap, 0))
}

// appendInstruction writes everything but the comment.
func (p *printer) appendInstruction(dst []byte) []byte {
	dst = slices.Grow(dst, maxLine)
	p.overrun = 0
	dst = p.appendPrefix(dst)
	in := p.in
	hasOptions := in.options != 0 || in.swsb.pairing != pairing{}
	switch {
	case in.op.form.isSend():
		dst = p.appendSend(dst)
	case in.count > 0:
		dst = p.appendOperands(dst)
	case hasOptions:
		dst = appendBlanks(appendBlanks(dst, dstWidth), sourceWidth)
	}
	if hasOptions {
		dst = p.appendOptions(dst)
	}
	return dst
}

// appendRemark writes the comment that IGA gives a send or a bfn.
func (p *printer) appendRemark(dst []byte) []byte {
	switch in := p.in; {
	case in.op.form.isSend():
		return message.AppendComment(append(dst, " // "...), p.describeSend(in))
	case in.op.form == bfnForm:
		return append(append(dst, " // "...), bfnExpressions[in.function]...)
	default:
		return dst
	}
}

// appendPrefix writes the three columns before the operands.
func (p *printer) appendPrefix(dst []byte) []byte {
	in, start := p.in, len(dst)
	if in.predicate != 0 {
		dst = p.appendPredicate(dst)
	} else if in.noMask {
		dst = append(dst, "(W)"...)
	}
	dst = append(p.pad(dst, start, predicateWidth), ' ')

	start = len(dst)
	dst = in.op.mnemonic.appendTo(dst)
	if names := in.layout.functions; names != nil && names[in.function] != "" {
		dst = append(append(dst, '.'), names[in.function]...)
	} else if in.op.form == bfnForm {
		dst = appendHex(append(dst, '.'), uint64(in.function), 2)
	}
	dst = append(dst, ' ')
	if in.layout.log2Size.present() {
		dst = p.appendNumber(append(dst, '('), 1<<(in.log2Size&7))
		dst = append(p.appendNumber(append(dst, "|M"...), uint(in.channel)), ')')
	}
	dst = append(p.pad(dst, start, mnemonicWidth), ' ')

	start = len(dst)
	if in.condition != noCondition {
		name := conditionNames[in.condition]
		dst = p.appendFlag(append(dst, '(', name[0], name[1], ')'))
	}
	return p.pad(dst, start, conditionWidth)
}

func (p *printer) appendFlag(dst []byte) []byte {
	return append(dst, 'f', '0'+p.in.flag>>1, '.', '0'+p.in.flag&1)
}

func (p *printer) appendPredicate(dst []byte) []byte {
	dst = append(dst, '(')
	if p.in.noMask {
		dst = append(dst, "W&"...)
	}
	if p.in.inverted {
		dst = append(dst, '~')
	}
	dst = p.appendFlag(dst)
	if p.in.predicate != plainPredicate {
		dst = append(append(dst, '.'), p.predicate[p.in.predicate]...)
	}
	return append(dst, ')')
}

func (p *printer) appendOperands(dst []byte) []byte {
	in := p.in
	sources := in.count
	if in.layout.hasDst {
		sources--
	} else {
		dst = appendBlanks(dst, dstWidth)
	}
	for i := range in.count {
		o, l := &in.operands[i], &in.layout.operands[i]
		dst = append(dst, "  "...)
		start, width := len(dst), sourceWidth
		if i == 0 && in.layout.hasDst {
			if width = dstWidth; in.saturate {
				dst = append(dst, "(sat)"...)
			}
		}
		switch {
		case o.kind != immediate:
			dst = p.appendRegister(dst, o, l)
		case in.listsTokens():
			dst = p.appendTokens(dst, uint32(o.value))
			continue
		default:
			dst = p.appendImmediate(dst, o, l)
			start = len(dst)
		}
		if l.fixedType == noType && (in.op.form != syncForm || o.kind != immediate && !o.isNull()) {
			dst = p.types[o.typ%32].appendTo(dst)
		}
		dst = p.pad(dst, start, width)
	}
	if sources == 1 {
		dst = p.pad(dst, len(dst), sourceWidth)
	}
	return dst
}

// listsTokens reports whether the instruction's immediate is a set of tokens.
func (in *inst) listsTokens() bool { return in.op.form == syncForm && in.function != syncBar }

func (p *printer) appendTokens(dst []byte, set uint32) []byte {
	dst = append(dst, '(')
	for ; set != 0; set &= set - 1 {
		dst = p.appendNumber(append(dst, '$'), uint(bits.TrailingZeros32(set)))
		if set&(set-1) != 0 {
			dst = append(dst, ',')
		}
	}
	return append(dst, ')')
}

func (p *printer) appendImmediate(dst []byte, o *operand, l *operandLayout) []byte {
	if l.isTarget {
		if target := p.in.target(o, p.offset); p.labels.canLabel(target) {
			return appendLabel(dst, target)
		}
	}
	switch o.typ.notation() {
	case asSigned:
		return strconv.AppendInt(dst, o.value, 10)
	case asFloat:
		return appendFloat(dst, uint64(o.value), o.typ)
	default:
		return appendHex(dst, uint64(o.value), 1)
	}
}

// target returns the section offset that an operand of the branch at offset points to.
func (in *inst) target(o *operand, offset int) int {
	if in.op.can&fromTop != 0 {
		return int(o.value)
	}
	return offset + int(o.value)
}

func appendLabel(dst []byte, offset int) []byte {
	return strconv.AppendInt(append(dst, 'L'), int64(offset), 10)
}

// appendHex writes v in capitals, with at least the given number of digits.
func appendHex(dst []byte, v uint64, digits int) []byte {
	dst = append(dst, "0x"...)
	for shift := 4 * (max(digits, (bits.Len64(v)+3)/4) - 1); shift >= 0; shift -= 4 {
		dst = append(dst, "0123456789ABCDEF"[v>>(shift&63)&15])
	}
	return dst
}

func (p *printer) appendRegisterName(dst []byte, o *operand) []byte {
	if o.kind == general {
		return p.appendNumber(append(dst, 'r'), uint(o.register))
	}
	return p.arf[uint8(o.register)].name.appendTo(dst)
}

func (p *printer) appendRegister(dst []byte, o *operand, l *operandLayout) []byte {
	if o.modifier != 0 {
		dst = p.appendModifier(dst, o.modifier)
	}
	switch {
	case o.kind == indirect:
		dst = p.appendNumber(append(dst, "r[a0."...), uint(o.register))
		if o.value != 0 {
			dst = strconv.AppendInt(append(dst, ','), o.value, 10)
		}
		dst = append(dst, ']')
	case !l.isMacro:
		dst = p.appendRegisterName(dst, o)
		if !l.hidesZero && p.traitsOf(o)&undivided == 0 || o.sub != 0 {
			dst = p.appendNumber(append(dst, '.'), uint(o.sub))
		}
	case o.sub == noMacroRegister:
		dst = append(p.appendRegisterName(dst, o), ".nomme"...)
	default:
		dst = p.appendNumber(append(p.appendRegisterName(dst, o), ".mme"...), uint(o.sub))
	}

	switch l.style {
	case noRegion:
		return dst
	case fullRegion:
		dst = p.widths[o.width%8].appendTo(p.vertical[o.vertical%16].appendTo(dst))
	case pairRegion:
		dst = p.vertical[o.vertical%16].appendTo(dst)
	default:
		if l.isMacro && strideOf(o.horizontal) == 1 {
			return dst
		}
		dst = append(dst, '<')
	}
	return p.horizontal[o.horizontal%4].appendTo(dst)
}

func (p *printer) appendModifier(dst []byte, modifier uint8) []byte {
	switch {
	case modifier == absolute:
		return append(dst, "(abs)"...)
	case modifier != negated:
		return append(dst, "-(abs)"...)
	case p.in.op.can&bitwise != 0:
		return append(dst, '~')
	default:
		return append(dst, '-')
	}
}

func (p *printer) appendSend(dst []byte) []byte {
	in, s := p.in, &p.in.send
	dst = append(dst, "  "...)
	dst = p.pad(p.appendRegisterName(dst, &in.operands[0]), len(dst), sendDstWidth)
	dst = p.appendPayload(dst, &in.operands[1], s.Src0Len, in.op.form != sendForm)
	if !in.gathers() {
		dst = p.appendPayload(dst, &in.operands[2], s.Src1Len, p.statesSrc1Length(in))
	}
	dst = append(dst, "  "...)

	if in.op.form != sendForm {
		if s.HasInd0 {
			dst = append(p.appendNumber(append(dst, "s0."...), uint(s.Ind0)), "  "...)
		}
		if s.HasInd1 {
			dst = append(p.appendNumber(append(dst, "s0."...), uint(s.Ind1)), "  "...)
		}
		return appendHex(dst, s.Desc, 1)
	}
	if s.ExDescOffset != 0 {
		dst = append(appendHex(dst, uint64(s.ExDescOffset), 1), ':')
	}
	dst = p.appendDescriptor(dst, s.ExDescIsReg, s.ExDescSubReg, uint64(s.ExDesc), 1)
	return p.appendDescriptor(append(dst, "  "...), s.DescIsReg, 0, s.Desc, 8)
}

func (p *printer) appendPayload(dst []byte, o *operand, length uint8, statesLength bool) []byte {
	dst = append(dst, "  "...)
	start := len(dst)
	if o.kind == indirect {
		dst = append(p.appendNumber(append(dst, "r[s0."...), uint(o.register)), ']')
	} else {
		dst = p.appendRegisterName(dst, o)
	}
	if statesLength {
		dst = p.appendNumber(append(dst, ':'), uint(length))
	}
	if p.platform < Xe2 {
		dst = p.pad(dst, start, payloadWidth)
	}
	return dst
}

func (p *printer) appendDescriptor(dst []byte, isRegister bool, sub uint8, value uint64, digits int) []byte {
	if isRegister {
		return p.pad(p.appendNumber(append(dst, "a0."...), uint(sub)), len(dst), descWidth)
	}
	dst = appendHex(dst, value, digits)
	return p.pad(dst, len(dst), descWidth)
}

func (p *printer) appendOptions(dst []byte) []byte {
	dst = append(dst, " {"...)
	for rest := p.in.options; rest != 0; rest &= rest - 1 {
		dst = append(append(dst, optionNames[bits.TrailingZeros16(uint16(rest))]...), ',')
	}
	d := p.in.swsb
	if d.pipe > ownPipe {
		dst = append(dst, pipeLetters[d.pipe])
	}
	if d.pipe != noPipe {
		dst = append(dst, '@', '0'+d.distance, ',')
	}
	switch name := useNames[d.use]; {
	case name != "":
		dst = append(p.appendNumber(append(dst, '$'), uint(d.token)), '.', name[0], name[1], name[2], ',')
	case d.use == setToken:
		dst = append(p.appendNumber(append(dst, '$'), uint(d.token)), ',')
	case d.use == noAccSBSet:
		dst = append(dst, noAccSBSetName+","...)
	}
	dst[len(dst)-1] = '}'
	return dst
}
