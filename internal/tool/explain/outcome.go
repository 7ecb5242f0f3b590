package explain

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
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
	var listed, waiting, cloned dense.Set[ir.Value]
	for i, statepoint := range statepoints {
		listed.Reset(f.NumValues())
		waiting.Reset(f.NumValues())
		cloned.Reset(f.NumValues())
		bundle, _ := f.Bundle(statepoint, "gc-live")
		for _, v := range bundle {
			listed.Add(heads[v])
		}
		if w.decisions.InFrame != nil {
			for _, v := range w.decisions.InFrame[i] {
				waiting.Add(v)
			}
		}
		next := f.Next(statepoint)
		if f.Op(statepoint) == ir.OpInvoke {
			next = f.First(f.Targets(statepoint)[0])
		}
		for ; next >= w.plannedEnd && f.Intrinsic(next) != ir.GCStatepoint; next = f.Next(next) {
			cloned.Add(heads[next])
		}
		safepoint := &w.out.Safepoints[i]
		safepoint.ID, safepoint.IsLinked = statepointID(f, statepoint), gc.IsLinkedCall(f, statepoint)
		for j, v := range w.live[i] {
			switch live := &safepoint.Live[j]; {
			case waiting.Has(v):
				live.Action = InFrame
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
	for _, object := range w.decisions.Objects {
		if name := w.name(object.Memory); w.options.Value == "" || isCalled(name, w.options.Value) {
			w.out.StackObjects = append(w.out.StackObjects, StackObject{name, w.line(object.Memory), len(object.Words)})
		}
	}
	if w.options.ForHTML {
		w.drawAfter(statepoints, heads)
	}
}
