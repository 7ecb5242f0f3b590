package rewrite

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/analysis/hazards"
	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/relocate"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// relocates lists and relocates each live pointer at each safepoint, as LLVM does.
type relocates struct {
	*job
	plan *recompute.Plan
}

func (r *relocates) arrange(f *gc.Func, p *prepared) (statepoint.Roots, error) {
	live, pointerToBase := r.findLiveBases(f, p)
	pointerToBase.DropImmovable(live)
	if err := cmp.Or(p.finder.Assert(), relocate.Check(f.Func, p.Sites, live, pointerToBase)); err != nil {
		return nil, err
	}
	r.note(hazards.OfNarrowVectors(f, p.Sites, live))
	settings := recompute.Settings{Heuristic: r.options.Heuristic, Costs: r.options.Costs, Arch: r.target.Arch()}
	plan, err := recompute.Decide(f.Func, settings, p.Sites, live, pointerToBase)
	if err != nil {
		return nil, err
	}
	r.plan, r.state.Problem, r.state.Plan = plan, &plan.Problem, &plan.Plan
	r.finish(Planned)
	r.state.Live, r.state.clones, err = recompute.Apply(f, plan, pointerToBase, p.end)
	if err != nil {
		return nil, err
	}
	r.finish(Rematerialized)
	if r.options.Observe != nil {
		plan.Problem.Frequencies() // while the branches are as the heuristic saw them
	}
	return relocate.Roots{Live: r.state.Live, Bases: pointerToBase}, nil
}

// findLiveBases returns the pointers that are live across each site, and their bases.
func (j *job) findLiveBases(f *gc.Func, p *prepared) (liveness.Sets, *bases.PointerToBase) {
	s := &j.state
	s.Sites, s.Live = p.Sites, safepoints.Live(f, p.Sites)
	j.finish(LiveSetsFound)
	s.Bases = p.finder.Find(p.Sites, s.Live)
	j.finish(BasesFound)
	// A collector moves a derived pointer by way of its base, so the base must outlive it.
	s.Live = s.Bases.KeepLive(p.Sites, s.Live)
	j.finish(BasesKeptLive)
	return s.Live, s.Bases
}

func (r *relocates) complete(f *gc.Func, p *prepared, inserted *statepoint.Inserted) {
	clones := r.state.clones
	r.state.repair = relocate.Repair(f.Func, inserted, clones, r.options.ClobberNonLive)
	r.Stats.BaseMerges = p.finder.Merges
	if r.options.Prune {
		r.Stats.BaseMerges -= relocate.Prune(f.Func, inserted, r.plan.Problem.Candidates, p.end)
	}
	if r.options.Observe != nil {
		r.Stats.WeightedCost = relocate.WeightedCost(f.Func, inserted, clones, r.options.Costs, r.plan.Problem.Frequencies())
	}
}
