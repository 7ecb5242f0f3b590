// Package slots finds how each stack slot is used and what it holds. A GC pointer that waits in a
// slot goes stale unless the slot is promoted or reported, and an interior pointer that passes through
// one loses its base. This package says where that can happen; each form of roots decides what to do.
//
// # Accesses
//
// Every use of a slot's address becomes accesses: reads and writes of a range of its bytes, in the order of the
// function. A call has two moments, before and after the collection that it may make, and the second is called late.
// A callee of the module contributes the effects that the escape analysis found. Unseen code may read and
// write every byte at both moments, and may capture the address, unless attributes say otherwise.
//
// # Cells
//
// A cell is a place in a slot that holds a GC pointer. Cells are known from the types that are moved there, from the
// slot's declared type, and from the slots that it is copied to or from. A slot in which one word may be a pointer at
// one time and data at another is mixed. In
//
//	%pair = alloca [16 x i8]
//	%second = getelementptr i8, ptr %pair, i64 8
//	store ptr addrspace(1) %p, ptr %second    ; Stores, bytes 8 to 16
//	call void @poll()
//	%q = load ptr addrspace(1), ptr %second   ; Loads, bytes 8 to 16
//
// the slot has one cell, at offset 8. It is exposed, because walking back from the load meets a collection
// before it meets the store (liveness.go). All its accesses are exact, so it is not pinned and can be promoted.
package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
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
	// Allocated is a block from malloc.
	Allocated Passing = "block"
)

// A Slot is an alloca, or the memory that a byval or sret parameter points to.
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
	// IsMixed says that some word may be a pointer at one time and plain data at another.
	IsMixed bool
	// PassedTo is the first call that gets its address.
	PassedTo ir.Value

	size int64 // far if it is not known
	// captures are the instructions after which code may reach it unseen.
	captures []ir.Value
	// calleeTypes are the types with GC pointers that callees move to or from it.
	calleeTypes []placedType
	// interiorWriter is a call that may put an interior pointer in it.
	interiorWriter ir.Value
	// isCopiedToCollector says that a callee that may collect gets a copy of it.
	isCopiedToCollector bool
}

// Escapes reports whether other code gets the slot's address.
func (s *Slot) Escapes() bool { return s.PassedTo != 0 || len(s.captures) > 0 }

// Describe names the slot in a message.
func (s *Slot) Describe(f *ir.Func) string {
	if s.Passing != Alloca {
		return "the " + string(s.Passing) + " parameter " + f.Describe(s.Memory)
	}
	return "the alloca " + f.Describe(s.Memory)
}

// An AccessKind says what an instruction does to a slot.
type AccessKind uint8

// The kinds. Of two accesses at one time, the earlier kind comes first, so reads precede writes.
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
	// Partner is the slot at the other end of a copy, if any, and Shift is its offset less ours.
	Partner *Slot
	Shift   int64
	// IsLate says that it follows the collection that its call may make.
	IsLate bool

	at provenance.Offset
	// size is how many bytes it moves: far if that is not known, and 0 if unseen code may move any.
	size int64
	// typ is what it moves, if that is known, and value what it writes, if that is a value of this function.
	typ   *ir.Type
	value ir.Value
	// origin is the slot whose pointer a store copies as an integer, as instcombine makes of a small memcpy.
	origin *Slot
	// link tells apart the copies that one callee makes.
	link uint32
	// isPartnerIndexed says that the offset in Partner is not constant.
	isPartnerIndexed bool
}

// accessCost is what an access that may be repeated for many slots takes from the budget, for its memory.
const accessCost = 16

const far = provenance.Far

// A Context is what is known of a function's callees. The zero Context knows nothing of them.
type Context struct {
	Leaves *gc.Leaves
	// Effects is escape.Graph.ParamEffects.
	Effects func(callee *ir.Global, param int) (effects escape.Effects, mayCollect, isKnown bool)
}

// Memory has the slots of a function, as they were when it was made.
type Memory struct {
	Slots []*Slot

	f        *gc.Func
	found    *safepoints.Survey
	context  Context
	traits   *provenance.Traits
	timeline *safepoints.Timeline
	// These are found on first use.
	withPointers         []*Slot
	hasCells             bool
	loops                *ir.Loops
	interiors, constants writers
	// A block is seen once with no collection behind a walk, and once with one.
	walked [2]dense.Set[ir.Block]
}

// Find returns all slots of f with their accesses. WithPointers adds their cells.
func (c Context) Find(f *gc.Func, found *safepoints.Survey) *Memory {
	return c.FindWithBlocks(f, found, nil)
}

func (c Context) trace(f *gc.Func, found *safepoints.Survey, all []*Slot) *Memory {
	m := &Memory{Slots: all, f: f, found: found, context: c, traits: provenance.Of(f)}
	if len(m.Slots) == 0 {
		return m
	}
	m.traits.IsRewritten = found.IsRewritten()
	m.timeline = safepoints.NewTimeline(f.Func, found)
	tracer := newTracer(m)
	for _, s := range m.Slots {
		tracer.findAccesses(s)
	}
	m.linkCopies()
	for _, s := range m.Slots {
		m.sort(s.Accesses)
	}
	return m
}

func passedSlots(f *gc.Func) (all []*Slot) {
	for i, param := range f.Params {
		attrs := f.Global.Param(i)
		if !attrs.Has(ir.ArgumentABI) || f.IsGCPointer(param) {
			continue
		}
		for _, passing := range [...]Passing{ByVal, SRet} {
			if attr, isPassedSo := attrs.Find(string(passing)); isPassedSo {
				typ := provenance.TypeIn(f.Module, attr)
				all = append(all, &Slot{Memory: param, Passing: passing, Type: typ, size: provenance.SizeOf(f.Module, typ, 1)})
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
		typ := f.ElemType(alloca)
		all = append(all, &Slot{Memory: alloca, Passing: Alloca, Type: typ, size: provenance.SizeOf(f.Module, typ, f.AllocaCount(alloca))})
	}
	return all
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

// MovedType returns the type that an access moves as a value, or nil.
func (a Access) MovedType() *ir.Type { return a.typ }
