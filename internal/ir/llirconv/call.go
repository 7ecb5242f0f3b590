package llirconv

import (
	"fmt"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A callSite is what llir's call, invoke and callbr have in common.
type callSite struct {
	callee      value.Value
	args        []value.Value
	convention  enum.CallingConv
	resultAttrs []llir.ReturnAttribute
	fnAttrs     []llir.FuncAttribute
	bundles     []*llir.OperandBundle
}

func (c *converter) call(inst instruction) ir.Value {
	switch inst := inst.(type) {
	case *llir.InstCall:
		v := c.defineCall(ir.OpCall, callSite{inst.Callee, inst.Args, inst.CallingConv, inst.ReturnAttrs, inst.FuncAttrs, inst.OperandBundles})
		return c.flagged(v, flagsNamed(inst.Tail)|flagsNamed(inst.FastMathFlags...))
	case *llir.TermInvoke:
		c.addTargets(inst.NormalRetTarget, inst.ExceptionRetTarget)
		return c.defineCall(ir.OpInvoke, callSite{inst.Invokee, inst.Args, inst.CallingConv, inst.ReturnAttrs, inst.FuncAttrs, inst.OperandBundles})
	case *llir.TermCallBr:
		c.addTargets(inst.NormalRetTarget)
		c.addTargets(inst.OtherRetTargets...)
		return c.defineCall(ir.OpCallBr, callSite{inst.Callee, inst.Args, inst.CallingConv, inst.ReturnAttrs, inst.FuncAttrs, inst.OperandBundles})
	}
	return 0
}

func (c *converter) defineCall(op ir.Op, site callSite) ir.Value {
	callee, args := c.operand(site.callee), c.operands(site.args...)
	call := ir.Call{Signature: c.signature(pointedFunction(site.callee), args)}
	call.CallConv = conventionName(site.convention)
	call.ResultAttrs = c.snippets.ValueAttrs(joined(site.resultAttrs))
	call.FnAttrs = c.snippets.CallAttrs(joined(site.fnAttrs))
	g := c.f.GlobalOf(callee)
	for i, arg := range site.args {
		var attrs *ir.Attrs
		if arg, ok := arg.(*llir.Arg); ok {
			attrs = c.snippets.ValueAttrs(joined(arg.Attrs))
		}
		if i == ir.StatepointTarget && g != nil && g.Intrinsic == ir.GCStatepoint && pointedFunction(arg) != nil {
			// Once the pointer is opaque, only this attribute tells the type of the target.
			attrs = c.m.Attrs.Union(c.snippets.ValueAttrs(llir.ElementType{Typ: pointedFunction(arg)}.String()), attrs)
		}
		call.ParamAttrs = append(call.ParamAttrs, attrs)
	}
	for _, bundle := range site.bundles {
		args = append(args, c.operands(bundle.Inputs...)...)
		call.Bundles = append(call.Bundles, ir.Bundle{Tag: bundle.Tag, Len: len(bundle.Inputs)})
	}
	v := c.define(op, call.Signature.Result, append(args, callee)...)
	c.f.SetCall(v, c.f.StoreCall(&call))
	return v
}

// pointedFunction returns the function type that v points to, or nil.
func pointedFunction(v value.Value) (function *types.FuncType) {
	if pointer, ok := v.Type().(*types.PointerType); ok {
		function, _ = pointer.ElemType.(*types.FuncType)
	}
	return function
}

func (c *converter) signature(callee *types.FuncType, args []ir.Value) *ir.Type {
	if callee.Variadic {
		return c.typ(callee)
	}
	params := make([]*ir.Type, len(args))
	for i, arg := range args {
		params[i] = c.f.Type(arg)
	}
	return c.m.Types.Function(c.typ(callee.RetType), false, params...)
}

func conventionName(convention enum.CallingConv) string {
	switch name := convention.String(); {
	case convention == enum.CallingConvNone || convention == enum.CallingConvC:
		return ""
	case strings.HasPrefix(name, "CallingConv("):
		return fmt.Sprintf("cc %d", convention)
	default:
		return name
	}
}

func joined[Attr fmt.Stringer](attrs []Attr) string {
	var text strings.Builder
	for _, attr := range attrs {
		text.WriteString(attr.String() + " ")
	}
	return text.String()
}
