package check

// This file turns a function into a graph of scalars, called cells. A value has
// a cell for each lane that can hold an address. Operations that only move lanes
// about (insertvalue, shufflevector, freeze, most casts) make no cells: their
// result shares those of their operands. What remains is where pointers come
// from, and how they are offset, disguised, relocated, reloaded and merged.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A cellID indexes a graph's cells. Only a phi has inputs with ids above its own.
type cellID int32

// The cells that all functions have.
const (
	absentCell    cellID = iota // the input of a phi on an edge that is dead or repeated
	undefinedCell               // undef or poison
	zeroCell
	fixedCell  // any other constant
	stackCell  // the address of a slot
	numberCell // any integer that is not made from an address
	firstOwnCell
)

type cellKind uint8

const (
	given     cellKind = iota // a constant, or a value that enters the function; if managed, the start of an object
	stepped                   // its first input, changed by a step; any others are indices
	exposed                   // its input, a GC pointer, as an integer
	adopted                   // its input, as a GC pointer
	combined                  // arithmetic on two inputs
	relocated                 // its input, after a safepoint
	reloaded                  // read from a word of the stack, which held one of its inputs
	chosen                    // one of its inputs, as its selector decides
	joined                    // a phi, with an input for each predecessor
	blended                   // made of its inputs in an unknown way
	received                  // an address in disguise from another function
)

// A selector says what decides a merge. Merges with equal selectors take the same input.
type selector struct {
	control ir.Value // a condition, a mask, an index or a call
	block   ir.Block
	lane    int32
}

// The lanes of a selector that concerns no single lane.
const (
	everyLane int32 = -1 - iota
	indexedLane
)

type cell struct {
	kind  cellKind
	class class
	// inMemory says that it is the content of a word, whose staleness is not a matter of age.
	inMemory bool
	// open says that it may also be something other than its inputs.
	open  bool
	value ir.Value // what defines it
	born  moment
	// horizon is the moment before which values were stale when it was born.
	horizon moment
	// root is the cell that it leads back to through offsets, casts, relocates and reloads.
	root         cellID
	first, count int32 // its inputs
	// index is the offset in bytes of a getelementptr that has just one.
	index    cellID
	selector selector
	step     step
	// loan is that of the deed by which a callee has written it.
	loan int32
}

type graph struct {
	f        *ir.Func
	timeline *timeline
	shapes   *shapes
	slots    *slots
	reloads  reloads
	handed   map[port]bool // the module's

	cells   []cell
	inputs  []cellID
	users   dense.Groups[cellID, cellID]
	byValue [][2]int32 // a range in members
	members []cellID
	// forwards says, by value, that an instruction only hands its pointers on.
	forwards  []bool
	relocates []ir.Value
	// shuffles has the first call of each intrinsic with each list of operands other than pointers.
	shuffles  map[string]ir.Value
	predIndex []int32 // by block
	scratch   []cellID
}

func (g *graph) build(t *timeline, words *words) {
	f := t.f
	g.f, g.timeline, g.shapes, g.slots, g.shuffles = f, t, words.shapes, words.slots, nil
	g.cells, g.inputs, g.members, g.relocates = dense.Reserve(g.cells[:0], f.NumValues()/2), g.inputs[:0], g.members[:0], g.relocates[:0]
	for range firstOwnCell {
		g.add(cell{})
	}
	g.byValue, g.forwards = dense.Zeroed(g.byValue, f.NumValues()), dense.Zeroed(g.forwards, f.NumValues())
	for v := ir.Value(1); int(v) < f.NumValues(); v++ {
		if op := f.Op(v); op == ir.OpParam || op.IsConstant() {
			g.define(v, horizon{})
		}
	}
	g.reloads.start(g, words)
	for _, b := range t.live {
		g.reloads.enter(b)
		for v, now := range t.instrsOf(b) {
			g.reloads.pass(v, now)
			g.define(v, now)
		}
		g.reloads.leave(b)
	}
	g.reloads.finish()
	g.connectPhis()
	g.users.Reset()
	for id := range cellID(len(g.cells)) {
		for _, input := range g.inputsOf(id) {
			g.users.Add(input, id)
		}
	}
	g.users.Finish(len(g.cells))
}

// of returns the cells of a value.
func (g *graph) of(v ir.Value) []cellID { return g.members[g.byValue[v][0]:g.byValue[v][1]] }

// lane returns cell i of a vector, or the cell of a scalar that is spread over all lanes.
func (g *graph) lane(v ir.Value, i int) cellID {
	cells := g.of(v)
	if len(cells) == 0 {
		return numberCell
	}
	return cells[min(i, len(cells)-1)]
}

func (g *graph) shapeOf(v ir.Value) *shape { return g.shapes.of(g.f.Type(v)) }

func (g *graph) inputsOf(id cellID) []cellID {
	c := &g.cells[id]
	return g.inputs[c.first : c.first+c.count]
}

func (g *graph) add(c cell, inputs ...cellID) cellID {
	id := cellID(len(g.cells))
	c.root, c.first, c.count = id, int32(len(g.inputs)), int32(len(inputs))
	if len(inputs) > 0 && g.continues(&c, inputs[0]) {
		c.root = g.cells[inputs[0]].root
	}
	g.inputs = append(dense.Reserve(g.inputs, len(inputs)), inputs...)
	g.cells = append(dense.Reserve(g.cells, 1), c)
	return id
}

// continues reports whether c points into the same object as its first input.
func (g *graph) continues(c *cell, input cellID) bool {
	switch c.kind {
	case stepped, exposed, relocated:
		return true
	case adopted, reloaded:
		// Numbers have no identity, so a pointer that is made of one starts anew.
		root := g.cells[input].root
		return !c.open && (root < numberCell || g.cells[root].class != integerClass)
	}
	return false
}

func (g *graph) define(v ir.Value, now horizon) {
	start := len(g.members)
	op := g.f.Op(v)
	g.forwards[v] = op == ir.OpExtractValue
	if op.IsConstant() {
		g.appendConstant(v)
	} else {
		for i, l := range g.shapeOf(v).lanes {
			id := g.cellFor(cell{value: v, class: l.class, born: g.timeline.times[v], horizon: now.before}, i)
			g.members = append(dense.Reserve(g.members, 1), id)
		}
	}
	g.byValue[v] = [2]int32{int32(start), int32(len(g.members))}
}

// appendConstant recurses no deeper than ir.MaxNesting.
func (g *graph) appendConstant(v ir.Value) {
	f, shape := g.f, g.shapeOf(v)
	if len(shape.lanes) == 0 {
		return
	}
	if f.Op(v) == ir.OpAggregate && !shape.summary {
		for _, member := range f.Args(v) {
			g.appendConstant(member)
		}
		return
	}
	id := fixedCell
	if f.Op(v).IsUndefined() {
		id = undefinedCell
	} else if f.IsZero(v) {
		id = zeroCell
	}
	for range shape.lanes {
		g.members = append(g.members, id)
	}
}

func (c cell) as(kind cellKind) cell {
	c.kind = kind
	return c
}

// cellFor returns the cell for lane i of c.value. Any cell that it adds is a copy of c.
func (g *graph) cellFor(c cell, i int) cellID {
	f, v := g.f, c.value
	args := f.Args(v)
	g.forwards[v] = true
	switch op := f.Op(v); op {
	case ir.OpAlloca:
		if c.class == managedClass { // an object that cannot move
			return fixedCell
		}
		return stackCell
	case ir.OpParam:
		if slot, isSlot := g.slots.named(v); isSlot && g.slots.all[slot].isArgument(f) {
			return stackCell
		}
		if g.handed != nil && g.isHanded(c, port{function: f.Global, param: slices.Index(f.Params, v)}) {
			return g.add(c.as(received))
		}
	case ir.OpFreeze:
		return g.lane(args[0], i)
	case ir.OpGEP:
		return g.offsetCell(c, i)
	case ir.OpPhi:
		return g.addPhi(c, f.BlockOf(v))
	case ir.OpSelect:
		return g.choose(c, args[0], i, g.of(args[1])[i], g.of(args[2])[i])
	case ir.OpExtractValue, ir.OpInsertValue:
		return g.aggregateCell(c, i)
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return g.vectorCell(c, i)
	case ir.OpLoad, ir.OpAtomicRMW, ir.OpCmpXchg:
		g.forwards[v] = false
		return g.reloads.loaded(c, i)
	case ir.OpCall, ir.OpInvoke:
		return g.resultCell(c, i)
	default:
		if op.IsCast() {
			return g.castCell(c, i)
		}
		if op.IsBinary() {
			return g.arithmeticCell(c, i)
		}
	}
	g.forwards[v] = false
	return g.entering(c)
}

// entering returns a cell for something that comes from outside the function.
func (g *graph) entering(c cell) cellID {
	if c.class == integerClass {
		return numberCell
	}
	return g.add(c.as(given))
}

// blend returns a cell that may hold anything of its inputs.
func (g *graph) blend(c cell, inputs ...cellID) cellID {
	if c.class == integerClass && !slices.ContainsFunc(inputs, isOwn) {
		return numberCell
	}
	return g.add(c.as(blended), inputs...)
}

func isOwn(id cellID) bool { return id >= firstOwnCell }

// addPhi adds a merge whose inputs are all absent as yet.
func (g *graph) addPhi(c cell, b ir.Block) cellID {
	c.selector.block = b
	g.scratch = dense.Zeroed(g.scratch, len(g.f.Preds(b)))
	return g.add(c.as(joined), g.scratch...)
}

// connectPhis orders every phi's inputs as its block's predecessors are, so that two phis can be compared.
func (g *graph) connectPhis() {
	f := g.f
	g.predIndex = dense.Extend(g.predIndex, f.NumBlocks())
	for _, b := range g.timeline.live {
		for i, pred := range f.Preds(b) {
			g.predIndex[pred] = int32(i)
		}
		for phi := range f.Phis(b) {
			for i, id := range g.of(phi) {
				for j, pred := range f.Targets(phi) {
					if g.timeline.isLiveEdge(pred, b) {
						g.inputsOf(id)[g.predIndex[pred]] = g.of(f.Arg(phi, j))[i]
					}
				}
			}
		}
	}
}

// choose returns the cell for lane i of a choice between two cells.
func (g *graph) choose(c cell, condition ir.Value, i int, ifTrue, ifFalse cellID) cellID {
	c.selector = selector{control: condition, lane: everyLane}
	if g.f.Type(condition).IsVector() {
		c.selector.lane = int32(i)
	}
	n, constant := constantLane(g.f, condition, i)
	switch {
	case !constant || g.shapeOf(c.value).summary:
		return g.merge(c, ifTrue, ifFalse)
	case n != 0:
		return ifTrue
	}
	return ifFalse
}

// merge looks through inputs that the same selector decides, as the base of a masked load needs.
func (g *graph) merge(c cell, inputs ...cellID) cellID {
	id := g.add(c.as(chosen), inputs...)
	own := g.inputsOf(id)
	for i, input := range own {
		if g.decidedAlike(id, input) {
			own[i] = g.inputsOf(input)[i]
		}
	}
	if !slices.ContainsFunc(own, func(input cellID) bool { return input != own[0] }) {
		return own[0]
	}
	return id
}

func (g *graph) isMerge(id cellID) bool {
	return g.cells[id].kind == chosen || g.cells[id].kind == joined
}

func (g *graph) decidedAlike(x, y cellID) bool {
	return g.isMerge(x) && g.isMerge(y) && g.cells[x].selector == g.cells[y].selector && g.cells[x].count == g.cells[y].count
}

// constantLane returns lane i of a constant vector of integers, or the value of a constant integer.
func constantLane(f *ir.Func, v ir.Value, i int) (int64, bool) {
	switch f.Op(v) {
	case ir.OpZero:
		return 0, true
	case ir.OpSplat:
		v = f.Arg(v, 0)
	case ir.OpAggregate:
		v = f.Arg(v, i)
	}
	return f.IntValue(v)
}
