package passes

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// A stack map does not list stack slots, so a GC pointer that waits in one goes
// stale, and an interior pointer that passes through one loses its base. This
// file finds what each slot holds; promote.go turns it into SSA values if it
// can, and otherwise there is a warning.

// A slot is an alloca that may hold GC pointers.
type slot struct {
	alloca ssa.Value
	// addresses are the instructions that compute addresses within it.
	addresses []ssa.Value
	accesses  []access // in layout order
	// cells are the places where it holds GC pointers, by offset.
	cells []cell
	// isPinned says that it must stay in memory, and isCaptured that code may reach it unseen.
	isPinned, isCaptured bool
	// isRoot says that a bundle shows it to the runtime.
	isRoot bool
}

type cell struct {
	offset, size int64
	typ          *ssa.Type
	variable     ssa.Value // once promoted
}

type accessKind uint8

const (
	loads accessKind = iota
	stores
	clears // memset to zero, or the start or end of its lifetime
	lends  // its address is passed to a call
	fills  // it is passed to a call that only writes it
)

// An access touches the bytes from offset up to end.
type access struct {
	instr       ssa.Value
	kind        accessKind
	offset, end int64
	isExact     bool // else it touches some unknown part of that range
}

// farOffset lies beyond any slot, and leaves room for sums.
const farOffset = 1 << 60

// findSlots returns the allocas that may hold GC pointers.
func (r *Rewriter) findSlots() (slots []*slot) {
	f := r.f
	if len(r.found.allocas) == 0 {
		return nil
	}
	var uses ssa.Uses
	uses.Compute(f, func(v ssa.Value) bool { return f.Type(v).Kind == ssa.PointerKind })
	var seen dense.Set[ssa.Value]
	for _, alloca := range r.found.allocas {
		s := &slot{alloca: alloca}
		seen.Reset(f.NumValues())
		r.findAccesses(s, &uses, &seen)
		if r.findCells(s); len(s.cells) > 0 && !s.isRoot {
			slots = append(slots, s)
		}
	}
	return slots
}

func (r *Rewriter) findAccesses(s *slot, uses *ssa.Uses, seen *dense.Set[ssa.Value]) {
	type address struct {
		value   ssa.Value
		offset  int64
		isKnown bool
	}
	f := r.f
	for stack := []address{{s.alloca, 0, true}}; len(stack) > 0; {
		at := dense.Pop(&stack)
		for _, use := range uses.Of(at.value) {
			user := use.User
			kind, _ := flowOf(f, user)
			if f.Op(user) == ssa.OpCall || kind == origin || f.Type(user).Kind != ssa.PointerKind {
				r.addAccess(s, use, at.offset, at.isKnown)
				continue
			}
			next := address{user, at.offset, at.isKnown && f.IsChainStep(user)}
			if f.Op(user) == ssa.OpGEP {
				step, isConstant := f.ConstantOffset(user)
				next.offset, next.isKnown = at.offset+step, next.isKnown && isConstant && max(step, -step, at.offset+step, -at.offset-step) < farOffset/2
			}
			if s.isPinned = s.isPinned || !next.isKnown; seen.Add(user) {
				s.addresses, stack = append(s.addresses, user), append(stack, next)
			}
		}
	}
}

func (r *Rewriter) addAccess(s *slot, use ssa.Use, offset int64, isKnown bool) {
	f, user := r.f, use.User
	touch := func(kind accessKind, size uint64) {
		a := access{user, kind, offset, offset + int64(size), true}
		if !isKnown || size >= farOffset {
			a.offset, a.end, a.isExact = -farOffset, farOffset, false
		}
		s.accesses = append(s.accesses, a)
	}
	isPlain := f.Flags(user)&(ssa.Volatile|ssa.Atomic) == 0
	switch op := f.Op(user); {
	case op == ssa.OpLoad || op == ssa.OpStore && use.Index == 1:
		kind := loads
		if op == ssa.OpStore {
			kind = stores
		}
		typ := accessedType(f, user)
		touch(kind, f.Module.Layout.StoreSize(typ))
		s.isPinned = s.isPinned || !isPlain || typ.Scalable || typ.HoldsTargetType()
	case f.Intrinsic(user) == ssa.Lifetime:
		s.accesses = append(s.accesses, access{user, clears, -farOffset, farOffset, true})
	case f.Intrinsic(user) == ssa.Memset && f.IsZero(f.Arg(user, 1)) && f.IsZero(f.Arg(user, 3)) && f.Op(f.Arg(user, 2)) == ssa.OpInt:
		size, _ := f.IntValue(f.Arg(user, 2))
		touch(clears, uint64(size))
	case op.IsCall():
		s.isPinned = true
		if int(use.Index) >= len(f.CallArgs(user)) {
			s.isRoot = true
		} else if onlyWrites(f, user, int(use.Index)) {
			touch(fills, farOffset)
		} else {
			touch(lends, farOffset)
		}
	case op == ssa.OpICmp:
		s.isPinned = true
	default:
		s.isPinned, s.isCaptured = true, true
		touch(lends, farOffset)
	}
}

func accessedType(f *ssa.Func, loadOrStore ssa.Value) *ssa.Type {
	if f.Op(loadOrStore) == ssa.OpStore {
		return f.Type(f.Arg(loadOrStore, 0))
	}
	return f.Type(loadOrStore)
}

func onlyWrites(f *ssa.Func, call ssa.Value, argument int) bool {
	if intrinsic := f.Intrinsic(call); intrinsic == ssa.Memcpy || intrinsic == ssa.Memset {
		return argument == 0
	}
	writes := func(attrs *ssa.Attrs) bool {
		return slices.ContainsFunc(attrs.List(), func(a ssa.Attr) bool { return a == "writeonly" || a.Key() == "sret" })
	}
	callee := f.CalledFunction(call)
	return writes(f.Call(call).Param(argument)) || callee != nil && writes(callee.Param(argument))
}

// findCells takes the cells from the slot's loads and stores. It pins a slot
// in which they overlap each other or plain data, as in a union.
func (r *Rewriter) findCells(s *slot) {
	f, layout := r.f, r.f.Module.Layout
	var data []cell
	add := func(typ *ssa.Type, offset int64) {
		fields := r.fieldsOf(typ)
		if fields == nil {
			s.isPinned, s.cells = true, append(s.cells, cell{offset: offset, size: int64(layout.Size(typ)), typ: typ})
		}
		for _, part := range fields {
			c := cell{offset: offset + part.offset, size: int64(layout.StoreSize(part.typ)), typ: part.typ}
			if part.isGC {
				s.cells = append(s.cells, c)
			} else {
				data = append(data, c)
			}
		}
	}
	for _, a := range s.accesses {
		if a.kind == loads || a.kind == stores {
			add(accessedType(f, a.instr), max(a.offset, 0))
		}
	}
	if s.isPinned && r.gc.Holds(f.ElemType(s.alloca)) { // others may put pointers there
		add(f.ElemType(s.alloca), 0)
	}
	slices.SortStableFunc(s.cells, func(a, b cell) int { return cmp.Compare(a.offset, b.offset) })
	s.cells = slices.Compact(s.cells)
	for i := 1; i < len(s.cells); i++ {
		s.isPinned = s.isPinned || s.cells[i-1].offset+s.cells[i-1].size > s.cells[i].offset
	}
	for _, d := range data {
		s.isPinned = s.isPinned || len(s.cellsIn(d.offset, d.offset+d.size)) > 0
	}
	for _, a := range s.accesses {
		cells := s.cellsIn(a.offset, a.end)
		s.isPinned = s.isPinned || a.offset < 0 && a.kind != clears || len(cells) > 0 && !(a.covers(cells[0]) && a.covers(cells[len(cells)-1]))
	}
}

// cellsIn returns the cells that overlap a range of bytes.
func (s *slot) cellsIn(offset, end int64) []cell {
	after := func(limit int64, extent func(cell) int64) int {
		i, _ := slices.BinarySearchFunc(s.cells, limit, func(c cell, limit int64) int { return cmp.Compare(extent(c), limit) })
		return i
	}
	first, last := after(offset+1, func(c cell) int64 { return c.offset + c.size }), after(end, func(c cell) int64 { return c.offset })
	return s.cells[first:max(first, last)]
}

func (a access) overlaps(c cell) bool { return a.offset < c.offset+c.size && c.offset < a.end }

func (a access) covers(c cell) bool {
	return a.isExact && a.offset <= c.offset && c.offset+c.size <= a.end
}
