package isa_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/isa"
)

// tokensOf returns the text of some code on one line, without comments, labels or spacing.
func tokensOf(p isa.Platform, code []byte) string {
	var texts []string
	for in := range p.Instructions(code) {
		text, _, _ := strings.Cut(string(in.AppendText(nil)), "//")
		texts = append(texts, strings.Join(strings.Fields(text), " "))
	}
	return strings.Join(texts, "; ")
}

// handWritten is text that IGA reads but does not print.
var handWritten = []struct {
	platform   isa.Platform
	text, want string
}{
	{isa.XeHPC, "add (16) r1:d r2:d r3.1:d", "add (16|M0) r1.0<1>:d r2.0<1;1,0>:d r3.1<0;1,0>:d"},
	{isa.XeHPC, "add (1) r1:d r2:d ip:ud", "add (1|M0) r1.0<1>:d r2.0<0;1,0>:d ip<0;1,0>:ud"},
	{isa.XeHPC, "mad (16) r1:f r2:f r3.0:f r4:f", "mad (16|M0) r1.0<1>:f r2.0<1;0>:f r3.0<0;0>:f r4.0<1>:f"},
	{isa.XeHPC, "mov(8|M8)r1.0<1>:f -|r2.0<1;1,0>:f|{I@1}", "mov (8|M8) r1.0<1>:f -(abs)r2.0<1;1,0>:f {I@1}"},
	{isa.XeHPC, "mov (8) /* dst */ r1:ud /* src */ 0b101:ud // five", "mov (8|M0) r1.0<1>:ud 0x5:ud"},
	{isa.XeHPC, "mov (0x10|M16) r1.0x2<0x2>:w r2<0x10;0x8,0x2>:w", "mov (16|M16) r1.2<2>:w r2.0<16;8,2>:w"},
	{isa.XeHPC, "/* a\n long comment */ nop; nop ;", "nop; nop"},
	{isa.XeHPC, "mov (1) r1:d 0xFFFFFFFF:d; mov (1) r1:uw -1:uw", "mov (1|M0) r1.0<1>:d -1:d; mov (1|M0) r1.0<1>:uw 0xFFFF:uw"},
	{isa.XeHPC, "mov (1) r1:q -9223372036854775808:q", "mov (1|M0) r1.0<1>:q -9223372036854775808:q"},
	{isa.XeHPC, "mov (1) r1:f 0x3F800000:f; mov (1) r1:f 0:f", "mov (1|M0) r1.0<1>:f 1.0:f; mov (1|M0) r1.0<1>:f 0.0:f"},
	{isa.XeHPC, "mov (1) r1:f 3.14159265:f", "mov (1|M0) r1.0<1>:f 0x40490FDB:f"},
	{isa.XeHPC, "mov (1) r1:f 0x1.8p3:f; mov (1) r1:f 1E3:f", "mov (1|M0) r1.0<1>:f 12.0:f; mov (1|M0) r1.0<1>:f 1000.0:f"},
	{isa.XeHPC, "mov (1) r1:hf 0.1:hf; mov (1) r1:hf -inf:hf", "mov (1|M0) r1.0<1>:hf 0x2E66:hf; mov (1|M0) r1.0<1>:hf -inf:hf"},
	{isa.XeHPC, "mov (1) r1:df -qnan:df", "mov (1|M0) r1.0<1>:df -qnan(0x0):df"},
	{isa.XeHPC, "mov (8) r[a0.1+4]:w r[a0.2-6]:w", "mov (8|M0) r[a0.1,4]<1>:w r[a0.2,-6]<1;1,0>:w"},
	{isa.XeHPC, "(~f3) cmp (8) (z)f3 null:d r1:d 0:w", "(~f3.0) cmp (8|M0) (eq)f3.0 null<1>:d r1.0<1;1,0>:d 0:w"},
	{isa.XeHPC, "add (8) r1:d r2:d r3:d {$1.dst, NoCompact, @2}", "add (8|M0) r1.0<1>:d r2.0<1;1,0>:d r3.0<1;1,0>:d {@2,$1.dst}"},
	{isa.XeHPC, "bfn.(s0&~(s1|s2)^1) (8) r1:ud r2:ud r3:ud r4:ud", "bfn.0xFD (8|M0) r1.0<1>:ud r2.0<1;0>:ud r3.0<1;0>:ud r4.0<1>:ud"},
	{isa.XeHPC, "sync.allrd 0x6; sync.allwr (); sync.nop (1) null", "sync.allrd ($1,$2); sync.allwr (); sync.nop null"},
	{isa.XeHPC, "jmpi done\nnop\ndone:", "(W) jmpi L32; nop"},
	{isa.XeHPC, "nop\n_loop_2:\nnop\n(f0.0) while (16) _loop_2", "nop; nop; (f0.0) while (16|M0) L16"},
	{isa.XeHPC, "nop\nadd:\ncalla (1) r1 add\nmov (1) r2:ud add", "nop; calla (1|M0) r1.0 L16; mov (1|M0) r2.0<1>:ud 0x10:ud"},
	{isa.XeHPC, "ret (8) r1.0<2;2,1>:ud", "ret (8|M0) r1.0"},
	{isa.XeHPC, "send.ugm (8) r1 r2 r3:2 a0.2 a0.0", "send.ugm (8|M0) r1 r2 r3:2 a0.2 a0.0 {ExBSO}"},
	{isa.XeHPG, "send.dc0 (8) r1:ud r2:ud r3 0x80 256", "send.dc0 (8|M0) r1 r2 r3:2 0x0 0x00000100"},
	{isa.XeHP, "send.dc0 (8) r1 r2 r3:2 0 256", "send.dc0 (8|M0) r1 r2 r3 0x80 0x00000100"},
	{isa.Xe3p, "add (16) r1<2>:w r2:d r3.0<8;8,1>:d", "add (16|M0) r1.0<2>:w r2.0<1;1,0>:d r3.0<1;1,0>:d"},
	{isa.Xe3p, "sendg.gtwy (1) null r0:1 null 0 {EOT}", "sendg.gtwy (1|M0) null r0:1 null:0 0x0 {EOT}"},
}

func TestHandWritten(t *testing.T) {
	for _, c := range handWritten {
		if got := tokensOf(c.platform, assemble(t, c.platform, c.text).Code); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestHandWrittenAgreesWithIGA(t *testing.T) {
	for _, c := range handWritten {
		theirs, result := iga(t, c.platform, []byte(c.text), "-a")
		checkSameCode(t, c.platform, c.text+result.Stderr, assemble(t, c.platform, c.text).Code, theirs)
	}
}

// IGA prints these lines from the same bits, but cannot assemble them.
func TestHighRegisters(t *testing.T) {
	for _, text := range []string{
		"mov (16|M0) r511.0<1>:f r256.0<1;1,0>:f",
		"mov (16|M0) r300.0<1>:f 1.0:f",
		"add (16|M0) r300.0<1>:d r400.0<1;1,0>:d r500.0<0;1,0>:d",
		"add (16|M0) r300.0<1>:d r400.0<1;1,0>:d 1:w",
		"mad (16|M0) r300.0<1>:f r400.0<1;0>:f r500.0<1;0>:f r510.0<1>:f",
		"math.inv (16|M0) r300.0<1>:f r400.0<1;1,0>:f",
		"dpas.8x8 (16|M0) r300:f r400:f r500:bf r260.0:bf",
		"call (1|M0) r300.0 r400.2",
		"sendgx.ugm (16|M0) r300 r510:1 r400:2 0x504",
	} {
		if got := tokensOf(isa.Xe3p, assemble(t, isa.Xe3p, text).Code); got != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
}

func TestErrors(t *testing.T) {
	// The » marks the column.
	for _, c := range []struct {
		platform      isa.Platform
		text, message string
	}{
		{isa.XeHPC, "»mvo (8) r1:d r2:d", `expected a mnemonic or a label, found "mvo"`},
		{isa.XeHPC, "»\u00a0nop", `found "\u00a0"`},
		{isa.XeLP, "(W) »add3 (8) r1:d r2:d r3:d r4:d", "XeLP has no instruction add3"},
		{isa.XeHPC, "»MOV (8) r1:d r2:d", "expected lower case, as in mov"},
		{0, "»nop", "the platform is unknown"},
		{isa.XeHPC, "mov »r1:d r2:d", "expected an execution size"},
		{isa.XeHPC, "mov »(3) r1:d r2:d", "expected an execution size"},
		{isa.XeHPC, "mov »(4|M4) r1:d r2:d", "a multiple of 8"},
		{isa.XeHPC, "mov».sat (8) r1:d r2:d", "(sat) goes before the destination"},
		{isa.XeHPC, "math.»tan (8) r1:f r2:f", "expected one of inv, log, exp"},
		{isa.XeHPC, "math »(8) r1:f r2:f", "expected a dot and one of inv"},
		{isa.XeLP, "»(f2.0) mov (8) r1:d r2:d", "only the flag registers f0 and f1"},
		{isa.XeHPC, "(f0.0.»any4h) mov (8) r1:d r2:d", "expected one of any, all"},
		{isa.XeHPC, "»(f0.0) endif (8) 16", "takes no predicate"},
		{isa.XeHPC, "(f0.0) cmp (8) »(lt)f1.0 null:d r1:d r2:d", "the same flag register"},
		{isa.XeHPC, "bfrev (8) »(lt)f0.0 r1:ud r2:ud", "takes no condition modifier"},
		{isa.XeHPC, "mov (8) »(lt)f0.0 r1:q 1:q", "64-bit immediate"},
		{isa.XeHPC, "and (8) »(sat)r1:d r2:d r3:d", "cannot saturate"},
		{isa.XeHPC, "addc (8) r1:ud »-r2:ud r3:ud", "no source modifier"},
		{isa.XeHPC, "mov (8) »r256:d r2:d", "register number is too high"},
		{isa.Xe3p, "mov (8) r1:d »r512.0:d", "Xe3p has no register r512"},
		{isa.XeLP, "mov (8) »acc8:d r2:d", "XeLP has no register acc8"},
		{isa.XeLP, "mov (8) »r1.8:d r2:d", "the subregister lies beyond"},
		{isa.XeHPC, "add (8) r1:w r2:w »r3.1:b", "not aligned"},
		{isa.XeHPC, "mov (8) »r1<0>:d r2:d", "stride of 0"},
		{isa.XeHPC, "mov (8) r1:d r2»<3;1,0>:d", "expected a region such as <1;1,0>"},
		{isa.XeHPC, "mad (8) r1:f r2»<1;1,0>:f r3:f r4:f", "expected a region such as <1;0>"},
		{isa.XeHPC, "mad (8) r1:f »r2<2;1>:f r3:f r4:f", "vertical stride of 0, 1, 4 or 8"},
		{isa.Xe3p, "add (8) r1:d r2:d »r3<2;1,0>:d", "as many bytes a channel as the destination"},
		{isa.XeHPC, "mov (8) r1:d r2»", "expected a type such as :ud, found the end of the line"},
		{isa.XeHPC, "mov (8) r1:»int r2:d", `found "int"`},
		{isa.XeLP, "mov (8) »r1:bf r2:f", "does not take this type"},
		{isa.XeHPC, "mad (8) r1:f »r2:d r3:f r4:f", "both floats or both integers"},
		{isa.XeHPC, "add (8) r1:d »1:d r2:d", "cannot be an immediate"},
		{isa.XeHPC, "add (8) r1:d r2:d »// r3:d", "expected a source register or an immediate"},
		{isa.XeHPC, "mov (8) r1:d r2:d »r3:d", "expected the end of the instruction"},
		{isa.XeHPC, "mov (8) r1:d »r[a0.0,1024]:d", "expected an offset from"},
		{isa.XeHPC, "mov (8) r1:uw »65536:uw", "does not fit the type :uw"},
		{isa.XeHPC, "mov (8) r1:w »32768:w", "does not fit the type :w"},
		{isa.XeHPC, "mov (8) r1:w »-32769:w", "does not fit the type :w"},
		{isa.XeHPC, "mov (8) r1:uq »0x10000000000000000:uq", "too large"},
		{isa.XeHPC, "mov (8) r1:f »1:f", "such as 1.0"},
		{isa.XeHPC, "mov (8) r1:d »1.5:d", "expected an integer"},
		{isa.XeHPC, "mov (8) r1:hf »65520.0:hf", "out of the range of the type :hf"},
		{isa.XeHPC, "mov (8) r1:f »1e-60:f", "out of the range of the type :f"},
		{isa.XeHPC, "mov (8) r1:df »1e-999:df", "out of the range of the type :df"},
		{isa.XeHPC, "mov (8) r1:hf »qnan(0x200):hf", "payload does not fit"},
		{isa.XeHPC, "mad (8) r1:d »40000:d r2:d r3:d", "16 bits"},
		{isa.XeHPC, "add (8) r1:q r2:q »1:q", "no immediate of this type"},
		{isa.XeHPC, "nop »{@8}", "distance from 1 to 7"},
		{isa.XeLP, "nop »{$16.dst}", "token is too high"},
		{isa.XeLP, "nop »{F@1}", "no such pipe"},
		{isa.XeHPC, "nop {@1,»@2}", "one distance at most"},
		{isa.XeHPC, "nop {»Switch}", `found "Switch"`},
		{isa.XeHPC, "add (8) r1:d r2:d r3:d »{F@1,$1.dst}", "cannot combine"},
		{isa.XeHPC, "add (8) r1:d r2:d r3:d »{AccWrEn}", "before XeHPC"},
		{isa.XeHPC, "add (16) r1:d r2:d 5000:w »{Compacted}", "does not fit the 12 bits of the compact form; remove Compacted"},
		{isa.XeHPC, "add (16) r1:d r2<4;2,2>:d r3:d »{Compacted}", "region and modifier of source 0; remove Compacted"},
		{isa.Xe3p, "mov (16) r300:d 1:w »{Compacted}", "remove Compacted"},
		{isa.XeHPC, "nop »{Compacted}", "no compact form"},
		{isa.XeHPC, "x: mov (16) r1:ud x »{Compacted}", "with a label has no compact form"},
		{isa.XeHPC, "send.ugm (8) r1 r2 »r3 0 0", "needs its length"},
		{isa.XeHPC, "send.ugm (8) r1 r2 r3:»32 0 0", "too large"},
		{isa.XeHPC, "send.ugm (8) r1 r2 null »0x1 0", "bits 10:0"},
		{isa.XeHPC, "send.ugm (8) r1 r2 null 0 »0x100000000", "too large"},
		{isa.XeHPC, "send.ugm (8) »acc0 r2 null 0 0", "general register or null"},
		{isa.XeHPC, "send.ugm (8) r1 r2 null 0 0 »{$1.src}", "must set a token"},
		{isa.Xe3p, "sendg.ugm (8) »r256 r2:1 null 0", "only sendgx"},
		{isa.XeHPC, "goto (8) »nowhere 0", "nowhere is neither a label in this text nor a register"},
		{isa.XeHPC, "goto (8) »r1 0", "expected a label"},
		{isa.XeHPC, "x: »x:", "already defined on line 3"},
		{isa.XeHPC, "»r1: nop", "the name of a register"},
		{isa.XeHPC, "nop »/* open", "has no */"},
		{isa.XeHPC, ".inline_inst 0x0 0x0 0x0»", "four 32-bit words"},
		{isa.XeHPC, "// @bytes »123", "pairs of hex digits"},
		{isa.XeHPC, "nop // »@align 64", "needs a line of its own"},
		{isa.XeHPC, "// @align »12", "a multiple of 8"},
	} {
		before, after, _ := strings.Cut(c.text, "»")
		_, err := c.platform.Assemble([]byte("// one\r\n\r\n" + before + after + "\r\n"))
		got, ok := errors.AsType[*isa.SyntaxError](err)
		if !ok || got.Line != 3 || got.Column != len(before)+1 && after != "" || got.Source != before+after ||
			!strings.Contains(got.Message, c.message) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want 3:%d: %s", c.text, err, len(before)+1, c.message)
		}
	}
}

func TestErrorsAreCappedAndInOrder(t *testing.T) {
	_, err := isa.Xe2.Assemble([]byte("jmpi nowhere\nbad\nnop\nworse"))
	if got := lines(err.Error()); len(got) != 3 || got[0][:4] != "1:6:" || got[1][:4] != "2:1:" || got[2][:4] != "4:1:" {
		t.Errorf("got %q", got)
	}
	_, err = isa.Xe2.Assemble([]byte("jmpi end\n" + strings.Repeat("bad\n", 100) + "end:"))
	if got := lines(err.Error()); len(got) != 20 || got[0][:2] != "2:" {
		t.Errorf("got %q", got)
	}
	if _, err = isa.Xe2.Assemble([]byte("\xff\xfen\x00o\x00p\x00")); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("got %v", err)
	}
}

// The file is as a release wrote it, and must always assemble to the same bytes.
func TestDirectives(t *testing.T) {
	program := assemble(t, isa.XeHPC, string(peer.Read(t, "testdata/directives.asm")))
	const want = "20000080004000000000000038000000c0001000a00a050a0402100a040310006100007414040001" +
		"7f000000000000000000000000000000000000000000000000000000000000000000000000000000"
	if got := fmt.Sprintf("%x", program.Code); got != want {
		t.Errorf("got %s", got)
	}
}

func TestEditedReadingIsRefused(t *testing.T) {
	text := string(peer.Read(t, "testdata/directives.asm"))
	for _, edit := range [][2]string{{"r10.0", "r11.0"}, {"r20.0", "r21.0"}, {"{Compacted}", ""}} {
		_, err := isa.XeHPC.Assemble([]byte(strings.Replace(text, edit[0], edit[1], 1)))
		if err == nil || !strings.Contains(err.Error(), "this reading was edited") {
			t.Errorf("%q: got %v", edit, err)
		}
	}
	_, err := isa.XeHPC.Assemble([]byte(text + "nop\n"))
	if err == nil || !strings.Contains(err.Error(), "must come last") {
		t.Errorf("got %v", err)
	}
}

func TestMarks(t *testing.T) {
	program := assemble(t, isa.XeHPC, `// @start
L0: // @label
	sync.nop null {Compacted} // @first // and more  
	send.ugm (8) r1 r2 null 0 0 // wr:0+0, rd:0; user@host // @send
// @before
// @align 64 // @padded
// not a mark: @this
// // @bytes 00
	nop; nop //@two
// @align 32
// @bytes 0000000000000000 // @raw
// @end`)
	want := []isa.Mark{
		{Line: 1, Text: "@start"},
		{Line: 2, Text: "@label"},
		{Line: 3, Trailing: true, Text: "@first // and more"},
		{Line: 4, Offset: 8, Trailing: true, Text: "@send"},
		{Line: 5, Offset: 24, Text: "@before"},
		{Line: 6, Offset: 64, Text: "@padded"},
		{Line: 9, Offset: 80, Trailing: true, Text: "@two"},
		{Line: 11, Offset: 96, Trailing: true, Text: "@raw"},
		{Line: 12, Offset: 104, Text: "@end"},
	}
	if !slices.Equal(program.Marks, want) {
		t.Errorf("got %+v", program.Marks)
	}
	for offset, line := range map[int]int{0: 3, 8: 4, 23: 4, 24: 6, 48: 6, 64: 9, 80: 9, 96: 11} {
		if got := program.Line(offset); got != line {
			t.Errorf("offset %d is on line %d, want %d", offset, got, line)
		}
	}
}

func TestAlign(t *testing.T) {
	forEachPlatform(t, func(t *testing.T, p isa.Platform) {
		code := assemble(t, p, "jmpi end\nsync.nop null {Compacted}\n// @align 64\n// @align 64\nend:").Code
		const want = "(W) jmpi L64; sync.nop null {Compacted}; sync.nop null {Compacted}; nop; nop"
		if got := tokensOf(p, code); got != want {
			t.Errorf("got %s", got)
		}
	})
}
