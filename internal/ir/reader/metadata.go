package reader

import "github.com/rs4gc/rs4gc/internal/ir"

// metadata reads one metadata operand: a node, a string or a typed value.
func (p *parser) metadata() {
	switch p.tok {
	case tokMetaNumber:
		p.useNode(p.number(p.text()[1:]), p.start)
		p.next()
	case tokMetaName:
		p.next()
		p.nodeFields('(', ')')
	case '!':
		start := p.start
		p.next()
		switch p.tok {
		case tokString:
			p.next()
		case tokInt:
			p.useNode(uint32(p.unsigned(32, "the number of a node")), start)
		default:
			p.tuple()
		}
	default:
		p.valueInMetadata()
	}
}

func (p *parser) useNode(number uint32, offset int) {
	switch {
	case p.m.Nodes.Text(number) != "":
	case p.top != nil:
		p.top.nodeUses = append(p.top.nodeUses, nodeUse{number, int32(offset)})
	default:
		p.failUndefinedNode(number, offset)
	}
}

func (p *parser) failUndefinedNode(number uint32, offset int) {
	p.failAt(offset, "use of undefined metadata '!%d'; the file may have been cut short", number)
}

func (p *parser) tuple() {
	p.nest()
	p.expect('{')
	template := p.template
	p.template = nil // a tuple cannot name locals
	p.list('}', func() {
		if !p.acceptWord("null") {
			p.metadata()
		}
	})
	p.template = template
	p.depth--
}

// nodeFields reads the body of a specialized node or a debug record. It knows
// no field by name, so those of any version pass through.
func (p *parser) nodeFields(opening, closing token) {
	if opening == '(' && p.tok == '(' {
		if end := p.skimFields(p.start); end != 0 {
			p.seek(end)
			return
		}
	}
	p.nest()
	p.expect(opening)
	for more := p.tok != closing; more; more = p.accept(',') {
		isList := p.tok == tokLabel && p.text() == "operands:"
		p.accept(tokLabel)
		if isList && p.tok == '{' {
			p.nodeFields('{', '}')
			continue
		}
		for p.fieldValue(); p.accept('|'); {
			p.fieldValue()
		}
	}
	if !p.accept(closing) {
		p.expected("',' or '" + string(rune(closing)) + "'")
	}
	p.depth--
}

func (p *parser) fieldValue() {
	switch p.tok {
	case tokWord:
		if word := p.text(); word[0] >= 'a' && isTypeWord(word) {
			p.valueInMetadata()
			break
		}
		p.next()
		if p.tok == '(' {
			p.skipParens()
		}
	case tokInt, tokFloat, tokString:
		p.next()
	case '(':
		p.nodeFields('(', ')')
	case tokMetaNumber, tokMetaName, '!', '<', '[', '{', tokLocal, tokLocalNumber:
		p.metadata()
	default:
		p.expected("the value of a metadata field")
	}
}

func (p *parser) valueInMetadata() {
	typ := p.valueType()
	t := p.template
	if t == nil || p.tok != tokLocal && p.tok != tokLocalNumber {
		p.constant(typ)
		return
	}
	if typ == ir.Label {
		p.blockOperand()
		return
	}
	if p.isVerbatim(t.from) && !p.afterGap {
		t.pieces = append(t.pieces, p.src[t.from.start:p.start])
	} else {
		t.pieces = append(t.pieces, p.textSince(t.from)+" ")
	}
	t.locals = append(t.locals, p.local(typ))
	t.from = p.mark()
}

// A templateBuilder cuts metadata text at the local values that it names.
type templateBuilder struct {
	from   mark
	pieces ir.Template
	locals []ir.Value
}

// templated reads a debug record or a metadata argument as a value.
func (p *parser) templated(op ir.Op, typ *ir.Type) ir.Value {
	t := &p.body.template
	t.from, t.pieces, t.locals = p.mark(), t.pieces[:0], t.locals[:0]
	p.template = t
	if op == ir.OpDebugRecord {
		p.next()
		p.nodeFields('(', ')')
	} else {
		p.metadata()
	}
	p.template = nil
	t.pieces = append(t.pieces, p.textSince(t.from))
	v := p.f.NewValue(op, typ, t.locals...)
	p.f.SetTemplate(v, t.pieces)
	return v
}

// attachment reads "!kind node".
func (p *parser) attachment() ir.Attachment {
	skimmed, isPlain := p.skimAttachment()
	if isPlain {
		return skimmed
	}
	kind := p.take(tokMetaName, "a metadata attachment, such as !dbg")
	from := p.mark()
	p.node()
	return ir.Attachment{Kind: kind[1:], Node: p.textSince(from)}
}

func (p *parser) node() {
	if p.tok != tokMetaNumber && p.tok != tokMetaName && (p.tok != '!' || p.at(p.end) == '"') {
		p.expected("a metadata node")
	}
	p.metadata()
}

// nodeDefinition reads "!N = ...".
func (p *parser) nodeDefinition() {
	number := p.number(p.text()[1:])
	if p.m.Nodes.Text(number) != "" {
		p.fail("metadata '!%d' is defined twice", number)
	}
	p.next()
	p.expect('=')
	from := p.mark()
	p.acceptWord("distinct")
	if p.tok == tokMetaName {
		p.metadata()
	} else {
		if p.tok != '!' {
			p.expected("a metadata node, such as !{...}")
		}
		p.next()
		p.tuple()
	}
	p.m.Nodes.Define(number, p.textSince(from))
}

// namedMetadata reads "!name = !{...}".
func (p *parser) namedMetadata() {
	p.next()
	p.expect('=')
	p.expect('!')
	p.expect('{')
	p.list('}', p.node)
}
