// Package slots finds how each stack slot is used and what it holds. A stack map does not
// list slots, so a GC pointer that waits in one goes stale, and an interior pointer that
// passes through one loses its base.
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

// A Slot is an alloca, or the memory of a byval or sret parameter.
type Slot struct {
	Memory ir.Value
	// Type is the declared type, or nil if that is known to hold no GC pointer.
	Type *ir.Type
	// Passing is "byval" or "sret" for a parameter.
	Passing string
	// Addresses are the instructions that compute addresses within it.
	Addresses []ir.Value
	Accesses  []Access // in layout order
	// Cells are the places where it holds GC pointers, by offset.
	Cells []Cell
	// IsPinned says that it must stay in memory, and isCaptured that code may reach it unseen.
	IsPinned, isCaptured bool
	// mayBeKept says that it is lent to a callee that does not promise to forget its address.
	mayBeKept bool
	// isRoot says that a bundle shows it to the runtime.
	isRoot bool
	// FeedsBase says that the base of something that is taken from it will be asked for.
	FeedsBase  bool
	IsPromoted bool
}

// An AccessKind says what an instruction does to a slot.
type AccessKind uint8

// Of two accesses by one instruction, the earlier kind comes first.
const (
	Loads     AccessKind = iota
	CopiesOut            // by memcpy, as a byval argument, or as an sret result
	Stores
	CopiesIn
	Clears  // memset to zero, or the start or end of its lifetime
	lends   // its address is passed to a call
	fills   // it is passed to a call that only writes it
	resumes // a returns_twice call, after which it may hold what is stored later
)

// An Access touches the bytes from offset up to end.
type Access struct {
	Instr       ir.Value
	Kind        AccessKind
	Offset, End int64
	IsExact     bool // else it touches some unknown part of that range
	// Partner is the slot at the other end of a memcpy, if any, and shift is its offset less ours.
	Partner *Slot
	shift   int64
}

// farOffset lies beyond any slot, and leaves room for sums.
const farOffset = 1 << 60

// Memory has the slots of a function.
type Memory struct {
	Slots []*Slot

	f        *gc.Func
	found    *safepoints.Survey
	traits   *provenance.Traits
	timeline *safepoints.Timeline
	// A block is seen once with no collection behind a walk, and once with one.
	walked [2]dense.Set[ir.Block]
}

type slotFinder struct {
	*Memory
	uses    ir.Uses
	seen    dense.Set[ir.Value]
	holders map[ir.Value]*holder
}

// A holder is an alloca that is only stored to and loaded from, so that an address put there can be followed.
type holder struct {
	loads  []ir.Value
	stores int
}

// Find returns all slots of f, without their cells.
func Find(f *gc.Func, found *safepoints.Survey) *Memory {
	r := &Memory{f: f, found: found, traits: provenance.Of(f)}
	var slots []*Slot
	for i, param := range f.Params {
		if attrs := f.Global.Param(i); attrs.Has(ir.ArgumentABI) && !f.IsGCPointer(param) {
			for _, passing := range [...]string{"byval", "sret"} {
				if attr, found := attrs.Find(passing); found {
					slots = append(slots, &Slot{Memory: param, Type: r.typeIn(attr), Passing: passing})
				}
			}
		}
	}
	for _, alloca := range r.found.Allocas {
		if f.Op(alloca) == ir.OpAlloca { // unless it was promoted
			slots = append(slots, &Slot{Memory: alloca, Type: f.ElemType(alloca)})
		}
	}
	if len(slots) == 0 {
		return r
	}
	r.Slots, r.timeline = slots, safepoints.NewTimeline(f.Func, found)
	finder := slotFinder{Memory: r, holders: map[ir.Value]*holder{}}
	finder.uses.Compute(f.Func, func(v ir.Value) bool { return f.Type(v).Kind == ir.PointerKind })
	for _, s := range slots {
		finder.findAccesses(s)
		r.sortAccesses(s)
	}
	linkCopies(slots)
	return r
}

// typeIn returns the type that an attribute names. It may be nil if that holds no GC pointer.
func (r *Memory) typeIn(attr ir.Attr) *ir.Type {
	if attr.Value() == ir.Ptr1.String() {
		return ir.Ptr1
	}
	return r.f.Module.Types.Spelled(attr.Value())
}

func (r *Memory) sortAccesses(s *Slot) {
	position := r.timeline.Position
	slices.SortStableFunc(s.Accesses, func(a, b Access) int {
		return cmp.Or(cmp.Compare(position[a.Instr], position[b.Instr]), cmp.Compare(a.Kind, b.Kind))
	})
}

func linkCopies(slots []*Slot) {
	type end struct {
		slot   *Slot
		access *Access
	}
	first := map[ir.Value]end{}
	for _, s := range slots {
		for i := range s.Accesses {
			a := &s.Accesses[i]
			if a.Kind != CopiesIn && a.Kind != CopiesOut {
				continue
			}
			if other, found := first[a.Instr]; !found {
				first[a.Instr] = end{s, a}
			} else if other.access.Kind != a.Kind {
				a.Partner, a.shift = other.slot, other.access.Offset-a.Offset
				other.access.Partner, other.access.shift = s, -a.shift
			}
		}
	}
}

func (r *slotFinder) findAccesses(s *Slot) {
	type address struct {
		value   ir.Value
		offset  int64
		isKnown bool
	}
	f, stack := r.f, []address{{s.Memory, 0, true}}
	r.seen.Reset(f.NumValues())
	follow := func(next address) {
		s.IsPinned = s.IsPinned || !next.isKnown
		if r.seen.Add(next.value) {
			s.Addresses, stack = append(s.Addresses, next.value), append(stack, next)
		}
	}
	for len(stack) > 0 {
		at := dense.Pop(&stack)
		if !at.isKnown && !r.timeline.Spend(len(r.uses.Of(at.value))+1) { // such an address may be shared by many slots
			s.isCaptured = true
			continue
		}
		for _, use := range r.uses.Of(at.value) {
			user := use.User
			if h := r.holderOf(use); h != nil {
				// An alloca outside the entry block may be a new one each time.
				isSure := at.isKnown && h.stores == 1 && f.DefiningBlock(s.Memory) == f.Entry()
				if !isSure && !r.timeline.Spend(len(h.loads)) {
					s.IsPinned, s.isCaptured = true, true
					continue
				}
				for _, load := range h.loads {
					follow(address{load, at.offset, isSure})
				}
				s.IsPinned = s.IsPinned || !isSure
				continue
			}
			_, sources := provenance.FlowOf(f.Func, user)
			isAlias := f.Type(user).Kind == ir.PointerKind && (f.Op(user) == ir.OpPhi || slices.Contains(sources, at.value))
			if !isAlias || f.Op(user).IsCall() && f.Intrinsic(user) == ir.NotIntrinsic {
				r.addAccess(s, use, at.offset, at.isKnown)
			}
			if !isAlias {
				continue
			}
			next := address{user, at.offset, at.isKnown && f.IsChainStep(user)}
			if f.Op(user) == ir.OpGEP {
				step, isConstant := f.ConstantOffset(user)
				next.offset, next.isKnown = at.offset+step, next.isKnown && isConstant && max(step, -step, at.offset+step, -at.offset-step) < farOffset/2
			}
			follow(next)
		}
	}
	if s.Passing == "sret" {
		for _, b := range f.Blocks() {
			if f.Op(f.Last(b)) == ir.OpRet {
				s.Accesses = append(s.Accesses, Access{Instr: f.Last(b), Kind: CopiesOut, End: farOffset, IsExact: true})
			}
		}
	}
}

// holderOf returns the holder into which a use stores an address, or nil.
func (r *slotFinder) holderOf(use ir.Use) *holder {
	f := r.f
	if f.Op(use.User) != ir.OpStore || use.Index != 0 || f.Op(f.Arg(use.User, 1)) != ir.OpAlloca {
		return nil
	}
	alloca := f.Arg(use.User, 1)
	h, known := r.holders[alloca]
	if known {
		return h
	}
	h = &holder{}
	for _, other := range r.uses.Of(alloca) {
		isPlain := func(op ir.Op) bool {
			return f.Op(other.User) == op && f.Flags(other.User)&ir.Volatile == 0 && AccessedType(f.Func, other.User) == f.Type(f.Arg(use.User, 0))
		}
		if isPlain(ir.OpLoad) {
			h.loads = append(h.loads, other.User)
		} else if isPlain(ir.OpStore) && other.Index == 1 {
			h.stores++
		} else if f.Intrinsic(other.User) != ir.Lifetime {
			h = nil
			break
		}
	}
	if f.IsGCPointer(f.Arg(use.User, 0)) { // then the holder may be promoted itself
		h = nil
	}
	r.holders[alloca] = h
	return h
}

func (r *Memory) addAccess(s *Slot, use ir.Use, offset int64, isKnown bool) {
	f, user := r.f, use.User
	kind, size := lends, uint64(farOffset)
	switch op := f.Op(user); {
	case op == ir.OpLoad || op == ir.OpStore && use.Index == 1:
		typ := AccessedType(f.Func, user)
		kind, size = Loads, f.Module.Layout.StoreSize(typ)
		if op == ir.OpStore {
			kind = Stores
		}
		s.IsPinned = s.IsPinned || f.Flags(user)&(ir.Volatile|ir.Atomic) != 0 || typ.Scalable || typ.HoldsTargetType()
	case f.Intrinsic(user) == ir.Lifetime:
		s.Accesses = append(s.Accesses, Access{Instr: user, Kind: Clears, Offset: -farOffset, End: farOffset, IsExact: true})
		return
	case op == ir.OpICmp || f.Intrinsic(user) == ir.Assume:
		s.IsPinned = true
		return
	case op.IsCall() && int(use.Index) < len(f.CallArgs(user)):
		kind, size = r.accessByCall(s, user, int(use.Index))
	case op.IsCall() && r.showsToRuntime(user, f.Arg(user, int(use.Index))):
		s.isRoot = true
	default:
		s.isCaptured = true
	}
	a := Access{Instr: user, Kind: kind, Offset: offset, End: offset + int64(size), IsExact: true}
	if !isKnown || size >= farOffset {
		a.Offset, a.End, a.IsExact = -farOffset, farOffset, false
		s.IsPinned = true
	}
	s.Accesses = append(s.Accesses, a)
}

// showsToRuntime reports whether a call's stack map record will list an address.
func (r *Memory) showsToRuntime(call, address ir.Value) bool {
	deopt, _ := r.f.Bundle(call, "deopt")
	live, _ := r.f.Bundle(call, "gc-live")
	return slices.Contains(deopt, address) || r.f.Intrinsic(call) == ir.GCStatepoint && slices.Contains(live, address)
}

// accessByCall says what a call does with the memory that an argument points to. An unknown size is farOffset.
func (r *Memory) accessByCall(s *Slot, call ir.Value, argument int) (kind AccessKind, size uint64) {
	f := r.f
	if intrinsic := f.Intrinsic(call); intrinsic == ir.Memcpy || intrinsic == ir.Memset {
		length, isConstant := f.IntValue(f.Arg(call, 2))
		size = uint64(length)
		if !isConstant || !f.IsZero(f.Arg(call, 3)) {
			size = farOffset
		}
		switch {
		case intrinsic == ir.Memset && f.IsZero(f.Arg(call, 1)):
			return Clears, size
		case intrinsic == ir.Memset:
			return Clears, farOffset
		case argument == 0:
			return CopiesIn, size
		}
		return CopiesOut, size
	}
	attrs, callee := f.Call(call).Param(argument), f.CalledFunction(call)
	if f.Intrinsic(call) == ir.GCStatepoint {
		callee, argument = f.GlobalOf(f.Arg(call, ir.StatepointTarget)), argument-ir.StatepointFirstArg
	}
	if callee != nil && argument >= 0 {
		attrs = f.Module.Attrs.Union(callee.Param(argument), attrs)
	}
	// A managed callee looks after its own copy.
	if byval, found := attrs.Find("byval"); found && callee != nil && callee.GC != "" && r.typeIn(byval) != nil {
		return CopiesOut, f.Module.Layout.Size(r.typeIn(byval))
	}
	if slices.ContainsFunc(attrs.List(), func(a ir.Attr) bool { return a == "writeonly" || a.Key() == "sret" }) {
		return fills, farOffset
	}
	s.mayBeKept = s.mayBeKept || !slices.ContainsFunc(attrs.List(), func(a ir.Attr) bool {
		return a == "nocapture" || a == "captures(none)" || a.Key() == "byval"
	})
	return lends, farOffset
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
	if s.Passing != "" {
		return "the " + s.Passing + " parameter " + f.Describe(s.Memory)
	}
	return "the alloca " + f.Describe(s.Memory)
}
