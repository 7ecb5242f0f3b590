package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/analysis/wrappable"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
	"github.com/rs4gc/rs4gc/internal/transform/promote"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// frames keeps bases in slots of the frame, and derived pointers as offsets from them. Each statepoint has a record of the live slots.
type frames struct {
	*job
	objects []frame.Object
	// resumptions are the returns_twice calls that a collection may follow.
	resumptions []ir.Value
	isLinked    bool
}

func (r *frames) refusals(f *gc.Func, found *safepoints.Survey) []*diag.Diagnostic {
	return wrappable.OfCalls(f, found, r.target)
}

func (*frames) promotion(*safepoints.Survey) promote.Policy {
	return promote.Policy{SurvivesResumption: true, MayReport: true}
}

// slotsToReport takes a slot that a callee gets even where the callee's body shows no need, since that costs less
// than relying on it. An sret parameter is reported by the frame that owns its memory.
func (*frames) slotsToReport(f *gc.Func, memory *slots.Memory) map[*slots.Slot]bool {
	reported := map[*slots.Slot]bool{}
	for _, s := range memory.WithPointers() {
		if !f.IsGCPointer(s.Memory) && memory.ObstacleOf(s) == slots.NoObstacle {
			reported[s] = s.PassedTo != 0 && s.Passing != slots.SRet || memory.ExposureOf(s).IsExposed()
		}
	}
	return reported
}

func (r *frames) adopt(f *gc.Func, found *safepoints.Survey, memory *slots.Memory, reported map[*slots.Slot]bool) {
	if len(found.Sites) > 0 {
		own := slices.DeleteFunc(slices.Clone(memory.WithPointers()), func(s *slots.Slot) bool { return !reported[s] || s.Passing == slots.SRet })
		r.objects = frame.Adopt(f, own, found.Sites)
	}
}

func (r *frames) isolate(f *gc.Func, found *safepoints.Survey) {
	if len(found.ReturnsTwice) > 0 {
		r.resumptions = slices.Clone(safepoints.NewTimeline(f.Func, found).Resumptions)
	}
	frame.Isolate(f, found.Sites, r.resumptions)
}

func (r *frames) findLive(f *gc.Func, sites []ir.Value) (l live) {
	l.crossing, l.operands = frame.Crossing(f, sites, r.resumptions)
	if r.options.Explains {
		l.sets = safepoints.Live(f, sites)
	}
	return l
}

func (*frames) findBases(finder *bases.Finder, _ []ir.Value, l live) *bases.PointerToBase {
	return finder.FindOf(slices.Concat(l.crossing, l.operands))
}

func (r *frames) rematerialize(f *gc.Func, sites []ir.Value, l live, pointerToBase *bases.PointerToBase, end ir.Value) (_ live, err error) {
	if r.options.Explains {
		r.state.Problem, r.state.Plan = &remat.Problem{}, &remat.Plan{Method: remat.ByOffsets}
	}
	r.finish(Planned)
	if err := pointerToBase.Finder.Assert(); err != nil {
		return l, err
	}
	derived := slices.DeleteFunc(l.crossing, func(v ir.Value) bool { return !pointerToBase.IsDerived(v) })
	collections := frame.Collections(sites, r.resumptions)
	r.state.kept = frame.DeferOffsets(f, collections, derived, pointerToBase)
	r.state.clones, err = recompute.ByOffsets(f, collections, derived, pointerToBase, end)
	r.Stats.BaseMerges = pointerToBase.Finder.Merges
	if err == nil && r.options.Prune {
		r.Stats.BaseMerges -= frame.Prune(f, sites, pointerToBase, end)
	}
	return live{}, err
}

// placeSlots stores and loads the roots. The sites are still plain calls.
func (r *frames) placeSlots(f *gc.Func, found *safepoints.Survey, pointerToBase *bases.PointerToBase) (*frame.Frame, error) {
	placed, err := frame.Lower(f, frame.Request{
		Sites: found.Sites, Resumptions: r.resumptions, Bases: pointerToBase, Objects: r.objects,
		HoldsArguments: !r.options.Prune, Records: r.options.Explains, IsLinked: r.isLinked,
	})
	if err != nil {
		return nil, err
	}
	suspend := slices.IndexFunc(found.Unwrapped, func(call ir.Value) bool { return gc.SuspendsCoroutine(f.Func, call) })
	if suspend >= 0 && placed.Words()+len(placed.Objects) > 0 {
		r.note([]*diag.Diagnostic{f.Warningf(diag.MiscompiledCall, found.Unwrapped[suspend],
			"this coroutine has roots in its frame, which LLVM will move off the stack when it splits the function; run coro-split before the rewrite")})
	}
	followSlots(f, found, placed)
	r.state.frame = placed
	r.Stats.FrameStores, r.Stats.FrameLoads = len(placed.Stores), len(placed.Loads)
	r.Stats.FrameSlots, r.Stats.StackObjects, r.Stats.LargestLiveSet = placed.Words(), len(placed.Objects), placed.LargestLiveSet()
	if r.options.Observe != nil {
		r.Stats.WeightedCost = placed.WeightedCost(r.state.clones.Made, r.options.Costs)
	}
	return placed, nil
}

func (r *frames) lower(f *gc.Func, found *safepoints.Survey, _ live, pointerToBase *bases.PointerToBase, _ ir.Value) error {
	placed, err := r.placeSlots(f, found, pointerToBase)
	if err != nil {
		return err
	}
	names := make([]string, len(found.Sites))
	for i, site := range found.Sites {
		names[i] = f.Name(site)
	}
	return r.insertStatepoints(f, found, placed, func(inserted *statepoint.Inserted) {
		for i, result := range inserted.Results {
			if result != 0 && names[i] != "" {
				f.SetName(result, names[i])
			}
		}
	})
}
