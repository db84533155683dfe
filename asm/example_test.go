package asm_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/gocloc/gocloc/asm"
	"github.com/gocloc/gocloc/disasm"
)

func ExampleFromFolder() {
	original, err := os.ReadFile("../testdata/tiny.pvc.bin")
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "dump")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := disasm.ToFolder(dir, original, disasm.Options{}); err != nil {
		log.Fatal(err)
	}

	result, err := asm.FromFolder(dir, asm.Options{})
	fmt.Println(err == nil && bytes.Equal(result.Data, original))

	if err := os.WriteFile(filepath.Join(dir, ".rel.text.scale"), []byte("Offset, Type, SymbolIdx\n76, 2, 99\n"), 0o600); err != nil {
		log.Fatal(err)
	}
	_, err = asm.FromFolder(dir, asm.Options{})
	if mistake, ok := errors.AsType[*asm.Mistake](err); ok {
		fmt.Println(filepath.Base(mistake.File), mistake.Line, mistake.Cause)
	}

	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
	// Output:
	// true
	// .rel.text.scale 2 symbol index 99 is out of range: none of the 4 symbols has that Id
}
