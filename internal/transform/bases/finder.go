package bases

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// constantBase stands for the base of a constant, in any type.
const constantBase ir.Value = -1

// A definition is where a pointer's chain of offsets and casts starts.
type definition struct {
	value ir.Value
	// offset says that the pointer may differ from value.
	offset bool
}

// A Finder remembers what it has found for one function.
type Finder struct {
	// Merges counts the base merges that it has made.
	Merges int

	f           *gc.Func
	hasRawViews bool
	hasInvokes  bool
	definitions dense.Table[ir.Value, definition]
	// solved has the base of each merge that has been worked out.
	solved dense.Table[ir.Value, ir.Value]
	casts  map[castKey]ir.Value
	path   []ir.Value
	// extracted has the members of aggregates that were taken for bases.
	extracted []ir.Value
	// traits is the provenance, as of when it was first needed.
	traits []provenance.Trait
	merges mergeSolver
}

type castKey struct {
	base ir.Value
	to   *ir.Type
}

// NewFinder returns a finder that knows nothing yet. It lasts until the next one of f.
func NewFinder(f *gc.Func, found *safepoints.Survey) *Finder {
	b := ir.Scratch[Finder](f.Func)
	b.f, b.hasRawViews, b.casts, b.Merges = f, found.HasRawViews, nil, 0
	b.hasInvokes = slices.ContainsFunc(found.Sites, func(site ir.Value) bool { return f.Op(site) == ir.OpInvoke })
	b.solved.Reset(0)
	b.extracted = b.extracted[:0]
	return b
}

// forgetDefinitions starts each phase, since others may have changed the operands of pointers.
func (b *Finder) forgetDefinitions() {
	b.definitions.Reset(0)
	b.traits = nil
}

// BaseOf returns the base of a GC pointer, in its type.
func (b *Finder) BaseOf(v ir.Value) ir.Value {
	base := b.resolve(v)
	if b.isOpenMerge(base) {
		b.solveMerges(base, b.f.Type(v).Scalar())
		base = b.solved.Get(base)
	}
	return b.as(base, b.f.Type(v))
}

// resolve returns the base of v if that is known, and otherwise the merge that defines v.
func (b *Finder) resolve(v ir.Value) ir.Value {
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
func (b *Finder) isOpenMerge(v ir.Value) bool {
	return v != constantBase && b.solved.Get(v) == 0 && b.isMerge(v)
}

func (b *Finder) isMerge(v ir.Value) bool {
	f := b.f
	kind, _ := provenance.FlowOf(f.Func, v)
	// An aggregate that may hide an interior pointer has been split.
	if kind < provenance.Repeats || f.Op(v) == ir.OpExtractValue || f.Attachment(v, "is_base_value") != "" {
		return false
	}
	if !f.IsGCPointer(v) {
		return b.isRawView(v)
	}
	// A call that is given only bases returns one, as LLVM has it.
	return !f.Op(v).IsCall() || b.traitsOf(v) != provenance.Movable
}

func (b *Finder) isRawView(v ir.Value) bool {
	return b.hasRawViews && b.traitsOf(v)&provenance.Movable != 0
}

func (b *Finder) traitsOf(v ir.Value) provenance.Trait {
	if b.traits == nil {
		b.traits = provenance.Spread(b.f)
	}
	if int(v) >= len(b.traits) {
		return 0
	}
	return b.traits[v]
}

// define follows v back to its defining value.
func (b *Finder) define(v ir.Value) definition {
	f := b.f
	v = f.Resolve(v)
	found, pathStart := b.definitions.Get(v), len(b.path)
	for found.value == 0 {
		kind, sources := provenance.FlowOf(f.Func, v)
		if (kind == provenance.Offsets || kind == provenance.Retypes) && b.solved.Get(v) != v { // a base merge may be a cast
			b.path, v = append(b.path, v), f.Resolve(sources[0])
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

func (b *Finder) defineRoot(v ir.Value) definition {
	f := b.f
	if f.Op(v).IsConstant() {
		return definition{constantBase, !f.IsZero(v)}
	}
	if f.Intrinsic(v) == ir.GCRelocate {
		if base, derived := f.Relocated(v); base != derived && f.Type(base).IsVector() == f.Type(v).IsVector() {
			return definition{b.relocatedBase(v, base), true}
		}
	}
	if (f.Op(v) == ir.OpIntToPtr || !f.IsGCPointer(v)) && provenance.Immovable(f, v) != 0 {
		return definition{constantBase, true}
	}
	kind, _ := provenance.FlowOf(f.Func, v)
	// llc may fold such a lane to a constant, which it then loses on an unwind edge.
	if b.hasInvokes && kind == provenance.Shuffles && b.holdsNoObject(v) {
		return definition{constantBase, true}
	}
	if f.Op(v) == ir.OpExtractValue {
		b.extracted = append(b.extracted, v)
	}
	// LLVM looks through a call that returns its argument, and so does not count it as a plain base in a merge.
	return definition{v, kind == provenance.Repeats && f.Intrinsic(v) == ir.NotIntrinsic}
}

func (b *Finder) holdsNoObject(v ir.Value) bool {
	traits := b.traitsOf(v)
	return traits&(provenance.Fixed|provenance.Stack) != 0 && traits&provenance.Movable == 0
}

// defineStep returns the definition of an offset or cast, given that of its operand.
func (b *Finder) defineStep(v ir.Value, operand definition) definition {
	f := b.f
	if f.Op(v) == ir.OpAddrSpaceCast && operand.value != constantBase && f.IsGCPointer(v) && !b.isMerge(operand.value) {
		// A native pointer enters the managed heap here, or an object is seen from another managed space.
		if !f.IsGCPointer(operand.value) || !operand.offset && f.Type(operand.value) != f.Type(v) {
			return definition{value: v}
		}
	}
	// To agree with LLVM on which merges get base merges, freezes and all vector steps count as offsets.
	isExact := f.Op(v).IsCast() || f.Op(v) == ir.OpGEP && provenance.KeepsAddress(f.Func, v)
	operand.offset = operand.offset || !isExact || f.Type(v).IsVector()
	return operand
}

// relocatedBase returns the relocation of the base that an earlier run gave a
// derived pointer, making one if none stands with it.
func (b *Finder) relocatedBase(relocate, base ir.Value) ir.Value {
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
	added := f.NewRelocate(token, index, index, base)
	f.CopyLocation(added, relocate)
	f.InsertBefore(added, relocate)
	return added
}

// as returns a base in the given type, casting it where it is defined if its address space is another.
func (b *Finder) as(base ir.Value, typ *ir.Type) ir.Value {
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
		cast = f.Emit(f.PointAfter(base), ir.OpAddrSpaceCast, typ, base)
		f.NameAfter(cast, base, ".cast", "")
		b.casts[castKey{base, typ}] = cast
		b.definitions.Set(cast, definition{value: cast})
	}
	return cast
}

// Assert refuses a base that came out of an aggregate that may have been given an interior pointer.
// Splitting should have left none.
func (b *Finder) Assert() error {
	f, traits := b.f, provenance.Of(b.f)
	for _, v := range b.extracted {
		if f.Op(v) == ir.OpExtractValue && f.IsGCPointer(v) && f.Op(f.Arg(v, 0)) != ir.OpLoad && traits.May(v, provenance.Interior) {
			return f.Errorf(v, "%s may be an interior pointer, and its base cannot be traced through the aggregate; pass the base, and add the offset afterwards", f.Describe(v))
		}
	}
	return nil
}
