package relocate

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// Pruning is a mark and sweep over the finished function, so it serves every
// heuristic alike. A place in "gc-live" is not a use: a relocate that is needed
// marks its pointer and its base there, and the other places are given up.

type pruner struct {
	f       *ir.Func
	sweep   *deadcode.Sweep
	counts  *statepoint.Counts
	inDeopt dense.Set[ir.Value]
	places  []int32
	args    []ir.Value
}

// Prune removes what was added in vain from firstAdded on, and the chains that clones have
// replaced. It corrects the counts of inserted, and returns how many base merges went.
func Prune(f *ir.Func, inserted *statepoint.Inserted, candidates []remat.Candidate, firstAdded ir.Value) (merges int) {
	r, s := ir.Scratch[pruner](f), deadcode.NewSweep(f)
	r.f, r.sweep, r.counts = f, s, &inserted.Counts
	for v := firstAdded; int(v) < f.NumValues(); v++ {
		if op := f.Op(v); op.IsInstruction() && !op.IsTerminator() && !op.IsPad() && op != ir.OpCall {
			s.Optional.Add(v)
		}
	}
	for _, candidate := range candidates {
		for v := candidate.Value; v != candidate.Root && v != candidate.Base && f.IsChainStep(v); v = f.Arg(v, 0) {
			s.Optional.Add(v)
		}
	}
	eachStatepoint(f, inserted, r.offerRelocates)
	s.Mark(func(v ir.Value) []ir.Value {
		args := f.Args(v)
		if v >= firstAdded {
			switch f.Intrinsic(v) {
			case ir.GCStatepoint:
				live, _ := f.Bundle(v, "gc-live")
				args = args[:len(args)-1-len(live)]
			case ir.GCRelocate:
				s.Need(f.Relocated(v))
			}
		}
		return args
	})
	inserted.Counts = statepoint.Counts{}
	eachStatepoint(f, inserted, r.shrinkLiveSet)
	for v := firstAdded; int(v) < f.NumValues(); v++ {
		if s.Optional.Has(v) && !f.IsChainStep(v) && f.Attachment(v, "is_base_value") != "" {
			merges++
		}
	}
	s.Finish()
	return merges
}

// eachStatepoint visits the new statepoints, each with those of its relocates that are still there.
func eachStatepoint(f *ir.Func, inserted *statepoint.Inserted, visit func(statepoint ir.Value, relocates []ir.Value)) {
	rest := inserted.Relocates
	var own []ir.Value
	for _, statepoint := range inserted.Statepoints {
		var pad ir.Value
		if f.Op(statepoint) == ir.OpInvoke {
			pad = f.TokenPad(statepoint)
		}
		for own = own[:0]; len(rest) > 0; rest = rest[1:] {
			relocate := rest[0].Value
			if f.Op(relocate) == ir.OpInvalid {
				continue
			}
			if token := f.Arg(relocate, 0); token != statepoint && token != pad {
				break
			}
			own = append(own, relocate)
		}
		visit(statepoint, own)
	}
}

// offerRelocates makes relocates optional, except one for each deopt operand: the runtime reads its new value.
func (r *pruner) offerRelocates(statepoint ir.Value, relocates []ir.Value) {
	f, s := r.f, r.sweep
	deopt, _ := f.Bundle(statepoint, "deopt")
	live, _ := f.Bundle(statepoint, "gc-live")
	r.inDeopt.Fill(f.NumValues(), deopt)
	for _, relocate := range relocates {
		if len(deopt) > 0 && f.Arg(relocate, 0) == statepoint {
			if _, derived := relocatedPlaces(f, relocate); r.inDeopt.Has(live[derived]) {
				continue
			}
		}
		s.Optional.Add(relocate)
	}
}

// relocatedPlaces returns the indices in "gc-live" that a relocate names.
func relocatedPlaces(f *ir.Func, relocate ir.Value) (base, derived int64) {
	base, _ = f.IntValue(f.Arg(relocate, 1))
	derived, _ = f.IntValue(f.Arg(relocate, 2))
	return base, derived
}

// shrinkLiveSet keeps the places in "gc-live" that the needed relocates name, and counts those.
func (r *pruner) shrinkLiveSet(statepoint ir.Value, relocates []ir.Value) {
	f, s, stats := r.f, r.sweep, r.counts
	live, _ := f.Bundle(statepoint, "gc-live")
	relocates = slices.DeleteFunc(relocates, s.Optional.Has)
	r.places = dense.Zeroed(r.places, len(live))
	for _, relocate := range relocates {
		base, derived := relocatedPlaces(f, relocate)
		r.places[base], r.places[derived] = 1, 1
		if base != derived {
			stats.Derived++
		}
	}
	args := f.Args(statepoint)
	r.args = append(r.args[:0], args[:len(args)-1-len(live)]...)
	kept := 0
	for i, v := range live {
		if r.places[i] != 0 {
			r.args, r.places[i] = append(r.args, v), int32(kept)
			kept++
		}
	}
	stats.Total, stats.LargestSet = stats.Total+len(relocates), max(stats.LargestSet, kept)
	if kept == len(live) {
		return
	}
	call := *f.Call(statepoint)
	call.Bundles = slices.Clip(call.Bundles[:len(call.Bundles)-1]) // "gc-live" is last
	if kept > 0 {
		call.Bundles = append(call.Bundles, ir.Bundle{Tag: "gc-live", Len: kept})
	}
	r.args = append(r.args, f.Callee(statepoint))
	f.SetArgs(statepoint, r.args...)
	f.SetCall(statepoint, f.StoreCall(&call))
	for _, relocate := range relocates {
		base, derived := relocatedPlaces(f, relocate)
		f.SetArg(relocate, 1, f.Index(int(r.places[base])))
		f.SetArg(relocate, 2, f.Index(int(r.places[derived])))
	}
}
