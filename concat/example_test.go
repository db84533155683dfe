package concat_test

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/gocloc/gocloc/concat"
	"github.com/gocloc/gocloc/device"
)

func ExampleMerge() {
	var inputs []concat.Input
	for _, name := range []string{"tiny.fat.ar", "tiny.ptl.bin"} {
		data, err := os.ReadFile("../testdata/" + name)
		if err != nil {
			log.Fatal(err)
		}
		inputs = append(inputs, concat.Input{Name: name, Data: data})
	}
	result, err := concat.Merge(inputs, concat.Options{DedupIR: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range result.Entries {
		fmt.Println(entry.Name)
	}
	if _, err := result.WriteTo(io.Discard); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 64.12.0.0
	// 64.dg2
	// 64.12.60.7
	// 64.bmg
	// 64.ptl
	// 64.nvls
	// generic_ir
}

func ExamplePrune() {
	data, err := os.ReadFile("../testdata/tiny.fat.ar")
	if err != nil {
		log.Fatal(err)
	}
	devices, _ := device.Parse("lnl,ptl")
	pruned, err := concat.Prune(data, devices)
	if err != nil {
		log.Fatal(err)
	}
	size, _ := pruned.WriteTo(io.Discard)
	fmt.Println("smaller:", size < int64(len(data))/3)
	fmt.Println("nothing for:", pruned.Unserved)
	// Output:
	// smaller: true
	// nothing for: [ptl (30.0.4)]
}
