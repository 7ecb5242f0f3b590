package escape

import (
	"strconv"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The managed heap has no types, and the graph does not tell its objects apart. Two things are followed there all the same.
//
// A native pointer that is stored in an object is taken to reach the loads of native pointers at the same offset in any object.
//
// An integer that is loaded from an object may be a GC pointer. It gets a node, and if that shows it to be moved across
// a collection, where no object has a number at that offset, the client looks closer.

// A HeapWord is a load from the heap of an integer that is as wide as a GC pointer.
type HeapWord struct {
	Node Node
	Pos  diag.Pos
	at   wordSet
}

// A wordSet has a bit for each word of an object. The last stands for all others.
type wordSet uint64

// startOf returns the offset of an address in its object, with each index taken as 0.
func (b *builder) startOf(address ir.Value) int64 {
	const reach = 8
	var at provenance.Offset
	for n := 0; n < reach && b.f.Op(address) == ir.OpGEP; n++ {
		at, address = at.Plus(provenance.OffsetOf(b.f.Func, address)), b.f.Arg(address, 0)
	}
	return at.Start
}

func (b *builder) wordOf(address ir.Value) wordSet {
	return 1 << min(uint64(b.startOf(address))/uint64(b.wordSize()), 63)
}

// inHeap returns the address of the cell that stands for a field in all objects.
func (b *builder) inHeap(address ir.Value) ref {
	if b.heap == 0 {
		b.heap = b.symbol(symbol{})
	}
	return b.offsetBy(ref{node: b.heap, path: native}, provenance.Offset{}.Shifted(b.startOf(address)))
}

// loadFromHeap takes an instruction whose first operand is the address.
func (b *builder) loadFromHeap(v ir.Value, typ *ir.Type) ref {
	switch {
	case b.Scope != WholeModule:
	case typ.Kind == ir.PointerKind && !b.f.Strategy.IsPointer(typ):
		return b.nativePointerAt(b.f.Arg(v, 0))
	case b.isWord(typ) && (!b.HasAddresses || !b.IsAddress(v)):
		return b.heapWord(v, b.f.Arg(v, 0))
	}
	return ref{}
}

func (b *builder) nativePointerAt(address ir.Value) ref {
	result := ref{node: b.node(), path: native}
	b.cells = append(b.cells, cellAccess{address: b.inHeap(address), value: result, words: 1})
	return result
}

func (b *builder) heapWord(reader, address ir.Value) ref {
	word := HeapWord{Node: b.node(), Pos: b.f.Pos(reader)}
	b.heapWords, b.memory.heapAddresses = append(b.heapWords, word), append(b.memory.heapAddresses, address)
	return ref{node: word.Node}
}

// storeInHeap takes the ref of the operand that is stored.
func (b *builder) storeInHeap(v, address ir.Value, value int, r ref) {
	f, stored := b.f, b.f.Arg(v, value)
	typ, op := f.Type(stored), f.Op(stored)
	if r.path&(native|managed|computed) == native && !typ.IsAggregate() && !typ.IsVector() && f.IsGCPointer(address) {
		b.use(r, Published, v)
		b.capture(r)
		b.cells = append(b.cells, cellAccess{address: b.inHeap(address), value: r, words: 1, isStore: true})
	} else {
		b.publish(r, v)
	}
	isPointer := typ.Kind != ir.IntKind && f.Strategy.Holds(typ)
	if isPointer { // the collector reads the heap
		b.use(r, Base, v)
	} else if op == ir.OpTrunc && typ.Bits >= 32 { // which has room for a distance
		b.use(b.refs[f.Arg(stored, 0)], Indexes, v)
	} else if typ.Kind == ir.IntKind {
		b.use(r, Indexes, v)
	}
	if b.isWord(typ) && (op == ir.OpInt && !f.IsZero(stored) || op >= ir.OpAdd && op <= ir.OpSIToFP) {
		b.numberWords |= b.wordOf(address)
	}
	if b.memory.storesInterior { // one message is enough
		return
	}
	// Clang stores a pointer atomically as an integer.
	if origin := b.originOf(v, value); origin == InteriorAddress || isPointer && origin != Ordinary && origin != Cursor {
		b.addSource(origin, v, value, b.sink(&b.heapSink, Base|MadeBase, v))
		b.memory.storesInterior = origin == InteriorPointer
	}
}

// copyToHeap adds a memcpy from the start of a slot.
func (b *builder) copyToHeap(call, address ir.Value, slot ref, size int64) {
	typ := b.f.ElemType(b.memory.slots.Get(slot.node))
	var sink Node
	if b.f.Strategy.Holds(typ) {
		b.addCell(cellAccess{address: slot, value: ref{node: b.sink(&sink, Base, call)}, words: b.wordsIn(size)}, typ)
	} else if 8*size == int64(b.wordBits) {
		b.addCell(cellAccess{address: slot, value: ref{node: b.sink(&sink, Published, call)}, words: 1}, typ)
	}
	b.copyNativePointers(b.inHeap(address), slot, typ, size)
}

// copyFromHeap adds a memcpy to the start of a slot. That of one word is a load, as -O0 spells it for a struct.
func (b *builder) copyFromHeap(call, address ir.Value, slot ref, size int64) {
	typ := b.f.ElemType(b.memory.slots.Get(slot.node))
	if 8*size == int64(b.wordBits) && len(typ.PointerSpaces()) == 0 {
		b.addCell(cellAccess{address: slot, value: b.heapWord(call, address), words: 1, isStore: true}, typ)
	}
	b.copyNativePointers(slot, b.inHeap(address), typ, size)
}

// copyNativePointers adds a load and a store for each native pointer in the first bytes of a type.
func (b *builder) copyNativePointers(to, from ref, typ *ir.Type, size int64) {
	if b.pathOf(typ) != native || provenance.SizeOf(b.f.Module, typ, 1) == provenance.Far {
		return
	}
	layout, step := b.f.Module.Layout, b.wordSize()
	for offset := int64(0); offset < min(size, int64(layout.Size(typ)), manyWords*step); offset += step {
		leaf, within := typ, uint64(offset)
		for leaf != nil && leaf.IsAggregate() {
			leaf, within = layout.MemberAt(leaf, within)
		}
		if leaf != nil && within == 0 && b.pathOf(leaf) == native {
			value, by := ref{node: b.node(), path: native}, provenance.Offset{}.Shifted(offset)
			b.cells = append(b.cells, cellAccess{address: b.offsetBy(from, by), value: value, words: 1},
				cellAccess{address: b.offsetBy(to, by), value: value, words: 1, isStore: true})
		}
	}
}

func (b *builder) isWordAligned(c *gc.CallSite, argument int) bool {
	attr, isStated := c.Attrs(argument).Find("align")
	if !isStated {
		return false
	}
	align, _ := strconv.Atoi(attr.Value())
	return 8*align >= int(b.wordBits)
}

// settleHeapWords keeps the words whose fate is open or bad. The nodes that have edges must be in isUsed.
func (b *builder) settleHeapWords() {
	kept := b.heapWords[:0]
	for i, word := range b.heapWords {
		uses := &b.facts[word.Node].Uses
		isKept := b.isUsed.Has(word.Node) || *uses&Stale(Published|Dereferenced) != 0
		if isKept || *uses&counted != 0 {
			word.at = b.wordOf(b.memory.heapAddresses[i])
		}
		if isKept {
			kept = append(kept, word)
		} else {
			b.numberWords, *uses = b.numberWords|word.at, 0
		}
	}
	b.heapWords = kept
}

// StaleWords returns the heap words that are made GC pointers after a collection, and those that are
// only moved across one, from an offset at which the module shows no number.
func (g *Graph) StaleWords() (converted, moved []HeapWord) {
	numbers := g.numberWords
	for _, word := range g.heapWords {
		if g.facts[word.Node].Uses&counted != 0 {
			numbers |= word.at
		}
	}
	for _, word := range g.heapWords {
		switch uses := g.facts[word.Node].Uses; {
		case uses&Stale(Converted) != 0 && !g.strategy.Tag.IsSet():
			converted = append(converted, word)
		case uses&Stale(Published|Dereferenced) != 0 && numbers&word.at == 0:
			moved = append(moved, word)
		}
	}
	return converted, moved
}
