package statepoint

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// wrap returns the call that the statepoint for site is to make. An intrinsic
// has no address, so those that may collect turn into calls of the runtime.
func (r *builder) wrap(site ir.Value) (wrappedCall, error) {
	f := r.f
	args := f.CallArgs(site)
	switch f.Intrinsic(site) {
	case ir.Deoptimize:
		call, err := r.runtimeCall(site, "__llvm_deoptimize", args)
		call.keepsAttrs = true
		return call, err
	case ir.AtomicMemcpy, ir.AtomicMemmove:
		name, args, err := f.CollectingCopy(site, func(v ir.Value) ir.Value { return r.roots.BaseOf(r.site, v) })
		if err != nil {
			return wrappedCall{}, err
		}
		return r.runtimeCall(site, name, args)
	}
	target := f.Callee(site)
	if r.isLaterField(target) {
		target = f.Emit(site, ir.OpFreeze, f.Type(target), target)
	}
	return wrappedCall{target, f.Call(site).Signature, args, true}, nil
}

// isLaterField reports whether v is a field of an aggregate other than the first.
// LLVM's statepoint lowering would call the first in its place, unless it is copied.
func (r *builder) isLaterField(v ir.Value) bool {
	f := r.f
	for f.Op(v).IsCast() || f.Op(v) == ir.OpGEP && provenance.KeepsAddress(f.Func, v) {
		v = f.Arg(v, 0)
	}
	for ; f.Op(v) == ir.OpExtractValue; v = f.Arg(v, 0) {
		if slices.ContainsFunc(f.Args(v)[1:], func(index ir.Value) bool { return !f.IsZero(index) }) {
			return true
		}
	}
	return false
}

func (r *builder) runtimeCall(site ir.Value, name string, args []ir.Value) (wrappedCall, error) {
	f := r.f
	types := make([]*ir.Type, len(args))
	for i, arg := range args {
		types[i] = f.Type(arg)
		if types[i] == ir.Metadata || types[i] == ir.Token {
			return wrappedCall{}, f.Errorf(site, "a value of type '%s' cannot be passed to the runtime's %s; leave it out", types[i], name)
		}
	}
	signature := f.Module.Types.Function(ir.Void, false, types...)
	return wrappedCall{target: f.Address(f.Module.Declare(name, signature)), signature: signature, args: args}, nil
}
