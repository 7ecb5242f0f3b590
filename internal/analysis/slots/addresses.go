package slots

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// An address says where in a slot a pointer may point.
type address struct {
	provenance.Offset
	// isSure says that it points to one place in this slot and no other, by steps that promotion can delete.
	isSure bool
}

// join returns an address that covers both.
func (a address) join(b address) address {
	joined := a.Join(b.Offset)
	return address{joined, a.isSure && b.isSure && joined.Stride == 0}
}

// A tracer follows the address of each slot in turn.
type tracer struct {
	*Memory
	uses dense.Groups[ir.Value, ir.Use]
	// mayBeAddress is by value.
	mayBeAddress []bool
	reached      dense.Set[ir.Value]
	addresses    map[ir.Value]address
	variables    map[ir.Value]*variable
	// effectBudget bounds the accesses that are taken over from callees.
	effectBudget int
	// isPlaced has the types that callees have put in the slot at hand, so that each call does not add them again.
	isPlaced map[placedType]bool
}

// A variable is an alloca that is only stored to and loaded from, so that an address put there can be followed.
type variable struct {
	loads  []ir.Value
	stores int
}

func newTracer(m *Memory) *tracer {
	f, t := m.f, ir.Scratch[tracer](m.f.Func)
	t.Memory, t.addresses, t.variables = m, map[ir.Value]address{}, map[ir.Value]*variable{}
	t.effectBudget = f.GrowthBudget()
	t.findUses()
	return t
}

// findUses lists the uses of pointers. Most are GC pointers, which count only if a slot's address may be one.
func (t *tracer) findUses() {
	f := t.f
	t.mayBeAddress = dense.Zeroed(t.mayBeAddress, f.NumValues())
	mayBeAddress, includesManaged := t.mayBeAddress, false
	for i := range mayBeAddress {
		if v := ir.Value(i); f.Op(v).IsLocal() && f.Type(v).HasPointerLanes() {
			mayBeAddress[v] = !f.IsGCPointer(v)
			includesManaged = includesManaged || !mayBeAddress[v] && (f.Op(v) == ir.OpAlloca || f.Op(v) == ir.OpAddrSpaceCast)
		}
	}
	for v := ir.Value(0); includesManaged && int(v) < len(mayBeAddress); v++ {
		mayBeAddress[v] = f.Op(v).IsLocal() && f.Type(v).HasPointerLanes()
	}
	t.uses.Reset()
	for _, b := range f.Blocks() {
		for v := f.First(b); v != 0; v = f.Next(v) {
			for i, arg := range f.Args(v) {
				if mayBeAddress[arg] && f.Op(v) != ir.OpDebugRecord {
					t.uses.Add(arg, ir.Use{User: v, Index: int32(i)})
				}
			}
		}
	}
	t.uses.Finish(f.NumValues())
}

// findAddresses lists the pointers that may point into the slot. It reports false if it ran out of budget.
func (t *tracer) findAddresses(s *Slot) bool {
	f, stack := t.f, []ir.Value{s.Memory}
	t.reached.Fill(f.NumValues(), stack)
	t.addresses[s.Memory] = address{isSure: true}
	follow := func(v ir.Value, at address) {
		if t.reached.Add(v) {
			s.Addresses = append(s.Addresses, v)
		} else if known := t.addresses[v]; known.join(at) == known {
			return
		} else {
			at = known.join(at)
		}
		s.IsPinned = s.IsPinned || !at.isSure
		t.addresses[v] = at
		stack = append(stack, v)
	}
	for len(stack) > 0 {
		v := dense.Pop(&stack)
		at, work := t.addresses[v], len(t.uses.Of(v))
		for _, use := range t.uses.Of(v) {
			if h := t.variableOf(use); h != nil {
				held := at
				// An alloca outside the entry block may be a new one each time.
				held.isSure = at.isSure && h.stores == 1 && f.DefiningBlock(s.Memory) == f.Entry()
				s.IsPinned, work = s.IsPinned || !held.isSure, work+len(h.loads)
				for _, load := range h.loads {
					follow(load, held)
				}
			} else if t.isAlias(use) {
				follow(use.User, t.after(use.User, at))
			}
		}
		if !at.isSure {
			work *= accessCost
		}
		if s.IsPinned && !t.timeline.Spend(work+1) { // such an address may be shared by many slots
			return false
		}
	}
	return true
}

// isAlias reports whether the user of an address yields one into the same slot.
func (t *tracer) isAlias(use ir.Use) bool {
	f := t.f
	if !f.Type(use.User).HasPointerLanes() {
		return false
	}
	_, sources := provenance.FlowOf(f.Func, use.User)
	return f.Op(use.User) == ir.OpPhi || slices.Contains(sources, f.Arg(use.User, int(use.Index)))
}

// after returns where an alias points, given where its operand does.
func (t *tracer) after(alias ir.Value, at address) address {
	f := t.f
	if f.Op(alias) == ir.OpGEP {
		at.Offset = at.Plus(provenance.OffsetOf(f.Func, alias))
	} else if flow, _ := provenance.FlowOf(f.Func, alias); flow == provenance.Offsets && f.Op(alias) != ir.OpFreeze {
		return address{Offset: provenance.Steps(1)}
	}
	at.isSure = at.isSure && at.Stride == 0 && f.IsChainStep(alias) && !f.Type(alias).IsVector()
	return at
}

// variableOf returns the variable into which a use stores an address, or nil.
func (t *tracer) variableOf(use ir.Use) *variable {
	f := t.f
	// A variable of a GC pointer may be promoted itself.
	if f.Op(use.User) != ir.OpStore || use.Index != 0 || f.Op(f.Arg(use.User, 1)) != ir.OpAlloca || f.IsGCPointer(f.Arg(use.User, 0)) {
		return nil
	}
	alloca := f.Arg(use.User, 1)
	h, known := t.variables[alloca]
	if known {
		return h
	}
	h = &variable{}
	for _, other := range t.uses.Of(alloca) {
		isPlain := func(op ir.Op) bool {
			return f.Op(other.User) == op && f.Flags(other.User)&ir.Volatile == 0 && AccessedType(f.Func, other.User) == f.Type(f.Arg(use.User, 0))
		}
		if isPlain(ir.OpLoad) {
			h.loads = append(h.loads, other.User)
		} else if isPlain(ir.OpStore) && other.Index == 1 {
			h.stores++
		} else if f.Intrinsic(other.User) != ir.Lifetime {
			h = nil
			break
		}
	}
	t.variables[alloca] = h
	return h
}
