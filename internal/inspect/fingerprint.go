package inspect

import (
	"cmp"
	"debug/elf"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin/zeinfo"
)

// side is one file of a comparison. It is read twice: for a hash of every kernel, and then for the code
// of those that changed, so that little is held of two large files that are much alike.
type side struct {
	source  *Source
	options Options
	seed    maphash.Seed

	devices []string
	kernels []*fingerprint
	data    map[dataKey]dataSum
}

// fingerprint stands for a kernel.
type fingerprint struct {
	name, shown, device string
	Resources
	digest digest

	isWanted bool
	body     *body // set by load
}

type digest struct {
	code, metadata uint64
	barriers       int
}

type dataKey struct{ device, name string }

// dataSum stands for all the sections of one name, in any order.
type dataSum struct{ size, hash uint64 }

// body is what is compared of a kernel, line by line.
type body struct {
	platform isa.Platform
	base     uint64
	code     []byte
	marks    []mark // in order of offset
	metadata string
}

// mark is a function that starts at an offset, or a relocation there.
type mark struct {
	offset uint64
	reference
	isFunction bool
}

func (p *program) body(k *kernel) *body {
	b := &body{platform: p.platform, base: p.address(k.Section), code: k.Code, metadata: k.meta.Text}
	for _, l := range p.labels[k.Section] {
		if l.Type == elf.STT_FUNC && l.Name != k.Name {
			b.marks = append(b.marks, mark{l.offset, reference{symbol: l.Name}, true})
		}
	}
	for _, r := range p.relocations[k.Section] {
		b.marks = append(b.marks, mark{r.Offset, p.reference(r), false})
	}
	slices.SortStableFunc(b.marks, func(a, b mark) int { return cmp.Compare(a.offset, b.offset) })
	return b
}

func (s *side) fingerprintOf(p *program, k *kernel) *fingerprint {
	var h maphash.Hash
	h.SetSeed(s.seed)
	_, _ = h.Write(k.Code)
	for _, m := range p.body(k).marks {
		maphash.WriteComparable(&h, m)
	}
	return &fingerprint{name: k.Name, shown: k.shown, device: p.deviceName(), Resources: p.resources(k), digest: digest{h.Sum64(), s.hashMetadata(k.meta.Text), k.barriers}}
}

// index reads the hashes.
func (s *side) index() error {
	type result struct {
		kernels []*fingerprint
		data    map[string]dataSum
	}
	s.data = map[dataKey]dataSum{}
	seenDevice := map[string]bool{}
	r := newReader(s.source, &s.options)
	err := r.eachBatch(func(images []*image) error {
		return eachProgram(r, images,
			func(p *program) (found result, _ error) {
				for _, k := range p.kernels {
					found.kernels = append(found.kernels, s.fingerprintOf(p, k))
				}
				found.data = s.hashData(p)
				return found, nil
			},
			func(p *part, found result) error {
				device := p.deviceName()
				if !seenDevice[device] {
					seenDevice[device], s.devices = true, append(s.devices, device)
				}
				s.kernels = append(s.kernels, found.kernels...)
				for name, sum := range found.data {
					total := s.data[dataKey{device, name}]
					s.data[dataKey{device, name}] = dataSum{total.size + sum.size, total.hash + sum.hash}
				}
				return nil
			})
	})
	return cmp.Or(err, r.damage(), r.absence())
}

func (s *side) hashMetadata(text string) uint64 {
	var h maphash.Hash
	h.SetSeed(s.seed)
	for line := range metadataLines(text) {
		_, _ = h.WriteString(strings.TrimSpace(line))
		_ = h.WriteByte('\n')
	}
	return h.Sum64()
}

// hashData covers the program's variables and constants, and its metadata outside the kernels.
func (s *side) hashData(p *program) map[string]dataSum {
	sums := map[string]dataSum{}
	add := func(name string, size, hash uint64) {
		sums[name] = dataSum{sums[name].size + size, sums[name].hash + hash}
	}
	for i := range p.file.Sections {
		if section := &p.file.Sections[i]; isData(section) {
			add(section.Name, section.Size, s.hashSection(p, i, section))
		}
	}
	for _, f := range p.info.Functions {
		add("metadata of functions", 0, maphash.String(s.seed, fmt.Sprint(f.Name, f.Env.SIMDSize, f.Env.GRFCount, f.Env.BarrierCount)))
	}
	for _, access := range p.info.HostAccess {
		add("host access table", 0, maphash.Comparable(s.seed, [2]string{access.DeviceName, access.HostName}))
	}
	if rest := joinWords(" ", append([]string{p.info.L1CachePolicy}, p.info.RequiredLibs...)...); rest != "" {
		add("cache policy and required libraries", 0, maphash.String(s.seed, rest))
	}
	if p.info.Refusal != zeinfo.Accepted && len(p.file.ZeInfo()) > 0 { // no kernel may own the lines that differ
		add("faulty metadata", 0, maphash.Bytes(s.seed, p.file.ZeInfo()))
	}
	return sums
}

func (s *side) hashSection(p *program, index int, section *elfobj.Section) uint64 {
	hash := maphash.Bytes(s.seed, section.Data)
	for _, l := range p.labels[index] {
		hash += maphash.Comparable(s.seed, mark{offset: l.offset, reference: reference{symbol: l.Name}})
	}
	for _, r := range p.relocations[index] {
		hash += maphash.Comparable(s.seed, mark{offset: r.Offset, reference: p.reference(r)})
	}
	return maphash.Comparable(s.seed, hash)
}

// load reads the bodies of the wanted kernels.
func (s *side) load() error {
	options := s.options
	options.Warn, options.Progress = nil, nil
	r := newReader(s.source, &options)
	rest := s.kernels
	err := r.eachBatch(func(images []*image) error {
		return eachProgram(r, images,
			func(p *program) (*program, error) { return p, nil },
			func(_ *part, p *program) error {
				if len(p.kernels) > len(rest) {
					return s.changedUnderfoot()
				}
				for i, k := range p.kernels {
					if !rest[i].isWanted {
						continue
					}
					b := p.body(k)
					if p.image.Compressed { // or one kernel would keep its whole image
						b.code, b.metadata = slices.Clone(b.code), strings.Clone(b.metadata)
					}
					rest[i].body = b
				}
				rest = rest[len(p.kernels):]
				return nil
			})
	})
	if err == nil && len(rest) > 0 {
		err = s.changedUnderfoot()
	}
	return err
}

func (s *side) changedUnderfoot() error {
	return fmt.Errorf("%s: it changed while it was being read", s.source.Name)
}
