package check

// This file reports the roots that name the wrong object: the bases of relocates, and the loads from frames.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (c *Checker) checkBases() {
	g := &c.graph
	c.pairs.reset(g, &c.origins)
	c.marked.Reset(len(g.cells))
	c.doubtedBases = false
	for _, relocate := range g.relocates {
		if c.isFull(sureFault) {
			return
		}
		c.checkBase(relocate)
	}
	var last ir.Value
	for _, t := range c.words.touches {
		if slot := c.words.slotOf(t.word); slot.isRegion && !slot.open && c.f.Op(t.instr) == ir.OpLoad && t.instr != last {
			last = t.instr
			c.checkReload(t.instr)
		}
	}
	if c.pairs.budget < 0 {
		c.report(tooTangled, c.f.First(c.f.Entry()), func() string {
			return "the merges of pointers are too tangled to follow, so some roots were not checked for a base in another object"
		})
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
			if !found {
				c.checkIsObject(relocate, base, i)
			}
			continue
		}
		isNew := c.marked.Add(distance.cause)
		switch {
		case !isNew:
		case base == derived && slices.Contains(ownDeoptOperands(f, safepoint), base): // checkDeoptState has warned
		case fault == "":
			fault = "is an interior pointer, made by " + c.wording.located(f, g.cells[distance.cause].value)
		}
	}
	if fault != "" {
		c.report(sureFault, relocate, func() string {
			return fmt.Sprintf("wrong base for %s at %s: its base %s %s; relocate it with the start of its own object as the base",
				f.Describe(derived), c.wording.safepoint(f, safepoint), f.Describe(base), fault)
		})
	}
}

// checkIsObject looks at a base that suits its pointer, but that a collector may choke on.
func (c *Checker) checkIsObject(relocate, base ir.Value, lane int) {
	f, g := c.f, &c.graph
	bits := c.origins.of[g.lane(base, lane)]
	var content string
	switch {
	case !c.shapes.strategy.IsPointer(f.Type(base)), c.doubtedBases:
		return
	case bits.has(undefinedBits) && f.Type(base).IsVector(): // a scalar is poison only on paths that do not use it
		content = "poison in some lanes"
	case bits.has(stackBits):
		content = "a stack address"
	default:
		return
	}
	c.doubtedBases = true
	c.report(noObjectAsBase, relocate, func() string {
		return fmt.Sprintf("the base %s, which the collector is shown, may be %s; leave it out, or use null as the base", f.Describe(base), content)
	})
}

func (c *Checker) describeMismatch(p pair) string {
	source := c.describeSource(p.derived)
	switch {
	case p.base == undefinedCell:
		return "is poison or undef where the pointer comes from " + source
	case !isOwn(p.base):
		return "is a constant where the pointer comes from " + source
	}
	return fmt.Sprintf("is another object: it comes from %s where the pointer comes from %s", c.describeSource(p.base), source)
}

func (c *Checker) describeSource(id cellID) string {
	switch {
	case !isOwn(id):
		return "a constant"
	case c.graph.cells[id].inMemory:
		return fmt.Sprintf("the stores before line %d", c.wording.line(c.f, c.graph.cells[id].value))
	}
	return c.wording.located(c.f, c.graph.cells[id].value)
}

// checkReload holds a load from a frame to its name. Any live word is a valid pointer, so
// only the name, as in %p.reloaded, says which one the program meant.
func (c *Checker) checkReload(load ir.Value) {
	f, g := c.f, &c.graph
	name, isReload := strings.CutSuffix(strings.TrimRight(f.Name(load), "0123456789"), ".reloaded")
	if !isReload {
		return
	}
	meant, _ := f.Lookup(name)
	if meant == 0 || f.Type(meant) != f.Type(load) || c.timeline.times[meant] >= c.timeline.times[load] ||
		!f.Dominators().Dominates(f.DefiningBlock(meant), f.BlockOf(load)) {
		return
	}
	for i, id := range g.of(load) {
		if g.cells[id].open { // an optimizer has merged it with another load
			return
		}
		if p, found := c.pairs.mismatch(id, g.lane(meant, i)); found && p.base != undefinedCell {
			c.report(sureFault, load, func() string {
				return fmt.Sprintf("%s does not reload %s: its word holds what comes from %s where that pointer comes from %s",
					f.Describe(load), f.Describe(meant), c.describeSource(p.base), c.describeSource(p.derived))
			})
			return
		}
	}
}
