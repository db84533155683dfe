package validate

import (
	"slices"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/zebin"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

const (
	kib = 1 << 10
	mib = 1 << 20
)

// limits is what the driver allows a kernel on one device.
type limits struct {
	slm     int // bytes of shared local memory for a work-group
	scratch int // bytes in each scratch slot of a thread
	// groupSize is the most work-items in a group, which threads can lower further.
	groupSize int
	threads   threadRule

	rayTracing, doubles, images, simd8 bool
	stateless                          bool // Intel's compiler must not use surface states for buffers
	checksL1                           bool // code built for another L1 cache policy is rebuilt
}

// threadRule says how a kernel's registers limit its work-groups.
type threadRule uint8

const (
	anyThreads threadRule = iota
	halvedThreads
	xe2Threads
	xe3Threads
	criThreads
)

// limitsOf returns the limits of a device that today's driver supports.
func limitsOf(d device.Device) (l limits, known bool) {
	l = limits{slm: 128 * kib, scratch: 256 * kib, groupSize: 1024, rayTracing: true, doubles: true, images: true}
	switch d.ISA {
	case "XeLP":
		l = limits{slm: 64 * kib, scratch: 2 * mib, groupSize: 512, images: true, simd8: true}
	case "XeHPG":
		l.slm, l.threads, l.simd8, l.doubles = 64*kib, halvedThreads, true, d.Platform != "dg2"
		if d.IP == device.NewIP(12, 55, 0) {
			l.groupSize = 512
		}
	case "XeHPC":
		l.threads, l.images = halvedThreads, false
	case "Xe2":
		l.threads = xe2Threads
	case "Xe3":
		release := d.IP.Release()
		l.threads, l.checksL1, l.rayTracing = xe3Threads, true, release != 3 && release != 4
	case "Xe3p":
		l.slm, l.scratch, l.threads, l.stateless = 192*kib, 16*mib, xe3Threads, true
		if d.Platform == "cri" {
			l.slm, l.threads, l.rayTracing = 384*kib, criThreads, false
		}
	default:
		return limits{}, false
	}
	return l, true
}

// maxGroupSize returns how many work-items a group of the kernel can have.
func (l limits) maxGroupSize(k *zeinfo.Kernel) int {
	const largeGRF = 256
	simd, grf := simdSize(k), k.Env.GRFCount
	threads := 64
	switch l.threads {
	case anyThreads:
		return l.groupSize
	case halvedThreads:
		if grf == largeGRF && simd != 32 {
			return l.groupSize / 2
		}
		return l.groupSize
	case xe2Threads:
		if simd != 1 && (simd != 16 || grf == largeGRF) {
			threads = 32
		}
	case xe3Threads, criThreads:
		switch cri := l.threads == criThreads; {
		case grf == 512 && !cri:
			threads = 16
		case grf == 512, grf == largeGRF, simd == 32:
			threads = 32
		case cri && simd == 1:
		case grf == 192:
			threads = 40
		case grf == 160:
			threads = 48
		}
	}
	return min(l.groupSize, threads*simd)
}

// The driver allocates a kernel's private and scratch memory for every thread of the device at once, so
// the limit depends on the memory fitted. These sizes for one thread are too much for some, and for all.
const (
	largePrivateSize      = 8 * mib
	impossiblePrivateSize = 64 * mib
)

// onDevice returns the defects that the image's native code has on a device that it fits.
func (im *image) onDevice(d device.Device) *defects {
	found := &defects{}
	l, known := limitsOf(d)
	if !known {
		return found
	}
	noSurfaceStates := l.stateless && im.byIGC()
	for i := range im.info.Kernels {
		k := &im.info.Kernels[i]
		at := atLine(k.Env.Line, k.Name)
		creators := both
		if k.Name == zebin.PlaceholderKernel {
			creators = levelZero // OpenCL hides that one
		}
		if size := uint32(k.Env.SLMSize); int64(size) > int64(l.slm) {
			found.refuse(at, "the kernel needs %d bytes of shared local memory, and %v has %d", size, d, l.slm)
		}
		for _, b := range k.MemoryBuffers {
			if b.Type == "scratch" && b.Slot >= 0 && int(b.Size) > l.scratch {
				found.add(Error, creators, atLine(int(b.Line), k.Name), "a thread needs %d bytes of scratch memory, and %v allows %d", b.Size, d, l.scratch)
			} else if b.Type == "scratch" && b.Size > largePrivateSize {
				found.warn(atLine(int(b.Line), k.Name), "a thread needs %d bytes of scratch memory, which the device may not have for each", b.Size)
			}
			if b.Type == "scratch" && b.Slot == -1 && int(b.Size) > l.slm {
				found.refuse(atLine(int(b.Line), k.Name), "the driver takes the size of scratch slot -1 for that of shared local memory, and %v has %d bytes", d, l.slm)
			}
		}
		if size := k.GlobalPrivateSize; size > impossiblePrivateSize {
			found.add(Error, creators, at, "a thread needs %d bytes of private memory, more than the device has for each", size)
		} else if size > largePrivateSize {
			found.warn(at, "a thread needs %d bytes of private memory, which the device may not have for each", size)
		}
		if items, most := groupItems(k), l.maxGroupSize(k); items > int64(most) && most > 0 {
			found.add(Error, levelZero, at, "the kernel requires work-groups of %d items, and %v allows it %d", items, d, most)
		}
		if simdSize(k) == 8 && !l.simd8 {
			found.add(Error, creators&openCL, at, "the kernel is SIMD8, which %v cannot run", d)
		}
		if !l.rayTracing && tracesRays(k) {
			found.add(Error, levelZero, at, "the kernel traces rays, which %v cannot", d)
		}
		if !l.images && len(k.InlineSamplers) > 0 {
			found.add(Error, levelZero, atLine(int(k.InlineSamplers[0].Line), k.Name), "the kernel has an inline sampler, and %v has no samplers; Level Zero crashes on that", d)
		}
		if noSurfaceStates && k.StatefulBuffers {
			found.refuse(atLine(k.Line, k.Name), "the kernel has stateful or bindless buffers, and %v takes only stateless ones", d)
		}
	}
	return found
}

// simdSize returns the lanes that the driver counts in a thread: one, if the local ids are packed.
func simdSize(k *zeinfo.Kernel) int {
	if slices.ContainsFunc(k.PerThreadPayload, func(a zeinfo.PerThreadArgument) bool { return a.Type == zeinfo.PackedLocalIDs && a.Size != 0 }) {
		return 1
	}
	return int(k.Env.SIMDSize)
}

// groupItems returns the size of the work-groups that a kernel requires, or 0.
func groupItems(k *zeinfo.Kernel) int64 {
	size := k.Env.RequiredWorkGroupSize
	return int64(uint16(size[0])) * int64(uint16(size[1])) * int64(uint16(size[2]))
}

func tracesRays(k *zeinfo.Kernel) bool {
	return k.Env.HasRTCalls || slices.ContainsFunc(k.Payload, func(a zeinfo.PayloadArgument) bool { return a.Type == zeinfo.RTGlobalBuffer })
}
