package escape

import (
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file summarizes the instructions that only compute.

type backEdge struct {
	phi   ir.Value
	input int
	node  Node
}

// visitPhi makes a node only if several refs may meet.
func (b *builder) visitPhi(phi ir.Value) {
	f := b.f.Func
	inputs, preds, mayHaveRef := f.Args(phi), f.Targets(phi), false
	for i, input := range inputs {
		if b.states[input] == mayNameGlobal { // now, since it may add edges of its own
			b.constant(input)
		}
		mayHaveRef = mayHaveRef || b.states[input] != plain || !b.isSwept.Has(preds[i]) && b.mayDerive(input, phi)
	}
	if !mayHaveRef || !carries(f.Type(phi)) {
		return
	}
	var first ref
	var p path
	edges, backEdges, isMerge := len(b.edges), len(b.backEdges), false
	for i, input := range inputs {
		if !b.isSwept.Has(preds[i]) {
			b.backEdges, isMerge = append(b.backEdges, backEdge{phi, i, 0}), true
		} else if b.states[input] == plain {
			continue
		} else if r := b.inputOf(phi, i); r.node != 0 && r != first {
			b.merge(r, 0)
			isMerge, first, p = isMerge || first.node != 0, r, p|r.path&native
		}
	}
	if !isMerge {
		b.edges = b.edges[:edges]
		b.define(phi, first.along(uncertain))
		return
	}
	node := b.node()
	for i := edges; i < len(b.edges); i++ {
		b.edges[i].to = node
	}
	for i := backEdges; i < len(b.backEdges); i++ {
		b.backEdges[i].node = node
	}
	b.define(phi, ref{node: node, path: b.pathOf(f.Type(phi)) | p})
}

// mayDerive reports whether an input that the sweep has not come to may get a ref other than from its phi. A counter's does not.
func (b *builder) mayDerive(v, phi ir.Value) bool {
	const reach = 4
	f := b.f
	hasNoRef := func(v ir.Value) bool {
		return b.states[v] == plain && (!f.Op(v).IsInstruction() || b.isSwept.Has(f.BlockOf(v)))
	}
	for range reach {
		switch op := f.Op(v); {
		case v == phi || hasNoRef(v), op == ir.OpLoad && f.IsGCPointer(v) && f.IsGCPointer(f.Arg(v, 0)):
			return false
		case op != ir.OpGEP && !op.IsCast() && (!op.IsBinary() || !hasNoRef(f.Arg(v, 1))):
			return true
		}
		v = f.Arg(v, 0)
	}
	return true
}

// inputOf returns the ref of a phi's input at the end of its edge.
func (b *builder) inputOf(phi ir.Value, i int) ref {
	v := b.f.Arg(phi, i)
	if b.Epochs != nil {
		b.enter(b.Epochs.Closing(b.f.Targets(phi)[i]))
	}
	if b.states[v] == hasRef {
		b.follow(v, phi)
	}
	return b.operand(v)
}

// derive returns the ref of an instruction, and notes how it uses its operands.
func (b *builder) derive(v ir.Value) ref {
	op, args := b.f.Op(v), b.f.Args(v)
	switch {
	case op == ir.OpGEP:
		return b.deriveGEP(v, args)
	case op == ir.OpICmp:
		return b.deriveComparison(v, args)
	case op >= ir.OpAdd && op <= ir.OpXor:
		return b.deriveArithmetic(v, args)
	case op.IsCast():
		return b.deriveCast(v, args[0])
	case op == ir.OpBr || op == ir.OpSwitch:
		b.use(b.operand(args[0]), Tested, v)
	case op == ir.OpSelect:
		b.use(b.operand(args[0]), Tested, v)
		return b.either(b.operand(args[1]), b.operand(args[2])).along(uncertain)
	case op == ir.OpFreeze || op == ir.OpExtractElement:
		return b.operand(args[0])
	case op == ir.OpExtractValue && carries(b.f.Type(v)):
		return b.operand(args[0]).along(b.pathOf(b.f.Type(v)) & managed)
	case op == ir.OpInsertValue || op == ir.OpInsertElement || op == ir.OpShuffleVector:
		b.capture(b.operand(args[1]))
		return b.either(b.operand(args[0]), b.operand(args[1])).along(indirect)
	case op == ir.OpLandingPad:
		return b.thrown()
	case op == ir.OpResume:
		b.throw(b.operand(args[0]))
	case op.IsTerminator() || op.IsPad():
		for _, arg := range args {
			b.publish(b.operand(arg), v)
		}
	}
	return ref{}
}

// count notes that a value is treated as a number.
func (b *builder) count(v ir.Value) {
	if r := b.refs[v]; r.node != 0 && r.path&(managed|native) == 0 && b.isWord(b.f.Type(v)) {
		b.facts[r.node].Uses |= counted
	}
}

func (b *builder) deriveComparison(v ir.Value, args []ir.Value) (r ref) {
	f, isOrdered := b.f, b.f.Predicate(v) > ir.NE
	typ := f.Type(args[0])
	if f.Strategy.IsPointer(typ) {
		return r
	}
	for i, arg := range args {
		own := b.operand(arg)
		if own.node == 0 {
			continue
		}
		if isOrdered {
			b.count(arg)
		}
		switch other := args[1-i]; {
		case f.Op(other).IsConstant(): // as where a truth value is returned as an i8
			if typ.Kind == ir.IntKind && typ.Bits < 64 {
				r = own.along(computed)
			}
		case !isOrdered:
			if b.isOlder(own, other) || b.originOf(v, 1-i) != Ordinary {
				b.use(own, Published, v)
			}
		case b.originOf(v, 1-i) != Ordinary: // this is the boundary, which is meant to stay
		case typ.Kind == ir.IntKind && (f.Predicate(v) >= ir.UGT || !f.Strategy.Tag.IsSet()): // it may be an age test
			b.use(own, Published, v)
		}
	}
	return r
}

// isOlder reports an operand that has crossed a collection, where the other is what a function of the module has returned since.
func (b *builder) isOlder(own ref, other ir.Value) bool {
	return own.path&crossing != 0 && b.f.Op(other).IsCall() && b.refs[other].node != 0 && b.operand(other).path&crossing == 0
}

func (b *builder) deriveGEP(v ir.Value, args []ir.Value) ref {
	f, pointer := b.f, b.operand(args[0])
	for _, index := range args[1:] {
		if b.states[index] == plain {
			continue
		}
		if b.count(index); !f.IsGCPointer(v) || f.IsZero(args[0]) { // the index may be a card's number, or all of the address
			b.use(b.operand(index), Dereferenced, v)
		} else {
			b.use(b.operand(index), Indexes, v)
		}
	}
	if pointer.node == 0 || pointer.path&managed != 0 {
		return pointer
	}
	if pointer.path&native == 0 { // it is most likely a raw view, whose offsets are of no interest
		return pointer.along(displaced)
	}
	return b.offsetBy(pointer, provenance.OffsetOf(f.Func, v)).along(displaced)
}

func (b *builder) deriveArithmetic(v ir.Value, args []ir.Value) ref {
	f, op := b.f, b.f.Op(v)
	left, right := b.operand(args[0]), b.operand(args[1])
	b.count(args[0])
	b.count(args[1])
	if provenance.Untags(f, v) {
		return ref{}
	}
	var p path
	if !f.Op(args[0]).IsConstant() && f.Op(args[1]) != ir.OpInt && f.Op(args[1]) != ir.OpZero {
		p = computed
	}
	switch op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		right, p = ref{}, computed
	case ir.OpAdd, ir.OpSub:
		n, isConstant := f.IntValue(args[1])
		if size := max(n, -n); !isConstant || (size > provenance.LargestTag || b.wordBits <= 32 && size > provenance.LargestTagOf(f)) && size < provenance.LargestObject {
			p |= displaced
		}
		if op == ir.OpSub && !isConstant {
			return b.deriveDifference(v, left.along(p), right)
		}
		if op == ir.OpAdd && isConstant && left.path&native != 0 {
			return b.offsetBy(left.along(p), provenance.Offset{}.Shifted(n))
		}
	default: // a product, a quotient or a remainder is a hash, unless it only shifts
		if n, isConstant := f.IntValue(args[1]); !isConstant || n&(n-1) != 0 {
			return ref{}
		}
		p = computed
	}
	return b.anywhereIn(b.either(left, right).along(p))
}

// anywhereIn forgets the offset of a native pointer.
func (b *builder) anywhereIn(r ref) ref {
	if r.path&native == 0 {
		return r
	}
	return b.offsetBy(r, provenance.Steps(1))
}

// deriveDifference takes an address less an address of the same age for a number.
func (b *builder) deriveDifference(v ir.Value, left, right ref) ref {
	f := b.f
	if b.isOlder(right, f.Arg(v, 0)) {
		b.use(right, Published, v)
	}
	if left.node == 0 || left.path&managed != 0 || !b.isWord(f.Type(v)) {
		return b.anywhereIn(left)
	}
	if origin := b.originOf(v, 1); origin == Address || origin == InteriorAddress {
		if !b.crosses(f.Arg(v, 1)) {
			b.use(b.operand(f.Arg(v, 0)), Published, v)
		}
		return ref{}
	}
	if right.node == 0 || right.path&(computed|managed) != 0 || (left.path^right.path)&crossing != 0 {
		return b.anywhereIn(left)
	}
	result := b.node()
	b.differences = append(b.differences, difference{b.anywhereIn(left), right.node, result})
	return ref{node: result, path: left.path & native}
}

func (b *builder) deriveCast(v, operand ir.Value) ref {
	f, r := b.f, b.operand(operand)
	switch op := f.Op(v); {
	case r.node == 0:
	case op >= ir.OpFPTrunc && op <= ir.OpSIToFP:
		b.count(operand)
		return ref{}
	case op == ir.OpTrunc:
		b.count(operand)
		return r.along(computed)
	case op == ir.OpPtrToInt || op == ir.OpPtrToAddr:
		b.capture(r)
		return r.along(indirect)
	case f.IsGCPointer(v) && !f.IsGCPointer(operand):
		b.use(r, Dereferenced|Converted, v)
		b.capture(r)
		if provenance.Immovable(f, v) != 0 { // the rewrite sees for itself that it is no object
			return ref{}
		}
		return ref{node: r.node, path: r.path&displaced | managed | madePointer}
	case op == ir.OpIntToPtr && f.Op(operand) == ir.OpLoad && f.IsGCPointer(f.Arg(operand, 0)): // it may be a handle
		return b.either(r, b.nativePointerAt(f.Arg(operand, 0))).along(indirect)
	case op == ir.OpIntToPtr:
		return r.along(indirect)
	}
	return r
}
