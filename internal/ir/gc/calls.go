package gc

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// FunctionAt returns the function whose address v is, be it by way of aliases, or nil.
func FunctionAt(f *ir.Func, v ir.Value) *ir.Global {
	const mostAliases = 16 // they may form a cycle
	g := f.GlobalOf(v)
	for n := 0; n < mostAliases && g != nil && g.Kind == ir.Alias; n++ {
		g = g.Aliasee
	}
	if g == nil || g.Kind != ir.Function {
		return nil
	}
	return g
}

// Callback returns the argument that a call of the C library calls before it returns, or 0.
func Callback(f *ir.Func, call ir.Value) ir.Value {
	if callee := f.CalledFunction(call); callee != nil && callee.Name == "qsort" {
		return f.Arg(call, 3)
	}
	return 0
}

// mayCollect reports whether a function is managed and no leaf.
func mayCollect(g *ir.Global) bool { return g.GC != "" && !g.FnAttrs.Has(ir.GCLeaf) }

// isComparison reports whether a function has the type of a callback for qsort.
func isComparison(g *ir.Global) bool {
	typ := g.ValueType
	return typ.Result == ir.I32 && len(typ.Params) == 2 && typ.Params[0].Kind == ir.PointerKind && typ.Params[1].Kind == ir.PointerKind
}

// PromisesJump reports whether a call must become a jump if a return follows it, as a tail call under tailcc must.
func PromisesJump(f *ir.Func, call ir.Value) bool {
	convention := f.Global.CallConv
	if convention != "tailcc" && convention != "swifttailcc" || f.Op(call) != ir.OpCall || f.Flags(call)&ir.Tail == 0 {
		return false
	}
	disabled, isSet := f.Global.FnAttrs.Find(`"disable-tail-calls"`)
	return f.Call(call).CallConv == convention && len(f.Call(call).Bundles) == 0 && (!isSet || disabled.Value() != "true")
}

// NextWithEffect returns the first instruction from v on that would keep a call before it from becoming a jump.
func NextWithEffect(f *ir.Func, v ir.Value) ir.Value {
	for isInert(f, v) {
		v = f.Next(v)
	}
	return v
}

func isInert(f *ir.Func, v ir.Value) bool {
	switch op := f.Op(v); op {
	case ir.OpCall:
		return slices.Contains([]ir.Intrinsic{ir.Lifetime, ir.Assume, ir.DebugValue, ir.DebugDeclare}, f.Intrinsic(v))
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem: // which may trap
		return false
	case ir.OpDebugRecord, ir.OpPhi, ir.OpGEP, ir.OpICmp, ir.OpSelect, ir.OpExtractValue:
		return true
	default:
		return op.IsBinary() || op.IsCast()
	}
}

// ReturnsTwice reports whether a call, be it in a statepoint, is one like setjmp.
func ReturnsTwice(f *ir.Func, call ir.Value) bool {
	callee := f.CalledFunction(call)
	if f.Intrinsic(call) == ir.GCStatepoint {
		callee = CallSiteOf(f, call).Callee
	}
	return f.Call(call).FnAttrs.Has(ir.ReturnsTwice) || callee != nil && (callee.FnAttrs.Has(ir.ReturnsTwice) || callee.Name == "llvm.eh.sjlj.setjmp")
}

// LeavesFunction reports whether an instruction returns, unwinds to the caller, or is a call that is a jump.
func LeavesFunction(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return op == ir.OpRet || op == ir.OpResume || op == ir.OpCleanupRet && len(f.Targets(v)) == 0 || op == ir.OpCall && IsJump(f, v)
}

// IsJump reports whether a call is sure to leave no frame of its caller behind.
func IsJump(f *ir.Func, call ir.Value) bool {
	if !PromisesJump(f, call) {
		return f.Flags(call)&ir.MustTail != 0
	}
	next := NextWithEffect(f, f.Next(call))
	if f.Op(next) != ir.OpRet || len(f.Args(next)) == 0 {
		return f.Op(next) == ir.OpRet
	}
	result := f.Arg(next, 0)
	if f.Op(result) == ir.OpBitCast && f.Type(result) == f.Type(call) {
		result = f.Arg(result, 0)
	}
	return result == call || f.Op(result).IsUndefined()
}
