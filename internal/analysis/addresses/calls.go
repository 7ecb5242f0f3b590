package addresses

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file follows an address through intrinsics, inline assembly and the C library.

// IsPure reports whether a call is of an intrinsic that only computes with its arguments.
func IsPure(f *ir.Func, call ir.Value) bool {
	if f.Op(call) != ir.OpCall || f.Intrinsic(call) == ir.NotIntrinsic {
		return false
	}
	stock, _ := facts.LookupIntrinsic(f.CalledFunction(call).Name)
	return f.Intrinsic(call) == ir.InvariantGroup || strings.Contains(stock.FnAttrs, "memory(none)") && !strings.Contains(stock.FnAttrs, "convergent")
}

// evaluateAsm lets an address through an optimization barrier, which has no instructions. Other code may leave a part of it.
func (a *Flow) evaluateAsm(v ir.Value) disguise {
	d := a.union(v)
	if a.f.IsEmptyAsm(a.f.Callee(v)) {
		return a.asMember(v, d)
	}
	return a.asMember(v, a.blurred(d.without(view))) // a view may only have been read through
}

// formOfMask says what llvm.ptrmask makes of a view, as an and does of an integer.
func (a *Flow) formOfMask(call ir.Value) form {
	if a.f.Intrinsic(call) != ir.PtrMask {
		return ambiguous
	}
	switch mask, isConstant := provenance.Constant(a.f.Func, a.f.Arg(call, 1)); {
	case isConstant && int64(uint32(^mask)) <= a.largestTag:
		return 0
	case isConstant && uint32(^mask) >= pageSize-1 && !a.roundsUp(a.f.Arg(call, 0), ^mask):
		return ambiguous
	}
	return rounded
}

// returnsIntoArgument are the functions of the C library whose result points into their first argument.
var returnsIntoArgument = []string{
	"memchr", "memrchr", "rawmemchr", "memmem", "strchr", "strrchr", "strchrnul", "strstr", "strcasestr", "strpbrk", "strtok", "strtok_r",
	"memcpy", "mempcpy", "memccpy", "memmove", "memset", "strcpy", "stpcpy", "strncpy", "stpncpy", "strcat", "strncat", "fgets",
}

func (a *Flow) evaluateCall(v ir.Value) disguise {
	f := a.f
	kind, sources := provenance.FlowOf(f.Func, v)
	if kind != provenance.Origin {
		var d disguise
		for i, arg := range f.CallArgs(v) {
			if arg == sources[0] || kind == provenance.Shuffles {
				d = d.join(a.operand(v, i))
			}
		}
		if kind == provenance.Offsets {
			d.forms |= displaced | a.formOfMask(v)
		}
		return d
	}
	if call := gc.CallSiteOf(f.Func, v); f.Type(v).Kind == ir.PointerKind && len(call.Args) > 0 && call.IsDeclared(returnsIntoArgument...) {
		return a.operand(v, call.First).with(displaced | untraced)
	}
	if callee := f.Callee(v); f.Op(callee) == ir.OpAsm && f.Type(v) != ir.Void {
		return a.evaluateAsm(v)
	}
	if f.Intrinsic(v) != ir.OtherIntrinsic || gc.DeclaresNumber(f.Func, v) || f.Type(v) == ir.Void || f.Type(v).Scalar().Kind == ir.FloatKind {
		return disguise{}
	}
	d := a.union(v)
	name, _, _ := strings.Cut(strings.TrimPrefix(f.CalledFunction(v).Name, "llvm."), ".")
	switch name {
	case "umin", "umax", "smin", "smax", "expect", "ptrauth":
		return d
	case "uadd", "sadd", "usub", "ssub": // saturating, or with overflow
		if a.operand(v, 0).bits != 0 && a.operand(v, 1).bits != 0 && name[1:] == "sub" {
			return disguise{}
		}
		return d.with(displaced)
	case "fshl", "fshr":
		n, isConstant := provenance.Constant(f.Func, f.Arg(v, 2))
		if name == "fshr" {
			n = -n
		}
		if isConstant && f.Type(v).Scalar().Bits == 64 && f.Arg(v, 0) == f.Arg(v, 1) {
			return d.rotated(int(n & 63))
		}
	}
	if f.Type(v).HasPointerLanes() {
		return d
	}
	return a.fitted(v, a.blurred(d.without(view)))
}
