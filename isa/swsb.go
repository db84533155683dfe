package isa

import "slices"

// swsb is an instruction's part in the software scoreboard: what it waits for, and which token it sets.
type swsb struct {
	pairing
	distance uint8 // how many instructions back, if there is a pipe
	token    uint8 // if there is a use
}

// pairing is the kind of an instruction's distance and the use of its token.
type pairing struct {
	pipe pipe
	use  tokenUse
}

// pipe is where a distance is counted.
type pipe uint8

const (
	noPipe pipe = iota
	ownPipe
	allPipes
	floatPipe
	integerPipe
	longPipe
	mathPipe
	scalarPipe
	pipeCount
)

// pipeLetters has the letter that precedes the @, for allPipes and later.
const pipeLetters = "  AFILMS"

type tokenUse uint8

const (
	noToken tokenUse = iota
	waitDst
	waitSrc
	setToken
	incToken
	// noAccSBSet is not a use of a token, but it takes the place of one.
	noAccSBSet
	useCount
)

// useNames has what follows the token and a dot.
var useNames = [useCount]string{waitDst: "dst", waitSrc: "src", incToken: "inc"}

const (
	noAccSBSetName = "NoAccSBSet"
	maxDistance    = 7
)

// swsbClass groups the instructions that read a combined distance and token in the same way.
type swsbClass uint8

const (
	aluClass swsbClass = iota
	mathClass
	sendClass
	dpasClass
	classCount
)

// swsbScheme is a platform's encoding of the field. A value is a distance added to a pipe's code, a token added
// to a use's code, or, from 8 times the number of tokens up, a pairing, a distance and a token.
type swsbScheme struct {
	tokenBits uint8
	pipes     [pipeCount]uint8 // 0 means that the platform lacks the pipe, except for ownPipe
	uses      [useCount]uint8  // 0 means that the platform lacks the use
	pairings  [classCount][3]pairing
	// sendSetsToken says that a send may neither wait for a token nor, but for the scalar pipe, state a distance alone.
	sendSetsToken bool
}

func swsbSchemeOf(p Platform) *swsbScheme {
	waits, sets := pairing{ownPipe, waitDst}, pairing{ownPipe, setToken}
	if p < XeHPC {
		s := &swsbScheme{
			tokenBits: 4,
			uses:      [useCount]uint8{waitDst: 0x20, waitSrc: 0x30, setToken: 0x40},
			pairings:  [classCount][3]pairing{aluClass: {waits}, mathClass: {sets}, sendClass: {sets}, dpasClass: {sets}},
		}
		if p >= XeHP {
			s.pipes = [pipeCount]uint8{allPipes: 0x08, floatPipe: 0x10, integerPipe: 0x18, longPipe: 0x50}
			s.pairings[sendClass][0].pipe = allPipes
		}
		return s
	}
	inOrder := [3]pairing{waits, {ownPipe, waitSrc}, {allPipes, waitDst}}
	s := &swsbScheme{
		tokenBits: 5,
		pipes:     [pipeCount]uint8{allPipes: 0x08, floatPipe: 0x10, integerPipe: 0x18, longPipe: 0x20, mathPipe: 0x28},
		uses:      [useCount]uint8{waitDst: 0x80, waitSrc: 0xA0, setToken: 0xC0, noAccSBSet: 0xF0},
		pairings: [classCount][3]pairing{
			aluClass:  inOrder,
			mathClass: inOrder,
			sendClass: {{allPipes, setToken}, {floatPipe, setToken}, {integerPipe, setToken}},
			dpasClass: {sets, {ownPipe, waitSrc}, waits},
		},
		sendSetsToken: true,
	}
	if p >= Xe3 {
		s.pipes[scalarPipe] = 0x30
	}
	if p >= Xe3p {
		s.uses[incToken] = 0x40
	}
	return s
}

// decode reads a reserved value as no dependency, which then fails to encode to the same bits.
func (s *swsbScheme) decode(code uint, class swsbClass) swsb {
	if code == 0 {
		return swsb{}
	}
	token := uint8(code & (1<<s.tokenBits - 1))
	if pair := code >> (s.tokenBits + 3); pair != 0 {
		return swsb{s.pairings[class][pair-1], uint8(code >> s.tokenBits & maxDistance), token}
	}
	for p := ownPipe; p < pipeCount; p++ {
		if s.pipes[p] == uint8(code)&^maxDistance {
			return swsb{pairing: pairing{pipe: p}, distance: uint8(code & maxDistance)}
		}
	}
	if s.uses[noAccSBSet] == uint8(code) {
		return swsb{pairing: pairing{use: noAccSBSet}}
	}
	for use := waitDst; use <= incToken; use++ {
		if s.uses[use] == uint8(code)-token {
			return swsb{pairing: pairing{use: use}, token: token}
		}
	}
	return swsb{}
}

// encode takes a dependency that is not empty.
func (s *swsbScheme) encode(d swsb, class swsbClass) (code uint, problem string) {
	switch {
	case d.pipe != noPipe && (d.distance == 0 || d.distance > maxDistance):
		return 0, "expected a distance from 1 to 7"
	case d.token>>s.tokenBits != 0:
		return 0, "the token is too high: this platform has 16 before XeHPC and 32 from it on"
	case d.pipe != noPipe && d.use != noToken:
		pair := slices.Index(s.pairings[class][:], d.pairing)
		if pair < 0 {
			return 0, "this kind of instruction cannot combine that distance with that use of a token; move one to a sync.nop"
		}
		return (uint(pair+1)<<3|uint(d.distance))<<s.tokenBits | uint(d.token), ""
	case d.pipe > ownPipe && s.pipes[d.pipe] == 0:
		return 0, "this platform has no such pipe"
	case d.use != noToken && s.uses[d.use] == 0:
		return 0, "this platform has no such use of a token"
	case d.use == incToken && class != sendClass:
		return 0, "only a send can increment a token"
	case class == sendClass && s.sendSetsToken && d.use < setToken && d.pipe != scalarPipe:
		return 0, "a send with a dependency must set a token on this platform, as in {A@1,$0}"
	}
	return uint(s.pipes[d.pipe]+d.distance) + uint(s.uses[d.use]+d.token), ""
}
