package validate

import (
	"slices"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/input"
)

// A checker holds what is known of one input, so that many devices share the work.
type checker struct {
	Options
	embedded bool // the input is in a host file, whose runtime hands bare IR to the driver's compiler
	images   map[span]*image
	modules  map[span]*module
}

// span identifies a piece of the input.
type span struct {
	start *byte
	size  int
}

func spanOf(data []byte) span {
	if len(data) == 0 {
		return span{}
	}
	return span{&data[0], len(data)}
}

func newChecker(options Options) *checker {
	return &checker{Options: options, images: map[span]*image{}, modules: map[span]*module{}}
}

func (c *checker) check(data []byte) []Report {
	switch kind := input.KindOf(data); {
	case kind == input.FatBinary:
		return c.checkArchive(data)
	case kind == input.OpenCLELF:
		return c.checkOpenCL(data)
	case kind == input.SPIRV && (c.embedded || c.API == OpenCL && len(c.Devices) > 0): // OpenCL takes it for a binary
		return c.checkIR(irSource(fatbin.IR{Module: data}, "this SPIR-V module"), len(data))
	case kind == input.Bitcode && c.embedded:
		return c.unlinkedReports(data)
	case kind == input.PatchToken || kind == input.SPIRV || kind == input.Bitcode:
		return c.refuse(data, NotZebin, "file", "it is a "+kind.String()+", not a zebin")
	case len(c.Devices) == 0:
		return []Report{c.zebinReport(data)}
	}
	return c.onDevices(len(data), func(d device.Device) source { return zebinSource(c.image(data), d) })
}

func (c *checker) checkArchive(data []byte) []Report {
	archive, err := fatbin.Parse(data)
	switch {
	case err != nil:
		return c.refuse(data, Invalid, inArchive.detail, err.Error())
	case len(c.Devices) == 0:
		return c.archiveReports(archive, len(data), 0)
	}
	fat := newFatBinary(archive)
	return c.onDevices(len(data), func(d device.Device) source { return c.memberSource(fat, d) })
}

func (c *checker) checkOpenCL(data []byte) []Report {
	content := fatbin.Inspect(data)
	switch {
	case content.Err != nil:
		return c.refuse(data, Invalid, "ELF", content.Err.Error())
	case len(content.IR.Module) == 0:
		return c.refuse(data, NotZebin, "ELF", "this OpenCL ELF file holds no IR, and the driver takes nothing else from one")
	}
	s := irSource(content.IR, "the IR of this OpenCL ELF file")
	if f, err := elfdec.Decode(data); err == nil {
		if binary := f.SectionOfType(fatbin.SectionDeviceBinary); binary != nil {
			s.notes.warn(inSection(binary.Name), "the driver ignores this %v, and takes only the IR", input.KindOf(binary.Data))
		}
	}
	return c.checkIR(s, len(data))
}

func (c *checker) checkIR(s source, size int) []Report {
	if len(c.Devices) > 0 {
		return c.onDevices(size, func(device.Device) source { return s })
	}
	r := c.irReport(s.ir, size)
	r.add(&s.notes, c.API)
	return []Report{r}
}

func (c *checker) onDevices(size int, sourceFor func(device.Device) source) []Report {
	reports := make([]Report, len(c.Devices))
	for i, d := range c.Devices {
		reports[i] = c.deviceReport(sourceFor(d), d, size)
	}
	return reports
}

// refuse reports an input that no device takes.
func (c *checker) refuse(data []byte, failure Failure, where, why string) []Report {
	r := Report{Size: len(data)}
	r.fail(failure, where, why)
	return c.forEachDevice(r, r.Findings[0].Message)
}

// forEachDevice repeats a report of rejection.
func (c *checker) forEachDevice(r Report, why string) []Report {
	reports := slices.Repeat([]Report{r}, max(len(c.Devices), 1))
	for i, d := range c.Devices {
		reports[i].Verdict = &Verdict{Device: d, Reason: why}
	}
	return reports
}

func (c *checker) zebinReport(data []byte) Report {
	im := decodeImage(data, c.IgnoreUnknown)
	r := Report{Size: len(data)}
	r.addImage(im, c.API)
	if im.known {
		r.add(im.onDevice(im.device), c.API)
	}
	return r
}

func (c *checker) irReport(ir fatbin.IR, size int) Report {
	r := Report{Size: size, Target: "any device (IR)"}
	if damage := c.module(ir.Module).damage; damage != "" {
		r.fail(Invalid, "IR", damage)
	}
	return r
}

func (c *checker) image(data []byte) *image {
	key := spanOf(data)
	if c.images[key] == nil {
		c.images[key] = decodeImage(data, c.IgnoreUnknown)
	}
	return c.images[key]
}

func (c *checker) module(data []byte) *module {
	key := spanOf(data)
	if c.modules[key] == nil {
		c.modules[key] = readModule(data)
	}
	return c.modules[key]
}
