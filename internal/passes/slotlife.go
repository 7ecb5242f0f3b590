package passes

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// A timeline places instructions relative to the collections in their block.
type timeline struct {
	position []int32
	// collections counts those that come before an instruction in layout order.
	collections []int32
	collects    dense.Set[ssa.Value]
	// A block is seen once with no collection behind the walk, and once with one.
	seen [2]dense.Set[ssa.Block]
}

func (t *timeline) build(f *ssa.Func, collections []ssa.Value) {
	t.position, t.collections = dense.Zeroed(t.position, f.NumValues()), dense.Zeroed(t.collections, f.NumValues())
	t.collects.Reset(f.NumValues())
	for _, call := range collections {
		t.collects.Add(call)
	}
	var position, count int32
	for v := range f.AllInstrs() {
		position++
		if t.position[v], t.collections[v] = position, count; t.collects.Has(v) {
			count++
		}
	}
}

// collectionsThrough counts the collections up to and including v.
func (t *timeline) collectionsThrough(v ssa.Value) int32 {
	if t.collects.Has(v) {
		return t.collections[v] + 1
	}
	return t.collections[v]
}

// holdsAcrossCollection reports whether a pointer may be put in the slot before a collection and taken out after it.
func (r *Rewriter) holdsAcrossCollection(s *slot) bool {
	const mostCells = 64 // to look at one by one
	t := &r.timeline
	slices.SortStableFunc(s.accesses, func(a, b access) int { return cmp.Compare(t.position[a.instr], t.position[b.instr]) })
	cells := s.cells
	if len(cells) > mostCells {
		cells = []cell{{offset: -farOffset, size: 2 * farOffset}}
	}
	return slices.ContainsFunc(cells, func(c cell) bool {
		accesses := slices.DeleteFunc(slices.Clone(s.accesses), func(a access) bool { return !a.overlaps(c) })
		return r.goesStale(c, accesses, loads) || r.goesStale(c, accesses, lends)
	})
}

// goesStale walks back from each access of the reading kind, to see if it
// passes a collection and then meets a write of a pointer that can move.
func (r *Rewriter) goesStale(c cell, accesses []access, reading accessKind) bool {
	type point struct {
		block       ssa.Block
		next        int   // the index of the first access at or after it
		collections int32 // before it in layout order
		crossed     bool
	}
	f, t := r.f, &r.timeline
	t.seen[0].Reset(f.NumBlocks())
	t.seen[1].Reset(f.NumBlocks())
	var stack []point
	for i, a := range accesses {
		if a.kind == reading { // a callee may read the slot after it has collected
			stack = append(stack, point{f.BlockOf(a.instr), i, t.collectionsThrough(a.instr), false})
		}
	}
walk:
	for len(stack) > 0 {
		at := dense.Pop(&stack)
		for _, a := range slices.Backward(accesses[:at.next]) {
			if f.BlockOf(a.instr) != at.block {
				break
			}
			crossed := at.crossed || t.collectionsThrough(a.instr) < at.collections
			// What one callee leaves for another is unknown, and is not held against the caller.
			writesPointer := a.kind == stores && r.holdsMovable(f.Arg(a.instr, 0)) || a.kind == fills || a.kind == lends && reading == loads
			if crossed && writesPointer {
				return true
			}
			// From an earlier read the same walk is made anyway.
			if (a.kind == stores || a.kind == clears) && a.covers(c) || a.kind == fills || a.kind == reading && !crossed {
				continue walk
			}
		}
		crossed, seen := at.crossed || t.collections[f.First(at.block)] < at.collections, &t.seen[0]
		if crossed {
			seen = &t.seen[1]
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

// storedInterior returns a store that may put an interior pointer in the slot, or 0.
func (r *Rewriter) storedInterior(s *slot) ssa.Value {
	for _, a := range s.accesses {
		if a.kind == stores && r.gc.Holds(accessedType(r.f, a.instr)) && r.may(r.f.Arg(a.instr, 0), interior) {
			return a.instr
		}
	}
	return 0
}

// warnOfPinnedSlots reports the slots that stay in memory and are a hazard there.
func (r *Rewriter) warnOfPinnedSlots(slots []*slot) {
	const advice = "keep the data in the heap, or use the slot only in plain loads and stores at constant offsets so that it can be promoted"
	f := r.f
	follows := r.collectionFollows()
	for _, s := range slots {
		// A stack object in a managed address space is itself in the stack map, for the collector to scan.
		if !s.isPinned || r.isGCPointer(s.alloca) {
			continue
		}
		outlivesStore := func(a access) bool { return a.kind == stores && r.holdsMovable(f.Arg(a.instr, 0)) && follows(a.instr) }
		isLoadedInTime := func(a access) bool { return a.kind == loads && r.gc.Holds(f.Type(a.instr)) && follows(a.instr) }
		if r.holdsAcrossCollection(s) || s.isCaptured && slices.ContainsFunc(s.accesses, outlivesStore) {
			r.warnAt(s.alloca, "the alloca %s holds a GC pointer across a safepoint, and escapes or cannot be promoted, so the collector will not update it; %s",
				f.Describe(s.alloca), advice)
		} else if store := r.storedInterior(s); store != 0 && slices.ContainsFunc(s.accesses, isLoadedInTime) {
			r.warnAt(store, "%s may be an interior pointer, and loses its base in the alloca %s, which cannot be promoted; %s",
				f.Describe(f.Arg(store, 0)), f.Describe(s.alloca), advice)
		}
	}
}
