package handle

import (
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
)

// A Func is a function of a Module, or an edited copy of one.
type Func struct {
	module *Module
	graph  *ir.Func
	// origin is the function that this is a copy of, or nil. Edits never reuse
	// an id, so the two give the same id to all that the origin has.
	origin  *Func
	numbers printer.Printer
	// The caller's own values and blocks, by id.
	llirValues []value.Value
	llirBlocks []*llir.Block
}

func newFunc(m *Module, graph *ir.Func, origin *Func) *Func {
	f := &Func{module: m, graph: graph, origin: origin}
	f.numbers.Number(graph)
	// With its caches filled, the graph is only read from now on.
	graph.Preds(graph.Entry())
	graph.Dominators()
	return f
}

// pair goes by position, which the llir reader has proved to agree.
func (f *Func) pair(theirs *llir.Func) {
	f.llirValues, f.llirBlocks = make([]value.Value, f.graph.NumValues()), make([]*llir.Block, f.graph.NumBlocks())
	for i, param := range f.graph.Params {
		f.llirValues[param] = theirs.Params[i]
	}
	for i, b := range f.graph.Blocks() {
		block, v := theirs.Blocks[i], f.graph.First(b)
		f.llirBlocks[b] = block
		for _, inst := range block.Insts {
			f.llirValues[v], _ = inst.(value.Value)
			v = f.graph.Next(v)
		}
		f.llirValues[v], _ = block.Term.(value.Value)
	}
}

// Module returns the module of f.
func (f *Func) Module() *Module { return f.module }

// Graph returns the body, which must not be edited.
func (f *Func) Graph() *ir.Func { return f.graph }

// Edited returns a copy of f as edit leaves it.
func (f *Func) Edited(edit func(*ir.Func) error) (*Func, error) {
	graph := &ir.Func{}
	if err := f.module.input.NewBodyReader().Read(f.graph.Global, graph); err != nil {
		return nil, err
	}
	if err := edit(graph); err != nil {
		return nil, err
	}
	return newFunc(f.module, graph, f), nil
}

// A Value is the same for a function and for its copies, if the function has it.
type Value struct {
	fn *Func
	id ir.Value
}

// Value returns the handle of an id of f.
func (f *Func) Value(id ir.Value) Value {
	if f.origin != nil && int(id) < f.origin.graph.NumValues() {
		return Value{f.origin, id}
	}
	return Value{f, id}
}

// placeOf returns the id of an instruction in f or, if it was edited out, of the next one that stayed. It is 0 if there is none.
func (f *Func) placeOf(instr Value) ir.Value {
	switch {
	case instr.fn == f:
		return instr.id
	case instr.fn == nil || instr.fn != f.origin || !f.graph.IsReachable(f.origin.graph.BlockOf(instr.id)):
		return 0
	}
	for v := instr.id; v != 0; v = f.origin.graph.Next(v) {
		if f.graph.BlockOf(v) != 0 {
			return v
		}
	}
	return f.graph.Last(f.origin.graph.BlockOf(instr.id)) // a branch that was folded has a new id
}

// Name returns the name, number or literal of v, without a sigil.
func (v Value) Name() string {
	if v.fn == nil {
		return ""
	}
	switch f := v.fn.graph; {
	case f.Op(v.id) == ir.OpGlobal:
		return f.GlobalOf(v.id).Name
	case !f.Op(v.id).IsLocal():
		return f.Literal(v.id)
	case f.HasName(v.id) || f.Type(v.id) == ir.Void || v.fn.origin != nil:
		return f.Name(v.id)
	}
	return number(v.fn.graph.Describe(v.id), v.fn.numbers.Value(v.id))
}

// number prefers the source's spelling, since the source may skip numbers.
func number(described, counted string) string {
	if spelled, isSpelled := strings.CutPrefix(described, "%"); isSpelled {
		return spelled
	}
	return counted[1:]
}

// Type returns the type of v as text.
func (v Value) Type() string {
	if v.fn == nil {
		return ""
	}
	return v.fn.graph.Type(v.id).String()
}

// LLIR returns the caller's own value, or nil.
func (v Value) LLIR() value.Value {
	switch {
	case v.fn == nil:
		return nil
	case v.fn.graph.Op(v.id) == ir.OpGlobal:
		return v.fn.module.llirGlobals[v.fn.graph.GlobalOf(v.id).Ref]
	case v.fn.llirValues == nil:
		return nil
	}
	return v.fn.llirValues[v.id]
}

// A Block is a block of a function of a Module.
type Block struct {
	fn *Func
	id ir.Block
}

// Block returns the handle of an id of f.
func (f *Func) Block(id ir.Block) Block { return Block{f, id} }

// Parts returns the function of b, which is nil for the zero Block, and its id there.
func (b Block) Parts() (*Func, ir.Block) { return b.fn, b.id }

// Name returns the name or number of b.
func (b Block) Name() string {
	switch {
	case b.fn == nil:
		return ""
	case b.fn.graph.BlockHasName(b.id):
		return b.fn.graph.BlockName(b.id)
	}
	return number(b.fn.graph.DescribeBlock(b.id), b.fn.numbers.Block(b.id))
}

// LLIR returns the caller's own block, or nil.
func (b Block) LLIR() *llir.Block {
	if b.fn == nil || b.fn.llirBlocks == nil {
		return nil
	}
	return b.fn.llirBlocks[b.id]
}
