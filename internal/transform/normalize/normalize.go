// Package normalize makes the small edits that LLVM makes before it looks for live pointers.
package normalize

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// FoldSingleEntryPhis spares the live sets a second name for one pointer.
func FoldSingleEntryPhis(f *ir.Func) {
	for _, b := range f.Blocks() {
		if f.Op(f.First(b)) == ir.OpPhi && f.UniquePred(b) != 0 {
			foldPhis(f, b)
		}
	}
	f.ApplyReplacements()
}

// foldPhis replaces the phis of a block that has one predecessor.
func foldPhis(f *ir.Func, b ir.Block) {
	for phi := range f.Phis(b) {
		f.Replace(phi, f.Arg(phi, 0))
	}
}

// SinkBranchConditions moves a comparison down to its branch, below any
// safepoint, so that old and new copies of a pointer are not both kept in registers.
func SinkBranchConditions(f *gc.Func, found *safepoints.Survey) {
	var useCounts []int32
	for _, b := range f.Blocks() {
		branch := f.Last(b)
		if f.Op(branch) != ir.OpBr || len(f.Args(branch)) == 0 {
			continue
		}
		condition := f.Arg(branch, 0)
		if f.Op(condition) != ir.OpICmp || f.Next(condition) == branch {
			continue
		}
		// On the way there may be a call or an edge that does not relocate the operands.
		if f.IsGCPointer(f.Arg(condition, 0)) &&
			(len(found.Statepoints)+len(found.Unwrapped) > 0 || found.HasPlainPads && f.BlockOf(condition) != b) {
			continue
		}
		if useCounts == nil {
			useCounts = f.UseCounts()
		}
		if useCounts[condition] == 1 {
			f.Unlink(condition)
			f.InsertBefore(condition, branch)
		}
	}
}

// SplatGEPPointers gives each vector getelementptr a vector to start from, so that its base has its shape.
func SplatGEPPointers(f *ir.Func, found *safepoints.Survey) {
	for _, gep := range found.VectorGEPs {
		if f.Op(gep) == ir.OpGEP {
			f.SetArg(gep, 0, splat(f, f.Arg(gep, 0), f.Type(gep), gep))
		}
	}
}

func splat(f *ir.Func, lane ir.Value, typ *ir.Type, before ir.Value) ir.Value {
	const longestLiteral = 1024
	switch op := f.Op(lane); {
	case op == ir.OpNull:
		return f.Zero(typ)
	case op.IsUndefined():
		return f.Const(op, typ, f.Literal(lane))
	case op.IsConstant() && !typ.Scalable && typ.Len <= longestLiteral:
		spelled := typ.Elem.String() + " " + f.Literal(lane)
		return f.Const(ir.OpOtherConst, typ, "<"+strings.Repeat(spelled+", ", int(typ.Len)-1)+spelled+">")
	}
	first := f.Emit(before, ir.OpInsertElement, typ, f.Poison(typ), lane, f.Int(ir.I64, 0))
	f.SetName(first, ".splatinsert")
	all := f.Emit(before, ir.OpShuffleVector, typ, first, f.Poison(typ), f.Zero(f.Module.Types.ShapedLike(typ, ir.I32)))
	f.SetName(all, ".splat")
	return all
}
