package explain

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// In the finished function a pointer has a family: itself, its relocates, its
// clones and the phis that join those, as the rewrite's record gives them.
// A pointer was relocated at a statepoint
// if one of its family is in the "gc-live" bundle. This asks nothing of the heuristic.

func (w *watcher) readOutcome() {
	f, statepoints, heads := w.f, w.decisions.Statepoints, w.decisions.Originals
	for v := range heads {
		if heads[v] == 0 && w.isPointer(ir.Value(v)) {
			heads[v] = ir.Value(v)
		}
	}
	var listed, cloned dense.Set[ir.Value]
	for i, statepoint := range statepoints {
		listed.Reset(f.NumValues())
		cloned.Reset(f.NumValues())
		bundle, _ := f.Bundle(statepoint, "gc-live")
		for _, v := range bundle {
			listed.Add(heads[v])
		}
		next := f.Next(statepoint)
		if f.Op(statepoint) == ir.OpInvoke {
			next = f.First(f.Targets(statepoint)[0])
		}
		for ; next >= w.plannedEnd && f.Intrinsic(next) != ir.GCStatepoint; next = f.Next(next) {
			cloned.Add(heads[next])
		}
		safepoint := &w.out.Safepoints[i]
		safepoint.ID = statepointID(f, statepoint)
		for j, v := range w.live[i] {
			switch live := &safepoint.Live[j]; {
			case listed.Has(v):
				live.Action = Relocated
			case live.Action == Constant:
			case live.Base != live.Name && (cloned.Has(v) || live.use != nil):
				live.Action, live.isClonedHere = Recomputed, cloned.Has(v)
			default:
				live.Action = Dropped
			}
		}
	}
	if w.options.ForHTML {
		w.drawAfter(statepoints, heads)
	}
}
