package relocate

import (
	"errors"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
)

// Check refuses the live sets that gc.relocate cannot express.
// Landing pads whose values are unused become tokens if relocates must hang on one.
func Check(f *ir.Func, sites []ir.Value, live liveness.Sets, pointerToBase *bases.PointerToBase) error {
	refusals := checkScalable(f, sites, live, pointerToBase)
	var waiting []unwinding
	for i, site := range sites {
		if f.Op(site) != ir.OpInvoke || len(live[i]) == 0 || f.TokenPad(site) != 0 {
			continue
		}
		switch needed := neededOnUnwind(f, site, pointerToBase.IsMovable); {
		case needed == 0:
		case f.Op(f.FirstNonPhi(f.Targets(site)[1])) != ir.OpLandingPad:
			refusals = append(refusals, f.Errorf(site, "%s is live where %s unwinds into a funclet pad, on which gc.relocate cannot hang; use --roots=frame, or landingpad",
				f.Describe(needed), f.DescribeCall(site)))
		default:
			waiting = append(waiting, unwinding{site, needed})
		}
	}
	if waiting != nil {
		refusals = append(refusals, makePadsTokens(f, waiting))
	}
	return errors.Join(refusals...)
}

func checkScalable(f *ir.Func, sites []ir.Value, live liveness.Sets, pointerToBase *bases.PointerToBase) (refusals []error) {
	unreported := map[ir.Value]bool{}
	for _, v := range pointerToBase.Pointers() {
		if f.Type(v).Scalable && pointerToBase.IsMovable(v) {
			unreported[v] = true
		}
	}
	for i := 0; i < len(sites) && len(unreported) > 0; i++ {
		for _, v := range live[i] {
			if unreported[v] {
				delete(unreported, v)
				refusals = append(refusals, f.Errorf(sites[i], "%s, a scalable vector of GC pointers, is live across %s, and a stack map cannot give its size; use fixed vectors, or rebuild it after the call",
					f.Describe(v), f.DescribeCall(sites[i])))
			}
		}
	}
	return refusals
}

// An unwinding is an invoke, and a pointer that must be relocated at its landing pad.
type unwinding struct{ site, needed ir.Value }

// makePadsTokens retypes every landing pad, since those of a function and its resumes must all have one type.
func makePadsTokens(f *ir.Func, waiting []unwinding) error {
	useCounts := f.UseCounts()
	refuse := func(at ir.Value, u unwinding, obstacle string) error {
		return f.Errorf(at, "%s must be relocated where %s unwinds, but %s; use --roots=frame, or write 'landingpad token' and fetch and rethrow the exception through the runtime",
			f.Describe(u.needed), f.DescribeCall(u.site), obstacle)
	}
	var refusals []error
	for _, u := range waiting {
		if own := f.FirstNonPhi(f.Targets(u.site)[1]); useCounts[own] > 0 {
			refusals = append(refusals, refuse(own, u, "the value of this landingpad is used too"))
		}
	}
	if refusals != nil {
		return errors.Join(refusals...)
	}
	for v := range f.AllInstrs() {
		switch op := f.Op(v); {
		case op == ir.OpResume || op == ir.OpLandingPad && useCounts[v] > 0:
			return refuse(v, waiting[0], "that makes all landingpads of the function tokens, and this "+op.String()+" needs its value")
		case op == ir.OpLandingPad:
			token := f.Clone(v)
			f.SetType(token, ir.Token)
			f.InsertBefore(token, v)
			f.TakeName(token, v)
			f.Discard(v)
		}
	}
	f.ApplyReplacements()
	return nil
}

// neededOnUnwind returns a movable pointer that is used after an invoke unwinds, or 0. It reads the last live sets.
func neededOnUnwind(f *ir.Func, invoke ir.Value, isMovable func(ir.Value) bool) ir.Value {
	unwind := f.Targets(invoke)[1]
	for _, v := range liveness.Of(f).LiveIn(unwind) {
		if isMovable(v) {
			return v
		}
	}
	for phi := range f.Phis(unwind) {
		if v := f.Incoming(phi, f.BlockOf(invoke)); isMovable(v) {
			return v
		}
	}
	return 0
}
