package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/hazards"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/aggregates"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
	"github.com/rs4gc/rs4gc/internal/transform/normalize"
	"github.com/rs4gc/rs4gc/internal/transform/promote"
)

// prepared is a function in the form that the later phases need: every GC pointer that
// crosses a safepoint is a value of its own, and there is room for what follows an invoke.
type prepared struct {
	*safepoints.Survey
	finder *bases.Finder
	// slotsArePlain says that no stack slot holds a GC pointer.
	slotsArePlain bool
	// end is the first value that is made after preparation.
	end ir.Value
	// objects and resumptions are found only for frame roots.
	objects     []frame.Object
	resumptions []ir.Value
}

func (j *job) prepare(f *gc.Func) (*prepared, error) {
	p := &prepared{Survey: j.surveyLiveCode(f)}
	j.Summary = hazards.Summarize(f.Func, f.Strategy, j.Policy.Leaves)
	j.finish(DeadCodeRemoved)
	if len(p.Sites)+len(p.BaseQueries) == 0 {
		j.inspect(f, p)
		return p, nil
	}
	j.Changed = true
	if p.HasFrameRecords && len(p.Sites) > 0 {
		return nil, f.Errorf(p.Sites[0], "%s was added after the function got frame roots, and which of its slots are live here cannot be known; rewrite each function once", f.DescribeCall(p.Sites[0]))
	}
	j.note(hazards.OfCalls(f, p.Survey, j.target))
	normalize.FoldSingleEntryPhis(f.Func)
	memory := j.callees.Find(f, p.Survey)
	promotable := memory.ToPromote()
	promote.Slots(f, p.Survey, promotable)
	j.Stats.PromotedSlots = len(promotable)
	j.finish(SlotsPromoted)
	split, err := aggregates.Split(f, p.Survey)
	if err != nil {
		return nil, err
	}
	j.Stats.SplitAggregates = split
	j.finish(AggregatesSplit)
	p.slotsArePlain = j.Stats.SplitAggregates == 0 && !slices.ContainsFunc(memory.Slots, func(s *slots.Slot) bool { return len(s.Cells) > 0 })
	j.inspect(f, p)
	if err := j.normalize(f, p); err != nil {
		return nil, err
	}
	j.finish(Normalized)
	p.end = ir.Value(f.NumValues())
	return p, nil
}

// inspect reports what no root can mend. With frame roots, it makes objects of the slots that need it.
func (j *job) inspect(f *gc.Func, p *prepared) {
	var verdict slots.Verdict
	if len(p.Collections())+len(p.BaseQueries) > 0 && !p.HasFrameRecords && !p.slotsArePlain {
		verdict = j.callees.Find(f, p.Survey).Judge()
	}
	ofAddresses, interiors := j.followAddresses(f, p)
	messages := slices.Concat(verdict.Messages, ofAddresses, hazards.OfValues(f, p.Survey))
	if j.warnsOf(diag.InteriorHandover) {
		j.Summary.NoteHandovers(f, j.Policy.Leaves, interiors)
	}
	if j.options.Roots != FrameRoots || len(p.Sites) == 0 {
		j.note(append(messages, hazards.OfReturnsTwice(f, p.Survey)...))
		return
	}
	j.note(messages)
	j.Summary.NoteEntrusted(f.Func, verdict.Entrusted)
	p.objects = frame.Adopt(f, verdict, p.Sites)
	frame.DefinePointers(f)
}

func (j *job) normalize(f *gc.Func, p *prepared) error {
	isLLVMs := j.options.Roots != FrameRoots
	if isLLVMs {
		normalize.SinkBranchConditions(f, p.Survey)
	}
	normalize.SplatGEPPointers(f.Func, p.Survey)
	p.finder = bases.NewFinder(f, p.Survey)
	if err := p.finder.LowerQueries(p.BaseQueries); err != nil {
		return err
	}
	j.Stats.BaseMerges = p.finder.Merges
	if len(p.Sites)+len(p.Statepoints) == 0 {
		deadcode.RemoveAll(f.Func)
	}
	if isLLVMs {
		normalize.IsolateInvokes(f.Func, p.Sites)
		return nil
	}
	if len(p.ReturnsTwice) > 0 {
		p.resumptions = slices.Clone(safepoints.NewTimeline(f.Func, p.Survey).Resumptions)
	}
	frame.Isolate(f, p.Sites, p.resumptions)
	return nil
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
