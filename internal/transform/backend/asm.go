package backend

import "github.com/rs4gc/rs4gc/internal/ir"

// An asmCall has the details of the last kind of empty asm that was made, since most are alike.
type asmCall struct {
	ir.Call
	module *ir.Module
}

// Capture lets an address escape, so that no later optimizer forwards a store across a statepoint. It costs no instruction.
func Capture(f *ir.Func, memory, before ir.Value) {
	m, details := f.Module, ir.Scratch[asmCall](f)
	if details.module != m || details.Signature.Params[0] != f.Type(memory) {
		details.module, details.Signature = m, m.Types.Function(ir.Void, false, f.Type(memory))
		details.FnAttrs, details.ParamAttrs = asmAttrs(m), []*ir.Attrs{m.Attrs.Of("elementtype(i8)")}
	}
	call := f.NewValue(ir.OpCall, ir.Void, memory, f.Const(ir.OpAsm, ir.Ptr, `asm sideeffect "", "*m"`))
	f.SetCall(call, f.StoreCall(&details.Call))
	f.InsertBefore(call, before)
}

// opaque returns a copy of an integer, of which the back end knows nothing.
func opaque(f *ir.Func, v, before ir.Value) ir.Value {
	m, typ := f.Module, f.Type(v)
	call := f.Emit(before, ir.OpCall, typ, v, f.Const(ir.OpAsm, ir.Ptr, `asm "", "=r,0"`))
	f.SetCall(call, f.StoreCall(&ir.Call{Signature: m.Types.Function(typ, false, typ), Prototype: ir.Prototype{FnAttrs: asmAttrs(m)}}))
	f.SetName(call, "opaque")
	return call
}

func asmAttrs(m *ir.Module) *ir.Attrs { return m.Attrs.Of("nounwind", `"gc-leaf-function"`) }

// afterAllocas returns the first instruction of f that is no alloca.
func afterAllocas(f *ir.Func) ir.Value {
	v := f.First(f.Entry())
	for f.Op(v) == ir.OpAlloca {
		v = f.Next(v)
	}
	return v
}
