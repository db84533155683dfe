package device

import "strings"

// The tables hold only constants and addresses, so they cost nothing at start-up. Their values are
// those of ocloc 26.27, and of ocloc 22.43 for the legacy devices.

type version struct{ architecture, release, revision uint32 }

func (v version) ip() IP { return NewIP(v.architecture, v.release, v.revision) }

// A core is one design of execution unit.
type core struct {
	id      uint32
	isa     string
	grfSize int
}

var (
	gen8Core  = core{11, "", 32}
	gen9Core  = core{12, "", 32}
	gen11Core = core{15, "", 32}
	xeLPCore  = core{18, "XeLP", 32}
	xeHPCore  = core{3077, "XeHP", 32}
	xeHPGCore = core{3079, "XeHPG", 32}
	xeHPCCore = core{3080, "XeHPC", 64}
	xe2Core   = core{3081, "Xe2", 64}
	xe3Core   = core{7680, "Xe3", 64}
	xe3pCore  = core{8960, "Xe3p", 64}
)

// A product is what the driver calls a product family.
type product struct {
	id                    uint32
	core                  *core
	platform, altPlatform string
	legacy                bool

	// From Meteor Lake on, the stepping does not follow from the IP version.
	fixedStepping bool
	stepping      uint32
}

var (
	bdw   = product{id: 16, core: &gen8Core, platform: "bdw", legacy: true}
	skl   = product{id: 18, core: &gen9Core, platform: "skl", legacy: true}
	kbl   = product{id: 19, core: &gen9Core, platform: "kbl", legacy: true}
	cfl   = product{id: 20, core: &gen9Core, platform: "cfl", legacy: true}
	bxt   = product{id: 22, core: &gen9Core, platform: "bxt", legacy: true}
	glk   = product{id: 23, core: &gen9Core, platform: "glk", legacy: true}
	icllp = product{id: 26, core: &gen11Core, platform: "icllp", legacy: true}
	lkf   = product{id: 27, core: &gen11Core, platform: "lkf", legacy: true}
	ehl   = product{id: 28, core: &gen11Core, platform: "ehl", legacy: true}
	tgllp = product{id: 29, core: &xeLPCore, platform: "tgllp"}
	rkl   = product{id: 30, core: &xeLPCore, platform: "rkl"}
	adls  = product{id: 31, core: &xeLPCore, platform: "adls"}
	adlp  = product{id: 32, core: &xeLPCore, platform: "adlp"}
	adln  = product{id: 33, core: &xeLPCore, platform: "adln"}
	dg1   = product{id: 1210, core: &xeLPCore, platform: "dg1"}
	xehp  = product{id: 1250, core: &xeHPCore, platform: "xe_hp_sdv", legacy: true}
	dg2   = product{id: 1270, core: &xeHPGCore, platform: "dg2"}
	pvc   = product{id: 1271, core: &xeHPCCore, platform: "pvc"}
	mtl   = product{id: 1272, core: &xeHPGCore, platform: "mtl", altPlatform: "arl", fixedStepping: true}
	arl   = product{id: 1273, core: &xeHPGCore, platform: "arl", fixedStepping: true}
	bmg   = product{id: 1274, core: &xe2Core, platform: "bmg", fixedStepping: true}
	lnl   = product{id: 1275, core: &xe2Core, platform: "lnl", altPlatform: "bmg", fixedStepping: true, stepping: 4}
	ptl   = product{id: 1300, core: &xe3Core, platform: "ptl", fixedStepping: true, stepping: 4}
	nvls  = product{id: 1340, core: &xe3Core, platform: "nvls", fixedStepping: true}
	nvlp  = product{id: 1360, core: &xe3pCore, platform: "nvlp", fixedStepping: true, stepping: 4}
	cri   = product{id: 1380, core: &xe3pCore, platform: "cri", fixedStepping: true}
)

// A release indexes releases.
type release int

const (
	gen8 release = iota
	gen9
	gen11
	xeLP
	xeHP
	xeHPG
	xeHPC
	xeHPCVG
	xeLPG
	xeLPGPlus
	xe2HPG
	xe2LPG
	xe3LPG
	xe3pLPG
	xe3pXPC
)

var releases = [...]struct{ name, alias, family string }{
	gen8:      {name: "gen8", family: "gen8"},
	gen9:      {name: "gen9", family: "gen9"},
	gen11:     {name: "gen11", family: "gen11"},
	xeLP:      {name: "xe-lp", alias: "gen12lp", family: "xe"},
	xeHP:      {name: "xe-hp", family: "xe"},
	xeHPG:     {name: "xe-hpg", family: "xe"},
	xeHPC:     {name: "xe-hpc", family: "xe"},
	xeHPCVG:   {name: "xe-hpc-vg", family: "xe"},
	xeLPG:     {name: "xe-lpg", family: "xe"},
	xeLPGPlus: {name: "xe-lpgplus", family: "xe"},
	xe2HPG:    {name: "xe2-hpg", family: "xe2"},
	xe2LPG:    {name: "xe2-lpg", family: "xe2"},
	xe3LPG:    {name: "xe3-lpg", family: "xe3"},
	xe3pLPG:   {name: "xe3p-lpg", family: "xe3p"},
	xe3pXPC:   {name: "xe3p-xpc", family: "xe3p"},
}

// A row is one device.
type row struct {
	version    version
	product    *product
	release    release
	acronyms   string    // the product's names, the usual one first; empty for an early stepping
	steppings  string    // names that spell out the stepping
	alsoFits   []version // the other devices that load this one's zebins
	alsoSoldAs *product  // see Device.Variants
}

// rows is in order of IP version.
var rows = [...]row{
	{version: version{8, 0, 0}, product: &bdw, release: gen8, acronyms: "bdw"},
	{version: version{9, 0, 9}, product: &skl, release: gen9, acronyms: "skl"},
	{version: version{9, 1, 9}, product: &kbl, release: gen9, acronyms: "kbl"},
	{version: version{9, 2, 9}, product: &cfl, release: gen9, acronyms: "cfl"},
	{version: version{9, 3, 0}, product: &bxt, release: gen9, acronyms: "apl bxt"},
	{version: version{9, 4, 0}, product: &glk, release: gen9, acronyms: "glk"},
	{version: version{9, 5, 0}, product: &cfl, release: gen9, acronyms: "whl"},
	{version: version{9, 6, 0}, product: &kbl, release: gen9, acronyms: "aml"},
	{version: version{9, 7, 0}, product: &cfl, release: gen9, acronyms: "cml"},
	{version: version{11, 0, 0}, product: &icllp, release: gen11, acronyms: "icllp"},
	{version: version{11, 1, 0}, product: &lkf, release: gen11, acronyms: "lkf"},
	{version: version{11, 2, 0}, product: &ehl, release: gen11, acronyms: "ehl jsl"},
	{version: version{12, 0, 0}, product: &tgllp, release: xeLP, acronyms: "tgllp tgl"},
	{version: version{12, 1, 0}, product: &rkl, release: xeLP, acronyms: "rkl"},
	{version: version{12, 2, 0}, product: &adls, release: xeLP, acronyms: "adl-s rpl-s"},
	{version: version{12, 3, 0}, product: &adlp, release: xeLP, acronyms: "adl-p rpl-p"},
	{version: version{12, 4, 0}, product: &adln, release: xeLP, acronyms: "adl-n"},
	{version: version{12, 10, 0}, product: &dg1, release: xeLP, acronyms: "dg1"},
	{version: version{12, 50, 4}, product: &xehp, release: xeHP, acronyms: "xe-hp-sdv"},
	{version: version{12, 55, 0}, product: &dg2, release: xeHPG, steppings: "dg2-g10-a0"},
	{version: version{12, 55, 1}, product: &dg2, release: xeHPG, steppings: "dg2-g10-a1"},
	{version: version{12, 55, 4}, product: &dg2, release: xeHPG, steppings: "dg2-g10-b0"},
	{version: version{12, 55, 8}, product: &dg2, release: xeHPG, acronyms: "dg2 acm-g10 dg2-g10 ats-m150", steppings: "dg2-g10-c0",
		alsoFits: []version{{12, 56, 5}, {12, 57, 0}}},
	{version: version{12, 56, 0}, product: &dg2, release: xeHPG, steppings: "dg2-g11-a0"},
	{version: version{12, 56, 4}, product: &dg2, release: xeHPG, steppings: "dg2-g11-b0"},
	{version: version{12, 56, 5}, product: &dg2, release: xeHPG, acronyms: "acm-g11 dg2-g11 ats-m75", steppings: "dg2-g11-b1"},
	{version: version{12, 57, 0}, product: &dg2, release: xeHPG, acronyms: "acm-g12 dg2-g12", steppings: "dg2-g12-a0"},
	{version: version{12, 60, 0}, product: &pvc, release: xeHPC, steppings: "pvc-xl-a0"},
	{version: version{12, 60, 1}, product: &pvc, release: xeHPC, acronyms: "pvc-sdv", steppings: "pvc-xl-a0p"},
	{version: version{12, 60, 3}, product: &pvc, release: xeHPC, steppings: "pvc-xt-a0"},
	{version: version{12, 60, 5}, product: &pvc, release: xeHPC, steppings: "pvc-xt-b0"},
	{version: version{12, 60, 6}, product: &pvc, release: xeHPC, steppings: "pvc-xt-b1"},
	{version: version{12, 60, 7}, product: &pvc, release: xeHPC, acronyms: "pvc", steppings: "pvc-xt-c0"},
	{version: version{12, 61, 7}, product: &pvc, release: xeHPCVG, acronyms: "pvc-vg", steppings: "pvc-xt-c0-vg"},
	{version: version{12, 70, 0}, product: &mtl, release: xeLPG, steppings: "mtl-u-a0"},
	{version: version{12, 70, 4}, product: &mtl, release: xeLPG, acronyms: "mtl mtl-u mtl-s mtl-m arl-s arl-u", steppings: "mtl-u-b0",
		alsoFits: []version{{12, 71, 4}}, alsoSoldAs: &arl},
	{version: version{12, 71, 0}, product: &mtl, release: xeLPG, steppings: "mtl-h-a0"},
	{version: version{12, 71, 4}, product: &mtl, release: xeLPG, acronyms: "mtl-h mtl-p", steppings: "mtl-h-b0"},
	{version: version{12, 74, 0}, product: &arl, release: xeLPGPlus, steppings: "arl-h-a0"},
	{version: version{12, 74, 4}, product: &arl, release: xeLPGPlus, acronyms: "arl-h arl", steppings: "arl-h-b0"},
	{version: version{20, 1, 0}, product: &bmg, release: xe2HPG, acronyms: "bmg bmg-g21", steppings: "bmg-g21-a0 bmg-g21-a1 bmg-g21-b0",
		alsoFits: []version{{20, 2, 0}, {20, 4, 4}}},
	{version: version{20, 1, 1}, product: &bmg, release: xe2HPG,
		alsoFits: []version{{20, 1, 0}, {20, 2, 0}, {20, 4, 4}}},
	{version: version{20, 1, 4}, product: &bmg, release: xe2HPG,
		alsoFits: []version{{20, 1, 0}, {20, 2, 0}, {20, 4, 4}}},
	{version: version{20, 2, 0}, product: &bmg, release: xe2HPG, acronyms: "bmg-g31", steppings: "bmg-g31-a0"},
	{version: version{20, 4, 0}, product: &lnl, release: xe2LPG, steppings: "lnl-a0"},
	{version: version{20, 4, 1}, product: &lnl, release: xe2LPG, steppings: "lnl-a1"},
	{version: version{20, 4, 4}, product: &lnl, release: xe2LPG, acronyms: "lnl lnl-m", steppings: "lnl-b0"},
	{version: version{30, 0, 0}, product: &ptl, release: xe3LPG, steppings: "ptl-h-a0"},
	{version: version{30, 0, 4}, product: &ptl, release: xe3LPG, acronyms: "ptl ptl-h", steppings: "ptl-h-b0",
		alsoFits: []version{{30, 1, 0}, {30, 3, 1}, {30, 4, 4}, {30, 5, 4}}},
	{version: version{30, 1, 0}, product: &ptl, release: xe3LPG, acronyms: "ptl-u", steppings: "ptl-u-a0"},
	{version: version{30, 3, 0}, product: &ptl, release: xe3LPG, steppings: "wcl-a0"},
	{version: version{30, 3, 1}, product: &ptl, release: xe3LPG, acronyms: "wcl", steppings: "wcl-a1"},
	{version: version{30, 4, 0}, product: &nvls, release: xe3LPG, steppings: "nvl-s-a0"},
	{version: version{30, 4, 4}, product: &nvls, release: xe3LPG, acronyms: "nvl-s nvl-hx nvl-ul", steppings: "nvl-s-b0"},
	{version: version{30, 5, 0}, product: &nvls, release: xe3LPG, steppings: "nvl-u-a0"},
	{version: version{30, 5, 1}, product: &nvls, release: xe3LPG, steppings: "nvl-u-a1"},
	{version: version{30, 5, 4}, product: &nvls, release: xe3LPG, acronyms: "nvl-u nvl-h", steppings: "nvl-u-b0"},
	{version: version{35, 10, 0}, product: &nvlp, release: xe3pLPG, steppings: "nvl-p-a0"},
	{version: version{35, 10, 4}, product: &nvlp, release: xe3pLPG, acronyms: "nvl-p", steppings: "nvl-p-b0"},
	{version: version{35, 11, 0}, product: &cri, release: xe3pXPC, acronyms: "cri", steppings: "cri-a0"},
}

func (r *row) names() []string { return strings.Fields(r.acronyms + " " + r.steppings) }

// shipped tells a product from its early steppings.
func (r *row) shipped() bool { return r.acronyms != "" }

func (r *row) name() string {
	for _, names := range [...]string{r.acronyms, r.steppings} {
		if first, _, _ := strings.Cut(names, " "); first != "" {
			return first
		}
	}
	return r.version.ip().String()
}

func (r *row) device() Device {
	stepping := r.version.revision
	if r.product.fixedStepping {
		stepping = r.product.stepping
	}
	return Device{
		IP:            r.version.ip(),
		Name:          r.name(),
		ISA:           r.product.core.isa,
		GRFSize:       r.product.core.grfSize,
		Family:        releases[r.release].family,
		Release:       releases[r.release].name,
		Platform:      r.product.platform,
		AltPlatform:   r.product.altPlatform,
		ProductFamily: r.product.id,
		Core:          r.product.core.id,
		Stepping:      stepping,
		Legacy:        r.product.legacy,
	}
}
