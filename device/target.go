package device

import (
	"fmt"
	"slices"
	"strings"
)

// Target is what a zebin's notes, or an old zebin's header, say about the device that it was built
// for. Zero fields are absent.
type Target struct {
	Config              IP
	ProductFamily, Core uint32
	Metadata            uint32 // the raw word of note 3
}

// Steppings returns the range of steppings in the target's metadata, and whether the driver enforces it.
func (t Target) Steppings() (lowest, highest uint32, enforced bool) {
	return t.Metadata >> 8 & 0x1f, t.Metadata >> 16 & 0x1f, t.Metadata&(1<<13) != 0
}

// Fits reports whether the driver takes a zebin with this target as native code for d. A product
// config decides alone; without one, family, core and stepping must all match where they are given.
func (t Target) Fits(d Device) bool {
	if t.Config != 0 {
		if t.Config == d.IP {
			return true
		}
		r := findRow(t.Config)
		return r != nil && slices.ContainsFunc(r.alsoFits, func(v version) bool { return v.ip() == d.IP })
	}
	lowest, highest, enforced := t.Steppings()
	return t.sameFamily(d) && (!enforced || lowest <= d.Stepping && d.Stepping <= highest)
}

func (t Target) sameFamily(d Device) bool {
	return (t.ProductFamily != 0 || t.Core != 0) &&
		(t.ProductFamily == 0 || t.ProductFamily == d.ProductFamily) &&
		(t.Core == 0 || t.Core == d.Core)
}

// Device returns the device that the zebin was built for. If the product config is absent or
// unknown, it returns a representative of the family or core, which has the right instruction set
// and register size but need not fit.
func (t Target) Device() (Device, bool) {
	if d, ok := Lookup(t.Config); ok {
		return d, true
	}
	var best Device
	bestRank := -1
	for i := range rows {
		d := rows[i].device()
		if !t.sameFamily(d) {
			continue
		}
		rank := 0
		for _, merit := range [...]bool{t.Fits(d), rows[i].shipped(), d.Name == d.Platform} {
			rank *= 2
			if merit {
				rank++
			}
		}
		if rank > bestRank {
			best, bestRank = d, rank
		}
	}
	return best, bestRank >= 0
}

// String describes the target for a message: "pvc (12.60.7)", "pvc family" or "XeHPC core".
func (t Target) String() string {
	if t.Config != 0 {
		if d, ok := Lookup(t.Config); ok {
			return d.String()
		}
		return "unknown device " + t.configString()
	}
	d, ok := t.Device()
	var s string
	switch {
	case t.ProductFamily == 0 && t.Core == 0:
		return "no device"
	case !ok:
		return fmt.Sprintf("unknown device (product family %d, core %d)", t.ProductFamily, t.Core)
	case t.ProductFamily != 0:
		s = d.Platform + " family"
	case d.ISA != "":
		s = d.ISA + " core"
	default:
		s = strings.Replace(d.Release, "gen", "Gen", 1) + " core"
	}
	if lowest, highest, enforced := t.Steppings(); enforced {
		s += fmt.Sprintf(", steppings %d to %d", lowest, highest)
	}
	return s
}

// configString keeps a config with reserved bits set from reading as a known version.
func (t Target) configString() string {
	c := t.Config
	if c != NewIP(c.Architecture(), c.Release(), c.Revision()) {
		return fmt.Sprintf("%#08x", uint32(c))
	}
	return c.String()
}
