// Package liveness finds where values are still needed.
// For the GC pointers that a statepoint must list, see package passes.
package liveness

import (
	"github.com/rs4gc/rs4gc/internal/handle"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/ssa"
)

// Sets says which values are live at each point of one function. It is safe for concurrent use.
//
// A phi uses its input at the end of the block that the input comes from, and a debug record uses nothing.
// Each set is a new slice, in the source order of the definitions. It is
// empty for a place that cannot be reached or that belongs to another function.
type Sets handle.LiveSets

// Of follows the parameters and instructions of fn that tracks picks, or all if tracks is nil.
func Of(fn *ssa.Func, tracks func(ssa.Value) bool) *Sets {
	f := (*handle.Func)(fn)
	return (*Sets)(handle.NewLiveSets(f, func(v ir.Value) bool { return tracks == nil || tracks(ssa.Value(f.Value(v))) }, nil))
}

// At returns the values that are live just before an instruction: its own
// operands are among them, and its result is not. For a phi, that is below the block's last phi.
func (s *Sets) At(instr ssa.Value) []ssa.Value {
	return values((*handle.LiveSets)(s).At(handle.Value(instr)))
}

// LiveIn returns the values that are live on entry to a block. Its own phis are not among them.
func (s *Sets) LiveIn(block ssa.Block) []ssa.Value {
	return values((*handle.LiveSets)(s).LiveIn(handle.Block(block)))
}

func values(handles []handle.Value) []ssa.Value {
	set := make([]ssa.Value, len(handles))
	for i, v := range handles {
		set[i] = ssa.Value(v)
	}
	return set
}
