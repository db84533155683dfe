package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
)

// editedZebin saves a fixture with pieces of its text replaced by others of the same length.
func editedZebin(t *testing.T, pairs ...string) string {
	t.Helper()
	data := peer.Fixture(t, "tiny.pvc.bin")
	for i := 0; i < len(pairs); i += 2 {
		if len(pairs[i]) != len(pairs[i+1]) || !bytes.Contains(data, []byte(pairs[i])) {
			t.Fatalf("cannot replace %q with %q", pairs[i], pairs[i+1])
		}
		data = bytes.Replace(data, []byte(pairs[i]), []byte(pairs[i+1]), 1)
	}
	return peer.TempFile(t, "edited.bin", data)
}

func TestValidateReportsDefects(t *testing.T) {
	const unknown = `.ze_info line 9, kernel scale: unknown key "grf_total" in execution_env`
	key := editedZebin(t, "grf_count", "grf_total")
	for _, test := range []struct {
		name           string
		args           []string
		env            string
		code           int
		stdout, stderr string
	}{
		{"unknown key", []string{key}, "", 4, "Validator detected errors :\n" + unknown + "\n\nBinary is INVALID (with invalid binary).\n", "edited.bin: " + unknown},
		{"quiet error", []string{key, "-q"}, "0", 4, unknown, unknown},
		{"flag", []string{key, "-ignore-unknown"}, "", 0, "Validator detected potential problems :\n" + unknown + "\n\nBinary is VALID", ""},
		{"variable", []string{key}, "1", 0, unknown, ""},
		{"quiet warning", []string{key, "-q"}, "1", 0, "bytes).\nBinary is VALID", ""},
		{"version", []string{editedZebin(t, "'1.73'", "'2.73'")}, "", 3, "Binary is INVALID (with unhandled binary).\n", "major version"},
		{"two defects", []string{editedZebin(t, "grf_count", "grf_total", "simd_size:       32", "simd_size:       33")}, "", 2, "simd_size is 33", "(and 1 more)"},
		{"cut", []string{peer.TempFile(t, "cut.bin", peer.Fixture(t, "tiny.pvc.bin")[:3000])}, "", 2, "passes the end of the file (3000 bytes)", "cut.bin: "},
		{"escapes", []string{editedZebin(t, "name:            scale", "name:     '\x1b[2J\nscale'")}, "", 2, `kernel \x1b[2J\nscale`, `kernel \x1b[2J\nscale`},
	} {
		t.Setenv("IgnoreZebinUnknownAttributes", test.env)
		got := peer.Run(t, "gocloc", append([]string{"validate"}, test.args...)...)
		if got.Code != test.code || !strings.Contains(got.Stdout, test.stdout) || !strings.Contains(got.Stderr, test.stderr) ||
			(got.Stderr == "") != (test.code == 0) || strings.Contains(got.Stdout+got.Stderr, "\x1b") {
			t.Errorf("%s: %+v", test.name, got)
		}
	}
}

func TestValidateJSONKeepsNamesText(t *testing.T) {
	got := peer.Run(t, "gocloc", "validate", "-json", editedZebin(t, "name:            scale", "name:    '\x1b\u009b\"\nscale\x7f'"))
	var loose []struct{ Findings []struct{ Kernel string } }
	if err := json.Unmarshal([]byte(got.Stdout), &loose); err != nil || len(loose) != 1 {
		t.Fatalf("%v: %+v", err, got)
	}
	if name := loose[0].Findings[1].Kernel; name != `\x1b\u009b"\nscale\x7f` || strings.ContainsAny(got.Stdout, "\x1b\u009b\x7f") {
		t.Errorf("kernel %q in %q", name, got.Stdout)
	}
}

// Where ocloc's register size is right, the reports differ only in its remark on the metrics note.
func TestValidatePrintsOclocsReport(t *testing.T) {
	for _, pattern := range []string{"*.tgllp.bin", "*.dg2.bin", "*.mtl.bin"} {
		for _, path := range peer.Fixtures(t, pattern) {
			want := peer.Run(t, "ocloc", "validate", "-file", path)
			head, rest, _ := strings.Cut(want.Stdout, "Validator detected potential problems :\n")
			_, rest, _ = strings.Cut(rest, ".note.intelgt.compat.\n\n")
			if got := peer.Run(t, "gocloc", "validate", "-file", path); got.Stdout != head+rest || got.Code != want.Code {
				t.Errorf("%s:\n%s\nocloc:\n%s", path, got.Stdout, want.Stdout)
			}
		}
	}
}
