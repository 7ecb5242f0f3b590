package statepoint

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// DropStaleDebugUses poisons the debug uses of pointers that no statepoint
// relocated because nothing else needed them. A debugger then shows "optimized
// out" in place of an address from which the object has moved.
//
// Time is cut into eras at each statepoint and wherever paths from different
// eras meet. A pointer is good in the era in which it was defined.
func DropStaleDebugUses(f *gc.Func, statepoints []ir.Value) {
	walk := ir.Scratch[ir.Frontier](f.Func)
	var collecting []ir.Block
	for _, statepoint := range statepoints {
		collecting = append(collecting, f.BlockOf(statepoint))
	}
	walk.Start(f.Func, collecting)
	walk.IncludeAll(f.Func)
	isMeeting := make([]bool, f.NumBlocks())
	for _, b := range walk.FindJoins(f.Func, collecting) {
		isMeeting[b] = true
	}

	dom, eras := f.Dominators(), int32(0)
	lastEra, born := make([]int32, f.NumBlocks()), make([]int32, f.NumValues())
	for _, b := range f.ReversePostorder() {
		era := lastEra[dom.Parent(b)]
		if isMeeting[b] {
			eras++
			era = eras
		}
		check := func(user ir.Value) {
			for i, v := range f.Args(user) {
				if f.Op(v).IsLocal() && f.IsGCPointer(v) && (born[v] != era || !dom.Dominates(f.DefiningBlock(v), b)) {
					f.SetArg(user, i, f.Poison(f.Type(v)))
				}
			}
		}
		for v := range f.Instrs(b) {
			switch intrinsic := f.Intrinsic(v); {
			case f.Op(v) == ir.OpDebugRecord:
				check(v)
			case intrinsic == ir.DebugValue || intrinsic == ir.DebugDeclare:
				for _, arg := range f.CallArgs(v) {
					if f.Op(arg) == ir.OpMetadataText {
						check(arg)
					}
				}
			case intrinsic == ir.GCStatepoint:
				eras++
				era = eras
			}
			born[v] = era
		}
		lastEra[b] = era
	}
}
