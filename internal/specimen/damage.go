package specimen

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
)

// Damage returns data cut short, with a few bytes changed, or, for an ELF file, with tables that
// are wrong in a few fields.
func Damage(random *rand.Rand, data []byte) []byte {
	if random.IntN(5) == 0 {
		return data[:random.IntN(len(data))]
	}
	data = slices.Clone(data)
	if file, err := elfdec.Decode(data); err == nil && random.IntN(2) == 0 {
		tables := tablesOf(file, data)
		for range 1 + random.IntN(6) {
			tables[random.IntN(len(tables))].confuse(random)
		}
		return data
	}
	for range 1 + random.IntN(3) {
		changeByte(random, data)
	}
	return data
}

// changeByte favours the two ends of a file, where the headers are, and the values that sizes and
// offsets go wrong with.
func changeByte(random *rand.Rand, data []byte) {
	at := random.IntN(len(data))
	switch random.IntN(4) {
	case 0:
		at %= 256
	case 1:
		at = len(data) - 1 - at%1280
	}
	values := [...]byte{0, 0xff, 0x7f, 0x80, data[at] + 1, data[at] - 1, data[at] ^ 1<<random.IntN(8), byte(random.Uint32())}
	data[at] = values[random.IntN(len(values))]
}

// table is the section headers, symbols or relocations of a file, in place.
type table struct {
	data      []byte
	entrySize int
}

func tablesOf(file *elfobj.File, data []byte) []table {
	sizes := elfobj.SizesOf(file.Class)
	tables := []table{{data[file.SectionsOffset:][:len(file.Sections)*sizes.Section], sizes.Section}}
	for _, s := range file.Sections {
		if size := sizes.Entry(s.Type); size > 0 && len(s.Data) >= size {
			tables = append(tables, table{s.Data, size})
		}
	}
	return tables
}

// confuse gives a field a value that passes a check of its range: another entry's, or a small one.
// Random bytes seldom get that far.
func (t table) confuse(random *rand.Rand) {
	column := 4 * random.IntN(t.entrySize/4)
	field := func() []byte { return t.data[random.IntN(len(t.data)/t.entrySize)*t.entrySize+column:][:4] }
	if random.IntN(2) == 0 {
		copy(field(), field())
	} else {
		binary.LittleEndian.PutUint32(field(), random.Uint32N(12))
	}
}
