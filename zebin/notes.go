package zebin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfobj"
)

// NoteOwner is the owner of the notes that the driver reads.
const NoteOwner = "IntelGT"

// NoteType is the type of a note of NoteOwner.
type NoteType uint32

// The note types.
const (
	NoteProductFamily NoteType = iota + 1
	NoteCore
	NoteTargetMetadata
	NoteVersion
	NoteVISAABIVersion
	NoteProductConfig
	NoteIndirectAccessDetection
	NoteIndirectAccessBuffer
)

// Note is an entry of a NOTE section. Owner and Data are as stored, with any final NUL.
type Note struct {
	Owner string
	Type  NoteType
	Data  []byte
}

// Used reports whether the driver reads the note. It skips other owners, and a version with no NUL.
func (n Note) Used() bool {
	return len(n.Owner) == len(NoteOwner)+1 && strings.HasPrefix(n.Owner, NoteOwner) &&
		(n.Type != NoteVersion || bytes.HasSuffix(n.Data, []byte{0}))
}

// Word returns the note's first four bytes as a number.
func (n Note) Word() uint32 {
	var word [4]byte
	copy(word[:], n.Data)
	return binary.LittleEndian.Uint32(word[:])
}

// DecodeNotes splits a NOTE section. On an error it also returns the notes before the fault.
func DecodeNotes(data []byte) ([]Note, error) {
	const headerSize = 12
	var notes []Note
	for rest := data; len(rest) > 0; {
		if len(rest) < headerSize {
			return notes, fmt.Errorf("the section ends inside the header of the note at offset %d", len(data)-len(rest))
		}
		ownerSize, dataSize := uint64(binary.LittleEndian.Uint32(rest)), uint64(binary.LittleEndian.Uint32(rest[4:]))
		dataStart := headerSize + elfobj.AlignUp(ownerSize, 4)
		size := dataStart + elfobj.AlignUp(dataSize, 4)
		if size > uint64(len(rest)) {
			return notes, fmt.Errorf("the note at offset %d has %d bytes, but the section ends after %d", len(data)-len(rest), size, len(rest))
		}
		notes = append(notes, Note{
			Owner: string(rest[headerSize:][:ownerSize]),
			Type:  NoteType(binary.LittleEndian.Uint32(rest[8:])),
			Data:  rest[dataStart:][:dataSize],
		})
		rest = rest[size:]
	}
	return notes, nil
}

// Compat is what a zebin says about the devices that it is for.
type Compat struct {
	// Notes holds the entries of the first CompatNotes section.
	Notes []Note

	// Version is the text of the version note, such as "1.73", or "".
	Version string

	// Target comes from the notes, or from the header if the file's machine is not Machine.
	Target device.Target

	// Fault, unless nil, is the defect in the notes for which the driver fits the zebin to no device.
	Fault error
}

// Fits reports whether the driver takes the zebin as native code for d.
func (c *Compat) Fits(d device.Device) bool { return c.Fault == nil && c.Target.Fits(d) }

func readCompat(f *elfobj.File) (c Compat) {
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Type == elf.SHT_NOTE && s.Name == CompatNotes {
			c.Notes, c.Fault = DecodeNotes(s.Data)
			break
		}
	}
	for _, note := range c.Notes {
		if note.Used() {
			c.apply(note)
		}
	}
	if f.Machine != Machine {
		c.Target, c.Fault = headerTarget(f.Header), nil
	}
	return c
}

func (c *Compat) apply(note Note) {
	switch note.Type {
	case NoteProductFamily:
		c.Target.ProductFamily = note.Word()
	case NoteCore:
		c.Target.Core = note.Word()
	case NoteTargetMetadata:
		c.Target.Metadata = note.Word()
	case NoteProductConfig:
		c.Target.Config = device.IP(note.Word())
	case NoteVersion:
		c.Version, _, _ = strings.Cut(string(note.Data), "\x00")
		major, minor, _ := strings.Cut(c.Version, ".")
		var number int
		if _, err := fmt.Sscanf(major, "%d", &number); err != nil || number != 1 || minor == "" {
			c.Fault = fmt.Errorf("the version note says %.20q, and the driver reads only versions 1.x", c.Version)
		}
	}
}

// headerTarget reads the target as compilers stated it before August 2021.
func headerTarget(h elfobj.Header) device.Target {
	const machineIsCore = 1 << 15
	if h.Flags&machineIsCore != 0 {
		return device.Target{Core: uint32(h.Machine), Metadata: h.Flags}
	}
	return device.Target{ProductFamily: uint32(h.Machine), Metadata: h.Flags}
}
