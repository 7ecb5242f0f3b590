package llirconv

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

// llir writes to a module when it prints it or is asked for a type, so a caller's
// module is copied first, by reflection, without calling any method that writes.
//
// What llir prints by name (globals, locals, named types, numbered metadata) may
// form cycles and long chains, and is copied from a queue. What it prints in place
// is copied by recursion and measured on the way, since a cycle, deep nesting or
// much sharing there would overflow llir's stack or fill memory.

// A Copy is a private copy of a module built in memory.
type Copy struct {
	module *llir.Module
	// values has every value in it, each constant after its operands.
	values []value.Value
}

// An extent measures what is printed in place.
type extent struct{ depth, parts int }

type copied struct {
	pointer reflect.Value
	extent
}

type copier struct {
	Copy
	// Keys are the caller's pointers, of any of llir's hundreds of types.
	done     map[any]copied
	numbered map[metadata.Definition]bool
	queue    []reflect.Value
	depth    int
	parts    int
}

// NewCopy copies m, which it only reads.
func NewCopy(ctx context.Context, m *llir.Module) (_ *Copy, err error) {
	defer describePanic(&err)
	if m == nil {
		return nil, errors.New("the llir module is nil")
	}
	c := &copier{done: map[any]copied{}, numbered: map[metadata.Definition]bool{}}
	for _, node := range m.MetadataDefs {
		c.numbered[node] = true
	}
	c.module = c.pointer(reflect.ValueOf(m)).pointer.Interface().(*llir.Module)
	for i := 0; i < len(c.queue); i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c.parts += c.detach(c.queue[i].Elem()).parts
		if c.parts > reader.MaxSourceSize {
			panic(tooLarge)
		}
	}
	return &c.Copy, nil
}

const tooLarge = "its text would be too long; a constant or type is spelled out at each use, so give shared ones a name"

func describePanic(err *error) {
	if problem := recover(); problem != nil {
		*err = fmt.Errorf("the llir module is malformed: %s", firstLine(fmt.Sprint(problem)))
	}
}

func (c *copier) isPrintedByName(node any) bool {
	switch node := node.(type) {
	case *llir.Module, local, llir.Instruction, llir.Terminator:
		return true
	case types.Type:
		return node.Name() != ""
	case metadata.Definition:
		return node.ID() != -1 || c.numbered[node]
	}
	return false
}

func (c *copier) pointer(from reflect.Value) copied {
	node := from.Interface()
	switch node.(type) {
	case *big.Int, *big.Float: // never written to
		return copied{pointer: from}
	}
	if known, ok := c.done[node]; ok {
		return known
	}
	to := copied{pointer: reflect.New(from.Type().Elem())}
	to.pointer.Elem().Set(from.Elem())
	if c.isPrintedByName(node) {
		c.queue = append(c.queue, to.pointer)
	} else {
		c.depth++
		if c.depth <= ir.MaxNesting {
			to.extent = c.detach(to.pointer.Elem())
		}
		to.depth++
		if max(c.depth, to.depth) > ir.MaxNesting {
			panic(fmt.Sprintf("a %T contains itself or is nested more than %d levels deep; name the type, or add the metadata to MetadataDefs", node, ir.MaxNesting))
		}
		c.depth--
	}
	if v, ok := to.pointer.Interface().(value.Value); ok {
		c.values = append(c.values, v)
	}
	c.done[node] = to
	return to
}

// detach replaces all that the shallow copy v shares with the original by copies.
func (c *copier) detach(v reflect.Value) extent {
	whole := extent{parts: 1}
	include := func(part extent) {
		whole = (extent{max(whole.depth, part.depth), whole.parts + part.parts})
		if whole.parts > reader.MaxSourceSize {
			panic(tooLarge)
		}
	}
	detached := func(shared reflect.Value) reflect.Value {
		own := reflect.New(shared.Type()).Elem()
		own.Set(shared)
		include(c.detach(own))
		return own
	}
	switch kind := v.Kind(); {
	case isPlainData(v.Type()) || v.IsZero():
	case !v.CanSet() || kind == reflect.Func || kind == reflect.Chan:
		panic(fmt.Sprintf("it holds a value that is not llir's own, with a field of type %s that cannot be copied", v.Type()))
	case kind == reflect.Pointer:
		to := c.pointer(v)
		v.Set(to.pointer)
		include(to.extent)
	case kind == reflect.Interface && v.Elem().Kind() == reflect.Pointer && !v.Elem().IsNil():
		to := c.pointer(v.Elem())
		v.Set(to.pointer)
		include(to.extent)
	case kind == reflect.Interface:
		v.Set(detached(v.Elem()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			include(c.detach(v.Field(i)))
		}
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			include(c.detach(v.Index(i)))
		}
	case kind == reflect.Map:
		own := reflect.MakeMap(v.Type())
		for key, entry := range v.Seq2() {
			own.SetMapIndex(key, detached(entry))
		}
		v.Set(own)
	}
	return whole
}

// isPlainData reports whether a value of the type refers to nothing that can change.
func isPlainData(typ reflect.Type) bool {
	if typ.Kind() != reflect.Struct {
		return typ.Kind() <= reflect.Complex128 || typ.Kind() == reflect.String
	}
	return typ.PkgPath() == "sync" // the locks of a module and its functions
}

// Print makes the copy fit to print, and returns it with its text, for Pair.
func (c *Copy) Print() (_ *llir.Module, text string, err error) {
	defer describePanic(&err)
	for _, v := range c.values {
		switch v := v.(type) {
		case *constant.Float:
			v.X = rounded(v)
			if rounded(v) != v.X {
				panic(fmt.Sprintf("llir cannot print the constant %v as a %s", v.X, v.Typ))
			}
		case *llir.Global:
			if v.Init == nil && v.Linkage == enum.LinkageNone {
				v.Linkage = enum.LinkageExternal
			}
		}
	}
	c.clearNumbers()
	retype(c.values)
	return c.module, c.module.String(), nil
}

// clearNumbers undoes any earlier printing, after which the module may have changed.
// An unnamed value that is used but has no place in the module gets a number that
// nothing has, or else it would pass for number 0.
func (c *Copy) clearNumbers() {
	for _, v := range c.values {
		setNumber(v, math.MaxInt32)
	}
	clearEach(c.module.Globals)
	clearEach(c.module.Aliases)
	clearEach(c.module.IFuncs)
	clearEach(c.module.Funcs)
	for _, function := range c.module.Funcs {
		clearEach(function.Params)
		clearEach(function.Blocks)
		for _, block := range function.Blocks {
			clearEach(block.Insts)
			setNumber(block.Term, 0)
		}
	}
}

func clearEach[Node any](nodes []Node) {
	for _, node := range nodes {
		setNumber(node, 0)
	}
}

func setNumber[Node any](node Node, number int64) {
	if numbered, ok := any(node).(interface{ SetID(int64) }); ok {
		numbered.SetID(number)
	}
}
