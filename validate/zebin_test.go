package validate_test

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/validate"
	"github.com/gocloc/gocloc/zebin"
)

// A scenario is an input, and what becomes of it on a device. The loads are recorded from the driver.
type scenario struct {
	name   string
	data   []byte
	device string
	loads  string // under Level Zero, then OpenCL; one word if they agree
	member string // under Level Zero
	// Under Level Zero too. Some finding contains says; if that is "", there are none.
	failure validate.Failure
	says    string
}

const (
	valid       = validate.None
	invalid     = validate.Invalid
	wrongDevice = validate.WrongDevice
)

func mentions(r validate.Report, text string) bool {
	return slices.ContainsFunc(r.Findings, func(f validate.Finding) bool { return strings.Contains(f.String(), text) })
}

func runScenarios(t *testing.T, scenarios []scenario) {
	t.Parallel()
	for _, s := range scenarios {
		d := oneDevice(t, s.device)
		r := on(s.data, d, validate.LevelZero)
		loads := slices.Compact([]string{r.Verdict.Load.String(), on(s.data, d, validate.OpenCL).Verdict.Load.String()})
		if got := strings.Join(loads, " "); got != s.loads || r.Member != s.member {
			t.Errorf("%s: %s from %q (%s), want %s from %q", s.name, got, r.Member, r.Verdict.Reason, s.loads, s.member)
		}
		if r.Failure != s.failure || s.says == "" && len(r.Findings) > 0 || s.says != "" && !mentions(r, s.says) {
			t.Errorf("%s: failure %d with %v, want %d with %q", s.name, r.Failure, r.Findings, s.failure, s.says)
		}
	}
	t.Run("driver", func(t *testing.T) {
		for _, s := range scenarios {
			compareLoads(t, s.name, s.data, oneDevice(t, s.device))
		}
	})
}

// onPVC is a scenario for a damaged pvc zebin.
func onPVC(name string, d draft, loads string, failure validate.Failure, says string) scenario {
	return scenario{name, d.bytes(), "pvc", loads, "", failure, says}
}

func patched(data []byte, offset int, with ...byte) []byte {
	data = slices.Clone(data)
	copy(data[offset:], with)
	return data
}

func TestHeadersAndSections(t *testing.T) {
	tiny := func() draft { return open(t, "tiny.pvc.bin") }
	globals := func() draft { return open(t, "globals.pvc.bin") }
	raw, word := peer.Fixture(t, "tiny.pvc.bin"), []byte{1, 2, 3, 4}
	table := int(binary.LittleEndian.Uint64(raw[40:]))
	rawCase := func(name string, data []byte, failure validate.Failure, says string) scenario {
		return scenario{name, data, "pvc", "reject", "", failure, says}
	}
	typed := func(fileType elf.Type) draft { return tiny().header(func(h *elfobj.Header) { h.Type = fileType }) }
	scenarios := []scenario{
		onPVC("sound", globals(), "native", valid, ""),
		rawCase("wrong magic", patched(raw, 1, 'e'), validate.NotZebin, "not an ELF file"),
		rawCase("wrong class", patched(raw, 4, 3), validate.NotZebin, "class is 3"),
		rawCase("cut in the header", raw[:40], validate.NotZebin, "ends inside the header"),
		rawCase("cut in the table", raw[:len(raw)-10], invalid, "section table"),
		rawCase("section past the end", patched(raw, table+64+34, 1), invalid, `".text.scale"`),
		rawCase("null section past the end", patched(raw, table+26, 1), invalid, "section 0"),
		rawCase("program headers past the end", patched(raw, 34, 1), invalid, "program headers"),
		rawCase("segment past the end", patched(patched(raw, 54, 56, 0, 1), 32, 64), invalid, "segment 0"),
		rawCase("no table of names", patched(raw, 62, 0), invalid, "section names"),
		rawCase("table of names out of range", patched(raw, 62, 99), invalid, "section names"),
		onPVC("ocloc's type", typed(zebin.TypeExecutable), "native", valid, ""),
		onPVC("type 0xff11", typed(zebin.TypeRelocatable), "reject", validate.NotZebin, "0xff11"),
		onPVC("debug zebin", typed(elf.ET_EXEC), "reject", validate.NotZebin, "debug zebin"),
		onPVC("big-endian", tiny().header(func(h *elfobj.Header) { h.Encoding = elf.ELFDATA2MSB }), "native", valid, "byte order"),
		onPVC("extended numbering", tiny().header(func(h *elfobj.Header) { h.OddCount = true }), "reject", invalid, "extended numbering"),
		onPVC("symbols of the wrong size", tiny().section(".symtab", func(s *elfobj.Section) { s.EntrySize = 16 }), "reject", invalid, "not 24"),
		onPVC("relocations of the wrong size", tiny().section(".rel.text.scale", func(s *elfobj.Section) { s.EntrySize = 0 }), "reject", invalid, "not 16"),
		onPVC("addends of the wrong size", tiny().add(".rela.x", elf.SHT_RELA, nil).section(".rela.x", func(s *elfobj.Section) { s.EntrySize = 16 }), "reject", invalid, "not 24"),

		onPVC("unknown type", tiny().add(".hash", elf.SHT_HASH, word), "reject", invalid, "type 0x5"),
		onPVC("comment", tiny().add(".comment", elf.SHT_PROGBITS, word), "reject", invalid, "section .comment: the driver takes PROGBITS"),
		onPVC("debug section", tiny().add(".debug_any", elf.SHT_PROGBITS, word), "native", valid, ""),
		onPVC("other kinds", tiny().add(".visaasm.scale", zebin.SectionVISAAsm, word).add(".gtpin_info.scale", zebin.SectionGTPin, word), "native", valid, ""),
		onPVC("misspelt constants", globals().rename(".data.const", ".data.global_const"), "native", valid, "misspelling"),
		onPVC("other note", tiny().add(".note.other", elf.SHT_NOTE, word), "native", valid, "ignores a NOTE"),
		onPVC("other zeros", tiny().add(".bss", elf.SHT_NOBITS, nil), "native", valid, "ignores a NOBITS"),
		onPVC("other GTPin", tiny().add(".gtpin", zebin.SectionGTPin, word), "native", valid, "ignores a GTPin"),
		onPVC("other misc", tiny().add(".misc.other", zebin.SectionMisc, word), "native", valid, "ignores a misc"),
		onPVC("ids without values", tiny().add(zebin.SpecConstantIDs, zebin.SectionMisc, word), "native", valid, "1 ids and 0 values"),
		onPVC("part of an id", tiny().add(zebin.SpecConstantIDs, zebin.SectionMisc, word[:3]), "native", valid, "4-byte ids"),
		onPVC("part of a value", tiny().add(zebin.SpecConstantValues, zebin.SectionMisc, word), "native", valid, "8-byte values"),
		onPVC("oddly aligned zeros", globals().section(".bss.global", func(s *elfobj.Section) { s.Align = 3 }), "native", invalid, "no power of two"),
		onPVC("junk for SPIR-V", tiny().content(".spv", word), "native", valid, "does not hold SPIR-V"),
		onPVC("huge zeros", globals().section(".bss.global", func(s *elfobj.Section) { s.Size = 1 << 40 }), "reject", invalid, "cannot allocate"),
		onPVC("zeros of no size", globals().section(".bss.global", func(s *elfobj.Section) { s.Size = 0 }), "native", invalid, "hits (4000 bytes"),

		onPVC("no metadata", tiny().drop(".ze_info").drop(".rel.text.scale"), "native", valid, "no kernels"),
		onPVC("empty metadata", tiny().content(".ze_info", nil).drop(".rel.text.scale"), "native", valid, "no kernels"),
		onPVC("unknown key", tiny().env("has_wings: true"), "reject", validate.UnknownKey, "kernel scale: unknown key"),
		onPVC("version 2", tiny().info("'1.73'", "'2.0'"), "reject", validate.UnknownVersion, ".ze_info line 2"),
		onPVC("no code", tiny().rename(".text.scale", ".text.other"), "reject", invalid, "no section .text.scale"),
		onPVC("empty code", tiny().content(".text.scale", nil), "reject", invalid, "is empty"),
		onPVC("code of no kernel", tiny().add(".text.other", elf.SHT_PROGBITS, make([]byte, 16)), "native", valid, "no kernel of this name"),
		onPVC("code twice", tiny().add(".text.scale", elf.SHT_PROGBITS, make([]byte, 16)), "native", invalid, "only the first"),
		onPVC("three bytes of code", tiny().content(".text.scale", word[:3]).drop(".rel.text.scale"), "native", invalid, "no whole number of instructions"),
		onPVC("offset past the code", tiny().env("offset_to_skip_set_ffid_gp: 65536"), "native", invalid, "outside the kernel's"),
		onPVC("prologue past the code", tiny().env("offset_to_skip_per_thread_data_load: 65536"), "native", invalid, "outside the kernel's"),
		onPVC("offset inside an instruction", tiny().env("offset_to_skip_set_ffid_gp: 4"), "native", invalid, "no instruction can start"),
		onPVC("functions in .text", tiny().add(".text", elf.SHT_PROGBITS, make([]byte, 16)), "native", valid, ""),
		onPVC("empty .text twice", tiny().add(".text", elf.SHT_PROGBITS, nil).add(".text", elf.SHT_PROGBITS, nil), "native", valid, ""),
		onPVC("invalid kernel", tiny().info("    execution_env", "      invalid_kernel: uses-fp64-math\n    execution_env"), "native", valid, "uses-fp64-math"),
		onPVC("constants that are not there", tiny().argument("const_base, offset: 64, size: 8"), "reject", invalid, "const_base"),
	}
	for name, sectionType := range map[string]elf.SectionType{
		".ze_info": zebin.SectionZeInfo, ".symtab": elf.SHT_SYMTAB, ".spv": zebin.SectionSPIRV, ".pisa": zebin.SectionPISA,
		zebin.CompatNotes: elf.SHT_NOTE, ".text": elf.SHT_PROGBITS, zebin.ConstData: elf.SHT_PROGBITS, zebin.GlobalData: elf.SHT_PROGBITS,
		zebin.ConstStrings: elf.SHT_PROGBITS, zebin.ConstZeros: elf.SHT_NOBITS, zebin.GlobalZeros: elf.SHT_NOBITS,
		zebin.SpecConstantIDs: zebin.SectionMisc, zebin.SpecConstantValues: zebin.SectionMisc,
	} {
		d, content := tiny(), make([]byte, 24)
		if s := d.Section(name); s != nil {
			content = s.Data
		}
		scenarios = append(scenarios, onPVC("two of "+name, d.add(name, sectionType, content).add(name, sectionType, content), "reject", invalid, "at most one"))
	}
	runScenarios(t, scenarios)
}

func TestTargets(t *testing.T) {
	tiny := func() draft { return open(t, "tiny.pvc.bin") }
	bare := func() draft { return tiny().content(".spv", nil) }
	pvc := oneDevice(t, "pvc")
	family, core := wordNote(zebin.NoteProductFamily, pvc.ProductFamily), wordNote(zebin.NoteCore, pvc.Core)
	steppings := func(lowest, highest uint32) []byte {
		return wordNote(zebin.NoteTargetMetadata, 1<<13|lowest<<8|highest<<16)
	}
	machine := func(m, flags uint32) draft {
		return bare().header(func(h *elfobj.Header) { h.Machine, h.Flags = elf.Machine(m), flags })
	}
	bmg := peer.Fixture(t, "tiny.bmg.bin")
	runScenarios(t, []scenario{
		{"another device", tiny().bytes(), "bmg", "jit", "", wrongDevice, "built for pvc (12.60.7) and does not fit bmg (20.1.0)"},
		{"another device, no IR", bare().bytes(), "bmg", "reject", "", wrongDevice, "no IR"},
		{"another device, junk IR", tiny().content(".spv", []byte("junk")).bytes(), "bmg", "reject", "", wrongDevice, "neither SPIR-V"},
		{"another device, cut IR", tiny().content(".spv", tiny().SPIRV()[:402]).bytes(), "bmg", "jit", "", wrongDevice, "cut short"},
		{"another device, IR cut in a function", tiny().content(".spv", tiny().SPIRV()[:912]).bytes(), "bmg", "reject", "", wrongDevice, "cut short"},
		{"another device, unknown key", tiny().env("has_wings: true").bytes(), "bmg", "jit", "", wrongDevice, "has_wings"},
		{"another device, fatal text", tiny().env("bare").bytes(), "bmg", "reject", "", invalid, "crashes"},
		{"another device, SPIR-V as PISA", bare().add(".pisa", zebin.SectionPISA, tiny().SPIRV()).bytes(), "bmg", "reject", "", wrongDevice, "PISA"},
		{"another device, PISA after SPIR-V", tiny().add(".pisa", zebin.SectionPISA, []byte("text")).bytes(), "bmg", "reject", "", wrongDevice, "PISA"},
		{"another device, SPIR-V after PISA", tiny().drop(".spv").add(".pisa", zebin.SectionPISA, []byte("text")).add(".spv", zebin.SectionSPIRV, tiny().SPIRV()).bytes(),
			"bmg", "jit", "", wrongDevice, "its SPIR-V"},
		{"another stepping", bare().bytes(), "12.60.6", "reject", "", wrongDevice, "12.60.6"},
		{"a compatible device", bmg, "lnl", "native", "", valid, ""},
		{"an early stepping of that", bmg, "20.4.0", "jit", "", wrongDevice, "20.4.0"},
		{"32 bits", peer.Fixture(t, "elf32.tgllp.bin"), "tgllp", "native", "", valid, ""},
		{"bindless", peer.Fixture(t, "tiny.dg2.bin"), "dg2", "native jit", "", valid, "under OpenCL the answer is jit: kernel scale is bindless"},
		{"bindless, no IR", open(t, "tiny.dg2.bin").content(".spv", nil).bytes(), "dg2", "native reject", "", valid, "under OpenCL the answer is reject"},

		onPVC("no notes", tiny().drop(zebin.CompatNotes), "jit", wrongDevice, "no NOTE section"),
		onPVC("garbage for notes", bare().notes([]byte("not a single note")), "reject", wrongDevice, "fits no device"),
		onPVC("bytes after the notes", bare().moreNotes(make([]byte, 5)), "reject", wrongDevice, "inside the header"),
		onPVC("note without an owner", bare().moreNotes(ownedNote("", zebin.NoteProductConfig, "abcd")), "native", valid, "skips it"),
		onPVC("no target", bare().notes(note(zebin.NoteVersion, "1.73\x00")), "reject", wrongDevice, "no note names a product"),
		onPVC("version 2", tiny().moreNotes(note(zebin.NoteVersion, "2.0\x00")), "jit", wrongDevice, "version note"),
		onPVC("malformed version", bare().moreNotes(note(zebin.NoteVersion, "1\x00")), "reject", wrongDevice, "version note"),
		onPVC("newer version", bare().moreNotes(note(zebin.NoteVersion, "1.99\x00")), "native", valid, "newer"),
		onPVC("version without NUL", bare().moreNotes(note(zebin.NoteVersion, "2.00")), "native", valid, "NUL"),
		onPVC("the specification's owner", bare().moreNotes(ownedNote("INTELGT\x00", zebin.NoteProductConfig, "abcd")), "native", valid, "INTELGT"),
		onPVC("unknown note", bare().moreNotes(wordNote(9, 0)), "native", valid, "type 9"),
		onPVC("config decides alone", bare().moreNotes(wordNote(zebin.NoteProductFamily, 1)), "native", valid, ""),
		onPVC("family", bare().notes(family), "native", valid, ""),
		onPVC("core", bare().notes(core), "native", valid, ""),
		onPVC("nGEN's way", bare().notes(core).content(".ze_info", []byte("version: 1.8\nkernels: \n  - name: \"scale\"\n    execution_env: \n"+
			"      grf_count: 128\n      simd_size: 16\n  \n    payload_arguments: \n      - arg_type: local_size\n        offset: 0\n        size: 12\n")),
			"native", valid, ""),
		onPVC("family and another core", bare().notes(family, wordNote(zebin.NoteCore, 18)), "reject", wrongDevice, "does not fit"),
		onPVC("steppings that fit", bare().notes(family, steppings(0, 31)), "native", valid, ""),
		onPVC("steppings that do not", bare().notes(family, steppings(0, 1)), "reject", wrongDevice, "steppings 0 to 1"),
		onPVC("family in the header", machine(pvc.ProductFamily, 0), "native", valid, ""),
		onPVC("core in the header", machine(pvc.Core, 1<<15), "native", valid, ""),
		onPVC("steppings in the header", machine(pvc.ProductFamily, 1<<13|1<<16), "reject", wrongDevice, "steppings 0 to 1"),
		onPVC("steppings that are not asked for", machine(pvc.ProductFamily, 1<<16), "native", valid, ""),
		onPVC("wrong machine", machine(uint32(elf.EM_X86_64), 0), "reject", wrongDevice, "the machine is 62"),
	})
}

func TestLinking(t *testing.T) {
	const code, data = ".rel.text.count", ".rel.data.global"
	globals := func() draft { return open(t, "globals.pvc.bin") }
	symbol := func(name string, change func(*elfobj.Symbol)) draft { return globals().symbol(name, change) }
	relocation := func(table string, change func(*elfobj.Relocation)) draft { return globals().relocation(table, change) }
	undefined := func(name string) draft {
		return symbol("weights", func(s *elfobj.Symbol) { s.Name, s.Section = name, elf.SHN_UNDEF })
	}
	target := func(d draft, index int) draft {
		return d.section(code, func(s *elfobj.Section) { s.Info = uint32(index) })
	}
	const depth = 2 // a local function of the first kernel
	callsDepth := func() draft { return relocation(code, func(r *elfobj.Relocation) { r.Symbol = depth }) }
	wildName := func(d draft, symbol int) draft {
		return d.content(".symtab", patched(d.Section(".symtab").Data, 24*symbol+3, 0x7f))
	}
	callsFromFunction := func(functions string) draft {
		return globals().symbol(zebin.PlaceholderKernel, func(s *elfobj.Symbol) { s.Name, s.Binding = "caller", elf.STB_GLOBAL }).
			relocation(".rel.text."+zebin.PlaceholderKernel, func(r *elfobj.Relocation) { r.Symbol = depth }).top("functions:\n" + functions)
	}
	onlyDataCalls := relocation(data, func(r *elfobj.Relocation) { r.Symbol = depth }).
		drop(code).drop(".rel.text.report").drop(".rel.text." + zebin.PlaceholderKernel)
	pastDWARF := open(t, "debug.pvc.bin").relocation(".rela.debug_line", func(r *elfobj.Relocation) { r.Offset = 1 << 20 })
	hostAccess := func(name string) draft {
		return globals().top("global_host_access_table:\n  - device_name: " + name + "\n    host_name: host\n")
	}
	scenarios := []scenario{
		{"with debug information", peer.Fixture(t, "debug.pvc.bin"), "pvc", "native", "", valid, ""},
		onPVC("undefined", undefined("weights"), "reject", invalid, "kernel count, relocation 0: symbol weights is undefined"),
		onPVC("undefined and unused", symbol("report", func(s *elfobj.Symbol) { s.Section, s.Binding = elf.SHN_UNDEF, elf.STB_GLOBAL }), "native", valid, ""),
		onPVC("provided by the driver", undefined("__SubDeviceID"), "native", valid, ""),
		onPVC("no type", symbol("weights", func(s *elfobj.Symbol) { s.Type = elf.STT_NOTYPE }), "reject", invalid, "undefined"),
		onPVC("just outside its segment", symbol("hits", func(s *elfobj.Symbol) { s.Size++ }), "native", invalid, "lies outside"),
		onPVC("outside the allocation", symbol("hits", func(s *elfobj.Symbol) { s.Value = 1 << 16 }), "reject", invalid, "lies outside"),
		onPVC("outside the strings", symbol(".str", func(s *elfobj.Symbol) { s.Size++ }), "reject", invalid, "lies outside"),
		onPVC("unused and outside", symbol("depth", func(s *elfobj.Symbol) { s.Value = 1 << 20 }), "native", valid, "symbol 2: depth"),
		onPVC("used and outside", callsDepth().symbol("depth", func(s *elfobj.Symbol) { s.Value = 1 << 20 }), "reject", invalid, "symbol 2: depth"),
		onPVC("in no section", symbol("depth", func(s *elfobj.Symbol) { s.Section = 99 }), "native", valid, "section 99"),
		onPVC("global function elsewhere", symbol("depth", func(s *elfobj.Symbol) { s.Binding = elf.STB_GLOBAL }), "reject", invalid, "one kernel"),
		onPVC("function of no kernel", globals().add(".text.other", elf.SHT_PROGBITS, make([]byte, 16)).symbol("depth", func(s *elfobj.Symbol) {
			s.Binding, s.Section = elf.STB_GLOBAL, elf.SectionIndex(len(globals().Sections))
		}), "reject", invalid, "code of no kernel"),
		onPVC("local object in code", callsDepth().symbol("depth", func(s *elfobj.Symbol) { s.Type = elf.STT_OBJECT }), "reject", invalid, "local object in code"),
		onPVC("one name twice", symbol("cursor", func(s *elfobj.Symbol) { s.Name = "seed" }), "native", valid, "only that one"),
		onPVC("among the constant zeros", globals().rename(zebin.GlobalZeros, zebin.ConstZeros).
			symbol("hits", func(s *elfobj.Symbol) { s.Section, s.Value = elf.SectionIndex(globals().index(zebin.GlobalZeros)), 0 }), "native", valid, ""),
		onPVC("unused, with a wild name", wildName(globals(), depth), "native", valid, "symbol 2: its name lies outside"),
		onPVC("used, with a wild name", wildName(callsDepth(), depth), "reject", invalid, "whose name cannot be read"),
		onPVC("global, with a wild name", wildName(globals(), 9), "reject", invalid, "symbol 9: its name lies outside"),
		onPVC("names from the wrong table", globals().section(".symtab", func(s *elfobj.Section) { s.Link = 4 }), "native", valid, "links to section 4"),

		onPVC("past the code", relocation(code, func(r *elfobj.Relocation) { r.Offset = 1 << 20 }), "reject", invalid, "past the end"),
		onPVC("past the data", relocation(data, func(r *elfobj.Relocation) { r.Offset = 12 }), "reject", invalid, "past the end"),
		onPVC("symbol past the table", relocation(code, func(r *elfobj.Relocation) { r.Symbol = 1 << 30 }), "reject", invalid, "there are 14 symbols"),
		onPVC("no target", target(globals(), 99), "native", invalid, "applies to section 99"),
		onPVC("target that is not loaded", target(globals(), globals().index(".spv")), "native", invalid, "relocates nothing"),
		onPVC("target of no kernel", target(globals().add(".text.other", elf.SHT_PROGBITS, make([]byte, 4096)), len(globals().Sections)), "reject", invalid, "code of no kernel"),
		onPVC("incomplete entry", globals().content(data, append(slices.Clone(globals().Section(data).Data), 0)), "native", invalid, "incomplete entry"),
		onPVC("call", callsDepth(), "native", valid, ""),
		onPVC("described call", callsDepth().top("functions:\n  - name: depth\n"), "native", valid, ""),
		onPVC("undescribed call", callsDepth().top("functions:\n  - name: other\n"), "reject", invalid, "depth is missing"),
		onPVC("described caller", callsFromFunction("  - name: depth\n  - name: caller\n"), "native", valid, ""),
		onPVC("undescribed caller", callsFromFunction("  - name: depth\n"), "reject", invalid, "caller is missing"),
		onPVC("local function that only data uses", onlyDataCalls, "reject", invalid, "data refers to a local function"),
		onPVC("past the DWARF", pastDWARF, "native", valid, "past the end of .debug_line"),
		onPVC("implicit arguments of the future", globals().moreNotes(wordNote(zebin.NoteIndirectAccessBuffer, 9)), "reject", invalid, "version 9"),
		onPVC("host access", hostAccess("seed"), "native", valid, ""),
		onPVC("host access in quotes", hostAccess("'seed'"), "reject native", invalid, "no global variable"),
		onPVC("host access to nothing", hostAccess("nothing"), "reject native", invalid, "no global variable"),
		onPVC("undefined but for a library", undefined("weights").top("required_libs:\n  - absent.bin\n"), "reject", invalid, "unless one of required_libs"),
		onPVC("required library", globals().top("required_libs:\n  - absent.bin\n"), "reject native", invalid, "absent.bin"),
	}
	for kind, loads := range []string{"reject", "native", "native", "native", "native", "reject", "reject", "native", "reject"} {
		s := onPVC(fmt.Sprint("type ", kind), relocation(code, func(r *elfobj.Relocation) { r.Type = uint32(kind) }), loads, valid, "")
		if loads == "reject" {
			s.failure, s.says = invalid, "crashes"
		}
		scenarios = append(scenarios, s)
	}
	runScenarios(t, scenarios)
}

func TestDeviceLimits(t *testing.T) {
	pvc := func() draft { return open(t, "tiny.pvc.bin") }
	ptl := func() draft { return open(t, "tiny.ptl.bin") }
	group := func(device string, simd, registers, items int) draft {
		return open(t, "tiny."+device+".bin").
			info("simd_size:", fmt.Sprint("simd_size: ", simd, " #")).info("grf_count:", fmt.Sprint("grf_count: ", registers, " #")).
			env(fmt.Sprintf("required_work_group_size: [ %d, 1, 1 ]", items))
	}
	old := note(zebin.NoteVersion, "1.60\x00")
	memory := func(keys string, size int) draft { return pvc().block(memoryBuffer(keys, size)) }
	runScenarios(t, []scenario{
		onPVC("all local memory", pvc().env("slm_size: 131072"), "native", valid, ""),
		onPVC("too much local memory", pvc().env("slm_size: 131073"), "reject", invalid, "has 131072"),
		onPVC("negative local memory", pvc().env("slm_size: -1"), "reject", invalid, "slm_size is -1"),
		onPVC("all scratch", memory("scratch", 256<<10), "native", valid, ""),
		onPVC("scratch that the driver rounds up", memory("scratch", 3), "native", valid, ""),
		onPVC("scratch slot -1", memory("scratch, slot: -1", 200_000), "reject", invalid, "slot -1"),
		onPVC("too much scratch", memory("scratch", 256<<10+1), "reject", invalid, "scratch memory"),
		onPVC("too much private memory", memory("global, usage: private_space", 2_000_000_000), "reject", invalid, "private memory"),
		onPVC("largest group", pvc().env("required_work_group_size: [ 32, 32, 1 ]"), "native", valid, ""),
		onPVC("too large a group", pvc().env("required_work_group_size: [ 32, 32, 2 ]"), "reject native", invalid, "2048 items"),
		onPVC("too large for many registers", group("pvc", 16, 256, 1024), "reject native", invalid, "allows it 512"),
		{"largest with 160 registers", group("ptl", 16, 160, 768).bytes(), "ptl", "native", "", valid, ""},
		{"too large for 160 registers", group("ptl", 16, 160, 769).bytes(), "ptl", "reject native", "", invalid, "allows it 768"},
		{"too large for 192 registers", group("ptl", 16, 192, 641).bytes(), "ptl", "reject native", "", invalid, "allows it 640"},
		onPVC("SIMD8", pvc().env("simd_size: 8"), "native reject", invalid, "SIMD8"),
		onPVC("flat group", pvc().env("required_work_group_size: [ 32, 0, 0 ]"), "reject native", invalid, "crashes"),
		onPVC("argument that is not there", pvc().info("- index:           1", "- index: 9"), "native reject", valid, "OpenCL crashes"),
		onPVC("sampler", pvc().block("inline_samplers:\n"+listEntry("sampler_index: 0, addrmode: none, filtermode: linear")),
			"reject native", invalid, "no samplers"),
		{"rays", open(t, "tiny.tgllp.bin").env("has_rtcalls: true").bytes(), "tgllp", "reject native", "", invalid, "rays"},
		{"surface states", open(t, "tiny.dg2.bin").content(".spv", nil).retarget("nvl-p").bytes(),
			"nvl-p", "reject", "", invalid, "only stateless"},
		{"another cache policy", ptl().top("l1_cache_policy: uc\n").bytes(), "ptl", "jit native", "", wrongDevice, "policy uc"},
		{"unknown cache policy", ptl().moreNotes(old).bytes(), "ptl", "jit", "", wrongDevice, "cache policy"},
		{"unknown cache policy, no IR", ptl().moreNotes(old).content(".spv", nil).bytes(), "ptl", "reject native", "", wrongDevice, "cache policy"},
	})
}
