package zeinfo_test

import (
	"fmt"

	"github.com/gocloc/gocloc/zebin/zeinfo"
)

const example = `version: '1.73'
kernels:
  - name: scale
    execution_env:
      simd_size: 16
      grf_count: 128
      offset_to_skip_per_thread_data_load: 192
      has_wings: true
`

func ExampleDecode() {
	info := zeinfo.Decode([]byte(example), zeinfo.Options{GRFSize: 64})
	for _, k := range info.Kernels {
		fmt.Printf("%s: SIMD%d, %d registers\n", k.Name, k.Env.SIMDSize, k.Env.GRFCount)
	}
	for _, finding := range info.Findings {
		fmt.Println(finding)
	}
	// Output:
	// scale: SIMD16, 128 registers
	// line 8: error: unknown key "has_wings" in execution_env
}

func ExampleCodeOffsets() {
	for _, o := range zeinfo.CodeOffsets([]byte(example)) {
		fmt.Println(o.Kernel, o.Key, example[o.Start:o.End])
	}
	// Output: scale offset_to_skip_per_thread_data_load 192
}
