package slots

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file says which pointers a slot may hold, and where they go. It ignores the order of accesses. In
//
//	%field = getelementptr i8, ptr addrspace(1) %p, i64 8
//	store ptr addrspace(1) %field, ptr %s
//	call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 8, i1 false)
//	%q = load ptr addrspace(1), ptr %t
//	call void @poll()   ; %q is live here
//
// the store is the interior writer of both slots, going forwards. Going backwards, both feed a base, that of %q.
// A slot with both properties makes the search for bases end at a load that is no base.

// A source is what a write puts in a slot's cells: a value, or what another slot holds.
type source struct {
	instr, value ir.Value
	slot         *Slot
}

func (m *Memory) sources(s *Slot) (all []source) {
	for _, a := range s.Accesses {
		switch {
		case a.origin != nil:
			all = append(all, source{instr: a.Instr, slot: a.origin})
		case a.Kind == CopiesIn && a.Partner != nil && (len(s.Cells) == 0 || len(s.CellsIn(a.Offset, a.End)) > 0):
			all = append(all, source{instr: a.Instr, slot: a.Partner})
		case a.value != 0 && m.f.HoldsGCPointer(a.value):
			all = append(all, source{instr: a.Instr, value: a.value})
		}
	}
	return all
}

// spread carries a property from each slot that has it to those that it is copied to.
func (m *Memory) spread(all []*Slot, has func(*Slot) bool, give func(from, to *Slot)) {
	stack := slices.DeleteFunc(slices.Clone(all), func(s *Slot) bool { return !has(s) })
	if len(stack) == 0 {
		return
	}
	copies := map[*Slot][]*Slot{}
	for _, s := range all {
		for _, from := range m.sources(s) {
			copies[from.slot] = append(copies[from.slot], s)
		}
	}
	for len(stack) > 0 {
		from := dense.Pop(&stack)
		for _, to := range copies[from] {
			if !has(to) {
				give(from, to)
				stack = append(stack, to)
			}
		}
	}
}

// writers has, for some slots, an instruction that puts a value of one kind there, or in a slot that it is copied from.
type writers map[*Slot]ir.Value

func (m *Memory) findWriters(picks func(ir.Value) bool, inCallees bool) writers {
	found, all := writers{}, m.WithPointers()
	for _, s := range all {
		sources := m.sources(s)
		if i := slices.IndexFunc(sources, func(from source) bool { return from.value != 0 && picks(from.value) }); i >= 0 {
			found[s] = sources[i].instr
		} else if inCallees && s.interiorWriter != 0 {
			found[s] = s.interiorWriter
		}
	}
	m.spread(all, func(s *Slot) bool { return found[s] != 0 }, func(from, to *Slot) { found[to] = found[from] })
	return found
}

// InteriorWriter returns an instruction that may put in the slot a pointer that the collector would not take for an object, or 0.
func (m *Memory) InteriorWriter(s *Slot) ir.Value {
	if m.interiors == nil {
		unfit := provenance.Interior | provenance.Stack
		if m.f.Strategy.InteriorPointers {
			unfit = provenance.Stack
		}
		m.interiors = m.findWriters(func(v ir.Value) bool { return m.traits.May(v, unfit) }, true)
	}
	return m.interiors[s]
}

func (m *Memory) constantWriter(s *Slot) ir.Value {
	if m.constants == nil {
		m.constants = m.findWriters(func(v ir.Value) bool { return m.traits.May(v, provenance.Sentinel) }, false)
	}
	return m.constants[s]
}

// HidingBases returns the slots that may be given a pointer whose base is not that pointer itself.
func (m *Memory) HidingBases() map[*Slot]ir.Value {
	f := m.f
	return m.findWriters(func(v ir.Value) bool {
		return m.traits.May(v, provenance.NotOwnBase) || f.Op(v).IsConstant() && !f.IsZero(v) && !f.Op(v).IsUndefined()
	}, true)
}

// FeedingBases returns the slots from which a pointer is taken whose base will be asked for.
// That is so of all that the given slots hold, and of all that a callee reads before it collects.
func (m *Memory) FeedingBases(given []*Slot) map[*Slot]bool {
	f, readers, feeds := m.f, m.readers(), map[*Slot]bool{}
	feed := func(fed []*Slot) (stored []ir.Value) {
		for stack := slices.Clone(fed); len(stack) > 0; {
			s := dense.Pop(&stack)
			if feeds[s] {
				continue
			}
			feeds[s] = true
			for _, from := range m.sources(s) {
				if from.slot != nil {
					stack = append(stack, from.slot)
				} else {
					stored = append(stored, from.value)
				}
			}
		}
		return stored
	}
	isReadByCallee := func(a Access) bool {
		return a.Kind == Reads && f.Op(a.Instr).IsCall() && (a.IsLate || m.collectionFollows(a))
	}
	for _, s := range m.WithPointers() {
		if s.isCopiedToCollector || slices.ContainsFunc(s.Accesses, isReadByCallee) {
			given = append(given, s)
		}
	}
	crossing := append(safepoints.CrossingValues(f.Func, m.found.Sites, f.HoldsGCPointer), feed(given)...)
	m.found.TraceBack(f.Func, crossing, func(v ir.Value) []ir.Value {
		_, sources := provenance.FlowOf(f.Func, v)
		return append(feed(readers[v]), sources...)
	})
	return feeds
}

// readers returns the slots from which each instruction may take the pointers that it gives.
func (m *Memory) readers() map[ir.Value][]*Slot {
	slotsOf := map[ir.Value][]*Slot{}
	for _, s := range m.Slots {
		for _, a := range s.Accesses {
			known := slotsOf[a.Instr]
			if (a.Kind == Loads || a.Kind == Reads) && m.f.HoldsGCPointer(a.Instr) && (len(known) == 0 || known[len(known)-1] != s) {
				slotsOf[a.Instr] = append(known, s)
			}
		}
	}
	return slotsOf
}

// IsLoadedWhole reports a load of an aggregate or vector with several pointers, of which some may never have been set.
func (s *Slot) IsLoadedWhole() bool {
	return slices.ContainsFunc(s.Accesses, func(a Access) bool {
		return a.Kind == Loads && (a.typ.IsAggregate() || a.typ.IsVector()) && len(s.CellsIn(a.Offset, a.End)) > 1
	})
}
