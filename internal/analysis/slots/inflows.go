package slots

import (
	"slices"
	"sync"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// An inflow is a way for pointers to get into a slot: as a value, from another slot, or from within a callee.
type inflow struct {
	instr, value ir.Value
	from         *Slot
	// isCopy says that it fills cells without naming their type.
	isCopy     bool
	isInterior bool
}

func (m *Memory) inflows(s *Slot) (all []inflow) {
	f := m.f
	for _, a := range s.Accesses {
		switch {
		case a.origin != nil:
			all = append(all, inflow{instr: a.Instr, from: a.origin, isCopy: true})
		case a.Kind == CopiesIn && a.Partner != nil && (len(s.Cells) == 0 || len(s.CellsIn(a.Offset, a.End)) > 0):
			all = append(all, inflow{instr: a.Instr, from: a.Partner, isCopy: true})
		case a.value != 0 && f.HoldsGCPointer(a.value):
			all = append(all, inflow{instr: a.Instr, value: a.value})
		}
	}
	for _, in := range s.handed {
		all = append(all, in)
		for _, from := range m.lentAt[in.value] {
			all = append(all, inflow{instr: in.instr, from: from})
		}
	}
	return all
}

// isInterior reports whether a value may be or hold a GC pointer into an object, or into the stack.
func (m *Memory) isInterior(v ir.Value) bool {
	return v != 0 && m.f.HoldsGCPointer(v) && m.traits.May(v, provenance.Interior|provenance.Stack)
}

// isNoBase also counts constants and poison lanes.
func (m *Memory) isNoBase(v ir.Value) bool {
	f := m.f
	return v != 0 && f.HoldsGCPointer(v) && (m.traits.May(v, provenance.NotOwnBase) || f.Op(v).IsConstant() && !f.IsZero(v) && !f.Op(v).IsUndefined())
}

// spread carries a property from each slot that has it to those that get its pointers by the chosen inflows.
func (m *Memory) spread(all []*Slot, follows func(inflow) bool, has func(*Slot) bool, give func(from, to *Slot)) {
	stack := slices.DeleteFunc(slices.Clone(all), func(s *Slot) bool { return !has(s) })
	if len(stack) == 0 {
		return
	}
	takers := map[*Slot][]*Slot{}
	for _, s := range all {
		for _, in := range m.inflows(s) {
			if in.from != nil && follows(in) {
				takers[in.from] = append(takers[in.from], s)
			}
		}
	}
	for len(stack) > 0 {
		from := dense.Pop(&stack)
		for _, to := range takers[from] {
			if !has(to) {
				give(from, to)
				stack = append(stack, to)
			}
		}
	}
}

// findWriters returns, for each slot that may hold an interior pointer or a value that matters, an instruction that puts it there or in a slot that it is copied from.
func (m *Memory) findWriters(all []*Slot, matters func(ir.Value) bool) map[*Slot]ir.Value {
	writers, stray := map[*Slot]ir.Value{}, sync.OnceValue(m.strayInterior)
	for _, s := range all {
		inflows := m.inflows(s)
		if i := slices.IndexFunc(inflows, func(in inflow) bool { return in.isInterior || matters(in.value) }); i >= 0 {
			writers[s] = inflows[i].instr
		} else if len(s.keepers) > 0 && stray() != 0 {
			writers[s] = stray()
		}
	}
	m.spread(all, func(inflow) bool { return true }, func(s *Slot) bool { return writers[s] != 0 }, func(from, to *Slot) { writers[to] = writers[from] })
	return writers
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

// sourcesOf returns the other parameters from which a parameter's memory may get pointers, and whether one may be interior.
func (m *Memory) sourcesOf(param *Slot, readers map[ir.Value][]*Slot) (params []ir.Value, isInterior bool) {
	f, isSeen := m.f, map[ir.Value]bool{param.Memory: true}
	for stack := m.inflows(param); len(stack) > 0; {
		in := dense.Pop(&stack)
		if in.isInterior || m.isInterior(in.value) || !m.timeline.Spend(1) {
			return nil, true
		}
		v := in.value
		if in.from != nil {
			v = in.from.Memory
		} else if v == 0 || !f.HoldsGCPointer(v) {
			continue
		}
		if isSeen[v] {
			continue
		}
		isSeen[v] = true
		if f.Op(v) == ir.OpParam {
			params = append(params, v)
		}
		if in.from != nil {
			stack = append(stack, m.inflows(in.from)...)
			continue
		}
		_, sources := provenance.FlowOf(f.Func, v)
		for _, source := range sources {
			stack = append(stack, inflow{value: source})
		}
		for _, s := range readers[v] {
			stack = append(stack, inflow{from: s})
		}
	}
	return params, false
}

// findBaseFeeders marks the slots from which a pointer is taken whose base will be asked for.
// That is so of all that the given slots hold, and of all that a callee reads.
func (m *Memory) findBaseFeeders(all, given []*Slot) {
	f, readers := m.f, m.readers()
	feed := func(fed []*Slot) (stored []ir.Value) {
		for stack := slices.Clone(fed); len(stack) > 0; {
			s := dense.Pop(&stack)
			if s.feedsBase {
				continue
			}
			s.feedsBase = true
			for _, in := range m.inflows(s) {
				if in.from != nil {
					stack = append(stack, in.from)
				} else if in.value != 0 && f.HoldsGCPointer(in.value) {
					stored = append(stored, in.value)
				}
			}
		}
		return stored
	}
	isReadByCallee := func(a Access) bool {
		return a.Kind == Reads && f.Op(a.Instr).IsCall() && (a.IsLate || m.collectionFollows(a))
	}
	for _, s := range all {
		if s.isPassedToCollector || slices.ContainsFunc(s.Accesses, isReadByCallee) {
			given = append(given, s)
		}
	}
	crossing := append(safepoints.CrossingValues(f.Func, m.found.Sites, f.HoldsGCPointer), feed(given)...)
	m.found.TraceBack(f.Func, crossing, func(v ir.Value) []ir.Value {
		_, sources := provenance.FlowOf(f.Func, v)
		return append(feed(readers[v]), sources...)
	})
}
