package isa

import (
	"math"
	"math/bits"
	"strconv"
)

func (p *parser) operands() {
	in, l := &p.in, p.in.layout
	in.count = uint8(len(l.operands))
	for i := range l.operands {
		c := p.nextColumn()
		p.places[atOperand+part(i)] = p.at
		o := &in.operands[i]
		switch {
		case i > 0 && in.op.form == brcForm && in.operands[0].kind != immediate:
			in.count = 1 // the register holds both targets
			p.acceptName("null")
		case i > 0 || !l.hasDst:
			p.source(c, o, &l.operands[i])
		default:
			if in.saturate = c == '('; in.saturate {
				p.modifierName("sat")
			}
			if !p.register(o) {
				p.notRegister("a destination register")
			}
			p.afterRegister(o, &l.operands[i])
		}
	}
}

// modifierName reads a name in parentheses.
func (p *parser) modifierName(name string) {
	start := p.at
	if p.at++; !p.acceptName(name) || !p.accept(')') {
		p.expected(start, "("+name+") or an operand")
	}
	p.next()
}

// source reads a source that starts with c.
func (p *parser) source(c byte, o *operand, l *operandLayout) {
	if c == '(' && p.in.listsTokens() {
		p.tokens(o)
		return
	}
	start := p.at
	if c == '-' || c == '~' {
		p.at++
		o.modifier, c = negated, p.next()
	}
	inBars := c == '|'
	if inBars {
		p.at++
		p.next()
		o.modifier |= absolute
	} else if c == '(' {
		p.modifierName("abs")
		o.modifier |= absolute
	}

	if p.register(o) {
		if p.afterRegister(o, l); inBars {
			p.expect('|', "|")
		}
		return
	}
	nameStart := p.at
	isNumber := isDigit(c) || c == '.' || isSpecialFloat(p.name())
	name := place{nameStart, p.at}
	p.at = nameStart
	switch {
	case isNumber && (start == nameStart || p.text[start] == '-' && o.modifier == negated):
		p.immediate(o, l, start)
	case start == nameStart && name.end > name.start && (l.isTarget || p.in.op.code == movCode):
		p.label(o, l, name)
	case l.isTarget:
		p.expected(start, "a label")
	default:
		p.notRegister("a source register or an immediate")
	}
}

func (p *parser) label(o *operand, l *operandLayout, name place) {
	p.at = name.end
	if c := p.peek(); !l.isTarget && (c == '.' || c == '<') {
		p.at = name.start
		p.notRegister("a source register or an immediate")
		return
	}
	o.kind, o.typ = immediate, p.dataType(l, typeUD)
	if !dwordTypes.has(o.typ) {
		p.fail(name.start, "expected a register, or a label of type :ud or :d")
	}
	p.labelUses = append(p.labelUses, labelUse{name, l.immediateAt})
}

// tokens reads the ($0,$3) of a sync.
func (p *parser) tokens(o *operand) {
	const what = "a token from $0 to $31"
	o.kind, o.typ = immediate, typeUD
	if p.at++; p.accept(')') {
		return
	}
	for more := true; more; more = p.accept(',') {
		p.expect('$', what)
		token, _ := p.unsigned(what, 31)
		o.value |= 1 << token
	}
	p.expect(')', "a comma or )")
}

const maxGeneralRegister = 511

// register takes a register's name, or the r[...] of an indirect one, if that is at the cursor.
func (p *parser) register(o *operand) bool {
	text, at := p.text, p.at
	var stem snippet
	for ; uint(at) < uint(len(text)) && isLetter(text[at]) && at-p.at < maxSnippet; at++ {
		stem |= snippet(text[at]) << (8 * (at - p.at) & 63)
	}
	stem |= snippet(at-p.at) << 56
	number, digits := uint(0), at
	for ; uint(at) < uint(len(text)) && isDigit(text[at]) && number <= maxGeneralRegister; at++ {
		number = number*10 + uint(text[at]-'0')
	}
	if uint(at) < uint(len(text)) && isNameCharacter(text[at]) {
		return false
	}

	const generalStem = 1<<56 | 'r'
	switch {
	case stem == generalStem && at == digits:
		start := p.at
		if p.at = at; !p.accept('[') {
			p.at = start
			return false
		}
		p.address(o)
		return true
	case stem == generalStem && number <= maxGeneralRegister:
		o.kind, o.register = general, uint16(number)
	default:
		index, known := p.registerNames.find(stem)
		class := &registerClasses[index]
		if !known || number >= uint(max(class.count, 1)) || at == digits && class.count > 0 {
			return false
		}
		o.kind, o.register = architecture, uint16(class.first)+uint16(number)
	}
	p.at = at
	return true
}

// notRegister fails at a name that is no register, with the likely reason.
func (p *parser) notRegister(what string) {
	start := p.at
	name := p.name()
	stem := len(name)
	for stem > 0 && isDigit(name[stem-1]) {
		stem--
	}
	for i := range registerClasses {
		if s := string(name[:stem]); stem < len(name) && (s == "r" || s == registerClasses[i].name) {
			p.fail(start, p.platform.String()+" has no register "+string(name))
		}
	}
	p.expected(start, what)
}

// address reads the a0.2,-16] of an indirect operand, or the s0.2] of a send that gathers.
func (p *parser) address(o *operand) {
	base := "a0"
	if p.in.op != nil && p.in.op.form.isSend() {
		if base = "s0"; p.platform < Xe3 {
			p.fail(p.at-1, "a send cannot be indirect before Xe3")
		}
	}
	o.kind, o.register = indirect, uint16(p.subregisterOf(base))
	hasComma := base == "a0" && p.accept(',')
	if c := p.next(); hasComma || base == "a0" && (c == '+' || c == '-') {
		if c == '+' || c == '-' {
			p.at++
		}
		if o.value = int64(p.small("an offset")); c == '-' {
			o.value = -o.value
		}
	}
	p.expect(']', "]")
}

// subregisterOf reads a0.2, where the register can only be the one named.
func (p *parser) subregisterOf(register string) uint {
	if start := p.at; !p.acceptName(register) || !p.accept('.') {
		p.expected(start, "a subregister of "+register+", such as "+register+".0")
	}
	return p.small("a subregister")
}

var macroNames = [...]string{"mme0", "mme1", "mme2", "mme3", "mme4", "mme5", "mme6", "mme7", noMacroRegister: "nomme"}

// afterRegister reads the subregister, the region and the type.
func (p *parser) afterRegister(o *operand, l *operandLayout) {
	hasSub := o.kind != indirect && p.accept('.')
	if l.isMacro && o.kind != indirect {
		start := p.at
		index := indexOf(macroNames[:], p.name())
		if !hasSub || index < 0 {
			p.expected(start, "a math macro register, .mme0 to .mme7 or .nomme")
		}
		o.sub, hasSub = uint16(index), false
	} else if hasSub {
		o.sub = uint16(p.small("a subregister"))
	}

	switch hasRegion := p.accept('<'); {
	case hasRegion && l.style != noRegion:
		p.region(o, l.style)
	case hasRegion:
		p.idleRegion()
	case l.style == dstRegion:
		o.horizontal = 1
	case l.style == noRegion:
	case o.kind == indirect || !hasSub && p.in.log2Size > 0 && (o.isNull() || p.traitsOf(o)&undivided == 0):
		// A whole register is read channel by channel, and a subregister as a scalar.
		if l.style == lineRegion {
			o.horizontal = 1
		} else {
			o.vertical = 1
		}
	}

	if p.in.op.form != syncForm {
		o.typ = p.dataType(l, noType)
	} else if o.typ = p.dataType(l, typeUB); o.isNull() {
		o.typ, o.sub = typeUB, 0
	}
}

// idleRegion skips a region that older code has on a branch, a send or a sync, where it means nothing.
func (p *parser) idleRegion() {
	if f := p.in.op.form; !f.isBranch() && !f.isSend() && f != syncForm {
		p.fail(p.at-1, "this instruction takes no regions")
	}
	for more := true; more; more = p.accept(';') || p.accept(',') {
		p.small("a stride")
	}
	p.expect('>', ">")
}

// region reads a region after its <.
func (p *parser) region(o *operand, style regionStyle) {
	const width = "a width of 1, 2, 4, 8 or 16"
	if style == pairRegion || style == fullRegion {
		start := p.at
		o.vertical = p.stride(maxVertical, "a vertical stride of 0, 1, 2, 4, 8, 16 or 32")
		switch {
		case p.accept(';'):
		case style == fullRegion && p.next() == ',':
			o.vertical, p.at = perChannel, start
		case style == fullRegion:
			p.expected(p.at, "a region such as <1;1,0>")
		default:
			p.expected(p.at, "a region such as <1;0>")
		}
	}
	if style == fullRegion {
		o.width = p.log2(1<<maxWidth, width)
		p.expect(',', "a comma and the horizontal stride")
	}
	o.horizontal = p.stride(3, "a horizontal stride of 0, 1, 2 or 4")
	p.expect('>', ">")
}

// stride reads a stride and returns its code, which is at most the given one.
func (p *parser) stride(most int, what string) uint8 {
	start := p.at
	n := p.small(what)
	if n&(n-1) != 0 || bits.Len(n) > most {
		p.expected(start, what)
	}
	return uint8(bits.Len(n))
}

// dataType reads a :type, which may be left out if the operand has a fixed one or there is a default.
func (p *parser) dataType(l *operandLayout, otherwise dataType) dataType {
	const what = "a type such as :ud"
	t := otherwise
	if p.accept(':') {
		start := p.at
		index, known := p.typeNames.find(p.key())
		if t = dataType(index); !known {
			p.expected(start, what)
		}
	}
	if l.fixedType != noType {
		return l.fixedType
	}
	if t == noType {
		p.expected(p.at, what)
	}
	return t
}

func isSpecialFloat(name []byte) bool {
	return string(name) == "inf" || string(name) == "qnan" || string(name) == "snan" || string(name) == "nan"
}

// immediate reads a number and its type. A minus sign, at start, has been taken as the operand's modifier.
func (p *parser) immediate(o *operand, l *operandLayout, start int) {
	negative := o.modifier == negated
	o.kind, o.modifier = immediate, 0
	otherwise := noType
	if p.in.op.form == syncForm {
		otherwise = typeUD
	}

	if literal := p.floatLiteral(); literal != nil {
		payload := uint64(0)
		if isSpecialFloat(literal) && string(literal) != "inf" && p.accept('(') {
			payload, _ = p.unsigned("a NaN's payload", math.MaxUint64)
			p.expect(')', ")")
		}
		if o.typ = p.dataType(l, otherwise); o.typ.notation() != asFloat {
			p.fail(start, "expected an integer for this type")
			return
		}
		v, problem := floatBits(literal, payload, o.typ)
		if o.value = int64(v | uint64(bitOf(negative))*floatFormatOf(o.typ).sign()); problem != "" {
			p.fail(start, problem)
		}
		return
	}

	v, isBits := p.unsigned("an immediate", math.MaxUint64)
	o.typ = p.dataType(l, otherwise)
	if p.failed() {
		return
	}
	// Hex states the bits, so it may fill a signed type; and a negative number may stand for its two's complement.
	width := o.typ.bits()
	limit := zeroExtend(math.MaxUint64, width)
	switch {
	case o.typ.code()&floatCode != 0 && (negative || !isBits && v != 0):
		p.fail(start, "expected a float with a decimal point, such as 1.0, or its bits in hex")
	case negative:
		limit = limit/2 + 1
	case o.typ.notation() == asSigned && !isBits:
		limit /= 2
	}
	if v > limit {
		p.fail(start, "the number does not fit the type :"+dataTypes[o.typ].name)
	}
	if negative {
		v = -v
	}
	o.value = o.typ.extend(v, width)
}

// floatLiteral takes a number that is not an integer, if one is at the cursor.
func (p *parser) floatLiteral() []byte {
	text := p.text[p.at:]
	exponent, isFloat := byte('e'), isLetter(text[0])
	if len(text) > 1 && text[1]|0x20 == 'x' {
		exponent = 'p'
	}
	n := 0
	for ; n < len(text); n++ {
		c := text[n]
		isSign := (c == '+' || c == '-') && n > 0 && text[n-1]|0x20 == exponent
		if !isNameCharacter(c) && c != '.' && !isSign {
			break
		}
		isFloat = isFloat || c == '.' || c|0x20 == exponent
	}
	if !isFloat {
		return nil
	}
	p.at += n
	return text[:n]
}

// floatBits returns the bits of a literal that has no sign.
func floatBits(literal []byte, payload uint64, t dataType) (bits uint64, problem string) {
	format := floatFormatOf(t)
	if isSpecialFloat(literal) {
		switch {
		case payload >= format.quiet():
			return 0, "the NaN's payload does not fit the type :" + dataTypes[t].name
		case string(literal) == "inf":
			return format.infinity(), ""
		case string(literal) != "snan":
			return format.infinity() | format.quiet() | payload, ""
		case payload == 0:
			return 0, "a signalling NaN needs a payload, as in snan(0x1)"
		default:
			return format.infinity() | payload, ""
		}
	}
	x, err := strconv.ParseFloat(string(literal), 64)
	if err != nil && !math.IsInf(x, 0) || math.IsNaN(x) {
		return 0, "expected a number"
	}
	bits, inRange := nearestFloat(x, t)
	if !inRange {
		return 0, "the number is out of the range of the type :" + dataTypes[t].name
	}
	return bits, ""
}
