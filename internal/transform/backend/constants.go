package backend

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A pointer that llc folds to a constant gets no stack slot. llc copies it to a register after the call
// instead, which an unwinding call never reaches, so the relocate in the landing pad gives garbage:
//
//	%v = select i1 true, ptr addrspace(1) null, ptr addrspace(1) %p
//	invoke ... [ "gc-live"(ptr addrspace(1) %v) ]
//
// A pointer that is always constant is never listed. One that is listed can fold only by way of an
// integer that llc knows: a condition, a lane's index, or an address. That integer is made opaque.

type folding struct {
	f *ir.Func
	// mayFold has the instructions that llc may fold to a constant.
	mayFold, seen dense.Set[ir.Value]
}

func hideConstants(f *ir.Func, sites []Site) {
	var stack []ir.Value
	r := ir.Scratch[folding](f)
	r.f = f
	r.seen.Reset(f.NumValues())
	visit := func(pointers []ir.Value) {
		for _, v := range pointers {
			if f.Op(v).IsInstruction() && r.seen.Add(v) {
				stack = append(stack, v)
			}
		}
	}
	for _, site := range sites {
		if f.Op(site.Call) == ir.OpInvoke && f.TokenPad(site.Call) != 0 {
			visit(site.Listed)
		}
	}
	var deciders []ir.Use
	for len(stack) > 0 {
		v := dense.Pop(&stack)
		if index, hasDecider := deciderOf(f, v); hasDecider {
			deciders = append(deciders, ir.Use{User: v, Index: index})
		}
		_, sources := provenance.FlowOf(f, v)
		visit(sources)
	}
	if len(deciders) > 0 {
		r.findFolding()
		r.hide(slices.DeleteFunc(deciders, func(use ir.Use) bool { return !r.mayFold.Has(use.User) }))
	}
}

// deciderOf returns the integer operand that decides which pointer v is.
func deciderOf(f *ir.Func, v ir.Value) (index int32, found bool) {
	switch f.Op(v) {
	case ir.OpExtractElement:
		index = 1
	case ir.OpSelect, ir.OpIntToPtr:
	default:
		return 0, false
	}
	typ := f.Type(f.Arg(v, int(index)))
	return index, typ.Kind == ir.IntKind && typ.Bits <= 64
}

// hide gives a pointer and its base the same copy, so that they can still be seen to agree.
func (r *folding) hide(uses []ir.Use) {
	f, copies := r.f, map[ir.Value]ir.Value{}
	for _, use := range uses {
		v := f.Arg(use.User, int(use.Index))
		if copies[v] == 0 {
			point := afterAllocas(f)
			if f.Op(v).IsInstruction() {
				point = f.PointAfter(v)
			}
			copies[v] = opaque(f, v, point)
		}
		f.SetArg(use.User, int(use.Index), copies[v])
	}
}

func (r *folding) findFolding() {
	r.mayFold.Reset(r.f.NumValues())
	for _, b := range r.f.ReversePostorder() {
		for v := range r.f.Instrs(b) {
			if r.folds(v) {
				r.mayFold.Add(v)
			}
		}
	}
}

func (r *folding) isKnown(v ir.Value) bool { return r.f.Op(v).IsConstant() || r.mayFold.Has(v) }

func (r *folding) isDefined(v ir.Value) bool { return r.isKnown(v) && !r.f.Op(v).IsUndefined() }

// folds errs towards yes, which costs only a register.
func (r *folding) folds(v ir.Value) bool {
	f, args := r.f, r.f.Args(v)
	allKnown := !slices.ContainsFunc(args, func(arg ir.Value) bool { return arg != v && !r.isKnown(arg) })
	switch op := f.Op(v); {
	case op == ir.OpSelect:
		return r.isKnown(args[0]) && slices.ContainsFunc(args[1:], r.isDefined) || r.isKnown(args[1]) && f.Same(args[1], args[2])
	case op == ir.OpExtractElement:
		index, isConstant := f.IntValue(args[1])
		return r.isKnown(args[1]) && (!isConstant || r.laneFolds(args[0], index))
	case op == ir.OpPhi:
		return allKnown && !slices.ContainsFunc(args, func(arg ir.Value) bool {
			return arg != v && r.isDefined(arg) && r.isDefined(args[0]) && !f.Same(arg, args[0])
		})
	case op.IsBinary(), op == ir.OpICmp, op == ir.OpFCmp:
		return allKnown || args[0] == args[1] || absorbs(f, v, 0) || absorbs(f, v, 1)
	case op.IsCall():
		callee := f.CalledFunction(v)
		return f.Intrinsic(v) != ir.NotIntrinsic && (allKnown || hasAnyPrefix(callee.Name, "llvm.is.constant", "llvm.objectsize", "llvm.allow."))
	default:
		return allKnown && (op.IsCast() || op == ir.OpGEP || op == ir.OpFreeze || op == ir.OpInsertElement || op == ir.OpShuffleVector || op == ir.OpExtractValue)
	}
}

// laneFolds follows a lane back through inserts and selects, as llc does when it builds its graph.
func (r *folding) laneFolds(vector ir.Value, lane int64) bool {
	const mostSteps = 256
	f := r.f
	for stack, steps := []ir.Value{vector}, 0; len(stack) > 0; steps++ {
		v := dense.Pop(&stack)
		args := f.Args(v)
		switch op := f.Op(v); {
		case op.IsUndefined():
		case r.isKnown(v) || steps > mostSteps:
			return true
		case op == ir.OpInsertElement && r.isKnown(args[2]):
			index, isConstant := f.IntValue(args[2])
			if !isConstant || index == lane {
				stack = append(stack, args[1])
			}
			if !isConstant || index != lane {
				stack = append(stack, args[0])
			}
		case op == ir.OpSelect && r.isKnown(args[0]):
			stack = append(stack, args[1], args[2])
		case op == ir.OpShuffleVector && slices.ContainsFunc(args[:2], r.isDefined):
			return true
		}
	}
	return false
}

// absorbs reports whether one operand settles the result, as 0 does that of an and.
func absorbs(f *ir.Func, v ir.Value, operand int) bool {
	arg := f.Arg(v, operand)
	value, isConstant := f.IntValue(arg)
	isZero, isOnes := f.IsZero(arg), isConstant && (value == -1 || f.Type(arg) == ir.I1 && value != 0)
	switch f.Op(v) {
	case ir.OpAnd, ir.OpMul:
		return isZero || f.Op(arg).IsUndefined()
	case ir.OpOr:
		return isOnes || f.Op(arg).IsUndefined()
	case ir.OpICmp:
		return (isZero || isOnes) && slices.Contains([]string{"ult", "ule", "ugt", "uge"}, f.Predicate(v).String()) || f.Op(arg).IsUndefined()
	default:
		return f.Op(arg).IsUndefined()
	}
}
