package dump

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// facts is the comment at the end of a row: key=value pairs among remarks. Each method states one fact
// if it differs from what would be derived, or, in a row that is being read, sets the value from the
// row or to the derived one.
type facts struct {
	// prefix goes before each key, where one row speaks of several things.
	prefix string

	// When writing: the row so far, and what keeps long byte strings in files.
	out       []byte
	commented bool
	plain     bool
	spill     func(data []byte) (file string)

	// When reading: where the row is, and the facts that nothing has asked for yet.
	source *Source
	file   string
	line   int
	given  []fact
}

type fact struct{ key, value string }

func (f *facts) reading() bool { return f.source != nil }

func (f *facts) fault(format string, args ...any) { f.source.Faultf(f.file, f.line, format, args...) }

// parse takes the facts from a comment, without its "#".
func (f *facts) parse(comment string) {
	var previous string
	for word, rest := nextWord(comment); word != ""; word, rest = nextWord(rest) {
		if word != "=" {
			previous = word
			continue
		}
		word, rest = nextWord(rest)
		value, ok := unquote(word)
		if !ok || word == "" || previous == "" {
			f.fault("%.40q is not key=value; free text goes after another #", previous+"="+word)
			return
		}
		f.given = append(f.given, fact{strings.ToLower(previous), value})
		previous = ""
	}
}

// take removes a fact from those given.
func (f *facts) take(key string) (value string, found bool) {
	for i, given := range f.given {
		if rest, ok := strings.CutPrefix(given.key, f.prefix); ok && rest == key {
			f.given = slices.Delete(f.given, i, i+1)
			return given.value, true
		}
	}
	return "", false
}

// finish reports a fact that the row cannot have.
func (f *facts) finish() {
	if len(f.given) > 0 {
		f.fault("%.40q is repeated, or is no fact of this row; free text goes after another #", f.given[0].key+"=")
	}
}

// begin starts the next word of the comment, and reports whether comments are written.
func (f *facts) begin() bool {
	if f.plain || f.reading() {
		return false
	}
	if !f.commented {
		f.out, f.commented = append(f.out, "  #"...), true
	}
	f.out = append(f.out, ' ')
	return true
}

func (f *facts) remark(name string) {
	if name != "" && f.begin() {
		f.out = appendRemark(f.out, name)
	}
}

func (f *facts) put(key, value string) {
	if f.begin() {
		f.out = append(append(append(f.out, f.prefix...), key...), '=')
		f.out = appendWord(f.out, value)
	}
}

// spelling converts a type of fact to text and back. expected describes the text, for a message.
type spelling[T any] struct {
	format   func(T) string
	parse    func(string) (T, bool)
	expected string
}

// visit is the one place where a fact is written or read. It reports whether the row states the fact.
func visit[T comparable](f *facts, key string, value *T, derived T, s spelling[T]) (stated bool) {
	if !f.reading() {
		if stated = *value != derived; stated && !f.plain {
			f.put(key, s.format(*value))
		}
		return stated
	}
	*value = derived
	text, stated := f.take(key)
	if stated {
		var ok bool
		if *value, ok = s.parse(text); !ok {
			f.fault("%s%s=%.40s: expected %s", f.prefix, key, text, s.expected)
			*value = derived
		}
	}
	return stated
}

const (
	expectedNumber     = "a decimal or 0x number that fits the field"
	expectedFactNumber = expectedNumber + ", with no leading zero; readelf's numbers are hex, and need 0x"
)

// parseFactNumber refuses "000190", which is hex if it was pasted from readelf.
func parseFactNumber[T integer](text string) (T, bool) {
	value, ok := parseNumber[T](text)
	return value, ok && (value == 0 || text[0] != '0' || text[1] == 'x' || text[1] == 'X')
}

func number[T integer](f *facts, key string, value *T, derived T) bool {
	format := func(v T) string { return string(appendNumber(nil, v)) }
	return visit(f, key, value, derived, spelling[T]{format, parseFactNumber[T], expectedFactNumber})
}

func hexNumber[T integer](f *facts, key string, value *T, derived T) {
	visit(f, key, value, derived, spelling[T]{formatHex[T], parseFactNumber[T], expectedFactNumber})
}

func formatHex[T integer](value T) string { return "0x" + strconv.FormatUint(uint64(value), 16) }

// flag is a fact that is "yes" or absent.
func (f *facts) flag(key string, value *bool) {
	visit(f, key, value, false, spelling[bool]{
		func(bool) string { return "yes" },
		func(text string) (bool, bool) {
			yes := strings.EqualFold(text, "yes")
			return yes, yes || strings.EqualFold(text, "no")
		},
		"yes or no",
	})
}

// name is a fact that holds any bytes but NUL, which ends a name.
func (f *facts) name(key string, value *string, derived string) {
	visit(f, key, value, derived, spelling[string]{
		func(text string) string { return text },
		func(text string) (string, bool) { return text, !strings.Contains(text, "\x00") },
		"a name with no NUL",
	})
}

func (f *facts) stamp(value *Stamp) {
	visit(f, "original", value, Stamp{}, spelling[Stamp]{
		func(s Stamp) string { return fmt.Sprintf("%d:%08x", s.Size, s.CRC) },
		func(text string) (Stamp, bool) {
			sizeText, crcText, _ := strings.Cut(text, ":")
			size, sizeOK := parseNumber[int](sizeText)
			crc, crcOK := parseNumber[uint32]("0x" + crcText)
			return Stamp{true, size, crc}, sizeOK && crcOK && size >= 0
		},
		"SIZE:CRC",
	})
}

// bytes is a fact that holds bytes: in hex, or as key-file=NAME if they would swamp the row.
// Nil is absent, and differs from empty.
func (f *facts) bytes(key string, value *[]byte) {
	const longest = 128
	switch {
	case f.reading():
		*value = nil
		if text, stated := f.take(key); stated {
			data, err := hex.DecodeString(text)
			if err != nil {
				f.fault("%s%s=%.40s: expected pairs of hex digits", f.prefix, key, text)
			}
			*value = append([]byte{}, data...)
		} else if file, stated := f.take(key + fileSuffix); stated && f.source.claim(file, f) {
			*value = f.source.read(file, f.file, f.line)
		}
	case *value == nil || f.plain:
	case len(*value) > longest:
		f.put(key+fileSuffix, f.spill(*value))
	default:
		f.put(key, hex.EncodeToString(*value))
	}
}

// fileSuffix ends the key of every fact that names a file of the dump.
const fileSuffix = "-file"

// version states the format's version, and reports whether the row has it.
func (f *facts) version() bool {
	version := Version
	stated := number(f, "gocloc", &version, 0)
	if stated && version != Version {
		f.fault("this dump has format %d, and this gocloc reads format %d; use the gocloc that wrote it, or a later one", version, Version)
		f.given = nil
	}
	return stated
}
