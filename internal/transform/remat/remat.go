// Package remat decides which derived pointers to recompute from their bases
// in place of relocating them. A heuristic only plans: it edits nothing.
package remat

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// MaxChain is the most instructions that are cloned to recompute one pointer.
const MaxChain = 10

// A Candidate is a derived pointer that a short chain computes from its base.
type Candidate struct {
	Value, Base ir.Value
	// Root is where the chain starts: the base, or a phi with the same inputs as the base.
	Root ir.Value
	// Cost is that of the whole chain in the cost model. LLVMCost is what LLVM compares with its threshold.
	Cost, LLVMCost int
}

// A Problem is what a heuristic plans for.
type Problem struct {
	Func  *ir.Func
	Costs Costs
	Arch  facts.Arch
	// Sites are the safepoints, and Live has what each must relocate if nothing is recomputed.
	Sites []ir.Value
	Live  liveness.Sets
	// Candidates are in the order in which their bases were found.
	Candidates []Candidate

	index dense.Table[ir.Value, int32] // into Candidates, plus one
	uses  ir.Uses
	chain []ir.Value

	frequencies               Frequencies
	ranges                    tracer
	cutter                    cutter
	hasFrequencies, hasRanges bool
}

// Reset poses a new problem, without candidates.
func (p *Problem) Reset(f *ir.Func, sites []ir.Value, live liveness.Sets) {
	p.Func, p.Sites, p.Live, p.Candidates = f, sites, live, p.Candidates[:0]
	p.index.Reset(f.NumValues())
	p.hasFrequencies, p.hasRanges = false, false
}

// Frequencies returns how often each block runs. They are computed on first use.
func (p *Problem) Frequencies() *Frequencies {
	if !p.hasFrequencies {
		p.frequencies.Compute(p.Func)
		p.hasFrequencies = true
	}
	return &p.frequencies
}

// Offer makes a derived pointer a candidate if it can be recomputed from base.
func (p *Problem) Offer(derived, base ir.Value) {
	f := p.Func
	var root ir.Value
	p.chain, root = f.AppendChain(p.chain[:0], derived, MaxChain)
	if len(p.chain) == 0 || root != base && !haveSameInputs(f, root, base) {
		return
	}
	candidate := Candidate{Value: derived, Base: base, Root: root}
	for _, step := range p.chain {
		candidate.Cost += p.Costs.Of(f, step)
		candidate.LLVMCost += llvmCost(f, step, p.Arch)
	}
	p.Candidates = append(p.Candidates, candidate)
	p.index.Set(derived, int32(len(p.Candidates)))
}

// FindUses must follow the last Offer.
func (p *Problem) FindUses() {
	if len(p.Candidates) > 0 {
		p.uses.Compute(p.Func, func(v ir.Value) bool { return p.index.Get(v) != 0 })
	}
}

// Uses returns the uses of a candidate, in layout order.
func (p *Problem) Uses(c *Candidate) []ir.Use { return p.uses.Of(c.Value) }

// IndexOf returns the position of v among the candidates, or -1.
func (p *Problem) IndexOf(v ir.Value) int { return int(p.index.Get(v)) - 1 }

// haveSameInputs reports whether a and b are phis that are sure to be equal.
func haveSameInputs(f *ir.Func, a, b ir.Value) bool {
	return f.Op(a) == ir.OpPhi && f.Op(b) == ir.OpPhi && f.BlockOf(a) == f.BlockOf(b) &&
		slices.Equal(f.Targets(a), f.Targets(b)) && slices.EqualFunc(f.Args(a), f.Args(b), f.Same)
}
