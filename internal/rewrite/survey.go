package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// A survey is what one walk over a function finds, so that the steps for rare
// constructs cost nothing where there are none.
type survey struct {
	sites        []ir.Value // the calls that must become statepoints
	statepoints  []ir.Value // that are there already
	patchpoints  []ir.Value
	returnsTwice []ir.Value
	baseQueries  []ir.Value // gc.get.pointer.base and .offset
	allocas      []ir.Value
	vectorGEPs   []ir.Value // on a scalar pointer
	gcRoot       ir.Value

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
		case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
			r.surveyCall(v)
		case ir.OpAlloca:
			s.allocas = append(s.allocas, v)
		case ir.OpGEP:
			if f.Type(v).IsVector() && !f.Type(f.Arg(v, 0)).IsVector() {
				s.vectorGEPs = append(s.vectorGEPs, v)
			}
			s.makesPointers = s.makesPointers || s.hasAddresses && isAddressAsIndex(f, v)
		case ir.OpAddrSpaceCast:
			s.hasRawViews = s.hasRawViews || r.isGCPointer(f.Arg(v, 0)) && !r.isGCPointer(v)
		case ir.OpPtrToInt, ir.OpPtrToAddr:
			s.hasAddresses = s.hasAddresses || r.isGCPointer(f.Arg(v, 0))
		case ir.OpIntToPtr:
			s.makesPointers = true
		case ir.OpLandingPad, ir.OpCatchSwitch, ir.OpCleanupPad:
			s.hasPlainPads = s.hasPlainPads || f.Op(v) != ir.OpLandingPad || f.Type(v) != ir.Token
		case ir.OpDebugRecord:
			s.hasDebugUses = true
		}
	}
}

func (r *Rewriter) surveyCall(call ir.Value) {
	f, s := r.f, &r.found
	switch f.Intrinsic(call) {
	case ir.GCStatepoint:
		s.statepoints = append(s.statepoints, call)
	case ir.Patchpoint:
		if !f.CallHas(call, ir.GCLeaf) {
			s.patchpoints = append(s.patchpoints, call)
		}
	case ir.GCPointerBase, ir.GCPointerOffset:
		s.baseQueries = append(s.baseQueries, call)
	case ir.GCRoot:
		s.gcRoot = call
	case ir.DebugDeclare, ir.DebugValue:
		s.hasDebugUses = true
	case ir.OtherIntrinsic:
		if f.CalledFunction(call).Name == "llvm.eh.sjlj.setjmp" {
			s.returnsTwice = append(s.returnsTwice, call)
		}
	}
	if f.CallHas(call, ir.ReturnsTwice) {
		s.returnsTwice = append(s.returnsTwice, call)
	}
	if r.LeafReason(f, r.gc, call) == gc.NotLeaf {
		s.sites = append(s.sites, call)
	}
}

// LeafReason says why a call in f gets no statepoint, or NotLeaf if it gets one.
func (r *Rewriter) LeafReason(f *ir.Func, strategy *gc.Strategy, call ir.Value) gc.LeafReason {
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

func isAtomicCopy(f *ir.Func, call ir.Value) bool {
	intrinsic := f.Intrinsic(call)
	return intrinsic == ir.AtomicMemcpy || intrinsic == ir.AtomicMemmove
}

func (r *Rewriter) isGCAggregate(v ir.Value) bool {
	typ := r.f.Type(v)
	return typ.IsAggregate() && r.gc.Holds(typ)
}

// collections returns every call during which objects may move.
func (s *survey) collections() []ir.Value {
	if len(s.statepoints)+len(s.patchpoints) == 0 {
		return s.sites
	}
	return slices.Concat(s.sites, s.statepoints, s.patchpoints)
}
