package pipeline

import (
	"context"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/rewrite"
)

// A Watcher is shown functions, one at a time, as the workers of Run would take them
// through the passes. It edits nothing. After an error it gets no more calls for that function.
type Watcher interface {
	// Read is shown the verified input, and the function's index among those watched.
	Read(index int, f *ir.Func)
	// Rewriting is called just before each rewrite.
	Rewriting(f *ir.Func)
	Trace(point rewrite.TracePoint, analysis *rewrite.Analysis)
	// Done is shown the output.
	Done(f *ir.Func)
}

// Watch is Run for some of the functions, with watchers in place of output. Each
// goroutine gets a watcher of its own, which is told the module's leaf calls.
func Watch(ctx context.Context, input *Input, config *Config, functions []*ir.Global, newWatcher func(*gc.Leaves) Watcher) (*Report, error) {
	report := &Report{}
	if err := verify.Module(input.Module); err != nil {
		return report, report.absorb(err)
	}
	ids, err := allotIDs(ctx, input.Module.Source, *config)
	if err != nil {
		return report, err
	}
	all, leaves := input.Functions(), gc.NewLeaves(input.Module, config.DisabledBuiltins)
	err = inOrder(ctx, len(functions), config.jobs(), func(int) func(int) *outcome {
		var w *watchedWorker
		return func(i int) *outcome {
			if w == nil {
				w = newWatchedWorker(&run{input: input, functions: all, leaves: leaves, ids: ids, verifiesAll: !config.SkipVerify, strips: true}, *config, newWatcher(leaves))
			}
			w.index = i
			position, _ := slices.BinarySearchFunc(all, functions[i], func(a, b *ir.Global) int { return int(a.Pos - b.Pos) })
			out := w.process(position, false)
			if out.failed { // a panic would have cost the worker its extra stages
				w = nil
			}
			return out
		}
	}, func(out *outcome) error {
		report.Functions++
		report.Stats.Add(&out.stats)
		for _, d := range out.diagnostics {
			report.add(d)
		}
		return nil
	})
	if err == nil && report.Errors > 0 {
		err = ErrFailed
	}
	return report, err
}

type watchedWorker struct {
	worker
	index int
}

func newWatchedWorker(r *run, config Config, watcher Watcher) *watchedWorker {
	trace := config.Rewrite.Trace
	config.Print, config.Rewrite.Trace = Printing{}, func(point rewrite.TracePoint, analysis *rewrite.Analysis) {
		if watcher.Trace(point, analysis); trace != nil {
			trace(point, analysis)
		}
	}
	// The first and last stages are the watcher's.
	config.Passes = slices.Concat([]Pass{Verify}, config.Passes, []Pass{Verify})
	r.config = &config
	w := &watchedWorker{}
	w.start(r)
	showFirst := func(i int, show func(*ir.Func)) {
		next := w.stages[i]
		w.stages[i] = func(f *ir.Func, out *outcome) (bool, error) {
			show(f)
			return next(f, out)
		}
	}
	showFirst(0, func(f *ir.Func) { watcher.Read(w.index, f) })
	for i, pass := range config.Passes {
		if pass == RewriteStatepoints {
			showFirst(i, watcher.Rewriting)
		}
	}
	w.stages[len(w.stages)-1] = func(f *ir.Func, _ *outcome) (bool, error) {
		watcher.Done(f)
		return false, nil
	}
	return w
}
