package frame

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// capture lets each region's address escape, so that no later optimizer forwards a store across a statepoint.
// That costs no instruction, and stands as low as it can so that a path with no safepoint needs no frame.
func (fr *Frame) capture(objects []Object) {
	f := fr.f
	for _, object := range objects {
		point := f.First(f.Entry())
		if f.Op(object.Memory) == ir.OpAlloca {
			point = f.Next(object.Memory)
		}
		fr.emitCapture(object.Memory, point)
	}
	for _, a := range fr.areas {
		var common ir.Block
		for site, call := range fr.Sites {
			if len(a.liveMasks(site)) > 0 {
				common = cmp.Or(fr.commonDominator(cmp.Or(common, f.BlockOf(call)), f.BlockOf(call)), f.Entry())
			}
		}
		point := f.InsertionPoint(common)
		if common == 0 || common == f.Entry() || f.Global.Personality != "" { // in a funclet it would need a bundle
			point = f.Next(a.memory)
		}
		fr.emitCapture(a.memory, point)
	}
	if len(fr.areas)+len(fr.Objects) == 0 {
		return
	}
	for _, call := range fr.Sites {
		f.SetFlags(call, f.Flags(call)&^ir.Tail) // which promises that the callee leaves the frame alone
		if f.CallHas(call, ir.ReturnsTwice) {    // the back end cannot see the callee's attributes through a statepoint
			details := *f.Call(call)
			details.FnAttrs = f.Module.Attrs.Union(details.FnAttrs, f.Module.Attrs.Of("returns_twice"))
			f.SetCall(call, f.StoreCall(&details))
		}
	}
}

// A captureCall has the details of the call that captures one type of address.
type captureCall struct {
	ir.Call
	module *ir.Module
}

func (fr *Frame) emitCapture(memory, before ir.Value) {
	f, m, details := fr.f, fr.f.Module, ir.Scratch[captureCall](fr.f.Func)
	if details.module != m || details.Signature.Params[0] != f.Type(memory) {
		details.module, details.Signature = m, m.Types.Function(ir.Void, false, f.Type(memory))
		details.FnAttrs, details.ParamAttrs = m.Attrs.Of("nounwind", `"gc-leaf-function"`), []*ir.Attrs{m.Attrs.Of("elementtype(i8)")}
	}
	call := f.NewValue(ir.OpCall, ir.Void, memory, f.Const(ir.OpAsm, ir.Ptr, `asm sideeffect "", "*m"`))
	f.SetCall(call, f.StoreCall(&details.Call))
	f.InsertBefore(call, before)
}
