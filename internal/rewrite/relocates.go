package rewrite

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/analysis/contract"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/analysis/wrappable"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/normalize"
	"github.com/rs4gc/rs4gc/internal/transform/promote"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/relocate"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// relocates lists and relocates each live pointer at each safepoint, as LLVM does. Its stack map has no slots.
type relocates struct {
	*job
	plan *recompute.Plan
}

func (r *relocates) refusals(f *gc.Func, found *safepoints.Survey) []*diag.Diagnostic {
	return wrappable.OfCalls(f, found, r.target)
}

func (*relocates) promotion(found *safepoints.Survey) promote.Policy {
	return promote.Policy{CostsPerSite: len(found.Sites)}
}

func (*relocates) slotsToReport(*gc.Func, *slots.Memory) map[*slots.Slot]bool { return nil }

// adopt has no slot to ready, and so refuses what would need one of its own.
func (r *relocates) adopt(f *gc.Func, found *safepoints.Survey, _ *slots.Memory, _ map[*slots.Slot]bool) {
	r.note(contract.OfResumptions(f, found))
	normalize.SinkBranchConditions(f, found)
}

func (*relocates) isolate(f *gc.Func, found *safepoints.Survey) {
	normalize.IsolateInvokes(f.Func, found.Sites)
}

func (*relocates) findLive(f *gc.Func, sites []ir.Value) live {
	return live{sets: safepoints.Live(f, sites)}
}

func (*relocates) findBases(finder *bases.Finder, sites []ir.Value, l live) *bases.PointerToBase {
	return finder.Find(sites, l.sets)
}

func (r *relocates) rematerialize(f *gc.Func, sites []ir.Value, l live, pointerToBase *bases.PointerToBase, end ir.Value) (_ live, err error) {
	pointerToBase.DropImmovable(l.sets)
	if err := cmp.Or(pointerToBase.Finder.Assert(), relocate.Check(f.Func, sites, l.sets, pointerToBase)); err != nil {
		return l, err
	}
	r.note(wrappable.OfNarrowVectors(f, sites, l.sets))
	settings := recompute.Settings{Heuristic: r.options.Heuristic, Costs: r.options.Costs, Arch: r.target.Arch()}
	r.plan, err = recompute.Decide(f.Func, settings, sites, l.sets, pointerToBase)
	if err != nil {
		return l, err
	}
	r.state.Problem, r.state.Plan = &r.plan.Problem, &r.plan.Plan
	r.finish(Planned)
	l.sets, r.state.clones, err = recompute.Apply(f, r.plan, pointerToBase, end)
	r.state.Live = l.sets
	return l, err
}

func (r *relocates) lower(f *gc.Func, found *safepoints.Survey, l live, pointerToBase *bases.PointerToBase, end ir.Value) error {
	problem, clones := &r.plan.Problem, r.state.clones
	if r.options.Observe != nil {
		problem.Frequencies() // while the branches are as the heuristic saw them
	}
	return r.insertStatepoints(f, found, relocate.Roots{Live: l.sets, Bases: pointerToBase}, func(inserted *statepoint.Inserted) {
		r.state.repair = relocate.Repair(f.Func, inserted, clones, r.options.ClobberNonLive)
		r.Stats.BaseMerges = pointerToBase.Finder.Merges
		if r.options.Prune {
			r.Stats.BaseMerges -= relocate.Prune(f.Func, inserted, problem.Candidates, end)
		}
		if r.options.Observe != nil {
			r.Stats.WeightedCost = relocate.WeightedCost(f.Func, inserted, clones, r.options.Costs, problem.Frequencies())
		}
	})
}

// analysisOnly stops once the live sets and the bases are known.
type analysisOnly struct{ relocates }

func (*analysisOnly) rematerialize(_ *gc.Func, _ []ir.Value, l live, pointerToBase *bases.PointerToBase, _ ir.Value) (live, error) {
	return l, pointerToBase.Finder.Assert()
}

func (*analysisOnly) lower(*gc.Func, *safepoints.Survey, live, *bases.PointerToBase, ir.Value) error {
	return nil
}
