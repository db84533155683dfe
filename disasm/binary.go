package disasm

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gocloc/gocloc/elfdec"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/output"
	"github.com/gocloc/gocloc/internal/platform"
	"github.com/gocloc/gocloc/isa"
	"github.com/gocloc/gocloc/zebin"
)

func (j *job) openELF(data []byte, kind input.Kind, inArchive bool) (writer, error) {
	file, err := elfdec.Decode(data)
	if err != nil {
		return nil, err
	}
	if kind == input.OpenCLELF && holdsPatchTokens(file) {
		return nil, ErrPatchToken
	}
	return func(d *output.Dir) ([]string, error) { return j.writeELF(d, data, zebin.FromELF(file), inArchive) }, nil
}

func holdsPatchTokens(file *elfobj.File) bool {
	s := file.SectionOfType(fatbin.SectionDeviceBinary)
	return s != nil && input.KindOf(s.Data) == input.PatchToken
}

func (j *job) writeELF(d *output.Dir, data []byte, file *zebin.File, inArchive bool) ([]string, error) {
	own := platform.OfTarget(file.Target)
	chosen, warnings := j.choosePlatform(file, own, inArchive)
	binary, rawTables, err := dump.Plan(file.File, chosen != 0)
	if err != nil {
		return nil, err
	}
	warnings = append(warnings, rawTables...)
	if chosen != 0 && chosen != own {
		binary.ISA = chosen.String()
	}

	var rawInstructions atomic.Int64
	references := sync.OnceValue(binary.References)
	j.total.Add(int64(len(binary.Parts)))
	err = binary.Write(d, data, dump.WriteOptions{
		Plain: j.Plain,
		Assembly: func(section int, w io.Writer) error {
			code := file.Sections[section].Data
			var comments []isa.Comment
			if j.Plain {
				code = withoutOddTail(code, chosen)
			} else {
				comments = anchors(binary, references(), section, chosen)
			}
			summary, err := chosen.Disassemble(w, code, comments)
			rawInstructions.Add(int64(summary.Raw))
			return err
		},
		Done: func() {
			if j.Progress != nil {
				j.Progress(j.done.Add(1), j.total.Load())
			}
		},
	})
	if n := rawInstructions.Load(); n > 0 {
		warnings = append(warnings, fmt.Sprintf("%d instruction(s) have no exact text in %s, and are written as raw bits", n, chosen))
	}
	return warnings, err
}

func hasCode(s elfobj.Section) bool {
	_, isCode := zebin.KernelName(&s)
	return isCode && len(s.Data) > 0
}

// choosePlatform returns 0 if the code stays raw.
func (j *job) choosePlatform(file *zebin.File, own isa.Platform, inArchive bool) (chosen isa.Platform, warnings []string) {
	if j.RawCode || !slices.ContainsFunc(file.Sections, hasCode) {
		return 0, nil
	}
	chosen, overridden := platform.Choose(own, j.Device, inArchive)
	if overridden != "" {
		warnings = append(warnings, overridden)
	}
	if chosen != 0 {
		return chosen, warnings
	}
	d, known := file.Target.Device()
	if j.Device != nil {
		d, known = *j.Device, true
	}
	if known {
		return 0, append(warnings, fmt.Sprintf("kernels are kept as raw bytes: %s is older than Xe", d.Name))
	}
	return 0, append(warnings, fmt.Sprintf("kernels are kept as raw bytes: the notes name no known device (%s); -device chooses one", file.Target))
}

func anchors(binary *dump.Binary, references *dump.References, section int, p isa.Platform) []isa.Comment {
	code := binary.ELF.Sections[section].Data
	start := 0
	comments := binary.Comments(references, section, func(offset int) int {
		for in := range p.Instructions(code[start:]) {
			if start+len(in.Bits) > offset {
				break
			}
			start += len(in.Bits)
		}
		return start
	})
	converted := make([]isa.Comment, len(comments))
	for i, comment := range comments {
		converted[i] = isa.Comment(comment)
	}
	return converted
}

// withoutOddTail drops the zeros at the end that are too few for an instruction, as ocloc does.
func withoutOddTail(code []byte, p isa.Platform) []byte {
	for in := range p.Instructions(code) {
		if len(in.Bits) < 16 && len(bytes.TrimLeft(in.Bits, "\x00")) == 0 {
			return code[:in.Offset]
		}
	}
	return code
}
