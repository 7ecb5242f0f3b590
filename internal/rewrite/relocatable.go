package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// checkRelocatable refuses the live sets that gc.relocate cannot express.
// Landing pads whose values are unused become tokens if relocates must hang on one.
func (r *Rewriter) checkRelocatable(sites []ir.Value, live liveness.Sets) error {
	f := r.f
	for _, v := range r.bases.order {
		if f.Type(v).Scalable && !f.Op(r.bases.Of(v)).IsConstant() {
			site := sites[slices.IndexFunc(live, func(set []ir.Value) bool { return slices.Contains(set, v) })]
			return r.errorAt(site, "%s, a scalable vector of GC pointers, is live across %s, and a stack map cannot give its size; use fixed vectors, or rebuild it after the call",
				f.Describe(v), r.describeCall(site))
		}
	}
	for i, site := range sites {
		if f.Op(site) != ir.OpInvoke || len(live[i]) == 0 || r.tokenPad(site) != 0 {
			continue
		}
		switch needed := r.neededOnUnwind(site); {
		case needed == 0:
		case f.Op(f.FirstNonPhi(f.Targets(site)[1])) != ir.OpLandingPad:
			return r.errorAt(site, "%s is live where %s unwinds into a funclet pad, on which gc.relocate cannot hang; keep the pointer in a root that the runtime knows, or use landingpad",
				f.Describe(needed), r.describeCall(site))
		default:
			if err := r.makePadsTokens(site, needed); err != nil {
				return err
			}
		}
	}
	return nil
}

// makePadsTokens retypes every landing pad, since those of a function and its resumes must all have one type.
func (r *Rewriter) makePadsTokens(site, needed ir.Value) error {
	f, useCounts := r.f, r.countUses()
	refuse := func(at ir.Value, obstacle string) error {
		return r.errorAt(at, "%s must be relocated where %s unwinds, but %s; write 'landingpad token', and fetch and rethrow the exception through the runtime",
			f.Describe(needed), r.describeCall(site), obstacle)
	}
	if own := f.FirstNonPhi(f.Targets(site)[1]); useCounts[own] > 0 {
		return refuse(own, "the value of this landingpad is used too")
	}
	for v := range f.AllInstrs() {
		switch op := f.Op(v); {
		case op == ir.OpResume || op == ir.OpLandingPad && useCounts[v] > 0:
			return refuse(v, "that makes all landingpads of the function tokens, and this "+op.String()+" needs its value")
		case op == ir.OpLandingPad:
			token := f.Clone(v)
			f.SetType(token, ir.Token)
			f.InsertBefore(token, v)
			f.TakeName(token, v)
			r.discard(v)
		}
	}
	return nil
}

// neededOnUnwind returns a movable pointer that is used after an invoke unwinds, or 0.
func (r *Rewriter) neededOnUnwind(invoke ir.Value) ir.Value {
	f, unwind := r.f, r.f.Targets(invoke)[1]
	isMovable := func(v ir.Value) bool { return r.bases.Of(v) != 0 && !f.Op(r.bases.Of(v)).IsConstant() }
	for _, v := range r.liveness.LiveIn(unwind) {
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
