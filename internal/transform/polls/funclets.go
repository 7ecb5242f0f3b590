package polls

// A call inside a catchpad or cleanuppad must name that pad in a "funclet"
// bundle, or LLVM's back end deletes it along with all that follows.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// findFunclets gives each block of f the pad whose funclet it belongs to, or 0.
func findFunclets(f *ir.Func, pads *dense.Table[ir.Block, ir.Value]) {
	pads.Reset(0)
	if f.Global.Personality == "" {
		return
	}
	for _, b := range f.ReversePostorder() {
		if first := f.FirstNonPhi(b); f.Op(first) == ir.OpCatchPad || f.Op(first) == ir.OpCleanupPad {
			pads.Set(b, first)
		}
		pad := pads.Get(b)
		if last := f.Last(b); f.Op(last) == ir.OpCatchRet {
			catchSwitch := f.Arg(f.Arg(last, 0), 0)
			pad = f.Arg(catchSwitch, 0)
			if f.Op(pad) == ir.OpNone {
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

func addFuncletBundle(f *ir.Func, call, pad ir.Value) {
	details, args := *f.Call(call), f.Args(call)
	details.Bundles = append(slices.Clip(details.Bundles), ir.Bundle{Tag: "funclet", Len: 1})
	f.SetArgs(call, slices.Insert(slices.Clip(args), len(args)-1, pad)...)
	f.SetCall(call, f.StoreCall(&details))
}
