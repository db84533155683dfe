// Package isa turns the machine code of Intel Xe GPUs into IGA's assembly text and back, without loss.
package isa

import "strings"

// Platform is a generation of the instruction set. The zero value is no platform.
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
)

var platformNames = [...]string{"none", "XeLP", "XeHP", "XeHPG", "XeHPC", "Xe2", "Xe3", "Xe3p"}

// String returns the name of the platform's constant.
func (p Platform) String() string {
	if p > Xe3p {
		p = 0
	}
	return platformNames[p]
}

// ParsePlatform is the inverse of [Platform.String], in any letter case.
func ParsePlatform(name string) (Platform, bool) {
	for p := XeLP; p <= Xe3p; p++ {
		if strings.EqualFold(name, p.String()) {
			return p, true
		}
	}
	return 0, false
}
