package check

// This file follows addresses in disguise into other functions. One that is handed an
// address is checked once more, with the parameter or result taken for that address.

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// noteExit notes a port that is given a whole address as an integer or a native pointer.
func (c *Checker) noteExit(value ir.Value, to port) {
	g := &c.graph
	if kind := c.f.Type(value).Kind; kind != ir.IntKind && kind != ir.PointerKind {
		return
	}
	for i, id := range g.of(value) {
		// Only one of its callers may get back what a parameter brought.
		isEcho := to.param == resultPort && c.f.Op(g.cells[c.staleness.ages[id].eldest].value) == ir.OpParam && c.Module.handed != nil
		if g.shapeOf(value).lanes[i].class != managedClass && c.origins.of[id].has(wholeAddress) && !isEcho {
			c.result.exits = append(c.result.exits, to)
			return
		}
	}
}

// isHanded reports whether c is a parameter or a result that is given an address.
func (g *graph) isHanded(c cell, p port) bool { return c.class != managedClass && g.handed[p] }

// checkHanded reports the stale pointers. An integer that is only kept or compared may be the object's identity.
func (c *Checker) checkHanded() {
	isReported := map[cellID]bool{}
	found := func(use staleOperand) {
		if use.class == integerClass || isReported[use.source] || use.touch == nil && c.calls.kinds[use.safepoint] != statepointCall {
			return
		}
		isReported[use.source] = true
		c.report(staleAddress, use.user, func() string {
			return fmt.Sprintf("use of the stale pointer %s, which may hold an address from another function: a safepoint may have moved its object; hand over the GC pointer, and convert it after the call",
				c.f.Describe(use.operand))
		})
	}
	for v, now := range c.timeline.instrs() {
		c.staleness.eachUse(v, now, found)
	}
}

func (m *Module) followExits(results []*Result, recheck func(*ir.Global) *Result) {
	const mostVisits = 8 // keeps the work linear
	m.handed = map[port]bool{}
	defer func() { m.handed = nil }()
	callers := map[*ir.Global][]*Result{}
	for _, r := range results {
		for _, callee := range r.callees {
			callers[callee] = append(callers[callee], r)
		}
	}
	var queue []*Result
	isQueued, visits := map[*Result]bool{nil: true}, map[*Result]int{}
	deliver := func(exits []port) {
		for _, exit := range exits {
			if m.handed[exit] {
				continue
			}
			m.handed[exit] = true
			receivers := []*Result{m.results[exit.function]}
			if exit.param == resultPort {
				receivers = callers[exit.function]
			}
			for _, r := range receivers {
				if !isQueued[r] && visits[r] < mostVisits {
					isQueued[r], queue = true, append(queue, r)
					visits[r]++
				}
			}
		}
	}
	for _, r := range results {
		deliver(r.exits)
	}
	for i := 0; i < len(queue); i++ {
		r := queue[i]
		isQueued[r] = false
		again := recheck(r.function)
		if again == nil {
			return
		}
		deliver(again.exits)
		// A function with findings of its own would only repeat them.
		if len(r.Findings) == 0 {
			r.Findings = again.Findings
		}
	}
}
