package provenance

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// Immovable returns the traits of a value that is seen to be computed from constants and
// stack addresses alone, and so is no object whatever its type. For any other it returns none.
func Immovable(f *gc.Func, start ir.Value) Trait {
	var search Search
	traits := Fixed
	isUnknown := func(v ir.Value) bool { return f.Op(f.Resolve(v)) == ir.OpLoad } // the usual end, which is found early
	for next := search.Start(start); next != 0; next = search.Next() {
		v := f.Resolve(next)
		inputs := f.Args(v)
		kind, sources := FlowOf(f.Func, v)
		switch op := f.Op(v); {
		case op.IsConstant():
			continue
		case f.IsGCPointer(v) && next != start:
			return 0
		case op == ir.OpAlloca && !f.IsGCPointer(v), op == ir.OpParam && isCopiedToStack(f, v):
			traits |= Stack
			continue
		case op == ir.OpSelect:
			inputs = inputs[1:]
		case op.IsCall() && (kind == Offsets || kind == Repeats), op == ir.OpInsertElement, op == ir.OpShuffleVector:
			inputs = sources
		case (op == ir.OpAdd || op == ir.OpOr) && isStackAddress(f, inputs[0]):
			inputs = inputs[:1] // whatever is added, it stays in its slot
		case (op == ir.OpAdd || op == ir.OpOr) && isStackAddress(f, inputs[1]):
			inputs = inputs[1:]
		case op == ir.OpGEP && !f.IsZero(inputs[0]):
			inputs = inputs[:1]
		case !op.IsCast() && !op.IsBinary() && op != ir.OpGEP && op != ir.OpPhi && op != ir.OpFreeze:
			return 0
		}
		if slices.ContainsFunc(inputs, isUnknown) {
			return 0
		}
		if search.Add(inputs...); search.IsCut {
			return 0
		}
	}
	return traits
}

// isStackAddress reports an integer that is the address of a native slot, plus or minus something.
func isStackAddress(f *gc.Func, v ir.Value) bool {
	const reach = 8 // keeps the search linear
	for range reach {
		switch op := f.Op(v); {
		case op == ir.OpAlloca:
			return !f.IsGCPointer(v)
		case op != ir.OpAdd && op != ir.OpPtrToInt && op != ir.OpGEP && (op != ir.OpAnd || !f.Op(f.Arg(v, 1)).IsConstant()):
			return false
		}
		v = f.Arg(v, 0)
	}
	return false
}

func isCopiedToStack(f *gc.Func, param ir.Value) bool {
	if f.Type(param).Kind != ir.PointerKind || f.IsGCPointer(param) {
		return false
	}
	_, isCopied := f.Global.Param(slices.Index(f.Params, param)).Find("byval")
	return isCopied
}

// MayBeBoundary reports whether a value of GC pointer type comes from where the limit of a space would:
// from a constant, an integer, a native pointer or a global.
func MayBeBoundary(f *gc.Func, v ir.Value) bool {
	switch op := f.Op(v); op {
	case ir.OpIntToPtr, ir.OpAddrSpaceCast:
		return true
	case ir.OpLoad:
		return f.Op(f.Arg(v, 0)).IsConstant() && !f.IsGCPointer(f.Arg(v, 0))
	default:
		return op.IsConstant() && !f.IsZero(v) && !op.IsUndefined()
	}
}

// HasUndefinedLanes reports whether v is a shuffle whose mask leaves some lanes to chance.
func HasUndefinedLanes(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.OpShuffleVector {
		return false
	}
	mask := f.Arg(v, 2)
	return f.Op(mask).IsUndefined() || slices.ContainsFunc(f.Args(mask), func(lane ir.Value) bool { return f.Op(lane).IsUndefined() })
}
