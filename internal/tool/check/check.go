// Package check finds faults in IR that has been rewritten for a moving
// collector, by whatever means: uses of pointers that a safepoint has made
// stale, and relocates that name the wrong base.
//
// It is the rewrite's witness, so it shares nothing with it but the graph and
// the list of leaf calls. It computes neither live sets nor bases.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Checker checks functions of one module in turn, reusing its memory.
type Checker struct {
	Leaves *gc.Leaves
	// Limit is the most errors, and the most warnings, that one function gets.
	Limit int

	f         *ir.Func
	words     Wording
	timeline  timeline
	graph     graph
	staleness staleness
	distances distances
	pairs     pairWalk
	// plainCalls are the calls that may collect and are not statepoints.
	plainCalls []ir.Value
	reported   dense.Set[cellID]
	found      []*diag.Diagnostic
	counts     [2]int // by severity
}

// Function returns the findings in a valid function, in source order.
func (c *Checker) Function(f *ir.Func, strategy *gc.Strategy) []*diag.Diagnostic {
	c.f, c.found, c.counts, c.plainCalls = f, nil, [2]int{}, c.plainCalls[:0]
	c.graph.shapes.use(strategy)
	c.timeline.compute(f, c.noteCall)
	c.graph.build(f, &c.timeline)
	c.staleness.compute(&c.graph)
	c.checkUses()
	c.checkBases()
	slices.SortStableFunc(c.found, func(x, y *diag.Diagnostic) int { return cmp.Compare(x.Pos, y.Pos) })
	return c.found
}

func (c *Checker) isFull(severity diag.Severity) bool { return c.counts[severity] >= c.Limit }

func (c *Checker) report(severity diag.Severity, at ir.Value, message string) {
	if !c.isFull(severity) {
		c.counts[severity]++
		c.found = append(c.found, finding(c.f, severity, at, message))
	}
}

// noteCall reports whether a call may collect.
func (c *Checker) noteCall(call ir.Value) bool {
	f := c.f
	switch f.Intrinsic(call) {
	case ir.GCStatepoint:
		return true
	case ir.Patchpoint:
		const target = 2
		if args := f.CallArgs(call); len(args) <= target || f.IsZero(args[target]) || f.CallHas(call, ir.GCLeaf) {
			return false
		}
	case ir.AtomicMemcpy, ir.AtomicMemmove:
		// These collect only once a rewrite has made them calls into the runtime.
		return false
	default:
		if c.Leaves.Reason(f, call) != gc.NotLeaf {
			return false
		}
	}
	c.plainCalls = append(c.plainCalls, call)
	return true
}

// checkUses reports each stale pointer once. All that is wrong with calls that
// were never rewritten makes one finding, since it has one remedy.
func (c *Checker) checkUses() {
	f := c.f
	c.reported.Reset(len(c.graph.cells))
	var acrossPlainCall StaleUse
	found := func(use StaleUse, stale cellID) {
		if f.Intrinsic(use.Safepoint) != ir.GCStatepoint {
			acrossPlainCall = cmp.Or(acrossPlainCall, use)
		} else if !c.reported.Has(stale) && !c.isFull(diag.Error) {
			c.reported.Add(stale)
			c.report(diag.Error, use.User, c.words.staleUse(f, use, c.graph.cells[stale].value))
		}
	}
	for v, now := range c.timeline.instrs() {
		c.staleness.eachUse(v, now, found)
		if c.timeline.collects[v] {
			c.checkDeoptState(v)
		}
	}
	if len(c.plainCalls) == 0 {
		return
	}
	remedy := `rewrite the module with rs4gc opt, or mark the call "gc-leaf-function" if it cannot collect`
	if others := len(c.plainCalls) - 1; others > 0 {
		remedy = fmt.Sprintf("the function has %d more like it; %s", others, remedy)
	}
	if use := acrossPlainCall; use.User != 0 {
		c.report(diag.Error, use.Safepoint, fmt.Sprintf("the call to %s was never rewritten into a statepoint, so %s is stale at line %d; %s",
			calleeOf(f, use.Safepoint), f.Describe(use.Value), c.words.line(f, use.User), remedy))
	} else {
		c.report(diag.Warning, c.plainCalls[0], fmt.Sprintf("the call to %s was never rewritten into a statepoint, so it has no stack map record; %s",
			calleeOf(f, c.plainCalls[0]), remedy))
	}
}

func (c *Checker) checkDeoptState(safepoint ir.Value) {
	f := c.f
	state, _ := f.Bundle(safepoint, "deopt")
	for _, operand := range state {
		moves := func(id cellID) bool { return c.staleness.ages[id].mobility == mobile }
		if f.Type(operand).IsAggregate() && slices.ContainsFunc(c.graph.of(operand), moves) {
			c.report(diag.Error, safepoint, fmt.Sprintf("the deopt operand %s is an aggregate that holds a GC pointer, which the safepoint cannot update; pass its fields one by one",
				f.Describe(operand)))
		}
	}
}

func (c *Checker) checkBases() {
	g := &c.graph
	if len(g.relocates) == 0 {
		return
	}
	c.distances.compute(g)
	c.pairs.reset(g)
	c.reported.Reset(len(g.cells))
	for _, relocate := range g.relocates {
		if c.isFull(diag.Error) {
			return
		}
		c.checkBase(relocate)
	}
	if c.pairs.budget < 0 {
		c.report(diag.Warning, g.relocates[0], "the merges of pointers are too tangled to follow, so some relocates were not checked for a base in another object")
	}
}

func (c *Checker) checkBase(relocate ir.Value) {
	f, g := c.f, &c.graph
	base, derived := f.Relocated(relocate)
	safepoint := f.StatepointOf(f.Arg(relocate, 0))
	var fault string
	for i, id := range g.of(derived) {
		distance := c.distances.of[g.lane(base, i)]
		if !distance.isInterior() {
			p, found := c.pairs.mismatch(g.lane(base, i), id)
			if found && fault == "" {
				fault = c.describeMismatch(p)
			}
			continue
		}
		isNew := c.reported.Add(distance.cause)
		switch {
		case !isNew:
		case base == derived && c.isDeoptOperand(safepoint, base):
			// The stack map format demands this, and only the runtime knows whether it copes.
			if !c.isFull(diag.Warning) {
				c.report(diag.Warning, relocate, fmt.Sprintf("the interior pointer %s is a deopt operand of %s, which makes it its own base; pass its base and its offset instead",
					f.Describe(derived), c.words.safepoint(f, safepoint)))
			}
		case fault == "":
			fault = "is an interior pointer, made by " + c.words.located(f, g.cells[distance.cause].value)
		}
	}
	if fault != "" {
		c.report(diag.Error, relocate, fmt.Sprintf("wrong base for %s at %s: its base %s %s; relocate it with the start of its own object as the base",
			f.Describe(derived), c.words.safepoint(f, safepoint), f.Describe(base), fault))
	}
}

func (c *Checker) isDeoptOperand(safepoint, v ir.Value) bool {
	state, _ := c.f.Bundle(safepoint, "deopt")
	return slices.Contains(state, v)
}

func (c *Checker) describeMismatch(p pair) string {
	f, cells := c.f, c.graph.cells
	source := c.words.located(f, cells[p.derived].value)
	switch cells[p.base].kind {
	case undefined:
		return "is poison or undef where the pointer comes from " + source
	case fixed:
		return "is a constant where the pointer comes from " + source
	}
	return fmt.Sprintf("is another object: it comes from %s where the pointer comes from %s", c.words.located(f, cells[p.base].value), source)
}
