package remat

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Validate refuses a plan whose fields do not belong to its method, or whose lists cannot be carried out.
// Resolve checks the placements.
func (p *Problem) Validate(plan *Plan) error {
	if plan.Method != Listed && len(plan.AtUses)+len(plan.AfterSites) > 0 || plan.Method != Placed && len(plan.Placements) > 0 {
		return errors.New("the plan mixes two methods")
	}
	isCandidate := func(i int32) bool { return i >= 0 && int(i) < len(p.Candidates) }
	hasNoRoom := func(use ir.Use) bool { return !p.Func.CanPrecede(use.User) }
	for _, i := range plan.AtUses {
		if !isCandidate(i) || slices.ContainsFunc(p.Uses(&p.Candidates[i]), hasNoRoom) {
			return fmt.Errorf("the plan recomputes candidate %d where no instruction can stand", i)
		}
	}
	live, site := ir.Scratch[liveSet](p.Func), int32(-1)
	for _, step := range plan.AfterSites {
		if step.Site < max(site, 0) || int(step.Site) >= len(p.Sites) {
			return fmt.Errorf("the plan names safepoint %d out of order", step.Site)
		}
		if step.Site != site {
			site = step.Site
			live.Fill(p.Func.NumValues(), p.Live[site])
		}
		if !isCandidate(step.Candidate) || !live.Has(p.Candidates[step.Candidate].Value) {
			return fmt.Errorf("the plan recomputes candidate %d after safepoint %d, where it is not live", step.Candidate, site)
		}
	}
	return nil
}

type liveSet struct{ dense.Set[ir.Value] }
