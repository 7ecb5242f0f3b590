package passes

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/liveness"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// A hazard is a way for an object's address to outlive a collection that no relocate can mend.

func (r *Rewriter) checkHazards() error {
	found := &r.found
	r.provenance.forget()
	r.warnOfUnrelocated()
	if len(found.sites)+len(found.statepoints) == 0 {
		return nil
	}
	r.warnOfInteriorDeoptOperands()
	if found.hasRawViews {
		r.warnOfRawViews()
	}
	if len(found.intToPtrs) > 0 && (found.hasAddresses || found.hasRawViews) {
		r.warnOfIntegerAddresses()
	}
	return r.checkReturnsTwice()
}

// eachCrossing calls report once for each tracked value that is still needed after one of the calls.
func (r *Rewriter) eachCrossing(calls []ssa.Value, tracks func(ssa.Value) bool, report func(v, call ssa.Value)) {
	if len(calls) == 0 {
		return
	}
	live := r.liveness.At(r.f, liveness.Query{Sites: calls, Tracks: tracks, AfterOnly: true})
	var reported dense.Set[ssa.Value]
	reported.Reset(r.f.NumValues())
	for i, set := range live {
		for _, v := range set {
			if reported.Add(v) {
				report(v, calls[i])
			}
		}
	}
}

func (r *Rewriter) holdsMovable(v ssa.Value) bool {
	return r.gc.Holds(r.f.Type(v)) && r.may(v, movable)
}

// warnOfUnrelocated looks at the calls that may collect and that the rewrite leaves as they are.
func (r *Rewriter) warnOfUnrelocated() {
	f := r.f
	holdsPointer := func(v ssa.Value) bool { return r.gc.Holds(f.Type(v)) }
	r.eachCrossing(r.found.statepoints, holdsPointer, func(v, call ssa.Value) {
		if r.may(v, movable) {
			r.warnAt(call, "%s is used after this explicit statepoint without being relocated; list it in the gc-live bundle and use its gc.relocate, or write a plain call",
				f.Describe(v))
		}
	})
	r.eachCrossing(r.found.patchpoints, r.holdsMovable, func(v, call ssa.Value) {
		r.warnAt(call, `%s is live across a patchpoint, which relocates nothing; use a call with "statepoint-num-patch-bytes", or %s`, f.Describe(v), leafAdvice)
	})
}

func (r *Rewriter) warnOfInteriorDeoptOperands() {
	for _, site := range r.found.sites {
		deopt, _ := r.f.Bundle(site, "deopt")
		for _, v := range deopt {
			if r.isGCPointer(v) && r.may(v, interior) {
				r.warnAt(site, "the deopt operand %s may be an interior pointer, and a stack map takes it for the start of an object; pass its base and an offset",
					r.f.Describe(v))
			}
		}
	}
}

func (r *Rewriter) warnOfRawViews() {
	isRawView := func(v ssa.Value) bool { return r.f.Type(v).HasPointerLanes() && !r.isGCPointer(v) && r.may(v, movable) }
	r.eachCrossing(r.found.collections(), isRawView, func(v, call ssa.Value) {
		r.warnAt(call, "%s is a raw view of an object, made by addrspacecast, and is used after %s, which may move the object; keep the GC pointer across the call and cast it again",
			r.f.Describe(v), r.describeCall(call))
	})
}

// warnOfIntegerAddresses finds the integers on a path from a ptrtoint of a movable pointer to an inttoptr.
// Hashes, comparisons and differences of addresses are on no such path.
func (r *Rewriter) warnOfIntegerAddresses() {
	f := r.f
	var becomesPointer dense.Set[ssa.Value]
	becomesPointer.Reset(f.NumValues())
	var stack, path []ssa.Value
	for _, cast := range r.found.intToPtrs {
		if f.Op(cast) == ssa.OpIntToPtr {
			stack = append(stack, f.Arg(cast, 0))
		}
	}
	for len(stack) > 0 {
		if v := dense.Pop(&stack); becomesPointer.Add(v) {
			path, stack = append(path, v), append(stack, addressOperands(f, v)...)
		}
	}
	sources := slices.DeleteFunc(path, func(v ssa.Value) bool { return f.Op(v) != ssa.OpPtrToInt || !r.may(f.Arg(v, 0), movable) })
	if len(sources) == 0 {
		return
	}
	var uses ssa.Uses
	uses.Compute(f, becomesPointer.Has)
	// An address less an address is an offset, so the spread is done twice: first to see what is subtracted.
	mayBeAddress := r.spreadAddresses(sources, &uses, &becomesPointer, nil)
	isAddress := r.spreadAddresses(sources, &uses, &becomesPointer, mayBeAddress)
	r.eachCrossing(r.found.collections(), isAddress.Has, func(v, call ssa.Value) {
		r.warnAt(call, "%s holds an object's address, from ptrtoint, across %s, which may move the object, and is then made a pointer again; keep the GC pointer across the call and convert it afterwards",
			f.Describe(v), r.describeCall(call))
	})
	r.warnOfHiddenBases()
}

// addressOperands returns the operands whose address bits an integer instruction may keep.
func addressOperands(f *ssa.Func, v ssa.Value) []ssa.Value {
	switch args := f.Args(v); f.Op(v) {
	case ssa.OpAdd, ssa.OpSub, ssa.OpAnd, ssa.OpOr, ssa.OpXor, ssa.OpPhi, ssa.OpFreeze, ssa.OpZExt, ssa.OpSExt, ssa.OpBitCast:
		return args
	case ssa.OpSelect:
		return args[1:]
	case ssa.OpShl, ssa.OpLShr, ssa.OpAShr, ssa.OpTrunc, ssa.OpExtractElement, ssa.OpExtractValue:
		return args[:1]
	case ssa.OpInsertElement, ssa.OpInsertValue, ssa.OpShuffleVector:
		return args[:2]
	}
	return nil
}

func (r *Rewriter) spreadAddresses(sources []ssa.Value, uses *ssa.Uses, within, subtrahends *dense.Set[ssa.Value]) *dense.Set[ssa.Value] {
	f, reached := r.f, &dense.Set[ssa.Value]{}
	reached.Reset(f.NumValues())
	for stack := slices.Clone(sources); len(stack) > 0; {
		v := dense.Pop(&stack)
		if !reached.Add(v) {
			continue
		}
		for _, use := range uses.Of(v) {
			user := use.User
			isOffset := subtrahends != nil && f.Op(user) == ssa.OpSub && subtrahends.Has(f.Arg(user, 1))
			if within.Has(user) && !isOffset && !keepsOnlyLowBits(f, user) && addressOperands(f, user) != nil {
				stack = append(stack, user)
			}
		}
	}
	return reached
}

// keepsOnlyLowBits reports a mask that leaves a tag or a misalignment, which moving an object does not change.
func keepsOnlyLowBits(f *ssa.Func, v ssa.Value) bool {
	const largestAlignment = 4096
	if f.Op(v) != ssa.OpAnd {
		return false
	}
	mask, isConstant := f.IntValue(f.Arg(v, 1))
	return isConstant && mask >= 0 && mask < largestAlignment
}

// warnOfHiddenBases finds interior pointers that pass straight through an integer and then cross a collection.
// The result of inttoptr counts as a base. Arithmetic on the way may be taking a tag off, so it draws no warning.
func (r *Rewriter) warnOfHiddenBases() {
	f := r.f
	isHidden := func(v ssa.Value) bool {
		if f.Op(v) != ssa.OpIntToPtr || !r.isGCPointer(v) {
			return false
		}
		address := f.Arg(v, 0)
		return f.Op(address) == ssa.OpPtrToInt && r.may(f.Arg(address, 0), interior)
	}
	if !slices.ContainsFunc(r.found.intToPtrs, isHidden) {
		return
	}
	r.eachCrossing(r.found.sites, isHidden, func(v, call ssa.Value) {
		r.warnAt(v, "%s is an interior pointer that went through ptrtoint and inttoptr, so %s takes it for the start of an object; derive it with getelementptr",
			f.Describe(v), r.describeCall(call))
	})
}

// checkReturnsTwice refuses pointers that a second return, as from setjmp, would find stale.
// A jump buffer in the managed heap is seen by the collector, which may mend the frame, so that is only a warning.
func (r *Rewriter) checkReturnsTwice() (err error) {
	f := r.f
	if len(r.found.returnsTwice) == 0 {
		return nil
	}
	follows := r.collectionFollows()
	calls := slices.DeleteFunc(slices.Clone(r.found.returnsTwice), func(call ssa.Value) bool { return !follows(call) })
	const problem = "%s is live after %s, which is returns_twice, and a collection before the second return would leave it stale; "
	var warned ssa.Value
	r.eachCrossing(calls, r.holdsMovable, func(v, call ssa.Value) {
		switch {
		case err != nil || call == warned:
		case slices.ContainsFunc(f.CallArgs(call), r.isGCPointer):
			warned = call
			r.warnAt(call, problem+"the collector must update the frame that the managed jump buffer saves", f.Describe(v), r.describeCall(call))
		default:
			err = r.errorAt(call, problem+"keep it in a root that the runtime knows, and load it after the call", f.Describe(v), r.describeCall(call))
		}
	})
	return err
}

// collectionFollows returns a test of whether objects may move on some path after an instruction.
func (r *Rewriter) collectionFollows() func(ssa.Value) bool {
	f := r.f
	var collects dense.Set[ssa.Value]
	var leadsToOne dense.Set[ssa.Block]
	collects.Reset(f.NumValues())
	leadsToOne.Reset(f.NumBlocks())
	var stack []ssa.Block
	for _, call := range r.found.collections() {
		collects.Add(call)
		stack = append(stack, f.BlockOf(call))
	}
	for len(stack) > 0 {
		if b := dense.Pop(&stack); leadsToOne.Add(b) {
			stack = append(stack, f.Preds(b)...)
		}
	}
	return func(v ssa.Value) bool {
		for next := f.Next(v); next != 0; next = f.Next(next) {
			if collects.Has(next) {
				return true
			}
		}
		return slices.ContainsFunc(f.Succs(f.BlockOf(v)), leadsToOne.Has)
	}
}
