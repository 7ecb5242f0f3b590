// Package escape follows values through a whole module, and says what becomes of each.
//
// # The graph
//
// A node stands for a value that comes from elsewhere: a parameter, the result of a call, a load from
// native memory, or the address of an object (an alloca, a global, a block from malloc). An edge says
// that one node's value may become another's. What a function does with a value between two nodes is
// folded into the edge: whether a collection may run meanwhile, and what offset is added.
//
// Each function leaves a Summary, which is its part of the graph. Solve joins the summaries. A direct
// call joins its arguments to the callee's parameters, and an indirect one to those of every function
// of its type whose address is taken. A store is joined to the loads that may read it by way of a node
// for the memory cell, which Steensgaard's unification finds (classes.go).
//
// # The facts
//
// Facts flow backwards, from a use to all that may reach it, so no fact depends on the depth of calls:
//
//   - Uses says what the value must be fit for. An edge that crosses a collection turns a use into a stale one.
//   - Accesses are the reads and writes of the memory that the value points to.
//
// The client then compares the facts of a node with what it knows of the value there. In
//
//	define void @show(i64 %bits) gc "statepoint-example" {
//	  call void @poll()
//	  %raw = inttoptr i64 %bits to ptr
//	  store i8 0, ptr %raw
//	  ret void
//	}
//	define void @f(ptr addrspace(1) %p) gc "statepoint-example" {
//	  %address = ptrtoint ptr addrspace(1) %p to i64
//	  call void @show(i64 %address)
//	  ret void
//	}
//
// the node of %bits gets the use Stale(Dereferenced). The summary of @f has a Source at that node,
// which says that an object's address goes in. Together they are a fault.
//
// Code outside the module is an end: what it is handed counts as Published, and is its business.
// So is the managed heap, whose words the collector knows, but for what heap.go follows. The cost is linear in the size of the module.
package escape

import "github.com/rs4gc/rs4gc/internal/support/diag"

// Uses is a set of things that may become of a value.
type Uses uint16

// The uses. The first four go wrong if the value is an address and a collection has come between.
const (
	// Dereferenced: it locates memory, or is made a GC pointer.
	Dereferenced Uses = 1 << iota
	// Published: it is stored, compared with an address, or handed to code outside the module.
	Published
	// Tested: it decides a branch or a select.
	Tested
	// Converted: it is made a GC pointer, with no more than a constant added.
	Converted
	_
	_
	_
	_
	// Base: the collector is shown it as the start of an object.
	Base
	// MadeBase: it is made a GC pointer first. OffsetBase: and before that an offset is added to it.
	MadeBase
	OffsetBase
	// InGlobal: it is stored as a GC pointer in a global, which may be a root.
	InGlobal
	// Reported: a callee leaves GC pointers in the memory that it points to, and counts on the owner to report them.
	Reported
	// Outside: code outside the module may keep it.
	Outside
	// counted: it is a word that is computed with, or is shown to outside code, as a number would be.
	counted
	// Indexes: it is added to a GC pointer, or is stored in the heap, from where it may be.
	Indexes

	timely     = Dereferenced | Published | Tested | Converted
	staleShift = 4
	anyStale   = timely << staleShift
)

// Stale returns the uses that are the given ones with a collection before them.
func Stale(uses Uses) Uses { return uses & timely << staleShift }

// A Fact is the uses of a node, each kind with a place where it happens.
type Fact struct {
	Uses                      Uses
	freshAt, staleAt, otherAt diag.Pos
}

// Witness returns the place of one of the given uses.
func (f Fact) Witness(uses Uses) diag.Pos {
	switch uses &= f.Uses; {
	case uses&anyStale != 0:
		return f.staleAt
	case uses&timely != 0:
		return f.freshAt
	}
	return f.otherAt
}

func factAt(uses Uses, pos diag.Pos) Fact { return Fact{uses, pos, pos, pos} }

func (f *Fact) add(other Fact) {
	gained := other.Uses &^ f.Uses
	// A dereference shows best that a value is an address.
	if gained&Dereferenced != 0 || f.Uses&timely == 0 {
		f.freshAt = other.freshAt
	}
	if gained&Stale(Dereferenced) != 0 || f.Uses&anyStale == 0 {
		f.staleAt = other.staleAt
	}
	if gained&^(timely|anyStale|Outside|counted|Indexes) != 0 {
		f.otherAt = other.otherAt
	}
	f.Uses |= gained
}

// A path says what happens to a value on its way along an edge.
type path uint16

const (
	// crossing: a collection may run on the way.
	crossing path = 1 << iota
	// computed: it is mixed with variables, so an address may have become a length or a hash.
	computed
	// displaced: an integer that is more than a tag is added.
	displaced
	// managed: it is a GC pointer for part of the way. The collector keeps that fresh, so only its base matters.
	managed
	// madePointer: it is cast to a GC pointer.
	madePointer
	// native: it is a pointer to native memory, or holds one.
	native
	// indirect: it goes through memory, an integer, a return or an indirect call, where the graph only knows what may happen.
	indirect
	// uncertain: it may also not go this way, as at a phi or at a call that some paths skip.
	uncertain
	// copied: the memory that it points to is copied, so that only its layout flows back.
	copied
	// plainGlobal: it points to a global whose type has no GC pointer, so only accesses of such pointers tell anything.
	plainGlobal
	// stored: it goes into a cell, which other values may share.
	stored
	// The remaining three describe a call: it is one, and a collection may come before it or after it in its function.
	intoCallee
	afterCollection
	beforeCollection
)

// uses returns what the uses at the end of a path mean at its start.
func (p path) uses(u Uses) Uses {
	if p&madePointer != 0 && u&Base != 0 {
		u |= MadeBase
	}
	if p&displaced != 0 && u&MadeBase != 0 {
		u |= OffsetBase
	}
	switch {
	case p&copied != 0:
		return 0
	case p&managed != 0:
		return u & (Base | MadeBase | OffsetBase | InGlobal)
	case p&computed != 0:
		u &^= Indexes | Published | Converted | Stale(Published|Converted)
	}
	if p&stored != 0 {
		u &^= counted
	}
	if p&crossing != 0 {
		u |= Stale(u)
	}
	return u
}

// carry is uses with the witnesses.
func (p path) carry(f Fact) Fact {
	before := (p &^ crossing).uses(f.Uses)
	if p&crossing != 0 && (before&anyStale == 0 || before&(Dereferenced|Stale(Dereferenced)) == Dereferenced) {
		f.staleAt = f.freshAt
	}
	f.Uses = p.uses(f.Uses)
	return f
}
