package check

// This file finds the function's slots, which are the pieces of stack memory
// that it can name, and the places in them that each pointer may point to.

import (
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type slotID int32

// A slot is an alloca, or the memory behind a native pointer parameter.
type slot struct {
	address ir.Value
	// param is the position of a parameter whose memory outlives the function, and otherwise -1.
	param int
	// owned says that this function answers for the pointers in it. Otherwise its caller does.
	owned bool
	// The slot holds count values of type elem, as far as that is known.
	elem  *ir.Type
	count int64
	// escapes says that its address may be kept out of sight.
	escapes bool
	// open says that it may be written in ways that are not followed.
	open bool
	// isRegion says that a frame record names it.
	isRegion bool
	words    wordRange
}

// A place is a slot, and the offsets that a pointer into it may have.
type place struct {
	slot slotID
	offsets
}

// maxPlaces bounds the places of one pointer. A slot that finds no room escapes.
const maxPlaces = 16

type slots struct {
	f      *ir.Func
	all    []slot
	places [][]place // by value
	// sure says, by value, that it points to its one place on every path.
	sure []bool
	// holders has, for an alloca that is only loaded and stored whole, one more than the number of its stores.
	holders []int32
	held    []ir.Value // by holder: what it was given
	// flows leads from a pointer to those made from it. A holder's content is the node after all values.
	flows dense.Groups[ir.Value, ir.Value]
	stack []ir.Value
	// overflows has the slots that some pointer had no room for.
	overflows []slotID
}

func (s *slots) find(t *timeline, shapes *shapes, ownsResult bool) {
	f := t.f
	s.f, s.all, s.overflows = f, s.all[:0], s.overflows[:0]
	for i, param := range f.Params {
		if typ := f.Type(param); typ.Kind == ir.PointerKind && !shapes.strategy.IsPointer(typ) {
			s.all = append(s.all, paramSlot(f, i, ownsResult))
		}
	}
	for v := range t.instrs() {
		// An alloca in a managed space is an object, which the collector scans.
		if f.Op(v) == ir.OpAlloca && !shapes.strategy.IsPointer(f.Type(v)) {
			s.all = append(s.all, allocaSlot(f, v))
		}
	}
	if len(s.all) == 0 {
		return
	}
	s.places, s.sure = dense.Zeroed(s.places, 2*f.NumValues()), dense.Zeroed(s.sure, f.NumValues())
	for id, slot := range s.all {
		s.places[slot.address], s.sure[slot.address] = []place{{slot: slotID(id)}}, true
		s.stack = append(s.stack, slot.address)
	}
	s.findHolders()
	s.findFlows(t)
	flood(&s.stack, &s.flows, s.pass)
}

func paramSlot(f *ir.Func, i int, ownsResult bool) slot {
	made, attrs := slot{address: f.Params[i], param: i}, f.Global.Param(i)
	if attr, found := attrs.Find("byval"); found {
		made.param, made.owned, made.elem, made.count = -1, true, typeIn(f, attr), 1
	}
	if attr, found := attrs.Find("sret"); found && ownsResult {
		made.owned, made.elem, made.count = true, typeIn(f, attr), 1
	}
	return made
}

func allocaSlot(f *ir.Func, alloca ir.Value) slot {
	made := slot{address: alloca, param: -1, owned: true, elem: f.ElemType(alloca), count: 1}
	if args := f.Args(alloca); len(args) > 0 {
		count, constant := f.IntValue(args[0])
		made.count = count
		if !constant || count < 0 {
			made.count = far
		}
	}
	return made
}

// extent returns the bytes of the slot, as far as they are known.
func (s *slot) extent(layout *ir.DataLayout) span {
	if s.elem == nil || s.elem.Scalable || s.count >= far {
		return everywhere
	}
	high, size := bits.Mul64(layout.Size(s.elem), uint64(s.count))
	if high != 0 || size >= uint64(far) {
		return everywhere
	}
	return span{0, int64(size)}
}

func (s *slot) isBytes() bool {
	elem := s.elem
	for elem != nil && elem.Kind == ir.ArrayKind {
		elem = elem.Elem
	}
	return elem == ir.I8
}

// typeIn returns the type that an attribute spells, or nil.
func typeIn(f *ir.Func, attr ir.Attr) *ir.Type {
	for _, shared := range [...]*ir.Type{ir.Ptr1, ir.Ptr, ir.I64, ir.I32, ir.I16, ir.I8, ir.Double, ir.Float} {
		if attr.Value() == shared.String() {
			return shared
		}
	}
	return f.Module.Types.Spelled(attr.Value())
}

// findHolders finds the local variables in which unoptimized code keeps its pointers.
func (s *slots) findHolders() {
	f := s.f
	s.holders, s.held = dense.Zeroed(s.holders, f.NumValues()), dense.Zeroed(s.held, f.NumValues())
	for _, slot := range s.all {
		if f.Op(slot.address) == ir.OpAlloca && slot.elem.Kind == ir.PointerKind {
			s.holders[slot.address] = 1
		}
	}
	for v := range f.AllInstrs() {
		for i, operand := range f.Args(v) {
			switch op := f.Op(v); {
			case s.holders[operand] == 0, op == ir.OpDebugRecord, f.Intrinsic(v) == ir.Lifetime:
			case op == ir.OpLoad && f.Type(v) == f.ElemType(operand):
			case op == ir.OpStore && i == 1 && f.Type(f.Arg(v, 0)) == f.ElemType(operand):
				s.holders[operand]++
				s.held[operand] = f.Arg(v, 0)
			default:
				s.holders[operand] = 0
			}
		}
	}
}

func (s *slots) contentOf(holder ir.Value) ir.Value { return holder + ir.Value(s.f.NumValues()) }

// sourcesOf returns the operands whose address v repeats, offsets or chooses from.
func (s *slots) sourcesOf(v ir.Value) []ir.Value {
	f := s.f
	if f.Type(v).Kind != ir.PointerKind {
		return nil
	}
	switch args := f.Args(v); f.Op(v) {
	case ir.OpGEP, ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpFreeze:
		return args[:1]
	case ir.OpPhi:
		return args
	case ir.OpSelect:
		return args[1:]
	case ir.OpCall:
		if intrinsic := f.Intrinsic(v); intrinsic == ir.InvariantGroup || intrinsic == ir.PtrMask {
			return args[:1]
		}
	}
	return nil
}

func (s *slots) findFlows(t *timeline) {
	f := s.f
	s.flows.Reset()
	for v := range t.instrs() {
		sources := s.sourcesOf(v)
		for _, source := range sources {
			s.flows.Add(source, v)
			s.sure[v] = len(sources) == 1 && s.sure[source]
		}
		switch op, args := f.Op(v), f.Args(v); {
		case op == ir.OpStore && s.holders[args[1]] != 0:
			s.flows.Add(args[0], s.contentOf(args[1]))
		case op == ir.OpLoad && s.holders[args[0]] != 0:
			s.flows.Add(s.contentOf(args[0]), v)
			s.sure[v] = s.holders[args[0]] == 2 && s.sure[s.held[args[0]]]
		case f.Intrinsic(v) == ir.GCRelocate:
			_, derived := f.Relocated(v)
			s.flows.Add(derived, v)
			s.sure[v] = s.sure[derived]
		}
	}
	s.flows.Finish(2 * f.NumValues())
}

// pass gives a pointer the places of its source. Too many in one slot become one without bounds, so that loops end.
func (s *slots) pass(from, to ir.Value) (changed bool) {
	for _, arriving := range s.places[from] {
		if int(to) < s.f.NumValues() {
			arriving = s.moved(arriving, to)
		}
		known := s.places[to]
		inSlot := func(p place) bool { return p.slot == arriving.slot }
		switch {
		case slices.ContainsFunc(known, func(p place) bool { return inSlot(p) && p.includes(arriving.offsets) }):
			continue
		case len(known) < maxPlaces:
			s.places[to] = append(known, arriving)
		case slices.ContainsFunc(known, inSlot):
			for _, p := range known {
				if inSlot(p) {
					arriving.offsets = arriving.widened(p.offsets)
				}
			}
			s.places[to] = append(slices.DeleteFunc(slices.Clone(known), inSlot), arriving)
		default:
			s.overflows = append(s.overflows, arriving.slot)
			continue
		}
		changed = true
	}
	return changed
}

func (s *slots) moved(p place, by ir.Value) place {
	switch f := s.f; {
	case f.Op(by) == ir.OpGEP:
		p.offsets = p.plus(offsetsOf(f, by))
	case f.Intrinsic(by) == ir.PtrMask:
		p.offsets = anyOffset
	}
	return p
}

// placesOf returns where a value may point.
func (s *slots) placesOf(v ir.Value) []place {
	if len(s.all) == 0 {
		return nil
	}
	return s.places[v]
}

// named returns the slot whose start v is, by name.
func (s *slots) named(v ir.Value) (slotID, bool) {
	if places := s.placesOf(v); len(places) == 1 && s.all[places[0].slot].address == v {
		return places[0].slot, true
	}
	return 0, false
}
