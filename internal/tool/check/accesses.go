package check

// This file lists what each instruction does to the bytes of slots. Whatever it
// does not know lets the slot escape.

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type action uint8

const (
	reads action = iota
	writes
	forgets  // a lifetime marker
	escapes  // from here on anyone may read or write it
	captures // an optimizer must assume as much, and cannot find out better as it may of an escape
	lists    // a statepoint names the whole slot, and leaves it to the runtime
)

// A route says where the bytes of a read go, or where those of a write come from.
type route uint8

const (
	outside  route = iota // code or memory that is out of sight
	inLane                // a lane of the value that is loaded or stored
	byCopy                // another slot
	constant              // a write of bytes that are no pointer
)

// A deed is the part of an access that is the same for each word.
type deed struct {
	instr  ir.Value
	action action
	route  route
	// late says that a callee does it after any collection in the call.
	late bool
	// sure says that it happens whenever the instruction runs, to all of its bytes.
	sure bool
	// guessed says that a callee touches a pointer somewhere near, so that these bytes may as well be data.
	guessed bool
	// parks says that a callee keeps what it reads as plain data across a collection.
	parks bool
	// loan is one more than the position of the argument through which a callee does it, or else 0.
	loan int32
	// The lane is one of value, which is what is loaded or stored.
	value ir.Value
	lane  int32
}

type access struct {
	deed
	slot slotID
	// The access has so many bytes, and starts at one of the offsets. The span covers all that it may touch.
	span
	starts offsets
	bytes  int64
	// class is what the access shows its bytes to be.
	class class
}

// isPlaced reports whether the span is what is accessed, and not just where that may be.
func (a *access) isPlaced() bool { return a.starts.stride == 0 && a.bytes < far && !a.guessed }

func (a *access) mayTouch(bytes span) bool {
	return a.overlaps(bytes) && a.starts.hasStepIn(span{bytes.start - a.bytes + 1, bytes.end})
}

// A transfer is a copy between slots, as the indices of two accesses.
type transfer struct{ read, write int }

type accesses struct {
	f         *ir.Func
	shapes    *shapes
	slots     *slots
	module    *Module
	own       *summary
	all       []access // in the order of the timeline
	transfers []transfer
	// lentCopies are the transfers that callees may make.
	lentCopies []transfer
	// onEdges has, by predecessor, the loads of a phi of addresses. Each is done on the edges instead.
	onEdges  dense.Groups[ir.Block, ir.Use]
	isMerged dense.Set[ir.Value]
}

func (a *accesses) find(t *timeline, slots *slots, shapes *shapes, m *Module, own *summary) {
	a.f, a.shapes, a.slots, a.module, a.own = t.f, shapes, slots, m, own
	a.all, a.transfers, a.lentCopies = a.all[:0], a.transfers[:0], a.lentCopies[:0]
	a.isMerged.Reset(t.f.NumValues())
	if len(slots.all) == 0 {
		return
	}
	a.findMergedLoads(t)
	for _, lost := range slots.overflows {
		a.addWhole(deed{instr: t.f.First(t.f.Entry()), action: escapes}, lost)
	}
	for v := range t.instrs() {
		first := len(a.all)
		a.instruction(v)
		if t.f.Op(v).IsCall() && len(a.all) > first && !a.isTransfer(first) {
			slices.SortStableFunc(a.all[first:], func(x, y access) int { return x.phase() - y.phase() })
			a.findLentCopies(v, first)
		}
		if t.f.Op(v).IsTerminator() {
			a.loadOnEdges(v)
		}
	}
	for _, access := range a.all {
		slot := &slots.all[access.slot]
		slot.escapes = slot.escapes || access.action == escapes
		slot.open = slot.open || slot.escapes || access.action == writes && (!access.sure || access.route == outside && access.late)
	}
}

// findLentCopies pairs the accesses of a call, from first on, between which its callee copies.
func (a *accesses) findLentCopies(call ir.Value, first int) {
	const mostAccesses = 64 // keeps the pairs few
	callee := a.module.results[siteOf(a.f, call).body()]
	if callee == nil || len(callee.copies) == 0 || len(a.all)-first > mostAccesses {
		return
	}
	for i, read := range a.all[first:] {
		for j, write := range a.all[first:] {
			if read.action == reads && write.action == writes && callee.copies[paramCopy{int(read.loan - 1), int(write.loan - 1), read.bytes}] && read.bytes == write.bytes {
				a.lentCopies = append(a.lentCopies, transfer{first + i, first + j})
			}
		}
	}
}

// openResumed is for the slots whose writes may reach a second return, as from setjmp, along no edge.
func (a *accesses) openResumed(resumed *dense.Set[ir.Block]) {
	for _, access := range a.all {
		slot := &a.slots.all[access.slot]
		slot.open = slot.open || access.action == writes && !slot.isRegion && resumed.Has(a.f.BlockOf(access.instr))
	}
}

// isTransfer reports whether the accesses from first on are those of a copy between slots, which are in order and must stay put.
func (a *accesses) isTransfer(first int) bool {
	return len(a.transfers) > 0 && a.transfers[len(a.transfers)-1].read >= first
}

// findMergedLoads undoes what an optimizer makes of a phi of loads. Taken as one load
// from several places, it would seem to read a word on paths where that word is dead.
func (a *accesses) findMergedLoads(t *timeline) {
	f := a.f
	isOnStack := func(address ir.Value) bool { return len(a.slots.placesOf(address)) > 0 }
	a.onEdges.Reset()
	for _, b := range t.live {
		for v := f.FirstNonPhi(b); v != 0 && !mayWrite(f, v); v = f.Next(v) {
			if f.Op(v) != ir.OpLoad {
				continue
			}
			phi := f.Arg(v, 0)
			if f.Op(phi) != ir.OpPhi || f.BlockOf(phi) != b || slices.ContainsFunc(f.Args(phi), func(in ir.Value) bool { return !isOnStack(in) }) {
				continue
			}
			a.isMerged.Add(v)
			for i, pred := range f.Targets(phi) {
				a.onEdges.Add(pred, ir.Use{User: v, Index: int32(i)})
			}
		}
	}
	a.onEdges.Finish(f.NumBlocks())
}

func mayWrite(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return op.IsCall() || op == ir.OpStore || op == ir.OpAtomicRMW || op == ir.OpCmpXchg
}

func (a *accesses) loadOnEdges(terminator ir.Value) {
	f := a.f
	for _, load := range a.onEdges.Of(f.BlockOf(terminator)) {
		address := f.Arg(f.Arg(load.User, 0), int(load.Index))
		a.addLanes(deed{instr: terminator, action: reads, late: true, sure: true}, address, load.User)
	}
}

// phase orders what one call does: a callee reads its arguments, may write and collect, and may then read and write again.
func (d deed) phase() int {
	phase := 0
	if d.action != reads {
		phase = 1
	}
	if d.late {
		phase += 2
	}
	return phase
}

func (a *accesses) addWhole(d deed, slot slotID) {
	a.all = append(a.all, access{deed: d, slot: slot, span: everywhere, starts: anyOffset, bytes: far})
}

// add notes a deed on the bytes of l, counted from an address.
func (a *accesses) add(d deed, address ir.Value, l lane) {
	for _, p := range a.slots.placesOf(address) {
		made := access{deed: d, slot: p.slot, starts: p.plus(justOffset(l.start)), bytes: l.size(), class: l.class}
		made.span = span{clamped(p.lo + l.start), clamped(p.hi + l.end)}
		made.sure = d.sure && made.isPlaced() && a.slots.sure[address]
		a.all = append(a.all, made)
	}
}

func (a *accesses) addLanes(d deed, address, value ir.Value) {
	if len(a.slots.placesOf(address)) == 0 {
		return
	}
	d.route, d.value = inLane, value
	for i, l := range a.shapes.of(a.f.Type(value)).lanes {
		d.lane = int32(i)
		a.add(d, address, l)
	}
}

func (a *accesses) onSlots(v, address ir.Value, action action) {
	for _, p := range a.slots.placesOf(address) {
		a.addWhole(deed{instr: v, action: action}, p.slot)
	}
}

// escape gives an address away. Whoever gets it may read what is there now.
func (a *accesses) escape(v, address ir.Value) {
	a.onSlots(v, address, reads)
	a.onSlots(v, address, escapes)
}

func (a *accesses) instruction(v ir.Value) {
	f, args := a.f, a.f.Args(v)
	read, write := deed{instr: v, action: reads, sure: true}, deed{instr: v, action: writes, sure: true}
	switch op := f.Op(v); {
	case a.isMerged.Has(v):
	case op == ir.OpLoad:
		a.addLanes(read, args[0], v)
	case op == ir.OpStore:
		a.addLanes(write, args[1], args[0])
		if a.slots.holders[args[1]] == 0 {
			a.escape(v, args[0])
		}
	case op == ir.OpAtomicRMW || op == ir.OpCmpXchg:
		stored := args[len(args)-1]
		write.sure = f.Predicate(v) == ir.Xchg
		a.addLanes(read, args[0], stored)
		a.addLanes(write, args[0], stored)
		a.escape(v, stored)
	case op == ir.OpICmp, op == ir.OpDebugRecord, op == ir.OpVAArg, a.slots.sourcesOf(v) != nil:
	case op.IsCall():
		a.call(v)
	default:
		for _, operand := range args {
			a.escape(v, operand)
		}
	}
	if f.Op(v) == ir.OpRet {
		a.handOverResult(read)
	}
}

// handOverResult has the caller read the sret memory.
func (a *accesses) handOverResult(read deed) {
	for id, slot := range a.slots.all[:min(len(a.slots.all), len(a.f.Params))] {
		if slot.owned && slot.param >= 0 {
			a.addWhole(read, slotID(id))
		}
	}
}

func (a *accesses) call(v ir.Value) {
	f := a.f
	if !slices.ContainsFunc(f.Args(v), func(operand ir.Value) bool { return len(a.slots.placesOf(operand)) > 0 }) {
		return
	}
	args := f.CallArgs(v)
	switch f.Intrinsic(v) {
	case ir.Assume, ir.InvariantStart, ir.InvariantEnd, ir.GCRoot: // a stack map lists no gcroot
	case ir.Lifetime:
		if slot, ok := a.slots.named(args[len(args)-1]); ok {
			a.addWhole(deed{instr: v, action: forgets, sure: true}, slot)
		}
	case ir.Memset, ir.AtomicMemset:
		bytes, isKnown := a.lengthAt(args[2], args[:1])
		a.add(deed{instr: v, action: writes, route: constant, sure: isKnown}, args[0], bytes)
	case ir.Memcpy, ir.AtomicMemcpy, ir.AtomicMemmove:
		a.copy(v, args)
	default:
		site := siteOf(f, v)
		for i := range site.args {
			a.argument(v, site, i)
		}
		a.bundles(v)
	}
}

func (a *accesses) copy(v ir.Value, args []ir.Value) {
	to, from := args[0], args[1]
	bytes, isKnown := a.lengthAt(args[2], args[:2])
	firstRead := len(a.all)
	a.add(deed{instr: v, action: reads, sure: isKnown}, from, bytes)
	firstWrite := len(a.all)
	a.add(deed{instr: v, action: writes, sure: isKnown}, to, bytes)
	for read := firstRead; read < firstWrite; read++ {
		for write := firstWrite; write < len(a.all); write++ {
			a.transfers = append(a.transfers, transfer{read, write})
		}
	}
}

func (a *accesses) bundles(v ir.Value) {
	f := a.f
	operands := f.Args(v)[len(f.CallArgs(v)):]
	for _, bundle := range f.Call(v).Bundles {
		listed := operands[:bundle.Len]
		operands = operands[bundle.Len:]
		if bundle.Tag == "deopt" {
			listed = ownDeoptOperands(f, v)
		}
		for _, operand := range listed {
			// In "gc-live", llc drops the address of a field without a word.
			_, isWhole := a.slots.named(operand)
			switch {
			case bundle.Tag == "deopt": // the runtime may look, and need not update
				a.add(deed{instr: v, action: reads, late: true}, operand, lane{span: everywhere})
			case bundle.Tag != "gc-live":
				a.escape(v, operand)
			case isWhole:
				a.onSlots(v, operand, lists)
			}
		}
	}
}

func (a *accesses) argument(v ir.Value, site site, i int) {
	f, address := a.f, site.args[i]
	if len(a.slots.placesOf(address)) == 0 {
		return
	}
	if attr, found := site.attr(i, "byval"); found {
		for _, l := range a.lanesIn(attr) {
			a.add(deed{instr: v, action: reads, loan: int32(i + 1)}, address, l)
		}
		return
	}
	if f.IsEmptyAsm(f.Callee(v)) && f.Type(v) == ir.Void {
		a.onSlots(v, address, captures)
		return
	}
	terms, known := a.module.loan(site, i, a.own)
	if !known {
		keepsResult := terms.keeps && site.says(i, "sret") && site.mayCapture(i)
		terms = a.statedLoan(v, site, i)
		terms.keeps = terms.keeps || keepsResult
	}
	if terms.keeps {
		a.onSlots(v, address, escapes)
	}
	for _, e := range terms.effects {
		d := e.deedOf(v)
		d.loan = int32(i + 1)
		// A callee that unwinds may not have got so far. A result then means nothing.
		d.sure = d.sure && (f.Op(v) != ir.OpInvoke || site.says(i, "sret"))
		a.add(d, address, e.lane)
	}
}

// lanesIn returns all the bytes of the type in an attribute, and then each GC pointer among them.
func (a *accesses) lanesIn(attr ir.Attr) []lane {
	t := typeIn(a.f, attr)
	if t == nil {
		return []lane{{span: span{0, far}}}
	}
	lanes := []lane{{span: a.shapes.spanOf(t)}}
	for _, l := range a.shapes.of(t).lanes {
		if l.class == managedClass {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

// statedLoan returns what a callee whose body is not known may do with an argument, as far as its attributes limit that.
func (a *accesses) statedLoan(v ir.Value, site site, i int) loan {
	f := a.f
	lanes := []lane{{span: everywhere}}
	result, isResult := site.attr(i, "sret")
	if isResult {
		lanes = a.lanesIn(result)
	}
	// Without frame roots, a callee answers for its result until it returns.
	writesLast := isResult && !a.module.hasFrames
	a.own.assumesNoFrames = a.own.assumesNoFrames || writesLast
	isIntrinsic := f.Intrinsic(v) == ir.OtherIntrinsic
	canRead := !isResult && !site.says(i, "writeonly") && !site.says(i, "readnone")
	canWrite := !site.says(i, "readonly") && !site.says(i, "readnone")
	if isIntrinsic {
		canRead, canWrite = f.Type(v) != ir.Void, f.Type(v) == ir.Void
		if a.movesPointers(v) {
			lanes[0].class = managedClass
		}
	}
	isLibrary := a.module.Leaves.Reason(f, v) == gc.Library && f.Type(v).Kind != ir.PointerKind
	terms := loan{keeps: !isResult && !isIntrinsic && !isLibrary && site.mayCapture(i)}
	for _, l := range lanes {
		if canRead {
			terms.effects = append(terms.effects, effect{lane: l, action: reads}, effect{lane: l, action: reads, late: true})
		}
		if canWrite {
			terms.effects = append(terms.effects, effect{lane: l, action: writes, late: writesLast, sure: isResult})
		}
	}
	return terms
}

// movesPointers reports whether a call takes or gives GC pointers.
func (a *accesses) movesPointers(v ir.Value) bool {
	holds := func(v ir.Value) bool { return a.shapes.strategy.Holds(a.f.Type(v)) }
	return holds(v) || slices.ContainsFunc(a.f.CallArgs(v), holds)
}

func (s site) mayCapture(i int) bool {
	captures, stated := s.attr(i, "captures")
	return !s.says(i, "nocapture") && (!stated || strings.Contains(captures.Value(), "provenance"))
}
