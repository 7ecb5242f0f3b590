package pipeline

import (
	"context"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Validator says whether a rewrite did its job in a managed function. It serves one goroutine.
type Validator = func(*ir.Func, *gc.Strategy) []*diag.Diagnostic

// Check is Run with the checker in place of the passes of config. It verifies a rewritten module, asks
// whether the module keeps the contract, and has validators look at each managed function. The limit
// that newValidator is given is the most diagnostics of one name that are of use.
func Check(ctx context.Context, input *Input, config *Config, newValidator func(leaves *gc.Leaves, limit int) Validator) (*Report, error) {
	checking := *config
	checking.Passes, checking.newValidator = []Pass{checkRewrite}, newValidator
	return Run(ctx, input, nil, &checking)
}

func (w *worker) checkStage() stage {
	validate, rewriter := w.config.newValidator(w.leaves, w.config.Diagnostics.Most()), rewrite.NewRewriter(w.contract, w.config.Rewrite)
	return func(f *ir.Func, out *outcome) (bool, error) {
		strategy, err := w.config.StrategyOf(f.Global)
		if strategy == nil {
			w.summarizeUnmanaged(f, out, rewriter, false)
			return false, err
		}
		out.diagnostics = append(out.diagnostics, validate(f, strategy)...)
		breaches, summary := w.contract.InspectRewritten(gc.Manage(f, strategy))
		out.diagnostics, w.summaries[out.function] = append(out.diagnostics, breaches...), summary
		return false, nil
	}
}
