package printer

import "github.com/rs4gc/rs4gc/internal/ir"

func (p *Printer) appendCall(out []byte, v ir.Value) []byte {
	f := p.f
	call, args := f.Call(v), f.CallArgs(v)
	out = p.appendCallHead(out, v)
	for i, arg := range args {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = p.appendValue(append(appendWord(appendType(out, f.Type(arg)), call.Param(i).String()), ' '), arg)
	}
	if f.Flags(v)&ir.MustTail != 0 && f.Global.ValueType.Variadic {
		out = appendEllipsis(out, len(args))
	}
	out = append(out, ')')
	if call.FnAttrs != nil {
		out = p.appendGroup(out, call.FnAttrs)
	}
	if len(call.Bundles) > 0 {
		out = p.appendBundles(out, call.Bundles, f.Args(v)[len(args):])
	}
	switch targets := f.Targets(v); f.Op(v) {
	case ir.OpInvoke:
		out = p.appendLabel(append(out, continuation+"to "...), targets[0])
		out = p.appendLabel(append(out, " unwind "...), targets[1])
	case ir.OpCallBr:
		out = p.appendLabel(append(out, continuation+"to "...), targets[0])
		out = append(p.appendLabels(append(out, " ["...), targets[1:]), ']')
	}
	return out
}

// appendCallHead appends what stands between the opcode and the first argument.
func (p *Printer) appendCallHead(out []byte, v ir.Value) []byte {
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

func (p *Printer) appendBundles(out []byte, bundles []ir.Bundle, operands []ir.Value) []byte {
	out = append(out, " [ "...)
	for i, bundle := range bundles {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = append(ir.AppendQuoted(out, bundle.Tag), '(')
		out = append(p.appendTypedList(out, operands[:bundle.Len]), ')')
		operands = operands[bundle.Len:]
	}
	return append(out, " ]"...)
}

// appendRelocateComment names the base and the derived pointer that a gc.relocate's indices stand for.
func (p *Printer) appendRelocateComment(out []byte, v ir.Value) []byte {
	if p.f.Intrinsic(v) != ir.GCRelocate {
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
	call   *ir.Call
	callee ir.Value
	head   []byte
}

func (p *Printer) isPlainRelocate(v ir.Value) bool {
	f, memo := p.f, &p.relocate
	call := f.Call(v)
	if call == memo.call && f.Callee(v) == memo.callee {
		return true
	}
	if f.Op(v) != ir.OpCall || call.FnAttrs != nil || len(call.ParamAttrs)+len(call.Bundles) > 0 || len(f.Args(v)) != 4 ||
		f.Type(f.Arg(v, 0)) != ir.Token || f.Type(f.Arg(v, 1)) != ir.I32 || f.Type(f.Arg(v, 2)) != ir.I32 {
		return false
	}
	memo.call, memo.callee = call, f.Callee(v)
	memo.head = append(p.appendCallHead(append(memo.head[:0], " call"...), v), "token "...)
	return true
}

func (p *Printer) appendPlainRelocate(out []byte, v ir.Value) []byte {
	args := p.f.Args(v)
	out = append(p.appendValue(append(out, p.relocate.head...), args[0]), ", i32 "...)
	out = append(p.appendValue(append(p.appendValue(out, args[1]), ", i32 "...), args[2]), ')')
	return p.appendRelocateComment(p.appendAttachments(out, v), v)
}
