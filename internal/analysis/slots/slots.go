// Package slots finds how each stack slot is used and what it holds. A stack map does not
// list slots, so a GC pointer that waits in one goes stale, and an interior pointer that
// passes through one loses its base.
//
// Every use of a slot's address becomes reads and writes of its bytes. A use that is not
// understood may read and write all of them, before and after a collection, and may keep
// the address. Only attributes and a callee's visible body narrow that.
package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Passing says whose memory a slot is.
type Passing string

// The kinds of slot. Those of parameters are spelled as their attributes.
const (
	Alloca Passing = "alloca"
	ByVal  Passing = "byval"
	SRet   Passing = "sret"
	lent   Passing = "" // any other parameter, seen from a callee that is being summarized
)

// A Slot is an alloca, or the memory that a parameter points to.
type Slot struct {
	Memory  ir.Value
	Passing Passing
	// Type is the declared type, or nil if that is known to hold no GC pointer.
	Type *ir.Type
	// Addresses are the instructions that compute addresses within it.
	Addresses []ir.Value
	Accesses  []Access // in layout order
	// Cells are the places where it holds GC pointers, by offset.
	Cells []Cell
	// IsPinned says that it must stay in memory.
	IsPinned bool

	size int64 // farOffset if it is not known
	// keepers are the instructions after which code may reach it unseen, and borrower is a call that is lent it.
	keepers  []ir.Value
	borrower ir.Value
	// shapes are types that a callee is seen to put at or take from addresses within it.
	shapes []placedType
	// handed is what callees may put in it.
	handed []inflow
	// isMixed says that some word may be a pointer at one time and plain data at another.
	isMixed bool
	// isPassedToCollector says that a callee that may collect gets a copy of it.
	isPassedToCollector bool
	// feedsBase says that the base of something that is taken from it will be asked for.
	feedsBase bool
}

// An AccessKind says what an instruction does to a slot.
type AccessKind uint8

// The kinds. Of two accesses at one time, the earlier kind comes first.
const (
	Loads     AccessKind = iota
	CopiesOut            // by memcpy, as a byval argument, or as an sret result
	Reads                // in a callee, or atomically
	Stores
	CopiesIn
	Clears // memset to zero, or the start or end of its lifetime
	writes // in a callee, or atomically
)

// An Access touches the bytes from Offset up to End.
type Access struct {
	Instr       ir.Value
	Kind        AccessKind
	IsExact     bool // else it may touch any part of that range, or none
	Offset, End int64
	// Partner is the slot at the other end of a memcpy, if any, and Shift is its offset less ours.
	Partner *Slot
	Shift   int64

	// IsLate says that it follows the collection that its call may make.
	IsLate bool
	at     address
	// size is how many bytes it moves: farOffset if that is not known, and 0 if unseen code may move any.
	size int64
	// typ is what it moves, if that is known, and value what it writes, if that is a value of this function.
	typ   *ir.Type
	value ir.Value
	// origin is the slot whose pointer a store copies as an integer, as instcombine makes of a small memcpy.
	origin *Slot
	// link tells apart the copies that one callee makes.
	link int32
	// isLooseThere says that the offset in Partner is not known.
	isLooseThere bool
	// isParked says that a callee keeps what it reads as plain data across a collection.
	isParked bool
}

// accessCost is what one that may be repeated for many slots takes from the budget, for its memory.
const accessCost = 16

// farOffset lies beyond any slot, and leaves room for sums.
const farOffset = 1 << 60

// Memory has the slots of a function, as they were when it was made.
type Memory struct {
	Slots []*Slot

	f        *gc.Func
	found    *safepoints.Survey
	callees  *Callees
	traits   *provenance.Traits
	timeline *safepoints.Timeline
	loops    *ir.Loops // once they are needed
	// lentAt has the slots that each argument of a call may point into.
	lentAt map[ir.Value][]*Slot
	// strayCall is a call whose callee may store an interior pointer through an address that it finds in memory.
	strayCall ir.Value
	// A block is seen once with no collection behind a walk, and once with one.
	walked [2]dense.Set[ir.Block]
}

// Find returns all slots of f, without their cells. It looks into no callee.
func Find(f *gc.Func, found *safepoints.Survey) *Memory { return (&Callees{}).Find(f, found) }

// Find returns all slots of f, without their cells.
func (c *Callees) Find(f *gc.Func, found *safepoints.Survey) *Memory {
	return c.trace(f, found, append(passedSlots(f), allocas(f, found)...))
}

func passedSlots(f *gc.Func) (all []*Slot) {
	for i, param := range f.Params {
		attrs := f.Global.Param(i)
		if !attrs.Has(ir.ArgumentABI) || f.IsGCPointer(param) {
			continue
		}
		for _, passing := range [...]Passing{ByVal, SRet} {
			if attr, isPassedSo := attrs.Find(string(passing)); isPassedSo {
				typ := typeIn(f.Module, attr)
				all = append(all, &Slot{Memory: param, Passing: passing, Type: typ, size: sizeOf(f.Module, typ, 1)})
			}
		}
	}
	return all
}

func allocas(f *gc.Func, found *safepoints.Survey) (all []*Slot) {
	for _, alloca := range found.Allocas {
		if f.Op(alloca) != ir.OpAlloca { // it was promoted
			continue
		}
		all = append(all, &Slot{Memory: alloca, Passing: Alloca, Type: f.ElemType(alloca), size: sizeOf(f.Module, f.ElemType(alloca), f.AllocaCount(alloca))})
	}
	return all
}

// trace finds the accesses of the slots.
func (c *Callees) trace(f *gc.Func, found *safepoints.Survey, all []*Slot) *Memory {
	m := &Memory{Slots: all, f: f, found: found, callees: c, traits: provenance.Of(f)}
	if len(all) == 0 {
		return m
	}
	m.timeline, m.lentAt = safepoints.NewTimeline(f.Func, found), map[ir.Value][]*Slot{}
	tracer := newTracer(m)
	for _, s := range all {
		tracer.findAccesses(s)
	}
	m.linkCopies()
	for _, s := range all {
		m.sort(s.Accesses)
	}
	return m
}

// typeIn returns the type that an attribute names. It may be nil if that holds no GC pointer.
func typeIn(m *ir.Module, attr ir.Attr) *ir.Type {
	if attr.Value() == ir.Ptr1.String() {
		return ir.Ptr1
	}
	return m.Types.Spelled(attr.Value())
}

func sizeOf(m *ir.Module, typ *ir.Type, count int64) int64 {
	if typ == nil || typ.Scalable || typ.HoldsTargetType() || count <= 0 || m.Layout.Size(typ) >= uint64(nearLimit/count) {
		return farOffset
	}
	return int64(m.Layout.Size(typ)) * count
}

func (m *Memory) sort(accesses []Access) {
	moment := func(a Access) int32 {
		if a.IsLate {
			return 2*m.timeline.Position[a.Instr] + 1
		}
		return 2 * m.timeline.Position[a.Instr]
	}
	slices.SortStableFunc(accesses, func(a, b Access) int {
		return cmp.Or(cmp.Compare(moment(a), moment(b)), cmp.Compare(a.Kind, b.Kind))
	})
}

// AccessedType returns the type that a load or a store moves.
func AccessedType(f *ir.Func, loadOrStore ir.Value) *ir.Type {
	if f.Op(loadOrStore) == ir.OpStore {
		return f.Type(f.Arg(loadOrStore, 0))
	}
	return f.Type(loadOrStore)
}

// Describe names the slot in a message.
func (s *Slot) Describe(f *ir.Func) string {
	if s.Passing != Alloca {
		return "the " + string(s.Passing) + " parameter " + f.Describe(s.Memory)
	}
	return "the alloca " + f.Describe(s.Memory)
}
