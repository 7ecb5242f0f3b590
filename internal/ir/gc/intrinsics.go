package gc

import (
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// An intrinsicCache spares each statepoint the work of naming and finding the intrinsics that it calls.
type intrinsicCache struct {
	module    *ir.Module
	declared  map[intrinsicKey]*ir.Global
	relocates []relocateCallee // of the function at hand
}

func newIntrinsicCache(m *ir.Module) intrinsicCache {
	return intrinsicCache{module: m, declared: map[intrinsicKey]*ir.Global{}}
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

// Declare returns gc.statepoint, gc.result or gc.relocate for the type that it is overloaded on.
func (f *Func) Declare(intrinsic ir.Intrinsic, typ *ir.Type) *ir.Global {
	m, key := f.Module, intrinsicKey{intrinsic, typ}
	g := f.intrinsics.declared[key]
	if g != nil {
		return g
	}
	switch intrinsic {
	case ir.GCStatepoint:
		g = declareAs(m, "llvm.experimental.gc.statepoint."+typ.Mangled(), m.Types.Function(ir.Token, true, ir.I64, ir.I32, typ, ir.I32, ir.I32))
	case ir.GCResult:
		g = declareAs(m, "llvm.experimental.gc.result."+typ.Mangled(), m.Types.Function(typ, false, ir.Token))
	default:
		g = declareAs(m, "llvm.experimental.gc.relocate."+typ.Mangled(), m.Types.Function(typ, false, ir.Token, ir.I32, ir.I32))
	}
	f.intrinsics.declared[key] = g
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

func (f *Func) relocateCallee(typ *ir.Type) *relocateCallee {
	c := &f.intrinsics
	for i := range c.relocates {
		if c.relocates[i].typ == typ {
			return &c.relocates[i]
		}
	}
	g := f.Declare(ir.GCRelocate, typ)
	// The cold convention tells the register allocator that nothing is really called.
	call := f.StoreCall(&ir.Call{Signature: g.ValueType, Prototype: ir.Prototype{CallConv: "coldcc"}})
	c.relocates = append(c.relocates, relocateCallee{typ, f.Address(g), call})
	return &c.relocates[len(c.relocates)-1]
}

// NewRelocate makes a gc.relocate of derived that is in no block yet.
func (f *Func) NewRelocate(token, baseIndex, derivedIndex, derived ir.Value) ir.Value {
	callee := f.relocateCallee(f.Type(derived))
	relocate := f.NewValue(ir.OpCall, callee.typ, token, baseIndex, derivedIndex, callee.address)
	f.SetCall(relocate, callee.call)
	f.NameAfter(relocate, derived, ".relocated", "")
	return relocate
}
