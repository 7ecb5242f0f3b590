package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Whether a slot holds a pointer across a collection is found by walking back
// from its reads, one cell at a time, until the cell is overwritten.

// HoldsAcrossCollection reports whether a pointer may be put in the slot before a collection and taken out after it.
func (m *Memory) HoldsAcrossCollection(s *Slot) bool { return m.GoesStale(s, m.writesPointer, Reads) }

func (m *Memory) writesPointer(a Access) bool {
	switch f := m.f; {
	case a.Kind < Stores || a.Kind == Clears:
		return false
	case a.value == 0:
		return a.typ == nil || a.at.stride == 0 || f.Strategy.Holds(a.typ)
	case f.HoldsGCPointer(a.value):
		return m.traits.HoldsMovable(a.value)
	}
	return !m.f.Op(a.value).IsConstant() && a.at.stride == 0 // an integer over a cell may be a pointer's bits
}

// GoesStale reports whether an access of the reading kind, or an earlier one, may
// find what a write that matters put there before a collection.
func (m *Memory) GoesStale(s *Slot, matters func(Access) bool, reading AccessKind) bool {
	const mostPlaces = 64 // to look at one by one
	places := s.Cells
	if len(places) > 0 && places[0] != everywhere {
		places = s.Words(m.f.Module.Layout)
	}
	if len(places) == 0 { // it holds plain data
		for _, a := range s.Accesses {
			if place := (Cell{Offset: a.Offset, Size: a.End - a.Offset}); len(places) <= mostPlaces && matters(a) && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	if len(places) > mostPlaces {
		places = []Cell{everywhere}
	}
	startsFull := s.Passing == ByVal && matters(Access{Kind: CopiesIn})
	return slices.ContainsFunc(places, func(c Cell) bool {
		accesses := slices.DeleteFunc(slices.Clone(s.Accesses), func(a Access) bool { return !a.overlaps(c) })
		return (startsFull || slices.ContainsFunc(accesses, matters)) && m.walkBack(c, accesses, matters, max(reading, CopiesOut), startsFull)
	})
}

// collectionsBefore counts the collections that precede an access in layout order.
func (m *Memory) collectionsBefore(a Access) int32 {
	if a.IsLate {
		return m.timeline.CollectionsThrough(a.Instr)
	}
	return m.timeline.Collections[a.Instr]
}

func (m *Memory) collectionFollows(a Access) bool {
	return m.collectionsBefore(a) < m.timeline.CollectionsThrough(a.Instr) || m.timeline.CollectionFollows(a.Instr)
}

// overwrites reports whether nothing older is left in a cell. A callee that unwinds may not have got so far.
func (m *Memory) overwrites(a Access, c Cell) bool {
	isSure := m.f.Op(a.Instr) != ir.OpInvoke || a.typ != nil && m.f.Call(a.Instr).Signature.Result == ir.Void && passesResult(m.f.Func, a.Instr)
	return a.Kind >= Stores && a.covers(c) && isSure
}

// passesResult reports a call with an sret argument, whose memory means nothing unless the call returns.
func passesResult(f *ir.Func, call ir.Value) bool {
	return slices.ContainsFunc(f.Call(call).ParamAttrs, func(attrs *ir.Attrs) bool {
		_, isResult := attrs.Find(string(SRet))
		return isResult
	})
}

func (m *Memory) walkBack(c Cell, accesses []Access, matters func(Access) bool, reading AccessKind, startsFull bool) bool {
	type point struct {
		block       ir.Block
		next        int   // the index of the first access at or after it
		collections int32 // before it in layout order
		crossed     bool
	}
	f, t := m.f, m.timeline
	m.walked[0].Reset(f.NumBlocks())
	m.walked[1].Reset(f.NumBlocks())
	passed := make([]uint8, len(accesses)) // 1 by a walk that has met no collection, 2 by one that has
	var stack []point
	for i, a := range accesses {
		if a.Kind <= reading {
			stack = append(stack, point{f.BlockOf(a.Instr), i, m.collectionsBefore(a), false})
		}
	}
walk:
	for len(stack) > 0 {
		at := dense.Pop(&stack)
		if !t.Spend(1 + len(f.Preds(at.block))) {
			return true
		}
		for i, a := range slices.Backward(accesses[:at.next]) {
			if f.BlockOf(a.Instr) != at.block {
				break
			}
			state := uint8(1)
			if at.crossed || m.collectionsBefore(a) < at.collections {
				state = 2
			}
			if state == 2 && matters(a) {
				return true
			}
			if m.overwrites(a, c) || passed[i] >= state {
				continue walk
			}
			passed[i] = state
		}
		crossed, seen := at.crossed || t.Collections[f.First(at.block)] < at.collections, &m.walked[0]
		if crossed {
			seen = &m.walked[1]
		}
		if crossed && startsFull && at.block == f.Entry() {
			return true
		}
		for _, pred := range f.Preds(at.block) {
			if last := f.Last(pred); seen.Add(pred) {
				next, _ := slices.BinarySearchFunc(accesses, t.Position[last]+1, func(a Access, position int32) int {
					return cmp.Compare(t.Position[a.Instr], position)
				})
				stack = append(stack, point{pred, next, t.CollectionsThrough(last), crossed})
			}
		}
	}
	return false
}

// keeperAcrossCollection returns an instruction that keeps the slot's address, and that a collection follows within the slot's lifetime, or 0.
func (m *Memory) keeperAcrossCollection(s *Slot) ir.Value {
	f, t := m.f, m.timeline
	var starts, ends []ir.Value
	for _, a := range s.Accesses {
		if f.IsLifetimeStart(a.Instr) {
			starts = append(starts, a.Instr)
		} else if a.IsExact && f.Intrinsic(a.Instr) == ir.Lifetime {
			ends = append(ends, a.Instr)
		}
	}
	// An optimizer may take a store of the address out of a lifetime, or let one store serve several.
	outlasts := func(keeper ir.Value) bool {
		return f.Op(keeper).IsInstruction() && !f.Op(keeper).IsCall() && (len(starts) != 1 || !m.precedes(starts[0], keeper))
	}
	origins := s.keepers
	if slices.ContainsFunc(s.keepers, outlasts) || len(s.keepers) > 0 && slices.ContainsFunc(starts, m.isInLoop) {
		origins = slices.Concat(s.keepers, starts)
	}
	seen := &m.walked[0]
	seen.Reset(f.NumBlocks())
	for _, start := range origins {
		keeper := start
		if f.IsLifetimeStart(start) {
			keeper = s.keepers[0]
		}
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
				return keeper
			}
			for _, succ := range f.Succs(b) {
				if goesOn && seen.Add(succ) {
					stack = append(stack, f.First(succ))
				}
			}
		}
	}
	return 0
}

// precedes reports whether every path to the second instruction passes the first.
func (m *Memory) precedes(first, second ir.Value) bool {
	a, b := m.f.BlockOf(first), m.f.BlockOf(second)
	return m.f.Dominators().Dominates(a, b) && (a != b || m.timeline.Position[first] < m.timeline.Position[second])
}

// changesBetweenReturns reports whether the slot may be written after a returns_twice call, which SSA values would not show.
func (m *Memory) changesBetweenReturns(s *Slot) bool {
	f, position := m.f, m.timeline.Position
	first := position[m.timeline.Resumptions[0]]
	return slices.ContainsFunc(s.Accesses, func(a Access) bool {
		return a.Kind >= Stores && f.Intrinsic(a.Instr) != ir.Lifetime && (f.BlockOf(a.Instr) != f.Entry() || position[a.Instr] > first)
	})
}

// isReadOnResumption reports whether a second return, as from setjmp, may find a stale pointer in the slot.
func (m *Memory) isReadOnResumption(s *Slot) bool {
	resumptions := m.timeline.Resumptions
	if len(resumptions) == 0 || s.Passing != ByVal && !slices.ContainsFunc(s.Accesses, m.writesPointer) {
		return false
	}
	// If nothing can collect between a write and the jump back, the pointer arrives fresh.
	isFresh := s.Passing != ByVal && !slices.ContainsFunc(s.Accesses, func(a Access) bool { return m.writesPointer(a) && m.collectionFollows(a) })
	if !m.timeline.Spend(len(resumptions)) {
		return true
	}
	resumed := &Slot{Cells: s.Cells, Accesses: slices.Clone(s.Accesses)}
	for _, call := range resumptions {
		resumed.Accesses = append(resumed.Accesses, Access{Instr: call, Kind: writes, Offset: -farOffset, End: farOffset, value: call, IsLate: isFresh})
	}
	m.sort(resumed.Accesses)
	return m.GoesStale(resumed, func(a Access) bool { return a.value == a.Instr }, Reads)
}
