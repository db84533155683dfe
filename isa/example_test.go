package isa_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/gocloc/gocloc/isa"
)

// This example patches a kernel: it changes a constant and adds an instruction, and the branch follows.
func Example() {
	kernel, err := isa.Xe2.Assemble([]byte(`
	(f0.0) goto (16) done done
	       add (16) r10:d r10:d 1:w {Compacted}
	done:  join (16) end
	end:`))
	if err != nil {
		log.Fatal(err)
	}

	var text strings.Builder
	if _, err := isa.Xe2.Disassemble(&text, kernel.Code, nil); err != nil {
		log.Fatal(err)
	}
	edited := strings.Replace(text.String(), " 1:w ", " 100000:d; mov (16) r11:d 0:w ", 1)
	patched, err := isa.Xe2.Assemble([]byte(edited))
	if err != nil {
		log.Fatal(err)
	}

	for in := range isa.Xe2.Instructions(patched.Code) {
		fmt.Println(in.Offset, strings.Join(strings.Fields(string(in.AppendText(nil))), " "))
	}
	// Output:
	// 0 (f0.0) goto (16|M0) L40 L40
	// 16 add (16|M0) r10.0<1>:d r10.0<1;1,0>:d 100000:d
	// 32 mov (16|M0) r11.0<1>:d 0:w {Compacted}
	// 40 join (16|M0) L56
}

func ExampleSyntaxError() {
	_, err := isa.XeHPC.Assemble([]byte("mov (16) r1:uw 70000:uw"))
	fmt.Println(err)
	// Output: 1:16: the number does not fit the type :uw
}
