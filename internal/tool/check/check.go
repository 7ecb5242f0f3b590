// Package check validates IR that has been rewritten for a moving collector, by whatever tool.
// It asks three things of each function:
//
//   - Is a GC pointer used after a safepoint that did not update it? (stale.go)
//   - Is each base the start of its derived pointer's object? (bases.go)
//   - Does each frame record describe words that a collector can use? (frames.go)
//
// A call in a function with linked frames counts as a statepoint, whose record is what the chain shows there (chain.go).
//
// Whether the program keeps the rules for front ends is another question, which the analysis of
// the contract answers. So this package takes every GC pointer that enters a function for the
// start of an object, and looks into no callee.
//
// It shares nothing with the rewrite but the graph and the list of leaf calls, so that one bug
// cannot blind both. It computes neither live sets nor bases, and reads no value's name.
package check

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Checker checks functions of one module in turn, reusing its memory.
type Checker struct {
	Leaves *gc.Leaves
	// Limit is the most diagnostics of one name, or of none, that a function gets.
	Limit int

	f        *ir.Func
	strategy *gc.Strategy
	found    []*diag.Diagnostic
	counts   [diag.NumNames]int
	wording  safepointir.Wording

	timeline  safepointir.Timeline
	chain     chain
	frame     frame
	addresses addresses
	graph     graph
	origins   origins
	offsets   offsets
	effects   effects
	contents  contents
	staleness staleness
	pairs     pairWalk
}

// New returns the Function method of a new Checker, for one goroutine.
func New(leaves *gc.Leaves, limit int) func(*ir.Func, *gc.Strategy) []*diag.Diagnostic {
	return (&Checker{Leaves: leaves, Limit: limit}).Function
}

// Function returns what is wrong with a valid, managed function, in source order.
func (c *Checker) Function(f *ir.Func, strategy *gc.Strategy) []*diag.Diagnostic {
	c.f, c.strategy, c.found, c.counts = f, strategy, nil, [diag.NumNames]int{}
	c.timeline.Compute(f, c.mayCollect)
	c.chain.follow(&c.timeline)
	if !c.checkChain() || len(c.timeline.Safepoints) == 0 {
		return c.found
	}
	c.frame.read(&c.timeline, &c.chain)
	c.addresses.compute(&c.timeline, &c.frame)
	c.graph.build(&c.timeline, strategy, &c.addresses)
	c.origins.compute(&c.graph)
	c.offsets.compute(&c.graph, &c.origins)
	c.effects.list(&c.frame, &c.addresses, &c.graph, &c.origins, &c.offsets)
	c.contents.solve(&c.timeline, &c.frame, &c.effects)
	c.staleness.compute(&c.graph, &c.origins, c.contents.badLoads)

	c.checkUses()
	c.checkStatepoints()
	c.checkBases()
	c.checkFrame()
	slices.SortStableFunc(c.found, func(x, y *diag.Diagnostic) int { return cmp.Compare(x.Pos, y.Pos) })
	return c.found
}

// mayCollect holds of statepoints, and of the calls that should have become statepoints.
func (c *Checker) mayCollect(call ir.Value) bool {
	f := c.f
	switch f.Intrinsic(call) {
	case ir.GCStatepoint:
		return true
	case ir.Patchpoint:
		const target = 2
		args := f.CallArgs(call)
		return len(args) > target && !f.IsZero(args[target]) && !f.CallHas(call, ir.GCLeaf)
	case ir.GCRelocate, ir.GCResult:
		return false
	case ir.AtomicMemcpy, ir.AtomicMemmove: // these collect only once a rewrite has made them calls into the runtime
		return false
	}
	return c.Leaves.Reason(f, call) == gc.NotLeaf
}

// report takes a function for the message, since one that is past the limit must cost nothing.
func (c *Checker) report(name diag.Name, at ir.Value, message func() string) {
	if c.counts[name] < c.Limit {
		c.counts[name]++
		d := diag.Errorf(c.f.Pos(at), "in function %s: %s", c.f.Global.Ref, message())
		if name != diag.NoName {
			d.Severity, d.Name = diag.Warning, name // the policy decides what becomes of it
		}
		c.found = append(c.found, d)
	}
}
