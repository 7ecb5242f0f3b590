// Package wrappable finds the calls that a statepoint cannot wrap, and those whose statepoint LLVM's back ends compile wrongly.
// The first kind leaves no output to write. The second has a name, so that a user who knows better can waive it.
package wrappable

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// An inspector collects the messages about one function.
type inspector struct {
	f        *gc.Func
	target   facts.Target
	messages []*diag.Diagnostic
}

func (r *inspector) warnAt(name diag.Name, v ir.Value, format string, args ...any) {
	r.messages = append(r.messages, r.f.Warningf(name, v, format, args...))
}

const leafAdvice = `mark it "gc-leaf-function" if it cannot collect`

// OfCalls returns the messages about the safepoints of f.
func OfCalls(f *gc.Func, found *safepoints.Survey, target facts.Target) []*diag.Diagnostic {
	if len(found.Sites) == 0 {
		return nil
	}
	if root := found.GCRoot; root != 0 {
		return []*diag.Diagnostic{f.Errorf(root, "llvm.gcroot marks %s, but a statepoint's stack map does not list such slots; remove the call and let the slot be promoted",
			f.Describe(f.Arg(root, 0)))}
	}
	r := &inspector{f: f, target: target}
	if !r.targetHasStatepoints() {
		r.warnAt(diag.UnsupportedTarget, found.Sites[0], "LLVM's %s back end cannot compile statepoints; use --roots=linked", r.architecture())
	}
	for _, site := range found.Sites {
		if refusal := cmp.Or(r.checkBundles(site), r.checkAttrs(site), r.checkSignature(site)); refusal != nil {
			r.messages = append(r.messages, refusal)
		}
	}
	return r.messages
}

func (r *inspector) architecture() string {
	arch, _, _ := strings.Cut(r.f.Module.Triple, "-")
	return arch
}

func (r *inspector) targetHasStatepoints() bool {
	switch r.target.Arch() {
	case facts.NoArch, facts.X86_64, facts.AArch64:
		return true
	}
	return strings.HasPrefix(r.architecture(), "riscv64") || r.architecture() == "loongarch64"
}

func (r *inspector) checkBundles(site ir.Value) *diag.Diagnostic {
	f := r.f
	for _, bundle := range f.Call(site).Bundles {
		operands, _ := f.Bundle(site, bundle.Tag)
		switch bundle.Tag {
		case "funclet":
			continue
		case "deopt", "gc-live":
		case "gc-transition":
			if arch := r.target.Arch(); arch != facts.NoArch && arch != facts.X86_64 && r.targetHasStatepoints() {
				r.warnAt(diag.UnsupportedTarget, site, "%s has a gc-transition bundle, which LLVM's %s back end cannot compile; make the transition in a wrapper function",
					f.DescribeCall(site), r.architecture())
			}
		default:
			return f.Errorf(site, "%s has a %q bundle, which a statepoint cannot honour; make the call from a wrapper that has no gc attribute, use --roots=linked, or %s",
				f.DescribeCall(site), bundle.Tag, leafAdvice)
		}
		for _, v := range operands {
			if f.Type(v).IsAggregate() && (bundle.Tag == "deopt" && r.hasSeveralParts(f.Type(v)) || f.IsGCAggregate(v)) {
				return f.Errorf(site, "the %s operand %s is an aggregate, which a stack map location cannot describe; pass its fields one by one",
					bundle.Tag, f.Describe(v))
			}
		}
	}
	return nil
}

func (r *inspector) checkAttrs(site ir.Value) *diag.Diagnostic {
	f, call, callee := r.f, r.f.Call(site), r.f.CalledFunction(site)
	if value, found := gc.DeoptLowering(f.Func, site); found && value != "live-in" && value != "live-through" {
		return f.Errorf(site, `%s has "deopt-lowering"=%q; the values are "live-in" and "live-through"`, f.DescribeCall(site), value)
	}
	if call.FnAttrs.Has(ir.StatepointDirective) {
		r.checkDirective(site, `"statepoint-id"`, 64)
		r.checkDirective(site, `"statepoint-num-patch-bytes"`, 31)
	}
	for i, arg := range f.CallArgs(site) {
		has := func(trait ir.Traits) bool {
			return call.Param(i).Has(trait) || callee != nil && callee.Param(i).Has(trait)
		}
		if has(ir.SwiftError) {
			return f.Errorf(site, "%s passes %s as swifterror, which statepoint lowering does not support; return the error as a value, use --roots=linked, or %s",
				f.DescribeCall(site), f.Describe(arg), leafAdvice)
		}
		if has(ir.InMemoryArgument) {
			return f.Errorf(site, "%s passes %s as inalloca or preallocated, which statepoint lowering does not support; pass it byval, use --roots=linked, or %s",
				f.DescribeCall(site), f.Describe(arg), leafAdvice)
		}
	}
	return nil
}

func (r *inspector) checkDirective(site ir.Value, key string, bits int) {
	attrs := r.f.Call(site).FnAttrs
	if attr, found := attrs.Find(key); found {
		if _, isValid := gc.Directive(attrs, key, bits); !isValid {
			r.warnAt(diag.BadDirective, site, "%s has %s, which is ignored; give a decimal number that fits in %d bits", r.f.DescribeCall(site), attr, bits)
		}
	}
}

func (r *inspector) checkSignature(site ir.Value) *diag.Diagnostic {
	f, signature := r.f, r.f.Call(site).Signature
	if f.Intrinsic(site) == ir.Deoptimize {
		return nil
	}
	if signature.Variadic && signature.Result != ir.Void {
		return f.Errorf(site, "%s is a vararg call that returns a value, which a statepoint cannot wrap; call it through a wrapper with fixed parameters, use --roots=linked, or %s",
			f.DescribeCall(site), leafAdvice)
	}
	if signature.Variadic && passesResultBuffer(f, site) {
		return f.Errorf(site, "%s is a vararg call with an sret argument, which a statepoint cannot wrap; call it through a wrapper with fixed parameters, use --roots=linked, or %s",
			f.DescribeCall(site), leafAdvice)
	}
	extra := f.CallArgs(site)[len(signature.Params):]
	if i := slices.IndexFunc(extra, r.isMisplacedVararg); i >= 0 {
		r.warnAt(diag.MiscompiledCall, site, "%s is a vararg call, and LLVM compiles a statepoint as if its parameters were fixed, so the callee will not find %s; call it through a wrapper with fixed parameters, use --roots=linked, or %s",
			f.DescribeCall(site), f.Describe(extra[i]), leafAdvice)
	}
	if !r.fitsReturnRegisters(signature.Result, f.Call(site).CallConv) && r.targetHasStatepoints() {
		r.warnAt(diag.MiscompiledCall, site, "%s returns '%s', which does not fit in the integer and vector registers, and LLVM miscompiles such a statepoint; have the callee fill an sret buffer, or use --roots=linked",
			f.DescribeCall(site), signature.Result)
	}
	return nil
}

// isMisplacedVararg reports whether the target passes v differently as a variable argument than as a fixed one.
func (r *inspector) isMisplacedVararg(v ir.Value) bool {
	if r.target.Arch() == facts.AArch64 && !r.target.IsWindows() {
		return strings.Contains(r.f.Module.Triple, "-apple-") // which puts them all on the stack
	}
	return holdsFloat(r.f.Type(v))
}

// holdsFloat reports whether some part of a type goes in a floating-point or vector register.
func holdsFloat(whole *ir.Type) bool {
	seen := map[*ir.Type]bool{}
	for stack := []*ir.Type{whole}; len(stack) > 0; {
		typ := dense.Pop(&stack)
		switch {
		case typ.Kind == ir.FloatKind || typ.IsVector():
			return true
		case seen[typ]:
		case typ.Kind == ir.ArrayKind:
			stack = append(stack, typ.Elem)
		default:
			stack = append(stack, typ.Fields...)
		}
		seen[typ] = true
	}
	return false
}

func passesResultBuffer(f *gc.Func, call ir.Value) bool {
	attrs := f.Call(call).ParamAttrs
	if callee := f.CalledFunction(call); callee != nil {
		attrs = slices.Concat(attrs, callee.ParamAttrs)
	}
	return slices.ContainsFunc(attrs, func(set *ir.Attrs) bool {
		_, isResult := set.Find("sret")
		return isResult
	})
}

// hasSeveralParts reports whether a type is an aggregate of more than one number, pointer or vector.
func (r *inspector) hasSeveralParts(typ *ir.Type) bool {
	parts := 0
	return !everyScalar(r.f.Module.Layout, typ, func(*ir.Type) bool {
		parts++
		return parts == 1
	})
}

// OfNarrowVectors warns of the first vector of compressed pointers that is to be relocated. A location has only a size.
func OfNarrowVectors(f *gc.Func, sites []ir.Value, live liveness.Sets) []*diag.Diagnostic {
	isNarrow := func(space uint32) bool { return f.Module.Layout.PointerBits(space) < f.Module.Layout.PointerBits(0) }
	if !slices.ContainsFunc(f.Strategy.Spaces, isNarrow) {
		return nil
	}
	for i, site := range sites {
		for _, v := range live[i] {
			if typ := f.Type(v); typ.IsVector() && isNarrow(typ.Scalar().Space) {
				return []*diag.Diagnostic{f.Warningf(diag.MiscompiledCall, site, "%s, a vector of narrow GC pointers, is live across %s, and a stack map cannot tell it from wider pointers; use --roots=frame, or keep its lanes apart",
					f.Describe(v), f.DescribeCall(site))}
			}
		}
	}
	return nil
}
