package relocate

import (
	"cmp"
	"errors"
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

// ForbidDerived refuses the first relocate of each derived pointer, be it inserted or from an earlier run.
func ForbidDerived(f *ir.Func, inserted *statepoint.Inserted) error {
	var isNew, isRefused dense.Set[ir.Value]
	isNew.Fill(f.NumValues(), inserted.Statepoints)
	isRefused.Reset(f.NumValues())
	variables := make([]ir.Value, f.NumValues())
	for _, d := range inserted.Relocates {
		if f.Op(d.Variable) != ir.OpInvalid {
			variables[d.Value] = d.Variable
		}
	}
	var refusals []error
	for v := range f.AllInstrs() {
		if f.Intrinsic(v) != ir.GCRelocate {
			continue
		}
		base, derived := f.Relocated(v)
		pointer := cmp.Or(variables[v], derived)
		if f.Same(base, derived) || isRefused.Has(pointer) {
			continue
		}
		isRefused.Add(pointer)
		token := f.StatepointOf(f.Arg(v, 0))
		advice := "use --remat=offsets, or derive it again after the call"
		if deopt, _ := f.Bundle(token, "deopt"); slices.Contains(deopt, derived) {
			advice = "put its base and an offset in the deopt bundle"
		}
		if !isNew.Has(token) {
			advice = "this statepoint was in the input, so relocate only the base there"
		}
		refusals = append(refusals, f.Errorf(v, "the derived pointer %s is relocated at %s, which --forbid-derived forbids; %s", f.Describe(pointer), f.DescribeCall(token), advice))
	}
	return errors.Join(refusals...)
}
