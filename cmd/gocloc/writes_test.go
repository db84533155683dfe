//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gocloc/gocloc/internal/peer"
	"github.com/gocloc/gocloc/internal/specimen"
)

// workspace is a folder in which shell commands run, with gocloc on PATH and the fixtures in $TESTDATA.
type workspace struct {
	t   *testing.T
	dir string
}

func newWorkspace(t *testing.T) workspace { return workspace{t, t.TempDir()} }

func (w workspace) command(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-c", script)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "TESTDATA="+filepath.Dir(peer.Fixtures(w.t, "tiny.pvc.bin")[0]))
	return cmd
}

// run returns all that the script printed, and its exit code: -1 after a signal or a hang.
func (w workspace) run(script string) (text string, code int) {
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*time.Minute)
	defer cancel()
	cmd := w.command(ctx, script)
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		w.t.Fatal(err)
	}
	return string(printed), cmd.ProcessState.ExitCode()
}

func (w workspace) mustRun(script string) {
	w.t.Helper()
	if text, code := w.run("set -e; " + script); code != 0 {
		w.t.Fatalf("%s\nexit %d: %s", script, code, text)
	}
}

func (w workspace) save(name string, data []byte) {
	if err := os.WriteFile(filepath.Join(w.dir, name), data, 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// snapshot returns every file's content, and "" for each folder.
func (w workspace) snapshot() map[string]string {
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if files[name] = ""; err == nil && entry.Type().IsRegular() {
			files[name] = string(peer.Read(w.t, filepath.Join(w.dir, name)))
		}
		return err
	}); err != nil {
		w.t.Fatal(err)
	}
	return files
}

const withEarlierOutputs = `cp "$TESTDATA"/tiny.pvc.bin out.bin; gocloc disasm out.bin -dump old
cp "$TESTDATA"/globals.pvc.bin "$TESTDATA"/tiny.fat.ar .; gocloc disasm globals.pvc.bin -dump globals`

var writingCommands = []string{
	"gocloc disasm globals.pvc.bin -dump old",
	"gocloc disasm tiny.fat.ar -dump new",
	"gocloc asm -dump globals -out out.bin",
	"gocloc asm -dump globals -out new.bin",
	"gocloc concat tiny.fat.ar -out out.bin",
	"gocloc prune tiny.fat.ar -device pvc -out out.bin",
	"gocloc debug-elf globals.pvc.bin -out out.bin",
	"gocloc extract tiny.fat.ar -out .",
}

func (w workspace) mustFailAndChangeNothing(script, cause string) {
	w.t.Helper()
	before := w.snapshot()
	if text, code := w.run(script); code != exitFailure || !strings.Contains(text, "cannot write: "+cause) {
		w.t.Errorf("%s\nexit %d: %s", script, code, text)
	}
	if !maps.Equal(w.snapshot(), before) {
		w.t.Fatalf("%s\nchanged the files", script)
	}
}

// A size limit fails a write midway, just as a full disk does.
func TestSizeLimitLeavesEarlierOutputs(t *testing.T) {
	w := newWorkspace(t)
	w.mustRun(withEarlierOutputs)
	for _, command := range writingCommands {
		w.mustFailAndChangeNothing("ulimit -f 2; "+command, "file too large")
	}
}

func TestReadOnlyFolderLeavesEarlierOutputs(t *testing.T) {
	w, unprivileged := newWorkspace(t), ""
	if os.Geteuid() == 0 {
		unprivileged = "setpriv --bounding-set=-all --inh-caps=-all " // root may write anywhere
		if _, code := w.run(unprivileged + "true"); code != 0 {
			t.Skip("root cannot drop its privileges here")
		}
	}
	w.mustRun(withEarlierOutputs + "; chmod a-w . old")
	defer w.mustRun("chmod u+w . old")
	for _, command := range writingCommands {
		w.mustFailAndChangeNothing(unprivileged+command, "permission denied")
	}
}

func TestSpecialOutputsAndInputs(t *testing.T) {
	for name, script := range map[string]string{
		"stdout to a pipe":   `gocloc asm -dump globals -out /dev/stdout | cmp - globals.pvc.bin`,
		"stdout to a file":   `echo first >log; gocloc asm -dump globals -out /dev/stdout >>log; (echo first; cat globals.pvc.bin) | cmp - log`,
		"named pipe":         `mkfifo pipe; gocloc asm -dump globals -out pipe & cmp pipe globals.pvc.bin; wait $!; test -p pipe`,
		"symlink":            `ln -s out.bin link; gocloc asm -dump globals -out link; test -L link; cmp out.bin globals.pvc.bin`,
		"dangling symlink":   `ln -s later.bin link; gocloc asm -dump globals -out link; cmp later.bin globals.pvc.bin`,
		"own mode":           `chmod 751 out.bin; gocloc asm -dump globals -out out.bin; ls -l out.bin | grep '^-rwxr-x--x'`,
		"umask":              `umask 027; gocloc asm -dump globals -out new.bin; ls -l new.bin | grep '^-rw-r-----'`,
		"missing folders":    `gocloc disasm out.bin -dump a/b/c; gocloc asm -dump a/b/c -file "$PWD/d/e/f.bin"; cmp out.bin d/e/f.bin`,
		"linked folder":      `ln -s old link; gocloc disasm globals.pvc.bin -dump link; test -L link; diff -r old globals`,
		"piped input":        `cat globals.pvc.bin | gocloc disasm /dev/stdin -dump new; diff -r new globals`,
		"compressed input":   `gzip <globals.pvc.bin >packed; gocloc disasm packed -dump new; diff -r new globals`,
		"empty input":        `: >empty; gocloc disasm empty -dump new 2>&1 | grep 'empty: '; test ! -e new`,
		"link into the dump": `ln -s globals/.ze_info link; gocloc asm -dump globals -out link 2>&1 | grep "dump's own files"`,
		"full device":        `test ! -e /dev/full || gocloc asm -dump globals -out /dev/full 2>&1 | grep '/dev/full: cannot write: no space'`,
	} {
		t.Run(name, func(t *testing.T) { newWorkspace(t).mustRun(withEarlierOutputs + "\n" + script) })
	}
}

// startDump starts a long dump to dir, and returns once it has written a file under the folder watched.
func (w workspace) startDump(dir, watched string) (cmd *exec.Cmd, stderr *bytes.Buffer) {
	cmd, stderr = w.command(w.t.Context(), "exec gocloc disasm many.bin -dump "+dir), new(bytes.Buffer)
	cmd.Stderr = stderr
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
		if _, err := os.Stat(filepath.Join(w.dir, watched, ".misc.100")); err == nil {
			return cmd, stderr
		}
	}
	w.t.Fatal("the dump does not start")
	return nil, nil
}

func TestSignalsLeaveNoPartialDump(t *testing.T) {
	// A test run in the background ignores SIGINT, and so would its children, unless it catches it.
	_, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	defer stop()
	w := newWorkspace(t)
	w.mustRun(withEarlierOutputs)
	w.save("many.bin", specimen.ManySections(t, 60_000))
	before := w.snapshot()
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		for dir, watched := range map[string]string{"old": "old/.gocloc-partial", "new": "new"} {
			cmd, _ := w.startDump(dir, watched)
			if err := errors.Join(cmd.Process.Signal(sent), cmd.Wait()); cmd.ProcessState.Success() {
				t.Fatalf("the dump outran %v (%v)", sent, err)
			}
			if sent != syscall.SIGKILL && !maps.Equal(w.snapshot(), before) {
				t.Fatalf("%v left something behind in %s", sent, dir)
			}
		}
	}
	w.mustRun(`gocloc asm -dump old -out again.bin; cmp again.bin out.bin
		gocloc asm -dump new -out partial.bin 2>&1 | grep 'no dump to assemble'
		gocloc disasm globals.pvc.bin -dump old; diff -r old globals`)
}

func TestInputThatShrinksIsAnError(t *testing.T) {
	w := newWorkspace(t)
	w.save("many.bin", specimen.ManySections(t, 60_000))
	cmd, stderr := w.startDump("new", "new")
	if err := errors.Join(os.Truncate(filepath.Join(w.dir, "many.bin"), 0), cmd.Wait()); cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(stderr.String(), "shrank") {
		t.Errorf("%v: %s", err, stderr)
	}
	w.mustRun("test ! -e new")
}
