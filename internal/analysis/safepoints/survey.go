// Package safepoints finds the calls at which objects may move, and what is live across them.
package safepoints

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// A Policy says which calls are safepoints.
type Policy struct {
	Leaves *gc.Leaves
	// RequireDeopt leaves calls without a deopt bundle alone.
	RequireDeopt bool
}

// A Survey is what one walk over a function finds, so that the steps for rare
// constructs cost nothing where there are none.
type Survey struct {
	Sites        []ir.Value // the calls that must become statepoints
	Statepoints  []ir.Value // that are there already
	Patchpoints  []ir.Value
	ReturnsTwice []ir.Value
	BaseQueries  []ir.Value // gc.get.pointer.base and .offset
	Allocas      []ir.Value
	VectorGEPs   []ir.Value // on a scalar pointer
	GCRoot       ir.Value

	HasAggregates   bool // that hold GC pointers
	HasRawViews     bool // casts out of a managed address space
	HasAddresses    bool // GC pointers turned into integers
	HasFrameRecords bool // from an earlier run
	HasDebugUses    bool
	HasPlainPads    bool // on which no relocate can hang as they are
}

// Survey looks over f. The result lasts until the next survey of f.
func (p Policy) Survey(f *gc.Func) *Survey {
	s := ir.Scratch[Survey](f.Func)
	*s = Survey{Sites: s.Sites[:0], Statepoints: s.Statepoints[:0], Allocas: s.Allocas[:0]}
	s.HasAggregates = slices.ContainsFunc(f.Params, f.IsGCAggregate)
	for v := range f.AllInstrs() {
		s.HasAggregates = s.HasAggregates || f.IsGCAggregate(v)
		switch f.Op(v) {
		case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
			s.noteCall(f.Func, v)
			if p.Reason(f.Func, f.Strategy, v) == gc.NotLeaf {
				s.Sites = append(s.Sites, v)
			}
		case ir.OpAlloca:
			s.Allocas = append(s.Allocas, v)
		case ir.OpGEP:
			if f.Type(v).IsVector() && !f.Type(f.Arg(v, 0)).IsVector() {
				s.VectorGEPs = append(s.VectorGEPs, v)
			}
		case ir.OpAddrSpaceCast:
			s.HasRawViews = s.HasRawViews || f.IsGCPointer(f.Arg(v, 0)) && !f.IsGCPointer(v)
		case ir.OpPtrToInt, ir.OpPtrToAddr:
			s.HasAddresses = s.HasAddresses || f.IsGCPointer(f.Arg(v, 0))
		case ir.OpLandingPad, ir.OpCatchSwitch, ir.OpCleanupPad:
			s.HasPlainPads = s.HasPlainPads || !f.IsTokenPad(v)
		case ir.OpDebugRecord:
			s.HasDebugUses = true
		}
	}
	return s
}

func (s *Survey) noteCall(f *ir.Func, call ir.Value) {
	switch f.Intrinsic(call) {
	case ir.GCStatepoint:
		s.Statepoints = append(s.Statepoints, call)
		s.HasFrameRecords = s.HasFrameRecords || gc.HasRecord(f, call)
	case ir.Patchpoint:
		if !f.CallHas(call, ir.GCLeaf) {
			s.Patchpoints = append(s.Patchpoints, call)
		}
	case ir.GCPointerBase, ir.GCPointerOffset:
		s.BaseQueries = append(s.BaseQueries, call)
	case ir.GCRoot:
		s.GCRoot = call
	case ir.DebugDeclare, ir.DebugValue:
		s.HasDebugUses = true
	case ir.OtherIntrinsic:
		if f.CalledFunction(call).Name == "llvm.eh.sjlj.setjmp" {
			s.ReturnsTwice = append(s.ReturnsTwice, call)
		}
	}
	if f.CallHas(call, ir.ReturnsTwice) {
		s.ReturnsTwice = append(s.ReturnsTwice, call)
	}
}

// Reason says why a call in f gets no statepoint, or NotLeaf if it gets one.
func (p Policy) Reason(f *ir.Func, strategy *gc.Strategy, call ir.Value) gc.LeafReason {
	if reason := p.Leaves.Reason(f, call); reason != gc.NotLeaf {
		return reason
	}
	if p.RequireDeopt {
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

// Collections returns every call during which objects may move.
func (s *Survey) Collections() []ir.Value {
	if len(s.Statepoints)+len(s.Patchpoints) == 0 {
		return s.Sites
	}
	return slices.Concat(s.Sites, s.Statepoints, s.Patchpoints)
}
