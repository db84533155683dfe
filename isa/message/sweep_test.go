package message

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
)

// A unit is one shared function of one platform, under send or under sendg.
type unit struct {
	platform    Platform
	sfid        SFID
	generalized bool
}

func (u unit) String() string {
	name := fmt.Sprintf("%s/sfid%X", platformNames[u.platform], uint8(u.sfid))
	if u.generalized {
		name += "g"
	}
	return name
}

// units lists all that iga64 disassembles.
func units() []unit {
	refused := map[Platform][]SFID{XeLP: {UGML, SLM, UGM}, XeHP: {UGML, SLM, UGM}, Xe3p: {DC2, DCRO, PIXI}}
	var all []unit
	for p := XeLP; p <= Xe3p; p++ {
		for sfid := Null; sfid <= UGM; sfid++ {
			if slices.Contains(refused[p], sfid) {
				continue
			}
			all = append(all, unit{p, sfid, false})
			if p == Xe3p {
				all = append(all, unit{p, sfid, true})
			}
		}
	}
	return all
}

// sparseBits returns random bits with runs of zeros, since zero is special to most fields.
func sparseBits(rng *rand.Rand) uint64 {
	word := rng.Uint64()
	for range rng.IntN(4) {
		word &^= (1<<rng.IntN(24) - 1) << rng.IntN(47)
	}
	return word
}

// randomSend returns a send of u with every other field random.
func (u unit) randomSend(rng *rand.Rand) Send {
	oneIn := func(n int) bool { return rng.IntN(n) == 0 }
	s := Send{
		Platform: u.platform, SFID: u.sfid, Generalized: u.generalized,
		ExecSize: 1 << rng.IntN(6), Desc: sparseBits(rng), ExDesc: uint32(sparseBits(rng)),
		DescIsReg: oneIn(32), ExDescIsReg: oneIn(3), ExDescSubReg: uint8(rng.IntN(8)), ExBSO: oneIn(2),
		Src0Len: uint8(rng.IntN(2 << rng.IntN(5))), Src1Len: uint8(rng.IntN(2 << rng.IntN(5))),
		DstIsNull: oneIn(8), Src0IsNull: oneIn(8), Src1IsNull: oneIn(3),
		HasInd0: oneIn(2), HasInd1: oneIn(4), Ind0: uint8(8 * rng.IntN(32)), Ind1: uint8(8 * rng.IntN(32)),
	}
	if oneIn(2) {
		s.ExDescOffset = uint32(sparseBits(rng))
	}
	return s
}

// sweep returns a send for every value of the descriptor's bits in mask, with the other bits random.
func (u unit) sweep(rng *rand.Rand, mask uint64) []Send {
	var sends []Send
	for value := uint64(0); ; {
		s := u.randomSend(rng)
		s.Desc = s.Desc&^mask | value
		sends = append(sends, s)
		if value = (value - mask) & mask; value == 0 {
			return sends
		}
	}
}

// sweptBits returns the descriptor's bits to sweep: those that select a message of u, and for a full run
// also those that vary its wording.
func (u unit) sweptBits() (quick, full uint64) {
	isLSC := (&Send{Platform: u.platform, SFID: u.sfid}).isLSC()
	switch {
	case u.generalized && (isLSC || u.sfid == Sampler):
		return 0xC43F, 0xFFFBF
	case u.generalized:
		return 0x1BF, 0x3C_0020_47BF
	case isLSC:
		return 0x6000_80BF, 0x600F_FFBF
	case u.sfid == Sampler:
		return 0xA007_F000, 0xE00F_FF00
	case u.sfid == DC0 || u.sfid == DC1:
		return 0x7_DF00, 0x7_FFFF
	case u.sfid == DCRO || u.sfid == RC:
		return 0x7_C700, 0x600F_FF00
	case u.sfid == Null || u.sfid == DC2 || u.sfid == PIXI:
		return 0xF, 0xF_C03F
	}
	return 0x3_C00F, 0xF_C13F
}

// TestSweepAgainstIGA tolerates no difference.
func TestSweepAgainstIGA(t *testing.T) {
	for i, u := range units() {
		t.Run(u.String(), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(1, uint64(i)))
			mask, full := u.sweptBits()
			if peer.Full() {
				mask = full
			}
			sends := u.sweep(rng, mask)
			for range 2000 {
				sends = append(sends, u.randomSend(rng))
			}
			for batch := range slices.Chunk(sends, 1<<15) {
				check(t, askIGA(t, rng, batch))
			}
		})
	}
}
