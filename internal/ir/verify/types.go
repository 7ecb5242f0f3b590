package verify

// The types of the instructions that only compute, and of constant expressions like them.

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (v *Verifier) computation(x ir.Value, op ir.Op, args []ir.Value) error {
	f := v.f
	typ := f.Type(x)
	switch op {
	case ir.OpGEP:
		return v.gep(x, args)
	case ir.OpICmp, ir.OpFCmp:
		return v.comparison(x, op, args)
	case ir.OpSelect:
		condition := f.Type(args[0])
		if condition != ir.I1 && (condition.Scalar() != ir.I1 || !sameLanes(condition, typ)) {
			return v.needs(x, "a condition that is i1, or has an i1 for each lane", args[0])
		}
		if typ == ir.Token {
			return v.fail(x, "cannot have type '%s'", typ)
		}
		return cmp.Or(v.hasType(x, args[1], typ), v.hasType(x, args[2], typ))
	case ir.OpFreeze:
		return v.hasType(x, args[0], typ)
	case ir.OpVAArg:
		return nil
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return v.vector(x, op, args)
	case ir.OpExtractValue, ir.OpInsertValue:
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
	switch isFloat, kind := op == ir.OpFNeg || op >= ir.OpFAdd, typ.Scalar().Kind; {
	case isFloat && kind != ir.FloatKind:
		return v.needs(x, "floating-point operands", args[0])
	case !isFloat && kind != ir.IntKind:
		return v.needs(x, "integer operands", args[0])
	}
	return nil
}

// sameLanes reports whether neither type is a vector, or both are vectors of one length.
func sameLanes(a, b *ir.Type) bool {
	return a.IsVector() == b.IsVector() && (!a.IsVector() || a.Len == b.Len && a.Scalable == b.Scalable)
}

func (v *Verifier) comparison(x ir.Value, op ir.Op, args []ir.Value) error {
	typ, result := v.f.Type(args[0]), v.f.Type(x)
	switch kind := typ.Scalar().Kind; {
	case op == ir.OpFCmp && kind != ir.FloatKind:
		return v.needs(x, "floating-point operands", args[0])
	case op == ir.OpICmp && kind != ir.IntKind && kind != ir.PointerKind:
		return v.needs(x, "integers or pointers", args[0])
	case result.Scalar() != ir.I1 || !sameLanes(typ, result):
		return v.gives(x, v.module.Types.ShapedLike(typ, ir.I1))
	}
	return v.hasType(x, args[1], typ)
}

func converts(op ir.Op, from, to *ir.Type) bool {
	if op == ir.OpBitCast {
		return reinterprets(from, to)
	}
	if !sameLanes(from, to) {
		return false
	}
	from, to = from.Scalar(), to.Scalar()
	between := func(a, b ir.TypeKind) bool { return from.Kind == a && to.Kind == b }
	switch op {
	case ir.OpTrunc:
		return between(ir.IntKind, ir.IntKind) && from.Bits > to.Bits
	case ir.OpZExt, ir.OpSExt:
		return between(ir.IntKind, ir.IntKind) && from.Bits < to.Bits
	case ir.OpFPTrunc:
		return between(ir.FloatKind, ir.FloatKind) && from.Bits > to.Bits
	case ir.OpFPExt:
		return between(ir.FloatKind, ir.FloatKind) && from.Bits < to.Bits
	case ir.OpFPToUI, ir.OpFPToSI:
		return between(ir.FloatKind, ir.IntKind)
	case ir.OpUIToFP, ir.OpSIToFP:
		return between(ir.IntKind, ir.FloatKind)
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		return between(ir.PointerKind, ir.IntKind)
	case ir.OpIntToPtr:
		return between(ir.IntKind, ir.PointerKind)
	}
	return between(ir.PointerKind, ir.PointerKind) && from.Space != to.Space
}

func reinterprets(from, to *ir.Type) bool {
	lanes := func(t *ir.Type) uint64 { return max(t.Len, 1) }
	switch {
	case from.IsAggregate() || to.IsAggregate() || from.Scalable != to.Scalable:
		return false
	case from.HasPointerLanes() || to.HasPointerLanes():
		return from.Scalar() == to.Scalar() && lanes(from) == lanes(to)
	}
	return lanes(from)*uint64(from.Scalar().Bits) == lanes(to)*uint64(to.Scalar().Bits)
}

func castAdvice(op ir.Op, from, to *ir.Type) string {
	for _, other := range [...]ir.Op{
		ir.OpTrunc, ir.OpZExt, ir.OpFPTrunc, ir.OpFPExt, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpAddrSpaceCast,
	} {
		if other != op && converts(other, from, to) {
			return "; " + other.String() + " can"
		}
	}
	return ""
}

func (v *Verifier) gep(x ir.Value, args []ir.Value) error {
	f := v.f
	result, pointer, elem := f.Type(x), f.Type(args[0]), f.ElemType(x)
	if !pointer.HasPointerLanes() {
		return v.needs(x, "a pointer", args[0])
	}
	if (len(args) > 1 || f.Op(x) == ir.OpGEP) && !v.isSized(elem) {
		return v.unsized(x, elem)
	}
	shape := pointer
	for i, index := range args[1:] {
		typ := f.Type(index)
		if typ.Scalar().Kind != ir.IntKind {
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
		case elem.Kind != ir.StructKind:
			return v.fail(x, "has too many indices: '%s' has no members", elem)
		case f.Op(index) == ir.OpConstExpr:
			elem = nil // only folding it would tell which field this is
		default:
			field, ok := uniformInt(f, index)
			if !ok || typ.Scalar() != ir.I32 {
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
func uniformInt(f *ir.Func, x ir.Value) (int64, bool) {
	switch f.Op(x) {
	case ir.OpZero:
		return 0, true
	case ir.OpSplat, ir.OpAggregate:
		lanes := f.Args(x)
		if slices.ContainsFunc(lanes, func(lane ir.Value) bool { return !f.Same(lane, lanes[0]) }) {
			return 0, false
		}
		x = lanes[0]
	}
	return f.IntValue(x)
}

func (v *Verifier) vector(x ir.Value, op ir.Op, args []ir.Value) error {
	f := v.f
	vector, last := f.Type(args[0]), args[len(args)-1]
	switch {
	case !vector.IsVector():
		return v.needs(x, "a vector", args[0])
	case op == ir.OpShuffleVector:
		return cmp.Or(v.hasType(x, args[1], vector), v.shuffleMask(x, vector, last))
	case f.Type(last).Kind != ir.IntKind:
		return v.needs(x, "an integer index", last)
	case op == ir.OpExtractElement:
		return v.gives(x, vector.Elem)
	}
	return cmp.Or(v.hasType(x, args[1], vector.Elem), v.gives(x, vector))
}

func (v *Verifier) shuffleMask(x ir.Value, vector *ir.Type, mask ir.Value) error {
	f := v.f
	typ, result := f.Type(mask), f.Type(x)
	switch {
	case !typ.IsVector() || typ.Elem != ir.I32 || typ.Scalable != vector.Scalable:
		return v.needs(x, "a mask that is a vector of i32, scalable only if the operands are", mask)
	case !f.Op(mask).IsConstant():
		return v.fail(x, "has the mask %v, which is not a constant", mask)
	case result.Elem != vector.Elem || !sameLanes(result, typ):
		return v.gives(x, v.module.Types.ShapedLike(typ, vector.Elem))
	case f.Op(mask) == ir.OpConstExpr:
		return nil
	}
	for _, lane := range f.Args(mask) {
		if n, ok := f.IntValue(lane); ok && (uint64(n) >= 2*vector.Len || typ.Scalable && n != 0) {
			return v.fail(x, "picks lane %d, which two operands of type '%s' do not offer", n, vector)
		}
	}
	return nil
}

func (v *Verifier) aggregate(x ir.Value, op ir.Op, args []ir.Value) error {
	f := v.f
	whole, indices := f.Type(args[0]), args[1:]
	if op == ir.OpInsertValue {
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
	if op == ir.OpExtractValue {
		return v.gives(x, member)
	}
	return cmp.Or(v.hasType(x, args[1], member), v.gives(x, whole))
}

// isSized reports whether values of type t can be kept in memory. The reader bounds the nesting of types.
func (m *moduleFacts) isSized(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	switch t.Kind {
	case ir.IntKind, ir.FloatKind, ir.PointerKind, ir.VectorKind, ir.TargetKind:
		return true
	case ir.StructKind:
		return t == m.lastSized || m.isSizedStruct(t)
	}
	return false
}

func (m *moduleFacts) isSizedStruct(t *ir.Type) bool {
	sized, known := m.sized[t]
	if !known {
		sized = !t.Opaque && !slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return !m.isSized(field) })
		m.sized[t] = sized
	}
	if sized {
		m.lastSized = t
	}
	return sized
}

func (v *Verifier) unsized(x ir.Value, t *ir.Type) error {
	return v.fail(x, "needs a type with a size, which '%s' lacks", t)
}
