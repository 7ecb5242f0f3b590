package remat

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/mincut"
)

// MinCut places the recomputations of each candidate by a minimum cut of its live range.
//
// On the sink's side of the cut are the nodes where a valid copy of the pointer
// is at hand, as it must be at each use. The source feeds each safepoint at the
// price of a relocate. An arc within a block has the price of the chain, and to
// cut it is to recompute there. One clone thus serves all the uses behind it.
//
// The cut is optimal for one pointer. But a pointer that keeps its own definition
// needs the step before it there, which may be a candidate too. So the cuts are
// tried with that counted as free and at its full price, and with them the plan
// of Rival. The pointers into each object take the cheapest of the three.
type MinCut struct {
	// Rival also plans the functions whose cuts would take more than linear time.
	Rival LLVM
}

// The edges that may be visited for one function: a floor, and so many for each of its values and relocations.
const spareEffort, effortPerItem = 1 << 22, 128

// A trial is one way to place all the candidates of a function.
type trial struct {
	placements []Placement
	costs      dense.Table[ir.Value, float64] // by base
}

// cutter is the working memory of MinCut.
type cutter struct {
	network   mincut.Network
	rivalPlan Plan
	rival     dense.Groups[int32, ir.Value]
	points    []ir.Value
	trials    [3]trial
	budget    int // negative once spent
}

// Plan implements Heuristic.
func (h MinCut) Plan(p *Problem, plan *Plan) error {
	if len(p.Candidates) == 0 {
		return nil
	}
	c, t := &p.cutter, p.tracer()
	c.rivalPlan.Reset()
	if err := h.Rival.Plan(p, &c.rivalPlan); err != nil {
		return err
	}
	c.placeRival(p)

	c.budget = spareEffort + effortPerItem*(p.Func.NumValues()+len(t.crossings.Between(0, int32(len(p.Candidates)))))
	isNested := false
	c.run(t, &c.trials[0], func(i int32) []ir.Value {
		isNested = isNested || p.operandCost(i) > 0
		return c.cut(t, i, 0)
	})
	c.run(t, &c.trials[1], c.rival.Of)
	trials := c.trials[:2]
	if isNested {
		c.run(t, &c.trials[2], func(i int32) []ir.Value { return c.cut(t, i, p.operandCost(i)) })
		trials = c.trials[:]
	}
	if c.budget < 0 {
		return h.Rival.Plan(p, plan)
	}
	plan.Method = Placed
	for i := range trials {
		for _, placement := range trials[i].placements {
			if cheapest(trials, p.Candidates[placement.Candidate].Base) == i {
				plan.Placements = append(plan.Placements, placement)
			}
		}
	}
	return nil
}

func (c *cutter) run(t *tracer, r *trial, place func(candidate int32) []ir.Value) {
	r.placements = r.placements[:0]
	r.costs.Reset(0)
	t.each(func(i int32) {
		if c.budget < 0 {
			t.nodes = t.nodes[:0]
			return
		}
		points, base := place(i), t.p.Candidates[i].Base
		t.trace(i, points)
		c.budget -= len(t.arcs)
		r.costs.Set(base, r.costs.Get(base)+t.cost(i))
		for _, at := range points {
			r.placements = append(r.placements, Placement{i, at})
		}
	})
}

func cheapest(trials []trial, base ir.Value) (best int) {
	for i := range trials {
		if trials[i].costs.Get(base) < trials[best].costs.Get(base) {
			best = i
		}
	}
	return best
}

// operandCost returns the cost of the nearest candidate in the chain behind another, or 0.
func (p *Problem) operandCost(candidate int32) int {
	c := &p.Candidates[candidate]
	for v := p.Func.Arg(c.Value, 0); v != c.Root; v = p.Func.Arg(v, 0) {
		if i := p.IndexOf(v); i >= 0 {
			return p.Candidates[i].Cost
		}
	}
	return 0
}

// placeRival restates the rival's plan as the points at which each candidate is recomputed.
func (c *cutter) placeRival(p *Problem) {
	c.rival.Reset()
	for _, i := range c.rivalPlan.AtUses {
		for _, use := range p.Uses(&p.Candidates[i]) {
			c.rival.Add(i, use.User)
		}
	}
	for _, after := range c.rivalPlan.AfterSites {
		for at := range p.Func.ResumePoints(p.Sites[after.Site]) {
			c.rival.Add(after.Candidate, at)
		}
	}
	c.rival.Finish(len(p.Candidates))
}

// cut returns the points at which to recompute a candidate, given the price of keeping its definition.
func (c *cutter) cut(t *tracer, candidate int32, definitionCost int) []ir.Value {
	// Of equal cuts this picks the one with the fewest instructions.
	const tieBreak = MinFrequency / (1 << 10)
	const first = mincut.Sink + 1
	p, g, uncuttable := t.p, &c.network, math.Inf(1)
	t.trace(candidate, nil)
	g.Reset(first + len(t.nodes))
	for i, n := range t.nodes[:t.events] {
		switch id := first + int32(i); {
		case !n.reached:
		case n.kind == uses:
			g.Add(id, mincut.Sink, uncuttable)
		case n.kind == resumes:
			g.Add(mincut.Source, id, t.weigh(p.Costs.Relocate, n.at)+tieBreak)
		case n.kind == defines:
			g.Add(mincut.Source, id, t.weigh(definitionCost, n.at))
		}
	}
	for _, a := range t.arcs {
		capacity := uncuttable
		if to := t.nodes[a.to]; (to.kind == uses || to.kind == blockEnd) && p.Func.CanPrecede(to.at) {
			capacity = t.weigh(p.Candidates[candidate].Cost, to.at) + tieBreak
		}
		g.Add(first+a.from, first+a.to, capacity)
	}
	isCut := g.Cut(c.budget)
	c.budget -= g.Work
	if !isCut {
		return nil
	}
	c.points = c.points[:0]
	for _, a := range t.arcs {
		if !g.IsSinkSide(first+a.from) && g.IsSinkSide(first+a.to) {
			c.points = append(c.points, t.nodes[a.to].at)
		}
	}
	return c.points
}
