package pipeline

import (
	"fmt"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/transform/strip"
)

// Printing says which steps of the rewrite to print to the log, as opt's -spp-print flags do.
type Printing struct{ LiveSets, LiveSetSizes, Bases bool }

func (w *worker) rewriteStage() stage {
	var current *outcome
	options := w.config.Rewrite
	options.CheckPhases = w.config.CheckGraph
	if printing := w.config.Print; printing != (Printing{}) {
		options.Trace = func(point rewrite.TracePoint, analysis *rewrite.Analysis) {
			current.log = printing.appendTrace(current.log, point, analysis)
		}
	}
	if w.ids != nil {
		options.StatepointID = func(g *ir.Global) uint64 {
			current.idsSpent++
			return w.ids[g.Pos][current.idsSpent-1]
		}
	}
	rewriter := rewrite.NewRewriter(w.input.Module, w.leaves, options)
	return func(f *ir.Func, out *outcome) (bool, error) {
		current = out
		strategy, err := w.config.Strategies.For(f.Global)
		if err != nil {
			return false, err
		}
		var result rewrite.Result
		if strategy != nil {
			result, err = rewriter.Rewrite(f, strategy)
			out.diagnostics, out.rewritten = append(out.diagnostics, result.Warnings...), out.rewritten || result.Changed
			if out.stats.Add(&result.Stats); err != nil {
				return false, err
			}
		}
		deleted := w.strips && strip.Body(f)
		return result.Changed || deleted, nil
	}
}

func (p Printing) appendTrace(log []byte, point rewrite.TracePoint, a *rewrite.Analysis) []byte {
	var text printer.Printer
	text.Number(a.Func)
	switch {
	case point == rewrite.LiveSetsFound:
		for i, set := range a.Live {
			log = p.appendLiveSet(log, &text, a.Func, a.Sites[i], set)
		}
		return log
	case point == rewrite.BasesFound && p.Bases:
		log = append(log, "Base Pairs (w/o Relocation):\n"...)
	case point == rewrite.BasesKeptLive && p.Bases:
		log = append(log, "Base Pairs: (w/Relocation)\n"...)
	default:
		return log
	}
	for _, v := range a.Bases.Pointers() {
		log = fmt.Appendf(log, " derived %s base %s\n", text.Value(v), text.Value(a.Bases.Of(v)))
	}
	return log
}

func (p Printing) appendLiveSet(log []byte, text *printer.Printer, f *ir.Func, site ir.Value, set []ir.Value) []byte {
	if p.LiveSets {
		log = append(log, "Live Variables:\n"...)
		for _, v := range set {
			definition := f.Type(v).String() + " " + text.Value(v)
			if f.Op(v).IsInstruction() {
				definition = "  " + text.Instr(v)
			}
			log = fmt.Appendf(log, " %s %s\n", f.Name(v), definition)
		}
	}
	if p.LiveSetSizes {
		name := f.Name(f.Callee(site))
		if g := f.GlobalOf(f.Callee(site)); g != nil {
			name = g.Name
		}
		log = fmt.Appendf(log, "Safepoint For: %s\nNumber live values: %d\n", name, len(set))
	}
	return log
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
