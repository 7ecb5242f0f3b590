package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file says which slots a collection can catch with something in them, and whether a collector could update them where they are.

// An Exposure says how what is in a slot may meet a collection. The zero Exposure says that it cannot.
type Exposure struct {
	// IsLive: it may be written before a collection and read after it. OnResumption: it is read after a second return, as from setjmp.
	IsLive, OnResumption bool
	// Capture is an instruction that gives its address away while a collection may follow.
	Capture ir.Value
}

// IsExposed reports whether there is any exposure.
func (e Exposure) IsExposed() bool { return e != Exposure{} }

// ExposureOf is about the slot's GC pointers.
func (m *Memory) ExposureOf(s *Slot) Exposure {
	return Exposure{Capture: m.captureAcrossCollection(s), OnResumption: m.IsReadOnResumption(s), IsLive: m.HoldsAcrossCollection(s)}
}

// IsDataExposed reports whether anything at all may wait in the slot during a collection, be it outside its cells.
func (m *Memory) IsDataExposed(s *Slot) bool {
	if len(m.found.Collections()) == 0 {
		return false
	}
	isWrite := func(a Access) bool { return a.Kind >= Stores && a.Kind != Clears }
	return m.captureAcrossCollection(s) != 0 || m.GoesStale(&Slot{Passing: s.Passing, Accesses: s.Accesses}, isWrite)
}

// captureAcrossCollection returns an instruction that captures the slot's address, and that a collection follows within the slot's lifetime, or 0.
func (m *Memory) captureAcrossCollection(s *Slot) ir.Value {
	f := m.f
	if len(s.captures) == 0 {
		return 0
	}
	var starts, ends []ir.Value
	for _, a := range s.Accesses {
		if f.IsLifetimeStart(a.Instr) {
			starts = append(starts, a.Instr)
		} else if a.IsExact && f.Intrinsic(a.Instr) == ir.Lifetime {
			ends = append(ends, a.Instr)
		}
	}
	m.walked[0].Reset(f.NumBlocks())
	for _, capture := range s.captures {
		if m.collectsBeforeEnd(capture, ends) {
			return capture
		}
	}
	// An optimizer may take a store of the address out of a lifetime, or let one store serve several.
	outlasts := func(capture ir.Value) bool {
		return f.Op(capture).IsInstruction() && !f.Op(capture).IsCall() && (len(starts) != 1 || !m.dominates(starts[0], capture))
	}
	servesEachLifetime := slices.ContainsFunc(s.captures, outlasts) || slices.ContainsFunc(starts, m.isInLoop)
	if servesEachLifetime && slices.ContainsFunc(starts, func(start ir.Value) bool { return m.collectsBeforeEnd(start, ends) }) {
		return s.captures[0]
	}
	return 0
}

// collectsBeforeEnd walks forwards, and reports whether it meets a collection before one of the ends of a lifetime.
func (m *Memory) collectsBeforeEnd(start ir.Value, ends []ir.Value) bool {
	f, t := m.f, m.timeline
	if !f.Op(start).IsInstruction() {
		start = f.First(f.Entry())
	}
	for stack := []ir.Value{start}; len(stack) > 0; {
		from := dense.Pop(&stack)
		b := f.BlockOf(from)
		last, goesOn := f.Last(b), true
		i, _ := slices.BinarySearchFunc(ends, t.Position[from], func(end ir.Value, position int32) int { return cmp.Compare(t.Position[end], position) })
		if i < len(ends) && f.BlockOf(ends[i]) == b {
			last, goesOn = ends[i], false
		}
		if t.Collections[from] < t.CollectionsThrough(last) || !t.Spend(1+len(f.Succs(b))) {
			return true
		}
		for _, succ := range f.Succs(b) {
			if goesOn && m.walked[0].Add(succ) {
				stack = append(stack, f.First(succ))
			}
		}
	}
	return false
}

func (m *Memory) dominates(first, second ir.Value) bool {
	a, b := m.f.BlockOf(first), m.f.BlockOf(second)
	return m.f.Dominators().Dominates(a, b) && (a != b || m.timeline.Position[first] < m.timeline.Position[second])
}

// An Obstacle is a reason why a collector cannot update a slot where it is.
type Obstacle uint8

// The obstacles.
const (
	NoObstacle Obstacle = iota
	// UnlistedAtCall: the function has a collection that the rewrite cannot give roots, such as an explicit statepoint.
	UnlistedAtCall
	VariableSize
	UnknownLayout
	HoldsInterior
	HoldsConstant
	// ForeignMemory: a calling convention decides where it is and what it holds.
	ForeignMemory
)

// ObstacleOf takes a slot with pointers.
func (m *Memory) ObstacleOf(s *Slot) Obstacle {
	f := m.f
	switch {
	case len(m.found.Statepoints)+len(m.found.Unwrapped) > 0:
		return UnlistedAtCall
	case s.size == far || s.Passing == Alloca && m.isInLoop(s.Memory) && m.mayOutliveItsIteration(s):
		return VariableSize
	case s.IsMixed || !m.hasAlignedWords(s):
		return UnknownLayout
	case m.InteriorWriter(s) != 0:
		return HoldsInterior
	case m.constantWriter(s) != 0:
		return HoldsConstant
	case s.Passing == SRet && !m.isTyped(s) || f.Flags(s.Memory)&(ir.InAlloca|ir.SwiftErrorSlot) != 0:
		return ForeignMemory
	}
	return NoObstacle
}

// mayOutliveItsIteration reports whether the address of an alloca in a loop may be used once the next has been made.
func (m *Memory) mayOutliveItsIteration(s *Slot) bool {
	return len(s.captures) > 0 || slices.ContainsFunc(s.Addresses, func(v ir.Value) bool { return m.f.Op(v) == ir.OpPhi || m.f.Op(v) == ir.OpLoad })
}

func (m *Memory) isInLoop(v ir.Value) bool {
	f := m.f
	if f.BlockOf(v) == f.Entry() {
		return false
	}
	if m.loops == nil {
		m.loops = &ir.Loops{}
		m.loops.Compute(f.Func)
	}
	return m.loops.Innermost(f.BlockOf(v)) != 0
}

// hasAlignedWords reports whether each of the slot's pointers is a whole, aligned word within it.
func (m *Memory) hasAlignedWords(s *Slot) bool {
	const farthestWord = 1<<31 - 1 // a frame record has offsets of 32 bits
	words := s.Words(m.f.Module.Layout)
	last := words[len(words)-1]
	isMisaligned := func(word Cell) bool { return word.Offset < 0 || word.Offset%word.Size != 0 }
	return !overlap(words) && !slices.ContainsFunc(words, isMisaligned) && last.Offset+last.Size <= min(s.size, farthestWord)
}
