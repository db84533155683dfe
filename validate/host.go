package validate

import (
	"slices"

	"github.com/gocloc/gocloc/internal/parallel"
	"github.com/gocloc/gocloc/zebin"
)

// Embedded validates the images of one host file, and returns each one's reports as Check does.
// A host program picks among its images, so one that does not suit a device draws only a warning if
// others bring all its kernels to that device. Bare SPIR-V counts as a fallback.
func Embedded(images [][]byte, options Options) [][]Report {
	reports := make([][]Report, len(images))
	if err := parallel.For(len(images), func(i int) error {
		c := newChecker(options)
		c.embedded = true
		reports[i] = c.check(images[i])
		return nil
	}); err != nil {
		return slices.Repeat([][]Report{Refusal(Invalid, err, options)}, len(images))
	}
	for d := range options.Devices {
		served := map[string]bool{}
		for _, image := range reports {
			if r := &image[d]; r.Valid() {
				for _, name := range r.kernels {
					served[name] = true
				}
			}
		}
		for _, image := range reports {
			if r := &image[d]; r.Failure == WrongDevice && len(served) > 0 && r.servedBy(served) {
				r.excuse()
			}
		}
	}
	return reports
}

func (r *Report) servedBy(served map[string]bool) bool {
	return !slices.ContainsFunc(r.kernels, func(name string) bool { return !served[name] && name != zebin.PlaceholderKernel })
}

// excuse makes a warning of the first finding, which says that the image is not for the device.
func (r *Report) excuse() {
	r.Findings = slices.Clone(r.Findings)
	r.Findings[0].Severity = Warning
	r.Findings[0].Message += "; other images serve the device"
	if r.Failure = None; slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == Error }) {
		r.Failure = Invalid
	}
}

func (c *checker) kernelNames(s *source) (names []string) {
	if s.twin == nil || s.twin.statistics == nil {
		return c.module(s.ir.Module).kernels
	}
	for _, k := range s.twin.statistics.Kernels {
		names = append(names, k.Name)
	}
	return names
}

// unlinkedReports is for the LLVM bitcode of an object file, which the final link compiles.
func (c *checker) unlinkedReports(data []byte) []Report {
	const why = "it is LLVM bitcode, which has yet to be linked and compiled for any device"
	r := Report{Size: len(data), Target: "no device yet (LLVM bitcode, not checked)"}
	if len(c.Devices) > 0 {
		r.fail(WrongDevice, "image", why)
	}
	return c.forEachDevice(r, why)
}
