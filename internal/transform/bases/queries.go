package bases

import (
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
	for _, query := range queries {
		derived := f.Resolve(f.Arg(query, 0))
		if !f.IsGCPointer(derived) {
			return f.Errorf(query, "%s is asked for its base, but its type '%s' is not a GC pointer; pass the managed pointer, or declare the address space with --gc",
				f.Describe(derived), f.Type(derived))
		}
		result := b.BaseOf(derived)
		if f.Intrinsic(query) == ir.GCPointerOffset {
			result = f.OffsetFrom(result, derived, f.Type(query), query, ".int")
		}
		if f.Op(result).IsLocal() && !f.HasName(result) && f.Op(result) != ir.OpParam {
			f.TakeName(result, query)
		}
		f.Replace(query, result)
	}
	f.ApplyReplacements()
	return nil
}
