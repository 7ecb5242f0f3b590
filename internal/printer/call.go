package printer

import "github.com/rs4gc/rs4gc/internal/ssa"

func (p *Printer) appendCall(out []byte, v ssa.Value) []byte {
	f := p.f
	call, args := f.Call(v), f.CallArgs(v)
	out = appendWord(appendWord(appendWord(out, call.CallConv), call.ResultAttrs.String()), call.Space)
	stated := call.Signature
	if !stated.Variadic {
		stated = stated.Result
	}
	out = append(p.appendValue(append(appendWord(out, stated.String()), ' '), f.Callee(v)), '(')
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
