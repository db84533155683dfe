package zebin_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/specimen"
	"github.com/gocloc/gocloc/zebin"
)

func ExampleOpen() {
	data, err := os.ReadFile("../testdata/globals.pvc.bin")
	if err != nil {
		log.Fatal(err)
	}
	file, err := zebin.Open(data)
	if err != nil {
		log.Fatal(err)
	}
	device, _ := file.Target.Device()
	fmt.Println(device)
	for _, kernel := range file.Kernels() {
		fmt.Println(kernel.Name, len(kernel.Code))
	}
	// Output:
	// pvc (12.60.7)
	// count 2624
	// report 1088
	// Intel_Symbol_Table_Void_Program 320
}

func TestEveryProducersTargetIsRead(t *testing.T) {
	for name, test := range map[string]struct {
		data []byte
		isa  string
	}{
		"product config":  {peer.Fixture(t, "tiny.bmg.bin"), "Xe2"},
		"product family":  {peer.Fixture(t, "old/calls.xehp.bin"), "XeHP"},
		"core alone":      {specimen.NGEN(t), "XeHPC"},
		"header, no note": {specimen.Before2021(t), "XeLP"},
	} {
		file, err := zebin.Open(test.data)
		if err != nil || !zebin.Is(test.data) {
			t.Fatalf("%s: %v", name, err)
		}
		if d, known := file.Target.Device(); !known || d.ISA != test.isa || !file.Fits(d) {
			t.Errorf("%s: the device is %v", name, d)
		}
	}
}

func TestHostObjectIsNoZebin(t *testing.T) {
	for _, data := range [][]byte{peer.Fixture(t, "host/vadd.o"), peer.Fixture(t, "tiny.spv"), nil} {
		if _, err := zebin.Open(data); zebin.Is(data) || !errors.Is(err, zebin.ErrNotZebin) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzNotes(f *testing.F) {
	file, err := zebin.Open(peer.Fixture(f, "tiny.pvc.bin"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file.Section(zebin.CompatNotes).Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		notes, err := zebin.DecodeNotes(data)
		size := 0
		for _, note := range notes {
			size += 12 + elfobj.AlignUp(len(note.Owner), 4) + elfobj.AlignUp(len(note.Data), 4)
		}
		if (size == len(data)) != (err == nil) {
			t.Fatalf("notes of %d bytes in a section of %d: %v", size, len(data), err)
		}
		file.Section(zebin.CompatNotes).Data = data
		if compat := zebin.FromELF(file.File).Compat; err != nil && compat.Fault == nil {
			t.Fatal("broken notes are no fault")
		}
	})
}
