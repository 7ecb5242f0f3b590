package relocate

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// What is in this file looks at the code as finally emitted, whichever heuristic shaped it.

// WeightedCost charges for each clone, and for each place in "gc-live" that the
// relocates on an edge name. A base that is there only for a derived pointer is
// spilled and visited all the same, so it costs as much as one with a relocate.
func WeightedCost(f *ir.Func, inserted *statepoint.Inserted, clones *recompute.Clones, costs remat.Costs, frequencies *remat.Frequencies) (total float64) {
	charge := func(cost int, at ir.Value) { total += float64(cost) * frequencies.Of(f.BlockOf(at)) }
	for _, clone := range clones.Made {
		if f.Op(clone.Value) != ir.OpInvalid {
			charge(costs.Of(f, clone.Value), clone.Value)
		}
	}
	var chargedFor []ir.Value // the last token, by place
	eachStatepoint(f, inserted, func(statepoint ir.Value, relocates []ir.Value) {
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

// ForbidDerived refuses the first relocate of a derived pointer, be it inserted or from an earlier run.
func ForbidDerived(f *ir.Func, inserted *statepoint.Inserted) error {
	for v := range f.AllInstrs() {
		if f.Intrinsic(v) != ir.GCRelocate {
			continue
		}
		base, derived := f.Relocated(v)
		if f.Same(base, derived) {
			continue
		}
		token := f.StatepointOf(f.Arg(v, 0))
		advice := "use --remat=offsets, or derive it again after the call"
		if deopt, _ := f.Bundle(token, "deopt"); slices.Contains(deopt, derived) {
			advice = "put its base and an offset in the deopt bundle"
		}
		if !slices.Contains(inserted.Statepoints, token) {
			advice = "this statepoint was in the input, so relocate only the base there"
		} else {
			derived = variableOf(f, inserted, v, derived)
		}
		return f.Errorf(v, "the derived pointer %s is relocated at %s, which --forbid-derived forbids; %s", f.Describe(derived), f.DescribeCall(token), advice)
	}
	return nil
}

// variableOf returns the pointer of the input that a new relocate stands for, or else the fallback.
func variableOf(f *ir.Func, inserted *statepoint.Inserted, relocate, fallback ir.Value) ir.Value {
	for _, d := range inserted.Relocates {
		if d.Value == relocate && f.Op(d.Variable) != ir.OpInvalid {
			return d.Variable
		}
	}
	return fallback
}
