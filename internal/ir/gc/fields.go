package gc

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// MaxFields bounds the parts that one aggregate is split into.
const MaxFields = 4096

// A Field is a part of a type that is not split further: a GC pointer, a vector
// of them, or a largest member that holds none.
type Field struct {
	Type   *ir.Type
	Path   []int // as for extractvalue
	Offset int64
	IsGC   bool
}

// FieldsOf returns the fields of a type in order, or nil if there are more than MaxFields.
func (f *Func) FieldsOf(typ *ir.Type) []Field {
	fields, known := f.fields[typ]
	if !known {
		fields = f.appendFields(nil, typ, nil, 0)
		if len(fields) > MaxFields {
			fields = nil
		}
		f.fields[typ] = fields
	}
	return fields
}

// HasPlainData reports whether a type holds anything but GC pointers.
func (f *Func) HasPlainData(typ *ir.Type) bool {
	return slices.ContainsFunc(f.FieldsOf(typ), func(part Field) bool { return !part.IsGC })
}

func (f *Func) appendFields(fields []Field, typ *ir.Type, path []int, offset int64) []Field {
	if !typ.IsAggregate() || !f.Strategy.Holds(typ) {
		return append(fields, Field{typ, slices.Clone(path), offset, f.Strategy.IsPointer(typ)})
	}
	for i := uint64(0); i < typ.NumMembers() && len(fields) <= MaxFields; i++ {
		fields = f.appendFields(fields, typ.Member(i), append(path, int(i)), offset+int64(f.Module.Layout.FieldOffset(typ, i)))
	}
	return fields
}

// Extract returns the member of whole at path, computed before an instruction unless it is a constant.
// An undefined GC pointer comes back as null, since the collector may be shown it.
func (f *Func) Extract(whole ir.Value, path []int, before ir.Value) ir.Value {
	for ; len(path) > 0 && f.ConstMember(whole, uint64(path[0])) != 0; path = path[1:] {
		whole = f.ConstMember(whole, uint64(path[0]))
	}
	if len(path) == 0 {
		if f.Op(whole).IsUndefined() && f.IsGCPointer(whole) {
			return f.Zero(f.Type(whole))
		}
		return whole
	}
	typ := f.Type(whole)
	for _, index := range path {
		typ = typ.Member(uint64(index))
	}
	return f.Emit(before, ir.OpExtractValue, typ, f.appendIndices([]ir.Value{whole}, path)...)
}

// Insert returns whole with the member at path replaced, computed before an instruction.
func (f *Func) Insert(whole, member ir.Value, path []int, before ir.Value) ir.Value {
	if len(path) == 0 {
		return member
	}
	return f.Emit(before, ir.OpInsertValue, f.Type(whole), f.appendIndices([]ir.Value{whole, member}, path)...)
}

func (f *Func) appendIndices(args []ir.Value, path []int) []ir.Value {
	for _, index := range path {
		args = append(args, f.Index(index))
	}
	return args
}

// GrowthBudget returns how many instructions a phase may add by taking values or slots apart.
func (f *Func) GrowthBudget() int {
	const least, perValue = 1 << 18, 16
	return least + perValue*f.NumValues()
}
