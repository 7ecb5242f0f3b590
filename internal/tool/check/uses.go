package check

// This file reports the uses of stale addresses, and the calls that no stack map can describe.

import (
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// checkUses reports each stale pointer once. All that is wrong with calls that
// were never rewritten makes one finding, since it has one remedy.
func (c *Checker) checkUses() {
	c.marked.Reset(len(c.graph.cells))
	c.staleSlots.Reset(len(c.slots.all))
	var acrossUnwrapped staleOperand
	var resumed ir.Value
	found := func(use staleOperand) {
		switch {
		case c.marked.Has(use.cell), use.safepoint == resumed && resumed != 0:
		case c.calls.kinds[use.safepoint] == unwrappedCall:
			if acrossUnwrapped.user == 0 {
				acrossUnwrapped = use
			}
		default:
			c.marked.Add(use.cell)
			c.reportStale(use)
			if c.calls.resumes[use.safepoint] {
				resumed = use.safepoint
			}
		}
	}
	for v, now := range c.timeline.instrs() {
		c.staleness.eachUse(v, now, found)
	}
	c.checkStaleReads()
	c.reportUnwrapped(acrossUnwrapped)
}

func (c *Checker) reportStale(use staleOperand) {
	f, w := c.f, &c.wording
	source := c.graph.cells[use.source].value
	isDisguised := use.class == integerClass || c.origins.of[use.cell].has(disguisedAddress)
	switch {
	case use.touch != nil:
		kind := sureFault
		c.staleSlots.Add(c.words.all[use.touch.word].slot)
		if slot := c.words.slotOf(use.touch.word); isDisguised || slot.open && !slot.isRegion || !c.calls.allWrapped {
			kind = staleSlot
		}
		c.report(kind, use.user, func() string {
			return fmt.Sprintf("use of the stale pointer %s: %s", copyOf(f, use.operand, source), c.describeWait(use.touch))
		})
	case c.calls.resumes[use.safepoint]:
		c.report(secondReturn, use.user, func() string {
			return fmt.Sprintf("%s is used after the returns_twice call to %s on line %d, and a collection before the second return leaves it stale; rewrite with --roots=frame",
				copyOf(f, use.operand, source), calleeOf(f, use.safepoint), w.line(f, use.safepoint))
		})
	case c.calls.kinds[use.safepoint] == falseLeafCall:
		c.report(falseLeaf, use.user, func() string {
			return fmt.Sprintf(`use of the stale pointer %s: %s is called as a leaf on line %d, but its body makes a call that may collect; remove "gc-leaf-function" or mark that call too`,
				copyOf(f, use.operand, source), calleeOf(f, use.safepoint), w.line(f, use.safepoint))
		})
	case c.graph.cells[use.source].class == integerClass || isDisguised && c.graph.cells[use.source].class == nativeClass:
		kind := staleAddress
		if use.class == managedClass {
			kind = sureFault
		}
		c.report(kind, use.user, func() string {
			return fmt.Sprintf("use of the stale pointer %s, which holds an address that %s took: %s may have moved its object; convert the GC pointer after the call",
				f.Describe(use.operand), w.located(f, source), w.safepoint(f, use.safepoint))
		})
	default:
		c.report(sureFault, use.user, func() string { return w.staleUse(f, StaleUse{use.user, use.operand, use.safepoint}, source) })
	}
}

func (c *Checker) reportUnwrapped(use staleOperand) {
	f, unwrapped := c.f, c.calls.unwrapped
	remedy := `rewrite the module with rs4gc opt, or mark the call "gc-leaf-function" if it cannot collect`
	if others := len(unwrapped) - 1; others > 0 {
		remedy = fmt.Sprintf("the function has %d more like it; %s", others, remedy)
	}
	switch {
	case use.user != 0 && !c.result.isManaged:
		c.report(missingStrategy, use.safepoint, func() string {
			return fmt.Sprintf(`the call to %s may collect, and the function has no gc attribute, so %s is stale at line %d; give it one, or mark the call "gc-leaf-function"`,
				calleeOf(f, use.safepoint), f.Describe(use.operand), c.wording.line(f, use.user))
		})
	case use.user != 0:
		c.report(sureFault, use.safepoint, func() string {
			return fmt.Sprintf("the call to %s was never rewritten into a statepoint, so %s is stale at line %d; %s",
				calleeOf(f, use.safepoint), f.Describe(use.operand), c.wording.line(f, use.user), remedy)
		})
	case len(unwrapped) > 0 && c.result.isManaged:
		c.report(neverRewritten, unwrapped[0], func() string {
			return fmt.Sprintf("the call to %s was never rewritten into a statepoint, so it has no stack map record; %s", calleeOf(f, unwrapped[0]), remedy)
		})
	}
}

func (c *Checker) checkStatepoints() {
	f := c.f
	for _, safepoint := range c.calls.collecting {
		if c.timeline.collects[safepoint] {
			c.checkDeoptState(safepoint)
		}
		_, isInFunclet := f.Bundle(safepoint, "funclet")
		live, _ := f.Bundle(safepoint, "gc-live")
		if isInFunclet && (len(live) > 0 || gc.HasRecord(f, safepoint)) {
			c.report(inFunclet, safepoint, func() string {
				return fmt.Sprintf("the call to %s has roots and is inside a funclet, whose frame the stack map does not describe; leave the funclet first", calleeOf(f, safepoint))
			})
		}
	}
}

func (c *Checker) checkDeoptState(safepoint ir.Value) {
	f := c.f
	state, _ := f.Bundle(safepoint, "deopt")
	for _, operand := range state {
		moves := func(id cellID) bool {
			return c.graph.cells[id].class == managedClass && c.origins.of[id].has(wholeAddress)
		}
		if f.Type(operand).IsAggregate() && slices.ContainsFunc(c.graph.of(operand), moves) {
			c.report(sureFault, safepoint, func() string {
				return fmt.Sprintf("the deopt operand %s is an aggregate that holds a GC pointer, which the safepoint cannot update; pass its fields one by one", f.Describe(operand))
			})
		}
		isInterior := func(id cellID) bool { return moves(id) && c.distances.of[id].isInterior() }
		if !f.Type(operand).IsAggregate() && slices.ContainsFunc(c.graph.of(operand), isInterior) {
			// Only the runtime knows whether it copes.
			c.report(interiorDeopt, safepoint, func() string {
				return fmt.Sprintf("the interior pointer %s is a deopt operand, which a stack map takes for the start of an object; pass its base and its offset instead", f.Describe(operand))
			})
		}
	}
}
