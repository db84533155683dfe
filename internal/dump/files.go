package dump

import (
	"debug/elf"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/elfobj"
	"github.com/gocloc/gocloc/fatbin"
)

// Owns reports whether writing file would change the dump in dir: by replacing one of its files, or by
// adding a kernel's other form or a second index.
func Owns(dir, file string) bool {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	// Only the index beside the file can list it, which spares reading any other.
	folder, name := filepath.Dir(file), filepath.Base(file)
	if !isWithin(dir, folder) {
		return false
	}
	s, err := Open(folder)
	if err != nil {
		return false
	}
	defer s.Close()
	listed := s.files(nil, "")
	return len(listed) > 0 && slices.ContainsFunc(append(listed, SectionsFile, MembersFile), func(own string) bool {
		return strings.EqualFold(own, name)
	})
}

// isWithin reports whether folder is dir, or lies under it, whatever links lead to either.
func isWithin(dir, folder string) bool {
	outer, err := os.Stat(dir)
	for range fatbin.MaxNesting + 2 {
		if inner, innerErr := os.Stat(folder); err == nil && innerErr == nil && os.SameFile(outer, inner) {
			return true
		}
		folder += string(filepath.Separator) + ".." // Join would undo a link by its name
	}
	return false
}

// Files lists what belongs to the dump in a folder, gocloc's or ocloc's, even one with mistakes: paths
// with slashes, each index file before the files that it lists, and each folder after its content.
// A kernel is listed in both its forms, so not every file is there.
func Files(root *os.Root) []string {
	own, err := root.OpenRoot(".")
	if err != nil {
		return nil
	}
	s, err := newSource(own, "", new(report))
	if err != nil {
		return nil
	}
	defer s.Close()
	return s.files(nil, "")
}

func (s *Source) files(list []string, folder string) []string {
	add := func(name string) {
		if isLocal(name) {
			list = append(list, path.Join(folder, name))
		}
	}
	addNamedBy := func(r *row) {
		for _, given := range r.given {
			if strings.HasSuffix(given.key, fileSuffix) {
				add(given.value)
			}
		}
	}
	// A file of the same name that starts otherwise is somebody else's, and so are the files it names.
	if t := s.readTable(SectionsFile, sectionTitles, &facts{}); strings.HasPrefix(strings.ToLower(t.heading), "elftype") {
		add(SectionsFile)
		addNamedBy(&t.titles)
		for i := range t.rows {
			r := &t.rows[i]
			add(r.cells[0])
			sectionType, _ := parseNumber[elf.SectionType](r.cells[1])
			if mayBeAssembly(&elfobj.Section{Name: r.cells[0], Type: sectionType}) {
				add(r.cells[0] + AssemblySuffix)
			}
			addNamedBy(r)
		}
	}
	if t := s.readTable(MembersFile, memberTitles, &facts{}); t.titles.version() {
		add(MembersFile)
		addNamedBy(&t.titles)
		for i := range t.rows {
			r := &t.rows[i]
			if s.claim(r.cells[0], &r.facts) {
				if sub, err := s.openFolder(r.cells[0]); err == nil {
					list = sub.files(list, path.Join(folder, r.cells[0]))
					sub.Close()
				}
				add(r.cells[0])
			}
			addNamedBy(r)
		}
	}
	return list
}
