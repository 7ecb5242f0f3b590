// Package remat decides which derived pointers to recompute from their bases
// in place of relocating them. A heuristic only plans: it edits nothing.
package remat

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/liveness"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// MaxChain is the most instructions that are cloned to recompute one pointer.
const MaxChain = 10

// A Candidate is a derived pointer that a short chain computes from its base.
type Candidate struct {
	Value, Base ssa.Value
	// Root is where the chain starts: the base, or a phi with the same inputs as the base.
	Root ssa.Value
	Cost int
}

// A Problem is what a heuristic plans for.
type Problem struct {
	Func *ssa.Func
	// Sites are the safepoints, and Live has what each must relocate if nothing is recomputed.
	Sites []ssa.Value
	Live  liveness.Sets
	// Candidates are in the order in which their bases were found.
	Candidates []Candidate

	index dense.Table[ssa.Value, int32] // into Candidates, plus one
	uses  ssa.Uses
	chain []ssa.Value
}

// Reset poses a new problem, without candidates.
func (p *Problem) Reset(f *ssa.Func, sites []ssa.Value, live liveness.Sets) {
	p.Func, p.Sites, p.Live, p.Candidates = f, sites, live, p.Candidates[:0]
	p.index.Reset(f.NumValues())
}

// Offer makes a derived pointer a candidate if it can be recomputed from base.
func (p *Problem) Offer(derived, base ssa.Value) {
	f := p.Func
	var root ssa.Value
	p.chain, root = f.AppendChain(p.chain[:0], derived, MaxChain)
	if len(p.chain) == 0 || root != base && !haveSameInputs(f, root, base) {
		return
	}
	p.Candidates = append(p.Candidates, Candidate{derived, base, root, chainCost(f, p.chain)})
	p.index.Set(derived, int32(len(p.Candidates)))
}

// FindUses must follow the last Offer.
func (p *Problem) FindUses() {
	if len(p.Candidates) > 0 {
		p.uses.Compute(p.Func, func(v ssa.Value) bool { return p.index.Get(v) != 0 })
	}
}

// Uses returns the uses of a candidate, in layout order.
func (p *Problem) Uses(c *Candidate) []ssa.Use { return p.uses.Of(c.Value) }

// IndexOf returns the position of v among the candidates, or -1.
func (p *Problem) IndexOf(v ssa.Value) int { return int(p.index.Get(v)) - 1 }

// haveSameInputs reports whether a and b are phis that are sure to be equal.
func haveSameInputs(f *ssa.Func, a, b ssa.Value) bool {
	return f.Op(a) == ssa.OpPhi && f.Op(b) == ssa.OpPhi && f.BlockOf(a) == f.BlockOf(b) &&
		slices.Equal(f.Targets(a), f.Targets(b)) && slices.EqualFunc(f.Args(a), f.Args(b), f.Same)
}

// variableGEPCost stands for a multiplication and an addition. A constant offset folds into its user.
const variableGEPCost = 2

func chainCost(f *ssa.Func, chain []ssa.Value) (cost int) {
	for _, step := range chain {
		if slices.ContainsFunc(f.Args(step)[1:], func(index ssa.Value) bool { return f.Op(index) != ssa.OpInt }) {
			cost += variableGEPCost
		}
	}
	return cost
}

// A Plan says where candidates are recomputed. What it does not mention is relocated.
type Plan struct {
	// AtUses has the candidates, by index, that are cloned before each use and so leave every live set.
	AtUses []int32
	// AfterSites has those that are cloned after one safepoint and leave its set. It is ordered by site.
	AfterSites []AfterSite
}

// An AfterSite names a safepoint and a candidate that is live there, by their indices.
type AfterSite struct{ Site, Candidate int32 }

// Reset empties the plan.
func (p *Plan) Reset() { p.AtUses, p.AfterSites = p.AtUses[:0], p.AfterSites[:0] }

// A Heuristic fills in an empty plan. One value serves all workers at once.
type Heuristic interface {
	Plan(problem *Problem, plan *Plan)
}
