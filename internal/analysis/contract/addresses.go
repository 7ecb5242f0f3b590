package contract

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file judges the addresses of one function, and classifies the values that leave it.

const (
	numberAdvice   = `if only a number is meant, declare that with llvm.annotation and "` + gc.NumberAnnotation + `"`
	distanceAdvice = "keep a GC pointer to each object instead; " + numberAdvice
)

func (in *Inspection) findInteriors() (interiors []addresses.LostBase) {
	if in.Flow != nil && !in.f.Strategy.InteriorPointers {
		var sums []ir.Value
		if interiors, sums = in.Flow.WithoutSums(in.Flow.Interiors()); len(sums) > 0 {
			in.sums = in.findSums(sums)
		}
	}
	if len(interiors) > 0 {
		in.traits = provenance.Of(in.f)
		in.traits.IsRewritten = in.found.IsRewritten()
	}
	for _, interior := range interiors {
		in.traits.Interiors = append(in.traits.Interiors, interior.Pointer)
	}
	return interiors
}

// judgeNumbers finds the small integers that meet a safepoint. Unlike a constant, one is its own base there.
func (in *Inspection) judgeNumbers() {
	f := in.f
	var numbers []addresses.LostBase
	for _, made := range in.found.MadePointers {
		if addresses.IsNumber(f, in.traits, in.Flow, made) {
			numbers = append(numbers, addresses.LostBase{Pointer: made})
		}
	}
	for _, lost := range addresses.LostBases(f, in.epochs, numbers) {
		in.report(diag.NoObject, lost.Pointer, "%s is made from a number, and %s takes it for an object; state --pointer-tag if the collector has small integers",
			f.Describe(lost.Pointer), f.DescribeCall(lost.Safepoint)).
			Notef(f.Pos(lost.Safepoint), "the collector is shown the number here")
	}
}

func (in *Inspection) judgeAddresses() {
	in.judgeNumbers()
	if in.f.Strategy.Tag.IsSet() && in.epochs != nil {
		in.pointers = in.findPointers()
	}
	if in.Flow == nil {
		return
	}
	f := in.f
	in.Stale = in.Flow.StaleUses()
	for _, distance := range in.Flow.Distances() {
		if distance.IsSupposed {
			in.distances = append(in.distances, describeDistance(f, distance))
		} else {
			in.Messages = append(in.Messages, describeDistance(f, distance))
		}
	}
	for _, lost := range addresses.LostBases(f, in.epochs, in.findInteriors()) {
		in.report(diag.InteriorFromInteger, lost.Pointer, "%s may point into an object by way of an address %s, so %s takes it for the start of an object; derive it from the GC pointer with getelementptr, or state --interior-pointers or --pointer-tag if one holds",
			f.Describe(lost.Pointer), route(f, lost.Conversion), f.DescribeCall(lost.Safepoint)).
			Notef(f.Pos(lost.Conversion), "the address is taken here").
			Notef(f.Pos(lost.Safepoint), "the collector is shown the pointer here")
	}
}

func describeDistance(f *gc.Func, distance addresses.Distance) *diag.Diagnostic {
	var d *diag.Diagnostic
	if distance.Safepoint == 0 {
		d = f.Warningf(diag.StaleAddress, distance.User, "the difference or xor of two objects' addresses is stored in the heap, where it goes stale once either moves; %s", distanceAdvice)
	} else {
		d = f.Warningf(diag.StaleAddress, distance.User, "%s leads from one object to another by the difference of their addresses, and %s may move them apart; %s",
			f.Describe(distance.User), f.DescribeCall(distance.Safepoint), distanceAdvice)
	}
	return d.Notef(f.Pos(distance.Conversion), "one of the addresses is taken here")
}

// reportStale gives one message for each conversion whose result is relied on after a safepoint.
func (in *Inspection) reportStale(stale []addresses.StaleUse) {
	f, isReported, mayAssert := in.f, map[ir.Value]bool{}, !in.module.IsAsserted
	for _, use := range stale {
		if isReported[use.Conversion] {
			continue
		}
		isReported[use.Conversion] = true
		advice := "keep the GC pointer across the call and convert it afterwards; " + numberAdvice
		switch {
		case use.Remedy == addresses.IfAsserted && mayAssert:
			advice = "if its present address is meant, pass --repair-addresses, or convert it after the call; " + numberAdvice
		case use.Remedy == addresses.Impossible && use.Reliance == addresses.Tested:
			advice = "even --repair-addresses cannot ask again, so inline the test after the optimizer has run, or read its boundary with a volatile load of an integer"
		case use.Remedy == addresses.Impossible:
			advice = "it is rounded, so even --repair-addresses would find another place in the object; compute an offset once, and add it with getelementptr"
		case mayAssert:
			advice = "--repair-addresses cannot follow it, so " + advice
		}
		in.report(diag.StaleAddress, use.Safepoint, "%s holds an object's address, %s, and %s may move the object before that is %s; %s",
			f.Describe(use.Conversion), route(f, use.Conversion), f.DescribeCall(use.Safepoint), use.Reliance, advice).
			Notef(f.Pos(use.Conversion), "the address is taken here").
			Notef(f.Pos(use.User), "the stale address is %s here", use.Reliance)
	}
}

func route(f *gc.Func, conversion ir.Value) string {
	switch op := f.Op(conversion); {
	case op == ir.OpLoad || op == ir.OpAtomicRMW || op == ir.OpCmpXchg:
		return "loaded from where a GC pointer was stored"
	case op == ir.OpParam || op.IsCall():
		return "since it is made a GC pointer"
	default:
		return fmt.Sprint("from ", op)
	}
}

// originOf is escape.Request.OriginOf.
func (in *Inspection) originOf(use ir.Use) escape.Origin {
	f := in.f
	v := f.Arg(use.User, int(use.Index))
	if in.Flow != nil {
		if origin := in.Flow.OriginOf(use); origin != escape.Ordinary {
			return origin
		}
	}
	if !f.HoldsGCPointer(v) {
		return escape.Ordinary
	}
	if root := f.ChainRoot(v); root != v && f.Op(root) == ir.OpLoad && !f.IsGCPointer(f.Arg(root, 0)) && in.isCursor(root) && !f.Strategy.InteriorPointers {
		return escape.Cursor
	}
	v, isOffset := in.withoutTag(v)
	switch op := f.Op(v); {
	case isOffset && !op.IsConstant() && !f.Strategy.InteriorPointers && in.isPlainOrigin(v):
		return escape.InteriorPointer
	case in.isPlainOrigin(v):
		return escape.Ordinary
	case in.traits.May(v, provenance.Stack):
		return escape.StackPointer
	case (isOffset || in.traits.May(v, provenance.Interior)) && in.traits.May(v, provenance.Movable) && !f.Strategy.InteriorPointers:
		return escape.InteriorPointer
	case in.traits.May(v, provenance.Sentinel), len(in.found.MadePointers) > 0 && addresses.MayBeNumber(f, in.traits, in.Flow, v):
		return escape.ConstantPointer
	}
	return escape.Ordinary
}

// isCursor reports a load from native memory whose pointer is advanced and stored back, as a bump allocator's is.
func (in *Inspection) isCursor(load ir.Value) bool {
	f := in.f
	if in.cursors != nil {
		return in.cursors[load]
	}
	in.cursors = map[ir.Value]bool{}
	for v := range f.AllInstrs() {
		if f.Op(v) != ir.OpStore || !f.IsGCPointer(f.Arg(v, 0)) || f.Op(f.ChainRoot(f.Arg(v, 1))) == ir.OpAlloca {
			continue
		}
		if root := f.ChainRoot(f.Arg(v, 0)); f.Op(root) == ir.OpLoad && root != f.Arg(v, 0) && f.Same(f.Arg(root, 0), f.Arg(v, 1)) {
			in.cursors[root] = true
		}
	}
	return in.cursors[load]
}

// isPlainOrigin reports a pointer that is a base whatever the rest of the function does, which spares most functions their traits.
func (in *Inspection) isPlainOrigin(v ir.Value) bool {
	flow, _ := provenance.FlowOf(in.f.Func, v)
	op := in.f.Op(v)
	return op == ir.OpParam || op == ir.OpLoad && len(in.traits.Interiors) == 0 || op.IsCall() && flow == provenance.Origin && in.f.Intrinsic(v) != ir.GCRelocate
}

// withoutTag strips constant offsets from a pointer, and reports whether they add up to more than nothing or a tag.
func (in *Inspection) withoutTag(v ir.Value) (root ir.Value, isOffset bool) {
	const reach = 8
	f := in.f
	var sum int64
	for n := 0; n < reach && f.Op(v) == ir.OpGEP && !f.Type(v).IsVector(); n++ {
		offset, isConstant := f.ConstantOffset(v)
		if !isConstant {
			break
		}
		sum, v = sum+offset, f.Arg(v, 0)
	}
	return v, sum != 0 && (!f.Strategy.Tag.IsSet() || max(sum, -sum) > provenance.LargestTagOf(f))
}
