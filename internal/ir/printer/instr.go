package printer

import (
	"math/bits"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// continuation starts the further lines of an invoke or a landingpad.
const continuation = "\n          "

func appendFlags(out []byte, flags ir.Flags) []byte {
	for ; flags != 0; flags &= flags - 1 {
		out = appendWord(out, ir.FlagNames[bits.TrailingZeros32(uint32(flags))])
	}
	return out
}

func (p *Printer) appendInstr(out []byte, v ir.Value) []byte {
	f := p.f
	op, flags := f.Op(v), f.Flags(v)
	if op == ir.OpDebugRecord {
		return p.appendTemplate(append(out, "    "...), v)
	}
	out = append(out, ' ')
	if f.Type(v) != ir.Void {
		out = append(p.appendValue(append(out, ' '), v), " ="...)
	}
	if flags == 0 && f.Intrinsic(v) == ir.GCRelocate && p.isPlainRelocate(v) {
		return p.appendPlainRelocate(out, v)
	}
	out = appendWord(appendFlags(out, flags&ir.TailKinds), op.String())
	out = appendFlags(out, flags&^(ir.TailKinds|ir.Cleanup|ir.HasUnwind))
	if op.IsCall() {
		return p.appendRelocateComment(p.appendAttachments(p.appendCall(out, v), v), v)
	}
	if op != ir.OpUnreachable {
		out = p.appendOperands(append(appendWord(out, f.Predicate(v).String()), ' '), v)
	}
	return p.appendAttachments(out, v)
}

func (p *Printer) appendOperands(out []byte, v ir.Value) []byte {
	f := p.f
	op, args := f.Op(v), f.Args(v)
	switch op {
	case ir.OpGEP:
		return p.appendTypedList(append(appendType(out, f.ElemType(v)), ", "...), args)
	case ir.OpAlloca, ir.OpLoad, ir.OpStore, ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW:
		return p.appendMemoryOperands(out, v)
	case ir.OpPhi:
		out = appendType(out, f.Type(v))
		for i, from := range f.Targets(v) {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(p.appendValue(append(out, " [ "...), args[i]), ", %"...)
			out = append(p.appendBlockName(out, from), " ]"...)
		}
		return out
	case ir.OpVAArg:
		return appendType(append(p.appendTyped(out, args[0]), ", "...), f.Type(v))
	case ir.OpExtractValue:
		return p.appendIndices(p.appendTyped(out, args[0]), args[1:])
	case ir.OpInsertValue:
		return p.appendIndices(p.appendTypedList(out, args[:2]), args[2:])
	case ir.OpShuffleVector:
		return p.appendMask(append(p.appendTypedList(out, args[:2]), ", "...), args[2])
	case ir.OpLandingPad, ir.OpCatchPad, ir.OpCleanupPad, ir.OpCatchSwitch, ir.OpCatchRet, ir.OpCleanupRet:
		return p.appendExceptionOperands(out, v)
	}
	switch {
	case op.IsTerminator():
		return p.appendTerminatorOperands(out, v)
	case op.IsBinary() || op == ir.OpICmp || op == ir.OpFCmp:
		return p.appendValue(append(p.appendTyped(out, args[0]), ", "...), args[1])
	case op.IsCast():
		return appendType(append(p.appendTyped(out, args[0]), " to "...), f.Type(v))
	}
	return p.appendTypedList(out, args)
}

func (p *Printer) appendIndices(out []byte, indices []ir.Value) []byte {
	for _, index := range indices {
		out = append(append(out, ", "...), p.f.Literal(index)...)
	}
	return out
}

// appendMask spells out the lanes of a splat, as LLVM does in this one place.
func (p *Printer) appendMask(out []byte, mask ir.Value) []byte {
	const longest = 1024
	typ := p.f.Type(mask)
	if p.f.Op(mask) != ir.OpSplat || typ.Scalable || typ.Len > longest {
		return p.appendTyped(out, mask)
	}
	out = append(appendType(out, typ), " <"...)
	for range typ.Len {
		out = append(p.appendTyped(out, p.f.Arg(mask, 0)), ", "...)
	}
	return append(out[:len(out)-2], '>')
}

func (p *Printer) appendMemoryOperands(out []byte, v ir.Value) []byte {
	f := p.f
	op, args := f.Op(v), f.Args(v)
	switch op {
	case ir.OpFence:
		return append(out, f.Ordering(v)...)
	case ir.OpAlloca:
		out = appendType(out, f.ElemType(v))
		if len(args) > 0 {
			out = p.appendTyped(append(out, ", "...), args[0])
		}
	case ir.OpLoad:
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
	if op == ir.OpAlloca && f.Type(v).Space != 0 {
		out = append(appendNumber(append(out, ", addrspace("...), f.Type(v).Space), ')')
	}
	return out
}

func (p *Printer) alignOf(v ir.Value) uint64 {
	f := p.f
	if align := f.Align(v); align != 0 || !p.fillAlign {
		return align
	}
	return f.DefaultAlign(v)
}

func (p *Printer) appendLabels(out []byte, targets []ir.Block) []byte {
	for i, target := range targets {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = p.appendLabel(out, target)
	}
	return out
}

func (p *Printer) appendTerminatorOperands(out []byte, v ir.Value) []byte {
	op, args, targets := p.f.Op(v), p.f.Args(v), p.f.Targets(v)
	switch {
	case op == ir.OpRet && len(args) == 0:
		return append(out, "void"...)
	case len(args) == 0:
		return p.appendLabels(out, targets)
	}
	out = p.appendTyped(out, args[0])
	switch op {
	case ir.OpBr:
		out = p.appendLabels(append(out, ", "...), targets)
	case ir.OpIndirectBr:
		out = append(p.appendLabels(append(out, ", ["...), targets), ']')
	case ir.OpSwitch:
		out = append(p.appendLabel(append(out, ", "...), targets[0]), " ["...)
		for i := 1; i < len(args); i++ {
			out = p.appendLabel(append(p.appendTyped(append(out, "\n    "...), args[i]), ", "...), targets[i])
		}
		out = append(out, "\n  ]"...)
	}
	return out
}

func (p *Printer) appendExceptionOperands(out []byte, v ir.Value) []byte {
	f := p.f
	op, args, targets := f.Op(v), f.Args(v), f.Targets(v)
	switch op {
	case ir.OpLandingPad:
		out = appendType(out, f.Type(v))
		if f.Flags(v)&ir.Cleanup != 0 {
			out = append(out, continuation+"cleanup"...)
		}
		for _, clause := range args {
			keyword := continuation + "catch "
			if f.Type(clause).Kind == ir.ArrayKind {
				keyword = continuation + "filter "
			}
			out = p.appendTyped(append(out, keyword...), clause)
		}
		return out
	case ir.OpCatchPad, ir.OpCleanupPad:
		out = append(p.appendValue(append(out, "within "...), args[0]), " ["...)
		return append(p.appendTypedList(out, args[1:]), ']')
	case ir.OpCatchRet:
		return p.appendLabel(append(p.appendValue(append(out, "from "...), args[0]), " to "...), targets[0])
	}
	handlers := targets
	if f.Flags(v)&ir.HasUnwind != 0 {
		handlers = targets[:len(targets)-1]
	}
	if op == ir.OpCatchSwitch {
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
