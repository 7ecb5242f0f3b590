package remat

import (
	"math"
	"sort"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Frequencies estimate how often each block runs in one call of its function.
//
// Loops are solved from the inside out. One unit of flow leaves a loop's header
// and is shared out among its blocks and inner loops, in reverse postorder. The
// part that comes back gives the number of trips. An edge into the middle of an
// irreducible loop counts as an edge to its header. A union-find with weights
// carries flow out of any number of loops at once, so the time is near-linear.
//
// The zero Frequencies is ready for Compute.
type Frequencies struct {
	of    []float64 // by block; until the end, for one trip of its innermost loop
	loops ir.Loops
	// A loop makes trips[loop] trips in one trip of its parent.
	trips []float64
	links []loopLink

	firstEdge []int32 // by block, into chances
	chances   []float64
	// arrivals has the edges into a block, or into the loop that it heads; returns has the back edges.
	arrivals dense.Groups[ir.Block, flowEdge]
	returns  dense.Groups[ir.Loop, flowEdge]
	members  dense.Groups[ir.Loop, ir.Block]
	path     []ir.Loop
}

// A loopLink says that a loop makes so many trips in one trip of a loop around it.
type loopLink struct {
	outer ir.Loop
	trips float64
}

type flowEdge struct {
	from   ir.Block
	chance float64
}

// Frequencies are multiples of MinFrequency up to MaxFrequency. That keeps
// them finite in any nest, and sums of costs exact in all but extreme ones.
const (
	MinFrequency = 1.0 / (1 << 14)
	MaxFrequency = 1 << 30
)

const (
	// The weights of edges without a profile. A loop with one exit makes eight trips.
	stayWeight, exitWeight, coldWeight = 7, 1, 1.0 / 128
	// endlessTrips is for a loop that nothing leaves.
	endlessTrips = 1 << 12
	// hugeFlow can be squared without overflow.
	hugeFlow = 1e100
)

// Of returns the frequency of a block. That of the entry is 1.
func (q *Frequencies) Of(b ir.Block) float64 { return q.of[b] }

// Loops returns those that Compute found.
func (q *Frequencies) Loops() *ir.Loops { return &q.loops }

// Compute estimates the frequencies of f.
func (q *Frequencies) Compute(f *ir.Func) {
	q.loops.Compute(f)
	n := q.loops.Len()
	q.of, q.trips, q.links = dense.Zeroed(q.of, f.NumBlocks()), dense.Zeroed(q.trips, n), dense.Zeroed(q.links, n)
	q.findChances(f)
	q.fileEdges(f)
	for loop := ir.Loop(n - 1); loop >= 0; loop-- {
		q.solve(f, loop)
	}
	for loop := ir.Loop(1); int(loop) < n; loop++ {
		q.trips[loop] = min(q.trips[loop]*q.trips[q.loops.Parent(loop)], hugeFlow)
	}
	for _, b := range f.Blocks() {
		exact := min(q.of[b]*q.trips[q.loops.Innermost(b)], MaxFrequency)
		q.of[b] = max(math.Round(exact/MinFrequency), 1) * MinFrequency
	}
}

func (q *Frequencies) findChances(f *ir.Func) {
	q.firstEdge, q.chances = dense.Zeroed(q.firstEdge, f.NumBlocks()), q.chances[:0]
	for _, b := range f.Blocks() {
		q.firstEdge[b] = int32(len(q.chances))
		succs, total := f.Succs(b), 0.0
		var profile []uint64
		if len(succs) > 1 {
			profile = f.BranchWeights(f.Last(b))
		}
		for i, succ := range succs {
			weight := q.guessWeight(f, b, succ)
			if len(profile) == len(succs) {
				weight = max(float64(profile[i]), coldWeight) // not seen is not impossible
			}
			q.chances, total = append(q.chances, weight), total+weight
		}
		for i := range succs {
			q.chances[int(q.firstEdge[b])+i] /= total
		}
	}
}

func (q *Frequencies) guessWeight(f *ir.Func, from, to ir.Block) float64 {
	switch {
	case f.Op(f.Last(to)) == ir.OpUnreachable || f.Op(f.FirstNonPhi(to)).IsPad():
		return coldWeight
	case !q.loops.Contains(q.loops.Innermost(from), to):
		return exitWeight
	}
	return stayWeight
}

// fileEdges lists each edge under the outermost thing that it enters.
func (q *Frequencies) fileEdges(f *ir.Func) {
	loops := &q.loops
	q.arrivals.Reset()
	q.returns.Reset()
	q.members.Reset()
	for loop := range ir.Loop(loops.Len()) {
		q.path = append(q.path[:loops.Depth(loop)], loop)
		for _, b := range loops.OwnBlocks(loop) {
			for i, pred := range f.Preds(b) {
				edge := flowEdge{pred, q.chances[q.firstEdge[pred]+f.PredSlots(b)[i]]}
				entered := sort.Search(len(q.path), func(depth int) bool { return !loops.Contains(q.path[depth], pred) })
				switch {
				case entered < len(q.path):
					q.arrivals.Add(loops.Header(q.path[entered]), edge)
				case b == loops.Header(loop):
					q.returns.Add(loop, edge)
				default:
					q.arrivals.Add(b, edge)
				}
			}
		}
	}
	for _, b := range f.ReversePostorder() {
		loop := loops.Innermost(b)
		if b == loops.Header(loop) {
			loop = loops.Parent(loop)
		}
		q.members.Add(loop, b)
	}
	q.arrivals.Finish(f.NumBlocks())
	q.returns.Finish(loops.Len())
	q.members.Finish(loops.Len())
}

// solve leaves in trips[loop] the trips for each entry. Solving the parent multiplies them by the entries.
func (q *Frequencies) solve(f *ir.Func, loop ir.Loop) {
	q.links[loop] = loopLink{loop, 1}
	q.of[q.loops.Header(loop)] = 1
	for _, b := range q.members.Of(loop) {
		flow := q.flow(q.arrivals.Of(b))
		if b == f.Entry() {
			flow = 1
		}
		if inner := q.loops.Innermost(b); inner != loop {
			q.trips[inner] *= flow
			q.links[inner] = loopLink{loop, q.trips[inner]}
		} else {
			q.of[b] = flow
		}
	}
	const roundingError = 1e-13
	if leaving := 1 - q.flow(q.returns.Of(loop)); leaving > roundingError {
		q.trips[loop] = 1 / leaving
	} else {
		q.trips[loop] = endlessTrips
	}
}

// flow sums what passes along some edges in one trip of the loop being solved.
func (q *Frequencies) flow(edges []flowEdge) (sum float64) {
	for _, edge := range edges {
		sum += q.of[edge.from] * edge.chance * q.tripsOf(q.loops.Innermost(edge.from))
	}
	return min(sum, 1)
}

// tripsOf follows the links up to the loop being solved, halving the path.
func (q *Frequencies) tripsOf(loop ir.Loop) float64 {
	trips := 1.0
	for link := &q.links[loop]; link.outer != loop; link = &q.links[loop] {
		above := q.links[link.outer]
		*link = loopLink{above.outer, min(link.trips*above.trips, hugeFlow)}
		trips, loop = min(trips*link.trips, hugeFlow), link.outer
	}
	return trips
}
