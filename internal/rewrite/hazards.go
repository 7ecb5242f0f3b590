package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A hazard is a way for an object's address to outlive a collection that no relocate can mend.

func (r *Rewriter) checkHazards() error {
	found := &r.found
	r.provenance.forget()
	r.warnOfUnrelocated()
	if len(found.collections()) == 0 {
		return nil
	}
	r.warnOfInteriorDeoptOperands()
	if found.hasRawViews || found.hasAddresses && found.makesPointers {
		r.warnOfLeakedAddresses()
	}
	return r.checkReturnsTwice()
}

// eachCrossing calls report once for each tracked value that is still needed after one of the calls.
// A test for null does not need it, since a stale pointer gives the same answer.
func (r *Rewriter) eachCrossing(calls []ir.Value, tracks func(ir.Value) bool, report func(v, call ir.Value)) {
	r.eachLiveAfter(liveness.Query{Sites: calls, Tracks: tracks, Ignores: r.isNullTest}, report)
}

func (r *Rewriter) isNullTest(v ir.Value) bool {
	f := r.f
	return f.Op(v) == ir.OpICmp && f.Predicate(v) <= ir.NE && (f.IsZero(f.Arg(v, 0)) || f.IsZero(f.Arg(v, 1)))
}

func (r *Rewriter) eachLiveAfter(query liveness.Query, report func(v, call ir.Value)) {
	calls := query.Sites
	if len(calls) == 0 {
		return
	}
	query.AfterOnly = true
	live := r.liveness.At(r.f, query)
	var reported dense.Set[ir.Value]
	reported.Reset(r.f.NumValues())
	for i, set := range live {
		for _, v := range set {
			if reported.Add(v) {
				report(v, calls[i])
			}
		}
	}
}

func (r *Rewriter) holdsMovable(v ir.Value) bool {
	return r.gc.Holds(r.f.Type(v)) && r.may(v, movable)
}

// warnOfUnrelocated looks at the calls that may collect and that the rewrite leaves as they are.
func (r *Rewriter) warnOfUnrelocated() {
	f := r.f
	holdsPointer := func(v ir.Value) bool { return r.gc.Holds(f.Type(v)) }
	r.eachCrossing(r.found.statepoints, holdsPointer, func(v, call ir.Value) {
		if r.may(v, movable) {
			r.warnAt(call, "%s is used after this explicit statepoint without being relocated; list it in the gc-live bundle and use its gc.relocate, or write a plain call",
				f.Describe(v))
		}
	})
	r.eachCrossing(r.found.patchpoints, r.holdsMovable, func(v, call ir.Value) {
		r.warnAt(call, `%s is live across a patchpoint, which relocates nothing; use a call with "statepoint-num-patch-bytes", or %s`, f.Describe(v), leafAdvice)
	})
}

func (r *Rewriter) warnOfInteriorDeoptOperands() {
	for _, site := range r.found.sites {
		deopt, _ := r.f.Bundle(site, "deopt")
		for _, v := range deopt {
			if r.isGCPointer(v) && r.may(v, interior) {
				r.warnAt(site, "the deopt operand %s may be an interior pointer, and a stack map takes it for the start of an object; pass its base and an offset",
					r.f.Describe(v))
			}
		}
	}
}

// checkReturnsTwice refuses pointers that a second return, as from setjmp, would find stale.
// A jump buffer in the managed heap is seen by the collector, which may mend the frame, so that is only a warning.
func (r *Rewriter) checkReturnsTwice() (err error) {
	f := r.f
	if len(r.found.returnsTwice) == 0 {
		return nil
	}
	r.timeline.build(f, &r.found)
	const problem = "%s is live after %s, which is returns_twice, and a collection before the second return would leave it stale; "
	var warned ir.Value
	r.eachCrossing(r.timeline.resumptions, r.holdsMovable, func(v, call ir.Value) {
		switch {
		case err != nil || call == warned:
		case slices.ContainsFunc(f.CallArgs(call), r.isGCPointer):
			warned = call
			r.warnAt(call, problem+"the collector must update the frame that the managed jump buffer saves", f.Describe(v), r.describeCall(call))
		default:
			err = r.errorAt(call, problem+"keep it in a root that the runtime knows, and load it after the call", f.Describe(v), r.describeCall(call))
		}
	})
	return err
}
