package dump

import (
	"strings"

	"github.com/gocloc/gocloc/fatbin"
	"github.com/gocloc/gocloc/internal/fserror"
	"github.com/gocloc/gocloc/internal/output"
)

const (
	memberTitles = "Member, Form"
	folderForm   = "folder"
	fileForm     = "file"
)

// Container is a fat binary or host file as a folder holds it: a folder or a file for each member.
type Container struct {
	// Recipe has an entry for each of Members. When reading, the entry of a folder has no Data.
	Recipe  fatbin.Recipe
	Members []Member

	// Host marks the images of a host file, which cannot be put back.
	Host bool

	fileNames fileNames
}

// Member is what a folder adds to a member of an archive, or an image of a host file.
type Member struct {
	// Key is the name of the member's folder or file.
	Key      string
	IsFolder bool

	// Line is the member's row in MembersFile, in a folder that was read.
	Line int
}

// PlanArchive names the folder or file of each member. The caller sets IsFolder.
func PlanArchive(recipe *fatbin.Recipe) *Container {
	c := &Container{Recipe: *recipe, Members: make([]Member, len(recipe.Entries)), fileNames: newFileNames(len(recipe.Entries))}
	for i, entry := range recipe.Entries {
		if c.fileNames.reserve(entry.Name, "") {
			c.Members[i].Key = entry.Name
		}
	}
	for i, entry := range recipe.Entries {
		if c.Members[i].Key == "" {
			c.Members[i].Key = c.fileNames.invent(entry.Name, "", i+1)
		}
	}
	return c
}

// PlanHost starts the folder of a host file, whose images come one at a time.
func PlanHost() *Container { return &Container{Host: true, fileNames: newFileNames(0)} }

// AddImage names the folder or file of a host file's next image. The result is valid until the next call.
func (c *Container) AddImage(place string) *Member {
	key := place
	if !c.fileNames.reserve(key, "") {
		key = c.fileNames.invent(place, "", len(c.Members)+1)
	}
	c.Recipe.Entries, c.Members = append(c.Recipe.Entries, fatbin.Entry{Name: place}), append(c.Members, Member{Key: key})
	return &c.Members[len(c.Members)-1]
}

func (c *Container) archiveFacts(f *facts) {
	f.version()
	f.flag("from-host", &c.Host)
	f.flag("verbatim", &c.Recipe.Verbatim)
	f.bytes("trailer", &c.Recipe.Trailer)
}

func memberFacts(f *facts, entry *fatbin.Entry, key string) {
	same := func(text string) string { return text }
	visit(f, "name", &entry.Name, key, spelling[string]{format: same, parse: func(text string) (string, bool) { return text, true }})
	f.bytes("header", &entry.Header)
	f.bytes("pad", &entry.Pad)
}

// WriteIndex completes the folder, once the caller has written every member.
func (c *Container) WriteIndex(dir *output.Dir) error {
	var files fileList
	r := row{facts: facts{spill: files.spiller(c.fileNames)}}
	r.cell(memberTitles)
	c.archiveFacts(&r.facts)
	r.endLine()
	for i, member := range c.Members {
		r.cell(member.Key)
		if member.IsFolder {
			r.cell(folderForm)
		} else {
			r.cell(fileForm)
		}
		memberFacts(&r.facts, &c.Recipe.Entries[i], member.Key)
		r.endLine()
	}
	if err := files.write(dir); err != nil {
		return err
	}
	return dir.Index(MembersFile, r.out)
}

// ReadContainer reads a folder that has a MembersFile, and the members that are files.
// Mistakes go to Err.
func (s *Source) ReadContainer() *Container {
	t := s.readTable(MembersFile, memberTitles, &facts{})
	c := &Container{}
	c.archiveFacts(&t.titles.facts)
	t.titles.finish()
	s.claimed[MembersFile] = true
	for i := range t.rows {
		r := &t.rows[i]
		member := Member{Key: r.cells[0], IsFolder: strings.EqualFold(r.cells[1], folderForm), Line: r.line}
		var entry fatbin.Entry
		memberFacts(&r.facts, &entry, member.Key)
		r.finish()
		switch {
		case !member.IsFolder && !strings.EqualFold(r.cells[1], fileForm):
			r.fault("Form is %.40q: expected %s or %s", r.cells[1], folderForm, fileForm)
			continue
		case !s.claim(member.Key, &r.facts):
			continue
		case !member.IsFolder && !c.Host:
			entry.Data = s.read(member.Key, r.file, r.line)
		}
		c.Recipe.Entries, c.Members = append(c.Recipe.Entries, entry), append(c.Members, member)
	}
	return c
}

// OpenMember opens the folder of a member, or reports why it cannot and returns nil.
func (s *Source) OpenMember(member Member) *Source {
	sub, err := s.openFolder(member.Key)
	if err != nil {
		s.Faultf(MembersFile, member.Line, "cannot read the folder %s: %v", member.Key, fserror.Cause(err))
	}
	return sub
}
