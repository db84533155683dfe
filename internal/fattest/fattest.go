// Package fattest builds zebins for any device, and fat binaries of them, for tests.
package fattest

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin"
)

const constantID, constantValue = "\x01\x00\x00\x00", "\x07\x00\x00\x00\x00\x00\x00\x00"

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Device returns the one device of a name.
func Device(tb testing.TB, name string) device.Device {
	tb.Helper()
	devices, err := device.Parse(name)
	check(tb, err)
	return devices[0]
}

// Payload returns the bytes that a word stands for. Most words are a device's name, for the tiny
// kernel as a zebin without IR, followed by any of:
//
//	+ir         it embeds its SPIR-V
//	+constants  it has a specialisation constant
//	+other      it is a different build
//	+family     it has no product-config note
//
// The rest are "spirv", "wrapper" and "constants" (a generic_ir member without and with
// specialisation constants), "executable" (an OpenCL ELF file of patch tokens), "junk", "cut" (half
// a zebin) and "nested" (an archive for pvc).
func Payload(tb testing.TB, word string) []byte {
	tb.Helper()
	ir := fatbin.IR{Module: peer.Fixture(tb, "tiny.spv"), Options: []byte("-w -cl-std=CL2.0")}
	switch word {
	case "spirv":
		return ir.Module
	case "constants":
		ir.ConstantIDs, ir.ConstantValues = []byte(constantID), []byte(constantValue)
		fallthrough
	case "wrapper":
		data, err := ir.Wrap()
		check(tb, err)
		return data
	case "executable":
		f := elfobj.New(elf.ELFCLASS64, 0xff04, elf.EM_NONE)
		f.Add(elfobj.Section{Name: "Intel(R) OpenCL Device Binary", Type: fatbin.SectionDeviceBinary, Data: []byte("CTNI")})
		data, err := elfenc.Encode(f)
		check(tb, err)
		return data
	case "junk":
		return []byte("not a zebin")
	case "cut":
		return Payload(tb, "pvc+ir")[:2000]
	case "nested":
		return Archive(tb, "64.pvc=pvc")
	}
	traits := strings.Split(word, "+")
	return retarget(tb, Device(tb, traits[0]), traits[1:])
}

// retarget relabels the fixture for a device of the same core. The driver does not read the code.
func retarget(tb testing.TB, d device.Device, traits []string) []byte {
	tb.Helper()
	fixture := map[string]string{"XeLP": "tgllp", "XeHPG": "dg2", "XeHPC": "pvc", "Xe2": "bmg", "Xe3": "ptl", "Xe3p": "cri"}[d.ISA]
	f, err := zebin.Open(peer.Fixture(tb, "tiny."+fixture+".bin"))
	check(tb, err)
	words := map[zebin.NoteType]uint32{zebin.NoteProductConfig: uint32(d.IP), zebin.NoteProductFamily: d.ProductFamily}
	if slices.Contains(traits, "family") {
		words[zebin.NoteProductConfig] = 0
	}
	for _, note := range f.Notes {
		if word, ok := words[note.Type]; ok {
			binary.LittleEndian.PutUint32(note.Data, word) // the fixture's bytes are this call's own
		}
	}
	if !slices.Contains(traits, "ir") {
		f.SectionOfType(zebin.SectionSPIRV).Data = nil
	}
	if slices.Contains(traits, "constants") {
		f.Sections = append(f.Sections,
			elfobj.Section{Name: zebin.SpecConstantIDs, Type: zebin.SectionMisc, Data: []byte(constantID)},
			elfobj.Section{Name: zebin.SpecConstantValues, Type: zebin.SectionMisc, Data: []byte(constantValue)})
	}
	if slices.Contains(traits, "other") {
		f.Section(zebin.BuildOptions).Data = []byte("-w -cl-std=CL2.0 -DOTHER")
	}
	data, err := elfenc.Encode(f.File)
	check(tb, err)
	return data
}

// Archive returns an archive of members written as "NAME=WORD NAME=WORD"; see Payload.
func Archive(tb testing.TB, members string) []byte {
	tb.Helper()
	var r fatbin.Recipe
	for member := range strings.FieldsSeq(members) {
		name, word, _ := strings.Cut(member, "=")
		r.Entries = append(r.Entries, fatbin.Entry{Name: name, Data: Payload(tb, word)})
	}
	data, err := r.Bytes()
	check(tb, err)
	return data
}

// Kin returns a random run of devices whose names and zebins can be taken for each other's.
func Kin(tb testing.TB, random *rand.Rand) []device.Device {
	tb.Helper()
	devices, err := device.ParseSteppings(pick(random, "xe-lp", "xe-hpg", "xe-hpc:xe-hpc-vg", "xe-lpg:xe-lpgplus", "xe2", "xe2", "xe3", "xe3p"))
	check(tb, err)
	return devices
}

// RandomZebin returns the word for a zebin for one of the devices.
func RandomZebin(random *rand.Rand, devices []device.Device) string {
	return pick(random, devices...).Name + pick(random, "", "+ir")
}

// RandomMembers returns the members of a hand-made archive, named in every way and not always rightly.
func RandomMembers(random *rand.Rand, devices []device.Device) string {
	var members []string
	for range 1 + random.IntN(4) {
		d := pick(random, devices...)
		name := pick(random, d.IP.String(), d.IP.String(), d.Platform, d.Platform, d.Name, d.IP.String()+"-and-a-long-name",
			fmt.Sprint(d.Platform, ".", d.Stepping), fmt.Sprint(d.IP.Architecture(), ".", d.IP.Release()))
		own := RandomZebin(random, []device.Device{d})
		word := pick(random, own, own, own, own, own, own+"+family", RandomZebin(random, devices), pick(random, "junk", "cut", "wrapper", "nested"))
		members = append(members, pick(random, "64.", "64.", "64.", "64.", "64.", "64.", "32.", "")+name+"="+word)
	}
	if random.IntN(4) == 0 {
		members = append(members, "generic_ir="+pick(random, "wrapper", "wrapper", "wrapper", "spirv", "junk", RandomZebin(random, devices)))
	}
	return strings.Join(members, " ")
}

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }
