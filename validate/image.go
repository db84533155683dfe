package validate

import (
	"debug/elf"
	"errors"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// Statistics are the figures that "ocloc validate" prints.
type Statistics struct {
	// The initialised bytes of global variables and constants, rounded up to the alignment of the
	// zeros that follow them.
	GlobalVariables uint64             `json:"global_variables"`
	GlobalConstants uint64             `json:"global_constants"`
	Kernels         []KernelStatistics `json:"kernels"`
}

// KernelStatistics are the figures of one kernel. Sizes are in bytes.
type KernelStatistics struct {
	Name                string `json:"name"`
	BindingTableEntries int    `json:"binding_table_entries"`
	CrossThreadSize     int    `json:"cross_thread_data_size"`
	PerThreadSize       int    `json:"per_thread_data_size"`
}

// An image is a zebin, with the defects that it has on any device.
type image struct {
	defects
	file *zebin.File // nil if the ELF tables cannot be read
	// unopenable marks an image that the driver gives up on before it looks at the target or the IR.
	unopenable bool

	device device.Device // that it is built for, if known
	known  bool

	ir                 fatbin.IR
	globals, constants segment
	strings            segment
	code               map[string]int // the section of each kernel's code
	info               *zeinfo.Info
	decoded            []zeinfo.Kernel // those that the driver decodes before it meets a defect
	kernels            map[string]bool // those that the driver knows
	statistics         *Statistics
}

// A segment is memory that the driver allocates for a program: data, followed by zeros.
type segment struct {
	data, zeros uint64
}

func (s segment) size() uint64 { return s.data + s.zeros }

func decodeImage(data []byte, ignoreUnknown bool) *image {
	im := &image{info: &zeinfo.Info{}}
	if !im.open(data) {
		im.unopenable = true
		return im
	}
	im.checkHeader(len(data))
	im.unopenable = im.refusing != 0
	im.device, im.known = im.file.Target.Device()

	im.checkSections()
	im.checkMetadata(ignoreUnknown)
	im.checkCode()
	im.checkNotes()
	im.checkIR()
	im.checkLinking()
	im.collectStatistics()
	return im
}

var inHeader = place{detail: "ELF header"}

func (im *image) open(data []byte) bool {
	header, err := elfdec.Header(data)
	switch {
	case err != nil:
		im.notZebin(err.Error())
		return false
	case header.Type == elf.ET_EXEC && header.Machine == zebin.Machine:
		im.notZebin("it is a debug zebin (ELF type 2), which the driver writes for debuggers and does not load")
		return false
	case header.Type != elf.ET_REL && header.Type != zebin.TypeExecutable:
		im.refuse(inHeader, "the ELF type is %#x; the driver loads only types 1 and %#x", uint16(header.Type), uint16(zebin.TypeExecutable))
		im.list[0].failure = NotZebin
		return false
	}
	im.file, err = zebin.Open(data)
	switch {
	case errors.Is(err, zebin.ErrNotZebin):
		im.notZebin(err.Error())
	case err != nil:
		im.refuse(place{detail: "ELF"}, "%s", printable.String(err.Error()))
	}
	return err == nil
}

func (im *image) notZebin(why string) {
	im.refuse(inHeader, "%s", why)
	im.list[0].failure = NotZebin
}

// checkHeader applies the rules of the driver's ELF reader that are stricter than package elfdec's.
func (im *image) checkHeader(fileSize int) {
	f := im.file
	if f.Encoding != elf.ELFDATA2LSB {
		im.warn(inHeader, "the byte order is given as %d, not little-endian (1), which the driver assumes", f.Encoding)
	}
	for _, fault := range fatbin.TableFaults(f.File, fileSize) {
		at := inHeader
		if fault.Section != fatbin.InHeader {
			at = im.sectionPlace(fault.Section)
		}
		im.refuse(at, "%s", fault.Reason)
	}
}

func (im *image) sectionPlace(index int) place {
	if name := im.file.Sections[index].Name; name != "" {
		return inSection(name)
	}
	return place{}.entry("section", index)
}

func (im *image) checkMetadata(ignoreUnknown bool) {
	if im.file.SectionOfType(zebin.SectionZeInfo) == nil {
		im.warn(place{detail: "file"}, "there is no %s section, so the binary has no kernels", zebin.ZeInfoName)
		return
	}
	sectionsRefused := im.refusing != 0
	im.info = zeinfo.Decode(im.file.ZeInfo(), zeinfo.Options{GRFSize: im.device.GRFSize, IgnoreUnknown: ignoreUnknown})
	if !sectionsRefused {
		im.decoded = im.info.Kernels[:im.info.Decoded]
	}
	im.unopenable = im.unopenable || im.info.Crashes

	failure := [...]Failure{
		zeinfo.Accepted: Invalid, zeinfo.Malformed: Invalid, zeinfo.UnknownVersion: UnknownVersion, zeinfo.UnknownKey: UnknownKey,
	}[im.info.Refusal]
	for _, f := range im.info.Findings {
		refusedBy := both
		switch f.Refusal {
		case zeinfo.Accepted:
			refusedBy = 0
		case zeinfo.OpenCLCrash:
			refusedBy = openCL
		case zeinfo.LevelZeroCrash:
			refusedBy = levelZero
		}
		if im.admits(f.Severity, refusedBy) {
			im.list = append(im.list, defect{atLine(f.Line, f.Kernel).finding(f.Severity, f.Message), refusedBy, failure})
		}
	}
}

// hasTextKernel reports whether the driver adds a kernel for the functions in a plain .text section.
func (im *image) hasTextKernel() bool {
	for i := range im.file.Sections {
		if s := &im.file.Sections[i]; s.Name == zebin.Text && s.Type == elf.SHT_PROGBITS && len(s.Data) > 0 {
			return im.file.SectionOfType(zebin.SectionZeInfo) != nil
		}
	}
	return false
}

func (im *image) collectStatistics() {
	stats := &Statistics{GlobalVariables: im.globals.data, GlobalConstants: im.constants.data}
	stats.Kernels = make([]KernelStatistics, len(im.info.Kernels), len(im.info.Kernels)+1)
	for i := range im.info.Kernels {
		k := &im.info.Kernels[i]
		stats.Kernels[i] = KernelStatistics{text(k.Name), k.BindingTableEntries, k.CrossThreadSize, k.PerThreadSize}
	}
	if im.hasTextKernel() {
		stats.Kernels = append(stats.Kernels, KernelStatistics{Name: zebin.PlaceholderKernel})
	}
	im.statistics = stats
}
