package validate

import (
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/gocloc/gocloc/internal/mapped"
	"github.com/gocloc/gocloc/zebin"
)

// Embedded validates the images of one host file, and returns each one's reports as Check does.
// A host program picks among its images, so one that does not suit a device draws only a warning if
// others bring all its kernels to that device. Bare SPIR-V counts as a fallback.
//
// It checks images while the next are being yielded, and holds at most two for each processor. So
// images must not reuse its buffers.
func Embedded(images iter.Seq[[]byte], options Options) [][]Report {
	reports := checkEach(images, options)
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

// An embeddedImage is an image on its way to being checked.
type embeddedImage struct {
	data    []byte
	reports []Report
}

// check lets go of the image, and keeps its reports.
func (e *embeddedImage) check(options Options) {
	if err := mapped.Guard(func() error {
		c := newChecker(options)
		c.embedded = true
		e.reports = c.check(e.data)
		return nil
	}); err != nil {
		e.reports = Refusal(Invalid, err, options)
	}
	e.data = nil
}

// checkEach hands images to the other processors. When those are busy it checks one itself, which
// keeps the search and decompression from running ahead.
func checkEach(images iter.Seq[[]byte], options Options) [][]Report {
	helpers := runtime.GOMAXPROCS(0) - 1
	queue := make(chan *embeddedImage, helpers)
	var working sync.WaitGroup
	for range helpers {
		working.Go(func() {
			for e := range queue {
				e.check(options)
			}
		})
	}
	finish := sync.OnceFunc(func() {
		close(queue)
		working.Wait()
	})
	defer finish() // the file may be unmapped as soon as a fault in the search has unwound this

	var all []*embeddedImage
	for data := range images {
		e := &embeddedImage{data: data}
		all = append(all, e)
		select {
		case queue <- e:
		default:
			e.check(options)
		}
	}
	finish()
	reports := make([][]Report, len(all))
	for i, e := range all {
		reports[i] = e.reports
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
