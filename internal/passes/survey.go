package passes

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/gc"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// A survey is what one walk over a function finds, so that the steps for rare
// constructs cost nothing where there are none.
type survey struct {
	sites        []ssa.Value // the calls that must become statepoints
	statepoints  []ssa.Value // that are there already
	patchpoints  []ssa.Value
	returnsTwice []ssa.Value
	baseQueries  []ssa.Value // gc.get.pointer.base and .offset
	allocas      []ssa.Value
	vectorGEPs   []ssa.Value // on a scalar pointer
	gcRoot       ssa.Value

	hasAggregates bool // that hold GC pointers
	hasRawViews   bool // casts out of a managed address space
	hasAddresses  bool // GC pointers turned into integers
	makesPointers bool // from integers
	hasDebugUses  bool
	hasPlainPads  bool // on which no relocate can hang as they are
}

func (r *Rewriter) survey() {
	f, s := r.f, &r.found
	*s = survey{sites: s.sites[:0], statepoints: s.statepoints[:0], allocas: s.allocas[:0]}
	s.hasAggregates = slices.ContainsFunc(f.Params, r.isGCAggregate)
	for v := range f.AllInstrs() {
		s.hasAggregates = s.hasAggregates || r.isGCAggregate(v)
		switch f.Op(v) {
		case ssa.OpCall, ssa.OpInvoke, ssa.OpCallBr:
			r.surveyCall(v)
		case ssa.OpAlloca:
			s.allocas = append(s.allocas, v)
		case ssa.OpGEP:
			if f.Type(v).IsVector() && !f.Type(f.Arg(v, 0)).IsVector() {
				s.vectorGEPs = append(s.vectorGEPs, v)
			}
			s.makesPointers = s.makesPointers || s.hasAddresses && isAddressAsIndex(f, v)
		case ssa.OpAddrSpaceCast:
			s.hasRawViews = s.hasRawViews || r.isGCPointer(f.Arg(v, 0)) && !r.isGCPointer(v)
		case ssa.OpPtrToInt, ssa.OpPtrToAddr:
			s.hasAddresses = s.hasAddresses || r.isGCPointer(f.Arg(v, 0))
		case ssa.OpIntToPtr:
			s.makesPointers = true
		case ssa.OpLandingPad, ssa.OpCatchSwitch, ssa.OpCleanupPad:
			s.hasPlainPads = s.hasPlainPads || f.Op(v) != ssa.OpLandingPad || f.Type(v) != ssa.Token
		case ssa.OpDebugRecord:
			s.hasDebugUses = true
		}
	}
}

func (r *Rewriter) surveyCall(call ssa.Value) {
	f, s := r.f, &r.found
	switch f.Intrinsic(call) {
	case ssa.GCStatepoint:
		s.statepoints = append(s.statepoints, call)
	case ssa.Patchpoint:
		if !f.CallHas(call, ssa.GCLeaf) {
			s.patchpoints = append(s.patchpoints, call)
		}
	case ssa.GCPointerBase, ssa.GCPointerOffset:
		s.baseQueries = append(s.baseQueries, call)
	case ssa.GCRoot:
		s.gcRoot = call
	case ssa.DebugDeclare, ssa.DebugValue:
		s.hasDebugUses = true
	case ssa.OtherIntrinsic:
		if f.CalledFunction(call).Name == "llvm.eh.sjlj.setjmp" {
			s.returnsTwice = append(s.returnsTwice, call)
		}
	}
	if f.CallHas(call, ssa.ReturnsTwice) {
		s.returnsTwice = append(s.returnsTwice, call)
	}
	if r.LeafReason(f, r.gc, call) == gc.NotLeaf {
		s.sites = append(s.sites, call)
	}
}

// LeafReason says why a call in f gets no statepoint, or NotLeaf if it gets one.
func (r *Rewriter) LeafReason(f *ssa.Func, strategy *gc.Strategy, call ssa.Value) gc.LeafReason {
	if reason := r.leaves.Reason(f, call); reason != gc.NotLeaf {
		return reason
	}
	if r.options.RequireDeopt {
		if _, hasDeopt := f.Bundle(call, "deopt"); !hasDeopt {
			return gc.NoDeoptBundle
		}
	}
	if isAtomicCopy(f, call) && (!strategy.IsPointer(f.Type(f.Arg(call, 0))) || !strategy.IsPointer(f.Type(f.Arg(call, 1)))) {
		return gc.NativeCopy
	}
	return gc.NotLeaf
}

func isAtomicCopy(f *ssa.Func, call ssa.Value) bool {
	intrinsic := f.Intrinsic(call)
	return intrinsic == ssa.AtomicMemcpy || intrinsic == ssa.AtomicMemmove
}

func (r *Rewriter) isGCAggregate(v ssa.Value) bool {
	typ := r.f.Type(v)
	return typ.IsAggregate() && r.gc.Holds(typ)
}

// collections returns every call during which objects may move.
func (s *survey) collections() []ssa.Value {
	if len(s.statepoints)+len(s.patchpoints) == 0 {
		return s.sites
	}
	return slices.Concat(s.sites, s.statepoints, s.patchpoints)
}
