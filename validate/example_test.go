package validate_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/validate"
)

func ExampleCheck() {
	data, err := os.ReadFile("../testdata/tiny-ir.fat.ar")
	if err != nil {
		log.Fatal(err)
	}
	devices, err := device.Parse("pvc,lnl,ptl-h")
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range validate.Check(data, validate.Options{Devices: devices}) {
		fmt.Println(r.Verdict.Device.IP, r.Verdict.Load, r.Member, r.Valid())
	}
	// Output:
	// 12.60.7 native 64.12.60.7 true
	// 20.4.4 native 64.bmg true
	// 30.0.4 jit generic_ir true
}

func ExampleZebin() {
	data, err := os.ReadFile("../testdata/tiny.pvc.bin")
	if err != nil {
		log.Fatal(err)
	}
	data = bytes.Replace(data, []byte("grf_count"), []byte("grf_total"), 1)
	report := validate.Zebin(data, validate.Options{})
	fmt.Println(report.Err())
	// Output: .ze_info line 9, kernel scale: unknown key "grf_total" in execution_env
}
