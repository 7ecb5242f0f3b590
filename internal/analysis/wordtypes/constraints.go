package wordtypes

import (
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file says what each instruction shows.

// MostWords bounds the words of one access or copy that are told apart.
const MostWords = 32

type reader struct {
	*Types
	f        *gc.Func
	wordSize int64
}

// Add reads one function.
func (t *Types) Add(f *gc.Func) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.values = dense.Zeroed(t.values, f.NumValues())
	r := reader{t, f, int64(max(f.Module.Layout.PointerBits(f.Strategy.Spaces[0])/8, 1))}
	for i, param := range f.Params {
		r.unify(r.value(param), r.global(f.Global)+1+class(i))
		r.answer(param, param)
	}
	for v := range f.AllInstrs() {
		r.visit(v)
	}
}

func (r reader) answer(v, address ir.Value) {
	if _, isAsked := r.asked[r.f.Pos(v)]; isAsked {
		r.asked[r.f.Pos(v)] = r.placeOf(address)
	}
}

func (r reader) global(g *ir.Global) class {
	if r.globals[g] == 0 {
		r.globals[g] = r.fresh(0)
		if _, isAsked := r.asked[g.Pos]; isAsked && g.Kind == ir.Variable {
			r.asked[g.Pos] = place{class: r.globals[g]}
		}
		if g.Kind == ir.Function {
			r.nodes = dense.Extend(r.nodes, len(r.nodes)+len(g.ValueType.Params))
		}
	}
	return r.globals[g]
}

// placeOf strips offsets and casts from an address. An index counts as 0, so that an array is one field.
func (r reader) placeOf(v ir.Value) place {
	const reach = 32
	f := r.f
	var at provenance.Offset
	for n := 0; ; n++ {
		switch op := f.ExprOp(v); {
		case n == reach || at.Stride%r.wordSize != 0:
			return place{r.fresh(doubt), 0}
		case op == ir.OpGEP:
			at, v = at.Plus(provenance.OffsetOf(f.Func, v)), f.Arg(v, 0)
		case op == ir.OpAddrSpaceCast || op == ir.OpFreeze || op == ir.OpBitCast && f.Type(v).HasPointerLanes():
			v = f.Arg(v, 0)
		case f.Intrinsic(v) == ir.GCRelocate:
			_, v = f.Relocated(v)
		default:
			return place{r.rootOf(v), at.Start}
		}
	}
}

func (r reader) rootOf(v ir.Value) class {
	f := r.f
	switch op := f.Op(v); {
	case op == ir.OpGlobal && f.GlobalOf(v).Kind == ir.Variable:
		return r.global(f.GlobalOf(v))
	case op == ir.OpGlobal:
		return classIn(r.Types, r.addresses, f.GlobalOf(v))
	case v == 0 || f.IsZero(v) || op.IsUndefined():
		return r.fresh(0)
	case op == ir.OpInt || op == ir.OpFloat:
		return r.fresh(doubt | number)
	case !op.IsLocal():
		return r.fresh(doubt)
	case r.values[v] != 0:
	case f.IsGCPointer(v):
		r.values[v] = r.fresh(pointer)
	case f.Type(v).HasPointerLanes() || f.Type(v).Scalar().Kind == ir.IntKind && int64(f.Type(v).Scalar().Bits) == 8*r.wordSize:
		r.values[v] = r.fresh(0)
	case f.Type(v).IsAggregate():
		r.values[v] = r.fresh(doubt)
	default:
		r.values[v] = r.fresh(doubt | number)
	}
	return r.values[v]
}

// value puts in doubt all that an interior pointer is moved into.
func (r reader) value(v ir.Value) class {
	at := r.placeOf(v)
	if at.offset != 0 {
		return r.fresh(doubt)
	}
	return at.class
}

func (r reader) access(address ir.Value, value class, typ *ir.Type) {
	at, size := r.placeOf(address), provenance.StoreSizeOf(r.f.Module, typ)
	for offset := int64(0); offset < min(size, MostWords*r.wordSize); offset += r.wordSize {
		r.unify(r.field(at, offset), value)
	}
}

// atomicOperand knows that Clang converts a pointer to store it atomically. Any other ptrtoint may be a hash.
func (r reader) atomicOperand(v ir.Value) class {
	if r.f.Op(v) == ir.OpPtrToInt {
		v = r.f.Arg(v, 0)
	}
	return r.value(v)
}

func (r reader) visit(v ir.Value) {
	f, args := r.f, r.f.Args(v)
	switch op := f.Op(v); {
	case op == ir.OpDebugRecord || op == ir.OpPtrToInt || op == ir.OpAddrSpaceCast || op == ir.OpFreeze:
	case op == ir.OpAlloca:
		r.answer(v, v)
	case op == ir.OpLoad:
		r.answer(v, args[0])
		r.access(args[0], r.value(v), f.Type(v))
	case op == ir.OpStore && f.Flags(v)&ir.Atomic == 0:
		r.access(args[1], r.value(args[0]), f.Type(args[0]))
	case op == ir.OpStore:
		r.access(args[1], r.atomicOperand(args[0]), f.Type(args[0]))
	case op == ir.OpCmpXchg || op == ir.OpAtomicRMW && f.Predicate(v) == ir.Xchg:
		r.answer(v, args[0])
		for _, operand := range args[1:] {
			r.access(args[0], r.atomicOperand(operand), f.Type(operand))
		}
		if op == ir.OpAtomicRMW {
			r.access(args[0], r.value(v), f.Type(v))
		}
	case op == ir.OpAtomicRMW:
		r.access(args[0], r.fresh(doubt|number), f.Type(v))
	case op == ir.OpExtractValue && f.Op(args[0]) == ir.OpCmpXchg && f.IsZero(args[1]):
		r.access(f.Arg(args[0], 0), r.value(v), f.Type(v))
	case op == ir.OpPhi:
		r.move(v, args...)
	case op == ir.OpSelect:
		r.move(v, args[1:]...)
	case op == ir.OpBitCast || op == ir.OpExtractElement || op == ir.OpIntToPtr:
		r.move(v, args[0])
	case op == ir.OpInsertElement || op == ir.OpShuffleVector:
		r.move(v, args[:2]...)
	case op == ir.OpICmp && f.Predicate(v) <= ir.NE:
		if !f.Type(args[0]).HasPointerLanes() {
			r.move(args[0], args[1])
		}
	case op == ir.OpRet && len(args) > 0:
		r.unify(r.global(f.Global), r.value(args[0]))
	case op.IsCall():
		r.visitCall(v)
	case (op == ir.OpAdd || op == ir.OpSub || op >= ir.OpAnd && op <= ir.OpXor) && f.Op(args[1]).IsConstant(): // it may deal with a tag
		r.move(v, args[0])
		r.note(r.value(v), doubt)
	case op.IsBinary() || op.IsCast():
		r.doubtIntegers(args...)
		r.note(r.value(v), doubt|number)
	default:
		r.doubtIntegers(args...)
		r.doubtIntegers(v)
	}
}

func (r reader) move(to ir.Value, from ...ir.Value) {
	for _, v := range from {
		r.unify(r.value(to), r.value(v))
	}
}

func (r reader) doubtIntegers(values ...ir.Value) {
	for _, v := range values {
		if r.f.Op(v).IsLocal() && r.f.Type(v).Scalar().Kind == ir.IntKind {
			r.note(r.value(v), doubt)
		}
	}
}

func (r reader) visitCall(v ir.Value) {
	f, call := r.f, r.f.CallOf(v)
	if call == 0 {
		return
	}
	switch c := gc.CallSiteOf(f.Func, call); {
	case c.CopiesMemory():
		r.answer(call, c.Args[1])
		to, from := r.placeOf(c.Args[0]), r.placeOf(c.Args[1])
		size, isExact := provenance.LengthOf(f.Func, c.Args[2])
		for offset := int64(0); offset < min(size, MostWords*r.wordSize) && (isExact || offset == 0); offset += r.wordSize {
			r.unify(r.field(to, offset), r.field(from, offset))
		}
	case c.Callee != nil && c.Callee.IsDefinedFunction():
		r.isCalled[c.Callee] = true
		for i, arg := range c.Args[:min(len(c.Args), len(c.Callee.ValueType.Params))] {
			r.unify(r.value(arg), r.global(c.Callee)+1+class(i))
		}
		if f.Type(v) == c.Callee.ValueType.Result {
			r.unify(r.value(v), r.global(c.Callee))
		}
	default:
		if f.Op(c.Target).IsLocal() {
			r.unify(classIn(r.Types, r.targets, c.Signature()), r.value(c.Target))
		}
		r.answer(call, v)
		r.doubtIntegers(c.Args...)
		r.doubtIntegers(v)
	}
}
