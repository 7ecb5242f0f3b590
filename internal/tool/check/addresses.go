package check

// This file finds the slots that each native pointer may point into.
//
//	%frame  = alloca [2 x ptr addrspace(1)]                  byte 0 of %frame, exactly
//	%second = getelementptr i8, ptr %frame, i64 8            byte 8 of %frame, exactly
//	%either = select i1 %c, ptr %second, ptr %object         somewhere in %frame or %object
//
// A rewrite uses only exact addresses for the words that it adds. The others are the program's,
// or come from an optimizer that has merged two accesses.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// maxSlots bounds the slots of one pointer. A slot that finds no room escapes there.
const maxSlots = 16

type address struct {
	slots []slotID
	// An exact address is so many bytes into its one slot, on every path.
	isExact bool
	offset  int64
}

type addresses struct {
	of    []address // by value; empty if there are no slots
	users dense.Groups[ir.Value, ir.Value]
	stack []ir.Value
}

func (a *addresses) compute(t *safepointir.Timeline, fr *frame) {
	f := t.Func
	if a.of = a.of[:0]; len(fr.slots) == 0 {
		return
	}
	a.of = dense.Zeroed(a.of, f.NumValues())
	for id, s := range fr.slots {
		a.of[s.address] = address{slots: []slotID{slotID(id)}, isExact: true}
		a.stack = append(a.stack, s.address)
	}
	a.users.Reset()
	for v := range t.Instrs() {
		for _, operand := range addressOperands(f, v) {
			a.users.Add(operand, v)
		}
		if f.Op(v) == ir.OpGEP && a.of[f.Arg(v, 0)].isExact {
			bytes, isConstant := f.ConstantOffset(v)
			a.of[v].isExact, a.of[v].offset = isConstant && max(bytes, -bytes) < maxBytes, a.of[f.Arg(v, 0)].offset+bytes
		}
	}
	a.users.Finish(f.NumValues())
	dense.Flood(&a.stack, &a.users, func(from, to ir.Value) (changed bool) {
		for _, id := range a.of[from].slots {
			if own := &a.of[to].slots; len(*own) < maxSlots && !slices.Contains(*own, id) {
				*own, changed = append(*own, id), true
			}
		}
		return changed
	})
}

// addressOperands returns the operands whose address v repeats, offsets or chooses from.
func addressOperands(f *ir.Func, v ir.Value) []ir.Value {
	if f.Type(v).Kind != ir.PointerKind {
		return nil
	}
	switch op, args := f.Op(v), f.Args(v); {
	case op == ir.OpGEP, op == ir.OpBitCast, op == ir.OpAddrSpaceCast, op == ir.OpFreeze,
		f.Intrinsic(v) == ir.InvariantGroup, f.Intrinsic(v) == ir.PtrMask:
		return args[:1]
	case op == ir.OpPhi:
		return args
	case op == ir.OpSelect:
		return args[1:]
	}
	return nil
}

// isPlainLocal reports whether v points into an alloca or a byval parameter that no record names.
func (a *addresses) isPlainLocal(f *ir.Func, v ir.Value) bool {
	if f.Op(v) == ir.OpGEP {
		v = f.Arg(v, 0)
	}
	_, isLocal := staticSize(f, v)
	return isLocal && len(a.slotsOf(v)) == 0
}

// slotsOf returns the slots that a value may point into.
func (a *addresses) slotsOf(v ir.Value) []slotID {
	if len(a.of) == 0 {
		return nil
	}
	return a.of[v].slots
}
