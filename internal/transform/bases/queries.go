package bases

import (
	"errors"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// LowerQueries replaces gc.get.pointer.base and gc.get.pointer.offset, which no back end can compile.
func (b *Finder) LowerQueries(queries []ir.Value) error {
	if len(queries) == 0 {
		return nil
	}
	f := b.f
	b.forgetDefinitions()
	b.traits = provenance.Spread(f) // while no replacement is pending
	var refusals []error
	for _, query := range queries {
		derived := f.Resolve(f.Arg(query, 0))
		result, err := b.answer(query, derived)
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		if f.Intrinsic(query) == ir.GCPointerOffset {
			result = b.offset(query, result, derived)
		}
		if f.Op(result).IsLocal() && !f.HasName(result) && f.Op(result) != ir.OpParam {
			f.TakeName(result, query)
		}
		f.Replace(query, result)
	}
	f.ApplyReplacements()
	return errors.Join(refusals...)
}

// offset subtracts at the width of the pointers, so that a difference which wraps there keeps its sign.
func (b *Finder) offset(query, base, derived ir.Value) ir.Value {
	f, typ := b.f, b.f.Type(query)
	width := f.Module.Layout.PointerBits(f.Type(derived).Scalar().Space)
	if typ.Kind != ir.IntKind || width >= typ.Bits {
		return f.OffsetFrom(base, derived, typ, query, ".int")
	}
	return f.Emit(query, ir.OpSExt, typ, f.OffsetFrom(base, derived, f.Module.Types.Int(width), query, ".int"))
}

// answer returns the base of a GC pointer, and for a native one the start of its chain of offsets.
func (b *Finder) answer(query, pointer ir.Value) (ir.Value, error) {
	f := b.f
	if f.IsGCPointer(pointer) {
		return b.BaseOf(pointer), nil
	}
	root := pointer
	for f.IsChainStep(root) {
		root = f.Resolve(f.Arg(root, 0))
	}
	switch kind, _ := provenance.FlowOf(f.Func, root); {
	case f.Op(root).IsConstant():
		return f.Zero(f.Type(pointer)), nil
	case kind == provenance.Origin && f.Type(root) == f.Type(pointer):
		return root, nil
	}
	return 0, f.Errorf(query, "%s is asked for its base, but its type '%s' is not a GC pointer, and it is no plain offset from another; pass the managed pointer, or declare the address space with --gc",
		f.Describe(pointer), f.Type(pointer))
}
