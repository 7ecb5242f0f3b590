package provenance

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// Immovable returns the traits of a value that is seen to be computed from constants and
// stack addresses alone, and so is no object whatever its type. For any other it returns none.
func Immovable(f *gc.Func, v ir.Value) Trait {
	const reach = 32 // keeps the search linear
	var room [reach]ir.Value
	traits, seen := Fixed, append(room[:0], v)
	for i := 0; i < len(seen); i++ {
		v := f.Resolve(seen[i])
		inputs := f.Args(v)
		kind, sources := FlowOf(f.Func, v)
		switch op := f.Op(v); {
		case op.IsConstant():
			continue
		case f.IsGCPointer(v) && i > 0:
			return 0
		case op == ir.OpAlloca && !f.IsGCPointer(v), op == ir.OpParam && isCopiedToStack(f, v):
			traits |= Stack
			continue
		case op == ir.OpSelect:
			inputs = inputs[1:]
		case op.IsCall() && (kind == Offsets || kind == Repeats), op == ir.OpInsertElement, op == ir.OpShuffleVector:
			inputs = sources
		case op == ir.OpGEP && !f.IsZero(inputs[0]):
			inputs = inputs[:1]
		case !op.IsCast() && !op.IsBinary() && op != ir.OpGEP && op != ir.OpPhi && op != ir.OpFreeze:
			return 0
		}
		for _, input := range inputs {
			if len(seen) == reach {
				return 0
			}
			if !slices.Contains(seen, input) {
				seen = append(seen, input)
			}
		}
	}
	return traits
}

func isCopiedToStack(f *gc.Func, param ir.Value) bool {
	if f.Type(param).Kind != ir.PointerKind || f.IsGCPointer(param) {
		return false
	}
	_, isCopied := f.Global.Param(slices.Index(f.Params, param)).Find("byval")
	return isCopied
}

// HasUndefinedLanes reports whether v is a shuffle whose mask leaves some lanes to chance.
func HasUndefinedLanes(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.OpShuffleVector {
		return false
	}
	mask := f.Arg(v, 2)
	return f.Op(mask).IsUndefined() || slices.ContainsFunc(f.Args(mask), func(lane ir.Value) bool { return f.Op(lane).IsUndefined() })
}
