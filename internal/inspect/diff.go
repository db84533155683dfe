package inspect

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gocloc/gocloc/internal/parallel"
)

// DiffOptions say what Diff compares.
type DiffOptions struct {
	Options

	// Raw also shows the lines that differ only in registers, labels, dependency marks and the hash.
	Raw bool
}

// Diff writes how the kernels and data of two files differ, and reports whether they do. How they are
// packed does not count, nor does what the GPU never runs: IR, debug information, build options and,
// unless DiffOptions.Raw, the compiler's hash of the program.
//
// Kernels are matched by name and device, or by name alone if each file is for one device.
func Diff(w io.Writer, a, b Source, options DiffOptions) (differs bool, err error) {
	seed := maphash.MakeSeed()
	var sides [2]*side
	for i, source := range [...]*Source{&a, &b} {
		sides[i] = &side{source: source, options: options.Options, seed: seed}
		sides[i].options.Progress = func(done, total int64) { options.progress(i*1000+int(1000*done/max(1, total)), 4000) }
		if err := sides[i].index(); err != nil {
			return false, err
		}
	}
	before, after := sides[0], sides[1]
	if options.Kernel != nil && len(before.kernels)+len(after.kernels) == 0 {
		return false, fmt.Errorf("%w of %s or %s matches %q", ErrNoKernel, a.Name, b.Name, options.Kernel)
	}
	heading := options.Style.file(options.Style.file(nil, "--- ", a.Name, ""), "+++ ", b.Name, "")
	d := &difference{before: before, after: after, options: &options, w: w, heading: heading}
	d.match()
	options.Style = options.Style.among(d.names)
	if err = d.write(d.appendSummary(nil)); err == nil {
		err = d.writeCode()
	}
	return d.heading == nil, err
}

// write puts the heading before the first difference.
func (d *difference) write(text []byte) (err error) {
	if len(text) > 0 {
		if d.heading != nil {
			text, d.heading = append(d.heading, text...), nil
		}
		_, err = d.w.Write(text)
	}
	return err
}

// difference is a comparison under way.
type difference struct {
	before, after *side
	options       *DiffOptions
	w             io.Writer
	heading       []byte // nil once written

	isOneDevice    bool // on each side, though they may differ
	added, removed []*fingerprint
	changed        [][2]*fingerprint
}

// deviceKey returns what matches a device with one of the other side.
func (d *difference) deviceKey(name string) string {
	if d.isOneDevice {
		return ""
	}
	return name
}

// match pairs the kernels. Of several with one name, equal ones pair first, and the rest in order.
func (d *difference) match() {
	d.isOneDevice = len(d.before.devices) == 1 && len(d.after.devices) == 1
	type key struct {
		name, device string
		digest       digest
	}
	var unpaired [2][]*fingerprint
	unpaired[0], unpaired[1] = d.before.kernels, d.after.kernels
	for _, byContent := range [...]bool{true, false} {
		keyOf := func(k *fingerprint) key {
			if byContent {
				return key{k.name, d.deviceKey(k.device), k.digest}
			}
			return key{name: k.name, device: d.deviceKey(k.device)}
		}
		waiting := map[key][]*fingerprint{}
		for _, k := range unpaired[0] {
			waiting[keyOf(k)] = append(waiting[keyOf(k)], k)
		}
		isPaired := map[*fingerprint]bool{}
		for _, k := range unpaired[1] {
			if candidates := waiting[keyOf(k)]; len(candidates) > 0 {
				waiting[keyOf(k)], isPaired[k], isPaired[candidates[0]] = candidates[1:], true, true
				if !byContent {
					d.changed = append(d.changed, [2]*fingerprint{candidates[0], k})
				}
			}
		}
		for i := range unpaired {
			unpaired[i] = slices.DeleteFunc(slices.Clone(unpaired[i]), func(k *fingerprint) bool { return isPaired[k] })
		}
	}
	d.removed, d.added = unpaired[0], unpaired[1]
}

// names yields the kernels that may be reported.
func (d *difference) names(yield func(string) bool) {
	for _, k := range slices.Concat(d.removed, d.added) {
		if !yield(k.shown) {
			return
		}
	}
	for _, pair := range d.changed {
		if !yield(pair[1].shown) {
			return
		}
	}
}

// on names a device in a report, where there is more than one.
func (d *difference) on(device string) string {
	if d.isOneDevice {
		return ""
	}
	return " on " + device
}

func (d *difference) appendSummary(dst []byte) []byte {
	style := d.options.Style
	if before, after := d.before.devices, d.after.devices; !slices.Equal(slices.Sorted(slices.Values(before)), slices.Sorted(slices.Values(after))) {
		dst = style.words(dst, "devices  ", strings.Join(before, ", ")+" -> "+strings.Join(after, ", "))
	}
	for _, k := range d.removed {
		dst = style.named(dst, red, "removed  ", k.shown, d.on(k.device))
	}
	for _, k := range d.added {
		dst = style.named(dst, green, "added    ", k.shown, d.on(k.device))
	}
	for _, pair := range d.changed {
		before, after := pair[0].figures(), pair[1].figures()
		if before == after {
			continue
		}
		dst = style.named(dst, plain, "changed  ", pair[1].shown, d.on(pair[1].device))
		for i, title := range figureNames {
			c := plain
			if title == "spill" && after[i] > before[i] {
				c = alarm
			}
			if before[i] != after[i] {
				dst = style.line(dst, c, fmt.Sprintf("           %-12s %d -> %d (%+d)", title, before[i], after[i], after[i]-before[i]))
			}
		}
	}
	if d.options.Kernel == nil {
		dst = d.appendData(dst)
	}
	return dst
}

var figureNames = [...]string{"SIMD", "registers", "SLM", "spill", "private", "barriers", "code size", "instructions"}

func (r *Resources) figures() [len(figureNames)]int {
	return [...]int{r.SIMD, r.Registers, r.SLM, r.Spill, r.Private, r.Barriers, r.CodeSize, r.Instructions}
}

// appendData reports the data that differs, on the devices that both sides have.
func (d *difference) appendData(dst []byte) []byte {
	both := map[dataKey][2]dataSum{}
	isOn := map[string][2]bool{}
	for i, s := range [...]*side{d.before, d.after} {
		for _, name := range s.devices {
			sides := isOn[d.deviceKey(name)]
			sides[i] = true
			isOn[d.deviceKey(name)] = sides
		}
		for key, sum := range s.data {
			key.device = d.deviceKey(key.device)
			sums := both[key]
			sums[i] = sum
			both[key] = sums
		}
	}
	order := func(a, b dataKey) int {
		return cmp.Or(strings.Compare(a.device, b.device), strings.Compare(a.name, b.name))
	}
	for _, key := range slices.SortedFunc(maps.Keys(both), order) {
		sums := both[key]
		if sums[0] == sums[1] || isOn[key.device] != [2]bool{true, true} {
			continue
		}
		how := "content differs"
		if sums[0].size != sums[1].size {
			how = fmt.Sprintf("%d -> %d bytes", sums[0].size, sums[1].size)
		}
		dst = d.options.Style.line(dst, plain, "data     "+key.name+d.on(key.device)+": "+how)
	}
	return dst
}

// writeCode reads the changed kernels again, and writes the lines that differ.
func (d *difference) writeCode() error {
	if len(d.changed) == 0 {
		return nil
	}
	for i, s := range [...]*side{d.before, d.after} {
		for _, pair := range d.changed {
			pair[i].isWanted = true
		}
		if err := s.load(); err != nil {
			return err
		}
	}
	style := d.options.Style
	var renumbered []string
	done := 0
	for batch := range batches(d.changed, 2*printBytes, func(pair [2]*fingerprint) int { return pair[0].CodeSize + pair[1].CodeSize }) {
		texts, isSameCode := make([][]byte, len(batch)), make([]bool, len(batch))
		err := parallel.For(len(batch), func(i int) error {
			texts[i], isSameCode[i] = changes(batch[i][0].body, batch[i][1].body, d.options)
			return nil
		})
		for i, pair := range batch {
			switch k := pair[1]; {
			case err != nil:
			case len(texts[i]) > 0:
				err = d.write(append(style.named([]byte("\n"), bold, "kernel ", k.shown, d.on(k.device)), texts[i]...))
			case !isSameCode[i]:
				renumbered = append(renumbered, k.shown+d.on(k.device))
			}
			pair[0].body, pair[1].body = nil, nil
		}
		if err != nil {
			return err
		}
		done += len(batch)
		d.options.progress(2000+2000*done/len(d.changed), 4000)
	}
	if len(renumbered) == 0 {
		return nil
	}
	why := "only registers, labels or dependency marks differ (see -raw) in"
	if d.options.Raw {
		why = "only padding or bits that are not shown differ in"
	}
	text := style.words([]byte("\n"), "", why+" "+counted(len(renumbered), "kernel")+":")
	for _, name := range renumbered {
		text = style.named(text, plain, "  ", name, "")
	}
	return d.write(text)
}
