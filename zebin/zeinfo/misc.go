package zeinfo

import (
	"cmp"
	"slices"
	"strings"
)

// miscEntry is an entry of "kernels_misc_info".
type miscEntry struct {
	Entry
	name     string
	spelling string // of the name, with any quotes, which the driver leaves on
	args     []ArgInfo
}

// unloadedPart reads the rest of the text, from where loadedPart ends.
func (d *decoder) unloadedPart(whole string, info *Info) {
	cut := len(d.text)
	start := strings.LastIndexByte(d.text, '\n') + 1
	number := strings.Count(d.text, "\n") + 1
	if strings.Trim(whole[start:cut], " \t\r\x00") != "" {
		d.strayCut(whole, start, number)
		return
	}
	d.scanner = scanner{findings: d.findings, text: whole, pos: start, number: number - 1}
	d.advisory = true
	for first := true; d.within(0); first = false {
		switch key := d.key(); {
		case first:
			d.miscInfo(info)
		case key == keyL1Policy && info.L1CachePolicy == "":
			info.L1CachePolicy = d.oneOf(l1CachePolicies)
		case key == keyKernels || key == keyFunctions || key == keyHostAccess || key == "version":
			d.advisory = false
			d.flaw(d.line.number, "the driver does not read %s after %s", key, keyMiscInfo)
			d.advisory = true
		}
	}
	d.advisory = false
}

// strayCut reports that the loaded part ends inside the line that starts at the given position.
func (d *decoder) strayCut(whole string, start, number int) {
	severity, refusal, effect := Error, Accepted, ""
	next := quietScanner(whole[start:])
	if next.within(0); next.line.number > 1 && next.str(next.line.key) == keyMiscInfo {
		severity = Warning // nothing is lost
	}
	rest := quietScanner(whole[len(d.text):]) // what OpenCL takes for kernels_misc_info
	for rest.within(0) {
	}
	if rest.parserCrashes() {
		refusal, effect = OpenCLCrash, crashesOpenCL
	}
	d.add(severity, refusal, rulePhase, number, "the driver stops reading at the bytes %q, even inside a name or comment%s", keyMiscInfo, effect)
}

func (d *decoder) miscInfo(info *Info) {
	d.misc = slices.Grow(d.misc, len(info.Kernels))
	d.lenient = true
	for depth := d.enter(); d.within(depth); {
		found := len(d.list)
		d.misc = append(d.misc, miscEntry{})
		m := &d.misc[len(d.misc)-1]
		m.Entry = readEntry(d, &miscKeys, m)
		d.attribute(found, m.name, d.line.number)
	}
	d.lenient = false
}

// attachMiscInfo gives the kernels their arguments' names and types.
func (d *decoder) attachMiscInfo(byName map[string]*Kernel) {
	for i := range d.misc {
		m := &d.misc[i]
		found := len(d.list)
		d.checkMiscEntry(m)
		if k := byName[m.name]; k != nil {
			k.Args = m.args
		} else if m.name != "" && d.refusal == Accepted { // else the kernel's own entry may be what is broken
			d.warn(int(m.Line), "%s describes a kernel that is not among the kernels", keyMiscInfo)
		}
		d.attribute(found, m.name, d.line.number)
	}
	if d.illegible || d.misplaced {
		d.spareOpenCL()
	}
	if d.refusal != Accepted {
		return
	}
	var k *Kernel // an entry that names no kernel makes the driver reuse the one before
	for i := range d.misc {
		m := &d.misc[i]
		if k = cmp.Or(byName[m.spelling], k); k == nil {
			d.miscFailed = true
		} else {
			found := len(d.list)
			d.checkArgIndices(m, k)
			d.attribute(found, m.name, d.line.number)
		}
	}
}

func (d *decoder) checkMiscEntry(m *miscEntry) {
	if m.name == "" && !m.damaged {
		d.miscFailed = true
		d.warn(int(m.Line), "the entry of %s has no name", keyMiscInfo)
	}
	for i := range m.args {
		switch a := &m.args[i]; {
		case a.damaged:
		case a.Index == Unset:
			d.miscFailed = true
			d.warn(int(a.Line), "the entry of args_info has no index")
		case a.TypeName == "" || a.AddressQualifier == "" || a.AccessQualifier == "" || a.TypeQualifiers == "":
			d.warn(int(a.Line), "argument %d lacks type_name, address_qualifier, access_qualifier or type_qualifiers", a.Index)
		}
	}
}

func (d *decoder) checkArgIndices(m *miscEntry, k *Kernel) {
	for i := range m.args {
		switch a := &m.args[i]; {
		case a.damaged || a.Index == Unset:
		case a.Index >= 0 && int(a.Index) < len(m.args):
			if int(a.Index) >= k.ArgCount {
				d.warn(int(a.Line), "index is %d, but kernel %s has %d arguments", a.Index, clip(k.Name), k.ArgCount)
			}
		case d.miscFailed:
			d.warn(int(a.Line), "index is %d, but args_info lists %d arguments", a.Index, len(m.args))
		default:
			d.add(Warning, OpenCLCrash, rulePhase, int(a.Line), "index is %d, but args_info lists %d arguments%s", a.Index, len(m.args), crashesOpenCL)
		}
	}
}

const crashesOpenCL = "; OpenCL crashes on that"

// spareOpenCL withdraws the crashes that OpenCL does not reach, because it cannot parse the text.
func (d *decoder) spareOpenCL() {
	for i := range d.list {
		if f := &d.list[i]; f.Refusal == OpenCLCrash {
			f.Refusal, f.Message = Accepted, strings.TrimSuffix(f.Message, crashesOpenCL)
		}
	}
}
