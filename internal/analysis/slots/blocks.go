package slots

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file treats a block from malloc as a slot, to ask about the order of its accesses. It is never promoted or reported.

// FindWithBlocks is Find with a slot for the result of each of the given calls. Those slots come last.
func (c Context) FindWithBlocks(f *gc.Func, found *safepoints.Survey, calls []ir.Value) *Memory {
	all := append(passedSlots(f), allocas(f, found)...)
	for _, call := range calls {
		all = append(all, &Slot{Memory: call, Passing: Allocated, size: far, IsPinned: true})
	}
	return c.trace(f, found, all)
}

// IsConfined reports whether the block's function sees all accesses to it, by way of its callees if need be.
func (s *Slot) IsConfined() bool { return len(s.captures) == 0 }

// IsScratch reports whether a confined block holds its GC pointers only between collections.
func (m *Memory) IsScratch(s *Slot) bool {
	m.WithPointers()
	return len(s.Cells) > 0 && !m.HoldsAcrossCollection(s) && !m.IsReadOnResumption(s)
}

// IsReadUnset reports whether some path reads a word of a confined block as a GC pointer with no write before. A loop is taken to write what it may.
func (m *Memory) IsReadUnset(s *Slot, word Cell) bool {
	accesses := slices.DeleteFunc(slices.Clone(s.Accesses), func(a Access) bool { return !a.overlaps(word) })
	for i := range accesses {
		a := &accesses[i]
		if a.IsExact = true; a.Kind >= Stores && a.at.Stride != 0 {
			return false
		}
	}
	isRead := func(a Access) bool { return a.Kind < Stores && a.typ != nil && m.f.Strategy.Holds(a.typ) }
	return m.walkBack(word, accesses, question{isSought: func(Access) bool { return false }, isRead: isRead, fromEntry: true})
}
