package pipeline

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/hazards"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/transform/globalroots"
	"github.com/rs4gc/rs4gc/internal/transform/strip"
)

func (w *worker) rewriteStage() stage {
	var current *outcome
	options := w.config.Rewrite
	options.CheckPhases, options.ReadBody = w.config.CheckGraph, w.readCallee
	options.Diagnostics = w.config.Diagnostics
	options.Explains = w.config.NewWatcher != nil || w.config.Print != Printing{}
	options.Trace = func(point rewrite.TracePoint, analysis *rewrite.Analysis) {
		current.log = w.config.Print.appendTrace(current.log, point, analysis)
		if w.watches(analysis.Func) {
			w.watcher.Trace(point, analysis)
		}
		if trace := w.config.Rewrite.Trace; trace != nil {
			trace(point, analysis)
		}
	}
	if w.ids != nil {
		options.StatepointID = func(*ir.Global) uint64 { return w.ids.next(current.function) }
	}
	rewriter := rewrite.NewRewriter(w.input.Module, w.leaves, options)
	return func(f *ir.Func, out *outcome) (bool, error) {
		current = out
		strategy, err := w.config.StrategyOf(f.Global)
		if err != nil {
			return false, err
		}
		if strategy == nil {
			w.summaries[out.function] = hazards.Summarize(f, nil, w.leaves)
			return w.strip(f), nil
		}
		if w.watches(f) {
			w.watcher.Rewriting(f)
		}
		if w.config.GlobalRoots || w.config.writesFrameRecords() {
			out.diagnostics = append(out.diagnostics, globalroots.Hidden(f, strategy)...)
		}
		result, err := rewriter.Rewrite(f, strategy)
		out.diagnostics = append(out.diagnostics, result.Warnings...)
		w.summaries[out.function] = result.Summary
		out.rewritten = out.rewritten || result.Changed
		out.stats.Add(&result.Stats)
		if err != nil {
			return false, err
		}
		if w.config.GlobalRoots || w.config.writesFrameRecords() {
			globalroots.MarkIfUnmapped(f, strategy)
		}
		stripped := w.strip(f)
		return result.Changed || stripped, nil
	}
}

// reportModuleHazards adds the warnings that take more than one function to see.
func (r *run) reportModuleHazards() {
	summaries := slices.DeleteFunc(r.summaries, func(s *hazards.Summary) bool { return s == nil })
	read := func(g *ir.Global) *ir.Func {
		w := r.worker(0)
		err := w.bodies.Read(g, &w.f)
		if err != nil || w.verifier.Function(&w.f) != nil {
			return nil
		}
		return &w.f
	}
	for _, warning := range hazards.OfModule(summaries, r.leaves, read) {
		if wants := r.config.ModuleWarning; wants == nil || wants(r.functions[functionAt(r.functions, warning.Pos)], warning) {
			r.report.add(warning)
		}
	}
}

// readCallee reads a body that will run as it is written, and so not one that gets polls.
func (w *worker) readCallee(g *ir.Global, f *ir.Func) bool {
	getsPolls := g.GC != "" && slices.Contains(w.config.Passes, PlaceSafepoints)
	return !getsPolls && !g.IsInterposable() && w.bodies.Read(g, f) == nil && w.verifier.Function(f) == nil
}

func (w *worker) strip(f *ir.Func) (changed bool) {
	if !w.strips {
		return false
	}
	return strip.Body(f)
}

// printedPrototype returns the prototype of a function as the output has it.
func (r *run) printedPrototype(g *ir.Global) ir.Prototype {
	m := r.input.Module
	if g.Intrinsic != ir.NotIntrinsic && r.config.Upgrade {
		if stock, known := facts.LookupIntrinsic(g.Name); known {
			return stockPrototype(m, g, stock)
		}
	}
	if r.strips {
		return strip.Prototype(m, g)
	}
	return g.Prototype
}

// stockPrototype gives an intrinsic the attributes that LLVM 22 gives it.
// Its parameters keep theirs if it is declared in an older form, which LLVM upgrades by itself.
func stockPrototype(m *ir.Module, g *ir.Global, stock facts.Intrinsic) ir.Prototype {
	set := func(text string) *ir.Attrs { return m.Attrs.Of(ir.SplitAttrs(text)...) }
	prototype := g.Prototype
	prototype.FnAttrs = set(stock.FnAttrs)
	if !strings.Contains(stock.ResultAttrs, "range(") { // whose type depends on the overload
		prototype.ResultAttrs = set(stock.ResultAttrs)
	}
	params := g.ValueType.Params
	if len(stock.ParamAttrs) > len(params) {
		return prototype
	}
	var attrs []*ir.Attrs
	for i, text := range stock.ParamAttrs {
		needsPointer := strings.Contains(text, "captures") || strings.Contains(text, "only") || strings.Contains(text, "noalias")
		if needsPointer && !params[i].HasPointerLanes() || strings.Contains(text, "range(") {
			return prototype
		}
		attrs = append(attrs, set(text))
	}
	prototype.ParamAttrs = attrs
	return prototype
}
