package pipeline

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/transform/backend"
	"github.com/rs4gc/rs4gc/internal/transform/globalroots"
	"github.com/rs4gc/rs4gc/internal/transform/linked"
	"github.com/rs4gc/rs4gc/internal/transform/strip"
)

func (w *worker) rewriteStage() stage {
	var current *outcome
	options := w.config.Rewrite
	options.CheckPhases = w.config.CheckGraph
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
	rewriter := rewrite.NewRewriter(w.contract, options)
	return func(f *ir.Func, out *outcome) (bool, error) {
		current = out
		strategy, err := w.config.StrategyOf(f.Global)
		if err != nil {
			return false, err
		}
		if strategy == nil {
			defined := w.summarizeUnmanaged(f, out, rewriter, w.strips)
			if w.strips && options.Roots != rewrite.LinkedRoots {
				backend.MendUnmanaged(f)
			}
			restored := w.restoreChain(f)
			return w.strip(f) || defined || restored, nil
		}
		if w.watches(f) {
			w.watcher.Rewriting(f)
		}
		if w.config.listsGlobals() {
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
		isLinked := options.Roots == rewrite.LinkedRoots
		if !isLinked && w.config.listsGlobals() {
			globalroots.MarkIfUnmapped(f, strategy)
		}
		restored := (!isLinked || result.Stats.Functions == 0) && w.restoreChain(f)
		stripped := w.strip(f)
		return result.Changed || restored || stripped, nil
	}
}

func (w *worker) restoreChain(f *ir.Func) (changed bool) {
	if w.config.keepsChain() {
		return linked.Restore(f, w.config.Rewrite.Chain)
	}
	return w.config.listsGlobals() && linked.RestoreThroughLibrary(f)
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
	if !r.strips {
		return g.Prototype
	}
	stripped := strip.Prototype(m, g)
	if r.config.Rewrite.Roots != rewrite.LinkedRoots || r.leaves.IsLibrary(g) {
		return stripped
	}
	return linked.Prototype(m, g, stripped, facts.IsLibraryName(g.Name))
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
