package message

// lscOp is an operation of the load/store cache (LSC). The two kinds of descriptor agree on most opcodes.
type lscOp struct {
	name string
	// prose replaces the usual notation when a descriptor of send or sendc is faulty.
	prose  string
	layout lscLayout
	access lscAccess
	traits lscTraits
}

// lscLayout says how the rest of the descriptor reads.
type lscLayout uint8

const (
	unassigned   lscLayout = iota
	vector                 // a run of elements at each address
	quad                   // a mask of four channels at each address
	block2D                // a rectangle
	readState              // facts about a surface
	fence                  // an ordering of earlier messages
	compression            // an update of the compression state
	watchpoint             // a debugger's register
	cacheControl           // an operation on cache lines
)

// lscAccess selects the meaning of the caching field.
type lscAccess uint8

const (
	load lscAccess = iota
	store
	atomic
)

type lscTraits uint8

const (
	onlySend    lscTraits = 1 << iota // gone from sendg
	onlySendg                         // new with sendg
	status                            // returns which lanes are mapped, not data
	counter                           // updates the surface's counter, so takes no address
	multisample                       // addresses one sample of a pixel
	returns                           // reads a watchpoint
)

func (op *lscOp) has(t lscTraits) bool { return op.traits&t != 0 }

var lscOps = [64]lscOp{
	0x00: {"load", "gathering load", vector, load, 0},
	0x01: {"load_strided", "strided load (a.k.a load_block)", vector, load, onlySend},
	0x02: {"load_quad", "quad load (a.k.a. load_cmask)", quad, load, 0},
	0x03: {"load_block2d", "block2d load", block2D, load, 0},
	0x04: {"store", "scattering store", vector, store, 0},
	0x05: {"store_strided", "strided store (a.k.a store_block)", vector, store, onlySend},
	0x06: {"store_quad", "quad store (a.k.a. store_cmask)", quad, store, 0},
	0x07: {"store_block2d", "block2d store", block2D, store, 0},
	0x08: {"atomic_iinc", "atomic integer increment", vector, atomic, 0},
	0x09: {"atomic_idec", "atomic integer decrement", vector, atomic, 0},
	0x0A: {"atomic_load", "atomic load", vector, atomic, 0},
	0x0B: {"atomic_store", "atomic store", vector, atomic, 0},
	0x0C: {"atomic_iadd", "atomic integer add", vector, atomic, 0},
	0x0D: {"atomic_isub", "atomic integer subtract", vector, atomic, 0},
	0x0E: {"atomic_smin", "atomic signed-integer minimum", vector, atomic, 0},
	0x0F: {"atomic_smax", "atomic signed-integer maximum", vector, atomic, 0},
	0x10: {"atomic_umin", "atomic unsigned-integer minimum", vector, atomic, 0},
	0x11: {"atomic_umax", "atomic unsigned-integer maximum", vector, atomic, 0},
	0x12: {"atomic_icas", "atomic integer compare and swap", vector, atomic, 0},
	0x13: {"atomic_fadd", "atomic float add", vector, atomic, 0},
	0x14: {"atomic_fsub", "atomic float subtract", vector, atomic, 0},
	0x15: {"atomic_fmin", "atomic float minimum", vector, atomic, 0},
	0x16: {"atomic_fmax", "atomic float maximum", vector, atomic, 0},
	0x17: {"atomic_fcas", "atomic float compare and swap", vector, atomic, 0},
	0x18: {"atomic_and", "atomic logical and", vector, atomic, 0},
	0x19: {"atomic_or", "atomic logical or", vector, atomic, 0},
	0x1A: {"atomic_xor", "atomic logical xor", vector, atomic, 0},
	0x1B: {"load_status", "load status", vector, load, status},
	0x1C: {"store_uncompressed", "scattering store uncompressed", vector, store, onlySend},
	0x1D: {"ccs", "compression-state control", compression, store, onlySend},
	0x1E: {"read_state", "read state information", readState, load, 0},
	0x1F: {"fence", "fence", fence, load, 0},
	0x20: {"store_uncompressed_quad", "store quad uncompressed", quad, store, onlySend},
	0x21: {"atomic_bfadd", "", vector, atomic, onlySendg},
	0x22: {"atomic_bfsub", "", vector, atomic, onlySendg},
	0x23: {"atomic_bfmin", "", vector, atomic, onlySendg},
	0x24: {"atomic_bfmax", "", vector, atomic, onlySendg},
	0x25: {"atomic_bfcas", "", vector, atomic, onlySendg},
	0x28: {"atomic_acadd", "atomic counter append add", vector, atomic, counter},
	0x29: {"atomic_acsub", "atomic counter append sub", vector, atomic, counter},
	0x2A: {"atomic_acstore", "atomic counter append store", vector, atomic, counter},
	0x2D: {"get_watchpoint", "", watchpoint, load, onlySendg | returns},
	0x2E: {"set_watchpoint", "", watchpoint, store, onlySendg},
	0x31: {"load_quad_msrt", "load quad from multi-sample render target", quad, load, multisample},
	0x32: {"store_quad_msrt", "store quad to multi-sample render target", quad, store, multisample},
	0x33: {"extended_cache_control", "", cacheControl, load, onlySendg},
}

// loadQuadStatus is the one operation that took over an opcode with sendg.
var loadQuadStatus = lscOp{"load_quad_status", "", quad, load, status}

const loadQuadStatusOpcode = 0x1C

// lscOp returns the message's operation, or nil if its opcode is unassigned.
func (s *Send) lscOp() *lscOp {
	opcode := opcodeField.of(s.Desc)
	op, absent := &lscOps[opcode], onlySendg
	if s.Generalized {
		if opcode == loadQuadStatusOpcode {
			return &loadQuadStatus
		}
		absent = onlySend
	}
	if op.layout == unassigned || op.has(absent) {
		return nil
	}
	return op
}

// takesCoordinates reports whether the operation addresses a typed surface by u, v and r.
func (s *Send) takesCoordinates(op *lscOp) bool {
	return s.SFID == TGM && (op.layout == quad || op.layout == block2D || op.access == atomic)
}

// mnemonic appends the operation and its shared function, as in "load.ugm".
func (t text) mnemonic(s *Send, name string) text { return t.add(name).add(lscUnits[s.SFID]) }

var lscUnits = [16]string{UGM: ".ugm", UGML: ".ugml", SLM: ".slm", TGM: ".tgm", URB: ".urb"}

// dataSize is the size of an element. Small ones can be widened in registers.
type dataSize struct {
	name                       string
	memoryBytes, registerBytes uint8
}

var (
	dataSizes = [8]dataSize{
		{".d8", 1, 1}, {".d16", 2, 2}, {".d32", 4, 4}, {".d64", 8, 8},
		{".d8u32", 1, 4}, {".d16u32", 2, 4}, {".d16u32h", 2, 4}, {".0x7", 0, 0},
	}
	vectorLengths = [8]uint8{1, 2, 3, 4, 8, 16, 32, 64}
	vectorNames   = [8]string{"", "x2", "x3", "x4", "x8", "x16", "x32", "x64"}
)
