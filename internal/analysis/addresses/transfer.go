package addresses

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file says what each instruction makes of the addresses in its operands. Only most
// comparisons, a difference, a hash, floating-point arithmetic and a declaration are known to end one.

// evaluate returns the disguise of v, given those of its operands so far.
func (a *Flow) evaluate(v ir.Value) disguise {
	f := a.f
	switch op := f.Op(v); {
	case a.IsConversion(v):
		return a.convert(v)
	case op == ir.OpStore:
		return a.stored(v)
	case op == ir.OpGEP:
		return a.evaluateGEP(v)
	case op == ir.OpICmp:
		return a.evaluateComparison(v)
	case op >= ir.OpAdd && op <= ir.OpXor:
		return a.evaluateArithmetic(v)
	case op.IsCast():
		return a.evaluateCast(v)
	case op.IsCall():
		return a.evaluateCall(v)
	case op == ir.OpExtractValue || op == ir.OpLoad:
		return a.asMember(v, a.union(v))
	case op == ir.OpInsertValue:
		return a.union(v).with(untraced)
	}
	return a.union(v)
}

// IsConversion reports whether v casts a GC pointer that may move to something that the collector does not see.
func (a *Flow) IsConversion(v ir.Value) bool {
	f := a.f
	return f.Op(v).IsCast() && f.IsGCPointer(f.Arg(v, 0)) && !f.IsGCPointer(v) && a.traits.May(f.Arg(v, 0), provenance.Movable)
}

func (a *Flow) convert(v ir.Value) disguise {
	d := disguise{forms: view | absolute, conversion: v}
	if a.traits.May(a.f.Arg(v, 0), provenance.Interior) {
		d.forms |= displaced
	}
	if !a.traits.May(a.f.Arg(v, 0), provenance.FromInteger) {
		d.forms |= born
	}
	if a.f.Op(v) == ir.OpAddrSpaceCast {
		return d
	}
	return a.fitted(v, a.asInteger(d))
}

func (a *Flow) asInteger(d disguise) disguise {
	d.bits = a.naturalBits
	return d.without(view).with(untraced)
}

func (a *Flow) asView(d disguise) disguise {
	if d.bits == 0 {
		return disguise{}
	}
	if d.has(relative | negated) {
		d.forms |= displaced
	}
	if d = a.judged(d); !a.isWhole(d) {
		d.forms &^= absolute
	}
	d.dropped = 0
	d.bits, d.forms = 0, d.forms&(absolute|history)|view
	return d
}

// judged says of an integer whether it can be computed again, now that it is to be used as it is.
func (a *Flow) judged(d disguise) disguise {
	switch {
	case !a.isWhole(d) || d.dropped >= pageBits:
		return d.with(ambiguous)
	case d.dropped > 0:
		return d.with(rounded)
	}
	return d
}

// blurred is what is left of an address after an operation that is not understood.
func (a *Flow) blurred(d disguise) disguise {
	if d.bits != 0 {
		d.bits = a.naturalBits | largestTag
	}
	return d.without(absolute | relative | negated)
}

// isWhole reports whether d alone is enough to find the object.
func (a *Flow) isWhole(d disguise) bool {
	return d.has(view) || d.has(absolute) && bits.Len64(d.bits) >= bits.Len64(a.naturalBits)
}

func (a *Flow) isUnshifted(d disguise) bool { return bits.Len64(d.bits) == bits.Len64(a.naturalBits) }

// fitted drops the bits that the type of v has no room for.
func (a *Flow) fitted(v ir.Value, d disguise) disguise {
	if typ := a.f.Type(v).Scalar(); typ.Kind == ir.IntKind && typ.Bits < 64 {
		return d.keeping(1<<typ.Bits - 1)
	}
	return d
}

// Carriers returns the range of v's operands from which it may inherit an address.
func Carriers(f *ir.Func, v ir.Value) (first, end int) {
	switch op := f.Op(v); {
	case op == ir.OpSelect:
		return 1, 3
	case op == ir.OpInsertValue || op == ir.OpInsertElement || op == ir.OpShuffleVector:
		return 0, 2
	case op == ir.OpExtractValue || op == ir.OpExtractElement || op == ir.OpFreeze || op.IsCast():
		return 0, 1
	case op == ir.OpPhi || op == ir.OpGEP || op >= ir.OpAdd && op <= ir.OpXor:
		return 0, len(f.Args(v))
	case op.IsCall():
		return 0, len(f.CallArgs(v))
	}
	return 0, 0
}

// Carriers is the function of that name, except that a select of values that do not move inherits from its condition.
func (a *Flow) Carriers(v ir.Value) (first, end int) {
	f := a.f
	switch {
	case f.Op(v) == ir.OpICmp:
		return 0, 2
	case f.Op(v) == ir.OpSelect && a.Moves(f.Arg(v, 0)) && !f.HoldsGCPointer(v) && !a.Moves(f.Arg(v, 1)) && !a.Moves(f.Arg(v, 2)):
		return 0, 1
	}
	return Carriers(f.Func, v)
}

func (a *Flow) union(v ir.Value) (d disguise) {
	if a.f.Op(v) == ir.OpExtractValue && !a.mayBeMember(v) {
		return d
	}
	first, end := a.Carriers(v)
	for i := first; i < end; i++ {
		d = d.join(a.operand(v, i))
	}
	if a.f.Op(v) == ir.OpSelect && first == 0 && d.bits != 0 { // a single bit of the address decides it
		return disguise{forms: ageTest, conversion: d.conversion, safepoint: d.safepoint}
	}
	return d
}

// mayBeMember reports whether an address may have been inserted where an extractvalue looks.
func (a *Flow) mayBeMember(extract ir.Value) bool {
	const reach = 32 // keeps a long chain linear
	f, whole := a.f, a.f.Arg(extract, 0)
	for n := 0; n < reach && f.Op(whole) == ir.OpInsertValue; n++ {
		if f.Same(f.Arg(whole, 2), f.Arg(extract, 1)) && a.Moves(f.Arg(whole, 1)) {
			return true
		}
		whole = f.Arg(whole, 0)
	}
	return a.Moves(whole)
}

// asMember retypes what v takes out of an aggregate or out of memory.
func (a *Flow) asMember(v ir.Value, d disguise) disguise {
	typ := a.f.Type(v)
	switch {
	case typ.IsAggregate() || d.bits == 0 && !d.has(view):
	case typ.HasPointerLanes():
		d = a.asView(d).join(d.viewOnly())
	case d.has(view):
		d = a.fitted(v, a.asInteger(d))
	default:
		d = a.fitted(v, d)
	}
	return d.with(untraced)
}

func (d disguise) viewOnly() disguise {
	d.bits, d.forms = 0, d.forms&(view|absolute|history)
	return d.settled()
}

func (a *Flow) evaluateGEP(v ir.Value) disguise {
	f, d := a.f, a.operand(v, 0)
	if offset, isConstant := f.ConstantOffset(v); isConstant && max(offset, -offset) < largestObject {
		return d.plus(offset)
	}
	if f.IsGCPointer(v) && !f.IsZero(f.Arg(v, 0)) { // whatever the index, it moves with its base
		return disguise{}
	}
	for i := 1; i < len(f.Args(v)); i++ {
		switch index := a.operand(v, i); {
		case index.has(misalignment) && d.has(view):
			d.forms |= rounded
		case index.has(negated) && d.has(view): // a difference, in the type of a pointer
			d = disguise{}
		case index.has(ageTest) && index.bits == 0:
			d = d.join(index)
		case f.IsZero(f.Arg(v, 0)):
			d = d.join(a.asView(index))
		default: // it indexes a table
			d = d.join(a.asView(index.with(ambiguous)))
		}
	}
	return d.with(displaced)
}

func (a *Flow) evaluateCast(v ir.Value) disguise {
	f, d := a.f, a.operand(v, 0)
	from := f.Type(f.Arg(v, 0)).Scalar()
	switch f.Op(v) {
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		if d.has(view) {
			d = a.asInteger(d)
		}
	case ir.OpIntToPtr:
		if f.IsGCPointer(v) && f.Strategy.Tag.IsSet() && (!a.isWhole(d) && !d.has(absolute|relative) || a.isSmallInteger(f.Arg(v, 0))) {
			return disguise{}
		}
		return a.asView(d)
	case ir.OpSExt:
		if from.Bits < 64 {
			d.bits = uint64(int64(d.bits<<(64-from.Bits)) >> (64 - from.Bits))
		}
	case ir.OpBitCast:
		if f.Type(v).Scalar().Bits != from.Bits { // the lanes are cut anew
			return a.blurred(d).with(d.forms & absolute)
		}
	case ir.OpUIToFP, ir.OpSIToFP:
		if !a.isWhole(d) {
			return disguise{}
		}
	case ir.OpFPToUI, ir.OpFPToSI, ir.OpFPTrunc, ir.OpFPExt:
		// Whoever reads a box as a number has found that it is one.
		if op := f.Op(f.Arg(v, 0)); op != ir.OpUIToFP && op != ir.OpSIToFP {
			return disguise{}
		}
	}
	return a.fitted(v, d)
}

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

// IsPure reports whether a call is of an intrinsic that only computes with its arguments.
func IsPure(f *ir.Func, call ir.Value) bool {
	if f.Op(call) != ir.OpCall || f.Intrinsic(call) == ir.NotIntrinsic {
		return false
	}
	stock, _ := facts.LookupIntrinsic(f.CalledFunction(call).Name)
	return f.Intrinsic(call) == ir.InvariantGroup || strings.Contains(stock.FnAttrs, "memory(none)") && !strings.Contains(stock.FnAttrs, "convergent")
}

// evaluateAsm lets an address through an optimization barrier, which has no instructions. Other code may leave a part of it.
func (a *Flow) evaluateAsm(v ir.Value) disguise {
	d := a.union(v)
	if a.f.IsEmptyAsm(a.f.Callee(v)) {
		return a.asMember(v, d)
	}
	return a.asMember(v, a.blurred(d.without(view))) // a view may only have been read through
}

// formOfMask says what llvm.ptrmask makes of a view, as an and does of an integer.
func (a *Flow) formOfMask(call ir.Value) form {
	if a.f.Intrinsic(call) != ir.PtrMask {
		return ambiguous
	}
	switch mask, isConstant := Constant(a.f.Func, a.f.Arg(call, 1)); {
	case isConstant && uint32(^mask) <= largestTag:
		return 0
	case isConstant && uint32(^mask) >= pageSize-1 && !a.roundsUp(a.f.Arg(call, 0), ^mask):
		return ambiguous
	}
	return rounded
}

// returnsIntoArgument are the functions of the C library whose result points into their first argument.
var returnsIntoArgument = []string{
	"memchr", "memrchr", "rawmemchr", "memmem", "strchr", "strrchr", "strchrnul", "strstr", "strcasestr", "strpbrk", "strtok", "strtok_r",
	"memcpy", "mempcpy", "memccpy", "memmove", "memset", "strcpy", "stpcpy", "strncpy", "stpncpy", "strcat", "strncat", "fgets",
}

func (a *Flow) evaluateCall(v ir.Value) disguise {
	f := a.f
	kind, sources := provenance.FlowOf(f.Func, v)
	if kind != provenance.Origin {
		var d disguise
		for i, arg := range f.CallArgs(v) {
			if arg == sources[0] || kind == provenance.Shuffles {
				d = d.join(a.operand(v, i))
			}
		}
		if kind == provenance.Offsets {
			d.forms |= displaced | a.formOfMask(v)
		}
		return d
	}
	if call := gc.CallSiteOf(f.Func, v); f.Type(v).Kind == ir.PointerKind && len(call.Args) > 0 && call.IsDeclared(returnsIntoArgument...) {
		return a.operand(v, call.First).with(displaced | untraced)
	}
	if callee := f.Callee(v); f.Op(callee) == ir.OpAsm && f.Type(v) != ir.Void {
		return a.evaluateAsm(v)
	}
	if f.Intrinsic(v) != ir.OtherIntrinsic || gc.DeclaresNumber(f.Func, v) || f.Type(v) == ir.Void || f.Type(v).Scalar().Kind == ir.FloatKind {
		return disguise{}
	}
	d := a.union(v)
	name, _, _ := strings.Cut(strings.TrimPrefix(f.CalledFunction(v).Name, "llvm."), ".")
	switch name {
	case "umin", "umax", "smin", "smax", "expect", "ptrauth":
		return d
	case "uadd", "sadd", "usub", "ssub": // saturating, or with overflow
		if a.operand(v, 0).bits != 0 && a.operand(v, 1).bits != 0 && name[1:] == "sub" {
			return disguise{}
		}
		return d.with(displaced)
	case "fshl", "fshr":
		n, isConstant := Constant(f.Func, f.Arg(v, 2))
		if name == "fshr" {
			n = -n
		}
		if isConstant && f.Type(v).Scalar().Bits == 64 && f.Arg(v, 0) == f.Arg(v, 1) {
			return d.rotated(int(n & 63))
		}
	}
	if f.Type(v).HasPointerLanes() {
		return d
	}
	return a.fitted(v, a.blurred(d.without(view)))
}
