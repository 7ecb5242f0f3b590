package passes

import (
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

// An intrinsicCache spares each statepoint the work of naming and finding the intrinsics that it calls.
type intrinsicCache struct {
	declared     map[intrinsicKey]*ssa.Global
	elementTypes map[*ssa.Type]*ssa.Attrs
	// These two are values of the function at hand.
	relocates []relocateCallee
	defaultID ssa.Value
}

type intrinsicKey struct {
	intrinsic ssa.Intrinsic
	overload  *ssa.Type
}

type relocateCallee struct {
	typ     *ssa.Type
	address ssa.Value
	call    ssa.CallRef
}

func (c *intrinsicCache) startFunction() { c.relocates, c.defaultID = c.relocates[:0], 0 }

func (c *intrinsicCache) declare(m *ssa.Module, key intrinsicKey) *ssa.Global {
	g := c.declared[key]
	if g != nil {
		return g
	}
	switch typ := key.overload; key.intrinsic {
	case ssa.GCStatepoint:
		g = declareAs(m, "llvm.experimental.gc.statepoint."+typ.Mangled(), m.Types.Function(ssa.Token, true, ssa.I64, ssa.I32, typ, ssa.I32, ssa.I32))
	case ssa.GCResult:
		g = declareAs(m, "llvm.experimental.gc.result."+typ.Mangled(), m.Types.Function(typ, false, ssa.Token))
	default:
		g = declareAs(m, "llvm.experimental.gc.relocate."+typ.Mangled(), m.Types.Function(typ, false, ssa.Token, ssa.I32, ssa.I32))
	}
	if c.declared == nil {
		c.declared = map[intrinsicKey]*ssa.Global{}
	}
	c.declared[key] = g
	return g
}

// declareAs passes over a declaration that has this name and another type. LLVM
// goes by an intrinsic's type, and mends the end of its name when it reads it.
func declareAs(m *ssa.Module, name string, signature *ssa.Type) *ssa.Global {
	g := m.Declare(name, signature)
	for n := 1; g.Kind != ssa.Function || g.ValueType != signature; n++ {
		g = m.Declare(name+"."+strconv.Itoa(n), signature)
	}
	return g
}

func (c *intrinsicCache) statepoint(f *ssa.Func, target *ssa.Type) *ssa.Global {
	return c.declare(f.Module, intrinsicKey{ssa.GCStatepoint, target})
}

func (c *intrinsicCache) result(f *ssa.Func, typ *ssa.Type) *ssa.Global {
	return c.declare(f.Module, intrinsicKey{ssa.GCResult, typ})
}

func (c *intrinsicCache) relocate(f *ssa.Func, typ *ssa.Type) *relocateCallee {
	for i := range c.relocates {
		if c.relocates[i].typ == typ {
			return &c.relocates[i]
		}
	}
	g := c.declare(f.Module, intrinsicKey{ssa.GCRelocate, typ})
	// The cold convention tells the register allocator that nothing is really called.
	call := f.StoreCall(&ssa.Call{Signature: g.ValueType, Prototype: ssa.Prototype{CallConv: "coldcc"}})
	c.relocates = append(c.relocates, relocateCallee{typ, f.Address(g), call})
	return &c.relocates[len(c.relocates)-1]
}

func (c *intrinsicCache) elementType(m *ssa.Module, signature *ssa.Type) *ssa.Attrs {
	attrs := c.elementTypes[signature]
	if attrs == nil {
		if c.elementTypes == nil {
			c.elementTypes = map[*ssa.Type]*ssa.Attrs{}
		}
		attrs = m.Attrs.Of(ssa.Attr("elementtype(" + signature.String() + ")"))
		c.elementTypes[signature] = attrs
	}
	return attrs
}

func (c *intrinsicCache) id(f *ssa.Func, id uint64) ssa.Value {
	if id != DefaultStatepointID {
		return f.Int(ssa.I64, int64(id))
	}
	if c.defaultID == 0 {
		c.defaultID = f.Int(ssa.I64, DefaultStatepointID)
	}
	return c.defaultID
}
