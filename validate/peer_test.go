package validate_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/validate"
)

var apis = []validate.API{validate.LevelZero, validate.OpenCL}

func on(data []byte, d device.Device, api validate.API) validate.Report {
	return validate.Check(data, validate.Options{Devices: []device.Device{d}, API: api})[0]
}

// compareLoads checks the verdict and member against the driver's, under both interfaces.
func compareLoads(t *testing.T, label string, data []byte, d device.Device) {
	t.Helper()
	path := peer.TempFile(t, "input.bin", data)
	defer os.Remove(path)
	for _, api := range apis {
		load := peer.Load
		if api == validate.OpenCL {
			load = peer.LoadOpenCL
		}
		want, got := load(t, d.IP.String(), path), on(data, d, api)
		switch {
		case want.Outcome == "": // a limit of the simulation
		case got.Verdict.Load.String() != want.Outcome:
			t.Errorf("%s\non %v under %v: %v (%s)\nthe driver: %.400s", label, d, api, got.Verdict.Load, got.Verdict.Reason, want.Line)
		case got.Verdict.Load == fatbin.Native && got.Member != "" && !slices.Contains(strings.Split(want.Member, "|"), got.Member):
			t.Errorf("%s\non %v under %v: member %s, the driver's is %s", label, d, api, got.Member, want.Member)
		case got.Verdict.Load == fatbin.Reject && got.Valid():
			t.Errorf("%s\non %v under %v: rejected, yet valid", label, d, api)
		}
	}
}

// compareWithOcloc checks the failure where ocloc finds one, and else the statistics.
func compareWithOcloc(t *testing.T, label string, data []byte, got validate.Report) {
	t.Helper()
	path := peer.TempFile(t, "input.bin", data)
	defer os.Remove(path)
	want := peer.Run(t, "ocloc", "validate", "-file", path)
	if !got.Valid() && tolerated(got, want.Code) {
		return
	}
	failure, known := map[int]validate.Failure{2: validate.Invalid, 3: validate.UnknownVersion, 4: validate.UnknownKey, 254: validate.NotZebin}[want.Code]
	switch _, printed, _ := strings.Cut(want.Stdout, "Statistics : \n"); {
	case known && got.Failure != failure, want.Code != 0 && got.Valid():
		t.Errorf("%s\nfailure %d with %v\nocloc exits %d: %s", label, got.Failure, got.Findings, want.Code, want.Stdout)
	case want.Code == 0 && (got.Failure == validate.UnknownKey || got.Failure == validate.UnknownVersion):
		t.Errorf("%s\nfailure %d with %v\nocloc exits 0", label, got.Failure, got.Findings)
	case want.Code == 0 && printed != oclocStatistics(got.Statistics):
		t.Errorf("%s\nstatistics:\n%s\nocloc's:\n%s", label, oclocStatistics(got.Statistics), printed)
	}
}

// tolerated lists the defects on which ocloc's answer is not followed to the letter.
func tolerated(got validate.Report, code int) bool {
	return mentions(got, "scramble") && code != 0 || // both fail, but may meet different defects first
		mentions(got, "the binding table names argument") && code == 0 // ocloc reads outside its table
}

func oclocStatistics(s *validate.Statistics) string {
	var b strings.Builder
	if s.GlobalVariables != 0 {
		fmt.Fprintf(&b, "Binary contains global variables section of size :  %d.\n", s.GlobalVariables)
	}
	if s.GlobalConstants != 0 {
		fmt.Fprintf(&b, "Binary contains global constants section of size :  %d.\n", s.GlobalConstants)
	}
	fmt.Fprintf(&b, "Binary contains %d kernels.\n", len(s.Kernels))
	for i, k := range s.Kernels {
		fmt.Fprintf(&b, "\nKernel #%d named %s:\n * Number of binding table entries %d:\n * Cross-thread data size %d:\n * Per-thread data size %d:\n",
			i, k.Name, k.BindingTableEntries, k.CrossThreadSize, k.PerThreadSize)
	}
	return b.String()
}
