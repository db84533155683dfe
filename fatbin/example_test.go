package fatbin_test

import (
	"fmt"
	"log"
	"os"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
)

func ExampleArchive_Select() {
	data, err := os.ReadFile("../testdata/tiny-ir.fat.ar")
	if err != nil {
		log.Fatal(err)
	}
	archive, err := fatbin.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	devices, _ := device.Parse("pvc,lnl,ptl")
	for _, d := range devices {
		choice := archive.Select(d)
		fmt.Println(d.Name, choice.Load, choice.From.Name)
	}
	// Output:
	// pvc native 64.12.60.7
	// lnl native 64.bmg
	// ptl jit generic_ir
}
