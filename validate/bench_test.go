package validate_test

import (
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/validate"
)

func BenchmarkCheck(b *testing.B) {
	for _, bench := range []struct {
		name    string
		data    func(testing.TB) []byte
		devices []device.Device
	}{
		{"tiny", func(tb testing.TB) []byte { return peer.Fixture(tb, "tiny.pvc.bin") }, nil},
		{"fat", func(tb testing.TB) []byte { return peer.Fixture(tb, "tiny-ir.fat.ar") }, nil},
		{"fat on all devices", func(tb testing.TB) []byte { return peer.Fixture(tb, "tiny-ir.fat.ar") }, device.Current()},
		{"many", func(tb testing.TB) []byte { return peer.Read(tb, peer.Corpus(tb, "many.pvc.bin")[0]) }, nil},
		{"many on all devices", func(tb testing.TB) []byte { return peer.Read(tb, peer.Corpus(tb, "many.pvc.bin")[0]) }, device.Current()},
		{"2000 kernels", func(tb testing.TB) []byte { return manyKernels(tb, 2000) }, nil},
		{"20000 kernels", func(tb testing.TB) []byte { return manyKernels(tb, 20000) }, nil},
	} {
		b.Run(bench.name, func(b *testing.B) {
			data := bench.data(b)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				validate.Check(data, validate.Options{Devices: bench.devices})
			}
		})
	}
}
