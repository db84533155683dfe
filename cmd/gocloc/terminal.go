package main

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/gocloc/gocloc/internal/fserror"
	"github.com/gocloc/gocloc/internal/inspect"
	"github.com/gocloc/gocloc/internal/output"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// takesEscapes reports whether a terminal acts on escape sequences.
func takesEscapes(file *os.File) bool { return os.Getenv("TERM") != "dumb" && enableEscapes(file) }

func stdoutStyle() (style inspect.Style) {
	if isTerminal(os.Stdout) {
		style.Width, _, _ = term.GetSize(int(os.Stdout.Fd())) // an unknown width shortens nothing
		style.Color = os.Getenv("NO_COLOR") == "" && takesEscapes(os.Stdout)
	}
	return style
}

// stdout is a command's buffered output. Its first error stays, and finish returns it.
type stdout struct{ *bufio.Writer }

// newStdout keeps the output clear of a progress bar.
func newStdout(c *cli.Context, bar *progress) *stdout {
	w := c.App.Writer
	if bar != nil && isTerminal(os.Stdout) {
		w = beside{w, bar}
	}
	return &stdout{bufio.NewWriterSize(w, 64<<10)}
}

// finish flushes the output, and returns its failure in place of the work's, which follows from it.
func (s *stdout) finish(workErr error) error {
	err := fserror.Cause(s.Flush())
	switch {
	case err == nil:
		return workErr
	case isClosedPipe(err):
		return silentExit(exitSignal + int(syscall.SIGPIPE))
	}
	return fmt.Errorf("stdout: %w: %w", output.ErrUnwritable, err)
}

// beside writes to the terminal that shows a progress bar. Output shows progress well enough, and need
// not end a line, so the bar goes for good.
type beside struct {
	io.Writer
	bar *progress
}

func (b beside) Write(text []byte) (int, error) {
	b.bar.finish()
	return b.Writer.Write(text)
}

// progress is a bar on stderr for work that lasts. Its methods may be called from any goroutine, and
// on nil, which shows nothing.
type progress struct {
	w     io.Writer
	label string
	share atomic.Int64 // in thousandths

	mutex               sync.Mutex
	timer               *time.Timer
	isShown, isFinished bool
}

const progressDelay, progressInterval = time.Second, 100 * time.Millisecond

// startProgress returns a bar that appears after a second, or nil under -q, off a terminal, and in a
// pipeline, where a pager may own the screen. Call finish before printing anything, or print in aside.
func startProgress(c *cli.Context) *progress {
	if quiet(c) || !isTerminal(os.Stderr) {
		return nil
	}
	if info, err := os.Stdout.Stat(); err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
		return nil
	}
	return newProgress(c.App.ErrWriter, c.Command.Name)
}

func newProgress(w io.Writer, label string) *progress {
	p := &progress{w: w, label: label}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.timer = time.AfterFunc(progressDelay, p.draw)
	return p
}

// report says that done units of total are done.
func (p *progress) report(done, total int64) {
	if p != nil && total > 0 {
		p.share.Store(int64(1000 * min(1, max(0, float64(done)/float64(total)))))
	}
}

const progressCells = 24

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.isFinished {
		return
	}
	share := int(p.share.Load())
	_, _ = fmt.Fprintf(p.w, "%s [%-*s] %3d%%\r", p.label, progressCells, strings.Repeat("#", share*progressCells/1000), share/10)
	p.isShown = true
	p.timer.Reset(progressInterval)
}

// aside takes the bar away while write prints whole lines.
func (p *progress) aside(write func()) {
	if p != nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if p.isShown {
			_, _ = fmt.Fprintf(p.w, "%*s\r", len(p.label)+progressCells+len(" [] 100%"), "")
			p.isShown = false
		}
	}
	write()
}

// finish removes the bar for good. It may be called more than once.
func (p *progress) finish() {
	if p != nil {
		p.aside(func() {
			p.isFinished = true
			p.timer.Stop()
		})
	}
}
