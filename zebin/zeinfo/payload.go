package zeinfo

import (
	"cmp"
	"math"
	"slices"
)

// MaxArgs is how many arguments a kernel can have: the driver counts them in 16 bits.
const MaxArgs = math.MaxUint16

// argState is what the payload has said so far about one argument of the source.
type argState struct {
	kind      argKind
	line      int32 // of the entry that settled kind
	hasAccess bool
	stateful  bool
	bindless  bool
	bound     bool // the binding table has an entry for it
}

// payloadRange is the bytes that the driver writes for an entry.
type payloadRange struct {
	start, end int32
	arg        *PayloadArgument
}

// addressing records the first line that uses each way to reach a surface, or 0.
type addressing struct {
	statefulBuffer, bindlessBuffer, statefulImage, bindlessImage int32
}

func (d *decoder) checkPayload(k *Kernel, samplers uint8) {
	if k.Debug.SIPSurfaceBTI == 0 {
		k.BindingTableEntries = 1
	}
	d.ranges = d.ranges[:0]
	hasPrivate := slices.ContainsFunc(k.MemoryBuffers, func(b MemoryBuffer) bool { return b.Type == "global" })
	var used addressing
	var size uint16 // the driver's sum wraps, and ocloc prints that
	for i := range k.Payload {
		a := &k.Payload[i]
		k.ArgCount = max(k.ArgCount, int(a.ArgIndex)+1)
		if a.damaged {
			continue
		}
		if a.Offset != Unset {
			size = max(size, uint16(a.Offset+a.Size))
		}
		if !d.checkType(a, hasPrivate) {
			continue
		}
		d.checkPlace(a)
		switch line := int(a.Line); a.Type {
		case ConstBase, GlobalBase:
			if a.AddrMode != Bindless {
				d.useBTI(k, line, a.BTI)
			} else if uint16(a.Offset) != math.MaxUint16 {
				used.bindlessBuffer = cmp.Or(used.bindlessBuffer, a.Line)
			}
		case InlineSamplerArg:
			if a.SamplerIndex > int32(samplers) {
				d.refuse(line, "sampler_index is %d, but the kernel has %d samplers", a.SamplerIndex, samplers)
			}
		case ScratchPointer, IndirectDataPointer:
			if room := k.Env.InlineDataPayloadSize; a.Offset != Unset && int64(a.Offset)+int64(a.Size) > int64(room) {
				d.flaw(line, "%v lies outside the %d bytes of inline data, where alone the driver writes it", a.Type, room)
			}
		}
		if arg := d.checkArgIndex(a); arg != nil {
			used.note(a, arg.kind)
			if a.Type == ArgByPointer && arg.kind == sampler {
				samplers = max(samplers, uint8(a.SamplerIndex+1))
			}
		}
	}
	k.CrossThreadSize = int(uint16(roundUp(int(size), 32)))
	k.Bindless = used.bindlessBuffer != 0 || used.bindlessImage != 0
	d.checkAddressing(k, used)
	d.checkOverlaps()
}

// checkType reports whether the driver takes the entry's type.
func (d *decoder) checkType(a *PayloadArgument, hasPrivate bool) bool {
	line, row := int(a.Line), &argTypes[a.Type]
	switch {
	case a.Type == 0:
		d.refuse(line, "the payload argument has no arg_type")
		return false
	case row.refused:
		d.refuse(line, "the driver takes no %v in %s", a.Type, keyPayload)
		return false
	case row.sizes == 0 || row.sizes.has(a.Size):
	case row.enforced:
		d.refuse(line, "%v has size %d; it takes %v", a.Type, a.Size, row.sizes)
	case a.AddrMode == Bindless && (a.Type == ConstBase || a.Type == GlobalBase):
	case row.early && a.Offset != Unset && !address.has(int32(uint8(a.Size))) && (a.Type != PrivateBase || hasPrivate):
		refusal, victim := LevelZeroCrash, "Level Zero"
		if uint8(a.Size) != 0 && (a.Type == ConstBase || a.Type == GlobalBase || a.Type == PrivateBase) {
			refusal, victim = CreationCrash, "the driver"
		}
		d.add(Error, refusal, rulePhase, line, "%v has size %d; an address takes %v, and %s crashes on others", a.Type, a.Size, row.sizes, victim)
	case a.Size != 0:
		d.flaw(line, "%v has size %d; an address takes %v", a.Type, a.Size, row.sizes)
	}
	return true
}

// checkPlace checks that an entry lies where the driver's 16-bit offsets reach.
func (d *decoder) checkPlace(a *PayloadArgument) {
	line := int(a.Line)
	switch end := int64(a.Offset) + int64(a.Size); {
	case a.Size < 0:
		d.flaw(line, "%v has the negative size %d", a.Type, a.Size)
	case a.Offset == Unset:
		if a.Size > 0 {
			d.flaw(line, "%v has a size but no offset, so the kernel never receives it", a.Type)
		}
	case a.Offset < 0:
		d.flaw(line, "%v has the negative offset %d", a.Type, a.Offset)
	case end > maxPayload:
		d.flaw(line, "%v ends at byte %d, past the %d that a payload can hold", a.Type, end, maxPayload)
	case a.Size > 0 && (a.Type != ArgByPointer || a.AddrMode != Stateful):
		d.ranges = append(d.ranges, payloadRange{a.Offset, int32(end), a})
	}
}

// maxPayload is the largest multiple of 32 that fits 16 bits.
const maxPayload = math.MaxUint16 &^ 31

func (d *decoder) checkOverlaps() {
	slices.SortStableFunc(d.ranges, func(a, b payloadRange) int { return int(a.start - b.start) })
	var reach payloadRange // the one that ends last so far
	for _, r := range d.ranges {
		if r.start < reach.end && !sameValue(r.arg, reach.arg) {
			d.flaw(int(r.arg.Line), "%v at bytes %d to %d overlaps %v at bytes %d to %d (line %d)",
				r.arg.Type, r.start, r.end-1, reach.arg.Type, reach.start, reach.end-1, reach.arg.Line)
		}
		if r.end > reach.end {
			reach = r
		}
	}
}

// sameValue reports whether two entries have the driver write the same bytes.
func sameValue(a, b *PayloadArgument) bool {
	return a.Type == b.Type && a.Offset == b.Offset && a.Size == b.Size && a.ArgIndex == b.ArgIndex &&
		a.AddrMode == b.AddrMode && a.SourceOffset == b.SourceOffset && a.SamplerIndex == b.SamplerIndex
}

// checkArgIndex checks an entry against the earlier ones for the same argument of the source. It
// returns that argument, if there is one.
func (d *decoder) checkArgIndex(a *PayloadArgument) *argState {
	line, kind := int(a.Line), a.kind()
	switch {
	case a.ArgIndex >= MaxArgs:
		d.refuse(line, "arg_index is %d, but a kernel has at most %d arguments", a.ArgIndex, MaxArgs)
		return nil
	case a.ArgIndex < 0 && kind != implicit:
		d.refuse(line, "%v needs an arg_index of 0 or more; the driver crashes without one", a.Type)
		return nil
	case a.ArgIndex < Unset:
		d.flaw(line, "arg_index is %d, which makes the driver read outside its table", a.ArgIndex)
		return nil
	case a.ArgIndex == Unset:
		return nil
	}
	if missing := int(a.ArgIndex) + 1 - len(d.args); missing > 0 {
		d.args = append(d.args, make([]argState, missing)...)
	}
	arg := &d.args[a.ArgIndex]
	switch {
	case kind == implicit:
		return arg
	case arg.kind == implicit:
		arg.kind, arg.line = kind, a.Line
	case arg.kind != kind:
		d.refuse(line, "argument %d is %v here and %v at line %d; the driver crashes on that", a.ArgIndex, kind, arg.kind, arg.line)
		return nil
	case kind == byValue && a.SourceOffset == Unset:
		d.refuse(line, "a further piece of argument %d needs a source_offset", a.ArgIndex)
	}
	if a.Type == ArgByPointer {
		d.checkPointer(a, arg)
	}
	return arg
}

// kind returns what the entry makes of the argument that it names.
func (a *PayloadArgument) kind() argKind {
	switch {
	case a.Type == ArgByPointer && a.AddrSpace == ImageSpace:
		return image
	case a.Type == ArgByPointer && a.AddrSpace == SamplerSpace:
		return sampler
	}
	return argTypes[a.Type].of
}

func (d *decoder) checkPointer(a *PayloadArgument, arg *argState) {
	line := int(a.Line)
	if a.Access == 0 && arg.hasAccess {
		d.refuse(line, "argument %d has an access_type at an earlier entry but none here; the driver crashes on that", a.ArgIndex)
	}
	arg.hasAccess = a.Access != 0
	switch a.AddrMode {
	case 0:
		d.refuse(line, "argument %d has no addrmode", a.ArgIndex)
	case Stateful:
		arg.stateful = true
	case Bindless:
		arg.bindless = true
	case Stateless, SLM:
		if arg.kind != pointer {
			d.refuse(line, "argument %d is %v, which cannot have addrmode %v", a.ArgIndex, arg.kind, a.AddrMode)
		} else if a.Size != 0 && !address.has(a.Size) {
			d.flaw(line, "argument %d is a pointer of size %d; an address takes %v", a.ArgIndex, a.Size, address)
		}
	}
}

func (u *addressing) note(a *PayloadArgument, kind argKind) {
	switch {
	case a.AddrMode == Stateful && kind == pointer:
		u.statefulBuffer = cmp.Or(u.statefulBuffer, a.Line)
	case a.AddrMode == Bindless && kind == pointer:
		u.bindlessBuffer = cmp.Or(u.bindlessBuffer, a.Line)
	case a.AddrMode == Stateful && kind == image:
		u.statefulImage = cmp.Or(u.statefulImage, a.Line)
	case a.AddrMode == Bindless && kind == image:
		u.bindlessImage = cmp.Or(u.bindlessImage, a.Line)
	}
}

func (d *decoder) checkAddressing(k *Kernel, u addressing) {
	if u.bindlessBuffer != 0 && u.statefulBuffer != 0 {
		d.refuse(int(u.bindlessBuffer), "this buffer is bindless and the one at line %d is stateful; a kernel cannot mix them", u.statefulBuffer)
	}
	if u.bindlessImage != 0 && u.statefulImage != 0 {
		d.refuse(int(u.bindlessImage), "this image is bindless and the one at line %d is stateful; a kernel cannot mix them", u.statefulImage)
	}
	if k.Bindless && k.BindingTableEntries > 0 {
		d.refuse(int(cmp.Or(u.bindlessBuffer, u.bindlessImage)),
			"this argument is bindless, but sip_surface_bti or a bti_value gives the kernel a binding table")
	}
}

// checkArguments looks at each argument of the source as a whole, and clears d.args for the next kernel.
func (d *decoder) checkArguments(k *Kernel, damaged bool) {
	described := 0
	for i := range k.Payload {
		index := int(k.Payload[i].ArgIndex)
		if index < 0 || index >= len(d.args) {
			continue
		}
		arg := &d.args[index]
		if arg.kind != implicit {
			described++
		}
		k.StatefulBuffers = k.StatefulBuffers || arg.kind == pointer && (arg.bound || arg.bindless)
		if arg.stateful && !arg.bound && arg.kind != sampler && !damaged {
			d.flaw(int(arg.line), "argument %d is stateful, but %s has no entry for it", index, keyBindingTable)
		}
		*arg = argState{}
	}
	if described < k.ArgCount && !damaged && d.refusedAt.entry != d.stage.entry {
		d.warn(k.Line, "arg_index has gaps: the payload describes %d of %d arguments", described, k.ArgCount)
	}
}
