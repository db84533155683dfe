package validate

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/printable"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// A source is what the driver has in hand for a device once it has unpacked a file.
type source struct {
	member string
	size   int    // of the member
	image  *image // nil if there is only IR, or nothing
	misfit string // why there is no native code for the device; "" if image fits
	// failure is that of a misfit that is neither rebuilt nor meant to be.
	failure Failure

	ir       fatbin.IR
	irName   string // for a message
	irMember string
	intended bool // the IR is there as the fallback

	notes defects // about the container
	twin  *image  // a build of the same program for any device, if there is one
}

func zebinSource(im *image, d device.Device) source {
	s := source{image: im, twin: im, ir: im.ir, irName: "its SPIR-V", failure: WrongDevice}
	switch {
	case im.unopenable:
	case im.file.Fault != nil:
		s.misfit = fmt.Sprintf("the zebin's notes are faulty, so it does not fit %v", d)
	case !im.file.Fits(d):
		s.misfit = fmt.Sprintf("the zebin is built for %v and does not fit %v", im.file.Target, d)
	}
	return s
}

func irSource(ir fatbin.IR, name string) source {
	return source{misfit: "there is no native code", failure: WrongDevice, ir: ir, irName: name, intended: true}
}

// An outcome is what one interface makes of a source.
type outcome struct {
	load     fatbin.Load
	reason   string
	failure  Failure  // if reason is a finding of its own
	onDevice *defects // of the native code, if the driver goes on to prepare that
}

func (c *checker) deviceReport(s source, d device.Device, size int) Report {
	o := c.outcome(&s, d, c.API)
	r := Report{Member: text(s.member), Size: cmp.Or(s.size, size), Verdict: &Verdict{d, o.load, printable.String(o.reason)}}
	where := "device " + d.Name
	switch {
	case o.failure != None:
		r.fail(o.failure, where, o.reason)
	case o.load == fatbin.JIT && c.RequireNative:
		r.fail(WrongDevice, where, "native code is required, but "+o.reason)
	}
	if o.load == fatbin.JIT {
		r.Member = text(s.irMember)
	}
	r.add(&s.notes, c.API)
	if s.image != nil {
		r.addImage(s.image, c.API)
	}
	if o.onDevice != nil {
		r.add(o.onDevice, c.API)
	}
	if c.API == LevelZero && s.image != nil && s.misfit == "" {
		// Any other difference comes from a defect, whose finding tells of it.
		if other := c.outcome(&s, d, OpenCL); other.load != o.load && (other.failure != None || other.load == fatbin.JIT) {
			r.warn(where, fmt.Sprintf("under OpenCL the answer is %v: %s", other.load, other.reason))
		}
	}
	if c.embedded {
		r.kernels = c.kernelNames(&s)
	}
	return r
}

func (c *checker) outcome(s *source, d device.Device, api API) outcome {
	im := s.image
	switch {
	case im != nil && im.unopenable:
		return outcome{reason: im.refusal(api).String()}
	case s.misfit != "":
		return c.rebuild(s, d, api, s.misfit)
	}
	if why := s.needsRebuild(d, api); why != "" {
		return c.rebuild(s, d, api, why)
	}
	o := outcome{load: fatbin.Native, onDevice: im.onDevice(d)}
	if refusal := cmp.Or(im.refusal(api), o.onDevice.refusal(api)); refusal != nil {
		o.load, o.reason = fatbin.Reject, refusal.String()
	}
	return o
}

// needsRebuild returns why the driver sets aside code that fits the device, or "".
func (s *source) needsRebuild(d device.Device, api API) string {
	im, hasIR := s.image, len(s.ir.Module) > 0
	if api == OpenCL {
		if i := slices.IndexFunc(im.decoded, func(k zeinfo.Kernel) bool { return k.Bindless }); i >= 0 {
			return fmt.Sprintf("kernel %s is bindless, which OpenCL does not run as it stands", show(im.decoded[i].Name))
		}
	}
	if l, _ := limitsOf(d); !l.checksL1 {
		return ""
	}
	const (
		writeBack        = "wb"
		writeBackOptions = "-cl-store-cache-default=7 -cl-load-cache-default=4"
		lastUnsureMinor  = 60 // later compilers always build for write-back
	)
	switch policy, version := im.info.L1CachePolicy, im.noteVersion(); {
	case api == LevelZero && policy != "":
		if policy != writeBack && hasIR {
			return fmt.Sprintf("the code is built for the L1 cache policy %s, and %v uses %s", policy, d, writeBack)
		}
	case api == OpenCL && !hasIR, version == zeinfo.Version{}, version.Minor > lastUnsureMinor:
	case !bytes.Contains(im.ir.Options, []byte(writeBackOptions)):
		return fmt.Sprintf("the code, of version %v, is not built for the L1 cache policy that %v uses", version, d)
	}
	return ""
}

// rebuild is the outcome when the driver wants to compile IR, for the given reason.
func (c *checker) rebuild(s *source, d device.Device, api API, why string) outcome {
	if len(s.ir.Module) == 0 {
		if s.image != nil {
			why += ", and there is no IR to rebuild from"
		}
		return outcome{reason: why, failure: s.failure}
	}
	module := c.module(s.ir.Module)
	o := outcome{load: fatbin.JIT, reason: fmt.Sprintf("%s, so the driver rebuilds from %s", why, s.irName)}
	switch obstacle := s.obstacle(module, d, api); {
	case s.ir.PISA:
		o = outcome{reason: why + ", and the driver's compiler does not read the PISA section that it would rebuild from", failure: WrongDevice}
	case module.fatal:
		o = outcome{reason: fmt.Sprintf("%s, and the driver cannot compile %s: %s", why, s.irName, module.damage), failure: Invalid}
	case obstacle != "":
		o = outcome{reason: fmt.Sprintf("%s, and the driver cannot rebuild from %s: %s", why, s.irName, obstacle), failure: WrongDevice}
	case module.damage != "":
		o.reason, o.failure = o.reason+", but "+module.damage, Invalid
	}
	if !s.intended {
		o.failure = WrongDevice
	}
	return o
}
