package reader

import (
	"sync"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// MaxSourceSize is the length in bytes of the longest module that can be read.
const MaxSourceSize = diag.MaxSourceSize

// topLevel holds what can only be settled once the whole top level is read.
type topLevel struct {
	mentioned  []*ir.Global // before their definitions
	nodeUses   []nodeUse    // likewise
	groupUses  []groupUse
	comdats    map[string]bool
	comdatUses []comdatUse
	landmarks  landmarks
	nextNumber uint32 // for an unnamed global
	itemStart  int    // of the last item that started a line, or -1 after the last
	// The source range of the last entry of the module's trailer, if it can still grow.
	trailerStart, trailerEnd int
}

type nodeUse struct {
	number uint32
	offset int32
}

type groupUse struct {
	global  *ir.Global
	spelled string
	inline  []ir.Attr
	groups  []uint32
}

type comdatUse struct {
	ref    string
	offset int
}

// Read parses the top level of a module. The error is a *diag.Diagnostic.
func Read(source string, options Options) (file *File, err error) {
	if len(source) > MaxSourceSize {
		return nil, diag.Errorf(0, "the module is longer than %d bytes, which is the limit; split it", MaxSourceSize)
	}
	m := ir.NewModule(source)
	p := &parser{
		lexer: lexer{src: source},
		file:  &File{Module: m, options: options, types: map[string]*namedType{}, groups: map[uint32][]ir.Attr{}},
		m:     m,
		f:     &ir.Func{},
		top:   &topLevel{comdats: map[string]bool{}},
	}
	p.file.namePrefix = sync.OnceValue(func() string { return unusedPrefix(source) })
	defer p.blameWideText(&err)
	defer p.blameLongString(&err)
	defer catch(&err)
	p.f.Reset(m, nil)
	p.imposeTarget()
	var search sync.WaitGroup // nothing else can use a second core yet
	search.Go(p.file.findBlockAddresses)
	defer search.Wait()
	for p.next(); p.tok != tokEOF; {
		p.patches = p.patches[:0]
		if p.startsLine {
			p.top.itemStart = p.start
		}
		if p.f.NumValues() > 1024 || p.copied > 1<<20 {
			p.f.Reset(m, nil)
			p.copied = 0
		}
		p.item()
	}
	p.top.itemStart = -1
	search.Wait()
	p.checkDefinitions()
	p.resolveGroups()
	return p.file, nil
}

func (p *parser) item() {
	from := p.mark()
	switch p.tok {
	case tokMetaNumber:
		p.nodeDefinition()
		p.addToTrailer(from)
	case tokMetaName:
		p.namedMetadata()
		p.addToTrailer(from)
	case tokSummary:
		p.summary()
		p.addToTrailer(from)
	case tokGlobal:
		p.variable()
	case tokLocal, tokLocalNumber:
		p.typeDefinition()
		p.addText(from)
	case tokComdat:
		p.comdat()
		p.addText(from)
	default:
		p.keywordItem()
	}
}

func (p *parser) keywordItem() {
	from := p.mark()
	switch p.text() {
	case "declare", "define":
		p.function()
	case "attributes":
		p.attrGroup()
	case "target":
		p.target()
	case "source_filename":
		p.next()
		p.expect('=')
		p.take(tokString, "a file name in quotes")
		p.addText(from)
	case "module":
		p.next()
		p.expectWord("asm")
		p.take(tokString, "assembly code in quotes")
		p.addText(from)
	case "uselistorder", "uselistorder_bb":
		p.moduleUseListOrder()
		if !p.file.options.WillEdit {
			p.addText(from)
		}
	default:
		p.expected("a definition or declaration of LLVM IR")
	}
}

func (p *parser) addText(from mark) {
	p.m.Items = append(p.m.Items, ir.Item{Text: p.textSince(from)})
}

// addToTrailer joins neighbouring lines, so that a large debug section is a few long spans.
func (p *parser) addToTrailer(from mark) {
	top, trailer := p.top, p.m.Trailer
	switch {
	case !p.isVerbatim(from):
		p.m.Trailer, top.trailerEnd = append(trailer, p.textSince(from)), 0
	case top.trailerEnd != 0 && from.start == top.trailerEnd+1 && p.src[top.trailerEnd] == '\n':
		trailer[len(trailer)-1], top.trailerEnd = p.src[top.trailerStart:p.prevEnd], p.prevEnd
	default:
		p.m.Trailer, top.trailerStart, top.trailerEnd = append(trailer, p.src[from.start:p.prevEnd]), from.start, p.prevEnd
	}
}

// imposeTarget states the triple and the layout that the options give.
func (p *parser) imposeTarget() {
	options := p.file.options
	if options.Triple+options.Layout == "" {
		return
	}
	if err := p.m.SetTarget(options.Triple, options.Layout); err != nil {
		p.failAt(0, "%v", err)
	}
	if options.Layout != "" {
		p.m.Items = append(p.m.Items, ir.Item{Text: "target datalayout = " + ir.QuoteString(options.Layout)})
	}
	if options.Triple != "" {
		p.m.Items = append(p.m.Items, ir.Item{Text: "target triple = " + ir.QuoteString(options.Triple)})
	}
}

func (p *parser) target() {
	from := p.mark()
	p.next()
	isTriple := p.acceptWord("triple")
	if !isTriple && !p.acceptWord("datalayout") {
		p.expected("'triple' or 'datalayout'")
	}
	p.expect('=')
	start := p.start
	value := ir.Unquote(p.take(tokString, "a string"))
	if isTriple && p.file.options.Triple != "" || !isTriple && p.file.options.Layout != "" {
		return
	}
	p.addText(from)
	triple, layout := p.m.Triple, value
	if isTriple {
		triple, layout = value, p.m.LayoutText
	}
	err := p.m.SetTarget(triple, layout)
	if err != nil {
		p.failAt(start, "%v", err)
	}
}

func (p *parser) comdat() {
	ref := p.ref()
	if p.top.comdats[ref] {
		p.fail("comdat '%s' is defined twice", ref)
	}
	p.top.comdats[ref] = true
	p.next()
	p.expect('=')
	p.expectWord("comdat")
	p.oneOf(" any exactmatch largest nodeduplicate samesize ", "a selection kind, such as 'any'")
}

func (p *parser) summary() {
	p.next()
	p.expect('=')
	if !p.accept(tokLabel) {
		p.take(tokWord, "the kind of a summary entry")
		p.expect(':')
	}
	if !p.accept(tokInt) {
		p.skipParens()
	}
}

func (p *parser) moduleUseListOrder() {
	if p.acceptWord("uselistorder") {
		p.typedConstant()
	} else {
		p.next()
		p.take(tokGlobal, "the name of a function")
		p.expect(',')
		p.take(tokLocal, "the name of a block")
	}
	p.useListIndexes()
}

func (p *parser) useListIndexes() string {
	p.expect(',')
	from := p.mark()
	p.expect('{')
	p.list('}', func() { p.unsigned(32, "the index of a use") })
	return p.textSince(from)
}

// checkDefinitions reports the first use of anything that was never defined.
func (p *parser) checkDefinitions() {
	undefinedType := len(p.src)
	for _, named := range p.file.types {
		if !named.defined {
			undefinedType = min(undefinedType, named.pos)
		}
	}
	if undefinedType < len(p.src) {
		p.seek(undefinedType)
		p.fail("use of undefined type '%s'", p.text())
	}
	typ := p.m.Types.Seal()
	if typ != nil {
		p.checkTypesFit(p.definitionNear(typ))
		p.failAt(p.definitionNear(typ), "this type contains itself, or is nested more than %d levels deep, which is the limit", ir.MaxNesting)
	}
	for _, g := range p.top.mentioned {
		if g.Kind == ir.Undefined {
			p.failAt(int(g.Pos), "use of undefined global '%s'; declare or define it", g.Ref)
		}
	}
	for _, use := range p.top.comdatUses {
		if !p.top.comdats[use.ref] {
			p.failAt(use.offset, "use of undefined comdat '%s'", use.ref)
		}
	}
	for _, use := range p.top.nodeUses {
		if p.m.Nodes.Text(use.number) == "" {
			p.failUndefinedNode(use.number, int(use.offset))
		}
	}
	p.checkBlockAddressFunctions()
}

// definitionNear returns where typ is defined, or else a named type within it.
func (p *parser) definitionNear(typ *ir.Type) int {
	for stack := []*ir.Type{typ}; len(stack) > 0; {
		typ, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if named := p.file.types[typ.String()]; named != nil {
			return named.pos
		}
		stack = append(stack, typ.Fields...)
		if typ.Elem != nil {
			stack = append(stack, typ.Elem)
		}
	}
	return 0
}

func (p *parser) resolveGroups() {
	bySpelling := map[string]*ir.Attrs{}
	for _, use := range p.top.groupUses {
		set, known := bySpelling[use.spelled]
		if !known {
			set = p.attrSet(afterHeading, use.inline, use.groups)
			bySpelling[use.spelled] = set
		}
		use.global.FnAttrs = set
	}
}
