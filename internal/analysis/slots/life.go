package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Whether a slot holds a pointer across a collection is found by walking back
// from its reads, one cell at a time, until the cell is overwritten.

// HoldsAcrossCollection reports whether a pointer may be put in the slot before a collection and taken out after it.
func (r *Memory) HoldsAcrossCollection(s *Slot) bool {
	f, t := r.f, r.timeline
	writesPointer := func(a Access) bool {
		return a.Kind == Stores && r.traits.HoldsMovable(f.Arg(a.Instr, 0)) || a.Kind == CopiesIn || a.Kind == fills || a.Kind == lends
	}
	// A slot that is read at once after a call held only that call's result, which the next callee does not want.
	var isHarvested map[ir.Value]bool
	for i, a := range s.Accesses[:max(len(s.Accesses)-1, 0)] {
		if next := s.Accesses[i+1]; a.Kind == lends && next.Kind <= CopiesOut && t.Collections[next.Instr] == t.CollectionsThrough(a.Instr) {
			if isHarvested == nil {
				isHarvested = map[ir.Value]bool{}
			}
			isHarvested[a.Instr] = true
		}
	}
	return r.GoesStale(s, writesPointer, Loads) ||
		s.IsPinned && r.GoesStale(s, func(a Access) bool { return writesPointer(a) && !isHarvested[a.Instr] }, lends)
}

// GoesStale reports whether an access of the reading kind, loads or lends, may
// find what a write that matters put there before a collection. Copies out count as loads.
func (r *Memory) GoesStale(s *Slot, matters func(Access) bool, reading AccessKind) bool {
	const mostPlaces = 64 // to look at one by one
	places := s.Cells
	if len(places) == 0 { // it holds plain data
		for _, a := range s.Accesses {
			if place := (Cell{Offset: a.Offset, size: a.End - a.Offset}); len(places) <= mostPlaces && matters(a) && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	if len(places) > mostPlaces {
		places = []Cell{{Offset: -farOffset, size: 2 * farOffset}}
	}
	startsFull := s.Passing == "byval" && matters(Access{Kind: CopiesIn})
	return slices.ContainsFunc(places, func(c Cell) bool {
		accesses := slices.DeleteFunc(slices.Clone(s.Accesses), func(a Access) bool { return !a.overlaps(c) })
		return (startsFull || slices.ContainsFunc(accesses, matters)) && r.walkBack(c, accesses, matters, reading, startsFull)
	})
}

func (r *Memory) walkBack(c Cell, accesses []Access, matters func(Access) bool, reading AccessKind, startsFull bool) bool {
	type point struct {
		block       ir.Block
		next        int   // the index of the first access at or after it
		collections int32 // before it in layout order
		crossed     bool
	}
	f, t := r.f, r.timeline
	r.walked[0].Reset(f.NumBlocks())
	r.walked[1].Reset(f.NumBlocks())
	passed := make([]uint8, len(accesses)) // 1 by a walk that has met no collection, 2 by one that has
	var stack []point
	for i, a := range accesses {
		if reading == Loads && a.Kind <= CopiesOut {
			stack = append(stack, point{f.BlockOf(a.Instr), i, t.Collections[a.Instr], false})
		} else if a.Kind == reading { // a callee may read the slot after it has collected
			stack = append(stack, point{f.BlockOf(a.Instr), i, t.CollectionsThrough(a.Instr), false})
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
			crossed := at.crossed || t.CollectionsThrough(a.Instr) < at.collections
			if (crossed || a.Kind == resumes) && matters(a) {
				return true
			}
			overwrites := (a.Kind == Stores || a.Kind == CopiesIn || a.Kind == Clears) && a.covers(c) || a.Kind == fills
			state := uint8(1)
			if crossed {
				state = 2
			}
			// Behind a callee that was lent the slot, the walk from that call goes on.
			if overwrites || !crossed && a.Kind == lends || passed[i] >= state {
				continue walk
			}
			passed[i] = state
		}
		crossed, seen := at.crossed || t.Collections[f.First(at.block)] < at.collections, &r.walked[0]
		if crossed {
			seen = &r.walked[1]
			if startsFull && at.block == f.Entry() {
				return true
			}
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

// isFilledBeforeCollection reports whether a collection may follow a store of a pointer to the slot.
func (r *Memory) isFilledBeforeCollection(s *Slot) bool {
	return slices.ContainsFunc(s.Accesses, func(a Access) bool {
		return (a.Kind == CopiesIn || a.Kind == Stores && r.traits.HoldsMovable(r.f.Arg(a.Instr, 0))) && r.timeline.CollectionFollows(a.Instr)
	})
}

// isFilledForKeeper reports a last store of a pointer, before a collection, that
// can only be meant for a callee that has kept the slot's address.
func (r *Memory) isFilledForKeeper(s *Slot) bool {
	for i, a := range slices.Backward(s.Accesses) {
		if a.Kind != Clears {
			return s.mayBeKept && r.isFilledBeforeCollection(&Slot{Accesses: s.Accesses[i : i+1]})
		}
	}
	return false
}

// isReadOnResumption reports whether a second return, as from setjmp, may find a stale pointer in the slot.
func (r *Memory) isReadOnResumption(s *Slot) bool {
	if len(r.timeline.Resumptions) == 0 || !r.isFilledBeforeCollection(s) {
		return false
	}
	if !r.timeline.Spend(len(r.timeline.Resumptions)) {
		return true
	}
	resumed := &Slot{Cells: s.Cells, Accesses: slices.Clone(s.Accesses)}
	for _, call := range r.timeline.Resumptions {
		resumed.Accesses = append(resumed.Accesses, Access{Instr: call, Kind: resumes, Offset: -farOffset, End: farOffset})
	}
	r.sortAccesses(resumed)
	return r.GoesStale(resumed, func(a Access) bool { return a.Kind == resumes }, Loads)
}

// StoredInterior returns a store that may put an interior pointer in the slot, or 0.
func (s *Slot) StoredInterior(f *gc.Func, traits *provenance.Traits) ir.Value {
	for _, a := range s.Accesses {
		if a.Kind == Stores && f.HoldsGCPointer(f.Arg(a.Instr, 0)) && traits.May(f.Arg(a.Instr, 0), provenance.Interior) {
			return a.Instr
		}
	}
	return 0
}

// FindBaseFeeders marks the slots from which a pointer is taken whose base will be asked for.
func (r *Memory) FindBaseFeeders(slots []*Slot) {
	f, slotsOf := r.f, map[ir.Value][]*Slot{}
	feed := func(stack ...*Slot) (stored []ir.Value) {
		for len(stack) > 0 {
			if s := dense.Pop(&stack); !s.FeedsBase {
				s.FeedsBase = true
				for _, a := range s.Accesses {
					if a.Kind == Stores {
						stored = append(stored, f.Arg(a.Instr, 0))
					} else if a.Kind == CopiesIn && a.Partner != nil {
						stack = append(stack, a.Partner)
					}
				}
			}
		}
		return stored
	}
	crossing := safepoints.CrossingValues(f.Func, r.found.Sites, f.HoldsGCPointer)
	for _, s := range slots {
		for _, a := range s.Accesses {
			if a.Kind == Loads {
				slotsOf[a.Instr] = append(slotsOf[a.Instr], s)
			}
		}
		if s.IsPromoted {
			crossing = append(crossing, feed(s)...)
		}
	}
	r.found.TraceBack(f.Func, crossing, func(v ir.Value) []ir.Value {
		if f.Op(v) == ir.OpLoad {
			return feed(slices.Clone(slotsOf[v])...)
		}
		_, sources := provenance.FlowOf(f.Func, v)
		return sources
	})
}

const slotAdvice = "keep the data in the heap, or use the slot only in plain loads, stores and copies at constant offsets so that it can be promoted"

// Warning reports a slot in which a pointer waits where promotion cannot reach it. It is nil for any other.
func (r *Memory) Warning(s *Slot) *diag.Diagnostic {
	switch f := r.f; {
	case f.IsGCPointer(s.Memory): // such an object is itself in the stack map, for the collector to scan
	case s.IsPinned && (r.HoldsAcrossCollection(s) || s.isCaptured && r.isFilledBeforeCollection(s) || r.isFilledForKeeper(s)):
		return f.Warningf(s.Memory, "%s holds a GC pointer across a safepoint, and escapes or cannot be promoted, so the collector will not update it; %s",
			s.Describe(f.Func), slotAdvice)
	case r.isReadOnResumption(s):
		return f.Warningf(s.Memory, "%s is read after a returns_twice call, and a collection before the second return would leave its GC pointer stale; keep the pointer in a root that the runtime knows",
			s.Describe(f.Func))
	}
	return nil
}

// Unpromoted returns the warnings for a function that has no call to rewrite, and so is left as it is.
func Unpromoted(f *gc.Func, found *safepoints.Survey) (warnings []*diag.Diagnostic) {
	if len(found.Statepoints)+len(found.Patchpoints) == 0 {
		return nil
	}
	// An earlier promotion leaves such loads, for their other fields.
	loadsMixture := func(a Access) bool {
		return a.Kind == Loads && f.IsGCAggregate(a.Instr) && f.HasPlainData(f.Type(a.Instr))
	}
	r := Find(f, found)
	for _, s := range r.WithPointers() {
		if warning := r.Warning(s); warning != nil {
			warnings = append(warnings, warning)
		} else if !s.IsPinned && !slices.ContainsFunc(s.Accesses, loadsMixture) && r.HoldsAcrossCollection(s) {
			warnings = append(warnings, f.Warningf(s.Memory, "%s holds a GC pointer across an explicit statepoint or a patchpoint, which will not update it; list the slot in the gc-live bundle, or write a plain call",
				s.Describe(f.Func)))
		}
	}
	return warnings
}
