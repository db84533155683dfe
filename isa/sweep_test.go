package isa_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/isa"
)

// The tolerated differences from IGA 2.40. docs/instructions.md has the same list for users.
var (
	// IGA cannot assemble these, though it prints them and gocloc does both.
	highDestination = regexp.MustCompile(`^[^r]*(\([^)]*\) +)*[a-z][^ ]* \(\d+\|M\d+\) +(\(\w\w\)f\d\.\d +)?(\(sat\))?r(25[6-9]|2[6-9]\d|[345]\d\d)\.?`)
	bfImmediate     = regexp.MustCompile(` 0x[0-9A-F]+:bf\b`)
	// IGA prints the character with this code instead of the number.
	byteImmediate = regexp.MustCompile(` -?\d+:b\b`)
	// IGA takes a register of a type that only immediates have, on Xe3p; gocloc leaves it raw.
	vectorRegister = regexp.MustCompile(`>:uv\b`)
	// IGA cannot read this back, though the compiler emits it.
	sendgxOfR510 = regexp.MustCompile(`sendgxc?\.\w+ \(\S+ +\w+ +r510:`)
)

// beyondIGA reports whether IGA fails on a line that is right.
func beyondIGA(line string) bool {
	return sendgxOfR510.MatchString(line) || bfImmediate.MatchString(line) ||
		!strings.Contains(line, "sendgx") && highDestination.MatchString(line)
}

// misprintedByIGA reports whether IGA fails to print a line that is right.
func misprintedByIGA(line string) bool {
	return sendgxOfR510.MatchString(line) || byteImmediate.MatchString(line)
}

// seedLines has a line for each form of instruction. A platform takes those that it can assemble, and the sweep
// tries each with every other opcode.
const seedLines = `illegal
nop {@1}
sync.nop null {@1}
sync.allrd ($1,$12)
sync.bar f0.1:uw
sync.bar 0x12
(W&f0.1) jmpi 16
(W) jmpi r10.2
(f0.0) if (8|M8) 16 16
else.b (8) 16 16
endif (8) 16
brc (8) r10.2
brc (8) 16 16
call (8) r10.2 16
calla (8) r10.2 r20.4
ret (8) r10.2
mov (8) r10.1<1>:d r20.2<1;1,0>:w
(W&~f1.1) mov (16|M16) (lt)f1.1 (sat)r10.0<2>:f -(abs)acc0.0<8;8,1>:f {Atomic}
mov (8) r[a0.2,-16]<1>:ub r[a0.4,34]<1,0>:ub
mov (1) cr0.1<1>:ud msg0.1<0;1,0>:ud
mov (8) r10.0<1>:w -1234:w
mov (8) r10.0<1>:hf 1.5:hf
mov (8) r10.0<1>:f 0.1:f
mov (8) r10.0<1>:df 1e+100:df
mov (8) r10.0<1>:q -5:q
add (8) r10.1<1>:d r20.2<1;1,0>:d -r30.0<2;1,0>:w
add (8) r10.0<1>:f r20.0<1;1,0>:f r30.1<0;1,0>:f
add (8) r[a0.1,2]<1>:d r[a0.2,4]<1;1,0>:d r[a0.3,-8]<1;1,0>:d
(f0.1) cmp (8) (ge)f0.1 null<1>:d r20.0<1;1,0>:d 77:w
mul (8) r10.0<1>:f r20.0<1;1,0>:f -2.5:f
srnd (8) r10.0<1>:hf r20.0<1;1,0>:f r30.0<0;1,0>:f
shfl.idx4 (16) r10.0<1>:ud r20.0<1;1,0>:ud r30.0<1;1,0>:ud
lfsr.b8v4 (16) r10.0<1>:ud r20.0<1;1,0>:ud 0x5:ud
math.inv (8) r10.1<1>:f r20.2<1;1,0>:f
math.exp (8) r10.0<1>:f 2.0:f
math.iqot (8) r10.0<1>:d r20.0<1;1,0>:d 3:d
math.invm (8) (eo)f0.1 r10.mme1:df r20.nomme<1;1,0>:df r30.mme2<1;1,0>:df
math.rsqtm (8) (eo)f0.0 r10.mme1:f r20.nomme<1;1,0>:f
mad (8) r10.2<1>:f r20.1<0;0>:f -r30.0<1;0>:f (abs)r40.3<1>:f
mad (8) r10.0<1>:d -7:w r30.0<0;0>:d 0x9:uw
mad (8) r10.0<1>:hf 1.0:hf r30.0<1;0>:hf r40.0<1>:hf
madm (8) r10.mme0:df r20.nomme:df -r30.mme1:df r40.mme2:df
bfn.0x96 (8) (gt)f0.0 r10.0<1>:ud r20.0<1;0>:ud r30.0<1;0>:ud 0x3:uw
dnscl.bftoint4.mode2.rne (16) r10.0<1>:ud r20.0<1;0>:ud r30.0<1;0>:ud r40.0<1>:ud
dpas.8x8 (8) r10:d r20:d r30:u4 r40.4:b {$1}
dpas.8x4 (16) r10:f null:f r30:bf r40.0:bf
bdpas.8x8 (16) r10:f r20:f r30:e2m1 r40.0:e2m1 r50.16:ub r60.8:ub
send.dc0 (8) r10 r20 r30:2 0x1000 0x020A04FF {$1}
send.smpl (16) r10 r20 null a0.2 a0.0
send.gtwy (1) null r20 r30:1 a0.2 0x02000010 {EOT,ExBSO}
send.ugm (16) r10 r20 r30:2 0x8000:a0.2 0x42200500
send.ugm (16) r10 r[s0.4] 0x0 0x08200580
sendg.ugm (16) r10 r20:2 r30:1 s0.8 s0.16 0x281700
sendg.slm (16) null r[s0.4]:3 0x504
sendgx.ugm (16) r300 r400:2 null:0 s0.8 0x281700
mov (8) r10.0<1>:f r20.0<1;1,0>:f {Compacted}
mov (16) r10.0<1>:d 5:w {Compacted}
mov (8) r10.0<1>:f r20.0<8;8,1>:f {Compacted}
add (16) r10.0<1>:f r20.0<1;1,0>:f r30.0<1;1,0>:f {Compacted}
add (16) r10.0<1>:f r20.0<8;8,1>:f r30.0<8;8,1>:f {Compacted}
mul (16) r10.0<1>:f r20.0<0;1,0>:f 2.0:f {Compacted}
mad (16) r10.0<1>:f r20.0<1;0>:f r30.0<1;0>:f r40.0<1>:f {Compacted}
mad (16) r10.0<1>:f r20.0<8;1>:f r30.0<8;1>:f r40.0<1>:f {Compacted}
dpas.8x8 (16) r10:f r20:f r30:bf r40.0:bf {Compacted}
sync.nop null {Compacted,@1}`

func seeds(p isa.Platform) (instructions [][]byte) {
	for _, line := range lines(seedLines) {
		if program, err := p.Assemble([]byte(line)); err == nil {
			instructions = append(instructions, program.Code)
		}
	}
	return instructions
}

func TestEverySeedIsUsed(t *testing.T) {
	for _, line := range lines(seedLines) {
		if !slices.ContainsFunc(platforms, func(p isa.Platform) bool { _, err := p.Assemble([]byte(line)); return err == nil }) {
			t.Errorf("no platform takes %q", line)
		}
	}
}

const compactBit = 29

// withField returns an instruction with other bits from at up, but of the same size.
func withField(instruction []byte, at, width int, value uint) []byte {
	changed := slices.Clone(instruction)
	for i := range min(width, 8*len(changed)-at) {
		if n := at + i; n != compactBit {
			changed[n/8] = changed[n/8]&^(1<<(n%8)) | byte(value>>i&1)<<(n%8)
		}
	}
	return changed
}

func alone(p isa.Platform, instruction []byte) isa.Instruction {
	return p.InstructionAt(instruction, 0)
}

// walk returns instructions from a random walk that moves on only from those that have a text. It comes upon
// combinations of fields that no one change of a seed has.
func walk(p isa.Platform, count int) (instructions [][]byte) {
	random := rand.New(rand.NewPCG(uint64(p), 1))
	current := seeds(p)
	for i := range count {
		from := &current[i%len(current)]
		next := withField(*from, 7+random.IntN(8*len(*from)-7), 1+random.IntN(4), random.Uint())
		if instructions = append(instructions, next); !alone(p, next).IsRaw() {
			*from = next
		}
		if i%16 == 0 {
			instructions = append(instructions, withField(*from, 0, 7, random.Uint()))
		}
	}
	return instructions
}

func everyOpcode(p isa.Platform) (instructions [][]byte) {
	for _, seed := range seeds(p) {
		for code := range uint(128) {
			instructions = append(instructions, withField(seed, 0, 7, code))
		}
	}
	return instructions
}

// randomCompact returns compact words with random indices, so that rows of the tables meet in every way.
func randomCompact(p isa.Platform, count int) (instructions [][]byte) {
	random := rand.New(rand.NewPCG(uint64(p), 3))
	for range count {
		// Most opcodes from 0x40 up compact, and so does sync. A plain dependency keeps more of them valid.
		bits := random.Uint64()&^0x3FFFF | 1<<compactBit | random.Uint64N(0x3C) + 0x3F
		if byte(bits) == 0x3F {
			bits ^= 0x3F ^ 0x01
		}
		if random.IntN(2) == 0 { // an instruction of one source has no use for the last 12 bits
			bits &= 1<<52 - 1
		}
		instructions = append(instructions, binary.LittleEndian.AppendUint64(nil, bits))
	}
	return instructions
}

// sweep returns each seed with every dependency, and every value in each run of a few bits.
func sweep(p isa.Platform) (instructions [][]byte) {
	seen := map[string]bool{}
	add := func(seed []byte, at, width int) {
		for value := range uint(1) << width {
			if changed := withField(seed, at, width, value); !seen[string(changed)] {
				seen[string(changed)] = true
				instructions = append(instructions, changed)
			}
		}
	}
	for _, seed := range seeds(p) {
		add(seed, 8, 10)
		width := 6 // a compact index has up to five, with the size bit among them
		if len(seed) == 16 {
			width = 5
			add(seed, 56, 8)
			add(seed, 72, 8)
		}
		for at := 7; at < 8*len(seed); at++ {
			add(seed, at, width)
		}
	}
	return instructions
}

// numericLabel matches the labels that an instruction has when it is all of its section.
var numericLabel = regexp.MustCompile(` L(\d+)`)

func numericText(p isa.Platform, instruction []byte) string {
	in := alone(p, instruction)
	if text := string(in.AppendText(nil)); !in.IsBranch() {
		return text
	}
	return numericLabel.ReplaceAllString(string(in.AppendText(nil)), " $1")
}

// igaLines returns IGA's text for each instruction, or "" where it reports an error.
func igaLines(t *testing.T, p isa.Platform, instructions [][]byte) []string {
	t.Helper()
	out, result := iga(t, p, bytes.Join(instructions, nil), "-d", "-n", "-Xno-print-bfnexprs", "--output-on-fail")
	texts := lines(strings.ReplaceAll(string(out), "\n:b", "?:b"))
	if len(out) == 0 || len(texts) > len(instructions) {
		t.Fatalf("iga64 printed %d lines for %d instructions: %.500s", len(texts), len(instructions), result.Stderr)
	}
	failed := map[string]bool{}
	for _, match := range failedOffset.FindAllStringSubmatch(result.Stderr, -1) {
		failed[match[1]] = true
	}
	offset := 0
	for i := range texts {
		if failed[strconv.FormatInt(int64(offset), 16)] {
			texts[i] = ""
		}
		offset += len(instructions[i])
	}
	if !bytes.HasSuffix(out, []byte("\n")) { // the NUL that IGA prints for 0:b ends its output
		texts[len(texts)-1] = ""
	}
	if len(texts) < len(instructions) {
		return append(texts, igaLines(t, p, instructions[len(texts):])...)
	}
	return texts
}

var failedOffset = regexp.MustCompile(`byte offset 0x(\w+): error`)

// staysInPlace reports whether IGA can assemble a line among others: it refuses a target that is no instruction.
func staysInPlace(p isa.Platform, instruction []byte) bool {
	for target := range alone(p, instruction).Targets() {
		if target != 0 && target != 16 {
			return false
		}
	}
	return true
}

func TestSampleAgreesWithIGA(t *testing.T) {
	peer.Tool(t, "iga64")
	forEachPlatform(t, func(t *testing.T, p isa.Platform) {
		sample := sweep(p)
		if !peer.Full() {
			rand.New(rand.NewPCG(uint64(p), 2)).Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
			sample = sample[:5000]
		}
		sample = slices.Concat(sample, everyOpcode(p), walk(p, sized(3000, 200_000)), randomCompact(p, sized(2000, 100_000)))
		c := newComparison(t, p)
		for batch := range slices.Chunk(sample, 4000) {
			c.check(batch)
		}
		// IGA lists 71 for Xe3p, but can neither read nor write mac, mach and macl there.
		want := [...]int{isa.XeLP: 58, isa.XeHP: 63, isa.XeHPG: 63, isa.XeHPC: 64, isa.Xe2: 64, isa.Xe3: 62, isa.Xe3p: 68}[p]
		if len(c.mnemonics) != want {
			t.Errorf("the sample has %d mnemonics, want %d", len(c.mnemonics), want)
		}
		t.Logf("%d instructions: %d with a text, %d assembled by both, %d kinds of refusal",
			len(sample), c.exact, c.assembled, len(c.refusals))
	})
}

// comparison checks that gocloc has a text for some bits exactly when IGA's text assembles to them, that it is
// the same text, and that both tools assemble any text that IGA prints to the same bits.
type comparison struct {
	complaints
	t                   *testing.T
	p                   isa.Platform
	refusals, mnemonics map[string]bool

	exact, assembled int
}

func newComparison(t *testing.T, p isa.Platform) *comparison {
	return &comparison{complaints: complaints{TB: t}, t: t, p: p, refusals: map[string]bool{}, mnemonics: map[string]bool{}}
}

func (c *comparison) check(instructions [][]byte) {
	texts, code := []string{"nop"}, [][]byte{assemble(c, c.p, "nop").Code}
	for i, theirs := range igaLines(c.t, c.p, instructions) {
		bits := instructions[i]
		if !alone(c.p, bits).IsRaw() {
			c.exact++
			c.mnemonics[alone(c.p, bits).Mnemonic()] = true
			if ours := numericText(c.p, bits); misprintedByIGA(ours) {
				continue
			} else if ours != theirs {
				c.add("text of "+alone(c.p, bits).Mnemonic(), "%x\n got %q\nwant %q", bits, ours, theirs)
				continue
			}
		}
		if theirs == "" {
			continue
		}
		program, err := c.p.Assemble([]byte(theirs))
		switch {
		case err != nil:
			c.checkRefusal(bits, theirs, err)
		case bytes.Equal(program.Code, bits) == alone(c.p, bits).IsRaw():
			c.add("raw bits", "%x is assembled as %x from %q", bits, program.Code, theirs)
		case staysInPlace(c.p, program.Code) && !beyondIGA(theirs):
			texts, code = append(texts, theirs), append(code, program.Code)
		}
	}
	c.checkAssembly(texts, code)
}

var failedLine = regexp.MustCompile(`line (\d+)\.\d+: error: (.*)`)

func (c *comparison) checkAssembly(texts []string, code [][]byte) {
	for attempt := 0; attempt < 50; attempt++ {
		theirs, result := iga(c, c.p, []byte(strings.Join(texts, "\n")), "-a", "-Xno-ir-checking")
		if result.Code == 0 {
			for i, ours := range code {
				bits := theirs[:min(len(theirs), len(ours))]
				if theirs = theirs[len(bits):]; !bytes.Equal(bits, ours) {
					c.add("bits of "+alone(c.p, ours).Mnemonic(), "%q\n got %x\nwant %x", texts[i], ours, bits)
				}
			}
			c.assembled += len(code)
			return
		}
		matches := failedLine.FindAllStringSubmatch(result.Stderr, -1)
		if matches == nil {
			c.Fatalf("iga64 failed: %.1000s", result.Stderr)
		}
		for _, match := range matches {
			n, _ := strconv.Atoi(match[1])
			if texts[n-1] != texts[0] {
				c.add("IGA refuses: "+number.ReplaceAllString(match[2], "N"), "%q", texts[n-1])
			}
			texts[n-1], code[n-1] = texts[0], code[0]
		}
	}
}

var number = regexp.MustCompile(`\b(0x[0-9A-F]+|\d+)`)

// checkRefusal asks IGA about one line for each kind of refusal: it must fail too, or not get the bits back.
func (c *comparison) checkRefusal(bits []byte, text string, err error) {
	syntax, _ := errors.AsType[*isa.SyntaxError](err)
	kind := syntax.Message
	if peer.Full() {
		token, _, _ := strings.Cut(text[syntax.Column-1:], " ")
		kind += " " + alone(c.p, bits).Mnemonic() + " " + token[strings.LastIndex(token, ":")+1:]
	}
	if kind = number.ReplaceAllString(kind, "N"); c.refusals[kind] || vectorRegister.MatchString(text) {
		return
	}
	c.refusals[kind] = true
	if theirs, result := iga(c, c.p, []byte(text), "-a", "-Xno-ir-checking"); result.Code == 0 && bytes.Equal(theirs, bits) {
		c.add("gocloc refuses: "+syntax.Message, "%x %q", bits, text)
	}
}
