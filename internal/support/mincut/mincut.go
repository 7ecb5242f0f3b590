// Package mincut finds minimum cuts in flow networks.
package mincut

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Network finds minimum cuts by Dinic's algorithm. Levels are distances to
// the sink, so the last search leaves the smallest sink side of a minimum cut.
// Every path from the source to the sink must have a finite capacity.
type Network struct {
	edges []flowArc // each beside its reverse, from index 2
	first []int32   // by node: a list of the edges out of it
	next  []int32   // by node: the first edge that this phase has not ruled out
	level []int32   // plus one; 0 if the sink cannot be reached
	queue []int32
	path  []int32
	// Work counts the edges that the last Cut visited.
	Work int
}

type flowArc struct {
	to, next int32
	spare    float64
}

// Source and Sink are the first two nodes.
const Source, Sink = 0, 1

// Reset leaves so many nodes, and no edge.
func (g *Network) Reset(nodes int) {
	g.edges, g.first = append(g.edges[:0], flowArc{}, flowArc{}), dense.Zeroed(g.first, nodes)
}

// Add adds an edge, which costs its capacity if it leads from the source's side to the sink's.
func (g *Network) Add(from, to int32, capacity float64) { g.AddBoth(from, to, capacity, 0) }

// AddBoth adds an edge and its reverse.
func (g *Network) AddBoth(from, to int32, capacity, reverse float64) {
	if from == to {
		return
	}
	n := int32(len(g.edges))
	g.edges = append(dense.Reserve(g.edges, 2), flowArc{to, g.first[from], capacity}, flowArc{from, g.first[to], reverse})
	g.first[from], g.first[to] = n, n+1
}

// Cut finds a minimum cut. It gives up, and reports false, after visiting about budget edges.
func (g *Network) Cut(budget int) bool {
	for g.Work = 0; g.findLevels(); {
		g.next = append(g.next[:0], g.first...)
		if !g.saturate(budget) {
			return false
		}
	}
	return true
}

// IsSinkSide is good after a cut.
func (g *Network) IsSinkSide(n int32) bool { return g.level[n] != 0 }

func (g *Network) findLevels() (reachesSink bool) {
	g.level = dense.Zeroed(g.level, len(g.first))
	g.level[Sink], g.queue = 1, append(g.queue[:0], Sink)
	for i := 0; i < len(g.queue); i++ {
		to := g.queue[i]
		for e := g.first[to]; e != 0; e = g.edges[e].next {
			if from := g.edges[e].to; g.level[from] == 0 && g.edges[e^1].spare > 0 {
				g.level[from], g.queue = g.level[to]+1, append(g.queue, from)
			}
		}
	}
	g.Work += len(g.edges)
	return g.level[Source] != 0
}

// saturate fills paths from the source to the sink. From the source it takes any node that has a
// level, not only the nearest: safepoints lie at all distances, and would each need a phase.
func (g *Network) saturate(budget int) bool {
	g.path = g.path[:0]
	for at := int32(Source); g.Work <= budget; g.Work++ {
		switch e := g.next[at]; {
		case at == Sink:
			at = g.augment()
		case e == 0 && at == Source:
			return true
		case e == 0:
			g.level[at] = 0
			at = g.edges[dense.Pop(&g.path)^1].to
		case g.leadsOn(at, g.edges[e]):
			g.path, at = append(g.path, e), g.edges[e].to
		default:
			g.next[at] = g.edges[e].next
		}
	}
	return false
}

func (g *Network) leadsOn(from int32, edge flowArc) bool {
	return edge.spare > 0 && edge.to != Source && g.level[edge.to] != 0 && (from == Source || g.level[edge.to] == g.level[from]-1)
}

// augment fills the path, and backs up to the start of its first full edge.
func (g *Network) augment() int32 {
	flow, full := math.Inf(1), 0
	for i, e := range g.path {
		if g.edges[e].spare < flow {
			flow, full = g.edges[e].spare, i
		}
	}
	for _, e := range g.path {
		g.edges[e].spare -= flow
		g.edges[e^1].spare += flow
	}
	g.Work += len(g.path)
	at := g.edges[g.path[full]^1].to
	g.path = g.path[:full]
	return at
}
