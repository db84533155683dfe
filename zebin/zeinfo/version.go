package zeinfo

import (
	"strconv"
	"strings"
)

// scratchSizesMinor is the minor version from which execution_env states the spill and private sizes.
const scratchSizesMinor = 39

// ParseVersion reads "MAJOR.MINOR" as leniently as the driver does, here and in the version note:
// each side counts as the number that it starts with, or as 0.
func ParseVersion(text string) (v Version, ok bool) {
	major, minor, _ := strings.Cut(text, ".")
	if major == "" || minor == "" {
		return Version{}, false
	}
	return Version{leadingNumber(major), leadingNumber(minor)}, true
}

func leadingNumber(text string) uint32 {
	text = strings.TrimLeft(text, " \t\n\v\f\r")
	end := 0
	if text != "" && (text[0] == '+' || text[0] == '-') {
		end++
	}
	for end < len(text) && class[text[end]] == digit {
		end++
	}
	n, _ := strconv.ParseInt(text[:end], 10, 64) // 0 for no digits, the limit for too many
	return uint32(n)
}

func (d *decoder) version(info *Info) {
	d.hasVersion = true
	text := d.unquoted()
	v, ok := ParseVersion(text)
	known := DriverVersion()
	switch {
	case !ok:
		d.badValue("MAJOR.MINOR")
		return
	case v.Major != known.Major:
		d.add(Error, UnknownVersion, rulePhase, d.line.number, "version %s: the driver reads major version %d only", clip(text), known.Major)
	case v.Minor > known.Minor:
		d.warn(d.line.number, "version %s is newer than the driver's %v", clip(text), known)
	case text != v.String():
		d.warn(d.line.number, "the driver reads version %s as %v", clip(text), v)
	}
	info.Version = v
}
