package addresses

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file tells the small integers that travel as GC pointers from the pointers to objects.

// IsTaggedNumber reports a GC pointer that is made as a small integer is, by scaling a number and setting a low bit,
// though the collector has no small integers. The flow may be nil.
func IsTaggedNumber(f *gc.Func, flow *Flow, made ir.Value) bool {
	if f.Op(made) != ir.OpIntToPtr || f.Strategy.Tag.IsSet() {
		return false
	}
	widened := func(v ir.Value) ir.Value {
		if f.Op(v) == ir.OpZExt || f.Op(v) == ir.OpSExt {
			return f.Arg(v, 0)
		}
		return v
	}
	word := widened(f.Arg(made, 0))
	if op := f.Op(word); op != ir.OpOr && op != ir.OpAdd || flow != nil && flow.isWhole(flow.disguises[word]) {
		return false
	}
	_, ones := knownBits(f.Func, word, 0)
	return ones&largestTag != 0 && f.Op(f.Arg(word, 1)).IsConstant() && slices.Contains([]ir.Op{ir.OpShl, ir.OpMul}, f.Op(widened(f.Arg(word, 0))))
}

// MayBeTaggedNumber is IsTaggedNumber through merges and aggregates.
func MayBeTaggedNumber(f *gc.Func, flow *Flow, v ir.Value) bool {
	const reach = 32 // keeps the search linear
	var room [reach]ir.Value
	for i, seen := 0, append(room[:0], v); i < len(seen); i++ {
		if IsTaggedNumber(f, flow, seen[i]) {
			return true
		}
		_, sources := provenance.FlowOf(f.Func, seen[i])
		for _, source := range sources[:min(len(sources), reach)] {
			if len(seen) < reach && f.Op(source).IsInstruction() && f.HoldsGCPointer(source) && !slices.Contains(seen, source) {
				seen = append(seen, source)
			}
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
	zeros, ones := knownBits(a.f.Func, v, 0)
	return (zeros&tag.Value|ones&^tag.Value)&tag.Mask != 0
}

// knownBits returns the bits of an integer that are sure to be clear, and those that are sure to be set.
func knownBits(f *ir.Func, v ir.Value, depth int) (zeros, ones uint64) {
	const mostDepth, mostInputs = 4, 4
	if n, isConstant := Constant(f, v); isConstant {
		return ^uint64(n), uint64(n)
	}
	op := f.Op(v)
	if depth == mostDepth || !op.IsBinary() && op != ir.OpSelect && op != ir.OpPhi && op != ir.OpZExt || len(f.Args(v)) > mostInputs {
		return 0, 0
	}
	first, end := Carriers(f, v)
	zeros, ones = knownBits(f, f.Arg(v, first), depth+1)
	if op == ir.OpZExt {
		high := ^uint64(0) << f.Type(f.Arg(v, 0)).Scalar().Bits
		return zeros | high, ones &^ high
	}
	for _, operand := range f.Args(v)[first+1 : end] {
		theirZeros, theirOnes := knownBits(f, operand, depth+1)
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

// readsLowTag reports whether v takes the low bits of a GC pointer, which shows that the collector lets pointers have tags.
func (a *Flow) readsLowTag(v ir.Value) bool {
	f := a.f
	var mask int64
	switch f.Op(v) {
	case ir.OpAnd:
		mask, _ = Constant(f.Func, f.Arg(v, 1))
	case ir.OpTrunc:
		mask = 1<<f.Type(v).Scalar().Bits - 1
	}
	return 0 < mask && mask <= largestTag && a.disguises[f.Arg(v, 0)].has(absolute)
}

// withoutSmallSums drops the interior pointers that may be sums of small integers. One is not if it
// is dereferenced, or if what it adds to has been dereferenced on every path.
func (a *Flow) withoutSmallSums(interiors []LostBase) []LostBase {
	f, accessed := a.f, map[ir.Value][]ir.Block{}
	const mostBlocks = 8 // keeps the search linear
	var stack []ir.Value
	for _, b := range f.ReversePostorder() {
		for v := range f.Instrs(b) {
			if op := f.Op(v); op != ir.OpLoad && op != ir.OpStore && op != ir.OpCmpXchg && op != ir.OpAtomicRMW {
				continue
			}
			stack = append(stack, addressOf(f.Func, v))
			if object := f.ChainRoot(addressOf(f.Func, v)); len(accessed[object]) < mostBlocks && !slices.Contains(accessed[object], b) {
				accessed[object] = append(accessed[object], b)
			}
		}
	}
	isDereferenced := a.withSources(stack)
	return slices.DeleteFunc(interiors, func(interior LostBase) bool {
		precedes := func(b ir.Block) bool { return f.Dominators().Dominates(b, f.BlockOf(interior.Pointer)) }
		return !isDereferenced.Has(interior.Pointer) && !slices.ContainsFunc(accessed[a.addendOf(interior.Pointer)], precedes)
	})
}

// addendOf returns the GC pointer to whose address an inttoptr's operand only adds, or 0.
func (a *Flow) addendOf(made ir.Value) ir.Value {
	const reach = 8
	f, v := a.f, made
	for n := 0; n < reach && (f.Op(v) == ir.OpIntToPtr || f.Op(v) == ir.OpAdd); n++ {
		i := slices.IndexFunc(f.Args(v), a.Moves)
		if i < 0 {
			break
		}
		if v = f.Arg(v, i); a.IsConversion(v) {
			return a.objectOf(v)
		}
	}
	return 0
}

// withSources returns the GC pointers in the stack, and those that they derive from.
func (a *Flow) withSources(stack []ir.Value) *dense.Set[ir.Value] {
	f := a.f
	a.marks.Reset(f.NumValues())
	for len(stack) > 0 {
		if v := dense.Pop(&stack); f.HoldsGCPointer(v) && a.marks.Add(v) {
			_, sources := provenance.FlowOf(f.Func, v)
			stack = append(stack, sources...)
			if f.Intrinsic(v) == ir.GCRelocate {
				_, derived := f.Relocated(v)
				stack = append(stack, derived)
			}
		}
	}
	return &a.marks
}
