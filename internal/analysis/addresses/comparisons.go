package addresses

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file finds age tests: comparisons whose answer changes when an object moves. A generational barrier has one,
// and to the optimizer it is a pure function of the pointer, which it may hoist out of a loop that allocates:
//
//	%address = ptrtoint ptr addrspace(1) %object to i64
//	%young = icmp ult i64 %address, %nursery.end
//	call void @allocate()                           ; promotes the object
//	br i1 %young, label %skip, label %remember      ; and so the barrier is skipped
//
// A test for null, for a sentinel or of a tag keeps its answer, and so does one between two addresses of the same time.

func (a *Flow) evaluateComparison(v ir.Value) disguise {
	f := a.f
	d, theirs, side := a.operand(v, 0), a.operand(v, 1), 0
	if !d.moves() {
		d, theirs, side = theirs, d, 1
	}
	isOrdered := f.Predicate(v) > ir.NE
	isSigned := isOrdered && f.Predicate(v) < ir.UGT
	switch {
	case d.has(ageTest) && d.bits == 0, d.has(xoredHigh), d.has(xored) && isOrdered:
	case d.bits == 0 && !d.has(view), isSigned && a.mayCompareIntegers(v, side, d):
		return disguise{}
	case theirs.moves():
		areCutAlike := d.has(cutByVariable) && theirs.has(cutByVariable) && !isOrdered && d.conversion != theirs.conversion
		if !areCutAlike && (!d.isCoarse() || !theirs.isCoarse()) { // otherwise it asks whether two objects share a region
			return disguise{}
		}
	case !a.isBoundary(v, side, d):
		return disguise{}
	}
	both := d.join(theirs)
	return disguise{forms: ageTest | both.forms&(rounded|assumed), conversion: both.conversion, safepoint: both.safepoint}
}

// isBoundary reports whether objects may lie on either side of what a comparison sets the address on one side against.
func (a *Flow) isBoundary(comparison ir.Value, side int, d disguise) bool {
	f, predicate := a.f, a.f.Predicate(comparison)
	own, other, isOrdered := f.Arg(comparison, side), f.Arg(comparison, 1-side), predicate > ir.NE
	n, isConstant := provenance.Constant(f.Func, other)
	switch {
	case f.Type(other).HasPointerLanes():
		return isOrdered && !f.IsZero(other)
	case d.isCoarse():
		return !isConstant || n >= 0 && bits.Len64(uint64(n)) <= bits.Len64(d.bits)
	case !isOrdered:
		return d.has(cutByVariable) && (!isConstant || d.has(bounded) && (n == 0 || !a.isWhole(d)) || isBeyond(n, widestTagMask+1))
	case d.has(relative | negated): // against less than a page it may be a length
		testsSign := n == 0 && (predicate == ir.SLT || predicate == ir.SGE) || n == -1 && (predicate == ir.SGT || predicate == ir.SLE)
		return !isConstant || d.has(bounded) || max(n, -n) >= pageSize || testsSign
	case d.has(cutByVariable) && d.has(bounded):
		return true
	case !a.isWhole(d):
		return false
	case !isConstant || isBeyond(n, lowestHeap):
		return true
	case f.Op(own) == ir.OpAdd || f.Op(own) == ir.OpSub: // a range that starts at a fixed address
		start, _ := provenance.Constant(f.Func, f.Arg(own, 1))
		return isBeyond(start, lowestHeap)
	}
	return false
}

// isBeyond reports whether a constant, less its high tag, is at least so far from both ends of the address space.
func isBeyond(n int64, margin uint64) bool {
	within := uint64(n) & (1<<addressBits - 1)
	return within >= margin && within < 1<<addressBits-margin
}

// takesSign reports a shift that leaves only the sign of the distance from a boundary, as the optimizer makes of a comparison.
func (a *Flow) takesSign(shift ir.Value, d disguise, count int64) bool {
	op := a.f.Op(shift)
	return (op == ir.OpLShr || op == ir.OpAShr) && count == 63 && d.has(relative) && a.isUnshifted(d) && !a.mayCompareIntegers(shift, 0, d)
}

// mayCompareIntegers reports whether a signed test of the operand on one side may be one of a small integer.
// It is not if it has a boundary, or if the function dereferences the word and never finds it to be an integer.
func (a *Flow) mayCompareIntegers(test ir.Value, side int, d disguise) bool {
	f := a.f
	if !f.Strategy.Tag.IsSet() || d.has(bounded) || a.boundedBy(f.Arg(test, 1-side)) != 0 || a.isObject(f.Arg(test, side), test) {
		return false
	}
	follows := func(b ir.Block) bool { return f.Dominators().Dominates(f.BlockOf(test), b) }
	return len(a.blocksThatShow(d.conversion, false)) > 0 || !slices.ContainsFunc(a.blocksThatShow(d.conversion, true), follows)
}

// mayBeAddress reports whether an integer may be an address that was taken out of sight, so that subtracting it gives a length.
// IsNative says that it comes from native memory or a native pointer, as the bounds of a space do.
func (a *Flow) mayBeAddress(integer ir.Value) (mayBe, isNative bool) {
	f := a.f
	var search provenance.Search
	for v := search.Start(integer); v != 0; v = search.Next() {
		switch op := f.ExprOp(v); {
		case a.traits.Assigned(v) != nil:
			search.Add(a.traits.Assigned(v)...)
		case op == ir.OpLoad || op == ir.OpPtrToInt:
			from := f.Arg(v, 0)
			mayBe = mayBe || f.Op(v).IsLocal()
			isNative = isNative || !f.IsGCPointer(from) && !a.Moves(from) && f.Op(f.ChainRoot(from)) != ir.OpAlloca
		case op == ir.OpParam || op.IsCall():
			mayBe = mayBe || f.Intrinsic(v) == ir.NotIntrinsic || f.Intrinsic(v) == ir.GCResult
		case op == ir.OpPhi || op == ir.OpSelect || op == ir.OpFreeze || op == ir.OpAdd || op == ir.OpExtractValue || op == ir.OpInsertValue:
			first, end := Carriers(f.Func, v)
			search.Add(f.Args(v)[first:end]...)
		}
	}
	return mayBe, isNative
}

func (a *Flow) boundedBy(variable ir.Value) form {
	if _, isNative := a.mayBeAddress(variable); isNative {
		return bounded
	}
	return 0
}

// boundedByMask takes a variable mask for that of a space, unless it is seen to be that of a tag or an alignment.
func (a *Flow) boundedByMask(mask ir.Value) form {
	f := a.f
	mask = a.traits.Definition(mask)
	zeros, _ := knownBits(f.Func, a.traits, mask, 0)
	switch op := f.Op(mask); {
	case ^zeros&a.naturalBits < pageSize:
		return 0
	case (op == ir.OpAdd || op == ir.OpSub) && f.Op(f.Arg(mask, 1)).IsConstant(), op == ir.OpXor && f.Op(f.Arg(mask, 0)) == ir.OpShl: // one less than a power of two
		return 0
	case f.Strategy.Tag.IsSet():
		return a.boundedBy(mask)
	}
	return bounded
}

// comparePointers returns the disguise of an ordered comparison of GC pointers, of which one is made to be a boundary.
func (a *Flow) comparePointers(v ir.Value) disguise {
	f := a.f
	for i, boundary := range f.Args(v) {
		if !provenance.MayBeBoundary(f, boundary) || provenance.MayBeBoundary(f, f.Arg(v, 1-i)) || !a.traits.May(f.Arg(v, 1-i), provenance.Movable) {
			continue
		}
		if f.ExprOp(boundary) == ir.OpIntToPtr && a.isSmallInteger(f.Arg(boundary, 0)) {
			continue
		}
		if f.Op(boundary).IsConstant() {
			return disguise{forms: ageTest, conversion: v}
		}
		return disguise{forms: ageTest | rounded, conversion: v} // to ask again would show the boundary to the collector
	}
	return disguise{}
}

// followAgeBranches takes a truth value for the answer to an age test if a branch on that test chooses it, as in
// "if (young) return 1;". It reports whether there is one. Such an answer cannot be computed again.
func (a *Flow) followAgeBranches() (isFound bool) {
	f := a.f
	for _, branch := range a.readers {
		if f.Op(branch) != ir.OpBr || !a.disguises[f.Arg(branch, 0)].has(ageTest) {
			continue
		}
		answer := disguise{forms: ageTest | rounded, conversion: a.disguises[f.Arg(branch, 0)].conversion}
		choose := func(v, value, at ir.Value) {
			if n, isConstant := f.IntValue(value); isConstant && -1 <= n && n <= 1 && a.Epochs().Before(at) == a.Epochs().Of(branch) {
				a.grow(v, answer)
				isFound = true
			}
		}
		chooseOnEdge := func(from, to ir.Block) {
			const mostInputs = 8 // keeps the search linear
			for phi := range f.Phis(to) {
				if len(f.Args(phi)) <= mostInputs && !slices.ContainsFunc(f.Args(phi), func(v ir.Value) bool { return f.Op(v).IsLocal() }) {
					choose(phi, f.Incoming(phi, from), f.Last(from))
				}
			}
		}
		for _, side := range f.Targets(branch) {
			if chooseOnEdge(f.BlockOf(branch), side); f.IsJoin(side) {
				continue
			}
			for v := range f.Instrs(side) {
				if op := f.Op(v); op == ir.OpRet && len(f.Args(v)) == 1 || op == ir.OpStore && a.traits.IsVariable(f.Arg(v, 1)) {
					choose(v, f.Arg(v, 0), v)
				}
			}
			if next := f.Succs(side); len(next) == 1 {
				chooseOnEdge(side, next[0])
			}
		}
	}
	return isFound
}

// unswitchedTests finds the age tests that the optimizer has made a choice between two copies of the code that follows.
// No value is stale then, but each copy stores to the object after a collection without asking again.
func (a *Flow) unswitchedTests() (found []StaleUse) {
	f := a.f
	var branches []ir.Value
	isAsked := map[objectAt]bool{}
	for _, v := range a.readers {
		d := a.disguises[v]
		if f.Op(v) == ir.OpICmp && d.has(ageTest) {
			isAsked[objectAt{a.objectOf(d.conversion), int32(a.Epochs().Of(v))}] = true
		}
		if f.Op(v) == ir.OpBr && a.disguises[f.Arg(v, 0)].has(ageTest) && !slices.ContainsFunc(f.Targets(v), f.IsJoin) {
			branches = append(branches, v)
		}
	}
	if len(branches) == 0 {
		return nil
	}
	dom, stores := f.Dominators(), a.unaskedStores(isAsked)
	for _, branch := range branches {
		conversion := a.disguises[f.Arg(branch, 0)].conversion
		own, sides := stores[a.objectOf(conversion)], 0
		var safepoint ir.Value
		for _, side := range f.Targets(branch) {
			i := sort.Search(len(own), func(i int) bool { return dom.Preorder(f.BlockOf(own[i])) >= dom.Preorder(side) })
			if i < len(own) && dom.Dominates(side, f.BlockOf(own[i])) {
				sides, safepoint = sides+1, a.Epochs().Witness(a.Epochs().Of(own[i]))
			}
		}
		if sides == len(f.Targets(branch)) && safepoint != 0 {
			found = append(found, StaleUse{ir.Use{User: branch}, Tested, Impossible, conversion, safepoint})
		}
	}
	return found
}

type objectAt struct {
	object ir.Value
	epoch  int32
}

// objectOf returns the pointer from which the operand of a conversion is offset.
func (a *Flow) objectOf(conversion ir.Value) ir.Value {
	if len(a.f.Args(conversion)) == 0 {
		return conversion
	}
	return a.f.ChainRoot(a.f.Arg(conversion, 0))
}

// unaskedStores returns, by object and in dominator order, the stores of GC pointers in epochs that have no age test of that object.
func (a *Flow) unaskedStores(isAsked map[objectAt]bool) map[ir.Value][]ir.Value {
	f, stores := a.f, map[ir.Value][]ir.Value{}
	for v := range f.AllInstrs() {
		if f.Op(v) != ir.OpStore || !f.HoldsGCPointer(f.Arg(v, 0)) || f.IsZero(f.Arg(v, 0)) || !f.IsReachable(f.BlockOf(v)) {
			continue
		}
		if object := f.ChainRoot(f.Arg(v, 1)); !isAsked[objectAt{object, int32(a.Epochs().Of(v))}] {
			stores[object] = append(stores[object], v)
		}
	}
	for _, own := range stores {
		slices.SortStableFunc(own, func(x, y ir.Value) int {
			return cmp.Compare(f.Dominators().Preorder(f.BlockOf(x)), f.Dominators().Preorder(f.BlockOf(y)))
		})
	}
	return stores
}
