package escape

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file summarizes what moves memory without naming its type: memcpy, memset, and an integer that is loaded and stored again.

// A rawRead is a load of an integer from native memory. Access is the index of its access, or -1.
type rawRead struct {
	load    ir.Value
	pointer ref
	access  int
}

func (b *builder) noteRawRead(load ir.Value, pointer ref, access int) {
	m := &b.memory
	m.rawReads = append(m.rawReads, rawRead{load, pointer, access})
	m.reads.Set(load, int32(len(m.rawReads)))
}

// linkOf returns the Link of a store, and gives the same to the load of what it stores. It is 0 unless they make a copy,
// as instcombine makes of a small memcpy and as a loop over words or bytes does.
func (b *builder) linkOf(stored ir.Value, to ref) uint32 {
	f, m := b.f, &b.memory
	if m.reads.Get(stored) == 0 || b.crosses(stored) || to.path&native == 0 {
		return 0
	}
	read := &m.rawReads[m.reads.Get(stored)-1]
	isOwn := func(pointer ref) bool { return m.slots.Get(pointer.node) != 0 }
	// The owner of a slot follows its words itself, and bytes as far as its other slots.
	if isByte := f.Type(stored).Scalar().Bits < 32; isOwn(read.pointer) && isOwn(to) || !isByte && (isOwn(read.pointer) || isOwn(to)) {
		return 0
	}
	if read.access < 0 {
		read.access = b.addAccess(read.pointer, b.typedAccess(Read, f.Type(stored)), read.load)
	}
	b.accesses[read.access].Link = uint32(f.Pos(read.load))
	return b.accesses[read.access].Link
}

func (b *builder) visitFill(call ir.Value) {
	f, pointer := b.f, b.operand(b.f.Arg(call, 0))
	if pointer.node == 0 || pointer.path&managed != 0 {
		return
	}
	size, isExact := provenance.LengthOf(f.Func, f.Arg(call, 2))
	fill := Access{Kind: Write, Type: ir.I8, Size: size}
	if f.IsZero(f.Arg(call, 1)) {
		fill.Kind, fill.Type = Clear, nil
	}
	if !isExact {
		pointer = pointer.along(uncertain)
	}
	b.use(pointer, Dereferenced, call)
	if size > 0 {
		b.access(pointer, fill, call)
	}
}

// visitCopy adds a memcpy under any of its names.
func (b *builder) visitCopy(call ir.Value, c *gc.CallSite) {
	f, m := b.f, &b.memory
	to, from := b.operand(c.Args[0]), b.operand(c.Args[1])
	if to.node == 0 && from.node == 0 {
		return
	}
	b.use(to, Dereferenced, call)
	b.use(from, Dereferenced, call)
	size, isExact := provenance.LengthOf(f.Func, c.Args[2])
	if size == 0 {
		return
	}
	if !isExact {
		to, from = to.along(uncertain), from.along(uncertain)
	}
	toSlot, fromSlot := m.slots.Get(to.node), m.slots.Get(from.node)
	end := Access{Size: size, Copy: f.Pos(call)}
	if to.path&from.path&native != 0 && toSlot == 0 && fromSlot == 0 {
		end.Link = uint32(end.Copy)
	}
	if f.IsGCPointer(c.Args[1]) && b.isWordAligned(c, 1) {
		end.Flags = CopiesHeap
	}
	for kind, pair := range [...][2]ref{Read: {from, to}, Write: {to, from}} {
		pointer, other := pair[0], pair[1]
		if pointer.path&native == 0 {
			continue
		}
		end.Kind = AccessKind(kind)
		b.access(pointer, end, call)
		// Memory that is copied to or from one of the function's slots has that slot's layout.
		if at, slot := b.offsets.at(other.offset), m.slots.Get(other.node); slot != 0 && m.slots.Get(pointer.node) == 0 && at.Stride == 0 && isExact {
			window := b.node()
			b.edges = append(b.edges, edge{from: pointer.along(copied), to: window, detail: uint32(min(size, math.MaxInt32))})
			b.merge(b.offsetBy(ref{node: window}, provenance.Offset{}.Shifted(-at.Start)).along(copied), other.node)
			b.access(ref{node: other.node, path: native}, b.typedAccess(Layout, f.ElemType(slot)), 0)
		}
	}
	b.alias(to, from)
	b.copyNumbers(call, to, from, size)
	if toSlot != 0 && size == b.wordSize() && !f.ElemType(toSlot).IsAggregate() && !f.Strategy.Holds(f.ElemType(toSlot)) { // a load, as -O0 spells it
		if word := b.load(call, from, f.ElemType(toSlot)); word.node != 0 {
			b.addCell(cellAccess{address: to, value: word, words: 1, isStore: true}, f.ElemType(toSlot))
		}
	}
	switch {
	case fromSlot != 0 && from.offset == 0 && f.IsGCPointer(c.Args[0]):
		b.copyToHeap(call, c.Args[0], from, size)
	case toSlot != 0 && to.offset == 0 && f.IsGCPointer(c.Args[1]):
		b.copyFromHeap(call, c.Args[1], to, size)
	}
}

func (b *builder) alias(x, y ref) {
	if x.path&y.path&native != 0 && (x.path|y.path)&managed == 0 {
		b.aliases = append(b.aliases, [2]ref{x, y})
	}
}
