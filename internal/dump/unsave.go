package dump

import "bytes"

// unsave undoes what an editor does to .ze_info. If that leads back to the original, the result is the
// original. Otherwise it is the text as written, in UTF-8 with LF line ends, as the driver needs.
func unsave(data []byte, original Stamp) []byte {
	if len(data) == 0 || original.Matches(data) {
		return data
	}
	text := []byte(plainSpacing(string(appendText(nil, data))))
	if original.Matches(text) {
		return text
	}
	if !bytes.HasSuffix(text, []byte("\n")) && !bytes.HasSuffix(text, []byte{0}) {
		text = append(text, '\n')
	}
	tabWidths := []int{8}
	if bytes.IndexByte(text, '\t') >= 0 {
		tabWidths = []int{8, 4, 2, 1}
	}
	for _, width := range tabWidths {
		if tidied := tidy(text, width); original.Matches(tidied) {
			return tidied
		}
	}
	return text
}

// tidy drops blank lines, comment lines and trailing blanks, and expands tabs.
func tidy(text []byte, tabWidth int) []byte {
	tidied := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, blanks+"\n")
		if content := bytes.TrimLeft(line, blanks); len(content) == 0 || content[0] == '#' {
			continue
		}
		start := len(tidied)
		for _, c := range line {
			if c == '\t' {
				tidied = append(tidied, "        "[:tabWidth-(len(tidied)-start)%tabWidth]...)
			} else {
				tidied = append(tidied, c)
			}
		}
		tidied = append(tidied, '\n')
	}
	return tidied
}
