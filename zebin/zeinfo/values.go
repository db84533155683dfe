package zeinfo

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// The methods of this file read the value of the current line. If it is bad they report it, and
// return the zero value.

func (d *decoder) key() string   { return d.str(d.line.key) }
func (d *decoder) value() string { return d.str(d.line.value) }

func (d *decoder) badValue(want string) {
	d.damage++
	if d.line.value.kind == absent {
		d.add(Error, Malformed, valuePhase, d.line.number, "%s has no value; it takes %s", d.key(), want)
		return
	}
	d.add(Error, Malformed, valuePhase, d.line.number, "%s is %s; it takes %s", d.key(), clip(d.value()), want)
}

// integer reads a decimal or hexadecimal number. A leading zero does not make it octal.
func (s *scanner) integer(t token) (n int64, ok bool) {
	if t.kind != number {
		return 0, false
	}
	text := s.str(t)
	if isHex(text) {
		n, err := strconv.ParseInt(text[2:], 16, 64)
		return n, err == nil
	}
	decimal, err := strconv.Atoi(text)
	return int64(decimal), err == nil
}

func (d *decoder) int() int32 {
	n, ok := d.integer(d.line.value)
	if !ok || n != int64(int32(n)) {
		d.badValue("a 32-bit integer")
		return 0
	}
	return int32(n)
}

func (d *decoder) byte() uint8 {
	n, ok := d.integer(d.line.value)
	if !ok || n < 0 || n > math.MaxUint8 {
		d.badValue("an integer from 0 to 255")
		return 0
	}
	return uint8(n)
}

// size reads a number of bytes.
func (d *decoder) size() int32 {
	n := d.int()
	if n < 0 {
		d.flaw(d.line.number, "%s is %d, which the driver takes for %d bytes", d.key(), n, uint32(n))
	}
	return n
}

func (d *decoder) simdSize() int32 {
	d.simdLine = d.line.number
	return d.int()
}

func (d *decoder) bool() bool {
	switch strings.ToLower(d.value()) {
	case "true", "yes", "y", "on":
		return true
	case "false", "no", "n", "off":
		return false
	}
	d.badValue("true or false")
	return false
}

// unquoted returns any value, without its quotes. Like the driver, it undoes no escapes.
func (s *scanner) unquoted() string {
	text := s.str(s.line.value)
	if s.line.value.kind == quoted {
		return text[1 : len(text)-1]
	}
	return text
}

// string is unquoted for the keys that take no number.
func (d *decoder) string() string {
	switch kind := d.line.value.kind; {
	case kind == word || kind == quoted:
		return d.unquoted()
	case kind == absent && d.lenient:
		d.damage++
		d.add(Warning, OpenCLCrash, valuePhase, d.line.number, "%s has no value%s", d.key(), crashesOpenCL)
	default:
		d.badValue("a string")
	}
	return ""
}

// verbatim is string for the keys whose quotes the driver takes for part of the value.
func (d *decoder) verbatim() string {
	if d.line.value.kind != quoted {
		return d.string()
	}
	d.warn(d.line.number, "the driver takes the quotes for part of %s", d.key())
	return d.value()
}

func (d *decoder) nonEmpty() string {
	text := d.unquoted()
	if text == "" {
		d.badValue("some text")
	}
	return text
}

func (d *decoder) strings() (list []string) {
	for depth := d.enter(); d.within(depth); {
		list = append(list, d.unquoted())
		d.tally(&d.entries, MaxEntries, "list entries")
	}
	return list
}

// enum returns the index of the value among names, whose first is "".
func (d *decoder) enum(names []string) uint8 {
	i := slices.Index(names, d.value())
	if i <= 0 {
		d.badValue("one of " + strings.Join(names[1:], ", "))
		return 0
	}
	return uint8(i)
}

func (d *decoder) oneOf(names []string) string {
	i := slices.Index(names, d.value())
	if i < 0 {
		d.badValue("one of " + strings.Join(names, ", "))
		return ""
	}
	return names[i]
}

func (d *decoder) argType() ArgType {
	name := d.value()
	for t := 1; t < len(argTypes); t++ {
		if argTypes[t].name == name {
			return ArgType(t)
		}
	}
	d.badValue("an argument type that the driver knows")
	return 0
}

func (d *decoder) triple() (triple [3]int32) {
	key, line := d.key(), d.line.number
	count, sound := 0, true
	for depth := d.enter(); d.within(depth); count++ {
		n, ok := d.integer(d.line.value)
		sound = sound && ok && n == int64(int32(n)) && (!d.line.item || d.line.key.kind == absent)
		triple[count%len(triple)] = int32(n)
	}
	if !sound || count != len(triple) {
		d.damage++
		d.add(Error, Malformed, valuePhase, line, "%s takes a list of three 32-bit integers", key)
		return [3]int32{}
	}
	return triple
}

// walkOrder reads an order of the three dimensions. Compilers write all zeros for "any".
func (d *decoder) walkOrder() [3]int32 {
	key, line := d.key(), d.line.number
	order := d.triple()
	sorted := order
	slices.Sort(sorted[:])
	if sorted != [3]int32{0, 1, 2} && sorted != [3]int32{} {
		d.flaw(line, "%s is %v, which is no order of the dimensions 0, 1 and 2", key, order)
	}
	return order
}
