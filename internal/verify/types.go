package verify

// The types of the instructions that only compute, and of constant expressions like them.

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

func (v *Verifier) computation(x ssa.Value, op ssa.Op, args []ssa.Value) error {
	f := v.f
	typ := f.Type(x)
	switch op {
	case ssa.OpGEP:
		return v.gep(x, args)
	case ssa.OpICmp, ssa.OpFCmp:
		return v.comparison(x, op, args)
	case ssa.OpSelect:
		condition := f.Type(args[0])
		if condition != ssa.I1 && (condition.Scalar() != ssa.I1 || !sameLanes(condition, typ)) {
			return v.needs(x, "a condition that is i1, or has an i1 for each lane", args[0])
		}
		if typ == ssa.Token {
			return v.fail(x, "cannot have type '%s'", typ)
		}
		return cmp.Or(v.hasType(x, args[1], typ), v.hasType(x, args[2], typ))
	case ssa.OpFreeze:
		return v.hasType(x, args[0], typ)
	case ssa.OpVAArg:
		return nil
	case ssa.OpExtractElement, ssa.OpInsertElement, ssa.OpShuffleVector:
		return v.vector(x, op, args)
	case ssa.OpExtractValue, ssa.OpInsertValue:
		return v.aggregate(x, op, args)
	}
	if op.IsCast() {
		if from := f.Type(args[0]); !converts(op, from, typ) {
			return v.fail(x, "cannot convert %v from '%s' to '%s'%s", args[0], from, typ, castAdvice(op, from, typ))
		}
		return nil
	}
	for _, arg := range args {
		if f.Type(arg) != typ {
			return v.hasType(x, arg, typ)
		}
	}
	switch isFloat, kind := op == ssa.OpFNeg || op >= ssa.OpFAdd, typ.Scalar().Kind; {
	case isFloat && kind != ssa.FloatKind:
		return v.needs(x, "floating-point operands", args[0])
	case !isFloat && kind != ssa.IntKind:
		return v.needs(x, "integer operands", args[0])
	}
	return nil
}

// sameLanes reports whether neither type is a vector, or both are vectors of one length.
func sameLanes(a, b *ssa.Type) bool {
	return a.IsVector() == b.IsVector() && (!a.IsVector() || a.Len == b.Len && a.Scalable == b.Scalable)
}

func (v *Verifier) comparison(x ssa.Value, op ssa.Op, args []ssa.Value) error {
	typ, result := v.f.Type(args[0]), v.f.Type(x)
	switch kind := typ.Scalar().Kind; {
	case op == ssa.OpFCmp && kind != ssa.FloatKind:
		return v.needs(x, "floating-point operands", args[0])
	case op == ssa.OpICmp && kind != ssa.IntKind && kind != ssa.PointerKind:
		return v.needs(x, "integers or pointers", args[0])
	case result.Scalar() != ssa.I1 || !sameLanes(typ, result):
		return v.gives(x, v.module.Types.ShapedLike(typ, ssa.I1))
	}
	return v.hasType(x, args[1], typ)
}

func converts(op ssa.Op, from, to *ssa.Type) bool {
	if op == ssa.OpBitCast {
		return reinterprets(from, to)
	}
	if !sameLanes(from, to) {
		return false
	}
	from, to = from.Scalar(), to.Scalar()
	between := func(a, b ssa.TypeKind) bool { return from.Kind == a && to.Kind == b }
	switch op {
	case ssa.OpTrunc:
		return between(ssa.IntKind, ssa.IntKind) && from.Bits > to.Bits
	case ssa.OpZExt, ssa.OpSExt:
		return between(ssa.IntKind, ssa.IntKind) && from.Bits < to.Bits
	case ssa.OpFPTrunc:
		return between(ssa.FloatKind, ssa.FloatKind) && from.Bits > to.Bits
	case ssa.OpFPExt:
		return between(ssa.FloatKind, ssa.FloatKind) && from.Bits < to.Bits
	case ssa.OpFPToUI, ssa.OpFPToSI:
		return between(ssa.FloatKind, ssa.IntKind)
	case ssa.OpUIToFP, ssa.OpSIToFP:
		return between(ssa.IntKind, ssa.FloatKind)
	case ssa.OpPtrToInt, ssa.OpPtrToAddr:
		return between(ssa.PointerKind, ssa.IntKind)
	case ssa.OpIntToPtr:
		return between(ssa.IntKind, ssa.PointerKind)
	}
	return between(ssa.PointerKind, ssa.PointerKind) && from.Space != to.Space
}

func reinterprets(from, to *ssa.Type) bool {
	lanes := func(t *ssa.Type) uint64 { return max(t.Len, 1) }
	switch {
	case from.IsAggregate() || to.IsAggregate() || from.Scalable != to.Scalable:
		return false
	case from.HasPointerLanes() || to.HasPointerLanes():
		return from.Scalar() == to.Scalar() && lanes(from) == lanes(to)
	}
	return lanes(from)*uint64(from.Scalar().Bits) == lanes(to)*uint64(to.Scalar().Bits)
}

func castAdvice(op ssa.Op, from, to *ssa.Type) string {
	for _, other := range [...]ssa.Op{
		ssa.OpTrunc, ssa.OpZExt, ssa.OpFPTrunc, ssa.OpFPExt, ssa.OpPtrToInt, ssa.OpIntToPtr, ssa.OpAddrSpaceCast,
	} {
		if other != op && converts(other, from, to) {
			return "; " + other.String() + " can"
		}
	}
	return ""
}

func (v *Verifier) gep(x ssa.Value, args []ssa.Value) error {
	f := v.f
	result, pointer, elem := f.Type(x), f.Type(args[0]), f.ElemType(x)
	if !pointer.HasPointerLanes() {
		return v.needs(x, "a pointer", args[0])
	}
	if (len(args) > 1 || f.Op(x) == ssa.OpGEP) && !v.isSized(elem) {
		return v.unsized(x, elem)
	}
	shape := pointer
	for i, index := range args[1:] {
		typ := f.Type(index)
		if typ.Scalar().Kind != ssa.IntKind {
			return v.needs(x, "integer indices", index)
		}
		if typ.IsVector() {
			if shape.IsVector() && !sameLanes(shape, typ) {
				return v.needs(x, "vectors of one length", index)
			}
			shape = typ
		}
		switch {
		case i == 0 || elem == nil:
		case elem.Elem != nil:
			elem = elem.Elem
		case elem.Kind != ssa.StructKind:
			return v.fail(x, "has too many indices: '%s' has no members", elem)
		case f.Op(index) == ssa.OpConstExpr:
			elem = nil // only folding it would tell which field this is
		default:
			field, ok := uniformInt(f, index)
			if !ok || typ.Scalar() != ssa.I32 {
				return v.fail(x, "must pick a field of '%s' by a constant i32, not by '%s %v'", elem, typ, index)
			}
			if elem.Member(uint64(field)) == nil {
				return v.fail(x, "picks field %d, which '%s' does not have", field, elem)
			}
			elem = elem.Fields[field]
		}
	}
	if result.Scalar() != pointer.Scalar() || !sameLanes(result, shape) {
		return v.gives(x, v.module.Types.ShapedLike(shape, pointer.Scalar()))
	}
	return nil
}

// uniformInt returns the value of a constant integer, or of all lanes of a constant vector.
func uniformInt(f *ssa.Func, x ssa.Value) (int64, bool) {
	switch f.Op(x) {
	case ssa.OpZero:
		return 0, true
	case ssa.OpSplat, ssa.OpAggregate:
		lanes := f.Args(x)
		if slices.ContainsFunc(lanes, func(lane ssa.Value) bool { return !f.Same(lane, lanes[0]) }) {
			return 0, false
		}
		x = lanes[0]
	}
	return f.IntValue(x)
}

func (v *Verifier) vector(x ssa.Value, op ssa.Op, args []ssa.Value) error {
	f := v.f
	vector, last := f.Type(args[0]), args[len(args)-1]
	switch {
	case !vector.IsVector():
		return v.needs(x, "a vector", args[0])
	case op == ssa.OpShuffleVector:
		return cmp.Or(v.hasType(x, args[1], vector), v.shuffleMask(x, vector, last))
	case f.Type(last).Kind != ssa.IntKind:
		return v.needs(x, "an integer index", last)
	case op == ssa.OpExtractElement:
		return v.gives(x, vector.Elem)
	}
	return cmp.Or(v.hasType(x, args[1], vector.Elem), v.gives(x, vector))
}

func (v *Verifier) shuffleMask(x ssa.Value, vector *ssa.Type, mask ssa.Value) error {
	f := v.f
	typ, result := f.Type(mask), f.Type(x)
	switch {
	case !typ.IsVector() || typ.Elem != ssa.I32 || typ.Scalable != vector.Scalable:
		return v.needs(x, "a mask that is a vector of i32, scalable only if the operands are", mask)
	case !f.Op(mask).IsConstant():
		return v.fail(x, "has the mask %v, which is not a constant", mask)
	case result.Elem != vector.Elem || !sameLanes(result, typ):
		return v.gives(x, v.module.Types.ShapedLike(typ, vector.Elem))
	case f.Op(mask) == ssa.OpConstExpr:
		return nil
	}
	for _, lane := range f.Args(mask) {
		if n, ok := f.IntValue(lane); ok && (uint64(n) >= 2*vector.Len || typ.Scalable && n != 0) {
			return v.fail(x, "picks lane %d, which two operands of type '%s' do not offer", n, vector)
		}
	}
	return nil
}

func (v *Verifier) aggregate(x ssa.Value, op ssa.Op, args []ssa.Value) error {
	f := v.f
	whole, indices := f.Type(args[0]), args[1:]
	if op == ssa.OpInsertValue {
		indices = args[2:]
	}
	member := whole
	for _, index := range indices {
		n, ok := f.IntValue(index)
		inner := member.Member(uint64(uint32(n)))
		if !ok || inner == nil {
			return v.fail(x, "picks member %v, which '%s' does not have", index, member)
		}
		member = inner
	}
	if op == ssa.OpExtractValue {
		return v.gives(x, member)
	}
	return cmp.Or(v.hasType(x, args[1], member), v.gives(x, whole))
}

// isSized reports whether values of type t can be kept in memory. The reader bounds the nesting of types.
func (m *moduleFacts) isSized(t *ssa.Type) bool {
	for t.Kind == ssa.ArrayKind {
		t = t.Elem
	}
	switch t.Kind {
	case ssa.IntKind, ssa.FloatKind, ssa.PointerKind, ssa.VectorKind, ssa.TargetKind:
		return true
	case ssa.StructKind:
		return t == m.lastSized || m.isSizedStruct(t)
	}
	return false
}

func (m *moduleFacts) isSizedStruct(t *ssa.Type) bool {
	sized, known := m.sized[t]
	if !known {
		sized = !t.Opaque && !slices.ContainsFunc(t.Fields, func(field *ssa.Type) bool { return !m.isSized(field) })
		m.sized[t] = sized
	}
	if sized {
		m.lastSized = t
	}
	return sized
}

func (v *Verifier) unsized(x ssa.Value, t *ssa.Type) error {
	return v.fail(x, "needs a type with a size, which '%s' lacks", t)
}
