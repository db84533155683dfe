package zeinfo

import "math"

// The rules of a kernel, apart from those of its cross-thread payload.

// checkKernel applies the rules that span keys, and derives the kernel's figures.
func (d *decoder) checkKernel(k *Kernel, damaged bool) {
	outer := d.stage
	skipped := damaged && (d.illegible || d.misplaced) // what is missing may be on a broken line
	if !d.named && !skipped {
		d.refuse(k.Line, "the kernel has no %s", keyName)
	}
	if k.Env.Line == 0 && !skipped {
		d.refuse(k.Line, "the kernel has no %s", keyEnv)
	}
	d.enterStage(keyEnv)
	d.checkEnv(&k.Env)
	d.enterStage(keyPerThread)
	simd := d.checkPerThreadPayload(k)
	d.enterStage(keySamplers)
	samplers := d.checkInlineSamplers(k)
	d.enterStage(keyPayload)
	d.checkPayload(k, samplers)
	d.enterStage(keyBuffers)
	d.checkMemoryBuffers(k, simd)
	d.enterStage(keyBindingTable)
	d.checkBindingTable(k, damaged)
	d.checkArguments(k, damaged)
	d.stage = outer
}

func (d *decoder) enterStage(name string) {
	d.stage = d.stage.at(kernelLevel, kernelKeys.row(name))
}

func (d *decoder) checkEnv(env *ExecutionEnv) {
	if mode := env.SLMAllocMode; mode != 0 && mode != 1 {
		d.refuse(env.Line, "slm_alloc_mode is %d; it takes 0 or 1, and the driver crashes on others", mode)
	}
	if env.HasStackCalls && env.declinesImplicitArgBuffer {
		d.warn(env.Line, "require_iab is false, which the specification forbids with has_stack_calls")
	}
}

// checkPerThreadPayload returns the SIMD size that the driver goes on with.
func (d *decoder) checkPerThreadPayload(k *Kernel) (simd int) {
	const idSize = 2
	simd = int(k.Env.SIMDSize)
	for _, a := range k.PerThreadPayload {
		line, size := int(a.Line), int(a.Size)
		switch {
		case a.damaged:
			continue
		case size == 0:
			d.warn(line, "the driver skips a per-thread argument of size 0")
			continue
		case a.Type != LocalID && a.Type != PackedLocalIDs:
			d.refuse(line, "arg_type of a per-thread argument must be %v or %v", LocalID, PackedLocalIDs)
			continue
		case a.Offset != 0:
			d.refuse(line, "%v must have offset 0", a.Type)
		}

		channel, passed := idSize, idSize // bytes of one dimension's ids: as checked, and as passed
		if a.Type == PackedLocalIDs {
			simd = 1
		} else {
			if !validSIMD(int32(simd)) {
				continue
			}
			lanes := max(simd, 16)
			grf := d.options.GRFSize
			if grf == 0 {
				if grf = 32; size/(lanes*idSize) > 3 {
					grf = 64
				}
			}
			channel, passed = roundUp(lanes*idSize, grf), roundUp(simd*idSize, grf)
		}
		switch channels := size / channel; {
		case channels < 1 || channels > 3:
			d.refuse(line, "%v has size %d; at SIMD%d it takes %d, %d or %d", a.Type, size, simd, channel, 2*channel, 3*channel)
		case size%channel != 0:
			d.flaw(line, "%v has size %d, which is no whole number of channels of %d bytes", a.Type, size, channel)
			fallthrough
		default:
			k.PerThreadSize = channels * passed
		}
	}
	return simd
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// checkInlineSamplers returns the size of the sampler table so far.
func (d *decoder) checkInlineSamplers(k *Kernel) (samplers uint8) {
	for _, s := range k.InlineSamplers {
		samplers = max(samplers, uint8(s.Index+1))
	}
	for _, s := range k.InlineSamplers {
		switch {
		case s.damaged:
		case s.Index == Unset || s.AddrMode == "" || s.FilterMode == "":
			d.refuse(int(s.Line), "an inline sampler needs sampler_index, addrmode and filtermode")
		case samplers == 0: // the driver's count wraps, so it makes no table
			d.add(Error, CreationCrash, rulePhase, int(s.Line), "sampler_index is %d, outside the table of 255 samplers; the driver crashes on it", s.Index)
		case s.Index < 0 || s.Index >= math.MaxUint8:
			d.flaw(int(s.Line), "sampler_index is %d, outside the table of 255 samplers", s.Index)
		}
	}
	return samplers
}

func (d *decoder) checkMemoryBuffers(k *Kernel, simd int) {
	var slotLines [2]int
	for _, b := range k.MemoryBuffers {
		if b.damaged {
			continue
		}
		line, size := int(b.Line), int64(b.Size)
		if b.IsSIMTThread {
			size *= int64(simd)
		}
		if b.Size <= 0 || b.Size == math.MaxInt32 || size > math.MaxUint32 {
			d.refuse(line, "a memory buffer has size %d; it must be positive, below 2 GiB, and below 4 GiB for all lanes", b.Size)
		}
		switch {
		case b.Type == "global" && b.Usage == "private_space":
			k.GlobalPrivateSize = int(size)
		case b.Type == "global":
			d.refuse(line, "a memory buffer of type global must have usage private_space")
		case b.Type != "scratch":
			d.refuse(line, "a memory buffer must have type global or scratch")
		case b.Slot > 1, b.Slot == -1 && k.Env.SLMSize != 0: // the driver keeps slm_size just before slot 0
			d.refuse(line, "scratch slot is %d; it takes 0 or 1", b.Slot)
		case b.Slot < 0:
			d.flaw(line, "scratch slot is %d, which makes the driver write outside its table; it takes 0 or 1", b.Slot)
		case slotLines[b.Slot] != 0:
			d.refuse(line, "scratch slot %d is taken by the buffer at line %d", b.Slot, slotLines[b.Slot])
		default:
			slotLines[b.Slot] = line
		}
	}
}

// setScratchSizes waits for the end of the text, because the version may follow the kernels.
func (k *Kernel) setScratchSizes(v Version) {
	if v.Minor >= scratchSizesMinor {
		k.SpillSize, k.PrivateSize = int(k.Env.SpillSize), int(k.Env.PrivateSize)
		return
	}
	for _, b := range k.MemoryBuffers {
		switch {
		case b.Type != "scratch":
		case b.Slot == 0:
			k.SpillSize = int(b.Size)
		default:
			k.PrivateSize = int(b.Size)
		}
	}
}

func (d *decoder) checkBindingTable(k *Kernel, damaged bool) {
	for _, e := range k.BindingTable {
		if e.damaged {
			continue
		}
		line := int(e.Line)
		var arg *argState
		if e.ArgIndex >= 0 && int(e.ArgIndex) < min(k.ArgCount, len(d.args)) {
			arg = &d.args[e.ArgIndex]
		}
		if arg == nil || arg.kind != pointer && arg.kind != image {
			if !damaged {
				d.refuse(line, "the binding table names argument %d, which is no pointer or image", e.ArgIndex)
			}
			continue
		}
		if arg.bindless && e.BTI != Unset {
			d.flaw(line, "the binding table names argument %d, which is bindless", e.ArgIndex)
		}
		arg.bound = arg.bound || e.BTI != Unset
		d.useBTI(k, line, e.BTI)
	}
}

// useBTI makes room for an index in the binding table, whose size the driver keeps in eight bits.
func (d *decoder) useBTI(k *Kernel, line int, bti int32) {
	if bti < Unset || bti >= math.MaxUint8 {
		d.flaw(line, "bti_value is %d, outside the binding table of 255 entries", bti)
	}
	k.BindingTableEntries = max(k.BindingTableEntries, int(uint8(bti+1)))
}
