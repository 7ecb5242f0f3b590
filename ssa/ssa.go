// Package ssa gives a read-only view of LLVM IR, for the analyses in the packages liveness and passes.
//
// Its types are handles. Two handles are equal if they stand for the same thing, so they
// serve as keys of maps. All are safe for concurrent use.
package ssa

import (
	"iter"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc/internal/handle"
)

// A Module is a module that has been read and verified.
type Module handle.Module

// Parse reads the text of a module. An error starts with filename, a line and a column; no file is opened.
func Parse[Text ~string | ~[]byte](filename string, source Text) (*Module, error) {
	return verified(handle.Parse(filename, string(source)))
}

// FromLLIR reads a module built in memory, as rs4gc.RewriteModule does.
// It does not change module, and does not see later changes to it.
func FromLLIR(module *ir.Module) (*Module, error) { return verified(handle.FromLLIR(module)) }

func verified(m *handle.Module, err error) (*Module, error) {
	if err != nil {
		return nil, err
	}
	return (*Module)(m), nil
}

// Func returns the function that the module defines under a name, given without its @ sign.
func (m *Module) Func(name string) (*Func, error) {
	f, err := (*handle.Module)(m).Func(name)
	return (*Func)(f), err
}

// Funcs yields the functions that the module defines, in source order.
func (m *Module) Funcs() iter.Seq[*Func] {
	return each((*handle.Module)(m).Funcs(), func(f *handle.Func) *Func { return (*Func)(f) })
}

func each[From, To any](list []From, convert func(From) To) iter.Seq[To] {
	return func(yield func(To) bool) {
		for _, item := range list {
			if !yield(convert(item)) {
				return
			}
		}
	}
}

// A Func is a function that has a body.
type Func handle.Func

// Name returns the name of f, without its @ sign.
func (f *Func) Name() string { return (*handle.Func)(f).Graph().Global.Name }

// Params yields the parameters of f.
func (f *Func) Params() iter.Seq[Value] { return each((*handle.Func)(f).Graph().Params, f.value) }

// Blocks yields the blocks of f in source order, so the entry comes first.
func (f *Func) Blocks() iter.Seq[Block] { return each((*handle.Func)(f).Graph().Blocks(), f.block) }

// A Block is a basic block.
type Block handle.Block

// Name returns the name of b, or its number if it has none.
func (b Block) Name() string { return handle.Block(b).Name() }

// LLIR returns the block in the module that FromLLIR was given, or nil for a module read from text.
func (b Block) LLIR() *ir.Block { return handle.Block(b).LLIR() }

// Instrs yields the instructions of b, its phis and its terminator among them.
func (b Block) Instrs() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		f, id := handle.Block(b).Parts()
		if f == nil {
			return
		}
		for v := range f.Graph().Instrs(id) {
			if !yield(Value(f.Value(v))) {
				return
			}
		}
	}
}

// A Value is a parameter, an instruction or a constant, or a value that an analysis made.
type Value handle.Value

// Name returns the name of v without its % or @ sign, the number of an unnamed value, or the
// text of a constant. It is empty for an instruction with no result, and may be for what an analysis made.
func (v Value) Name() string { return handle.Value(v).Name() }

// Type returns the type of v with opaque pointers, such as "ptr addrspace(1)" or "void".
func (v Value) Type() string { return handle.Value(v).Type() }

// LLIR returns the parameter, instruction or global in the module that FromLLIR was given.
// It is nil for any other value, and for an instruction that llir does not count as one, such as a store.
func (v Value) LLIR() value.Value { return handle.Value(v).LLIR() }
