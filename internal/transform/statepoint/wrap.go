package statepoint

import (
	"slices"
	"strconv"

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
	case ir.AtomicMemcpy:
		return r.wrapAtomicCopy(site, "__llvm_memcpy_element_unordered_atomic_safepoint_")
	case ir.AtomicMemmove:
		return r.wrapAtomicCopy(site, "__llvm_memmove_element_unordered_atomic_safepoint_")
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

// wrapAtomicCopy passes each pointer as a base and an offset, so that the runtime can collect in mid-copy.
func (r *builder) wrapAtomicCopy(site ir.Value, prefix string) (wrappedCall, error) {
	f := r.f
	original := f.CallArgs(site)
	size, _ := f.IntValue(original[3])
	if size < 1 || size > 16 || size&(size-1) != 0 {
		return wrappedCall{}, f.Errorf(site, "the runtime has no element-atomic copy for elements of %d bytes; use 1, 2, 4, 8 or 16", size)
	}
	var args []ir.Value
	for _, pointer := range original[:2] {
		base := r.roots.BaseOf(r.site, pointer)
		if base == 0 {
			base = f.Zero(f.Type(pointer))
		}
		offsetType := f.Module.Types.Int(f.Module.Layout.PointerBits(f.Type(pointer).Space))
		args = append(args, base, f.OffsetFrom(base, pointer, offsetType, site, ""))
	}
	return r.runtimeCall(site, prefix+strconv.FormatInt(size, 10), append(args, original[2]))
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
