package input

import (
	"errors"
	"fmt"
	"strings"
)

// ErrNoNativeCode means that a file has images, but no zebin among them.
var ErrNoNativeCode = errors.New("no native GPU code")

// Tally counts images by kind.
type Tally [len(kindNames)]int

// String lists the counts, as in "2 zebins and 1 SPIR-V module".
func (t *Tally) String() string {
	var parts []string
	for kind, count := range t {
		switch name := Kind(kind).String(); {
		case count == 1:
			parts = append(parts, "1 "+name)
		case count > 1:
			parts = append(parts, fmt.Sprintf("%d %ss", count, strings.Replace(name, "binary", "binarie", 1)))
		}
	}
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

// NoNativeCode returns the error for a file that holds no zebin, only the images counted.
func (t *Tally) NoNativeCode() error {
	var why string
	switch {
	case *t == Tally{}:
		return ErrNoNativeCode
	case t[SPIRV] > 0:
		why = "; the driver compiles SPIR-V when the program runs"
	case t[Bitcode] > 0:
		why = "; bitcode is compiled for devices when the program is linked"
	case t[PatchToken] > 0:
		why = "; rebuild it as a zebin"
	}
	return fmt.Errorf("%w, only %s%s", ErrNoNativeCode, t, why)
}
