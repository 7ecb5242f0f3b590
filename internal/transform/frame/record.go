package frame

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// docs/frame-record.md describes the operands that are made here.

func appendRegion(f *ir.Func, record []ir.Value, memory ir.Value, words int, size int64, masks []uint64) []ir.Value {
	record = append(record, memory, f.Index(words<<8|int(size)))
	for _, mask := range masks {
		record = append(record, f.Int(ir.I64, int64(mask)))
	}
	return record
}

// describeObjects makes a region for each width of pointer in each object.
func (fr *Frame) describeObjects() {
	fr.fixed, fr.fixedCount = nil, 0
	for _, object := range fr.Objects {
		for rest := slices.Clone(object.Words); len(rest) > 0; fr.fixedCount++ {
			size, words := rest[0].Size, 0
			var masks []uint64
			for _, word := range rest {
				if index := int(word.Offset / size); word.Size == size {
					words, masks = index+1, dense.Extend(masks, index/64+1)
					masks[index/64] |= 1 << (index % 64)
				}
			}
			fr.fixed = appendRegion(fr.f.Func, fr.fixed, object.Memory, words, size, masks)
			rest = slices.DeleteFunc(rest, func(word slots.Cell) bool { return word.Size == size })
		}
	}
}

// liveMasks returns the masks of a site, up to the last that has a bit set.
func (a *area) liveMasks(site int) []uint64 {
	masks := a.row(safepoints.Era(site + 1))
	for len(masks) > 0 && masks[len(masks)-1] == 0 {
		masks = masks[:len(masks)-1]
	}
	return masks
}

// AppendRegions implements statepoint.Roots.
func (fr *Frame) AppendRegions(record []ir.Value, site int) (_ []ir.Value, regions int) {
	for _, a := range fr.areas {
		if masks := a.liveMasks(site); len(masks) > 0 {
			record = appendRegion(fr.f.Func, record, a.memory, min(a.words, 64*len(masks)), a.size, masks)
			regions++
		}
	}
	return append(record, fr.fixed...), regions + fr.fixedCount
}

// Listed implements statepoint.Roots. The runtime must be given the new value of each deopt operand.
func (fr *Frame) Listed(site int) (listed []ir.Value) {
	if len(fr.shown) == 0 {
		return nil
	}
	f, call := fr.f, fr.Sites[site]
	isListed := map[ir.Value]bool{}
	for _, shown := range fr.shown[site] {
		for _, v := range [...]ir.Value{f.Arg(call, shown.operand), shown.base} {
			if shown.operand < len(f.CallArgs(call)) || f.Op(shown.base).IsConstant() || isListed[v] {
				continue
			}
			isListed[v], listed = true, append(listed, v)
		}
	}
	return listed
}

// BaseOf implements statepoint.Roots.
func (fr *Frame) BaseOf(site int, v ir.Value) ir.Value {
	for _, shown := range fr.shown[site] {
		if fr.f.Arg(fr.Sites[site], shown.operand) == v {
			return shown.base
		}
	}
	if fr.f.Op(v).IsConstant() {
		return 0
	}
	return v
}

// capture lets each region's address escape, so that no later optimizer forwards a store across a statepoint.
// That costs no instruction, and stands as low as it can so that a path with no safepoint needs no frame.
func (fr *Frame) capture() {
	f := fr.f
	for _, object := range fr.Objects {
		point := f.First(f.Entry())
		if f.Op(object.Memory) == ir.OpAlloca {
			point = f.Next(object.Memory)
		}
		emitCapture(f.Func, object.Memory, point)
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
		emitCapture(f.Func, a.memory, point)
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

func emitCapture(f *ir.Func, memory, before ir.Value) {
	m := f.Module
	call := f.NewValue(ir.OpCall, ir.Void, memory, f.Const(ir.OpAsm, ir.Ptr, `asm sideeffect "", "*m"`))
	f.SetCall(call, f.StoreCall(&ir.Call{
		Signature: m.Types.Function(ir.Void, false, f.Type(memory)),
		Prototype: ir.Prototype{FnAttrs: m.Attrs.Of("nounwind", `"gc-leaf-function"`), ParamAttrs: []*ir.Attrs{m.Attrs.Of("elementtype(i8)")}},
	}))
	f.InsertBefore(call, before)
}
