package zeinfo

import "strings"

// MaxDepth is how deeply the text may nest. The format itself needs five levels.
const MaxDepth = 64

// A line is a line of the text that holds data, or an item of a list in brackets.
type line struct {
	number int
	start  int // position of the line's first byte
	depth  int // 0 at the top level, and -1 at the end of the text
	key    token
	value  token
	item   bool // starts with "- "; a key on such a line is the first of the item's own keys
	broken bool // has a syntax error, which has been reported
	outer  bool // is indented less than the line before
	// adrift marks the second line in a row at the depth to which the text has just returned. The
	// driver's parser gives such a line the wrong parent, which matters in and among list items.
	adrift bool
}

// A scanner reads the text line by line, without building a tree. It reports a syntax error and
// carries on with the next line.
type scanner struct {
	findings
	text string
	line line

	pos     int
	number  int   // of the line at pos
	indents []int // of the current line and the lines that enclose it
	flow    token // the items in brackets that have yet to become lines
	unread  bool  // the current line has been scanned, but belongs to an enclosing block
}

// quietScanner returns a scanner that lists no findings.
func quietScanner(text string) *scanner {
	return &scanner{text: text, findings: findings{count: [2]int{MaxFindings, MaxFindings}}}
}

func (s *scanner) str(t token) string { return s.text[t.start:t.end] }

// enter returns the depth of the current line's children, for within.
func (s *scanner) enter() int { return s.line.depth + 1 }

// within moves to the next line at the given depth, and reports false once their block has ended.
func (s *scanner) within(depth int) bool {
	if !s.unread {
		s.next()
	}
	for s.line.depth > depth {
		s.next()
	}
	s.unread = s.line.depth < depth
	return !s.unread
}

// enterItem is enter for an entry of a list: a key on the entry's own line becomes its first child.
func (s *scanner) enterItem() (depth int, inline bool) {
	depth = s.enter()
	if s.line.item && s.line.key.kind != absent {
		s.line.depth, s.line.item, s.line.adrift, s.unread = depth, false, false, true
		return depth, true
	}
	return depth, false
}

// next makes the next line that holds data the current one.
func (s *scanner) next() {
	if s.flow.kind != absent {
		s.nextFlowItem()
		return
	}
	last := &s.line
	lastKey, lastNumber, lastItem := last.key, last.number, last.item
	lastScalar := last.item && last.key.kind == absent && last.value.kind != absent && !last.broken
	for s.pos < len(s.text) {
		indent, ok := s.scanLine()
		if !ok {
			continue
		}
		switch step := s.place(indent); {
		case step == 0 && !lastItem && needsEntries(s.str(lastKey)):
			s.syntax(misplaced, lastNumber, "%s needs at least one entry, indented deeper than the key", s.str(lastKey))
		case step > 0 && lastScalar:
			s.syntax(fatal, lastNumber, "a list entry that has lines under it must start with \"key: value\"")
		}
		return
	}
	s.line = line{number: s.number + 1, start: len(s.text), depth: -1}
}

// needsEntries reports whether the driver's parser objects to a key that has no lines under it.
func needsEntries(key string) bool {
	switch key {
	case keyFunctions, keyHostAccess, keyPayload, keyPerThread, keyBindingTable, keyBuffers:
		return true
	}
	return false
}

// place gives the current line its depth, and returns how much further than the last it is indented.
func (s *scanner) place(indent int) (step int) {
	l, top := &s.line, len(s.indents)-1
	step = 1
	if top >= 0 {
		step = indent - s.indents[top]
	}
	l.adrift, l.outer = step == 0 && l.outer, step < 0
	switch {
	case step > 0 && top+1 == MaxDepth:
		s.syntax(misplaced, l.number, "nested more than %d levels deep", MaxDepth)
		l.broken = true
	case step > 0:
		s.indents = append(s.indents, indent)
	case step < 0:
		for top > 0 && s.indents[top-1] >= indent {
			top--
		}
		if s.indents[top] != indent {
			s.syntax(misplaced, l.number, "the indentation matches no enclosing block")
			s.indents[top] = indent
		}
		s.indents = s.indents[:top+1]
	}
	l.depth = len(s.indents) - 1
	return step
}

func (s *scanner) nextFlowItem() {
	l := &s.line
	if !l.item {
		s.place(s.indents[len(s.indents)-1] + 1)
	}
	item, rest, _ := strings.Cut(s.str(s.flow), ",")
	item = strings.TrimRight(item, " \t\r")
	l.item, l.key, l.value = true, token{}, token{s.flow.start, s.flow.start + len(item), word}
	if class[item[0]] == digit {
		l.value.kind = number
	}
	s.setFlow(s.flow.end-len(rest), s.flow.end)
}

func (s *scanner) setFlow(start, end int) {
	s.flow = token{}
	if rest := strings.TrimLeft(s.text[start:end], " \t\r"); rest != "" {
		s.flow = token{end - len(rest), end, mark}
	}
}

// tokens is as much of a line's tokens as decides its meaning.
type tokens struct {
	count      int
	first      [4]token
	lastColon  int // index among the tokens, or 0
	afterColon token
	flow       token // a list in brackets
	comment    token
}

// scanLine consumes a line of the text. It sets the current line only if that one holds data.
func (s *scanner) scanLine() (indent int, ok bool) {
	text, start := s.text, s.pos
	s.number++
	number := s.number
	i := skipSpaces(text, start)
	indent = i - start
	if i < len(text) && text[i] < ' ' && text[i] != '\n' {
		i, indent = s.oddIndent(i, indent)
	}
	marker := strings.HasPrefix(text[i:], "---") || strings.HasPrefix(text[i:], "...")
	if marker {
		i += len("---")
	}

	var t tokens
	end, problem := s.tokenize(i, &t)
	if s.pos = end + 1; end == len(text) && (marker || t.count > 0 || t.comment.kind != absent) {
		s.warn(number, "the text does not end with a newline")
	}
	if problem == "" && (marker || t.count == 0) {
		return 0, false
	}

	l := &s.line
	head := t.first[0]
	item := head.kind == mark && text[head.start] == '-'
	if problem == "" && !item && head.kind != word {
		if end == len(text) {
			return 0, false // the driver drops an unfinished last line that it cannot classify
		}
		problem = "a line must start with an unquoted key or with \"- \""
	}
	l.number, l.start, l.item, l.key, l.value = number, start, item, token{}, token{}
	kind := fatal
	switch {
	case problem != "":
		kind = illegible
	case item:
		problem = s.itemLine(&t)
	default:
		problem = s.keyLine(&t)
	}
	if l.broken = problem != ""; l.broken {
		s.syntax(kind, number, "%s: %s", problem, clip(strings.TrimSpace(text[start:end])))
	}
	return indent, true
}

// oddIndent continues an indentation that holds more than spaces.
func (s *scanner) oddIndent(i, indent int) (end, width int) {
	const tabWidth = 4
	start := i
	for ; i < len(s.text) && strings.IndexByte(" \t\r\x00", s.text[i]) >= 0; i++ {
		switch s.text[i] {
		case ' ':
			indent++
		case '\t':
			indent += tabWidth
		}
	}
	if strings.Contains(s.text[start:i], "\t") {
		s.warn(s.number, "indented with a tab, which the driver counts as %d spaces", tabWidth)
	}
	return i, indent
}

// tokenize splits the rest of a line, and returns the position of its end.
func (s *scanner) tokenize(i int, t *tokens) (end int, problem string) {
	text := s.text
	for i < len(text) {
		c := text[i]
		tok := token{i, i + 1, mark}
		switch {
		case class[c] == letter:
			tok.end, tok.kind = wordEnd(text, i+1), word
		case c == '\n':
			return i, ""
		case c == ':':
			t.lastColon, t.afterColon = t.count, token{}
		case c == ' ' || c == '\t' || c == '\r' || c == 0:
			i++
			continue
		case class[c] == digit:
			if tok.end, tok.kind = numberEnd(text, i), number; tok.end == i {
				return lineEnd(text, i), "text that starts with a digit must be a number, or be quoted"
			}
		case c == '-' || c == '+':
			if tok.end = numberEnd(text, i+1); tok.end > i+1 || c == '+' {
				tok.kind = number
			}
		case c == '.':
		case c == '\'' || c == '"':
			if tok.end, tok.kind = quotedEnd(text, i), quoted; tok.end == i {
				return lineEnd(text, i), "a quoted string has no end"
			}
			s.number += strings.Count(text[i:tok.end], "\n")
		case c == '#':
			t.comment = token{i, lineEnd(text, i), comment}
			return t.comment.end, ""
		case c == '[':
			if tok.end = flowListEnd(text, i); tok.end == i {
				return lineEnd(text, i), "a list in brackets holds only letters, digits and commas, and ends its line"
			}
			t.flow = tok
		case c == '{' || c == '}':
			return lineEnd(text, i), "the driver does not read maps in braces"
		default:
			return lineEnd(text, i), "the driver does not take " + clip(text[i:i+1]) + " outside quotes"
		}
		if t.count < len(t.first) {
			t.first[t.count] = tok
		}
		if t.count++; t.count == t.lastColon+2 {
			t.afterColon = tok
		}
		if i = tok.end; i < len(text) && text[i] == ' ' {
			i = skipSpaces(text, i)
		}
	}
	return i, ""
}

// keyLine reads "key: value". The driver takes the third token for the value, whatever the second is.
func (s *scanner) keyLine(t *tokens) (problem string) {
	l := &s.line
	l.key, l.value = t.first[0], t.first[2]
	switch {
	case t.count == 1 && t.comment.kind == absent:
		return "a key needs a colon"
	case t.flow.kind != absent && t.flow != l.value:
		return "a list in brackets must follow \"key:\" directly"
	case t.flow.kind != absent:
		l.value = token{}
		s.setFlow(t.flow.start+1, t.flow.end-1)
	case t.count == 1 || s.text[t.first[1].start] != ':':
		s.warn(l.number, "no colon follows the key %s", clip(s.str(l.key)))
	case t.count > 3:
		s.warnIgnored()
	}
	return ""
}

// itemLine reads "-", "- value" or "- key: value". The driver takes what follows the last colon.
func (s *scanner) itemLine(t *tokens) (problem string) {
	const noValue = "the first key of a list entry needs a value on its line"
	l := &s.line
	if t.count > 1 && strings.HasPrefix(s.str(t.comment), "#:") {
		return "the driver takes the colon of this comment for a key's"
	}
	switch {
	case t.lastColon == 0:
		l.value = t.first[1]
		return ""
	case t.lastColon == 1:
		return noValue
	case t.afterColon.kind != absent:
		l.key, l.value = t.first[1], t.afterColon
	case t.comment.kind != absent:
		l.key, l.value = t.first[1], token{t.comment.start, t.comment.start + 1, mark}
	default:
		return noValue
	}
	if t.count > 4 {
		s.warnIgnored()
	}
	return ""
}

func (s *scanner) warnIgnored() {
	l := &s.line
	s.warn(l.number, "the driver reads %s as %s and ignores the rest of the line", clip(s.str(l.key)), clip(s.str(l.value)))
}
