package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/parallel"
	"github.com/gocloc/gocloc/zebin"
)

// piece is a file to write.
type piece struct {
	name string
	data []byte
}

// Extract hands write each image of a host file, or each member and module of any other file, and
// returns the names in order. With Options.Devices it hands over the zebins that the driver would pick.
// Names are unique and safe on any system. Write is called from many goroutines.
func Extract(source Source, options Options, write func(name string, data []byte) error) ([]string, error) {
	r := newReader(&source, &options)
	r.isCopying = true
	var names []string
	err := r.eachBatch(func(images []*image) error {
		var pieces []piece
		for _, im := range images {
			if im.Place != "" && len(r.Devices) == 0 {
				pieces = append(pieces, im.whole())
			} else {
				pieces = append(pieces, im.pieces()...)
			}
			r.progress(im.Offset, source.Size)
		}
		for _, p := range pieces {
			names = append(names, p.name)
		}
		if err := r.damage(); err != nil {
			return err
		}
		return parallel.For(len(pieces), func(i int) error { return write(pieces[i].name, pieces[i].data) })
	})
	switch {
	case err != nil:
		return nil, err
	case len(r.Devices) > 0:
		return names, r.absence()
	case len(names) == 0:
		return nil, fmt.Errorf("%s: %w in this %s", source.Name, input.ErrNoImage, source.Kind)
	}
	return names, nil
}

func (im *image) whole() piece {
	const mostNamed = 4
	var devices []string
	seen := map[string]bool{}
	for _, p := range im.parts {
		if name := p.deviceName(); p.kind == input.Zebin && !seen[name] {
			seen[name], devices = true, append(devices, name)
		}
	}
	if len(devices) > mostNamed {
		devices = []string{fmt.Sprintf("%d-devices", len(devices))}
	}
	return piece{joinWords(".", im.Place, strings.Join(devices, "+"), formats[im.Kind].ending), im.Data}
}

func (im *image) pieces() []piece {
	var pieces []piece
	number := 0
	var wrapper []byte
	for _, p := range im.parts {
		if isSibling := sameBytes(p.wrapper, wrapper); !isSibling {
			number++
		}
		stem := joinWords("-", im.Place, fmt.Sprintf("%04d", number), input.FileName(p.member))
		if im.Place != "" && p.member == "" {
			stem = im.Place
		}
		if !p.isKept {
			continue
		}
		if p.wrapper != nil && p.member != "" && !sameBytes(p.wrapper, wrapper) {
			pieces = append(pieces, piece{stem + "." + formats[input.OpenCLELF].ending, p.wrapper})
		}
		wrapper = p.wrapper
		var deviceName string
		if p.kind == input.Zebin {
			deviceName = p.deviceName()
		}
		name := joinWords(".", stem, deviceName, formats[p.kind].ending)
		for recent := pieces[max(0, len(pieces)-3):]; slices.ContainsFunc(recent, func(other piece) bool { return other.name == name }); {
			name += ".2" // the sections of one wrapper can hold the same kind
		}
		pieces = append(pieces, piece{name, p.data})
		if p.kind == input.Zebin && p.hasSPIRV && p.isGenericIR() && p.wrapper == nil {
			if f, err := zebin.Open(p.data); err == nil {
				pieces = append(pieces, piece{stem + "." + formats[input.SPIRV].ending, f.SPIRV()})
			}
		}
	}
	return pieces
}
