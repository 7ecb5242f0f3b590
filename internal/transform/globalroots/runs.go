package globalroots

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// maxRuns bounds the work on a module, since a few lines of nested types can describe any number of pointers.
const maxRuns = 1 << 20

// A run is count pointers of size bytes each, stride bytes apart.
type run struct{ offset, count, stride, size uint64 }

// A runFinder describes where the GC pointers of types are.
type runFinder struct {
	layout   *ir.DataLayout
	strategy *gc.Strategy
	known    map[*ir.Type][]run
	// made counts runs. Once it is past maxRuns, the results are incomplete.
	made int
}

func (f *runFinder) runsOf(t *ir.Type) []run {
	runs, isKnown := f.known[t]
	if isKnown || !f.strategy.Holds(t) {
		return runs
	}
	switch t.Kind {
	case ir.StructKind:
		for i, field := range t.Fields {
			runs = f.appendShifted(runs, f.runsOf(field), f.layout.FieldOffset(t, uint64(i)))
		}
	case ir.ArrayKind:
		for _, inner := range f.runsOf(t.Elem) {
			runs = f.appendRepeated(runs, inner, t.Len, f.layout.Size(t.Elem))
		}
	default:
		size := f.layout.StoreSize(t.Scalar())
		runs = []run{{0, f.layout.StoreSize(t) / size, size, size}}
	}
	f.known[t] = runs
	return runs
}

func (f *runFinder) appendShifted(runs, more []run, offset uint64) []run {
	f.made += len(more)
	if f.made > maxRuns {
		return runs
	}
	for _, r := range more {
		r.offset += offset
		runs = append(runs, r)
	}
	return runs
}

// appendRepeated appends a run as it recurs in each element of an array. Where that makes
// a grid of pointers, the runs go along its longer side.
func (f *runFinder) appendRepeated(runs []run, r run, elements, elementSize uint64) []run {
	copies, distance := elements, elementSize
	switch {
	case elements == 0:
		return runs
	case r.count*r.stride == elementSize:
		copies, r.count = 1, r.count*elements
	case r.count <= elements:
		copies, distance = r.count, r.stride
		r.count, r.stride = elements, elementSize
	}
	for i := uint64(0); i < copies && f.made <= maxRuns; i++ {
		runs = f.appendShifted(runs, []run{r}, i*distance)
	}
	return runs
}
