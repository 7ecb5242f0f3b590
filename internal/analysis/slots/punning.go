package slots

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// findPunning pins a slot whose cells overlap each other or plain data, as in a union, and mixes one where data is stored over them.
func (m *Memory) findPunning(s *Slot) {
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
			s.IsMixed = s.IsMixed || a.Kind >= Stores && !m.storesPointerBits(a)
		}
	}
}

func (m *Memory) storesPointerBits(a Access) bool {
	return a.origin != nil || a.value != 0 && (m.f.IsZero(a.value) || m.f.IsGCPointer(a.value))
}

func (m *Memory) movesDataOverCell(s *Slot, a Access) bool {
	f := m.f
	if isFill := a.typ == ir.I8 && a.size > 1; isFill {
		return !m.IsDeclaredData(s, a)
	}
	fields := f.FieldsOf(a.typ)
	if fields == nil || !m.timeline.Spend(len(fields)) {
		s.IsPinned = true
		return !m.isTyped(s) || a.typ != s.Type
	}
	return slices.ContainsFunc(fields, func(part gc.Field) bool {
		offset, size := a.at.Start+part.Offset, provenance.SizeOf(f.Module, part.Type, 1)
		switch {
		case part.IsGC:
			return false
		case a.at.Stride == 0 || m.isTyped(s): // an index that starts in declared data is taken to stay there
			return len(s.CellsIn(offset, offset+size)) > 0
		}
		cells := s.CellsIn(a.at.Low+part.Offset, a.at.High+part.Offset+size)
		return !m.timeline.Spend(len(cells)) || slices.ContainsFunc(cells, func(c Cell) bool {
			past := ((c.Offset-offset)%a.at.Stride + a.at.Stride) % a.at.Stride
			return past < size || past+c.Size > a.at.Stride
		})
	})
}
