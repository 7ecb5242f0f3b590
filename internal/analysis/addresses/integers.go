package addresses

import (
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file tells the small integers that travel as GC pointers from the pointers to objects.

// IsNumber reports a GC pointer that is made from what can be no object's address, though the collector has no small integers.
// The flow may be nil.
func IsNumber(f *gc.Func, traits *provenance.Traits, flow *Flow, made ir.Value) bool {
	return f.Op(made) == ir.OpIntToPtr && !f.Strategy.Tag.IsSet() && isNoAddress(f, traits, flow, made) && provenance.Immovable(f, made) == 0
}

func isNoAddress(f *gc.Func, traits *provenance.Traits, flow *Flow, made ir.Value) bool {
	word := traits.Definition(f.Arg(made, 0))
	if flow != nil && flow.isWhole(flow.disguises[word]) {
		return false
	}
	zeros, ones := knownBits(f.Func, traits, word, 0)
	if typ := f.Type(word).Scalar(); typ.Bits < 64 {
		zeros |= ^uint64(0) << typ.Bits
	}
	if op := f.Op(word); op == ir.OpZExt || op == ir.OpSExt {
		if op == ir.OpSExt && f.Module.Layout.PointerBits(f.Type(made).Scalar().Space) > f.Type(f.Arg(word, 0)).Scalar().Bits {
			return true
		}
		word = traits.Definition(f.Arg(word, 0))
	}
	switch op := f.Op(word); {
	case ^zeros < lowestHeap, op == ir.OpURem, op == ir.OpSRem:
		return true
	case ones&uint64(provenance.LargestTagOf(f)) != 0:
		return !f.Strategy.InteriorPointers || op.IsBinary() && isScaled(f.Func, traits.Definition(f.Arg(word, 0)))
	case op == ir.OpMul || op == ir.OpUDiv || op == ir.OpSDiv: // a compressed pointer is scaled by its alignment
		n, _ := provenance.Constant(f.Func, f.Arg(word, 1))
		return n&(n-1) != 0 || n == 2 && op == ir.OpMul
	case op == ir.OpShl:
		n, _ := provenance.Constant(f.Func, f.Arg(word, 1))
		return n == 1 && (flow == nil || !flow.Moves(word))
	}
	return false
}

func isScaled(f *ir.Func, v ir.Value) bool {
	if f.Op(v) == ir.OpZExt || f.Op(v) == ir.OpSExt {
		v = f.Arg(v, 0)
	}
	return f.Op(v) == ir.OpShl || f.Op(v) == ir.OpMul
}

// MayBeNumber is IsNumber through merges, aggregates and variables.
func MayBeNumber(f *gc.Func, traits *provenance.Traits, flow *Flow, pointer ir.Value) bool {
	var search provenance.Search
	for v := search.Start(pointer); v != 0; v = search.Next() {
		if IsNumber(f, traits, flow, v) {
			return true
		}
		if _, sources := provenance.FlowOf(f.Func, v); f.HoldsGCPointer(v) {
			search.Add(sources...)
			search.Add(traits.Assigned(v)...)
		}
	}
	return false
}

// isSmallInteger reports whether an integer is sure to have a tag that the collector does not take for a pointer's.
func (a *Flow) isSmallInteger(v ir.Value) bool {
	tag := a.f.Strategy.Tag
	if !tag.IsSet() {
		return false
	}
	return tag.MustBeInteger(knownBits(a.f.Func, a.traits, v, 0))
}

// knownBits returns the bits of an integer that are sure to be clear, and those that are sure to be set.
func knownBits(f *ir.Func, traits *provenance.Traits, v ir.Value, depth int) (zeros, ones uint64) {
	const mostDepth, mostInputs = 4, 4
	v = traits.Definition(v)
	if n, isConstant := provenance.Constant(f, v); isConstant {
		return ^uint64(n), uint64(n)
	}
	op := f.Op(v)
	if depth == mostDepth || !op.IsBinary() && op != ir.OpSelect && op != ir.OpPhi && op != ir.OpZExt || len(f.Args(v)) > mostInputs {
		return 0, 0
	}
	first, end := Carriers(f, v)
	zeros, ones = knownBits(f, traits, f.Arg(v, first), depth+1)
	if op == ir.OpZExt {
		high := ^uint64(0) << f.Type(f.Arg(v, 0)).Scalar().Bits
		return zeros | high, ones &^ high
	}
	for _, operand := range f.Args(v)[first+1 : end] {
		theirZeros, theirOnes := knownBits(f, traits, operand, depth+1)
		isConstant := theirZeros|theirOnes == ^uint64(0)
		// A sum is known up to the lowest bit that either operand leaves open.
		open := ^((zeros | ones) & (theirZeros | theirOnes))
		low := open&-open - 1
		switch {
		case op == ir.OpAnd:
			zeros, ones = zeros|theirZeros, ones&theirOnes
		case op == ir.OpOr:
			zeros, ones = zeros&theirZeros, ones|theirOnes
		case op == ir.OpShl && isConstant:
			zeros, ones = ^(^zeros << theirOnes), ones<<theirOnes
		case op == ir.OpMul && isConstant:
			zeros, ones = theirOnes&-theirOnes-1, 0
		case op == ir.OpAdd:
			zeros, ones = ^(ones+theirOnes)&low, (ones+theirOnes)&low
		case op == ir.OpSelect || op == ir.OpPhi:
			zeros, ones = zeros&theirZeros, ones&theirOnes
		default:
			return 0, 0
		}
	}
	return zeros, ones
}
