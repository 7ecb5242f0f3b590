package slots

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file finds the accesses of a call that is passed an address within a slot.

// addOpaque adds all that unseen code may do. Whoever captures the address may read what is there now.
func (s *Slot) addOpaque(instr ir.Value, may escape.Permission, at address) {
	s.IsPinned = true
	for _, isLate := range [...]bool{false, true} {
		a := Access{Instr: instr, Offset: -far, End: far, IsLate: isLate, at: at.Offset}
		if may&(escape.MayRead|escape.MayCapture) != 0 {
			a.Kind = Reads
			s.Accesses = append(s.Accesses, a)
		}
		if may&escape.MayWrite != 0 {
			a.Kind = writes
			s.Accesses = append(s.Accesses, a)
		}
	}
	if may&escape.MayCapture != 0 {
		s.captures = append(s.captures, instr)
	}
}

// An argument is an address within a slot, given to a call.
type argument struct {
	call ir.Value
	at   address
	may  escape.Permission
	// The effects and mayCollect say something only if the callee's body isKnown.
	effects             escape.Effects
	mayCollect, isKnown bool
}

func (t *tracer) addArgument(s *Slot, call ir.Value, operand int, at address) {
	f, c := t.f, gc.CallSiteOf(t.f.Func, call)
	if intrinsic := f.Intrinsic(call); intrinsic == ir.Memcpy || intrinsic == ir.Memset {
		t.addBlockOperation(s, call, operand, at)
		s.IsPinned = s.IsPinned || !f.IsZero(f.Arg(call, 3)) // it is volatile
		return
	}
	i := operand - c.First
	if i < 0 || i >= len(c.Args) {
		s.addOpaque(call, escape.PermissionsOf(nil), at)
		return
	}
	switch {
	case s.Passing == Allocated && escape.Frees(&c):
		return
	case escape.WritesEndPointer(&c, i) && !f.IsGCPointer(c.Args[0]):
		s.PassedTo = cmp.Or(s.PassedTo, call)
		t.addTyped(s, Access{Instr: call, Kind: writes, IsExact: true, IsLate: true, typ: ir.Ptr}, at)
		return
	}
	attrs := c.Attrs(i)
	arg := argument{call: call, at: at, may: escape.PermissionsOf(attrs)}
	if c.Callee != nil && c.Callee.IsDefinedFunction() && t.context.Effects != nil && !f.IsGCPointer(s.Memory) {
		arg.effects, arg.mayCollect, arg.isKnown = t.context.Effects(c.Callee, i)
	}
	if byval, isCopied := attrs.Find(string(ByVal)); isCopied {
		t.addByValue(s, arg, provenance.TypeIn(f.Module, byval))
		return
	}
	s.PassedTo = cmp.Or(s.PassedTo, call)
	t.addCalleeTypes(s, arg)
	t.addCalleeWrites(s, arg)
	isIntrinsic := c.Callee != nil && c.Callee.Intrinsic != ir.NotIntrinsic && !t.timeline.Collects(call)
	isLibrary := t.context.Leaves != nil && t.context.Leaves.Reason(f.Func, call) == gc.Library
	// These capture no address, but may return one, as memchr does.
	if (isIntrinsic || isLibrary) && (f.IsGCPointer(call) || len(t.uses.Of(call)) == 0) {
		arg.may &^= escape.MayCapture
	}
	switch sret, isResult := attrs.Find(string(SRet)); {
	case isResult:
		t.addResult(s, arg, provenance.TypeIn(f.Module, sret))
	case arg.isKnown:
		t.addEffects(s, arg)
	case isLibrary && c.CopiesMemory() && i < 2:
		t.addBlockOperation(s, call, i, at)
		s.IsPinned = true
		if i == 0 && arg.may&escape.MayCapture != 0 {
			s.addOpaque(call, escape.MayCapture, at)
		}
	case isIntrinsic:
		t.addLanes(s, call, at)
		if f.Type(call) == ir.Void && strings.HasPrefix(c.Callee.Name, "llvm.masked.") {
			arg.may &^= escape.MayRead
		}
		fallthrough
	default:
		s.addOpaque(call, arg.may, at)
	}
}

// addCalleeTypes adds what a callee's body says of the slot's layout.
func (t *tracer) addCalleeTypes(s *Slot, arg argument) {
	if arg.effects.IsOverflowing && !t.isTyped(s) || !t.timeline.Spend(len(arg.effects.Accesses)) {
		s.mix()
		return
	}
	for _, a := range arg.effects.Accesses {
		if placed := (placedType{a.Type, arg.at.Plus(a.At)}); a.Has(escape.HoldsPointer) && !a.Has(escape.Indirect) && !t.isPlaced[placed] {
			t.isPlaced[placed], s.calleeTypes = true, append(s.calleeTypes, placed)
		}
	}
}

// addCalleeWrites adds what a callee leaves behind when it returns.
func (t *tracer) addCalleeWrites(s *Slot, arg argument) {
	for _, a := range arg.effects.Accesses {
		if a.Kind == escape.Capture {
			s.captures = append(s.captures, arg.call)
		}
		if a.Has(escape.StoresInterior) {
			s.interiorWriter = cmp.Or(s.interiorWriter, arg.call)
		}
	}
}

// addEffects adds the reads and writes of a callee whose body is known.
func (t *tracer) addEffects(s *Slot, arg argument) {
	s.IsPinned, t.effectBudget = true, t.effectBudget-len(arg.effects.Accesses)
	if arg.effects.IsVague || arg.effects.IsOverflowing || t.effectBudget < 0 {
		s.addOpaque(arg.call, arg.may&^escape.MayCapture, arg.at)
		return
	}
	readsLate := slices.ContainsFunc(arg.effects.Accesses, func(a escape.Access) bool { return a.Kind == escape.Read && a.Has(escape.AfterCollection) })
	for _, effect := range arg.effects.Accesses {
		a := accessOf(effect, arg)
		switch effect.Kind {
		case escape.Read, escape.Capture:
			s.addLinked(a, effect, CopiesOut)
			s.Accesses = append(s.Accesses, a)
			if effect.Has(escape.AfterCollection) {
				a.IsLate = true
				s.Accesses = append(s.Accesses, a)
			}
		case escape.Write, escape.Clear:
			a.Kind, a.IsLate = writes, !effect.Has(escape.BeforeCollection)
			s.addLinked(a, effect, CopiesIn)
			// An early write may yet come after a late read, so it cannot be said to hide what the caller left.
			a.IsExact = effect.Has(escape.Always) && arg.at.isSure && a.at.Stride == 0 && a.size > 0 && a.size < far && (a.IsLate || !readsLate)
			if effect.Kind == escape.Clear {
				a.Kind, a.typ = Clears, nil
			}
			s.Accesses = append(s.Accesses, a)
		}
	}
}

// accessOf places a callee's access in the slot, as an early read.
func accessOf(effect escape.Access, arg argument) Access {
	a := Access{Instr: arg.call, Kind: Reads, at: arg.at.Plus(effect.At), size: effect.Size, typ: effect.Type, Offset: -far, End: far}
	if a.at.Stride == 0 && a.size != 0 {
		a.Offset, a.End = a.at.Start, a.at.Start+a.size
	}
	if effect.Copy == 0 {
		a.link = effect.Link
	}
	return a
}

// addLinked adds one end of a memcpy that a callee makes between two of its arguments.
func (s *Slot) addLinked(a Access, effect escape.Access, kind AccessKind) {
	if effect.Copy != 0 && effect.Link != 0 {
		a.Kind, a.link = kind, effect.Link
		s.Accesses = append(s.Accesses, a)
	}
}

// addByValue adds a copy, which the callee looks after.
func (t *tracer) addByValue(s *Slot, arg argument, typ *ir.Type) {
	s.add(Access{Instr: arg.call, Kind: CopiesOut, IsExact: true, typ: typ}, arg.at, provenance.SizeOf(t.f.Module, typ, 1))
	if typ == nil || !t.f.Strategy.Holds(typ) {
		t.addCalleeTypes(s, arg)
	}
	s.isCopiedToCollector = s.isCopiedToCollector || t.timeline.Collects(arg.call) && (!arg.isKnown || arg.mayCollect)
}

// addResult adds an sret argument. What is there while the callee builds its result is judged in the callee.
func (t *tracer) addResult(s *Slot, arg argument, typ *ir.Type) {
	size := provenance.SizeOf(t.f.Module, typ, 1)
	if isBytes(typ) {
		typ = nil
	}
	s.add(Access{Instr: arg.call, Kind: writes, IsExact: true, IsLate: true, typ: typ}, arg.at, size)
	for _, effect := range arg.effects.Accesses {
		if a := accessOf(effect, arg); effect.Kind == escape.Write { // a copy brings its source's layout
			a.IsLate = true
			s.addLinked(a, effect, CopiesIn)
		}
	}
}

// addLanes notes the GC pointers that an intrinsic such as masked.store moves.
func (t *tracer) addLanes(s *Slot, call ir.Value, at address) {
	f := t.f
	if f.IsGCPointer(call) {
		t.addTyped(s, Access{Instr: call, Kind: Reads, typ: laneType(f, call, at)}, at)
	}
	for _, arg := range f.CallArgs(call) {
		if f.IsGCPointer(arg) && f.Type(arg).IsVector() {
			t.addTyped(s, Access{Instr: call, Kind: writes, typ: laneType(f, arg, at), value: arg}, at)
		}
	}
}

// laneType returns what lies at an address: one lane if it is among many, as in a gather.
func laneType(f *gc.Func, vector ir.Value, at address) *ir.Type {
	if at.Stride != 0 {
		return f.Type(vector).Scalar()
	}
	return f.Type(vector)
}
