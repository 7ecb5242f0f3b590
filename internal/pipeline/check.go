package pipeline

import (
	"context"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

// Check verifies a rewritten module, and looks for stale pointers and wrong
// bases in it. It runs none of the passes of config. The error is ErrFailed or
// that of ctx. The report is never nil; its Functions counts the managed ones.
func Check(ctx context.Context, input *Input, config *Config) (*Report, error) {
	report := &Report{}
	if err := verify.Module(input.Module); err != nil {
		return report, report.absorb(err)
	}
	functions, leaves := input.Functions(), gc.NewLeaves(input.Module, config.DisabledBuiltins)
	err := inOrder(ctx, len(functions), config.jobs(), func(int) func(int) *checked {
		w := newCheckWorker(input, leaves)
		return func(i int) (out *checked) {
			out = &checked{}
			defer func() {
				if problem := recover(); problem != nil {
					out.fail(functions[i], internalError(functions[i], problem))
					w = newCheckWorker(input, leaves)
				}
			}()
			if err := w.check(functions[i], config.Strategies, out); err != nil {
				out.fail(functions[i], err)
			}
			return out
		}
	}, func(out *checked) error {
		if out.managed {
			report.Functions++
		}
		for _, d := range out.diagnostics {
			report.add(d)
		}
		if report.Errors >= MaxErrors {
			return ErrFailed
		}
		return nil
	})
	if err == nil && report.Errors > 0 {
		err = ErrFailed
	}
	return report, err
}

type checked struct {
	outcome
	managed bool
}

type checkWorker struct {
	bodies   BodyReader
	f        ir.Func
	verifier verify.Verifier
	checker  check.Checker
}

func newCheckWorker(input *Input, leaves *gc.Leaves) *checkWorker {
	return &checkWorker{bodies: input.NewBodyReader(), checker: check.Checker{Leaves: leaves, Limit: MaxErrors}}
}

func (w *checkWorker) check(g *ir.Global, strategies gc.Strategies, out *checked) error {
	if err := w.bodies.Read(g, &w.f); err != nil {
		return err
	}
	if err := w.verifier.Function(&w.f); err != nil {
		return err
	}
	strategy, err := strategies.For(g)
	if strategy != nil {
		out.managed, out.diagnostics = true, w.checker.Function(&w.f, strategy)
	}
	return err
}
