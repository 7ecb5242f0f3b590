package llirconv

import (
	"fmt"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

// A converter builds the graph of an llir function in one walk. Like the native
// reader, it makes each value and block at its first mention, since passes break
// ties by id. The type of a result is worked out from the operands in the graph,
// because the one that llir caches may lack its address space.
//
// It gives up by panicking, as llir does.
type converter struct {
	snippets reader.Snippets
	m        *ir.Module
	f        *ir.Func
	types    map[string]*ir.Type // by llir's spelling
	values   map[value.Value]ir.Value
	blocks   map[*llir.Block]ir.Block
	// current is the instruction or parameter being converted.
	current value.Value
	targets []ir.Block
}

// An instruction is an llir.Instruction or an llir.Terminator.
type instruction interface{ LLString() string }

// A local is a parameter, a block or an instruction that can have a name.
type local interface {
	value.Value
	IsUnnamed() bool
}

func newConverter(file *reader.File) converter {
	return converter{snippets: file.NewSnippets(), m: file.Module, types: map[string]*ir.Type{}}
}

// function converts from into the empty f. It takes nothing from native but positions.
func (c *converter) function(from *llir.Func, f, native *ir.Func) (err error) {
	pos := f.Global.Pos
	defer refuseOnPanic(&err, &pos)
	c.f, c.values, c.blocks = f, map[value.Value]ir.Value{}, map[*llir.Block]ir.Block{}
	for _, param := range from.Params {
		c.current = param
		v := c.define(ir.OpParam, c.typ(param.Typ))
		f.SetPos(v, pos)
		f.Params = append(f.Params, v)
	}
	if len(from.Blocks) != len(native.Blocks()) {
		return refuse(pos, "llir would alter the blocks of this function")
	}
	for i, block := range from.Blocks {
		b, inText := c.block(block), native.Blocks()[i]
		f.PlaceBlock(b, 0, native.BlockPos(inText))
		next := native.First(inText)
		add := func(inst instruction) {
			pos, next = native.Pos(next), native.Next(next)
			v := c.instruction(inst)
			f.SetPos(v, pos)
			f.Append(v, b)
		}
		for _, inst := range block.Insts {
			add(inst)
		}
		add(block.Term)
	}
	return nil
}

func (c *converter) instruction(inst instruction) ir.Value {
	c.current, _ = inst.(value.Value)
	c.targets = c.targets[:0]
	v := c.operation(inst)
	if len(c.targets) > 0 {
		c.f.SetTargets(v, c.targets...)
	}
	var attachments []ir.Attachment
	for _, attached := range inst.(interface{ MDAttachments() []*metadata.Attachment }).MDAttachments() {
		kind, node, _ := strings.Cut(attached.String(), " ")
		attachments = append(attachments, ir.Attachment{Kind: kind[1:], Node: c.snippets.Metadata(c.f, node)})
	}
	c.f.SetAttachments(v, attachments...)
	return v
}

// define makes the current instruction, whose operands have been converted.
func (c *converter) define(op ir.Op, typ *ir.Type, args ...ir.Value) ir.Value {
	if typ == ir.Void {
		return c.f.NewValue(op, typ, args...)
	}
	if v := c.values[c.current]; v != 0 {
		c.f.Define(v, op, typ, args...)
		return v
	}
	return c.bind(c.current.(local), c.f.NewValue(op, typ, args...))
}

func (c *converter) bind(from local, v ir.Value) ir.Value {
	c.values[from] = v
	if !from.IsUnnamed() {
		c.f.SetName(v, ir.Unquote(from.Ident()[1:]))
	}
	return v
}

func (c *converter) block(from *llir.Block) ir.Block {
	b := c.blocks[from]
	if b == 0 {
		b = c.f.NewBlock()
		c.blocks[from] = b
		if !from.IsUnnamed() {
			c.f.SetBlockName(b, from.LocalName)
		}
	}
	return b
}

func (c *converter) addTargets(blocks ...value.Value) {
	for _, block := range blocks {
		c.targets = append(c.targets, c.block(block.(*llir.Block)))
	}
}

func (c *converter) typ(from types.Type) *ir.Type {
	spelled := from.String()
	typ := c.types[spelled]
	if typ == nil {
		typ = c.snippets.Type(spelled)
		c.types[spelled] = typ
	}
	return typ
}

func (c *converter) operands(from ...value.Value) []ir.Value {
	args := make([]ir.Value, len(from))
	for i, operand := range from {
		args[i] = c.operand(operand)
	}
	return args
}

func (c *converter) operand(from value.Value) ir.Value {
	switch from := from.(type) {
	case *llir.Arg:
		return c.operand(from.Value)
	case *llir.InlineAsm:
		return c.snippets.InlineAsm(c.f, from.Ident())
	case *metadata.Value:
		return c.metadataOperand(from.Value)
	case constant.Constant:
		return c.snippets.Constant(c.f, c.constantType(from), from.Ident())
	case local:
		if v := c.values[from]; v != 0 {
			return v
		}
		return c.bind(from, c.f.NewValue(ir.OpInvalid, c.typeAhead(from)))
	}
	panic(fmt.Sprintf("an operand has the Go type %T, which is none of llir's own", from))
}

// operandOfType converts an operand whose type the text leaves out. That of a null may lack its address space.
func (c *converter) operandOfType(typ *ir.Type, from value.Value) ir.Value {
	if takesAnyType(from) {
		return c.snippets.Constant(c.f, typ, from.Ident())
	}
	return c.operand(from)
}

func (c *converter) constantType(from constant.Constant) *ir.Type {
	switch from.(type) {
	case *llir.Global, *llir.Func, *llir.Alias, *llir.IFunc:
		if g := c.m.Global(from.Ident()); g != nil {
			return g.Type
		}
	}
	return c.typ(from.Type())
}

// typeAhead returns the type of a value that is used above its definition.
func (c *converter) typeAhead(from local) *ir.Type {
	switch from := from.(type) {
	case *llir.InstAlloca:
		return c.m.Types.Pointer(uint32(from.AddrSpace))
	case *llir.InstCmpXchg: // llir's parser gives it an i8 for the i1
		return c.m.Types.Struct(false, c.typ(from.Typ.Fields[0]), ir.I1)
	}
	return c.typ(from.Type())
}

// metadataOperand cuts the text of a metadata argument at the locals that it names.
func (c *converter) metadataOperand(from metadata.Metadata) ir.Value {
	pieces, locals := ir.Template{""}, []ir.Value(nil)
	write := func(text string) { pieces[len(pieces)-1] += text }
	writeValue := func(from value.Value) {
		v := c.operand(from)
		write(c.f.Type(v).String() + " ")
		if c.f.Op(v).IsConstant() {
			write(c.f.Literal(v))
		} else {
			pieces, locals = append(pieces, ""), append(locals, v)
		}
	}
	switch from := from.(type) {
	case *metadata.DIArgList:
		write("!DIArgList(")
		for i, field := range from.Fields {
			if i > 0 {
				write(", ")
			}
			writeValue(field)
		}
		write(")")
	case value.Value:
		writeValue(from)
	default:
		write(c.snippets.Metadata(c.f, from.String()))
	}
	v := c.f.NewValue(ir.OpMetadataText, ir.Metadata, locals...)
	c.f.SetTemplate(v, pieces)
	return v
}
