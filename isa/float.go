package isa

import (
	"bytes"
	"math"
	"strconv"
)

// floatFormat is the layout of an IEEE 754 type.
type floatFormat struct{ exponentBits, fractionBits uint8 }

func floatFormatOf(t dataType) floatFormat {
	switch t {
	case typeHF:
		return floatFormat{5, 10}
	case typeF:
		return floatFormat{8, 23}
	default:
		return floatFormat{11, 52}
	}
}

func (f floatFormat) sign() uint64 { return 1 << (f.exponentBits + f.fractionBits) }

func (f floatFormat) infinity() uint64 { return f.sign() - 1<<f.fractionBits }

// quiet returns the bit that tells a quiet NaN from a signalling one. The payload is below it.
func (f floatFormat) quiet() uint64 { return 1 << (f.fractionBits - 1) }

// appendFloat writes a float as IGA does: in six significant digits, or else seven, if that reads back to the same
// value, and otherwise as its bits.
func appendFloat(dst []byte, bits uint64, t dataType) []byte {
	format := floatFormatOf(t)
	if magnitude := bits &^ format.sign(); magnitude >= format.infinity() {
		if magnitude != bits {
			dst = append(dst, '-')
		}
		switch {
		case magnitude == format.infinity():
			return append(dst, "inf"...)
		case magnitude&format.quiet() != 0:
			dst = append(dst, "qnan("...)
		default:
			dst = append(dst, "snan("...)
		}
		return append(appendHex(dst, magnitude&(format.quiet()-1), 1), ')')
	}

	x := floatValue(bits, t)
	for _, verb := range [...]byte{'g', 'e'} {
		out := strconv.AppendFloat(dst, x, verb, 6, 64)
		text := out[len(dst):]
		back, _ := strconv.ParseFloat(string(text), 64) // overflow gives an infinity, which is not x
		if t != typeDF {
			back = float64(float32(back))
		}
		if back == x {
			if !bytes.ContainsAny(text, ".e") {
				out = append(out, ".0"...)
			}
			return out
		}
	}
	return appendHex(dst, bits, 1)
}

// halfUnit is the exponent of the smallest half-precision value.
const halfUnit = -24

// floatValue returns the value of a finite float.
func floatValue(bits uint64, t dataType) float64 {
	switch t {
	case typeDF:
		return math.Float64frombits(bits)
	case typeF:
		return float64(math.Float32frombits(uint32(bits)))
	}
	exponent, fraction := int(bits>>10&31), bits&1023
	if exponent > 0 {
		exponent, fraction = exponent-1, fraction+1024
	}
	return math.Copysign(math.Ldexp(float64(fraction), exponent+halfUnit), float64(int16(bits)))
}

// nearestFloat rounds an x that is not negative to type t, and reports whether it is within the type's range.
func nearestFloat(x float64, t dataType) (bits uint64, inRange bool) {
	switch t {
	case typeDF:
		bits = math.Float64bits(x)
	case typeF:
		bits = uint64(math.Float32bits(float32(x)))
	default:
		// Counted in units of the last place, a value that rounds up carries into the exponent by itself.
		_, exponent := math.Frexp(min(x, math.MaxFloat32))
		unit := max(exponent-11, halfUnit)
		if x != 0 {
			bits = uint64(unit-halfUnit)<<10 + uint64(math.RoundToEven(math.Ldexp(min(x, math.MaxFloat32), -unit)))
		}
	}
	return bits, bits < floatFormatOf(t).infinity() && (bits != 0 || x == 0)
}
