package isa

import (
	"bytes"
	"math"
	"strconv"
)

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
	exponent, isFloat := exponentLetter(text), isLetter(text[0])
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
	if !inRange || x == 0 && bytes.ContainsAny(mantissa(literal), "123456789abcdef") {
		return 0, "the number is out of the range of the type :" + dataTypes[t].name
	}
	return bits, ""
}

// exponentLetter returns the letter, in lower case, that would start the exponent of a decimal or hex number.
func exponentLetter(number []byte) byte {
	if len(number) > 1 && number[1]|0x20 == 'x' {
		return 'p'
	}
	return 'e'
}

func mantissa(literal []byte) []byte {
	digits, _, _ := bytes.Cut(bytes.ToLower(literal), []byte{exponentLetter(literal)})
	return digits
}
