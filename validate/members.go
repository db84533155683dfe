package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/parallel"
)

// archiveReports checks each member against its own device.
func (c *checker) archiveReports(archive *fatbin.Archive, size, depth int) []Report {
	whole := Report{Size: size}
	files, refusal := archive.Files(), archive.Refusal()
	switch {
	case refusal != nil:
		whole.fail(Invalid, inArchive.detail, refusal.Error())
	case len(files) == 0:
		whole.fail(Invalid, inArchive.detail, "it has no members")
	}
	for _, damage := range archive.Damage() {
		whole.warn(inArchive.detail, damage.Error())
	}
	var reports []Report
	if len(whole.Findings) > 0 {
		reports = append(reports, whole)
	}

	members := make([][]Report, len(files))
	if err := parallel.For(len(files), func(i int) error {
		members[i] = newChecker(c.Options).memberReports(files[i], depth)
		return nil
	}); err != nil {
		whole.fail(Invalid, inArchive.detail, err.Error())
		return []Report{whole}
	}
	if refusal == nil && len(files) > 0 {
		names := newNameCheck(archive)
		for i, m := range files {
			names.check(m, &members[i][0])
		}
	}
	return append(reports, slices.Concat(members...)...)
}

// memberReports returns at least one report.
func (c *checker) memberReports(m *fatbin.Member, depth int) []Report {
	r := Report{Size: len(m.Data)}
	switch input.KindOf(m.Data) {
	case input.FatBinary:
		inner, err := fatbin.Parse(m.Data)
		if err == nil && depth == fatbin.MaxNesting {
			err = fatbin.ErrNesting
		}
		if err != nil {
			r.fail(Invalid, inArchive.detail, err.Error())
			break
		}
		reports := c.archiveReports(inner, len(m.Data), depth+1)
		for i := range reports {
			reports[i].Member = strings.TrimSuffix(short(m.Name)+"/"+reports[i].Member, "/")
		}
		return reports
	case input.Zebin:
		if content := fatbin.Inspect(m.Data); strings.HasPrefix(m.Name, fatbin.GenericIR) && content.Zebin != nil && content.Zebin.Target == (device.Target{}) {
			r = c.irReport(content.IR, len(m.Data)) // it is there for its IR alone
		} else {
			r = c.zebinReport(m.Data)
		}
	default:
		switch content := fatbin.Inspect(m.Data); {
		case content.Err == nil:
			r = c.irReport(content.IR, len(m.Data))
		case strings.HasPrefix(m.Name, fatbin.DevicePrefix) || strings.HasPrefix(m.Name, fatbin.GenericIR):
			r.fail(Invalid, "member", "the driver can use nothing of it: "+content.Err.Error())
		}
	}
	r.Member = text(m.Name)
	return []Report{r}
}

// A nameCheck finds the members that the driver's search misses or misreads.
type nameCheck struct {
	archive  *fatbin.Archive
	reach    map[*fatbin.Member][]device.Device
	searches []*fatbin.Search
	served   map[device.Device]bool // natively; filled on demand
}

func newNameCheck(archive *fatbin.Archive) *nameCheck {
	n := &nameCheck{archive: archive, reach: archive.Reach(), served: map[device.Device]bool{}}
	for _, listed := range device.All() {
		for _, d := range listed.Variants() {
			n.searches = append(n.searches, fatbin.NewSearch(d))
		}
	}
	return n
}

func (n *nameCheck) check(m *fatbin.Member, r *Report) {
	const where = "member name"
	name := m.DriverName()
	var own device.Device
	var known bool
	if z := r.compat; z != nil && z.Fault == nil {
		if own, known = z.Target.Device(); known && z.Fits(own) {
			if named := n.named(name); len(named) > 0 && !slices.ContainsFunc(named, z.Fits) {
				r.fail(Invalid, where, fmt.Sprintf("%s stands for %v, but the zebin is built for %v", show(name), named[len(named)-1], z.Target))
				return
			}
		}
	}
	if len(n.reach[m]) > 0 || !r.Valid() && !known {
		return
	}

	why := "the driver looks for no member of this name"
	switch {
	case strings.HasPrefix(name, fatbin.GenericIR), slices.ContainsFunc(n.searches, func(s *fatbin.Search) bool { return s.Reaches(name) }):
		why = "the driver's search ends at another member"
	case !strings.HasPrefix(name, fatbin.DevicePrefix):
		why = fmt.Sprintf("the driver looks only at names that start with %q or %q", fatbin.DevicePrefix, fatbin.GenericIR)
	}
	if known && !n.serves(own) {
		r.fail(Invalid, where, fmt.Sprintf("no device can reach this member, not even %v: %s; %s", own, why, repairHint))
	} else {
		r.warn(where, "no device can reach this member: "+why)
	}
}

// named returns the devices that a member's name stands for.
func (n *nameCheck) named(name string) (devices []device.Device) {
	rest, prefixed := strings.CutPrefix(name, fatbin.DevicePrefix)
	for _, s := range n.searches {
		if slices.Contains(s.Prefixes, name) || prefixed && slices.Contains(s.Device.Names(), rest) {
			devices = append(devices, s.Device)
		}
	}
	return devices
}

func (n *nameCheck) serves(d device.Device) bool {
	served, asked := n.served[d]
	if !asked {
		served = n.archive.Select(d).Load == fatbin.Native
		n.served[d] = served
	}
	return served
}
