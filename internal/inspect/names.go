package inspect

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ianlancetaylor/demangle"

	"github.com/gocloc/gocloc/internal/printable"
)

const typeNamePrefix = "typeinfo name for "

// demangled returns a C++ name as the source spells it, and any other name as it is. SYCL names a
// kernel by the type information of a class, of which only the class is kept.
func demangled(name string) string {
	const longest, log2LongestResult = 4096, 14 // the demangler's time grows faster than its input
	if len(name) > longest || !strings.HasPrefix(name, "_Z") {
		return name
	}
	text, err := demangle.ToString(name, demangle.NoRust, demangle.MaxLength(log2LongestResult))
	if err != nil || len(text) >= 1<<log2LongestResult {
		return name
	}
	return strings.TrimPrefix(text, typeNamePrefix)
}

const minNameWidth = 12

func width(text string) int { return utf8.RuneCountInString(text) }

// abbreviator shortens names so that they stay apart: the instances of a template may differ in one
// word, anywhere. It is a trie of their words. A nil abbreviator knows no names.
type abbreviator struct {
	next     map[step]int
	branches []int // of each node
}

type step struct {
	from int
	word string
}

func newAbbreviator(names iter.Seq[string]) *abbreviator {
	a := &abbreviator{next: map[step]int{}, branches: []int{0}}
	for name := range names {
		node := 0
		for _, word := range splitName(printable.String(name)) {
			to, isKnown := a.next[step{node, word}]
			if !isKnown {
				to = len(a.branches)
				a.next[step{node, word}], a.branches = to, append(a.branches, 0)
				a.branches[node]++
			}
			node = to
		}
	}
	return a
}

// splitName cuts a name into numbers, words, "::" and other characters. Of a very long name, only the
// start and the end are worth looking at.
func splitName(name string) (words []string) {
	const longestWord, longestName = 24, 2048
	if len(name) > longestName {
		name = strings.ToValidUTF8(name[:longestName/2]+ellipsis+name[len(name)-longestName/2:], "")
	}
	for name != "" {
		first, size := utf8.DecodeRuneInString(name)
		extend := func(lowest, highest byte) {
			for size < min(len(name), longestWord) && lowest <= name[size] && name[size] <= highest {
				size++
			}
		}
		switch {
		case strings.HasPrefix(name, "::"):
			size = len("::")
		case '0' <= first && first <= '9':
			extend('0', '9')
		case first < utf8.RuneSelf && unicode.IsLetter(first):
			extend('a', 'z')
		}
		words, name = append(words, name[:size]), name[size:]
	}
	return words
}

const ellipsis = "…"

// fit shortens a printable name to the given width. It keeps first the words at which the name parts
// from others, then the rest from the start, and namespaces last. An ellipsis stands for each gap.
func (a *abbreviator) fit(name string, columns int) string {
	if width(name) <= columns {
		return name
	}
	words := splitName(name)
	isKept, used := make([]bool, len(words)), 1
	keep := func(i int) bool {
		cost := width(words[i]) - 1
		for _, neighbour := range [...]int{i - 1, i + 1} {
			if 0 <= neighbour && neighbour < len(words) && !isKept[neighbour] {
				cost++
			}
		}
		if !isKept[i] && used+cost <= columns {
			isKept[i], used = true, used+cost
		}
		return isKept[i]
	}
	if a != nil {
		var forks []int
		for i, node := 0, 0; i < len(words) && (i == 0 || node != 0); i++ {
			if a.branches[node] > 1 {
				forks = append(forks, i)
			}
			node = a.next[step{node, words[i]}]
		}
		if len(forks) > 0 { // the last tells the name from its nearest
			keep(forks[len(forks)-1])
		}
		for _, i := range forks {
			keep(i)
		}
	}
	isNamespace := make([]bool, len(words)+1)
	for i, word := range slices.Backward(words) {
		first, _ := utf8.DecodeRuneInString(word)
		isNamespace[i] = word == "::" || isNamespace[i+1] && (first == '_' || unicode.IsLetter(first) || unicode.IsDigit(first))
	}
	isWhole := true
	for i := 0; i < len(words) && isWhole; i++ {
		isWhole = isNamespace[i] || keep(i)
	}
	for i := 0; i < len(words) && isWhole; i++ {
		isWhole = keep(i)
	}
	var short strings.Builder
	for i, word := range words {
		if isKept[i] {
			short.WriteString(word)
		} else if i == 0 || isKept[i-1] {
			short.WriteString(ellipsis)
		}
	}
	return short.String()
}

// fitPath shortens a printable path to the given width, from the start.
func fitPath(path string, columns int) string {
	if runes := []rune(path); len(runes) > columns {
		return ellipsis + string(runes[len(runes)-columns+1:])
	}
	return path
}
