package validate_test

import (
	"debug/elf"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/validate"
)

// soundFiles runs a test on the fixtures, and on the corpus if that is there.
func soundFiles(t *testing.T, test func(t *testing.T, paths []string)) {
	t.Parallel()
	for name, glob := range map[string]func(testing.TB, string) []string{"fixtures": peer.Fixtures, "corpus": peer.Corpus} {
		t.Run(name, func(t *testing.T) { test(t, slices.Concat(glob(t, "*.bin"), glob(t, "*.ar"))) })
	}
}

func wantNoFinding(t *testing.T, name string, data []byte) {
	t.Helper()
	for _, r := range validate.Check(data, validate.Options{}) {
		if !r.Valid() || len(r.Findings) > 0 {
			t.Errorf("%s %s: %.600v", name, r.Member, r.Findings)
		}
	}
}

func TestCompilerOutputDrawsNoFinding(t *testing.T) {
	soundFiles(t, func(t *testing.T, paths []string) {
		for _, path := range paths {
			wantNoFinding(t, path, peer.Read(t, path))
		}
	})
}

func TestOtherProducersDrawNoFinding(t *testing.T) {
	for _, path := range slices.Concat(peer.Fixtures(t, "old/*.bin"), peer.Fixtures(t, "host/lib*")) {
		for image, err := range input.Images(peer.Read(t, path)) {
			must(t, err)
			for _, r := range validate.Embedded(slices.Values([][]byte{image.Data}), validate.Options{})[0] {
				if len(r.Findings) > 0 {
					t.Errorf("%s %s %s: %v", path, image.Place, r.Member, r.Findings)
				}
			}
		}
	}
}

func TestTheDriversOwnZebinsDrawNoFinding(t *testing.T) {
	count := 0
	for image, err := range input.Images(peer.Read(t, peer.DriverLibrary(t))) {
		must(t, err)
		if image.Kind == input.Zebin {
			count++
			wantNoFinding(t, image.Place, image.Data)
		}
	}
	if count < 1000 {
		t.Errorf("found only %d zebins", count)
	}
}

// ocloc takes every register for 32 bytes, and so miscounts or refuses the local ids of a SIMD16
// kernel on a device with 64. Made for such registers, the same file must get the same figures.
func TestStatisticsEqualOclocs(t *testing.T) {
	soundFiles(t, func(t *testing.T, paths []string) {
		for _, path := range paths {
			if filepath.Ext(path) != ".bin" || strings.HasPrefix(filepath.Base(path), "many.") && !peer.Full() {
				continue
			}
			data := peer.Read(t, path)
			r := validate.Zebin(data, validate.Options{})
			if narrow := validate.Zebin(draftOf(t, data).retarget("tgllp").bytes(), validate.Options{}); !mentions(narrow, "local_id has size") {
				if !slices.Equal(narrow.Statistics.Kernels, r.Statistics.Kernels) {
					r = narrow
				}
				compareWithOcloc(t, path, data, r)
			}
		}
	})
}

func TestStatisticsOfSections(t *testing.T) {
	d := open(t, "globals.tgllp.bin").add(".text", elf.SHT_PROGBITS, make([]byte, 16))
	data := d.section(".bss.global", func(s *elfobj.Section) { s.Align = 64 }).
		add(".bss.const", elf.SHT_NOBITS, nil).section(".bss.const", func(s *elfobj.Section) { s.Size, s.Align = 256, 32 }).bytes()
	r := validate.Zebin(data, validate.Options{})
	if s := r.Statistics; s.GlobalVariables != 64 || s.GlobalConstants != 32 || len(s.Kernels) != 4 {
		t.Errorf("%+v; want the data rounded up, no zeros or strings among the constants, and a kernel for .text", s)
	}
	t.Run("ocloc", func(t *testing.T) { compareWithOcloc(t, "with .text and aligned zeros", data, r) })
}

func TestWideRegistersComeFromTheNotes(t *testing.T) {
	r := validate.Zebin(peer.Fixture(t, "globals.pvc.bin"), validate.Options{}) // SIMD16, three local ids
	if !r.Valid() || r.Statistics.Kernels[0].PerThreadSize != 3*64 {
		t.Errorf("%v, %+v", r.Findings, r.Statistics)
	}
}

// A cell of a matrix is a file on a device.
type cell struct {
	name   string
	data   []byte
	device device.Device
}

// compareMatrix compares every cell in a full run, and otherwise a seeded sample.
func compareMatrix(t *testing.T, cells []cell, sample int) {
	peer.Tool(t, "driver-load")
	if !peer.Full() {
		rand.New(rand.NewPCG(3, 4)).Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
		cells = cells[:sample]
	}
	for _, c := range cells {
		compareLoads(t, c.name, c.data, c.device)
	}
	t.Logf("%d cells under both interfaces", len(cells))
}

// Without IR, every file is tried on every device. Rebuilding takes up to minutes, so with IR each
// program is tried once on each kind of device, and the two largest are left out.
func TestSoundFilesLoadAsInTheDriver(t *testing.T) {
	soundFiles(t, func(t *testing.T, paths []string) {
		var cells []cell
		rebuilt := map[string]bool{}
		for _, path := range paths {
			name, data := filepath.Base(path), peer.Read(t, path)
			program, _, _ := strings.Cut(name, ".")
			slow := program == "many" || program == "sha512" || program == "photo" && !peer.Full()
			bare := data
			if filepath.Ext(name) == ".bin" {
				bare = draftOf(t, data).content(".spv", nil).bytes()
			} else if slow {
				continue
			}
			for _, d := range device.Current() {
				cells = append(cells, cell{name + " without IR", bare, d})
				if kind := program + d.Release; !slow && !rebuilt[kind] {
					rebuilt[kind], cells = true, append(cells, cell{name, data, d})
				}
			}
		}
		compareMatrix(t, cells, 30)
	})
}

func TestArchivesLoadAsInTheDriver(t *testing.T) {
	t.Parallel()
	var cells []cell
	all := archives(t)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, d := range device.Current() {
			cells = append(cells, cell{name, all[name], d})
		}
	}
	compareMatrix(t, cells, 30)
}

// Each device's limits are met, and passed by one.
func TestLimitsAreThoseOfTheDriver(t *testing.T) {
	t.Parallel()
	var cells []cell
	for _, d := range device.Current() {
		add := func(env, rest string) {
			text := "version: '1.73'\nkernels:\n  - name: scale\n    execution_env:\n      " + strings.ReplaceAll(env, "; ", "\n      ") + "\n" + rest
			data := open(t, "tiny.pvc.bin").retarget(d.IP.String()).content(".spv", nil).content(".ze_info", []byte(text)).bytes()
			cells = append(cells, cell{env + rest, data, d})
		}
		add("simd_size: 16; has_rtcalls: true", "")
		for extra := range 2 {
			for _, kib := range []int{64, 128, 192, 384} {
				add(fmt.Sprint("simd_size: 16; slm_size: ", kib<<10+extra), "")
			}
			for _, kib := range []int{256, 2 << 10, (8 + 8*extra) << 10} { // a full 16 MiB exhausts the simulated memory
				add("simd_size: 16", "    "+memoryBuffer("scratch", kib<<10+extra))
			}
			for _, shape := range [][3]int{{1, 128, 64}, {8, 128, 256}, {8, 128, 512}, {16, 160, 768}, {16, 256, 512}, {32, 512, 512}, {32, 128, 1024}} {
				add(fmt.Sprintf("simd_size: %d; grf_count: %d; required_work_group_size: [%d, 1, 1]", shape[0], shape[1], shape[2]+extra), "")
			}
		}
	}
	compareMatrix(t, cells, 40)
}
