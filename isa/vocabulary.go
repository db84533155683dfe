package isa

import "strconv"

// key is the last eight bytes of a word, so that it is compared with one instruction. No word of a dictionary is
// longer than seven, so a longer one matches none.
type key uint64

func (k key) plus(c byte) key { return k<<8 | key(c) }

func (k key) plusAll(s string) key {
	for i := range len(s) {
		k = k.plus(s[i])
	}
	return k
}

func keyOf(parts ...string) key {
	var k key
	for _, part := range parts {
		k = k.plusAll(part)
	}
	return k
}

// dictionary maps up to about two hundred words to values.
type dictionary[V any] struct {
	keys   [dictionarySize]key
	values [dictionarySize]V
}

const dictionarySize = 512

// scramble spreads a number over the top bits of its result.
func scramble(n uint64) uint64 { return n * 0x9E3779B97F4A7C15 }

// slotIn returns where a key is, or would go.
func slotIn(keys *[dictionarySize]key, k key) uint64 {
	for i := scramble(uint64(k)) >> 55; ; i++ {
		if found := keys[i%dictionarySize]; found == k || found == 0 {
			return i % dictionarySize
		}
	}
}

func (d *dictionary[V]) add(k key, value V) {
	i := slotIn(&d.keys, k)
	d.keys[i], d.values[i] = k, value
}

// find returns the zero value for a word that is not there.
func (d *dictionary[V]) find(k key) *V { return &d.values[slotIn(&d.keys, k)] }

// vocabulary holds the words of a platform's text.
type vocabulary struct {
	mnemonics     dictionary[*opcode]
	registerNames dictionary[namedRegister]
	typeNames     dictionary[dataType]
	regions       dictionary[styledRegion] // what stands between < and >
	executions    dictionary[execution]    // what stands between the parentheses
}

type namedRegister struct {
	number uint8
	exists bool
}

// styledRegion is a region, and the shape in which it was written.
type styledRegion struct {
	region
	style regionStyle
}

type execution struct{ size, log2Size, channel uint8 }

func newVocabulary(m *model) *vocabulary {
	v := new(vocabulary)
	for _, op := range m.opcodes {
		if op != nil {
			v.mnemonics.add(keyOf(op.name), op)
		}
	}
	for i := range registerClasses {
		class := &registerClasses[i]
		if !class.era.includes(m.platform) {
			continue
		}
		if class.count == 0 {
			v.registerNames.add(keyOf(class.name), namedRegister{class.first, true})
		}
		for n := range max(class.count, 1) {
			v.registerNames.add(keyOf(class.name, decimal(uint(n))), namedRegister{class.first + n, true})
		}
	}
	for t := noType + 1; t < typeCount; t++ {
		v.typeNames.add(keyOf(dataTypes[t].name), t)
	}
	for log2 := range uint8(maxLog2Size + 1) {
		size := decimal(1 << log2)
		v.executions.add(keyOf(size), execution{1 << log2, log2, 0})
		for channel := uint8(0); channel < 32; channel += 4 {
			v.executions.add(keyOf(size, "|M", decimal(uint(channel))), execution{1 << log2, log2, channel})
		}
	}
	v.addRegions()
	return v
}

func decimal(n uint) string { return strconv.Itoa(int(n)) }

func (v *vocabulary) addRegions() {
	for h := range uint8(maxHorizontal + 1) {
		horizontal := decimal(strideOf(h))
		v.regions.add(keyOf(horizontal), styledRegion{region{horizontal: h}, lineRegion})
		for w := range uint8(maxWidth + 1) {
			v.regions.add(keyOf(decimal(1<<w), ",", horizontal), styledRegion{region{perChannel, w, h}, fullRegion})
		}
		for code := range uint8(maxVertical + 1) {
			vertical := decimal(strideOf(code))
			v.regions.add(keyOf(vertical, ";", horizontal), styledRegion{region{code, 0, h}, pairRegion})
			for w := range uint8(maxWidth + 1) {
				v.regions.add(keyOf(vertical, ";", decimal(1<<w), ",", horizontal), styledRegion{region{code, w, h}, fullRegion})
			}
		}
	}
}
