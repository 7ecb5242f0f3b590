package hazards

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// An object's address can leave the collector's sight by addrspacecast or
// ptrtoint. This file follows such addresses through arithmetic, merges,
// aggregates and stack slots, and warns of two things: one that waits out a
// collection and is then used as a pointer, and one that comes back as a GC
// pointer whose base is lost. Hashes, comparisons and differences are neither.

// A leak says what a value may hold of an address, and what has happened to it on the way.
type leak uint8

const (
	asPointer leak = 1 << iota
	asInteger
	wasInteger
	// displaced: it is no longer the start of the object.
	displaced
	// encoded: it was scaled or made relative, so what is added next need not displace it.
	encoded
	// untraced: it passed where the search for bases does not follow.
	untraced
)

// An addressFlow has an edge for each way in which an address can pass from
// value to value. Nodes past the function's values stand for places in slots.
type addressFlow struct {
	*inspector
	numNodes       int
	forward, back  dense.Groups[ir.Value, ir.Value]
	sources, sinks []ir.Value
	leaks          []leak
	// becomesPointer has the nodes from which an integer may be made a pointer.
	becomesPointer dense.Set[ir.Value]
}

func (r *inspector) warnOfLeakedAddresses() {
	f, a := r.f, &addressFlow{inspector: r, numNodes: r.f.NumValues()}
	memory := slots.Find(f, r.found)
	a.connect(memory.Slots)
	if len(a.sources) == 0 {
		return
	}
	// An address less an address is an offset, so the spread is done twice: first to see what is subtracted.
	a.leaks = a.spread(a.spread(nil))
	a.becomesPointer.Reset(a.numNodes)
	for stack := slices.Clone(a.sinks); len(stack) > 0; {
		if v := dense.Pop(&stack); a.becomesPointer.Add(v) {
			stack = append(stack, a.back.Of(v)...)
		}
	}
	r.eachCrossing(slices.Concat(r.found.Collections(), safepoints.NewTimeline(f.Func, r.found).Resumptions), a.isHazard, func(v, call ir.Value) {
		r.warnAt(diag.StaleAddress, call, "%s %s, and is used after %s, which may move the object; keep the GC pointer across the call and convert it afterwards",
			f.Describe(v), a.describe(v), f.DescribeCall(call))
	})
	for _, s := range memory.Slots {
		var store ir.Value
		if memory.GoesStale(s, func(write slots.Access) bool {
			store = write.Instr
			return write.Kind == slots.Stores && a.isHazard(f.Arg(store, 0))
		}, slots.Loads) {
			r.warnAt(diag.StaleAddress, store, "%s %s, and waits in %s across a safepoint, which may move the object; keep the GC pointer there and convert it afterwards",
				f.Describe(f.Arg(store, 0)), a.describe(f.Arg(store, 0)), s.Describe(f.Func))
		}
	}
	a.warnOfLostBases()
}

func (a *addressFlow) isHazard(v ir.Value) bool {
	return a.leaks[v]&asPointer != 0 || a.leaks[v]&asInteger != 0 && a.becomesPointer.Has(v)
}

func (a *addressFlow) describe(v ir.Value) string {
	if a.leaks[v]&wasInteger != 0 {
		return "holds an object's address, from ptrtoint, that is made a pointer again"
	}
	return "is a raw view of an object, made by addrspacecast"
}

func (a *addressFlow) addEdge(from, to ir.Value) {
	a.forward.Add(from, to)
	a.back.Add(to, from)
}

func (a *addressFlow) connect(all []*slots.Slot) {
	f := a.f
	for v := range f.AllInstrs() {
		op := f.Op(v)
		if op == ir.OpIntToPtr || isAddressAsIndex(f.Func, v) {
			a.sinks = append(a.sinks, v)
		}
		for _, operand := range addressOperands(f.Func, v) {
			switch {
			case !f.Op(operand).IsLocal():
			case !f.IsGCPointer(operand):
				a.addEdge(operand, v)
			case op.IsCast() && !f.IsGCPointer(v) && a.traits.May(operand, provenance.Movable):
				a.sources = append(a.sources, v)
			}
		}
	}
	for _, s := range all {
		a.connectSlot(s)
	}
	a.forward.Finish(a.numNodes)
	a.back.Finish(a.numNodes)
}

// connectSlot ties each load to the store before it in its block, or else to all stores at its offset.
func (a *addressFlow) connectSlot(s *slots.Slot) {
	type place struct{ node, lastStore ir.Value }
	f, places := a.f, map[int64]place{}
	for _, touch := range s.Accesses {
		if touch.Kind != slots.Loads && touch.Kind != slots.Stores || f.Strategy.IsPointer(slots.AccessedType(f.Func, touch.Instr)) {
			continue
		}
		at := places[touch.Offset]
		if at.node == 0 {
			at.node = ir.Value(a.numNodes)
			a.numNodes++
		}
		switch {
		case touch.Kind == slots.Stores:
			at.lastStore = touch.Instr
			a.addEdge(f.Arg(touch.Instr, 0), at.node)
		case touch.IsExact && f.BlockOf(at.lastStore) == f.BlockOf(touch.Instr):
			a.addEdge(f.Arg(at.lastStore, 0), touch.Instr)
		default:
			a.addEdge(at.node, touch.Instr)
		}
		places[touch.Offset] = at
	}
}

// isAddressAsIndex reports a getelementptr from null, which is an inttoptr in disguise.
func isAddressAsIndex(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.OpGEP && f.IsZero(f.Arg(v, 0))
}

// addressOperands returns the operands whose address bits an instruction may keep.
func addressOperands(f *ir.Func, v ir.Value) []ir.Value {
	switch args := f.Args(v); f.Op(v) {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpZExt, ir.OpSExt, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr:
		if keepsOnlyLowBits(f, v) {
			return nil
		}
		return args
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpUDiv, ir.OpSDiv, ir.OpTrunc:
		return args[:1]
	}
	if isAddressAsIndex(f, v) {
		return f.Args(v)[1:]
	}
	_, sources := provenance.FlowOf(f, v)
	return sources
}

// keepsOnlyLowBits reports a mask that leaves a tag or a misalignment, which moving an object does not change.
func keepsOnlyLowBits(f *ir.Func, v ir.Value) bool {
	const largestAlignment = 4096
	return f.Op(v) == ir.OpAnd && slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool {
		mask, isConstant := f.IntValue(arg)
		return isConstant && mask >= 0 && mask < largestAlignment
	})
}

// spread returns the leak of each node. A difference whose subtrahend leaks, by an earlier spread, has none.
func (a *addressFlow) spread(earlier []leak) []leak {
	f, leaks := a.f, make([]leak, a.numNodes)
	for _, v := range a.sources {
		leaks[v] = a.after(v, asPointer)
		if a.traits.May(f.Arg(v, 0), provenance.Interior) {
			leaks[v] |= displaced
		}
	}
	for stack := slices.Clone(a.sources); len(stack) > 0; {
		v := dense.Pop(&stack)
		if int(v) < f.NumValues() && f.IsGCPointer(v) {
			continue
		}
		for _, user := range a.forward.Of(v) {
			gained := leaks[v]
			if int(user) < f.NumValues() {
				gained = a.after(user, gained)
				if earlier != nil && f.Op(user) == ir.OpSub && earlier[f.Arg(user, 1)] != 0 {
					continue
				}
			}
			if gained&^leaks[user] != 0 {
				leaks[user] |= gained
				stack = append(stack, user)
			}
		}
	}
	return leaks
}

// after returns what an instruction makes of a leak in its operand.
func (a *addressFlow) after(v ir.Value, in leak) leak {
	const largestTag, largestObject = 7, 1 << 32
	f, typ := a.f, a.f.Type(v)
	switch op := f.Op(v); {
	case op == ir.OpPtrToInt || op == ir.OpPtrToAddr:
		in = in&^asPointer | asInteger | wasInteger | untraced
	case op == ir.OpIntToPtr:
		in = in&^asInteger | asPointer
	case isAddressAsIndex(f.Func, v): // its base is null, wherever it points
		in = in&^asInteger | asPointer | displaced
	case op == ir.OpLoad || op == ir.OpExtractValue:
		in |= untraced
		if len(typ.PointerSpaces()) == 0 && op == ir.OpExtractValue {
			in &^= asPointer
		}
		if f.IsGCPointer(v) || in&(asPointer|asInteger) == 0 { // it is some other member
			return 0
		}
	case op == ir.OpGEP && !provenance.KeepsAddress(f.Func, v):
		in |= displaced
	case op == ir.OpAdd:
		switch n, isConstant := f.IntValue(f.Arg(v, 1)); {
		case n < 0: // this may lead back to the start
			in &^= displaced
		case in&encoded == 0 && (!isConstant || n > largestTag && n < largestObject):
			in |= displaced
		}
	case op.IsBinary() && op != ir.OpOr:
		in &^= displaced
		if op != ir.OpAnd {
			in |= encoded
		}
	}
	if f.IsGCPointer(v) {
		in &^= asPointer | asInteger
	}
	return in
}

// warnOfLostBases finds the GC pointers that are made from displaced addresses and then cross a safepoint.
func (a *addressFlow) warnOfLostBases() {
	f := a.f
	var stack []ir.Value
	madeBy := make([]ir.Value, f.NumValues())
	for v := range f.AllInstrs() {
		if f.IsGCPointer(v) && a.leaks[v]&displaced != 0 && a.leaks[v]&untraced != 0 {
			madeBy[v], stack = v, append(stack, v)
		}
	}
	if len(stack) == 0 {
		return
	}
	var uses ir.Uses
	uses.Compute(f.Func, f.IsGCPointer)
	for len(stack) > 0 {
		v := dense.Pop(&stack)
		for _, use := range uses.Of(v) {
			if kind, _ := provenance.FlowOf(f.Func, use.User); kind != provenance.Origin && kind < provenance.Shuffles && f.Op(use.User) != ir.OpCall && madeBy[use.User] == 0 && f.IsGCPointer(use.User) {
				madeBy[use.User], stack = madeBy[v], append(stack, use.User)
			}
		}
	}
	reported := map[ir.Value]bool{}
	a.eachCrossing(a.found.Sites, func(v ir.Value) bool { return madeBy[v] != 0 }, func(v, call ir.Value) {
		v = madeBy[v]
		if reported[v] {
			return
		}
		reported[v] = true
		route := "an addrspacecast and a slot or an aggregate"
		if a.leaks[v]&wasInteger != 0 {
			route = "ptrtoint"
		}
		a.warnAt(diag.InteriorFromInteger, v, "%s points into an object by way of %s, so %s takes it for the start of an object; derive it from the GC pointer with getelementptr",
			f.Describe(v), route, f.DescribeCall(call))
	})
}
