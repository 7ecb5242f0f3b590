package explain

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// In the finished function a pointer has a family: itself, its relocates, its
// clones and the phis that join those. A pointer was relocated at a statepoint
// if one of its family is in the "gc-live" bundle. This asks nothing of the heuristic.

// A snapshot is the function just before its statepoints are made.
type snapshot struct {
	// end is above the id of every value that it has.
	end   ir.Value
	uses  []pointerUse
	steps map[diag.Pos]ir.Value // of chains
	// clones has what took the place of operands before any statepoint was made.
	clones []clone
}

type clone struct{ value, original ir.Value }

func takeSnapshot(f *ir.Func, isPointer func(ir.Value) bool) snapshot {
	s := snapshot{end: ir.Value(f.NumValues()), steps: map[diag.Pos]ir.Value{}}
	for v := range f.AllInstrs() {
		if isPointer(v) && f.IsChainStep(v) {
			s.steps[f.Pos(v)] = v
		}
		for i, arg := range f.Args(v) {
			if isPointer(arg) {
				s.uses = append(s.uses, pointerUse{ir.Use{User: v, Index: int32(i)}, arg})
			}
		}
	}
	return s
}

// noteClonesAtUses must run while the safepoints are still calls, since they too are users.
func (w *watcher) noteClonesAtUses() {
	for _, use := range w.planned.uses {
		if now := use.operandNow(w.f); now >= w.planned.end {
			w.planned.clones = append(w.planned.clones, clone{now, use.pointer})
		}
	}
}

func (w *watcher) readOutcome() {
	f := w.f
	var statepoints, heads []ir.Value
	if len(w.sites) > 0 {
		// They were made in the order of their sites.
		for v := w.planned.end; int(v) < f.NumValues(); v++ {
			if f.Intrinsic(v) == ir.GCStatepoint {
				statepoints = append(statepoints, v)
			}
		}
		heads = w.findFamilies(statepoints)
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
		for ; next >= w.planned.end && f.Intrinsic(next) != ir.GCStatepoint; next = f.Next(next) {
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

// findFamilies returns, for each value, the pointer of the snapshot that it stands for, or 0.
func (w *watcher) findFamilies(statepoints []ir.Value) []ir.Value {
	f, end := w.f, w.planned.end
	heads := make([]ir.Value, f.NumValues())
	var kin dense.Groups[ir.Value, ir.Value]
	var stack []ir.Value
	relate := func(a, b ir.Value) {
		if f.Op(b).IsLocal() {
			kin.Add(a, b)
			kin.Add(b, a)
		}
	}
	adopt := func(v, head ir.Value) {
		if heads[v] == 0 && head != 0 && w.isPointer(v) {
			heads[v], stack = head, append(stack, v)
		}
	}
	spread := func() {
		for len(stack) > 0 {
			v := dense.Pop(&stack)
			for _, other := range kin.Of(v) {
				adopt(other, heads[v])
			}
		}
	}
	siteOf := map[ir.Value]ir.Value{}
	for i, statepoint := range statepoints {
		siteOf[statepoint] = w.sites[i]
	}
	for v := range ir.Value(f.NumValues()) {
		switch {
		case v < end || w.isTwin(v):
			adopt(v, v)
		case f.Intrinsic(v) == ir.GCResult:
			adopt(v, siteOf[f.Arg(v, 0)])
		case f.Intrinsic(v) == ir.GCRelocate:
			_, derived := f.Relocated(v)
			relate(v, derived)
		case f.Op(v) == ir.OpPhi:
			for _, input := range f.Args(v) {
				relate(v, input)
			}
		}
	}
	kin.Finish(f.NumValues())
	for _, c := range w.planned.clones {
		adopt(c.value, c.original)
	}
	spread()
	for _, use := range w.planned.uses {
		adopt(use.operandNow(f), use.pointer)
	}
	spread()
	// What is left are clones that feed only other clones or statepoints, or nothing.
	for v := end; int(v) < f.NumValues(); v++ {
		if f.Op(v).IsInstruction() && f.IsChainStep(v) {
			adopt(v, w.planned.steps[f.Pos(v)])
		}
	}
	spread()
	return heads
}
