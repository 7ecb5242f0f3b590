package check

import "github.com/rs4gc/rs4gc/internal/ir"

// offsets is a set of them: those from lo to hi that differ from phase by a multiple of stride.
// With a stride of 0 it has just one.
type offsets struct{ lo, hi, phase, stride int64 }

var anyOffset = offsets{-far, far, 0, 1}

func justOffset(bytes int64) offsets {
	if max(bytes, -bytes) >= far {
		return anyOffset
	}
	return offsets{bytes, bytes, bytes, 0}
}

func gcd(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return max(x, -x)
}

// plus returns the sums of one offset from each set.
func (o offsets) plus(other offsets) offsets {
	sum := offsets{o.lo + other.lo, o.hi + other.hi, o.phase + other.phase, gcd(o.stride, other.stride)}
	if sum.stride == 0 {
		return justOffset(sum.lo)
	}
	if max(-o.lo, o.hi, -other.lo, other.hi, -sum.lo, sum.hi) >= far {
		sum.lo, sum.hi = -far, far
	}
	sum.phase %= sum.stride
	return sum
}

// widened returns a set without bounds that has both.
func (o offsets) widened(other offsets) offsets {
	return offsets{-far, far, o.phase, max(gcd(gcd(o.stride, other.stride), o.phase-other.phase), 1)}
}

func (o offsets) includes(other offsets) bool {
	return o.lo <= other.lo && other.hi <= o.hi && gcd(gcd(o.stride, other.stride), o.phase-other.phase) == o.stride
}

// hasStepIn reports whether some offset of the right phase lies in a span.
func (o offsets) hasStepIn(s span) bool {
	if o.stride == 0 {
		return s.start <= o.phase && o.phase < s.end
	}
	return ((o.phase-s.start)%o.stride+o.stride)%o.stride < s.size()
}

// boundOf returns a number that an index is visibly below, or 0.
func boundOf(f *ir.Func, index ir.Value) uint64 {
	switch op := f.Op(index); op {
	case ir.OpZExt:
		return 1 << f.Type(f.Arg(index, 0)).Bits
	case ir.OpAnd, ir.OpURem:
		n, constant := f.IntValue(f.Arg(index, 1))
		if constant && op == ir.OpAnd {
			n++
		}
		return uint64(max(n, 0))
	}
	return 0
}

// offsetsOf returns what a getelementptr may add. An index into an array is taken to stay within it.
func offsetsOf(f *ir.Func, gep ir.Value) offsets {
	layout, typ, sum := f.Module.Layout, f.ElemType(gep), justOffset(0)
	for i, index := range f.Args(gep)[1:] {
		n, constant := f.IntValue(index)
		if i > 0 && typ.Kind == ir.StructKind {
			sum, typ = sum.plus(justOffset(int64(layout.FieldOffset(typ, uint64(n))))), typ.Fields[n]
			continue
		}
		var length uint64 // 0 if the index has no bounds
		if i > 0 {
			length, typ = typ.Len, typ.Elem
		}
		if length == 1 { // that is how C spells an array that runs on
			length = 0
		}
		if bound := boundOf(f, index); bound > 0 && (length == 0 || bound < length) {
			length = bound
		}
		const largest = 1 << 23 // so that a product stays near
		stride := int64(min(layout.Size(typ), uint64(far)))
		switch {
		case typ.Scalable:
			return anyOffset
		case constant && (n == 0 || stride == 1 || max(n, -n, stride) < largest):
			sum = sum.plus(justOffset(n * stride))
		case !constant && length == 1:
		case !constant && length > 1 && length < largest && stride < largest:
			sum = sum.plus(offsets{0, int64(length-1) * stride, 0, stride})
		case stride > 0:
			sum = sum.plus(offsets{-far, far, 0, stride})
		}
	}
	return sum
}
