package inspect_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/peer"
)

func TestExtractMembers(t *testing.T) {
	zebin, spirv := peer.Fixture(t, "tiny.pvc.bin"), peer.Fixture(t, "tiny.spv")
	wrapped := must(fatbin.IR{Module: spirv}.Wrap())
	specialised := must(fatbin.IR{Module: spirv, ConstantIDs: make([]byte, 4), ConstantValues: make([]byte, 8)}.Wrap())
	got, err := extract(fat(
		fatbin.Entry{Name: "64.pvc", Data: zebin}, fatbin.Entry{Name: "64.PVC", Data: zebin}, fatbin.Entry{Name: "..\\\x1b", Data: []byte("junk")},
		fatbin.Entry{Name: "generic_ir", Data: wrapped}, fatbin.Entry{Name: "generic_ir", Data: specialised},
	), inspect.Options{})
	want := map[string][]byte{
		"0001-64.pvc.pvc.zebin": zebin, "0002-64.pvc.pvc.zebin": zebin, "0003-..__.bin": []byte("junk"),
		"0004-generic_ir.elf": wrapped, "0004-generic_ir.spv": spirv, "0005-generic_ir.unknown.zebin": specialised, "0005-generic_ir.spv": spirv,
	}
	if err != nil || !maps.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("got %q, %v", slices.Sorted(maps.Keys(got)), err)
	}
}

// TestExtractKeepsDamagedImages checks that an image can be taken out in order to study its damage.
func TestExtractKeepsDamagedImages(t *testing.T) {
	cut := peer.Fixture(t, "tiny.pvc.bin")[:2000]
	archive := fat(fatbin.Entry{Name: "64.pvc", Data: cut})
	for want, data := range map[*[]byte][]byte{&cut: archive, &archive: host(archive)} {
		warnings := 0
		files, err := extract(data, inspect.Options{Warn: func(string) { warnings++ }})
		if got := slices.Collect(maps.Values(files)); err != nil || warnings != 1 || len(got) != 1 || !bytes.Equal(got[0], *want) {
			t.Errorf("got %d files, %d warnings and %v", len(files), warnings, err)
		}
	}
	if _, err := extract(archive[:1000], inspect.Options{}); err == nil {
		t.Error("a cut archive is no error")
	}
}

func TestExtractPicksAsTheDriver(t *testing.T) {
	for name, archive := range must(extract(peer.Fixture(t, "host/libmulti-zstd.so"), inspect.Options{})) {
		if !strings.HasPrefix(name, "0001") {
			continue
		}
		path := peer.TempFile(t, name, archive)
		for _, device := range []string{"pvc", "pvc-sdv", "bmg-g31", "lnl", "acm-g11", "ptl"} {
			loading := peer.Load(t, device, path)
			files, err := extract(archive, inspect.Options{Devices: devices(device)})
			got := slices.Collect(maps.Keys(files))
			if loading.Outcome == "native" && (len(got) != 1 || !strings.Contains(got[0], "-"+loading.Member+".")) ||
				loading.Outcome != "native" && !errors.Is(err, inspect.ErrNoDevice) {
				t.Errorf("%s: got %q, %v; the driver says %s", device, got, err, loading.Line)
			}
		}
	}
}
