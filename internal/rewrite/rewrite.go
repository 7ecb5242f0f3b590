// Package rewrite puts the phases in order. Rewriter.rewrite is the whole algorithm, and each of
// its steps is a package under analysis or transform. Functions must have passed the verifier.
package rewrite

import (
	"errors"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/hazards"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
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
	// Summary is for hazards.OfModule.
	Summary *hazards.Summary
}

// NewRewriter returns a rewriter for the functions of m.
func NewRewriter(m *ir.Module, leaves *gc.Leaves, options Options) *Rewriter {
	policy := safepoints.Policy{Leaves: leaves, RequireDeopt: options.RequireDeopt}
	return &Rewriter{options, policy, facts.ParseTarget(m.Triple), slots.Callees{Policy: policy, ReadBody: options.ReadBody, InPlace: options.Roots == FrameRoots}}
}

// A job is the rewrite of one function. Phases do not see it: it only gathers their results.
type job struct {
	*Rewriter
	Result
	state    Analysis
	refusals []error
}

// Rewrite turns every safepoint of f into a statepoint. The error holds
// diagnostics for diag.All; it means that there is no sound rewrite, and leaves f unusable.
func (r *Rewriter) Rewrite(f *ir.Func, strategy *gc.Strategy) (Result, error) {
	j := ir.Scratch[job](f)
	*j = job{Rewriter: r, state: Analysis{Func: f, inserted: &statepoint.Inserted{}}}
	err := j.rewrite(gc.Manage(f, strategy))
	err = j.refused(err)
	if err == nil && r.options.ForbidDerived {
		err = relocate.ForbidDerived(f, j.state.inserted)
	}
	return j.Result, err
}

// A lowering is one way to show the collector the roots: relocates.go has LLVM's, and frames.go ours.
type lowering interface {
	// arrange finds the live pointers and their bases, and recomputes derived ones.
	arrange(f *gc.Func, p *prepared) (statepoint.Roots, error)
	// complete follows the making of the statepoints.
	complete(f *gc.Func, p *prepared, inserted *statepoint.Inserted)
}

func (j *job) rewrite(f *gc.Func) error {
	p, err := j.prepare(f)
	if err != nil || len(p.Sites) == 0 {
		return err
	}
	var form lowering = &relocates{job: j}
	if j.options.Roots == FrameRoots {
		form = &frames{job: j}
	}
	roots, err := form.arrange(f, p)
	if err != nil || j.refusals != nil {
		return err
	}
	j.Summary.NoteBases(f.Func, p.finder.Origins)
	inserted, err := statepoint.Insert(f, p.Sites, roots, j.options.StatepointID)
	if err != nil {
		return err
	}
	j.state.inserted, j.state.Live, j.Warnings = inserted, nil, append(j.Warnings, inserted.Warnings...)
	j.finish(StatepointsInserted)
	form.complete(f, p, inserted)
	if p.HasDebugUses {
		statepoint.DropStaleDebugUses(f, slices.Concat(inserted.Statepoints, p.Statepoints))
	}
	j.finish(Finished)
	j.report(f, inserted)
	return nil
}

// Analyze runs the phases up to BasesKeptLive, which edit f, and returns what they found. It lasts until f is used again.
func (r *Rewriter) Analyze(f *ir.Func, strategy *gc.Strategy) (*Analysis, error) {
	j, managed := &job{Rewriter: r, state: Analysis{Func: f}}, gc.Manage(f, strategy)
	p, err := j.prepare(managed)
	err = j.refused(err)
	if err != nil {
		return nil, err
	}
	if len(p.Sites) == 0 {
		return &j.state, nil
	}
	j.findLiveBases(managed, p)
	return &j.state, p.finder.Assert()
}

// report completes the counts, and shows them to the observer.
func (j *job) report(f *gc.Func, inserted *statepoint.Inserted) {
	stats := &j.Stats
	stats.Functions, stats.Statepoints = 1, len(inserted.Statepoints)
	stats.Relocates, stats.DerivedRelocates = inserted.Total, inserted.Derived
	stats.LargestLiveSet = max(stats.LargestLiveSet, inserted.LargestSet)
	for _, clone := range j.state.clones.Made {
		if f.Op(clone.Value) != ir.OpInvalid {
			stats.Clones++
		}
	}
	if j.options.Observe != nil {
		j.options.Observe(f.Global, *stats)
	}
}

// note keeps messages. An error among them does not stop the search for more, but it does stop the rewrite.
func (j *job) note(messages []*diag.Diagnostic) {
	for _, message := range messages {
		if message.Severity == diag.Error {
			j.refusals = append(j.refusals, message)
		} else {
			j.Warnings = append(j.Warnings, message)
		}
	}
}

// refused joins the errors that were noted and the one, if any, that a phase stopped at.
func (j *job) refused(err error) error { return errors.Join(append(j.refusals, err)...) }
