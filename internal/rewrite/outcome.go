package rewrite

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// What is in this file looks at the code as finally emitted, whichever heuristic shaped it.

// report completes the counts of a function, and shows them to the observer.
func (r *Rewriter) report() {
	stats := &r.result.Stats
	for _, v := range r.clones.made {
		if r.f.Op(v) != ir.OpInvalid {
			stats.Clones++
		}
	}
	if r.options.Observe != nil {
		stats.WeightedCost = r.weightedCost()
		r.options.Observe(r.f.Global, *stats)
	}
}

// weightedCost charges for each clone, and for each place in "gc-live" that the
// relocates on an edge name. A base that is there only for a derived pointer is
// spilled and visited all the same, so it costs as much as one with a relocate.
func (r *Rewriter) weightedCost() (total float64) {
	f, costs, frequencies := r.f, r.options.Costs, r.problem.Frequencies()
	charge := func(cost int, at ir.Value) { total += float64(cost) * frequencies.Of(f.BlockOf(at)) }
	for _, v := range r.clones.made {
		if f.Op(v) != ir.OpInvalid {
			charge(costs.Of(f, v), v)
		}
	}
	var chargedFor []ir.Value // the last token, by place
	r.eachStatepoint(func(statepoint ir.Value, relocates []ir.Value) {
		live, _ := f.Bundle(statepoint, "gc-live")
		chargedFor = dense.Zeroed(chargedFor, len(live))
		for _, relocate := range relocates {
			base, derived := relocatedPlaces(f, relocate)
			for _, place := range [...]int64{base, derived} {
				if token := f.Arg(relocate, 0); chargedFor[place] != token {
					chargedFor[place] = token
					charge(costs.Relocate, relocate)
				}
			}
		}
	})
	return total
}

// forbidDerived refuses the first relocate of a derived pointer, new or from an earlier run.
func (r *Rewriter) forbidDerived() error {
	f := r.f
	for v := range f.AllInstrs() {
		if f.Intrinsic(v) != ir.GCRelocate {
			continue
		}
		base, derived := f.Relocated(v)
		if f.Same(base, derived) {
			continue
		}
		token := f.Arg(v, 0)
		if f.Op(token) == ir.OpLandingPad {
			token = f.Last(f.Preds(f.BlockOf(token))[0])
		}
		advice := "use --remat=offsets, or derive it again after the call"
		deopt, _ := f.Bundle(token, "deopt")
		for _, operand := range deopt {
			if operand == derived {
				advice = "put its base and an offset in the deopt bundle"
			}
		}
		if r.result.Stats.Statepoints == 0 || token < r.firstAdded {
			advice = "this statepoint was in the input, so relocate only the base there"
		} else {
			derived = r.variableOf(v, derived)
		}
		return r.errorAt(v, "the derived pointer %s is relocated at %s, which --forbid-derived forbids; %s", f.Describe(derived), r.describeCall(token), advice)
	}
	return nil
}

// variableOf returns the pointer of the input that a new relocate stands for, or else the fallback.
func (r *Rewriter) variableOf(relocate, fallback ir.Value) ir.Value {
	for _, d := range r.statepoints.relocates {
		if d.value == relocate && r.f.Op(d.variable) != ir.OpInvalid {
			return d.variable
		}
	}
	return fallback
}
