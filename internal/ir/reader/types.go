package reader

import (
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// maxAliasLen bounds the spelling of a type that has another name. Such names
// are expanded wherever they are used, so a chain of them could double at each step.
const maxAliasLen = 4096

type namedType struct {
	typ     *ir.Type
	defined bool
	// Lower bounds on the levels of named structs around it and within it.
	around, within int
	pointee        *ir.Type // of a name for a typed pointer
	pos            int      // of the definition, or until then of the first use
}

func keywordType(word string) *ir.Type {
	switch word {
	case "ptr":
		return ir.Ptr
	case "i1":
		return ir.I1
	case "i8":
		return ir.I8
	case "i32":
		return ir.I32
	case "i64":
		return ir.I64
	case "void":
		return ir.Void
	case "label":
		return ir.Label
	case "token":
		return ir.Token
	case "metadata":
		return ir.Metadata
	case "half":
		return ir.Half
	case "bfloat":
		return ir.BFloat
	case "float":
		return ir.Float
	case "double":
		return ir.Double
	case "x86_fp80":
		return ir.X86FP80
	case "fp128":
		return ir.FP128
	case "ppc_fp128":
		return ir.PPCFP128
	case "x86_amx":
		return ir.X86AMX
	case "x86_mmx":
		return ir.X86MMX
	}
	return nil
}

func isIntTypeWord(word string) bool {
	return len(word) > 1 && word[0] == 'i' && classes[word[1]]&digit != 0
}

func isTypeWord(word string) bool {
	return isIntTypeWord(word) || keywordType(word) != nil || word == "target"
}

// valueType reads a type that a value can have.
func (p *parser) valueType() *ir.Type {
	start := p.start
	typ := p.typ()
	if typ.Kind == ir.VoidKind || typ.Kind == ir.FunctionKind {
		p.failAt(start, "a value cannot have type '%s'", typ)
	}
	return typ
}

func (p *parser) typ() *ir.Type {
	from := p.mark()
	var typ, pointee *ir.Type
	// The commonest type in managed code would otherwise take five tokens.
	if gcPointer := "ptr addrspace(1)"; strings.HasPrefix(p.src[p.start:], gcPointer) {
		p.seek(p.start + len(gcPointer))
		typ = ir.Ptr1
	} else {
		typ, pointee = p.baseType()
	}
	for depth := p.depth; ; depth++ {
		p.checkDepth(p.start, depth)
		switch {
		case p.tok == '(':
			typ, pointee = p.functionType(typ), nil
			p.checkTypesFit(from.start)
		case p.tok == '*' || p.isWord("addrspace"):
			if typ == ir.Void || typ == ir.Label || typ.Kind == ir.PointerKind && pointee == nil && p.src[from.start] == 'p' {
				p.fail("there is no pointer to '%s'; write ptr", typ)
			}
			space := p.addressSpace(0)
			p.expect('*')
			typ, pointee = p.m.Types.Pointer(space), typ
			p.replace(from, typ.String())
		default:
			p.pointee = pointee
			return typ
		}
	}
}

func (p *parser) baseType() (typ, pointee *ir.Type) {
	switch p.tok {
	case tokWord:
		return p.wordType(), nil
	case tokLocal, tokLocalNumber:
		named := p.namedType()
		p.next()
		return named.typ, named.pointee
	}
	start := p.start
	typ = p.bracketedType()
	p.checkTypesFit(start)
	return typ, nil
}

func (p *parser) checkTypesFit(offset int) {
	if p.m.Types.IsFull() {
		p.failAt(offset, "the module's types take more than %d bytes, which is the limit; name their inner parts", ir.MaxTypeBytes)
	}
}

func (p *parser) bracketedType() *ir.Type {
	switch p.tok {
	case '{':
		return p.literalStruct(false)
	case '[':
		p.next()
		length, elem := p.sequence(64, ']')
		return p.m.Types.Array(length, elem)
	case '<':
		start := p.start
		p.next()
		if p.tok == '{' {
			return p.literalStruct(true)
		}
		scalable := p.acceptWord("vscale")
		if scalable {
			p.expectWord("x")
		}
		length, elem := p.sequence(32, '>')
		if length == 0 || elem.Kind != ir.IntKind && elem.Kind != ir.FloatKind && elem.Kind != ir.PointerKind && elem.Kind != ir.TargetKind {
			p.failAt(start, "a vector has one or more lanes of integer, floating-point or pointer type")
		}
		return p.m.Types.Vector(length, scalable, elem)
	}
	p.expected("a type")
	return nil
}

func (p *parser) wordType() *ir.Type {
	word := p.text()
	switch typ := keywordType(word); {
	case typ == ir.Ptr:
		p.next()
		return p.m.Types.Pointer(p.addressSpace(0))
	case typ != nil:
		p.next()
		return typ
	case word == "target":
		return p.targetType()
	case !isIntTypeWord(word):
		p.expected("a type")
	}
	end := p.skip(p.start+1, digit)
	bits := p.number(p.src[p.start+1 : end])
	if bits == 0 || bits > 1<<23 {
		p.fail("an integer type has from 1 to %d bits", 1<<23)
	}
	p.seek(end)
	return p.m.Types.Int(bits)
}

// addressSpace reads "addrspace(N)" if it is there.
func (p *parser) addressSpace(otherwise uint32) uint32 {
	if !p.acceptWord("addrspace") {
		return otherwise
	}
	p.expect('(')
	space, named := p.m.Layout.NamedSpace(ir.Unquote(p.text()))
	if !named || !p.accept(tokString) {
		space = uint32(p.unsigned(24, `an address space: a 24-bit number, "A", "G", "P" or a name from the data layout`))
	}
	p.expect(')')
	return space
}

func (p *parser) namedType() *namedType {
	ref := p.ref()
	named := p.file.types[ref]
	if named == nil {
		if p.top == nil {
			p.blameUnknownAttr("'" + ref + "' is not a type")
			p.fail("use of undefined type '%s'", ref)
		}
		named = &namedType{typ: p.m.Types.Named(ref), pos: p.start}
		p.file.types[ref] = named
	}
	return named
}

func (p *parser) memberType() *ir.Type {
	start := p.start
	p.nest()
	typ := p.valueType()
	p.depth--
	if typ == ir.Label || typ == ir.Metadata || typ == ir.Token {
		p.failAt(start, "an aggregate or vector cannot hold '%s'", typ)
	}
	return typ
}

// sequence reads "N x T" and the mark that closes it.
func (p *parser) sequence(lengthBits int, closing token) (uint64, *ir.Type) {
	length := p.unsigned(lengthBits, "a number of elements")
	p.expectWord("x")
	elem := p.memberType()
	p.expect(closing)
	return length, elem
}

// fields reads a struct's body from its '{'. The result is good until the next type is read.
func (p *parser) fields(packed bool) []*ir.Type {
	base := len(p.typeStack)
	p.expect('{')
	p.list('}', func() {
		field := p.memberType()
		p.typeStack = append(p.typeStack, field)
	})
	if packed {
		p.expect('>')
	}
	fields := p.typeStack[base:]
	p.typeStack = p.typeStack[:base]
	return fields
}

func (p *parser) literalStruct(packed bool) *ir.Type {
	return p.m.Types.Struct(packed, p.fields(packed)...)
}

func (p *parser) functionType(result *ir.Type) *ir.Type {
	if result.Kind == ir.FunctionKind || result == ir.Label || result == ir.Metadata {
		p.fail("a function cannot return '%s'", result)
	}
	p.nest()
	p.next()
	base, variadic := len(p.typeStack), false
	p.list(')', func() {
		if variadic {
			p.fail("'...' must be the last parameter")
		}
		variadic = p.accept(tokEllipsis)
		if !variadic {
			param := p.valueType()
			p.typeStack = append(p.typeStack, param)
		}
	})
	p.depth--
	params := p.typeStack[base:]
	p.typeStack = p.typeStack[:base]
	return p.m.Types.Function(result, variadic, params...)
}

func (p *parser) targetType() *ir.Type {
	p.nest()
	p.next()
	p.expect('(')
	text := "target(" + ir.QuoteString(ir.Unquote(p.take(tokString, "the name of a target type")))
	var parameters strings.Builder
	for p.accept(',') {
		parameters.WriteString(", ")
		if p.tok == tokInt {
			parameters.WriteString(strconv.FormatUint(p.unsigned(32, "an unsigned parameter"), 10))
		} else {
			parameters.WriteString(p.typ().String())
		}
	}
	p.expect(')')
	p.depth--
	p.checkTypesFit(p.prevEnd - 1)
	return p.m.Types.Target(text + parameters.String() + ")")
}

// typeDefinition reads "%name = type ...".
func (p *parser) typeDefinition() {
	ref, start := p.ref(), p.start
	usedBefore := p.file.types[ref] != nil
	named := p.namedType()
	if named.defined {
		p.fail("type '%s' is defined twice", ref)
	}
	named.defined, named.pos = true, start
	p.next()
	p.expect('=')
	p.expectWord("type")
	if p.acceptWord("opaque") {
		return
	}
	ahead := p.lexer
	packed := ahead.accept('<')
	if ahead.tok == '{' {
		p.lexer = ahead
		named.typ.Fields = append([]*ir.Type(nil), p.fields(packed)...)
		named.typ.Packed, named.typ.Opaque = packed, false
		p.checkChain(named)
		return
	}
	// Anything else is another name for that type.
	delete(p.file.types, ref)
	aliased := p.typ()
	if usedBefore || p.file.types[ref] != nil {
		p.failAt(start, "type '%s' is not a struct, so it must be defined before it is used", ref)
	}
	if len(aliased.String()) > maxAliasLen {
		p.failAt(start, "type '%s' stands for more than %d bytes of text, which is the limit; make it a struct", ref, maxAliasLen)
	}
	p.file.types[ref] = &namedType{typ: aliased, defined: true, pointee: p.pointee, pos: start}
}

// checkChain refuses a long chain of structs, each holding the next, without
// waiting for the end of the file. Sealing the types has the last word.
func (p *parser) checkChain(outer *namedType) {
	for _, field := range outer.typ.Fields {
		for field.Elem != nil {
			field = field.Elem
		}
		if !field.IsNamed() {
			continue
		}
		inner := p.file.types[field.String()]
		if inner == nil || inner == outer {
			continue
		}
		inner.around, outer.within = max(inner.around, outer.around+1), max(outer.within, inner.within+1)
	}
	p.checkDepth(outer.pos, outer.around+outer.within)
}
