package contract

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file judges native memory by all that the module may do to it. The owner of an object has dealt with
// the GC pointers that it knows of, so what is left to find is a pointer elsewhere in it, or one that is taken out as data.

// A subject is an object with all that is known of it.
type subject struct {
	escape.Object
	object
	// owner is nil for a global.
	owner    *ir.Global
	strategy *gc.Strategy
	layout   *ir.DataLayout
	escape.Fact
	escape.Effects
	// isReadUnset says that the collector may be shown a word of a block that was never written.
	isReadUnset bool
	// accessedPointers has the offsets for hasPointerAccessIn, once it is asked.
	accessedPointers []int64
}

func (j *judge) judgeObjects(m *ir.Module) {
	var all []subject
	add := func(o escape.Object, described object, owner *ir.Global, strategy *gc.Strategy) {
		s := subject{Object: o, object: described, owner: owner, strategy: strategy, layout: m.Layout, Fact: j.graph.Fact(o.Node), Effects: j.graph.Effects(o.Node)}
		if o.Kind == escape.Allocation { // nothing waits in a block that is not touched after a collection
			s.name, s.IsExposed = "the memory that is allocated here", s.hasCursor() || s.Uses&escape.Stale(escape.Dereferenced) != 0
		} else if o.Global != nil {
			s.name, s.Layout = o.Global.Ref, slots.Declared(o.Global.ValueType, strategy)
			if o.Global.Body != 0 {
				s.Size = provenance.SizeOf(m, o.Global.ValueType, 1)
			}
		}
		if len(s.Accesses) > 0 || s.Uses&(escape.Reported|escape.MadeBase) != 0 {
			all = append(all, s)
		}
	}
	hasRecords := slices.ContainsFunc(j.functions, func(fn *Function) bool { return fn.hasRecords })
	for _, fn := range j.functions {
		for i, o := range fn.Objects {
			if fn.objects[i].passing == slots.SRet && o.IsRoot && fn.isRewritten && !hasRecords {
				j.report(diag.StaleSlot, fn.Function, o.Pos, "%s holds a GC pointer across a safepoint, and no frame of this module reports a slot; rewrite with --roots=frame, or write the result last", fn.objects[i].name)
			}
			add(o, fn.objects[i], fn.Function, fn.strategy)
		}
	}
	for _, o := range j.graph.Globals {
		add(o, object{}, nil, j.functions[0].strategy)
	}
	j.inspectBlocks(all)
	j.findPointerFields(all)
	waitsAsBytes := findWaitingCopies(all)
	for i := range all {
		s, before := &all[i], len(j.messages)
		if j.judgeObject(s, waitsAsBytes); len(j.messages) == before {
			j.suspectUnion(s)
			j.suspectHeapCopies(s, waitsAsBytes)
		}
	}
}

const waitsUntyped = "%s holds a GC pointer that is copied to untyped memory, where it waits across a safepoint, so the collector will not update it; copy it to a slot of the same type"

func (j *judge) judgeObject(s *subject, waitsAsBytes waitingCopies) {
	const typeAdvice = "give it a type that has the GC pointer"
	switch isSlot := s.Kind == escape.StackSlot; {
	case s.Uses&escape.Reported != 0 && !s.IsRoot && s.passing != slots.SRet:
		j.report(diag.StaleSlot, s.owner, s.Pos, "no frame reports %s, and %s keeps a GC pointer there across a safepoint while it builds its result; pass a typed alloca of a function that has frame roots",
			s.name, j.functionAt(s.Witness(escape.Reported)).Ref)
	case s.Uses&escape.MadeBase != 0 && isSlot:
		j.report(diag.InteriorHandover, s.owner, s.Pos, "the address of a stack slot, %s, is made a GC pointer that the collector takes for the start of an object; keep it a native pointer",
			s.name).Notef(s.Witness(escape.MadeBase), "it is taken for a base here")
	case s.isSettled:
		// A slot is mixed, and so has no layout, if the integer comes back to it.
		if !s.IsRoot && slices.ContainsFunc(s.Accesses, func(a escape.Access) bool {
			return a.Kind == escape.Read && a.Copy == 0 && waitsAsBytes[copyOf(a)] != 0
		}) {
			j.report(diag.StaleSlot, s.owner, s.Pos, waitsUntyped, s.name)
		}
	case s.Kind == escape.VariableArguments:
		isCopiedLate := slices.ContainsFunc(s.Accesses, func(a escape.Access) bool { return a.Copy != 0 && a.Has(escape.AfterCollection) })
		if slices.ContainsFunc(s.Accesses, func(a escape.Access) bool {
			return a.Has(escape.HoldsPointer) && (s.IsExposed || a.Has(escape.AfterCollection) || a.Kind == escape.Layout && isCopiedLate)
		}) {
			j.report(diag.StaleSlot, s.owner, s.Pos, "a GC pointer may be read from these variable arguments, as by va_arg, after a safepoint, and no stack map describes them; read it before the first call, or pass the arguments in an object")
		}
	case isSlot && s.IsExposed && (slices.ContainsFunc(s.Accesses, s.isUnknownPointer) || j.hasPointerInData(s) || s.IsOverflowing && len(s.Pointers) == 0):
		j.report(diag.StaleSlot, s.owner, s.Pos, "%s may hold a GC pointer across a safepoint in a word that only other functions, or other pointers, treat as one, so the collector will not update it; %s", s.name, typeAdvice)
	case !isSlot && s.Uses&escape.Outside == 0 && s.holdsUnknownPointer():
		j.report(diag.StaleSlot, s.owner, s.Pos, "%s may hold a GC pointer across a safepoint, and no root describes it; keep the pointer in the managed heap, in a slot or global whose type has it, or in memory that the runtime is told of, or mark as leaves the calls that come between", s.name)
	case s.isReadUnset:
		j.report(diag.NoObject, s.owner, s.Pos, "a GC pointer may be read from %s before one is written there, and the collector is shown it; use calloc, or store null first", s.name)
	case isSlot && s.IsRoot && slices.ContainsFunc(s.Accesses, s.isUnseenNumber):
		j.report(diag.StaleSlot, s.owner, s.Pos, "a number may be written to a word of %s that the collector takes for a GC pointer, as in a union; %s", s.name, unionAdvice)
	case len(s.Pointers) > 0 && slices.ContainsFunc(s.Accesses, s.isUnseenInterior):
		j.report(diag.InteriorInSlot, s.owner, s.Pos, "an interior pointer may be written to %s, where it loses its base; store its base and an offset, or state --interior-pointers if that holds", s.name)
	default:
		j.judgeRawReads(s, waitsAsBytes)
	}
}

// isUnseenInterior reports a store of an interior pointer that the owner of a slot does not know of.
func (s *subject) isUnseenInterior(a escape.Access) bool {
	return a.Has(escape.StoresInterior) && a.Has(escape.Indirect)
}

// isUnseenNumber reports a store of a number over a GC pointer that the owner of a slot does not know of.
func (s *subject) isUnseenNumber(a escape.Access) bool {
	isPointer := func(at int64) bool { return s.hasPointerIn(at, at+1) }
	return a.Has(escape.WritesNumber) && a.Has(escape.Indirect) && a.Size >= 4 && isPointer(a.At.Start) && isPointer(a.At.Start+a.At.Stride)
}

// judgeRawReads finds a GC pointer that is taken from the object as plain data, and waits as that.
func (j *judge) judgeRawReads(s *subject, waitsAsBytes waitingCopies) {
	for _, a := range s.Accesses {
		// The owner of a slot has followed its own reads word by word.
		isOwn := s.Kind == escape.StackSlot && !a.Has(escape.InCallee|escape.Indirect) && a.Type != nil
		switch {
		case a.Kind != escape.Read || isOwn || !s.overlapsPointer(a, provenance.Far):
		case a.Has(escape.ReadsStale):
			j.report(diag.StaleAddress, s.owner, s.Pos, "%s holds a GC pointer that other code reads as an integer or as bytes, and relies on after a safepoint; read it as a GC pointer, and let no comparison that qsort calls collect", s.name)
			return
		case waitsAsBytes[copyOf(a)] != 0 && s.overlapsPointer(a, waitsAsBytes[copyOf(a)]):
			d := j.report(diag.StaleSlot, s.owner, s.Pos, waitsUntyped, s.name)
			if a.Copy != 0 {
				d.Notef(a.Copy, "it is copied here")
			}
			return
		}
	}
}

// holdsUnknownPointer reports memory other than a slot that is both written and, after a collection, read as a GC pointer that its type lacks.
func (s *subject) holdsUnknownPointer() bool {
	var isTyped, isWritten, isRead bool
	for _, a := range s.Accesses {
		isPointer := s.isUnknownPointer(a)
		if a.Has(escape.WritesBits) {
			a.Flags, a.Type = a.Flags|escape.HoldsPointer, ir.Ptr1
			isWritten = isWritten || s.isUnknownPointer(a) && s.hasPointerAccessIn(a.At.Start, a.At.Start+a.Size)
		}
		if isPointer || copyOf(a) != (copyID{}) {
			isTyped = isTyped || isPointer
			isWritten = isWritten || a.Kind == escape.Write
			isRead = isRead || a.Kind == escape.Read && (a.Has(escape.AfterCollection|escape.Indirect) || s.Global != nil)
		}
	}
	return s.IsExposed && isTyped && (isWritten && isRead || s.IsOverflowing)
}

// isUnknownPointer reports an access of a GC pointer in a word that the owner takes for data.
// An index that starts among the known pointers, or one short of them, is taken to stay among them.
func (s *subject) isUnknownPointer(a escape.Access) bool {
	if !a.Has(escape.HoldsPointer) || a.Kind == escape.Clear || a.Kind == escape.Layout && !a.Has(escape.Indirect) || a.At.Stride == 0 && a.At.Start < 0 {
		return false
	}
	if a.At.Stride != 0 && (!a.Has(escape.Indirect) || a.At.Stride < 4) && (len(s.Pointers) > 0 || s.IsRoot) {
		return false
	}
	start := a.At.Start + firstPointerIn(a.Type, s.strategy, s.layout)
	if s.Kind == escape.StackSlot && !s.IsRawStorage(start, s.layout) && (len(s.Pointers) > 0 || a.At.Stride == 0) {
		return false
	}
	return !s.hasPointerIn(start, start+1) && (a.At.Stride == 0 || !s.hasPointerIn(start+a.At.Stride, start+a.At.Stride+1))
}

// overlapsPointer takes an index, or a length that is not known, to keep within the array or the field that it starts in, unless a struct starts there too.
// Such a length is at most limit.
func (s *subject) overlapsPointer(a escape.Access, limit int64) bool {
	start, end := a.At.Start, a.At.Start+a.Size
	walks := a.At.Stride != 0 && a.At.Stride <= a.Size
	switch isOpen := a.Size == provenance.Far && a.Copy != 0; {
	case (walks || isOpen) && s.StartsStruct(start, s.layout), isOpen && s.Kind == escape.Allocation:
		end = min(a.At.High+min(a.Size, limit), provenance.Far)
	case isOpen:
		end = start + 1
	}
	if s.Kind == escape.Allocation && s.Uses&escape.Outside == 0 { // it is scratch memory
		return s.hasPointerAccessIn(start, end)
	}
	return s.hasPointerIn(start, end)
}

// hasPointerAccessIn reports whether some access of a GC pointer starts in a range of bytes.
func (s *subject) hasPointerAccessIn(start, end int64) bool {
	if s.accessedPointers == nil {
		s.accessedPointers = []int64{provenance.Far}
		for _, a := range s.Accesses {
			if a.Has(escape.HoldsPointer) && a.Kind != escape.Layout {
				s.accessedPointers = append(s.accessedPointers, a.At.Start+firstPointerIn(a.Type, s.strategy, s.layout))
			}
		}
		slices.Sort(s.accessedPointers)
	}
	i, _ := slices.BinarySearch(s.accessedPointers, min(start, provenance.Far))
	return s.accessedPointers[i] < min(end, provenance.Far)
}

// hasPointerIn reports whether a known GC pointer starts in a range of bytes.
func (s *subject) hasPointerIn(start, end int64) bool {
	if s.Global == nil {
		i, _ := slices.BinarySearch(s.Pointers, start)
		return i < len(s.Pointers) && s.Pointers[i] < end
	}
	const wordSize, mostWords = 4, 64
	for offset := start; offset < min(end, start+mostWords*wordSize); offset += wordSize {
		if isPointerAt(s.Global.ValueType, offset, s.strategy, s.layout) {
			return true
		}
	}
	return false
}

func firstPointerIn(typ *ir.Type, strategy *gc.Strategy, layout *ir.DataLayout) (offset int64) {
	for typ.IsAggregate() && typ.NumMembers() > 0 {
		i := uint64(max(slices.IndexFunc(typ.Fields, strategy.Holds), 0))
		offset, typ = offset+int64(layout.FieldOffset(typ, i)), typ.Member(i)
	}
	return offset
}

func isPointerAt(typ *ir.Type, offset int64, strategy *gc.Strategy, layout *ir.DataLayout) bool {
	if offset < 0 || !strategy.Holds(typ) || typ.HoldsTargetType() || uint64(offset) >= layout.Size(typ) {
		return false
	}
	member, within := layout.MemberAt(typ, uint64(offset))
	for member != nil {
		typ = member
		member, within = layout.MemberAt(typ, within)
	}
	return strategy.IsPointer(typ) && within%layout.Size(typ.Scalar()) == 0
}
