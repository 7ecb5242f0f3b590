// Package rewrite rewrites the safepoints of a function into statepoints.
// Rewrite, in this file, is the whole algorithm; each of its steps has a file.
// Functions must have passed the verifier.
package rewrite

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// A Rewriter rewrites the functions of one module, one at a time, reusing its memory.
type Rewriter struct {
	options Options
	leaves  *gc.Leaves
	target  facts.Target

	// The function at hand, and what has come of it so far.
	f      *ir.Func
	gc     *gc.Strategy
	found  survey
	result Result
	// firstAdded is the first value that was made after preparation.
	firstAdded ir.Value

	// The working memory of the steps.
	replace     ir.Replacements
	useCounts   []int32
	dead        deadCode
	invokes     invokeSplitter
	liveness    liveness.Analysis
	held        liveness.Sets
	heldPool    dense.Arena[ir.Value]
	provenance  provenance
	finder      baseFinder
	bases       PointerToBase
	problem     remat.Problem
	plan        remat.Plan
	clones      cloner
	statepoints statepointBuilder
	repair      repairer
	offsets     offsetCarrier
	sweep       sweeper
	stripper    stripper
	fields      map[fieldsKey][]field
	timeline    timeline
}

// A Result is what came of rewriting one function.
type Result struct {
	Changed  bool
	Warnings []*diag.Diagnostic
	Stats    Stats
}

// NewRewriter returns a rewriter for use by one goroutine.
func NewRewriter(m *ir.Module, leaves *gc.Leaves, options Options) *Rewriter {
	return &Rewriter{options: options, leaves: leaves, target: facts.ParseTarget(m.Triple)}
}

// Rewrite turns every safepoint of f into a statepoint. The error is a
// *diag.Diagnostic; it means that there is no sound rewrite, and leaves f unusable.
func (r *Rewriter) Rewrite(f *ir.Func, strategy *gc.Strategy) (Result, error) {
	r.f, r.gc, r.result = f, strategy, Result{}
	err := r.rewrite()
	if err == nil && r.options.ForbidDerived {
		err = r.forbidDerived()
	}
	return r.result, err
}

func (r *Rewriter) rewrite() error {
	sites, err := r.prepare()
	if err != nil || len(sites) == 0 {
		return err
	}
	r.firstAdded = ir.Value(r.f.NumValues())
	live := r.liveAt(sites, nil)
	r.trace(LiveSetsFound, sites, live)
	bases := r.findBasePointers(sites, live)
	r.trace(BasesFound, sites, live)
	// A collector moves a derived pointer by way of its base, so the base must outlive it.
	live = r.liveAt(sites, live)
	r.trace(BasesKeptLive, sites, live)
	bases.dropImmovable(r.f, live)
	if err := r.checkRelocatable(sites, live); err != nil {
		return err
	}
	plan, err := r.planRematerialization(sites, live)
	if err != nil {
		return err
	}
	r.trace(Planned, sites, live)
	if live, err = r.rematerialize(plan, sites, live); err != nil {
		return err
	}
	r.trace(Rematerialized, sites, live)
	if r.options.Observe != nil {
		r.problem.Frequencies() // while the branches are as the heuristic saw them
	}
	if err := r.insertStatepoints(sites, live); err != nil {
		return err
	}
	r.repairSSA()
	r.removeReplacedChains()
	if r.options.Prune {
		r.pruneUnused()
	}
	r.report()
	return nil
}

// liveAt finds the GC pointers that are live across each site. Deopt operands
// count as used after the call, and so do the bases of an earlier round's sets.
func (r *Rewriter) liveAt(sites []ir.Value, earlier liveness.Sets) liveness.Sets {
	f := r.f
	r.heldPool.Reset()
	r.held = dense.Zeroed(r.held, len(sites))
	for i, site := range sites {
		deopt, _ := f.Bundle(site, "deopt")
		if earlier == nil {
			r.held[i] = deopt
			continue
		}
		r.held[i] = r.heldPool.Make(len(deopt) + len(earlier[i]))
		bases := r.held[i][copy(r.held[i], deopt):]
		for j, v := range earlier[i] {
			bases[j] = r.bases.Of(v)
		}
	}
	live := r.liveness.At(f, liveness.Query{Sites: sites, Tracks: r.isGCPointer, Held: r.held})
	if earlier != nil {
		r.bases.addOwnBases(live)
	}
	return live
}

func (r *Rewriter) isGCPointer(v ir.Value) bool { return r.gc.IsPointer(r.f.Type(v)) }

// errorAt returns an error about v that names the function.
func (r *Rewriter) errorAt(v ir.Value, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(r.f.Pos(v), "in function %s: %s", r.f.Global.Ref, fmt.Sprintf(format, args...))
}

func (r *Rewriter) warnAt(v ir.Value, format string, args ...any) {
	warning := r.errorAt(v, format, args...)
	warning.Severity = diag.Warning
	r.result.Warnings = append(r.result.Warnings, warning)
}

// describeCall names a call in a message.
func (r *Rewriter) describeCall(call ir.Value) string {
	callee := r.f.Callee(call)
	if r.f.Intrinsic(call) == ir.GCStatepoint {
		callee = r.f.Arg(call, ir.StatepointTarget)
	}
	return "the call of " + r.f.Describe(callee)
}
