package reader

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// An implicitIntrinsic is one that a module calls without declaring, as LLVM 19 and later allow.
type implicitIntrinsic struct {
	ref       string
	signature *ir.Type
}

func (p *parser) call(op ir.Op, flags ir.Flags) ir.Value {
	call := &p.body.call
	call.CallConv, call.ResultAttrs, call.Space = p.callConv(), p.attrs(beforeType), ""
	space := p.m.Layout.ProgramSpace
	if p.isWord("addrspace") {
		from := p.mark()
		space = p.addressSpace(0)
		call.Space = p.textSince(from)
		if p.lastAttrs.next == from.start {
			p.lastAttrs.next = p.start // a mistyped "ptr" leaves its address space here
		}
	}
	typeStart := p.start
	stated := p.typ()
	if stated == ir.Label || stated == ir.Metadata {
		p.failAt(typeStart, "a function cannot return '%s'", stated)
	}
	calleeStart := p.start
	callee, undeclared := p.callee(space)
	wrapped := p.arguments(flags)
	call.Signature = p.signature(stated, p.f.GlobalOf(callee), calleeStart)
	if callee == 0 {
		callee = p.f.Address(p.implicit(implicitIntrinsic{undeclared, call.Signature}))
	}
	if g := p.f.GlobalOf(callee); g != nil && g.Intrinsic == ir.GCStatepoint && wrapped != nil {
		// Before LLVM 15 the type of the target said what elementtype says now.
		target := &call.ParamAttrs[ir.StatepointTarget]
		*target = p.m.Attrs.Union(p.m.Attrs.Of(ir.Attr("elementtype("+wrapped.String()+")")), *target)
	}
	for len(call.ParamAttrs) > 0 && call.ParamAttrs[len(call.ParamAttrs)-1] == nil {
		call.ParamAttrs = call.ParamAttrs[:len(call.ParamAttrs)-1]
	}
	call.FnAttrs = p.attrs(afterCall)
	p.bundles()
	if op != ir.OpCall {
		p.expectWord("to")
		p.pushTarget(p.label())
	}
	switch op {
	case ir.OpInvoke:
		p.expectWord("unwind")
		p.pushTarget(p.label())
	case ir.OpCallBr:
		p.labelList()
	}
	p.push(callee)
	v := p.define(op, call.Signature.Result, p.valueStack...)
	p.f.SetCall(v, p.f.StoreCall(call))
	return v
}

// callee reads a call's target, or returns the name of an intrinsic that has no declaration.
func (p *parser) callee(space uint32) (callee ir.Value, undeclared string) {
	if p.tok == tokGlobal {
		ref := p.ref()
		g := p.m.Global(ref)
		if g != nil && g.Type.Space == space {
			p.next()
			return p.f.Address(g), ""
		}
		if g == nil && strings.HasPrefix(strings.TrimPrefix(ref[1:], `"`), "llvm.") {
			p.next()
			return 0, ref
		}
	}
	if p.isWord("asm") {
		return p.inlineAsm(), ""
	}
	return p.value(p.m.Types.Pointer(space)), ""
}

func (p *parser) implicit(key implicitIntrinsic) *ir.Global {
	g := p.body.implicit[key]
	if g == nil {
		if p.body.implicit == nil {
			p.body.implicit = map[implicitIntrinsic]*ir.Global{}
		}
		g = p.m.Undeclared(key.ref, key.signature)
		p.body.implicit[key] = g
	}
	return g
}

// arguments pushes a call's arguments. If the one in the place of a
// statepoint's target is a typed pointer to a function, it returns that function's type.
func (p *parser) arguments(flags ir.Flags) (wrapped *ir.Type) {
	call := &p.body.call
	call.ParamAttrs = call.ParamAttrs[:0]
	p.expect('(')
	p.list(')', func() {
		if p.tok == tokEllipsis { // the printer knows when to state it
			p.next()
			if p.tok != ')' || flags&ir.MustTail == 0 || !p.f.Global.ValueType.Variadic {
				p.failAt(p.prevEnd-len("..."), "'...' can only end the arguments of a musttail call in a variadic function")
			}
			return
		}
		typ := p.valueType()
		if len(call.ParamAttrs) == ir.StatepointTarget && p.pointee != nil && p.pointee.Kind == ir.FunctionKind {
			wrapped = p.pointee
		}
		var attrs *ir.Attrs
		if typ != ir.Metadata {
			attrs = p.attrs(beforeValue)
		}
		call.ParamAttrs = append(call.ParamAttrs, attrs)
		p.push(p.value(typ))
	})
	return wrapped
}

// signature returns the type of the call whose arguments are on the stack,
// given either that type or only its result.
func (p *parser) signature(stated *ir.Type, callee *ir.Global, offset int) *ir.Type {
	types := p.typeStack[:0]
	for _, arg := range p.valueStack {
		types = append(types, p.f.Type(arg))
	}
	p.typeStack = types[:0]
	if stated.Kind != ir.FunctionKind {
		if callee != nil && callee.Kind == ir.Function {
			if own := callee.ValueType; own.Result == stated && !own.Variadic && slices.Equal(own.Params, types) {
				return own
			}
		}
		return p.m.Types.Function(stated, false, types...)
	}
	if len(types) < len(stated.Params) || len(types) > len(stated.Params) && !stated.Variadic {
		p.failAt(offset, "this call has %d arguments, which does not suit its type '%s'", len(types), stated)
	}
	for i, param := range stated.Params {
		if types[i] != param {
			p.failAt(offset, "argument %d of this call has type '%s', but '%s' is expected", i+1, types[i], param)
		}
	}
	return stated
}

func (p *parser) bundles() {
	call := &p.body.call
	call.Bundles = call.Bundles[:0]
	if !p.accept('[') {
		return
	}
	if p.tok == ']' {
		p.expected("an operand bundle")
	}
	p.list(']', func() {
		tag, before := ir.Unquote(p.take(tokString, "the tag of an operand bundle in quotes")), len(p.valueStack)
		p.expect('(')
		p.list(')', func() { p.push(p.typedValue()) })
		call.Bundles = append(call.Bundles, ir.Bundle{Tag: tag, Len: len(p.valueStack) - before})
	})
}
