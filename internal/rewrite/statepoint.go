package rewrite

import (
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// DefaultStatepointID is the id of a statepoint that asks for none.
const DefaultStatepointID = 0xABCDEF00

// The bits of a statepoint's flags.
const (
	transitionFlag  = 1
	deoptLiveInFlag = 2
)

type statepointBuilder struct {
	args     []ir.Value
	call     ir.Call
	position dense.Table[ir.Value, int32] // in the live set at hand
	// made has the new statepoints, results and relocates.
	made       []ir.Value
	results    []redefinition
	relocates  []redefinition
	intrinsics intrinsicCache
}

// A wrappedCall is the call that a statepoint makes.
type wrappedCall struct {
	target    ir.Value
	signature *ir.Type
	args      []ir.Value
	// keepsAttrs is false where the arguments are not those of the original call.
	keepsAttrs bool
}

// insertStatepoints replaces each site with a statepoint, its result and its relocates.
// Nothing uses the relocates yet.
func (r *Rewriter) insertStatepoints(sites []ir.Value, live liveness.Sets) error {
	f, s := r.f, &r.statepoints
	s.made, s.results, s.relocates = s.made[:0], s.results[:0], s.relocates[:0]
	useCounts, relocates := r.countUses(), 0
	for i, set := range live {
		relocates += len(set) * max(len(f.Targets(sites[i])), 1)
	}
	f.Reserve(relocates + 3*len(sites))
	for i, site := range sites {
		if err := r.insertStatepoint(site, live[i], useCounts[site] > 0); err != nil {
			return err
		}
	}
	// The old calls go last, since the relocates of their results are named after them.
	for i, site := range sites {
		if f.Intrinsic(site) == ir.Deoptimize {
			r.endAfterDeoptimize(site)
		}
		if result := s.results[i].value; result != 0 {
			r.replaceAndRemove(site, result)
		} else {
			r.discard(site)
		}
	}
	r.result.Stats.Functions++
	r.result.Stats.Statepoints += len(sites)
	return nil
}

func (r *Rewriter) insertStatepoint(site ir.Value, live []ir.Value, isUsed bool) error {
	f, s := r.f, &r.statepoints
	wrapped, err := r.wrap(site)
	if err != nil {
		return err
	}
	statepoint := r.newStatepoint(site, wrapped, live)
	f.InsertBefore(statepoint, site)
	s.made = append(s.made, statepoint)
	for i, v := range live {
		s.position.Set(v, int32(i))
	}
	after, located := f.Next(site), site
	name := "statepoint_token"
	if f.Intrinsic(site) == ir.Deoptimize {
		name = "safepoint_token"
	}
	if f.SetName(statepoint, name); f.Op(site) == ir.OpInvoke {
		f.SetTargets(statepoint, f.Targets(site)...)
		if pad := r.tokenPad(site); pad != 0 {
			r.insertRelocates(pad, live, site, located, f.Next(pad))
		}
		after = f.InsertionPoint(f.Targets(site)[0])
		f.SetName(statepoint, name) // LLVM names it twice, which spends a number
	} else {
		// As in LLVM, what follows a call has the debug location of the next instruction.
		for located = after; f.Op(located) == ir.OpDebugRecord; {
			located = f.Next(located)
		}
	}
	var result ir.Value
	if isUsed && f.Intrinsic(site) != ir.Deoptimize {
		result = r.newResult(statepoint, site)
		f.CopyLocation(result, located)
		f.SetPos(result, f.Pos(site))
		f.InsertBefore(result, after)
	}
	s.results = append(s.results, redefinition{site, result})
	r.insertRelocates(statepoint, live, site, located, after)
	r.result.Stats.LargestLiveSet = max(r.result.Stats.LargestLiveSet, len(live))
	return nil
}

func (r *Rewriter) newStatepoint(site ir.Value, wrapped wrappedCall, live []ir.Value) ir.Value {
	f, s, attrs := r.f, &r.statepoints, &r.f.Module.Attrs
	original := f.Call(site)
	id, hasID := OwnStatepointID(f, site)
	if !hasID && r.options.StatepointID != nil {
		id = r.options.StatepointID(f.Global)
	}
	patchBytes, _ := directive(original.FnAttrs, `"statepoint-num-patch-bytes"`, 31)
	flags := 0
	if _, isTransition := f.Bundle(site, "gc-transition"); isTransition {
		flags |= transitionFlag
	}
	if lowering, _ := deoptLowering(f, site); lowering == "live-in" {
		flags |= deoptLiveInFlag
	}
	s.args = append(s.args[:0], s.intrinsics.id(f, id), f.Index(int(patchBytes)), wrapped.target, f.Index(len(wrapped.args)), f.Index(flags))
	s.args = append(append(s.args, wrapped.args...), f.Index(0), f.Index(0))

	callee := s.intrinsics.statepoint(f, f.Type(wrapped.target))
	s.call = ir.Call{Signature: callee.ValueType, Bundles: s.call.Bundles[:0], Prototype: ir.Prototype{
		CallConv: original.CallConv,
		// A collection reads, writes and frees, and the other attributes would now describe the wrong call.
		FnAttrs:    attrs.Without(original.FnAttrs, ir.MemoryEffects|ir.NoSync|ir.NoFree|ir.StatepointDirective|ir.Allocator|ir.Speculatable),
		ParamAttrs: append(s.call.ParamAttrs[:0], nil, nil, s.intrinsics.elementType(f.Module, wrapped.signature), nil, nil),
	}}
	if wrapped.keepsAttrs {
		for i := range wrapped.args {
			s.call.ParamAttrs = append(s.call.ParamAttrs, r.argumentAttrs(site, i))
		}
	}
	for _, tag := range [...]string{"deopt", "gc-transition", "funclet"} {
		if operands, found := f.Bundle(site, tag); found {
			s.args, s.call.Bundles = append(s.args, operands...), append(s.call.Bundles, ir.Bundle{Tag: tag, Len: len(operands)})
		}
	}
	if len(live) > 0 {
		s.args, s.call.Bundles = append(s.args, live...), append(s.call.Bundles, ir.Bundle{Tag: "gc-live", Len: len(live)})
	}
	s.args = append(s.args, f.Address(callee))
	statepoint := f.NewValue(f.Op(site), ir.Token, s.args...)
	f.SetCall(statepoint, f.StoreCall(&s.call))
	f.SetFlags(statepoint, f.Flags(site)&ir.TailKinds)
	f.CopyLocation(statepoint, site)
	return statepoint
}

// argumentAttrs returns the attributes for argument i of site once it is wrapped.
func (r *Rewriter) argumentAttrs(site ir.Value, i int) *ir.Attrs {
	f, sets := r.f, &r.f.Module.Attrs
	attrs := f.Call(site).Param(i)
	// A back end takes these from the declaration too, which it cannot see through a statepoint.
	callee := f.CalledFunction(site)
	if callee != nil && callee.ValueType == f.Call(site).Signature && callee.Param(i).Has(ir.ArgumentABI) && attrs != callee.Param(i) {
		declared := sets.Only(callee.Param(i), ir.ArgumentABI)
		if align, isAligned := callee.Param(i).Find("align"); isAligned {
			if _, isCopied := declared.Find("byval"); isCopied {
				declared = sets.Union(declared, sets.Of(align))
			}
		}
		if !contradicts(attrs, declared) {
			attrs = sets.Union(declared, attrs)
		}
	}
	return sets.Without(attrs, ir.Returned|ir.Allocator|ir.ImmArg)
}

// contradicts reports whether a call and a declaration ask for different extensions, or different ways of passing.
func contradicts(call, declared *ir.Attrs) bool {
	for _, rivals := range [...][]string{{"signext", "zeroext", "noext"}, {"byval", "byref", "sret", "nest", "inreg"}} {
		choice := func(attrs *ir.Attrs) int {
			return slices.IndexFunc(rivals, func(key string) bool {
				_, found := attrs.Find(key)
				return found
			})
		}
		if ours, theirs := choice(call), choice(declared); ours >= 0 && theirs >= 0 && ours != theirs {
			return true
		}
	}
	return false
}

// OwnStatepointID returns the id that a call asks for, or else the default and false.
func OwnStatepointID(f *ir.Func, call ir.Value) (uint64, bool) {
	if id, isValid := directive(f.Call(call).FnAttrs, `"statepoint-id"`, 64); isValid {
		return id, true
	}
	return DefaultStatepointID, false
}

func directive(attrs *ir.Attrs, key string, bits int) (n uint64, isValid bool) {
	if !attrs.Has(ir.StatepointDirective) {
		return 0, false
	}
	attr, found := attrs.Find(key)
	if !found {
		return 0, false
	}
	n, err := strconv.ParseUint(attr.Value(), 10, bits)
	if err != nil {
		return 0, false
	}
	return n, true
}

// deoptLowering returns the value of "deopt-lowering" on a call, or else on its callee.
func deoptLowering(f *ir.Func, call ir.Value) (value string, found bool) {
	if !f.CallHas(call, ir.DeoptLowering) {
		return "", false
	}
	attr, found := f.Call(call).FnAttrs.Find(`"deopt-lowering"`)
	if !found {
		attr, _ = f.CalledFunction(call).FnAttrs.Find(`"deopt-lowering"`)
	}
	return attr.Value(), true
}

func (r *Rewriter) newResult(statepoint, site ir.Value) ir.Value {
	f := r.f
	callee := r.statepoints.intrinsics.result(f, f.Type(site))
	result := f.NewValue(ir.OpCall, f.Type(site), statepoint, f.Address(callee))
	f.SetCall(result, f.StoreCall(&ir.Call{Signature: callee.ValueType, Prototype: ir.Prototype{ResultAttrs: f.Call(site).ResultAttrs}}))
	f.NameLike(result, site)
	return result
}

func (r *Rewriter) insertRelocates(token ir.Value, live []ir.Value, site, located, before ir.Value) {
	f, s := r.f, &r.statepoints
	for i, v := range live {
		base := r.bases.Of(v)
		// Were this ever broken, the index would name some other object, and no verifier could tell.
		baseIndex := int(s.position.Get(base))
		if baseIndex >= len(live) || live[baseIndex] != base || r.bases.Of(base) != base {
			panic("the base of " + f.Describe(v) + " is not relocated as a base")
		}
		relocate := r.newRelocate(token, f.Index(baseIndex), f.Index(i), v)
		f.CopyLocation(relocate, located)
		f.SetPos(relocate, f.Pos(site))
		f.InsertBefore(relocate, before)
		s.relocates = append(dense.Reserve(s.relocates, 1), redefinition{v, relocate})
		if base != v {
			r.result.Stats.DerivedRelocates++
		}
	}
	r.result.Stats.Relocates += len(live)
}

func (r *Rewriter) newRelocate(token, baseIndex, derivedIndex, derived ir.Value) ir.Value {
	f, typ := r.f, r.f.Type(derived)
	callee := r.statepoints.intrinsics.relocate(f, typ)
	relocate := f.NewValue(ir.OpCall, typ, token, baseIndex, derivedIndex, callee.address)
	f.SetCall(relocate, callee.call)
	f.NameAfter(relocate, derived, ".relocated", "")
	return relocate
}

// endAfterDeoptimize drops the return that follows a call of deoptimize, since the runtime does not come back.
func (r *Rewriter) endAfterDeoptimize(site ir.Value) {
	f, b := r.f, r.f.BlockOf(site)
	f.Remove(f.Last(b))
	end := f.NewValue(ir.OpUnreachable, ir.Void)
	f.SetPos(end, f.Pos(site))
	f.Append(end, b)
}
