package check

// This file bounds the bytes that a copy or a fill moves.

import "github.com/rs4gc/rs4gc/internal/ir"

// lengthAt takes a length that is no constant to end with any array of plain data in which one of the addresses starts.
func (a *accesses) lengthAt(length ir.Value, addresses []ir.Value) (_ lane, isKnown bool) {
	if bytes, constant := a.f.IntValue(length); constant && bytes >= 0 {
		return lane{span: span{0, clamped(bytes)}}, true
	}
	most := far
	for _, address := range addresses {
		places := a.slots.placesOf(address)
		if len(places) == 1 && places[0].lo == places[0].hi && places[0].lo >= 0 && a.slots.sure[address] {
			most = min(most, a.roomInData(a.slots.all[places[0].slot].elem, uint64(places[0].lo)))
		}
	}
	return lane{span: span{0, most}}, false
}

// roomInData returns what is left of the array of plain data at an offset in a type with GC pointers, or else far.
func (a *accesses) roomInData(t *ir.Type, offset uint64) int64 {
	layout, holds := a.shapes.layout, a.shapes.strategy.Holds
	if t == nil || t.Scalable || !holds(t) {
		return far
	}
	for t.IsAggregate() && offset < layout.Size(t) {
		if t.Kind == ir.ArrayKind && !holds(t) {
			return int64(min(layout.Size(t)-offset, uint64(far)))
		}
		if t.Kind == ir.ArrayKind {
			t, offset = t.Elem, offset%layout.Size(t.Elem)
			continue
		}
		field := t.NumMembers() - 1
		for layout.FieldOffset(t, field) > offset {
			field--
		}
		t, offset = t.Member(field), offset-layout.FieldOffset(t, field)
	}
	return far
}
