package concat

import (
	"math"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
)

// A slot is a member of the output.
type slot struct {
	candidate *fatbin.Candidate
	binary    *binary
	order     int // slots are sorted by it, except those moved to the front
	input     int // whose name for the binary this is, or added
}

// added stands for the input of a name that the merge made up.
const added = -1

// A need is what the output owes a device.
type need struct {
	load   fatbin.Load
	binary *binary // one that can give it
	own    bool    // that is the device's own binary, and no other will do
	before offer   // the best before anything was replaced
}

func (n *need) metBy(c *fatbin.Choice) bool {
	return c.Load >= n.load && (!n.own || c.From.Content() == n.binary.content)
}

func (n *need) lost(c fatbin.Choice) bool { return c.Load < n.before.load }

// A plan arranges the output's members until the driver's search meets every need.
type plan struct {
	searches []*fatbin.Search
	needs    []need
	met      []bool
	slots    []*slot
	searched []*fatbin.Candidate // those of slots that the driver can reach
}

func newPlan(searches []*fatbin.Search, needs []need, slots []*slot, fallback *binary) *plan {
	if fallback != nil {
		slots = append(slots, &slot{fallback.named(fatbin.GenericIR), fallback, math.MaxInt, fallback.input})
	}
	p := &plan{searches: searches, needs: needs, met: make([]bool, len(needs))}
	p.take(slots)
	return p
}

func searched(slots []*slot) []*fatbin.Candidate {
	candidates := make([]*fatbin.Candidate, 0, len(slots))
	for _, s := range slots {
		if isSearched(s.candidate.Name) {
			candidates = append(candidates, s.candidate)
		}
	}
	return candidates
}

func (p *plan) outcome(i int) fatbin.Choice { return p.searches[i].Among(p.searched) }

func (p *plan) meets(i int, candidates []*fatbin.Candidate) bool {
	if p.needs[i].load == fatbin.Reject {
		return true
	}
	choice := p.searches[i].Among(candidates)
	return p.needs[i].metBy(&choice)
}

// take makes slots the plan. They differ from the last only in members of the given names, if any.
func (p *plan) take(slots []*slot, names ...string) {
	p.slots, p.searched = slots, searched(slots)
	for i, s := range p.searches {
		if len(names) == 0 || slices.ContainsFunc(names, s.Reaches) {
			p.met[i] = p.meets(i, p.searched)
		}
	}
}

// weigh returns the needs that taking slots would newly meet, and how many met ones it would break.
func (p *plan) weigh(slots []*slot, names ...string) (gained []int, broken int) {
	candidates := searched(slots)
	for i, s := range p.searches {
		if p.needs[i].load == fatbin.Reject || !slices.ContainsFunc(names, s.Reaches) {
			continue
		}
		if met := p.meets(i, candidates); met && !p.met[i] {
			gained = append(gained, i)
		} else if !met && p.met[i] {
			broken++
		}
	}
	return gained, broken
}

func (p *plan) solve() {
	// A binary's own device goes first, so that it gives the name when several would do.
	for _, own := range [...]bool{true, false} {
		for i := range p.needs {
			if !p.met[i] && p.needs[i].own == own {
				p.improve(i)
			}
		}
	}
	// A device always finds its exact version at the front, and that can hide only inexact names.
	pinned := map[device.IP]bool{}
	for again := true; again; {
		again = false
		for i, s := range p.searches {
			if !p.met[i] && !pinned[s.Device.IP] {
				pinned[s.Device.IP], again = true, true
				p.take(slices.Insert(p.slots, 0, p.newSlot(i, s.Prefixes[0])), s.Prefixes[0])
			}
		}
	}
	p.dropSpareCopies()
}

func (p *plan) newSlot(i int, name string) *slot {
	b := p.needs[i].binary
	// Variants share their exact name, so it goes to the binary that serves them better.
	for j, s := range p.searches {
		if s.Prefixes[0] == name && (p.needs[j].load > p.needs[i].load || p.needs[j].own) {
			b = p.needs[j].binary
		}
	}
	return &slot{b.named(name), b, b.order, added}
}

// improve meets one need by the step that helps the most devices, if any step helps on balance.
// Among equals it prefers moving a member to adding one, and an exact name to a wide one.
func (p *plan) improve(i int) {
	var best []*slot
	var bestName string
	var bestGain int
	consider := func(slots []*slot, name string) (harmless bool) {
		gained, broken := p.weigh(slots, name)
		if gain := len(gained) - broken; gain > bestGain && slices.Contains(gained, i) {
			best, bestName, bestGain = slots, name, gain
		}
		return broken == 0 && slices.Contains(gained, i)
	}
	search, b := p.searches[i], p.needs[i].binary
	if at := slices.IndexFunc(p.slots, func(s *slot) bool { return s.binary == b && search.Reaches(s.candidate.Name) }); at > 0 {
		consider(slices.Concat(p.slots[at:at+1], p.slots[:at], p.slots[at+1:]), p.slots[at].candidate.Name)
	}
	inOrder := len(p.slots)
	for inOrder > 0 && p.slots[inOrder-1].order > b.order {
		inOrder--
	}
	for _, name := range search.Names() {
		s := []*slot{p.newSlot(i, name)}
		if !consider(slices.Concat(p.slots[:inOrder], s, p.slots[inOrder:]), name) && inOrder > 0 {
			consider(slices.Concat(s, p.slots), name)
		}
	}
	if best != nil {
		p.take(best, bestName)
	}
}

// dropSpareCopies removes a copy of a binary that serves no device which the other copies miss.
// It spares copies that all come from one archive, which so passes through unchanged, and any name
// that says more than which device it is for.
func (p *plan) dropSpareCopies() {
	copies := map[*fatbin.Content][]*slot{}
	for _, s := range p.slots {
		if _, known := device.Lookup(config(s.binary.content)); known && p.isPlainName(s.candidate.Name) {
			copies[s.binary.content] = append(copies[s.binary.content], s)
		}
	}
	for _, s := range slices.Backward(slices.Clone(p.slots)) {
		all := copies[s.binary.content]
		isSpare := slices.Contains(all, s) && slices.ContainsFunc(all, func(other *slot) bool {
			return other != s && (other.input != s.input || s.input == added)
		})
		if isSpare && p.drop(s) {
			copies[s.binary.content] = slices.DeleteFunc(all, func(other *slot) bool { return other == s })
		}
	}
}

// drop removes a slot if no need suffers. A related binary may take over its name to that end.
func (p *plan) drop(s *slot) bool {
	without := slices.DeleteFunc(slices.Clone(p.slots), func(other *slot) bool { return other == s })
	if _, broken := p.weigh(without, s.candidate.Name); broken == 0 {
		p.take(without, s.candidate.Name)
		return true
	}
	for _, heir := range without {
		if heir.input != added || heir.binary == s.binary ||
			config(heir.binary.content).Architecture() != config(s.binary.content).Architecture() || !p.isPlainName(heir.candidate.Name) {
			continue
		}
		old := heir.candidate
		heir.candidate = heir.binary.named(s.candidate.Name)
		if _, broken := p.weigh(without, old.Name, s.candidate.Name); broken == 0 {
			p.take(without, old.Name, s.candidate.Name)
			return true
		}
		heir.candidate = old
	}
	return false
}

// isPlainName reports whether a name is one that the driver looks for, in any letter case.
func (p *plan) isPlainName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, fatbin.DevicePrefix) &&
		slices.ContainsFunc(p.searches, func(s *fatbin.Search) bool { return slices.Contains(s.Prefixes, name) })
}

func (p *plan) entries() []fatbin.Entry {
	entries := make([]fatbin.Entry, len(p.slots))
	for i, s := range p.slots {
		entries[i] = fatbin.Entry{Name: s.candidate.Name, Data: s.binary.content.Data, More: s.binary.more}
	}
	return entries
}
