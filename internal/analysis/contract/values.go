package contract

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file judges the GC pointers that cross a collection which the rewrite leaves as it is.

// Finish reports the stale uses that no repair has mended, and then judges the GC pointers of the function as it is now.
func (in *Inspection) Finish(unrepaired []addresses.StaleUse) []*diag.Diagnostic {
	*in.traits = *provenance.Of(in.f)
	in.reportStale(unrepaired)
	in.judgeExplicitStatepoints()
	in.judgeUnwrapped()
	in.judgeDeoptOperands()
	return in.Messages
}

// InspectRewritten judges a managed function that has its statepoints. Whether they are complete is for the checker to say.
func (m *Module) InspectRewritten(f *gc.Func) ([]*diag.Diagnostic, *Function) {
	found := m.Policy.Survey(f)
	memory := m.Slots(f, found)
	in := m.Inspect(f, found, memory, ReportedSlots(f, found, memory))
	in.reportStale(in.Stale)
	in.judgeUnwrapped()
	return append(in.Messages, OfResumptions(f, found)...), in.Function
}

// ReportedSlots returns the slots of a rewritten function that its frame records or linked frames name. Unless it
// has relocates, the memory of its result is one too, which the frame that owns it must report.
func ReportedSlots(f *gc.Func, found *safepoints.Survey, memory *slots.Memory) map[*slots.Slot]bool {
	isRecorded, hasRelocates := map[ir.Value]bool{}, false
	for _, memory := range gc.LinkedMemory(f.Func) {
		isRecorded[memory] = true
	}
	for _, statepoint := range found.Statepoints {
		if !gc.HasRecord(f.Func, statepoint) {
			live, _ := f.Bundle(statepoint, "gc-live")
			deopt, _ := f.Bundle(statepoint, "deopt")
			hasRelocates = hasRelocates || len(live) > 0 && len(deopt) == 0
			continue
		}
		record, _ := gc.ReadRecord(f.Func, statepoint) // the checker reports a damaged one
		for _, region := range record.Regions {
			isRecorded[region.Start] = true
		}
	}
	reported := map[*slots.Slot]bool{}
	for _, s := range memory.WithPointers() {
		reported[s] = isRecorded[s.Memory] || s.Passing == slots.SRet && !hasRelocates && memory.ExposureOf(s).IsExposed()
	}
	return reported
}

// eachCrossing calls report once for each tracked value that is still needed after one of the calls.
// A test for null does not need it, since a stale pointer gives the same answer.
func eachCrossing(f *gc.Func, calls []ir.Value, tracks func(ir.Value) bool, report func(v, call ir.Value)) {
	isNullTest := func(v ir.Value) bool {
		return f.Op(v) == ir.OpICmp && f.Predicate(v) <= ir.NE && (f.IsZero(f.Arg(v, 0)) || f.IsZero(f.Arg(v, 1)))
	}
	if len(calls) == 0 {
		return
	}
	epochs := safepoints.NewEpochs(f.Func, calls)
	var reported dense.Set[ir.Value]
	reported.Reset(f.NumValues())
	for user := range f.AllInstrs() {
		if isNullTest(user) || f.Op(user) == ir.OpDebugRecord || !f.IsReachable(f.BlockOf(user)) {
			continue
		}
		for i, v := range f.Args(user) {
			if call := epochs.Crossed(ir.Use{User: user, Index: int32(i)}); call != 0 && !reported.Has(v) && tracks(v) {
				reported.Add(v)
				report(v, call)
			}
		}
	}
}

func (in *Inspection) judgeExplicitStatepoints() {
	f := in.f
	if len(in.found.Statepoints) == 0 {
		return
	}
	eachCrossing(f, in.found.Statepoints, in.traits.HoldsMovable, func(v, call ir.Value) {
		in.report(diag.Unrelocated, call, "%s is used after this explicit statepoint without being relocated; list it in the gc-live bundle and use its gc.relocate, or write a plain call",
			f.Describe(v))
	})
	epochs := safepoints.NewEpochs(f.Func, in.found.Collections())
	for v := range f.AllInstrs() {
		if intrinsic := f.Intrinsic(v); intrinsic != ir.GCRelocate && intrinsic != ir.GCResult || !f.HoldsGCPointer(v) {
			continue
		}
		if call := epochs.Crossed(ir.Use{User: v}); call != 0 {
			in.report(diag.Unrelocated, v, "%s comes after %s, which may move the object again; put each gc.relocate and gc.result straight after its statepoint",
				f.Describe(v), f.DescribeCall(call))
		}
	}
}

func (in *Inspection) judgeUnwrapped() {
	f := in.f
	eachCrossing(f, in.found.Unwrapped, in.traits.HoldsMovable, func(v, call ir.Value) {
		if f.Intrinsic(call) == ir.Patchpoint {
			in.report(diag.Unrelocated, call, `%s is live across a patchpoint, which relocates nothing; use a call with "statepoint-num-patch-bytes", or %s`, f.Describe(v), leafAdvice)
			return
		}
		in.report(diag.Unrelocated, call, "%s is live across %s, where other code runs and no stack map describes it; keep it in the heap while a coroutine is suspended, and resume or destroy one by way of a function that holds no pointer",
			f.Describe(v), f.DescribeCall(call))
	})
}

func (in *Inspection) judgeDeoptOperands() {
	f := in.f
	for _, site := range in.found.Sites {
		deopt, _ := f.Bundle(site, "deopt")
		for _, v := range deopt {
			if f.IsGCPointer(v) && !f.Strategy.InteriorPointers && in.traits.May(v, provenance.Interior) {
				in.report(diag.InteriorDeopt, site, "the deopt operand %s may be an interior pointer, and a stack map takes it for the start of an object; pass its base and an offset, or state --interior-pointers if that holds",
					f.Describe(v))
			}
		}
	}
}

// OfResumptions finds the pointers in SSA values that a second return, as from setjmp, would find stale.
// A jump buffer in the managed heap is seen by the collector, which may mend the frame, so that error can be waived.
func OfResumptions(f *gc.Func, found *safepoints.Survey) (messages []*diag.Diagnostic) {
	if len(found.ReturnsTwice) == 0 {
		return nil
	}
	const problem = "%s is live after %s, which is returns_twice, and a collection before the second return would leave it stale; "
	var last ir.Value
	report := func(v, call ir.Value) {
		switch {
		case call == last:
		case slices.ContainsFunc(gc.CallSiteOf(f.Func, call).Args, f.IsGCPointer) || len(found.Statepoints) > 0:
			last = call
			messages = append(messages, f.Warningf(diag.ReturnsTwice, call, problem+"use --roots=frame, or have the collector update the frame that a managed jump buffer saves", f.Describe(v), f.DescribeCall(call)))
		default:
			messages = append(messages, f.Errorf(call, problem+"use --roots=frame, or keep it in a root that the runtime knows and load it after the call", f.Describe(v), f.DescribeCall(call)))
		}
	}
	resumptions := slices.Clone(safepoints.NewTimeline(f.Func, found).Resumptions)
	eachCrossing(f, resumptions, provenance.Of(f).HoldsMovable, report)
	// A relocate is read from a spill slot that is reported during its own statepoint alone.
	var counts []int32
	for v := range f.AllInstrs() {
		if f.Intrinsic(v) != ir.GCRelocate || !slices.Contains(resumptions, f.Arg(v, 0)) {
			continue
		}
		if counts == nil {
			counts = f.UseCounts()
		}
		if counts[v] > 0 {
			report(v, f.Arg(v, 0))
		}
	}
	return messages
}
