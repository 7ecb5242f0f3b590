package verify

// The rules of gc.statepoint, gc.result and gc.relocate, whose declarations
// and constant arguments have been checked. A result or relocate may come
// before its statepoint in the layout, so it takes nothing about it for granted.

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// relocateFacts spares work on the relocates of which a rewritten function mostly consists.
type relocateFacts struct {
	// live has the values that token's statepoint lists. Its relocates come in a run.
	token ir.Value
	live  []ir.Value
	// numbers has the value, plus one, of the constants that were used as indices.
	numbers dense.Table[ir.Value, uint32]
}

func (r *relocateFacts) reset() {
	r.token, r.live = 0, nil
	r.numbers.Reset(0)
}

func (v *Verifier) hasCollector(x ir.Value) error {
	if v.f.Global.GC == "" {
		return v.fail(x, `calls %v, so the function needs a collector, such as gc "statepoint-example"`, v.f.Callee(x))
	}
	return nil
}

// wrappedType returns the type of the function that a statepoint calls, or nil if it states none.
func (v *Verifier) wrappedType(call *ir.Call) *ir.Type {
	if set := call.Param(ir.StatepointTarget); set != nil {
		return v.attrFacts(set).function
	}
	return nil
}

func (v *Verifier) statepoint(x ir.Value, call *ir.Call, args []ir.Value) error {
	const knownFlags = 3
	f, wrapped := v.f, v.wrappedType(call)
	patchBytes, _ := f.IntValue(args[ir.StatepointPatchBytes])
	flags, _ := f.IntValue(args[ir.StatepointFlags])
	switch {
	case limitsMemory(call.FnAttrs):
		return v.fail(x, "is a statepoint, which may read and write all memory; remove the attribute that says otherwise")
	case patchBytes < 0:
		return v.fail(x, "is a statepoint with a negative number of patch bytes")
	case flags&^knownFlags != 0:
		return v.fail(x, "is a statepoint with the flags %d; only 0 to %d are known", flags, knownFlags)
	case wrapped == nil:
		return v.fail(x, "is a statepoint, so its target needs elementtype with the type of the function")
	case wrapped.Variadic && wrapped.Result != ir.Void:
		return v.fail(x, "is a statepoint of '%s', but LLVM cannot wrap a variadic function that returns a value", wrapped)
	}
	if err := v.wrappedArguments(x, wrapped, args); err != nil {
		return err
	}
	return v.hasCollector(x)
}

func limitsMemory(attrs *ir.Attrs) bool {
	if !attrs.Has(ir.MemoryEffects) {
		return false
	}
	for _, attr := range attrs.List() {
		switch attr {
		case "readnone", "readonly", "argmemonly", "memory(none)", "memory(read)",
			"memory(argmem: read)", "memory(argmem: write)", "memory(argmem: readwrite)":
			return true
		}
	}
	return false
}

func (v *Verifier) wrappedArguments(x ir.Value, wrapped *ir.Type, args []ir.Value) error {
	const trailingCounts = 2 // of transition and deopt arguments, which are bundles now
	f, rest := v.f, args[ir.StatepointFirstArg:]
	count, _ := f.IntValue(args[ir.StatepointArgCount])
	if params := int64(len(wrapped.Params)); count < params || count > params && !wrapped.Variadic {
		return v.fail(x, "is a statepoint that counts %d call arguments, which does not suit '%s'", count, wrapped)
	}
	if int64(len(rest)) != count+trailingCounts || !isZeroInt(f, rest[count]) || !isZeroInt(f, rest[count+1]) {
		return v.fail(x, `is a statepoint, so its %d call arguments must be followed by just 'i32 0, i32 0'; other values go in "gc-transition", "deopt" and "gc-live" bundles`, count)
	}
	for i, param := range wrapped.Params {
		if f.Type(rest[i]) != param {
			return v.hasType(x, rest[i], param)
		}
	}
	return nil
}

func isZeroInt(f *ir.Func, x ir.Value) bool {
	n, ok := f.IntValue(x)
	return ok && n == 0
}

func (v *Verifier) result(x, token ir.Value) error {
	f := v.f
	switch {
	case f.Op(token).IsUndefined(): // its statepoint was found to be dead
	case f.Intrinsic(token) != ir.GCStatepoint:
		return v.fail(x, "is a gc.result of %v, which is not a statepoint", token)
	default:
		if wrapped := v.wrappedType(f.Call(token)); wrapped != nil && wrapped.Result != f.Type(x) {
			return v.fail(x, "is a gc.result of type '%s', but the statepoint's target returns '%s'", f.Type(x), wrapped.Result)
		}
	}
	return v.hasCollector(x)
}

func (v *Verifier) relocate(x ir.Value, args []ir.Value) error {
	f, facts := v.f, &v.relocates
	if token := args[0]; token != facts.token {
		if f.Op(token).IsUndefined() {
			return nil
		}
		statepoint := f.StatepointOf(token)
		if statepoint == 0 && f.Op(token) == ir.OpLandingPad {
			return v.fail(x, "is a gc.relocate of the landingpad %v, whose only predecessor must be the invoke of a statepoint", token)
		}
		if statepoint == 0 {
			return v.fail(x, "is a gc.relocate of %v, which is not a statepoint", token)
		}
		live, found := f.Bundle(statepoint, "gc-live")
		if !found {
			live = f.CallArgs(statepoint) // the form from before operand bundles
		}
		facts.token, facts.live = token, live
	}
	base, derived := v.liveIndex(args[1]), v.liveIndex(args[2])
	if last := max(base, derived); uint64(last) >= uint64(len(facts.live)) {
		return v.fail(x, `is a gc.relocate of entry %d, which the statepoint's "gc-live" bundle does not have`, int32(last))
	}
	pointer := facts.live[derived]
	if from, to := f.Type(pointer), f.Type(x); from != to && (from.Scalar() != to.Scalar() || from.IsVector() != to.IsVector()) {
		return v.fail(x, "is a gc.relocate of type '%s', but %v has type '%s'", to, pointer, from)
	}
	return nil
}

func (v *Verifier) liveIndex(constant ir.Value) uint32 {
	numbers := &v.relocates.numbers
	if known := numbers.Get(constant); known != 0 {
		return known - 1
	}
	n, _ := v.f.IntValue(constant)
	numbers.Set(constant, uint32(n)+1)
	return uint32(n)
}
