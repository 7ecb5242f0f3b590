package reader

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// isConstantWord reports whether a constant or inline assembly can start with word.
func isConstantWord(word string) bool {
	switch word {
	case "null", "true", "false", "undef", "poison", "zeroinitializer", "none", "splat", "asm",
		"blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth", "c":
		return true
	}
	return opNamed(word) != ir.OpInvalid
}

func (p *parser) typedConstant() ir.Value { return p.constant(p.valueType()) }

// constant reads a constant that must have the given type.
func (p *parser) constant(typ *ir.Type) ir.Value {
	from := p.mark()
	v := p.untypedConstant(typ)
	if found := p.f.Type(v); found != typ {
		p.failAt(from.start, "this constant has type '%s', but '%s' is expected", found, typ)
	}
	if p.file.options.Upgrade {
		v = p.upgradeConstant(from, v)
	}
	return v
}

// untypedConstant reads a constant, giving it the hinted type unless its spelling implies one.
func (p *parser) untypedConstant(hint *ir.Type) ir.Value {
	switch p.tok {
	case tokInt:
		return p.literal(ir.OpInt, hint, hint.Kind == ir.IntKind && p.text()[0] != '+')
	case tokFloat:
		return p.literal(ir.OpFloat, hint, hint.Kind == ir.FloatKind)
	case tokBytes:
		return p.literal(ir.OpString, p.m.Types.Array(uint64(len(ir.Unquote(p.text()[1:]))), ir.I8), true)
	case tokGlobal:
		return p.f.Address(p.global(hint))
	case '{', '[', '<':
		return p.aggregate(hint)
	case tokWord:
		return p.wordConstant(hint)
	case tokLocal, tokLocalNumber:
		p.fail("'%s' is a local value, which cannot be part of a constant", p.text())
	}
	p.expected("a value of type '" + hint.String() + "'")
	return 0
}

// literal consumes a constant of one token.
func (p *parser) literal(op ir.Op, typ *ir.Type, fits bool) ir.Value {
	if !fits {
		p.expected("a value of type '" + typ.String() + "'")
	}
	v := p.f.Const(op, typ, p.text())
	p.next()
	return v
}

// global consumes the name of a global. If it is yet to be defined, its address must have the hinted type.
func (p *parser) global(hint *ir.Type) *ir.Global {
	ref := p.ref()
	g := p.m.Global(ref)
	if g == nil {
		if p.top == nil {
			p.fail("use of undefined global '%s'; declare or define it", ref)
		}
		g = p.m.Mention(ref, p.pos())
		p.top.mentioned = append(p.top.mentioned, g)
	}
	if g.Type == nil && hint != nil {
		if hint.Kind != ir.PointerKind {
			p.fail("the address of '%s' is a pointer, but '%s' is expected", ref, hint)
		}
		g.Type = hint
	}
	p.next()
	return g
}

func (p *parser) wordConstant(hint *ir.Type) ir.Value {
	storable := hint != ir.Label && hint != ir.Metadata
	switch p.text() {
	case "null":
		return p.literal(ir.OpNull, hint, hint.Kind == ir.PointerKind)
	case "true", "false":
		return p.literal(ir.OpInt, ir.I1, true)
	case "undef":
		return p.literal(ir.OpUndef, hint, storable)
	case "poison":
		return p.literal(ir.OpPoison, hint, storable)
	case "zeroinitializer":
		return p.literal(ir.OpZero, hint, storable)
	case "none":
		return p.literal(ir.OpNone, hint, hint == ir.Token)
	}
	p.nest()
	v := p.compoundConstant(hint)
	p.depth--
	return v
}

func (p *parser) compoundConstant(hint *ir.Type) ir.Value {
	from, word := p.mark(), p.text()
	if !isConstantWord(word) || word == "asm" || word == "splat" && !hint.IsVector() {
		p.expected("a value of type '" + hint.String() + "'")
	}
	p.next()
	switch word {
	case "splat":
		p.expect('(')
		lane := p.member(hint.Elem)
		p.expect(')')
		return p.f.Const(ir.OpSplat, hint, p.wholeSince(from), lane)
	case "c":
		text := p.take(tokString, "a string")
		p.replace(from, "c"+text)
		return p.f.Const(ir.OpString, p.m.Types.Array(uint64(len(ir.Unquote(text))), ir.I8), "c"+text)
	case "blockaddress":
		p.blockAddress()
	case "dso_local_equivalent", "no_cfi":
		if p.tok != tokGlobal {
			p.expected("the name of a function")
		}
		p.global(hint)
	case "ptrauth":
		p.expect('(')
		p.list(')', func() { p.typedConstant() })
	default:
		return p.expression(from, opNamed(word), hint)
	}
	if hint.Kind != ir.PointerKind {
		p.failAt(from.start, "%s gives a pointer, but '%s' is expected", word, hint)
	}
	return p.f.Const(ir.OpOtherConst, hint, p.wholeSince(from))
}

// member reads a typed constant whose type is known beforehand.
func (p *parser) member(want *ir.Type) ir.Value {
	start := p.start
	if typ := p.valueType(); typ != want {
		p.failAt(start, "this member has type '%s', but '%s' is expected", typ, want)
	}
	return p.constant(want)
}

func (p *parser) aggregate(typ *ir.Type) ir.Value {
	p.nest()
	from, opening := p.mark(), p.tok
	p.next()
	packed := opening == '<' && p.tok == '{' && !typ.IsVector()
	kind, closing := ir.StructKind, token('}')
	switch {
	case packed:
		p.next()
	case opening == '<':
		kind, closing = ir.VectorKind, '>'
	case opening == '[':
		kind, closing = ir.ArrayKind, ']'
	}
	// A struct may be used above its definition, and then nothing is known of its fields.
	unknown := typ.Opaque && p.top != nil
	if typ.Kind != kind || typ.Scalable || typ.Packed != packed && !unknown {
		p.failAt(from.start, "these brackets do not suit a constant of type '%s'", typ)
	}
	base := len(p.valueStack)
	p.list(closing, func() {
		var member ir.Value
		switch i := uint64(len(p.valueStack) - base); {
		case unknown:
			member = p.typedConstant()
		case i >= typ.NumMembers():
			p.fail("too many members for type '%s'", typ)
		case kind == ir.StructKind:
			member = p.member(typ.Fields[i])
		default:
			member = p.member(typ.Elem)
		}
		p.valueStack = append(p.valueStack, member)
	})
	if packed {
		p.expect('>')
	}
	members := p.valueStack[base:]
	if uint64(len(members)) != typ.NumMembers() && !unknown {
		p.failAt(from.start, "this constant has %d members, but type '%s' has %d", len(members), typ, typ.NumMembers())
	}
	p.valueStack = p.valueStack[:base]
	p.depth--
	return p.f.Const(ir.OpAggregate, typ, p.wholeSince(from), members...)
}

// expression reads a constant expression after its opcode, in the form of any
// LLVM version. Its type is the hint, unless its spelling gives one.
func (p *parser) expression(from mark, op ir.Op, hint *ir.Type) ir.Value {
	if op < ir.OpFNeg || op >= ir.OpAlloca && op < ir.OpGEP || op > ir.OpInsertValue ||
		op == ir.OpPhi || op == ir.OpFreeze || op == ir.OpCall || op == ir.OpVAArg {
		p.failAt(from.start, "expected a value; there is no constant form of %s", op)
	}
	flags := p.flags(allowedFlags(op))
	if op == ir.OpGEP && p.acceptWord("inrange") {
		p.skipParens()
	}
	var predicate ir.Predicate
	if op == ir.OpICmp || op == ir.OpFCmp {
		predicate = p.predicate(op)
	}
	p.expect('(')
	var elem *ir.Type
	if op == ir.OpGEP {
		elem = p.typ()
		p.expect(',')
	}
	base := len(p.valueStack)
	for more := true; more; more = p.accept(',') {
		var operand ir.Value
		p.acceptWord("inrange")
		if p.tok == tokInt && op >= ir.OpExtractValue {
			operand = p.f.Index(int(p.unsigned(31, "an index")))
		} else {
			operand = p.typedConstant()
		}
		p.valueStack = append(p.valueStack, operand)
	}
	operands, typ := p.valueStack[base:], hint
	if least, most := operandCount(op); len(operands) < least || len(operands) > most {
		p.failAt(from.start, "this %s has the wrong number of operands: %d", op, len(operands))
	}
	if op.IsCast() {
		p.expectWord("to")
		typ = p.valueType()
	} else if op == ir.OpGEP {
		typ = p.gepType(from.start, operands)
	}
	p.expect(')')
	p.valueStack = p.valueStack[:base]
	// With typed pointers gone, such a cast would only hide a direct callee.
	if op == ir.OpBitCast && typ.Kind == ir.PointerKind && p.f.Type(operands[0]) == typ {
		p.replace(from, p.f.Literal(operands[0]))
		return operands[0]
	}
	v := p.f.Const(ir.OpConstExpr, typ, p.wholeSince(from), operands...)
	p.f.SetExprOp(v, op)
	p.f.SetFlags(v, flags)
	p.f.SetPredicate(v, predicate)
	if elem != nil {
		p.f.SetElemType(v, elem)
	}
	return v
}

// operandCount bounds the operands of a constant expression, counting indices.
func operandCount(op ir.Op) (least, most int) {
	switch {
	case op.IsCast(), op == ir.OpFNeg:
		return 1, 1
	case op == ir.OpGEP:
		return 1, math.MaxInt
	case op == ir.OpExtractValue:
		return 2, math.MaxInt
	case op == ir.OpInsertValue:
		return 3, math.MaxInt
	case op == ir.OpSelect, op == ir.OpInsertElement, op == ir.OpShuffleVector:
		return 3, 3
	}
	return 2, 2
}

// gepType returns the type of a getelementptr: its pointer's, spread over the lanes of any vector index.
func (p *parser) gepType(start int, operands []ir.Value) *ir.Type {
	typ := p.f.Type(operands[0])
	if !typ.HasPointerLanes() {
		p.failAt(start, "getelementptr needs a pointer, not '%s'", typ)
	}
	for _, index := range operands[1:] {
		if !typ.IsVector() {
			typ = p.m.Types.ShapedLike(p.f.Type(index), typ)
		}
	}
	return typ
}

// inlineAsm reads `asm flags "code", "constraints"`.
func (p *parser) inlineAsm() ir.Value {
	from := p.mark()
	p.next()
	for _, flag := range [...]string{"sideeffect", "alignstack", "inteldialect", "unwind"} {
		p.acceptWord(flag)
	}
	p.take(tokString, "the assembly code in quotes")
	p.expect(',')
	p.take(tokString, "the constraints in quotes")
	return p.f.Const(ir.OpAsm, ir.Ptr, p.textSince(from))
}
