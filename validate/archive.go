package validate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/printable"
)

var inArchive = place{detail: "archive"}

const repairHint = `"gocloc concat" repairs this`

// A fatBinary is an archive, with what its devices share.
type fatBinary struct {
	*fatbin.Archive
	damage defects
	zebins func() []zebinMember // worked out once, for a device that has no member
}

type zebinMember struct {
	name string
	*fatbin.Content
}

func newFatBinary(archive *fatbin.Archive) *fatBinary {
	f := &fatBinary{Archive: archive}
	for _, damage := range archive.Damage() {
		f.damage.warn(inArchive, "%s", printable.String(damage.Error()))
	}
	f.zebins = sync.OnceValue(func() (zebins []zebinMember) {
		for _, m := range archive.Files() {
			if content := fatbin.Inspect(m.Data); content.Zebin != nil {
				zebins = append(zebins, zebinMember{m.Name, content})
			}
		}
		return zebins
	})
	return f
}

// overlooked returns the name of a member that would serve a device under a better name or in a
// better place, or "".
func (f *fatBinary) overlooked(d device.Device) string {
	for _, z := range f.zebins() {
		if z.Zebin.Fits(d) {
			return z.name
		}
	}
	return ""
}

// anyBuild returns the archive's first zebin, or nil.
func (c *checker) anyBuild(f *fatBinary) *image {
	if zebins := f.zebins(); len(zebins) > 0 {
		return c.image(zebins[0].Data)
	}
	return nil
}

// memberSource returns what the driver takes from an archive for a device.
func (c *checker) memberSource(archive *fatBinary, d device.Device) source {
	choice := archive.Select(d)
	s := source{ir: choice.IR, failure: WrongDevice, notes: archive.damage}
	for _, attempt := range choice.Tried {
		if content := attempt.Candidate.Content(); content.EndsSearch(d) || content.Zebin != nil && c.image(content.Data).info.Crashes {
			s.member, s.size, s.image = attempt.Candidate.Name, len(content.Data), c.image(content.Data)
			return s
		}
	}
	if choice.Load == fatbin.Reject {
		if s.misfit = choice.Err.Error(); !errors.Is(choice.Err, fatbin.ErrNoMatch) {
			s.failure = Invalid
		} else if name := archive.overlooked(d); name != "" {
			s.misfit += fmt.Sprintf("; member %s fits, but the driver does not find it, and %s", show(name), repairHint)
		}
		s.twin = c.anyBuild(archive)
		return s
	}

	s.member, s.size = choice.From.Name, len(choice.Image.Data)
	if choice.IRFrom != nil {
		s.irMember, s.irName = choice.IRFrom.Name, "the SPIR-V in member "+show(choice.IRFrom.Name)
		if s.intended = strings.HasPrefix(s.irMember, fatbin.GenericIR); s.intended {
			s.irName = show(s.irMember)
		}
	}
	switch {
	case choice.Load == fatbin.Native:
		s.image = c.image(choice.Image.Data)
	case choice.Fallback():
		s.twin = c.anyBuild(archive)
		s.misfit = fmt.Sprintf("no member has native code for %v", d)
	case choice.Image.Zebin != nil:
		s.image = c.image(choice.Image.Data)
		s.misfit = zebinSource(s.image, d).misfit
	default:
		s.misfit = fmt.Sprintf("member %s has no native code", show(s.member))
	}
	s.twin = cmp.Or(s.twin, s.image)
	return s
}
