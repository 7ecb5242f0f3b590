package ssa

import (
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/rs4gc/rs4gc/internal/handle"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// CFG returns the control flow of f, for gonum's algorithms. Its nodes are the Blocks of f,
// reachable or not. Several branches between the same two blocks make one edge.
func (f *Func) CFG() graph.Directed { return cfg{f, (*handle.Func)(f).Graph()} }

// ID makes a Block a node of its function's CFG.
func (b Block) ID() int64 {
	_, id := handle.Block(b).Parts()
	return int64(id)
}

func (f *Func) block(id ir.Block) Block { return Block((*handle.Func)(f).Block(id)) }
func (f *Func) value(id ir.Value) Value { return Value((*handle.Func)(f).Value(id)) }

type cfg struct {
	fn   *Func
	body *ir.Func
}

func (g cfg) has(id int64) bool {
	return id > 0 && id < int64(g.body.NumBlocks()) && g.body.IsPlaced(ir.Block(id))
}

func (g cfg) Node(id int64) graph.Node {
	if !g.has(id) {
		return nil
	}
	return g.fn.block(ir.Block(id))
}

func (g cfg) Nodes() graph.Nodes { return g.nodes(g.body.Blocks()) }

func (g cfg) From(id int64) graph.Nodes { return g.neighbours(id, g.body.Succs) }

func (g cfg) To(id int64) graph.Nodes { return g.neighbours(id, g.body.Preds) }

func (g cfg) HasEdgeFromTo(from, to int64) bool {
	return g.has(from) && g.has(to) && slices.Contains(g.body.Succs(ir.Block(from)), ir.Block(to))
}

func (g cfg) HasEdgeBetween(x, y int64) bool { return g.HasEdgeFromTo(x, y) || g.HasEdgeFromTo(y, x) }

func (g cfg) Edge(from, to int64) graph.Edge {
	if !g.HasEdgeFromTo(from, to) {
		return nil
	}
	return simple.Edge{F: g.Node(from), T: g.Node(to)}
}

func (g cfg) neighbours(id int64, of func(ir.Block) []ir.Block) graph.Nodes {
	if !g.has(id) {
		return graph.Empty
	}
	return g.nodes(slices.Compact(slices.Sorted(slices.Values(of(ir.Block(id))))))
}

func (g cfg) nodes(blocks []ir.Block) graph.Nodes {
	nodes := make([]graph.Node, len(blocks))
	for i, b := range blocks {
		nodes[i] = g.fn.block(b)
	}
	return iterator.NewOrderedNodes(nodes)
}
