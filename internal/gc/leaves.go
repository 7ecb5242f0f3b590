package gc

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/facts"
	"github.com/rs4gc/rs4gc/internal/ssa"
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
		MustTail:          "it is a musttail call, which leaves no frame to describe",
		AlreadyStatepoint: "it is a statepoint already",
		NoDeoptBundle:     "it has no deopt bundle, and statepoints without one are turned off",
		NativeCopy:        "it copies to or from native memory, which has no object base",
	}[r]
}

// Leaves tells the calls of one module that cannot collect. It is safe for concurrent use.
type Leaves struct{ library map[*ssa.Global]bool }

// NewLeaves finds the C library functions of m, less those named in disabledBuiltins.
func NewLeaves(m *ssa.Module, disabledBuiltins []string) *Leaves {
	leaves := &Leaves{library: map[*ssa.Global]bool{}}
	target, sizeBits := facts.ParseTarget(m.Triple), int(m.Layout.IndexBits(0))
	if !m.HasLayout && (target.Arch() == facts.X86 || target.Arch() == facts.Wasm) {
		sizeBits = 32
	}
	var params []facts.Param
	for _, item := range m.Items {
		g := item.Global
		// A managed function may collect, whatever it is called.
		if g == nil || g.Kind != ssa.Function || g.Intrinsic != ssa.NotIntrinsic || g.GC != "" || slices.Contains(disabledBuiltins, g.Name) {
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

func paramOf(t *ssa.Type) facts.Param {
	switch {
	case t == ssa.Void:
		return facts.Param{Kind: facts.Void}
	case t.Kind == ssa.IntKind:
		return facts.Param{Kind: facts.Int, Bits: int(t.Bits)}
	case t.Kind == ssa.PointerKind:
		return facts.Param{Kind: facts.Pointer}
	case t == ssa.Float:
		return facts.Param{Kind: facts.Float}
	case t == ssa.Double:
		return facts.Param{Kind: facts.Double}
	case t.Kind == ssa.FloatKind:
		return facts.Param{Kind: facts.LongDouble}
	}
	return facts.Param{Kind: facts.Other}
}

// Reason classifies a call, invoke or callbr. It never gives NoDeoptBundle or
// NativeCopy, which depend on the rewrite's options and the collector.
func (l *Leaves) Reason(f *ssa.Func, call ssa.Value) LeafReason {
	callee := f.CalledFunction(call)
	if callee != nil {
		switch callee.Intrinsic {
		case ssa.NotIntrinsic, ssa.Deoptimize, ssa.AtomicMemcpy, ssa.AtomicMemmove:
		case ssa.GCStatepoint:
			return AlreadyStatepoint
		default:
			return Intrinsic
		}
	}
	switch {
	case f.CallHas(call, ssa.GCLeaf):
		return Marked
	case f.Op(f.Callee(call)) == ssa.OpAsm:
		return InlineAsm
	case l.library[callee] && isBuiltinCall(f, call, callee):
		return Library
	case f.Flags(call)&ssa.MustTail != 0:
		return MustTail
	}
	return NotLeaf
}

func isBuiltinCall(f *ssa.Func, call ssa.Value, callee *ssa.Global) bool {
	if f.Call(call).Signature != callee.ValueType || f.CallHas(call, ssa.NoBuiltin) && !f.CallHas(call, ssa.Builtin) {
		return false
	}
	caller := f.Global.FnAttrs
	if !caller.Has(ssa.NoBuiltinNamed) {
		return true
	}
	_, allOff := caller.Find(`"no-builtins"`)
	_, thisOff := caller.Find(`"no-builtin-` + callee.Name + `"`)
	return !allOff && !thisOff
}
