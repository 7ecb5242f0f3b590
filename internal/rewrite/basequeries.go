package rewrite

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// lowerBaseQueries replaces gc.get.pointer.base and gc.get.pointer.offset, which no back end can compile.
func (r *Rewriter) lowerBaseQueries() error {
	f := r.f
	if len(r.found.baseQueries) > 0 {
		r.finder.noteTraits()
	}
	for _, query := range r.found.baseQueries {
		derived := r.replace.Resolve(f.Arg(query, 0))
		if !r.isGCPointer(derived) {
			return r.errorAt(query, "%s is asked for its base, but its type '%s' is not a GC pointer; pass the managed pointer, or declare the address space with --gc",
				f.Describe(derived), f.Type(derived))
		}
		result := r.finder.baseOf(derived)
		if f.Intrinsic(query) == ir.GCPointerOffset {
			result = r.offsetFrom(result, derived, f.Type(query), query, ".int")
		}
		if f.Op(result).IsLocal() && !f.HasName(result) && f.Op(result) != ir.OpParam {
			f.TakeName(result, query)
		}
		r.replaceAndRemove(query, result)
	}
	r.replace.Apply(f)
	r.provenance.forget()
	return nil
}

// offsetFrom computes derived less base, as an integer, before an instruction.
// The two addresses are named after the pointers if there is a suffix.
func (r *Rewriter) offsetFrom(base, derived ir.Value, typ *ir.Type, before ir.Value, suffix string) ir.Value {
	f := r.f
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
