package elfdec_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/specimen"
)

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	for _, path := range slices.Concat(peer.Fixtures(t, "*.bin"), peer.Fixtures(t, "host/*.so")) {
		data := peer.Read(t, path)
		got, err := elfdec.Decode(data)
		want, wantErr := elf.NewFile(bytes.NewReader(data))
		if err != nil || wantErr != nil || len(got.Sections) != len(want.Sections) || len(got.Segments) != len(want.Progs) {
			t.Fatalf("%s: %v, %v", path, err, wantErr)
		}
		for i, s := range got.Sections {
			header := elf.SectionHeader{
				Name: s.Name, Type: s.Type, Flags: elf.SectionFlag(s.Flags), Addr: s.Addr, Offset: s.Offset, Size: s.Size,
				Link: s.Link, Info: s.Info, Addralign: s.Align, Entsize: s.EntrySize, FileSize: s.Size,
			}
			if header != want.Sections[i].SectionHeader {
				t.Errorf("%s: section %+v, want %+v", path, header, want.Sections[i].SectionHeader)
			}
		}
		for i, s := range got.Segments {
			header := elf.ProgHeader{Type: s.Type, Flags: s.Flags, Off: s.Offset, Vaddr: s.Addr, Paddr: s.PhysicalAddr, Filesz: s.FileSize, Memsz: s.MemorySize, Align: s.Align}
			if header != want.Progs[i].ProgHeader {
				t.Errorf("%s: segment %+v, want %+v", path, header, want.Progs[i].ProgHeader)
			}
		}
		wantSymbols, _ := want.Symbols()
		if table := got.SectionOfType(elf.SHT_SYMTAB); table != nil {
			symbols, err := elfdec.Symbols(got.Class, table, got.StringsOf(table))
			if err != nil || !slices.EqualFunc(symbols[1:], wantSymbols, sameSymbol) {
				t.Errorf("%s: symbols %+v, want %+v (%v)", path, symbols, wantSymbols, err)
			}
		}
	}
}

func sameSymbol(s elfobj.Symbol, want elf.Symbol) bool {
	return want == elf.Symbol{Name: s.Name, Info: elf.ST_INFO(s.Binding, s.Type), Other: s.Other, Section: s.Section, Value: s.Value, Size: s.Size}
}

func TestDamageIsNamed(t *testing.T) {
	sound := peer.Fixture(t, "tiny.pvc.bin")
	table := int(binary.LittleEndian.Uint64(sound[40:]))
	with := func(data []byte, offset int, value uint16) []byte {
		data = slices.Clone(data)
		binary.LittleEndian.PutUint16(data[offset:], value)
		return data
	}
	shared := specimen.ManySections(t, 100)
	for i, start := 1, int(binary.LittleEndian.Uint64(shared[40:])); i < 100; i++ {
		shared = with(with(shared, start+64*i+24, 0), start+64*i+32, uint16(len(shared)))
	}
	for want, test := range map[string]struct {
		data []byte
		kind error
	}{
		"ends inside the header":       {sound[:40], elfdec.ErrNotELF},
		"its class is 3":               {with(sound, 4, 3), elfdec.ErrNotELF},
		"the section table (":          {sound[:len(sound)-1], elfdec.ErrDamaged},
		"are 63 bytes long":            {with(sound, 58, 63), elfdec.ErrDamaged},
		"said to be section 99":        {with(sound, 62, 99), elfdec.ErrDamaged},
		`section 1, ".text.scale"`:     {with(sound, table+64+34, 1), elfdec.ErrDamaged},
		"section 1: its name is at":    {with(sound, table+64, 9999), elfdec.ErrDamaged},
		"the limit is 1048576":         {with(with(sound, 60, 0), table+36, 1), elfdec.ErrDamaged},
		"more than 4 times the file":   {shared, elfdec.ErrDamaged},
		"the table of program headers": {with(with(sound, 54, 56), 56, 999), elfdec.ErrDamaged},
	} {
		if _, err := elfdec.Decode(test.data); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNamesCannotMultiplyTheFile(t *testing.T) {
	names := &elfobj.Section{Data: append(bytes.Repeat([]byte("n"), 1<<19), 0)}
	if _, err := elfdec.Symbols(elf.ELFCLASS64, &elfobj.Section{Data: make([]byte, 24*1000)}, names); !errors.Is(err, elfdec.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
