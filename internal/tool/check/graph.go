package check

// This file turns a function into a def-use graph of scalars, on which the other analyses run.
//
// A value has one node for each lane of its type. An instruction that only moves lanes about
// makes no node, but shares those of its operands, as if SROA and the scalarizer had run:
//
//	%p = load ptr addrspace(1), ptr %root                   n1 = source
//	%d = getelementptr i8, ptr addrspace(1) %p, i64 8       n2 = derived(n1), by 8 bytes
//	%s = insertvalue { i64, ptr addrspace(1) } poison, %d, 1     (undefined, n2)
//	%e = extractvalue { i64, ptr addrspace(1) } %s, 1       n2
//	%r = gc.relocate of %e                                  n3 = relocated(n2)
//
// Integers and native pointers have nodes too, so that a pointer keeps its object through
// ptrtoint and inttoptr. All that merely enter the function share one node.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A nodeID indexes a graph's nodes. Only a phi has inputs with ids above its own.
type nodeID int32

// The nodes that all functions share.
const (
	noNode        nodeID = iota // the input of a phi on an edge that is dead or repeated
	undefinedNode               // undef or poison
	zeroNode
	constantNode // any other constant, a small integer, or an object that cannot move
	stackNode    // the address of an alloca
	numberNode   // an integer or native pointer from a parameter, load or call
	firstOwnNode
)

func isOwn(id nodeID) bool { return id >= firstOwnNode }

type nodeKind uint8

const (
	source    nodeKind = iota // a GC pointer from a parameter, load or call: the start of an object
	reloaded                  // a GC pointer loaded from the frame, which may be any that was stored there
	derived                   // its first input, cast or moved by a step; a second input is the step's variable
	relocated                 // its input, after a safepoint
	combined                  // the sum, difference, or or xor of two inputs
	selected                  // one of its inputs, as its selector decides
	phi                       // an input for each predecessor
	blended                   // some lane of its inputs, where lanes are not followed
	opaque                    // a number computed from its inputs in a way that is not followed
)

// A selector says what decides a select or a phi. Those with equal selectors take the same input.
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

type node struct {
	kind  nodeKind
	isGC  bool
	value ir.Value // what defines it
	// born is where it is defined, and cutoff is the cutoff there.
	born   safepointir.Position
	cutoff safepointir.Cutoff
	// root is what it leads back to through derived and relocated nodes, like LLVM's underlying object.
	root         nodeID
	first, count int32 // its inputs
	selector     selector
	step         step
}

func (n node) as(kind nodeKind) node {
	n.kind = kind
	return n
}

type graph struct {
	f         *ir.Func
	strategy  *gc.Strategy
	timeline  *safepointir.Timeline
	addresses *addresses
	shapes    shapes

	nodes   []node
	inputs  []nodeID
	users   dense.Groups[nodeID, nodeID]
	byValue [][2]int32 // a range in lanes
	lanes   []nodeID
	// forwards says, by value, that an instruction is no use of its operands: only the uses of its result count.
	forwards  []bool
	relocates []ir.Value
	// shuffles has the first call of each intrinsic with each list of operands other than pointers.
	shuffles  map[string]ir.Value
	predIndex []int32 // by block
	scratch   []nodeID
}

func (g *graph) build(t *safepointir.Timeline, strategy *gc.Strategy, addresses *addresses) {
	f := t.Func
	g.f, g.strategy, g.timeline, g.addresses, g.shuffles = f, strategy, t, addresses, nil
	g.shapes.use(strategy, f.Module.Layout)
	g.nodes, g.inputs, g.lanes, g.relocates = dense.Reserve(g.nodes[:0], f.NumValues()/2), g.inputs[:0], g.lanes[:0], g.relocates[:0]
	for range firstOwnNode {
		g.add(node{})
	}
	g.byValue, g.forwards = dense.Zeroed(g.byValue, f.NumValues()), dense.Zeroed(g.forwards, f.NumValues())
	for v := ir.Value(1); int(v) < f.NumValues(); v++ {
		if op := f.Op(v); op == ir.OpParam || op.IsConstant() {
			g.define(v, safepointir.Cutoff{})
		}
	}
	for v, now := range t.Instrs() {
		g.define(v, now)
	}
	g.connectPhis()
	g.users.Reset()
	for id := range nodeID(len(g.nodes)) {
		for _, input := range g.inputsOf(id) {
			g.users.Add(input, id)
		}
	}
	g.users.Finish(len(g.nodes))
}

// of returns the nodes of a value.
func (g *graph) of(v ir.Value) []nodeID { return g.lanes[g.byValue[v][0]:g.byValue[v][1]] }

// lane returns node i of a vector, or the node of a scalar that is spread over all lanes.
func (g *graph) lane(v ir.Value, i int) nodeID {
	nodes := g.of(v)
	if len(nodes) == 0 {
		return numberNode
	}
	return nodes[min(i, len(nodes)-1)]
}

func (g *graph) shapeOf(v ir.Value) *shape { return g.shapes.of(g.f.Type(v)) }

func (g *graph) inputsOf(id nodeID) []nodeID {
	n := &g.nodes[id]
	return g.inputs[n.first : n.first+n.count]
}

func (g *graph) add(n node, inputs ...nodeID) nodeID {
	id := nodeID(len(g.nodes))
	n.root, n.first, n.count = id, int32(len(g.inputs)), int32(len(inputs))
	if n.kind == derived || n.kind == relocated {
		n.root = g.nodes[inputs[0]].root
	}
	g.inputs = append(dense.Reserve(g.inputs, len(inputs)), inputs...)
	g.nodes = append(dense.Reserve(g.nodes, 1), n)
	return id
}

func (g *graph) define(v ir.Value, now safepointir.Cutoff) {
	start, op := len(g.lanes), g.f.Op(v)
	// These forward even if their result has no lanes, as when a byte is taken from an old struct.
	g.forwards[v] = op == ir.OpExtractValue || op.IsCast() || op.IsBinary()
	if op.IsConstant() {
		g.appendConstant(v)
	} else {
		for i, l := range g.shapeOf(v).lanes {
			id := g.nodeFor(node{value: v, isGC: l.isGC, born: g.timeline.Positions[v], cutoff: now}, i)
			g.lanes = append(dense.Reserve(g.lanes, 1), id)
		}
	}
	g.byValue[v] = [2]int32{int32(start), int32(len(g.lanes))}
}

// appendConstant recurses no deeper than ir.MaxNesting.
func (g *graph) appendConstant(v ir.Value) {
	f, shape := g.f, g.shapeOf(v)
	if len(shape.lanes) == 0 {
		return
	}
	if f.Op(v) == ir.OpAggregate && !shape.isCollapsed {
		for _, member := range f.Args(v) {
			g.appendConstant(member)
		}
		return
	}
	id := constantNode
	if f.Op(v).IsUndefined() {
		id = undefinedNode
	} else if f.IsZero(v) {
		id = zeroNode
	}
	for range shape.lanes {
		g.lanes = append(g.lanes, id)
	}
}

// nodeFor returns the node for lane i of n.value. Any node that it adds is a copy of n.
func (g *graph) nodeFor(n node, i int) nodeID {
	f, v := g.f, n.value
	args := f.Args(v)
	g.forwards[v] = true
	switch op := f.Op(v); {
	case op == ir.OpAlloca && n.isGC:
		return constantNode
	case op == ir.OpAlloca:
		return stackNode
	case op == ir.OpFreeze:
		return g.lane(args[0], i)
	case op == ir.OpGEP:
		return g.gepNode(n, i)
	case op == ir.OpPhi:
		n.selector.block = f.BlockOf(v)
		g.scratch = dense.Zeroed(g.scratch, len(f.Preds(f.BlockOf(v))))
		return g.add(n.as(phi), g.scratch...)
	case op == ir.OpSelect:
		return g.selectNode(n, args[0], i, g.of(args[1])[i], g.of(args[2])[i])
	case op == ir.OpExtractValue, op == ir.OpInsertValue:
		return g.aggregateNode(n, i)
	case op == ir.OpExtractElement, op == ir.OpInsertElement, op == ir.OpShuffleVector:
		return g.vectorNode(n, i)
	case op.IsCall():
		return g.callNode(n, i)
	case op.IsCast():
		return g.castNode(n, i)
	case op.IsBinary():
		return g.binaryNode(n, i)
	}
	g.forwards[v] = false
	if f.Op(v) == ir.OpLoad && n.isGC && len(g.addresses.slotsOf(args[0])) > 0 {
		return g.add(n.as(reloaded))
	}
	return g.entering(n)
}

// entering returns a node for something that comes from outside the function.
func (g *graph) entering(n node) nodeID {
	if !n.isGC {
		return numberNode
	}
	return g.add(n.as(source))
}

// opaqueNode spares plain arithmetic a node of its own.
func (g *graph) opaqueNode(n node, inputs ...nodeID) nodeID {
	if !slices.ContainsFunc(inputs, isOwn) {
		return numberNode
	}
	return g.add(n.as(opaque), inputs...)
}

// connectPhis orders every phi's inputs as its block's predecessors are, so that two phis can be compared.
func (g *graph) connectPhis() {
	f := g.f
	g.predIndex = dense.Extend(g.predIndex, f.NumBlocks())
	for _, b := range g.timeline.Live {
		for i, pred := range f.Preds(b) {
			g.predIndex[pred] = int32(i)
		}
		for v := range f.Phis(b) {
			for i, id := range g.of(v) {
				for j, pred := range f.Targets(v) {
					if g.timeline.IsLiveEdge(pred, b) {
						g.inputsOf(id)[g.predIndex[pred]] = g.of(f.Arg(v, j))[i]
					}
				}
			}
		}
	}
}

// selectNode returns the node for lane i of a choice between two nodes.
func (g *graph) selectNode(n node, condition ir.Value, i int, ifTrue, ifFalse nodeID) nodeID {
	n.selector = selector{control: throughAsm(g.f, condition), lane: everyLane}
	if g.f.Type(condition).IsVector() {
		n.selector.lane = int32(i)
	}
	switch bit, isConstant := constantLane(g.f, condition, i); {
	case !isConstant || g.shapeOf(n.value).isCollapsed:
		return g.oneOf(n, ifTrue, ifFalse)
	case bit != 0:
		return ifTrue
	}
	return ifFalse
}

// oneOf looks through inputs that the same selector decides, as the base of a masked load needs.
func (g *graph) oneOf(n node, inputs ...nodeID) nodeID {
	id := g.add(n.as(selected), inputs...)
	own := g.inputsOf(id)
	for i, input := range own {
		if g.decidedAlike(id, input) {
			own[i] = g.inputsOf(input)[i]
		}
	}
	if !slices.ContainsFunc(own, func(input nodeID) bool { return input != own[0] }) {
		return own[0]
	}
	return id
}

func (g *graph) isMerge(id nodeID) bool {
	return g.nodes[id].kind == selected || g.nodes[id].kind == phi
}

func (g *graph) decidedAlike(x, y nodeID) bool {
	return g.isMerge(x) && g.isMerge(y) && g.nodes[x].selector == g.nodes[y].selector && g.nodes[x].count == g.nodes[y].count
}
