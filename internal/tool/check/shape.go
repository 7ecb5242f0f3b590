package check

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// maxCells bounds the cells of one value, and so keeps the work for an instruction constant.
const maxCells = 64

// A shape lists the pointers inside a type, in order. Each gets a cell.
type shape struct {
	// managed says for each whether it is a GC pointer.
	managed []bool
	// starts has the position of each field's first pointer, for a struct.
	starts []int
	// summary says that there are too many, and that one cell stands for them all.
	summary bool
}

// shapes caches the shapes of one module's types under one strategy.
type shapes struct {
	strategy        *gc.Strategy
	known           map[*ir.Type]*shape
	none            shape
	native, managed shape
}

func (s *shapes) use(strategy *gc.Strategy) {
	if s.strategy != strategy {
		*s = shapes{
			strategy: strategy, known: map[*ir.Type]*shape{},
			native: shape{managed: []bool{false}}, managed: shape{managed: []bool{true}},
		}
	}
}

// of recurses no deeper than ir.MaxNesting.
func (s *shapes) of(t *ir.Type) *shape {
	switch {
	case len(t.PointerSpaces()) == 0:
		return &s.none
	case t.Kind == ir.PointerKind && s.strategy.IsPointer(t):
		return &s.managed
	case t.Kind == ir.PointerKind:
		return &s.native
	}
	if known := s.known[t]; known != nil {
		return known
	}
	made := &shape{}
	for _, field := range t.Fields {
		made.starts = append(made.starts, len(made.managed))
		made.managed = append(made.managed, s.of(field).managed...)
	}
	for range min(t.Len, maxCells+1) {
		made.managed = append(made.managed, s.of(t.Elem).managed...)
	}
	if len(made.managed) > maxCells || t.Scalable {
		made = &shape{managed: []bool{s.strategy.Holds(t)}, summary: true}
	}
	s.known[t] = made
	return made
}

// memberStart returns the position of the first pointer of the member that
// indices lead to. If a summary is in the way, it fails, and returns the summary's position.
func (s *shapes) memberStart(f *ir.Func, t *ir.Type, indices []ir.Value) (start int, ok bool) {
	for _, index := range indices {
		n, _ := f.IntValue(index)
		i := uint64(uint32(n))
		outer, member := s.of(t), t.Member(i)
		switch {
		case outer.summary:
			return start, false
		case len(outer.managed) == 0:
		case t.Kind == ir.StructKind:
			start += outer.starts[i]
		default:
			start += int(i) * len(s.of(member).managed)
		}
		t = member
	}
	return start, true
}
