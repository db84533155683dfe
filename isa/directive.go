package isa

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
)

// What IGA's text cannot say is said in comments, so that IGA still reads the file. Dumps outlive the release
// that wrote them: these spellings and the seal must never change.
const (
	rawDirective     = "inline_inst" // IGA's own, for 16 bytes
	bytesDirective   = "@bytes"      // any other raw bytes
	alignDirective   = "@align"
	readingDirective = "@reading"
)

const (
	rawIndent    = "        "
	maxAlignment = 4096
)

func isZero(b []byte) bool { return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 }) }

func appendRaw(dst, bits []byte) []byte {
	if len(bits) != nativeSize {
		return hex.AppendEncode(append(dst, rawIndent+"// "+bytesDirective+" "...), bits)
	}
	dst = append(dst, rawIndent+"."+rawDirective...)
	for at := nativeSize - 4; at >= 0; at -= 4 {
		dst = appendHex(append(dst, ' '), uint64(binary.LittleEndian.Uint32(bits[at:])), 8)
	}
	return dst
}

// appendReading writes the nearest instruction to some raw bits, with a seal that shows whether it was edited.
// Comparing it with the bits instead would reject old dumps once a release read them better.
func (p *printer) appendReading(dst []byte) []byte {
	dst = append(dst, " // "+readingDirective+"(00000000)"...)
	start := len(dst)
	dst = p.appendInstruction(append(dst, ' '))
	end := start
	for i := start; i < len(dst); i++ {
		if dst[i] != ' ' || i+1 < len(dst) && dst[i+1] != ' ' {
			dst[end] = dst[i]
			end++
		}
	}
	digits := sealOf(dst[start:end])
	copy(dst[start-len(digits)-1:], digits[:])
	return dst[:end]
}

// sealOf returns, in hex, the 32-bit FNV-1a hash of text without its spacing and letter case.
func sealOf(text []byte) (digits [8]byte) {
	sum := uint32(2166136261)
	for _, c := range text {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		if c > ' ' {
			sum = (sum ^ uint32(c)) * 16777619
		}
	}
	var raw [4]byte
	binary.BigEndian.PutUint32(raw[:], sum)
	hex.Encode(digits[:], raw[:])
	return digits
}

// inlineInstruction reads the four words of .inline_inst, after its dot.
func (a *assembler) inlineInstruction() {
	if start := a.at; string(a.name()) != rawDirective {
		a.expected(start, rawDirective+", the only directive")
	}
	var bits [nativeSize]byte
	for at := nativeSize - 4; at >= 0; at -= 4 {
		a.next()
		start := a.at
		v, isHex := a.unsigned("four 32-bit words in hex, highest first", 1<<32-1)
		if !isHex {
			a.expected(start, "a word in hex, such as 0x0")
		}
		binary.LittleEndian.PutUint32(bits[at:], uint32(v))
	}
	a.emit(bits[:])
}

// comment reads from "//" to the end of the line. It is a series of remarks, each after its own "//": first
// any directives, and then, from the first other remark that starts with @, a mark.
func (a *assembler) comment() {
	start, end := a.at, a.lineEnd(a.at)
	if bytes.IndexByte(a.text[start:end], '@') < 0 {
		a.at = end
		return
	}
	for at := start; at < end && !a.failed(); {
		a.at = at + len("//")
		stop := end
		if n := bytes.Index(a.text[a.at:end], []byte("//")); n >= 0 {
			stop = a.at + n
		}
		if a.next() == '@' && !a.directive(at == start, stop) {
			a.addMark(bytes.TrimRight(a.text[a.at:end], " \t\r"))
			break
		}
		at = stop
	}
	if !a.failed() {
		a.at = end
	}
}

// directive obeys the remark that runs from the cursor to stop, and reports whether it was a directive. One that
// does not open its comment has been commented out.
func (a *assembler) directive(opensComment bool, stop int) bool {
	start := a.at
	a.at++
	a.name()
	switch name := string(a.text[start:a.at]); name {
	case readingDirective:
		if a.lineHasCode() && a.lastIsRaw {
			a.checkReading(start, stop)
		}
	case bytesDirective, alignDirective:
		switch {
		case !opensComment:
		case a.lineHasCode():
			a.fail(start, string(a.text[start:a.at])+" needs a line of its own")
		case name == alignDirective:
			a.align(stop)
		default:
			a.rawBytes(stop)
		}
	default:
		a.at = start
		return false
	}
	return true
}

func (a *assembler) checkReading(start, stop int) {
	seal, reading, _ := bytes.Cut(a.text[a.at:stop], []byte(")"))
	if want := sealOf(reading); !bytes.EqualFold(bytes.Trim(seal, "( \t"), want[:]) {
		a.fail(start, "this reading was edited, but the raw bits before it are what counts; "+
			"to assemble the reading instead, delete the line up to the end of "+readingDirective+"(...)")
	}
}

func (a *assembler) rawBytes(stop int) {
	a.next()
	bits, err := hex.AppendDecode(nil, bytes.Join(bytes.Fields(a.text[a.at:stop]), nil))
	if err != nil || len(bits) == 0 {
		a.expected(a.at, "pairs of hex digits")
		return
	}
	a.emit(bits)
}

// align pads with no-ops. The 8-byte one comes first, so that none of the others crosses a cache line.
func (a *assembler) align(stop int) {
	a.next()
	start := a.at
	what := "an alignment that is a multiple of 8, up to " + strconv.Itoa(maxAlignment)
	n, _ := a.unsigned(what, maxAlignment)
	if a.next(); n == 0 || n%compactSize != 0 || a.at < stop {
		a.expected(start, what)
		return
	}
	gap := (int(n) - len(a.code)%int(n)) % int(n)
	if gap == 0 {
		return
	}
	if gap%compactSize != 0 || a.platform == 0 {
		a.fail(start, "no instruction can fill the "+strconv.Itoa(gap)+" bytes up to this alignment")
		return
	}
	a.places[atMnemonic], a.labelUses = start, a.labelUses[:0]
	if gap%nativeSize != 0 {
		sync := a.opcodes[syncCode]
		a.in = inst{op: sync, layout: sync.layout.forFunction(0), options: 1 << compacted, count: 1}
		a.in.operands[0].typ = typeUB
		a.emitInstruction()
	}
	nop := a.opcodes[nopCode]
	a.in = inst{op: nop, layout: nop.layout}
	for range gap / nativeSize {
		a.emitInstruction()
	}
	a.lineStart = len(a.code) // the padding is not the instruction of a mark on this line
}
