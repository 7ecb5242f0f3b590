package escape

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Scope says which accesses the solver carries.
type Scope uint8

// The scopes.
const (
	// DirectCalls is every access that is sure to be to the memory in question, for the parameters of each function.
	DirectCalls Scope = iota
	// WholeModule is the accesses that bear on GC pointers, however they are reached, for each object.
	WholeModule
)

// HasWayOut reports whether solving can show anything of the function: a value with an origin, native memory, or a call that has no statepoint.
func (s *Summary) HasWayOut() bool {
	return len(s.Sources)+len(s.Objects)+len(s.Leaves)+len(s.accesses) > 0
}

// Solve joins summaries, in a fixed order, and carries their facts backwards.
func Solve(m *ir.Module, strategy *gc.Strategy, summaries []*Summary, scope Scope) *Graph {
	g := &Graph{
		module: m, strategy: strategy, nodes: map[*ir.Global][]Node{}, parts: map[symbol]Node{}, collecting: map[*ir.Global]bool{},
		facts: []Fact{{}}, offsets: []provenance.Offset{{}},
	}
	var nodes, edges, cells, accesses, offsets int
	for _, s := range summaries {
		nodes += len(s.edges) + numParts + len(s.Function.ValueType.Params) + len(s.cells)
		edges, cells, accesses, offsets = edges+len(s.edges), cells+len(s.cells), accesses+len(s.accesses), offsets+len(s.offsets)
	}
	g.facts, g.edges, g.offsets = slices.Grow(g.facts, nodes), slices.Grow(g.edges, edges+cells), slices.Grow(g.offsets, offsets+1)
	g.cells, g.accesses = slices.Grow(g.cells, cells), slices.Grow(g.accesses, accesses)
	var addressTaken []*ir.Global
	var objects []Object
	var wanted []Node
	for _, s := range summaries {
		g.add(s)
		addressTaken = append(addressTaken, s.addressTaken...)
		for _, object := range s.Objects {
			object.Node = g.NodeOf(s, object.Node)
			objects = append(objects, object)
		}
		for i := range s.Function.ValueType.Params {
			if scope == DirectCalls {
				wanted = append(wanted, g.nodeOf(symbol{global: s.Function, part: int32(i)}))
			}
		}
	}
	if scope == WholeModule {
		g.addIndirectCalls(append(addressTaken, g.addInitializers()...))
		objects = append(objects, g.Globals...)
		g.addCells(objects)
		g.solveUses()
		for _, object := range objects {
			wanted = append(wanted, object.Node)
		}
	}
	hasRootSlot := slices.ContainsFunc(objects, func(o Object) bool { return o.Kind == StackSlot && o.IsRoot })
	g.solveAccesses(wanted, scope, func(a Access) bool {
		if scope == DirectCalls {
			return !a.Has(Indirect)
		}
		return a.bearsOnPointers() || hasRootSlot && a.Has(WritesNumber)
	})
	return g
}

// solveUses runs a worklist. A node is on it at most once for each kind of use.
func (g *Graph) solveUses() {
	var incoming dense.Groups[Node, int32]
	for i, e := range g.edges {
		incoming.Add(e.to, int32(i))
	}
	incoming.Finish(len(g.facts))
	var stack []Node
	for node, fact := range g.facts {
		if fact.Uses != 0 {
			stack = append(stack, Node(node))
		}
	}
	for len(stack) > 0 {
		node := dense.Pop(&stack)
		for _, i := range incoming.Of(node) {
			if from := g.edges[i].from; g.facts[from.node].add(from.path.carry(g.facts[node])) {
				stack = append(stack, from.node)
			}
		}
	}
}

// An accessSolver gives each strongly connected component its accesses, once all that it leads to has them.
type accessSolver struct {
	*Graph
	outgoing dense.Groups[Node, edge]
	own      dense.Groups[Node, Access]
	sum      accumulator
	// As in Tarjan's algorithm: the number of each node in the order of visits, and the lowest that it reaches.
	number, lowest []int32
	open           []Node
	visits         int32
}

// done is the number of a node whose component is finished.
const done = 1<<31 - 1

func (g *Graph) solveAccesses(wanted []Node, scope Scope, isCarried func(Access) bool) {
	s := &accessSolver{Graph: g, sum: accumulator{has: map[Access]bool{}, budget: leastBudget + fewAccesses*len(g.accesses)}}
	isEmpty := true
	for _, a := range g.accesses {
		if g.facts[a.result].Uses&Stale(Dereferenced|Published) != 0 {
			a.Flags |= ReadsStale
		}
		if isCarried(a.Access) {
			s.own.Add(a.pointer, a.Access)
			isEmpty = false
		}
	}
	if isEmpty {
		return
	}
	for _, e := range g.edges {
		if p := e.from.path; p&managed == 0 && (scope == WholeModule || p&indirect == 0) {
			s.outgoing.Add(e.from.node, e)
		}
	}
	s.own.Finish(len(g.facts))
	s.outgoing.Finish(len(g.facts))
	g.effects, s.number, s.lowest = make([]*Effects, len(g.facts)), make([]int32, len(g.facts)), make([]int32, len(g.facts))
	for _, node := range wanted {
		if s.number[node] == 0 {
			s.search(node)
		}
	}
}

// search keeps a stack of its own, since the input decides how deep calls go.
func (s *accessSolver) search(start Node) {
	type visit struct {
		node Node
		next int
	}
	var stack []visit
	enter := func(node Node) {
		s.visits++
		s.number[node], s.lowest[node], s.open, stack = s.visits, s.visits, append(s.open, node), append(stack, visit{node: node})
	}
	for enter(start); len(stack) > 0; {
		top := &stack[len(stack)-1]
		node, edges := top.node, s.outgoing.Of(top.node)
		if top.next < len(edges) {
			if to := edges[top.next].to; s.number[to] == 0 {
				enter(to)
			} else {
				s.lowest[node] = min(s.lowest[node], s.lowest[to])
				top.next++
			}
			continue
		}
		dense.Pop(&stack)
		if s.lowest[node] == s.number[node] {
			first := len(s.open) - 1
			for s.open[first] != node {
				first--
			}
			s.finish(s.open[first:])
			s.open = s.open[:first]
		}
	}
}

// finish gives all members of a component the same accesses. A pointer that goes round it may be stepped any number of times.
func (s *accessSolver) finish(component []Node) {
	var round path
	var stride int64
	for _, node := range component {
		for _, e := range s.outgoing.Of(node) {
			if at := s.offsets[e.from.offset]; s.lowest[e.to] != done {
				round, stride = round|e.from.path|uncertain, provenance.GCD(stride, provenance.GCD(at.Start, at.Stride))
			}
		}
	}
	s.sum.reset()
	add := func(a Access) {
		if stride != 0 {
			a = a.shifted(provenance.Steps(stride))
		}
		if round&copied != 0 { // the layouts of the two ends cannot be told apart
			a.Flags |= Indirect
		}
		s.sum.add(round.flagged(a))
	}
	for _, node := range component {
		for _, a := range s.own.Of(node) {
			add(a)
		}
		for _, e := range s.outgoing.Of(node) {
			if effects := s.effects[e.to]; effects != nil {
				s.sum.IsVague, s.sum.IsOverflowing = s.sum.IsVague || effects.IsVague, s.sum.IsOverflowing || effects.IsOverflowing
				s.carry(effects, e, add)
			}
		}
	}
	effects := s.sum.result()
	for _, node := range component {
		s.effects[node], s.lowest[node] = effects, done
	}
}

// carry moves accesses from the end of an edge to its start.
func (s *accessSolver) carry(effects *Effects, e edge, add func(Access)) {
	for _, a := range effects.Accesses {
		if e.from.path&copied != 0 {
			isInWindow := e.size == 0 || a.At.Start < int64(e.size) && a.At.Start+a.Size > 0
			if !a.Has(HoldsPointer) || !isInWindow {
				continue
			}
			a = Access{At: a.At, Size: a.Size, Type: a.Type, Kind: Layout, Flags: a.Flags & (HoldsPointer | Indirect)}
		}
		if a.Link != 0 && e.site != 0 { // two calls of one helper make two copies
			const multiplier = 0x9E3779B1
			a.Link = a.Link*multiplier + uint32(e.site) | 1
		}
		add(e.from.path.flagged(a).shifted(s.offsets[e.from.offset]))
	}
}

// NodeOf returns the module's node for one of a summary.
func (g *Graph) NodeOf(s *Summary, node Node) Node { return g.nodes[s.Function][node] }

// Fact returns what becomes of a node's value.
func (g *Graph) Fact(node Node) Fact { return g.facts[node] }

// Effects returns the accesses through a node's pointer. The node must be an object's.
func (g *Graph) Effects(node Node) Effects {
	if int(node) >= len(g.effects) || g.effects[node] == nil {
		return Effects{}
	}
	return *g.effects[node]
}

// ParamEffects returns what a function does through a parameter, and whether it has a call that may collect. IsKnown is false if it was not summarized.
func (g *Graph) ParamEffects(function *ir.Global, param int) (effects Effects, mayCollect, isKnown bool) {
	if g.nodes[function] == nil || param >= len(function.ValueType.Params) {
		return Effects{}, true, false
	}
	return g.Effects(g.parts[symbol{global: function}] + Node(param)), g.collecting[function], true
}

// Collects reports whether a collection may happen under a function of the module.
func (g *Graph) Collects(function *ir.Global) bool {
	return g.nodes[function] == nil || g.facts[g.parts[symbol{global: function}]+bodyPart].Uses&collects != 0
}

// RunsAmongManaged reports whether a function calls managed code, or may be called under it.
func (g *Graph) RunsAmongManaged(function *ir.Global) bool {
	return g.facts[g.parts[symbol{global: function}]+callersPart].Uses&runsManaged != 0
}
