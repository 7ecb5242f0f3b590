package frame

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// DeferOffsets spares a hot loop the offsets of its derived phis, where they are used after a
// collection only beyond some colder block. A copy made there crosses in the phi's place, so the
// offset is taken by one subtraction. It changes derived to list the pointers that cross now.
func DeferOffsets(f *gc.Func, collections, derived []ir.Value, pointerToBase *bases.PointerToBase) (copies []ssarepair.Definition) {
	isPhi := func(v ir.Value) bool { return f.Op(v) == ir.OpPhi }
	if !slices.ContainsFunc(derived, isPhi) {
		return nil
	}
	fr := ir.Scratch[Frame](f.Func)
	fr.f, fr.epochs, fr.dom = f, safepoints.NewEpochs(f.Func, collections), f.Dominators()
	fr.frequencies.Compute(f.Func)
	var uses ir.Uses
	uses.Compute(f.Func, func(v ir.Value) bool { return isPhi(v) && pointerToBase.IsDerived(v) })
	for i, phi := range derived {
		late := slices.DeleteFunc(uses.Of(phi), func(use ir.Use) bool { return fr.epochs.At(use) == fr.epochs.Of(phi) })
		b := fr.lastBlockOfEpoch(phi, late)
		if b == 0 || !f.CanPrecede(f.FirstNonPhi(f.BlockOf(phi))) || f.InsertionPoint(b) == 0 || 2*fr.frequencies.Of(b) > fr.frequencies.Of(f.BlockOf(phi)) {
			continue
		}
		derived[i] = f.Emit(f.InsertionPoint(b), ir.OpFreeze, f.Type(phi), phi)
		f.NameAfter(derived[i], phi, ".kept", "")
		pointerToBase.Set(derived[i], pointerToBase.Of(phi))
		copies = append(copies, ssarepair.Definition{Variable: phi, Value: derived[i]})
		for _, use := range late {
			f.SetArg(use.User, int(use.Index), derived[i])
		}
	}
	return copies
}

// lastBlockOfEpoch returns the lowest block that dominates the uses and opens in the epoch of v's definition, or 0.
func (fr *Frame) lastBlockOfEpoch(v ir.Value, uses []ir.Use) (b ir.Block) {
	f := fr.f
	for i, use := range uses {
		at := f.BlockOf(f.UsePoint(use))
		if i == 0 {
			b = at
		}
		b = fr.commonDominator(b, at)
	}
	for climbed := 0; b != 0 && climbed < mostClimb; climbed++ {
		if fr.epochs.Opening(b) == fr.epochs.Of(v) {
			return b
		}
		b = fr.dom.Parent(b)
	}
	return 0
}
