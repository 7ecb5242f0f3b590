package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// frames keeps bases in slots of the frame, and derived pointers as offsets from them.
type frames struct {
	*job
	frame *frame.Frame
	// names has the name of each site, which its result takes over.
	names []string
}

func (r *frames) arrange(f *gc.Func, p *prepared) (statepoint.Roots, error) {
	crossing, operands := frame.Crossing(f, p.Sites, p.resumptions)
	pointerToBase := r.findBases(f, p, slices.Concat(crossing, operands))
	if err := p.finder.Assert(); err != nil {
		return nil, err
	}
	derived := slices.DeleteFunc(crossing, func(v ir.Value) bool { return !pointerToBase.IsDerived(v) })
	collections := frame.Collections(p.Sites, p.resumptions)
	r.state.kept = frame.DeferOffsets(f, collections, derived, pointerToBase)
	clones, err := recompute.ByOffsets(f, collections, derived, pointerToBase, p.end)
	if err != nil {
		return nil, err
	}
	r.state.clones, r.Stats.BaseMerges = clones, p.finder.Merges
	if r.options.Prune {
		r.Stats.BaseMerges -= frame.Prune(f, p.Sites, pointerToBase, p.end)
	}
	r.finish(Rematerialized)
	r.frame, err = frame.Lower(f, frame.Request{
		Sites: p.Sites, Resumptions: p.resumptions, Bases: pointerToBase, Objects: p.objects,
		HoldsArguments: !r.options.Prune, Records: r.options.Explains,
	})
	if err != nil {
		return nil, err
	}
	r.state.frame, r.names = r.frame, make([]string, len(p.Sites))
	for i, site := range p.Sites {
		r.names[i] = f.Name(site)
	}
	if r.options.Observe != nil {
		r.Stats.WeightedCost = r.frame.WeightedCost(clones.Made, r.options.Costs)
	}
	return r.frame, nil
}

// findBases builds live sets only to show them, since they grow as pointers times calls.
func (r *frames) findBases(f *gc.Func, p *prepared, pointers []ir.Value) *bases.PointerToBase {
	s := &r.state
	s.Sites = p.Sites
	if r.options.Explains {
		s.Live = safepoints.Live(f, p.Sites)
	}
	r.finish(LiveSetsFound)
	s.Bases = p.finder.FindOf(pointers)
	r.finish(BasesFound)
	if r.options.Explains {
		s.Live = s.Bases.KeepLive(p.Sites, s.Live)
		s.Problem, s.Plan = &remat.Problem{}, &remat.Plan{Method: remat.ByOffsets}
	}
	r.finish(BasesKeptLive)
	r.finish(Planned)
	return s.Bases
}

func (r *frames) complete(f *gc.Func, _ *prepared, inserted *statepoint.Inserted) {
	for i, result := range inserted.Results {
		if result != 0 && r.names[i] != "" {
			f.SetName(result, r.names[i])
		}
	}
	r.Stats.FrameStores, r.Stats.FrameLoads = len(r.frame.Stores), len(r.frame.Loads)
	r.Stats.FrameSlots, r.Stats.StackObjects = r.frame.Words(), len(r.frame.Objects)
	r.Stats.LargestLiveSet = r.frame.LargestLiveSet()
}
