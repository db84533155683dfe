package validate

import (
	"debug/elf"

	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// checkNotes checks what the zebin says about its target. A zebin that fits no device is not refused
// outright: the driver rebuilds it if it can.
func (im *image) checkNotes() {
	f := im.file
	at := inSection(zebin.CompatNotes)
	for i, note := range f.Notes {
		im.checkNote(at.entry("note", i), note)
	}
	switch section := f.Section(zebin.CompatNotes); {
	case f.Machine != zebin.Machine:
		if !im.known {
			im.flaw(inHeader, "the machine is %d, which is neither Intel's GPUs (%d) nor one family of them, so the zebin fits no device", f.Machine, zebin.Machine)
		}
	case f.Fault != nil:
		im.flaw(at, "%v, so the zebin fits no device", f.Fault)
	case section == nil || section.Type != elf.SHT_NOTE:
		im.flaw(place{detail: "file"}, "there is no NOTE section %s, so the zebin fits no device", zebin.CompatNotes)
	case f.Target.Config == 0 && f.Target.ProductFamily == 0 && f.Target.Core == 0:
		im.flaw(at, "no note names a product, family or core, so the zebin fits no device")
	case !im.known || !f.Fits(im.device):
		im.warn(at, "the zebin is built for %v, and fits no device that the driver knows", f.Target)
	}
}

func (im *image) checkNote(at place, note zebin.Note) {
	switch {
	case note.Owner != zebin.NoteOwner+"\x00" && !note.Used():
		im.warn(at, "its owner is %.40q, not %q, so the driver skips it", note.Owner, zebin.NoteOwner)
	case !note.Used():
		im.warn(at, "the version does not end with a NUL, so the driver skips it")
	case note.Type < zebin.NoteProductFamily || note.Type > zebin.NoteIndirectAccessBuffer:
		im.warn(at, "the driver knows no note of type %d", note.Type)
	case note.Type == zebin.NoteVersion:
		known := zeinfo.DriverVersion()
		if v := im.noteVersion(); v.Major == known.Major && v.Minor > known.Minor {
			im.warn(at, "version %v is newer than the driver's %v", v, known)
		}
	case note.Type != zebin.NoteVISAABIVersion && len(note.Data) != 4:
		im.warn(at, "a note of type %d has 4 bytes, not %d", note.Type, len(note.Data))
	}
}

// noteVersion returns the version that the notes give, or zeros.
func (im *image) noteVersion() zeinfo.Version {
	v, _ := zeinfo.ParseVersion(im.file.Version)
	return v
}

// noteWord returns the value of the last note of a type that the driver reads.
func (im *image) noteWord(noteType zebin.NoteType) (word uint32, found bool) {
	for _, note := range im.file.Notes {
		if note.Type == noteType && note.Used() {
			word, found = note.Word(), true
		}
	}
	return word, found
}

// byIGC reports whether the driver takes the zebin for the work of Intel's own compiler.
func (im *image) byIGC() bool {
	const generatorShift, generatorMask, igc = 21, 7, 1
	_, stated := im.noteWord(zebin.NoteTargetMetadata)
	stated = stated || im.file.Machine != zebin.Machine
	return !stated || im.file.Target.Metadata>>generatorShift&generatorMask == igc
}
