package printer

import "github.com/rs4gc/rs4gc/internal/ssa"

func (p *Printer) appendCall(out []byte, v ssa.Value) []byte {
	f := p.f
	call, args := f.Call(v), f.CallArgs(v)
	out = p.appendCallHead(out, v)
	for i, arg := range args {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = p.appendValue(append(appendWord(appendType(out, f.Type(arg)), call.Param(i).String()), ' '), arg)
	}
	if f.Flags(v)&ssa.MustTail != 0 && f.Global.ValueType.Variadic {
		out = appendEllipsis(out, len(args))
	}
	if out = append(out, ')'); call.FnAttrs != nil {
		out = p.appendGroup(out, call.FnAttrs)
	}
	if len(call.Bundles) > 0 {
		out = p.appendBundles(out, call.Bundles, f.Args(v)[len(args):])
	}
	switch targets := f.Targets(v); f.Op(v) {
	case ssa.OpInvoke:
		out = p.appendLabel(append(out, continuation+"to "...), targets[0])
		out = p.appendLabel(append(out, " unwind "...), targets[1])
	case ssa.OpCallBr:
		out = p.appendLabel(append(out, continuation+"to "...), targets[0])
		out = append(p.appendLabels(append(out, " ["...), targets[1:]), ']')
	}
	return out
}

// appendCallHead appends what stands between the opcode and the first argument.
func (p *Printer) appendCallHead(out []byte, v ssa.Value) []byte {
	call := p.f.Call(v)
	out = appendWord(appendWord(appendWord(out, call.CallConv), call.ResultAttrs.String()), call.Space)
	stated := call.Signature
	if !stated.Variadic {
		stated = stated.Result
	}
	return append(p.appendValue(append(appendWord(out, stated.String()), ' '), p.f.Callee(v)), '(')
}

func appendEllipsis(out []byte, preceding int) []byte {
	if preceding > 0 {
		out = append(out, ", "...)
	}
	return append(out, "..."...)
}

func (p *Printer) appendBundles(out []byte, bundles []ssa.Bundle, operands []ssa.Value) []byte {
	out = append(out, " [ "...)
	for i, bundle := range bundles {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = append(ssa.AppendQuoted(out, bundle.Tag), '(')
		out = append(p.appendTypedList(out, operands[:bundle.Len]), ')')
		operands = operands[bundle.Len:]
	}
	return append(out, " ]"...)
}

// appendRelocateComment names the base and the derived pointer that a gc.relocate's indices stand for.
func (p *Printer) appendRelocateComment(out []byte, v ssa.Value) []byte {
	if p.f.Intrinsic(v) != ssa.GCRelocate {
		return out
	}
	base, derived := p.f.Relocated(v)
	if base == 0 {
		return out
	}
	out = append(p.appendValue(append(out, " ; ("...), base), ", "...)
	return append(p.appendValue(out, derived), ')')
}

// Relocates are most of the output, and come in runs that differ only in their operands.
type relocateMemo struct {
	call   *ssa.Call
	callee ssa.Value
	head   []byte
}

func (p *Printer) isPlainRelocate(v ssa.Value) bool {
	f, memo := p.f, &p.relocate
	call := f.Call(v)
	if call == memo.call && f.Callee(v) == memo.callee {
		return true
	}
	if f.Op(v) != ssa.OpCall || call.FnAttrs != nil || len(call.ParamAttrs)+len(call.Bundles) > 0 || len(f.Args(v)) != 4 ||
		f.Type(f.Arg(v, 0)) != ssa.Token || f.Type(f.Arg(v, 1)) != ssa.I32 || f.Type(f.Arg(v, 2)) != ssa.I32 {
		return false
	}
	memo.call, memo.callee = call, f.Callee(v)
	memo.head = append(p.appendCallHead(append(memo.head[:0], " call"...), v), "token "...)
	return true
}

func (p *Printer) appendPlainRelocate(out []byte, v ssa.Value) []byte {
	args := p.f.Args(v)
	out = append(p.appendValue(append(out, p.relocate.head...), args[0]), ", i32 "...)
	out = append(p.appendValue(append(p.appendValue(out, args[1]), ", i32 "...), args[2]), ')')
	return p.appendRelocateComment(p.appendAttachments(out, v), v)
}
