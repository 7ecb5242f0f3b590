package frame

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/normalize"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// Isolate makes room for what follows an invoke. A pointer cannot pass in a register from a
// safepoint into a phi, so only there, and where relocates hang on it, is a landing pad split.
func Isolate(f *gc.Func, sites, resumptions []ir.Value) {
	var needOwnPad []ir.Value
	for _, call := range Collections(sites, resumptions) {
		if f.Op(call) != ir.OpInvoke {
			continue
		}
		_, hasDeopt := f.Bundle(call, "deopt")
		if hasDeopt && f.TokenPad(call) != 0 || hasPointerPhi(f, f.Targets(call)[1]) {
			needOwnPad = append(needOwnPad, call)
		}
	}
	normalize.IsolateInvokes(f.Func, needOwnPad)
	var ending []ir.Value
	for _, b := range f.Blocks() {
		if last := f.Last(b); f.Op(last).IsCall() && f.IsGCPointer(last) {
			ending = append(ending, last)
		}
	}
	for _, call := range slices.Concat(sites, resumptions, ending) {
		if f.Op(call).IsTerminator() {
			f.PointAfter(call)
		}
	}
}

// hasPointerPhi counts the phis of raw views too, since they may get base phis.
func hasPointerPhi(f *gc.Func, b ir.Block) bool {
	for phi := range f.Phis(b) {
		if f.Type(phi).HasPointerLanes() {
			return true
		}
	}
	return false
}

// PadPhis returns the GC pointers that are merged in funclet pads, whose edges cannot be split.
func PadPhis(f *gc.Func) (phis []ir.Value) {
	for _, b := range f.Blocks() {
		if f.Op(f.First(b)) != ir.OpPhi {
			continue
		}
		if pad := f.Op(f.FirstNonPhi(b)); pad.IsPad() && pad != ir.OpLandingPad {
			phis = slices.AppendSeq(phis, f.Phis(b))
		}
	}
	return slices.DeleteFunc(phis, func(phi ir.Value) bool { return !f.IsGCPointer(phi) })
}

// demotePadPhis gives each such phi an object of its own, which is written before the invoke and read in the handler.
func (fr *Frame) demotePadPhis() error {
	f := fr.f
	if f.Global.Personality == "" {
		return nil
	}
	phis := slices.DeleteFunc(PadPhis(f), fr.isImmovable)
	if len(phis) == 0 {
		return nil
	}
	repair := ssarepair.Start(f.Func)
	for _, phi := range phis {
		object := fr.newObject(phi)
		for i, from := range f.Targets(phi) {
			if !f.CanPrecede(f.Last(from)) {
				return unsupportedPadPhi(f, phi)
			}
			f.StoreAt(f.Last(from), object, 0, f.Arg(phi, i), f.Align(object))
			f.SetArg(phi, i, f.Zero(f.Type(phi)))
		}
		entered := []ir.Block{f.BlockOf(phi)}
		if f.InsertionPoint(entered[0]) == 0 { // a catchswitch, which holds nothing
			entered = f.Succs(entered[0])
		}
		for _, b := range entered {
			if point := f.InsertionPoint(b); point != 0 && (b == f.BlockOf(phi) || !f.IsJoin(b)) {
				load := f.LoadAt(point, object, 0, f.Type(phi), f.Align(object))
				f.NameAfter(load, phi, ".merged", "")
				repair.Redefine(phi, load)
			}
		}
	}
	repair.Run()
	useCounts := f.UseCounts()
	for _, phi := range phis {
		if useCounts[phi] > 0 {
			return unsupportedPadPhi(f, phi)
		}
		f.Discard(phi)
	}
	f.ApplyReplacements()
	return nil
}

func unsupportedPadPhi(f *gc.Func, phi ir.Value) error {
	return f.Errorf(phi, "%s passes through a catchswitch into another pad, where it cannot be loaded from the frame; keep it in an alloca that is accessed with volatile loads and stores", f.Describe(phi))
}
