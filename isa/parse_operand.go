package isa

// operands starts with the cursor past any blanks, and leaves it so.
func (p *parser) operands() {
	in, l := &p.in, p.in.layout
	in.count = uint8(len(l.operands))
	c := p.peek()
	for i := range l.operands {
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
		c = p.nextColumn()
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
	text, start := p.text, p.at
	if characterAt(text, start) != 'r' {
		name, end := scanKey(text, start)
		r := p.words.registerNames.find(name)
		if r.exists {
			o.kind, o.register, p.at = architecture, uint16(r.number), end
		}
		return r.exists
	}
	if number, end := scanDecimal(text, start+1); isPlainNumber(text, start+1, end) && number <= maxGeneralRegister {
		o.kind, o.register, p.at = general, uint16(number), end
		return true
	}
	c, at := skipBlanks(text, start+1)
	if c == '[' {
		p.at = at + 1
		p.address(o)
	}
	return c == '['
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
	text := p.text
	c, at := skipBlanks(text, p.at)
	hasSub := c == '.' && o.kind != indirect && !l.isMacro
	if hasSub {
		sub, end := scanDecimal(text, at+1)
		if !isPlainNumber(text, at+1, end) {
			p.at = at + 1
			sub, end = p.small("a subregister"), p.at
		}
		o.sub = uint16(sub)
		c, at = skipBlanks(text, end)
	} else if l.isMacro && o.kind != indirect {
		o.sub = p.macroRegister()
		c, at = skipBlanks(text, p.at)
	}

	switch {
	case c != '<':
		o.region = p.usualRegion(o, l.style, hasSub)
	case l.style == noRegion:
		p.at = at + 1
		p.idleRegion()
		at = p.at
	default:
		inside, end := scanEnclosed(text, at+1)
		entry := p.words.regions.find(inside)
		if entry.style == noRegion {
			entry = p.words.regions.find(inDecimal(text[at+1 : end]))
		}
		if entry.style != max(l.style, lineRegion) || characterAt(text, end) != '>' {
			p.fail(at, "expected a region such as "+regionExamples[l.style])
			return
		}
		o.region, at = entry.region, end+1
	}

	p.at = at
	if p.in.op.form != syncForm {
		o.typ = p.dataType(l, noType)
	} else if o.typ = p.dataType(l, typeUB); o.isNull() {
		o.typ, o.sub = typeUB, 0
	}
}

func (p *parser) macroRegister() uint16 {
	start := p.at
	hasDot := p.accept('.')
	index := indexOf(macroNames[:], p.name())
	if !hasDot || index < 0 {
		p.expected(start, "a math macro register, .mme0 to .mme7 or .nomme")
	}
	return uint16(index)
}

// usualRegion returns the region of an operand that states none. As in IGA, a whole register is read channel by
// channel, and a subregister as a scalar.
func (p *parser) usualRegion(o *operand, style regionStyle, hasSub bool) region {
	isVector := o.kind == indirect || !hasSub && p.in.log2Size > 0 && (o.isNull() || p.traitsOf(o)&undivided == 0)
	switch {
	case style == dstRegion, style == lineRegion && isVector:
		return region{horizontal: 1}
	case style != noRegion && isVector:
		return region{vertical: 1}
	default:
		return region{}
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

var regionExamples = [...]string{
	dstRegion:  "<1>, with a stride of 1, 2 or 4",
	lineRegion: "<1>, with a stride of 0, 1, 2 or 4",
	pairRegion: "<1;0>: a vertical stride of 0, 1, 4 or 8 and a horizontal one of 0, 1, 2 or 4",
	fullRegion: "<1;1,0>: a vertical stride of 0 or a power of two up to 32, a width of 1, 2, 4, 8 or 16, " +
		"and a horizontal stride of 0, 1, 2 or 4",
}

// dataType reads a :type, which may be left out if the operand has a fixed one or there is a default.
func (p *parser) dataType(l *operandLayout, otherwise dataType) dataType {
	const what = "a type such as :ud"
	t := otherwise
	if c, at := skipBlanks(p.text, p.at); c == ':' {
		_, at = skipBlanks(p.text, at+1)
		name, end := scanKey(p.text, at)
		if t, p.at = *p.words.typeNames.find(name), end; t == noType {
			p.expected(at, what)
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
