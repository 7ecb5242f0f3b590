package rewrite

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A stack map does not list stack slots, so a GC pointer that waits in one goes
// stale, and an interior pointer that passes through one loses its base. This
// file finds how each slot is used and cells.go what it holds; promote.go turns
// it into SSA values if it can, and otherwise there is a warning.

// A slot is an alloca, or the memory of a byval or sret parameter.
type slot struct {
	memory ir.Value
	// typ is the declared type, or nil if that is known to hold no GC pointer.
	typ *ir.Type
	// passing is "byval" or "sret" for a parameter.
	passing string
	// addresses are the instructions that compute addresses within it.
	addresses []ir.Value
	accesses  []access // in layout order
	// cells are the places where it holds GC pointers, by offset.
	cells []cell
	// isPinned says that it must stay in memory, and isCaptured that code may reach it unseen.
	isPinned, isCaptured bool
	// mayBeKept says that it is lent to a callee that does not promise to forget its address.
	mayBeKept bool
	// isRoot says that a bundle shows it to the runtime.
	isRoot bool
	// feedsBase says that the base of something that is taken from it will be asked for.
	feedsBase  bool
	isPromoted bool
}

type accessKind uint8

// Of two accesses by one instruction, the earlier kind comes first.
const (
	loads     accessKind = iota
	copiesOut            // by memcpy, as a byval argument, or as an sret result
	stores
	copiesIn
	clears  // memset to zero, or the start or end of its lifetime
	lends   // its address is passed to a call
	fills   // it is passed to a call that only writes it
	resumes // a returns_twice call, after which it may hold what is stored later
)

// An access touches the bytes from offset up to end.
type access struct {
	instr       ir.Value
	kind        accessKind
	offset, end int64
	isExact     bool // else it touches some unknown part of that range
	// partner is the slot at the other end of a memcpy, if any, and shift is its offset less ours.
	partner *slot
	shift   int64
}

// farOffset lies beyond any slot, and leaves room for sums.
const farOffset = 1 << 60

type slotFinder struct {
	*Rewriter
	uses    ir.Uses
	seen    dense.Set[ir.Value]
	holders map[ir.Value]*holder
}

// A holder is an alloca that is only stored to and loaded from, so that an address put there can be followed.
type holder struct {
	loads  []ir.Value
	stores int
}

// findSlots returns all slots, without their cells. If there are any, it builds the timeline.
func (r *Rewriter) findSlots() (slots []*slot) {
	f := r.f
	for i, param := range f.Params {
		if attrs := f.Global.Param(i); attrs.Has(ir.ArgumentABI) && !r.isGCPointer(param) {
			for _, passing := range [...]string{"byval", "sret"} {
				if attr, found := attrs.Find(passing); found {
					slots = append(slots, &slot{memory: param, typ: r.typeIn(attr), passing: passing})
				}
			}
		}
	}
	for _, alloca := range r.found.allocas {
		if f.Op(alloca) == ir.OpAlloca { // unless it was promoted
			slots = append(slots, &slot{memory: alloca, typ: f.ElemType(alloca)})
		}
	}
	if len(slots) == 0 {
		return nil
	}
	r.timeline.build(f, &r.found)
	finder := slotFinder{Rewriter: r, holders: map[ir.Value]*holder{}}
	finder.uses.Compute(f, func(v ir.Value) bool { return f.Type(v).Kind == ir.PointerKind })
	for _, s := range slots {
		finder.findAccesses(s)
		r.sortAccesses(s)
	}
	linkCopies(slots)
	return slots
}

// typeIn returns the type that an attribute names. It may be nil if that holds no GC pointer.
func (r *Rewriter) typeIn(attr ir.Attr) *ir.Type {
	if attr.Value() == ir.Ptr1.String() {
		return ir.Ptr1
	}
	return r.f.Module.Types.Spelled(attr.Value())
}

func (r *Rewriter) sortAccesses(s *slot) {
	position := r.timeline.position
	slices.SortStableFunc(s.accesses, func(a, b access) int {
		return cmp.Or(cmp.Compare(position[a.instr], position[b.instr]), cmp.Compare(a.kind, b.kind))
	})
}

func linkCopies(slots []*slot) {
	type end struct {
		slot   *slot
		access *access
	}
	first := map[ir.Value]end{}
	for _, s := range slots {
		for i := range s.accesses {
			a := &s.accesses[i]
			if a.kind != copiesIn && a.kind != copiesOut {
				continue
			}
			if other, found := first[a.instr]; !found {
				first[a.instr] = end{s, a}
			} else if other.access.kind != a.kind {
				a.partner, a.shift = other.slot, other.access.offset-a.offset
				other.access.partner, other.access.shift = s, -a.shift
			}
		}
	}
}

func (r *slotFinder) findAccesses(s *slot) {
	type address struct {
		value   ir.Value
		offset  int64
		isKnown bool
	}
	f, stack := r.f, []address{{s.memory, 0, true}}
	r.seen.Reset(f.NumValues())
	follow := func(next address) {
		if s.isPinned = s.isPinned || !next.isKnown; r.seen.Add(next.value) {
			s.addresses, stack = append(s.addresses, next.value), append(stack, next)
		}
	}
	for len(stack) > 0 {
		at := dense.Pop(&stack)
		if !at.isKnown && !r.timeline.spend(len(r.uses.Of(at.value))+1) { // such an address may be shared by many slots
			s.isCaptured = true
			continue
		}
		for _, use := range r.uses.Of(at.value) {
			user := use.User
			if h := r.holderOf(use); h != nil {
				// An alloca outside the entry block may be a new one each time.
				isSure := at.isKnown && h.stores == 1 && f.DefiningBlock(s.memory) == f.Entry()
				if !isSure && !r.timeline.spend(len(h.loads)) {
					s.isPinned, s.isCaptured = true, true
					continue
				}
				for _, load := range h.loads {
					follow(address{load, at.offset, isSure})
				}
				s.isPinned = s.isPinned || !isSure
				continue
			}
			_, sources := flowOf(f, user)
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
	if s.passing == "sret" {
		for _, b := range f.Blocks() {
			if f.Op(f.Last(b)) == ir.OpRet {
				s.accesses = append(s.accesses, access{instr: f.Last(b), kind: copiesOut, end: farOffset, isExact: true})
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
			return f.Op(other.User) == op && f.Flags(other.User)&ir.Volatile == 0 && accessedType(f, other.User) == f.Type(f.Arg(use.User, 0))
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
	if r.isGCPointer(f.Arg(use.User, 0)) { // then the holder may be promoted itself
		h = nil
	}
	r.holders[alloca] = h
	return h
}

func (r *Rewriter) addAccess(s *slot, use ir.Use, offset int64, isKnown bool) {
	f, user := r.f, use.User
	kind, size := lends, uint64(farOffset)
	switch op := f.Op(user); {
	case op == ir.OpLoad || op == ir.OpStore && use.Index == 1:
		typ := accessedType(f, user)
		if kind, size = loads, f.Module.Layout.StoreSize(typ); op == ir.OpStore {
			kind = stores
		}
		s.isPinned = s.isPinned || f.Flags(user)&(ir.Volatile|ir.Atomic) != 0 || typ.Scalable || typ.HoldsTargetType()
	case f.Intrinsic(user) == ir.Lifetime:
		s.accesses = append(s.accesses, access{instr: user, kind: clears, offset: -farOffset, end: farOffset, isExact: true})
		return
	case op == ir.OpICmp || f.Intrinsic(user) == ir.Assume:
		s.isPinned = true
		return
	case op.IsCall() && int(use.Index) < len(f.CallArgs(user)):
		kind, size = r.accessByCall(s, user, int(use.Index))
	case op.IsCall() && r.showsToRuntime(user, f.Arg(user, int(use.Index))):
		s.isRoot = true
	default:
		s.isCaptured = true
	}
	a := access{instr: user, kind: kind, offset: offset, end: offset + int64(size), isExact: true}
	if !isKnown || size >= farOffset {
		a.offset, a.end, a.isExact = -farOffset, farOffset, false
		s.isPinned = true
	}
	s.accesses = append(s.accesses, a)
}

// showsToRuntime reports whether a call's stack map record will list an address.
func (r *Rewriter) showsToRuntime(call, address ir.Value) bool {
	deopt, _ := r.f.Bundle(call, "deopt")
	live, _ := r.f.Bundle(call, "gc-live")
	return slices.Contains(deopt, address) || r.f.Intrinsic(call) == ir.GCStatepoint && slices.Contains(live, address)
}

// accessByCall says what a call does with the memory that an argument points to. An unknown size is farOffset.
func (r *Rewriter) accessByCall(s *slot, call ir.Value, argument int) (kind accessKind, size uint64) {
	f := r.f
	if intrinsic := f.Intrinsic(call); intrinsic == ir.Memcpy || intrinsic == ir.Memset {
		length, isConstant := f.IntValue(f.Arg(call, 2))
		if size = uint64(length); !isConstant || !f.IsZero(f.Arg(call, 3)) {
			size = farOffset
		}
		switch {
		case intrinsic == ir.Memset && f.IsZero(f.Arg(call, 1)):
			return clears, size
		case intrinsic == ir.Memset:
			return clears, farOffset
		case argument == 0:
			return copiesIn, size
		}
		return copiesOut, size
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
		return copiesOut, f.Module.Layout.Size(r.typeIn(byval))
	}
	if slices.ContainsFunc(attrs.List(), func(a ir.Attr) bool { return a == "writeonly" || a.Key() == "sret" }) {
		return fills, farOffset
	}
	s.mayBeKept = s.mayBeKept || !slices.ContainsFunc(attrs.List(), func(a ir.Attr) bool {
		return a == "nocapture" || a == "captures(none)" || a.Key() == "byval"
	})
	return lends, farOffset
}

func accessedType(f *ir.Func, loadOrStore ir.Value) *ir.Type {
	if f.Op(loadOrStore) == ir.OpStore {
		return f.Type(f.Arg(loadOrStore, 0))
	}
	return f.Type(loadOrStore)
}

func (r *Rewriter) describeSlot(s *slot) string {
	if s.passing != "" {
		return "the " + s.passing + " parameter " + r.f.Describe(s.memory)
	}
	return "the alloca " + r.f.Describe(s.memory)
}
