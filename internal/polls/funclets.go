package polls

// A call inside a catchpad or cleanuppad must name that pad in a "funclet"
// bundle, or LLVM's back end deletes it along with all that follows.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// findFunclets gives each block of f the pad whose funclet it belongs to, or 0.
func findFunclets(f *ssa.Func, pads *dense.Table[ssa.Block, ssa.Value]) {
	pads.Reset(0)
	if f.Global.Personality == "" {
		return
	}
	for _, b := range f.ReversePostorder() {
		if first := f.FirstNonPhi(b); f.Op(first) == ssa.OpCatchPad || f.Op(first) == ssa.OpCleanupPad {
			pads.Set(b, first)
		}
		pad := pads.Get(b)
		if last := f.Last(b); f.Op(last) == ssa.OpCatchRet {
			catchSwitch := f.Arg(f.Arg(last, 0), 0)
			if pad = f.Arg(catchSwitch, 0); f.Op(pad) == ssa.OpNone {
				pad = 0
			}
		}
		for _, succ := range f.Succs(b) {
			if !f.Op(f.FirstNonPhi(succ)).IsPad() {
				pads.Set(succ, pad)
			}
		}
	}
}

func addFuncletBundle(f *ssa.Func, call, pad ssa.Value) {
	details, args := *f.Call(call), f.Args(call)
	details.Bundles = append(slices.Clip(details.Bundles), ssa.Bundle{Tag: "funclet", Len: 1})
	f.SetArgs(call, slices.Insert(slices.Clip(args), len(args)-1, pad)...)
	f.SetCall(call, f.StoreCall(&details))
}
