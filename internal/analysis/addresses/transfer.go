package addresses

import (
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file says what each instruction makes of the addresses in its operands. Only most
// comparisons, a length, a hash, floating-point arithmetic and a declaration are known to end one.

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
	d := a.taken(v, view|absolute)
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
	case !a.isWhole(d) || d.lacks(pageBits):
		return d.with(ambiguous)
	case d.dropped > 0:
		return d.with(rounded)
	}
	return d
}

// blurred is what is left of an address after an operation that is not understood.
func (a *Flow) blurred(d disguise) disguise {
	if d.bits != 0 {
		d.bits = a.naturalBits | uint64(a.largestTag)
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
		case index.has(difference) && index.bits == 0:
			if d.has(absolute) {
				d = d.plusDifference(index)
			}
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
		if f.IsGCPointer(v) && f.Strategy.Tag.IsSet() && (!a.isWhole(d) && !d.has(absolute|relative|xorOfTwo) || a.isSmallInteger(f.Arg(v, 0))) {
			return disguise{}
		}
		if d.bits == 0 && d.has(distance) && f.IsGCPointer(v) && !d.has(supposed) { // it is no object, or else one that an integer has led back to
			return d.without(distance | hashed).with(view | displaced | ambiguous | untraced)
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
