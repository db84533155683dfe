package input

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/zebin"
)

// The functions here take bytes that start with a format's magic and go on past the end of the file
// of that format. They return its size, or 0 if there is no such file.

func (w *walker) measureELF(data []byte) (int, error) {
	header, err := elfdec.Header(data)
	if err != nil {
		return 0, nil //nolint:nilerr // the magic was chance
	}
	sizes := elfobj.SizesOf(header.Class)
	entrySize := int(binary.LittleEndian.Uint16(data[sizes.Header-6:]))
	count := uint64(binary.LittleEndian.Uint16(data[sizes.Header-4:]))
	if header.Encoding != elf.ELFDATA2LSB || int(header.HeaderSize) != sizes.Header || entrySize != sizes.Section || header.SectionsOffset == 0 {
		return 0, nil
	}
	table := data[min(header.SectionsOffset, uint64(len(data))):]
	if count == 0 && len(table) >= entrySize {
		_, count = sectionExtent(table, sizes)
	}
	isZebin := header.Machine == zebin.Machine
	if count == 0 || count > uint64(len(table)/entrySize) {
		if isZebin {
			return 0, errors.New("a zebin is cut short before its section table")
		}
		return 0, nil
	}
	w.steps -= int64(count)
	tableEnd := header.SectionsOffset + count*uint64(entrySize)
	end := max(tableEnd, uint64(sizes.Header))
	for entry := range slices.Chunk(table[entrySize:count*uint64(entrySize)], entrySize) {
		offset, size := sectionExtent(entry, sizes)
		switch {
		case size == 0 || elf.SectionType(binary.LittleEndian.Uint32(entry[4:])) == elf.SHT_NOBITS:
		case offset <= uint64(len(data)) && size <= uint64(len(data))-offset:
			end = max(end, offset+size)
		case !isZebin: // whoever reads a zebin will name its fault
			return 0, nil
		}
	}
	// Intel's runtime, which puts the table first, pads its files to eight bytes.
	const padding = 8
	isRuntimes := header.Type >= firstOpenCLType && end > tableEnd
	if padded := elfobj.AlignUp(end, padding); isRuntimes && padded <= uint64(len(data)) && isZero(data[end:padded]) {
		end = padded
	}
	return int(end), nil
}

func isZero(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }

// sectionExtent reads the offset and size in a section's header.
func sectionExtent(entry []byte, sizes elfobj.Sizes) (offset, size uint64) {
	fields := entry[8+2*sizes.Word:]
	return word(fields, sizes.Word), word(fields[sizes.Word:], sizes.Word)
}

func word(data []byte, size int) uint64 {
	if size == 4 {
		return uint64(binary.LittleEndian.Uint32(data))
	}
	return binary.LittleEndian.Uint64(data)
}

// measureArchive follows headers for as long as there are any, since an archive has no end mark.
func (w *walker) measureArchive(data []byte) int {
	const headerSize, sizeStart, sizeEnd = 60, 48, 58
	if !hasMagic(data, archiveMagic) {
		return 0
	}
	end := len(archiveMagic)
	for len(data)-end >= headerSize && hasMagic(data[end+sizeEnd:], "`\n") {
		size, err := strconv.ParseUint(string(bytes.TrimRight(data[end+sizeStart:end+sizeEnd], " \x00")), 10, 63)
		if err != nil {
			break
		}
		if size > uint64(len(data)-end-headerSize) {
			return len(data) // whoever reads it will name the member that is cut short
		}
		w.steps--
		end += headerSize + int(size)
		if size%2 == 1 && end < len(data) && (data[end] == 0 || data[end] == '\n') {
			end++
		}
	}
	if end == len(archiveMagic) {
		return 0
	}
	return end
}

// measureSPIRV follows instructions until one cannot belong to the module, which has no end mark.
func (w *walker) measureSPIRV(data []byte) int {
	const (
		headerSize                                = 20
		opLine, opExtInst, opMemoryModel          = 8, 12, 14
		opCapability, opFunction, opFunctionEnd   = 17, 54, 56
		opNoLine, opExtInstWithForwardRefs, opMax = 317, 4433, 1<<13 - 1
	)
	if len(data) < headerSize+4 || data[4] != 0 || data[6] != 1 || data[7] != 0 || !isZero(data[16:headerSize]) ||
		binary.LittleEndian.Uint32(data[headerSize:]) != 2<<16|opCapability {
		return 0
	}
	var end int
	var hasModel, inFunction, afterFunction bool
	for next := headerSize; len(data)-next >= 4; {
		w.steps--
		op, size := binary.LittleEndian.Uint16(data[next:]), 4*int(binary.LittleEndian.Uint16(data[next+2:]))
		if size == 0 || size > len(data)-next || op == 0 && !inFunction || op > opMax || hasMagic(data[next:], spirvMagic) {
			break
		}
		switch op {
		case opMemoryModel:
			hasModel = true
		case opFunction:
			inFunction, afterFunction = true, false
		case opFunctionEnd:
			inFunction, afterFunction = false, true
		case opLine, opNoLine, opExtInst, opExtInstWithForwardRefs:
		default:
			if afterFunction {
				return end
			}
		}
		if next += size; hasModel && !inFunction {
			end = next
		}
	}
	return end
}

// measureBitcode follows the blocks at the top level, each of which states its length.
func (w *walker) measureBitcode(data []byte) int {
	const (
		enterBlock                                   = 1
		module, identification, strings, symbolTable = 8, 13, 23, 25
	)
	end, hasModule := len(bitcodeMagic), false
	for len(data)-end >= 8 {
		w.steps--
		start, size := binary.LittleEndian.Uint32(data[end:]), 8+4*uint64(binary.LittleEndian.Uint32(data[end+4:]))
		block := uint8(start >> 2)
		isKnown := block == module || block == identification || block == strings || block == symbolTable
		if start&3 != enterBlock || start>>14 != 0 || !isKnown || size > uint64(len(data)-end) {
			break
		}
		end, hasModule = end+int(size), hasModule || block == module
	}
	if !hasModule {
		return 0
	}
	return end
}
