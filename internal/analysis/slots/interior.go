package slots

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

func (m *Memory) writesInterior(a Access) bool {
	isInterior := func(v ir.Value) bool { return v != 0 && m.f.HoldsGCPointer(v) && m.traits.May(v, provenance.Interior) }
	return a.isInterior || isInterior(a.value) || a.mayBeArgument && slices.ContainsFunc(m.f.CallArgs(a.Instr), isInterior)
}

// writesNoBase also counts constants, stack addresses and poison lanes.
func (m *Memory) writesNoBase(a Access) bool {
	f, v := m.f, a.value
	if v == 0 || !f.HoldsGCPointer(v) {
		return a.isInterior
	}
	return a.isInterior || m.traits.May(v, provenance.NotOwnBase) || f.Op(v).IsConstant() && !f.IsZero(v) && !f.Op(v).IsUndefined()
}

// findWriters returns, for each slot that may hold what such an access writes, an instruction that puts it there or in a slot that it is copied from.
func findWriters(all []*Slot, matters func(Access) bool) map[*Slot]ir.Value {
	writers := map[*Slot]ir.Value{}
	for _, s := range all {
		if i := slices.IndexFunc(s.Accesses, matters); i >= 0 {
			writers[s] = s.Accesses[i].Instr
		}
	}
	spread(all, func(s *Slot) bool { return writers[s] != 0 }, func(from, to *Slot) { writers[to] = writers[from] })
	return writers
}

// findBaseFeeders marks the slots from which a pointer is taken whose base will be asked for.
// That is so of all that the given slots hold, and of all that a callee reads.
func (m *Memory) findBaseFeeders(all, given []*Slot) {
	f, slotsOf := m.f, map[ir.Value][]*Slot{}
	feed := func(stack ...*Slot) (stored []ir.Value) {
		for len(stack) > 0 {
			s := dense.Pop(&stack)
			if s.feedsBase {
				continue
			}
			s.feedsBase = true
			for _, a := range s.Accesses {
				if a.origin != nil {
					stack = append(stack, a.origin)
				} else if a.value != 0 {
					stored = append(stored, a.value)
				} else if a.Kind == CopiesIn && a.Partner != nil {
					stack = append(stack, a.Partner)
				}
			}
		}
		return stored
	}
	given = slices.Clone(given)
	for _, s := range all {
		for _, a := range s.Accesses {
			if a.Kind == Loads || a.Kind == Reads {
				slotsOf[a.Instr] = append(slotsOf[a.Instr], s)
			}
			if a.Kind == Reads && f.Op(a.Instr).IsCall() && (a.IsLate || m.collectionFollows(a)) {
				given = append(given, s)
			}
		}
	}
	crossing := append(safepoints.CrossingValues(f.Func, m.found.Sites, f.HoldsGCPointer), feed(given...)...)
	m.found.TraceBack(f.Func, crossing, func(v ir.Value) []ir.Value {
		_, sources := provenance.FlowOf(f.Func, v)
		return append(feed(slices.Clone(slotsOf[v])...), sources...)
	})
}
