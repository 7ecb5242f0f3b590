package check

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// These bound the cells of one value, and so keep the work for an instruction constant.
const (
	maxCells        = 256
	maxIntegerCells = 16 // in a type without pointers
)

// A class says how a scalar can hold an address.
type class uint8

const (
	integerClass class = iota // as a number: an integer of 16 bits or more, or a double
	nativeClass
	managedClass
)

// far is beyond any offset, and small enough to add.
const far int64 = 1 << 48

// A span is a range of bytes.
type span struct{ start, end int64 }

var everywhere = span{-far, far}

func clamped(bytes int64) int64 { return min(max(bytes, -far), far) }

func (s span) size() int64              { return s.end - s.start }
func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }
func (s span) covers(other span) bool   { return s.start <= other.start && other.end <= s.end }
func (s span) shifted(bytes int64) span { return span{s.start + bytes, s.end + bytes} }

// A lane is a scalar within a value, and where it lies when the value is in memory.
type lane struct {
	span
	class class
}

// A shape lists the lanes of a type that can hold an address, in order. Each gets a cell.
type shape struct {
	lanes []lane
	// starts has the position of each field's first lane, for a struct.
	starts []int
	// summary says that one lane stands for the whole, since it has too many, or only narrow ones.
	summary bool
}

// shapes caches the shapes of one module's types under one strategy.
type shapes struct {
	strategy *gc.Strategy
	layout   *ir.DataLayout
	known    map[*ir.Type]*shape
	none     shape
	// The commonest types are spared the map.
	ptr, ptr1, i64, i32 *shape
}

func (s *shapes) use(strategy *gc.Strategy, layout *ir.DataLayout) {
	if s.strategy == strategy && s.layout == layout {
		return
	}
	*s = shapes{strategy: strategy, layout: layout, known: map[*ir.Type]*shape{}}
	s.ptr, s.ptr1, s.i64, s.i32 = s.measure(ir.Ptr), s.measure(ir.Ptr1), s.measure(ir.I64), s.measure(ir.I32)
}

// of recurses no deeper than ir.MaxNesting.
func (s *shapes) of(t *ir.Type) *shape {
	switch t {
	case ir.Void, ir.Token, ir.I1, ir.I8:
		return &s.none
	case ir.Ptr:
		return s.ptr
	case ir.Ptr1:
		return s.ptr1
	case ir.I64:
		return s.i64
	case ir.I32:
		return s.i32
	}
	known := s.known[t]
	if known == nil {
		known = s.measure(t)
		s.known[t] = known
	}
	return known
}

func (s *shapes) classOf(t *ir.Type) class {
	switch {
	case s.strategy.Holds(t):
		return managedClass
	case len(t.PointerSpaces()) > 0:
		return nativeClass
	}
	return integerClass
}

func (s *shapes) spanOf(t *ir.Type) span {
	if t.Scalable {
		return span{0, far}
	}
	return span{0, int64(min(s.layout.StoreSize(t), uint64(far)))}
}

func (s *shapes) measure(t *ir.Type) *shape {
	const narrowestPointer = 4
	whole := []lane{{s.spanOf(t), s.classOf(t)}}
	if t.Kind == ir.PointerKind || t.Kind == ir.IntKind && t.Bits >= 16 || t == ir.Double {
		return &shape{lanes: whole}
	}
	if !t.IsAggregate() && !t.IsVector() {
		return &s.none
	}
	made := &shape{}
	for i, field := range t.Fields {
		made.starts = append(made.starts, len(made.lanes))
		made.include(s.of(field), s.memberOffset(t, uint64(i)))
	}
	for i := uint64(0); i < t.Len && len(made.lanes) <= maxCells && len(s.of(t.Elem).lanes) > 0; i++ {
		made.include(s.of(t.Elem), s.memberOffset(t, i))
	}
	limit := maxCells
	if whole[0].class == integerClass {
		limit = maxIntegerCells
	}
	if len(made.lanes) > limit || t.Scalable || len(made.lanes) == 0 && whole[0].size() >= narrowestPointer {
		return &shape{lanes: whole, summary: true}
	}
	return made
}

func (s *shapes) memberOffset(t *ir.Type, i uint64) int64 {
	return int64(min(s.layout.FieldOffset(t, i), uint64(far)))
}

func (s *shape) include(member *shape, offset int64) {
	for _, l := range member.lanes[:min(len(member.lanes), maxCells+1-len(s.lanes))] {
		s.lanes = append(s.lanes, lane{l.shifted(offset), l.class})
	}
}

// memberStart returns the position of the first lane of the member that
// indices lead to. If a summary is in the way, it fails, and returns the summary's position.
func (s *shapes) memberStart(f *ir.Func, t *ir.Type, indices []ir.Value) (start int, ok bool) {
	for _, index := range indices {
		n, _ := f.IntValue(index)
		i := uint64(uint32(n))
		outer, member := s.of(t), t.Member(i)
		switch {
		case outer.summary:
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

// appendPointers appends the place of each GC pointer in a t at offset, and stops once the list is over the limit.
func (s *shapes) appendPointers(list []span, t *ir.Type, offset int64, limit int) []span {
	if t.Kind == ir.PointerKind {
		return append(list, s.spanOf(t).shifted(offset))
	}
	for i := uint64(0); i < t.NumMembers() && len(list) <= limit; i++ {
		member := t.Elem
		if t.Kind == ir.StructKind {
			member = t.Fields[i]
		}
		if s.strategy.Holds(member) {
			list = s.appendPointers(list, member, offset+s.memberOffset(t, i), limit)
		}
	}
	return list
}
