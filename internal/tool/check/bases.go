package check

// This file reports the operands of statepoints that a collector would misread.

import (
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

func (c *Checker) checkStatepoints() {
	f := c.f
	for _, safepoint := range c.timeline.Safepoints {
		for _, operand := range ownDeoptOperands(f, safepoint) {
			c.checkDeoptOperand(safepoint, operand)
		}
		_, isInFunclet := f.Bundle(safepoint, "funclet")
		live, _ := f.Bundle(safepoint, "gc-live")
		if isInFunclet && (len(live) > 0 || gc.HasRecord(f, safepoint)) {
			c.report(diag.InFunclet, safepoint, func() string {
				return fmt.Sprintf("the call to %s has roots and is inside a funclet, whose frame the stack map does not describe; leave the funclet first", safepointir.DescribeCallee(f, safepoint))
			})
		}
	}
}

// ownDeoptOperands returns a call's deopt operands, less its frame record.
func ownDeoptOperands(f *ir.Func, call ir.Value) []ir.Value {
	if gc.HasRecord(f, call) {
		record, _ := gc.ReadRecord(f, call) // a damaged one is reported elsewhere, and has none
		return record.Deopt
	}
	operands, _ := f.Bundle(call, "deopt")
	return operands
}

func (c *Checker) checkDeoptOperand(safepoint, operand ir.Value) {
	f, nodes := c.f, c.graph.of(operand)
	moves := func(id nodeID) bool { return c.graph.nodes[id].isGC && c.origins.mayMove(id) }
	switch {
	case f.Type(operand).IsAggregate() && slices.ContainsFunc(nodes, moves):
		c.report(diag.NoName, safepoint, func() string {
			return fmt.Sprintf("the deopt operand %s is an aggregate that holds a GC pointer, which the safepoint cannot update; pass its fields one by one", f.Describe(operand))
		})
	case c.strategy.IsPointer(f.Type(operand)) && slices.ContainsFunc(nodes, c.offsets.isInterior):
		c.report(diag.InteriorDeopt, safepoint, func() string {
			return fmt.Sprintf("the interior pointer %s is a deopt operand, which a stack map takes for the start of an object; pass its base and its offset instead", f.Describe(operand))
		})
	}
}

// checkBases reports each cause once, since a wrong base stays wrong at every later safepoint.
func (c *Checker) checkBases() {
	f := c.f
	c.pairs.reset(&c.graph, &c.origins)
	reportedCauses := map[nodeID]bool{}
	for _, relocate := range c.graph.relocates {
		base, pointer := f.Relocated(relocate)
		if fault := c.wrongBase(relocate, reportedCauses); fault != "" {
			c.report(diag.NoName, relocate, func() string {
				return fmt.Sprintf("wrong base for %s at %s: its base %s %s; relocate it with the start of its own object as the base",
					f.Describe(pointer), c.wording.Safepoint(f, f.StatepointOf(f.Arg(relocate, 0))), f.Describe(base), fault)
			})
		} else if content := c.nonObjectIn(base); content != "" && c.counts[diag.NoObject] == 0 {
			c.report(diag.NoObject, relocate, func() string {
				return fmt.Sprintf("the base %s, which the collector is shown, may be %s; leave it out, or use null as the base", f.Describe(base), content)
			})
		}
	}
	if c.pairs.budget < 0 {
		c.report(diag.TooTangled, f.First(f.Entry()), func() string {
			return "the merges of pointers are too tangled to follow, so some roots were not checked for a base in another object"
		})
	}
}

// wrongBase says what is wrong with the base of a relocate, or returns "".
func (c *Checker) wrongBase(relocate ir.Value, reportedCauses map[nodeID]bool) (fault string) {
	f, g := c.f, &c.graph
	base, pointer := f.Relocated(relocate)
	for i, id := range g.of(pointer) {
		cause := c.offsets.of[g.lane(base, i)].cause
		switch {
		case !c.offsets.isInterior(g.lane(base, i)):
			if p, found := c.pairs.mismatch(g.lane(base, i), id); found {
				fault = c.describeMismatch(p)
			}
		case !reportedCauses[cause]:
			reportedCauses[cause] = true
			// A deopt operand is its own base, and has a finding already.
			if base != pointer || !slices.Contains(ownDeoptOperands(f, f.StatepointOf(f.Arg(relocate, 0))), base) {
				fault = "is an interior pointer, made by " + c.wording.Located(f, g.nodes[cause].value)
			}
		}
	}
	return fault
}

// nonObjectIn describes what a collector may choke on in a base that suits its pointer, or returns "".
func (c *Checker) nonObjectIn(base ir.Value) string {
	var all origin
	for _, id := range c.graph.of(base) {
		all |= c.origins.of[id]
	}
	switch typ := c.f.Type(base); {
	case !c.strategy.IsPointer(typ):
	case all.has(fromUndefined) && typ.IsVector(): // a scalar is poison only on paths that do not use it
		return "poison in some lanes"
	case all.has(fromStack):
		return "a stack address"
	}
	return ""
}

func (c *Checker) describeMismatch(p pair) string {
	source := c.describeSource(p.derived)
	switch {
	case p.base == undefinedNode:
		return "is poison or undef where the pointer comes from " + source
	case p.base < numberNode:
		return "is a constant where the pointer comes from " + source
	}
	return fmt.Sprintf("is another object: it comes from %s where the pointer comes from %s", c.describeSource(p.base), source)
}

func (c *Checker) describeSource(id nodeID) string {
	switch {
	case id == numberNode:
		return "an integer or a native pointer"
	case !isOwn(id):
		return "a constant"
	}
	return c.wording.Located(c.f, c.graph.nodes[id].value)
}
