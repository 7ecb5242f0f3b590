// Package printer writes the graph as LLVM's textual IR.
//
// Functions are printed in parallel, each into a Chunk, and one Writer puts the
// chunks in order. Attribute groups and new metadata nodes are numbered by
// first use, which only the Writer can know. A chunk leaves a hole wherever it
// needs a number that has not been given yet.
package printer

import (
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Options change how a module is printed.
type Options struct {
	// DefaultAlign states the alignment of every load, store and alloca.
	DefaultAlign bool
	// Prototype, if set, gives the prototype to print for a function in place of its own.
	// It is first called when the first body is written.
	Prototype func(*ir.Global) ir.Prototype
}

// A Printer prints function bodies, one at a time.
type Printer struct {
	fillAlign bool
	nodes     *newNodes // nil when printing for people: attributes and nodes are then spelled out
	lastNode  *newNode
	pool      *pagePool
	page      []byte
	relocate  relocateMemo

	f            *ir.Func
	chunk        *Chunk
	numbers      []uint32
	blockNumbers []uint32
}

// Print prints the body of f, from its first label to its closing brace, into chunk.
func (p *Printer) Print(f *ir.Func, chunk *Chunk) {
	p.Number(f)
	p.chunk, chunk.pages, chunk.holes, chunk.added = chunk, chunk.pages[:0], chunk.holes[:0], chunk.added[:0]
	chunk.heading = headingEdit{f.AttrEdit, f.Suffix}
	out := p.page[:0]
	for _, b := range f.Blocks() {
		if b != f.Entry() {
			out = append(out, '\n')
		}
		if b != f.Entry() || f.BlockHasName(b) || f.PinnedNumber(b) != 0 {
			out = append(p.appendBlockName(out, b), ":\n"...)
		}
		for v := range f.Instrs(b) {
			out = append(p.appendInstr(out, v), '\n')
			if len(out) > pageSize-pageSlack {
				chunk.pages, out = append(chunk.pages, out), p.pool.take()
			}
		}
	}
	for _, order := range f.UseListOrders {
		out = append(out, "  uselistorder "...)
		if order.Block != 0 {
			out = p.appendLabel(out, order.Block)
		} else {
			out = p.appendTyped(out, order.Value)
		}
		out = append(append(append(out, ", "...), order.Indexes...), '\n')
	}
	p.page, chunk.tail = out, append(append(chunk.tail[:0], out...), "}\n"...)
}

// Number gives the unnamed values and blocks of f the numbers that they will
// be printed with. It prepares the zero Printer for Instr, Value and Block.
func (p *Printer) Number(f *ir.Func) {
	p.f, p.chunk, p.relocate = f, nil, relocateMemo{head: p.relocate.head}
	p.numbers, p.blockNumbers = dense.Zeroed(p.numbers, f.NumValues()), dense.Zeroed(p.blockNumbers, f.NumBlocks())
	var next uint32
	for _, param := range f.Params {
		if !f.HasName(param) {
			p.numbers[param] = next
			next++
		}
	}
	for _, b := range f.Blocks() {
		if !f.BlockHasName(b) {
			next = max(next, f.PinnedNumber(b))
			p.blockNumbers[b] = next
			next++
		}
		for v := range f.Instrs(b) {
			if !f.HasName(v) && f.Type(v) != ir.Void {
				p.numbers[v] = next
				next++
			}
		}
	}
}

// Heading returns the first line of the function, for a report. It has no attributes.
func (p *Printer) Heading() string {
	g := p.f.Global
	return "define " + g.ValueType.Result.String() + " " + g.Ref + "(" + string(p.appendTypedList(nil, p.f.Params)) + ") {"
}

// Instr returns the text of one instruction, for a report. It may have several lines.
func (p *Printer) Instr(v ir.Value) string { return strings.TrimSpace(string(p.appendInstr(nil, v))) }

// Value returns v as an operand, without its type.
func (p *Printer) Value(v ir.Value) string { return string(p.appendValue(nil, v)) }

// Block returns the name of b with its '%'.
func (p *Printer) Block(b ir.Block) string { return string(p.appendBlockName([]byte("%"), b)) }

func appendNumber(out []byte, n uint32) []byte {
	switch {
	case n < 10:
		return append(out, byte('0'+n))
	case n < 100:
		return append(out, byte('0'+n/10), byte('0'+n%10))
	case n < 1000:
		return append(out, byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10))
	case n < 10000:
		return append(out, byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10))
	}
	return strconv.AppendUint(out, uint64(n), 10)
}

func (p *Printer) appendBlockName(out []byte, b ir.Block) []byte {
	if p.f.BlockHasName(b) {
		return p.f.AppendBlockName(out, b)
	}
	return appendNumber(out, p.blockNumbers[b])
}

func (p *Printer) appendLabel(out []byte, b ir.Block) []byte {
	return p.appendBlockName(append(out, "label %"...), b)
}

func (p *Printer) appendValue(out []byte, v ir.Value) []byte {
	switch f, op := p.f, p.f.Op(v); {
	case op == ir.OpMetadataText:
		return p.appendTemplate(out, v)
	case op == ir.OpGlobal:
		p.noteDeclaration(f.GlobalOf(v))
		fallthrough
	case !op.IsLocal():
		return append(out, f.Literal(v)...)
	case f.HasName(v):
		return f.AppendName(append(out, '%'), v)
	}
	return appendNumber(append(out, '%'), p.numbers[v])
}

func (p *Printer) noteDeclaration(g *ir.Global) {
	if g.Origin != ir.Added || p.chunk == nil {
		return
	}
	// Repeats are harmless, so a look at the last few is enough.
	added := p.chunk.added
	for _, recent := range added[max(len(added)-8, 0):] {
		if recent == g {
			return
		}
	}
	p.chunk.added = append(added, g)
	if g.Callee != nil {
		p.noteDeclaration(g.Callee)
	}
}

func appendType(out []byte, typ *ir.Type) []byte { return append(out, typ.String()...) }

func (p *Printer) appendTyped(out []byte, v ir.Value) []byte {
	return p.appendValue(append(appendType(out, p.f.Type(v)), ' '), v)
}

func (p *Printer) appendTypedList(out []byte, values []ir.Value) []byte {
	for i, v := range values {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = p.appendTyped(out, v)
	}
	return out
}

func (p *Printer) appendTemplate(out []byte, v ir.Value) []byte {
	pieces := p.f.Template(v)
	for i, local := range p.f.Args(v) {
		out = p.appendValue(append(out, pieces[i]...), local)
	}
	return append(out, pieces[len(pieces)-1]...)
}

// appendSlot appends a number, or leaves a hole for it.
func (p *Printer) appendSlot(out []byte, slot *ir.Slot, unfilled hole) []byte {
	if number, known := slot.Number(); known {
		return strconv.AppendInt(out, number, 10)
	}
	unfilled.page, unfilled.offset = len(p.chunk.pages), len(out)
	p.chunk.holes = append(p.chunk.holes, unfilled)
	return out
}

func (p *Printer) appendGroup(out []byte, attrs *ir.Attrs) []byte {
	if p.chunk == nil {
		return appendWord(out, attrs.String())
	}
	return p.appendSlot(append(out, " #"...), &attrs.Group, hole{group: attrs})
}

func (p *Printer) appendAttachments(out []byte, v ir.Value) []byte {
	for _, attachment := range p.f.Attachments(v) {
		out = append(append(append(out, ", !"...), attachment.Kind...), ' ')
		if attachment.Node[1] != '{' || p.chunk == nil {
			out = append(out, attachment.Node...)
			continue
		}
		if p.lastNode == nil || p.lastNode.text != attachment.Node {
			p.lastNode = p.nodes.intern(attachment.Node)
		}
		out = p.appendSlot(append(out, '!'), &p.lastNode.slot, hole{node: p.lastNode})
	}
	return out
}

// appendWord appends a space and word, unless word is empty.
func appendWord(out []byte, word string) []byte {
	if word == "" {
		return out
	}
	return append(append(out, ' '), word...)
}
