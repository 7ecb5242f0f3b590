package check

import (
	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// stackSlots follows pointers through allocas that are only loaded and stored.
// No collector can know of such a slot, so a load gives what was stored, however stale.
type stackSlots struct {
	f     *ssa.Func
	slots []slot // by value
}

type slot struct {
	escapes bool
	stores  int32
	latest  ssa.Value
}

func (s *stackSlots) find(f *ssa.Func) {
	s.f, s.slots = f, dense.Zeroed(s.slots, f.NumValues())
	for v := range f.AllInstrs() {
		op := f.Op(v)
		for i, operand := range f.Args(v) {
			switch {
			case f.Op(operand) != ssa.OpAlloca, op == ssa.OpDebugRecord:
			case op == ssa.OpStore && i == 1:
				s.slots[operand].stores++
			case op == ssa.OpLoad && f.Flags(v)&ssa.Volatile == 0:
			case f.Intrinsic(v) == ssa.Lifetime, f.Intrinsic(v) == ssa.GCRoot: // a stack map lists no gcroot
			default:
				s.slots[operand].escapes = true
			}
		}
	}
}

// noteStore must see the stores of a block in order, and after those of its dominators.
func (s *stackSlots) noteStore(store ssa.Value) { s.slots[s.f.Arg(store, 1)].latest = store }

// storedFor returns the value that a load is sure to give, or 0.
func (s *stackSlots) storedFor(load ssa.Value) ssa.Value {
	f := s.f
	address := f.Arg(load, 0)
	slot := s.slots[address]
	if f.Op(address) != ssa.OpAlloca || slot.escapes || slot.latest == 0 || f.Type(f.Arg(slot.latest, 0)) != f.Type(load) {
		return 0
	}
	from, to := f.BlockOf(slot.latest), f.BlockOf(load)
	if from == to || slot.stores == 1 && f.Dominators().Dominates(from, to) {
		return f.Arg(slot.latest, 0)
	}
	return 0
}
