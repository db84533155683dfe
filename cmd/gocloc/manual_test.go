//go:build unix

package main

import (
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gocloc/gocloc/internal/peer"
)

func manualPages(t *testing.T) []string {
	return slices.Concat(peer.Fixtures(t, "../*.md"), peer.Fixtures(t, "../docs/*.md"))
}

// TestManualExamples runs each page's console blocks, in order, beside a folder "testdata". What follows
// a "$ " line is the command's output, in which "..." stands for any text or lines.
func TestManualExamples(t *testing.T) {
	block, total := regexp.MustCompile("(?s)```console\n(.*?)```"), 0
	for _, page := range manualPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			w := newWorkspace(t)
			w.mustRun(`ln -s "$TESTDATA" testdata`)
			for _, match := range block.FindAllStringSubmatch(string(peer.Read(t, page)), -1) {
				for _, example := range strings.Split("\n"+match[1], "\n$ ")[1:] {
					command, want, _ := strings.Cut(example, "\n")
					got, _ := w.run(command)
					pattern := strings.NewReplacer(`\.\.\.`+"\n", "(?s:.*)", `\.\.\.`, "(?s:.*)").Replace(regexp.QuoteMeta(trimLines(want)))
					if total++; !regexp.MustCompile("^" + pattern + "$").MatchString(trimLines(got)) {
						t.Errorf("$ %s\n%s\nThe page shows:\n%s", command, got, want)
					}
				}
			}
		})
	}
	if total == 0 {
		t.Error("the manual has no examples")
	}
}

func trimLines(text string) string {
	return strings.TrimSpace(regexp.MustCompile(`(?m) +$`).ReplaceAllString(text, ""))
}

func TestManualLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, page := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(string(peer.Read(t, page)), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !slices.Contains(headingLinks(peer.Read(t, target)), match[2]) {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), match[0])
			}
		}
	}
}

// headingLinks returns the fragment by which each heading of a page is linked.
func headingLinks(page []byte) (fragments []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(strings.ToLower(string(page)), -1) {
		fragments = append(fragments, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading[1], ""), " ", "-"))
	}
	return fragments
}

func TestEveryCommandIsExplained(t *testing.T) {
	page := string(peer.Fixture(t, "../docs/commands.md"))
	for _, command := range newApp().Commands {
		if !strings.Contains(page, "`"+command.Name) {
			t.Errorf("docs/commands.md lacks %s", command.Name)
		}
		if command.SkipFlagParsing {
			continue
		}
		if !strings.Contains(command.Description, "Example") {
			t.Errorf("the help of %s has no example", command.Name)
		}
		for _, flag := range flagNames(command.VisibleFlags()) {
			if !strings.Contains(page, flag) {
				t.Errorf("docs/commands.md lacks %s %s", command.Name, flag)
			}
		}
	}
}

func TestImportsFollowTheArchitecturePage(t *testing.T) {
	const module = "github.com/gocloc/gocloc/"
	layer := map[string]int{}
	table, _, _ := strings.Cut(string(peer.Fixture(t, "../docs/architecture.md")), "\n\nThe packages")
	for i, row := range strings.Split(table, "\n|") {
		cell, _, _ := strings.Cut(row, "|")
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
			layer[name[1]] = i
		}
	}
	for name := range layer {
		pkg, err := build.ImportDir(filepath.Join("../..", name), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			if imported, isOurs := strings.CutPrefix(path, module); isOurs && layer[imported] <= layer[name] {
				t.Errorf("%s imports %s, which the page does not list below it", name, imported)
			}
		}
	}
	if layer["cmd/gocloc"] == 0 {
		t.Error("the page has no table of packages")
	}
}
