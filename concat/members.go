package concat

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
)

// A member is one of an input archive's.
type member struct {
	name   string
	binary *binary
	serves []served
}

// served is how a member serves the device of a search.
type served struct {
	search int
	load   fatbin.Load
}

func (m *merger) addArchive(a *fatbin.Archive, from source) error {
	if damage := a.Damage(); len(damage) > 0 {
		return fmt.Errorf("%s: %w", from.file, damage[0])
	}
	files := a.Files()
	members := make([]member, len(files))
	for i, f := range files {
		from.member = f.Name
		members[i] = member{name: writableName(f.Name), binary: m.newBinary(fatbin.Inspect(f.Data), from)}
	}
	hasOwn := map[device.IP]bool{}
	m.survey(members, func(i int) string { return members[i].name }, hasOwn)
	if slices.ContainsFunc(files, func(f *fatbin.Member) bool { return f.DriverName() != f.Name }) {
		// A name that the driver could not read may, once repaired, hide one that it could.
		m.survey(members, func(i int) string { return files[i].DriverName() }, hasOwn)
	}
	for i := range members {
		if err := m.addMember(&members[i], hasOwn); err != nil {
			return err
		}
	}
	return nil
}

// writableName repairs a name that the driver would refuse, or that a table of names cannot hold.
func writableName(name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(name, "\n", "_"), "\x00", "_")
	if name[0] == '/' {
		name = "_" + name[1:]
	}
	return name
}

// survey records which devices each member serves, and which devices find a binary of their own.
func (m *merger) survey(members []member, nameOf func(int) string, hasOwn map[device.IP]bool) {
	var candidates []*fatbin.Candidate
	memberOf := map[*fatbin.Candidate]*member{}
	for i := range members {
		if name := nameOf(i); isSearched(name) {
			c := members[i].binary.named(name)
			candidates, memberOf[c] = append(candidates, c), &members[i]
		}
	}
	for i, s := range m.searches {
		choice := s.Among(candidates)
		if choice.Load == fatbin.Reject || choice.Load == fatbin.JIT && choice.Fallback() && choice.From.Content().Archive == nil {
			continue // the fallback is chosen apart
		}
		from := memberOf[choice.From]
		from.serves = append(from.serves, served{i, choice.Load})
		if choice.Load == fatbin.Native && !choice.Fallback() {
			from.binary.live = true
			if config(choice.Image) == s.Device.IP {
				hasOwn[s.Device.IP] = true
			}
		}
	}
}

func isSearched(name string) bool {
	return strings.HasPrefix(name, fatbin.DevicePrefix) || strings.HasPrefix(name, fatbin.GenericIR)
}

func (m *merger) addMember(mem *member, hasOwn map[device.IP]bool) error {
	b := mem.binary
	if strings.HasPrefix(mem.name, fatbin.GenericIR) {
		m.fallbacks = append(m.fallbacks, b)
	} else {
		var err error
		if b, err = m.place(mem, hasOwn); err != nil {
			return err
		}
	}
	for _, s := range mem.serves {
		m.offers[s.search] = append(m.offers[s.search], offer{s.load, b, b.source})
	}
	return nil
}

// place gives a member its role and its name in the output, and rescues a zebin that no device finds.
func (m *merger) place(mem *member, hasOwn map[device.IP]bool) (*binary, error) {
	name, own := mem.name, *mem.binary
	ip := config(own.content)
	_, known := device.Lookup(ip)
	input := own.input
	if lacksPrefix(name) {
		name, input = fatbin.DevicePrefix+name, added
	}
	forDevice := strings.HasPrefix(name, fatbin.DevicePrefix)
	lost := ip != 0 && !own.live && !hasOwn[ip] && !strings.HasPrefix(name, prefix32) && (known || !forDevice)

	r := role{ip: ip}
	if ip == 0 || !forDevice && !lost {
		r = m.roleByName(name, own.content.Data)
	}
	b, err := m.claim(r, mem.binary)
	if err != nil {
		return nil, err
	}
	if forDevice && own.content.Err != nil {
		m.warnf("%v is kept, though the driver cannot use it: %v", own.source, own.content.Err)
	}
	if isNew := m.addSlot(name, b, own.order, input); !isNew && b.content != own.content {
		m.warnf("%v repeats %v, and is kept once", own.source, b.source)
	}
	if lost {
		m.adopt(b)
	}
	return b, nil
}

// roleByName returns the role of a member whose notes do not give it one.
func (m *merger) roleByName(name string, data []byte) role {
	if d, ok := m.namedDevice(name); ok {
		return role{ip: d.IP}
	}
	r := role{name: name}
	forDriver := strings.HasPrefix(name, fatbin.DevicePrefix) || strings.HasPrefix(name, prefix32)
	if rivals := m.roles[r]; !forDriver && len(rivals) > 0 && !bytes.Equal(rivals[0].content.Data, data) {
		r.sum = crc32.ChecksumIEEE(data) | 1
	}
	return r
}

// lacksPrefix reports whether a name is a bare IP version, as ocloc's concat names a zebin.
func lacksPrefix(name string) bool {
	_, isVersion := device.ParseIP(name)
	return isVersion && !strings.HasPrefix(name, fatbin.DevicePrefix) && !strings.HasPrefix(name, prefix32)
}

// namedDevice returns the device of a name such as 64.12.60.7 or 64.pvc.
func (m *merger) namedDevice(name string) (device.Device, bool) {
	rest, ok := strings.CutPrefix(name, fatbin.DevicePrefix)
	if !ok {
		return device.Device{}, false
	}
	if ip, ok := device.ParseIP(rest); ok {
		return device.Lookup(ip)
	}
	for _, s := range m.searches {
		if s.Device.Platform == rest {
			return device.Target{ProductFamily: s.Device.ProductFamily}.Device()
		}
	}
	return device.Device{}, false
}
