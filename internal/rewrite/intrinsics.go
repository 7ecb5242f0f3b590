package rewrite

import (
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// An intrinsicCache spares each statepoint the work of naming and finding the intrinsics that it calls.
type intrinsicCache struct {
	declared     map[intrinsicKey]*ir.Global
	elementTypes map[*ir.Type]*ir.Attrs
	// These two are values of the function at hand.
	relocates []relocateCallee
	defaultID ir.Value
}

type intrinsicKey struct {
	intrinsic ir.Intrinsic
	overload  *ir.Type
}

type relocateCallee struct {
	typ     *ir.Type
	address ir.Value
	call    ir.CallRef
}

func (c *intrinsicCache) startFunction() { c.relocates, c.defaultID = c.relocates[:0], 0 }

func (c *intrinsicCache) declare(m *ir.Module, key intrinsicKey) *ir.Global {
	g := c.declared[key]
	if g != nil {
		return g
	}
	switch typ := key.overload; key.intrinsic {
	case ir.GCStatepoint:
		g = declareAs(m, "llvm.experimental.gc.statepoint."+typ.Mangled(), m.Types.Function(ir.Token, true, ir.I64, ir.I32, typ, ir.I32, ir.I32))
	case ir.GCResult:
		g = declareAs(m, "llvm.experimental.gc.result."+typ.Mangled(), m.Types.Function(typ, false, ir.Token))
	default:
		g = declareAs(m, "llvm.experimental.gc.relocate."+typ.Mangled(), m.Types.Function(typ, false, ir.Token, ir.I32, ir.I32))
	}
	if c.declared == nil {
		c.declared = map[intrinsicKey]*ir.Global{}
	}
	c.declared[key] = g
	return g
}

// declareAs passes over a declaration that has this name and another type. LLVM
// goes by an intrinsic's type, and mends the end of its name when it reads it.
func declareAs(m *ir.Module, name string, signature *ir.Type) *ir.Global {
	g := m.Declare(name, signature)
	for n := 1; g.Kind != ir.Function || g.ValueType != signature; n++ {
		g = m.Declare(name+"."+strconv.Itoa(n), signature)
	}
	return g
}

func (c *intrinsicCache) statepoint(f *ir.Func, target *ir.Type) *ir.Global {
	return c.declare(f.Module, intrinsicKey{ir.GCStatepoint, target})
}

func (c *intrinsicCache) result(f *ir.Func, typ *ir.Type) *ir.Global {
	return c.declare(f.Module, intrinsicKey{ir.GCResult, typ})
}

func (c *intrinsicCache) relocate(f *ir.Func, typ *ir.Type) *relocateCallee {
	for i := range c.relocates {
		if c.relocates[i].typ == typ {
			return &c.relocates[i]
		}
	}
	g := c.declare(f.Module, intrinsicKey{ir.GCRelocate, typ})
	// The cold convention tells the register allocator that nothing is really called.
	call := f.StoreCall(&ir.Call{Signature: g.ValueType, Prototype: ir.Prototype{CallConv: "coldcc"}})
	c.relocates = append(c.relocates, relocateCallee{typ, f.Address(g), call})
	return &c.relocates[len(c.relocates)-1]
}

func (c *intrinsicCache) elementType(m *ir.Module, signature *ir.Type) *ir.Attrs {
	attrs := c.elementTypes[signature]
	if attrs == nil {
		if c.elementTypes == nil {
			c.elementTypes = map[*ir.Type]*ir.Attrs{}
		}
		attrs = m.Attrs.Of(ir.Attr("elementtype(" + signature.String() + ")"))
		c.elementTypes[signature] = attrs
	}
	return attrs
}

func (c *intrinsicCache) id(f *ir.Func, id uint64) ir.Value {
	if id != DefaultStatepointID {
		return f.Int(ir.I64, int64(id))
	}
	if c.defaultID == 0 {
		c.defaultID = f.Int(ir.I64, DefaultStatepointID)
	}
	return c.defaultID
}
