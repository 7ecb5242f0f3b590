package check

// This file lists what each instruction does to the bytes of the frame.
//
// An access at an exact address is followed. A write anywhere else, a callee's too, is taken
// to leave its whole slot in good order, since that is the contract's business; a read there is
// not checked. So nothing is reported that hangs on which of several words is meant.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

type action uint8

const (
	reads    action = iota
	writes          // surely, and all of its bytes
	mayWrite        // some of its bytes, or none
	kills           // a lifetime marker
	escapes         // from here on other code may read or write the slot
	captures        // an optimizer must assume as much, and cannot find out better, as it may of an escape
	reports         // a statepoint's record has the region
)

// A content is what a write leaves in its bytes.
type content uint8

const (
	constantBytes content = iota // a collection cannot spoil them
	untypedBytes                 // a pointer, in the words that some record reports
	basePointer
	nonBase // an interior pointer, undef or a stack address
)

type effect struct {
	instr   ir.Value
	action  action
	content content
	// isLate says that it follows the collection, if instr is a statepoint.
	isLate bool
	// node is the GC pointer that is loaded or stored, if the effect has just one.
	node nodeID
	// Reports have a region, and all others a span.
	region int
	span
}

type effects struct {
	frame     *frame
	addresses *addresses
	g         *graph
	origins   *origins
	offsets   *offsets
	all       []effect // in the order of the timeline
}

func (e *effects) list(fr *frame, a *addresses, g *graph, origins *origins, offsets *offsets) {
	*e = effects{fr, a, g, origins, offsets, e.all[:0]}
	if len(fr.slots) == 0 {
		return
	}
	e.addToSlots(effect{instr: g.f.First(g.f.Entry()), action: mayWrite}, g.f.Params...) // the caller has filled a byval parameter
	for v := range g.timeline.Instrs() {
		for _, region := range fr.regionsAt.Of(v) {
			e.all = append(e.all, effect{instr: v, action: reports, region: region})
		}
		e.instruction(v)
	}
}

func (e *effects) instruction(v ir.Value) {
	f, args := e.g.f, e.g.f.Args(v)
	switch op, merged := f.Op(v), addressOperands(f, v); {
	case op == ir.OpLoad:
		e.access(effect{instr: v, action: reads}, args[0], v)
	case op == ir.OpStore && e.frame.chain.isLink[v]: // only the collector gets the address
		e.addToSlots(effect{instr: v, action: captures}, args[0])
	case op == ir.OpStore:
		e.access(effect{instr: v, action: writes}, args[1], args[0])
		e.escape(v, args[:1])
	case op == ir.OpAtomicRMW, op == ir.OpCmpXchg:
		size := e.g.shapes.spanOf(f.Type(args[1]))
		e.add(effect{instr: v, action: reads, span: size}, args[0])
		e.add(effect{instr: v, action: mayWrite, span: size}, args[0])
		e.escape(v, args[1:])
	case merged != nil:
		if len(e.addresses.slotsOf(v)) == maxSlots {
			e.escape(v, merged)
		}
	case op.IsCall():
		e.call(v)
	case op != ir.OpICmp && op != ir.OpDebugRecord:
		e.escape(v, args)
	}
}

// add notes an effect whose span counts from an address.
func (e *effects) add(made effect, pointer ir.Value) {
	if at := e.addresses.of[pointer]; at.isExact {
		slot := e.frame.slots[at.slots[0]]
		made.span = made.shifted(slot.start + at.offset)
		if made.span = (span{max(made.start, slot.start), min(made.end, slot.end)}); made.start < made.end {
			e.all = append(e.all, made)
		}
	} else if made.action != reads {
		e.addToSlots(effect{instr: made.instr, action: mayWrite}, pointer)
	}
}

// addToSlots notes an effect on the whole of each slot that the pointers may point into.
func (e *effects) addToSlots(made effect, pointers ...ir.Value) {
	for _, pointer := range pointers {
		for _, id := range e.addresses.slotsOf(pointer) {
			made.span = e.frame.slots[id].span
			e.all = append(e.all, made)
		}
	}
}

// access notes a load or store of a value, with an effect of its own for each GC pointer in it.
func (e *effects) access(whole effect, pointer, value ir.Value) {
	g, shape := e.g, e.g.shapeOf(value)
	if len(e.addresses.slotsOf(pointer)) == 0 {
		return
	}
	// Reading an aggregate for its other fields is fine, so there only the uses of each pointer count.
	if typ := g.f.Type(value); !g.strategy.Holds(typ) || whole.action == writes && (typ.IsAggregate() || shape.isCollapsed) {
		whole.span, whole.content = g.shapes.spanOf(typ), untypedBytes
		if g.f.Op(value).IsConstant() {
			whole.content = constantBytes
		}
		e.add(whole, pointer)
	}
	for i, l := range shape.lanes {
		if id := g.lane(value, i); l.isGC && !shape.isCollapsed {
			e.add(effect{instr: whole.instr, action: whole.action, content: e.contentOf(id), node: id, span: l.span}, pointer)
		}
	}
}

func (e *effects) contentOf(id nodeID) content {
	switch {
	case e.offsets.isInterior(id) || e.origins.of[id].has(fromUndefined|fromStack):
		return nonBase
	case e.origins.mayMove(id):
		return basePointer
	}
	return constantBytes
}

func (e *effects) escape(v ir.Value, pointers []ir.Value) {
	e.addToSlots(effect{instr: v, action: escapes}, pointers...)
	e.addToSlots(effect{instr: v, action: mayWrite, isLate: true}, pointers...)
}

func (e *effects) call(v ir.Value) {
	f, args := e.g.f, e.g.f.CallArgs(v)
	if !slices.ContainsFunc(args, func(arg ir.Value) bool { return len(e.addresses.slotsOf(arg)) > 0 }) {
		return
	}
	switch f.Intrinsic(v) {
	case ir.Assume, ir.InvariantStart, ir.InvariantEnd, ir.DebugDeclare, ir.DebugValue:
	case ir.Lifetime:
		if marked := args[len(args)-1]; e.addresses.of[marked].isExact {
			e.addToSlots(effect{instr: v, action: kills}, marked)
		}
	case ir.Memset, ir.AtomicMemset:
		e.fill(v, constantBytes)
	case ir.Memcpy, ir.AtomicMemcpy, ir.AtomicMemmove:
		if length, isConstant := f.IntValue(args[2]); isConstant {
			e.add(effect{instr: v, action: reads, span: span{0, min(length, maxBytes)}}, args[1])
		}
		e.fill(v, untypedBytes)
	case ir.OtherIntrinsic: // such as a masked store
		e.addToSlots(effect{instr: v, action: mayWrite}, args...)
	default:
		if f.IsEmptyAsm(f.Callee(v)) && f.Type(v) == ir.Void {
			e.addToSlots(effect{instr: v, action: captures}, args...)
		} else {
			e.escape(v, args)
		}
	}
}

// fill notes the write of a memset or memcpy.
func (e *effects) fill(call ir.Value, with content) {
	f := e.g.f
	made := effect{instr: call, action: mayWrite, span: span{0, maxBytes}}
	if length, isConstant := f.IntValue(f.Arg(call, 2)); isConstant {
		made.action, made.content, made.end = writes, with, min(length, maxBytes)
	}
	e.add(made, f.Arg(call, 0))
}
