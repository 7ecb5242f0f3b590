package pipeline

import (
	"context"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

// Check is Run with the checker in place of the passes of config. It verifies a
// rewritten module, and looks for stale pointers and wrong bases in it.
func Check(ctx context.Context, input *Input, config *Config) (*Report, error) {
	checking := *config
	checking.Passes = []Pass{checkRewrite}
	return Run(ctx, input, nil, &checking)
}

func (w *worker) checkStage() stage {
	checker := check.Checker{Leaves: w.leaves, Limit: MaxErrors}
	return func(f *ir.Func, out *outcome) (bool, error) {
		strategy, err := w.config.Strategies.For(f.Global)
		if strategy != nil {
			out.diagnostics = append(out.diagnostics, checker.Function(f, strategy)...)
		}
		return false, err
	}
}
