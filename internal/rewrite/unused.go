package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Pruning is a mark and sweep over the finished function, so it serves every
// heuristic alike. A place in "gc-live" is not a use: a relocate that is needed
// marks its pointer and its base there, and the other places are given up.

// A sweeper removes the optional instructions that no other instruction needs, cycles included.
type sweeper struct {
	optional dense.Set[ir.Value] // and not yet known to be needed
	stack    []ir.Value

	inDeopt   dense.Set[ir.Value]
	relocates []ir.Value
	places    []int32
	args      []ir.Value
}

func (s *sweeper) need(values ...ir.Value) {
	for _, v := range values {
		if s.optional.Has(v) {
			s.optional.Remove(v)
			s.stack = append(s.stack, v)
		}
	}
}

// markNeeded leaves in r.sweep.optional what can go. Of an instruction it follows the given operands.
func (r *Rewriter) markNeeded(needOperands func(ir.Value)) {
	f, s := r.f, &r.sweep
	for v := range f.AllInstrs() {
		if !s.optional.Has(v) && f.Op(v) != ir.OpDebugRecord {
			needOperands(v)
		}
	}
	for len(s.stack) > 0 {
		needOperands(dense.Pop(&s.stack))
	}
}

func (r *Rewriter) removeUnneeded() {
	for v := range r.f.AllInstrs() {
		if r.sweep.optional.Has(v) {
			r.discard(v)
		}
	}
	r.replace.Apply(r.f)
}

// pruneUnused removes what the rewrite added in vain, and the chains that clones have replaced.
func (r *Rewriter) pruneUnused() {
	f, s := r.f, &r.sweep
	s.optional.Reset(f.NumValues())
	for v := r.firstAdded; int(v) < f.NumValues(); v++ {
		if op := f.Op(v); op.IsInstruction() && !op.IsTerminator() && !op.IsPad() && op != ir.OpCall {
			s.optional.Add(v)
		}
	}
	for _, candidate := range r.problem.Candidates {
		for v := candidate.Value; v != candidate.Root && v != candidate.Base && f.IsChainStep(v); v = f.Arg(v, 0) {
			s.optional.Add(v)
		}
	}
	r.eachStatepoint(r.offerRelocates)
	r.markNeeded(func(v ir.Value) {
		args := f.Args(v)
		if v >= r.firstAdded {
			switch f.Intrinsic(v) {
			case ir.GCStatepoint:
				live, _ := f.Bundle(v, "gc-live")
				args = args[:len(args)-1-len(live)]
			case ir.GCRelocate:
				s.need(f.Relocated(v))
			}
		}
		s.need(args...)
	})
	stats := &r.result.Stats
	stats.Relocates, stats.DerivedRelocates, stats.LargestLiveSet = 0, 0, 0
	r.eachStatepoint(r.shrinkLiveSet)
	for v := r.firstAdded; int(v) < f.NumValues(); v++ {
		if s.optional.Has(v) && !f.IsChainStep(v) && f.Attachment(v, "is_base_value") != "" {
			stats.BaseMerges--
		}
	}
	r.removeUnneeded()
}

// eachStatepoint visits the new statepoints, each with those of its relocates that are still there.
func (r *Rewriter) eachStatepoint(visit func(statepoint ir.Value, relocates []ir.Value)) {
	f, s, rest := r.f, &r.sweep, r.statepoints.relocates
	for _, statepoint := range r.statepoints.made {
		var pad ir.Value
		if f.Op(statepoint) == ir.OpInvoke {
			pad = r.tokenPad(statepoint)
		}
		for s.relocates = s.relocates[:0]; len(rest) > 0; rest = rest[1:] {
			relocate := rest[0].value
			if f.Op(relocate) == ir.OpInvalid {
				continue
			}
			if token := f.Arg(relocate, 0); token != statepoint && token != pad {
				break
			}
			s.relocates = append(s.relocates, relocate)
		}
		visit(statepoint, s.relocates)
	}
}

// offerRelocates makes relocates optional, except one for each deopt operand: the runtime reads its new value.
func (r *Rewriter) offerRelocates(statepoint ir.Value, relocates []ir.Value) {
	f, s := r.f, &r.sweep
	deopt, _ := f.Bundle(statepoint, "deopt")
	live, _ := f.Bundle(statepoint, "gc-live")
	s.inDeopt.Reset(f.NumValues())
	for _, v := range deopt {
		s.inDeopt.Add(v)
	}
	for _, relocate := range relocates {
		if len(deopt) > 0 && f.Arg(relocate, 0) == statepoint {
			if _, derived := relocatedPlaces(f, relocate); s.inDeopt.Has(live[derived]) {
				continue
			}
		}
		s.optional.Add(relocate)
	}
}

// relocatedPlaces returns the indices in "gc-live" that a relocate names.
func relocatedPlaces(f *ir.Func, relocate ir.Value) (base, derived int64) {
	base, _ = f.IntValue(f.Arg(relocate, 1))
	derived, _ = f.IntValue(f.Arg(relocate, 2))
	return base, derived
}

// shrinkLiveSet keeps the places in "gc-live" that the needed relocates name, and counts those.
func (r *Rewriter) shrinkLiveSet(statepoint ir.Value, relocates []ir.Value) {
	f, s, stats := r.f, &r.sweep, &r.result.Stats
	live, _ := f.Bundle(statepoint, "gc-live")
	relocates = slices.DeleteFunc(relocates, s.optional.Has)
	s.places = dense.Zeroed(s.places, len(live))
	for _, relocate := range relocates {
		base, derived := relocatedPlaces(f, relocate)
		s.places[base], s.places[derived] = 1, 1
		if base != derived {
			stats.DerivedRelocates++
		}
	}
	args := f.Args(statepoint)
	s.args = append(s.args[:0], args[:len(args)-1-len(live)]...)
	kept := 0
	for i, v := range live {
		if s.places[i] != 0 {
			s.args, s.places[i] = append(s.args, v), int32(kept)
			kept++
		}
	}
	stats.Relocates, stats.LargestLiveSet = stats.Relocates+len(relocates), max(stats.LargestLiveSet, kept)
	if kept == len(live) {
		return
	}
	call := *f.Call(statepoint)
	call.Bundles = slices.Clip(call.Bundles[:len(call.Bundles)-1]) // "gc-live" is last
	if kept > 0 {
		call.Bundles = append(call.Bundles, ir.Bundle{Tag: "gc-live", Len: kept})
	}
	s.args = append(s.args, f.Callee(statepoint))
	f.SetArgs(statepoint, s.args...)
	f.SetCall(statepoint, f.StoreCall(&call))
	for _, relocate := range relocates {
		base, derived := relocatedPlaces(f, relocate)
		f.SetArg(relocate, 1, f.Index(int(s.places[base])))
		f.SetArg(relocate, 2, f.Index(int(s.places[derived])))
	}
}
