package escape

import (
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// A variable is an alloca that is only loaded and stored whole, as at -O0. It is a node like a phi.
type variable struct {
	node   Node
	stores int
	// epoch is that of all its stores, or mixedEpochs.
	epoch safepoints.Epoch
	// last is the store that was visited last, and value what it wrote.
	last  ir.Value
	value ref
}

const mixedEpochs = -1

func (b *builder) epochOf(v ir.Value) safepoints.Epoch {
	if b.Epochs == nil {
		return 0
	}
	return b.Epochs.Of(v)
}

func (b *builder) findVariables() {
	f, variables, isAny := b.f, &b.memory.variables, false
	for _, alloca := range b.Found.Allocas {
		if f.Op(alloca) == ir.OpAlloca && !f.ElemType(alloca).IsAggregate() && !f.IsGCPointer(alloca) && !f.Strategy.Holds(f.ElemType(alloca)) {
			variables.Set(alloca, &variable{})
			isAny = true
		}
	}
	if !isAny {
		return
	}
	for user := range f.AllInstrs() {
		for i, arg := range f.Args(user) {
			v := variables.Get(arg)
			switch op := f.Op(user); {
			case v == nil:
			case op == ir.OpStore && i == 1 && f.Type(f.Arg(user, 0)) == f.ElemType(arg):
				if v.stores++; v.stores == 1 {
					v.epoch = b.epochOf(user)
				} else if v.epoch != b.epochOf(user) {
					v.epoch = mixedEpochs
				}
			case op == ir.OpLoad && f.Type(user) == f.ElemType(arg), op == ir.OpDebugRecord, f.Intrinsic(user) == ir.Lifetime:
			default:
				variables.Set(arg, nil)
			}
		}
	}
}

func (b *builder) storeVariable(store ir.Value, v *variable) {
	v.last, v.value = store, b.operand(b.f.Arg(store, 0))
	if v.stores > 1 || v.node != 0 {
		b.merge(v.value, b.nodeOfVariable(v))
	}
}

func (b *builder) nodeOfVariable(v *variable) Node {
	if v.node == 0 {
		v.node = b.node()
	}
	return v.node
}

func (b *builder) loadVariable(load ir.Value, v *variable) ref {
	f := b.f
	// The last store in the sweep is the one that the load sees if it is in the same block, or the only one.
	if v.last != 0 && (v.stores == 1 || f.BlockOf(v.last) == f.BlockOf(load)) {
		if b.epochOf(v.last) != b.epochOf(load) {
			return v.value.along(crossing)
		}
		if stored := f.Arg(v.last, 0); b.memory.reads.Get(stored) != 0 && b.epochOf(stored) == b.epochOf(load) {
			b.memory.reads.Set(load, b.memory.reads.Get(stored))
		}
		return v.value
	}
	if !carries(f.Type(load)) {
		return ref{}
	}
	r := ref{node: b.nodeOfVariable(v), path: b.pathOf(f.Type(load))}
	if epoch := b.epochOf(load); epoch != 0 && epoch != v.epoch {
		r.path |= crossing
	}
	return r
}
