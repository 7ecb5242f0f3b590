package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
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
	crosses, isWanted dense.Set[ir.Value]
	isPlain           dense.Set[ir.Value] // made of bases alone, so its offset is zero
	wanted            []ir.Value          // the pointers that need an offset
	offsets           dense.Table[ir.Value, ir.Value]
	// atHand has a valid copy of a crossing pointer, if it is of the current stretch.
	atHand    dense.Table[ir.Value, stretchCopy]
	stretch   int32
	isSite    dense.Set[ir.Value]
	phiInputs ir.PhiInputs
}

type stretchCopy struct {
	value   ir.Value
	stretch int32
}

// carryOffsets returns live sets that have no derived pointers other than deopt operands.
func (r *Rewriter) carryOffsets(sites []ir.Value) (liveness.Sets, error) {
	f, o := r.f, &r.offsets
	// These must be relocated anyway, and are as good as bases.
	for _, operands := range r.ownBaseDeoptOperands(sites) {
		for _, v := range operands {
			r.bases.base.Set(v, v)
		}
	}
	r.findWantedOffsets(sites)
	if len(o.wanted) > 0 {
		if err := r.computeOffsets(); err != nil {
			return nil, err
		}
		r.rebuildAtUses(sites)
		r.removeReplacedPointers()
		r.provenance.forget()
	}
	live := r.liveAt(sites, r.liveAt(sites, nil))
	r.bases.dropImmovable(f, live)
	// A derived argument dies in its call. Its base stays, and keeps the object alive.
	for i, site := range sites {
		deopt, _ := f.Bundle(site, "deopt")
		leaving := &r.clones.leaving
		leaving.Reset(f.NumValues())
		for _, v := range f.Args(site) {
			if r.isDerived(v) && !o.crosses.Has(v) {
				leaving.Add(v)
			}
		}
		for _, v := range deopt {
			leaving.Remove(v)
		}
		live[i] = slices.DeleteFunc(live[i], leaving.Has)
	}
	return live, nil
}

func (r *Rewriter) isDerived(v ir.Value) bool {
	base := r.bases.Of(v)
	return base != 0 && base != v && !r.f.Op(base).IsConstant()
}

func (r *Rewriter) findWantedOffsets(sites []ir.Value) {
	f, o := r.f, &r.offsets
	o.crosses.Reset(f.NumValues())
	o.isWanted.Reset(f.NumValues())
	o.wanted = o.wanted[:0]
	for _, set := range r.liveness.At(f, liveness.Query{Sites: sites, Tracks: r.isDerived, AfterOnly: true}) {
		for _, v := range set {
			if o.crosses.Add(v) {
				o.isWanted.Add(v)
				o.wanted = append(o.wanted, v)
			}
		}
	}
	for i := 0; i < len(o.wanted); i++ {
		for _, input := range r.offsetInputs(o.wanted[i]) {
			if f.Op(input).IsLocal() && r.finder.baseOf(input) != input && o.isWanted.Add(input) {
				o.wanted = append(o.wanted, input)
			}
		}
	}
}

// offsetInputs returns the pointers from whose offsets that of v follows, or nil if it takes a subtraction.
func (r *Rewriter) offsetInputs(v ir.Value) []ir.Value {
	f := r.f
	_, inputs := flowOf(f, v)
	switch op := f.Op(v); {
	case op == ir.OpPhi || op == ir.OpSelect:
		return inputs
	case f.Type(v).IsVector():
	case op == ir.OpBitCast && f.Type(inputs[0]) == f.Type(v), op == ir.OpGEP && hasFixedStrides(f, v):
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

func (r *Rewriter) offsetType(pointer ir.Value) *ir.Type {
	m, typ := r.f.Module, r.f.Type(pointer)
	return m.Types.ShapedLike(typ, m.Types.Int(m.Layout.IndexBits(typ.Scalar().Space)))
}

// computeOffsets goes in reverse postorder, so that only a phi can precede an input.
func (r *Rewriter) computeOffsets() error {
	f, o := r.f, &r.offsets
	o.offsets.Reset(f.NumValues())
	var seen dense.Table[ir.Value, bool]
	o.isPlain.Reset(f.NumValues())
	r.provenance.forget()
	for _, v := range o.wanted {
		if !r.may(v, interior|fixed) {
			o.isPlain.Add(v)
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
			if !o.isWanted.Has(v) {
				continue
			}
			if after == 0 {
				after = r.pointAfterBase(v)
			}
			firstNew := ir.Value(f.NumValues())
			offset := r.computeOffset(v, after)
			if o.offsets.Set(v, offset); offset >= firstNew && f.Op(offset).IsInstruction() {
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
			f.SetArg(o.offsets.Get(phi), i, offset)
		}
	}
	for _, phi := range phis {
		offset := o.offsets.Get(phi)
		if only, isTrivial := r.onlyInput(offset); isTrivial {
			r.replaceAndRemove(offset, only)
		}
	}
	for _, v := range o.wanted {
		o.offsets.Set(v, r.replace.Resolve(o.offsets.Get(v)))
	}
	r.replace.Apply(f)
	return nil
}

// checkOffsetFits refuses a pointer whose offset may be a constant's whole address, where offsets are narrower than that.
func (r *Rewriter) checkOffsetFits(v ir.Value, seen *dense.Table[ir.Value, bool]) error {
	f, layout := r.f, r.f.Module.Layout
	space := f.Type(v).Scalar().Space
	if layout.IndexBits(space) >= layout.PointerBits(space) {
		return nil
	}
	for stack := []ir.Value{v}; len(stack) > 0; {
		_, sources := flowOf(f, dense.Pop(&stack))
		for _, source := range sources {
			if op := f.Op(source); op.IsConstant() && !op.IsUndefined() && !f.IsZero(source) && f.Type(source).HasPointerLanes() {
				return r.errorAt(v, "%s may derive from the constant %s, whose address does not fit in the %d-bit offsets of its address space; load the constant's address from memory, or use another heuristic",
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
func (r *Rewriter) offsetOf(v ir.Value) ir.Value {
	f := r.f
	switch {
	case f.Op(v).IsConstant():
		return r.offsetFrom(f.Zero(f.Type(v)), v, r.offsetType(v), 0, "")
	case r.offsets.isWanted.Has(v):
		return r.offsets.offsets.Get(v)
	}
	return f.Zero(r.offsetType(v))
}

// pointAfterBase returns the first instruction before which both v and its base are defined.
// The base of a masked load, or of an earlier run's relocate, may come just after it.
func (r *Rewriter) pointAfterBase(v ir.Value) ir.Value {
	f, base := r.f, r.finder.baseOf(v)
	point := f.Next(v)
	for point == base || f.Intrinsic(point) == ir.GCRelocate {
		point = f.Next(point)
	}
	return point
}

// equalsItsBase reports whether only casts and the like lie between v and its base. The offset
// is then plainly zero, as it must be seen to be where a phi of such pointers is its own base.
func (r *Rewriter) equalsItsBase(v ir.Value) bool {
	const reach = 64 // keeps a long chain linear; subtracting is right too
	f, base := r.f, r.finder.baseOf(v)
	for n := 0; n < reach && v != base && (keepsAddress(f, v) || f.Op(v) == ir.OpBitCast || f.Op(v) == ir.OpAddrSpaceCast); n++ {
		v = f.Arg(v, 0)
	}
	return v == base
}

func (r *Rewriter) computeOffset(v, after ir.Value) ir.Value {
	if r.offsets.isPlain.Has(v) || r.equalsItsBase(v) {
		return r.f.Zero(r.offsetType(v))
	}
	f, typ, inputs := r.f, r.offsetType(v), r.offsetInputs(v)
	switch {
	case inputs == nil:
		return r.offsetFrom(r.finder.baseOf(v), v, typ, after, ".int")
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
func (r *Rewriter) addIndices(gep, offset ir.Value) ir.Value {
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

func (r *Rewriter) rebuildAtUses(sites []ir.Value) {
	f, o := r.f, &r.offsets
	o.atHand.Reset(f.NumValues())
	o.stretch = 0
	o.isSite.Reset(f.NumValues())
	for _, site := range sites {
		o.isSite.Add(site)
	}
	o.phiInputs.Compute(f, o.crosses.Has)
	var kept []ir.Value
	rebuild := func(user ir.Value, index int, before ir.Value) {
		if v := f.Arg(user, index); o.crosses.Has(v) {
			if !remat.CanPrecede(f, before) {
				kept = append(kept, v)
				return
			}
			f.SetArg(user, index, r.pointerAtHand(v, before))
		}
	}
	for _, b := range f.Blocks() {
		o.stretch++
		for v := range f.Instrs(b) {
			if op := f.Op(v); op == ir.OpPhi || op == ir.OpDebugRecord {
				continue
			}
			for i := range f.Args(v) {
				rebuild(v, i, v)
			}
			if f.Op(v).IsTerminator() {
				for _, input := range o.phiInputs.From(b) {
					rebuild(input.User, int(input.Index), v)
				}
			}
			if o.isSite.Has(v) {
				o.stretch++
			}
			if o.crosses.Has(v) {
				o.atHand.Set(v, stretchCopy{v, o.stretch})
			}
		}
	}
	// Only a pointer that a funclet pad uses can cross a safepoint still.
	o.crosses.Reset(f.NumValues())
	for _, v := range kept {
		o.crosses.Add(v)
	}
}

func (r *Rewriter) pointerAtHand(v, before ir.Value) ir.Value {
	f, o := r.f, &r.offsets
	if known := o.atHand.Get(v); known.stretch == o.stretch {
		return known.value
	}
	base, offset := r.bases.Of(v), o.offsets.Get(v)
	pointer := base
	if !f.IsZero(offset) {
		pointer = f.Emit(before, ir.OpGEP, f.Type(v), base, offset)
		f.SetElemType(pointer, ir.I8)
		f.NameAfter(pointer, v, ".remat", "")
		r.bases.set(pointer, base)
	}
	o.atHand.Set(v, stretchCopy{pointer, o.stretch})
	return pointer
}

// removeReplacedPointers also lists what is left of the new instructions as clones.
func (r *Rewriter) removeReplacedPointers() {
	f, o, s := r.f, &r.offsets, &r.sweep
	s.optional.Reset(f.NumValues())
	for _, v := range o.wanted {
		if r.offsetInputs(v) != nil {
			s.optional.Add(v)
		}
	}
	for v := r.firstAdded; int(v) < f.NumValues(); v++ {
		// What else was made since is a base, or stands on an edge.
		if op := f.Op(v); op.IsInstruction() && !op.IsTerminator() && !op.IsPad() && (!r.isGCPointer(v) || op == ir.OpGEP) {
			if s.optional.Add(v); op != ir.OpPhi {
				r.clones.made = append(r.clones.made, v)
			}
		}
	}
	r.markNeeded(func(v ir.Value) { s.need(f.Args(v)...) })
	r.removeUnneeded()
}
