package zeinfo_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// Compilers write standard YAML, so a library must read from it what Decode does.

type yamlInfo struct {
	Kernels []yamlKernel
	Misc    []yamlMisc `yaml:"kernels_misc_info"`
}

type yamlKernel struct {
	Name string
	Env  struct {
		SIMD  int32    `yaml:"simd_size"`
		GRF   int32    `yaml:"grf_count"`
		SLM   int32    `yaml:"slm_size"`
		Spill int32    `yaml:"spill_size"`
		Skip  int32    `yaml:"offset_to_skip_per_thread_data_load"`
		Stack bool     `yaml:"has_stack_calls"`
		Group [3]int32 `yaml:"required_work_group_size"`
	} `yaml:"execution_env"`
	Payload []yamlArgument `yaml:"payload_arguments"`
}

type yamlArgument struct {
	Type                string `yaml:"arg_type"`
	Size                int32
	AddrMode, AddrSpace string
}

type yamlMisc struct {
	Name string
	Args []yamlArgInfo `yaml:"args_info"`
}

type yamlArgInfo struct {
	Index int32
	Name  string
	Type  string `yaml:"type_name"`
}

func asYAML(info *zeinfo.Info) (y yamlInfo) {
	for _, k := range info.Kernels {
		kernel, misc := yamlKernel{Name: k.Name}, yamlMisc{Name: k.Name}
		e := &kernel.Env
		e.SIMD, e.GRF, e.SLM, e.Spill = k.Env.SIMDSize, k.Env.GRFCount, k.Env.SLMSize, k.Env.SpillSize
		e.Skip, e.Stack, e.Group = k.Env.OffsetToSkipPerThreadDataLoad, k.Env.HasStackCalls, k.Env.RequiredWorkGroupSize
		for _, a := range k.Payload {
			kernel.Payload = append(kernel.Payload, yamlArgument{a.Type.String(), a.Size, a.AddrMode.String(), a.AddrSpace.String()})
		}
		for _, a := range k.Args {
			misc.Args = append(misc.Args, yamlArgInfo{a.Index, a.Name, a.TypeName})
		}
		if y.Kernels = append(y.Kernels, kernel); misc.Args != nil {
			y.Misc = append(y.Misc, misc)
		}
	}
	return y
}

func TestDecodeAgreesWithAYAMLLibrary(t *testing.T) {
	forCompilerOutput(t, func(t *testing.T, path string) {
		if strings.HasPrefix(filepath.Base(path), "many.") && !peer.Full() {
			return
		}
		text := section(t, path)
		var want yamlInfo
		if err := yaml.Unmarshal(text, &want); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if got := asYAML(zeinfo.Decode(text, zeinfo.Options{})); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %.600v\nwant %.600v", path, got, want)
		}
	})
}
