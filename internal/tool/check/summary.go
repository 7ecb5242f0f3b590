package check

// This file sums up a function for the others of its module.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (c *Checker) sumUp() {
	c.sumUpLoans()
	c.sumUpRoots()
	f := c.f
	for v := range c.timeline.instrs() {
		switch op := f.Op(v); {
		// It is for the runtime's own code to say where an object starts.
		case op == ir.OpRet && len(f.Args(v)) > 0 && c.result.isManaged:
			c.noteHandover(v, f.Arg(v, 0), port{f.Global, resultPort})
		case op.IsCall() && (f.Intrinsic(v) == ir.NotIntrinsic || f.Intrinsic(v) == ir.GCStatepoint):
			site := siteOf(f, v)
			if body := site.body(); body != nil && c.result.isManaged {
				for i, arg := range site.args {
					c.noteHandover(v, arg, port{body, i})
				}
			}
		}
	}
}

func (c *Checker) sumUpLoans() {
	own := &c.result.summary
	c.findSupplies()
	for _, slot := range c.slots.all {
		if slot.param < 0 {
			continue
		}
		terms := loan{keeps: slot.escapes}
		for id := slot.words.first; id < slot.words.end; id++ {
			terms.effects = c.contents.uses[id].appendEffects(terms.effects, c.words.all[id])
		}
		if own.loans == nil {
			own.loans = map[int]loan{}
		}
		own.loans[slot.param] = terms
		own.assumesNoFrames = own.assumesNoFrames || slot.owned
	}
}

// findSupplies notes what the function writes to its caller's words.
func (c *Checker) findSupplies() {
	var written []cellID
	for _, t := range c.words.touches {
		if t.action == writes && c.words.slotOf(t.word).param >= 0 && c.words.all[t.word].managed {
			written = append(written, t.cell)
			use := &c.contents.uses[t.word]
			use.supply.isInterior = use.supply.isInterior || c.distances.of[t.cell].isInterior()
		}
	}
	var params uint32
	for _, p := range c.portsBehind(written) {
		if p.param != resultPort {
			params |= paramBit(p.param)
		}
	}
	for id := range c.contents.uses {
		c.contents.uses[id].supply.params = params
	}
}

// sumUpRoots walks back from all that the collector is shown as a base.
func (c *Checker) sumUpRoots() {
	g := &c.graph
	var stack []cellID
	for _, relocate := range g.relocates {
		base, _ := c.f.Relocated(relocate)
		stack = append(stack, g.of(base)...)
	}
	for _, t := range c.words.touches {
		if t.action == writes && c.words.slotOf(t.word).isRegion {
			stack = append(stack, t.cell)
		}
	}
	c.result.roots = c.portsBehind(stack)
}

// portsBehind returns the ports that some cells may come from. It takes over the slice.
func (c *Checker) portsBehind(stack []cellID) (ports []port) {
	g := &c.graph
	c.marked.Reset(len(g.cells))
	for i := 0; i < len(stack); i++ {
		id := stack[i]
		if c.marked.Has(id) {
			continue
		}
		c.marked.Add(id)
		stack = append(stack, g.inputsOf(id)...)
		if p, found := c.portOf(id); found {
			ports = append(ports, p)
		}
	}
	return ports
}

// portOf returns the parameter, or the result of a function of the module, that a cell is.
func (c *Checker) portOf(id cellID) (port, bool) {
	f, entered := c.f, &c.graph.cells[id]
	if entered.kind != given || entered.class != managedClass {
		return port{}, false
	}
	v := entered.value
	if f.Intrinsic(v) == ir.GCResult {
		v = f.StatepointOf(f.Arg(v, 0))
	}
	if f.Op(v) == ir.OpParam {
		return port{f.Global, slices.Index(f.Params, v)}, true
	}
	if !f.Op(v).IsCall() {
		return port{}, false
	}
	body := siteOf(f, v).body()
	return port{body, resultPort}, body != nil
}

func (c *Checker) noteHandover(at, pointer ir.Value, to port) {
	g, own := &c.graph, &c.result.summary
	for i, id := range g.of(pointer) {
		if g.shapeOf(pointer).lanes[i].class != managedClass {
			continue
		}
		if c.distances.of[id].isInterior() || c.origins.of[id].has(stackBits) {
			kind := "the interior pointer "
			if c.origins.of[id].has(stackBits) {
				kind = "the stack address "
			}
			own.handovers = append(own.handovers, handover{to: to, pos: c.f.Pos(at), pointer: kind + c.f.Describe(pointer)})
			return
		}
		if from, found := c.portOf(g.cells[id].root); found {
			own.handovers = append(own.handovers, handover{to: to, from: from})
		}
	}
}
