package frame

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/transform/backend"
)

// capture lets each region's address escape. That stands as low as it can, so that a path with no safepoint needs no frame.
func (fr *Frame) capture(fixed [][]wordSet) {
	f := fr.f
	for _, words := range fixed {
		memory, point := words[0].memory, f.First(f.Entry())
		if f.Op(memory) == ir.OpAlloca {
			point = f.Next(memory)
		}
		backend.Capture(f.Func, memory, point)
	}
	for _, object := range fr.Objects {
		for _, marker := range object.markers {
			if object.isScoped && f.IsLifetimeStart(marker) {
				backend.Capture(f.Func, object.Memory, f.Next(marker))
			}
		}
	}
	for _, a := range fr.areas {
		var common ir.Block
		for site, call := range fr.Sites {
			if len(a.liveMasks(site)) > 0 {
				common = cmp.Or(fr.commonDominator(cmp.Or(common, f.BlockOf(call)), f.BlockOf(call)), f.Entry())
			}
		}
		point := f.InsertionPoint(common)
		// In a funclet it would need a bundle. As the alloca's first use, it keeps llc from folding that into an argument.
		if common == 0 || common == f.Entry() || f.Global.Personality != "" || backend.MayFoldIntoArgument(f.Func, uint64(a.size)*uint64(a.words)) {
			point = f.Next(a.memory)
		}
		backend.Capture(f.Func, a.memory, point)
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
