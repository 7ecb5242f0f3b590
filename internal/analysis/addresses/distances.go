package addresses

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file follows the distance between two objects: the difference or the xor of their addresses. As a number it
// is harmless, and any use but a few makes it one. It is relied on when it leads from one object back to the other:
//
//	%d = sub i64 %q.bits, %p.bits
//	call void @poll()                                    ; moves the two by different amounts
//	%r = getelementptr i8, ptr addrspace(1) %p, i64 %d   ; %q is meant
//
// A difference within one object is a length, which no collection changes. The two are told apart by where the pointers come from.

// A lineage says where the pointers in an address come from.
type lineage struct {
	origins []ir.Value
	// isOffset says that something may be added on the way, and varies that it may be a variable or is merged.
	isOffset, varies bool
}

// lineageOf has no origins if some are not known.
func (a *Flow) lineageOf(address ir.Value) (l lineage) {
	f := a.f
	var search provenance.Search
	for v := search.Start(address); v != 0; v = search.Next() {
		kind, sources := provenance.FlowOf(f.Func, v)
		switch op := f.Op(v); {
		case op.IsConstant():
		case op == ir.OpPtrToInt || op == ir.OpPtrToAddr || op == ir.OpTrunc || op == ir.OpSExt || op == ir.OpZExt:
			search.Add(f.Arg(v, 0))
		case op.IsBinary():
			l.isOffset = true
			for _, operand := range f.Args(v) {
				if d := a.disguises[operand]; d.bits != 0 || d.has(distance) {
					search.Add(operand)
				}
			}
		case a.traits.Assigned(v) != nil:
			l.varies = l.varies || f.IsGCPointer(v) && len(a.traits.Assigned(v)) > 1
			search.Add(a.traits.Assigned(v)...)
		case f.Intrinsic(v) == ir.GCRelocate:
			_, derived := f.Relocated(v)
			search.Add(derived)
		case kind != provenance.Origin && kind < provenance.Shuffles:
			l.isOffset = l.isOffset || kind == provenance.Offsets && !provenance.KeepsAddress(f.Func, v)
			l.varies = l.varies || kind == provenance.Chooses || op == ir.OpGEP && slices.ContainsFunc(f.Args(v)[1:], func(index ir.Value) bool { return f.Op(index).IsLocal() })
			search.Add(sources...)
		case op.IsCall() && a.Epochs().Before(v) == a.Epochs().Of(v) && f.Intrinsic(v) != ir.GCResult && !isDefined(f.CalledFunction(v)): // it may search, as memchr does
			return lineage{}
		case f.IsGCPointer(v) && (op == ir.OpParam || op.IsCall() || op == ir.OpLoad && f.IsGCPointer(f.Arg(v, 0))):
			l.origins = append(l.origins, v)
		default: // native memory may hold a cursor
			return lineage{}
		}
	}
	if search.IsCut {
		return lineage{}
	}
	return l
}

func isDefined(function *ir.Global) bool { return function != nil && function.IsDefinedFunction() }

func (l lineage) meets(other lineage) bool {
	return slices.ContainsFunc(l.origins, func(v ir.Value) bool { return slices.Contains(other.origins, v) })
}

// areOneObject reports whether two addresses are taken to lie in the same object. Two starts that share an
// origin may still be those of two objects, as are a new node and the one from the last round of a loop.
func (a *Flow) areOneObject(x, y ir.Value, ofX, ofY lineage) bool {
	f := a.f
	if a.found.IsRewritten() { // the rewrite itself takes differences from bases, and reloads pointers
		return ofX.meets(ofY) || len(ofX.origins) == 0 || len(ofY.origins) == 0
	}
	x, y = a.traits.Root(x), a.traits.Root(y)
	areTwins := f.Op(x) == ir.OpPhi && f.Op(y) == ir.OpPhi && f.BlockOf(x) == f.BlockOf(y)
	return x == y || ofX.meets(ofY) && (ofX.isOffset || ofY.isOffset || areTwins || f.Op(x) == ir.OpLoad || f.Op(y) == ir.OpLoad)
}

// measuresWithin reports a difference or a comparison of a cursor and another place in its object, which means the
// same at any time. That of one place at two times asks whether the object has moved.
func (a *Flow) measuresWithin(v ir.Value) bool {
	f := a.f
	if op := f.Op(v); op != ir.OpSub && op != ir.OpICmp {
		return false
	}
	for i := range 2 {
		if d := a.operand(v, i); !a.isWhole(d) || !d.has(absolute) || d.dropped > 0 || d.has(ambiguous|relative) {
			return false
		}
	}
	x, y := a.lineageOf(f.Arg(v, 0)), a.lineageOf(f.Arg(v, 1))
	rootX, rootY := a.traits.Root(f.Arg(v, 0)), a.traits.Root(f.Arg(v, 1))
	areTwoPlaces := x.varies != y.varies || x.varies && rootX != rootY && f.IsGCPointer(rootX) && f.IsGCPointer(rootY)
	return len(x.origins) == 1 && slices.Equal(x.origins, y.origins) && (x.isOffset && x.varies || y.isOffset && y.varies) && areTwoPlaces
}

// difference returns what is left of one whole address less another.
func (a *Flow) difference(end, start ir.Value, d disguise) disguise {
	f, to, from := a.f, a.lineageOf(end), a.lineageOf(start)
	if len(to.origins) == 0 || len(from.origins) == 0 {
		return disguise{}
	}
	isAny := func(holds func(ir.Value) bool) bool {
		return slices.ContainsFunc(to.origins, holds) || slices.ContainsFunc(from.origins, holds)
	}
	isLoad := func(v ir.Value) bool { return f.Op(v) == ir.OpLoad }
	isGiven := func(v ir.Value) bool { return !a.isAllocation(v) }
	isFetchedAgain := func(v ir.Value) bool {
		return slices.ContainsFunc(from.origins, func(other ir.Value) bool { return isGiven(v) && a.areSameCall(v, other) })
	}
	switch {
	case a.areOneObject(end, start, to, from):
		return disguise{}
	// No length ends at the start of an object. Any other end may lie in an object that has been loaded again.
	case to.isOffset && (isAny(isLoad) || to.varies && slices.ContainsFunc(to.origins, isFetchedAgain)), f.Strategy.InteriorPointers && isAny(isGiven):
		return disguise{}
	}
	a.hasDistances = true
	d = disguise{forms: difference, conversion: d.conversion, safepoint: d.safepoint}
	if isAny(isGiven) {
		d.forms |= supposed
	}
	return d
}

// areSameCall reports two calls of one function on the same objects, as those of a getter are.
func (a *Flow) areSameCall(x, y ir.Value) bool {
	f := a.f
	return f.Op(x).IsCall() && f.Op(y).IsCall() && f.CalledFunction(x) == f.CalledFunction(y) &&
		slices.EqualFunc(f.CallArgs(x), f.CallArgs(y), func(v, w ir.Value) bool { return !f.IsGCPointer(v) || a.traits.Root(v) == a.traits.Root(w) })
}

// isAllocation reports a call that may collect and is given no pointer, so that its result is no offset from one.
func (a *Flow) isAllocation(v ir.Value) bool {
	f := a.f
	v = f.CallOf(v)
	return v != 0 && f.Op(v).IsCall() && a.Epochs().Before(v) != a.Epochs().Of(v) && !slices.ContainsFunc(gc.CallSiteOf(f.Func, v).Args, f.HoldsGCPointer)
}

// keptBy returns the kinds of distance that a user leaves as they are, or only scales.
func (a *Flow) keptBy(user ir.Value, i int) form {
	f := a.f
	switch op := f.Op(user); op {
	case ir.OpXor:
		return xorOfTwo
	case ir.OpAdd, ir.OpSub, ir.OpTrunc, ir.OpSExt, ir.OpZExt, ir.OpGEP:
		return difference
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpMul, ir.OpSDiv:
		n, isConstant := provenance.Constant(f.Func, f.Arg(user, 1))
		isShift := op != ir.OpMul && op != ir.OpSDiv
		if i == 0 && isConstant && (f.Flags(user)&ir.Exact != 0 || isShift && n <= provenance.TagBits || !isShift && n&(n-1) == 0) {
			return difference
		}
	case ir.OpPhi, ir.OpSelect, ir.OpFreeze, ir.OpIntToPtr, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg, ir.OpRet:
		return distance
	case ir.OpCall, ir.OpInvoke:
		if f.Intrinsic(user) == ir.NotIntrinsic || f.Intrinsic(user) == ir.GCStatepoint {
			return distance
		}
	}
	return 0
}

// addsBack reports whether a use adds a difference to an address.
func (a *Flow) addsBack(use ir.Use) bool {
	switch f, user := a.f, use.User; f.Op(user) {
	case ir.OpGEP:
		return use.Index > 0 && (f.IsGCPointer(user) && a.traits.May(f.Arg(user, 0), provenance.Movable) || a.operand(user, 0).has(absolute))
	case ir.OpAdd, ir.OpSub:
		return a.isWhole(a.operand(user, int(1-use.Index)))
	}
	return false
}

// plusDifference returns an address that is as stale as the difference that is added to it, and is repaired with it.
func (d disguise) plusDifference(added disguise) disguise {
	if d.safepoint == 0 && added.safepoint != 0 && !added.has(supposed) {
		d.conversion, d.safepoint = added.conversion, added.safepoint
	}
	return d.with(displaced)
}

// A Distance is a use of a distance between objects that no repair can make right.
type Distance struct {
	User, Conversion ir.Value
	// Safepoint is 0 if the user stores it in the heap. Otherwise it adds it to a pointer, and the safepoint comes before or after.
	Safepoint ir.Value
	// IsSupposed says that the objects are two only if the module hands over no interior pointer.
	IsSupposed bool
}

// Distances returns them.
func (a *Flow) Distances() (found []Distance) {
	if !a.hasDistances {
		return nil
	}
	f := a.f
	var crossing []LostBase // pointers into one object that derive from another
	isSupposed := map[ir.Value]bool{}
	for _, user := range a.readers {
		for i, v := range f.Args(user) {
			if !a.disguises[v].has(distance) {
				continue
			}
			switch d := a.operand(user, i); {
			case !d.has(distance):
			case a.storesInHeap(user, i, d):
				found = append(found, Distance{user, d.conversion, 0, d.has(supposed)})
			case !d.has(difference) || !a.addsBack(ir.Use{User: user, Index: int32(i)}):
			case d.has(supposed) && d.safepoint != 0:
				found = append(found, Distance{user, d.conversion, d.safepoint, true})
			case f.IsGCPointer(user):
				crossing, isSupposed[user] = append(crossing, LostBase{Pointer: user, Conversion: d.conversion}), d.has(supposed)
			}
		}
	}
	for _, lost := range LostBases(f, a.Epochs(), crossing) {
		found = append(found, Distance{lost.Pointer, lost.Conversion, lost.Safepoint, isSupposed[lost.Pointer]})
	}
	return found
}

// storesInHeap takes a supposed difference for a length, unless it goes into one of its two objects.
func (a *Flow) storesInHeap(user ir.Value, i int, d disguise) bool {
	f, op := a.f, a.f.Op(user)
	if (op != ir.OpStore || i != 0) && (op != ir.OpAtomicRMW && op != ir.OpCmpXchg || i == 0) {
		return false
	}
	address := addressOf(f.Func, user)
	if !f.IsGCPointer(address) && !a.disguises[address].has(absolute) {
		return false
	}
	return !d.has(supposed) || a.lineageOf(address).meets(a.lineageOf(f.Arg(user, i)))
}
