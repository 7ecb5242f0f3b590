package pipeline

import (
	"fmt"
	"strings"

	"github.com/rs4gc/rs4gc/internal/facts"
	"github.com/rs4gc/rs4gc/internal/passes"
	"github.com/rs4gc/rs4gc/internal/printer"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// Printing says which steps of the rewrite to print to the log, as opt's -spp-print flags do.
type Printing struct{ LiveSets, LiveSetSizes, Bases bool }

func (w *worker) rewriteStage() stage {
	var current *outcome
	options := w.config.Rewrite
	if printing := w.config.Print; printing != (Printing{}) {
		options.Trace = func(point passes.TracePoint, analysis *passes.Analysis) {
			current.log = printing.appendTrace(current.log, point, analysis)
		}
	}
	if w.ids != nil {
		options.StatepointID = func(g *ssa.Global) uint64 {
			current.idsSpent++
			return w.ids[g.Pos][current.idsSpent-1]
		}
	}
	rewriter := passes.NewRewriter(w.input.Module, w.leaves, options)
	return func(f *ssa.Func, out *outcome) (bool, error) {
		current = out
		strategy, err := w.config.Strategies.For(f.Global)
		if err != nil {
			return false, err
		}
		var result passes.Result
		if strategy != nil {
			result, err = rewriter.Rewrite(f, strategy)
			out.diagnostics, out.rewritten = append(out.diagnostics, result.Warnings...), out.rewritten || result.Changed
			if out.stats.Add(&result.Stats); err != nil {
				return false, err
			}
		}
		deleted := w.strips && rewriter.Strip(f)
		return result.Changed || deleted, nil
	}
}

func (p Printing) appendTrace(log []byte, point passes.TracePoint, a *passes.Analysis) []byte {
	var text printer.Printer
	text.Number(a.Func)
	switch {
	case point == passes.LiveSetsFound:
		for i, set := range a.Live {
			log = p.appendLiveSet(log, &text, a.Func, a.Sites[i], set)
		}
		return log
	case point == passes.BasesFound && p.Bases:
		log = append(log, "Base Pairs (w/o Relocation):\n"...)
	case point == passes.BasesKeptLive && p.Bases:
		log = append(log, "Base Pairs: (w/Relocation)\n"...)
	default:
		return log
	}
	for _, v := range a.Bases.Pointers() {
		log = fmt.Appendf(log, " derived %s base %s\n", text.Value(v), text.Value(a.Bases.Of(v)))
	}
	return log
}

func (p Printing) appendLiveSet(log []byte, text *printer.Printer, f *ssa.Func, site ssa.Value, set []ssa.Value) []byte {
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
func (r *run) printedPrototype(g *ssa.Global) ssa.Prototype {
	m := r.input.Module
	if g.Intrinsic != ssa.NotIntrinsic && r.config.Upgrade {
		if stock, known := facts.LookupIntrinsic(g.Name); known {
			return stockPrototype(m, g, stock)
		}
	}
	if r.strips {
		return passes.StripPrototype(m, g)
	}
	return g.Prototype
}

// stockPrototype gives an intrinsic the attributes that LLVM 22 gives it.
// Its parameters keep theirs if it is declared in an older form, which LLVM upgrades by itself.
func stockPrototype(m *ssa.Module, g *ssa.Global, stock facts.Intrinsic) ssa.Prototype {
	set := func(text string) *ssa.Attrs { return m.Attrs.Of(ssa.SplitAttrs(text)...) }
	prototype := g.Prototype
	prototype.FnAttrs = set(stock.FnAttrs)
	if !strings.Contains(stock.ResultAttrs, "range(") { // whose type depends on the overload
		prototype.ResultAttrs = set(stock.ResultAttrs)
	}
	params := g.ValueType.Params
	if len(stock.ParamAttrs) > len(params) {
		return prototype
	}
	var attrs []*ssa.Attrs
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
