package inspect_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/peer"
)

const oneMove = "mov (1|M0) r2.0<1>:ud 0x1:ud\n"

func TestKnownAnswers(t *testing.T) {
	r, err := report(t, peer.Fixture(t, "host/libmulti-zstd.so"), inspect.InfoOptions{})
	if err != nil || !r.Fallback || !slices.Equal(r.Devices, []string{"pvc", "bmg", "dg2"}) || !slices.Contains(r.AlsoFits, "lnl") {
		t.Errorf("got %+v, %v", r.FileSummary, err)
	}
	k := kernelsOf(r)
	got := []int{
		len(k), k["Spill pvc"].Registers, k["Spill pvc"].Spill, k["Spill bmg"].Registers, k["Spill bmg"].Spill, k["Spill dg2"].Registers,
		k["Spill dg2"].Spill, k["Reduce bmg"].SLM, k["Reduce bmg"].Barriers, k["Scale dg2"].SIMD,
	}
	if want := []int{15, 256, 0, 128, 4480, 128, 10240, 256, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBarriersFollowCalls(t *testing.T) {
	code := assemble(oneMove)
	data := program(t,
		[]routine{{"none", code, 0, []string{"leaf"}}, {"own", code, 5, []string{"ping"}}, {"cycle", code, 0, []string{"ping"}}, {"near", code, 0, []string{"one"}}},
		[]routine{{"leaf", code, 0, nil}, {"ping", code, 0, []string{"pong"}}, {"pong", code, 1, []string{"ping", "three"}}, {"three", code, 3, nil}, {"one", code, 1, []string{"leaf"}}})
	r, err := report(t, data, inspect.InfoOptions{})
	k := kernelsOf(r)
	got := []int{len(k), k["none pvc"].Barriers, k["own pvc"].Barriers, k["cycle pvc"].Barriers, k["near pvc"].Barriers}
	if want := []int{4, 0, 5, 3, 1}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

// TestCompiledCalls has the compiler put every function behind the symbol table.
func TestCompiledCalls(t *testing.T) {
	text := `__attribute__((noinline)) void inner(__local int *p) { p[0] = 1; barrier(CLK_LOCAL_MEM_FENCE); }
		__attribute__((noinline)) int outer(__local int *p) { inner(p); return p[1]; }
		__kernel void waits(__global int *out, __local int *p) { out[0] = outer(p); }
		__kernel void runs(__global int *out) { out[0] = 1; }`
	out := filepath.Join(t.TempDir(), "calls.bin")
	cmd := exec.CommandContext(t.Context(), peer.Tool(t, "ocloc"), "-q", "-device", "pvc", "-file", peer.TempFile(t, "calls.cl", []byte(text)), "-o", out)
	cmd.Env = append(os.Environ(), "IGC_FunctionControl=4")
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	data := peer.Read(t, out)
	r, err := report(t, data, inspect.InfoOptions{})
	if k := kernelsOf(r); err != nil || len(k) != 2 || k["waits pvc"].Barriers != 1 || k["runs pvc"].Barriers != 0 || len(r.Images[0].Binaries[0].Functions) < 2 {
		t.Errorf("got %+v, %v", k, err)
	}
	if listing, err := show(data, inspect.ShowOptions{Options: inspect.Options{Kernel: regexp.MustCompile("inner")}}); err != nil || !strings.Contains(listing, "<inner>:") {
		t.Errorf("the functions are not listed: %v", err)
	}
}

func TestMaxSpill(t *testing.T) {
	data := peer.Fixture(t, "host/libmulti.so")
	for _, test := range []struct {
		limit  int
		device string
		fails  bool
	}{{10240, "*", false}, {10239, "*", true}, {0, "pvc", false}, {4479, "lnl", true}} {
		_, err := report(t, data, inspect.InfoOptions{MaxSpill: &test.limit, Options: inspect.Options{Devices: devices(test.device)}})
		if errors.Is(err, inspect.ErrSpill) != test.fails || !test.fails && err != nil {
			t.Errorf("%+v: got %v", test, err)
		}
	}
	spills := peer.Fixture(t, "globals.pvc.bin")
	for name, data := range map[string][]byte{
		"only IR":         peer.Fixture(t, "tiny.spv"),
		"faulty metadata": bytes.Replace(spills, []byte("spill_size:      65536"), []byte("spill_size:      lots!"), 1),
	} {
		if _, err := report(t, data, inspect.InfoOptions{MaxSpill: new(0)}); err == nil {
			t.Errorf("%s passes the check", name)
		}
	}
}

func TestMembersTheDriverMisses(t *testing.T) {
	data := fat(fatbin.Entry{Name: "12.60.7", Data: peer.Fixture(t, "tiny.pvc.bin")})
	var warnings []string
	options := inspect.Options{Devices: devices("pvc"), Warn: func(message string) { warnings = append(warnings, message) }}
	if r, err := report(t, data, inspect.InfoOptions{Options: options}); err != nil || len(kernelsOf(r)) != 1 || len(warnings) == 0 {
		t.Errorf("got %v and warnings %q", err, warnings)
	}
	if _, err := extract(data, options); !errors.Is(err, inspect.ErrNoDevice) {
		t.Errorf("extract: got %v", err)
	}
}

func TestDamagedMemberLeavesTheRest(t *testing.T) {
	zebin := peer.Fixture(t, "tiny.pvc.bin")
	r, err := report(t, fat(fatbin.Entry{Name: "64.bmg", Data: zebin[:2000]}, fatbin.Entry{Name: "64.pvc", Data: zebin}), inspect.InfoOptions{})
	if err == nil || len(r.Errors) != 1 || !strings.Contains(r.Errors[0], "member 64.bmg") || len(kernelsOf(r)) != 1 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestNamesFitAndStayApart(t *testing.T) {
	var kernels []routine
	for i := range 300 {
		name := fmt.Sprintf("_ZTSN4math6detail17ElementwiseKernelINS0_11AxpyFunctorI%cEEN4sycl3_V17nd_itemILi1EEELi%dENS0_14TrailingPolicyEEE", "fdi"[i%3], i/3)
		kernels = append(kernels, routine{name: name, code: assemble(oneMove)})
	}
	var text strings.Builder
	if err := inspect.Info(&text, source(program(t, kernels, nil)), inspect.InfoOptions{Options: inspect.Options{Style: inspect.Style{Width: 80}}}); err != nil {
		t.Fatal(err)
	}
	rows := map[string]bool{}
	for line := range strings.SplitSeq(text.String(), "\n") {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
		if strings.Contains(line, "Elementwise") {
			rows[line] = true
		}
	}
	if len(rows) != len(kernels) {
		t.Errorf("%d distinct rows for %d kernels:\n%s", len(rows), len(kernels), &text)
	}
}

func TestDriverLibrary(t *testing.T) {
	data := peer.Read(t, peer.DriverLibrary(t))
	var text strings.Builder
	if err := inspect.Info(&text, source(data), inspect.InfoOptions{}); err != nil || !strings.Contains(text.String(), " in 1821 zebins") {
		t.Errorf("got %v", err)
	}
	if files, err := extract(data, inspect.Options{}); err != nil || len(files) != 1821 {
		t.Errorf("extracted %d files: %v", len(files), err)
	}
}
