package reader

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The reader checks only what it takes to build an instruction and find its
// type. The rest is the verifier's job.

func (p *parser) instruction() ir.Value {
	state := p.body
	p.patches, p.valueStack = p.patches[:0], p.valueStack[:0]
	state.instrStart, state.result, state.targets = p.start, "", state.targets[:0]
	opcode := p.start
	switch p.tok {
	case tokDebugRecord:
		if !strings.HasPrefix(p.text(), "#dbg_") {
			p.expected("a debug record, such as #dbg_value")
		}
		v := p.templated(ir.OpDebugRecord, ir.Void)
		p.f.SetPos(v, diag.Pos(state.instrStart))
		return v
	case tokLocal, tokLocalNumber:
		state.result, opcode = p.text(), p.end+len(" = ")
		if !strings.HasPrefix(p.src[p.end:], " = ") {
			opcode = len(p.src) // where there is no form
		}
	case tokLabel, '}':
		p.fail("the block above does not end in a terminator; add ret, br or unreachable")
	}
	v := p.copyForm(opcode)
	if v == 0 {
		if state.result != "" {
			p.next()
			p.expect('=')
		}
		v = p.operation()
		p.learnForm(v)
	}
	if len(state.targets) > 0 {
		p.f.SetTargets(v, state.targets...)
	}
	if state.ateComma || p.accept(',') {
		state.ateComma, state.attachments = false, append(state.attachments[:0], p.attachment())
		for p.accept(',') {
			state.attachments = append(state.attachments, p.attachment())
		}
		p.f.SetAttachments(v, state.attachments...)
	}
	return v
}

// operation reads an instruction from its opcode up to its attachments.
func (p *parser) operation() ir.Value {
	var flags ir.Flags
	op := opNamed(p.text())
	if op == ir.OpInvalid {
		flags = p.flags(ir.TailKinds)
		if flags == 0 || !p.isWord("call") {
			p.expected("an instruction")
		}
		op = ir.OpCall
	}
	p.next()
	flags |= p.flags(allowedFlags(op))
	v := p.operands(op, flags)
	p.f.SetFlags(v, p.f.Flags(v)|flags)
	return v
}

func (p *parser) flags(allowed ir.Flags) (flags ir.Flags) {
	for allowed != 0 && p.tok == tokWord {
		flag := flagNamed(p.text()) & allowed
		if flag == 0 {
			break
		}
		flags |= flag
		p.next()
	}
	return flags
}

func (p *parser) predicate(op ir.Op) ir.Predicate {
	predicate := ir.ParsePredicate(op, p.text())
	if predicate == ir.NoPredicate {
		p.expected("an operation that " + op.String() + " has")
	}
	p.next()
	return predicate
}

// more consumes a comma, and reports whether an operand follows it and not an attachment.
func (p *parser) more() bool {
	if p.body.ateComma || !p.accept(',') {
		return false
	}
	p.body.ateComma = p.tok == tokMetaName
	return !p.body.ateComma
}

func (p *parser) push(v ir.Value) { p.valueStack = append(p.valueStack, v) }

func (p *parser) pushTarget(b ir.Block) { p.body.targets = append(p.body.targets, b) }

// typedValues reads n operands with commas between them.
func (p *parser) typedValues(n int) []ir.Value {
	for p.push(p.typedValue()); n > 1; n-- {
		p.expect(',')
		p.push(p.typedValue())
	}
	return p.valueStack
}

func (p *parser) operands(op ir.Op, flags ir.Flags) ir.Value {
	f := p.f
	switch op {
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		return p.call(op, flags)
	case ir.OpAlloca, ir.OpLoad, ir.OpStore, ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW:
		return p.memoryOperands(op, flags)
	case ir.OpGEP:
		elem := p.typ()
		p.expect(',')
		for p.push(p.typedValue()); p.more(); {
			p.push(p.typedValue())
		}
		v := p.define(op, p.gepType(p.body.instrStart, p.valueStack), p.valueStack...)
		f.SetElemType(v, elem)
		return v
	case ir.OpICmp, ir.OpFCmp:
		predicate := p.predicate(op)
		typ, x, y := p.operandPair()
		v := p.define(op, p.m.Types.ShapedLike(typ, ir.I1), x, y)
		f.SetPredicate(v, predicate)
		return v
	case ir.OpPhi:
		return p.phi()
	case ir.OpFNeg, ir.OpFreeze:
		x := p.typedValue()
		return p.define(op, f.Type(x), x)
	case ir.OpSelect:
		args := p.typedValues(3)
		return p.define(op, f.Type(args[1]), args...)
	case ir.OpVAArg:
		list := p.typedValue()
		p.expect(',')
		return p.define(op, p.valueType(), list)
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return p.vectorOperands(op)
	case ir.OpExtractValue, ir.OpInsertValue:
		return p.aggregateOperands(op)
	case ir.OpLandingPad, ir.OpCatchPad, ir.OpCleanupPad, ir.OpCatchSwitch, ir.OpCatchRet, ir.OpCleanupRet:
		return p.exceptionOperands(op)
	}
	switch {
	case op.IsBinary():
		typ, x, y := p.operandPair()
		return p.define(op, typ, x, y)
	case op.IsCast():
		x := p.typedValue()
		p.expectWord("to")
		return p.define(op, p.valueType(), x)
	}
	p.terminatorOperands(op)
	return p.define(op, ir.Void, p.valueStack...)
}

func (p *parser) operandPair() (typ *ir.Type, x, y ir.Value) {
	typ = p.valueType()
	x = p.value(typ)
	p.expect(',')
	return typ, x, p.value(typ)
}

func (p *parser) phi() ir.Value {
	typ := p.valueType()
	for more := p.tok == '['; more; more = p.more() {
		p.expect('[')
		p.push(p.value(typ))
		p.expect(',')
		p.pushTarget(p.blockName())
		p.expect(']')
	}
	return p.define(ir.OpPhi, typ, p.valueStack...)
}

func (p *parser) terminatorOperands(op ir.Op) {
	switch op {
	case ir.OpRet:
		start := p.start
		if typ := p.typ(); typ.Kind == ir.FunctionKind {
			p.failAt(start, "a value cannot have type '%s'", typ)
		} else if typ != ir.Void {
			p.push(p.value(typ))
		}
	case ir.OpBr:
		if !p.isWord("label") {
			p.push(p.typedValue())
			p.expect(',')
			p.pushTarget(p.label())
			p.expect(',')
		}
		p.pushTarget(p.label())
	case ir.OpSwitch:
		p.push(p.typedValue())
		p.expect(',')
		p.pushTarget(p.label())
		for p.expect('['); !p.accept(']'); {
			p.push(p.typedConstant())
			p.expect(',')
			p.pushTarget(p.label())
		}
	case ir.OpIndirectBr:
		p.push(p.typedValue())
		p.expect(',')
		p.labelList()
	case ir.OpResume:
		p.push(p.typedValue())
	}
}

func (p *parser) labelList() {
	p.expect('[')
	p.list(']', func() { p.pushTarget(p.label()) })
}

func (p *parser) vectorOperands(op ir.Op) ir.Value {
	start, count := p.start, 3
	if op == ir.OpExtractElement {
		count = 2
	}
	args := p.typedValues(count)
	typ, last := p.f.Type(args[0]), p.f.Type(args[count-1])
	switch {
	case !typ.IsVector():
		p.failAt(start, "%s needs a vector, not '%s'", op, typ)
	case op == ir.OpExtractElement:
		typ = typ.Elem
	case op == ir.OpShuffleVector:
		if !last.IsVector() {
			p.failAt(start, "the mask of a shufflevector must be a vector of i32, not '%s'", last)
		}
		typ = p.m.Types.ShapedLike(last, typ.Elem)
	}
	return p.define(op, typ, args...)
}

func (p *parser) aggregateOperands(op ir.Op) ir.Value {
	count := 1
	if op == ir.OpInsertValue {
		count = 2
	}
	whole := p.f.Type(p.typedValues(count)[0])
	member := whole
	p.expect(',')
	for more := true; more; more = p.more() {
		start := p.start
		index := p.unsigned(32, "an index")
		inner := member.Member(index)
		if inner == nil {
			p.failAt(start, "type '%s' has no member %d", member, index)
		}
		member = inner
		p.push(p.f.Index(int(index)))
	}
	if op == ir.OpInsertValue {
		member = whole
	}
	return p.define(op, member, p.valueStack...)
}

func (p *parser) exceptionOperands(op ir.Op) ir.Value {
	typ, flags := ir.Token, ir.Flags(0)
	switch op {
	case ir.OpLandingPad:
		typ = p.valueType()
		if p.acceptWord("cleanup") {
			flags = ir.Cleanup
		}
		for p.isWord("catch") || p.isWord("filter") {
			start, isFilter := p.start, p.isWord("filter")
			p.next()
			clause := p.typedConstant()
			if isFilter != (p.f.Type(clause).Kind == ir.ArrayKind) {
				p.failAt(start, "a filter clause takes an array, and a catch clause does not")
			}
			p.push(clause)
		}
	case ir.OpCatchPad, ir.OpCleanupPad:
		p.padOperand("within")
		p.expect('[')
		p.list(']', func() { p.push(p.typedValue()) })
	case ir.OpCatchSwitch:
		p.padOperand("within")
		p.labelList()
		flags = p.unwindDestination()
	case ir.OpCatchRet:
		p.padOperand("from")
		p.expectWord("to")
		p.pushTarget(p.label())
		typ = ir.Void
	case ir.OpCleanupRet:
		p.padOperand("from")
		typ, flags = ir.Void, p.unwindDestination()
	}
	v := p.define(op, typ, p.valueStack...)
	p.f.SetFlags(v, flags)
	return v
}

func (p *parser) padOperand(keyword string) {
	p.expectWord(keyword)
	p.push(p.value(ir.Token))
}

func (p *parser) unwindDestination() ir.Flags {
	p.expectWord("unwind")
	if p.acceptWord("to") {
		p.expectWord("caller")
		return 0
	}
	p.pushTarget(p.label())
	return ir.HasUnwind
}
