package rewrite

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A flow says how the pointers in a value come from those in its operands.
type flow uint8

const (
	// An origin is the start of an object, as far as this function can know: an
	// argument, a load, a call's result, a pointer made from an integer.
	origin   flow = iota
	offsets       // its operand plus an offset: getelementptr, ptrmask
	retypes       // its operand under another type
	repeats       // its operand unchanged, by way of a call
	chooses       // one of its operands: phi, select
	shuffles      // lanes or members of its operands
	blends        // lanes from memory, and the others from an operand: masked loads
)

// flowOf classifies a value that is or holds a pointer, and returns the operands that it comes from.
// Those of a shuffling intrinsic are mixed with others, which are not pointers.
func flowOf(f *ir.Func, v ir.Value) (flow, []ir.Value) {
	args := f.Args(v)
	switch f.Op(v) {
	case ir.OpGEP, ir.OpFreeze:
		return offsets, args[:1]
	case ir.OpBitCast, ir.OpAddrSpaceCast:
		if f.Type(v).IsVector() != f.Type(args[0]).IsVector() { // between a pointer and one lane
			return shuffles, args
		}
		return retypes, args
	case ir.OpPhi:
		return chooses, args
	case ir.OpSelect:
		return chooses, args[1:]
	case ir.OpExtractElement, ir.OpExtractValue:
		return shuffles, args[:1]
	case ir.OpInsertElement, ir.OpInsertValue:
		return shuffles, args[:2]
	case ir.OpShuffleVector:
		if splatsFirstLane(f, v) {
			return shuffles, args[:1]
		}
		return shuffles, args[:2]
	case ir.OpCall, ir.OpInvoke:
		return flowOfCall(f, v)
	}
	return origin, nil
}

func flowOfCall(f *ir.Func, call ir.Value) (flow, []ir.Value) {
	args, callee := f.CallArgs(call), f.CalledFunction(call)
	switch f.Intrinsic(call) {
	case ir.PtrMask, ir.GCPointerBase:
		return offsets, args[:1]
	case ir.InvariantGroup:
		return repeats, args[:1]
	case ir.OtherIntrinsic:
		return flowOfIntrinsic(f, call, callee.Name, args)
	}
	for i, arg := range args {
		isReturned := f.Call(call).Param(i).Has(ir.Returned) || callee != nil && callee.Param(i).Has(ir.Returned)
		if isReturned && f.Type(arg) == f.Type(call) {
			return repeats, args[i : i+1]
		}
	}
	return origin, nil
}

func flowOfIntrinsic(f *ir.Func, call ir.Value, name string, args []ir.Value) (flow, []ir.Value) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "llvm."), "experimental.")
	isAnyOf := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	}
	last := len(args) - 1
	switch {
	case last < 0:
	case isAnyOf("vector.", "vp.select", "vp.merge", "vp.reverse", "vp.splice", "vp.splat", "ct.select", "matrix.transpose"):
		return shuffles, args
	case isAnyOf("masked.load", "masked.gather", "masked.expandload"):
		if last > 0 && f.Type(args[last]) == f.Type(call) {
			return blends, args[last:]
		}
	case f.Type(args[0]) != f.Type(call):
	case isAnyOf("ssa.copy", "ptr.annotation"):
		return repeats, args[:1]
	case isAnyOf("preserve.", "structured.gep", "aarch64.irg", "aarch64.addg", "aarch64.tagp", "aarch64.ldg", "protected.field.ptr", "load.relative"):
		return offsets, args[:1]
	}
	return origin, nil
}

// splatsFirstLane reports whether a shuffle only repeats lane 0 of its first operand, at the same length.
func splatsFirstLane(f *ir.Func, shuffle ir.Value) bool {
	mask := f.Arg(shuffle, 2)
	if f.Type(shuffle) != f.Type(f.Arg(shuffle, 0)) {
		return false
	}
	if f.Op(mask) != ir.OpAggregate {
		return f.IsZero(mask)
	}
	for _, lane := range f.Args(mask) {
		if !f.IsZero(lane) && !f.Op(lane).IsUndefined() {
			return false
		}
	}
	return true
}

// keepsAddress reports whether an offsetting instruction is sure to add nothing.
func keepsAddress(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.OpGEP {
		return f.Op(v) == ir.OpFreeze
	}
	for _, index := range f.Args(v)[1:] {
		if !f.IsZero(index) {
			return false
		}
	}
	return true
}

// A trait is something that may be true of a pointer that a value is or holds.
type trait uint8

const (
	// movable: it comes from a GC pointer that is not a constant.
	movable trait = 1 << iota
	// interior: it may lie at an offset from its base.
	interior
	// fixed: it may come from a constant other than null, whose base is null all the same.
	fixed
)

// provenance spreads traits forward from origins. Unlike the search for bases
// it makes no instructions, so the checks can use it. It is computed on first use.
type provenance struct {
	valid  bool
	traits []trait
	uses   ir.Uses
	stack  []ir.Value
}

func (p *provenance) forget() { p.valid = false }

// may reports whether v may have the trait.
func (r *Rewriter) may(v ir.Value, t trait) bool {
	if !r.provenance.valid || int(v) >= len(r.provenance.traits) {
		r.spreadTraits()
	}
	return r.provenance.traits[v]&t != 0
}

func (r *Rewriter) spreadTraits() {
	f, p := r.f, &r.provenance
	holdsPointer := func(v ir.Value) bool { return len(f.Type(v).PointerSpaces()) > 0 }
	p.valid, p.traits = true, dense.Zeroed(p.traits, f.NumValues())
	p.uses.Compute(f, holdsPointer)
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v).IsLocal() && r.gc.Holds(f.Type(v)) {
			if p.traits[v] = r.ownTraits(v); p.traits[v] != 0 {
				p.stack = append(p.stack, v)
			}
		}
	}
	for len(p.stack) > 0 {
		v := dense.Pop(&p.stack)
		for _, use := range p.uses.Of(v) {
			user := use.User
			// What is not a GC pointer gets traits only as a raw view of one.
			if !holdsPointer(user) || !r.gc.Holds(f.Type(user)) && f.Op(user) == ir.OpExtractValue {
				continue
			}
			kind, sources := flowOf(f, user)
			if f.Op(user) != ir.OpPhi && !slices.Contains(sources, v) {
				continue
			}
			gained := p.traits[v]
			if kind == offsets && !keepsAddress(f, user) {
				gained |= interior
			}
			if f.Intrinsic(user) == ir.GCPointerBase {
				gained &^= interior
			}
			if gained&^p.traits[user] != 0 {
				p.traits[user] |= gained
				p.stack = append(p.stack, user)
			}
		}
	}
}

func (r *Rewriter) ownTraits(v ir.Value) trait {
	f := r.f
	if f.Intrinsic(v) == ir.GCRelocate {
		if base, derived := f.Relocated(v); base != derived {
			return movable | interior
		}
	}
	kind, sources := flowOf(f, v)
	var traits trait
	for _, source := range sources {
		if op := f.Op(source); op.IsConstant() && !op.IsUndefined() && !f.IsZero(source) && len(f.Type(source).PointerSpaces()) > 0 {
			traits = fixed
		}
	}
	if kind == retypes && !r.isGCPointer(sources[0]) { // native memory, unless it is a constant's
		if _, root := f.AppendChain(nil, sources[0], f.NumValues()); !f.Op(root).IsConstant() {
			return movable | fixed // a raw merge may take a constant too
		}
		return fixed
	}
	if kind == origin || kind == blends {
		traits |= movable
	}
	return traits
}

// crossingValues returns the values that hold GC pointers and are needed after some safepoint.
func (r *Rewriter) crossingValues() (crossing []ir.Value) {
	holdsPointer := func(v ir.Value) bool { return r.gc.Holds(r.f.Type(v)) }
	r.eachLiveAfter(liveness.Query{Sites: r.found.sites, Tracks: holdsPointer}, func(v, _ ir.Value) { crossing = append(crossing, v) })
	return crossing
}

// traceBack visits once each pointer whose base will be asked for, given those that
// cross a safepoint, and then whatever the visits return.
func (r *Rewriter) traceBack(crossing []ir.Value, visit func(ir.Value) []ir.Value) {
	f, stack := r.f, slices.Clone(crossing)
	for _, call := range slices.Concat(r.found.sites, r.found.baseQueries) {
		stack = append(stack, f.Args(call)...)
	}
	for _, b := range f.Blocks() { // a comparison may yet sink below a safepoint
		if branch := f.Last(b); f.Op(branch) == ir.OpBr && len(f.Args(branch)) > 0 {
			if condition := f.Arg(branch, 0); f.Op(condition) == ir.OpICmp && f.Next(condition) != branch {
				stack = append(stack, f.Args(condition)...)
			}
		}
	}
	var seen dense.Set[ir.Value]
	seen.Reset(f.NumValues())
	for len(stack) > 0 {
		if v := dense.Pop(&stack); len(f.Type(v).PointerSpaces()) > 0 && seen.Add(v) {
			stack = append(stack, visit(v)...)
		}
	}
}
