package dump

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gocloc/gocloc/internal/output"
)

const maxFileName = 255

// fileNames hands out names that are safe, and unique in one folder, on Linux, macOS and Windows.
// It holds them in lower case.
type fileNames map[string]bool

func newFileNames(capacity int) fileNames {
	names := make(fileNames, capacity)
	for _, fixed := range []string{SectionsFile, MembersFile, segmentsFile} {
		names[fixed] = true
	}
	return names
}

// reserve takes name, and name+suffix, if both are safe and free.
func (n fileNames) reserve(name, suffix string) bool {
	if len(name)+len(suffix) > maxFileName || !isSafeFileName(name) {
		return false
	}
	longer := strings.ToLower(name) + suffix
	lower := longer[:len(name)]
	if n[lower] || suffix != "" && n[longer] {
		return false
	}
	n[lower], n[longer] = true, true
	return true
}

// invent takes a short name that recalls the given one. Distinct serial numbers keep it quick.
func (n fileNames) invent(name, suffix string, serial int) string {
	stem := []byte(name[:min(len(name), 100)])
	for i, c := range stem {
		if !safeCharacters().has(c) || c == ' ' || c == '#' {
			stem[i] = '_'
		}
	}
	tag := "~" + strconv.Itoa(serial)
	for candidate, attempt := string(stem)+tag, 1; ; attempt++ {
		if n.reserve(candidate, suffix) {
			return candidate
		}
		candidate = "_" + string(stem) + tag + "-" + strconv.Itoa(attempt)
	}
}

// safeCharacters leaves out those that some system refuses, that split a row, or that have two
// spellings in Unicode.
func safeCharacters() charset { return printableExcept(`<>:"/\|?*,`) }

func isSafeFileName(name string) bool {
	if name == "" || !safeCharacters().hasAll(name) || name[0] == ' ' || name[0] == '#' || strings.TrimRight(name, " .") != name || output.IsReserved(name) {
		return false
	}
	_, meansIndex := specialSection(name)
	return !meansIndex && !isWindowsDevice(name)
}

func isWindowsDevice(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.ToLower(strings.TrimRight(stem, " "))
	if len(stem) == 4 && '0' <= stem[3] && stem[3] <= '9' {
		return stem[:3] == "com" || stem[:3] == "lpt"
	}
	return slices.Contains([]string{"con", "prn", "aux", "nul", "conin$", "conout$"}, stem)
}
