package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file answers one question in several forms: can a read of a slot see a given write? It is
// reaching definitions, found on demand. For one cell at a time, a walk goes backwards from each read
// until a write that covers the cell kills it, and notes whether it has passed a collection:
//
//	entry:
//	  store ptr addrspace(1) %a, ptr %s   ; killed on every path, by the second store
//	  br label %loop
//	loop:
//	  store ptr addrspace(1) %b, ptr %s   ; reaches the load with a collection between: %b is stale there
//	  call void @poll()
//	  %p = load ptr addrspace(1), ptr %s
//
// The walks of one function share a budget. Once that is spent, the answer is always yes.

// A question asks whether some write reaches some read.
type question struct {
	// isSought picks the writes. For a byval parameter it is also asked of an empty CopiesIn, which stands for the caller's copy.
	isSought func(Access) bool
	isRead   func(Access) bool
	// acrossCollection asks only for paths on which a collection lies between the two.
	acrossCollection bool
	// fromEntry counts the state in which the function finds the slot as a write that is sought.
	fromEntry bool
}

func isAnyRead(a Access) bool { return a.Kind < Stores }

// HoldsAcrossCollection reports whether a pointer may be put in the slot before a collection and taken out after it.
func (m *Memory) HoldsAcrossCollection(s *Slot) bool { return m.GoesStale(s, m.writesPointerTo(s)) }

// writesPointerTo picks the writes that may put a pointer in a slot. An integer over a cell may be a pointer's bits.
func (m *Memory) writesPointerTo(s *Slot) func(Access) bool {
	return func(a Access) bool {
		switch f := m.f; {
		case a.Kind < Stores || a.Kind == Clears:
			return false
		case a.value != 0 && f.HoldsGCPointer(a.value):
			return m.traits.HoldsMovable(a.value)
		case a.value != 0 && f.Op(a.value).IsConstant():
			return false
		case a.typ == nil || a.at.Stride == 0 || f.Strategy.Holds(a.typ):
			return a.value == 0 || a.at.Stride == 0
		}
		// With an index it is data, unless it goes over the fields one by one, as a copy or as words.
		isCopy := a.link != 0 || a.value != 0 && m.f.Op(a.value) == ir.OpLoad
		return (isCopy || a.size >= m.f.WordSize()) && a.typ.Scalar().Kind == ir.IntKind && m.isTyped(s) && !m.IsDeclaredData(s, a)
	}
}

// GoesStale reports whether a read may find what one of the picked writes put there before a collection.
func (m *Memory) GoesStale(s *Slot, picks func(Access) bool) bool {
	return m.reaches(s, question{isSought: picks, isRead: isAnyRead, acrossCollection: true, fromEntry: s.Passing == ByVal && picks(Access{Kind: CopiesIn})})
}

// UnsetWords returns the slot's pointers if one may be taken from it that was never put there, and otherwise nil.
func (m *Memory) UnsetWords(s *Slot) []Cell {
	if s.Passing == SRet && m.isTyped(s) { // the caller takes all that the type has, be it never touched here
		s = &Slot{Passing: SRet, Type: s.Type, Accesses: s.Accesses, size: s.size}
		m.addDeclaredCells(s)
	}
	if len(s.Cells) == 0 || s.IsMixed || s.Passing == ByVal || s.size == far || s.Cells[0].Offset < 0 {
		return nil
	}
	isLifetime := func(a Access) bool { return m.f.Intrinsic(a.Instr) == ir.Lifetime }
	// Unseen code that is given a slot is taken to write it first.
	isRead := func(a Access) bool { return a.Kind < Reads || a.Kind == Reads && a.size != 0 }
	if !m.reaches(s, question{isSought: isLifetime, isRead: isRead, fromEntry: true}) {
		return nil
	}
	return s.Words(m.f.Module.Layout)
}

// IsUnsetArray reports an alloca of a varying number of GC pointers that is read. No store is known to cover all of it.
func (m *Memory) IsUnsetArray(s *Slot) bool {
	return s.size == far && s.Passing == Alloca && m.isTyped(s) && len(m.f.Args(s.Memory)) == 1 &&
		slices.ContainsFunc(s.Accesses, func(a Access) bool { return a.Kind <= Reads })
}

func (m *Memory) reaches(s *Slot, q question) bool {
	return slices.ContainsFunc(m.placesToAsk(s, q), func(c Cell) bool {
		accesses := slices.DeleteFunc(slices.Clone(s.Accesses), func(a Access) bool { return !a.overlaps(c) })
		return (q.fromEntry || slices.ContainsFunc(accesses, q.isSought)) && m.walkBack(c, accesses, q)
	})
}

// placesToAsk returns the slot's pointers, or if it has none the places that are written. Too many are asked of as one.
func (m *Memory) placesToAsk(s *Slot, q question) []Cell {
	const mostPlaces = 64
	places := s.Cells
	if len(places) > 0 && places[0] != everywhere {
		places = s.Words(m.f.Module.Layout)
	}
	if len(places) == 0 {
		for _, a := range s.Accesses {
			if place := (Cell{Offset: a.Offset, Size: a.End - a.Offset}); len(places) <= mostPlaces && q.isSought(a) && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	switch {
	case len(places) <= mostPlaces:
		return places
	case q.acrossCollection:
		return []Cell{everywhere}
	}
	last := places[len(places)-1] // a write of the whole slot covers this, though not everywhere
	return []Cell{{Offset: places[0].Offset, Size: last.Offset + last.Size - places[0].Offset}}
}

// A walkPoint is where a walk back goes on: in a block, just before accesses[next].
type walkPoint struct {
	block ir.Block
	next  int
	// collections counts those before the point in layout order. An access of the block with fewer has one after it.
	collections int32
	hasCrossed  bool
}

// How an access has been passed. A walk that has crossed a collection finds all that one that has not would.
const (
	passedFresh uint8 = iota + 1
	passedCrossed
)

// walkBack answers a question for one cell, given the accesses that overlap it.
func (m *Memory) walkBack(c Cell, accesses []Access, q question) bool {
	f, t := m.f, m.timeline
	m.walked[0].Reset(f.NumBlocks())
	m.walked[1].Reset(f.NumBlocks())
	passed := make([]uint8, len(accesses))
	var stack []walkPoint
	for i, a := range accesses {
		if q.isRead(a) {
			stack = append(stack, walkPoint{f.BlockOf(a.Instr), i, m.collectionsBefore(a), !q.acrossCollection})
		}
	}
	for len(stack) > 0 {
		at := dense.Pop(&stack)
		if !t.Spend(1 + len(f.Preds(at.block))) {
			return true
		}
		isFound, isKilled := m.walkBlock(c, accesses, passed, q, at)
		if isFound {
			return true
		}
		if isKilled {
			continue
		}
		hasCrossed, seen := at.hasCrossed || t.Collections[f.First(at.block)] < at.collections, &m.walked[0]
		if hasCrossed {
			seen = &m.walked[1]
		}
		if hasCrossed && q.fromEntry && at.block == f.Entry() {
			return true
		}
		for _, pred := range f.Preds(at.block) {
			if last := f.Last(pred); seen.Add(pred) {
				next, _ := slices.BinarySearchFunc(accesses, t.Position[last]+1, func(a Access, position int32) int {
					return cmp.Compare(t.Position[a.Instr], position)
				})
				stack = append(stack, walkPoint{pred, next, t.CollectionsThrough(last), hasCrossed})
			}
		}
	}
	return false
}

// walkBlock goes back through the accesses of one block. The walk is killed by a write that covers the cell, or where another has been.
func (m *Memory) walkBlock(c Cell, accesses []Access, passed []uint8, q question, from walkPoint) (isFound, isKilled bool) {
	for i, a := range slices.Backward(accesses[:from.next]) {
		if m.f.BlockOf(a.Instr) != from.block {
			break
		}
		state := passedFresh
		if from.hasCrossed || m.collectionsBefore(a) < from.collections {
			state = passedCrossed
		}
		if state == passedCrossed && q.isSought(a) {
			return true, false
		}
		if m.kills(a, c) || passed[i] >= state {
			return false, true
		}
		passed[i] = state
	}
	return false, false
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

// kills reports whether nothing older is left in a cell. A callee that unwinds may not have got so far.
func (m *Memory) kills(a Access, c Cell) bool {
	isSure := m.f.Op(a.Instr) != ir.OpInvoke || a.typ != nil && passesResult(m.f.Func, a.Instr)
	return a.Kind >= Stores && a.covers(c) && isSure
}

// passesResult reports a call with an sret argument, whose memory means nothing unless the call returns.
func passesResult(f *ir.Func, call ir.Value) bool {
	return slices.ContainsFunc(f.Call(call).ParamAttrs, func(attrs *ir.Attrs) bool {
		_, isResult := attrs.Find(string(SRet))
		return isResult
	})
}

// ChangesBetweenReturns reports whether the slot may be written after a returns_twice call, which SSA values would not show.
func (m *Memory) ChangesBetweenReturns(s *Slot) bool {
	f, position := m.f, m.timeline.Position
	first := position[m.timeline.Resumptions[0]]
	return slices.ContainsFunc(s.Accesses, func(a Access) bool {
		return a.Kind >= Stores && f.Intrinsic(a.Instr) != ir.Lifetime && (f.BlockOf(a.Instr) != f.Entry() || position[a.Instr] > first)
	})
}

// IsReadOnResumption reports whether a second return, as from setjmp, may find a stale pointer in the slot.
// Control comes back from anywhere, so each such call stands for all the function's writes.
func (m *Memory) IsReadOnResumption(s *Slot) bool {
	resumptions, writesPointer := m.timeline.Resumptions, m.writesPointerTo(s)
	if len(resumptions) == 0 || s.Passing != ByVal && !slices.ContainsFunc(s.Accesses, writesPointer) {
		return false
	}
	// If nothing can collect between a write and the jump back, the pointer arrives fresh.
	isFresh := s.Passing != ByVal && !slices.ContainsFunc(s.Accesses, func(a Access) bool { return writesPointer(a) && m.collectionFollows(a) })
	if !m.timeline.Spend(len(resumptions)) {
		return true
	}
	resumed := &Slot{Cells: s.Cells, Accesses: slices.Clone(s.Accesses)}
	for _, call := range resumptions {
		resumed.Accesses = append(resumed.Accesses, Access{Instr: call, Kind: writes, Offset: -far, End: far, value: call, IsLate: isFresh})
	}
	m.sort(resumed.Accesses)
	return m.GoesStale(resumed, func(a Access) bool { return a.value == a.Instr })
}
