package elfenc_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"testing"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/specimen"
)

func FuzzRoundTrip(f *testing.F) {
	for _, path := range peer.Fixtures(f, "*.bin") {
		f.Add(peer.Read(f, path))
	}
	f.Add(specimen.NGEN(f))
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

func TestValueThatDoesNotFitIsAnError(t *testing.T) {
	file := elfobj.New(elf.ELFCLASS32, elf.ET_REL, elf.EM_INTEL205)
	table := &file.Sections[file.Add(elfobj.Section{Name: ".rela", Type: elf.SHT_RELA, Addr: 1 << 32})]
	_, encodeErr := elfenc.Encode(file)
	for i, err := range []error{
		encodeErr,
		elfenc.SetSymbols(file, table, []elfobj.Symbol{{Value: 1 << 32}}),
		elfenc.SetSymbols(file, table, []elfobj.Symbol{{Section: 1 << 16}}),
		elfenc.SetRelocations(file.Class, table, []elfobj.Relocation{{Symbol: 1 << 24}}),
		elfenc.SetRelocations(file.Class, table, []elfobj.Relocation{{Addend: 1 << 31}}),
	} {
		if !errors.Is(err, elfenc.ErrRange) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestSegmentsFollowTheirSections(t *testing.T) {
	for _, class := range []elf.Class{elf.ELFCLASS32, elf.ELFCLASS64} {
		file := elfobj.New(class, elf.ET_EXEC, elf.EM_INTEL205)
		file.Add(elfobj.Section{Name: ".first", Type: elf.SHT_PROGBITS, Data: []byte("odd")})
		index := file.Add(elfobj.Section{Name: ".second", Type: elf.SHT_PROGBITS, Align: 64, Data: []byte("code")})
		file.Segments = []elfobj.Segment{{Type: elf.PT_LOAD, Flags: elf.PF_X, Addr: 0x1000, Section: index}}
		data, err := elfenc.Encode(file)
		if err != nil {
			t.Fatal(err)
		}
		read, err := elf.NewFile(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		offset := read.Section(".second").Offset
		want := elf.ProgHeader{Type: elf.PT_LOAD, Flags: elf.PF_X, Off: offset, Vaddr: 0x1000, Filesz: 4, Memsz: 4}
		if read.Progs[0].ProgHeader != want || offset%64 != 0 || string(data[offset:][:4]) != "code" {
			t.Errorf("%v: the segment is %+v, want %+v", class, read.Progs[0].ProgHeader, want)
		}
	}
}
