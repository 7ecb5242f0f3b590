package printer

import (
	"math/bits"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

// continuation starts the further lines of an invoke or a landingpad.
const continuation = "\n          "

func appendFlags(out []byte, flags ssa.Flags) []byte {
	for ; flags != 0; flags &= flags - 1 {
		out = appendWord(out, ssa.FlagNames[bits.TrailingZeros32(uint32(flags))])
	}
	return out
}

func (p *Printer) appendInstr(out []byte, v ssa.Value) []byte {
	f := p.f
	op, flags := f.Op(v), f.Flags(v)
	if op == ssa.OpDebugRecord {
		return p.appendTemplate(append(out, "    "...), v)
	}
	out = append(out, ' ')
	if f.Type(v) != ssa.Void {
		out = append(p.appendValue(append(out, ' '), v), " ="...)
	}
	if flags == 0 && f.Intrinsic(v) == ssa.GCRelocate && p.isPlainRelocate(v) {
		return p.appendPlainRelocate(out, v)
	}
	out = appendWord(appendFlags(out, flags&ssa.TailKinds), op.String())
	out = appendFlags(out, flags&^(ssa.TailKinds|ssa.Cleanup|ssa.HasUnwind))
	if op.IsCall() {
		return p.appendRelocateComment(p.appendAttachments(p.appendCall(out, v), v), v)
	}
	if op != ssa.OpUnreachable {
		out = p.appendOperands(append(appendWord(out, f.Predicate(v).String()), ' '), v)
	}
	return p.appendAttachments(out, v)
}

func (p *Printer) appendOperands(out []byte, v ssa.Value) []byte {
	f := p.f
	op, args := f.Op(v), f.Args(v)
	switch op {
	case ssa.OpGEP:
		return p.appendTypedList(append(appendType(out, f.ElemType(v)), ", "...), args)
	case ssa.OpAlloca, ssa.OpLoad, ssa.OpStore, ssa.OpFence, ssa.OpCmpXchg, ssa.OpAtomicRMW:
		return p.appendMemoryOperands(out, v)
	case ssa.OpPhi:
		out = appendType(out, f.Type(v))
		for i, from := range f.Targets(v) {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(p.appendValue(append(out, " [ "...), args[i]), ", %"...)
			out = append(p.appendBlockName(out, from), " ]"...)
		}
		return out
	case ssa.OpVAArg:
		return appendType(append(p.appendTyped(out, args[0]), ", "...), f.Type(v))
	case ssa.OpExtractValue:
		return p.appendIndices(p.appendTyped(out, args[0]), args[1:])
	case ssa.OpInsertValue:
		return p.appendIndices(p.appendTypedList(out, args[:2]), args[2:])
	case ssa.OpShuffleVector:
		return p.appendMask(append(p.appendTypedList(out, args[:2]), ", "...), args[2])
	case ssa.OpLandingPad, ssa.OpCatchPad, ssa.OpCleanupPad, ssa.OpCatchSwitch, ssa.OpCatchRet, ssa.OpCleanupRet:
		return p.appendExceptionOperands(out, v)
	}
	switch {
	case op.IsTerminator():
		return p.appendTerminatorOperands(out, v)
	case op.IsBinary() || op == ssa.OpICmp || op == ssa.OpFCmp:
		return p.appendValue(append(p.appendTyped(out, args[0]), ", "...), args[1])
	case op.IsCast():
		return appendType(append(p.appendTyped(out, args[0]), " to "...), f.Type(v))
	}
	return p.appendTypedList(out, args)
}

func (p *Printer) appendIndices(out []byte, indices []ssa.Value) []byte {
	for _, index := range indices {
		out = append(append(out, ", "...), p.f.Literal(index)...)
	}
	return out
}

// appendMask spells out the lanes of a splat, as LLVM does in this one place.
func (p *Printer) appendMask(out []byte, mask ssa.Value) []byte {
	const longest = 1024
	typ := p.f.Type(mask)
	if p.f.Op(mask) != ssa.OpSplat || typ.Scalable || typ.Len > longest {
		return p.appendTyped(out, mask)
	}
	out = append(appendType(out, typ), " <"...)
	for range typ.Len {
		out = append(p.appendTyped(out, p.f.Arg(mask, 0)), ", "...)
	}
	return append(out[:len(out)-2], '>')
}

func (p *Printer) appendMemoryOperands(out []byte, v ssa.Value) []byte {
	f := p.f
	op, args := f.Op(v), f.Args(v)
	switch op {
	case ssa.OpFence:
		return append(out, f.Ordering(v)...)
	case ssa.OpAlloca:
		if out = appendType(out, f.ElemType(v)); len(args) > 0 {
			out = p.appendTyped(append(out, ", "...), args[0])
		}
	case ssa.OpLoad:
		out = append(appendType(out, f.Type(v)), ", "...)
		fallthrough
	default:
		out = appendWord(p.appendTypedList(out, args), f.Ordering(v))
	}
	if align := p.alignOf(v); align >= 1<<32 {
		out = strconv.AppendUint(append(out, ", align "...), align, 10)
	} else if align != 0 {
		out = appendNumber(append(out, ", align "...), uint32(align))
	}
	if op == ssa.OpAlloca && f.Type(v).Space != 0 {
		out = append(appendNumber(append(out, ", addrspace("...), f.Type(v).Space), ')')
	}
	return out
}

func (p *Printer) alignOf(v ssa.Value) uint64 {
	f := p.f
	if align := f.Align(v); align != 0 || !p.fillAlign {
		return align
	}
	return f.DefaultAlign(v)
}

func (p *Printer) appendLabels(out []byte, targets []ssa.Block) []byte {
	for i, target := range targets {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = p.appendLabel(out, target)
	}
	return out
}

func (p *Printer) appendTerminatorOperands(out []byte, v ssa.Value) []byte {
	op, args, targets := p.f.Op(v), p.f.Args(v), p.f.Targets(v)
	switch {
	case op == ssa.OpRet && len(args) == 0:
		return append(out, "void"...)
	case len(args) == 0:
		return p.appendLabels(out, targets)
	}
	out = p.appendTyped(out, args[0])
	switch op {
	case ssa.OpBr:
		out = p.appendLabels(append(out, ", "...), targets)
	case ssa.OpIndirectBr:
		out = append(p.appendLabels(append(out, ", ["...), targets), ']')
	case ssa.OpSwitch:
		out = append(p.appendLabel(append(out, ", "...), targets[0]), " ["...)
		for i := 1; i < len(args); i++ {
			out = p.appendLabel(append(p.appendTyped(append(out, "\n    "...), args[i]), ", "...), targets[i])
		}
		out = append(out, "\n  ]"...)
	}
	return out
}

func (p *Printer) appendExceptionOperands(out []byte, v ssa.Value) []byte {
	f := p.f
	op, args, targets := f.Op(v), f.Args(v), f.Targets(v)
	switch op {
	case ssa.OpLandingPad:
		if out = appendType(out, f.Type(v)); f.Flags(v)&ssa.Cleanup != 0 {
			out = append(out, continuation+"cleanup"...)
		}
		for _, clause := range args {
			keyword := continuation + "catch "
			if f.Type(clause).Kind == ssa.ArrayKind {
				keyword = continuation + "filter "
			}
			out = p.appendTyped(append(out, keyword...), clause)
		}
		return out
	case ssa.OpCatchPad, ssa.OpCleanupPad:
		out = append(p.appendValue(append(out, "within "...), args[0]), " ["...)
		return append(p.appendTypedList(out, args[1:]), ']')
	case ssa.OpCatchRet:
		return p.appendLabel(append(p.appendValue(append(out, "from "...), args[0]), " to "...), targets[0])
	}
	handlers := targets
	if f.Flags(v)&ssa.HasUnwind != 0 {
		handlers = targets[:len(targets)-1]
	}
	if op == ssa.OpCatchSwitch {
		out = append(p.appendValue(append(out, "within "...), args[0]), " ["...)
		out = append(p.appendLabels(out, handlers), ']')
	} else {
		out = p.appendValue(append(out, "from "...), args[0])
	}
	if len(handlers) == len(targets) {
		return append(out, " unwind to caller"...)
	}
	return p.appendLabel(append(out, " unwind "...), targets[len(handlers)])
}
