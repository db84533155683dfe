package input_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/peer"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func wantImages(t *testing.T, name string, data []byte, want ...[]byte) {
	t.Helper()
	images, errs := collect(data)
	if errs != nil || !slices.EqualFunc(images, want, func(image input.Image, want []byte) bool { return bytes.Equal(image.Data, want) }) {
		var sizes []int
		for _, image := range images {
			sizes = append(sizes, len(image.Data))
		}
		t.Errorf("%s: images of %v bytes and errors %v, want %d images", name, sizes, errs, len(want))
	}
}

// TestPlainData embeds every kind of image at every alignment, among noise and back to back.
func TestPlainData(t *testing.T) {
	wrapped, err := fatbin.IR{Module: peer.Fixture(t, "tiny.spv")}.Wrap()
	if err != nil {
		t.Fatal(err)
	}
	bitcode, _ := collect(peer.Fixture(t, "host/vadd.o"))
	kinds := [][]byte{wrapped, bitcode[0].Data}
	for _, name := range []string{"tiny.pvc.bin", "elf32.tgllp.bin", "tiny.fat.ar", "tiny-ir.fat.ar", "tiny.spv"} {
		kinds = append(kinds, peer.Fixture(t, name))
	}
	for _, a := range kinds {
		name := input.KindOf(a).String()
		for gap := range 13 {
			wantImages(t, name+" in noise", host(slices.Concat(noise(1, gap), a, noise(byte(gap), 100))), a)
			wantImages(t, name+" compressed", host(slices.Concat(noise(1, gap), compress(a), noise(2, gap))), a)
		}
		for _, b := range kinds {
			wantImages(t, name+" before a "+input.KindOf(b).String(), host(slices.Concat(a, b)), a, b)
		}
	}
}

func TestOtherData(t *testing.T) {
	magics := "\x7fELF\x02\x01\x01 !<arch>\n \x03\x02\x23\x07 BC\xc0\xde \x28\xb5\x2f\xfd"
	data := host(noise(3, 1<<20), append([]byte(magics), make([]byte, 200)...), compress(bytes.Repeat([]byte("text"), 1<<18)), host([]byte("inner")))
	if images, errs := collect(data); images != nil || len(errs) != 1 || !errors.Is(errs[0], input.ErrNoImage) {
		t.Errorf("got %d images and errors %v", len(images), errs)
	}
}

func TestOpenMPContainer(t *testing.T) {
	image := peer.Fixture(t, "tiny.pvc.bin")
	f := elfobj.New(elf.ELFCLASS64, elf.ET_DYN, elf.EM_INTEL205)
	f.Add(elfobj.Section{Name: ".note.inteloneompoffload", Type: elf.SHT_NOTE})
	f.Add(elfobj.Section{Name: "__openmp_offload_spirv_0", Type: elf.SHT_PROGBITS, Data: image})
	wantImages(t, "OpenMP", host(encode(f)), image)
}

func TestListedSizes(t *testing.T) {
	zebin := peer.Fixture(t, "tiny.pvc.bin")
	withTrailer, patchTokens := append(slices.Clone(zebin), "signature"...), []byte("CTNI and more")
	wantImages(t, "listed", listing([][]byte{withTrailer, patchTokens, zebin}, len(withTrailer), len(patchTokens), len(zebin)), withTrailer, patchTokens, zebin)
}

// TestDamage checks that no image goes missing in silence, and that the sound ones still come.
func TestDamage(t *testing.T) {
	zebin := peer.Fixture(t, "tiny.pvc.bin")
	spoilt := compress(zebin)
	copy(spoilt[len(spoilt)/2:], noise(4, 64))
	library := peer.Fixture(t, "host/libmulti.so")
	for name, test := range map[string]struct {
		data   []byte
		images int
	}{
		"a cut zebin":             {host(zebin[:1000], zebin), 1},
		"an overwritten magic":    {listing([][]byte{append([]byte("junk"), zebin[4:]...), zebin}, len(zebin), len(zebin)), 1},
		"a size past the end":     {listing([][]byte{zebin, zebin}, len(zebin), 1<<30), 2},
		"a spoilt frame":          {listing([][]byte{spoilt, zebin}, len(zebin), len(zebin)), 1},
		"a cut frame":             {listing([][]byte{zebin, spoilt[:100]}, len(zebin), len(zebin)), 1},
		"a frame with no image":   {listing([][]byte{zebin, compress([]byte("junk"))}, len(zebin), 4), 1},
		"a cut library":           {library[:len(library)-100], 4},
		"a cut DLL":               {peer.Fixture(t, "host/wrapped.dll")[:28000], 1},
		"a cut object in archive": {archive(t, fatbin.Entry{Name: "a.o", Data: library[:1000]}, fatbin.Entry{Name: "b.o", Data: library}), 4},
	} {
		images, errs := collect(test.data)
		if len(images) != test.images || len(errs) != 1 || !errors.Is(errs[0], input.ErrDamaged) {
			t.Errorf("%s: got %d images and errors %v", name, len(images), errs)
		}
	}
}

func TestLimits(t *testing.T) {
	zebin := peer.Fixture(t, "tiny.pvc.bin")
	nested := func(depth int, wrap func([]byte) []byte) []byte {
		data := zebin
		for range depth {
			data = wrap(data)
		}
		return host(data)
	}
	inHost := func(data []byte) []byte { return host(data) }
	wantImages(t, "at the limit", nested(input.MaxNesting, inHost), zebin)

	// Each start of SPIR-V is an operand of the one before, and no module has a memory model.
	falseStart := "\x03\x02\x23\x07\x00\x00\x01\x00" + strings.Repeat("\x00", 12) + "\x11\x00\x02\x00\x06\x00\x00\x00" + "\x05\x00\x06\x00"
	tests := map[string][]byte{
		"nested more":  nested(input.MaxNesting+1, inHost),
		"nested":       nested(input.MaxNesting+2, compress),
		"false starts": host(bytes.Repeat([]byte(falseStart), 1<<15)),
		"1024 MiB":     host(slices.Concat([]byte("\x28\xb5\x2f\xfd\x80\x38\x01\x00\x00\x40"), zeros(zebin, 1025)[6:])),
	}
	if peer.Full() { // these decompress a gigabyte before they are refused
		tests["256 times"], tests["decompresses to more"] = host(bytes.Repeat(zeros(zebin, 64), 40)), host(zeros(zebin, 1025))
	}
	for want, data := range tests {
		var errs []error
		for _, err := range input.Images(data) {
			if err != nil {
				errs = append(errs, err)
			}
		}
		if len(errs) != 1 || !errors.Is(errs[0], input.ErrLimit) || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("%s: got %v", want, errs)
		}
	}
}

func TestKindOfArchives(t *testing.T) {
	object, zebin := peer.Fixture(t, "host/vadd.o"), peer.Fixture(t, "tiny.pvc.bin")
	for _, test := range []struct {
		entries []fatbin.Entry
		want    input.Kind
	}{
		{nil, input.FatBinary},
		{[]fatbin.Entry{{Name: "a.o", Data: object}, {Name: "notes", Data: []byte("text")}}, input.Host},
		{[]fatbin.Entry{{Name: "64.o", Data: object}}, input.Host},
		{[]fatbin.Entry{{Name: "64.pvc", Data: object}}, input.FatBinary},
		{[]fatbin.Entry{{Name: "a.o", Data: object}, {Name: "12.60.7", Data: zebin}}, input.FatBinary},
	} {
		if got := input.KindOf(archive(t, test.entries...)); got != test.want {
			t.Errorf("%d members: got a %s, want a %s", len(test.entries), got, test.want)
		}
	}
}

func checkPlaces(t *testing.T, images []input.Image) {
	t.Helper()
	seen := map[string]bool{}
	for _, image := range images {
		place := strings.ToLower(image.Place)
		if seen[place] || len(place) > 100 || strings.Trim(place, "abcdefghijklmnopqrstuvwxyz0123456789._+-") != "" || place != "" && !filepath.IsLocal(place) {
			t.Errorf("%q is no safe, unique name", image.Place)
		}
		seen[place] = true
	}
}

func TestPlaces(t *testing.T) {
	var entries []fatbin.Entry
	for _, name := range []string{"a.o", "A.o", "..\\..\\x\x1b[2J.o", strings.Repeat("é", 300)} {
		entries = append(entries, fatbin.Entry{Name: name, Data: peer.Fixture(t, "host/vadd.o")})
	}
	images, errs := collect(archive(t, entries...))
	if checkPlaces(t, images); len(images) != len(entries) || errs != nil {
		t.Errorf("got %d images and errors %v", len(images), errs)
	}
}

// FuzzImages checks that images are what they claim, where they claim, in order and apart.
func FuzzImages(f *testing.F) {
	zebin, spirv := peer.Fixture(f, "elf32.tgllp.bin"), peer.Fixture(f, "tiny.spv")
	f.Add(host(zebin, compress(spirv)))
	f.Add(listing([][]byte{compress(zebin), spirv}, len(zebin), len(spirv)))
	f.Add(archive(f, fatbin.Entry{Name: "a.o", Data: host(archive(f, fatbin.Entry{Name: "64.pvc", Data: spirv}))}))
	for _, name := range []string{"vadd.syclbin", "libmixed-lld.so", "wrapped.dll", "libstatic.a"} {
		f.Add(peer.Fixture(f, "host/"+name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		images, errs := collect(data)
		if len(images)+len(errs) == 0 {
			t.Fatal("neither an image nor an error")
		}
		checkPlaces(t, images)
		next := 0
		for _, image := range images {
			if image.Kind == input.Unknown || image.Kind == input.Host || image.Kind != input.KindOf(image.Data) {
				t.Errorf("%s is said to be a %s", image.Place, image.Kind)
			}
			if image.Offset < next || !image.Compressed && !bytes.HasPrefix(data[image.Offset:], image.Data) {
				t.Errorf("%s is not at its offset, or overlaps the image before", image.Place)
			}
			if next = image.Offset; !image.Compressed {
				next += len(image.Data)
			}
		}
		for image, err := range input.Images(data) {
			if err == nil && image.Kind == input.Unknown {
				t.Error("an image has no kind")
			}
			break // yielding again would panic
		}
	})
}

func BenchmarkImages(b *testing.B) {
	for name, data := range map[string][]byte{
		"noise": host(noise(5, 32<<20)), "plain": peer.Fixture(b, "host/libmulti.so"), "zstd": peer.Fixture(b, "host/libmulti-zstd.so"),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				collect(data)
			}
		})
	}
}
