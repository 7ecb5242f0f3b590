package verify

// The rules that call, invoke and callbr share.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (v *Verifier) call(x ir.Value, operands []ir.Value) error {
	f := v.f
	call, callee, args := f.Call(x), operands[len(operands)-1], operands[:len(operands)-1]
	if len(call.Bundles) > 0 {
		var err error
		args, err = v.bundles(x, call.Bundles, args)
		if err != nil {
			return err
		}
	}
	if err := v.arguments(x, call, args); err != nil {
		return err
	}
	if f.Flags(x)&ir.MustTail != 0 {
		if err := v.mustTail(x, call); err != nil {
			return err
		}
	}
	g := f.GlobalOf(callee)
	// LLVM gives an intrinsic its stock attributes, whatever its declaration says.
	if call.FnAttrs.Has(ir.Speculatable) && (g == nil || g.Intrinsic == ir.GCStatepoint ||
		g.Intrinsic == ir.NotIntrinsic && !g.FnAttrs.Has(ir.Speculatable)) {
		return v.fail(x, "is speculatable, but its target is not")
	}
	if g != nil && g.Intrinsic != ir.NotIntrinsic {
		return v.intrinsic(x, g, call, args)
	}
	if typ := intrinsicOnlyType(call.Signature); typ != nil {
		return v.fail(x, "passes or returns '%s', which only a call of an intrinsic may", typ)
	}
	return v.isAddress(x, callee)
}

// intrinsicOnlyType returns a type in a signature that only intrinsics may take or return, or nil.
func intrinsicOnlyType(signature *ir.Type) *ir.Type {
	for _, param := range signature.Params {
		if param == ir.Token || param == ir.Metadata {
			return param
		}
	}
	if signature.Result == ir.Token {
		return ir.Token
	}
	return nil
}

func (v *Verifier) arguments(x ir.Value, call *ir.Call, args []ir.Value) error {
	f, signature := v.f, call.Signature
	if len(args) < len(signature.Params) || len(args) > len(signature.Params) && !signature.Variadic {
		return v.fail(x, "has %d arguments, which does not suit its type '%s'", len(args), signature)
	}
	for i, param := range signature.Params {
		if f.Type(args[i]) != param {
			return v.hasType(x, args[i], param)
		}
	}
	if f.Type(x) != signature.Result {
		return v.gives(x, signature.Result)
	}
	if call.FnAttrs.Has(ir.Allocator) {
		if problem := allocSizeProblem(call.FnAttrs, signature); problem != "" {
			return v.fail(x, "has the type '%s' %s", signature, problem)
		}
	}
	if call.ResultAttrs != nil {
		if problem := v.attrProblem(call.ResultAttrs, signature.Result); problem != "" {
			return v.fail(x, "has a result %s", problem)
		}
	}
	for i, attrs := range call.ParamAttrs {
		if attrs == nil {
			continue
		}
		if i >= len(args) {
			return v.fail(x, "has attributes for more arguments than it passes")
		}
		if problem := v.paramProblem(attrs, f.Type(args[i]), signature.Result); problem != "" {
			return v.fail(x, "has an argument, %v, %s", args[i], problem)
		}
		if attrs.Has(ir.ArgumentABI | ir.InMemoryArgument) {
			if err := v.argumentPlace(x, attrs, i, args); err != nil {
				return err
			}
		}
	}
	return nil
}

// argumentPlace checks the attributes that only some of a call's arguments may have.
func (v *Verifier) argumentPlace(x ir.Value, attrs *ir.Attrs, i int, args []ir.Value) error {
	if _, found := attrs.Find("inalloca"); found && i != len(args)-1 {
		return v.fail(x, "passes %v as inalloca, which only the last argument may be", args[i])
	}
	if i >= len(v.f.Call(x).Signature.Params) && v.f.Intrinsic(x) != ir.GCStatepoint {
		if _, found := attrs.Find("sret"); found {
			return v.fail(x, "passes %v as sret, which a variadic argument cannot be", args[i])
		}
	}
	return nil
}

// uniqueBundles has the tags that a call may have only once.
var uniqueBundles = [...]string{
	"gc-live", "deopt", "gc-transition", "funclet", "cfguardtarget", "preallocated", "ptrauth", "kcfi", "clang.arc.attachedcall",
}

// bundles checks the operand bundles at the end of operands, and returns the arguments before them.
func (v *Verifier) bundles(x ir.Value, bundles []ir.Bundle, operands []ir.Value) ([]ir.Value, error) {
	var seen [len(uniqueBundles)]bool
	for _, bundle := range slices.Backward(bundles) {
		start := len(operands) - bundle.Len
		if start < 0 {
			return nil, v.fail(x, "has fewer operands than its bundles need")
		}
		if i := slices.Index(uniqueBundles[:], bundle.Tag); i >= 0 {
			if seen[i] {
				return nil, v.fail(x, "has more than one %q bundle; merge them", bundle.Tag)
			}
			seen[i] = true
		}
		if bundle.Tag == "funclet" && (bundle.Len != 1 || !isFunclet(v.f.Op(operands[start]))) {
			return nil, v.fail(x, `must have one catchpad or cleanuppad in its "funclet" bundle`)
		}
		operands = operands[:start]
	}
	return operands, nil
}

func (v *Verifier) mustTail(x ir.Value, call *ir.Call) error {
	f := v.f
	result, next := x, v.following(x)
	if f.Op(next) == ir.OpBitCast && slices.Contains(f.Args(next), x) {
		result, next = next, v.following(next)
	}
	if f.Op(next) != ir.OpRet {
		return v.fail(x, "is musttail, so a ret must follow it")
	}
	if returned := f.Args(next); len(returned) == 1 && returned[0] != result && !f.Op(returned[0]).IsUndefined() {
		return v.fail(x, "is musttail, so the ret must return its result")
	}
	if own := f.Global.ValueType; own.Variadic != call.Signature.Variadic || own.Result != call.Signature.Result {
		return v.fail(x, "is musttail, but its type '%s' does not suit the function's, '%s'", call.Signature, own)
	}
	return nil
}

// following returns the instruction after x, passing over debug information.
func (v *Verifier) following(x ir.Value) ir.Value {
	f := v.f
	for x = f.Next(x); ; x = f.Next(x) {
		if id := f.Intrinsic(x); f.Op(x) != ir.OpDebugRecord && id != ir.DebugDeclare && id != ir.DebugValue {
			return x
		}
	}
}
