package statepoint

import (
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// DropStaleDebugUses poisons the debug uses of pointers that no statepoint
// kept up to date because nothing else needed them. A debugger then shows "optimized
// out" in place of an address from which the object has moved.
func DropStaleDebugUses(f *gc.Func, collections []ir.Value) {
	epochs, dom := safepoints.NewEpochs(f.Func, collections), f.Dominators()
	check := func(user, at ir.Value) {
		for i, v := range f.Args(user) {
			if f.Op(v).IsLocal() && f.IsGCPointer(v) && (epochs.Of(v) != epochs.Before(at) || !dom.Dominates(f.DefiningBlock(v), f.BlockOf(at))) {
				f.SetArg(user, i, f.Poison(f.Type(v)))
			}
		}
	}
	for v := range f.AllInstrs() {
		switch intrinsic := f.Intrinsic(v); {
		case f.Op(v) == ir.OpDebugRecord:
			check(v, v)
		case intrinsic == ir.DebugValue || intrinsic == ir.DebugDeclare:
			for _, arg := range f.CallArgs(v) {
				if f.Op(arg) == ir.OpMetadataText {
					check(arg, v)
				}
			}
		}
	}
}
