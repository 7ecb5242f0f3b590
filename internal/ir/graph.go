package ir

import (
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
)

// CFG presents a function's control flow to gonum. Its nodes are Blocks.
type CFG struct{ Func *Func }

var _ graph.Directed = CFG{}

// ID makes a Block a graph.Node.
func (b Block) ID() int64 { return int64(b) }

type cfgEdge struct{ from, to Block }

func (e cfgEdge) From() graph.Node         { return e.from }
func (e cfgEdge) To() graph.Node           { return e.to }
func (e cfgEdge) ReversedEdge() graph.Edge { return cfgEdge{e.to, e.from} }

func (g CFG) has(id int64) bool {
	return id > 0 && id < int64(g.Func.NumBlocks()) && g.Func.IsPlaced(Block(id))
}

// Node returns the block with this id, or nil.
func (g CFG) Node(id int64) graph.Node {
	if !g.has(id) {
		return nil
	}
	return Block(id)
}

// Nodes returns all blocks, by id.
func (g CFG) Nodes() graph.Nodes { return distinctNodes(g.Func.Blocks()) }

// From returns the successors of a block, each once.
func (g CFG) From(id int64) graph.Nodes {
	if !g.has(id) {
		return graph.Empty
	}
	return distinctNodes(g.Func.Succs(Block(id)))
}

// To returns the predecessors of a block, each once.
func (g CFG) To(id int64) graph.Nodes {
	if !g.has(id) {
		return graph.Empty
	}
	return distinctNodes(g.Func.Preds(Block(id)))
}

// HasEdgeFromTo reports whether control can pass directly from one block to another.
func (g CFG) HasEdgeFromTo(from, to int64) bool {
	return g.has(from) && g.has(to) && slices.Contains(g.Func.Succs(Block(from)), Block(to))
}

// HasEdgeBetween reports whether an edge joins two blocks, in either direction.
func (g CFG) HasEdgeBetween(x, y int64) bool { return g.HasEdgeFromTo(x, y) || g.HasEdgeFromTo(y, x) }

// Edge returns the edge from one block to another, or nil.
func (g CFG) Edge(from, to int64) graph.Edge {
	if !g.HasEdgeFromTo(from, to) {
		return nil
	}
	return cfgEdge{Block(from), Block(to)}
}

func distinctNodes(blocks []Block) graph.Nodes {
	blocks = slices.Compact(slices.Sorted(slices.Values(blocks)))
	nodes := make([]graph.Node, len(blocks))
	for i, b := range blocks {
		nodes[i] = b
	}
	return iterator.NewOrderedNodes(nodes)
}
