package inspect

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/zebin"
)

// image is an image of a file, and what it holds.
type image struct {
	input.Image
	number  int
	archive *fatbin.Archive // of a fat binary
	parts   []*part

	faults   []error
	warnings []string
}

func (im *image) where() string {
	if im.Place == "" {
		return ""
	}
	return "image " + im.Place
}

// part is an image that holds no other, or a member of a fat binary, or a module of an OpenCL ELF file.
type part struct {
	image  *image
	member string // with slashes between the names of nested archives
	kind   input.Kind
	data   []byte
	offset int // roughly where the file holds it

	// wrapper is the OpenCL ELF file that holds the part.
	wrapper []byte

	compat   zebin.Compat // of a zebin
	hasSPIRV bool
	isKept   bool
}

func (p *part) where() string {
	if p.member == "" {
		return p.image.where()
	}
	return joinWords(", ", p.image.where(), "member "+p.member)
}

func (p *part) isGenericIR() bool { return strings.HasPrefix(p.member, fatbin.GenericIR) }

// deviceName returns the acronym of a zebin's device, or the best that the zebin says.
func (p *part) deviceName() string {
	d, isKnown := p.compat.Target.Device()
	switch config := p.compat.Target.Config; {
	case config != 0 && d.IP != config:
		return config.String()
	case config != 0:
		return d.Name
	case isKnown && p.compat.Target.ProductFamily != 0:
		return d.Platform
	case isKnown:
		return cmp.Or(d.ISA, d.Family)
	}
	return "unknown"
}

// split finds the image's parts, and keeps those for the devices: all, if there are none.
func (im *image) split(devices []device.Device, onlyPicked bool) {
	im.add("", im.Kind, im.Data, 0, 0)
	if len(devices) == 0 {
		for _, p := range im.parts {
			p.isKept = true
		}
		return
	}
	for _, d := range devices {
		im.keepFor(d, onlyPicked)
	}
}

func (im *image) add(member string, kind input.Kind, data []byte, offset, depth int) {
	switch kind {
	case input.FatBinary:
		im.addMembers(member, data, offset, depth)
	case input.OpenCLELF:
		im.addModules(member, data, offset)
	default:
		im.addPart(member, kind, data, offset, nil)
	}
}

func (im *image) fault(member string, err error) {
	if member != "" {
		err = fmt.Errorf("member %s: %w", member, err)
	}
	im.faults = append(im.faults, err)
}

func (im *image) addMembers(member string, data []byte, offset, depth int) {
	archive, err := fatbin.Parse(data)
	if depth > fatbin.MaxNesting {
		err = fatbin.ErrNesting
	}
	if err != nil {
		im.fault(member, err)
		im.addPart(member, input.Unknown, data, offset, nil)
		return
	}
	if depth == 0 {
		im.archive = archive
	}
	if faults := archive.Damage(); len(faults) > 0 {
		im.fault(member, faults[0])
	}
	for _, m := range archive.Files() {
		const maxName = 255 // every member may point at one long name
		name := joinWords("/", member, m.Name)
		im.add(name[:min(len(name), maxName)], input.KindOf(m.Data), m.Data, offset+m.Offset, depth+1)
	}
}

func (im *image) addModules(member string, data []byte, offset int) {
	f, err := elfdec.Decode(data)
	if err != nil {
		im.fault(member, err)
		im.addPart(member, input.Unknown, data, offset, nil)
		return
	}
	count := len(im.parts)
	for _, sectionType := range [...]elf.SectionType{fatbin.SectionDeviceBinary, zebin.SectionSPIRV, fatbin.SectionLLVM} {
		if s := f.SectionOfType(sectionType); s != nil && len(s.Data) > 0 {
			im.addPart(member, input.KindOf(s.Data), s.Data, offset, data)
		}
	}
	if len(im.parts) == count {
		im.addPart(member, input.OpenCLELF, data, offset, nil)
	}
}

func (im *image) addPart(member string, kind input.Kind, data []byte, offset int, wrapper []byte) {
	p := &part{image: im, member: member, kind: kind, data: data, offset: im.Offset, wrapper: wrapper, hasSPIRV: kind == input.SPIRV}
	if !im.Compressed {
		p.offset += offset
	}
	if kind == input.Zebin {
		if f, err := zebin.Open(data); err == nil {
			p.compat, p.hasSPIRV = f.Compat, len(f.SPIRV()) > 0
		} else {
			p.kind = input.Unknown
			im.fault(member, err)
		}
	}
	im.parts = append(im.parts, p)
}

// pick returns the zebin that the driver loads natively on d, or nil. For a fat binary it also returns
// the driver's choice.
func (im *image) pick(d device.Device) (*part, fatbin.Choice) {
	if im.archive == nil {
		if im.Kind == input.Zebin && im.parts[0].kind == input.Zebin && im.parts[0].compat.Fits(d) {
			return im.parts[0], fatbin.Choice{}
		}
		return nil, fatbin.Choice{}
	}
	choice := im.archive.Select(d)
	if choice.Load == fatbin.Native {
		if i := slices.IndexFunc(im.parts, func(p *part) bool { return sameBytes(p.data, choice.Image.Data) }); i >= 0 {
			return im.parts[i], choice
		}
	}
	return nil, choice
}

// keepFor keeps the zebin that the driver picks for d. Failing that, unless onlyPicked, it keeps those
// that fit, and those that name no device at all.
func (im *image) keepFor(d device.Device, onlyPicked bool) {
	picked, choice := im.pick(d)
	switch {
	case picked != nil:
		picked.isKept = true
		return
	case onlyPicked && choice.Load == fatbin.JIT:
		im.warnings = append(im.warnings, fmt.Sprintf("no zebin for %s; the driver would compile the IR in %s", d, choice.IRFrom.Name))
	case onlyPicked && choice.Err != nil:
		im.warnings = append(im.warnings, choice.Err.Error())
	}
	for _, p := range im.parts {
		switch {
		case onlyPicked, p.kind != input.Zebin, p.isKept:
		case p.compat.Target.Fits(d):
			p.isKept = true
			im.warnings = append(im.warnings, fmt.Sprintf("%s is for %s, but the driver would not load it", cmp.Or(p.member, "the zebin"), d))
		case p.compat.Target == device.Target{}:
			p.isKept = true
		}
	}
}

func sameBytes(a, b []byte) bool { return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0] }

// fallback says what the driver can compile on a device that the image has no code for, or is "".
func (im *image) fallback() string {
	for _, p := range im.parts {
		switch {
		case !p.hasSPIRV:
		case im.archive == nil:
			return "spirv"
		case p.isGenericIR() && (p.wrapper != nil || p.kind == input.Zebin) && im.archive.Refusal() == nil:
			return fatbin.GenericIR
		}
	}
	return ""
}
