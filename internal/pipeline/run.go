package pipeline

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/rs4gc/rs4gc/internal/analysis/contract"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
)

// A run is the state that the workers share.
type run struct {
	input       *Input
	config      *Config
	functions   []*ir.Global
	leaves      *gc.Leaves
	writer      *printer.Writer // nil if there is no output
	verifiesAll bool
	ids         *idSource // nil unless ids are to be unique
	contract    *contract.Module
	// summaries is by function, and has only nil unless the rewrite or the checker runs.
	summaries []*contract.Function
	// strips says that attributes and metadata are to be stripped from the whole
	// module, as they must be if any function is rewritten.
	strips bool

	workers []*worker
	// probed has the outcomes that the search for a rewritten function left.
	probed []*outcome
	mu     sync.Mutex
	spare  []*outcome
	report Report
}

// Run applies the passes to a module and prints it to out, unless that is nil.
// The output is streamed: after an error, the caller must discard what was written.
// The error is ErrFailed, or that of ctx or out. The report is never nil.
func Run(ctx context.Context, input *Input, out io.Writer, config *Config) (*Report, error) {
	r := &run{
		input: input, config: config, functions: input.Functions(),
		leaves:      gc.NewLeaves(input.Module, config.DisabledBuiltins),
		verifiesAll: !config.SkipVerify || slices.ContainsFunc(config.Passes, Pass.verifies),
	}
	r.workers = make([]*worker, min(config.jobs(), len(r.functions)))
	if config.NoBuiltins {
		r.leaves = &gc.Leaves{}
	}
	r.report.policy, r.report.origins = config.Diagnostics, &originFinder{input: input, functions: r.functions}
	r.contract, r.summaries = NewContract(ctx, input, config, r.leaves), make([]*contract.Function, len(r.functions))
	r.probed = make([]*outcome, len(r.functions))
	if out != nil {
		r.writer = printer.NewWriter(out, input.Module, printer.Options{DefaultAlign: config.Upgrade, Prototype: r.printedPrototype})
	}
	err := r.execute(ctx)
	return &r.report, r.report.absorb(err)
}

func (r *run) execute(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if r.verifiesAll {
		if err := verify.Module(r.input.Module); err != nil {
			return err
		}
	}
	for _, warning := range r.input.Warnings {
		r.report.add(warning)
	}
	if err := r.markLeaves(ctx); err != nil {
		return err
	}
	if r.config.EmitGC != "" {
		r.renameCollectors()
	}
	if r.config.listsGlobals() {
		if err := r.listGlobalRoots(); err != nil {
			return err
		}
	}
	if slices.Contains(r.config.Passes, RewriteStatepoints) {
		if err := r.prepareToRewrite(ctx); err != nil {
			return err
		}
	}
	// The ids of a function depend on those above it, and some of its warnings on all others, picked or not.
	due := r.indices(func(g *ir.Global) bool {
		return r.config.picks(g) || r.ids != nil && g.GC != "" || r.config.ModuleWarning != nil
	})
	err := inOrder(ctx, r.scheduleOf(due), len(r.workers), func(slot int) func(int) *outcome {
		w := r.worker(slot)
		return func(i int) *outcome {
			if out := r.probed[due[i]]; out != nil {
				r.probed[due[i]] = nil
				return out
			}
			return w.process(due[i], false)
		}
	}, r.deliver)
	if err == nil && (r.report.Errors == 0 || r.config.newValidator != nil) {
		r.concludeContract()
		err = ctx.Err()
	}
	switch {
	case err != nil:
		return err
	case r.report.Errors+r.report.FatalWarnings > 0:
		return ErrFailed
	case r.writer == nil:
		return nil
	}
	clock := startStopwatch(r.config.Timed)
	defer clock.charge(&r.report.Times.Write)
	return r.writer.Finish()
}

func (r *run) worker(slot int) *worker {
	if r.workers[slot] == nil {
		r.workers[slot] = &worker{}
		r.workers[slot].start(r)
	}
	return r.workers[slot]
}

// indices returns the indices of the functions that pass a test.
func (r *run) indices(passes func(*ir.Global) bool) (indices []int) {
	for i, g := range r.functions {
		if passes(g) {
			indices = append(indices, i)
		}
	}
	return indices
}

func (r *run) prepareToRewrite(ctx context.Context) (err error) {
	if r.config.UniqueIDs {
		r.ids, err = r.newIDSource(ctx)
	}
	r.strips = true
	if err != nil || r.config.Only != nil {
		return err
	}
	return r.probe(ctx)
}

// probe settles r.strips, which must be known before the first line is written.
// It assumes the usual answer, yes, and stops at the first function that bears it out.
func (r *run) probe(ctx context.Context) error {
	managed := r.indices(func(g *ir.Global) bool { return g.GC != "" })
	if r.mayReorder() { // all workers wait for the answer, and a small function gives it soonest
		slices.SortStableFunc(managed, func(a, b int) int { return bodySize(r.functions[a]) - bodySize(r.functions[b]) })
	}
	errFound := errors.New("a function was rewritten")
	err := inOrder(ctx, inTurn(len(managed)), len(r.workers), func(slot int) func(int) *outcome {
		w := r.worker(slot)
		return func(i int) *outcome {
			out := w.process(managed[i], true)
			if out.rewritten || out.failed {
				r.probed[managed[i]] = out
			}
			return out
		}
	}, func(out *outcome) error {
		if out.rewritten || out.failed {
			return errFound
		}
		r.recycle(out)
		return nil
	})
	r.strips = errors.Is(err, errFound)
	if r.strips {
		return nil
	}
	return err
}

func (r *run) deliver(out *outcome) error {
	defer r.recycle(out)
	g := r.functions[out.function]
	if !r.config.picks(g) {
		return nil
	}
	r.report.Functions++
	if strategy, _ := r.config.StrategyOf(g); strategy != nil {
		r.report.Managed++
	}
	r.report.Times.add(&out.times)
	if r.config.EachTime != nil {
		r.config.EachTime(g, &out.times)
	}
	r.report.Stats.Add(&out.stats)
	for _, d := range out.diagnostics {
		r.report.add(d)
	}
	if r.config.Log != nil && len(out.log) > 0 {
		if _, err := r.config.Log.Write(out.log); err != nil {
			return err
		}
	}
	switch {
	case r.report.IsFull():
		return ErrFailed
	case r.report.Errors+r.report.FatalWarnings > 0 || r.writer == nil:
		return nil
	}
	clock := startStopwatch(r.config.Timed)
	defer clock.charge(&r.report.Times.Write)
	return r.writer.WriteBody(&out.chunk)
}

func (r *run) newOutcome() *outcome {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.spare) == 0 {
		return &outcome{}
	}
	out := r.spare[len(r.spare)-1]
	r.spare = r.spare[:len(r.spare)-1]
	*out = outcome{chunk: out.chunk, log: out.log[:0]}
	return out
}

func (r *run) recycle(out *outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spare = append(r.spare, out)
}
