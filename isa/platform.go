// Package isa turns the machine code of Intel Xe GPUs into the assembly text of Intel's IGA, and back.
//
// The round trip is exact for any bytes: [Platform.Disassemble] encodes each instruction again as it goes, and
// writes raw bits where the text would not give the same ones. One set of tables serves both directions.
// Everything in the package is safe for concurrent use.
package isa

import (
	"strings"
	"sync"
)

// Platform is a generation of the instruction set. The zero value is no platform: it knows no instruction, so
// its text is all raw bits.
type Platform uint8

// The platforms, oldest first.
const (
	XeLP Platform = iota + 1
	XeHP
	XeHPG
	XeHPC
	Xe2
	Xe3
	Xe3p

	newest = Xe3p
)

var platformNames = [newest + 1]string{"none", "XeLP", "XeHP", "XeHPG", "XeHPC", "Xe2", "Xe3", "Xe3p"}

// String returns the name of the platform's constant.
func (p Platform) String() string {
	if p > newest {
		p = 0
	}
	return platformNames[p]
}

// ParsePlatform is the inverse of [Platform.String], in any letter case.
func ParsePlatform(name string) (Platform, bool) {
	for p := XeLP; p <= newest; p++ {
		if strings.EqualFold(name, p.String()) {
			return p, true
		}
	}
	return 0, false
}

// era is a run of platforms, both ends included. A zero end is open.
type era struct{ since, until Platform }

func (e era) includes(p Platform) bool {
	return p != 0 && p >= e.since && (e.until == 0 || p <= e.until)
}

// model is what the static tables say of one platform, arranged for look-up.
type model struct {
	platform Platform

	opcodes   [128]*opcode
	arf       [256]archRegister
	swsb      *swsbScheme
	predicate []string // by code; see predicateNames

	spelling
	vocabulary func() *vocabulary // only the assembler needs it
}

var models [newest + 1]struct {
	once  sync.Once
	model *model
}

// model builds the platform's model on first use, so that a program pays only for the platforms it meets.
func (p Platform) model() *model {
	if p > newest {
		p = 0
	}
	slot := &models[p]
	slot.once.Do(func() { slot.model = newModel(p) })
	return slot.model
}

func newModel(p Platform) *model {
	m := &model{platform: p, swsb: swsbSchemeOf(p), predicate: predicateNames(p)}
	m.fillSpelling()
	m.addOpcodes()
	m.addRegisters()
	m.vocabulary = sync.OnceValue(func() *vocabulary { return newVocabulary(m) })
	return m
}
