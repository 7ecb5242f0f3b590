package gc

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
)

// A LeafReason says why a call needs no statepoint.
type LeafReason uint8

// The reasons.
const (
	NotLeaf LeafReason = iota
	Marked
	Intrinsic
	Library
	InlineAsm
	MustTail
	AlreadyStatepoint
	NoDeoptBundle
	NativeCopy
)

func (r LeafReason) String() string {
	return [...]string{
		NotLeaf:           "it may collect",
		Marked:            `it is marked "gc-leaf-function"`,
		Intrinsic:         "it is an intrinsic",
		Library:           "it is a C library function",
		InlineAsm:         "it is inline assembly",
		MustTail:          "it is a musttail or other guaranteed tail call, which leaves no frame to describe",
		AlreadyStatepoint: "it is a statepoint already",
		NoDeoptBundle:     "it has no deopt bundle, and statepoints without one are turned off",
		NativeCopy:        "it copies to or from native memory, which has no object base",
	}[r]
}

// Leaves tells the calls of one module that cannot collect. It is safe for concurrent use.
// The zero Leaves knows no C library.
type Leaves struct {
	library              map[*ir.Global]bool
	hasManagedComparison bool
}

// NewLeaves finds the C library functions of m, less those named in disabledBuiltins.
func NewLeaves(m *ir.Module, disabledBuiltins []string) *Leaves {
	leaves := &Leaves{library: map[*ir.Global]bool{}}
	target, sizeBits := facts.ParseTarget(m.Triple), int(m.OptLayout.IndexBits(0))
	var params []facts.Param
	for _, item := range m.Items {
		g := item.Global
		if g != nil && g.Kind == ir.Function && mayCollect(g) && isComparison(g) {
			leaves.hasManagedComparison = true
		}
		// A managed function may collect, whatever it is called.
		if g == nil || g.Kind != ir.Function || g.Intrinsic != ir.NotIntrinsic || g.GC != "" || slices.Contains(disabledBuiltins, g.Name) {
			continue
		}
		params = params[:0]
		for _, param := range g.ValueType.Params {
			params = append(params, paramOf(param))
		}
		signature := facts.Signature{Result: paramOf(g.ValueType.Result), Params: params, Variadic: g.ValueType.Variadic}
		if facts.IsLibraryFunction(g.Name, signature, target, sizeBits) {
			leaves.library[g] = true
		}
	}
	return leaves
}

func paramOf(t *ir.Type) facts.Param {
	switch {
	case t == ir.Void:
		return facts.Param{Kind: facts.Void}
	case t.Kind == ir.IntKind:
		return facts.Param{Kind: facts.Int, Bits: int(t.Bits)}
	case t.Kind == ir.PointerKind:
		return facts.Param{Kind: facts.Pointer}
	case t == ir.Float:
		return facts.Param{Kind: facts.Float}
	case t == ir.Double:
		return facts.Param{Kind: facts.Double}
	case t.Kind == ir.FloatKind:
		return facts.Param{Kind: facts.LongDouble}
	}
	return facts.Param{Kind: facts.Other}
}

// Reason classifies a call, invoke or callbr. It never gives NoDeoptBundle or
// NativeCopy, which depend on the rewrite's options and the collector.
func (l *Leaves) Reason(f *ir.Func, call ir.Value) LeafReason {
	callee := f.CalledFunction(call)
	if callee != nil {
		switch callee.Intrinsic {
		case ir.NotIntrinsic, ir.Deoptimize, ir.AtomicMemcpy, ir.AtomicMemmove:
		case ir.GCStatepoint:
			return AlreadyStatepoint
		default:
			return Intrinsic
		}
	}
	switch {
	case f.CallHas(call, ir.GCLeaf):
		return Marked
	case f.Op(f.Callee(call)) == ir.OpAsm:
		return InlineAsm
	case l.library[callee] && isBuiltinCall(f, call, callee) && !l.mayCallBack(f, call):
		return Library
	case IsJump(f, call):
		return MustTail
	}
	return NotLeaf
}

// mayCallBack reports whether a call of the C library may run a managed function of the module.
func (l *Leaves) mayCallBack(f *ir.Func, call ir.Value) bool {
	callback := Callback(f, call)
	if callback == 0 {
		return false
	}
	if g := FunctionAt(f, callback); g != nil {
		return mayCollect(g)
	}
	return l.hasManagedComparison
}

func isBuiltinCall(f *ir.Func, call ir.Value, callee *ir.Global) bool {
	if f.Call(call).Signature != callee.ValueType || f.CallHas(call, ir.NoBuiltin) && !f.CallHas(call, ir.Builtin) {
		return false
	}
	caller := f.Global.FnAttrs
	if !caller.Has(ir.NoBuiltinNamed) {
		return true
	}
	_, allOff := caller.Find(`"no-builtins"`)
	_, thisOff := caller.Find(`"no-builtin-` + callee.Name + `"`)
	return !allOff && !thisOff
}
