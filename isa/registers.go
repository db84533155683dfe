package isa

// registerClass is a family of architecture registers, such as acc0 to acc7.
type registerClass struct {
	name   string
	first  uint8 // the register field's value for number 0
	count  uint8 // 0 for a lone register, which is written without a number
	traits registerTraits
	era    era
}

type registerTraits uint8

const (
	undivided registerTraits = 1 << iota // a subregister of 0 is not written
	unscaled                             // subregisters do not count in units of the operand's type
)

// The register field's values that the codec has to know.
const (
	nullRegister    = 0x00
	addressRegister = 0x10
	flagRegister    = 0x30
	scalarRegister  = 0x60
	ipRegister      = 0xA0
)

// registerClasses lists the architecture registers. Where two classes claim a value, the first names it.
var registerClasses = [...]registerClass{
	{"null", nullRegister, 0, undivided, era{}},
	{"a", addressRegister, 1, 0, era{}},
	{"acc", 0x20, 8, 0, era{until: XeHPG}},
	{"acc", 0x20, 16, 0, era{since: XeHPC}},
	{"mme", 0x28, 8, 0, era{}},
	{"f", flagRegister, 2, 0, era{until: XeHPG}},
	{"f", flagRegister, 4, 0, era{since: XeHPC}},
	{"ce", 0x40, 0, undivided | unscaled, era{}},
	{"msg", 0x50, 8, unscaled, era{until: XeHPC}},
	{"msg", 0x50, 2, 0, era{since: Xe2}},
	{"sp", 0x60, 0, 0, era{until: XeLP}},
	{"s", scalarRegister, 1, 0, era{since: Xe3}},
	{"sr", 0x70, 1, 0, era{}},
	{"cr", 0x80, 1, 0, era{}},
	{"n", 0x90, 1, 0, era{}},
	{"ip", ipRegister, 0, undivided | unscaled, era{}},
	{"tdr", 0xB0, 1, 0, era{}},
	{"tm", 0xC0, 1, 0, era{}},
	{"fc", 0xD0, 4, unscaled, era{until: XeHPC}},
	{"fc", 0xD0, 3, 0, era{since: Xe2}},
	{"dbg", 0xF0, 1, 0, era{}},
}

// archRegister is one architecture register. It has no name if the platform lacks it.
type archRegister struct {
	name   snippet
	traits registerTraits
}

func (m *model) addRegisters() {
	for i := range registerClasses {
		class := &registerClasses[i]
		if !class.era.includes(m.platform) {
			continue
		}
		stem := snippetOf(class.name)
		for n := range max(class.count, 1) {
			name := stem
			if class.count > 0 {
				name = stem.plus(m.numbers[n])
			}
			if r := &m.arf[class.first+n]; r.name == 0 {
				*r = archRegister{name, class.traits}
			}
		}
	}
}

// traitsOf returns the traits of a direct operand's register.
func (m *model) traitsOf(o *operand) registerTraits {
	if o.kind == general {
		return 0
	}
	return m.arf[uint8(o.register)].traits
}

// subregisterUnit returns log2 of the bits that one step of the operand's subregister number covers.
func (m *model) subregisterUnit(o *operand) uint8 {
	switch {
	case m.traitsOf(o)&unscaled == 0:
		return o.typ.log2Bits()
	case m.platform >= XeHPC:
		return typeUW.log2Bits()
	default:
		return typeUB.log2Bits()
	}
}
