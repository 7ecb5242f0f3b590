package frame

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/normalize"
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
	normalize.IsolateInvokes(f.Func, unwindingBackEdges(f))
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

// unwindingBackEdges returns the invokes that make their landing pad the header of a loop.
// If it is also the exit of another loop, llc's loop-simplify splits it and loses one half.
func unwindingBackEdges(f *gc.Func) (invokes []ir.Value) {
	for _, b := range f.Blocks() {
		if last := f.Last(b); f.Op(last) == ir.OpInvoke && f.IsJoin(f.Targets(last)[1]) && f.Dominators().Dominates(f.Targets(last)[1], b) {
			invokes = append(invokes, last)
		}
	}
	return invokes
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
