// Package asm builds a GPU binary from the folder that package disasm, or ocloc, wrote. An untouched
// folder gives the original bytes. After an edit, all that refers to code follows it, or the build
// fails and says why.
package asm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gocloc/gocloc/device"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/dump"
	"github.com/gocloc/gocloc/internal/fserror"
	"github.com/gocloc/gocloc/internal/mapped"
	"github.com/gocloc/gocloc/internal/output"
	"github.com/gocloc/gocloc/internal/parallel"
)

// Options are the options of FromFolder and ToFile. The zero value is the usual choice.
type Options struct {
	// Device, unless nil, decides the instruction set in place of the zebin's notes.
	Device *device.Device

	// StripIR leaves out the SPIR-V that the driver could compile in place of edited code: each zebin's
	// own, and a fat binary's generic_ir.
	StripIR bool

	// IgnoreUnknown lets an edited .ze_info have keys that the driver does not know.
	IgnoreUnknown bool

	// Progress, unless nil, is told of each kernel assembled, from any goroutine. The total grows as
	// the members of an archive are opened.
	Progress func(done, total int64)
}

// Mistake is a fault in a file of the folder, with its place.
type Mistake = dump.Mistake

// Mistakes is the error for a folder with faults. It holds all that were found.
type Mistakes = dump.Mistakes

var (
	// ErrNoDump means that the folder is missing, or holds no complete dump that can be assembled.
	ErrNoDump = errors.New("no dump to assemble")

	// ErrNoDevice means that there is assembly, and nothing names its instruction set.
	ErrNoDevice = errors.New("no instruction set is known for the assembly")

	// ErrOwnFile means that the output would replace a file of the dump, or stand beside it as its other form.
	ErrOwnFile = errors.New("the output would be one of the dump's own files")
)

// Result is an assembled binary.
type Result struct {
	Data []byte

	// Warnings say what could not follow an edit. An untouched folder of gocloc's has none.
	Warnings []string
}

// FromFolder assembles the dump in dir.
func FromFolder(dir string, options Options) (result *Result, err error) {
	err = assemble(dir, options, func(b built) error {
		result = &Result{bytes.Join(b.chunks, nil), b.warnings()}
		return nil
	})
	return result, err
}

// ToFile assembles the dump in dir and writes the binary to path, in one step or not at all.
// The warnings are those of a Result.
func ToFile(dir, path string, options Options) (warnings []string, err error) {
	owned := make(chan bool, 1) // finding out may take another reading of the index
	go func() { owned <- dump.Owns(dir, path) }()
	refusal := sync.OnceValue(func() error {
		if <-owned {
			return fmt.Errorf("%s: %w", filepath.Clean(path), ErrOwnFile)
		}
		return nil
	})
	err = assemble(dir, options, func(b built) error {
		if refusal() != nil {
			return nil
		}
		content := output.Bytes(b.chunks...)
		return output.File(path, func(w io.Writer) error {
			return parallel.Do(func() error { return content(w) }, func() error { warnings = b.warnings(); return nil })
		})
	})
	return warnings, errors.Join(err, refusal())
}

// assemble lends the binary to use, while the files that it borrows are open.
func assemble(dir string, options Options, use func(built) error) error {
	source, err := dump.Open(dir)
	if err != nil {
		return fmt.Errorf("%s: %w: %w", dir, ErrNoDump, fserror.Cause(err))
	}
	defer source.Close()
	return mapped.Guard(func() error {
		b, err := (&job{Options: options}).build(source, false)
		if mistakes := source.Err(); mistakes != nil || err != nil {
			return errors.Join(mistakes, err)
		}
		return use(b)
	})
}

// job is the assembly of one folder, with those under it.
type job struct {
	Options
	done, total atomic.Int64
}

// build returns no data if the source has mistakes.
func (j *job) build(source *dump.Source, inArchive bool) (built, error) {
	switch hasSections, hasMembers := source.Has(dump.SectionsFile), source.Has(dump.MembersFile); {
	case hasSections && hasMembers:
		source.Faultf(dump.MembersFile, 0, "the folder also has %s; delete the one that is stale", dump.SectionsFile)
		return built{}, nil
	case hasSections:
		return j.buildELF(source, inArchive)
	case hasMembers:
		return j.buildArchive(source)
	}
	return built{}, fmt.Errorf("%s: %w: there is no %s or %s, which disasm writes last", source.Path(""), ErrNoDump, dump.SectionsFile, dump.MembersFile)
}

func (j *job) buildArchive(source *dump.Source) (built, error) {
	container := source.ReadContainer()
	if container.Host {
		return built{}, fmt.Errorf("%s: %w: it holds the images of a host file, which cannot be put back; assemble the folder of one image", source.Path(""), ErrNoDump)
	}
	entries := container.Recipe.Entries
	members := make([]built, len(entries))
	err := parallel.For(len(entries), func(i int) (err error) {
		if !container.Members[i].IsFolder {
			return nil
		}
		if sub := source.OpenMember(container.Members[i]); sub != nil {
			defer sub.Close()
			members[i], err = j.build(sub, true)
			members[i].settle()
			entries[i].More = members[i].chunks
		}
		return err
	})
	if err != nil || source.Err() != nil {
		return built{}, err
	}

	var archive built
	for i, member := range members {
		archive.include(container.Members[i].Key, member)
	}
	isFallback := func(e fatbin.Entry) bool { return strings.HasPrefix(e.Name, fatbin.GenericIR) }
	if j.StripIR {
		container.Recipe.Entries = slices.DeleteFunc(entries, isFallback)
	} else if archive.codeChanged && slices.ContainsFunc(entries, isFallback) {
		archive.hazards[embeddedIR].add(fatbin.GenericIR)
	}
	if archive.chunks, err = container.Recipe.Chunks(); err != nil {
		source.Faultf(dump.MembersFile, 0, "%v", err)
	}
	return archive, nil
}
