package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

func (t *tracer) findAccesses(s *Slot) {
	f := t.f
	t.isPlaced = map[placedType]bool{}
	if isComplete := t.findAddresses(s); !isComplete {
		s.captures, s.IsMixed = append(s.captures, s.Memory), true
	}
	for i := -1; i < len(s.Addresses); i++ {
		v := s.Memory
		if i >= 0 {
			v = s.Addresses[i]
		}
		for _, use := range t.uses.Of(v) {
			isPassedOn := f.Op(use.User).IsCall() && f.Intrinsic(use.User) == ir.NotIntrinsic
			if t.variableOf(use) == nil && (isPassedOn || !t.isAlias(use)) {
				t.addUse(s, use, t.addresses[v])
			}
		}
	}
	if s.Passing == SRet {
		for _, b := range f.Blocks() {
			if f.Op(f.Last(b)) == ir.OpRet {
				s.Accesses = append(s.Accesses, Access{Instr: f.Last(b), Kind: CopiesOut, End: far, IsExact: true})
			}
		}
	}
}

// add gives the slot an access of so many bytes at an address. A size of far is not known.
func (s *Slot) add(a Access, at address, size int64) {
	a.at, a.size, a.Offset, a.End = at.Offset, size, at.Start, at.Start+size
	a.IsExact = a.IsExact && at.isSure && at.Stride == 0 && size < far
	if at.Stride != 0 {
		a.Offset, a.End = -far, far
	}
	s.IsPinned = s.IsPinned || !a.IsExact || a.Kind == Reads || a.Kind == writes
	s.Accesses = append(s.Accesses, a)
}

func (t *tracer) addTyped(s *Slot, a Access, at address) {
	s.add(a, at, provenance.StoreSizeOf(t.f.Module, a.typ))
}

func (t *tracer) addUse(s *Slot, use ir.Use, at address) {
	f, user := t.f, use.User
	switch op := f.Op(user); {
	case op == ir.OpLoad:
		t.addTyped(s, Access{Instr: user, Kind: Loads, IsExact: true, typ: f.Type(user)}, at)
		s.IsPinned = s.IsPinned || f.Flags(user)&(ir.Volatile|ir.Atomic) != 0
	case op == ir.OpStore && use.Index == 1:
		value := f.Arg(user, 0)
		t.addTyped(s, Access{Instr: user, Kind: Stores, IsExact: true, typ: f.Type(value), value: value}, at)
		s.IsPinned = s.IsPinned || f.Flags(user)&(ir.Volatile|ir.Atomic) != 0
	case (op == ir.OpAtomicRMW || op == ir.OpCmpXchg) && use.Index == 0:
		value := f.Args(user)[len(f.Args(user))-1]
		t.addTyped(s, Access{Instr: user, Kind: Reads, typ: f.Type(value)}, at)
		t.addTyped(s, Access{Instr: user, Kind: writes, typ: f.Type(value), value: value}, at)
	case f.Intrinsic(user) == ir.Lifetime:
		s.Accesses = append(s.Accesses, Access{Instr: user, Kind: Clears, Offset: -far, End: far, IsExact: at.isSure})
	case op == ir.OpICmp || f.Intrinsic(user) == ir.Assume:
		s.IsPinned = true
	case op.IsCall() && t.isListedAsRoot(s, user):
		// The collector updates it here, which is as if it were read before and written after.
		s.IsPinned = true
		s.Accesses = append(s.Accesses, Access{Instr: user, Kind: Reads, Offset: -far, End: far},
			Access{Instr: user, Kind: writes, Offset: -far, End: far, IsExact: true, IsLate: true})
	case op.IsCall() && int(use.Index) < len(f.CallArgs(user)):
		t.addArgument(s, user, int(use.Index), at)
	case op.IsCall(): // a bundle shows it to the runtime, which need not update it
		s.PassedTo = cmp.Or(s.PassedTo, user)
		s.addOpaque(user, escape.MayRead, at)
	default:
		s.addOpaque(user, escape.MayCapture, at)
	}
}

func (t *tracer) isListedAsRoot(s *Slot, call ir.Value) bool {
	if t.f.Intrinsic(call) != ir.GCStatepoint {
		return false
	}
	live, _ := t.f.Bundle(call, "gc-live")
	return slices.Contains(live, s.Memory)
}

func (t *tracer) addBlockOperation(s *Slot, call ir.Value, argument int, at address) {
	f := t.f
	size, isExact := provenance.LengthOf(f.Func, f.Arg(call, 2))
	a := Access{Instr: call, Kind: CopiesOut, IsExact: isExact}
	switch isFill := f.Intrinsic(call) == ir.Memset; {
	case isFill && f.IsZero(f.Arg(call, 1)):
		a.Kind = Clears
	case isFill:
		a.Kind, a.typ, a.value = writes, ir.I8, f.Arg(call, 1)
	case argument == 0:
		a.Kind = CopiesIn
	}
	s.add(a, at, size)
}
