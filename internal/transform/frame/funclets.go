package frame

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// The edges into a funclet pad cannot be split, so a pointer cannot be loaded on its way to a phi there.
// Each such phi gets an object of its own, which is written before the invoke and read in the handler.

// padPhis returns the GC pointers that are merged in funclet pads.
func padPhis(f *gc.Func) (phis []ir.Value) {
	if f.Global.Personality == "" {
		return nil
	}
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

func (fr *Frame) demotePadPhis() error {
	f, objectOf := fr.f, map[ir.Value]ir.Value{}
	var demoted []ir.Value
	// The loads of a catchswitch's handlers may meet in a later pad, which is then given a phi in turn.
	for {
		phis := slices.DeleteFunc(padPhis(f), func(phi ir.Value) bool { return objectOf[phi] != 0 || fr.isImmovable(phi) })
		if len(phis) == 0 {
			break
		}
		repair := ssarepair.Start(f.Func)
		for _, phi := range phis {
			objectOf[phi] = fr.newObject(phi)
			fr.loadInHandlers(repair, phi, objectOf[phi])
		}
		if demoted == nil {
			fr.copyBases(objectOf)
		}
		repair.Run()
		demoted = append(demoted, phis...)
	}
	if demoted == nil {
		return nil
	}
	for _, phi := range demoted {
		fr.storeOnEdges(phi, objectOf[phi])
	}
	for _, phi := range demoted {
		f.SetArgs(phi, slices.Repeat([]ir.Value{f.Zero(f.Type(phi))}, len(f.Args(phi)))...)
	}
	useCounts := f.UseCounts()
	for _, phi := range demoted {
		if useCounts[phi] > 0 {
			return f.Errorf(phi, "%s is an operand of a pad, before which it cannot be loaded from the frame; load it after the pad", f.Describe(phi))
		}
		f.Discard(phi)
	}
	f.ApplyReplacements()
	return nil
}

// loadInHandlers redefines a phi in its own block or, since a catchswitch holds nothing, in those that only it leads to.
func (fr *Frame) loadInHandlers(repair *ssarepair.Repair, phi, object ir.Value) {
	f := fr.f
	repair.Declare(phi)
	for stack := []ir.Block{f.BlockOf(phi)}; len(stack) > 0; {
		b := dense.Pop(&stack)
		if point := f.InsertionPoint(b); point != 0 {
			load := f.LoadAt(point, object, 0, f.Type(phi), f.Align(object))
			f.NameAfter(load, phi, ".merged", "")
			repair.Redefine(phi, load)
			continue
		}
		stack = append(stack, slices.DeleteFunc(slices.Clone(f.Succs(b)), f.IsJoin)...)
	}
}

// copyBases gives the operands of sites a base that outlasts the demoted phis.
func (fr *Frame) copyBases(objectOf map[ir.Value]ir.Value) {
	f := fr.f
	for _, site := range fr.Sites {
		for _, v := range f.Args(site) {
			if base := fr.Bases.Of(v); objectOf[base] != 0 && base != v {
				kept := f.Emit(f.PointAfter(v), ir.OpFreeze, f.Type(base), base)
				fr.Bases.Set(kept, kept)
				fr.Bases.Set(v, kept)
			}
		}
	}
}

// storeOnEdges stores the inputs of a phi. One that comes through a catchswitch is stored on the edges into that.
func (fr *Frame) storeOnEdges(phi, object ir.Value) {
	type edge struct {
		from  ir.Block
		value ir.Value
	}
	f := fr.f
	var edges []edge
	addInputs := func(phi ir.Value) {
		for i, from := range f.Targets(phi) {
			edges = append(edges, edge{from, f.Arg(phi, i)})
		}
	}
	addInputs(phi)
	for i := 0; i < len(edges); i++ {
		switch e := edges[i]; {
		case f.CanPrecede(f.Last(e.from)):
			f.StoreAt(f.Last(e.from), object, 0, e.value, f.Align(object))
		case f.Op(e.value) == ir.OpPhi && f.BlockOf(e.value) == e.from:
			addInputs(e.value)
		default:
			for _, pred := range f.Preds(e.from) {
				edges = append(edges, edge{pred, e.value})
			}
		}
	}
}
