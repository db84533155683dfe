package message

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
)

// This file talks to iga64: it encodes a Send as an instruction, and reads one back from a line of text.

var platformNames = []string{"12p1", "12p5", "12p71", "12p72", "2", "3", "3pxpc"}

// A span moves width bits from position from of a descriptor to position to of the instruction.
type span struct{ from, width, to int }

var (
	descSpans   = []span{{0, 11, 81}, {11, 9, 113}, {20, 5, 51}, {25, 5, 67}, {30, 2, 122}}
	exDescSpans = []span{{11, 13, 35}, {24, 2, 64}, {26, 2, 96}, {28, 4, 124}}
	descSpansG  = []span{{0, 16, 112}, {16, 12, 80}, {28, 2, 96}, {30, 2, 64}, {32, 8, 48}, {40, 7, 36}}
)

type instruction [2]uint64

// set overwrites a field. No field crosses the middle of the instruction.
func (in *instruction) set(at, width int, value uint64) {
	mask := uint64(1)<<width - 1
	in[at/64] = in[at/64]&^(mask<<(at%64)) | value&mask<<(at%64)
}

func (in *instruction) flag(at int, on bool) {
	in.set(at, 1, 0)
	if on {
		in.set(at, 1, 1)
	}
}

func (in *instruction) scatter(spans []span, value uint64) {
	for _, s := range spans {
		in.set(s.to, s.width, value>>s.from)
	}
}

// encode returns an instruction with as much of s as the platform's format can hold.
func encode(s Send) instruction {
	var in instruction
	execSizeAt := 16
	if s.Platform >= XeHPC {
		execSizeAt = 18
	}
	in.set(execSizeAt, 3, uint64(bits.TrailingZeros8(s.ExecSize)))
	in.set(92, 4, uint64(s.SFID))
	in.flag(66, !s.Src0IsNull)
	in.flag(98, !s.Src1IsNull)
	in.set(99, 5, uint64(s.Src1Len))

	if s.Generalized {
		in.set(0, 7, 0x33)
		in.flag(33, !s.DstIsNull)
		in.set(67, 5, uint64(s.Src0Len))
		in.scatter(descSpansG, s.Desc)
		if s.HasInd0 {
			in.flag(34, true)
			in.set(43, 5, uint64(s.Ind0/8))
		}
		if s.HasInd1 {
			in.flag(35, true)
			in.set(38, 5, uint64(s.Ind1/8))
		}
		return in
	}

	in.set(0, 7, 0x31)
	in.flag(50, !s.DstIsNull)
	in.flag(48, s.DescIsReg)
	in.scatter(descSpans, s.Desc)
	if !s.ExDescIsReg {
		in.scatter(exDescSpans, uint64(s.ExDesc))
		return in
	}
	in.flag(49, true)
	in.scatter(exDescSpans, uint64(s.ExDescOffset))
	in.set(40, 3, uint64(s.ExDescSubReg))
	if s.SFID != UGM || s.Platform < Xe2 {
		in.flag(39, s.ExBSO)
	}
	return in
}

// disguise changes what the comment should not depend on: which member of its family the instruction
// is, and whether it gathers its source.
func (in *instruction) disguise(s Send, rng *rand.Rand) {
	const sendgx, scalarRegister, nullRegister = 0x35, 0x60, 0xFF
	switch {
	case s.Generalized && rng.IntN(3) == 0:
		// Here the bits that choose a register file are the ninth bits of register numbers, and r511 is null.
		in.set(0, 7, sendgx)
		in.flag(33, true)
		in.flag(66, true)
		in.flag(98, true)
		if s.Src0IsNull {
			in.set(72, 8, nullRegister)
		}
		if s.DstIsNull {
			in.set(56, 8, nullRegister)
		}
		if s.Src1IsNull {
			in.set(104, 8, nullRegister)
		}
	case s.Platform >= Xe3 && s.Src1IsNull && rng.IntN(2) == 0:
		in.flag(66, false)
		in.set(72, 8, scalarRegister)
	}
	in[0] += uint64(rng.IntN(2)) // each opcode is followed by its conditional form
}

// An example is a send and IGA's comment on it.
type example struct {
	Send
	comment string
	line    string // from the mnemonic on
}

// askIGA returns what iga64 makes of sends, which are all of one platform.
func askIGA(t *testing.T, rng *rand.Rand, sends []Send) []example {
	t.Helper()
	var code []byte
	for _, s := range sends {
		in := encode(s)
		in.disguise(s, rng)
		code = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(code, in[0]), in[1])
	}
	examples := disassemble(t, sends[0].Platform, code)
	if len(examples) != len(sends) {
		t.Fatalf("iga64 printed %d of %d sends", len(examples), len(sends))
	}
	for i := range examples {
		// The text has no name for some shared functions, and does not say which a lone indirect descriptor is.
		e := &examples[i]
		e.SFID = sends[i].SFID
		if e.Generalized && sends[i].HasInd1 && !sends[i].HasInd0 {
			e.HasInd0, e.HasInd1, e.Ind1 = false, true, e.Ind0
		}
	}
	return examples
}

// disassemble returns the sends of iga64's listing of code.
func disassemble(t testing.TB, p Platform, code []byte) []example {
	t.Helper()
	result := peer.Run(t, "iga64", "-d", "-p="+platformNames[p], "-Xno-print-bfnexprs", peer.TempFile(t, "code.krn", code))
	if result.Code != 0 {
		t.Fatalf("iga64 exited with %d: %.500s", result.Code, result.Stderr)
	}
	var examples []example
	for line := range strings.Lines(result.Stdout) {
		if start := strings.Index(line, "send"); start >= 0 {
			examples = append(examples, parseSend(t, p, strings.TrimSuffix(line[start:], "\n")))
		}
	}
	return examples
}

var sfidNames = map[string]SFID{
	"null": Null, "ugml": UGML, "smpl": Sampler, "gtwy": Gateway, "dc2": DC2, "rc": RC, "urb": URB,
	"ts": BTD, "btd": BTD, "vme": RTA, "rta": RTA, "dcro": DCRO, "dc0": DC0, "pixi": PIXI, "dc1": DC1,
	"cre": TGM, "tgm": TGM, "slm": SLM, "ugm": UGM,
}

// parseSend reads a line that starts at its mnemonic. It takes each field from the operands, as Send's
// documentation tells a caller to.
func parseSend(tb testing.TB, p Platform, line string) example {
	number := func(s string) uint64 {
		n, err := strconv.ParseUint(s, 0, 64)
		if err != nil {
			tb.Fatalf("%s: %v", line, err)
		}
		return n
	}
	length := func(operand string) uint8 {
		if _, n, ok := strings.Cut(operand, ":"); ok {
			return uint8(number(n))
		}
		return 0
	}

	operands, comment, _ := strings.Cut(line, " // ")
	operands, options, _ := strings.Cut(operands, "{")
	words := strings.Fields(operands)
	mnemonic, unit, _ := strings.Cut(words[0], ".")
	execSize, _, _ := strings.Cut(words[1][1:], "|")
	if strings.HasPrefix(words[3], "r[") {
		words = slices.Insert(words, 4, "null")
	}
	s := Send{
		Platform:    p,
		SFID:        sfidNames[unit],
		ExecSize:    uint8(number(execSize)),
		Generalized: strings.HasPrefix(mnemonic, "sendg"),
		ExBSO:       strings.Contains(options, "ExBSO"),
		DstIsNull:   words[2] == "null",
		Src0IsNull:  strings.HasPrefix(words[3], "null"),
		Src0Len:     length(words[3]),
		Src1Len:     length(words[4]),
		Src1IsNull:  strings.HasPrefix(words[4], "null"),
	}
	desc, between := words[len(words)-1], words[5:len(words)-1]
	if s.DescIsReg = desc == "a0.0"; !s.DescIsReg {
		s.Desc = number(desc)
	}
	if s.Generalized {
		if s.HasInd0 = len(between) > 0; s.HasInd0 {
			s.Ind0 = uint8(number(between[0][len("s0."):]))
		}
		if s.HasInd1 = len(between) > 1; s.HasInd1 {
			s.Ind1 = uint8(number(between[1][len("s0."):]))
		}
		return example{s, comment, line}
	}
	immediate, subReg, isReg := strings.Cut(between[0], "a0.")
	if s.ExDescIsReg = isReg; !isReg {
		s.ExDesc = uint32(number(immediate))
		return example{s, comment, line}
	}
	s.ExDescSubReg = uint8(number(subReg))
	if immediate != "" {
		s.ExDescOffset = uint32(number(strings.TrimSuffix(immediate, ":")))
	}
	return example{s, comment, line}
}

// check compares AppendComment with each example, and shows the first few that differ.
func check(t *testing.T, examples []example) {
	t.Helper()
	const shown = 3
	var got []byte
	wrong := 0
	for _, e := range examples {
		if got = AppendComment(got[:0], e.Send); string(got) == e.comment {
			continue
		}
		if wrong++; wrong <= shown {
			t.Errorf("%s: %s\ngot // %s", platformNames[e.Platform], e.line, got)
		}
	}
	if wrong > shown {
		t.Errorf("%d of %d comments differ", wrong, len(examples))
	}
}
