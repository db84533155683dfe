//go:build linux

// Command bench times whole processes, and prints a Markdown table. Run it from the top of the project.
// By default it compares gocloc with ocloc:
//
//	PATH=$(tools/peer/install):$PATH GOCLOC_CORPUS=$(tools/peer/corpus) go run ./tools/bench
//
// With -growth it times every command on made-up inputs of the usual size and ten times that.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

var (
	scratch = flag.String("dir", "/dev/shm", "work in a new folder under this one")
	only    = flag.String("only", "", "run only the work whose name contains this")
	files   = flag.String("files", "many.pvc.bin,sha512.pvc.bin,photo.bmg.bin", "the corpus's large zebins")
	growth  = flag.Bool("growth", false, "measure growth, with 12 GB of files, and not ocloc")
	inputs  = flag.String("write-inputs", "", "only write the inputs for -growth to this folder")
	budget  = flag.Duration("time", 4*time.Second, "repeat each piece of work for this long, and at least five times")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *inputs != "" {
		return writeInputs(*inputs)
	}
	dir, err := os.MkdirTemp(*scratch, "gocloc-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	gocloc := filepath.Join(dir, "gocloc")
	if text, err := exec.Command("go", "build", "-o", gocloc, "github.com/gocloc/gocloc/cmd/gocloc").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, text)
	}
	if *growth {
		return measureGrowth(dir, gocloc)
	}
	return compare(dir, gocloc)
}
