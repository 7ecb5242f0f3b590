// Package rewrite puts the phases in order. Rewriter.rewrite is the whole algorithm, and each of
// its steps is a package under analysis or transform. Functions must have passed the verifier.
package rewrite

import (
	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/relocate"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// A Rewriter rewrites the functions of one module, for one goroutine. Working memory belongs to the ir.Func.
type Rewriter struct {
	options Options
	// Policy says which calls get a statepoint.
	Policy  safepoints.Policy
	target  facts.Target
	callees slots.Callees
}

// A Result is what came of rewriting one function.
type Result struct {
	Changed  bool
	Warnings []*diag.Diagnostic
	Stats    Stats
}

// NewRewriter returns a rewriter for the functions of m.
func NewRewriter(m *ir.Module, leaves *gc.Leaves, options Options) *Rewriter {
	policy := safepoints.Policy{Leaves: leaves, RequireDeopt: options.RequireDeopt}
	return &Rewriter{options, policy, facts.ParseTarget(m.Triple), slots.Callees{Policy: policy, ReadBody: options.ReadBody}}
}

// A job is the rewrite of one function. Phases do not see it: it only gathers their results.
type job struct {
	*Rewriter
	Result
	state Analysis
}

// Rewrite turns every safepoint of f into a statepoint. The error is a
// *diag.Diagnostic; it means that there is no sound rewrite, and leaves f unusable.
func (r *Rewriter) Rewrite(f *ir.Func, strategy *gc.Strategy) (Result, error) {
	j := &job{Rewriter: r, state: Analysis{Func: f, inserted: &statepoint.Inserted{}}}
	err := j.rewrite(gc.Manage(f, strategy))
	if err == nil && r.options.ForbidDerived {
		err = relocate.ForbidDerived(f, j.state.inserted)
	}
	return j.Result, err
}

func (j *job) rewrite(f *gc.Func) error {
	found, finder, err := j.prepare(f)
	if err != nil || len(found.Sites) == 0 {
		return err
	}
	sites, firstAdded := found.Sites, ir.Value(f.NumValues())
	live, pointerToBase := j.findBases(f, sites, finder)
	pointerToBase.DropImmovable(live)
	if err := finder.Assert(); err != nil {
		return err
	}
	if err := relocate.Check(f.Func, sites, live, pointerToBase); err != nil {
		return err
	}
	settings := recompute.Settings{Heuristic: j.options.Heuristic, Costs: j.options.Costs, Arch: j.target.Arch()}
	plan, err := recompute.Decide(f.Func, settings, sites, live, pointerToBase)
	if err != nil {
		return err
	}
	j.state.Problem, j.state.Plan = &plan.Problem, &plan.Plan
	j.finish(Planned)
	live, clones, err := recompute.Apply(f, plan, pointerToBase, firstAdded)
	if err != nil {
		return err
	}
	j.state.Live, j.state.clones = live, clones
	j.finish(Rematerialized)
	if j.options.Observe != nil {
		plan.Problem.Frequencies() // while the branches are as the heuristic saw them
	}
	inserted, err := statepoint.Insert(f, sites, statepoint.Roots{Listed: live, BaseOf: pointerToBase.Of}, j.options.StatepointID)
	if err != nil {
		return err
	}
	j.state.inserted, j.state.Live = inserted, nil
	j.finish(StatepointsInserted)
	j.state.repair = relocate.Repair(f.Func, inserted, clones, j.options.ClobberNonLive)
	if found.HasDebugUses {
		statepoint.DropStaleDebugUses(f, inserted.Statepoints)
	}
	for _, step := range clones.Replaced {
		f.Discard(step)
	}
	f.ApplyReplacements()
	j.Stats.BaseMerges = finder.Merges
	if j.options.Prune {
		j.Stats.BaseMerges -= relocate.Prune(f.Func, inserted, plan.Problem.Candidates, firstAdded)
	}
	j.finish(Finished)
	j.count(inserted, clones)
	if j.options.Observe != nil {
		j.Stats.WeightedCost = relocate.WeightedCost(f.Func, inserted, clones, j.options.Costs, plan.Problem.Frequencies())
		j.options.Observe(f.Global, j.Stats)
	}
	return nil
}

// findBases returns the pointers that are live across each site, and their bases.
func (j *job) findBases(f *gc.Func, sites []ir.Value, finder *bases.Finder) (liveness.Sets, *bases.PointerToBase) {
	s := &j.state
	s.Sites, s.Live = sites, safepoints.Live(f, sites)
	j.finish(LiveSetsFound)
	s.Bases = finder.Find(sites, s.Live)
	j.finish(BasesFound)
	// A collector moves a derived pointer by way of its base, so the base must outlive it.
	s.Live = s.Bases.KeepLive(sites, s.Live)
	j.finish(BasesKeptLive)
	return s.Live, s.Bases
}

// Analyze runs the phases up to BasesKeptLive, which edit f, and returns what they found. It lasts until f is used again.
func (r *Rewriter) Analyze(f *ir.Func, strategy *gc.Strategy) (*Analysis, error) {
	j, managed := &job{Rewriter: r, state: Analysis{Func: f}}, gc.Manage(f, strategy)
	found, finder, err := j.prepare(managed)
	if err != nil {
		return nil, err
	}
	if len(found.Sites) > 0 {
		j.findBases(managed, found.Sites, finder)
	}
	return &j.state, nil
}

func (j *job) count(inserted *statepoint.Inserted, clones *recompute.Clones) {
	stats := &j.Stats
	stats.Functions, stats.Statepoints = 1, len(inserted.Statepoints)
	stats.Relocates, stats.DerivedRelocates, stats.LargestLiveSet = inserted.Total, inserted.Derived, inserted.LargestSet
	for _, clone := range clones.Made {
		if j.state.Func.Op(clone.Value) != ir.OpInvalid {
			stats.Clones++
		}
	}
}

// note keeps the warnings up to the first error, which it returns.
func (j *job) note(messages []*diag.Diagnostic) error {
	for _, message := range messages {
		if message.Severity == diag.Error {
			return message
		}
		j.Warnings = append(j.Warnings, message)
	}
	return nil
}
