// Package device is the table of Intel GPUs: their names, IP versions and instruction sets, the
// patterns that ocloc's -device takes, and the driver's rule for whether a zebin fits a device.
package device

import "strconv"

// IP is a graphics IP version, packed as in a zebin's product-config note: ten bits of
// architecture, eight of release, eight reserved and six of revision.
type IP uint32

// NewIP packs a version such as 12.60.7. Bits that a field cannot hold are dropped.
func NewIP(architecture, release, revision uint32) IP {
	return IP(architecture<<22 | release&0xff<<14 | revision&0x3f)
}

// Architecture returns the 12 of 12.60.7.
func (ip IP) Architecture() uint32 { return uint32(ip) >> 22 }

// Release returns the 60 of 12.60.7.
func (ip IP) Release() uint32 { return uint32(ip) >> 14 & 0xff }

// Revision returns the 7 of 12.60.7.
func (ip IP) Revision() uint32 { return uint32(ip) & 0x3f }

// String returns the version as in "12.60.7".
func (ip IP) String() string {
	return decimal(ip.Architecture()) + "." + decimal(ip.Release()) + "." + decimal(ip.Revision())
}

func decimal(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

// Device is one stepping of one GPU. Devices can be compared with ==.
type Device struct {
	IP      IP
	Name    string // the usual acronym, or the IP version if there is none
	ISA     string // "XeLP", "XeHP", "XeHPG", "XeHPC", "Xe2", "Xe3" or "Xe3p"; "" before Xe
	GRFSize int    // bytes in a general register

	Family  string // as ocloc groups devices, such as "xe2"
	Release string // the finer group, such as "xe2-hpg"

	// Platform is the driver's name for the product family, which it looks for among the members of
	// a fat binary. AltPlatform, if any, is the name that it tries next.
	Platform, AltPlatform string

	ProductFamily uint32 // as in note 1 of a zebin
	Core          uint32 // as in note 2
	Stepping      uint32 // the PCI revision in the driver's simulation; a real part's may differ

	// Legacy marks a device that ocloc 22.43 knows and today's ocloc and driver do not.
	Legacy bool
}

// String returns the name and IP version, as in "pvc (12.60.7)".
func (d Device) String() string {
	if ip := d.IP.String(); ip != d.Name {
		return d.Name + " (" + ip + ")"
	}
	return d.Name
}

// Names returns every acronym of the device, the usual one first.
func (d Device) Names() []string {
	if r := findRow(d.IP); r != nil {
		return r.names()
	}
	return nil
}

// Variants returns d and any real parts that report d's IP version but belong to another product
// family, and so search a fat binary under another name: Arrow Lake S and U report Meteor Lake's.
func (d Device) Variants() []Device {
	variants := []Device{d}
	if r := findRow(d.IP); r != nil && r.alsoSoldAs != nil {
		other := *r
		other.product = r.alsoSoldAs
		variants = append(variants, other.device())
	}
	return variants
}

// All returns every known device, in order of IP version.
func All() []Device {
	return devicesWhere(func(*row) bool { return true })
}

// Current returns the devices that today's driver supports: All without the legacy ones.
func Current() []Device {
	return devicesWhere(func(r *row) bool { return !r.product.legacy })
}

// Lookup returns the device with an IP version.
func Lookup(ip IP) (Device, bool) {
	if r := findRow(ip); r != nil {
		return r.device(), true
	}
	return Device{}, false
}

func findRow(ip IP) *row {
	for i := range rows {
		if rows[i].version.ip() == ip {
			return &rows[i]
		}
	}
	return nil
}

func devicesWhere(keep func(*row) bool) []Device {
	devices := make([]Device, 0, len(rows))
	for i := range rows {
		if keep(&rows[i]) {
			devices = append(devices, rows[i].device())
		}
	}
	return devices
}
