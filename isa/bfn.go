package isa

// bfnSources are the truth tables of s0, s1 and s2. The function of a bfn is an expression evaluated on them.
var bfnSources = [...]uint8{0xAA, 0xCC, 0xF0}

// bfnExpression reads the function of a bfn in its other spelling, such as (s0&s1|~s2), after the parenthesis.
func (p *parser) bfnExpression(depth int) uint8 {
	var sum uint8
	for more := true; more; more = p.accept('|') {
		var parity uint8
		for more := true; more; more = p.accept('^') {
			product := p.bfnFactor(depth)
			for p.accept('&') {
				product &= p.bfnFactor(depth)
			}
			parity ^= product
		}
		sum |= parity
	}
	p.expect(')', "&, ^, | or )")
	return sum
}

func (p *parser) bfnFactor(depth int) uint8 {
	const maxDepth = 32
	var inverse uint8
	for p.accept('~') {
		inverse = ^inverse
	}
	if depth < maxDepth && p.accept('(') {
		return inverse ^ p.bfnExpression(depth+1)
	}
	start := p.at
	switch name := p.name(); string(name) {
	case "s0", "s1", "s2":
		return inverse ^ bfnSources[name[1]-'0']
	case "0", "zeros":
		return inverse
	case "1", "ones":
		return ^inverse
	}
	p.expected(start, "s0, s1, s2, 0 or 1")
	return 0
}

// bfnExpressions is the comment on a bfn, by function.
var bfnExpressions = [256]string{
	"zeros", "~s0&~s1&~s2", "s0&~s1&~s2", "~s1&~s2",
	"~s0&s1&~s2", "~s0&~s2", "(s0^s1)&~s2", "(~s0|~s1)&~s2",
	"s0&s1&~s2", "(s0^~s1)&~s2", "s0&~s2", "(s0|~s1)&~s2",
	"s1&~s2", "(~s0|s1)&~s2", "(s0|s1)&~s2", "~s2",
	"~s0&~s1&s2", "~s0&~s1", "(s0^s2)&~s1", "(~s0|~s2)&~s1",
	"~s0&(s1^s2)", "~s0&(~s1|~s2)", "s0^(s0&s1|s1^s2)", "~s0&~s1|(~s0|~s1)&~s2",
	"(s0^s2)&(s1^s2)", "s0^(s0&s2|~s1)", "s0^(s0|~s1)&s2", "s0&~s2|~s0&~s1",
	"(s0&s2|s1)^s2", "~s0&~s1|s1&~s2", "(s0|s1)^s2", "~s0&~s1|~s2",
	"s0&~s1&s2", "(s0^~s2)&~s1", "s0&~s1", "(s0|~s2)&~s1",
	"(s0^s1)&(s1^s2)", "s0^(s0&s1|~s2)", "s0^(s0|~s2)&s1", "s0&~s1|~s0&~s2",
	"s0&(s1^s2)", "s0^(s0|~s1)&(s1^~s2)", "s0&(~s1|~s2)", "s0&~s1|(s0|~s1)&~s2",
	"(~s0&s2|s1)^s2", "(~s0|s1)^s2", "s0&~s1|s1&~s2", "s0&~s1|~s2",
	"~s1&s2", "(~s0|s2)&~s1", "(s0|s2)&~s1", "~s1",
	"(s0&s1|s2)^s1", "~s0&~s2|~s1&s2", "(s0|s2)^s1", "~s0&~s2|~s1",
	"(~s0&s1|s2)^s1", "(~s0|s2)^s1", "s0&~s2|~s1&s2", "s0&~s2|~s1",
	"s1^s2", "~s0&~s1|s1^s2", "s0&~s1|s1^s2", "~s1|~s2",
	"~s0&s1&s2", "~s0&(s1^~s2)", "(s0^s1)&(s1^~s2)", "(s0&s1|~s2)^s1",
	"~s0&s1", "~s0&(s1|~s2)", "s0^(s0&s2|s1)", "~s0&s1|~s1&~s2",
	"(s0^s2)&s1", "s0^(s0&s2|s1^~s2)", "s0^(s0|s1)&s2", "(s0|~s1)^s2",
	"(~s0|~s2)&s1", "~s0&s1|(~s0|s1)&~s2", "s0&~s2|~s0&s1", "~s0&s1|~s2",
	"~s0&s2", "~s0&(~s1|s2)", "s0^(s0&s1|s2)", "~s0&s2|~s1&~s2",
	"~s0&(s1|s2)", "~s0", "s0^(s1|s2)", "~s0|~s1&~s2",
	"s0^(s0&~s1|s2)", "s0^(~s1|s2)", "s0^s2", "s0^s2|~s0&~s1",
	"~s0&s2|s1&~s2", "~s0|s1&~s2", "s0^s2|s1&~s2", "~s0|~s2",
	"(s0^s1)&s2", "s0^(s0&s1|s1^~s2)", "s0^(s0|s2)&s1", "(s0|~s2)^s1",
	"s0^(s0&~s2|s1)", "s0^(s1|~s2)", "s0^s1", "s0^s1|~s0&~s2",
	"s0^(s0|s1)&(s1^~s2)", "s0^s1^~s2", "s0^s1&s2", "s0^s1&s2|~s1&~s2",
	"(~s0|~s2)^~s1", "s0^(s1|~s2)|s1&~s2", "s0^s1|s0&~s2", "s0^s1|~s2",
	"(~s0|~s1)&s2", "~s0&s2|(~s0|s2)&~s1", "s0&~s1|~s0&s2", "~s0&s2|~s1",
	"~s0&s1|~s1&s2", "~s0|~s1&s2", "s0^s1|~s0&s2", "~s0|~s1",
	"(~s0|~s1)^~s2", "s0^(~s1|s2)|~s1&s2", "s0^s2|s0&~s1", "s0^s2|~s1",
	"~s0&s1|s1^s2", "~s0|s1^s2", "s0^s1|s1^s2", "~s0|~s1|~s2",
	"s0&s1&s2", "(s0^~s1)&(s1^~s2)", "s0&(s1^~s2)", "(~s0&s1|~s2)^s1",
	"(s0^~s2)&s1", "s0^(s0&~s1|~s2)", "s0^(s0|s1)&(s1^s2)", "(~s0|~s1)^s2",
	"s0&s1", "s0^(s0|~s2)&~s1", "s0&(s1|~s2)", "s0&s1|~s1&~s2",
	"(s0|~s2)&s1", "s0&s1|~s0&~s2", "s0&s1|(s0|s1)&~s2", "s0&s1|~s2",
	"(s0^~s1)&s2", "s0^(s0&~s2|~s1)", "s0^(s0|s2)&(s1^s2)", "(~s0|~s2)^s1",
	"s0^(s0&~s1|s1^s2)", "s0^(~s1|~s2)", "s0^s1^s2", "s0^(~s1|~s2)|~s1&~s2",
	"s0^(s0|s2)&~s1", "s0^~s1", "s0^~s1&s2", "s0^~s1|s0&~s2",
	"(s0|~s2)^~s1", "s0^~s1|s1&~s2", "s0^~s1&s2|s1&~s2", "s0^~s1|~s2",
	"s0&s2", "s0^(s0|~s1)&~s2", "s0&(~s1|s2)", "s0&s2|~s1&~s2",
	"s0^(s0|s1)&~s2", "s0^~s2", "s0^s1&~s2", "s0^~s2|s0&~s1",
	"s0&(s1|s2)", "s0^~s1&~s2", "s0", "s0|~s1&~s2",
	"s0&s2|s1&~s2", "s0^~s2|s0&s1", "s0|s1&~s2", "s0|~s2",
	"(s0|~s1)&s2", "s0&s2|~s0&~s1", "s0&s2|(s0|s2)&~s1", "s0&s2|~s1",
	"(s0|~s1)^~s2", "s0^~s2|~s0&~s1", "s0^s1&~s2|~s1&s2", "s0^~s2|~s1",
	"s0&s1|~s1&s2", "s0^~s1|s0&s2", "s0|~s1&s2", "s0|~s1",
	"s0&s1|s1^s2", "s0^~s1|s1^s2", "s0|s1^s2", "s0|~s1|~s2",
	"s1&s2", "(s0&~s1|s2)^~s1", "(~s0&~s1|s2)^~s1", "s1^~s2",
	"(~s0|s2)&s1", "~s0&~s2|s1&s2", "(~s0|s2)^~s1", "~s0&s1|s1^~s2",
	"(s0|s2)&s1", "(s0|s2)^~s1", "s0&~s2|s1&s2", "s0&s1|s1^~s2",
	"s1", "~s0&~s2|s1", "s0&~s2|s1", "s1|~s2",
	"(~s0|s1)&s2", "~s0&~s1|s1&s2", "(~s0|s1)^~s2", "~s0&s2|s1^~s2",
	"~s0&s1|(~s0|s1)&s2", "~s0|s1&s2", "s0^(s1|s2)|s1&s2", "~s0|s1^~s2",
	"s0&s1|~s0&s2", "s0^~s1|s1&s2", "s0^s2|s0&s1", "s0^s2|s1^~s2",
	"~s0&s2|s1", "~s0|s1", "s0^s2|s1", "~s0|s1|~s2",
	"(s0|s1)&s2", "(s0|s1)^~s2", "s0&~s1|s1&s2", "s0&s2|s1^~s2",
	"s0&s2|~s0&s1", "s0^~s2|s1&s2", "s0^s1|s0&s2", "s0^s1|s1^~s2",
	"s0&s1|(s0|s1)&s2", "s0^~s1&~s2|s1&s2", "s0|s1&s2", "s0|s1^~s2",
	"s0&s2|s1", "s0^~s2|s1", "s0|s1", "s0|s1|~s2",
	"s2", "~s0&~s1|s2", "s0&~s1|s2", "~s1|s2",
	"~s0&s1|s2", "~s0|s2", "s0^s1|s2", "~s0|~s1|s2",
	"s0&s1|s2", "s0^~s1|s2", "s0|s2", "s0|~s1|s2",
	"s1|s2", "~s0|s1|s2", "s0|s1|s2", "ones",
}
