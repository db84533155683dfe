// Package message describes the message of a Xe send instruction, in the words of the comment that
// Intel's disassembler, IGA, prints after it:
//
//	wr:2+0, rd:1; load.ugm.d32.a64.ca.ca
//
// The package knows descriptors, not instructions: the caller decodes the fields of a [Send].
//
// The wording is that of IGA 2.40, byte for byte, including its misprints and what it says of descriptors
// that no hardware accepts, because scripts match these lines.
package message

// Platform is a generation of the instruction set. Later generations compare greater.
type Platform uint8

// The platforms, each with the name that iga64 gives it.
const (
	XeLP  Platform = iota // 12p1
	XeHP                  // 12p5
	XeHPG                 // 12p71
	XeHPC                 // 12p72
	Xe2                   // 2
	Xe3                   // 3
	Xe3p                  // 3pxpc
)

// SFID selects the shared function that receives a message. It is the instruction's 4-bit field as
// encoded, bits 95:92, so SFID(bits) is always right: what a number means on a platform is worked out here.
type SFID uint8

// The shared functions. Three numbers changed hands with XeHPG.
const (
	Null    SFID = 0x0
	UGML    SFID = 0x1 // untyped global memory, low bandwidth
	Sampler SFID = 0x2
	Gateway SFID = 0x3
	DC2     SFID = 0x4 // data cache 2
	RC      SFID = 0x5 // render cache
	URB     SFID = 0x6 // unified return buffer
	BTD     SFID = 0x7 // bindless thread dispatcher; before XeHPG, the thread spawner (ts)
	RTA     SFID = 0x8 // ray tracing accelerator; before XeHPG, video motion estimation (vme)
	DCRO    SFID = 0x9 // read-only data cache
	DC0     SFID = 0xA // data cache 0
	PIXI    SFID = 0xB // pixel interpolator
	DC1     SFID = 0xC // data cache 1
	TGM     SFID = 0xD // typed global memory; before XeHPG, check and refinement (cre)
	SLM     SFID = 0xE // shared local memory
	UGM     SFID = 0xF // untyped global memory
)

// Send holds the fields of a send instruction that its comment depends on. Each has the value that the
// instruction's text shows. The two forms are
//
//	send.SFID  (ExecSize|M0) dst src0         src1[:Src1Len] [ExDescOffset:]ExDesc Desc {ExBSO}
//	sendg.SFID (ExecSize|M0) dst src0:Src0Len src1:Src1Len   [s0.Ind0] [s0.Ind1]   Desc
//
// A field that the form or the platform lacks is ignored, whatever it holds.
type Send struct {
	// Desc is the immediate descriptor: 32 bits for send and sendc, up to 47 for the sendg family.
	Desc uint64
	// ExDesc is the immediate extended descriptor of send and sendc, as printed. Before XeHPG that
	// includes the length of source 1, in bits 10:6.
	ExDesc uint32
	// ExDescOffset is the immediate that Xe2 and later print before a register extended descriptor,
	// the 0x1000 of "0x1000:a0.2"; zero if none is printed.
	ExDescOffset uint32

	Platform Platform
	SFID     SFID
	// ExecSize is the number of channels: 1, 2, 4, 8, 16 or 32.
	ExecSize uint8
	// Generalized marks sendg, sendgc, sendgx and sendgxc, as against send and sendc.
	Generalized bool

	// DescIsReg says that the descriptor of send or sendc is the register a0.0, not Desc.
	DescIsReg bool
	// ExDescIsReg says that the extended descriptor is the register a0.ExDescSubReg, not ExDesc.
	ExDescIsReg bool
	// ExDescSubReg is the N of "a0.N", as printed.
	ExDescSubReg uint8
	// ExBSO is the instruction option {ExBSO}.
	ExBSO bool

	// Src0Len is the length of source 0 in registers, for the sendg family only: the N of "r2:N".
	Src0Len uint8
	// Src1Len is the length of source 1 in registers, bits 103:99: the N of "r2:N" or "null:N". It is
	// zero for a gathering send, which prints no source 1. send and sendc ignore it where source 1 is
	// null or the extended descriptor holds the length.
	Src1Len uint8
	// DstIsNull, Src0IsNull and Src1IsNull say that the operand is the null register. Source 1 of a gathering
	// send is null.
	DstIsNull, Src0IsNull, Src1IsNull bool

	// HasInd0 and HasInd1 say that a sendg has its first and its second indirect descriptor.
	HasInd0, HasInd1 bool
	// Ind0 and Ind1 are the N of their "s0.N", as printed: a byte offset, eight times the encoded field.
	Ind0, Ind1 uint8
}
