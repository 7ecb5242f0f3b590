package undefined

import "github.com/rs4gc/rs4gc/internal/ir"

// clearUndefinedLanes puts zero in the undefined lanes of a vector of integers before it is made one of GC pointers.
// Each lane of the result is a base to the rewrite, whether or not the program reads it.
func clearUndefinedLanes(f *ir.Func, inttoptr ir.Value) (changed bool) {
	words := f.Arg(inttoptr, 0)
	typ := f.Type(words)
	if !typ.IsVector() || typ.Scalable || typ.Len > lastPart {
		return false
	}
	mask := make([]ir.Value, typ.Len)
	for lane := range mask {
		mask[lane] = f.Index(lane)
		if budget := mostSteps; isUndefinedLane(f, words, int64(lane), &budget) {
			mask[lane], changed = f.Index(len(mask)), true
		}
	}
	if changed {
		f.SetArg(inttoptr, 0, f.Emit(inttoptr, ir.OpShuffleVector, typ, words, f.Zero(typ), aggregate(f, f.Module.Types.Vector(typ.Len, false, ir.I32), mask)))
	}
	return changed
}

// mostSteps bounds the search for one lane, and so the depth of its recursion.
const mostSteps = 128

// isUndefinedLane reports whether a lane is undefined on every path.
func isUndefinedLane(f *ir.Func, v ir.Value, lane int64, budget *int) bool {
	*budget--
	operand := func(i int, lane int64) bool { return isUndefinedLane(f, f.Arg(v, i), lane, budget) }
	switch op := f.Op(v); {
	case *budget < 0:
		return false
	case op.IsConstant():
		return f.Op(f.ConstMember(v, uint64(lane))).IsUndefined()
	case op == ir.OpInsertElement:
		at, isConstant := f.IntValue(f.Arg(v, 2))
		return isConstant && (at == lane && f.Op(f.Arg(v, 1)).IsUndefined() || at != lane && operand(0, lane))
	case op == ir.OpShuffleVector:
		from, isDefined := f.IntValue(f.ConstMember(f.Arg(v, 2), uint64(lane)))
		width := int64(f.Type(f.Arg(v, 0)).Len)
		return !isDefined || operand(int(from/width%2), from%width)
	case op.IsBinary():
		return operand(0, lane) || operand(1, lane)
	case op.IsCast() && f.Type(f.Arg(v, 0)).IsVector() && f.Type(f.Arg(v, 0)).Len == f.Type(v).Len:
		return operand(0, lane)
	}
	return false
}
