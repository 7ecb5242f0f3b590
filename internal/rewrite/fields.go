package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// maxFields bounds the parts that one aggregate is split into.
const maxFields = 4096

// A field is a part of a type that is not split further: a GC pointer, a vector
// of them, or a largest member that holds none.
type field struct {
	typ    *ir.Type
	path   []int // as for extractvalue
	offset int64
	isGC   bool
}

type fieldsKey struct {
	typ      *ir.Type
	strategy *gc.Strategy
}

// fieldsOf returns the fields of a type in order, or nil if there are more than maxFields.
func (r *Rewriter) fieldsOf(typ *ir.Type) []field {
	key := fieldsKey{typ, r.gc}
	fields, known := r.fields[key]
	if !known {
		if fields = r.appendFields(nil, typ, nil, 0); len(fields) > maxFields {
			fields = nil
		}
		if r.fields == nil {
			r.fields = map[fieldsKey][]field{}
		}
		r.fields[key] = fields
	}
	return fields
}

func (r *Rewriter) appendFields(fields []field, typ *ir.Type, path []int, offset int64) []field {
	if !typ.IsAggregate() || !r.gc.Holds(typ) {
		return append(fields, field{typ, slices.Clone(path), offset, r.gc.IsPointer(typ)})
	}
	for i := uint64(0); i < typ.NumMembers() && len(fields) <= maxFields; i++ {
		fields = r.appendFields(fields, typ.Member(i), append(path, int(i)), offset+int64(r.f.Module.Layout.FieldOffset(typ, i)))
	}
	return fields
}

// extract returns the member of whole at path, computed before an instruction unless it is a constant.
// An undefined GC pointer comes back as null, since the collector may be shown it.
func (r *Rewriter) extract(whole ir.Value, path []int, before ir.Value) ir.Value {
	f := r.f
	for ; len(path) > 0 && f.ConstMember(whole, uint64(path[0])) != 0; path = path[1:] {
		whole = f.ConstMember(whole, uint64(path[0]))
	}
	if len(path) == 0 {
		if f.Op(whole).IsUndefined() && r.isGCPointer(whole) {
			return f.Zero(f.Type(whole))
		}
		return whole
	}
	typ := f.Type(whole)
	for _, index := range path {
		typ = typ.Member(uint64(index))
	}
	return f.Emit(before, ir.OpExtractValue, typ, r.appendIndices([]ir.Value{whole}, path)...)
}

// insert returns whole with the member at path replaced, computed before an instruction.
func (r *Rewriter) insert(whole, member ir.Value, path []int, before ir.Value) ir.Value {
	if len(path) == 0 {
		return member
	}
	return r.f.Emit(before, ir.OpInsertValue, r.f.Type(whole), r.appendIndices([]ir.Value{whole, member}, path)...)
}

func (r *Rewriter) appendIndices(args []ir.Value, path []int) []ir.Value {
	for _, index := range path {
		args = append(args, r.f.Index(index))
	}
	return args
}
