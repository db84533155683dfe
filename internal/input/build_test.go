package input_test

import (
	"debug/elf"

	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
)

// host returns an x86-64 object with a section of read-only data for each argument.
func host(contents ...[]byte) []byte {
	f := elfobj.New(elf.ELFCLASS64, elf.ET_REL, elf.EM_X86_64)
	for _, content := range contents {
		f.Add(elfobj.Section{Name: ".rodata", Type: elf.SHT_PROGBITS, Data: content})
	}
	return encode(f)
}

func encode(f *elfobj.File) []byte {
	data, err := elfenc.Encode(f)
	if err != nil {
		panic(err)
	}
	return data
}
