package check

// This file sums up a function for the others of its module.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (c *Checker) sumUp() {
	c.sumUpLoans()
	c.sumUpCopies()
	c.sumUpParking()
	c.sumUpRoots()
	c.sumUpMemory()
	f := c.f
	for v := range c.timeline.instrs() {
		if f.Op(v) == ir.OpRet && len(f.Args(v)) > 0 {
			c.noteExit(f.Arg(v, 0), port{function: f.Global, param: resultPort})
		}
		switch op := f.Op(v); {
		// It is for the runtime's own code to say where an object starts, unless it only fetches a pointer.
		case op == ir.OpRet && len(f.Args(v)) > 0 && (c.result.isManaged || f.Op(f.Arg(v, 0)) == ir.OpLoad):
			c.noteHandover(v, f.Arg(v, 0), port{function: f.Global, param: resultPort})
		case op.IsCall() && (f.Intrinsic(v) == ir.NotIntrinsic || f.Intrinsic(v) == ir.GCStatepoint):
			site := siteOf(f, v)
			body := site.body()
			if body == nil {
				continue
			}
			for i, arg := range site.args {
				if !site.says(i, "byval") {
					c.noteExit(arg, port{function: body, param: i})
				}
				if c.result.isManaged {
					c.noteHandover(v, arg, port{function: body, param: i})
				}
			}
		}
	}
}

func (c *Checker) sumUpLoans() {
	own := &c.result.summary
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

func (c *Checker) sumUpCopies() {
	own, a := &c.result.summary, &c.accesses
	for _, t := range slices.Concat(a.transfers, a.lentCopies) {
		made := paramCopy{c.slots.all[a.all[t.read].slot].param, c.slots.all[a.all[t.write].slot].param, a.all[t.read].bytes}
		if made.from < 0 || made.to < 0 {
			continue
		}
		if own.copies == nil {
			own.copies = map[paramCopy]bool{}
		}
		own.copies[made] = true
	}
}

// sumUpParking finds the callers' bytes that wait out a collection in a slot with no known pointer, here or in a callee.
func (c *Checker) sumUpParking() {
	a, own := &c.accesses, &c.result.summary
	note := func(read *access) {
		param := c.slots.all[read.slot].param
		terms, parked := own.loans[param], effect{lane: lane{span: read.span}, action: reads, parks: true}
		if param >= 0 && len(terms.effects) < 4*maxLentWords && !slices.Contains(terms.effects, parked) {
			terms.effects = append(terms.effects, parked)
			own.loans[param] = terms
		}
	}
	var horizons map[slotID]moment
	for _, t := range a.transfers {
		read, to := &a.all[t.read], a.all[t.write].slot
		holder := &c.slots.all[to]
		if c.slots.all[read.slot].param < 0 || holder.param >= 0 {
			continue
		}
		if horizons == nil {
			horizons = c.horizonsOfCopies()
		}
		hasPointers := slices.ContainsFunc(c.words.all[holder.words.first:holder.words.end], func(w word) bool { return w.managed })
		if !hasPointers && c.timeline.times[read.instr] < horizons[to] {
			note(read)
		}
	}
	for i := range a.all {
		if a.all[i].parks {
			note(&a.all[i])
		}
	}
}

// horizonsOfCopies returns, for each slot, the latest horizon at which it is copied from.
func (c *Checker) horizonsOfCopies() map[slotID]moment {
	horizons := map[slotID]moment{}
	for v, now := range c.timeline.instrs() {
		if c.f.Intrinsic(v) != ir.Memcpy {
			continue
		}
		for _, p := range c.slots.placesOf(c.f.Arg(v, 1)) {
			horizons[p.slot] = max(horizons[p.slot], now.before)
		}
	}
	return horizons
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
	for _, slot := range c.slots.all {
		if slot.isRegion && slot.isArgument(c.f) {
			c.result.roots = append(c.result.roots, c.paramPort(slot.address))
		}
	}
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
		return c.paramPort(v), true
	}
	if f.Op(v) == ir.OpLoad {
		return c.lenderOf(f.Arg(v, 0))
	}
	if !f.Op(v).IsCall() {
		return port{}, false
	}
	if f.Intrinsic(v) == ir.Memcpy {
		return c.lenderOf(f.Arg(v, 1))
	}
	body := siteOf(f, v).body()
	if entered.loan > 0 {
		return port{function: body, param: int(entered.loan - 1), isOutput: true}, body != nil
	}
	return port{function: body, param: resultPort}, body != nil
}

func (c *Checker) paramPort(param ir.Value) port {
	return port{function: c.f.Global, param: slices.Index(c.f.Params, param)}
}

// lenderOf returns the parameter into whose memory an address may point.
func (c *Checker) lenderOf(address ir.Value) (port, bool) {
	for _, p := range c.slots.placesOf(address) {
		if slot := &c.slots.all[p.slot]; slot.param >= 0 {
			return port{function: c.f.Global, param: slot.param}, true
		}
	}
	return port{}, false
}

// sumUpMemory notes the pointers that go to callees, or back to the caller, in slots.
func (c *Checker) sumUpMemory() {
	f, own := c.f, &c.result.summary
	outputs := port{function: f.Global, param: anyOutput, isOutput: true}
	var written []cellID
	for _, t := range c.words.touches {
		slot, isPointer := c.words.slotOf(t.word), c.words.all[t.word].managed
		switch {
		case t.action == writes && slot.param >= 0 && isPointer:
			written = append(written, t.cell)
			c.noteCell(t.instr, t.cell, port{function: f.Global, param: slot.param, isOutput: true})
		case t.action == reads && t.loan > 0 && isPointer && siteOf(f, t.instr).body() != nil:
			c.noteCell(t.instr, t.cell, port{function: siteOf(f, t.instr).body(), param: int(t.loan - 1)})
		}
	}
	sources := c.portsBehind(written)
	// What passes through without being looked at has no cells.
	for _, a := range c.accesses.all {
		if slot := &c.slots.all[a.slot]; slot.param >= 0 && a.action == reads && f.Op(a.instr).IsCall() {
			lender := port{function: f.Global, param: slot.param}
			if body := siteOf(f, a.instr).body(); body != nil && a.loan > 0 {
				own.handovers = append(own.handovers, handover{to: port{function: body, param: int(a.loan - 1)}, from: lender})
			} else if f.Intrinsic(a.instr) == ir.Memcpy {
				sources = append(sources, lender)
			}
		}
	}
	for _, source := range sources {
		own.handovers = append(own.handovers, handover{to: outputs, from: source})
	}
	for _, slot := range c.slots.all {
		if slot.param >= 0 && len(sources) > 0 {
			own.handovers = append(own.handovers, handover{to: port{function: f.Global, param: slot.param, isOutput: true}, from: outputs})
		}
	}
}

// noteCell is noteHandover for a pointer in a slot.
func (c *Checker) noteCell(at ir.Value, id cellID, to port) {
	own := &c.result.summary
	distance := c.distances.of[id]
	if distance.isInterior() {
		pointer := "the interior pointer " + c.f.Describe(c.graph.cells[distance.cause].value)
		own.handovers = append(own.handovers, handover{to: to, pos: c.f.Pos(at), pointer: pointer})
		return
	}
	if from, found := c.portOf(c.graph.cells[id].root); found {
		own.handovers = append(own.handovers, handover{to: to, from: from})
	}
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
