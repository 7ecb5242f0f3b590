// Package rewrite puts the phases in order. The function rewrite is the whole algorithm. Each of its steps
// is a package under analysis or transform, or is left to the form of roots, each of which is a file here.
// Functions must have passed the verifier.
package rewrite

import (
	"errors"

	"github.com/rs4gc/rs4gc/internal/analysis/contract"
	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/promote"
)

// rewrite shows the collector every pointer that is live at a safepoint of f. Each step records what it did in j.
func (j *job) rewrite(f *gc.Func, roots form) error {
	found := j.removeDeadCode(f)
	if len(found.Sites)+len(found.BaseQueries) == 0 {
		return j.leave(f, found)
	}
	j.note(roots.refusals(f, found))

	// Make each GC pointer that crosses a safepoint a value of its own, or a word of a slot that the form reports.
	memory := j.promoteSlots(f, found, roots.promotion(found))
	memory, err := j.splitAggregates(f, found, memory)
	if err != nil {
		return err
	}
	reported := roots.slotsToReport(f, memory)
	j.keepContract(f, found, memory, reported)
	prepareVariables(f, found, memory, reported)
	roots.adopt(f, found, memory, reported)
	finder, err := j.normalize(f, found, roots)
	if err != nil || len(found.Sites) == 0 {
		return err
	}
	end := ir.Value(f.NumValues()) // what comes after is ours, and may be pruned

	live := roots.findLive(f, found.Sites)
	j.finishLiveness(found.Sites, live)
	pointerToBase := roots.findBases(finder, found.Sites, live)
	j.finishBases(pointerToBase)
	// A collector moves a derived pointer by way of its base, so the base must outlive it.
	live = live.keeping(found.Sites, pointerToBase)
	j.finishKeeping(live)

	live, err = roots.rematerialize(f, found.Sites, live, pointerToBase, end)
	if err != nil || j.refusals != nil {
		return err
	}
	j.finish(Rematerialized)
	return roots.lower(f, found, live, pointerToBase, end)
}

// A form is one way to show the collector the roots. It makes every choice that depends on that.
type form interface {
	// refusals finds the calls that the form cannot serve.
	refusals(f *gc.Func, found *safepoints.Survey) []*diag.Diagnostic
	promotion(found *safepoints.Survey) promote.Policy
	// slotsToReport picks the slots whose pointers the collector will update where they are, and adopt readies them.
	slotsToReport(f *gc.Func, memory *slots.Memory) map[*slots.Slot]bool
	adopt(f *gc.Func, found *safepoints.Survey, memory *slots.Memory, reported map[*slots.Slot]bool)
	// isolate makes room for what follows each safepoint.
	isolate(f *gc.Func, found *safepoints.Survey)
	findLive(f *gc.Func, sites []ir.Value) live
	findBases(finder *bases.Finder, sites []ir.Value, l live) *bases.PointerToBase
	// rematerialize recomputes derived pointers, and returns what is still live.
	rematerialize(f *gc.Func, sites []ir.Value, l live, pointerToBase *bases.PointerToBase, end ir.Value) (live, error)
	lower(f *gc.Func, found *safepoints.Survey, l live, pointerToBase *bases.PointerToBase, end ir.Value) error
}

// live has the GC pointers that cross safepoints. Sets grow as pointers times calls, so a form that can do without has none.
type live struct {
	sets liveness.Sets
	// crossing cross some safepoint, and operands are shown at one.
	crossing, operands []ir.Value
}

func (l live) keeping(sites []ir.Value, pointerToBase *bases.PointerToBase) live {
	if l.sets != nil {
		l.sets = pointerToBase.KeepLive(sites, l.sets)
	}
	return l
}

// A Rewriter rewrites the functions of one module, for one goroutine. Working memory belongs to the ir.Func.
type Rewriter struct {
	options  Options
	contract *contract.Module
	target   facts.Target
}

// NewRewriter returns a rewriter for the functions of the module that the analysis is of.
func NewRewriter(analysis *contract.Module, options Options) *Rewriter {
	return &Rewriter{options, analysis, facts.ParseTarget(analysis.IR.Triple)}
}

// A Result is what came of rewriting one function.
type Result struct {
	Changed bool
	// Warnings are the diagnostics that have a name. A diag.Policy says which of them fail the run.
	Warnings []*diag.Diagnostic
	Stats    Stats
	// Summary is for contract.Module.Conclude.
	Summary *contract.Function
}

// A job is the rewrite of one function. Phases do not see it: it only gathers their results.
type job struct {
	*Rewriter
	Result
	state    Analysis
	refusals []error
}

// Rewrite shows the collector the roots at every safepoint of f. The error holds
// diagnostics for diag.All; it means that there is no sound rewrite, and leaves f unusable.
func (r *Rewriter) Rewrite(f *ir.Func, strategy *gc.Strategy) (Result, error) {
	j := ir.Scratch[job](f)
	*j = job{Rewriter: r, state: Analysis{Func: f}}
	err := j.refused(j.rewrite(gc.Manage(f, strategy), forms[r.options.Roots](j)))
	if err == nil {
		err = j.forbidDerived(f)
	}
	return j.Result, err
}

// Analyze runs the phases up to BasesKeptLive, which edit f, and returns what they found. It lasts until f is used again.
func (r *Rewriter) Analyze(f *ir.Func, strategy *gc.Strategy) (*Analysis, error) {
	j := &job{Rewriter: r, state: Analysis{Func: f}}
	return &j.state, j.refused(j.rewrite(gc.Manage(f, strategy), &analysisOnly{relocates{job: j}}))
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
