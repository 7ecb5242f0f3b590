package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A copy moves pointers without naming their type, so it takes the layout of one end to the other.

type copyID struct {
	instr ir.Value
	link  uint32
}

// linkCopies joins the two ends of each memcpy. An end that may lie in several slots gets an access for each.
func (m *Memory) linkCopies() {
	type end struct {
		slot   *Slot
		access *Access
	}
	idOf := func(e end) copyID { return copyID{e.access.Instr, e.access.link} }
	sources := map[copyID][]end{}
	each := func(kind AccessKind, visit func(end)) {
		for _, s := range m.Slots {
			for i := range s.Accesses {
				if s.Accesses[i].Kind == kind {
					visit(end{s, &s.Accesses[i]})
				}
			}
		}
	}
	each(CopiesOut, func(from end) { sources[idOf(from)] = append(sources[idOf(from)], from) })
	var extra []end
	each(CopiesIn, func(to end) {
		if count := len(sources[idOf(to)]); count > 1 && !m.timeline.Spend(accessCost*count) {
			to.slot.mix()
			return
		}
		for _, from := range sources[idOf(to)] {
			in, out := to.access, from.access
			if in.Partner != nil {
				in = new(*in)
				extra = append(extra, end{to.slot, in})
			}
			if out.Partner != nil {
				out = new(*out)
				extra = append(extra, end{from.slot, out})
			}
			in.Partner, in.Shift = from.slot, out.at.Start-in.at.Start
			out.Partner, out.Shift = to.slot, -in.Shift
			in.isPartnerIndexed, out.isPartnerIndexed = out.at.Stride != 0, in.at.Stride != 0
		}
	})
	for _, e := range extra {
		e.slot.Accesses = append(e.slot.Accesses, *e.access)
	}
}

// spreadCells carries cells along copies, both ways, until no slot gains one.
func (m *Memory) spreadCells() {
	type copied struct {
		to                 *Slot
		offset, end, shift int64
		isLoose            bool
	}
	stack := slices.DeleteFunc(slices.Clone(m.Slots), func(s *Slot) bool { return len(s.Cells) == 0 })
	for len(stack) > 0 {
		s, done := dense.Pop(&stack), map[copied]bool{}
		for _, a := range s.Accesses {
			other, key := a.Partner, copied{a.Partner, a.Offset, a.End, a.Shift, a.isPartnerIndexed}
			if other == nil || done[key] {
				continue
			}
			done[key] = true
			before, wasMixed := len(other.Cells), other.IsMixed
			m.copyCells(s, a)
			if len(other.Cells) != before || other.IsMixed != wasMixed {
				stack = append(stack, other)
			}
		}
	}
}

func (m *Memory) copyCells(s *Slot, a Access) {
	other, cells := a.Partner, slices.Clone(s.CellsIn(a.Offset, a.End))
	switch {
	case len(cells) == 0 || (a.at.Stride != 0 || !a.hasKnownSize()) && m.IsDeclaredData(s, a):
	case !m.timeline.Spend(len(cells) + len(other.Cells)):
		other.mix()
	case s.IsMixed || a.at.Stride != 0 || a.isPartnerIndexed || !a.hasKnownSize() && (m.isTyped(other) || cells[0].Offset != a.Offset):
		if !m.isTyped(other) || s.IsMixed && a.Kind == CopiesOut {
			other.mix()
		}
	default:
		for _, c := range cells {
			c.Offset += a.Shift
			if c.Offset >= 0 && c.Offset+c.Size <= other.size {
				other.Cells = append(other.Cells, c)
			}
		}
		other.sortCells()
	}
}

// integerCopyOf names the load, here or in a callee, whose integer an access reads or writes.
func (m *Memory) integerCopyOf(a Access) (id copyID, isCopied bool) {
	switch {
	case a.typ == nil || a.typ.Kind != ir.IntKind || a.typ.Bits < 32:
		return id, false
	case a.Kind == Stores:
		return copyID{instr: a.value}, m.f.Op(a.value) == ir.OpLoad
	}
	return copyID{a.Instr, a.link}, a.Kind == Loads || a.link != 0
}

// findIntegerCopies finds the stores of integers that are pointers: loaded from cells, or made by ptrtoint.
func (m *Memory) findIntegerCopies() {
	f, origins := m.f, map[copyID]*Slot{}
	isWord := func(s *Slot, a Access) bool {
		cells := s.CellsIn(a.at.Start, a.at.Start+1)
		return a.typ != nil && a.typ.Kind == ir.IntKind && len(cells) == 1 && cells[0].Offset == a.at.Start && 8*cells[0].Size == int64(a.typ.Bits)
	}
	for _, s := range m.Slots {
		for _, a := range s.Accesses {
			if id, isCopied := m.integerCopyOf(a); isCopied && a.Kind < Stores && len(s.Cells) > 0 && (a.at.Stride == 0 || m.isTyped(s)) && isWord(s, a) {
				origins[id] = s
			}
		}
	}
	for _, s := range m.Slots {
		for i, a := range s.Accesses {
			switch id, isCopied := m.integerCopyOf(a); {
			case a.Kind < Stores || !isWord(s, a):
			case a.Kind == Stores && f.Op(a.value) == ir.OpPtrToInt && f.IsGCPointer(f.Arg(a.value, 0)):
				s.Accesses[i].value = f.Arg(a.value, 0)
			case isCopied:
				s.Accesses[i].origin = origins[id]
			}
		}
	}
}

// findHiddenCells looks at untyped bytes that are copied from the heap and back, and so may be pointers.
func (m *Memory) findHiddenCells(s *Slot) {
	f := m.f
	if !isBytes(s.Type) || s.IsMixed || f.IsGCPointer(s.Memory) {
		return
	}
	// A copy in has its source second, and a copy out has its destination first.
	reach := func(kind AccessKind, operand int) (offset, end, width int64) {
		offset, end = far, 0
		for _, a := range s.Accesses {
			if a.Kind == kind && f.Intrinsic(a.Instr) == ir.Memcpy && f.IsGCPointer(f.Arg(a.Instr, operand)) {
				offset, end = min(offset, max(a.Offset, 0)), max(end, min(a.End, s.size))
				width = int64(f.Module.Layout.StoreSize(f.Type(f.Arg(a.Instr, operand))))
			}
		}
		return offset, end, width
	}
	inOffset, inEnd, width := reach(CopiesIn, 1)
	outOffset, outEnd, _ := reach(CopiesOut, 0)
	known := slices.Clone(s.Cells)
	for _, a := range s.Accesses {
		if a.typ != nil { // an index over plain data says what all of it is
			known = append(known, Cell{Offset: a.Offset, Size: a.End - a.Offset})
		}
	}
	slices.SortFunc(known, func(a, b Cell) int { return cmp.Compare(a.Offset, b.Offset) })
	offset, end := max(inOffset, outOffset), min(inEnd, outEnd)
	for _, c := range append(known, Cell{Offset: end}) {
		if width > 0 && min(c.Offset, end)-offset >= width {
			s.mix()
			return
		}
		offset = max(offset, c.Offset+c.Size)
	}
}
