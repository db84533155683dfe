package debugelf_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

func open(tb testing.TB, data []byte) *zebin.File {
	tb.Helper()
	f, err := zebin.Open(data)
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// driversFile returns the debug ELF file that the OpenCL driver makes, or nil if it does not load the
// zebin as it is.
func driversFile(t *testing.T, f *zebin.File, data []byte) []byte {
	out := filepath.Join(t.TempDir(), "debug.elf")
	cmd := exec.CommandContext(t.Context(), peer.Tool(t, "driver-load"), f.Target.Config.String(), peer.TempFile(t, "in.bin", data))
	cmd.Env = append(os.Environ(), "DEBUG_ELF="+out)
	if answer, _ := cmd.Output(); !bytes.HasPrefix(answer, []byte("native")) {
		return nil
	}
	return peer.Read(t, out)
}

func TestMatchesDriver(t *testing.T) {
	paths := slices.Concat(peer.Fixtures(t, "*.bin"), peer.Fixtures(t, "host/libdebug.so"), peer.Fixtures(t, "host/app-bmg"))
	if peer.Full() {
		paths = slices.Concat(paths, peer.Corpus(t, "*.bin"))
	}
	compared := 0
	for _, path := range paths {
		for image, err := range input.Images(peer.Read(t, path)) {
			if err != nil {
				t.Fatal(err)
			}
			f := open(t, image.Data)
			want := driversFile(t, f, image.Data)
			if want == nil {
				continue
			}
			var segments []debugelf.Segment
			for _, s := range open(t, want).Sections {
				if s.Addr != 0 {
					segments = append(segments, debugelf.Segment{Section: s.Name, Address: s.Addr})
				}
			}
			got, err := debugelf.Encode(f, segments)
			if err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s %s: the file differs from the driver's (%v)", filepath.Base(path), image.Place, err)
			}
			compared++
		}
	}
	if t.Logf("compared %d files", compared); compared < 15 {
		t.Error("the driver loaded too few")
	}
}

func TestDefaultLayout(t *testing.T) {
	for _, path := range peer.Fixtures(t, "*.bin") {
		original := peer.Read(t, path)
		input := slices.Clone(original)
		f := open(t, input)
		first := f.Kernels()[0].Name
		data, err := debugelf.Encode(f, []debugelf.Segment{{Section: first, Address: 0x20000}})
		if err != nil || !bytes.Equal(input, original) {
			t.Fatalf("%s: error %v, or the input changed", path, err)
		}
		linked, err := elf.NewFile(bytes.NewReader(data))
		if err != nil || linked.Type != elf.ET_EXEC || linked.Section(".text."+first).Addr != 0x20000 {
			t.Fatalf("%s: %v", path, err)
		}
		end := uint64(1)
		for _, p := range linked.Progs {
			if p.Vaddr < end || p.Memsz < p.Filesz {
				t.Errorf("%s: segment %+v starts before %#x, or is too small", path, p.ProgHeader, end)
			}
			end = p.Vaddr + p.Memsz
		}
		symbols, err := linked.Symbols()
		for _, s := range symbols {
			if elf.ST_TYPE(s.Info) != elf.STT_FUNC {
				continue
			}
			if home := linked.Sections[s.Section]; s.Value < home.Addr || s.Value+s.Size > home.Addr+home.Size {
				t.Errorf("%s: %s lies outside its section", path, s.Name)
			}
		}
		if _, again := debugelf.Encode(open(t, data), nil); err != nil || !errors.Is(again, debugelf.ErrAbsolute) {
			t.Errorf("%s: %v; linked again: %v", path, err, again)
		}
	}
}

func TestBadSegments(t *testing.T) {
	for _, test := range []struct{ file, segments, want string }{
		{"globals.pvc.bin", "count", "not SECTION=ADDRESS"},
		{"globals.pvc.bin", "count=fffe0000", "write hex with 0x"},
		{"globals.pvc.bin", "count=1:x", "no 64-bit number"},
		{"globals.pvc.bin", ".bss.global=0x10000", "no kernel or segment"},
		{"globals.pvc.bin", "count=0x10000 .text.count=0x20000", "given twice"},
		{"globals.pvc.bin", "count=0x10000 report=0x10040", "overlaps"},
		{"globals.pvc.bin", "count=0x10000:16", "more than the size given"},
		{"globals.pvc.bin", "count=0xffffffffffffff00", "passes the highest address"},
		{"elf32.tgllp.bin", "scale=0x100000000", "passes the highest address"},
	} {
		var segments []debugelf.Segment
		var err error
		for text := range strings.FieldsSeq(test.segments) {
			segment, parseErr := debugelf.ParseSegment(text)
			segments, err = append(segments, segment), errors.Join(err, parseErr)
		}
		if err == nil {
			_, err = debugelf.Encode(open(t, peer.Fixture(t, test.file)), segments)
		}
		if !errors.Is(err, debugelf.ErrSegment) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.segments, err, test.want)
		}
	}
}

// FuzzEncode checks that whatever is linked decodes again, with the same sections.
func FuzzEncode(f *testing.F) {
	f.Add(peer.Fixture(f, "debug.pvc.bin"), uint64(0x8000fffe0000))
	f.Add(peer.Fixture(f, "elf32.tgllp.bin"), uint64(0))
	f.Fuzz(func(t *testing.T, data []byte, address uint64) {
		file, err := zebin.Open(data)
		if err != nil || len(file.Kernels()) == 0 {
			return
		}
		encoded, err := debugelf.Encode(file, []debugelf.Segment{{Section: file.Kernels()[0].Name, Address: address}})
		if err != nil {
			return
		}
		linked, err := elfdec.Decode(encoded)
		if err != nil || len(linked.Sections) != len(file.Sections) {
			t.Fatalf("the result does not decode to as many sections: %v", err)
		}
		for i, s := range linked.Sections[1:] {
			if was := file.Sections[i+1]; s.Type != was.Type || len(s.Data) < len(was.Data) {
				t.Errorf("section %d, %q, changed its type or shrank", i+1, was.Name)
			}
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	data := peer.Fixture(b, "debug.pvc.bin")
	f := open(b, data)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := debugelf.Encode(f, nil); err != nil {
			b.Fatal(err)
		}
	}
}
