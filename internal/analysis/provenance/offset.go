package provenance

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// An Offset is a strided interval: a distance in bytes that is Start plus some multiple of Stride,
// from Low to High. With a Stride of 0 it is a constant. Start is where an index of 0 would lead.
type Offset struct{ Start, Stride, Low, High int64 }

const (
	// Far lies beyond any object, and leaves room for sums. As a size it means that the size is not known.
	Far = 1 << 60
	// A constant of LargestObject or more is no offset, but a tag in the high bits.
	LargestObject = 1 << 32
	// nearLimit bounds the offsets that are followed, so that their sums and products cannot overflow.
	nearLimit = 1 << 30
)

// Steps returns the offset that is any multiple of a stride.
func Steps(stride int64) Offset { return Offset{Stride: stride, Low: -Far, High: Far} }

// Shifted returns o plus a constant.
func (o Offset) Shifted(by int64) Offset {
	if max(by, -by, o.Start+by, -o.Start-by) >= nearLimit || by == math.MinInt64 {
		return Steps(1)
	}
	return Offset{o.Start + by, o.Stride, o.Low + by, o.High + by}
}

// Plus returns the sum of two offsets.
func (o Offset) Plus(other Offset) Offset {
	sum := o.Shifted(other.Start)
	sum.Stride = GCD(sum.Stride, other.Stride)
	if o.Stride > 0 && other.Stride == 0 && other.Start < 0 && sum.Stride == o.Stride { // as in a[i-1], which starts in a all the same
		sum.Start = o.Start + (other.Start%o.Stride+o.Stride)%o.Stride
	}
	sum.Low, sum.High = max(sum.Low+other.Low-other.Start, -Far), min(sum.High+other.High-other.Start, Far)
	return sum
}

// Join returns an offset that covers both. A chain of joins is short, since each at least halves the stride.
func (o Offset) Join(other Offset) Offset {
	if o != other {
		o.Stride, o.Low, o.High = GCD(GCD(o.Stride, other.Stride), o.Start-other.Start), -Far, Far
	}
	return o
}

// GCD returns the greatest common divisor, which is never negative.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// OffsetOf returns what a getelementptr adds. An index into an array is taken to stay within it.
func OffsetOf(f *ir.Func, gep ir.Value) (sum Offset) {
	typ := f.ElemType(gep)
	for i, index := range f.Args(gep)[1:] {
		n, isConstant := f.IntValue(index)
		length := int64(0)
		switch {
		case i == 0:
		case typ.Kind == ir.StructKind && isConstant:
			sum, typ = sum.Shifted(int64(f.Module.Layout.FieldOffset(typ, uint64(n)))), typ.Fields[n]
			continue
		case typ.Kind == ir.ArrayKind || typ.IsVector():
			length, typ = int64(min(typ.Len, nearLimit)), typ.Elem
		default:
			return Steps(1)
		}
		size, bound := SizeOf(f.Module, typ, 1), boundOf(f, index)
		switch {
		case size == Far || isConstant && (n >= nearLimit || n <= -nearLimit):
			return Steps(1)
		case isConstant:
			sum = sum.Shifted(n * size)
		case bound > 0 && (length <= 1 || bound < length):
			sum = sum.Plus(Offset{Stride: size, High: min((bound-1)*size, Far)})
		case length > 1: // front ends give a trailing array of any length as 0 or 1
			sum = sum.Plus(Offset{Stride: size, High: min((length-1)*size, Far)})
		default:
			sum = sum.Plus(Steps(size))
		}
	}
	return sum
}

// boundOf returns a small number that an index is below because it is a remainder or is masked, or else 0.
func boundOf(f *ir.Func, index ir.Value) int64 {
	op := f.Op(index)
	if op != ir.OpURem && op != ir.OpAnd {
		return 0
	}
	n, isConstant := f.IntValue(f.Arg(index, 1))
	switch {
	case !isConstant || n < 0 || n >= nearLimit:
		return 0
	case op == ir.OpAnd:
		return n + 1
	}
	return n
}

// SizeOf returns the size of so many values of a type, or Far. The type may be nil.
func SizeOf(m *ir.Module, typ *ir.Type, count int64) int64 {
	if typ == nil || typ.Scalable || typ.HoldsTargetType() || count <= 0 || m.Layout.Size(typ) >= uint64(nearLimit/count) {
		return Far
	}
	return int64(m.Layout.Size(typ)) * count
}

// StoreSizeOf returns how many bytes a load or a store of a type moves, or Far.
func StoreSizeOf(m *ir.Module, typ *ir.Type) int64 {
	if SizeOf(m, typ, 1) == Far {
		return Far
	}
	return int64(m.Layout.StoreSize(typ))
}

// LengthOf returns the most bytes that a copy or a fill with this length operand moves, or Far, and whether it moves just so many.
func LengthOf(f *ir.Func, length ir.Value) (size int64, isExact bool) {
	constant := func(v ir.Value) int64 {
		n, isConstant := f.IntValue(v)
		if !isConstant || n < 0 || n >= nearLimit {
			return Far
		}
		return n
	}
	if f.Op(length) == ir.OpSelect {
		return max(constant(f.Arg(length, 1)), constant(f.Arg(length, 2))), false
	}
	size = constant(length)
	return size, size < Far
}

// TypeIn returns the type that an attribute such as byval names. It may be nil if that holds no GC pointer.
func TypeIn(m *ir.Module, attr ir.Attr) *ir.Type {
	if attr.Value() == ir.Ptr1.String() {
		return ir.Ptr1
	}
	return m.Types.Spelled(attr.Value())
}
