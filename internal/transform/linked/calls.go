package linked

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
)

// A statepoint hides its callee from the optimizer, and a plain call does not. So what either
// promises, and a collection makes untrue, must go.

const untrueOfCalls = ir.MemoryEffects | ir.NoSync | ir.NoFree | ir.Speculatable | ir.Allocator | ir.VectorVariants | ir.StatepointDirective

// Prototype returns that of a function less those promises, if it may collect. Package strip removes the rest.
func Prototype(m *ir.Module, g *ir.Global, p ir.Prototype, isBuiltin bool) ir.Prototype {
	if g.Intrinsic != ir.NotIntrinsic || p.FnAttrs.Has(ir.GCLeaf) {
		return p
	}
	p.FnAttrs, p.ParamAttrs = m.Attrs.Without(p.FnAttrs, untrueOfCalls), slices.Clone(p.ParamAttrs)
	for i, attrs := range p.ParamAttrs {
		p.ParamAttrs[i] = paramAttrs(m, attrs, g.ValueType.Params[i])
	}
	if isBuiltin { // or else the optimizer would make the promises again, from its name
		p.FnAttrs = m.Attrs.Union(p.FnAttrs, m.Attrs.Of("nobuiltin"))
	}
	return p
}

// paramAttrs drops "returned", since the object may have moved by then.
func paramAttrs(m *ir.Module, attrs *ir.Attrs, typ *ir.Type) *ir.Attrs {
	untrue := ir.Allocator | ir.WriteOrder
	if slices.ContainsFunc(typ.PointerSpaces(), func(space uint32) bool { return space != 0 }) {
		untrue |= ir.Returned
	}
	return m.Attrs.Without(attrs, untrue)
}

// A marker edits the sites.
type marker struct {
	module *ir.Module
	// marked has what becomes of each set of function attributes.
	marked map[*ir.Attrs]*ir.Attrs
	call   ir.Call
}

func (k *marker) mark(f *gc.Func, placed *frame.Frame) error {
	m := f.Module
	if k.module != m {
		k.module, k.marked = m, map[*ir.Attrs]*ir.Attrs{}
	}
	for number, site := range placed.Sites {
		if f.Intrinsic(site) != ir.NotIntrinsic {
			if err := callCopier(f, site, func(v ir.Value) ir.Value { return placed.BaseOf(number, v) }); err != nil {
				return err
			}
		}
		original, call := f.Call(site), &k.call
		if k.marked[original.FnAttrs] == nil {
			k.marked[original.FnAttrs] = m.Attrs.Union(m.Attrs.Without(original.FnAttrs, untrueOfCalls), m.Attrs.Of(gc.LinkedCallAttr))
		}
		params := call.ParamAttrs[:0]
		for i, attrs := range original.ParamAttrs {
			params = append(params, paramAttrs(m, attrs, f.Type(f.Arg(site, i))))
		}
		*call = *original
		call.FnAttrs, call.ParamAttrs = k.marked[original.FnAttrs], params
		if len(call.Bundles) > 0 {
			dropStatepointBundles(f.Func, site, call)
		}
		f.SetCall(site, f.StoreCall(call))
		if len(f.Attachments(site)) > 0 {
			f.KeepAttachments(site, func(kind string) bool {
				return kind != "tbaa" && kind != "noalias" && kind != "alias.scope" && kind != "llvm.access.group"
			})
		}
	}
	return nil
}

// retypePads gives the usual type to landing pads that were tokens only so that relocates could hang on them.
// Some back ends know no other.
func retypePads(f *ir.Func) {
	if f.Global.Personality == "" {
		return
	}
	var pads []ir.Value
	for _, b := range f.Blocks() {
		if pad := f.FirstNonPhi(b); f.IsTokenPad(pad) {
			pads = append(pads, pad)
		}
	}
	if pads == nil {
		return
	}
	// All the pads of a function must have one type.
	if counts := f.UseCounts(); !slices.ContainsFunc(pads, func(pad ir.Value) bool { return counts[pad] > 0 }) {
		for _, pad := range pads {
			f.SetType(pad, f.Module.Types.Struct(false, ir.Ptr, ir.I32))
		}
	}
}

// callCopier turns an element-atomic copy into a call of the runtime, as a statepoint does.
func callCopier(f *gc.Func, site ir.Value, baseOf func(ir.Value) ir.Value) error {
	name, args, err := f.CollectingCopy(site, baseOf)
	if err != nil {
		return err
	}
	types := make([]*ir.Type, len(args))
	for i, arg := range args {
		types[i] = f.Type(arg)
	}
	signature, operands := f.Module.Types.Function(ir.Void, false, types...), f.Args(site)
	bundled := operands[len(f.CallArgs(site)) : len(operands)-1]
	f.SetArgs(site, slices.Concat(args, bundled, []ir.Value{f.Address(f.Module.Declare(name, signature))})...)
	f.SetCall(site, f.StoreCall(&ir.Call{Signature: signature, Bundles: f.Call(site).Bundles}))
	return nil
}

// dropStatepointBundles removes those that only a statepoint's lowering reads, and that llc refuses on a plain call.
func dropStatepointBundles(f *ir.Func, site ir.Value, call *ir.Call) {
	args := slices.Clone(f.CallArgs(site))
	rest, bundles := f.Args(site)[len(args):], call.Bundles
	call.Bundles = nil
	for _, bundle := range bundles {
		if bundle.Tag != "gc-transition" && bundle.Tag != "gc-live" {
			args, call.Bundles = append(args, rest[:bundle.Len]...), append(call.Bundles, bundle)
		}
		rest = rest[bundle.Len:]
	}
	f.SetArgs(site, append(args, rest...)...)
}
