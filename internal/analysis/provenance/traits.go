package provenance

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Trait is something that may be true of a pointer that a value is or holds.
type Trait uint8

// The traits.
const (
	// Movable: it comes from a GC pointer that is not a constant.
	Movable Trait = 1 << iota
	// Interior: it may lie at an offset from its base.
	Interior
	// Fixed: it may come from a constant other than null, whose base is null all the same.
	Fixed
	// Stack: it may be the address of a native stack slot, whose base is null too.
	Stack
	// Undefined: it may be or come from a vector with undef or poison lanes.
	Undefined

	// NotOwnBase: the collector must be shown something else as its base.
	NotOwnBase = Interior | Fixed | Stack | Undefined
)

// Traits has the traits of each value of a function. Unlike the search for bases it makes no
// instructions, so the checks can use it. A phase that edits the function asks for new ones.
type Traits struct {
	f  *gc.Func
	of []Trait
}

// Of returns the traits of f's values. They are computed on first use.
func Of(f *gc.Func) *Traits { return &Traits{f: f} }

// May reports whether v may have any of the given traits.
func (t *Traits) May(v ir.Value, traits Trait) bool {
	if int(v) >= len(t.of) {
		t.of = Spread(t.f)
	}
	return t.of[v]&traits != 0
}

// HoldsMovable reports whether v is or holds a GC pointer that a collection may move.
func (t *Traits) HoldsMovable(v ir.Value) bool { return t.f.HoldsGCPointer(v) && t.May(v, Movable) }

type spreader struct {
	heirs dense.Groups[ir.Value, heir]
	stack []ir.Value
}

// An heir is an instruction that takes on the traits of an operand, with some added or dropped.
type heir struct {
	value       ir.Value
	adds, drops Trait
}

// Spread carries traits forward from origins, and returns them by value. No replacement may be pending.
func Spread(f *gc.Func) []Trait {
	p, traits := ir.Scratch[spreader](f.Func), make([]Trait, f.NumValues())
	p.heirs.Reset()
	for v := range ir.Value(f.NumValues()) {
		if !f.Op(v).IsLocal() || len(f.Type(v).PointerSpaces()) == 0 {
			continue
		}
		isManaged := f.HoldsGCPointer(v)
		if isManaged {
			traits[v] = ownTraits(f, v)
		}
		if traits[v] != 0 {
			p.stack = append(p.stack, v)
		}
		// What is not a GC pointer gets traits only as a raw view of one.
		if f.BlockOf(v) != 0 && (isManaged || f.Op(v) != ir.OpExtractValue) {
			p.addHeir(f.Func, v)
		}
	}
	p.heirs.Finish(f.NumValues())
	for len(p.stack) > 0 {
		v := dense.Pop(&p.stack)
		for _, h := range p.heirs.Of(v) {
			if gained := (traits[v] | h.adds) &^ h.drops; gained&^traits[h.value] != 0 {
				traits[h.value] |= gained
				p.stack = append(p.stack, h.value)
			}
		}
	}
	return traits
}

func (p *spreader) addHeir(f *ir.Func, v ir.Value) {
	kind, sources := FlowOf(f, v)
	h := heir{value: v}
	if kind == Offsets && !KeepsAddress(f, v) {
		h.adds = Interior
	}
	if kind == Offsets && f.Intrinsic(v) == ir.GCPointerBase {
		h.drops = Interior
	}
	for _, source := range sources {
		p.heirs.Add(source, h)
	}
}

func ownTraits(f *gc.Func, v ir.Value) Trait {
	if f.Intrinsic(v) == ir.GCRelocate {
		if base, derived := f.Relocated(v); base != derived {
			return Movable | Interior
		}
	}
	kind, sources := FlowOf(f.Func, v)
	if f.Op(v) == ir.OpIntToPtr || kind == Retypes && !f.IsGCPointer(sources[0]) {
		if traits := Immovable(f, v); traits != 0 {
			return traits
		}
	}
	if kind == Retypes && !f.IsGCPointer(sources[0]) { // native memory, unless it is a constant's
		if _, root := f.AppendChain(nil, sources[0], f.NumValues()); !f.Op(root).IsConstant() {
			return Movable | Fixed // a raw merge may take a constant too
		}
		return Fixed
	}
	var traits Trait
	for _, source := range sources {
		switch op := f.Op(source); {
		case !op.IsConstant() || f.IsZero(source) || len(f.Type(source).PointerSpaces()) == 0:
		case !op.IsUndefined():
			traits |= Fixed
		case f.Type(v).IsVector():
			traits |= Undefined
		}
	}
	if HasUndefinedLanes(f.Func, v) {
		traits |= Undefined
	}
	if kind == Origin || kind == Blends {
		traits |= Movable
	}
	return traits
}
