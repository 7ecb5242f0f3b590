// Package hazards finds the ways for an object's address to outlive a collection that no
// root can mend, and the calls that a statepoint cannot wrap.
package hazards

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// An inspector collects the messages about one function.
type inspector struct {
	f        *gc.Func
	found    *safepoints.Survey
	traits   *provenance.Traits
	target   facts.Target
	messages []*diag.Diagnostic
}

func (r *inspector) warnAt(name diag.Name, v ir.Value, format string, args ...any) {
	r.messages = append(r.messages, r.f.Warningf(name, v, format, args...))
}

// noteAt adds a note to the last message.
func (r *inspector) noteAt(pos diag.Pos, format string, args ...any) {
	last := len(r.messages) - 1
	r.messages[last] = r.messages[last].Notef(pos, format, args...)
}

// OfValues returns the messages about addresses that may go stale.
func OfValues(f *gc.Func, found *safepoints.Survey) []*diag.Diagnostic {
	r := &inspector{f: f, found: found, traits: provenance.Of(f)}
	r.warnOfUnrelocated()
	if len(found.Collections()) == 0 {
		return r.messages
	}
	r.warnOfInteriorDeoptOperands()
	r.warnOfLateRelocates()
	return r.messages
}

// eachCrossing calls report once for each tracked value that is still needed after one of the calls.
// A test for null does not need it, since a stale pointer gives the same answer.
func (r *inspector) eachCrossing(calls []ir.Value, tracks func(ir.Value) bool, report func(v, call ir.Value)) {
	f := r.f
	isNullTest := func(v ir.Value) bool {
		return f.Op(v) == ir.OpICmp && f.Predicate(v) <= ir.NE && (f.IsZero(f.Arg(v, 0)) || f.IsZero(f.Arg(v, 1)))
	}
	if len(calls) == 0 {
		return
	}
	eras := safepoints.NewEras(f.Func, calls)
	var reported dense.Set[ir.Value]
	reported.Reset(f.NumValues())
	for user := range f.AllInstrs() {
		if isNullTest(user) || f.Op(user) == ir.OpDebugRecord || !f.IsReachable(f.BlockOf(user)) {
			continue
		}
		for i, v := range f.Args(user) {
			if call := eras.Crossed(ir.Use{User: user, Index: int32(i)}); call != 0 && !reported.Has(v) && tracks(v) {
				reported.Add(v)
				report(v, call)
			}
		}
	}
}

// warnOfLateRelocates finds a relocate that a second collection parts from its statepoint.
func (r *inspector) warnOfLateRelocates() {
	f := r.f
	if len(r.found.Statepoints) == 0 {
		return
	}
	eras := safepoints.NewEras(f.Func, r.found.Collections())
	for v := range f.AllInstrs() {
		if intrinsic := f.Intrinsic(v); intrinsic != ir.GCRelocate && intrinsic != ir.GCResult || !f.HoldsGCPointer(v) {
			continue
		}
		if call := eras.Crossed(ir.Use{User: v}); call != 0 {
			r.warnAt(diag.Unrelocated, v, "%s comes after %s, which may move the object again; put each gc.relocate and gc.result straight after its statepoint",
				f.Describe(v), f.DescribeCall(call))
		}
	}
}

// warnOfUnrelocated looks at the calls that may collect and that the rewrite leaves as they are.
func (r *inspector) warnOfUnrelocated() {
	f := r.f
	r.eachCrossing(r.found.Statepoints, f.HoldsGCPointer, func(v, call ir.Value) {
		if r.traits.May(v, provenance.Movable) {
			r.warnAt(diag.Unrelocated, call, "%s is used after this explicit statepoint without being relocated; list it in the gc-live bundle and use its gc.relocate, or write a plain call",
				f.Describe(v))
		}
	})
	r.eachCrossing(r.found.Patchpoints, r.traits.HoldsMovable, func(v, call ir.Value) {
		r.warnAt(diag.Unrelocated, call, `%s is live across a patchpoint, which relocates nothing; use a call with "statepoint-num-patch-bytes", or %s`, f.Describe(v), leafAdvice)
	})
}

func (r *inspector) warnOfInteriorDeoptOperands() {
	for _, site := range r.found.Sites {
		deopt, _ := r.f.Bundle(site, "deopt")
		for _, v := range deopt {
			if r.f.IsGCPointer(v) && r.traits.May(v, provenance.Interior) {
				r.warnAt(diag.InteriorDeopt, site, "the deopt operand %s may be an interior pointer, and a stack map takes it for the start of an object; pass its base and an offset",
					r.f.Describe(v))
			}
		}
	}
}

// OfNarrowVectors warns of the first vector of compressed pointers that is to be relocated. A location has only a size.
func OfNarrowVectors(f *gc.Func, sites []ir.Value, live liveness.Sets) []*diag.Diagnostic {
	isNarrow := func(space uint32) bool { return f.Module.Layout.PointerBits(space) < f.Module.Layout.PointerBits(0) }
	if !slices.ContainsFunc(f.Strategy.Spaces, isNarrow) {
		return nil
	}
	for i, site := range sites {
		for _, v := range live[i] {
			if typ := f.Type(v); typ.IsVector() && isNarrow(typ.Scalar().Space) {
				return []*diag.Diagnostic{f.Warningf(diag.MiscompiledCall, site, "%s, a vector of narrow GC pointers, is live across %s, and a stack map cannot tell it from wider pointers; use --roots=frame, or keep its lanes apart",
					f.Describe(v), f.DescribeCall(site))}
			}
		}
	}
	return nil
}

// OfReturnsTwice refuses pointers that a second return, as from setjmp, would find stale.
// A jump buffer in the managed heap is seen by the collector, which may mend the frame, so that is only a warning.
func OfReturnsTwice(f *gc.Func, found *safepoints.Survey) []*diag.Diagnostic {
	if len(found.ReturnsTwice) == 0 {
		return nil
	}
	r := &inspector{f: f, found: found, traits: provenance.Of(f)}
	const problem = "%s is live after %s, which is returns_twice, and a collection before the second return would leave it stale; "
	var warned ir.Value
	r.eachCrossing(safepoints.NewTimeline(f.Func, r.found).Resumptions, r.traits.HoldsMovable, func(v, call ir.Value) {
		switch {
		case call == warned:
		case slices.ContainsFunc(f.CallArgs(call), f.IsGCPointer):
			warned = call
			r.warnAt(diag.ReturnsTwice, call, problem+"use --roots=frame, or have the collector update the frame that the managed jump buffer saves", f.Describe(v), f.DescribeCall(call))
		default:
			r.messages = append(r.messages, f.Errorf(call, problem+"use --roots=frame, or keep it in a root that the runtime knows and load it after the call", f.Describe(v), f.DescribeCall(call)))
		}
	})
	return r.messages
}
