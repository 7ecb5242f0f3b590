package readdress

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A phi of addresses is carried as a phi of objects, which the collector updates, and a rest:
//
//	%v.object = phi [ %p, %boxed ], [ null, %plain ]
//	%v.old    = phi [ the address from which the input was computed ], [ 0, %plain ]
//	%v.rest   = %v less steps(%v.old)
//
// The two stale terms cancel, so steps(ptrtoint %v.object) plus %v.rest is right at any later time.

// A trail has what a value's formula is applied to.
type trail struct {
	// old is the address that the object had when the value was computed from it, as a word.
	object, old ir.Value
	// rest is set for a phi whose formula has one.
	rest ir.Value
}

// layTrails gives a trail to each value with a formula. Those that no phi needs are swept away later.
func (r *repairer) layTrails() {
	f := r.f
	if !slices.ContainsFunc(r.needed, func(v ir.Value) bool { return f.Op(v) == ir.OpPhi }) {
		return
	}
	var phis []ir.Value
	for _, v := range r.needed {
		if r.formulas[v].fit == none {
			continue
		}
		r.trails.Set(v, r.newTrail(v))
		if f.Op(v) == ir.OpPhi {
			phis = append(phis, v)
		}
	}
	for _, phi := range phis {
		merged := r.trails.Get(phi)
		for i, input := range f.Args(phi) {
			t := r.trailOf(input)
			f.SetArg(merged.object, i, t.object)
			f.SetArg(merged.old, i, t.old)
		}
	}
}

func (r *repairer) trailOf(v ir.Value) trail {
	if r.flow.Moves(v) {
		return r.trails.Get(v)
	}
	return trail{object: r.f.Zero(r.pointer), old: r.f.Zero(ir.I64)}
}

func (r *repairer) newTrail(v ir.Value) (t trail) {
	f := r.f
	switch op := f.Op(v); {
	case r.flow.IsConversion(v):
		if op == ir.OpPtrToInt && f.Type(v) == ir.I64 {
			return trail{object: f.Arg(v, 0), old: v}
		}
		return trail{object: f.Arg(v, 0), old: f.Emit(v, ir.OpPtrToInt, ir.I64, f.Arg(v, 0))}
	case op == ir.OpPhi:
		t.object, t.old = f.Emit(v, op, r.pointer, f.Args(v)...), f.Emit(v, op, ir.I64, f.Args(v)...)
		f.SetTargets(t.object, f.Targets(v)...)
		f.SetTargets(t.old, f.Targets(v)...)
		t.rest = r.restOf(v, t.old)
	case op == ir.OpSelect:
		first, second := r.trailOf(f.Arg(v, 1)), r.trailOf(f.Arg(v, 2))
		t.object = f.Emit(v, op, r.pointer, f.Arg(v, 0), first.object, second.object)
		t.old = f.Emit(v, op, ir.I64, f.Arg(v, 0), first.old, second.old)
	default:
		operand := r.movingOperands(v)[0]
		t = r.trails.Get(operand)
		if before := r.formulas[operand]; before.fit == exact || before.count > 0 || r.formulas[v].count == 0 {
			return t
		}
		word := r.toWord(operand, v)
		t.object, t.old = f.Emit(v, ir.OpGEP, r.pointer, t.object, f.Emit(v, ir.OpSub, ir.I64, word, t.old)), word
		f.SetElemType(t.object, ir.I8)
		return t
	}
	f.NameAfter(t.object, v, ".object", "")
	f.NameAfter(t.old, v, ".old", "")
	return t
}

func (r *repairer) restOf(phi, old ir.Value) ir.Value {
	f, g := r.f, r.formulas[phi]
	if g.fit == exact {
		return 0
	}
	op, before := ir.OpSub, f.InsertionPoint(f.BlockOf(phi))
	if r.isXored(phi) {
		op = ir.OpXor
	}
	rest := f.Emit(before, op, ir.I64, r.toWord(phi, before), r.apply(g, old, before))
	f.NameAfter(rest, phi, ".rest", "")
	return rest
}

// staysView reports whether a phi is rebuilt without integers, so that the search for bases can still follow it.
func (r *repairer) staysView(phi ir.Value) bool {
	return r.flow.IsRawView(phi) && r.formulas[phi].count == 0
}

func (r *repairer) isXored(phi ir.Value) bool {
	return r.formulas[phi].fit == xored && !r.staysView(phi)
}

// rebuild computes a phi before an instruction, from where its object is by then.
func (r *repairer) rebuild(phi, before ir.Value) ir.Value {
	f, t := r.f, r.trails.Get(phi)
	if r.staysView(phi) {
		view := f.Emit(before, ir.OpAddrSpaceCast, f.Type(phi), t.object)
		if t.rest != 0 {
			view = f.Emit(before, ir.OpGEP, f.Type(phi), view, t.rest)
			f.SetElemType(view, ir.I8)
		}
		return view
	}
	word := r.apply(r.formulas[phi], f.Emit(before, ir.OpPtrToInt, ir.I64, t.object), before)
	switch {
	case r.isXored(phi):
		word = f.Emit(before, ir.OpXor, ir.I64, word, t.rest)
	case t.rest != 0:
		word = f.Emit(before, ir.OpAdd, ir.I64, word, t.rest)
	}
	return r.fromWord(word, f.Type(phi), before)
}

func (r *repairer) apply(g formula, word, before ir.Value) ir.Value {
	for _, step := range g.steps[:g.count] {
		word = r.f.Emit(before, step.op, ir.I64, word, r.f.Int(ir.I64, step.constant))
	}
	return word
}

func (r *repairer) toWord(v, before ir.Value) ir.Value {
	f, typ := r.f, r.f.Type(v)
	switch typ.Kind {
	case ir.PointerKind:
		return f.Emit(before, ir.OpPtrToInt, ir.I64, v)
	case ir.FloatKind:
		v = f.Emit(before, ir.OpBitCast, f.Module.Types.Int(typ.Bits), v)
	}
	if typ.Bits < 64 {
		v = f.Emit(before, ir.OpZExt, ir.I64, v)
	}
	return v
}

func (r *repairer) fromWord(word ir.Value, typ *ir.Type, before ir.Value) ir.Value {
	f := r.f
	if typ.Kind == ir.PointerKind {
		return f.Emit(before, ir.OpIntToPtr, typ, word)
	}
	if typ.Bits < 64 {
		word = f.Emit(before, ir.OpTrunc, f.Module.Types.Int(typ.Bits), word)
	}
	if typ.Kind == ir.FloatKind {
		word = f.Emit(before, ir.OpBitCast, typ, word)
	}
	return word
}
