// Package safepoints finds the calls at which objects may move, and what is live across them.
package safepoints

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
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
	Statepoints  []ir.Value // that are there already, and the calls that linked frames describe
	Unwrapped    []ir.Value // patchpoints and switches of coroutines: they may collect, and no statepoint can wrap them
	ReturnsTwice []ir.Value
	BaseQueries  []ir.Value // gc.get.pointer.base and .offset
	Allocas      []ir.Value
	VectorGEPs   []ir.Value // on a scalar pointer
	MadePointers []ir.Value // by inttoptr, of GC pointer type
	WordLoads    []ir.Value // from the heap, of integers that are as wide as a pointer
	GCRoot       ir.Value

	HasAggregates   bool // that hold GC pointers
	HasRawViews     bool // casts out of a managed address space
	HasConversions  bool // those, GC pointers turned into integers, or comparisons of one with a boundary
	HasFrameRecords bool // or linked frames, from an earlier run
	HasDebugUses    bool
	HasPlainPads    bool // on which no relocate can hang as they are
}

// Survey looks over f. The result lasts until the next survey of f.
func (p Policy) Survey(f *gc.Func) *Survey {
	s := ir.Scratch[Survey](f.Func)
	*s = Survey{Sites: s.Sites[:0], Statepoints: s.Statepoints[:0], Allocas: s.Allocas[:0], MadePointers: s.MadePointers[:0], WordLoads: s.WordLoads[:0]}
	s.HasAggregates = slices.ContainsFunc(f.Params, f.IsGCAggregate)
	wordBits := f.Module.Layout.PointerBits(f.Strategy.Spaces[0])
	for v := range f.AllInstrs() {
		s.HasAggregates = s.HasAggregates || f.IsGCAggregate(v)
		switch f.Op(v) {
		case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
			s.noteCall(f.Func, v)
			if gc.IsLinkedCall(f.Func, v) {
				s.Statepoints, s.HasFrameRecords = append(s.Statepoints, v), true
			} else if p.Reason(f.Func, f.Strategy, v) == gc.NotLeaf {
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
			s.HasConversions = s.HasConversions || f.IsGCPointer(f.Arg(v, 0))
		case ir.OpICmp:
			if f.Predicate(v) > ir.NE && !s.HasConversions && f.IsGCPointer(f.Arg(v, 0)) {
				s.HasConversions = provenance.MayBeBoundary(f, f.Arg(v, 0)) || provenance.MayBeBoundary(f, f.Arg(v, 1))
			}
		case ir.OpIntToPtr:
			if f.IsGCPointer(v) {
				s.MadePointers = append(s.MadePointers, v)
			}
		case ir.OpLoad, ir.OpAtomicRMW:
			if lane := f.Type(v).Scalar(); lane.Kind == ir.IntKind && lane.Bits >= wordBits && f.IsGCPointer(f.Arg(v, 0)) {
				s.WordLoads = append(s.WordLoads, v)
			}
		case ir.OpLandingPad, ir.OpCatchSwitch, ir.OpCleanupPad:
			s.HasPlainPads = s.HasPlainPads || !f.IsTokenPad(v)
		case ir.OpDebugRecord:
			s.HasDebugUses = true
		}
	}
	s.HasConversions = s.HasConversions || s.HasRawViews
	return s
}

func (s *Survey) noteCall(f *ir.Func, call ir.Value) {
	switch f.Intrinsic(call) {
	case ir.GCStatepoint:
		s.Statepoints = append(s.Statepoints, call)
		s.HasFrameRecords = s.HasFrameRecords || gc.HasRecord(f, call)
	case ir.Patchpoint:
		if !f.CallHas(call, ir.GCLeaf) {
			s.Unwrapped = append(s.Unwrapped, call)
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
		} else if gc.SwitchesCoroutine(f, call) {
			s.Unwrapped = append(s.Unwrapped, call)
		}
	}
	if f.CallHas(call, ir.ReturnsTwice) || f.Intrinsic(call) == ir.GCStatepoint && wrapsReturnsTwice(f, call) {
		s.ReturnsTwice = append(s.ReturnsTwice, call)
	}
}

func wrapsReturnsTwice(f *ir.Func, statepoint ir.Value) bool {
	callee := gc.CallSiteOf(f, statepoint).Callee
	return callee != nil && callee.FnAttrs.Has(ir.ReturnsTwice)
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

// IsRewritten reports whether the function has all the statepoints that it needs, and some.
func (s *Survey) IsRewritten() bool { return len(s.Statepoints) > 0 && len(s.Sites) == 0 }

// Epochs returns those of f as it is now. A second return, as from setjmp, counts as a collection.
func (s *Survey) Epochs(f *ir.Func) *Epochs {
	collections := s.Collections()
	if len(s.ReturnsTwice) > 0 {
		collections = slices.Concat(collections, NewTimeline(f, s).Resumptions)
	}
	return NewEpochs(f, collections)
}

// Collections returns every call during which objects may move.
func (s *Survey) Collections() []ir.Value {
	if len(s.Statepoints)+len(s.Unwrapped) == 0 {
		return s.Sites
	}
	return slices.Concat(s.Sites, s.Statepoints, s.Unwrapped)
}
