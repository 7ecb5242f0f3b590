package remat

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// DefaultThreshold is the cost from which LLVM relocates.
const DefaultThreshold = 6

// LLVM is the heuristic of LLVM's pass. It recomputes a candidate that costs less
// than the threshold: before its uses if they are fewer than the safepoints
// that it crosses, and otherwise after each of those safepoints.
type LLVM struct {
	Threshold int
	AtUses    bool
}

// Plan implements Heuristic.
func (h LLVM) Plan(p *Problem, plan *Plan) error {
	if len(p.Candidates) == 0 {
		return nil
	}
	crossings := make([]int32, len(p.Candidates))
	for _, set := range p.Live {
		for _, v := range set {
			if i := p.IndexOf(v); i >= 0 {
				crossings[i]++
			}
		}
	}
	const settled = -1
	for i := range p.Candidates {
		switch c := &p.Candidates[i]; {
		case c.LLVMCost >= h.Threshold || isOverlookedByLLVM(p.Func, c):
			crossings[i] = settled
		case h.AtUses && paysAtUses(p, c, int(crossings[i])):
			crossings[i], plan.AtUses = settled, append(plan.AtUses, int32(i))
		}
	}
	for site, set := range p.Live {
		clones := 1
		if p.Func.Op(p.Sites[site]) == ir.OpInvoke {
			clones = 2
		}
		for _, v := range set {
			if i := p.IndexOf(v); i >= 0 && crossings[i] != settled && clones*p.Candidates[i].LLVMCost < h.Threshold {
				plan.AfterSites = append(plan.AfterSites, AfterSite{int32(site), int32(i)})
			}
		}
	}
	return nil
}

func paysAtUses(p *Problem, c *Candidate, crossings int) bool {
	f, uses := p.Func, p.Uses(c)
	if len(uses) == 0 || len(uses) == 1 && f.BlockOf(uses[0].User) == f.BlockOf(c.Value) {
		return false
	}
	// Nothing can be put before a phi or a pad.
	if slices.ContainsFunc(uses, func(use ir.Use) bool { return f.Op(use.User) == ir.OpPhi || f.Op(use.User).IsPad() }) {
		return false
	}
	return crossings > len(uses) || crossings == len(uses) && c.LLVMCost == 0
}

// isOverlookedByLLVM reports the candidates that LLVM always relocates: its
// chains run on past a base made by a full-width inttoptr, and it does not
// match a phi with its base if one value arrives from two blocks.
func isOverlookedByLLVM(f *ir.Func, c *Candidate) bool {
	if f.Op(c.Root) == ir.OpIntToPtr {
		return f.Type(f.Arg(c.Root, 0)).Scalar().Bits == f.Module.Layout.PointerBits(f.Type(c.Root).Scalar().Space)
	}
	if c.Root == c.Base {
		return false
	}
	sources := map[ir.Value]ir.Block{}
	for i, from := range f.Targets(c.Root) {
		input := f.Arg(c.Root, i)
		if f.Op(input).IsConstant() {
			input = 0 // among bases, that can only be null
		}
		if earlier, seen := sources[input]; seen && earlier != from {
			return true
		}
		sources[input] = from
	}
	return false
}
