package check

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// stackSlots follows pointers through allocas that are only loaded and stored.
// No collector can know of such a slot, so a load gives what was stored, however stale.
type stackSlots struct {
	f     *ir.Func
	slots []slot // by value
}

type slot struct {
	escapes bool
	stores  int32
	latest  ir.Value
}

func (s *stackSlots) find(f *ir.Func) {
	s.f, s.slots = f, dense.Zeroed(s.slots, f.NumValues())
	for v := range f.AllInstrs() {
		op := f.Op(v)
		for i, operand := range f.Args(v) {
			switch {
			case f.Op(operand) != ir.OpAlloca, op == ir.OpDebugRecord:
			case op == ir.OpStore && i == 1:
				s.slots[operand].stores++
			case op == ir.OpLoad && f.Flags(v)&ir.Volatile == 0:
			case f.Intrinsic(v) == ir.Lifetime, f.Intrinsic(v) == ir.GCRoot: // a stack map lists no gcroot
			default:
				s.slots[operand].escapes = true
			}
		}
	}
}

// noteStore must see the stores of a block in order, and after those of its dominators.
func (s *stackSlots) noteStore(store ir.Value) { s.slots[s.f.Arg(store, 1)].latest = store }

// storedFor returns the value that a load is sure to give, or 0.
func (s *stackSlots) storedFor(load ir.Value) ir.Value {
	f := s.f
	address := f.Arg(load, 0)
	slot := s.slots[address]
	if f.Op(address) != ir.OpAlloca || slot.escapes || slot.latest == 0 || f.Type(f.Arg(slot.latest, 0)) != f.Type(load) {
		return 0
	}
	from, to := f.BlockOf(slot.latest), f.BlockOf(load)
	if from == to || slot.stores == 1 && f.Dominators().Dominates(from, to) {
		return f.Arg(slot.latest, 0)
	}
	return 0
}
