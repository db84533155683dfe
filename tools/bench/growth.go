//go:build linux

package main

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfenc"
	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/zebin"
)

var scales = []int{1, 10}

// shapes are the ways in which an input can be large.
var shapes = []struct {
	title string
	build func(scale int) ([]byte, error)
}{
	{"2,000 and 20,000 kernels", func(scale int) ([]byte, error) { return grow("pvc", 2000*scale, 1, 0) }},
	{"One kernel of 0.1 and 1 million instructions", func(scale int) ([]byte, error) { return grow("pvc", 1, 2100*scale, 0) }},
	{"Archive of 0.1 and 1 GB", growArchive},
	{"Host file of 0.1 and 1 GB", growHost},
}

func inputName(shape, scale int) string { return fmt.Sprintf("shape%d-x%d", shape, scale) }

func measureGrowth(dir, gocloc string) error {
	// A child's peak memory starts from this process's, so another one builds the inputs.
	if text, err := exec.Command(os.Args[0], "-write-inputs", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, text)
	}
	commands := []string{
		"disasm IN -dump dump", "asm -dump dump -out out", "validate IN", "concat IN -out out", "prune IN -device pvc -out out",
		"info IN", "info -json IN", "extract IN -out out", "show IN", "diff IN IN", "debug-elf IN -device pvc -out out",
	}
	fmt.Print("| Command |")
	for _, shape := range shapes {
		fmt.Printf(" %s |", shape.title)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(shapes)))
	rows := make([]string, len(commands))
	for shape := range shapes {
		cells := make([][]result, len(commands))
		for _, scale := range scales {
			for i, command := range commands {
				args := strings.Fields(strings.ReplaceAll(command, "IN", inputName(shape, scale)))
				var best result
				if runBest(&best, dir, gocloc, args) == nil { // some commands do not take some shapes
					cells[i] = append(cells[i], best)
				}
			}
		}
		for i, cell := range cells {
			if len(cell) < len(scales) {
				rows[i] += " - |"
			} else {
				rows[i] += fmt.Sprintf(" %.0f, %.0f ms; %s |", slices.Min(cell[0].milliseconds), slices.Min(cell[1].milliseconds), cell[1].memory())
			}
		}
	}
	for i, command := range commands {
		name, _, _ := strings.Cut(strings.Replace(command, " -dump", " IN", 1), " IN")
		fmt.Printf("| `%s` |%s\n", name, rows[i])
	}
	return nil
}

// runBest runs a command twice, each time with its output out of the way.
func runBest(r *result, dir, gocloc string, args []string) error {
	output := "out"
	if args[0] == "disasm" {
		output = "dump"
	}
	for range 2 {
		if err := errors.Join(os.RemoveAll(filepath.Join(dir, output)), r.add(dir, gocloc, args)); err != nil {
			return err
		}
	}
	return nil
}

func writeInputs(dir string) error {
	for i, shape := range shapes {
		for _, scale := range scales {
			data, err := shape.build(scale)
			if err := errors.Join(err, os.WriteFile(filepath.Join(dir, inputName(i, scale)), data, 0o600)); err != nil {
				return err
			}
		}
	}
	return nil
}

// grow returns the tiny fixture of a device with that many copies of its kernel, each with its code
// repeated, and with a section of ballast.
func grow(device string, kernels, repeats, ballast int) ([]byte, error) {
	data, err := os.ReadFile("testdata/tiny." + device + ".bin")
	if err != nil {
		return nil, err
	}
	f, err := zebin.Open(data)
	if err != nil {
		return nil, err
	}
	symbols, err := f.Symbols()
	if err != nil {
		return nil, err
	}
	first := f.Kernels()[0]
	kernelSymbol := symbols[slices.IndexFunc(symbols, func(s elfobj.Symbol) bool { return s.Name == first.Name })]
	f.Sections[first.Section].Data = append(bytes.Repeat(first.Code[:kernelSymbol.Size], repeats-1), first.Code...)
	head, rest, _ := strings.Cut(string(f.ZeInfo()), "kernels:\n")
	entry, tail, _ := strings.Cut(rest, "kernels_misc_info:")
	zeInfo := []byte(head + "kernels:\n" + entry)
	code, relocations := f.Sections[first.Section], f.Section(".rel.text."+first.Name)
	if relocations != nil {
		relocations = &elfobj.Section{Type: relocations.Type, Link: relocations.Link, EntrySize: relocations.EntrySize, Data: relocations.Data}
	}
	for i := 1; i < kernels; i++ {
		kernelSymbol.Name = fmt.Sprintf("_ZTSN4math6detail17ElementwiseKernelILi%dEEE", i)
		code.Name = zebin.TextPrefix + kernelSymbol.Name
		index := f.Add(code)
		if relocations != nil {
			relocations.Name, relocations.Info = ".rel"+code.Name, uint32(index)
			f.Add(*relocations)
		}
		kernelSymbol.Section = elf.SectionIndex(index)
		symbols, zeInfo = append(symbols, kernelSymbol), append(zeInfo, strings.Replace(entry, first.Name, kernelSymbol.Name, 1)...)
	}
	f.Section(zebin.ZeInfoName).Data = slices.Concat(zeInfo, []byte("kernels_misc_info:"+tail))
	f.Add(elfobj.Section{Name: ".visaasm.ballast", Type: zebin.SectionVISAAsm, Data: bytes.Repeat([]byte("ballast "), ballast/8)})
	if err := elfenc.SetSymbols(f.File, f.SectionOfType(elf.SHT_SYMTAB), symbols); err != nil {
		return nil, err
	}
	return elfenc.Encode(f.File)
}

func growArchive(scale int) ([]byte, error) {
	var recipe fatbin.Recipe
	for _, device := range []string{"tgllp", "dg2", "pvc", "bmg", "cri"} {
		data, err := grow(device, 2000*scale, 1, 15e6*scale)
		if err != nil {
			return nil, err
		}
		recipe.Entries = append(recipe.Entries, fatbin.Entry{Name: "64." + device, Data: data})
	}
	return recipe.Bytes()
}

func growHost(scale int) ([]byte, error) {
	host, err := os.ReadFile("testdata/host/app-bmg")
	image, imageErr := grow("pvc", 200, 1, 500e3)
	return append(host, bytes.Repeat(image, 100*scale)...), errors.Join(err, imageErr)
}
