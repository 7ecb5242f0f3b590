package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Cell is a place in a slot that holds a GC pointer, or a vector of them. Cells are known from
// the types that are moved there, from the slot's own type if other code reads or writes it, and
// from the slots that it is copied to or from.
type Cell struct {
	Offset, Size int64
	Type         *ir.Type
}

// mostCells bounds the cells of a slot. One with more counts as mixed.
const mostCells = 1 << 16

var everywhere = Cell{Offset: -farOffset, Size: 2 * farOffset}

// WithPointers finds the cells, and returns the slots that have any or are mixed.
func (m *Memory) WithPointers() []*Slot {
	for _, s := range m.Slots {
		m.findOwnCells(s)
	}
	m.spreadCells()
	for _, s := range m.Slots {
		if overlap(s.Cells) { // as where vector and scalar accesses meet
			s.Cells = s.Words(m.f.Module.Layout)
		}
	}
	m.findIntegerCopies()
	var holding []*Slot
	for _, s := range m.Slots {
		m.findHiddenCells(s)
		if len(s.Cells) > 0 {
			m.findClashes(s)
			holding = append(holding, s)
		}
	}
	spread(holding, func(s *Slot) bool { return s.isMixed }, func(_, to *Slot) { to.IsPinned, to.isMixed = true, true })
	return holding
}

// spread carries a property from each slot that has it to those that get its pointers by a copy.
func spread(all []*Slot, has func(*Slot) bool, give func(from, to *Slot)) {
	stack := slices.DeleteFunc(slices.Clone(all), func(s *Slot) bool { return !has(s) })
	if len(stack) == 0 {
		return
	}
	copies := map[*Slot][]*Slot{}
	for _, s := range all {
		for _, a := range s.Accesses {
			if a.origin != nil {
				copies[a.origin] = append(copies[a.origin], s)
			} else if a.Kind == CopiesIn && a.Partner != nil && len(s.CellsIn(a.Offset, a.End)) > 0 {
				copies[a.Partner] = append(copies[a.Partner], s)
			}
		}
	}
	for len(stack) > 0 {
		from := dense.Pop(&stack)
		for _, to := range copies[from] {
			if !has(to) {
				give(from, to)
				stack = append(stack, to)
			}
		}
	}
}

// isTyped reports whether the slot's declared type says where its pointers are.
func (m *Memory) isTyped(s *Slot) bool { return s.Type != nil && m.f.Strategy.Holds(s.Type) }

func (m *Memory) findOwnCells(s *Slot) {
	f := m.f
	isCopied := func(a Access) bool { return a.Kind == CopiesIn || a.Kind == CopiesOut && f.Op(a.Instr) != ir.OpRet }
	if m.isTyped(s) && (s.IsPinned || s.Passing == ByVal || slices.ContainsFunc(s.Accesses, isCopied)) {
		m.addCells(s, s.Type, address{stride: int64(f.Module.Layout.Size(s.Type)), high: farOffset})
		s.sortCells()
	}
	declared := Slot{Cells: slices.Clone(s.Cells)}
	type placedType struct {
		typ *ir.Type
		at  address
	}
	added := map[placedType]bool{}
	for _, a := range s.Accesses {
		if a.typ == nil || !f.Strategy.Holds(a.typ) || added[placedType{a.typ, a.at}] {
			continue
		}
		added[placedType{a.typ, a.at}] = true
		// An index that starts among the declared pointers is taken to stay among them.
		if a.at.stride == 0 || len(declared.CellsIn(a.at.offset, a.at.offset+sizeOf(f.Module, a.typ, 1))) == 0 {
			m.addCells(s, a.typ, a.at)
		}
	}
	s.sortCells()
}

// addCells adds the GC pointers of a type at each place that an address may stand for.
func (m *Memory) addCells(s *Slot, typ *ir.Type, at address) {
	layout := m.f.Module.Layout
	size, first := sizeOf(m.f.Module, typ, 1), at.offset
	if size == farOffset || at.stride != 0 && s.size == farOffset {
		s.mix()
		return
	}
	if at.stride == 0 {
		m.addFields(s, typ, first)
		return
	}
	if align := int64(layout.Align(typ)); at.stride < align { // an index in bytes
		first, at.stride = 0, align
	}
	first -= (first - max(at.low, 0)) / at.stride * at.stride
	for offset := first; offset <= min(at.high, s.size-size) && !s.isMixed; offset += at.stride {
		if offset >= 0 {
			m.addFields(s, typ, offset)
		}
	}
}

// addFields recurses no deeper than types may nest.
func (m *Memory) addFields(s *Slot, typ *ir.Type, offset int64) {
	switch layout := m.f.Module.Layout; {
	case !m.f.Strategy.Holds(typ):
	case len(s.Cells) >= 4*mostCells || !m.timeline.Spend(1):
		s.mix()
	case !typ.IsAggregate():
		s.Cells = append(s.Cells, Cell{offset, int64(layout.StoreSize(typ)), typ})
	default:
		for i := uint64(0); i < typ.NumMembers() && !s.isMixed; i++ {
			m.addFields(s, typ.Member(i), offset+int64(layout.FieldOffset(typ, i)))
		}
	}
}

// mix gives up on the layout of a slot that may hold pointers.
func (s *Slot) mix() { s.IsPinned, s.isMixed, s.Cells = true, true, append(s.Cells[:0], everywhere) }

func (s *Slot) sortCells() {
	slices.SortStableFunc(s.Cells, func(a, b Cell) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size)) })
	s.Cells = slices.Compact(s.Cells)
	if len(s.Cells) > mostCells || len(s.Cells) > 0 && s.isMixed {
		s.mix()
	}
}

// spreadCells carries cells along copies, both ways, until no slot gains one.
func (m *Memory) spreadCells() {
	type copied struct {
		to                 *Slot
		offset, end, shift int64
	}
	stack := slices.DeleteFunc(slices.Clone(m.Slots), func(s *Slot) bool { return len(s.Cells) == 0 })
	for len(stack) > 0 {
		s, done := dense.Pop(&stack), map[copied]bool{}
		for _, a := range s.Accesses {
			other, key := a.Partner, copied{a.Partner, a.Offset, a.End, a.Shift}
			if other == nil || done[key] {
				continue
			}
			done[key] = true
			before, wasMixed := len(other.Cells), other.isMixed
			m.copyCells(s, a)
			if len(other.Cells) != before || other.isMixed != wasMixed {
				stack = append(stack, other)
			}
		}
	}
}

func (m *Memory) copyCells(s *Slot, a Access) {
	other, cells := a.Partner, slices.Clone(s.CellsIn(a.Offset, a.End))
	switch {
	case len(cells) == 0:
	case !m.timeline.Spend(len(cells) + len(other.Cells)):
		other.mix()
	case s.isMixed || a.at.stride != 0 || a.isLooseThere:
		if !m.isTyped(other) || s.isMixed && a.Kind == CopiesOut {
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

// findIntegerCopies finds the stores of integers that are pointers: loaded from cells, or made by ptrtoint.
func (m *Memory) findIntegerCopies() {
	f, origins := m.f, map[ir.Value]*Slot{}
	isWord := func(s *Slot, a Access) bool {
		cells := s.CellsIn(a.at.offset, a.at.offset+1)
		return a.typ.Kind == ir.IntKind && len(cells) == 1 && cells[0].Offset == a.at.offset && 8*cells[0].Size == int64(a.typ.Bits)
	}
	for _, s := range m.Slots {
		for _, a := range s.Accesses {
			if a.Kind == Loads && len(s.Cells) > 0 && (a.at.stride == 0 || m.isTyped(s)) && isWord(s, a) {
				origins[a.Instr] = s
			}
		}
	}
	for _, s := range m.Slots {
		for i, a := range s.Accesses {
			switch {
			case a.Kind != Stores || !isWord(s, a):
			case f.Op(a.value) == ir.OpPtrToInt && f.IsGCPointer(f.Arg(a.value, 0)):
				s.Accesses[i].value = f.Arg(a.value, 0)
			default:
				s.Accesses[i].origin = origins[a.value]
			}
		}
	}
}

// findHiddenCells looks at untyped bytes that are copied from the heap and back, and so may be pointers.
func (m *Memory) findHiddenCells(s *Slot) {
	f, typ := m.f, s.Type
	for typ != nil && typ.Kind == ir.ArrayKind {
		typ = typ.Elem
	}
	if typ != ir.I8 || s.isMixed || f.IsGCPointer(s.Memory) {
		return
	}
	// A copy in has its source second, and a copy out has its destination first.
	reach := func(kind AccessKind, operand int) (offset, end, width int64) {
		offset, end = farOffset, 0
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

// findClashes pins a slot whose cells overlap each other or plain data, as in a union, and mixes one where data is stored over them.
func (m *Memory) findClashes(s *Slot) {
	s.IsPinned = s.IsPinned || overlap(s.Cells)
	for _, a := range s.Accesses {
		cells := s.CellsIn(a.Offset, a.End)
		if len(cells) == 0 {
			continue
		}
		isWhole := a.covers(cells[0]) && a.covers(cells[len(cells)-1])
		s.IsPinned = s.IsPinned || !isWhole || a.Offset < 0 && a.Kind != Clears
		if a.typ != nil && a.Kind != CopiesOut && m.movesDataOverCell(s, a) {
			s.IsPinned = true
			s.isMixed = s.isMixed || a.Kind >= Stores && !m.storesPointerBits(a)
		}
	}
}

func (m *Memory) storesPointerBits(a Access) bool {
	return a.origin != nil || a.value != 0 && (m.f.IsZero(a.value) || m.f.IsGCPointer(a.value))
}

func (m *Memory) movesDataOverCell(s *Slot, a Access) bool {
	f := m.f
	if f.Intrinsic(a.Instr) == ir.Memset {
		return true
	}
	fields := f.FieldsOf(a.typ)
	if fields == nil || !m.timeline.Spend(len(fields)) {
		s.IsPinned = true
		return !m.isTyped(s) || a.typ != s.Type
	}
	return slices.ContainsFunc(fields, func(part gc.Field) bool {
		offset, size := a.at.offset+part.Offset, sizeOf(f.Module, part.Type, 1)
		switch {
		case part.IsGC:
			return false
		case a.at.stride == 0 || m.isTyped(s): // an index that starts in declared data is taken to stay there
			return len(s.CellsIn(offset, offset+size)) > 0
		}
		cells := s.CellsIn(a.at.low+part.Offset, a.at.high+part.Offset+size)
		return !m.timeline.Spend(len(cells)) || slices.ContainsFunc(cells, func(c Cell) bool {
			past := ((c.Offset-offset)%a.at.stride + a.at.stride) % a.at.stride
			return past < size || past+c.Size > a.at.stride
		})
	})
}

func overlap(cells []Cell) bool {
	for i := 1; i < len(cells); i++ {
		if cells[i-1].Offset+cells[i-1].Size > cells[i].Offset {
			return true
		}
	}
	return false
}

// Words returns the cells cut into single pointers, each once. The slot must have a known layout.
func (s *Slot) Words(layout *ir.DataLayout) (words []Cell) {
	for _, c := range s.Cells {
		size := int64(layout.StoreSize(c.Type.Scalar()))
		for offset := c.Offset; offset < c.Offset+c.Size; offset += size {
			words = append(words, Cell{offset, size, c.Type.Scalar()})
		}
	}
	slices.SortStableFunc(words, func(a, b Cell) int { return cmp.Compare(a.Offset, b.Offset) })
	return slices.Compact(words)
}

// CellsIn returns the cells that overlap a range of bytes. If cells overlap each other it may give some more.
func (s *Slot) CellsIn(offset, end int64) []Cell {
	from := func(limit int64) int {
		i, _ := slices.BinarySearchFunc(s.Cells, limit, func(c Cell, limit int64) int { return cmp.Compare(c.Offset, limit) })
		return i
	}
	first, last := from(offset), from(end)
	const mostLanes = 64
	for i := first - 1; i >= max(first-mostLanes, 0) && i < last; i-- {
		if s.Cells[i].Offset+s.Cells[i].Size > offset {
			return s.Cells[i:last]
		}
	}
	return s.Cells[first:max(first, last)]
}

func (a Access) overlaps(c Cell) bool { return a.Offset < c.Offset+c.Size && c.Offset < a.End }

func (a Access) covers(c Cell) bool {
	return a.IsExact && a.Offset <= c.Offset && c.Offset+c.Size <= a.End
}
