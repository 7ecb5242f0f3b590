package escape

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file finds under which functions a collection may happen, and which run among managed code.

// Calls is one function's part of the call graph.
type Calls struct {
	// Leaves are the functions of the module that it calls without a statepoint.
	Leaves []*ir.Global
	// SafepointCallees are the functions outside the module to which it hands one GC pointer at a safepoint.
	SafepointCallees []*ir.Global

	// callees are what it calls, as far as that can tell anything, and addressTaken the functions that it uses otherwise.
	callees      []symbol
	addressTaken []*ir.Global
	// collects says that it calls unseen code that may collect, and runsManaged that it is managed or calls what is.
	collects, runsManaged bool
}

func (c *Calls) reset(isManaged bool) {
	*c = Calls{c.Leaves[:0], c.SafepointCallees[:0], c.callees[:0], c.addressTaken[:0], false, isManaged}
}

func (c *Calls) clone() Calls {
	return Calls{copyOf(c.Leaves), copyOf(c.SafepointCallees), copyOf(c.callees), copyOf(c.addressTaken), c.collects, c.runsManaged}
}

// Callee returns the function of the module that a call runs, if it names one, and whether the call is taken not to collect.
func Callee(f *ir.Func, call ir.Value, leaves *gc.Leaves) (callee *ir.Global, isLeaf bool) {
	reason := leaves.Reason(f, call)
	callee = gc.CallSiteOf(f, call).Callee
	if reason == gc.Library && gc.Callback(f, call) != 0 {
		callee = gc.FunctionAt(f, gc.Callback(f, call))
	}
	if callee != nil && !callee.IsDefinedFunction() {
		callee = nil
	}
	return callee, reason != gc.NotLeaf && reason != gc.AlreadyStatepoint && reason != gc.MustTail && !gc.SwitchesCoroutine(f, call)
}

func (b *builder) addToCallGraph(call ir.Value, target symbol) {
	callee, isLeaf := target.global, false
	if !b.IsManaged || !b.isCollection(call) || len(b.Found.ReturnsTwice) > 0 {
		callee, isLeaf = Callee(b.f.Func, call, b.Leaves)
	}
	switch {
	case callee == nil && isLeaf:
		return
	case callee == nil:
		b.collects = true
	default:
		target, b.runsManaged = symbol{global: callee}, b.runsManaged || callee.GC != ""
		if isLeaf {
			b.Calls.Leaves = append(b.Calls.Leaves, callee)
		}
	}
	tellsAnything := target.signature != nil || callee != nil && (callee.GC == "" || !b.collects)
	if n := len(b.Calls.callees); tellsAnything && (n == 0 || b.Calls.callees[n-1] != target) {
		b.Calls.callees = append(b.Calls.callees, target)
	}
}

// A CallGraph says what may happen under and above each function of a module.
type CallGraph struct {
	index                 map[symbol]int32
	collects, runsManaged []bool
}

// SolveCalls joins the calls of all functions.
func SolveCalls(m *ir.Module, summaries []*Summary) *CallGraph {
	g := &CallGraph{index: make(map[symbol]int32, len(summaries))}
	for i, s := range summaries {
		g.index[symbol{global: s.Function}] = int32(i)
	}
	var callers, callees dense.Groups[int32, int32]
	for i, s := range summaries {
		for _, callee := range s.callees {
			to, isKnown := g.index[callee]
			if !isKnown && callee.signature != nil {
				to, isKnown = int32(len(g.index)), true
				g.index[callee] = to
			}
			if isKnown {
				callers.Add(to, int32(i))
				callees.Add(int32(i), to)
			}
		}
	}
	if len(g.index) > len(summaries) {
		for _, function := range takenAddresses(m, summaries) {
			calls, isCalled := g.index[symbol{signature: function.ValueType}]
			if to, isKnown := g.index[symbol{global: function}]; isCalled && isKnown {
				callees.Add(calls, to)
			}
		}
	}
	spread := func(edges *dense.Groups[int32, int32], has func(*Summary) bool) []bool {
		marks := make([]bool, len(g.index))
		for i, s := range summaries {
			marks[i] = has(s)
		}
		edges.Finish(len(g.index))
		dense.MarkReachable(marks, edges)
		return marks
	}
	g.collects = spread(&callers, func(s *Summary) bool { return s.collects })
	g.runsManaged = spread(&callees, func(s *Summary) bool { return s.runsManaged })
	return g
}

// Collects reports whether a collection may happen under a function of the module.
func (g *CallGraph) Collects(function *ir.Global) bool {
	i, isKnown := g.index[symbol{global: function}]
	return !isKnown || g.collects[i]
}

// RunsAmongManaged reports whether a function that was summarized calls managed code, or may be called under it.
func (g *CallGraph) RunsAmongManaged(function *ir.Global) bool {
	return g.runsManaged[g.index[symbol{global: function}]]
}
