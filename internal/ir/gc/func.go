package gc

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A Func is a function together with its collector.
type Func struct {
	*ir.Func
	Strategy *Strategy

	fields     map[*ir.Type][]Field
	intrinsics intrinsicCache
}

// Manage returns f under a strategy. The result lasts until f is reset or managed again.
func Manage(f *ir.Func, strategy *Strategy) *Func {
	managed := ir.Scratch[Func](f)
	if managed.Strategy != strategy || managed.intrinsics.module != f.Module {
		*managed = Func{Func: f, Strategy: strategy, fields: map[*ir.Type][]Field{}, intrinsics: newIntrinsicCache(f.Module)}
	}
	managed.intrinsics.relocates = managed.intrinsics.relocates[:0]
	return managed
}

// IsGCPointer reports whether v is a GC pointer or a vector of them.
func (f *Func) IsGCPointer(v ir.Value) bool { return f.Strategy.IsPointer(f.Type(v)) }

// HoldsGCPointer reports whether v is a GC pointer or has one inside.
func (f *Func) HoldsGCPointer(v ir.Value) bool { return f.Strategy.Holds(f.Type(v)) }

// IsGCAggregate reports whether v is a struct or an array with a GC pointer inside.
func (f *Func) IsGCAggregate(v ir.Value) bool { return f.Type(v).IsAggregate() && f.HoldsGCPointer(v) }

// CollectingCopy returns the function of the runtime that stands for an element-atomic copy, and its arguments.
// Each pointer goes as a base and an offset, so that the runtime can collect in mid-copy. The base of a constant is 0.
func (f *Func) CollectingCopy(site ir.Value, baseOf func(ir.Value) ir.Value) (name string, args []ir.Value, err error) {
	original, kind := f.CallArgs(site), "memcpy"
	if f.Intrinsic(site) == ir.AtomicMemmove {
		kind = "memmove"
	}
	size, _ := f.IntValue(original[3])
	if size < 1 || size > 16 || size&(size-1) != 0 {
		return "", nil, f.Errorf(site, "the runtime has no element-atomic copy for elements of %d bytes; use 1, 2, 4, 8 or 16", size)
	}
	for _, pointer := range original[:2] {
		base := baseOf(pointer)
		if base == 0 {
			base = f.Zero(f.Type(pointer))
		}
		offsetType := f.Module.Types.Int(f.Module.Layout.PointerBits(f.Type(pointer).Space))
		args = append(args, base, f.OffsetFrom(base, pointer, offsetType, site, ""))
	}
	return fmt.Sprintf("__llvm_%s_element_unordered_atomic_safepoint_%d", kind, size), append(args, original[2]), nil
}

// OffsetFrom computes derived less base, as an integer, before an instruction.
// The two addresses are named after the pointers if there is a suffix.
func (f *Func) OffsetFrom(base, derived ir.Value, typ *ir.Type, before ir.Value, suffix string) ir.Value {
	address := func(pointer ir.Value) ir.Value {
		switch op := f.Op(pointer); {
		case f.IsZero(pointer):
			return f.Zero(typ)
		case op.IsUndefined():
			return f.Const(op, typ, f.Literal(pointer))
		case op.IsConstant():
			v := f.Const(ir.OpConstExpr, typ, fmt.Sprintf("ptrtoint (%s %s to %s)", f.Type(pointer), f.Literal(pointer), typ), pointer)
			f.SetExprOp(v, ir.OpPtrToInt)
			return v
		}
		v := f.Emit(before, ir.OpPtrToInt, typ, pointer)
		f.NameAfter(v, pointer, suffix, "")
		return v
	}
	start, end := address(base), address(derived)
	if f.IsZero(start) && f.Op(end).IsConstant() {
		return end
	}
	return f.Emit(before, ir.OpSub, typ, end, start)
}

// WordSize returns how many bytes the narrowest GC pointer has.
func (f *Func) WordSize() int64 {
	bits := uint32(64)
	for _, space := range f.Strategy.Spaces {
		bits = min(bits, f.Module.Layout.PointerBits(space))
	}
	return int64(max(bits/8, 1))
}
