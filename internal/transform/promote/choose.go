package promote

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// A Policy says what a form of roots makes of the SSA values that promotion gives, and of the slots that it leaves.
type Policy struct {
	// SurvivesResumption says that a value is still good after a second return, as from setjmp.
	SurvivesResumption bool
	// CostsPerSite is how many instructions a value costs for living across all safepoints.
	CostsPerSite int
	// MayReport says that slots which other code can reach will be shown to the collector, so that all they get must be bases.
	MayReport bool
}

// Choose returns the slots whose cells should become SSA values, of those where that can be done:
// the ones that hold a pointer across a collection, and the ones that hide a base.
func Choose(f *gc.Func, memory *slots.Memory, policy Policy) []*slots.Slot {
	all := memory.WithPointers()
	if len(all) == 0 {
		return nil
	}
	budget, isChosen := f.GrowthBudget(), map[*slots.Slot]bool{}
	var chosen, waiting []*slots.Slot
	choose := func(s *slots.Slot) {
		if s.IsPinned || isChosen[s] || len(s.Cells) == 0 || memory.IsReadOnResumption(s) && (!policy.SurvivesResumption || memory.ChangesBetweenReturns(s)) {
			return
		}
		if cost := costOf(f, s, policy); cost <= budget && len(s.Cells) <= gc.MaxFields {
			isChosen[s], chosen, budget = true, append(chosen, s), budget-cost
		}
	}
	for _, s := range all {
		if memory.HoldsAcrossCollection(s) {
			choose(s)
			waiting = append(waiting, s)
		}
	}
	if hiding := memory.HidingBases(); len(hiding) > 0 || slices.ContainsFunc(all, (*slots.Slot).IsLoadedWhole) {
		for _, s := range all {
			if policy.MayReport && hiding[s] == 0 && s.Escapes() {
				waiting = append(waiting, s)
			}
		}
		feedsBase := memory.FeedingBases(waiting)
		// A pointer may pass from slot to slot, so one that hides a base brings the others along.
		hidesBase := slices.ContainsFunc(all, func(s *slots.Slot) bool { return feedsBase[s] && hiding[s] != 0 })
		for _, s := range all {
			if feedsBase[s] && (hidesBase || s.IsLoadedWhole()) {
				choose(s)
			}
		}
	}
	// A cell that was never set must be copied as null, and not as whatever the memory held.
	for i := 0; i < len(chosen); i++ {
		for _, a := range chosen[i].Accesses {
			if a.Kind == slots.CopiesIn && a.Partner != nil {
				choose(a.Partner)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *slots.Slot) bool { return !isChosen[s] })
}

// costOf estimates the instructions that promotion leads to.
func costOf(f *gc.Func, s *slots.Slot, policy Policy) int {
	cost := len(s.Cells)
	for _, a := range s.Accesses {
		touched := len(s.CellsIn(a.Offset, a.End))
		if touched > 0 && a.MovedType() != nil && a.Kind != slots.CopiesOut {
			touched = max(touched, len(f.FieldsOf(a.MovedType())))
		}
		cost += touched
	}
	// One short copy can make each cell of a large slot need a phi at every join.
	const leastLarge = 256
	if len(s.Cells) >= leastLarge {
		cost += len(s.Cells) * (f.NumBlocks() + policy.CostsPerSite) / 2
	}
	return cost
}
