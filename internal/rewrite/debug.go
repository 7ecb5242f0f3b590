package rewrite

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/debuginfo"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
)

// This file has the steps that keep source variables true for a debugger.

// prepareVariables deals with the variables that no root will stand for.
func prepareVariables(f *gc.Func, found *safepoints.Survey, memory *slots.Memory, reported map[*slots.Slot]bool) {
	if !found.HasDebugUses || len(found.Sites) == 0 {
		return
	}
	unreported := slices.DeleteFunc(slices.Clone(memory.WithPointers()), func(s *slots.Slot) bool { return reported[s] })
	debuginfo.Unreported(f, slices.Concat(found.Sites, found.Statepoints), unreported)
	debuginfo.RebaseFields(f)
}

// followRelocates describes variables by the relocates and clones of their pointers, if the form has made any.
func (j *job) followRelocates(f *gc.Func, collections []ir.Value) {
	if j.state.repair != nil {
		debuginfo.Follow(f, collections, debuginfo.Roots{OriginalOf: j.state.repair.VariableOf})
	}
}

// followSlots describes variables by the slots in which their pointers wait.
func followSlots(f *gc.Func, found *safepoints.Survey, placed *frame.Frame) {
	if !found.HasDebugUses {
		return
	}
	var originals dense.Table[ir.Value, ir.Value]
	for _, c := range placed.Copies {
		originals.Set(c.Value, c.Variable)
	}
	roots := debuginfo.Roots{OriginalOf: originals.Get, Stores: placed.Stores, Loads: placed.Loads}
	for _, site := range placed.Sites {
		// The pointers of an element-atomic copy are shown to its statepoint, and have no need of a slot.
		if id := f.Intrinsic(site); !placed.HoldsArgumentsOf(site) || id == ir.AtomicMemcpy || id == ir.AtomicMemmove {
			continue
		}
		for _, arg := range f.CallArgs(site) {
			if v := cmp.Or(originals.Get(arg), arg); f.Op(v).IsLocal() && f.IsGCPointer(v) {
				roots.Held = append(roots.Held, debuginfo.Hold{Pointer: cmp.Or(placed.Bases.Of(v), v), Call: site})
			}
		}
	}
	debuginfo.Follow(f, slices.Concat(frame.Collections(placed.Sites, placed.Resumptions), found.Statepoints), roots)
}
