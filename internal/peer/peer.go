// Package peer gives tests their reference material: the committed fixtures, and Intel's own ocloc,
// iga64 and driver, which tools/peer/install unpacks. A test that needs a missing tool is skipped,
// unless GOCLOC_REQUIRE_PEER is set, which makes it fail.
package peer

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Tool returns the path of "ocloc", "iga64" or "driver-load".
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(tb, name+" is not on PATH; see tools/peer/install")
	}
	return path
}

func missing(tb testing.TB, why string) {
	tb.Helper()
	if os.Getenv("GOCLOC_REQUIRE_PEER") != "" {
		tb.Fatal(why)
	}
	tb.Skip(why)
}

// Full reports whether GOCLOC_FULL asks for the exhaustive form of the tests that otherwise take a sample.
func Full() bool { return os.Getenv("GOCLOC_FULL") != "" }

// Result is how a tool ended. Code is -1 if a signal ended it.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a tool to its end. A non-zero exit is a result, not a failure of the test.
func Run(tb testing.TB, name string, args ...string) Result {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), Tool(tb, name), args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		tb.Fatalf("%s: %v", name, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Loading is the driver's answer to a file on a simulated device.
type Loading struct {
	Outcome string // "native", "jit", "reject", or "" where the simulation cannot tell
	Member  string // "-" outside an archive; members with equal bytes are joined by "|"
	Line    string // all that driver-load printed
}

// Load asks the Level Zero driver to load the file at path.
func Load(tb testing.TB, device, path string) Loading {
	tb.Helper()
	return parseLoading(Run(tb, "driver-load", "-ze", device, path))
}

// LoadOpenCL asks the OpenCL driver to load the file at path.
func LoadOpenCL(tb testing.TB, device, path string) Loading {
	tb.Helper()
	return parseLoading(Run(tb, "driver-load", device, path))
}

func parseLoading(r Result) Loading {
	loading := Loading{Line: strings.TrimSpace(r.Stdout + r.Stderr)}
	loading.Outcome, _, _ = strings.Cut(r.Stdout, " ")
	if _, rest, ok := strings.Cut(r.Stdout, " member="); ok && loading.Outcome != "reject" {
		loading.Member, _, _ = strings.Cut(rest, " ")
	}
	return loading
}

// Corpus returns the files of the compiled corpus that match a pattern such as "*.bin". The folder is
// named by GOCLOC_CORPUS; tools/peer/corpus fills it.
func Corpus(tb testing.TB, pattern string) []string {
	tb.Helper()
	dir := os.Getenv("GOCLOC_CORPUS")
	if dir == "" {
		missing(tb, "GOCLOC_CORPUS is not set; see tools/peer/corpus")
	}
	return glob(tb, filepath.Join(dir, pattern))
}

// DriverLibrary returns the path of libigdrcl.so, which holds 1,821 zebins as plain data.
func DriverLibrary(tb testing.TB) string {
	tb.Helper()
	bin := filepath.Dir(Tool(tb, "driver-load"))
	return filepath.Join(bin, "../root/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so")
}

// Fixtures returns the paths of the files in the project's testdata folder that match pattern.
func Fixtures(tb testing.TB, pattern string) []string {
	tb.Helper()
	_, self, _, _ := runtime.Caller(0)
	return glob(tb, filepath.Join(filepath.Dir(self), "../../testdata", pattern))
}

// Fixture returns the bytes of one file in the project's testdata folder.
func Fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	return Read(tb, Fixtures(tb, name)[0])
}

// Read returns the bytes of a file.
func Read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// TempFile saves data in a folder that goes with the test, and returns its path.
func TempFile(tb testing.TB, name string, data []byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func glob(tb testing.TB, pattern string) []string {
	tb.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no file matches %s (%v)", pattern, err)
	}
	return paths
}
