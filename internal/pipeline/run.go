package pipeline

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A run is the state that the workers share.
type run struct {
	input       *Input
	config      *Config
	functions   []*ir.Global
	leaves      *gc.Leaves
	writer      *printer.Writer // nil if there is no output
	verifiesAll bool
	ids         map[diag.Pos][]uint64 // for each function's statepoints, if they are to be unique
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
		verifiesAll: !config.SkipVerify || slices.Contains(config.Passes, Verify) || slices.Contains(config.Passes, VerifySafepoints),
	}
	r.workers = make([]*worker, min(config.jobs(), len(r.functions)))
	r.probed = make([]*outcome, len(r.functions))
	if out != nil {
		r.writer = printer.NewWriter(out, input.Module, printer.Options{DefaultAlign: config.Upgrade, Prototype: r.printedPrototype})
	}
	err := r.report.absorb(r.execute(ctx))
	for _, w := range r.workers {
		if w != nil {
			r.report.Times.add(&w.times)
		}
	}
	return &r.report, err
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
	if slices.Contains(r.config.Passes, RewriteStatepoints) {
		var err error
		if r.ids, err = allotIDs(ctx, r.input.Module.Source, *r.config); err != nil {
			return err
		}
		if err := r.probe(ctx); err != nil {
			return err
		}
	}
	err := inOrder(ctx, len(r.functions), len(r.workers), func(slot int) func(int) *outcome {
		w := r.worker(slot)
		return func(i int) *outcome {
			if out := r.probed[i]; out != nil {
				r.probed[i] = nil
				return out
			}
			return w.process(i, false)
		}
	}, r.deliver)
	switch {
	case err != nil:
		return err
	case r.report.Errors > 0:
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

// probe settles r.strips, which must be known before the first line is written.
// It assumes the usual answer, yes, and stops at the first function that bears it out.
func (r *run) probe(ctx context.Context) error {
	var managed []int
	for i, g := range r.functions {
		if g.GC != "" {
			managed = append(managed, i)
		}
	}
	r.strips = true
	errFound := errors.New("a function was rewritten")
	err := inOrder(ctx, len(managed), len(r.workers), func(slot int) func(int) *outcome {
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
	if r.strips = errors.Is(err, errFound); r.strips {
		return nil
	}
	return err
}

func (r *run) deliver(out *outcome) error {
	defer r.recycle(out)
	r.report.Functions++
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
	case r.report.Errors >= MaxErrors:
		return ErrFailed
	case r.report.Errors > 0 || r.writer == nil:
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
