package pipeline

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
	"github.com/rs4gc/rs4gc/internal/transform/polls"
	"github.com/rs4gc/rs4gc/internal/transform/unrelocate"
)

func (w *worker) pollStage() stage {
	// Every managed function needs the poll function, but only the first reports what is wrong with it.
	first := slices.IndexFunc(w.functions, func(g *ir.Global) bool {
		strategy, _ := w.pollStrategy(g)
		return strategy != nil
	})
	var placer *polls.Placer
	var broken error
	return func(f *ir.Func, _ *outcome) (bool, error) {
		strategy, err := w.pollStrategy(f.Global)
		if strategy == nil {
			return false, err
		}
		if placer == nil && broken == nil {
			placer, broken = w.newPlacer(w.functions[first])
		}
		if broken != nil {
			if f.Global != w.functions[first] {
				return false, nil
			}
			return false, broken
		}
		pruned := deadcode.Remove(f)
		count, err := placer.Place(f, func(call ir.Value) bool { return w.contract.Policy.Reason(f, strategy, call) == gc.NotLeaf })
		return pruned || count > 0, err
	}
}

// pollStrategy returns the collector of a function that gets polls, or nil.
func (w *worker) pollStrategy(g *ir.Global) (*gc.Strategy, error) {
	if g.Name == polls.FunctionName || g.FnAttrs.Has(ir.GCLeaf) { // the callers of a leaf count on it not to collect
		return nil, nil
	}
	return w.config.StrategyOf(g)
}

func (w *worker) newPlacer(user *ir.Global) (*polls.Placer, error) {
	g, err := polls.Find(w.input.Module, user)
	if err != nil {
		return nil, err
	}
	f := &ir.Func{}
	if err := w.input.NewBodyReader().Read(g, f); err != nil {
		return nil, err
	}
	if err := w.verifier.Function(f); err != nil {
		return nil, err
	}
	body, err := polls.NewBody(f)
	if err != nil {
		return nil, err
	}
	return polls.NewPlacer(body, w.config.Polls), nil
}

func (w *worker) stripRelocatesStage() stage {
	return func(f *ir.Func, _ *outcome) (bool, error) { return unrelocate.Strip(f), nil }
}
