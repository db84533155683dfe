package zeinfo

import "strings"

// miscEntry is an entry of "kernels_misc_info".
type miscEntry struct {
	Entry
	name string
	args []ArgInfo
}

// unloadedPart reads the rest of the text, from where loadedPart ends.
func (d *decoder) unloadedPart(whole string, info *Info) {
	cut := len(d.text)
	start := strings.LastIndexByte(d.text, '\n') + 1
	number := strings.Count(d.text, "\n") + 1
	if strings.Trim(whole[start:cut], " \t\r\x00") != "" {
		d.flaw(number, "the driver stops reading at the bytes %q, even inside a name or comment", keyMiscInfo)
		return
	}
	d.scanner = scanner{findings: d.findings, text: whole, pos: start, number: number - 1}
	d.advisory = true
	for first := true; d.within(0); first = false {
		switch key := d.key(); {
		case first:
			d.miscInfo()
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

func (d *decoder) miscInfo() {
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
		found, line := len(d.list), int(m.Line)
		switch k := byName[m.name]; {
		case m.name == "":
			if !m.damaged {
				d.warn(line, "the entry of %s has no name", keyMiscInfo)
			}
		case k == nil:
			if d.refusal == Accepted { // else the kernel's own entry may be what is broken
				d.warn(line, "%s describes a kernel that is not among the kernels", keyMiscInfo)
			}
		default:
			k.Args = m.args
			for j := range m.args {
				d.checkArgInfo(k, &m.args[j])
			}
		}
		d.attribute(found, m.name, d.line.number)
	}
}

func (d *decoder) checkArgInfo(k *Kernel, a *ArgInfo) {
	line := int(a.Line)
	switch {
	case a.damaged:
	case a.Index == Unset:
		d.warn(line, "the entry of args_info has no index, so the driver answers no query about arguments")
	case a.Index < 0 || int(a.Index) >= len(k.Args):
		d.warn(line, "index is %d, but args_info has %d entries; the driver crashes on a query about arguments", a.Index, len(k.Args))
	case int(a.Index) >= k.ArgCount && d.refusal == Accepted:
		d.warn(line, "index is %d, but the payload has %d arguments; the driver crashes on a query about arguments", a.Index, k.ArgCount)
	case a.TypeName == "":
		d.warn(line, "argument %d has no type_name", a.Index)
	case a.AddressQualifier == "" || a.AccessQualifier == "" || a.TypeQualifiers == "":
		d.warn(line, "argument %d lacks address_qualifier, access_qualifier or type_qualifiers", a.Index)
	}
}
