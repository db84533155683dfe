package fatbin

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/zebin"
)

// Content is what the driver makes of a file, or of a member, before it decodes any kernel.
// With neither Zebin, Archive nor Err, it is an OpenCL ELF file, which can give only IR.
type Content struct {
	Data    []byte
	Zebin   *zebin.Compat
	IR      IR
	Archive *Archive
	Err     error // why the driver can use nothing of it
}

// Inspect reads data as the driver does. The result borrows data.
func Inspect(data []byte) *Content {
	c := &Content{Data: data}
	if Is(data) {
		c.Archive, c.Err = Parse(data)
	} else {
		c.Err = c.readELF()
	}
	return c
}

// EndsSearch reports whether the content is a zebin so damaged that the driver, on reaching it, fails
// without trying another member. Select passes over it all the same, as over any that is unusable.
func (c *Content) EndsSearch(d device.Device) bool {
	return errors.Is(c.Err, elfdec.ErrDamaged) && endsSearch(c.Data, d)
}

func (c *Content) readELF() error {
	f, err := elfdec.Decode(c.Data)
	switch {
	case IsSPIRV(c.Data):
		return errors.New("it is bare SPIR-V, which the driver takes from an archive only inside an ELF file")
	case err != nil:
		return err
	}
	if faults := TableFaults(f, len(c.Data)); len(faults) > 0 {
		return fmt.Errorf("%w: %v", elfdec.ErrDamaged, faults[0])
	}
	switch {
	case hasZebinType(f.Header):
		z := zebin.FromELF(f)
		compat := z.Compat // a copy, so that the tables of sections are not kept alive
		c.Zebin, c.IR = &compat, ZebinIR(z)
	case f.Class == elf.ELFCLASS64 && typeObjects <= f.Type && f.Type <= typeExecutable:
		c.IR, err = wrappedIR(f)
	default:
		err = fmt.Errorf("the driver loads no ELF file of type %#x", uint16(f.Type))
	}
	return err
}

// Refusal returns why the driver refuses the whole archive, whatever the device, or nil.
func (a *Archive) Refusal() error {
	for i := range a.Members {
		if m := &a.Members[i]; m.Kind != Names && strings.HasPrefix(m.Name, "/") && m.Header[0] == '/' {
			if m.Kind == Index {
				return errors.New(`the driver refuses an archive with a symbol index; "gocloc concat" removes it`)
			}
			return fmt.Errorf("the driver refuses an archive with a member named %q", m.Name)
		}
	}
	return nil
}

// DriverName returns the name by which the driver knows a member: it reads a long name up to the
// first slash, and a BSD one not at all.
func (m *Member) DriverName() string {
	switch {
	case m.Header[0] == '/':
		name, _, _ := strings.Cut(m.Name, "/")
		return name
	case len(m.Header) > headerSize:
		return nameField(m.Header)
	}
	return m.Name
}
