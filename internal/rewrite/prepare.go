package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/hazards"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/aggregates"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
	"github.com/rs4gc/rs4gc/internal/transform/normalize"
	"github.com/rs4gc/rs4gc/internal/transform/promote"
)

// prepare puts the function in the form that the later phases need: every GC pointer that
// crosses a safepoint is a value of its own, and every invoke has successors of its own.
func (j *job) prepare(f *gc.Func) (*safepoints.Survey, *bases.Finder, error) {
	found := j.surveyLiveCode(f)
	j.finish(DeadCodeRemoved)
	if len(found.Sites)+len(found.BaseQueries) == 0 {
		return found, nil, j.note(slices.Concat(j.judgeSlots(f, found).Messages, hazards.OfValues(f, found)))
	}
	j.Changed = true
	if err := j.note(hazards.OfCalls(f, found, j.target)); err != nil {
		return nil, nil, err
	}
	normalize.FoldSingleEntryPhis(f.Func)
	promotable := j.callees.Find(f, found).ToPromote()
	promote.Slots(f, found, promotable)
	j.Stats.PromotedSlots = len(promotable)
	j.finish(SlotsPromoted)
	split, err := aggregates.Split(f, found, nil)
	if err != nil {
		return nil, nil, err
	}
	j.Stats.SplitAggregates = split
	j.finish(AggregatesSplit)
	verdict := j.judgeSlots(f, found)
	if err := j.note(slices.Concat(verdict.Messages, hazards.OfValues(f, found))); err != nil {
		return nil, nil, err
	}
	normalize.SinkBranchConditions(f, found)
	normalize.SplatGEPPointers(f.Func, found)
	finder := bases.NewFinder(f, found)
	if err := finder.LowerQueries(found.BaseQueries); err != nil {
		return nil, nil, err
	}
	j.Stats.BaseMerges = finder.Merges
	if len(found.Sites)+len(found.Statepoints) == 0 {
		deadcode.RemoveAll(f.Func)
	}
	normalize.IsolateInvokes(f.Func, found.Sites)
	j.finish(Normalized)
	return found, finder, nil
}

// judgeSlots looks at the slots that stay in memory.
func (j *job) judgeSlots(f *gc.Func, found *safepoints.Survey) slots.Verdict {
	if len(found.Collections())+len(found.BaseQueries) == 0 {
		return slots.Verdict{}
	}
	return j.callees.Find(f, found).Judge()
}

// surveyLiveCode removes dead code, and surveys what is left.
func (j *job) surveyLiveCode(f *gc.Func) *safepoints.Survey {
	found := j.Policy.Survey(f)
	if len(found.Statepoints) > 0 && len(found.Sites)+len(found.BaseQueries) == 0 {
		return found // what has been rewritten before must stay exactly as it is
	}
	j.Changed = deadcode.Remove(f.Func)
	if !j.Changed {
		return found
	}
	found = j.Policy.Survey(f)
	if len(found.Sites)+len(found.Statepoints) > 0 {
		return found
	}
	// A second run would know a function with statepoints to be done, but not one without.
	deadcode.RemoveAll(f.Func)
	return j.Policy.Survey(f)
}
