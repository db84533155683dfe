package output

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/gocloc/gocloc/internal/parallel"
)

// reserved starts the name of every temporary file and folder, which no output may use.
const reserved = ".gocloc-"

const stagingName = reserved + "partial"

// Dir is a folder being written. Its methods may be called concurrently.
type Dir struct {
	root *os.Root
	path string // as the user knows it, with a separator at the end

	mutex   sync.Mutex
	files   []string
	folders map[string]*Dir
	index   string
}

// File adds a file, with what content writes.
func (d *Dir) File(name string, content func(io.Writer) error) error {
	return d.create(name, name, content)
}

func (d *Dir) create(name, knownAs string, content func(io.Writer) error) error {
	var file *os.File
	err := uninterrupted(func() (err error) {
		// O_NONBLOCK means nothing for a regular file, and spares package os four system calls.
		if file, err = d.root.OpenFile(name, createFlags|syscall.O_NONBLOCK, 0o666); err == nil {
			d.mutex.Lock()
			d.files = append(d.files, name)
			d.mutex.Unlock()
		}
		return err
	})
	s := sink{file, d.path, knownAs}
	if err != nil {
		return s.failure(err)
	}
	return s.fill(content)
}

// Index adds the file that lists the others. Call it last: the file appears whole or not at all,
// so a folder that has it is complete.
func (d *Dir) Index(name string, data []byte) error {
	const temporary = reserved + "index"
	if err := d.create(temporary, name, Bytes(data)); err != nil {
		return err
	}
	return unwritable(filepath.Join(d.path, name), uninterrupted(func() error {
		err := d.root.Rename(temporary, name)
		if err == nil {
			d.files, d.index = d.files[:len(d.files)-1], name
		}
		return err
	}))
}

// Folder adds a folder, with what content puts there.
func (d *Dir) Folder(name string, content func(*Dir) error) error {
	sub := &Dir{path: d.path + name + string(filepath.Separator)}
	err := uninterrupted(func() (err error) {
		if err := d.root.Mkdir(name, 0o777); err != nil {
			return err
		}
		d.mutex.Lock()
		defer d.mutex.Unlock()
		if d.folders == nil {
			d.folders = map[string]*Dir{}
		}
		d.folders[name] = sub
		sub.root, err = d.root.OpenRoot(name)
		return err
	})
	if err != nil {
		return unwritable(sub.path, err)
	}
	defer sub.root.Close()
	return content(sub)
}

// Folder fills the folder at dir, which it makes if need be, with what content adds. Nothing there
// changes until content has succeeded. Then the files and folders that earlier lists go, in that order,
// and the new ones take their place. Other files stay, unless a new file has their name.
func Folder(dir string, earlier func(*os.Root) []string, content func(*Dir) error) error {
	_, absent := os.Stat(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return unwritable(dir, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return unwritable(dir, err)
	}
	defer root.Close()

	d := &Dir{root: root, path: filepath.Clean(dir) + string(filepath.Separator)}
	if absent != nil || isEmpty(root) { // there is nothing to protect, so write in place
		work := begin(func() {
			d.removeAll()
			if absent != nil {
				_ = os.Remove(dir)
			}
		})
		defer work.end()
		if err := content(d); err != nil {
			return err
		}
		return work.commit(func() error { return nil })
	}

	discard := func() { _ = root.RemoveAll(stagingName) }
	discard() // a run that was killed leaves its own behind
	defer begin(discard).end()
	if err := uninterrupted(func() error { return root.Mkdir(stagingName, 0o777) }); err != nil {
		return unwritable(dir, err)
	}
	if d.root, err = root.OpenRoot(stagingName); err != nil {
		return unwritable(dir, err)
	}
	defer d.root.Close()
	if err := content(d); err != nil {
		return err
	}
	return uninterrupted(func() error { return d.replace(root, earlier(root)) })
}

func isEmpty(root *os.Root) bool {
	folder, err := root.Open(".")
	if err != nil {
		return false
	}
	defer folder.Close()
	_, err = folder.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

func (d *Dir) removeAll() {
	for _, name := range append(d.files, d.index) {
		_ = d.root.Remove(name)
	}
	for name := range d.folders {
		_ = d.root.RemoveAll(name)
	}
}

// replace swaps the earlier files in root for those that d has staged.
func (d *Dir) replace(root *os.Root, earlier []string) error {
	leaving := make(map[string]bool, len(earlier))
	for _, name := range earlier {
		leaving[name] = true
	}
	if err := d.checkWayIsClear(root, ".", leaving); err != nil {
		return err
	}
	for _, name := range earlier {
		// A folder that holds other files stays, and an earlier file may have been deleted by hand.
		if err := root.Remove(name); errors.Is(err, fs.ErrPermission) {
			return unwritable(filepath.Join(d.path, name), err)
		}
	}
	return d.moveInto(root, ".")
}

// checkWayIsClear finds what would stop the move halfway: a file where a folder goes or the reverse,
// and a folder that cannot be written.
func (d *Dir) checkWayIsClear(root *os.Root, at string, leaving map[string]bool) error {
	entries, err := fs.ReadDir(root.FS(), at)
	if err != nil {
		return unwritable(d.path, err)
	}
	for _, entry := range entries {
		name := path.Join(at, entry.Name())
		sub := d.folders[entry.Name()]
		switch {
		case entry.IsDir() && sub != nil:
			probe := path.Join(name, stagingName)
			if err := errors.Join(root.Mkdir(probe, 0o777), root.Remove(probe)); errors.Is(err, fs.ErrPermission) {
				return unwritable(sub.path, fs.ErrPermission)
			}
			err = sub.checkWayIsClear(root, name, leaving)
		case sub != nil && !leaving[name]:
			err = unwritable(sub.path, errors.New("a file or link of that name is in the way"))
		case entry.IsDir() && (entry.Name() == d.index || slices.Contains(d.files, entry.Name())) && !willBeEmptied(root, name, leaving):
			err = unwritable(filepath.Join(d.path, entry.Name()), errors.New("a folder of that name is in the way"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func willBeEmptied(root *os.Root, folder string, leaving map[string]bool) bool {
	return fs.WalkDir(root.FS(), folder, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && !leaving[name] {
			return fs.ErrExist
		}
		return err
	}) == nil
}

func (d *Dir) moveInto(root *os.Root, at string) error {
	move := func(name string) error {
		to := path.Join(at, name)
		return unwritable(filepath.Join(d.path, name), root.Rename(path.Join(stagingName, to), to))
	}
	if err := parallel.For(len(d.files), func(i int) error { return move(d.files[i]) }); err != nil {
		return err
	}
	for name, sub := range d.folders {
		var err error
		if _, absent := root.Lstat(path.Join(at, name)); absent != nil {
			err = move(name)
		} else {
			err = sub.moveInto(root, path.Join(at, name))
		}
		if err != nil {
			return err
		}
	}
	if d.index == "" {
		return nil
	}
	return move(d.index)
}

// IsReserved reports whether a file name is one that this package keeps for itself.
func IsReserved(name string) bool { return strings.HasPrefix(strings.ToLower(name), reserved) }
