package recompute

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
	"github.com/rs4gc/rs4gc/internal/transform/debuginfo"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// A derived pointer that crosses a safepoint is replaced by its base and an integer:
//
//  1. Its offset is computed where it is defined. Getelementptrs, phis and selects get
//     counterparts on integers. Anything else, such as a ptrmask, a trip through another
//     address space or a vector, is subtracted from its base.
//  2. In each stretch of a block between safepoints, the first use rebuilds the pointer.
//  3. The pointers and offsets that nothing uses any more are removed.
//
// A pointer may leave its object, and a constant's base is null, so nothing made here is
// inbounds or promises not to wrap.

type offsetCarrier struct {
	Clones
	f     *gc.Func
	bases *bases.PointerToBase

	crosses, isWanted dense.Set[ir.Value]
	isPlain           dense.Set[ir.Value] // made of bases alone, so its offset is zero
	wanted            []ir.Value          // the pointers that need an offset
	offsets           dense.Table[ir.Value, ir.Value]
	// atHand has a valid copy of a crossing pointer, if it is of the current stretch.
	atHand    dense.Table[ir.Value, stretchCopy]
	rebuilt   dense.Table[ir.Value, ir.Value] // the pointer that each copy stands for
	stretch   int32
	isSite    dense.Set[ir.Value]
	phiInputs ir.PhiInputs
}

type stretchCopy struct {
	value   ir.Value
	stretch int32
}

// ByOffsets rebuilds the crossing pointers, which must be derived, from their bases in each stretch that uses them.
// Values from firstAdded on were made since the function was prepared.
func ByOffsets(f *gc.Func, sites, crossing []ir.Value, pointerToBase *bases.PointerToBase, firstAdded ir.Value) (*Clones, error) {
	r := ir.Scratch[offsetCarrier](f.Func)
	r.f, r.bases, r.Clones = f, pointerToBase, Clones{}
	r.findWantedOffsets(crossing)
	if len(r.wanted) == 0 {
		return &r.Clones, nil
	}
	if err := r.computeOffsets(); err != nil {
		return nil, err
	}
	r.rebuildAtUses(sites)
	r.rebaseVariables()
	r.removeReplacedPointers(firstAdded)
	return &r.Clones, nil
}

// liveByOffsets returns live sets that have no derived pointers other than deopt operands.
func liveByOffsets(f *gc.Func, sites []ir.Value, pointerToBase *bases.PointerToBase, firstAdded ir.Value) (liveness.Sets, *Clones, error) {
	// These must be relocated anyway, and are as good as bases.
	for _, operands := range bases.PlainDeoptOperands(f, sites) {
		for _, v := range operands {
			pointerToBase.Set(v, v)
		}
	}
	crossing := safepoints.CrossingValues(f.Func, sites, pointerToBase.IsDerived)
	clones, err := ByOffsets(f, sites, crossing, pointerToBase, firstAdded)
	if err != nil {
		return nil, nil, err
	}
	live := pointerToBase.KeepLive(sites, safepoints.Live(f, sites))
	pointerToBase.DropImmovable(live)
	// A derived argument dies in its call. Its base stays, and keeps the object alive.
	var leaving, stillCrosses dense.Set[ir.Value]
	stillCrosses.Fill(f.NumValues(), clones.StillCrossing)
	for i, site := range sites {
		deopt, _ := f.Bundle(site, "deopt")
		leaving.Reset(f.NumValues())
		for _, v := range f.Args(site) {
			if pointerToBase.IsDerived(v) && !stillCrosses.Has(v) {
				leaving.Add(v)
			}
		}
		for _, v := range deopt {
			leaving.Remove(v)
		}
		live[i] = slices.DeleteFunc(live[i], leaving.Has)
	}
	return live, clones, nil
}

func (r *offsetCarrier) findWantedOffsets(crossing []ir.Value) {
	f := r.f
	r.crosses.Fill(f.NumValues(), crossing)
	r.isWanted.Fill(f.NumValues(), crossing)
	r.wanted = append(r.wanted[:0], crossing...)
	for i := 0; i < len(r.wanted); i++ {
		for _, input := range r.offsetInputs(r.wanted[i]) {
			if f.Op(input).IsLocal() && r.bases.Finder.BaseOf(input) != input && r.isWanted.Add(input) {
				r.wanted = append(r.wanted, input)
			}
		}
	}
}

// offsetInputs returns the pointers from whose offsets that of v follows, or nil if it takes a subtraction.
func (r *offsetCarrier) offsetInputs(v ir.Value) []ir.Value {
	f := r.f
	_, inputs := provenance.FlowOf(f.Func, v)
	switch op := f.Op(v); {
	case op == ir.OpPhi || op == ir.OpSelect:
		return inputs
	case f.Type(v).IsVector():
	case op == ir.OpBitCast && f.Type(inputs[0]) == f.Type(v), op == ir.OpGEP && hasFixedStrides(f.Func, v):
		return inputs
	}
	return nil
}

func hasFixedStrides(f *ir.Func, gep ir.Value) bool {
	typ := f.ElemType(gep)
	for typ.Kind == ir.ArrayKind {
		typ = typ.Elem
	}
	// A scalable struct has only scalable fields. Lanes need not lie as the elements of an array do.
	if typ.Scalable || typ.HoldsTargetType() || len(typ.Fields) > 0 && typ.Fields[0].Scalable {
		return false
	}
	typ = f.ElemType(gep)
	for _, index := range f.Args(gep)[min(2, len(f.Args(gep))):] {
		n, _ := f.IntValue(index)
		switch typ.Kind {
		case ir.StructKind:
			typ = typ.Fields[n]
		case ir.ArrayKind:
			typ = typ.Elem
		default:
			return false
		}
	}
	return true
}

func (r *offsetCarrier) offsetType(pointer ir.Value) *ir.Type {
	m, typ := r.f.Module, r.f.Type(pointer)
	return m.Types.ShapedLike(typ, m.Types.Int(m.Layout.IndexBits(typ.Scalar().Space)))
}

// computeOffsets goes in reverse postorder, so that only a phi can precede an input.
func (r *offsetCarrier) computeOffsets() error {
	f := r.f
	r.offsets.Reset(f.NumValues())
	var seen dense.Table[ir.Value, bool]
	r.isPlain.Reset(f.NumValues())
	traits := provenance.Of(f)
	for _, v := range r.wanted {
		if !traits.May(v, provenance.Interior|provenance.Fixed) {
			r.isPlain.Add(v)
		}
		if err := r.checkOffsetFits(v, &seen); err != nil {
			return err
		}
	}
	var phis []ir.Value
	for _, b := range f.ReversePostorder() {
		var after ir.Value // one serves a whole row of relocates
		for v := range f.Instrs(b) {
			if f.Intrinsic(v) != ir.GCRelocate {
				after = 0
			}
			if !r.isWanted.Has(v) {
				continue
			}
			if after == 0 {
				after = r.pointAfterBase(v)
			}
			firstNew := ir.Value(f.NumValues())
			offset := r.computeOffset(v, after)
			r.offsets.Set(v, offset)
			if offset >= firstNew && f.Op(offset).IsInstruction() {
				f.NameAfter(offset, v, ".offset", "")
			}
			if f.Op(offset) == ir.OpPhi && f.Op(v) == ir.OpPhi {
				phis = append(phis, v)
			}
		}
	}
	for _, phi := range phis {
		for i, input := range f.Args(phi) {
			offset := r.offsetOf(input)
			f.SetArg(r.offsets.Get(phi), i, offset)
		}
	}
	for _, phi := range phis {
		f.FoldIfTrivial(r.offsets.Get(phi))
	}
	for _, v := range r.wanted {
		r.offsets.Set(v, f.Resolve(r.offsets.Get(v)))
	}
	f.ApplyReplacements()
	return nil
}

// checkOffsetFits refuses a pointer whose offset may be a constant's whole address, where offsets are narrower than that.
func (r *offsetCarrier) checkOffsetFits(v ir.Value, seen *dense.Table[ir.Value, bool]) error {
	f, layout := r.f, r.f.Module.Layout
	space := f.Type(v).Scalar().Space
	if layout.IndexBits(space) >= layout.PointerBits(space) {
		return nil
	}
	for stack := []ir.Value{v}; len(stack) > 0; {
		_, sources := provenance.FlowOf(f.Func, dense.Pop(&stack))
		for _, source := range sources {
			if op := f.Op(source); op.IsConstant() && !op.IsUndefined() && !f.IsZero(source) && f.Type(source).HasPointerLanes() {
				return f.Errorf(v, "%s may derive from the constant %s, whose address does not fit in the %d-bit offsets of its address space; load the constant's address from memory, or use another heuristic",
					f.Describe(v), f.Describe(source), layout.IndexBits(space))
			}
			if !seen.Get(source) {
				seen.Set(source, true)
				stack = append(stack, source)
			}
		}
	}
	return nil
}

// offsetOf returns the offset of a base, of a constant, or of a pointer that computeOffsets has passed.
func (r *offsetCarrier) offsetOf(v ir.Value) ir.Value {
	f := r.f
	switch {
	case f.Op(v).IsConstant():
		return f.OffsetFrom(f.Zero(f.Type(v)), v, r.offsetType(v), 0, "")
	case r.isWanted.Has(v):
		return r.offsets.Get(v)
	}
	return f.Zero(r.offsetType(v))
}

// pointAfterBase returns the first instruction before which both v and its base are defined.
// The base of a masked load, or of an earlier run's relocate, may come just after it.
func (r *offsetCarrier) pointAfterBase(v ir.Value) ir.Value {
	f, base := r.f, r.bases.Finder.BaseOf(v)
	point := f.Next(v)
	if f.Op(v).IsTerminator() { // its normal edge is its own by now
		point = f.InsertionPoint(f.Targets(v)[0])
	}
	for point == base || f.Intrinsic(point) == ir.GCRelocate {
		point = f.Next(point)
	}
	return point
}

// equalsItsBase reports whether only casts and the like lie between v and its base. The offset
// is then plainly zero, as it must be seen to be where a phi of such pointers is its own base.
func (r *offsetCarrier) equalsItsBase(v ir.Value) bool {
	const reach = 64 // keeps a long chain linear; subtracting is right too
	f, base := r.f, r.bases.Finder.BaseOf(v)
	for n := 0; n < reach && v != base && (provenance.KeepsAddress(f.Func, v) || f.Op(v) == ir.OpBitCast || f.Op(v) == ir.OpAddrSpaceCast); n++ {
		v = f.Arg(v, 0)
	}
	return v == base
}

func (r *offsetCarrier) computeOffset(v, after ir.Value) ir.Value {
	if r.isPlain.Has(v) || r.equalsItsBase(v) {
		return r.f.Zero(r.offsetType(v))
	}
	f, typ, inputs := r.f, r.offsetType(v), r.offsetInputs(v)
	switch {
	case inputs == nil:
		return f.OffsetFrom(r.bases.Finder.BaseOf(v), v, typ, after, ".int")
	case f.Op(v) == ir.OpPhi:
		phi := f.Emit(v, ir.OpPhi, typ, inputs...)
		f.SetTargets(phi, f.Targets(v)...)
		return phi
	case f.Op(v) == ir.OpSelect:
		first, second := r.offsetOf(inputs[0]), r.offsetOf(inputs[1])
		if f.Same(first, second) {
			return first
		}
		return f.Emit(v, ir.OpSelect, typ, f.Arg(v, 0), first, second)
	case f.Op(v) == ir.OpGEP:
		return r.addIndices(v, r.offsetOf(inputs[0]))
	}
	return r.offsetOf(inputs[0])
}

// addIndices adds to an offset what a getelementptr adds to its pointer.
func (r *offsetCarrier) addIndices(gep, offset ir.Value) ir.Value {
	f, layout, typ := r.f, r.f.Module.Layout, r.f.Type(offset)
	constant := func(n int64) ir.Value {
		unused := 64 - min(typ.Bits, 64)
		return f.Int(typ, n<<unused>>unused)
	}
	add := func(term ir.Value) {
		if f.IsZero(offset) {
			offset = term
		} else if !f.IsZero(term) {
			offset = f.Emit(gep, ir.OpAdd, typ, offset, term)
		}
	}
	// Wider offsets would not wrap as an int64 does, so they are not folded.
	folds := typ.Bits <= 64
	var bytes int64
	if n, isConstant := f.IntValue(offset); isConstant && folds {
		bytes, offset = n, f.Zero(typ)
	}
	indexed := f.ElemType(gep)
	for i, index := range f.Args(gep)[1:] {
		n, isConstant := f.IntValue(index)
		if i > 0 && indexed.Kind == ir.StructKind {
			bytes, indexed = bytes+int64(layout.FieldOffset(indexed, uint64(n))), indexed.Fields[n]
			continue
		}
		if i > 0 {
			indexed = indexed.Elem
		}
		stride := int64(layout.Size(indexed))
		if isConstant && folds {
			bytes += n * stride
			continue
		}
		if bits := f.Type(index).Bits; bits < typ.Bits {
			index = f.Emit(gep, ir.OpSExt, typ, index)
		} else if bits > typ.Bits {
			index = f.Emit(gep, ir.OpTrunc, typ, index)
		}
		if stride != 1 {
			index = f.Emit(gep, ir.OpMul, typ, index, constant(stride))
		}
		add(index)
	}
	add(constant(bytes))
	return offset
}

func (r *offsetCarrier) rebuildAtUses(sites []ir.Value) {
	f := r.f
	r.atHand.Reset(f.NumValues())
	r.rebuilt.Reset(0)
	r.stretch = 0
	r.isSite.Fill(f.NumValues(), sites)
	r.phiInputs.Compute(f.Func, r.crosses.Has)
	rebuild := func(user ir.Value, index int, before ir.Value) {
		if v := f.Arg(user, index); r.crosses.Has(v) {
			if !f.CanPrecede(before) {
				r.StillCrossing = append(r.StillCrossing, v)
				return
			}
			f.SetArg(user, index, r.pointerAtHand(v, before))
		}
	}
	for _, b := range f.Blocks() {
		r.stretch++
		for v := range f.Instrs(b) {
			if op := f.Op(v); op == ir.OpPhi || op == ir.OpDebugRecord {
				continue
			}
			for i := range f.Args(v) {
				rebuild(v, i, v)
			}
			if f.Op(v).IsTerminator() {
				for _, input := range r.phiInputs.From(b) {
					rebuild(input.User, int(input.Index), v)
				}
			}
			if r.isSite.Has(v) {
				r.stretch++
			}
			if r.crosses.Has(v) {
				r.atHand.Set(v, stretchCopy{v, r.stretch})
			}
		}
	}
}

func (r *offsetCarrier) pointerAtHand(v, before ir.Value) ir.Value {
	f := r.f
	if known := r.atHand.Get(v); known.stretch == r.stretch {
		return known.value
	}
	base, offset := r.bases.Of(v), r.offsets.Get(v)
	pointer := base
	if !f.IsZero(offset) {
		pointer = f.Emit(before, ir.OpGEP, f.Type(v), base, offset)
		f.SetElemType(pointer, ir.I8)
		f.NameAfter(pointer, v, ".remat", "")
		r.bases.Set(pointer, base)
		r.rebuilt.Set(pointer, v)
	}
	r.atHand.Set(v, stretchCopy{pointer, r.stretch})
	return pointer
}

// rebaseVariables tells a debugger of the offsets. A pointer whose frozen copy equals its base does so too.
func (r *offsetCarrier) rebaseVariables() {
	var copies dense.Table[ir.Value, ir.Value]
	for _, v := range r.wanted {
		if r.f.Op(v) == ir.OpFreeze && r.f.IsZero(r.offsets.Get(v)) {
			copies.Set(r.f.Arg(v, 0), v)
		}
	}
	debuginfo.Rebase(r.f, func(v ir.Value) (base, offset ir.Value) {
		if v = cmp.Or(copies.Get(v), v); !r.isWanted.Has(v) {
			return 0, 0
		}
		if base = r.bases.Of(v); base == 0 {
			base = r.bases.Finder.BaseOf(v) // which its offset has asked for, so this makes nothing
		}
		return base, r.offsets.Get(v)
	})
}

// removeReplacedPointers also lists what is left of the new instructions as clones.
func (r *offsetCarrier) removeReplacedPointers(firstAdded ir.Value) {
	f, s := r.f, deadcode.NewSweep(r.f.Func)
	for _, v := range r.wanted {
		if r.offsetInputs(v) != nil {
			s.Optional.Add(v)
		}
	}
	for v := firstAdded; int(v) < f.NumValues(); v++ {
		// What else was made since is a base, or stands on an edge.
		if op := f.Op(v); op.IsInstruction() && !op.IsTerminator() && !op.IsPad() && (!f.IsGCPointer(v) || op == ir.OpGEP) {
			s.Optional.Add(v)
			if op != ir.OpPhi {
				r.Made = append(r.Made, ssarepair.Definition{Variable: r.rebuilt.Get(v), Value: v})
			}
		}
	}
	s.Mark(f.Args)
	s.Finish()
}
