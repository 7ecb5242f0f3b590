// Package statepoint wraps each safepoint in a gc.statepoint, with its gc.result and a gc.relocate for each listed pointer.
package statepoint

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/backend"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// The bits of a statepoint's flags.
const (
	transitionFlag  = 1
	deoptLiveInFlag = 2
)

// Roots says how statepoints show the collector their pointers. Sites are given by number.
type Roots interface {
	// Listed returns the pointers that go in "gc-live". Their bases must be among them.
	Listed(site int) []ir.Value
	// BaseOf returns the base of a listed pointer or of an argument, or 0 for a constant.
	BaseOf(site int, v ir.Value) ir.Value
	// AppendRegions appends the regions of a frame record, and says how many there are.
	AppendRegions(record []ir.Value, site int) (_ []ir.Value, regions int)
	// Version is that in which the regions are spelled.
	Version() gc.RecordVersion
}

// Inserted is what Insert has made. Nothing uses the relocates yet.
type Inserted struct {
	// Statepoints and Results are by site. A result that nothing needs is 0.
	Statepoints, Results []ir.Value
	Relocates            []ssarepair.Definition
	Warnings             []*diag.Diagnostic
	Counts
}

// Counts sums up the relocates of a function.
type Counts struct{ Total, Derived, LargestSet int }

type builder struct {
	Inserted
	f       *gc.Func
	roots   Roots
	site    int // the number of the one at hand
	sites   []backend.Site
	regions []ir.Value
	// nextID numbers the statepoints that have no id of their own, if it is not nil.
	nextID       func(*ir.Global) uint64
	defaultID    ir.Value
	args         []ir.Value
	call         ir.Call
	position     dense.Table[ir.Value, int32] // in the live set at hand
	module       *ir.Module
	elementTypes map[*ir.Type]*ir.Attrs
}

// A wrappedCall is the call that a statepoint makes.
type wrappedCall struct {
	target    ir.Value
	signature *ir.Type
	args      []ir.Value
	// keepsAttrs is false where the arguments are not those of the original call.
	keepsAttrs bool
}

// Insert replaces each site with a statepoint, its result and its relocates. The result lasts until the next Insert in f.
func Insert(f *gc.Func, sites []ir.Value, roots Roots, nextID func(*ir.Global) uint64) (*Inserted, error) {
	r := ir.Scratch[builder](f.Func)
	if r.module != f.Module {
		r.module, r.elementTypes = f.Module, map[*ir.Type]*ir.Attrs{}
	}
	r.f, r.roots, r.nextID, r.defaultID = f, roots, nextID, f.Int(ir.I64, gc.DefaultStatepointID)
	r.Inserted = Inserted{Statepoints: r.Statepoints[:0], Results: r.Results[:0], Relocates: r.Relocates[:0]}
	r.sites = r.sites[:0]
	useCounts, relocates := f.UseCounts(), 0
	for i, site := range sites {
		relocates += len(roots.Listed(i)) * max(len(f.Targets(site)), 1)
	}
	f.Reserve(relocates + 3*len(sites))
	for i, site := range sites {
		r.site = i
		if err := r.insertStatepoint(site, roots.Listed(i), useCounts[site] > 0); err != nil {
			return nil, err
		}
	}
	r.Warnings = append(r.Warnings, backend.Mend(f.Func, r.sites)...)
	// The old calls go last, since the relocates of their results are named after them.
	for i, site := range sites {
		if f.Intrinsic(site) == ir.Deoptimize {
			r.endAfterDeoptimize(site)
		}
		if result := r.Results[i]; result != 0 {
			f.Replace(site, result)
		} else {
			f.Discard(site)
		}
	}
	for i := range r.Relocates {
		r.Relocates[i].Variable = f.Resolve(r.Relocates[i].Variable)
	}
	f.ApplyReplacements()
	return &r.Inserted, nil
}

func (r *builder) insertStatepoint(site ir.Value, live []ir.Value, isUsed bool) error {
	f := r.f
	wrapped, err := r.wrap(site)
	if err != nil {
		return err
	}
	statepoint := r.newStatepoint(site, wrapped, live)
	f.InsertBefore(statepoint, site)
	r.Statepoints = append(r.Statepoints, statepoint)
	for i, v := range live {
		r.position.Set(v, int32(i))
	}
	after, located := f.Next(site), site
	name := "statepoint_token"
	if f.Intrinsic(site) == ir.Deoptimize {
		name = "safepoint_token"
	}
	f.SetName(statepoint, name)
	if f.Op(site) == ir.OpInvoke {
		f.SetTargets(statepoint, f.Targets(site)...)
		if pad := f.TokenPad(site); pad != 0 {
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
	r.Results = append(r.Results, result)
	r.insertRelocates(statepoint, live, site, located, after)
	r.LargestSet = max(r.LargestSet, len(live))
	return nil
}

func (r *builder) newStatepoint(site ir.Value, wrapped wrappedCall, live []ir.Value) ir.Value {
	f, attrs := r.f, &r.f.Module.Attrs
	original := f.Call(site)
	patchBytes, _ := gc.Directive(original.FnAttrs, `"statepoint-num-patch-bytes"`, 31)
	flags := 0
	if _, isTransition := f.Bundle(site, "gc-transition"); isTransition {
		flags |= transitionFlag
	}
	if lowering, _ := gc.DeoptLowering(f.Func, site); lowering == "live-in" {
		flags |= deoptLiveInFlag
	}
	r.args = append(r.args[:0], r.idOf(site), f.Index(int(patchBytes)), wrapped.target, f.Index(len(wrapped.args)), f.Index(flags))
	r.args = append(append(r.args, wrapped.args...), f.Index(0), f.Index(0))

	callee := f.Declare(ir.GCStatepoint, f.Type(wrapped.target))
	r.call = ir.Call{Signature: callee.ValueType, Bundles: r.call.Bundles[:0], Prototype: ir.Prototype{
		CallConv: original.CallConv,
		// A collection reads, writes and frees, and the other attributes would now describe the wrong call.
		FnAttrs:    attrs.Without(original.FnAttrs, ir.MemoryEffects|ir.NoSync|ir.NoFree|ir.StatepointDirective|ir.Allocator|ir.Speculatable|ir.VectorVariants),
		ParamAttrs: append(r.call.ParamAttrs[:0], nil, nil, r.elementType(wrapped.signature), nil, nil),
	}}
	if wrapped.keepsAttrs {
		for i := range wrapped.args {
			r.call.ParamAttrs = append(r.call.ParamAttrs, r.argumentAttrs(site, i))
		}
	}
	r.addBundles(site, live)
	r.args = append(r.args, f.Address(callee))
	statepoint := f.NewValue(f.Op(site), ir.Token, r.args...)
	f.SetCall(statepoint, f.StoreCall(&r.call))
	f.SetFlags(statepoint, f.Flags(site)&ir.TailKinds)
	f.CopyLocation(statepoint, site)
	return statepoint
}

func (r *builder) addBundles(site ir.Value, live []ir.Value) {
	f := r.f
	add := func(tag string, operands []ir.Value) {
		r.args, r.call.Bundles = append(r.args, operands...), append(r.call.Bundles, ir.Bundle{Tag: tag, Len: len(operands)})
	}
	deopt, hasDeopt := f.Bundle(site, "deopt")
	record, regions := r.roots.AppendRegions(append(r.regions[:0], r.args[ir.StatepointID], 0), r.site)
	r.regions, r.sites = record, append(r.sites, backend.Site{Call: site, Listed: live, HasRegions: regions > 0})
	if regions > 0 {
		record[1], r.args[ir.StatepointID] = f.Index(regions), f.Int(ir.I64, r.roots.Version().ID())
		add("deopt", append(record, deopt...))
	} else if hasDeopt {
		add("deopt", deopt)
	}
	if operands, found := f.Bundle(site, "gc-transition"); found {
		add("gc-transition", operands)
	}
	funclet, isInFunclet := f.Bundle(site, "funclet")
	if isInFunclet {
		add("funclet", funclet)
	}
	if len(live) > 0 {
		add("gc-live", live)
	}
	if isInFunclet && regions+len(live) > 0 {
		r.Warnings = append(r.Warnings, f.Warningf(diag.InFunclet, site, "%s has live GC pointers inside a funclet, and LLVM's stack map gives their places from the funclet's stack pointer, though they are in the parent's frame; leave the funclet before the call, or use --roots=linked",
			f.DescribeCall(site)))
	}
}

func (r *builder) idOf(site ir.Value) ir.Value {
	id, isOwn := gc.OwnStatepointID(r.f.Func, site)
	if !isOwn && r.nextID != nil {
		id = r.nextID(r.f.Global)
	}
	if id == gc.DefaultStatepointID {
		return r.defaultID
	}
	return r.f.Int(ir.I64, int64(id))
}

func (r *builder) elementType(signature *ir.Type) *ir.Attrs {
	attrs := r.elementTypes[signature]
	if attrs == nil {
		attrs = r.module.Attrs.Of(ir.Attr("elementtype(" + signature.String() + ")"))
		r.elementTypes[signature] = attrs
	}
	return attrs
}

func (r *builder) newResult(statepoint, site ir.Value) ir.Value {
	f := r.f
	callee := f.Declare(ir.GCResult, f.Type(site))
	result := f.NewValue(ir.OpCall, f.Type(site), statepoint, f.Address(callee))
	f.SetCall(result, f.StoreCall(&ir.Call{Signature: callee.ValueType, Prototype: ir.Prototype{ResultAttrs: f.Call(site).ResultAttrs}}))
	f.NameLike(result, site)
	return result
}

func (r *builder) insertRelocates(token ir.Value, live []ir.Value, site, located, before ir.Value) {
	f := r.f
	for i, v := range live {
		base := r.roots.BaseOf(r.site, v)
		// Were this ever broken, the index would name some other object, and no verifier could tell.
		baseIndex := int(r.position.Get(base))
		if baseIndex >= len(live) || live[baseIndex] != base || r.roots.BaseOf(r.site, base) != base {
			panic("the base of " + f.Describe(v) + " is not relocated as a base")
		}
		relocate := f.NewRelocate(token, f.Index(baseIndex), f.Index(i), v)
		f.CopyLocation(relocate, located)
		f.SetPos(relocate, f.Pos(site))
		f.InsertBefore(relocate, before)
		r.Relocates = append(dense.Reserve(r.Relocates, 1), ssarepair.Definition{Variable: v, Value: relocate})
		if base != v {
			r.Derived++
		}
	}
	r.Total += len(live)
}

// endAfterDeoptimize drops the return that follows a call of deoptimize, since the runtime does not come back.
func (r *builder) endAfterDeoptimize(site ir.Value) {
	f, b := r.f, r.f.BlockOf(site)
	f.Remove(f.Last(b))
	end := f.NewValue(ir.OpUnreachable, ir.Void)
	f.SetPos(end, f.Pos(site))
	f.Append(end, b)
}
