package slots

import (
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// An address says where in a slot a pointer may point: to offset plus any multiple of stride, from low to high.
type address struct {
	offset, stride, low, high int64
	// isSure says that it points into this slot and no other, by steps that promotion can delete.
	isSure bool
}

// nearLimit bounds the offsets that are followed, so that their sums and products cannot overflow.
const nearLimit = 1 << 30

var anywhere = address{stride: 1, low: -farOffset, high: farOffset}

func (a address) shifted(by int64) address {
	if max(by, -by, a.offset+by, -a.offset-by) >= nearLimit || by == math.MinInt64 {
		return anywhere
	}
	return address{a.offset + by, a.stride, a.low + by, a.high + by, a.isSure}
}

// plus returns a, offset by b.
func (a address) plus(b address) address {
	sum := a.shifted(b.offset)
	sum.stride, sum.isSure = gcd(sum.stride, b.stride), sum.isSure && b.isSure
	if a.stride > 0 && b.stride == 0 && b.offset < 0 && sum.stride == a.stride { // as in a[i-1], which starts in a all the same
		sum.offset = a.offset + (b.offset%a.stride+a.stride)%a.stride
	}
	sum.low, sum.high = max(sum.low+b.low-b.offset, -farOffset), min(sum.high+b.high-b.offset, farOffset)
	return sum
}

// join returns an address that covers both. A chain of joins is short, since each at least halves the stride.
func (a address) join(b address) address {
	if a.offset != b.offset || a.stride != b.stride || a.low != b.low || a.high != b.high {
		a.stride, a.low, a.high = gcd(gcd(a.stride, b.stride), max(a.offset-b.offset, b.offset-a.offset)), -farOffset, farOffset
	}
	a.isSure = a.isSure && b.isSure && a.stride == 0
	return a
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// offsetOf returns what a getelementptr adds. An index into an array is taken to stay within it.
func offsetOf(f *ir.Func, gep ir.Value) address {
	sum, typ := address{isSure: true}, f.ElemType(gep)
	for i, index := range f.Args(gep)[1:] {
		n, isConstant := f.IntValue(index)
		length := int64(0)
		switch {
		case i == 0:
		case typ.Kind == ir.StructKind && isConstant:
			sum, typ = sum.shifted(int64(f.Module.Layout.FieldOffset(typ, uint64(n)))), typ.Fields[n]
			continue
		case typ.Kind == ir.ArrayKind || typ.IsVector():
			length, typ = int64(min(typ.Len, nearLimit)), typ.Elem
		default:
			return anywhere
		}
		size, bound := sizeOf(f.Module, typ, 1), boundOf(f, index)
		switch {
		case size == farOffset || isConstant && (n >= nearLimit || n <= -nearLimit):
			return anywhere
		case isConstant:
			sum = sum.shifted(n * size)
		case bound > 0 && (length <= 1 || bound < length):
			sum = sum.plus(address{stride: size, high: min((bound-1)*size, farOffset)})
		case length > 1: // front ends give a trailing array of any length as 0 or 1
			sum = sum.plus(address{stride: size, high: min((length-1)*size, farOffset)})
		default:
			sum = sum.plus(address{stride: size, low: -farOffset, high: farOffset})
		}
	}
	return sum
}

// boundOf returns a small number that an index is below because it is a remainder or is masked, or else 0.
func boundOf(f *ir.Func, index ir.Value) int64 {
	op := f.Op(index)
	if op != ir.OpURem && op != ir.OpAnd {
		return 0
	}
	n, isConstant := f.IntValue(f.Arg(index, 1))
	switch {
	case !isConstant || n < 0 || n >= nearLimit:
		return 0
	case op == ir.OpAnd:
		return n + 1
	}
	return n
}

// A tracer follows the address of each slot in turn.
type tracer struct {
	*Memory
	uses      ir.Uses
	reached   dense.Set[ir.Value]
	addresses map[ir.Value]address
	holders   map[ir.Value]*holder
	// effectBudget bounds the accesses that are taken over from callees.
	effectBudget int
	// isFound has what callees have said of the slot at hand, so that each call does not add it again.
	isFound map[finding]bool
}

// A holder is an alloca that is only stored to and loaded from, so that an address put there can be followed.
type holder struct {
	loads  []ir.Value
	stores int
}

func newTracer(m *Memory) *tracer {
	f, t := m.f, ir.Scratch[tracer](m.f.Func)
	t.Memory, t.addresses, t.holders = m, map[ir.Value]address{}, map[ir.Value]*holder{}
	t.effectBudget, t.isFound = f.GrowthBudget(), nil
	t.uses.Compute(f.Func, func(v ir.Value) bool { return f.Type(v).HasPointerLanes() })
	return t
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
			if h := t.holderOf(use); h != nil {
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
		at = at.plus(offsetOf(f.Func, alias))
	} else if flow, _ := provenance.FlowOf(f.Func, alias); flow == provenance.Offsets && f.Op(alias) != ir.OpFreeze {
		return anywhere
	}
	at.isSure = at.isSure && f.IsChainStep(alias) && !f.Type(alias).IsVector()
	return at
}

// holderOf returns the holder into which a use stores an address, or nil.
func (t *tracer) holderOf(use ir.Use) *holder {
	f := t.f
	// A holder of a GC pointer may be promoted itself.
	if f.Op(use.User) != ir.OpStore || use.Index != 0 || f.Op(f.Arg(use.User, 1)) != ir.OpAlloca || f.IsGCPointer(f.Arg(use.User, 0)) {
		return nil
	}
	alloca := f.Arg(use.User, 1)
	h, known := t.holders[alloca]
	if known {
		return h
	}
	h = &holder{}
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
	t.holders[alloca] = h
	return h
}
