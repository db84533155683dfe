package inspect

import (
	"errors"
	"fmt"

	"github.com/gocloc/gocloc/internal/debugelf"
	"github.com/gocloc/gocloc/zebin"
)

// ErrAmbiguous means that the options leave several zebins where one is needed.
var ErrAmbiguous = errors.New("more than one zebin")

// DebugELF returns the debug ELF file of the one zebin that the options leave. Options.Kernel chooses
// among zebins, and removes nothing from the result.
func DebugELF(source Source, options Options, segments []debugelf.Segment) ([]byte, error) {
	r := newReader(&source, &options)
	var chosen *part
	var choices []string
	err := r.eachBatch(func(images []*image) error {
		return eachProgram(r, images,
			func(p *program) (bool, error) { return r.Kernel == nil || len(p.kernels) > 0, nil },
			func(p *part, isWanted bool) error {
				if isWanted {
					chosen, choices = p, append(choices, fmt.Sprintf("%s (%s)", joinWords(" ", p.image.Place, p.member), p.deviceName()))
				}
				return nil
			})
	})
	if err == nil {
		err = r.result(len(choices))
	}
	if err != nil {
		return nil, err
	}
	if len(choices) > 1 {
		return nil, fmt.Errorf("%s: %w: %s", source.Name, ErrAmbiguous, someOf(choices))
	}
	f, err := zebin.Open(chosen.data)
	var data []byte
	if err == nil {
		data, err = debugelf.Encode(f, segments)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", joinWords(": ", source.Name, chosen.where()), err)
	}
	return data, nil
}
