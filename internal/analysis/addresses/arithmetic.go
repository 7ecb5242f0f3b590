package addresses

import (
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file follows the bits of an address through integer arithmetic.

func (a *Flow) evaluateArithmetic(v ir.Value) disguise {
	f, op := a.f, a.f.Op(v)
	left, right, other := a.operand(v, 0), a.operand(v, 1), f.Arg(v, 1)
	commutes := op == ir.OpAdd || op == ir.OpMul || op >= ir.OpAnd
	if commutes && left.bits == 0 && right.moves() {
		left, right, other = right, left, f.Arg(v, 0)
	}
	n, isConstant := provenance.Constant(f.Func, other)
	if left.bits != 0 && right.bits == 0 {
		left = a.withMarks(v, left, other)
	}
	if left.bits != 0 && right.bits == 0 && right.has(difference) && (op == ir.OpAdd || op == ir.OpSub) {
		return left.plusDifference(right)
	}
	switch {
	case op == ir.OpMul && a.undoesDivision(v):
		return left.with(absolute | displaced | rounded)
	case left.has(xored|xoredHigh) && left.bits == 0:
		return left.without(xored).with(xoredHigh)
	case left.bits == 0 && right.bits == 0:
		return left.join(right)
	case a.takesSign(v, left, n):
		return disguise{forms: ageTest, conversion: left.conversion, safepoint: left.safepoint}
	case provenance.Untags(f, v) && !a.isObject(f.Arg(v, 0), v):
		return disguise{}
	case (op == ir.OpURem || op == ir.OpSRem) && left.bits != 0 && left.lacks(cardBits) && (!isConstant || n&(n-1) != 0): // a card in a table that wraps
		return a.fitted(v, a.blurred(left))
	case f.Type(v).Scalar().Bits > 64 && op != ir.OpMul && op != ir.OpSub: // too wide to follow bit by bit
		return left.join(right)
	case isConstant:
		if op == ir.OpOr && f.Flags(v)&ir.Disjoint == 0 || op == ir.OpXor {
			left = a.withBitsChanged(left, n)
		}
		if op == ir.OpAnd && a.roundsUp(f.Arg(v, 0), ^n) || op == ir.OpLShr && a.roundsUp(f.Arg(v, 0), 1<<(n&63)-1) {
			left.forms |= rounded
		}
		return a.fitted(v, a.withConstant(op, left, n, int(f.Type(v).Scalar().Bits)))
	case left.bits != 0 && right.bits != 0:
		return a.withAddress(v, left, right)
	case left.bits != 0:
		return a.withUnknown(v, left, right, other)
	case op == ir.OpSub:
		return right.negation().with(a.boundedBy(f.Arg(v, 0)))
	case op == ir.OpShl && f.Op(f.Arg(v, 0)).IsConstant(): // the object's bit in a bitmap, which says where it lies
		return a.blurred(right).with(ageTest)
	}
	return a.blurred(right) // a divisor, or the count of a shift
}

// undoesDivision reports a product that rounds an address to a multiple.
func (a *Flow) undoesDivision(product ir.Value) bool {
	f := a.f
	for i, quotient := range f.Args(product) {
		if op := f.Op(quotient); (op == ir.OpUDiv || op == ir.OpSDiv) && f.Same(f.Arg(quotient, 1), f.Arg(product, 1-i)) && a.Moves(quotient) {
			return !f.Strategy.Tag.IsSet()
		}
	}
	return false
}

// roundsUp reports whether so much has just been added to an address that clearing the given low bits gives the next multiple.
func (a *Flow) roundsUp(sum ir.Value, low int64) bool {
	f := a.f
	if f.Op(sum) == ir.OpPtrToInt {
		sum = f.Arg(sum, 0)
	}
	var added int64
	switch f.Op(sum) {
	case ir.OpAdd:
		added, _ = provenance.Constant(f.Func, f.Arg(sum, 1))
	case ir.OpGEP:
		added, _ = f.ConstantOffset(sum)
	}
	// The card of a far field is no rounding, so a sum that is only shifted must add one less than a multiple.
	return low >= pageSize-1 && low < largestObject && added >= low && added < largestObject && (added+1)&a.largestTag == 0
}

// withBitsChanged is for an or or a xor with a constant, which may be a tag, a key, or a step of rounding.
func (a *Flow) withBitsChanged(d disguise, n int64) disguise {
	switch {
	case uint64(n)&d.bits == 0 || n == -1:
		return d
	case n > a.largestTag && n&(n+1) == 0 && a.isWhole(d):
		return d.with(rounded)
	}
	return d.with(ambiguous)
}

func (d disguise) negation() disguise {
	if d.has(negated) {
		return d.without(negated).with(absolute)
	}
	return d.without(absolute | relative).with(negated)
}

func (a *Flow) withConstant(op ir.Op, d disguise, n int64, width int) disguise {
	isPowerOfTwo, log := n > 0 && n&(n-1) == 0, bits.TrailingZeros64(uint64(n))
	switch op {
	case ir.OpAdd:
		return d.plus(n)
	case ir.OpSub:
		return d.plus(-n)
	case ir.OpAnd:
		return a.masked(d, n)
	case ir.OpOr, ir.OpXor:
		if op == ir.OpXor && n == -1 {
			return d.negation()
		}
		// Tags at either end leave the address as it is, and so does a key that is xored in and out again.
		if low := n % largestObject; a.isUnshifted(d) && n >= 0 && low > a.largestTag && (op == ir.OpOr || n < pageSize) {
			d.forms |= displaced
		}
		return d
	case ir.OpShl:
		return d.shifted(int(n & 63))
	case ir.OpLShr:
		return d.shifted(-int(n & 63))
	case ir.OpAShr:
		signs := uint64(int64(d.bits<<(64-width))>>(n&63)) >> (64 - width)
		d = d.shifted(-int(n & 63))
		d.bits |= signs
		return d
	case ir.OpUDiv, ir.OpSDiv:
		if isPowerOfTwo {
			return d.shifted(-log)
		}
		return a.blurred(d)
	case ir.OpURem, ir.OpSRem:
		if isPowerOfTwo {
			return a.masked(d, n-1)
		}
	case ir.OpMul:
		switch {
		case isPowerOfTwo:
			return d.shifted(log)
		case n == -1:
			return d.negation()
		case !a.isWhole(d) && max(n, -n) < pageSize:
			return a.blurred(d)
		}
	}
	return disguise{forms: hashed}
}

func (a *Flow) masked(d disguise, mask int64) disguise {
	kept := d.bits & uint64(mask)
	switch cleared := ^mask % largestObject; {
	case !a.isUnshifted(d):
	case mask >= 0 && mask < pageSize && kept != 0:
		d.forms, kept = misalignment, 0
	case int64(uint32(cleared)) > 2*a.largestTag+1: // it may round down to anywhere
		if bits.Len64(kept) == bits.Len64(d.bits) {
			d.forms |= displaced
		}
	case kept != d.bits && int64(d.offset) > a.largestTag: // more than a tag was added, so it rounds up to two words
		d.forms |= rounded | displaced
	case d.offset >= 0:
		d.offset &= int32(mask)
	case uint32(cleared) != 0:
		d.forms |= displaced
	}
	return d.keeping(kept)
}

// withAddress combines two operands that both hold bits of addresses.
func (a *Flow) withAddress(v ir.Value, left, right disguise) disguise {
	f, op, both := a.f, a.f.Op(v), left.join(right)
	mayBeIntegers := f.Strategy.Tag.IsSet() && (op == ir.OpSub || op == ir.OpXor) && !a.areObjects(v)
	switch {
	case (op == ir.OpOr || op == ir.OpAnd) && (a.isWhole(left) || a.isWhole(right)):
		return both
	case op == ir.OpOr || op == ir.OpAnd: // as in a rotation
		return both.without(absolute)
	case op == ir.OpXor && a.isWhole(left) && a.isWhole(right) && a.isUnshifted(both):
		d := disguise{forms: xored | hashed, conversion: both.conversion, safepoint: both.safepoint}
		if x, y := f.Arg(v, 0), f.Arg(v, 1); !mayBeIntegers && !a.areOneObject(x, y, a.lineageOf(x), a.lineageOf(y)) {
			d.forms, a.hasDistances = d.forms|xorOfTwo, true
		}
		return d
	case op == ir.OpSub && !mayBeIntegers && left.has(absolute) && right.has(absolute) && a.isUnshifted(left) && a.isUnshifted(right):
		return a.difference(f.Arg(v, 0), f.Arg(v, 1), right.join(left))
	case op == ir.OpAdd && left.has(negated) != right.has(negated) && a.isUnshifted(left) && a.isUnshifted(right) && !f.Strategy.Tag.IsSet():
		if left.has(negated) {
			return a.difference(f.Arg(v, 1), f.Arg(v, 0), both)
		}
		return a.difference(f.Arg(v, 0), f.Arg(v, 1), right.join(left))
	case op == ir.OpAdd && left.has(negated) != right.has(negated) && a.isWhole(left.with(absolute)) != a.isWhole(right.with(absolute)):
		return both.without(negated).with(displaced | rounded) // the padding up to a large multiple
	case op == ir.OpAdd && left.has(negated) != right.has(negated),
		op == ir.OpSub && left.has(negated) == right.has(negated) && (a.isWhole(right) || !a.isWhole(left)):
		return disguise{} // a difference of parts
	case op == ir.OpAdd || op == ir.OpSub:
		return a.blurred(both).with(displaced)
	}
	return disguise{forms: hashed}
}

// withUnknown combines an address, on the left, with a variable that holds none.
func (a *Flow) withUnknown(v ir.Value, d, other disguise, variable ir.Value) disguise {
	op, isWhole := a.f.Op(v), a.isWhole(d)
	if other.has(misalignment) && isWhole {
		d.forms |= rounded
	}
	if other.moves() {
		d = d.join(other.without(misalignment | ageTest | distance | supposed).with(displaced | ambiguous).holding(d.bits))
	}
	if other.has(hashed) { // a step of a hash, unless it goes on to locate a bucket
		d = d.without(absolute)
	}
	switch {
	case op == ir.OpMul || op == ir.OpURem || op == ir.OpSRem:
		return disguise{forms: hashed}
	case op == ir.OpSub && d.has(absolute) && !other.moves():
		if mayBe, _ := a.mayBeAddress(variable); mayBe {
			d = d.without(absolute)
		}
		return d.with(relative | a.boundedBy(variable))
	case op == ir.OpAdd && d.has(relative) && !isWhole:
		return d.without(relative | bounded).with(absolute)
	case op == ir.OpAdd || op == ir.OpSub || op == ir.OpOr && a.f.Flags(v)&ir.Disjoint != 0:
		if isWhole {
			d.forms |= displaced
		}
		return d
	case op == ir.OpOr || op == ir.OpXor:
		return d
	case op == ir.OpAnd && d.isInterior() && isWhole: // the mask may be that of an alignment
		return d.with(rounded | cutByVariable | a.boundedByMask(variable))
	case op == ir.OpAnd && d.has(ageTest): // a bit that is read from a bitmap says what the object is, not where
		return d.without(ageTest).with(ambiguous)
	case op == ir.OpAnd:
		return d.with(ambiguous | cutByVariable | a.boundedByMask(variable))
	case op == ir.OpLShr || op == ir.OpAShr || op == ir.OpUDiv || op == ir.OpSDiv:
		if a.f.Strategy.Tag.IsSet() && !a.isObject(a.f.Arg(v, 0), v) {
			return a.blurred(d).with(cutByVariable | a.boundedBy(variable))
		}
		return a.blurred(d).with(cutByVariable | bounded)
	}
	return a.blurred(d)
}

// rotated takes a long way to the left for a shift to the right, which is how addresses are hashed.
func (d disguise) rotated(left int) disguise {
	if left > 32 {
		return d.shifted(left - 64)
	}
	return d.keeping(^uint64(0) >> left).holding(bits.RotateLeft64(d.bits, left))
}

func (d disguise) holding(bits uint64) disguise {
	d.bits = bits
	return d
}
