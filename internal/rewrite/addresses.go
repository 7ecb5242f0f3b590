package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/hazards"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/readdress"
)

// followAddresses finds the addresses that go stale, repairs them if asked to, and warns of the rest.
// It also returns the interior pointers that are made from integers.
func (j *job) followAddresses(f *gc.Func, p *prepared) ([]*diag.Diagnostic, []addresses.LostBase) {
	if !j.options.RepairAddresses && !j.warnsOf(diag.StaleAddress) && !j.warnsOf(diag.InteriorFromInteger) {
		return nil, nil
	}
	flow := addresses.Trace(f, p.Survey)
	if flow == nil {
		return nil, nil
	}
	if j.warnsOf(diag.StaleAddress) {
		j.Summary.NoteExits(f, flow)
	}
	stale, interiors := flow.StaleUses(), flow.Interiors()
	if j.options.RepairAddresses && len(p.Sites) > 0 {
		first := ir.Value(f.NumValues())
		j.state.Repairs = readdress.Uses(f, flow, stale)
		j.state.MadeByRepair = Span{first, ir.Value(f.NumValues())}
		j.Stats.RepairedAddresses = len(j.state.Repairs)
		isRepaired := map[ir.Use]bool{}
		for _, repair := range j.state.Repairs {
			isRepaired[repair.Use] = true
		}
		stale = slices.DeleteFunc(stale, func(use addresses.StaleUse) bool { return isRepaired[use.Use] })
	}
	return slices.Concat(hazards.OfStaleAddresses(f, stale), hazards.OfLostBases(f, p.Survey, interiors)), interiors
}

func (j *job) warnsOf(name diag.Name) bool { return j.options.Diagnostics.Of(name) != diag.Ignored }
