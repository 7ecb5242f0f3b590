package slots

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A stray is a load or a store of GC pointers at a native address that could not be traced.
// It may be in any slot that has escaped.

// firstStray returns the first stray that is picked, or 0.
func (m *Memory) firstStray(picks func(ir.Value) bool) ir.Value {
	f := m.f
	isTraced := sync.OnceValue(func() map[ir.Value]bool {
		traced := map[ir.Value]bool{}
		for _, s := range m.Slots {
			for _, a := range s.Accesses {
				traced[a.Instr] = traced[a.Instr] || a.Kind == Loads || a.Kind == Stores
			}
		}
		return traced
	})
	for v := range f.AllInstrs() {
		if f.Op(v) != ir.OpLoad && f.Op(v) != ir.OpStore || !f.Strategy.Holds(AccessedType(f.Func, v)) {
			continue
		}
		address := f.Args(v)[len(f.Args(v))-1]
		if f.IsGCPointer(address) || !picks(v) {
			continue
		}
		const reach = 64
		_, root := f.AppendChain(nil, address, reach)
		if op := f.Op(root); op.IsInstruction() && op != ir.OpAlloca && !isTraced()[v] { // no parameter or global is a slot
			return v
		}
	}
	return 0
}

// strayInterior returns an instruction that may store an interior pointer in any slot that has escaped, or 0.
func (m *Memory) strayInterior() ir.Value {
	storesInterior := func(v ir.Value) bool { return m.f.Op(v) == ir.OpStore && m.isInterior(m.f.Arg(v, 0)) }
	return cmp.Or(m.firstStray(storesInterior), m.strayCall)
}

// findStrayCells mixes the slots that are used only by way of an address that the function itself puts away, if it has a stray.
func (m *Memory) findStrayCells() {
	f := m.f
	hasStray := sync.OnceValue(func() bool { return m.firstStray(func(ir.Value) bool { return true }) != 0 })
	for _, s := range m.Slots {
		const narrowestPointer = 4
		isCandidate := len(s.keepers) > 0 && len(s.Cells) == 0 && s.borrower == 0 && s.size >= narrowestPointer && !f.IsGCPointer(s.Memory)
		if isCandidate && !slices.ContainsFunc(s.Accesses, func(a Access) bool { return a.typ != nil || a.Kind == CopiesIn }) && hasStray() {
			s.mix()
		}
	}
}
