package specimen

import (
	"math/rand/v2"
	"slices"
)

// Damage returns data cut short, or with a few bytes changed. It favours the two ends of a file, where
// the headers are, and the values that sizes and offsets go wrong with.
func Damage(random *rand.Rand, data []byte) []byte {
	if random.IntN(5) == 0 {
		return data[:random.IntN(len(data))]
	}
	data = slices.Clone(data)
	for range 1 + random.IntN(3) {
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
	return data
}
