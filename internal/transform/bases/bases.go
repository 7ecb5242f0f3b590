// Package bases finds the start of the object that each pointer points into.
//
// Following offsets and casts back gives a pointer's defining value: a base, a constant,
// or a merge such as a phi. For a merge, merges.go then finds the one base that all
// inputs share, or makes a base merge: the same operation on the inputs' bases.
package bases

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// PointerToBase maps each live pointer to the start of its object. The base of a
// pointer that cannot move, because it derives from constants alone, is null.
type PointerToBase struct {
	// Finder gives the bases of other pointers.
	Finder *Finder

	base    dense.Table[ir.Value, ir.Value]
	order   []ir.Value
	settled dense.Set[ir.Value] // at the site at hand
}

// Of returns the base of v, or 0 if it was not asked for.
func (p *PointerToBase) Of(v ir.Value) ir.Value { return p.base.Get(v) }

// Pointers returns the pointers that have a base, in the order in which they got it.
func (p *PointerToBase) Pointers() []ir.Value { return p.order }

// Set gives v a base.
func (p *PointerToBase) Set(v, base ir.Value) {
	if p.base.Get(v) == 0 {
		p.order = append(p.order, v)
	}
	p.base.Set(v, base)
}

// IsMovable reports whether v has a base that a collection may move.
func (p *PointerToBase) IsMovable(v ir.Value) bool {
	return p.Of(v) != 0 && !p.Finder.f.Op(p.Of(v)).IsConstant()
}

// IsDerived reports whether v has a movable base other than itself.
func (p *PointerToBase) IsDerived(v ir.Value) bool { return p.Of(v) != v && p.IsMovable(v) }

// Find finds the base of every live pointer. The result lasts until the next Find in the function.
func (b *Finder) Find(sites []ir.Value, live liveness.Sets) *PointerToBase {
	f, p := b.f, ir.Scratch[PointerToBase](b.f.Func)
	b.forgetDefinitions()
	p.Finder, p.order = b, p.order[:0]
	p.base.Reset(f.NumValues())
	// The stack map takes a deopt operand for a base, so one that is needs no search.
	ownBases := PlainDeoptOperands(f, sites)
	for i, set := range live {
		p.settled.Fill(f.NumValues(), ownBases[i])
		for _, v := range ownBases[i] {
			p.Set(v, v)
		}
		for _, v := range set {
			// Such an operand may have a second, equal base. As in LLVM, the last site decides.
			if p.Of(v) == 0 || ownBases != nil && !p.settled.Has(v) {
				p.Set(v, b.BaseOf(v))
			}
		}
	}
	return p
}

// FindOf finds the bases of the given pointers. The result lasts until the next Find in the function.
func (b *Finder) FindOf(pointers []ir.Value) *PointerToBase {
	return b.Find(nil, liveness.Sets{pointers})
}

// PlainDeoptOperands returns, by site, the GC pointers in deopt bundles that cannot be interior.
func PlainDeoptOperands(f *gc.Func, sites []ir.Value) (operands map[int][]ir.Value) {
	traits := provenance.Of(f)
	for i, site := range sites {
		deopt, _ := f.Bundle(site, "deopt")
		for _, v := range deopt {
			if f.Op(v).IsLocal() && f.IsGCPointer(v) && !traits.May(v, provenance.Interior) {
				if operands == nil {
					operands = map[int][]ir.Value{}
				}
				operands[i] = append(operands[i], v)
			}
		}
	}
	return operands
}

// KeepLive returns the live sets once each base outlives the pointers that derive from it.
func (p *PointerToBase) KeepLive(sites []ir.Value, live liveness.Sets) liveness.Sets {
	if len(p.order) == 0 { // nothing is live
		return live
	}
	live = safepoints.LiveWithBases(p.Finder.f, sites, live, p.Of)
	for _, set := range live {
		for _, v := range set {
			if p.Of(v) == 0 { // it is live only because it is a base
				p.Set(v, v)
			}
		}
	}
	return live
}

// DropImmovable takes out of the sets the pointers that derive from constants alone.
func (p *PointerToBase) DropImmovable(live liveness.Sets) {
	isImmovable := func(v ir.Value) bool { return !p.IsMovable(v) }
	if slices.ContainsFunc(p.order, isImmovable) {
		for i, set := range live {
			live[i] = slices.DeleteFunc(set, isImmovable)
		}
	}
}
