package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// The base of a pointer is found in two steps. Following offsets and casts back
// gives its defining value: a base, a constant, or a merge such as a phi. For a
// merge, merges.go then finds the one base that all inputs share, or makes a
// twin of the merge that takes the inputs' bases.

// PointerToBase maps each live pointer to the start of its object. The base of a
// pointer that cannot move, because it derives from constants alone, is null.
type PointerToBase struct {
	base    dense.Table[ir.Value, ir.Value]
	order   []ir.Value
	settled dense.Set[ir.Value] // at the site at hand
}

// Of returns the base of v, or 0 if it was not asked for.
func (p *PointerToBase) Of(v ir.Value) ir.Value { return p.base.Get(v) }

// Pointers returns the pointers that have a base, in the order in which they got it.
func (p *PointerToBase) Pointers() []ir.Value { return p.order }

func (p *PointerToBase) set(v, base ir.Value) {
	if p.base.Get(v) == 0 {
		p.order = append(p.order, v)
	}
	p.base.Set(v, base)
}

// addOwnBases records the values that are live only because they are bases.
func (p *PointerToBase) addOwnBases(live liveness.Sets) {
	for _, set := range live {
		for _, v := range set {
			if p.Of(v) == 0 {
				p.set(v, v)
			}
		}
	}
}

func (p *PointerToBase) dropImmovable(f *ir.Func, live liveness.Sets) {
	isImmovable := func(v ir.Value) bool { return f.Op(p.Of(v)).IsConstant() }
	if slices.ContainsFunc(p.order, isImmovable) {
		for i, set := range live {
			live[i] = slices.DeleteFunc(set, isImmovable)
		}
	}
}

// findBasePointers finds the base of every live pointer.
func (r *Rewriter) findBasePointers(sites []ir.Value, live liveness.Sets) *PointerToBase {
	f, bases := r.f, &r.bases
	bases.base.Reset(f.NumValues())
	bases.order = bases.order[:0]
	// The stack map takes a deopt operand for a base, so one that is needs no search.
	ownBases := r.ownBaseDeoptOperands(sites)
	for i, set := range live {
		bases.settled.Reset(f.NumValues())
		for _, v := range ownBases[i] {
			bases.set(v, v)
			bases.settled.Add(v)
		}
		for _, v := range set {
			// Such an operand may have a second, equal base. As in LLVM, the last site decides.
			if bases.Of(v) == 0 || ownBases != nil && !bases.settled.Has(v) {
				bases.set(v, r.finder.baseOf(v))
			}
		}
	}
	return bases
}

// ownBaseDeoptOperands returns, by site, the GC pointers in deopt bundles that cannot be interior.
// It runs before the search, which would keep making the provenance out of date.
func (r *Rewriter) ownBaseDeoptOperands(sites []ir.Value) map[int][]ir.Value {
	var operands map[int][]ir.Value
	for i, site := range sites {
		deopt, _ := r.f.Bundle(site, "deopt")
		for _, v := range deopt {
			if r.f.Op(v).IsLocal() && r.isGCPointer(v) && !r.may(v, interior) {
				if operands == nil {
					operands = map[int][]ir.Value{}
				}
				operands[i] = append(operands[i], v)
			}
		}
	}
	return operands
}

// constantBase stands for the base of a constant, in any type.
const constantBase ir.Value = -1

// A definition is where a pointer's chain of offsets and casts starts.
type definition struct {
	value ir.Value
	// offset says that the pointer may differ from value.
	offset bool
}

// A baseFinder remembers what it has found for one function.
type baseFinder struct {
	r           *Rewriter
	f           *ir.Func
	definitions dense.Table[ir.Value, definition]
	// solved has the base of each merge that has been worked out.
	solved dense.Table[ir.Value, ir.Value]
	casts  map[castKey]ir.Value
	path   []ir.Value
	// traits is the provenance, as of when it was first needed.
	traits []trait
	merges mergeSolver
}

type castKey struct {
	base ir.Value
	to   *ir.Type
}

func (b *baseFinder) reset(r *Rewriter) {
	b.r, b.f, b.casts = r, r.f, nil
	b.solved.Reset(0)
	b.forgetDefiningValues()
}

// forgetDefiningValues must follow any edit that changes the operands of pointers.
func (b *baseFinder) forgetDefiningValues() {
	b.definitions.Reset(0)
	b.traits = nil
}

// baseOf returns the base of a GC pointer, in its type.
func (b *baseFinder) baseOf(v ir.Value) ir.Value {
	base := b.resolve(v)
	if b.isOpenMerge(base) {
		b.solveMerges(base, b.f.Type(v).Scalar())
		base = b.solved.Get(base)
	}
	return b.as(base, b.f.Type(v))
}

// resolve returns the base of v if that is known, and otherwise the merge that defines v.
func (b *baseFinder) resolve(v ir.Value) ir.Value {
	defining := b.define(v).value
	if defining == constantBase {
		return defining
	}
	if base := b.solved.Get(defining); base != 0 {
		return base
	}
	return defining
}

// isOpenMerge reports whether a defining value is a merge whose base has yet to be found.
func (b *baseFinder) isOpenMerge(v ir.Value) bool {
	return v != constantBase && b.solved.Get(v) == 0 && b.isMerge(v)
}

func (b *baseFinder) isMerge(v ir.Value) bool {
	f := b.f
	kind, _ := flowOf(f, v)
	// An aggregate that may hide an interior pointer has been split.
	if kind < repeats || f.Op(v) == ir.OpExtractValue || f.Attachment(v, "is_base_value") != "" {
		return false
	}
	if !b.r.isGCPointer(v) {
		return b.isRawView(v)
	}
	// A call that is given only bases returns one, as LLVM has it.
	return !f.Op(v).IsCall() || b.traitsOf(v) != movable
}

func (b *baseFinder) isRawView(v ir.Value) bool {
	return b.r.found.hasRawViews && b.traitsOf(v)&movable != 0
}

func (b *baseFinder) traitsOf(v ir.Value) trait {
	if b.traits == nil {
		b.noteTraits()
	}
	if int(v) >= len(b.traits) {
		return 0
	}
	return b.traits[v]
}

// noteTraits must run while no replacement is pending.
func (b *baseFinder) noteTraits() {
	b.r.spreadTraits()
	b.traits = slices.Clone(b.r.provenance.traits)
}

// define follows v back to its defining value.
func (b *baseFinder) define(v ir.Value) definition {
	f := b.f
	v = b.r.replace.Resolve(v)
	found, pathStart := b.definitions.Get(v), len(b.path)
	for found.value == 0 {
		kind, sources := flowOf(f, v)
		if (kind == offsets || kind == retypes) && b.solved.Get(v) != v { // a twin may be a cast
			b.path, v = append(b.path, v), b.r.replace.Resolve(sources[0])
			found = b.definitions.Get(v)
			continue
		}
		found = b.defineRoot(v)
		b.definitions.Set(v, found)
	}
	for len(b.path) > pathStart {
		v = dense.Pop(&b.path)
		found = b.defineStep(v, found)
		b.definitions.Set(v, found)
	}
	return found
}

func (b *baseFinder) defineRoot(v ir.Value) definition {
	f := b.f
	if f.Op(v).IsConstant() {
		return definition{constantBase, !f.IsZero(v)}
	}
	if f.Intrinsic(v) == ir.GCRelocate {
		if base, derived := f.Relocated(v); base != derived && f.Type(base).IsVector() == f.Type(v).IsVector() {
			return definition{b.relocatedBase(v, base), true}
		}
	}
	return definition{value: v}
}

// defineStep returns the definition of an offset or cast, given that of its operand.
func (b *baseFinder) defineStep(v ir.Value, operand definition) definition {
	f := b.f
	if f.Op(v) == ir.OpAddrSpaceCast && operand.value != constantBase && b.r.isGCPointer(v) && !b.isMerge(operand.value) {
		// A native pointer enters the managed heap here, or an object is seen from another managed space.
		if !b.r.isGCPointer(operand.value) || !operand.offset && f.Type(operand.value) != f.Type(v) {
			return definition{value: v}
		}
	}
	// To agree with LLVM on which merges get twins, freezes and all vector steps count as offsets.
	isExact := f.Op(v).IsCast() || f.Op(v) == ir.OpGEP && keepsAddress(f, v)
	operand.offset = operand.offset || !isExact || f.Type(v).IsVector()
	return operand
}

// relocatedBase returns the relocation of the base that an earlier run gave a
// derived pointer, making one if none stands with it.
func (b *baseFinder) relocatedBase(relocate, base ir.Value) ir.Value {
	const reach = 256 // keeps the search linear; a second relocate of one value is harmless
	f := b.f
	if f.Op(base).IsConstant() {
		return constantBase
	}
	token, index := f.Arg(relocate, 0), f.Arg(relocate, 1)
	for _, step := range [...]func(ir.Value) ir.Value{f.Prev, f.Next} {
		v := step(relocate)
		for n := 0; n < reach && f.Intrinsic(v) == ir.GCRelocate; n++ {
			if f.Arg(v, 0) == token && f.Same(f.Arg(v, 1), index) && f.Same(f.Arg(v, 2), index) {
				return v
			}
			v = step(v)
		}
	}
	added := b.r.newRelocate(token, index, index, base)
	f.CopyLocation(added, relocate)
	f.InsertBefore(added, relocate)
	return added
}

// as returns a base in the given type, casting it where it is defined if its address space is another.
func (b *baseFinder) as(base ir.Value, typ *ir.Type) ir.Value {
	f := b.f
	if base == constantBase {
		return f.Zero(typ)
	}
	if f.Type(base) == typ {
		return base
	}
	cast := b.casts[castKey{base, typ}]
	if cast == 0 {
		if b.casts == nil {
			b.casts = map[castKey]ir.Value{}
		}
		cast = f.Emit(b.r.pointAfter(base), ir.OpAddrSpaceCast, typ, base)
		f.NameAfter(cast, base, ".cast", "")
		b.casts[castKey{base, typ}] = cast
		b.definitions.Set(cast, definition{value: cast})
	}
	return cast
}
