package rewrite

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A cell is a place in a slot that holds a GC pointer. Cells are known from the
// slot's loads and stores, from its type if other code reads or writes it, and
// failing both from the slots that it is copied to or from.
type cell struct {
	offset, size int64
	typ          *ir.Type
	variable     ir.Value // once promoted
}

// findPointerSlots returns the slots that have cells, and that the runtime does not know of.
func (r *Rewriter) findPointerSlots() []*slot {
	slots := r.findSlots()
	var stack []*slot
	for _, s := range slots {
		if r.findCells(s); len(s.cells) > 0 {
			stack = append(stack, s)
		}
	}
	for len(stack) > 0 {
		s := dense.Pop(&stack)
		for _, a := range s.accesses {
			if other := a.partner; other != nil && len(other.cells) == 0 {
				for _, c := range s.cellsIn(a.offset, a.end) {
					if c.offset += a.shift; max(c.offset, -c.offset) >= farOffset/2 { // one end is at an unknown offset
						c.offset, other.isPinned = 0, true
					}
					other.cells = append(other.cells, c)
				}
				if len(other.cells) > 0 {
					r.findCells(other)
					stack = append(stack, other)
				}
			}
		}
	}
	return slices.DeleteFunc(slots, func(s *slot) bool { return len(s.cells) == 0 || s.isRoot })
}

// findCells pins a slot in which cells overlap each other or plain data, as in a union.
func (r *Rewriter) findCells(s *slot) {
	f, layout := r.f, r.f.Module.Layout
	var data []cell
	add := func(typ *ir.Type, offset int64) {
		fields := r.fieldsOf(typ)
		if fields == nil {
			s.isPinned, s.cells = true, append(s.cells, cell{offset: offset, size: int64(layout.Size(typ)), typ: typ})
		}
		for _, part := range fields {
			c := cell{offset: offset + part.offset, size: int64(layout.StoreSize(part.typ)), typ: part.typ}
			if part.isGC {
				s.cells = append(s.cells, c)
			} else {
				data = append(data, c)
			}
		}
	}
	isShared := s.isPinned
	for _, a := range s.accesses {
		if a.kind == loads || a.kind == stores {
			add(accessedType(f, a.instr), max(a.offset, 0))
		}
		isShared = isShared || a.kind == copiesIn
	}
	// Others may put pointers there.
	if (isShared || s.passing == "byval") && s.typ != nil && r.gc.Holds(s.typ) {
		accessed := len(data)
		add(s.typ, 0)
		data = data[:accessed]
	}
	slices.SortStableFunc(s.cells, func(a, b cell) int { return cmp.Compare(a.offset, b.offset) })
	s.cells = slices.Compact(s.cells)
	for i := 1; i < len(s.cells); i++ {
		s.isPinned = s.isPinned || s.cells[i-1].offset+s.cells[i-1].size > s.cells[i].offset
	}
	for _, d := range data {
		s.isPinned = s.isPinned || len(s.cellsIn(d.offset, d.offset+d.size)) > 0
	}
	for _, a := range s.accesses {
		cells := s.cellsIn(a.offset, a.end)
		s.isPinned = s.isPinned || a.offset < 0 && a.kind != clears || len(cells) > 0 && (!a.covers(cells[0]) || !a.covers(cells[len(cells)-1]))
	}
}

// cellsIn returns the cells that overlap a range of bytes.
func (s *slot) cellsIn(offset, end int64) []cell {
	after := func(limit int64, extent func(cell) int64) int {
		i, _ := slices.BinarySearchFunc(s.cells, limit, func(c cell, limit int64) int { return cmp.Compare(extent(c), limit) })
		return i
	}
	first, last := after(offset+1, func(c cell) int64 { return c.offset + c.size }), after(end, func(c cell) int64 { return c.offset })
	return s.cells[first:max(first, last)]
}

func (a access) overlaps(c cell) bool { return a.offset < c.offset+c.size && c.offset < a.end }

func (a access) covers(c cell) bool {
	return a.isExact && a.offset <= c.offset && c.offset+c.size <= a.end
}
