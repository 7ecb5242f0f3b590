package rewrite

import "github.com/rs4gc/rs4gc/internal/ir"

// Sources returns the operands through which the search for the base of v goes on, and
// whether v merges them. There are none where an object starts. A shuffle's may include non-pointers.
func Sources(f *ir.Func, v ir.Value) (sources []ir.Value, isMerge bool) {
	kind, sources := flowOf(f, v)
	if f.Op(v) == ir.OpExtractValue { // what may hide an interior pointer has been split
		return nil, false
	}
	return sources, kind >= repeats
}
