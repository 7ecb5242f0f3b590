package remat

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A network finds minimum cuts by Dinic's algorithm. Levels are distances to
// the sink, so the last search leaves the smallest sink side of a minimum cut.
// Every path from the source to the sink must have a finite capacity.
type network struct {
	edges []flowArc // each beside its reverse, from index 2
	first []int32   // by node: a list of the edges out of it
	next  []int32   // by node: the first edge that this phase has not ruled out
	level []int32   // plus one; 0 if the sink cannot be reached
	queue []int32
	path  []int32
	work  int
}

type flowArc struct {
	to, next int32
	spare    float64
}

const source, sink = 0, 1

func (g *network) reset(nodes int) {
	g.edges, g.first = append(g.edges[:0], flowArc{}, flowArc{}), dense.Zeroed(g.first, nodes)
}

func (g *network) add(from, to int32, capacity float64) {
	if from == to {
		return
	}
	n := int32(len(g.edges))
	g.edges = append(dense.Reserve(g.edges, 2), flowArc{to, g.first[from], capacity}, flowArc{from, g.first[to], 0})
	g.first[from], g.first[to] = n, n+1
}

// cut finds a minimum cut. It gives up, and reports false, after visiting about budget edges.
func (g *network) cut(budget int) bool {
	for g.work = 0; g.findLevels(); {
		g.next = append(g.next[:0], g.first...)
		if !g.saturate(budget) {
			return false
		}
	}
	return true
}

// isSinkSide is good after a cut.
func (g *network) isSinkSide(n int32) bool { return g.level[n] != 0 }

func (g *network) findLevels() (reachesSink bool) {
	g.level = dense.Zeroed(g.level, len(g.first))
	g.level[sink], g.queue = 1, append(g.queue[:0], sink)
	for i := 0; i < len(g.queue); i++ {
		to := g.queue[i]
		for e := g.first[to]; e != 0; e = g.edges[e].next {
			if from := g.edges[e].to; g.level[from] == 0 && g.edges[e^1].spare > 0 {
				g.level[from], g.queue = g.level[to]+1, append(g.queue, from)
			}
		}
	}
	g.work += len(g.edges)
	return g.level[source] != 0
}

// saturate fills paths from the source to the sink. From the source it takes any node that has a
// level, not only the nearest: safepoints lie at all distances, and would each need a phase.
func (g *network) saturate(budget int) bool {
	g.path = g.path[:0]
	for at := int32(source); g.work <= budget; g.work++ {
		switch e := g.next[at]; {
		case at == sink:
			at = g.augment()
		case e == 0 && at == source:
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

func (g *network) leadsOn(from int32, edge flowArc) bool {
	return edge.spare > 0 && edge.to != source && g.level[edge.to] != 0 && (from == source || g.level[edge.to] == g.level[from]-1)
}

// augment fills the path, and backs up to the start of its first full edge.
func (g *network) augment() int32 {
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
	g.work += len(g.path)
	at := g.edges[g.path[full]^1].to
	g.path = g.path[:full]
	return at
}
