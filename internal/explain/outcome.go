package explain

import (
	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/diag"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// In the finished function a pointer has a family: itself, its relocates, its
// clones and the phis that join those. A pointer was relocated at a statepoint
// if one of its family is in the "gc-live" bundle. This asks nothing of the heuristic.

// A snapshot is the function just before its statepoints are made.
type snapshot struct {
	// end is above the id of every value that it has.
	end   ssa.Value
	uses  []pointerUse
	steps map[diag.Pos]ssa.Value // of chains
	// clones has what took the place of operands before any statepoint was made.
	clones []clone
}

type clone struct{ value, original ssa.Value }

func takeSnapshot(f *ssa.Func, isPointer func(ssa.Value) bool) snapshot {
	s := snapshot{end: ssa.Value(f.NumValues()), steps: map[diag.Pos]ssa.Value{}}
	for v := range f.AllInstrs() {
		if isPointer(v) && f.IsChainStep(v) {
			s.steps[f.Pos(v)] = v
		}
		for i, arg := range f.Args(v) {
			if isPointer(arg) {
				s.uses = append(s.uses, pointerUse{ssa.Use{User: v, Index: int32(i)}, arg})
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
	var statepoints, heads []ssa.Value
	if len(w.sites) > 0 {
		// They were made in the order of their sites.
		for v := w.planned.end; int(v) < f.NumValues(); v++ {
			if f.Intrinsic(v) == ssa.GCStatepoint {
				statepoints = append(statepoints, v)
			}
		}
		heads = w.findFamilies(statepoints)
	}
	var listed, cloned dense.Set[ssa.Value]
	for i, statepoint := range statepoints {
		listed.Reset(f.NumValues())
		cloned.Reset(f.NumValues())
		bundle, _ := f.Bundle(statepoint, "gc-live")
		for _, v := range bundle {
			listed.Add(heads[v])
		}
		next := f.Next(statepoint)
		if f.Op(statepoint) == ssa.OpInvoke {
			next = f.First(f.Targets(statepoint)[0])
		}
		for ; next >= w.planned.end && f.Intrinsic(next) != ssa.GCStatepoint; next = f.Next(next) {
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
func (w *watcher) findFamilies(statepoints []ssa.Value) []ssa.Value {
	f, end := w.f, w.planned.end
	heads := make([]ssa.Value, f.NumValues())
	var kin dense.Groups[ssa.Value, ssa.Value]
	var stack []ssa.Value
	relate := func(a, b ssa.Value) {
		if f.Op(b).IsLocal() {
			kin.Add(a, b)
			kin.Add(b, a)
		}
	}
	adopt := func(v, head ssa.Value) {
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
	siteOf := map[ssa.Value]ssa.Value{}
	for i, statepoint := range statepoints {
		siteOf[statepoint] = w.sites[i]
	}
	for v := range ssa.Value(f.NumValues()) {
		switch {
		case v < end || w.isTwin(v):
			adopt(v, v)
		case f.Intrinsic(v) == ssa.GCResult:
			adopt(v, siteOf[f.Arg(v, 0)])
		case f.Intrinsic(v) == ssa.GCRelocate:
			_, derived := f.Relocated(v)
			relate(v, derived)
		case f.Op(v) == ssa.OpPhi:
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
