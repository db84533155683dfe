package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/input"
)

// coverage gathers which devices a file serves, and how.
type coverage struct {
	images, withFallback int
	isGeneric            bool // some fallback is a generic_ir member

	built, native map[device.IP]bool

	// A library's images are nearly all laid out alike, and the driver's search is the same for those.
	seenLayout map[string]bool
}

func (c *coverage) add(r *reader, images []*image) {
	if c.seenLayout == nil {
		c.built, c.native, c.seenLayout = map[device.IP]bool{}, map[device.IP]bool{}, map[string]bool{}
	}
	for _, im := range images {
		c.images++
		if fallback := im.fallback(); fallback != "" {
			c.withFallback++
			c.isGeneric = c.isGeneric || fallback == fatbin.GenericIR
		}
		if !slices.ContainsFunc(im.parts, func(p *part) bool { return p.kind == input.Zebin }) {
			continue
		}
		var layout strings.Builder
		for _, p := range im.parts {
			fmt.Fprintln(&layout, p.member, p.kind, p.compat.Target.Config, p.compat.Target.ProductFamily, p.compat.Target.Core, p.compat.Fault)
		}
		if key := layout.String(); !c.seenLayout[key] {
			c.seenLayout[key] = true
			c.addDevices(r, im)
		}
	}
}

func (c *coverage) addDevices(r *reader, im *image) {
	picked := map[*part]bool{}
	for _, listed := range device.All() {
		for _, d := range listed.Variants() {
			if p, _ := im.pick(d); p != nil {
				picked[p], c.native[d.IP] = true, true
			}
		}
	}
	var hidden []string
	for _, p := range im.parts {
		c.built[p.compat.Target.Config] = true
		if d, isKnown := device.Lookup(p.compat.Target.Config); isKnown && !picked[p] && p.member != "" && p.kind == input.Zebin && p.compat.Fits(d) {
			hidden = append(hidden, p.member)
		}
	}
	if len(hidden) > 0 {
		r.warn(im.where(), fmt.Sprintf(`the driver never picks %s; see "gocloc validate"`, someOf(hidden)))
	}
}

// alsoFits names the devices that load native code which was built for another.
func (c *coverage) alsoFits() []string {
	var names []string
	for _, d := range device.All() {
		if c.native[d.IP] && !c.built[d.IP] && !slices.Contains(names, d.Name) {
			names = append(names, d.Name)
		}
	}
	return names
}

func (c *coverage) describeFallback() string {
	text := "SPIR-V"
	if c.isGeneric {
		text += " (" + fatbin.GenericIR + ")"
	}
	switch {
	case c.withFallback == 0:
		return "none"
	case c.images == 1:
		return text
	case c.withFallback == c.images:
		return text + " in every image"
	}
	return fmt.Sprintf("%s in %d of %d images", text, c.withFallback, c.images)
}
