package reader

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The keywords that come before the type of any global, of a variable only, and after a variable's commas.
const (
	linkageWords = " private internal available_externally linkonce weak common appending extern_weak linkonce_odr" +
		" weak_odr external dso_local dso_preemptable default hidden protected dllimport dllexport "
	variableWords = " unnamed_addr local_unnamed_addr thread_local externally_initialized "
	propertyWords = " section partition comdat code_model no_sanitize_address no_sanitize_hwaddress" +
		" no_sanitize_memtag sanitize_address_dyninit "
)

// defineGlobal consumes the name of a global that is being declared or defined.
func (p *parser) defineGlobal(kind ir.GlobalKind) *ir.Global {
	if p.tok != tokGlobal {
		p.expected("a name that starts with '@'")
	}
	ref := p.ref()
	if ref == `@""` {
		ref = "@" + strconv.FormatUint(uint64(p.top.nextNumber), 10)
	}
	g := p.m.Mention(ref, p.pos())
	if g.Kind != ir.Undefined {
		p.fail("'%s' is defined twice", ref)
	}
	if classes[ref[1]]&digit != 0 {
		p.top.nextNumber = p.nextAfter(p.number(ref[1:]), p.top.nextNumber, p.start)
	}
	g.Kind, g.Pos = kind, p.pos()
	p.m.Items = append(p.m.Items, ir.Item{Global: g})
	p.next()
	return g
}

// nextAfter checks that unnamed things are numbered in rising order, and returns the next free number.
func (p *parser) nextAfter(number, next uint32, offset int) uint32 {
	if number < next {
		p.failAt(offset, "number %d is taken or out of order; the next free one is %d", number, next)
	}
	return number + 1
}

func (p *parser) setAddressType(g *ir.Global, typ *ir.Type) {
	if g.Type != nil && g.Type != typ {
		p.failAt(int(g.Pos), "the address of '%s' has type '%s', but it was used above as '%s'", g.Ref, typ, g.Type)
	}
	g.Type = typ
}

// variable reads a global variable, an alias or an ifunc.
func (p *parser) variable() {
	from := p.mark()
	g := p.defineGlobal(ir.Variable)
	p.expect('=')
	var space uint32
	isDeclaration := false
	for !p.isWord("global") && !p.isWord("constant") && !p.isWord("alias") && !p.isWord("ifunc") {
		word := p.text()
		switch {
		case word == "addrspace":
			space = p.addressSpace(0)
			continue
		case !isOneOf(word, linkageWords+variableWords):
			p.expected("'global', 'constant' or a linkage, such as 'internal'")
		}
		isDeclaration = isDeclaration || word == "external" || word == "extern_weak"
		g.IsThreadLocal = g.IsThreadLocal || word == "thread_local"
		g.IsLocal = p.noteLinkage(g.IsLocal)
		p.next()
		if word == "thread_local" && p.accept('(') {
			p.oneOf(" localdynamic initialexec localexec ", "'localdynamic', 'initialexec' or 'localexec'")
			p.expect(')')
		}
	}
	keyword := p.take(tokWord, "")
	switch keyword {
	case "alias", "ifunc":
		p.aliasTarget(g, keyword == "alias")
	default:
		g.IsConstant, g.ValueType = keyword == "constant", p.valueType()
		p.setAddressType(g, p.m.Types.Pointer(space))
		if !isDeclaration {
			g.Body = p.pos()
			p.constant(g.ValueType)
			g.BodyEnd = diag.Pos(p.prevEnd)
		}
	}
	for p.accept(',') {
		p.globalProperty(g)
	}
	g.Text = p.textSince(from)
	if p.tok == tokGroup || p.tok == tokString || p.tok == tokWord && ir.IsKnownAttr(p.text()) {
		p.headingAttrs(g)
	}
}

// noteLinkage reports whether a global is private or internal, given the current word and what those before it said.
func (p *parser) noteLinkage(isLocal bool) bool {
	word := p.text()
	if isLocal && (word == "hidden" || word == "protected") {
		p.fail("a private or internal global cannot be %s; remove this word", word)
	}
	return isLocal || word == "private" || word == "internal"
}

func (p *parser) aliasTarget(g *ir.Global, isAlias bool) {
	g.Kind, g.ValueType = ir.Alias, p.typ()
	p.expect(',')
	var target ir.Value
	if p.tok == tokWord && opNamed(p.text()) != ir.OpInvalid { // an expression here states no type
		from := p.mark()
		g.Body = p.pos()
		target = p.untypedConstant(ir.Ptr)
		if literal := p.f.Literal(target); !strings.HasPrefix(p.src[from.start:], literal[:min(len(literal), len("bitcast"))]) {
			p.replace(from, p.f.Type(target).String()+" "+literal) // a cast that did nothing is gone
		}
	} else {
		typ := p.valueType()
		g.Body = p.pos()
		target = p.constant(typ)
	}
	g.BodyEnd = diag.Pos(p.prevEnd)
	if p.f.Type(target).Kind != ir.PointerKind {
		p.failAt(int(g.Body), "an alias must name a pointer")
	}
	p.setAddressType(g, p.f.Type(target))
	if isAlias {
		g.Aliasee = p.f.GlobalOf(target)
	}
}

// globalProperty reads one of section, comdat, align, a metadata attachment and the like.
func (p *parser) globalProperty(g *ir.Global) {
	if p.tok == tokMetaName {
		p.attachment()
		return
	}
	start := p.start
	word := p.take(tokWord, "a property such as 'align' or 'section'")
	switch {
	case word == "align":
		inParens := p.accept('(')
		p.alignmentValue()
		if inParens {
			p.expect(')')
		}
	case word == "comdat":
		ref := "$" + ir.Quote(g.Name)
		if p.accept('(') {
			if p.tok != tokComdat {
				p.expected("the name of a comdat")
			}
			ref = p.ref()
			p.next()
			p.expect(')')
		}
		p.top.comdatUses = append(p.top.comdatUses, comdatUse{ref, start})
	case word == "section" || word == "partition" || word == "code_model":
		p.take(tokString, "a string")
	case word == "sanitize_memtag" || isOneOf(word, propertyWords):
	default:
		p.checkSpelling(start, word)
		if p.tok == '(' {
			p.skipParens()
		} else if p.tok != ',' && p.tok != tokGroup && p.tok != tokEOF && !p.startsLine {
			p.failAt(start, "unknown property '%s'; check its spelling", word)
		}
	}
}

// headingAttrs reads a global's attributes, whose groups are defined further
// down. A function's alignment may stand among them; it is returned as a suffix.
func (p *parser) headingAttrs(g *ir.Global) (alignment string) {
	groups := p.attrsAndGroups(afterHeading, nil)
	p.checkAttrWords(afterHeading)
	inline := slices.DeleteFunc(slices.Clone(p.attrList), func(attr ir.Attr) bool {
		number, isAlign := strings.CutPrefix(string(attr), "align=")
		if isAlign && g.Kind != ir.Function {
			p.failAt(p.lastAttrs.start, "a variable's alignment needs a comma before it")
		}
		if isAlign {
			alignment = "align " + number
		}
		return isAlign
	})
	if len(groups)+len(inline) > 0 {
		p.top.groupUses = append(p.top.groupUses, groupUse{g, p.src[p.lastAttrs.start:p.prevEnd], inline, groups})
	}
	return alignment
}

// function reads a declaration, or a definition less its body.
func (p *parser) function() {
	isDefinition := p.take(tokWord, "") == "define"
	from := p.mark()
	for !isDefinition && p.tok == tokMetaName {
		p.attachment()
	}
	isLocal := false
	for ; p.tok == tokWord && !isTypeWord(p.text()) && isOneOf(p.text(), linkageWords); p.next() {
		isLocal = p.noteLinkage(isLocal)
	}
	linkage, callConv, resultAttrs := p.textSince(from), p.callConv(), p.attrs(beforeType)
	resultStart := p.start
	result := p.typ()
	if result.Kind == ir.FunctionKind || result == ir.Label || result == ir.Metadata {
		p.failAt(resultStart, "a function cannot return '%s'", result)
	}
	g := p.defineGlobal(ir.Function)
	g.Linkage, g.IsLocal, g.CallConv, g.ResultAttrs = linkage, isLocal, callConv, resultAttrs
	g.Intrinsic = ir.IntrinsicNamed(g.Name)
	p.parameters(g, result, isDefinition)

	from = p.mark()
	_ = p.acceptWord("unnamed_addr") || p.acceptWord("local_unnamed_addr")
	p.setAddressType(g, p.m.Types.Pointer(p.addressSpace(p.m.Layout.ProgramSpace)))
	g.Placement = p.textSince(from)
	alignment := p.headingAttrs(g)
	from = p.mark()
	p.functionProperties(g, isDefinition)
	g.Suffix = p.textSince(from)
	if alignment != "" {
		g.Suffix = strings.TrimSuffix(alignment+" "+g.Suffix, " ")
	}
	if isDefinition {
		g.Body = p.pos()
		p.skipBody()
		g.BodyEnd = diag.Pos(p.prevEnd)
	}
}

func (p *parser) parameters(g *ir.Global, result *ir.Type, isDefinition bool) {
	p.expect('(')
	base, variadic := len(p.typeStack), false
	var attrRoom [8]*ir.Attrs
	var nameRoom [8]string
	attrs, names, lastWithAttrs := attrRoom[:0], nameRoom[:0], 0
	p.list(')', func() {
		if variadic {
			p.fail("'...' must be the last parameter")
		}
		variadic = p.accept(tokEllipsis)
		if variadic {
			return
		}
		typ := p.valueType()
		p.typeStack = append(p.typeStack, typ)
		attrs = append(attrs, p.attrs(beforeValue))
		if attrs[len(attrs)-1] != nil {
			lastWithAttrs = len(attrs)
		}
		name := ""
		if p.tok == tokLocal || p.tok == tokLocalNumber {
			name = p.text()
			p.next()
		}
		names = append(names, name)
	})
	g.ValueType = p.m.Types.Function(result, variadic, p.typeStack[base:]...)
	p.typeStack = p.typeStack[:base]
	g.ParamAttrs = append(g.ParamAttrs, attrs[:lastWithAttrs]...)
	if isDefinition {
		g.ParamNames = append(g.ParamNames, names...)
	}
}

func (p *parser) functionProperties(g *ir.Global, isDefinition bool) {
	for {
		switch {
		case p.isWord("section"), p.isWord("partition"), p.isWord("comdat"), p.isWord("align"), isDefinition && p.tok == tokMetaName:
			p.globalProperty(g)
		case p.acceptWord("gc"):
			g.GC = ir.Unquote(p.take(tokString, "the name of a collector in quotes"))
		case p.acceptWord("prefix"), p.acceptWord("prologue"):
			p.typedConstant()
		case p.acceptWord("personality"):
			g.Personality = p.f.Literal(p.typedConstant())
		default:
			return
		}
	}
}
