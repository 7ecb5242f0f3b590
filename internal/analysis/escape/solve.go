package escape

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Scope says which accesses a summary has and the solver carries.
type Scope uint8

// The scopes.
const (
	// DirectCalls is every access that is sure to be to the memory in question, for the parameters of each function.
	DirectCalls Scope = iota
	// WholeModule is the accesses that bear on GC pointers, however they are reached, for each object.
	WholeModule
)

// Solve joins summaries, in a fixed order, and carries their facts backwards.
func Solve(m *ir.Module, strategy *gc.Strategy, summaries []*Summary, scope Scope) *Graph {
	var nodes, edges, symbols int
	for _, s := range summaries {
		nodes, edges, symbols = nodes+min(int(s.numNodes), len(s.facts)+len(s.edges)+len(s.shared)), edges+len(s.edges), symbols+len(s.shared)
	}
	g := &Graph{
		module: m, strategy: strategy, globals: make(map[*ir.Global]Node, min(symbols, len(m.Items))), signatures: map[*ir.Type]Node{},
		facts: make([]Fact, 1, 1+nodes), edges: make([]edge, 0, edges+edges/4),
	}
	for _, s := range summaries {
		g.add(s)
	}
	if scope == DirectCalls {
		g.solveParameters(summaries)
		return g
	}
	g.addInitializers()
	g.addIndirectCalls(summaries)
	objects := slices.Clip(g.Globals)
	for _, s := range summaries {
		objects = append(objects, s.Objects...)
	}
	if len(g.cells) > 0 || slices.ContainsFunc(g.memory, func(m *rare) bool { return len(m.cells) > 0 }) {
		g.addCells(objects)
	}
	g.addDifferences(summaries)
	g.solveUses()
	g.solveObjects(objects)
	return g
}

func (g *Graph) solveParameters(summaries []*Summary) {
	var wanted []Node
	g.collecting = make(map[*ir.Global]bool, len(summaries))
	for _, s := range summaries {
		g.collecting[s.Function] = s.hasCollection
		for i := range s.Function.ValueType.Params {
			wanted = append(wanted, paramOf(g.firstOf(symbol{global: s.Function}), i))
		}
	}
	g.effects = g.solveAccesses(wanted, DirectCalls, func(a Access) bool { return !a.Has(Indirect) })
}

// solveObjects does nothing for a module that has no GC pointer in native memory.
func (g *Graph) solveObjects(objects []Object) {
	var all AccessFlags
	for _, m := range g.memory {
		for i := range m.accesses {
			a := &m.accesses[i]
			if uses := g.facts[a.result].Uses; a.Has(HoldsPointer) && uses&Base != 0 {
				a.Flags |= Shown
			} else if !a.Has(HoldsPointer) && uses&Stale(Dereferenced|Published) != 0 {
				a.Flags |= ReadsStale
			}
			if g.facts[a.result].Uses&counted != 0 && a.Type.Kind == ir.IntKind {
				a.Flags |= ReadsNumber
			}
			all |= a.Flags
		}
	}
	if all&(HoldsPointer|CopiesHeap) == 0 && !slices.ContainsFunc(objects, func(o Object) bool { return o.HasPointers }) {
		return
	}
	wanted := make([]Node, len(objects))
	for i, object := range objects {
		wanted[i] = object.Node
	}
	var numbers AccessFlags
	if all&Unguarded != 0 || slices.ContainsFunc(objects, func(o Object) bool { return o.IsRoot }) {
		numbers = WritesNumber | ReadsNumber
	}
	g.effects = g.solveAccesses(wanted, WholeModule, func(a Access) bool { return a.bearsOnPointers() || a.Has(numbers) })
}

// solveUses runs a worklist, from the nodes that have uses. A node is on it at most once for each kind of use.
func (g *Graph) solveUses() {
	// The edges into a node form a list, of indices plus one.
	last, previous := make([]int32, len(g.facts)), make([]int32, len(g.edges))
	var stack []Node
	for i := range g.edges {
		to := g.edges[i].to
		if last[to] == 0 && g.facts[to].Uses != 0 {
			stack = append(stack, to)
		}
		previous[i], last[to] = last[to], int32(i+1)
	}
	for len(stack) > 0 {
		node := dense.Pop(&stack)
		for i := last[node]; i != 0; i = previous[i-1] {
			if from := &g.edges[i-1].from; from.path.uses(g.facts[node].Uses)&^g.facts[from.node].Uses != 0 {
				g.facts[from.node].add(from.path.carry(g.facts[node]))
				stack = append(stack, from.node)
			}
		}
	}
}

// addDifferences lets each difference derive from its left operand, unless an object's address reaches its right one.
func (g *Graph) addDifferences(summaries []*Summary) {
	if len(g.differences) == 0 {
		return
	}
	isAddress := make([]bool, len(g.facts))
	for _, s := range summaries {
		for _, source := range s.Sources {
			if source.Origin == Address || source.Origin == InteriorAddress {
				isAddress[source.Node] = true
			}
		}
	}
	if slices.Contains(isAddress, true) {
		var outgoing dense.Groups[Node, Node]
		for _, e := range g.edges {
			if e.from.path&(computed|managed|copied) == 0 {
				outgoing.Add(e.from.node, e.to)
			}
		}
		outgoing.Finish(len(g.facts))
		dense.MarkReachable(isAddress, &outgoing)
	}
	for _, d := range g.differences {
		if !isAddress[d.right] {
			g.edges = append(g.edges, edge{from: d.left, to: d.result})
		}
	}
}

// Fact returns what becomes of a node's value.
func (g *Graph) Fact(node Node) Fact { return g.facts[node] }

// Effects returns the accesses through a node's pointer. The node must be an object's.
func (g *Graph) Effects(node Node) Effects { return effectsAt(g.effects, node) }

func effectsAt(all []*Effects, node Node) Effects {
	if int(node) >= len(all) || all[node] == nil {
		return Effects{}
	}
	return *all[node]
}

// Writes returns, for each of some objects, all that is written to it. Effects leaves out what does not bear on GC pointers.
func (g *Graph) Writes(objects []Node) (writes []Effects) {
	all := g.solveAccesses(objects, WholeModule, func(a Access) bool { return a.Kind == Write || a.Kind == Clear })
	for _, node := range objects {
		writes = append(writes, effectsAt(all, node))
	}
	return writes
}

// ParamEffects returns what a function does through a parameter, and whether it has a call that may collect. IsKnown is false if it was not summarized.
func (g *Graph) ParamEffects(function *ir.Global, param int) (effects Effects, mayCollect, isKnown bool) {
	if mayCollect, isKnown = g.collecting[function]; !isKnown || param >= len(function.ValueType.Params) {
		return Effects{}, true, false
	}
	return g.Effects(paramOf(g.globals[function], param)), mayCollect, true
}
