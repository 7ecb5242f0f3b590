package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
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

var everywhere = Cell{Offset: -far, Size: 2 * far}

// WithPointers finds the cells, and returns the slots that have any or are mixed.
func (m *Memory) WithPointers() []*Slot {
	if m.hasCells {
		return m.withPointers
	}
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
			m.findPunning(s)
			holding = append(holding, s)
		}
	}
	m.spread(holding, func(s *Slot) bool { return s.IsMixed }, func(_, to *Slot) { to.IsPinned, to.IsMixed = true, true })
	m.withPointers, m.hasCells = holding, true
	return holding
}

// A placedType is a type that lies at an address.
type placedType struct {
	typ *ir.Type
	at  provenance.Offset
}

// pointerTypes returns, once each, the types with GC pointers that are moved to or from the slot.
func (m *Memory) pointerTypes(s *Slot) (shapes []placedType) {
	isAdded := map[placedType]bool{}
	add := func(shape placedType) {
		if shape.typ != nil && m.f.Strategy.Holds(shape.typ) && !isAdded[shape] {
			isAdded[shape], shapes = true, append(shapes, shape)
		}
	}
	for _, a := range s.Accesses {
		add(placedType{a.typ, a.at})
	}
	for _, shape := range s.calleeTypes {
		add(shape)
	}
	return shapes
}

func (m *Memory) findOwnCells(s *Slot) {
	f := m.f
	isCopied := func(a Access) bool { return a.Kind == CopiesIn || a.Kind == CopiesOut && f.Op(a.Instr) != ir.OpRet }
	// So the optimizer copies a struct of one pointer.
	isCopiedAsInteger := func(a Access) bool {
		return a.Kind == Stores && a.typ.Scalar().Kind == ir.IntKind && f.Op(a.value) == ir.OpLoad && !m.IsDeclaredData(s, a) && s.Passing == Alloca
	}
	if m.isTyped(s) && (s.IsPinned || s.Passing == ByVal || slices.ContainsFunc(s.Accesses, isCopied) || slices.ContainsFunc(s.Accesses, isCopiedAsInteger)) {
		m.addDeclaredCells(s)
	}
	moved := m.pointerTypes(s)
	if len(moved) == 0 {
		s.sortCells()
		return
	}
	declared := Slot{Cells: slices.Clone(s.Cells)}
	for _, a := range moved {
		size := provenance.SizeOf(f.Module, a.typ, 1)
		isDeclared := func(offset int64) bool { return len(declared.CellsIn(offset, offset+size)) > 0 }
		switch at := a.at; {
		// An index that starts among the declared pointers, or one short of them as a[i-1] does, is taken to stay among them.
		case at.Stride != 0 && (isDeclared(at.Start) || at.Stride >= size && isDeclared(at.Start+at.Stride)):
		case at.Stride != 0 && len(declared.Cells) > 0 && at.High >= s.size: // it could make a pointer of any declared data
			s.mix()
		default:
			m.addCells(s, a.typ, at)
		}
	}
	s.sortCells()
}

func (m *Memory) addDeclaredCells(s *Slot) {
	m.addCells(s, s.Type, provenance.Offset{Stride: int64(m.f.Module.Layout.Size(s.Type)), High: far})
	s.sortCells()
}

// addCells adds the GC pointers of a type at each place that an address may stand for.
func (m *Memory) addCells(s *Slot, typ *ir.Type, at provenance.Offset) {
	layout := m.f.Module.Layout
	size, first := provenance.SizeOf(m.f.Module, typ, 1), at.Start
	if size == far || at.Stride != 0 && s.size == far {
		s.mix()
		return
	}
	if at.Stride == 0 {
		m.addFields(s, typ, first)
		return
	}
	if align := int64(layout.Align(typ)); at.Stride < align { // an index in bytes
		first, at.Stride = 0, align
	}
	first -= (first - max(at.Low, 0)) / at.Stride * at.Stride
	for offset := first; offset <= min(at.High, s.size-size) && !s.IsMixed; offset += at.Stride {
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
	case typ.Kind == ir.ArrayKind && typ.Len > 1:
		first := len(s.Cells)
		m.addFields(s, typ.Elem, offset)
		m.repeatCells(s, first, typ.Len-1, int64(layout.Size(typ.Elem)))
	default:
		for i := uint64(0); i < typ.NumMembers() && !s.IsMixed; i++ {
			m.addFields(s, typ.Member(i), offset+int64(layout.FieldOffset(typ, i)))
		}
	}
}

// repeatCells adds so many copies of the cells from first on, each a stride beyond the last.
func (m *Memory) repeatCells(s *Slot, first int, copies uint64, stride int64) {
	if s.IsMixed || first == len(s.Cells) {
		return
	}
	each := len(s.Cells) - first
	if copies > uint64(4*mostCells/each) || len(s.Cells)+int(copies)*each > 4*mostCells || !m.timeline.Spend(int(copies)*each) {
		s.mix()
		return
	}
	s.Cells = slices.Grow(s.Cells, int(copies)*each)
	for i := range int(copies) * each {
		cell := s.Cells[first+i]
		cell.Offset += stride
		s.Cells = append(s.Cells, cell)
	}
}

// mix gives up on the layout of a slot that may hold pointers.
func (s *Slot) mix() { s.IsPinned, s.IsMixed, s.Cells = true, true, append(s.Cells[:0], everywhere) }

func (s *Slot) sortCells() {
	slices.SortStableFunc(s.Cells, func(a, b Cell) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size)) })
	s.Cells = slices.Compact(s.Cells)
	if len(s.Cells) > mostCells || len(s.Cells) > 0 && s.IsMixed {
		s.mix()
	}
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
// The result may be the cells themselves, and must not be changed.
func (s *Slot) Words(layout *ir.DataLayout) (words []Cell) {
	if !overlap(s.Cells) && !slices.ContainsFunc(s.Cells, func(c Cell) bool { return c.Type.IsVector() }) {
		return slices.Clip(s.Cells)
	}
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

func (a Access) hasKnownSize() bool { return a.size < far }
