package rewrite

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Whether a slot holds a pointer across a collection is found by walking back
// from its reads, one cell at a time, until the cell is overwritten.

// holdsAcrossCollection reports whether a pointer may be put in the slot before a collection and taken out after it.
func (r *Rewriter) holdsAcrossCollection(s *slot) bool {
	f, t := r.f, &r.timeline
	writesPointer := func(a access) bool {
		return a.kind == stores && r.holdsMovable(f.Arg(a.instr, 0)) || a.kind == copiesIn || a.kind == fills || a.kind == lends
	}
	// A slot that is read at once after a call held only that call's result, which the next callee does not want.
	var isHarvested map[ir.Value]bool
	for i, a := range s.accesses[:max(len(s.accesses)-1, 0)] {
		if next := s.accesses[i+1]; a.kind == lends && next.kind <= copiesOut && t.collections[next.instr] == t.collectionsThrough(a.instr) {
			if isHarvested == nil {
				isHarvested = map[ir.Value]bool{}
			}
			isHarvested[a.instr] = true
		}
	}
	return r.goesStale(s, writesPointer, loads) ||
		s.isPinned && r.goesStale(s, func(a access) bool { return writesPointer(a) && !isHarvested[a.instr] }, lends)
}

// goesStale reports whether an access of the reading kind, loads or lends, may
// find what a write that matters put there before a collection. Copies out count as loads.
func (r *Rewriter) goesStale(s *slot, matters func(access) bool, reading accessKind) bool {
	const mostPlaces = 64 // to look at one by one
	places := s.cells
	if len(places) == 0 { // it holds plain data
		for _, a := range s.accesses {
			if place := (cell{offset: a.offset, size: a.end - a.offset}); len(places) <= mostPlaces && matters(a) && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	if len(places) > mostPlaces {
		places = []cell{{offset: -farOffset, size: 2 * farOffset}}
	}
	startsFull := s.passing == "byval" && matters(access{kind: copiesIn})
	return slices.ContainsFunc(places, func(c cell) bool {
		accesses := slices.DeleteFunc(slices.Clone(s.accesses), func(a access) bool { return !a.overlaps(c) })
		return (startsFull || slices.ContainsFunc(accesses, matters)) && r.walkBack(c, accesses, matters, reading, startsFull)
	})
}

func (r *Rewriter) walkBack(c cell, accesses []access, matters func(access) bool, reading accessKind, startsFull bool) bool {
	type point struct {
		block       ir.Block
		next        int   // the index of the first access at or after it
		collections int32 // before it in layout order
		crossed     bool
	}
	f, t := r.f, &r.timeline
	t.seen[0].Reset(f.NumBlocks())
	t.seen[1].Reset(f.NumBlocks())
	passed := make([]uint8, len(accesses)) // 1 by a walk that has met no collection, 2 by one that has
	var stack []point
	for i, a := range accesses {
		if reading == loads && a.kind <= copiesOut {
			stack = append(stack, point{f.BlockOf(a.instr), i, t.collections[a.instr], false})
		} else if a.kind == reading { // a callee may read the slot after it has collected
			stack = append(stack, point{f.BlockOf(a.instr), i, t.collectionsThrough(a.instr), false})
		}
	}
walk:
	for len(stack) > 0 {
		at := dense.Pop(&stack)
		if !t.spend(1 + len(f.Preds(at.block))) {
			return true
		}
		for i, a := range slices.Backward(accesses[:at.next]) {
			if f.BlockOf(a.instr) != at.block {
				break
			}
			crossed := at.crossed || t.collectionsThrough(a.instr) < at.collections
			if (crossed || a.kind == resumes) && matters(a) {
				return true
			}
			overwrites := (a.kind == stores || a.kind == copiesIn || a.kind == clears) && a.covers(c) || a.kind == fills
			state := uint8(1)
			if crossed {
				state = 2
			}
			// Behind a callee that was lent the slot, the walk from that call goes on.
			if overwrites || !crossed && a.kind == lends || passed[i] >= state {
				continue walk
			}
			passed[i] = state
		}
		crossed, seen := at.crossed || t.collections[f.First(at.block)] < at.collections, &t.seen[0]
		if crossed {
			if seen = &t.seen[1]; startsFull && at.block == f.Entry() {
				return true
			}
		}
		for _, pred := range f.Preds(at.block) {
			if last := f.Last(pred); seen.Add(pred) {
				next, _ := slices.BinarySearchFunc(accesses, t.position[last]+1, func(a access, position int32) int {
					return cmp.Compare(t.position[a.instr], position)
				})
				stack = append(stack, point{pred, next, t.collectionsThrough(last), crossed})
			}
		}
	}
	return false
}

// isFilledBeforeCollection reports whether a collection may follow a store of a pointer to the slot.
func (r *Rewriter) isFilledBeforeCollection(s *slot) bool {
	return slices.ContainsFunc(s.accesses, func(a access) bool {
		return (a.kind == copiesIn || a.kind == stores && r.holdsMovable(r.f.Arg(a.instr, 0))) && r.timeline.collectionFollows(a.instr)
	})
}

// isFilledForKeeper reports a last store of a pointer, before a collection, that
// can only be meant for a callee that has kept the slot's address.
func (r *Rewriter) isFilledForKeeper(s *slot) bool {
	for i, a := range slices.Backward(s.accesses) {
		if a.kind != clears {
			return s.mayBeKept && r.isFilledBeforeCollection(&slot{accesses: s.accesses[i : i+1]})
		}
	}
	return false
}

// isReadOnResumption reports whether a second return, as from setjmp, may find a stale pointer in the slot.
func (r *Rewriter) isReadOnResumption(s *slot) bool {
	if len(r.timeline.resumptions) == 0 || !r.isFilledBeforeCollection(s) {
		return false
	}
	if !r.timeline.spend(len(r.timeline.resumptions)) {
		return true
	}
	resumed := &slot{cells: s.cells, accesses: slices.Clone(s.accesses)}
	for _, call := range r.timeline.resumptions {
		resumed.accesses = append(resumed.accesses, access{instr: call, kind: resumes, offset: -farOffset, end: farOffset})
	}
	r.sortAccesses(resumed)
	return r.goesStale(resumed, func(a access) bool { return a.kind == resumes }, loads)
}

// storedInterior returns a store that may put an interior pointer in the slot, or 0.
func (r *Rewriter) storedInterior(s *slot) ir.Value {
	for _, a := range s.accesses {
		if a.kind == stores && r.gc.Holds(accessedType(r.f, a.instr)) && r.may(r.f.Arg(a.instr, 0), interior) {
			return a.instr
		}
	}
	return 0
}

// findBaseFeeders marks the slots from which a pointer is taken whose base will be asked for.
func (r *Rewriter) findBaseFeeders(slots []*slot) {
	f, slotsOf := r.f, map[ir.Value][]*slot{}
	feed := func(stack ...*slot) (stored []ir.Value) {
		for len(stack) > 0 {
			if s := dense.Pop(&stack); !s.feedsBase {
				s.feedsBase = true
				for _, a := range s.accesses {
					if a.kind == stores {
						stored = append(stored, f.Arg(a.instr, 0))
					} else if a.kind == copiesIn && a.partner != nil {
						stack = append(stack, a.partner)
					}
				}
			}
		}
		return stored
	}
	crossing := r.crossingValues()
	for _, s := range slots {
		for _, a := range s.accesses {
			if a.kind == loads {
				slotsOf[a.instr] = append(slotsOf[a.instr], s)
			}
		}
		if s.isPromoted {
			crossing = append(crossing, feed(s)...)
		}
	}
	r.traceBack(crossing, func(v ir.Value) []ir.Value {
		if f.Op(v) == ir.OpLoad {
			return feed(slices.Clone(slotsOf[v])...)
		}
		_, sources := flowOf(f, v)
		return sources
	})
}

const slotAdvice = "keep the data in the heap, or use the slot only in plain loads, stores and copies at constant offsets so that it can be promoted"

// warnOfStaleSlot reports a slot in which a pointer waits where promotion cannot reach it.
func (r *Rewriter) warnOfStaleSlot(s *slot) (warned bool) {
	switch {
	case r.isGCPointer(s.memory): // such an object is itself in the stack map, for the collector to scan
		return false
	case s.isPinned && (r.holdsAcrossCollection(s) || s.isCaptured && r.isFilledBeforeCollection(s) || r.isFilledForKeeper(s)):
		r.warnAt(s.memory, "%s holds a GC pointer across a safepoint, and escapes or cannot be promoted, so the collector will not update it; %s",
			r.describeSlot(s), slotAdvice)
	case r.isReadOnResumption(s):
		r.warnAt(s.memory, "%s is read after a returns_twice call, and a collection before the second return would leave its GC pointer stale; keep the pointer in a root that the runtime knows",
			r.describeSlot(s))
	default:
		return false
	}
	return true
}

// warnOfUnpromotedSlots is for a function that has no call to rewrite, and so is left as it is.
func (r *Rewriter) warnOfUnpromotedSlots() {
	if len(r.found.statepoints)+len(r.found.patchpoints) == 0 {
		return
	}
	// An earlier promotion leaves such loads, for their other fields.
	loadsMixture := func(a access) bool {
		return a.kind == loads && r.isGCAggregate(a.instr) && r.hasPlainData(r.f.Type(a.instr))
	}
	for _, s := range r.findPointerSlots() {
		if !r.warnOfStaleSlot(s) && !s.isPinned && !slices.ContainsFunc(s.accesses, loadsMixture) && r.holdsAcrossCollection(s) {
			r.warnAt(s.memory, "%s holds a GC pointer across an explicit statepoint or a patchpoint, which will not update it; list the slot in the gc-live bundle, or write a plain call",
				r.describeSlot(s))
		}
	}
}
