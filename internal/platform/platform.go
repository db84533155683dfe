// Package platform chooses the instruction set in which a zebin's code is read or written.
package platform

import (
	"fmt"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/isa"
)

// OfTarget returns the instruction set of the device that a zebin names. It is 0 for a device that is
// unknown, or older than Xe.
func OfTarget(target device.Target) isa.Platform {
	d, _ := target.Device()
	platform, _ := isa.ParsePlatform(d.ISA)
	return platform
}

// Choose returns the instruction set of the requested device if there is one, and otherwise own, which
// is what the zebin says. A request that contradicts own draws a warning. In an archive, whose members
// are for many devices, the request serves only those that say nothing.
func Choose(own isa.Platform, requested *device.Device, inArchive bool) (platform isa.Platform, warning string) {
	if requested == nil || inArchive && own != 0 {
		return own, ""
	}
	platform, _ = isa.ParsePlatform(requested.ISA)
	if own != 0 && platform != own {
		warning = fmt.Sprintf("the code is for %s, but -device %s overrides that", own, requested.Name)
	}
	return platform, warning
}
