package check

// This file scalarizes types. A lane is a scalar that is wide enough for an address, be it a field
// of an aggregate or an element of a vector. { i8, ptr addrspace(1), <2 x i64> } has three.

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// These bound the lanes of one value, and so keep the work for an instruction constant.
const (
	maxLanes        = 256
	maxIntegerLanes = 16 // in a type without pointers
)

// maxBytes is beyond any offset in a stack frame, and small enough to add.
const maxBytes = 1 << 32

// A span is a range of bytes.
type span struct{ start, end int64 }

func (s span) shifted(bytes int64) span { return span{s.start + bytes, s.end + bytes} }

// A lane has the bytes that it takes when its value is in memory.
type lane struct {
	span
	isGC bool
}

// A shape lists the lanes of a type in order.
type shape struct {
	lanes []lane
	// starts has the index of each field's first lane, for a struct.
	starts []int
	// isCollapsed says that one lane stands for the whole, which has too many or is scalable.
	isCollapsed bool
}

// shapes caches the shapes of one module's types under one strategy.
type shapes struct {
	strategy *gc.Strategy
	layout   *ir.DataLayout
	known    map[*ir.Type]*shape
	none     shape
}

func (s *shapes) use(strategy *gc.Strategy, layout *ir.DataLayout) {
	if s.strategy != strategy || s.layout != layout {
		*s = shapes{strategy: strategy, layout: layout, known: map[*ir.Type]*shape{}}
	}
}

// of recurses no deeper than ir.MaxNesting.
func (s *shapes) of(t *ir.Type) *shape {
	if t == ir.Void || t == ir.I1 { // the commonest are spared the map
		return &s.none
	}
	known := s.known[t]
	if known == nil {
		known = s.measure(t)
		s.known[t] = known
	}
	return known
}

func (s *shapes) spanOf(t *ir.Type) span {
	if t.Scalable {
		return span{0, maxBytes}
	}
	return span{0, int64(min(s.layout.StoreSize(t), maxBytes))}
}

func (s *shapes) measure(t *ir.Type) *shape {
	whole := []lane{{s.spanOf(t), s.strategy.Holds(t)}}
	if t.Kind == ir.PointerKind || t.Kind == ir.IntKind && t.Bits >= 32 || t == ir.Double {
		return &shape{lanes: whole}
	}
	if !t.IsAggregate() && !t.IsVector() {
		return &s.none
	}
	made := &shape{}
	include := func(member *ir.Type, i uint64) {
		offset, lanes := int64(min(s.layout.FieldOffset(t, i), maxBytes)), s.of(member).lanes
		for _, l := range lanes[:min(len(lanes), maxLanes+1-len(made.lanes))] {
			made.lanes = append(made.lanes, lane{l.shifted(offset), l.isGC})
		}
	}
	for i, field := range t.Fields {
		made.starts = append(made.starts, len(made.lanes))
		include(field, uint64(i))
	}
	for i := uint64(0); i < t.Len && len(made.lanes) <= maxLanes && len(s.of(t.Elem).lanes) > 0; i++ {
		include(t.Elem, i)
	}
	limit := maxLanes
	if len(t.PointerSpaces()) == 0 {
		limit = maxIntegerLanes
	}
	if len(made.lanes) > limit || t.Scalable && len(made.lanes) > 0 {
		return &shape{lanes: whole, isCollapsed: true}
	}
	return made
}

// memberStart returns the index of the first lane of the member that indices lead to.
// If a collapsed lane is in the way, it fails, and returns that lane's index.
func (s *shapes) memberStart(f *ir.Func, t *ir.Type, indices []ir.Value) (start int, ok bool) {
	for _, index := range indices {
		n, _ := f.IntValue(index)
		i := uint64(uint32(n))
		outer, member := s.of(t), t.Member(i)
		switch {
		case outer.isCollapsed:
			return start, false
		case len(outer.lanes) == 0:
		case t.Kind == ir.StructKind:
			start += outer.starts[i]
		default:
			start += int(i) * len(s.of(member).lanes)
		}
		t = member
	}
	return start, true
}

// throughAsm looks through the empty assembly with which a rewrite hides an integer from llc.
func throughAsm(f *ir.Func, v ir.Value) ir.Value {
	if f.Op(v) == ir.OpCall && f.IsEmptyAsm(f.Callee(v)) && strings.HasSuffix(f.Literal(f.Callee(v)), `"=r,0"`) &&
		len(f.CallArgs(v)) == 1 && f.Type(v).Kind == ir.IntKind && f.Type(f.Arg(v, 0)) == f.Type(v) {
		return f.Arg(v, 0)
	}
	return v
}

// constantLane returns lane i of a constant vector of integers, or the value of a constant integer.
func constantLane(f *ir.Func, v ir.Value, i int) (int64, bool) {
	switch v = throughAsm(f, v); f.Op(v) {
	case ir.OpZero:
		return 0, true
	case ir.OpSplat:
		v = f.Arg(v, 0)
	case ir.OpAggregate:
		v = f.Arg(v, i)
	}
	return f.IntValue(v)
}
