package backend

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
)

// No root may lie among the incoming arguments if llc would misplace it there. In a realigned frame it finds
// them from the frame pointer, yet adds to that offset the space that a call takes for its own arguments.
// In a frame with scalable vectors, it drops the scalable part of the offset. Whether a frame
// is realigned is settled only by the register allocator, so the rules here do not ask.

// fewestRegisters is how many a 64-bit convention has for arguments.
const fewestRegisters = 4

// MisplacesByVal reports whether a stack map may fail to place the byval parameters of f.
// So it does where a convention passes only the address of the caller's copy, which is no place in this frame.
func MisplacesByVal(f *ir.Func, sites []ir.Value) bool {
	target := facts.ParseTarget(f.Module.Triple)
	if target.Arch() == facts.OtherArch || target.IsWindows() || conventionOf(f.Global.CallConv) != usesRegisters {
		return true
	}
	return mayHaveScalableFrame(f, target.Arch()) || slices.ContainsFunc(sites, func(site ir.Value) bool {
		callee := f.CalledFunction(site)
		return mayUseStack(f, &f.Call(site).Prototype, f.CallArgs(site)) || callee != nil && slices.ContainsFunc(callee.ParamAttrs, isByVal)
	})
}

// MayFoldIntoArgument reports whether llc may take the slot of an incoming argument for an alloca of this size.
// It does if a store of that argument is the first use of the alloca in the entry block.
func MayFoldIntoArgument(f *ir.Func, size uint64) bool {
	return mayUseStack(f, &f.Global.Prototype, f.Params) && slices.ContainsFunc(f.Params, func(param ir.Value) bool {
		return f.Type(param).HasPointerLanes() && f.Module.Layout.StoreSize(f.Type(param)) == size
	})
}

// mayUseStack reports whether a call with these arguments may take space on the stack.
func mayUseStack(f *ir.Func, prototype *ir.Prototype, args []ir.Value) bool {
	if len(args) > fewestRegisters || conventionOf(prototype.CallConv) != usesRegisters || slices.ContainsFunc(prototype.ParamAttrs, isByVal) {
		return true
	}
	return slices.ContainsFunc(args, func(arg ir.Value) bool {
		typ := f.Type(arg)
		return typ.IsAggregate() || typ.IsVector() || typ.Bits > 64
	})
}

func isByVal(attrs *ir.Attrs) bool {
	_, found := attrs.Find("byval")
	return found
}
