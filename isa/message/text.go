package message

import (
	"math/bits"
	"strconv"
)

// text is a buffer whose appending methods chain.
type text []byte

func (t text) add(s string) text { return append(t, s...) }

func (t text) addIf(condition bool, s string) text {
	if condition {
		return append(t, s...)
	}
	return t
}

func (t text) decimal(n int) text {
	if uint(n) < 10 {
		return append(t, '0'+byte(n))
	}
	return strconv.AppendInt(t, int64(n), 10)
}

// hex appends n as "0x1F" or "-0x1F"; strconv has only the lower case.
func (t text) hex(n int) text {
	magnitude := uint(max(n, -n))
	t = t.addIf(n < 0, "-").add("0x")
	for shift := (bits.Len(magnitude|1) - 1) &^ 3; shift >= 0; shift -= 4 {
		t = append(t, "0123456789ABCDEF"[magnitude>>shift&0xF])
	}
	return t
}

// displacement appends n with its sign, or nothing for zero.
func (t text) displacement(n int) text {
	if n == 0 {
		return t
	}
	return t.addIf(n > 0, "+").hex(n)
}

// pair appends the offsets of a two-dimensional block, or nothing if both are zero.
func (t text) pair(x, y int) text {
	if x == 0 && y == 0 {
		return t
	}
	return t.add("+(").hex(x).add(",").hex(y).add(")")
}
