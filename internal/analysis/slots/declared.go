package slots

import (
	"sort"

	"github.com/rs4gc/rs4gc/internal/ir"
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

// IsDeclaredData reports whether an access starts in a member that the slot's type gives no GC pointer, and stays there.
// An index is taken to keep to such members, and a length that is not known to keep within an array.
func (m *Memory) IsDeclaredData(s *Slot, a Access) bool {
	if !m.isTyped(s) || s.size == farOffset || a.at.offset < 0 || a.at.offset >= s.size || a.size == 0 {
		return false
	}
	layout, typ, within := m.f.Module.Layout, s.Type, uint64(a.at.offset)%m.f.Module.Layout.Size(s.Type)
	for typ.IsAggregate() && within < layout.Size(typ) && (typ.Kind == ir.StructKind || m.f.Strategy.Holds(typ)) {
		if typ.Kind == ir.ArrayKind {
			typ, within = typ.Elem, within%layout.Size(typ.Elem)
			continue
		}
		field := sort.Search(len(typ.Fields), func(i int) bool { return layout.FieldOffset(typ, uint64(i)) > within }) - 1
		typ, within = typ.Fields[field], within-layout.FieldOffset(typ, uint64(field))
	}
	if m.f.Strategy.Holds(typ) {
		return false
	}
	if walksFields := a.at.stride != 0 && a.at.stride <= a.size; typ.Kind != ir.ArrayKind && walksFields {
		return false
	}
	if !a.hasKnownSize() {
		return typ.Kind == ir.ArrayKind
	}
	return within+uint64(a.size) <= layout.Size(typ)
}
