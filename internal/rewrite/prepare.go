package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/contract"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/aggregates"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
	"github.com/rs4gc/rs4gc/internal/transform/normalize"
	"github.com/rs4gc/rs4gc/internal/transform/promote"
	"github.com/rs4gc/rs4gc/internal/transform/readdress"
	"github.com/rs4gc/rs4gc/internal/transform/undefined"
)

// This file has the steps that are the same for every form of roots.

// removeDeadCode surveys what is left.
func (j *job) removeDeadCode(f *gc.Func) *safepoints.Survey {
	defer j.finish(DeadCodeRemoved)
	policy := j.contract.Policy
	found := policy.Survey(f)
	if len(found.Statepoints) > 0 && len(found.Sites)+len(found.BaseQueries) == 0 {
		return found // what has been rewritten before must stay exactly as it is
	}
	j.Changed = deadcode.Remove(f.Func)
	if !j.Changed {
		return found
	}
	found = policy.Survey(f)
	if len(found.Sites)+len(found.Statepoints) > 0 {
		return found
	}
	// A second run would know a function with statepoints to be done, but not one without.
	deadcode.RemoveAll(f.Func)
	return policy.Survey(f)
}

// leave deals with a function that gets no statepoint. It may still break the contract, or hand on a pointer that is not set.
func (j *job) leave(f *gc.Func, found *safepoints.Survey) error {
	memory := j.contract.Slots(f, found)
	var reported map[*slots.Slot]bool
	if len(found.Statepoints) > 0 {
		reported = contract.ReportedSlots(f, found, memory)
	}
	j.keepContract(f, found, memory, reported)
	if !found.HasFrameRecords {
		j.note(contract.OfResumptions(f, found))
	}
	return nil
}

// Unmanaged summarizes a function that has no collector, and defines the pointers that it hands on if it may edit.
func (r *Rewriter) Unmanaged(body *ir.Func, strategy *gc.Strategy, mayEdit bool) Result {
	f := gc.Manage(body, strategy)
	found := r.contract.Policy.Survey(f)
	memory := r.contract.Slots(f, found)
	summary := r.contract.InspectUnmanaged(f, found, memory)
	return Result{Summary: summary, Changed: mayEdit && r.definePointers(f, found, undefined.Unset(f, memory, nil))}
}

// promoteSlots returns the slots that are left.
func (j *job) promoteSlots(f *gc.Func, found *safepoints.Survey, policy promote.Policy) *slots.Memory {
	defer j.finish(SlotsPromoted)
	j.Changed = true
	if found.HasFrameRecords && len(found.Sites) > 0 {
		j.note([]*diag.Diagnostic{f.Errorf(found.Sites[0], "%s was added after the function got frame roots or a linked frame, and which of its slots are live here cannot be known; rewrite each function once", f.DescribeCall(found.Sites[0]))})
	}
	normalize.FoldSingleEntryPhis(f.Func)
	memory := j.contract.Slots(f, found)
	chosen := promote.Choose(f, memory, policy)
	if len(chosen) == 0 {
		return memory
	}
	promote.Slots(f, found, chosen)
	j.Stats.PromotedSlots = len(chosen)
	return j.contract.Slots(f, found)
}

// splitAggregates returns the slots as they are afterwards.
func (j *job) splitAggregates(f *gc.Func, found *safepoints.Survey, memory *slots.Memory) (_ *slots.Memory, err error) {
	j.Stats.SplitAggregates, err = aggregates.Split(f, found)
	if err != nil {
		return nil, err
	}
	j.finish(AggregatesSplit)
	if j.Stats.SplitAggregates > 0 {
		memory = j.contract.Slots(f, found)
	}
	return memory, nil
}

// keepContract mends the breaches that have one meaning, and reports the others.
func (j *job) keepContract(f *gc.Func, found *safepoints.Survey, memory *slots.Memory, reported map[*slots.Slot]bool) {
	inspection := j.contract.Inspect(f, found, memory, reported)
	j.Summary = inspection.Function
	isRewritten := found.IsRewritten()
	var unset []undefined.UnsetSlot
	if !isRewritten {
		unset = undefined.Unset(f, memory, reported)
	}
	unrepaired := inspection.Stale
	if len(found.Sites) > 0 && len(unrepaired) > 0 {
		unrepaired = j.repairAddresses(f, inspection.Flow, unrepaired)
	}
	j.note(inspection.Finish(unrepaired))
	if !isRewritten && j.definePointers(f, found, unset) {
		j.Changed = true
	}
}

func (r *Rewriter) definePointers(f *gc.Func, found *safepoints.Survey, unset []undefined.UnsetSlot) (changed bool) {
	undefined.Slots(f, unset)
	return undefined.Pointers(f, found.MadePointers, r.contract.MayBeCalled) || len(unset) > 0
}

// repairAddresses returns the stale uses that are left.
func (j *job) repairAddresses(f *gc.Func, flow *addresses.Flow, stale []addresses.StaleUse) []addresses.StaleUse {
	wanted := slices.DeleteFunc(slices.Clone(stale), func(use addresses.StaleUse) bool {
		return use.Remedy != addresses.Certain && !j.options.RepairAddresses
	})
	first := ir.Value(f.NumValues())
	j.state.Repairs = readdress.Uses(f, flow, wanted)
	j.state.MadeByRepair, j.Stats.RepairedAddresses = Span{first, ir.Value(f.NumValues())}, len(j.state.Repairs)
	isRepaired := map[addresses.StaleUse]bool{}
	for _, repair := range j.state.Repairs {
		isRepaired[repair.StaleUse] = true
	}
	return slices.DeleteFunc(stale, func(use addresses.StaleUse) bool { return isRepaired[use] })
}

// normalize lowers the queries for bases, and returns the finder that did.
func (j *job) normalize(f *gc.Func, found *safepoints.Survey, roots form) (*bases.Finder, error) {
	normalize.SplatGEPPointers(f.Func, found)
	finder := bases.NewFinder(f, found)
	if err := finder.LowerQueries(found.BaseQueries); err != nil {
		return nil, err
	}
	j.Stats.BaseMerges = finder.Merges
	if len(found.Sites)+len(found.Statepoints) == 0 {
		deadcode.RemoveAll(f.Func)
	}
	roots.isolate(f, found)
	j.finish(Normalized)
	return finder, nil
}
