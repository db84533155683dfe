package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gocloc/gocloc/internal/input"
)

// FileReport is an element of the array that "gocloc info -json" prints.
type FileReport struct {
	File   string        `json:"file"`
	Format string        `json:"format"`
	Images []ImageReport `json:"images"`
	FileSummary
}

// FileSummary is what is known only once a whole file has been read.
type FileSummary struct {
	Devices  []string `json:"devices"`   // built for
	AlsoFits []string `json:"also_fits"` // load that code too
	Fallback bool     `json:"fallback"`  // every image has SPIR-V
	Errors   []string `json:"errors"`
}

// ImageReport describes an image.
type ImageReport struct {
	Number     int            `json:"number"`
	Place      string         `json:"place,omitempty"`
	Object     string         `json:"object,omitempty"` // of a static library
	Offset     int            `json:"offset"`
	Compressed bool           `json:"compressed"`
	Format     string         `json:"format"`
	Size       int            `json:"size"`
	Fallback   string         `json:"fallback,omitempty"` // "generic_ir" or "spirv"
	Binaries   []BinaryReport `json:"binaries,omitempty"`
}

// BinaryReport describes an image that holds no other, or one that an image holds.
type BinaryReport struct {
	Member string `json:"member,omitempty"`
	Format string `json:"format"`
	Size   int    `json:"size"`
	SPIRV  bool   `json:"spirv"`
	*Details
}

// formats gives each kind a name for JSON, and an ending for a file.
var formats = [...]struct{ name, ending string }{
	input.Unknown: {"unknown", "bin"}, input.Zebin: {"zebin", "zebin"}, input.FatBinary: {"fat", "fat.ar"},
	input.OpenCLELF: {"opencl-elf", "elf"}, input.PatchToken: {"patch-token", "gen"}, input.SPIRV: {"spirv", "spv"},
	input.Bitcode: {"bitcode", "bc"}, input.Host: {"host", "host"},
}

// InfoJSON writes a FileReport, indented as an element of an array and with no final newline. It writes
// zebin by zebin. The report is whole even if InfoJSON returns an error, unless that is w's.
func InfoJSON(w io.Writer, source Source, options InfoOptions) error {
	s := newSurvey(&source, &options)
	out := &jsonStream{w: w, depth: 1}
	out.write([]byte("  "))
	out.open(struct {
		File   string `json:"file"`
		Format string `json:"format"`
	}{source.Name, formats[source.Kind].name}, "images")
	summary := FileSummary{Devices: []string{}, Errors: []string{}}
	seenDevice := map[string]bool{}
	err := s.eachBatch(func(images []*image) error {
		s.coverage.add(s.reader, images)
		for _, im := range images {
			for _, p := range im.parts {
				if name := p.deviceName(); p.kind == input.Zebin && !seenDevice[name] {
					seenDevice[name], summary.Devices = true, append(summary.Devices, name)
				}
			}
		}
		return s.writeImages(out, images)
	})
	if err != nil {
		return err
	}
	verdict := s.verdict()
	if verdict != nil {
		summary.Errors = strings.Split(verdict.Error(), "\n")
	}
	summary.AlsoFits = append([]string{}, s.coverage.alsoFits()...)
	summary.Fallback = s.coverage.images > 0 && s.coverage.withFallback == s.coverage.images
	out.close(encodeJSON(summary, 1))
	if out.err != nil {
		return out.err
	}
	return verdict
}

// FailureJSON stands in for InfoJSON's report on a file that could not be opened.
func FailureJSON(name string, err error) []byte {
	summary := FileSummary{Devices: []string{}, AlsoFits: []string{}, Errors: []string{err.Error()}}
	return append([]byte("  "), encodeJSON(FileReport{name, formats[input.Unknown].name, []ImageReport{}, summary}, 1)...)
}

func (s *survey) writeImages(out *jsonStream, images []*image) error {
	const binaryDepth = 5
	report := func(p *part, details *Details) []byte {
		return encodeJSON(BinaryReport{p.member, formats[p.kind].name, len(p.data), p.hasSPIRV, details}, binaryDepth)
	}
	// Only zebins come back from eachProgram. What lies between them is written on the way to each.
	next, isOpen := 0, false // of images[0]
	writeUpTo := func(zebin *part) {
		for ; len(images) > 0; images, next, isOpen = images[1:], 0, false {
			im := images[0]
			if !isOpen {
				out.element(nil)
				out.open(ImageReport{im.number, im.Place, im.Member, im.Offset, im.Compressed, formats[im.Kind].name, len(im.Data), im.fallback(), nil}, "binaries")
				isOpen = true
			}
			for next < len(im.parts) {
				p := im.parts[next]
				if next++; p == zebin {
					return
				} else if p.kind != input.Zebin {
					out.element(report(p, nil))
				}
			}
			out.close(nil)
		}
	}
	type result struct {
		findings
		text []byte
	}
	err := eachProgram(s.reader, images,
		func(p *program) (result, error) {
			found := findingsOf(p)
			return result{found, report(p.part, detailsOf(p, found.rows))}, nil
		},
		func(p *part, r result) error {
			s.add(p, r.findings)
			writeUpTo(p)
			out.element(r.text)
			return out.err
		})
	if err != nil {
		return err
	}
	writeUpTo(nil)
	return out.err
}

// jsonStream writes objects that each hold one array, which is too large to encode at once.
type jsonStream struct {
	w       io.Writer
	err     error
	depth   int
	isFirst bool // no element of the innermost array has been written
}

func (j *jsonStream) write(text []byte) {
	if j.err == nil {
		_, j.err = j.w.Write(text)
	}
}

func newLine(depth int) []byte { return pad([]byte("\n"), 2*depth) }

// open starts an object with the fields of head, and then the array.
func (j *jsonStream) open(head any, array string) {
	j.write(bytes.TrimRight(bytes.TrimSuffix(encodeJSON(head, j.depth), []byte("}")), "\n "))
	j.write(fmt.Appendf(nil, ",%s%q: [", newLine(j.depth+1), array))
	j.depth, j.isFirst = j.depth+2, true
}

func (j *jsonStream) element(text []byte) {
	if !j.isFirst {
		j.write([]byte(","))
	}
	j.isFirst = false
	j.write(newLine(j.depth))
	j.write(text)
}

// close ends the array, and then the object, after the fields of any encoded tail.
func (j *jsonStream) close(tail []byte) {
	if j.depth -= 2; !j.isFirst {
		j.write(newLine(j.depth + 1))
	}
	j.isFirst = false
	if tail == nil {
		j.write(fmt.Appendf(nil, "]%s}", newLine(j.depth)))
	} else {
		j.write(append([]byte("],"), tail[1:]...))
	}
}

// encodeJSON indents a value for the given depth. Beyond what JSON demands, it escapes all else that a
// terminal would act on.
func encodeJSON(value any, depth int) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat("  ", depth), "  ")
	_ = encoder.Encode(value) // these types and this writer cannot fail
	rest := bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	var text []byte
	for at := 0; at < len(rest); at++ {
		if rest[at] <= '~' {
			continue
		}
		r, size := utf8.DecodeRune(rest[at:])
		if strconv.IsPrint(r) {
			at += size - 1
			continue
		}
		text = append(text, rest[:at]...)
		for _, unit := range utf16.AppendRune(nil, r) {
			text = fmt.Appendf(text, `\u%04x`, unit)
		}
		rest, at = rest[at+size:], -1
	}
	if text == nil {
		return rest
	}
	return append(text, rest...)
}
