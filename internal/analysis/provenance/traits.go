package provenance

import (
	"slices"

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
	// Sentinel: it may be a constant integer in the type of a pointer, other than null and the collector's small integers.
	Sentinel
	// FromInteger: it may have been made by inttoptr.
	FromInteger

	// NotOwnBase: the collector must be shown something else as its base.
	NotOwnBase = Interior | Fixed | Stack | Undefined
)

// Traits has the traits of each value of a function. Unlike the search for bases it makes no
// instructions, so the checks can use it. A phase that edits the function asks for new ones.
type Traits struct {
	f  *gc.Func
	of []Trait
	// gathered counts the values that have been searched instead, and last is the latest start of such a search.
	gathered int
	last     ir.Value
	ofLast   Trait
	// variables and pointerLoads are nil until they are needed.
	variables    *variables
	pointerLoads map[word][]ir.Block
	// Interiors are origins that the client knows to be interior pointers. It must set them before it asks.
	Interiors []ir.Value
	// IsRewritten says that pointers may have been rebuilt from their bases. One that differed from its base only in
	// name then comes with an offset or a relocate of its own, which does not make it interior.
	IsRewritten bool
}

// Of returns the traits of f's values. They are computed on first use.
func Of(f *gc.Func) *Traits { return &Traits{f: f} }

// May reports whether v may have any of the given traits.
func (t *Traits) May(v ir.Value, traits Trait) bool {
	if t.f.Op(v).IsConstant() {
		return traits&Sentinel != 0 && isSentinel(t.f, v)
	}
	if int(v) >= len(t.of) {
		if found, isNear := t.gather(v); isNear {
			return found&traits != 0
		}
		t.of = t.spread()
	}
	return t.of[v]&traits != 0
}

// gather finds the traits of a GC pointer whose origins are near, which spares most functions the spread.
// It gives up once its searches have cost about as much as that would.
func (t *Traits) gather(pointer ir.Value) (traits Trait, isNear bool) {
	f := t.f
	switch {
	case t.IsRewritten || len(t.Interiors) > 0 || t.gathered > f.NumValues()/2:
		return 0, false
	case pointer == t.last:
		return t.ofLast, true
	}
	const mostSources = 8
	var search Search
	for v := search.Start(pointer); v != 0 && !search.IsCut; v = search.Next() {
		t.gathered++
		if f.Op(v).IsConstant() {
			continue
		}
		kind, sources := FlowOf(f.Func, v)
		if !f.IsGCPointer(v) || kind == Offsets && f.Op(v) != ir.OpGEP || len(sources) > mostSources {
			return 0, false
		}
		if kind == Offsets && !KeepsAddress(f.Func, v) {
			traits |= Interior
		}
		if f.Op(v) == ir.OpIntToPtr { // which is a search of its own
			t.gathered += len(search.seen)
		}
		traits |= ownTraits(f, v)
		search.Add(sources...)
	}
	if search.IsCut {
		return 0, false
	}
	t.last, t.ofLast = pointer, traits
	return traits, true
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
func Spread(f *gc.Func) []Trait { return Of(f).spread() }

func (t *Traits) spread() []Trait {
	f := t.f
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
			p.addHeir(f.Func, v, t.IsRewritten)
		}
		if t.IsRewritten && f.Intrinsic(v) == ir.GCRelocate {
			_, derived := f.Relocated(v)
			if kind, _ := FlowOf(f.Func, derived); kind != Origin || f.Intrinsic(derived) == ir.GCRelocate {
				traits[v] &^= Interior
			}
			p.heirs.Add(derived, heir{value: v, drops: ^Interior})
		}
	}
	p.heirs.Finish(f.NumValues())
	for _, v := range t.Interiors {
		traits[v], p.stack = traits[v]|Interior, append(p.stack, v)
	}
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

func (p *spreader) addHeir(f *ir.Func, v ir.Value, isRewritten bool) {
	kind, sources := FlowOf(f, v)
	h := heir{value: v}
	if kind == Offsets && !KeepsAddress(f, v) && (!isRewritten || !addsDifference(f, v)) {
		h.adds = Interior
	}
	if kind == Offsets && f.Intrinsic(v) == ir.GCPointerBase {
		h.drops = Interior
	}
	for _, source := range sources {
		p.heirs.Add(source, h)
	}
}

// addsDifference reports a getelementptr whose index may come from the addresses of pointers.
func addsDifference(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.OpGEP || len(f.Args(v)) != 2 {
		return false
	}
	var search Search
	for v := search.Start(f.Arg(v, 1)); v != 0; v = search.Next() {
		switch op := f.Op(v); {
		case f.ExprOp(v) == ir.OpPtrToInt:
			return true
		case op != ir.OpLoad && !op.IsCall() && op.IsInstruction():
			search.Add(f.Args(v)...)
		}
	}
	return false
}

// isSentinel reports an inttoptr of a constant, or a constant with one inside. It recurses no deeper than constants may nest.
func isSentinel(f *gc.Func, v ir.Value) bool {
	switch op := f.ExprOp(v); {
	case !f.HoldsGCPointer(v):
		return false
	case op == ir.OpIntToPtr:
		word, isConstant := f.IntValue(f.Arg(v, 0))
		return isConstant && word != 0 && !f.Strategy.Tag.IsInteger(uint64(word))
	case op == ir.OpAggregate || op == ir.OpSplat:
		return slices.ContainsFunc(f.Args(v), func(member ir.Value) bool { return isSentinel(f, member) })
	}
	return false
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
			if isSentinel(f, v) {
				traits |= Sentinel
			}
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
			if isSentinel(f, source) {
				traits |= Sentinel
			}
		case f.Type(v).IsVector():
			traits |= Undefined
		}
	}
	if HasUndefinedLanes(f.Func, v) {
		traits |= Undefined
	}
	if f.Op(v) == ir.OpIntToPtr {
		traits |= FromInteger
	}
	if kind == Origin || kind == Blends {
		traits |= Movable
	}
	return traits
}
