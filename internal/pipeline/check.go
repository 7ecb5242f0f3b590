package pipeline

import (
	"context"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

// Check is Run with the checker in place of the passes of config. It verifies a
// rewritten module, and looks for stale pointers and wrong bases in it.
func Check(ctx context.Context, input *Input, config *Config) (*Report, error) {
	checking := *config
	checking.Passes = []Pass{checkRewrite}
	return Run(ctx, input, nil, &checking)
}

// checks holds the checker's findings until all functions have been seen, since a callee bears on its callers.
type checks struct {
	module check.Module
	// strategy is that of the first managed function. The unmanaged ones are held to it.
	strategy *gc.Strategy
	results  []*check.Result // by function; nil for one that was not checked
}

func (r *run) newChecks() *checks {
	c := &checks{module: check.Module{Leaves: r.leaves, Limit: r.config.Diagnostics.Most()}, results: make([]*check.Result, len(r.functions))}
	for _, g := range r.functions {
		if c.strategy == nil {
			c.strategy, _ = r.config.StrategyOf(g) // the error is reported in the function's turn
		}
	}
	return c
}

func (w *worker) checkStage() stage {
	checker := check.Checker{Module: &w.checks.module}
	return func(f *ir.Func, out *outcome) (bool, error) {
		strategy, err := w.config.StrategyOf(f.Global)
		switch {
		case strategy != nil:
			w.checks.results[out.function] = checker.Function(f, strategy, true)
		case f.Global.GC == "" && w.checks.strategy != nil && w.verifiesAll:
			w.checks.results[out.function] = checker.Function(f, w.checks.strategy, false)
		}
		return false, err
	}
}

// reportChecks links what was found in each function, and adds it to the report.
func (r *run) reportChecks(ctx context.Context) error {
	indices := map[*ir.Global]int{}
	for i, g := range r.functions {
		indices[g] = i
	}
	results := slices.DeleteFunc(slices.Clone(r.checks.results), func(result *check.Result) bool { return result == nil })
	r.checks.module.Link(results, func(g *ir.Global) *check.Result {
		out := r.worker(0).process(indices[g], false)
		defer r.recycle(out)
		for _, d := range out.diagnostics {
			r.report.add(d)
		}
		if out.failed || ctx.Err() != nil {
			return nil
		}
		return r.checks.results[indices[g]]
	})
	for _, result := range results {
		for _, d := range result.Findings {
			r.report.add(d)
		}
	}
	return ctx.Err()
}
