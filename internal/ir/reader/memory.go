package reader

import "github.com/rs4gc/rs4gc/internal/ir"

func (p *parser) memoryOperands(op ir.Op, flags ir.Flags) ir.Value {
	typ, orderings := ir.Void, 0
	if flags&ir.Atomic != 0 {
		orderings = 1
	}
	var predicate ir.Predicate
	switch op {
	case ir.OpAlloca:
		return p.alloca()
	case ir.OpLoad:
		typ = p.valueType()
		p.expect(',')
		p.typedValues(1)
	case ir.OpStore:
		p.typedValues(2)
	case ir.OpFence:
		orderings = 1
	case ir.OpCmpXchg:
		typ, orderings = p.m.Types.Struct(false, p.f.Type(p.typedValues(3)[1]), ir.I1), 2
	case ir.OpAtomicRMW:
		predicate = p.predicate(op)
		typ, orderings = p.f.Type(p.typedValues(2)[1]), 1
	}
	v := p.define(op, typ, p.valueStack...)
	p.f.SetPredicate(v, predicate)
	if orderings > 0 {
		p.f.SetOrdering(v, p.orderings(orderings))
	}
	for op != ir.OpFence && p.more() {
		p.f.SetAlign(v, p.alignment())
	}
	return v
}

func (p *parser) alignment() uint64 {
	p.expectWord("align")
	return p.alignmentValue()
}

func (p *parser) orderings(count int) string {
	from := p.mark()
	if p.acceptWord("syncscope") {
		p.expect('(')
		p.take(tokString, "the name of a scope in quotes")
		p.expect(')')
	}
	for range count {
		switch p.text() {
		case "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst":
			p.next()
		default:
			p.expected("an atomic ordering, such as 'monotonic'")
		}
	}
	return p.textSince(from)
}

func (p *parser) alloca() ir.Value {
	elem := p.valueType()
	var align uint64
	var space uint32
	for first := true; p.more(); first = false {
		switch {
		case p.isWord("addrspace"):
			space = p.addressSpace(0)
		case p.isWord("align") || !first:
			align = p.alignment()
		default:
			p.push(p.typedValue())
		}
	}
	v := p.define(ir.OpAlloca, p.m.Types.Pointer(space), p.valueStack...)
	p.f.SetElemType(v, elem)
	p.f.SetAlign(v, align)
	return v
}
