package input_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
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

// listing returns an executable whose image table lists the images at the given sizes.
func listing(images [][]byte, sizes ...int) []byte {
	const address = 0x10000
	var content, table []byte
	for i, image := range images {
		table = binary.LittleEndian.AppendUint64(table, uint64(address+len(content)))
		table = binary.LittleEndian.AppendUint64(table, uint64(sizes[i]))
		content = append(content, image...)
	}
	f := elfobj.New(elf.ELFCLASS64, elf.ET_EXEC, elf.EM_X86_64)
	f.Add(elfobj.Section{Name: "__CLANG_OFFLOAD_BUNDLE__sycl-spir64_gen", Type: elf.SHT_PROGBITS, Addr: address, Data: content})
	f.Add(elfobj.Section{Name: ".tgtimg", Type: elf.SHT_PROGBITS, Addr: 0x100, Data: table})
	return encode(f)
}

func archive(tb testing.TB, entries ...fatbin.Entry) []byte {
	tb.Helper()
	data, err := (&fatbin.Recipe{Entries: entries}).Bytes()
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func compress(data []byte) []byte { return zstd.EncodeTo(nil, data) }

// zeros returns a zstd frame that holds a zebin and then that many MiB of zeros, with no stated size.
func zeros(zebin []byte, mebibytes int) []byte {
	const raw, runLength, last, blockSize = 0, 1, 1, 128 << 10
	block := func(blockType, size, flags int) []byte {
		return binary.LittleEndian.AppendUint32(nil, uint32(size<<3|blockType<<1|flags))[:3]
	}
	run := append(block(runLength, blockSize, 0), 0)
	return slices.Concat([]byte("\x28\xb5\x2f\xfd\x00\x38"), block(raw, len(zebin), 0), zebin, bytes.Repeat(run, 8*mebibytes), block(raw, 0, last))
}
