// Package disasm splits a GPU binary into a folder of text and raw sections, from which package asm
// builds the same bytes. The folder is ocloc's, with what ocloc loses kept in comments.
package disasm

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/internal/input"
	"github.com/gocloc/gocloc/internal/mapped"
	"github.com/gocloc/gocloc/internal/output"
	"github.com/gocloc/gocloc/internal/parallel"
)

// Options are the options of ToFolder and FileToFolder. The zero value is the usual choice.
type Options struct {
	// Device, unless nil, decides the instruction set in place of the zebin's notes.
	Device *device.Device

	// RawCode keeps kernels as raw bytes.
	RawCode bool

	// Plain writes exactly ocloc's rows and files, and so loses what ocloc loses.
	Plain bool

	// Progress, unless nil, is told of each section written, from any goroutine. The total grows as
	// the members of an archive are opened.
	Progress func(done, total int64)
}

var (
	// ErrUnsupported means that the input is in no format that has a dump.
	ErrUnsupported = errors.New("cannot be disassembled")

	// ErrPatchToken means that the input has the format that came before zebin. It wraps ErrUnsupported.
	ErrPatchToken = fmt.Errorf("%w: it is a patch-token binary, the format before zebin; "+
		"rebuild it with a current compiler, or with ocloc's --format zebin", ErrUnsupported)
)

// ToFolder writes the dump of a zebin, OpenCL ELF file, fat binary or host file to the folder dir.
// It replaces any earlier dump there, and on an error leaves that dump as it was.
func ToFolder(dir string, data []byte, options Options) (warnings []string, err error) {
	return toFolder(dir, data, input.Images(data), options)
}

// FileToFolder is ToFolder for the file or pipe at path, which may be compressed with zstd or gzip.
// It keeps little of a large host file in memory. Errors and warnings name the path.
func FileToFolder(dir, path string, options Options) (warnings []string, err error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = mapped.Guard(func() (err error) {
		warnings, err = toFolder(dir, file.Data, file.Images(), options)
		return err
	})
	if err != nil && !errors.Is(err, output.ErrUnwritable) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return within(path, warnings), err
}

func within(place string, warnings []string) []string {
	for i := range warnings {
		warnings[i] = place + ": " + warnings[i]
	}
	return warnings
}

func toFolder(dir string, data []byte, images iter.Seq2[input.Image, error], options Options) (warnings []string, err error) {
	j := &job{Options: options}
	content := func(d *output.Dir) ([]string, error) { return j.writeHost(d, images) }
	if kind := input.KindOf(data); kind != input.Host && kind != input.Unknown {
		if content, err = j.open(data, 0); err != nil {
			return nil, err
		}
	}
	err = output.Folder(dir, dump.Files, func(d *output.Dir) (err error) {
		warnings, err = content(d)
		return err
	})
	if options.Plain && err == nil {
		warnings = append(warnings, "a plain dump loses what ocloc's does: symbol and NOBITS sizes, flags, layout, "+
			"names that are no file names, and the anchors that let tables follow an edit")
	}
	return warnings, err
}

// job is the writing of one folder, with those under it.
type job struct {
	Options
	done, total atomic.Int64
}

// writer fills the folder of an input that has been opened.
type writer func(*output.Dir) (warnings []string, err error)

// open checks an input before anything is written for it. depth counts the containers around it.
func (j *job) open(data []byte, depth int) (writer, error) {
	switch kind := input.KindOf(data); {
	case kind == input.Zebin || kind == input.OpenCLELF:
		return j.openELF(data, kind, depth > 0)
	case kind == input.FatBinary && depth >= fatbin.MaxNesting:
		return nil, fatbin.ErrNesting
	case kind == input.FatBinary:
		return j.openArchive(data, depth)
	case kind == input.PatchToken:
		return nil, ErrPatchToken
	default:
		return nil, fmt.Errorf("%w: it is a %s, with no GPU machine code", ErrUnsupported, kind)
	}
}

func (j *job) openArchive(data []byte, depth int) (writer, error) {
	archive, err := fatbin.Parse(data)
	if err != nil {
		return nil, err
	}
	return func(d *output.Dir) ([]string, error) {
		container := dump.PlanArchive(archive.Recipe())
		warnings := make([][]string, len(container.Members), len(container.Members)+1)
		err := parallel.For(len(container.Members), func(i int) (err error) {
			warnings[i], err = j.writeMember(d, &container.Members[i], container.Recipe.Entries[i].Data, depth+1)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, damage := range archive.Damage() {
			warnings = append(warnings, []string{damage.Error()})
		}
		return slices.Concat(warnings...), container.WriteIndex(d)
	}, nil
}

// writeMember writes a member as a folder if it has a dump, and otherwise as a file.
func (j *job) writeMember(d *output.Dir, member *dump.Member, data []byte, depth int) (warnings []string, err error) {
	content, err := j.open(data, depth)
	if member.IsFolder = err == nil; !member.IsFolder {
		if errors.Is(err, ErrPatchToken) || !errors.Is(err, ErrUnsupported) {
			warnings = []string{fmt.Sprintf("%s is kept as raw bytes: %v", member.Key, err)}
		}
		return warnings, d.File(member.Key, output.Bytes(data))
	}
	err = d.Folder(member.Key, func(d *output.Dir) (err error) {
		warnings, err = content(d)
		return err
	})
	return within(member.Key, warnings), err
}

// writeHost takes images one at a time, because each may have to be decompressed.
func (j *job) writeHost(d *output.Dir, images iter.Seq2[input.Image, error]) (warnings []string, err error) {
	container, hasCode := dump.PlanHost(), false
	for image, err := range images {
		if err != nil {
			return nil, err
		}
		more, err := j.writeMember(d, container.AddImage(image.Place), image.Data, 1)
		if err != nil {
			return nil, err
		}
		warnings, hasCode = append(warnings, more...), hasCode || image.Kind != input.SPIRV && image.Kind != input.Bitcode
	}
	if !hasCode {
		return nil, fmt.Errorf("%w: it holds only SPIR-V or LLVM bitcode, with no GPU machine code; \"gocloc extract\" writes those out", ErrUnsupported)
	}
	return warnings, container.WriteIndex(d)
}
