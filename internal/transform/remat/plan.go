package remat

import (
	"fmt"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A Method says which fields of a Plan count.
type Method uint8

// The methods.
const (
	// Listed plans use AtUses and AfterSites. What they do not mention is relocated.
	Listed Method = iota
	// Placed plans use Placements. A candidate is relocated wherever a use would otherwise
	// see it stale, so every such plan is sound.
	Placed
	// ByOffsets plans have no fields: every derived pointer becomes a base and an integer.
	ByOffsets
)

// A Plan says where candidates are recomputed.
type Plan struct {
	Method Method
	// AtUses has the candidates, by index, that are cloned before each use and so leave every live set.
	AtUses []int32
	// AfterSites has those that are cloned after one safepoint and leave its set. It is ordered by site.
	AfterSites []AfterSite
	// Placements are in any order.
	Placements []Placement
}

// An AfterSite names a safepoint and a candidate that is live there, by their indices.
type AfterSite struct{ Site, Candidate int32 }

// A Placement recomputes a candidate, given by index, just before an instruction.
type Placement struct {
	Candidate int32
	Before    ir.Value
}

// Reset empties the plan.
func (p *Plan) Reset() {
	*p = Plan{AtUses: p.AtUses[:0], AfterSites: p.AfterSites[:0], Placements: p.Placements[:0]}
}

// A Heuristic fills in an empty plan. One value serves all workers at once.
type Heuristic interface {
	Plan(problem *Problem, plan *Plan) error
}

// Settings are those of the llvm heuristic, which mincut takes for its rival. The cost model comes with the Problem.
type Settings = LLVM

// DefaultSettings returns LLVM's defaults.
func DefaultSettings() Settings { return Settings{Threshold: DefaultThreshold, AtUses: true} }

// Names lists the built-in heuristics, the default first.
func Names() []string { return []string{"llvm", "none", "always", "offsets", "mincut"} }

// ByName returns a built-in heuristic.
func ByName(name string, settings Settings) (Heuristic, error) {
	switch name {
	case "llvm":
		return settings, nil
	case "none":
		return None{}, nil
	case "always":
		return Always{}, nil
	case "offsets":
		return Offsets{}, nil
	case "mincut":
		return MinCut{Rival: settings}, nil
	}
	return nil, fmt.Errorf("unknown heuristic %q; the heuristics are %s", name, strings.Join(Names(), ", "))
}

// None relocates every pointer.
type None struct{}

// Plan implements Heuristic.
func (None) Plan(*Problem, *Plan) error { return nil }

// Offsets carries an integer beside each base, and relocates no derived pointer.
type Offsets struct{}

// Plan implements Heuristic.
func (Offsets) Plan(_ *Problem, plan *Plan) error {
	plan.Method = ByOffsets
	return nil
}

// Always recomputes every candidate after every safepoint at which it is live, whatever that costs.
type Always struct{}

// Plan implements Heuristic.
func (Always) Plan(p *Problem, plan *Plan) error {
	for site, set := range p.Live {
		for _, v := range set {
			if i := p.IndexOf(v); i >= 0 {
				plan.AfterSites = append(plan.AfterSites, AfterSite{int32(site), int32(i)})
			}
		}
	}
	return nil
}
