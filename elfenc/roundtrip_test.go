package elfenc_test

import (
	"bytes"
	"testing"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/internal/peer"
)

func FuzzRoundTrip(f *testing.F) {
	for _, path := range peer.Fixtures(f, "*.bin") {
		f.Add(peer.Read(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := elfdec.Decode(data)
		if err != nil {
			return
		}
		again, err := elfenc.Encode(file)
		if err != nil || !bytes.Equal(again, data) {
			t.Fatalf("a decoded file encodes to other bytes (%v)", err)
		}
	})
}
