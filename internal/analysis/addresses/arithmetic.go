package addresses

import (
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file follows the bits of an address through integer arithmetic.

// Constant returns the value of an integer constant, or of a vector whose lanes are all the same one.
func Constant(f *ir.Func, v ir.Value) (int64, bool) {
	if !f.Type(v).IsVector() || !f.Op(v).IsConstant() {
		return f.IntValue(v)
	}
	first := f.ConstMember(v, 0)
	for _, lane := range f.Args(v) {
		if !f.Same(lane, first) {
			return 0, false
		}
	}
	return f.IntValue(first)
}

func (a *Flow) evaluateArithmetic(v ir.Value) disguise {
	f, op := a.f, a.f.Op(v)
	left, right, other := a.operand(v, 0), a.operand(v, 1), f.Arg(v, 1)
	commutes := op == ir.OpAdd || op == ir.OpMul || op >= ir.OpAnd
	if commutes && left.bits == 0 && right.moves() {
		left, right, other = right, left, f.Arg(v, 0)
	}
	n, isConstant := Constant(f.Func, other)
	if left.bits != 0 && right.bits == 0 {
		left = a.withMarks(op, left, other)
	}
	switch {
	case op == ir.OpMul && a.undoesDivision(v):
		return left.with(absolute | displaced | rounded)
	case left.has(xored|xoredHigh) && left.bits == 0:
		return left.without(xored).with(xoredHigh)
	case left.bits == 0 && right.bits == 0:
		return left.join(right)
	case a.untags(v, n):
		return disguise{}
	case a.takesSign(v, left, n):
		return disguise{forms: ageTest, conversion: left.conversion, safepoint: left.safepoint}
	case (op == ir.OpURem || op == ir.OpSRem) && left.bits != 0 && left.dropped >= cardBits && (!isConstant || n&(n-1) != 0): // a card in a table that wraps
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
		return a.withAddress(op, left, right)
	case left.bits != 0:
		return a.withUnknown(v, left, right)
	case op == ir.OpSub:
		return right.negation()
	case op == ir.OpShl && f.Op(f.Arg(v, 0)).IsConstant(): // the object's bit in a bitmap, which says where it lies
		return a.blurred(right).with(ageTest)
	}
	return a.blurred(right) // a divisor, or the count of a shift
}

// withMarks says whether an address is marked after an operation with a value that holds none.
// A mask is taken to clear the marks, and a second xor or a second high tag to undo the first.
func (a *Flow) withMarks(op ir.Op, d disguise, other ir.Value) disguise {
	const highTags = ^uint64(1<<addressBits - 1)
	expected := uint64(largestTag)
	switch tag := a.f.Strategy.Tag; {
	case tag.IsSet():
		expected |= tag.Mask | highTags
	case a.trustsBoxes:
		expected |= highTags
	}
	zeros, _ := knownBits(a.f.Func, other, 0)
	addsHighTag := (op == ir.OpAdd || op == ir.OpSub) && zeros|highTags == ^uint64(0)
	var marks form
	switch {
	case ^zeros&^expected != 0:
		marks = marked
	case ^zeros&largestTag != 0:
		marks = lowTag
	}
	switch {
	case op == ir.OpAnd:
		return d.without(marked | lowTag)
	case !a.isUnshifted(d):
	case op == ir.OpOr:
		d.forms |= marks
	case op == ir.OpXor || addsHighTag:
		d.forms ^= marks
	}
	return d
}

// untags reports the shift that makes a number of a small integer. An address is never shifted so little,
// nor with its sign by half a word.
func (a *Flow) untags(v ir.Value, count int64) bool {
	f, tag := a.f, a.f.Strategy.Tag
	if !tag.IsSet() || f.Op(f.Arg(v, 0)) == ir.OpShl { // the two shifts that drop a high tag
		return false
	}
	width := int64(bits.Len32(uint32(tag.Mask)))
	return count > 0 && (f.Op(v) == ir.OpLShr && count <= width || f.Op(v) == ir.OpAShr && (count <= max(width, tagBits) || count >= 32))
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
		added, _ = Constant(f.Func, f.Arg(sum, 1))
	case ir.OpGEP:
		added, _ = f.ConstantOffset(sum)
	}
	// The card of a far field is no rounding, so a sum that is only shifted must add one less than a multiple.
	return low >= pageSize-1 && low < largestObject && added >= low && added < largestObject && (added+1)&largestTag == 0
}

// withBitsChanged is for an or or a xor with a constant, which may be a tag, a key, or a step of rounding.
func (a *Flow) withBitsChanged(d disguise, n int64) disguise {
	switch {
	case uint64(n)&d.bits == 0 || n == -1:
		return d
	case n > largestTag && n&(n+1) == 0 && a.isWhole(d):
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
		if low := n % largestObject; a.isUnshifted(d) && n >= 0 && low > largestTag && (op == ir.OpOr || n < pageSize) {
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
	case uint32(cleared) > widestTagMask: // it may round down to anywhere
		if bits.Len64(kept) == bits.Len64(d.bits) {
			d.forms |= displaced
		}
	case kept != d.bits && d.offset > largestTag: // more than a tag was added, so it rounds up to 16
		d.forms |= rounded | displaced
	case d.offset >= 0:
		d.offset &= int32(mask)
	case uint32(cleared) != 0:
		d.forms |= displaced
	}
	return d.keeping(kept)
}

// withAddress combines two operands that both hold bits of addresses.
func (a *Flow) withAddress(op ir.Op, left, right disguise) disguise {
	both := left.join(right)
	switch {
	case (op == ir.OpOr || op == ir.OpAnd) && (a.isWhole(left) || a.isWhole(right)):
		return both
	case op == ir.OpOr || op == ir.OpAnd: // as in a rotation
		return both.without(absolute)
	case op == ir.OpXor && a.isWhole(left) && a.isWhole(right) && a.isUnshifted(both):
		return disguise{forms: xored | hashed, conversion: both.conversion, safepoint: both.safepoint}
	case op == ir.OpAdd && left.has(negated) != right.has(negated) && a.isWhole(left.with(absolute)) != a.isWhole(right.with(absolute)):
		return both.without(negated).with(displaced | rounded) // the padding up to a large multiple
	case op == ir.OpAdd && left.has(negated) != right.has(negated),
		op == ir.OpSub && left.has(negated) == right.has(negated) && (a.isWhole(right) || !a.isWhole(left)):
		return disguise{} // a difference
	case op == ir.OpAdd || op == ir.OpSub:
		return a.blurred(both).with(displaced)
	}
	return disguise{forms: hashed}
}

// withUnknown combines an address, on the left, with a variable that holds none.
func (a *Flow) withUnknown(v ir.Value, d, other disguise) disguise {
	op, isWhole := a.f.Op(v), a.isWhole(d)
	if other.has(misalignment) && isWhole {
		d.forms |= rounded
	}
	if other.moves() {
		d = d.join(other.without(misalignment | ageTest).with(displaced | ambiguous).holding(d.bits))
	}
	if other.has(hashed) { // a step of a hash, unless it goes on to locate a bucket
		d = d.without(absolute)
	}
	switch {
	case op == ir.OpMul || op == ir.OpURem || op == ir.OpSRem:
		return disguise{forms: hashed}
	case op == ir.OpSub && d.has(absolute) && !other.moves():
		if mayBeAddress(a.f.Func, a.f.Arg(v, 1)) {
			d = d.without(absolute)
		}
		return d.with(relative)
	case op == ir.OpAdd && d.has(relative) && !isWhole:
		return d.without(relative).with(absolute)
	case op == ir.OpAdd || op == ir.OpSub || op == ir.OpOr && a.f.Flags(v)&ir.Disjoint != 0:
		if isWhole {
			d.forms |= displaced
		}
		return d
	case op == ir.OpOr || op == ir.OpXor:
		return d
	case op == ir.OpAnd && d.isInterior() && isWhole: // the mask may be that of an alignment
		return d.with(rounded | cutByVariable)
	case op == ir.OpAnd && d.has(ageTest): // a bit that is read from a bitmap says what the object is, not where
		return d.without(ageTest).with(ambiguous)
	case op == ir.OpAnd:
		return d.with(ambiguous | cutByVariable)
	case op == ir.OpLShr || op == ir.OpAShr || op == ir.OpUDiv || op == ir.OpSDiv:
		return a.blurred(d).with(cutByVariable)
	}
	return a.blurred(d)
}

// mayBeAddress reports whether an integer may be an address that was taken out of sight, so that subtracting it gives a length.
func mayBeAddress(f *ir.Func, v ir.Value) bool {
	const reach = 32 // keeps a long chain linear
	for i, seen := 0, []ir.Value{v}; i < len(seen); i++ {
		switch op := f.Op(seen[i]); op {
		case ir.OpParam, ir.OpLoad, ir.OpPtrToInt, ir.OpCall, ir.OpInvoke:
			if f.Intrinsic(seen[i]) == ir.NotIntrinsic {
				return true
			}
		case ir.OpPhi, ir.OpSelect, ir.OpFreeze, ir.OpAdd, ir.OpExtractValue, ir.OpInsertValue:
			first, end := Carriers(f, seen[i])
			for _, source := range f.Args(seen[i])[first:min(end, reach)] {
				if len(seen) < reach && !f.Op(source).IsConstant() && !slices.Contains(seen, source) {
					seen = append(seen, source)
				}
			}
		}
	}
	return false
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
