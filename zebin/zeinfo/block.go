package zeinfo

import "slices"

// readMap reads the lines under the current one.
func readMap[T any](d *decoder, b *block[T], into *T) {
	readKeys(d, b, into, d.enter(), false)
}

// readEntry reads the current line, an entry of a list, and the lines under it.
func readEntry[T any](d *decoder, b *block[T], into *T) Entry {
	entry, damage := Entry{Line: int32(d.line.number), damaged: d.line.broken}, d.damage
	d.tally(&d.entries, MaxEntries, "list entries")
	depth, inline := d.enterItem()
	readKeys(d, b, into, depth, inline)
	entry.damaged = entry.damaged || d.damage != damage
	return entry
}

// readKeys reads the lines at a depth. If inline is set, the first shares its line with a list's dash.
func readKeys[T any](d *decoder, b *block[T], into *T, depth int, inline bool) {
	var seen uint64
	row, inlineRow := -1, -1
	for first := true; d.within(depth); first = false {
		if inline && d.line.adrift {
			why := "a one-line key stands between a nested block and it"
			if d.line.item {
				why = "a list must be indented deeper than its key"
			}
			d.flaw(d.line.number, "the driver loses this line and the rest of the entry, because %s", why)
			for d.within(depth) {
			}
			return
		}
		if d.line.broken {
			d.damage++
			continue
		}
		found := b.find(d, row+1)
		if found < 0 {
			continue
		}
		row = found
		if first && inline {
			inlineRow = row
		}
		target := into
		if seen&(1<<row) != 0 {
			d.repeated(b.name, b.level, row == inlineRow)
			if b.level != 0 || row == inlineRow {
				target = new(T)
			}
		}
		seen |= 1 << row
		if b.level == 0 {
			b.keys[row].read(d, target)
			continue
		}
		outer := d.stage
		d.stage = outer.at(b.level, row)
		b.keys[row].read(d, target)
		d.stage = outer
	}
}

// find returns the row of the current line's key, or reports the key and returns -1. It starts at
// the row that is likeliest to come next.
func (b *block[T]) find(d *decoder, from int) int {
	if d.line.item {
		d.unknown("a list entry stands where %s needs a key; a list must be indented deeper than its key", b.name)
		return -1
	}
	name := d.key()
	for row := from; row < len(b.keys); row++ {
		if b.keys[row].name == name {
			return row
		}
	}
	for row := range from {
		if b.keys[row].name == name {
			return row
		}
	}
	if b.tolerates == nil || !b.tolerates(name) {
		d.unknown("unknown key %s in %s", clip(name), b.name)
	}
	return -1
}

func (b *block[T]) row(name string) int {
	return slices.IndexFunc(b.keys, func(k key[T]) bool { return k.name == name })
}

// at returns the stage of a row of the top level's or a kernel's keys.
func (s stage) at(l level, row int) stage {
	if l == topLevel {
		return stage{section: row + 1}
	}
	s.block = row + 1
	return s
}

func (d *decoder) unknown(format string, args ...any) {
	if d.options.IgnoreUnknown {
		d.warn(d.line.number, format, args...)
		return
	}
	d.add(Error, UnknownKey, keyPhase, d.line.number, format, args...)
}

func (d *decoder) repeated(block string, l level, firstWins bool) {
	switch {
	case l == topLevel && d.key() == keyMiscInfo:
		d.warn(d.line.number, "%s is repeated", d.key())
	case l == topLevel:
		d.add(Error, Malformed, valuePhase, d.line.number, "%s is repeated at the top level", d.key())
	case l == kernelLevel:
		d.refuse(d.line.number, "%s is repeated in one kernel", d.key())
	case firstWins:
		d.warn(d.line.number, "%s is repeated in %s; the driver takes the first", d.key(), block)
	default:
		d.warn(d.line.number, "%s is repeated in %s; the driver takes the last", d.key(), block)
	}
}

// listShape remembers which of a list's last two entries have a key on their first line.
type listShape [2]bool

// scrambles reports whether the driver's parser hangs the current entry under an earlier one, whose
// first key it then moves to the end of the list. It must see every entry.
func (s *listShape) scrambles(d *decoder, list string) bool {
	scrambled := d.line.adrift && s[0]
	if scrambled {
		d.flaw(d.line.number, "a one-line entry between a longer one and this makes the driver scramble %s", list)
	}
	s[0], s[1] = s[1], d.line.item && d.line.key.kind != absent
	return scrambled
}

// listed is a pointer to a type that embeds Entry.
type listed[T any] interface {
	*T
	entry() *Entry
}

func (e *Entry) entry() *Entry { return e }

// readList reads the entries under the current line, each starting as blank. The many short lists of
// one type share a pool, if one is given.
func readList[T any, P listed[T]](d *decoder, b *block[T], blank T, pool *[]T) []T {
	var list []T
	if pool != nil {
		list = *pool
	}
	var shape listShape
	for depth := d.enter(); d.within(depth); {
		if len(list) == cap(list) && pool != nil {
			list = append(make([]T, 0, max(2*len(list), d.poolSize())), list...)
		}
		if shape.scrambles(d, b.name) {
			list = append(list, blank) // what the driver makes of it holds an empty entry
			P(&list[len(list)-1]).entry().Line = int32(d.line.number)
		}
		list = append(list, blank)
		last := &list[len(list)-1]
		*P(last).entry() = readEntry(d, b, last)
	}
	if pool != nil {
		*pool = list[len(list):]
	}
	return list[:len(list):len(list)]
}

// poolSize is how many entries to allocate at once: few for a short text.
func (d *decoder) poolSize() int { return min(4+len(d.text)/256, 1024) }
