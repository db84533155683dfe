package isa

// A compact instruction is a native one in half the bits. It copies the opcode, the dependencies and the register
// numbers, has 12 bits for an immediate, and for all the rest holds indices into tables of common bit patterns.

// compactTable is such a table, as the manuals print it.
type compactTable struct {
	columns scatter // the native bits that a row's bits go to
	rows    []uint64
}

// compactSet is a platform's tables.
type compactSet struct {
	control, dataType, subregister, src0, src1 *compactTable // for one and two sources
	unaryDataType                              *compactTable // where it differs
	ternary, dpas                              ternaryTables
}

type ternaryTables struct{ control, source, subregister *compactTable }

// lookup is a compactTable made ready for use, with its rows as native bits.
type lookup struct {
	index, indexHigh field // in the compact word; indexHigh continues a three-bit index
	columns          word
	rows             [32]word
	indices          [32]uint64 // each row's index, in place in the compact word
	slots            [128]uint8 // a hash table of 1 + the index of the first row that has some bits
	problem          string
}

// newLookup leaves out the columns in ignored, whose bits an instruction has other uses for, or none.
func newLookup(t *compactTable, ignored word, index [2]field, problem string) *lookup {
	l := &lookup{index: index[0], indexHigh: index[1], columns: t.columns.mask(), problem: problem}
	l.columns = word{l.columns[0] &^ ignored[0], l.columns[1] &^ ignored[1]}
	for i, packed := range t.rows {
		var row word
		t.columns.put(&row, packed)
		l.rows[i] = word{row[0] & l.columns[0], row[1] & l.columns[1]}
		l.indices[i] = uint64(i)&uint64(l.index.mask)*l.index.unit | uint64(i)>>3*l.indexHigh.unit
		if slot := l.slot(l.rows[i][0], l.rows[i][1]); *slot == 0 {
			*slot = uint8(i + 1)
		}
	}
	return l
}

// slot returns the hash table's entry for a row, which is 0 if there is no such row.
func (l *lookup) slot(low, high uint64) *uint8 {
	for i := scramble(low>>16+high) >> 57; ; i++ {
		slot := &l.slots[i%128]
		if row := &l.rows[(*slot-1)%32]; row[0] == low && row[1] == high || *slot == 0 {
			return slot
		}
	}
}

func (l *lookup) row(compact uint64) *word {
	return &l.rows[(compact>>(l.index.at&63)&uint64(l.index.mask)|compact>>(l.indexHigh.at&63)&uint64(l.indexHigh.mask)<<3)%32]
}

// compactForm is one way to divide the 64 bits.
type compactForm struct {
	inPlace       uint64 // the opcode and the dependencies
	dstAt         uint8
	sources       uint64 // the register numbers that it copies, as bits of the native word's high half
	lookups       []*lookup
	immediateType field // in the native word; absent if the form has no immediate
	covered       word  // the native bits that the form can set
}

// Where the copied parts are: in the native word's low half, in its high half, and in the compact word.
const (
	breakpointAt, dstAt    = 30, 56
	src0At, src1At, src2At = 8, 40, 56

	compactBreakpointAt                         = 7
	compactSrc0At, compactSrc1At, compactSrc2At = 40, 56, 48
)

// moveByte returns the byte at one bit of v, at another.
func moveByte(v uint64, from, to uint8) uint64 { return v >> (from & 63) & 0xFF << (to & 63) }

// compactFamily is the compact forms of some opcodes.
type compactFamily struct {
	plain, withImmediate *compactForm
	isImmediate          field   // in the native word; absent if there is only the plain form
	dataType             *lookup // the table that sets isImmediate
}

const (
	compactImmediateAt   = 52
	compactImmediateBits = 12
)

// expandImmediate returns the 32 native bits for the 12 compact ones.
func expandImmediate(v uint64, t dataType) uint64 {
	switch t {
	case typeD:
		return zeroExtend(uint64(signExtend(v, compactImmediateBits)), 32)
	case typeW:
		return zeroExtend(uint64(signExtend(v, compactImmediateBits)), 16) * 0x10001
	case typeUW:
		return v * 0x10001
	case typeHF:
		return v << 4 * 0x10001
	case typeF:
		return v << 20
	default:
		return v
	}
}

// shrinkImmediate returns the 12 bits that expand to v, if any do.
func shrinkImmediate(v uint64, t dataType) (uint64, bool) {
	short := zeroExtend(v, compactImmediateBits)
	if t.notation() == asFloat {
		short = v >> 20
	}
	return short, expandImmediate(short, t) == v
}

func (f *compactFamily) expand(compact uint64) word {
	form := f.plain
	if f.dataType != nil && f.dataType.row(compact).isSet(f.isImmediate) {
		form = f.withImmediate
	}
	low := compact&form.inPlace | compact>>compactBreakpointAt&1<<breakpointAt | moveByte(compact, form.dstAt, dstAt)
	high := form.sources & (moveByte(compact, compactSrc0At, src0At) | moveByte(compact, compactSrc1At, src1At) | moveByte(compact, compactSrc2At, src2At))
	for _, l := range form.lookups {
		row := l.row(compact)
		low, high = low|row[0], high|row[1]
	}
	w := word{low, high}
	if form.immediateType.present() {
		w[1] |= expandImmediate(compact>>compactImmediateAt, immediateTypes[w.get(form.immediateType)%64]) << 32
	}
	return w
}

const (
	noCompactForm = "the instruction does not fit its compact form, which has no entry for its "
	dropCompacted = "; remove Compacted"
)

func (f *compactFamily) shrink(w *word) (compact uint64, problem string) {
	form := f.plain
	if w.isSet(f.isImmediate) {
		form = f.withImmediate
	}
	low, high, sources := w[0], w[1], w[1]&form.sources
	compact = compactBit | low&form.inPlace | low>>breakpointAt&1<<compactBreakpointAt | moveByte(low, dstAt, form.dstAt) |
		moveByte(sources, src0At, compactSrc0At) | moveByte(sources, src1At, compactSrc1At) | moveByte(sources, src2At, compactSrc2At)
	for _, l := range form.lookups {
		slot := *l.slot(low&l.columns[0], high&l.columns[1])
		if slot == 0 {
			return 0, l.problem
		}
		compact |= l.indices[(slot-1)%32]
	}
	if form.immediateType.present() {
		short, fits := shrinkImmediate(w[1]>>32, immediateTypes[w.get(form.immediateType)%64])
		if !fits {
			return 0, "the immediate does not fit the 12 bits of the compact form" + dropCompacted
		}
		compact |= short << compactImmediateAt
	}
	if w[0]&^form.covered[0] != 0 || w[1]&^form.covered[1] != 0 {
		return 0, noCompactForm + "register numbers, subregisters or options" + dropCompacted
	}
	return compact, ""
}

// compactFamilies holds the families of one platform.
type compactFamilies struct {
	platform                     Platform
	unary, binary, ternary, dpas *compactFamily
}

func (c *compactFamilies) of(f form) *compactFamily {
	switch {
	case f == syncForm && c.platform == XeLP, f == binaryForm, f == lfsrForm, f == shflForm:
		return c.binary
	case f == syncForm, f == unaryForm:
		return c.unary
	case f == ternaryForm, f == bfnForm, f == dnsclForm, f == madmForm && c.platform >= XeHPC:
		return c.ternary
	case f == dpasForm:
		return c.dpas
	default:
		return nil
	}
}

// compactPlaces says where a compact word has each index, and what it copies.
type compactPlaces struct {
	inPlace                                    uint64
	dst                                        uint8
	control, dataType, subregister, src0, src1 [2]field
	ternaryControl, source, ternarySubregister [2]field
}

func compactPlacesOf(p Platform) compactPlaces {
	if p < XeHPC {
		control, types, subregister := [2]field{bitRange(28, 24)}, [2]field{bitRange(34, 30)}, [2]field{bitRange(39, 35)}
		return compactPlaces{
			inPlace: 0xFF00 | opcodeMask, dst: 16,
			control: control, dataType: types, subregister: subregister,
			src0: [2]field{bitRange(51, 48)}, src1: [2]field{bitRange(55, 52)},
			ternaryControl: control, source: types, ternarySubregister: subregister,
		}
	}
	split := [2]field{bitRange(28, 26), bitRange(31, 30)}
	return compactPlaces{
		inPlace: 0x3FF00 | opcodeMask, dst: 32,
		control: [2]field{bitRange(22, 18)}, dataType: split, subregister: [2]field{bitRange(51, 48)},
		src0: [2]field{bitRange(25, 23)}, src1: [2]field{bitRange(55, 52)},
		ternaryControl: [2]field{bitRange(21, 18)}, source: [2]field{bitRange(25, 22)}, ternarySubregister: split,
	}
}

// form returns a compact form that copies the registers of the first sources.
func (at *compactPlaces) form(sources int, immediateType field, lookups ...*lookup) *compactForm {
	f := &compactForm{inPlace: at.inPlace, dstAt: at.dst, lookups: lookups, immediateType: immediateType}
	for _, register := range []uint8{src0At, src1At, src2At}[:sources] {
		f.sources |= 0xFF << register
	}
	f.covered = word{at.inPlace | 1<<breakpointAt | 0xFF<<dstAt, f.sources}
	for _, l := range lookups {
		f.covered = word{f.covered[0] | l.columns[0], f.covered[1] | l.columns[1]}
	}
	if immediateType.present() {
		f.covered[1] |= 0xFFFFFFFF << 32
	}
	return f
}

func (at *compactPlaces) ternary(t ternaryTables) *compactFamily {
	const control = noCompactForm + "mix of execution size, predicate, condition, options and types" + dropCompacted
	return &compactFamily{plain: at.form(3, field{},
		newLookup(t.control, word{}, at.ternaryControl, control),
		newLookup(t.source, word{}, at.source, noCompactForm+"mix of regions, source modifiers and register files"+dropCompacted),
		newLookup(t.subregister, word{}, at.ternarySubregister, noSubregisters))}
}

const noSubregisters = noCompactForm + "mix of subregisters" + dropCompacted

func newCompactFamilies(p Platform) compactFamilies {
	set, at := &compactSets[p], compactPlacesOf(p)
	src1Bits := scatter{{127, 96}}.mask()
	sourceBits := scatter{{71, 67}, {127, 96}}.mask()
	if p >= XeHPC {
		sourceBits = src1Bits
	}
	dataType := func(t *compactTable, ignored word) *lookup {
		return newLookup(t, ignored, at.dataType, noCompactForm+"mix of types, register files and destination stride"+dropCompacted)
	}
	subregister := func(ignored word) *lookup { return newLookup(set.subregister, ignored, at.subregister, noSubregisters) }
	var (
		control = newLookup(set.control, word{}, at.control,
			noCompactForm+"mix of execution size, predicate, condition and options"+dropCompacted)
		src0 = newLookup(set.src0, word{}, at.src0, noCompactForm+"region and modifier of source 0"+dropCompacted)
		src1 = newLookup(set.src1, word{}, at.src1, noCompactForm+"region, modifier and subregister of source 1"+dropCompacted)

		types, immTypes = dataType(set.dataType, word{}), dataType(set.dataType, src1Bits)
		subregisters01  = subregister(src1Bits)
	)
	c := compactFamilies{platform: p, ternary: at.ternary(set.ternary)}
	c.binary = &compactFamily{
		plain:         at.form(2, field{}, control, types, subregister(word{}), src0, src1),
		withImmediate: at.form(1, bitRange(91, 88), control, immTypes, subregisters01, src0),
		isImmediate:   bit(47), dataType: types,
	}
	if set.unaryDataType != nil {
		types = dataType(set.unaryDataType, word{})
		immTypes = types
	}
	c.unary = &compactFamily{
		plain:         at.form(1, field{}, control, types, subregisters01, src0, src1),
		withImmediate: at.form(0, bitRange(43, 40), control, immTypes, subregister(sourceBits), src0),
		isImmediate:   bit(46), dataType: types,
	}
	// On Xe3p the modifier's bit is then the destination's ninth, which no compact form has.
	c.unary.withImmediate.covered[0] &^= 1 << 44
	if c.dpas = c.ternary; set.dpas.control != nil {
		c.dpas = at.ternary(set.dpas)
	}
	return c
}
