package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Cell is a place in a slot that holds a GC pointer. Cells are known from the
// slot's loads and stores, from its type if other code reads or writes it, and
// failing both from the slots that it is copied to or from.
type Cell struct {
	Offset, size int64
	Type         *ir.Type
	Variable     ir.Value // once promoted
}

// WithPointers returns the slots that have cells, and that the runtime does not know of.
func (r *Memory) WithPointers() []*Slot {
	slots := slices.Clone(r.Slots)
	var stack []*Slot
	for _, s := range slots {
		r.findCells(s)
		if len(s.Cells) > 0 {
			stack = append(stack, s)
		}
	}
	for len(stack) > 0 {
		s := dense.Pop(&stack)
		for _, a := range s.Accesses {
			if other := a.Partner; other != nil && len(other.Cells) == 0 {
				for _, c := range s.CellsIn(a.Offset, a.End) {
					c.Offset += a.shift
					if max(c.Offset, -c.Offset) >= farOffset/2 { // one end is at an unknown offset
						c.Offset, other.IsPinned = 0, true
					}
					other.Cells = append(other.Cells, c)
				}
				if len(other.Cells) > 0 {
					r.findCells(other)
					stack = append(stack, other)
				}
			}
		}
	}
	return slices.DeleteFunc(slots, func(s *Slot) bool { return len(s.Cells) == 0 || s.isRoot })
}

// findCells pins a slot in which cells overlap each other or plain data, as in a union.
func (r *Memory) findCells(s *Slot) {
	f, layout := r.f, r.f.Module.Layout
	var data []Cell
	add := func(typ *ir.Type, offset int64) {
		fields := f.FieldsOf(typ)
		if fields == nil {
			s.IsPinned, s.Cells = true, append(s.Cells, Cell{Offset: offset, size: int64(layout.Size(typ)), Type: typ})
		}
		for _, part := range fields {
			c := Cell{Offset: offset + part.Offset, size: int64(layout.StoreSize(part.Type)), Type: part.Type}
			if part.IsGC {
				s.Cells = append(s.Cells, c)
			} else {
				data = append(data, c)
			}
		}
	}
	isShared := s.IsPinned
	for _, a := range s.Accesses {
		if a.Kind == Loads || a.Kind == Stores {
			add(AccessedType(f.Func, a.Instr), max(a.Offset, 0))
		}
		isShared = isShared || a.Kind == CopiesIn
	}
	// Others may put pointers there.
	if (isShared || s.Passing == "byval") && s.Type != nil && f.Strategy.Holds(s.Type) {
		accessed := len(data)
		add(s.Type, 0)
		data = data[:accessed]
	}
	slices.SortStableFunc(s.Cells, func(a, b Cell) int { return cmp.Compare(a.Offset, b.Offset) })
	s.Cells = slices.Compact(s.Cells)
	for i := 1; i < len(s.Cells); i++ {
		s.IsPinned = s.IsPinned || s.Cells[i-1].Offset+s.Cells[i-1].size > s.Cells[i].Offset
	}
	for _, d := range data {
		s.IsPinned = s.IsPinned || len(s.CellsIn(d.Offset, d.Offset+d.size)) > 0
	}
	for _, a := range s.Accesses {
		cells := s.CellsIn(a.Offset, a.End)
		s.IsPinned = s.IsPinned || a.Offset < 0 && a.Kind != Clears || len(cells) > 0 && (!a.covers(cells[0]) || !a.covers(cells[len(cells)-1]))
	}
}

// CellsIn returns the cells that overlap a range of bytes.
func (s *Slot) CellsIn(offset, end int64) []Cell {
	after := func(limit int64, extent func(Cell) int64) int {
		i, _ := slices.BinarySearchFunc(s.Cells, limit, func(c Cell, limit int64) int { return cmp.Compare(extent(c), limit) })
		return i
	}
	first, last := after(offset+1, func(c Cell) int64 { return c.Offset + c.size }), after(end, func(c Cell) int64 { return c.Offset })
	return s.Cells[first:max(first, last)]
}

func (a Access) overlaps(c Cell) bool { return a.Offset < c.Offset+c.size && c.Offset < a.End }

func (a Access) covers(c Cell) bool {
	return a.IsExact && a.Offset <= c.Offset && c.Offset+c.size <= a.End
}
