package zeinfo_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/gocloc/gocloc/zebin/zeinfo"
)

func addSeeds(f *testing.F) {
	for i, r := range rules() {
		if i%8 == 0 {
			f.Add(r.text(f))
		}
	}
}

func FuzzDecode(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		info := zeinfo.Decode(text, zeinfo.Options{})
		lines := bytes.Count(text, []byte("\n")) + 1
		for _, finding := range info.Findings {
			if finding.Line < 0 || finding.Line > lines || finding.Message == "" || strings.ContainsFunc(finding.Message, unicode.IsControl) {
				t.Errorf("in a text of %d lines: %q", lines, finding)
			}
		}
		explained := slices.ContainsFunc(info.Findings, func(f zeinfo.Finding) bool { return f.Refusal == info.Refusal && f.Severity == zeinfo.Error })
		if info.Refusal != zeinfo.Accepted && !explained || info.Crashes && info.Refusal == zeinfo.Accepted {
			t.Errorf("refusal %d, crash %t, with %v", info.Refusal, info.Crashes, info.Findings)
		}
		if info.Decoded < 0 || info.Decoded > len(info.Kernels) {
			t.Errorf("%d of %d kernels decoded", info.Decoded, len(info.Kernels))
		}
		lenient := zeinfo.Decode(text, zeinfo.Options{IgnoreUnknown: true})
		if lenient.Refusal == zeinfo.UnknownKey || info.Refusal == zeinfo.Accepted && lenient.Refusal != zeinfo.Accepted {
			t.Errorf("ignoring unknown keys turns refusal %d into %d", info.Refusal, lenient.Refusal)
		}
	})
}

// Rewriting the offsets in place, as asm does, must change them and nothing else.
func FuzzCodeOffsets(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		offsets := zeinfo.CodeOffsets(text)
		var edited []byte
		end := 0
		for i, o := range offsets {
			if o.Start < end || o.End <= o.Start || o.End > len(text) {
				t.Fatalf("offset %+v follows byte %d of %d", o, end, len(text))
			}
			edited = strconv.AppendInt(append(edited, text[end:o.Start]...), int64(16*i+16), 10)
			end = o.End
		}
		edited = append(edited, text[end:]...)

		before := zeinfo.Decode(text, zeinfo.Options{})
		if len(before.Findings) > 0 {
			return
		}
		after, moved := zeinfo.Decode(edited, zeinfo.Options{}), zeinfo.CodeOffsets(edited)
		if len(after.Findings) > 0 || len(moved) != len(offsets) || len(after.Kernels) != len(before.Kernels) {
			t.Fatalf("%d offsets became %d, with findings %v", len(offsets), len(moved), after.Findings)
		}
		for _, k := range after.Kernels {
			i := slices.IndexFunc(moved, func(o zeinfo.CodeOffset) bool {
				return o.Kernel == k.Name && o.Key == zeinfo.KeySkipPerThreadDataLoad
			})
			if got := int(k.Env.OffsetToSkipPerThreadDataLoad); got != 16*i+16 {
				t.Errorf("kernel %q has offset %d, which is entry %d of %v", k.Name, got, i, moved)
			}
		}
	})
}
