package validate

import (
	"math"

	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// instructionUnit is the size of a compacted instruction; a full one has twice that.
const instructionUnit = 8

// checkCode matches the kernels of .ze_info with the sections that hold their code and data.
func (im *image) checkCode() {
	f := im.file
	sections := f.Kernels()
	im.code = make(map[string]int, len(sections))
	for _, k := range sections {
		first, repeated := im.code[k.Name]
		switch {
		case !repeated, f.Sections[first].Name == zebin.Text: // the driver looks at .text last
			im.code[k.Name] = k.Section
		case f.Sections[k.Section].Name != zebin.Text:
			im.flaw(im.sectionPlace(k.Section), "sections %d and %d have this name, and the driver uses only the first", first, k.Section)
		}
	}

	im.kernels = make(map[string]bool, len(im.info.Kernels))
	for i := range im.info.Kernels {
		k := &im.info.Kernels[i]
		im.kernels[k.Name] = true
		im.checkKernelCode(k)
		im.checkKernelSetUp(k)
	}
	if im.hasTextKernel() {
		im.kernels[zebin.PlaceholderKernel] = true
	}
	for _, k := range sections {
		switch {
		case !im.kernels[k.Name] && im.info.Refusal == zeinfo.Accepted:
			im.warn(im.sectionPlace(k.Section), "%s has no kernel of this name, so the driver does not load this code", zebin.ZeInfoName)
		case len(k.Code)%instructionUnit != 0:
			im.flaw(im.sectionPlace(k.Section), "its %d bytes are no whole number of instructions", len(k.Code))
		}
	}
}

func (im *image) checkKernelCode(k *zeinfo.Kernel) {
	section, found := im.code[k.Name]
	size := len(im.file.Sections[section].Data)
	switch {
	case k.Name == "" && im.info.Refusal != zeinfo.Accepted:
		return
	case !found:
		im.refuse(atLine(k.Line, k.Name), "there is no section %s%s with the kernel's code", zebin.TextPrefix, show(k.Name))
		return
	case size == 0:
		im.refuse(atLine(k.Line, k.Name), "the section with the kernel's code is empty")
		return
	}
	for _, offset := range [...]struct {
		key   string
		value int32
	}{
		{zeinfo.KeySkipPerThreadDataLoad, k.Env.OffsetToSkipPerThreadDataLoad},
		{zeinfo.KeySkipSetFFIDGP, k.Env.OffsetToSkipSetFFIDGP},
	} {
		switch at := atLine(k.Env.Line, k.Name); {
		case offset.value < 0 || int(offset.value) >= size:
			im.flaw(at, "%s is %d, outside the kernel's %d bytes of code", offset.key, offset.value, size)
		case offset.value%instructionUnit != 0:
			im.flaw(at, "%s is %d, where no instruction can start", offset.key, offset.value)
		}
	}
}

// checkKernelSetUp finds what stops the driver when it prepares a kernel on any device.
func (im *image) checkKernelSetUp(k *zeinfo.Kernel) {
	if k.Attributes.Invalid {
		im.warn(atLine(k.Line, k.Name), "the compiler marked the kernel as invalid (%s), so it cannot be launched", show(k.Attributes.InvalidReason))
	}
	if size := k.Env.RequiredWorkGroupSize; uint16(size[0]) != 0 && (uint16(size[1]) == 0 || uint16(size[2]) == 0) {
		im.add(Error, levelZero, atLine(k.Env.Line, k.Name), "required_work_group_size is %v; Level Zero crashes on a 0 there", size)
	}
	for i := range k.Payload {
		a := &k.Payload[i]
		if a.Type != zeinfo.ConstBase && a.Type != zeinfo.GlobalBase || a.AddrMode == zeinfo.Bindless || uint16(a.Offset) == math.MaxUint16 {
			continue
		}
		memory, name := im.globals, zebin.GlobalData
		if a.Type == zeinfo.ConstBase {
			memory, name = im.constants, zebin.ConstData
		}
		if memory.size() == 0 {
			im.refuse(atLine(int(a.Line), k.Name), "the kernel asks for %v, but %s and its zeros are empty; the driver crashes on that", a.Type, name)
		}
	}
}
