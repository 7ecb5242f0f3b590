package reader

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A BodyReader reads the function bodies of one File, one at a time.
type BodyReader struct {
	p     parser
	state bodyState
}

type bodyState struct {
	numbered   numberedLocals
	nextNumber uint32
	// forward has the locals that were used before their definitions.
	forward []forwardUse
	// addressed has the blocks that stood as operands.
	addressed []blockAddress
	// result is the "%name" before the instruction being read, or "".
	result      string
	instrStart  int
	ateComma    bool // the comma before an attachment
	targets     []ir.Block
	attachments []ir.Attachment
	call        ir.Call
	template    templateBuilder
	implicit    map[implicitIntrinsic]*ir.Global
	forms       forms
	// vacancy is where the name that was last looked for can go, if nothing has it.
	vacancy ir.Vacancy
}

// A local is a value or a block; the two share their names and numbers.
type local struct {
	value ir.Value
	block ir.Block
}

type forwardUse struct {
	local
	offset int
}

// numberedLocals maps numbers, which may have gaps, to locals.
type numberedLocals struct {
	low   []local
	high  map[uint32]local
	bound uint32 // of the numbers in low
}

func (n *numberedLocals) get(number uint32) local {
	if int(number) < len(n.low) {
		return n.low[number]
	}
	if number < n.bound {
		return local{}
	}
	return n.high[number]
}

func (n *numberedLocals) set(number uint32, l local) {
	if number < n.bound {
		n.low = dense.Extend(n.low, int(number)+1)
		n.low[number] = l
		return
	}
	if n.high == nil {
		n.high = map[uint32]local{}
	}
	n.high[number] = l
}

// NewBodyReader returns a reader for use by one goroutine.
func (file *File) NewBodyReader() *BodyReader {
	r := &BodyReader{p: parser{file: file, m: file.Module}}
	r.p.body = &r.state
	return r
}

func (r *BodyReader) start(f *ir.Func, source string, offset diag.Pos) *parser {
	p := &r.p
	p.f, p.lexer, p.depth, p.copied, p.template = f, lexer{src: source}, 0, 0, nil
	p.patches, p.typeStack, p.valueStack = p.patches[:0], p.typeStack[:0], p.valueStack[:0]
	p.seek(int(offset))
	return p
}

// Initializer reads the initializer of a variable as a constant of f.
func (r *BodyReader) Initializer(g *ir.Global, f *ir.Func) (v ir.Value, err error) {
	defer catch(&err)
	if g.Kind != ir.Variable || g.Body == 0 {
		return 0, diag.Errorf(g.Pos, "%s has no initializer in this module", g.Ref)
	}
	return r.start(f, r.p.m.Source, g.Body).constant(g.ValueType), nil
}

// Read parses the body of the defined function g into f. The error is a *diag.Diagnostic.
func (r *BodyReader) Read(g *ir.Global, f *ir.Func) (err error) {
	defer catch(&err)
	const bytesPerValue = 40
	length := int(g.BodyEnd - g.Body)
	f.Reset(r.p.m, g)
	f.Reserve(length / bytesPerValue)
	f.ExpectNames(length / bytesPerValue / 2)
	state := &r.state
	state.forms.startBody(r.p.m)
	state.numbered = numberedLocals{low: state.numbered.low[:0], bound: uint32(length + len(g.ParamNames))}
	state.nextNumber, state.forward, state.addressed, state.ateComma = 0, state.forward[:0], state.addressed[:0], false

	p := r.start(f, r.p.m.Source, g.Body)
	state.instrStart = int(g.Pos)
	for i, typ := range g.ValueType.Params {
		state.result = g.ParamNames[i]
		f.Params = append(f.Params, p.define(ir.OpParam, typ))
	}
	p.expect('{')
	if p.tok == '}' {
		p.fail("a function's body needs at least one block; add ret or unreachable, or use declare")
	}
	for p.block(); p.tok != '}' && !p.isWord("uselistorder"); {
		p.block()
	}
	for p.acceptWord("uselistorder") {
		p.useListOrder()
	}
	if p.tok != '}' {
		p.expected("'}'")
	}
	p.checkForwardUses()
	p.markAddressedBlocks()
	return nil
}

func (p *parser) block() {
	start, label := p.start, ""
	if p.tok == tokLabel {
		label = p.src[p.start : p.end-1]
	}
	key := p.definitionKey(label, start)
	found := p.find(key)
	switch {
	case found == local{}:
		found = p.bind(key, local{block: p.f.NewBlock()})
	case found.block == 0 || p.f.IsPlaced(found.block):
		p.fail("'%%%s' is defined twice, or is used both as a value and as a block", label)
	}
	p.f.PlaceBlock(found.block, 0, diag.Pos(start))
	p.accept(tokLabel)
	var firstRecord ir.Value // of those that end the block so far
	for {
		v := p.instruction()
		op := p.f.Op(v)
		// LLVM tolerates debug records among the phis. The graph has them after the last.
		if op == ir.OpPhi && firstRecord != 0 {
			p.f.InsertBefore(v, firstRecord)
			continue
		}
		if op != ir.OpDebugRecord {
			firstRecord = 0
		} else if firstRecord == 0 {
			firstRecord = v
		}
		p.f.Append(v, found.block)
		if op.IsTerminator() {
			return
		}
	}
}

// A localKey is a local's name, or if that is empty its number.
type localKey struct {
	name   string
	number uint32
	// isPlain says that the name is known to need no quotes.
	isPlain bool
}

// keyOf takes a local's spelling without its sigil or colon.
func (p *parser) keyOf(spelled string, offset int) localKey {
	if number, isShort := shortNumber(spelled); isShort {
		return localKey{number: number}
	}
	isPlain := false
	switch c := spelled[0]; {
	case c == '"':
		spelled = p.unquoteName(spelled)
	case classes[c]&digit == 0:
		isPlain = true
	case strings.TrimLeft(spelled, "0123456789") == "":
		return localKey{number: p.number(spelled)}
	}
	if len(spelled) > ir.MaxNameLen || spelled == "" {
		p.failAt(offset, "a local name has from 1 to %d bytes", ir.MaxNameLen)
	}
	return localKey{name: spelled, isPlain: isPlain}
}

// shortNumber returns the value of a text that has only digits, and so few that it is sure to fit.
func shortNumber(text string) (number uint32, isShort bool) {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		number = 10*number + uint32(digit)
	}
	return number, len(text) <= 9
}

// definitionKey is keyOf for a definition, which takes the next number if it has no spelling.
func (p *parser) definitionKey(spelled string, offset int) localKey {
	key := localKey{number: p.body.nextNumber}
	if spelled != "" && spelled != `""` {
		key = p.keyOf(spelled, offset)
	}
	if key.name == "" {
		p.body.nextNumber = p.nextAfter(key.number, p.body.nextNumber, offset)
	}
	return key
}

func (p *parser) find(key localKey) (found local) {
	if key.name == "" {
		return p.body.numbered.get(key.number)
	}
	found.value, found.block, p.body.vacancy = p.f.Search(key.name)
	return found
}

// bind gives l the key for which find has just found nothing.
func (p *parser) bind(key localKey, l local) local {
	if key.name == "" {
		p.body.numbered.set(key.number, l)
	} else {
		p.f.Occupy(p.body.vacancy, l.value, l.block, key.name, key.isPlain)
	}
	return l
}

// define makes the instruction whose operands have just been read, under the name that preceded it.
func (p *parser) define(op ir.Op, typ *ir.Type, args ...ir.Value) ir.Value {
	f, result, start := p.f, p.body.result, p.body.instrStart
	var v ir.Value
	if typ == ir.Void {
		if result != "" {
			p.failAt(start, "this %s gives no value, so it cannot be named '%s'", op, result)
		}
		v = f.NewValue(op, typ, args...)
	} else {
		key := p.definitionKey(result[min(1, len(result)):], start)
		switch found := p.find(key); {
		case found == local{}:
			v = p.bind(key, local{value: f.NewValue(op, typ, args...)}).value
		case found.value == 0 || f.Op(found.value) != ir.OpInvalid:
			p.failAt(start, "'%s' is defined twice, or is used both as a value and as a block", result)
		case f.Type(found.value) != typ:
			p.failAt(int(f.Pos(found.value)), "this value is used as '%s', but is defined below with type '%s'", f.Type(found.value), typ)
		default:
			v = found.value
			f.Define(v, op, typ, args...)
		}
	}
	f.SetPos(v, diag.Pos(start))
	return v
}

// local consumes the name of a value that must have the given type.
func (p *parser) local(typ *ir.Type) ir.Value {
	v := p.currentLocal(typ)
	p.next()
	return v
}

func (p *parser) currentLocal(typ *ir.Type) ir.Value {
	key := p.keyOf(p.src[p.start+1:p.end], p.start)
	found := p.find(key)
	switch {
	case found == local{}:
		found = p.bind(key, local{value: p.f.NewValue(ir.OpInvalid, typ)})
		p.f.SetPos(found.value, p.pos())
		p.body.forward = append(p.body.forward, forwardUse{found, p.start})
	case found.value == 0:
		p.fail("'%s' is a block, but a value of type '%s' is expected", p.text(), typ)
	case p.f.Type(found.value) != typ:
		p.fail("'%s' has type '%s', but '%s' is expected", p.text(), p.f.Type(found.value), typ)
	}
	return found.value
}

// blockName consumes the name of a block.
func (p *parser) blockName() ir.Block {
	if p.tok != tokLocal && p.tok != tokLocalNumber {
		p.expected("the name of a block")
	}
	b := p.currentBlock()
	p.next()
	return b
}

func (p *parser) currentBlock() ir.Block {
	key := p.keyOf(p.src[p.start+1:p.end], p.start)
	found := p.find(key)
	if found == (local{}) {
		found = p.bind(key, local{block: p.f.NewBlock()})
		p.body.forward = append(p.body.forward, forwardUse{found, p.start})
	} else if found.block == 0 {
		p.fail("'%s' is a value, but a block is expected", p.text())
	}
	return found.block
}

func (p *parser) label() ir.Block {
	p.expectWord("label")
	return p.blockName()
}

func (p *parser) value(typ *ir.Type) ir.Value {
	switch {
	case typ == ir.Metadata:
		return p.templated(ir.OpMetadataText, typ)
	case p.tok != tokLocal && p.tok != tokLocalNumber:
		return p.constant(typ)
	case typ == ir.Label:
		return p.blockOperand()
	}
	return p.local(typ)
}

func (p *parser) typedValue() ir.Value { return p.value(p.valueType()) }

func (p *parser) checkForwardUses() {
	for _, use := range p.body.forward {
		what := "value"
		if use.block != 0 {
			what = "block"
		}
		if use.block != 0 && !p.f.IsPlaced(use.block) || use.value != 0 && p.f.Op(use.value) == ir.OpInvalid {
			p.seek(use.offset)
			p.fail("use of undefined %s '%s' in function %s", what, p.text(), p.f.Global.Ref)
		}
	}
}

func (p *parser) useListOrder() {
	var order ir.UseListOrder
	if p.isWord("label") {
		order.Block = p.label()
	} else {
		order.Value = p.typedValue()
	}
	order.Indexes = p.useListIndexes()
	if !p.file.options.WillEdit {
		p.f.UseListOrders = append(p.f.UseListOrders, order)
	}
}
