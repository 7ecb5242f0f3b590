// Package ir is the graph that every pass works on: LLVM IR, one function at a time.
//
// Values and blocks are small integers that index a Func's slices, so analyses
// keep their facts in slices too. Zero means "none". There are no use lists:
// a pass that needs them builds a Uses, and one that replaces values ends with
// ApplyReplacements, which mends all uses in one sweep. Predecessors, block
// order and dominators are computed on demand and dropped by edits.
//
// Slices that methods return are views: they must not be changed, and they do
// not see later edits.
package ir

import (
	"iter"

	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Value is a parameter, constant or instruction of one Func.
type Value int32

// A Block is a basic block of one Func. Ids follow the order of creation.
type Block int32

// A span is a range in one of a Func's pools.
type span struct{ start, len uint32 }

func slice[T any](pool []T, s span) []T { return pool[s.start : s.start+s.len : s.start+s.len] }

func store[T any](pool *[]T, items []T) span {
	start := len(*pool)
	*pool = append(dense.Reserve(*pool, len(items)), items...)
	return span{uint32(start), uint32(len(items))}
}

// A value holds no pointers, so that Go's collector need not scan a function.
type value struct {
	op        Op
	predicate Predicate
	exprOp    Op
	alignLog  uint8 // plus one; 0 when not stated
	flags     Flags
	typ       typeIndex
	name      nameRef
	block     Block
	prev      Value
	next      Value
	pos       diag.Pos
	args      span
	targets   span
	meta      span
	// detail indexes the one pool that op needs: calls, globals, types or texts.
	detail uint32
}

type block struct {
	name        nameRef
	first, last Value
	prev, next  Block
	pos         diag.Pos
	placed      bool
	addressed   bool
	// number is what a blockaddress calls an unnamed block.
	number uint32
}

// A Func is the body of a function. The zero Func is ready for Reset, and
// one Func serves for many functions in turn.
type Func struct {
	Module *Module
	Global *Global
	Params []Value
	// UseListOrders has the function's uselistorder directives, as spelled.
	UseListOrders []UseListOrder
	// AttrEdit is applied to the function's attributes when it is printed, since other workers may be reading them.
	AttrEdit AttrEdit
	// Suffix, if it is set, is printed in place of the global's, for the same reason.
	Suffix string

	values      []value
	blocks      []block
	entry, exit Block // the first and last in layout

	args        []Value
	targets     []Block
	edgeAges    []uint32 // beside targets: when each edge was made
	edgeClock   uint32
	attachments []Attachment
	texts       []string
	calls       []Call
	globals     []*Global
	paramAttrs  dense.Arena[*Attrs]
	bundles     dense.Arena[Bundle]
	types       typeTable
	constants   constantCache
	names       nameTable

	replacements    dense.Table[Value, Value]
	hasReplacements bool

	cfg       cfg
	dom       Dominators
	useCounts []int32
	scratch   []any // one pointer of each type that Scratch was asked for
}

// A UseListOrder is a directive that orders the uses of a value or of a block.
type UseListOrder struct {
	Value   Value
	Block   Block
	Indexes string
}

// Reset empties f to hold the body of g.
func (f *Func) Reset(m *Module, g *Global) {
	f.Module, f.Global = m, g
	f.Params, f.UseListOrders, f.AttrEdit, f.Suffix = f.Params[:0], nil, AttrEdit{}, ""
	f.values, f.blocks = append(f.values[:0], value{}), append(f.blocks[:0], block{})
	f.entry, f.exit, f.edgeClock = 0, 0, 0
	f.args, f.targets, f.edgeAges, f.attachments = f.args[:0], f.targets[:0], f.edgeAges[:0], f.attachments[:0]
	f.texts, f.calls, f.globals = append(f.texts[:0], ""), f.calls[:0], f.globals[:0]
	f.paramAttrs.Reset()
	f.bundles.Reset()
	f.types.reset(m)
	f.constants.reset()
	f.names.reset()
	f.replacements.Reset(0)
	f.hasReplacements = false
	f.invalidateLayout()
}

// Reserve makes room for n more values, to spare a large function repeated growth.
func (f *Func) Reserve(n int) {
	f.values = dense.Reserve(f.values, n)
	f.args = dense.Reserve(f.args, 3*n)
}

// NumValues returns a bound on the ids of values.
func (f *Func) NumValues() int { return len(f.values) }

// NumBlocks returns a bound on the ids of blocks.
func (f *Func) NumBlocks() int { return len(f.blocks) }

// Entry returns the first block.
func (f *Func) Entry() Block { return f.entry }

// First returns the first instruction of b.
func (f *Func) First(b Block) Value { return f.blocks[b].first }

// Last returns the last instruction of b, its terminator once it is whole.
func (f *Func) Last(b Block) Value { return f.blocks[b].last }

// Next returns the instruction after v in its block.
func (f *Func) Next(v Value) Value { return f.values[v].next }

// Prev returns the instruction before v in its block.
func (f *Func) Prev(v Value) Value { return f.values[v].prev }

// BlockOf returns the block that holds v, or 0 if v is not a placed instruction.
func (f *Func) BlockOf(v Value) Block { return f.values[v].block }

// DefiningBlock is BlockOf, except that parameters and constants belong to the entry.
func (f *Func) DefiningBlock(v Value) Block {
	if b := f.values[v].block; b != 0 {
		return b
	}
	return f.entry
}

// IsPlaced reports whether b is part of the function's layout.
func (f *Func) IsPlaced(b Block) bool { return f.blocks[b].placed }

// BlockPos returns where b's label stands in the source.
func (f *Func) BlockPos(b Block) diag.Pos { return f.blocks[b].pos }

// Instrs yields the instructions of b. The loop may remove or move the current
// one; it does not see what it inserts just after it.
func (f *Func) Instrs(b Block) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := f.blocks[b].first; v != 0; {
			next := f.values[v].next
			if !yield(v) {
				return
			}
			v = next
		}
	}
}

// Phis yields the phis of b, on the terms of Instrs.
func (f *Func) Phis(b Block) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := f.blocks[b].first; f.values[v].op == OpPhi; {
			next := f.values[v].next
			if !yield(v) {
				return
			}
			v = next
		}
	}
}

// AllInstrs yields every instruction in layout order, on the terms of Instrs.
func (f *Func) AllInstrs() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for b := f.entry; b != 0; b = f.blocks[b].next {
			for v := f.blocks[b].first; v != 0; {
				next := f.values[v].next
				if !yield(v) {
					return
				}
				v = next
			}
		}
	}
}

// FirstNonPhi returns the first instruction of b that is neither a phi nor a debug record.
func (f *Func) FirstNonPhi(b Block) Value {
	v := f.First(b)
	for f.Op(v) == OpPhi || f.Op(v) == OpDebugRecord {
		v = f.Next(v)
	}
	return v
}

// InsertionPoint returns the first instruction of b that another may precede,
// or 0 in the block of a catchswitch, which can hold nothing else.
func (f *Func) InsertionPoint(b Block) Value {
	if v := f.FirstNonPhi(b); f.Op(v).IsPad() {
		return f.Next(v)
	}
	v := f.First(b)
	for f.Op(v) == OpPhi {
		v = f.Next(v)
	}
	return v
}

// Succs returns the destinations of b's terminator, with repeats.
func (f *Func) Succs(b Block) []Block { return f.Targets(f.blocks[b].last) }

// A typeTable gives the types in a function small indices. It outlives the
// function, since the next one in the module uses much the same types.
type typeTable struct {
	module *Module
	list   []*Type
	index  map[*Type]typeIndex
}

type typeIndex uint32

var commonTypes = [...]*Type{Void, Ptr1, Ptr, I32, I64, I1, I8, Token}

func (t *typeTable) reset(m *Module) {
	if t.module != m {
		*t = typeTable{m, append(t.list[:0], commonTypes[:]...), map[*Type]typeIndex{}}
	}
}

func (t *typeTable) indexOf(typ *Type) typeIndex {
	for i, common := range &commonTypes {
		if typ == common {
			return typeIndex(i)
		}
	}
	i, ok := t.index[typ]
	if !ok {
		i = typeIndex(len(t.list))
		t.list, t.index[typ] = append(t.list, typ), i
	}
	return i
}
