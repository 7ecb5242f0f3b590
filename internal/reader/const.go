package reader

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

// isConstantWord reports whether a constant or inline assembly can start with word.
func isConstantWord(word string) bool {
	switch word {
	case "null", "true", "false", "undef", "poison", "zeroinitializer", "none", "splat", "asm",
		"blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth", "c":
		return true
	}
	return opNamed(word) != ssa.OpInvalid
}

func (p *parser) typedConstant() ssa.Value { return p.constant(p.valueType()) }

// constant reads a constant that must have the given type.
func (p *parser) constant(typ *ssa.Type) ssa.Value {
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
func (p *parser) untypedConstant(hint *ssa.Type) ssa.Value {
	switch p.tok {
	case tokInt:
		return p.literal(ssa.OpInt, hint, hint.Kind == ssa.IntKind && p.text()[0] != '+')
	case tokFloat:
		return p.literal(ssa.OpFloat, hint, hint.Kind == ssa.FloatKind)
	case tokBytes:
		return p.literal(ssa.OpString, p.m.Types.Array(uint64(len(ssa.Unquote(p.text()[1:]))), ssa.I8), true)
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
func (p *parser) literal(op ssa.Op, typ *ssa.Type, fits bool) ssa.Value {
	if !fits {
		p.expected("a value of type '" + typ.String() + "'")
	}
	v := p.f.Const(op, typ, p.text())
	p.next()
	return v
}

// global consumes the name of a global. If it is yet to be defined, its address must have the hinted type.
func (p *parser) global(hint *ssa.Type) *ssa.Global {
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
		if hint.Kind != ssa.PointerKind {
			p.fail("the address of '%s' is a pointer, but '%s' is expected", ref, hint)
		}
		g.Type = hint
	}
	p.next()
	return g
}

func (p *parser) wordConstant(hint *ssa.Type) ssa.Value {
	storable := hint != ssa.Label && hint != ssa.Metadata
	switch p.text() {
	case "null":
		return p.literal(ssa.OpNull, hint, hint.Kind == ssa.PointerKind)
	case "true", "false":
		return p.literal(ssa.OpInt, ssa.I1, true)
	case "undef":
		return p.literal(ssa.OpUndef, hint, storable)
	case "poison":
		return p.literal(ssa.OpPoison, hint, storable)
	case "zeroinitializer":
		return p.literal(ssa.OpZero, hint, storable)
	case "none":
		return p.literal(ssa.OpNone, hint, hint == ssa.Token)
	}
	p.nest()
	v := p.compoundConstant(hint)
	p.depth--
	return v
}

func (p *parser) compoundConstant(hint *ssa.Type) ssa.Value {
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
		return p.f.Const(ssa.OpSplat, hint, p.wholeSince(from), lane)
	case "c":
		text := p.take(tokString, "a string")
		p.replace(from, "c"+text)
		return p.f.Const(ssa.OpString, p.m.Types.Array(uint64(len(ssa.Unquote(text))), ssa.I8), "c"+text)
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
	if hint.Kind != ssa.PointerKind {
		p.failAt(from.start, "%s gives a pointer, but '%s' is expected", word, hint)
	}
	return p.f.Const(ssa.OpOtherConst, hint, p.wholeSince(from))
}

// member reads a typed constant whose type is known beforehand.
func (p *parser) member(want *ssa.Type) ssa.Value {
	start := p.start
	if typ := p.valueType(); typ != want {
		p.failAt(start, "this member has type '%s', but '%s' is expected", typ, want)
	}
	return p.constant(want)
}

func (p *parser) aggregate(typ *ssa.Type) ssa.Value {
	p.nest()
	from, opening := p.mark(), p.tok
	p.next()
	packed := opening == '<' && p.tok == '{' && !typ.IsVector()
	kind, closing := ssa.StructKind, token('}')
	switch {
	case packed:
		p.next()
	case opening == '<':
		kind, closing = ssa.VectorKind, '>'
	case opening == '[':
		kind, closing = ssa.ArrayKind, ']'
	}
	// A struct may be used above its definition, and then nothing is known of its fields.
	unknown := typ.Opaque && p.top != nil
	if typ.Kind != kind || typ.Scalable || typ.Packed != packed && !unknown {
		p.failAt(from.start, "these brackets do not suit a constant of type '%s'", typ)
	}
	base := len(p.valueStack)
	p.list(closing, func() {
		var member ssa.Value
		switch i := uint64(len(p.valueStack) - base); {
		case unknown:
			member = p.typedConstant()
		case i >= typ.NumMembers():
			p.fail("too many members for type '%s'", typ)
		case kind == ssa.StructKind:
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
	return p.f.Const(ssa.OpAggregate, typ, p.wholeSince(from), members...)
}

// expression reads a constant expression after its opcode, in the form of any
// LLVM version. Its type is the hint, unless its spelling gives one.
func (p *parser) expression(from mark, op ssa.Op, hint *ssa.Type) ssa.Value {
	if op < ssa.OpFNeg || op >= ssa.OpAlloca && op < ssa.OpGEP || op > ssa.OpInsertValue ||
		op == ssa.OpPhi || op == ssa.OpFreeze || op == ssa.OpCall || op == ssa.OpVAArg {
		p.failAt(from.start, "expected a value; there is no constant form of %s", op)
	}
	flags := p.flags(allowedFlags(op))
	if op == ssa.OpGEP && p.acceptWord("inrange") {
		p.skipParens()
	}
	var predicate ssa.Predicate
	if op == ssa.OpICmp || op == ssa.OpFCmp {
		predicate = p.predicate(op)
	}
	p.expect('(')
	var elem *ssa.Type
	if op == ssa.OpGEP {
		elem = p.typ()
		p.expect(',')
	}
	base := len(p.valueStack)
	for more := true; more; more = p.accept(',') {
		var operand ssa.Value
		if p.acceptWord("inrange"); p.tok == tokInt && op >= ssa.OpExtractValue {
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
	} else if op == ssa.OpGEP {
		typ = p.gepType(from.start, operands)
	}
	p.expect(')')
	p.valueStack = p.valueStack[:base]
	// With typed pointers gone, such a cast would only hide a direct callee.
	if op == ssa.OpBitCast && typ.Kind == ssa.PointerKind && p.f.Type(operands[0]) == typ {
		p.replace(from, p.f.Literal(operands[0]))
		return operands[0]
	}
	v := p.f.Const(ssa.OpConstExpr, typ, p.wholeSince(from), operands...)
	p.f.SetExprOp(v, op)
	p.f.SetFlags(v, flags)
	p.f.SetPredicate(v, predicate)
	if elem != nil {
		p.f.SetElemType(v, elem)
	}
	return v
}

// operandCount bounds the operands of a constant expression, counting indices.
func operandCount(op ssa.Op) (least, most int) {
	switch {
	case op.IsCast(), op == ssa.OpFNeg:
		return 1, 1
	case op == ssa.OpGEP:
		return 1, math.MaxInt
	case op == ssa.OpExtractValue:
		return 2, math.MaxInt
	case op == ssa.OpInsertValue:
		return 3, math.MaxInt
	case op == ssa.OpSelect, op == ssa.OpInsertElement, op == ssa.OpShuffleVector:
		return 3, 3
	}
	return 2, 2
}

// gepType returns the type of a getelementptr: its pointer's, spread over the lanes of any vector index.
func (p *parser) gepType(start int, operands []ssa.Value) *ssa.Type {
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
func (p *parser) inlineAsm() ssa.Value {
	from := p.mark()
	p.next()
	for _, flag := range [...]string{"sideeffect", "alignstack", "inteldialect", "unwind"} {
		p.acceptWord(flag)
	}
	p.take(tokString, "the assembly code in quotes")
	p.expect(',')
	p.take(tokString, "the constraints in quotes")
	return p.f.Const(ssa.OpAsm, ssa.Ptr, p.textSince(from))
}
