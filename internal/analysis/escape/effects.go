package escape

import (
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file carries accesses backwards, from each pointer to those that it derives from.

// An accessSolver gives each strongly connected component its accesses, once all that it leads to has them.
type accessSolver struct {
	*Graph
	outgoing dense.Groups[Node, *edge]
	own      dense.Groups[Node, *Access]
	sum      accumulator
	effects  []*Effects
	// As in Tarjan's algorithm: the number of each node in the order of visits, and the lowest that it reaches.
	number, lowest []int32
	open           []Node
	visits         int32
}

// done is the number of a node whose component is finished.
const done = 1<<31 - 1

// solveAccesses returns the effects by node, which are complete for those that are wanted.
func (g *Graph) solveAccesses(wanted []Node, scope Scope, isCarried func(Access) bool) []*Effects {
	s := &accessSolver{Graph: g, sum: accumulator{has: map[Access]bool{}, budget: leastBudget}}
	isEmpty := true
	for _, m := range g.memory {
		s.sum.budget += fewAccesses * len(m.accesses)
		for i := range m.accesses {
			if a := &m.accesses[i]; isCarried(a.Access) {
				s.own.Add(a.pointer, &a.Access)
				isEmpty = false
			}
		}
	}
	if isEmpty {
		return nil
	}
	for i := range g.edges {
		if e := &g.edges[i]; e.from.path&managed == 0 && (scope == WholeModule || e.from.path&indirect == 0) {
			s.outgoing.Add(e.from.node, e)
		}
	}
	s.own.Finish(len(g.facts))
	s.outgoing.Finish(len(g.facts))
	s.effects, s.number, s.lowest = make([]*Effects, len(g.facts)), make([]int32, len(g.facts)), make([]int32, len(g.facts))
	for _, node := range wanted {
		if s.number[node] == 0 {
			s.search(node)
		}
	}
	return s.effects
}

// search keeps a stack of its own, since the input decides how deep calls go.
func (s *accessSolver) search(start Node) {
	type visit struct {
		node Node
		next int
	}
	stack := make([]visit, 0, 16)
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
			if at := s.offsets.at(e.from.offset); s.lowest[e.to] != done {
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
			add(*a)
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
func (s *accessSolver) carry(effects *Effects, e *edge, add func(Access)) {
	for _, a := range effects.Accesses {
		if e.from.path&copied != 0 {
			isInWindow := e.detail == 0 || a.At.Start < int64(e.detail) && a.At.Start+a.Size > 0
			if !a.Has(HoldsPointer) || !isInWindow {
				continue
			}
			a = Access{At: a.At, Size: a.Size, Type: a.Type, Kind: Layout, Flags: a.Flags & (HoldsPointer | Indirect | Shown | Unguarded)}
		}
		if a.Link != 0 && e.detail != 0 { // two calls of one helper make two copies
			const multiplier = 0x9E3779B1
			a.Link = a.Link*multiplier + e.detail | 1
		}
		add(e.from.path.flagged(a).shifted(s.offsets.at(e.from.offset)))
	}
}
