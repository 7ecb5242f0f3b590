package pipeline

// This file serves the analysis of the contract, which spans the whole module.

import (
	"context"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/contract"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/rewrite"
)

// NewContract returns the analysis of a module under a configuration. It reads nothing until it is asked something.
func NewContract(ctx context.Context, input *Input, config *Config, leaves *gc.Leaves) *contract.Module {
	var first *gc.Strategy
	for _, g := range input.Functions() {
		if first, _ = config.StrategyOf(g); first != nil { // the error is reported in the function's turn
			break
		}
	}
	return &contract.Module{
		IR: input.Module, Policy: safepoints.Policy{Leaves: leaves, RequireDeopt: config.Rewrite.RequireDeopt},
		GetsPolls: slices.Contains(config.Passes, PlaceSafepoints), IsAsserted: config.Rewrite.RepairAddresses, ListsGlobals: config.listsGlobals(),
		StrategyOf: func(g *ir.Global) *gc.Strategy {
			if own, _ := config.StrategyOf(g); own != nil {
				return own
			}
			return first
		},
		ReadInitializer: func(g *ir.Global, f *ir.Func) (ir.Value, error) { return input.file.NewBodyReader().Initializer(g, f) },
		EachBody: func(functions []*ir.Global, visit func(int, *ir.Func)) {
			err := eachBody(ctx, input, config.jobs(), functions, true, visit)
			if err != nil && ctx.Err() == nil {
				panic(err) // only a panic in visit gives one
			}
		},
	}
}

// eachBody visits functions in parallel. One that cannot be read, or is to be verified and is not valid, is left for its own turn to report.
func eachBody(ctx context.Context, input *Input, jobs int, functions []*ir.Global, verifies bool, visit func(int, *ir.Func)) error {
	return inOrder(ctx, inTurn(len(functions)), jobs, func(int) func(int) nothing {
		bodies, f, verifier := input.NewBodyReader(), &ir.Func{}, &verify.Verifier{}
		return func(i int) nothing {
			if bodies.Read(functions[i], f) == nil && (!verifies || verifier.Function(f) == nil) {
				visit(i, f)
			}
			return nothing{}
		}
	}, func(nothing) error { return nil })
}

type nothing struct{}

func (nothing) size() int { return 0 }

// summarizeUnmanaged passes over a function that is not valid, which only a run that skips verification lets through.
func (w *worker) summarizeUnmanaged(f *ir.Func, out *outcome, rewriter *rewrite.Rewriter, mayEdit bool) (changed bool) {
	strategy := w.contract.StrategyOf(f.Global)
	if strategy == nil || !w.verifiesAll && f.Global.GC == "" && w.verifier.Function(f) != nil {
		return false
	}
	result := rewriter.Unmanaged(f, strategy, mayEdit)
	w.summaries[out.function] = result.Summary
	return result.Changed
}

// concludeContract adds the faults that take more than one function to see.
func (r *run) concludeContract() {
	for _, fault := range r.contract.Conclude(slices.DeleteFunc(r.summaries, func(s *contract.Function) bool { return s == nil })) {
		if wants := r.config.ModuleWarning; wants == nil || wants(r.functions[max(functionAt(r.functions, fault.Pos), 0)], fault) {
			r.report.add(fault)
		}
	}
}
