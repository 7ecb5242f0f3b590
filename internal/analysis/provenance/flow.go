// Package provenance says where pointers come from, without editing the function.
package provenance

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A Flow says how the pointers in a value come from those in its operands.
type Flow uint8

// The flows.
const (
	// An Origin is the start of an object, as far as this function can know: an
	// argument, a load, a call's result, a pointer made from an integer.
	Origin   Flow = iota
	Offsets       // its operand plus an offset: getelementptr, ptrmask
	Retypes       // its operand under another type
	Repeats       // its operand unchanged, by way of a call
	Chooses       // one of its operands: phi, select
	Shuffles      // lanes or members of its operands
	Blends        // lanes from memory, and the others from an operand: masked loads
)

// FlowOf classifies a value that is or holds a pointer, and returns the operands that it comes from.
// Those of a shuffling intrinsic are mixed with others, which are not pointers.
func FlowOf(f *ir.Func, v ir.Value) (Flow, []ir.Value) {
	args := f.Args(v)
	switch f.Op(v) {
	case ir.OpGEP, ir.OpFreeze:
		return Offsets, args[:1]
	case ir.OpBitCast, ir.OpAddrSpaceCast:
		if f.Type(v).IsVector() != f.Type(args[0]).IsVector() { // between a pointer and one lane
			return Shuffles, args
		}
		return Retypes, args
	case ir.OpPhi:
		return Chooses, args
	case ir.OpSelect:
		return Chooses, args[1:]
	case ir.OpExtractElement, ir.OpExtractValue:
		return Shuffles, args[:1]
	case ir.OpInsertElement, ir.OpInsertValue:
		return Shuffles, args[:2]
	case ir.OpShuffleVector:
		if splatsFirstLane(f, v) {
			return Shuffles, args[:1]
		}
		return Shuffles, args[:2]
	case ir.OpCall, ir.OpInvoke:
		return flowOfCall(f, v)
	}
	return Origin, nil
}

func flowOfCall(f *ir.Func, call ir.Value) (Flow, []ir.Value) {
	args, callee := f.CallArgs(call), f.CalledFunction(call)
	switch f.Intrinsic(call) {
	case ir.PtrMask, ir.GCPointerBase:
		return Offsets, args[:1]
	case ir.InvariantGroup:
		return Repeats, args[:1]
	case ir.OtherIntrinsic:
		return flowOfIntrinsic(f, call, callee.Name, args)
	}
	for i, arg := range args {
		isReturned := f.Call(call).Param(i).Has(ir.Returned) || callee != nil && callee.Param(i).Has(ir.Returned)
		if isReturned && f.Type(arg) == f.Type(call) {
			return Repeats, args[i : i+1]
		}
	}
	return Origin, nil
}

func flowOfIntrinsic(f *ir.Func, call ir.Value, name string, args []ir.Value) (Flow, []ir.Value) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "llvm."), "experimental.")
	isAnyOf := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	}
	last := len(args) - 1
	switch {
	case last < 0:
	case isAnyOf("vector.", "vp.select", "vp.merge", "vp.reverse", "vp.splice", "vp.splat", "ct.select", "matrix.transpose"):
		return Shuffles, args
	case isAnyOf("masked.load", "masked.gather", "masked.expandload"):
		if last > 0 && f.Type(args[last]) == f.Type(call) {
			return Blends, args[last:]
		}
	case f.Type(args[0]) != f.Type(call):
	case isAnyOf("ssa.copy", "ptr.annotation"):
		return Repeats, args[:1]
	case isAnyOf("preserve.", "structured.gep", "aarch64.irg", "aarch64.addg", "aarch64.tagp", "aarch64.ldg", "protected.field.ptr", "load.relative"):
		return Offsets, args[:1]
	}
	return Origin, nil
}

// splatsFirstLane reports whether a shuffle only repeats lane 0 of its first operand, at the same length.
func splatsFirstLane(f *ir.Func, shuffle ir.Value) bool {
	mask := f.Arg(shuffle, 2)
	if f.Type(shuffle) != f.Type(f.Arg(shuffle, 0)) {
		return false
	}
	if f.Op(mask) != ir.OpAggregate {
		return f.IsZero(mask)
	}
	for _, lane := range f.Args(mask) {
		if !f.IsZero(lane) && !f.Op(lane).IsUndefined() {
			return false
		}
	}
	return true
}

// KeepsAddress reports whether an offsetting instruction is sure to add nothing.
func KeepsAddress(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.OpGEP {
		return f.Op(v) == ir.OpFreeze
	}
	for _, index := range f.Args(v)[1:] {
		if !f.IsZero(index) {
			return false
		}
	}
	return true
}

// Sources returns the operands through which the search for the base of v goes on, and
// whether v merges them. There are none where an object starts. A shuffle's may include non-pointers.
func Sources(f *ir.Func, v ir.Value) (sources []ir.Value, isMerge bool) {
	kind, sources := FlowOf(f, v)
	if f.Op(v) == ir.OpExtractValue { // what may hide an interior pointer has been split
		return nil, false
	}
	return sources, kind >= Repeats
}
