package escape

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// An AccessKind says what an access does.
type AccessKind uint8

// The kinds.
const (
	Read AccessKind = iota
	Write
	// Clear writes zeros.
	Clear
	// Layout moves nothing. It says that a value of the access's type lies there.
	Layout
	// Capture keeps the address, so that anything may happen to the memory at any later time.
	Capture
)

// AccessFlags say when and how surely an access happens, as seen from the function that has the pointer.
type AccessFlags uint16

// The flags.
const (
	// A collection may run between the function's entry and the access, or between the access and its return.
	AfterCollection AccessFlags = 1 << iota
	BeforeCollection
	// Always: it happens on every path that returns. Only DirectCalls has this and BeforeCollection.
	Always
	// InCallee: it is reached through a call.
	InCallee
	// Indirect: it is reached through memory, an integer, a return or an indirect call, so it may be another object's.
	Indirect
	// HoldsPointer: its type has a GC pointer. StoresInterior: the one that it writes may be no base.
	HoldsPointer
	StoresInterior
	// ReadsStale: what it reads is plain data to its function, and is relied on after a collection.
	ReadsStale
	// WritesNumber: what it writes is computed, so it is no copy of a pointer.
	WritesNumber
	// ReadsNumber: what it reads is computed with, or is of no pointer's size.
	ReadsNumber
	// WritesBits: what it writes is an integer that may well be a GC pointer, since it is an address or a word of the heap.
	WritesBits
	// Shown: the collector is shown a GC pointer that it reads. Unguarded: and no test decides whether it reads one.
	Shown
	Unguarded
	// CopiesHeap: what it writes is whole words of the managed heap.
	CopiesHeap
)

// An Access is a read or a write of Size bytes, at an offset from a pointer.
type Access struct {
	At provenance.Offset
	// Size is provenance.Far if it is not known, and 0 if unseen code may touch any part of the object.
	Size int64
	// Type is nil for a copy.
	Type  *ir.Type
	Kind  AccessKind
	Flags AccessFlags
	// Copy is the place of the memcpy that it is one end of, or 0.
	Copy diag.Pos
	// Link is the same for the two ends of one copy between a function's arguments, and otherwise 0.
	Link uint32
}

// Has reports whether the access has any of the flags.
func (a Access) Has(flags AccessFlags) bool { return a.Flags&flags != 0 }

// bearsOnPointers reports whether an access tells where GC pointers are or go.
func (a Access) bearsOnPointers() bool {
	return a.Has(HoldsPointer|ReadsStale|WritesBits) || a.Copy != 0 || a.Link != 0
}

// A localAccess is an access as a summary has it. Result is the node of what it reads.
type localAccess struct {
	Access
	pointer, result Node
}

// Effects are all the accesses through one pointer, each once.
type Effects struct {
	Accesses []Access
	// IsVague says that accesses of plain data were dropped for their number, and IsOverflowing that others were too.
	IsVague, IsOverflowing bool
}

// These keep the solver linear. Once the nodes of a module have used up its budget, each further one has room for only a few accesses.
const (
	mostPlainAccesses   = 256
	mostPointerAccesses = 1024
	fewAccesses         = 16
	leastBudget         = 1 << 18
)

// An accumulator makes the Effects of one node after another.
type accumulator struct {
	Effects
	has           map[Access]bool
	plain, others int
	budget        int
}

func (c *accumulator) reset() {
	for _, a := range c.Accesses { // clearing a map costs as much as it has ever held
		delete(c.has, a)
	}
	c.Effects, c.plain, c.others = Effects{Accesses: c.Accesses[:0]}, 0, 0
}

func (c *accumulator) add(a Access) {
	count, most, isFull := &c.plain, mostPlainAccesses, &c.IsVague
	switch {
	case c.has[a]:
		return
	case a.Size == 0: // there are only a few of these
		most = mostPointerAccesses
	case a.Has(HoldsPointer | ReadsStale):
		count, most, isFull = &c.others, mostPointerAccesses, &c.IsOverflowing
	}
	if *count >= most || c.budget < 0 && a.Size != 0 && *count >= fewAccesses {
		*isFull = true
		return
	}
	*count++
	c.has[a], c.Accesses = true, append(c.Accesses, a)
}

// result returns nil if nothing was added.
func (c *accumulator) result() *Effects {
	if len(c.Accesses) == 0 && !c.IsVague && !c.IsOverflowing {
		return nil
	}
	c.budget -= len(c.Accesses)
	return &Effects{slices.Clone(c.Accesses), c.IsVague, c.IsOverflowing}
}

// flagged returns an access at the end of a path with the flags that it has from the start.
func (p path) flagged(a Access) Access {
	for _, pair := range [...]struct {
		path
		AccessFlags
	}{{afterCollection, AfterCollection}, {beforeCollection, BeforeCollection}, {intoCallee, InCallee}, {indirect, Indirect}} {
		if p&pair.path != 0 {
			a.Flags |= pair.AccessFlags
		}
	}
	if p&(uncertain|indirect) != 0 {
		a.Flags &^= Always
	}
	return a
}

// shifted returns an access through a pointer as one through another that is so far before it.
func (a Access) shifted(by provenance.Offset) Access {
	if a.Size != 0 {
		a.At = by.Plus(a.At)
	}
	return a
}

// A Permission is something that a callee may do with the memory of an argument.
type Permission uint8

// The permissions.
const (
	MayRead Permission = 1 << iota
	MayWrite
	MayCapture
)

// PermissionsOf returns what the attributes of an argument leave open.
func PermissionsOf(attrs *ir.Attrs) Permission {
	may := MayRead | MayWrite | MayCapture
	for _, attr := range attrs.List() {
		switch attr {
		case "readnone":
			may &^= MayRead | MayWrite
		case "readonly":
			may &^= MayWrite
		case "writeonly":
			may &^= MayRead
		case "nocapture", "captures(none)", "captures(address)", "captures(address_is_null)":
			may &^= MayCapture
		}
	}
	return may
}
