package slots

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// A slot's type is trusted only if it has GC pointers. Without them it may be mere storage.

// isTyped reports whether the slot's declared type says where its pointers are.
func (m *Memory) isTyped(s *Slot) bool { return s.Type != nil && m.f.Strategy.Holds(s.Type) }

// isBytes reports a type that says nothing of what lies in it.
func isBytes(typ *ir.Type) bool {
	for typ != nil && typ.Kind == ir.ArrayKind {
		typ = typ.Elem
	}
	return typ == ir.I8
}

// A Layout is what a slot's function knows of its words. It outlasts the function.
type Layout struct {
	// Pointers are the offsets of its GC pointers, in order.
	Pointers []int64

	size int64
	// declared is its type, if that has GC pointers, and data the ranges that are accessed as plain data.
	declared *ir.Type
	data     []Cell
}

// LayoutOf takes a slot that is not mixed.
func (m *Memory) LayoutOf(s *Slot) Layout {
	const mostRanges = 64
	l := Layout{size: s.size}
	l.Pointers = slices.Grow(l.Pointers, len(s.Cells))
	for _, word := range s.Words(m.f.Module.Layout) {
		l.Pointers = append(l.Pointers, word.Offset)
	}
	if m.isTyped(s) {
		l.declared = s.Type
	}
	for _, a := range s.Accesses {
		if len(l.Pointers) == 0 || a.typ == nil || a.at.Stride != 0 {
			continue
		}
		for _, field := range m.f.FieldsOf(a.typ) {
			part := Cell{Offset: a.Offset + field.Offset, Size: provenance.StoreSizeOf(m.f.Module, field.Type)}
			if !field.IsGC && len(l.data) < mostRanges && !slices.Contains(l.data, part) {
				l.data = append(l.data, part)
			}
		}
	}
	return l
}

// Declared returns the layout of a global, without its Pointers.
func Declared(typ *ir.Type, strategy *gc.Strategy) (l Layout) {
	if strategy.Holds(typ) && !typ.HoldsTargetType() {
		l.declared = typ
	}
	return l
}

// isInside reports whether one of the declared types round an offset passes a test, which is told where in it the offset lies.
func (l *Layout) isInside(offset int64, layout *ir.DataLayout, passes func(t *ir.Type, within uint64) bool) bool {
	if l.declared == nil || offset < 0 || l.size == far || layout.Size(l.declared) == 0 {
		return false
	}
	for typ, within := l.declared, uint64(offset)%layout.Size(l.declared); typ != nil; typ, within = layout.MemberAt(typ, within) {
		if passes(typ, within) {
			return true
		}
	}
	return false
}

// IsInUnion goes by the names that Clang gives types.
func (l *Layout) IsInUnion(offset int64, layout *ir.DataLayout) bool {
	return l.isInside(offset, layout, func(t *ir.Type, _ uint64) bool {
		return strings.HasPrefix(strings.TrimLeft(t.String(), `%"`), "union.")
	})
}

// StartsStruct reports an offset at which a struct with pointers starts, and no array of plain data.
func (l *Layout) StartsStruct(offset int64, layout *ir.DataLayout) bool {
	isStart := func(t *ir.Type, within uint64) bool {
		return within == 0 && t.IsAggregate() && len(t.PointerSpaces()) > 0
	}
	isDataArray := func(t *ir.Type, _ uint64) bool { return t.Kind == ir.ArrayKind && len(t.PointerSpaces()) == 0 }
	return l.isInside(offset, layout, isStart) && !l.isInside(offset, layout, isDataArray)
}

// IsUnused reports a word of the slot that its function does not access as plain data.
func (l *Layout) IsUnused(offset int64) bool { return offset < l.size && !l.isData(offset) }

func (l *Layout) isData(offset int64) bool {
	return slices.ContainsFunc(l.data, func(c Cell) bool { return c.Offset <= offset && offset < c.Offset+c.Size })
}

// IsRawStorage reports whether the slot has a word at an offset of which its function says nothing.
// A function that gives a slot GC pointers is believed where it declares or accesses plain data too.
func (l *Layout) IsRawStorage(offset int64, layout *ir.DataLayout) bool {
	_, isPointer := slices.BinarySearch(l.Pointers, offset)
	if isPointer || l.isData(offset) || offset < 0 || offset >= l.size {
		return false
	}
	if l.declared == nil || l.size == far || layout.Size(l.declared) == 0 {
		return true
	}
	return l.isInside(offset, layout, func(t *ir.Type, _ uint64) bool { return t.IsAggregate() && isBytes(t) })
}

// IsDeclaredData reports whether an access starts in a member that the slot's type gives no GC pointer, and stays there.
// An index is taken to keep to such members, and a length that is not known to keep within an array.
func (m *Memory) IsDeclaredData(s *Slot, a Access) bool {
	if !m.isTyped(s) || s.size == far || a.at.Start < 0 || a.at.Start >= s.size || a.size == 0 {
		return false
	}
	layout, typ, within := m.f.Module.Layout, s.Type, uint64(a.at.Start)%m.f.Module.Layout.Size(s.Type)
	for typ.IsAggregate() && within < layout.Size(typ) && (typ.Kind == ir.StructKind || m.f.Strategy.Holds(typ)) {
		typ, within = layout.MemberAt(typ, within)
	}
	if m.f.Strategy.Holds(typ) {
		return false
	}
	if walksFields := a.at.Stride != 0 && a.at.Stride <= a.size; typ.Kind != ir.ArrayKind && walksFields {
		return false
	}
	if !a.hasKnownSize() {
		return typ.Kind == ir.ArrayKind
	}
	return within+uint64(a.size) <= layout.Size(typ)
}
