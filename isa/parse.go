package isa

import (
	"slices"
	"strings"
)

// parser reads the text of one instruction. It checks the syntax, and leaves the rest to the encoder.
type parser struct {
	scanner
	*model
	words *vocabulary

	in        inst
	places    [partCount]int // where each part starts in the text
	labelUses []labelUse
	// hasSrc1Length says that source 1 of a send was written with its length.
	hasSrc1Length bool
}

// labelUse is a label that stands for the immediate at a bit of the instruction.
type labelUse struct {
	name place
	at   uint8
}

// indexOf returns the place of a name in a table, or -1. The empty name, which marks a gap, is in none.
func indexOf(names []string, name []byte) int {
	if len(name) == 0 {
		return -1
	}
	return slices.IndexFunc(names, func(n string) bool { return n == string(name) })
}

// oneOf lists the names of a table, for a message.
func oneOf(names []string) string {
	const most = 16
	names = slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == "" })
	switch {
	case len(names) == 1:
		return names[0]
	case len(names) > most:
		return "one from " + names[0] + " to " + names[len(names)-1]
	default:
		return "one of " + strings.Join(names, ", ")
	}
}

// prefix starts an instruction with its (W&~f0.0.any).
func (p *parser) prefix() {
	in := &p.in
	*in = inst{}
	p.places[atPredicate] = p.at
	p.at++
	if in.noMask = p.accept('W'); in.noMask && !p.accept('&') {
		p.expect(')', "& or )")
		return
	}
	in.inverted, in.predicate = p.accept('~'), plainPredicate
	in.flag = p.flagRegister()
	if p.accept('.') {
		start := p.at
		code := indexOf(p.predicate, p.name())
		if code < 0 {
			p.expected(start, oneOf(p.predicate))
		}
		in.predicate = uint8(code)
	}
	p.expect(')', ")")
}

func (p *parser) flagRegister() uint8 {
	const what = "a flag register from f0.0 to f3.1"
	start := p.at
	if !p.accept('f') {
		p.expected(start, what)
		return 0
	}
	register, sub := p.small(what), uint(0)
	if dot := p.at; p.accept('.') {
		if isDigit(p.next()) {
			sub = p.small(what)
		} else {
			p.at = dot
		}
	}
	if register > 3 || sub > 1 {
		p.at = start
		p.next()
		p.fail(p.at, "expected "+what)
	}
	return uint8(register<<1 | sub)
}

// instruction reads what follows the mnemonic.
func (p *parser) instruction(mnemonic key) {
	in := &p.in
	p.labelUses = p.labelUses[:0]
	if in.op = *p.words.mnemonics.find(mnemonic); in.op == nil {
		p.unknownMnemonic()
		return
	}
	if in.layout = in.op.layout; in.layout.function != nil || in.layout.functions != nil || p.next() == '.' {
		if p.function(); p.failed() {
			return
		}
	}
	in.noMask = in.noMask || in.op.code == jmpiCode
	p.execution()
	if p.nextColumn() == '(' {
		p.condition()
	}
	if in.op.form.isSend() {
		p.send()
	} else {
		p.operands()
	}
	if p.next() == '{' {
		p.options()
	}
	if in.op.form == sendForm {
		p.settleSrc1Length()
	}
	if len(p.labelUses) > 0 && in.options.has(compacted) {
		p.fail(p.places[atOptions], "an instruction with a label has no compact form"+dropCompacted)
	}
}

func (p *parser) unknownMnemonic() {
	start := p.places[atMnemonic]
	if p.failed() {
		return
	}
	name := strings.TrimSpace(string(p.text[start:p.at]))
	switch {
	case !slices.ContainsFunc(opcodeRows[:], func(row opcodeRow) bool { return strings.EqualFold(row.name, name) }):
		p.expected(start, "a mnemonic or a label")
	case name != strings.ToLower(name):
		p.expected(start, "lower case, as in "+strings.ToLower(name))
	case p.platform == 0:
		p.fail(start, "the platform is unknown, so only raw bits can be assembled")
	default:
		p.fail(start, p.platform.String()+" has no instruction "+name)
	}
}

// function reads what follows the mnemonic's dot, and so settles the layout.
func (p *parser) function() {
	const bfnFunction = "a function such as .0xF8 or .(s0&s1|s2)"
	in, l := &p.in, p.in.op.layout
	hasDot := p.accept('.')
	start := p.at
	switch {
	case in.op.form == bfnForm && !hasDot:
		p.expected(start, bfnFunction)
	case in.op.form == bfnForm && p.accept('('):
		in.function = p.bfnExpression(0)
	case in.op.form == bfnForm:
		function, _ := p.unsigned(bfnFunction, 255)
		in.function = uint8(function)
	case hasDot && l.functions == nil:
		p.fail(start-1, in.op.name+" has no functions; (sat) goes before the destination, and a condition after the execution size")
	case hasDot:
		in.function = p.functionName(l)
	case l.functions != nil && !l.bare:
		p.expected(start, "a dot and "+oneOf(l.functions))
	}
	in.layout = l.forFunction(in.function)
}

func (p *parser) functionName(l *layout) uint8 {
	p.next()
	start := p.at
	for p.name(); p.in.op.form == dnsclForm && p.peek() == '.'; p.name() {
		p.at++
	}
	if code := indexOf(l.functions, p.text[start:p.at]); code >= 0 {
		return uint8(code)
	}
	p.expected(start, oneOf(l.functions))
	return 0
}

// execution reads (16|M0) or (16).
func (p *parser) execution() {
	in := &p.in
	c, start := skipBlanks(p.text, p.at)
	p.places[atExecution] = start
	if c == '(' {
		inside, end := scanEnclosed(p.text, start+1)
		e := p.words.executions.find(inside)
		if e.size == 0 {
			e = p.words.executions.find(inDecimal(p.text[start+1 : end]))
		}
		if e.size != 0 && characterAt(p.text, end) == ')' {
			in.log2Size, in.channel, p.at = e.log2Size, e.channel, end+1
			return
		}
	}
	if first, _ := skipBlanks(p.text, start+1); in.layout.log2Size.present() || c == '(' && isDigit(first) {
		p.fail(start, "expected an execution size such as (16|M0): 1, 2, 4, 8, 16 or 32 channels, from M0, M4, ... or M28 on")
	}
}

// oldConditionNames are the spellings that IGA still reads, by code.
var oldConditionNames = [...][]string{{1: "z", 2: "nz", 3: "g", 5: "l", 8: "o", 9: "u"}, {1: "e"}}

// condition reads (lt)f0.0, unless the parenthesis at the cursor opens something else.
func (p *parser) condition() {
	in := &p.in
	start := p.at
	p.at++
	name := p.name()
	code := indexOf(conditionNames[:], name)
	for i := 0; code < 0 && i < len(oldConditionNames); i++ {
		code = indexOf(oldConditionNames[i], name)
	}
	if code < 0 {
		if p.at = start; in.layout.hasDst && string(name) != "sat" {
			p.expected(start+1, "sat or "+oneOf(conditionNames[:]))
		}
		return
	}
	p.places[atCondition] = start
	p.expect(')', ")")
	flag := p.flagRegister()
	if in.predicate != 0 && flag != in.flag {
		p.fail(start, "the predicate and the condition modifier must use the same flag register")
	}
	in.condition, in.flag = condition(code), flag
	p.nextColumn()
}

// options reads {Compacted,I@1,$2.dst}.
func (p *parser) options() {
	p.places[atOptions] = p.at
	p.at++
	if p.accept('}') {
		return
	}
	refusesCompaction := false
	for more := true; more; more = p.accept(',') {
		c, start := skipBlanks(p.text, p.at)
		p.at = start
		if c == '$' {
			p.token()
			continue
		}
		switch name := p.name(); {
		case len(name) <= 1 && p.accept('@'):
			p.distance(start, name)
		case string(name) == noAccSBSetName:
			p.setUse(start, noAccSBSet)
		case string(name) == "NoCompact", string(name) == "Uncompacted":
			refusesCompaction = true
		default:
			if o := indexOf(optionNames[:], name); o >= 0 {
				p.in.options |= 1 << o
			} else {
				p.expected(start, "a distance such as I@1, a token such as $0.dst, or "+oneOf(optionNames[:]))
			}
		}
	}
	p.expect('}', "a comma or }")
	if refusesCompaction && p.in.options.has(compacted) {
		p.fail(p.places[atOptions], "Compacted contradicts NoCompact")
	}
}

func (p *parser) distance(start int, letter []byte) {
	d := &p.in.swsb
	if d.pipe != noPipe {
		p.fail(start, "an instruction has one distance at most")
	}
	if d.pipe = ownPipe; len(letter) > 0 {
		index := strings.IndexByte(pipeLetters, letter[0])
		if index < 0 {
			p.expected(start, "a pipe, one of the letters "+strings.TrimSpace(pipeLetters))
		}
		d.pipe = pipe(index)
	}
	d.distance = uint8(min(p.small("a distance"), 255))
}

func (p *parser) token() {
	start := p.at
	p.at++
	p.in.swsb.token = uint8(min(p.small("a token's number"), 255))
	use := setToken
	if p.accept('.') {
		suffix := p.at
		index := indexOf(useNames[:], p.name())
		if index < 0 {
			p.expected(suffix, oneOf(useNames[:]))
		}
		use = tokenUse(index)
	}
	p.setUse(start, use)
}

func (p *parser) setUse(start int, use tokenUse) {
	if p.in.swsb.use != noToken {
		p.fail(start, "an instruction has one token at most")
	}
	p.in.swsb.use = use
}
