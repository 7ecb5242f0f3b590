package passes

import "github.com/rs4gc/rs4gc/internal/ssa"

// Sources returns the operands through which the search for the base of v goes on, and
// whether v merges them. There are none where an object starts. A shuffle's may include non-pointers.
func Sources(f *ssa.Func, v ssa.Value) (sources []ssa.Value, isMerge bool) {
	kind, sources := flowOf(f, v)
	if f.Op(v) == ssa.OpExtractValue { // what may hide an interior pointer has been split
		return nil, false
	}
	return sources, kind >= repeats
}
