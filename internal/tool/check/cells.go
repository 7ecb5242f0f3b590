package check

// This file turns a function into a graph of single pointers, called cells.
// A value has a cell for each pointer in it, of any address space. Operations
// that only move pointers about (insertvalue, shufflevector, freeze, most casts)
// make no cells: their result shares those of their operands. What remains is
// where pointers come from, and how they are offset, relocated and merged.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A cellID indexes a graph's cells. Only a phi has inputs with ids above its own.
type cellID int32

// The cells that all functions have.
const (
	undefinedCell cellID = iota
	fixedCell
)

type cellKind uint8

const (
	undefined cellKind = iota // undef or poison
	fixed                     // a constant or a stack address, which never moves
	object                    // a GC pointer that enters the function, and so the start of an object
	foreign                   // a pointer of which nothing is known but its type
	stepped                   // its input plus an offset
	adopted                   // its input, cast into a managed address space
	relocated                 // its input, after a safepoint
	chosen                    // one of its inputs, as its selector decides
	joined                    // a phi, with an input for each predecessor
	viewed                    // as stale as its input, with no other known relation
	blended                   // made of its inputs in an unknown way
)

// A selector says what decides a merge. Merges with equal selectors take the same input.
type selector struct {
	control ir.Value // a condition, a mask or an index
	block   ir.Block
	lane    int32
}

// The lanes of a selector that concerns no single lane.
const (
	everyLane int32 = -1 - iota
	indexedLane
)

type cell struct {
	kind cellKind
	// managed says that its type is a GC pointer.
	managed bool
	value   ir.Value // what defines it
	born    moment
	// horizon is the moment before which values were stale when it was born.
	horizon moment
	// root is the cell that it leads back to through offsets, casts and relocates.
	root         cellID
	first, count int32 // its inputs
	selector     selector
	step         step
}

type graph struct {
	f        *ir.Func
	timeline *timeline
	shapes   shapes
	slots    stackSlots

	cells   []cell
	inputs  []cellID
	users   dense.Groups[cellID, cellID]
	byValue [][2]int32 // a range in members
	members []cellID
	// forwards says, by value, that an instruction only hands its pointers on.
	forwards  []bool
	relocates []ir.Value
	predIndex []int32 // by block
	scratch   []cellID
}

func (g *graph) build(f *ir.Func, t *timeline) {
	g.f, g.timeline = f, t
	g.cells = append(dense.Reserve(g.cells[:0], f.NumValues()/2), cell{kind: undefined}, cell{kind: fixed, root: fixedCell})
	g.inputs, g.members, g.relocates = g.inputs[:0], g.members[:0], g.relocates[:0]
	g.byValue, g.forwards = dense.Zeroed(g.byValue, f.NumValues()), dense.Zeroed(g.forwards, f.NumValues())
	g.slots.find(f)
	for v := ir.Value(1); int(v) < f.NumValues(); v++ {
		if op := f.Op(v); (op == ir.OpParam || op.IsConstant()) && len(f.Type(v).PointerSpaces()) > 0 {
			g.define(v, horizon{})
		}
	}
	for v, now := range t.instrs() {
		switch op := f.Op(v); {
		case op == ir.OpStore:
			g.slots.noteStore(v)
		case len(f.Type(v).PointerSpaces()) > 0:
			g.define(v, now)
		case op == ir.OpExtractValue:
			g.forwards[v] = true
		}
	}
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
	return cells[min(i, len(cells)-1)]
}

func (g *graph) inputsOf(id cellID) []cellID {
	c := &g.cells[id]
	return g.inputs[c.first : c.first+c.count]
}

func (g *graph) add(c cell, inputs ...cellID) cellID {
	id := cellID(len(g.cells))
	c.root, c.first, c.count = id, int32(len(g.inputs)), int32(len(inputs))
	if c.kind == stepped || c.kind == adopted || c.kind == relocated {
		c.root = g.cells[inputs[0]].root
	}
	g.inputs = append(dense.Reserve(g.inputs, len(inputs)), inputs...)
	g.cells = append(dense.Reserve(g.cells, 1), c)
	return id
}

func (g *graph) define(v ir.Value, now horizon) {
	start := len(g.members)
	if g.f.Op(v).IsConstant() {
		g.appendConstant(v)
	} else {
		for i, managed := range g.shapes.of(g.f.Type(v)).managed {
			id := g.cellFor(cell{value: v, managed: managed, born: g.timeline.times[v], horizon: now.before}, i)
			g.members = append(dense.Reserve(g.members, 1), id)
		}
	}
	g.byValue[v] = [2]int32{int32(start), int32(len(g.members))}
}

// appendConstant recurses no deeper than ir.MaxNesting.
func (g *graph) appendConstant(v ir.Value) {
	f := g.f
	shape := g.shapes.of(f.Type(v))
	if f.Op(v) == ir.OpAggregate && !shape.summary && len(shape.managed) > 0 {
		for _, member := range f.Args(v) {
			g.appendConstant(member)
		}
		return
	}
	id := fixedCell
	if f.Op(v).IsUndefined() {
		id = undefinedCell
	}
	for range shape.managed {
		g.members = append(g.members, id)
	}
}

func (c cell) as(kind cellKind) cell {
	c.kind = kind
	return c
}

// cellFor returns the cell for pointer i of c.value. Any cell that it adds is a copy of c.
func (g *graph) cellFor(c cell, i int) cellID {
	f, v := g.f, c.value
	args := f.Args(v)
	g.forwards[v] = true
	switch f.Op(v) {
	case ir.OpAlloca:
		return fixedCell
	case ir.OpBitCast, ir.OpFreeze:
		return g.lane(args[0], i)
	case ir.OpAddrSpaceCast:
		if c.managed {
			return g.add(c.as(adopted), g.lane(args[0], i))
		}
		return g.lane(args[0], i)
	case ir.OpGEP:
		c.step = stepOfGEP(f, v, i)
		return g.add(c.as(stepped), g.lane(args[0], i))
	case ir.OpPhi:
		c.selector.block = f.BlockOf(v)
		g.scratch = dense.Zeroed(g.scratch, len(f.Preds(f.BlockOf(v))))
		return g.add(c.as(joined), g.scratch...)
	case ir.OpSelect:
		return g.choose(c, args[0], i, g.of(args[1])[i], g.of(args[2])[i])
	case ir.OpExtractValue, ir.OpInsertValue:
		return g.aggregateCell(c, i)
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return g.vectorCell(c, i)
	case ir.OpIntToPtr:
		return g.integerCell(c, i)
	case ir.OpLoad:
		if stored := g.slots.storedFor(v); stored != 0 {
			return g.of(stored)[i]
		}
	case ir.OpCall, ir.OpInvoke:
		if f.Intrinsic(v) != ir.NotIntrinsic {
			return g.intrinsicCell(c, i)
		}
		if returnsArgument(&f.Call(v).Prototype, f.CalledFunction(v)) {
			g.forwards[v] = false
			return g.add(c.as(foreign))
		}
	}
	g.forwards[v] = false
	return g.entering(c)
}

// returnsArgument reports whether a call hands back a pointer that it was given, which need not be a base.
func returnsArgument(call *ir.Prototype, callee *ir.Global) bool {
	isReturned := func(attrs *ir.Attrs) bool { return attrs.Has(ir.Returned) }
	return slices.ContainsFunc(call.ParamAttrs, isReturned) || callee != nil && slices.ContainsFunc(callee.ParamAttrs, isReturned)
}

func (g *graph) entering(c cell) cellID {
	if c.managed {
		return g.add(c.as(object))
	}
	return g.add(c.as(foreign))
}

// connectPhis orders every phi's inputs as its block's predecessors are, so
// that two phis can be compared. Dead and repeated edges stay undefined.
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
	summary := g.shapes.of(g.f.Type(c.value)).summary
	if g.f.Type(condition).IsVector() {
		c.selector.lane = int32(i)
	}
	switch n, constant := constantLane(g.f, condition, i); {
	case !constant || summary:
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
