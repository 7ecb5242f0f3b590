package deadcode

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Sweep removes the optional instructions that no other instruction needs, cycles included.
// Fill Optional, then Mark, then Finish.
type Sweep struct {
	// Optional has the instructions that may go, and are not yet known to be needed.
	Optional dense.Set[ir.Value]

	f     *ir.Func
	stack []ir.Value
}

// NewSweep returns a sweep in which nothing is optional yet. It lasts until the next one of f.
func NewSweep(f *ir.Func) *Sweep {
	s := ir.Scratch[Sweep](f)
	s.f = f
	s.Optional.Reset(f.NumValues())
	return s
}

// Need keeps values.
func (s *Sweep) Need(values ...ir.Value) {
	for _, v := range values {
		if s.Optional.Has(v) {
			s.Optional.Remove(v)
			s.stack = append(s.stack, v)
		}
	}
}

// Mark leaves in Optional what can go. Of an instruction that stays, it keeps the operands that are given.
func (s *Sweep) Mark(operands func(ir.Value) []ir.Value) {
	for v := range s.f.AllInstrs() {
		if !s.Optional.Has(v) && s.f.Op(v) != ir.OpDebugRecord {
			s.Need(operands(v)...)
		}
	}
	for len(s.stack) > 0 {
		s.Need(operands(dense.Pop(&s.stack))...)
	}
}

// Finish removes what is still optional.
func (s *Sweep) Finish() {
	for v := range s.f.AllInstrs() {
		if s.Optional.Has(v) {
			s.f.Discard(v)
		}
	}
	s.f.ApplyReplacements()
}
