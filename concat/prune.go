package concat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
)

// ErrNothingKept means that none of the devices can load the file to prune.
var ErrNothingKept = errors.New("none of the devices can load it")

// Pruned is what remains of a file, ready for WriteTo. It borrows the input's data.
type Pruned struct {
	io.WriterTo
	// Unserved lists the devices that could not load the input either.
	Unserved []device.Device
}

// Prune keeps the members of a fat binary that the driver picks for the devices, in 64-bit and 32-bit
// processes, and the fallback. Each device loads the result as it loaded the input. Like Merge, it
// repairs a symbol index, BSD names and names that lack "64.". A lone zebin stays as it is.
func Prune(data []byte, devices []device.Device) (*Pruned, error) {
	p := pruner{searches: searchesFor(devices), keep: map[*fatbin.Member]bool{}, served: map[device.IP]bool{}}
	result := new(Pruned)
	switch content := fatbin.Inspect(data); {
	case content.Err != nil:
		return nil, content.Err
	case content.Archive == nil:
		p.surveyLone(content)
		result.WriterTo = bytes.NewReader(data)
	default:
		if damage := content.Archive.Damage(); len(damage) > 0 {
			return nil, damage[0]
		}
		result.WriterTo = &fatbin.Recipe{Entries: p.prune(content.Archive.Files())}
	}
	result.Unserved = slices.DeleteFunc(slices.Clone(devices), func(d device.Device) bool { return p.served[d.IP] })
	if len(result.Unserved) == len(devices) {
		return nil, errors.Join(ErrNothingKept, p.refusal)
	}
	return result, nil
}

type pruner struct {
	searches []*fatbin.Search
	fallback *fatbin.Candidate
	keep     map[*fatbin.Member]bool
	served   map[device.IP]bool
	refusal  error // the first reason why a device is not served
}

func (p *pruner) surveyLone(content *fatbin.Content) {
	for _, s := range p.searches {
		p.served[s.Device.IP] = len(content.IR.Module) > 0 || content.Zebin != nil && content.Zebin.Fits(s.Device)
	}
	if content.Zebin != nil {
		p.refusal = fmt.Errorf("it is a zebin for %v, without IR", content.Zebin.Target)
	}
}

func (p *pruner) prune(files []*fatbin.Member) []fatbin.Entry {
	var wide, narrow, repaired []*fatbin.Candidate
	var order []*fatbin.Member
	for _, f := range files {
		c := &fatbin.Candidate{Name: f.Name, Member: f, Content: sync.OnceValue(func() *fatbin.Content { return fatbin.Inspect(f.Data) })}
		rest, is32 := strings.CutPrefix(f.Name, prefix32)
		switch {
		case isSearched(f.Name):
			wide, order = append(wide, c), append(order, f)
		case lacksPrefix(f.Name):
			c.Name, repaired = fatbin.DevicePrefix+f.Name, append(repaired, c)
		case is32:
			c.Name, narrow, order = fatbin.DevicePrefix+rest, append(narrow, c), append(order, f)
		}
		if p.fallback == nil && strings.HasPrefix(f.Name, fatbin.GenericIR) {
			p.fallback, p.keep[f] = c, true
		}
	}
	p.keepFrom(p.withRepairs(wide, repaired))
	p.keepFrom(narrow)

	var entries []fatbin.Entry
	for _, f := range order {
		if p.keep[f] {
			entries = append(entries, fatbin.Entry{Name: writableName(f.Name), Data: f.Data})
		}
	}
	for _, c := range p.kept(repaired) {
		entries = append(entries, fatbin.Entry{Name: c.Name, Data: c.Member.Data})
	}
	return entries
}

// withRepairs adds the repaired members that give a device native code and cost no device anything.
// They go last, where they hide nothing.
func (p *pruner) withRepairs(candidates, repaired []*fatbin.Candidate) []*fatbin.Candidate {
	tried := map[string]bool{}
	for _, c := range repaired {
		if !slices.ContainsFunc(p.searches, func(s *fatbin.Search) bool { return s.Prefixes[0] == c.Name }) || tried[c.Name] {
			continue
		}
		tried[c.Name] = true
		with := append(slices.Clip(candidates), c)
		if !slices.ContainsFunc(p.searches, func(s *fatbin.Search) bool {
			before, after := s.Among(candidates), s.Among(with)
			return before.Load == fatbin.Native && after.From != before.From || before.IRFrom != nil && after.IRFrom == nil
		}) {
			candidates = with
		}
	}
	return candidates
}

func (p *pruner) kept(candidates []*fatbin.Candidate) []*fatbin.Candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c *fatbin.Candidate) bool { return !p.keep[c.Member] })
}

func (p *pruner) keepFrom(candidates []*fatbin.Candidate) {
	choices := make([]fatbin.Choice, len(p.searches))
	for i, s := range p.searches {
		choices[i] = s.Among(candidates)
		if c := &choices[i]; c.Load == fatbin.Reject {
			p.refusal = cmp.Or(p.refusal, c.Err)
		} else {
			p.served[s.Device.IP] = true
			if c.Load == fatbin.Native || c.Image.Zebin == nil || !p.fallbackEquals(c.IR) {
				p.keep[c.From.Member] = true
			}
		}
		p.keepSteppings(s.Device, candidates)
		if s.Device.Legacy {
			p.keepPatchTokens(s.Device, choices[i].Tried)
		}
	}
	// Dropping a member can uncover one that it hid. Where that changes a choice, what was tried stays.
	for again := true; again; {
		again = false
		kept := p.kept(candidates)
		for i, s := range p.searches {
			before, after := &choices[i], s.Among(kept)
			if before.Load == fatbin.Reject || after.From == before.From || after.Load == fatbin.JIT && before.Load == fatbin.JIT && sameIR(after.IR, before.IR) {
				continue
			}
			for _, attempt := range before.Tried {
				again = again || !p.keep[attempt.Candidate.Member]
				p.keep[attempt.Candidate.Member] = true
			}
		}
	}
}

func (p *pruner) fallbackEquals(ir fatbin.IR) bool {
	return p.fallback != nil && sameIR(p.fallback.Content().IR, ir)
}

// keepSteppings keeps members such as 64.pvc.47. A real part looks for its PCI revision there,
// which its IP version does not tell.
func (p *pruner) keepSteppings(d device.Device, candidates []*fatbin.Candidate) {
	prefix := fatbin.DevicePrefix + d.Platform + "."
	for _, c := range candidates {
		if revision, ok := strings.CutPrefix(c.Name, prefix); ok && len(revision) <= len("255") && strings.Trim(revision, "0123456789") == "" {
			if z := c.Content().Zebin; z != nil && z.Fits(d) {
				p.keep[c.Member] = true
			}
		}
	}
}

// keepPatchTokens keeps the OpenCL ELF files that a legacy device finds. Its own driver loads the
// code in them, which today's ignores.
func (p *pruner) keepPatchTokens(d device.Device, tried []fatbin.Attempt) {
	for _, attempt := range tried {
		if c := attempt.Candidate.Content(); c.Zebin == nil && c.Archive == nil && c.Err == nil && attempt.Prefix != fatbin.GenericIR {
			p.keep[attempt.Candidate.Member], p.served[d.IP] = true, true
		}
	}
}
