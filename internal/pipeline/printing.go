package pipeline

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/rewrite"
)

// Printing says which steps of the rewrite to print to the log.
type Printing struct {
	// LiveSets, LiveSetSizes and Bases are opt's -spp-print flags.
	LiveSets, LiveSetSizes, Bases bool
	// After picks the phases after which the function is printed.
	After [len(rewrite.PhaseNames)]bool
}

func (p Printing) appendTrace(log []byte, point rewrite.TracePoint, a *rewrite.Analysis) []byte {
	if p == (Printing{}) {
		return log
	}
	var text printer.Printer
	text.Number(a.Func)
	if p.After[point] {
		log = appendFunction(log, &text, a, rewrite.PhaseNames[point])
	}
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

// appendFunction puts beside each site its live set and bases, as far as they are known.
func appendFunction(log []byte, text *printer.Printer, a *rewrite.Analysis, phase string) []byte {
	f, comments := a.Func, map[ir.Value][]byte{}
	for i, set := range a.Live {
		comment := []byte(" ; live:")
		for _, v := range set {
			comment = fmt.Appendf(comment, " %s", text.Value(v))
			if a.Bases != nil && a.Bases.IsDerived(v) {
				comment = fmt.Appendf(comment, " (base %s)", text.Value(a.Bases.Of(v)))
			}
		}
		comments[a.Sites[i]] = comment
	}
	log = fmt.Appendf(log, "; *** IR Dump After %s on %s ***\n%s\n", phase, f.Global.Ref, text.Heading())
	for _, b := range f.Blocks() {
		log = fmt.Appendf(log, "%s:\n", text.Block(b)[1:])
		for v := range f.Instrs(b) {
			log = fmt.Appendf(log, "  %s%s\n", text.Instr(v), comments[v])
		}
	}
	return append(log, "}\n"...)
}
