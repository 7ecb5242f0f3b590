package gc

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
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

// mayBeManaged reports whether a managed function that may collect is among those that v is seen to choose from.
func mayBeManaged(f *ir.Func, v ir.Value) bool {
	const reach = 64
	if v == 0 {
		return false
	}
	for stack, n := []ir.Value{v}, 0; len(stack) > 0 && n < reach; n++ {
		v := dense.Pop(&stack)
		if g := FunctionAt(f, v); g != nil && g.GC != "" && !g.FnAttrs.Has(ir.GCLeaf) {
			return true
		}
		if op := f.ExprOp(v); op.IsCast() || op == ir.OpPhi || op == ir.OpSelect || op == ir.OpFreeze {
			stack = append(stack, f.Args(v)[:min(len(f.Args(v)), reach)]...)
		}
	}
	return false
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

// NextWithCode returns the first instruction from v on for which machine code is made.
func NextWithCode(f *ir.Func, v ir.Value) ir.Value {
	silent := [...]ir.Intrinsic{ir.Lifetime, ir.Assume, ir.DebugValue, ir.DebugDeclare}
	for f.Op(v) == ir.OpDebugRecord || f.Op(v) == ir.OpPhi || f.Op(v) == ir.OpCall && slices.Contains(silent[:], f.Intrinsic(v)) {
		v = f.Next(v)
	}
	return v
}

// IsJump reports whether a call is sure to leave no frame of its caller behind.
func IsJump(f *ir.Func, call ir.Value) bool {
	if !PromisesJump(f, call) {
		return f.Flags(call)&ir.MustTail != 0
	}
	result, next := call, NextWithCode(f, f.Next(call))
	if f.Op(next) == ir.OpBitCast && f.Arg(next, 0) == call && f.Type(next) == f.Type(call) {
		result, next = next, NextWithCode(f, f.Next(next))
	}
	return f.Op(next) == ir.OpRet && (len(f.Args(next)) == 0 || f.Arg(next, 0) == result || f.Op(f.Arg(next, 0)).IsUndefined())
}
