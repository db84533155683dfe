package message

// This file describes what send and sendc ask of the load/store cache.

var (
	addressSizeField = field{7, 2}
	vnniBit          = field{7, 1}
	dataSizeField    = field{9, 3}
	vectorField      = field{12, 3}
	channelsField    = field{12, 4}
	transposeBit     = field{15, 1}
	cachingField     = field{16, 4}
	addressTypeField = field{29, 2}
)

// The values of addressSizeField.
const (
	a32 = 2
	a64 = 3
)

// The values of addressTypeField.
const (
	flat = iota
	bindlessSurface
	surfaceState
	bindingTable
)

var addressSizes = [4]struct {
	name  string
	bytes int
}{1: {".a16", 2}, a32: {".a32", 4}, a64: {".a64", 8}}

// The L1 and L3 policies, by cachingField. Its lowest bit counts only in loads, and only since Xe2.
var (
	loadCaching = [16]string{
		"", "", ".uc.uc", ".uc.uc", ".uc.ca", ".uc.ca", ".ca.uc", ".ca.uc",
		".ca.ca", ".ca.ca", ".st.uc", ".st.uc", ".st.ca", ".st.ca", ".ri.ca", ".ri.ca",
	}
	loadCachingXe2 = [16]string{0x5: ".uc.cc", 0x9: ".ca.cc", 0xE: ".ri.ri"}
	storeCaching   = [8]string{"", ".uc.uc", ".uc.wb", ".wt.uc", ".wt.wb", ".st.uc", ".st.wb", ".wb.wb"}
)

func (t text) lsc(s *Send) text {
	op := s.lscOp()
	switch {
	case op == nil:
		return t
	case op.layout == fence:
		return t.fence(s)
	case op.layout == compression:
		return t.compression(s, op)
	case op.layout == readState:
		if addressTypeField.of(s.Desc) == flat || s.hasStrayOffset() {
			t = t.add(op.prose)
		} else {
			t = t.mnemonic(s, op.name).address(s, op)
		}
		return t.coordinates(s, src0LenField.of(s.Desc), addressing{})
	case op.layout == block2D && s.SFID == TGM:
		return t.typedBlock(s, op)
	}
	return t.transfer(s, op)
}

// transfer describes a load, a store or an atomic operation.
func (t text) transfer(s *Send, op *lscOp) text {
	size := addressSizeField.of(s.Desc)
	if op.layout == block2D {
		size = a64
	} else if op.has(counter) {
		size = a32
	}
	if size == 0 || s.isFaultyTransfer(op) {
		t = t.add(op.prose)
	} else {
		t = t.mnemonic(s, op.name).add(dataSizes[dataSizeField.of(s.Desc)].name).shape(s, op)
		t = t.add(addressSizes[size].name).caching(s, op).address(s, op)
	}
	if !s.takesCoordinates(op) {
		return t
	}
	return t.coordinates(s, src0LenField.of(s.Desc), addressing{int(s.ExecSize), addressSizes[size].bytes, op.has(multisample)})
}

func (s *Send) isFaultyTransfer(op *lscOp) bool {
	return !s.ExDescIsReg && s.ExDesc&0x7FF != 0 ||
		s.hasStrayOffset() ||
		op.layout == quad && !channelsField.isSet(s.Desc) ||
		op.has(status) && (transposeBit.isSet(s.Desc) || dstLenField.of(s.Desc) != 1)
}

// hasStrayOffset reports an immediate offset beside a binding table index in a register, which has none.
func (s *Send) hasStrayOffset() bool {
	return s.Platform >= Xe2 && s.ExDescIsReg && s.ExDescOffset != 0 && addressTypeField.of(s.Desc) == bindingTable
}

func (t text) typedBlock(s *Send, op *lscOp) text {
	if kind := addressTypeField.of(s.Desc); kind == flat || kind == surfaceState || s.hasStrayOffset() {
		t = t.add(op.prose)
	} else {
		t = t.mnemonic(s, op.name).add(".d32.a32").caching(s, op).address(s, op)
	}
	return t.coordinates(s, src0LenField.of(s.Desc), addressing{})
}

// shape appends what each address transfers: ".xyz", "x4", "x16t".
func (t text) shape(s *Send, op *lscOp) text {
	if op.layout == quad {
		return t.add(".").add(channels[channelsField.of(s.Desc)])
	}
	length, transposed := vectorField.of(s.Desc), transposeBit.isSet(s.Desc)
	t = t.add(vectorNames[length]).addIf(length == 0 && transposed && op.layout != block2D, "x1").addIf(transposed, "t")
	return t.addIf(op.layout == block2D && op.access == load && vnniBit.isSet(s.Desc), "v")
}

func (t text) caching(s *Send, op *lscOp) text {
	switch policy := cachingField.of(s.Desc); {
	case s.SFID == SLM:
		return t
	case op.access != load:
		return t.add(storeCaching[policy>>1])
	case s.Platform >= Xe2 && loadCachingXe2[policy] != "":
		return t.add(loadCachingXe2[policy])
	default:
		return t.add(loadCaching[policy])
	}
}

// address appends the surface and the immediate offset: ".bti[3][A+0x40]", ".flat[A-0x8]" or nothing.
func (t text) address(s *Send, op *lscOp) text {
	kind := addressTypeField.of(s.Desc)
	if kind != flat {
		t = t.add([...]string{bindlessSurface: ".bss[", surfaceState: ".ss[", bindingTable: ".bti["}[kind])
		switch {
		case s.ExDescIsReg:
			t = t.exDescRegister(s)
		case kind == bindingTable:
			t = t.decimal(int(s.ExDesc >> 24))
		default:
			t = t.hex(int(s.ExDesc &^ 0x7FF))
		}
		t = t.add("]")
	}
	offset := s.offset(kind)
	if offset == 0 {
		return t
	}
	t = t.addIf(kind == flat, ".flat").add("[A")
	if kind == flat && op.layout == block2D {
		return t.pair(field{0, 10}.signed(uint64(offset)), field{10, 10}.signed(uint64(offset))).add("]")
	}
	return t.displacement(offset).add("]")
}

// offset returns the bytes that Xe2 and later add to every address of the given type.
func (s *Send) offset(kind int) int {
	word := uint64(s.ExDesc)
	if s.ExDescIsReg {
		word = uint64(s.ExDescOffset)
	}
	switch {
	case s.Platform < Xe2:
		return 0
	case kind == flat:
		return field{12, 20}.signed(word)
	case kind == bindingTable:
		return field{12, 12}.signed(word)
	case s.ExDescIsReg && s.SFID == UGM:
		// Bits 18:16 number the register.
		return field{19, 13}.signed(word)<<4 | field{12, 4}.of(word)
	}
	return 0
}

type fenceOption struct{ name, prose string }

// The options of a fence. One without a name is faulty.
var (
	fenceFlushes = [8]fenceOption{
		{".none", "no op"},
		{".evict", "evict (dirty lines invalidated and evicted)"},
		{".invalidate", "invalidate (all clean lines, but do not evict)"},
		{".discard", "discard (dirty and clean lines invalidated without eviction)"},
		{".clean", "clean (dirty lines written out, but kept in clean state)"},
		{".flushl3", "flush L3 only"},
		{"", "invalid flush type"},
		{"", "invalid flush type"},
	}
	fenceScopes = [8]fenceOption{
		{".group", "thread group"},
		{".local", "slice"},
		{".tile", "tile"},
		{".gpu", "gpu"},
		{".gpus", "all gpus"},
		{".sysrel", "system release"},
		{".sysacq", "system acquire"},
		{"", "invalid flush scope"},
	}
)

func (t text) fence(s *Send) text {
	flush, scope := &fenceFlushes[field{12, 3}.of(s.Desc)], &fenceScopes[field{9, 3}.of(s.Desc)]
	if flush.name == "" || scope.name == "" {
		return t.add("fence ").add(flush.prose).add(" scoped to ").add(scope.prose)
	}
	return t.mnemonic(s, "fence").add(flush.name).add(scope.name)
}

var compressionOps = [...]struct {
	name, prose string
	wholePage   bool
}{
	{"ccs_pc", " page clear (64k)", true},
	{"ccs_sc", " sector clear (2-cachelines)", false},
	{"ccs_pu", " page uncompress (64k)", true},
	{"ccs_su", " sector uncompress (2-cachelines)", false},
}

func (t text) compression(s *Send, op *lscOp) text {
	index := field{17, 3}.of(s.Desc)
	if index >= len(compressionOps) {
		return t.add(op.prose).add("invalid ccs sop")
	}
	sub := &compressionOps[index]
	isFlat64 := addressTypeField.of(s.Desc) == flat && addressSizeField.of(s.Desc) == a64
	if sub.wholePage && !isFlat64 || s.hasStrayOffset() {
		return t.add(op.prose).add(sub.prose)
	}
	return t.mnemonic(s, sub.name).addIf(!sub.wholePage, ".a32").address(s, op)
}
