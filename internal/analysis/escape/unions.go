package escape

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file finds the numbers that leave a slot as GC pointers. An ABI passes a union in the type of one member, whichever is set:
//
//	store i64 %n, ptr %union
//	%coerced = load ptr addrspace(1), ptr %union   ; Unguarded
//	call void @show(i1 false, ptr addrspace(1) %coerced)
//
// A program that means the pointer tests its tag first, so a branch lies between the store and the load.

// A numberStore is an instruction that puts a number at an offset in one of the function's slots.
type numberStore struct {
	instr  ir.Value
	offset int64
}

// isNumber reports a value that is not read from memory as it is, and that the collector cannot tell from a pointer.
func (b *builder) isNumber(v ir.Value) bool {
	f, typ := b.f, b.f.Type(v)
	isCopy := f.Op(v) == ir.OpLoad && b.memory.variables.Get(f.Arg(v, 0)) == nil || b.memory.reads.Get(v) != 0
	return (typ.Kind == ir.IntKind || typ.Kind == ir.FloatKind) && !isCopy && !f.Strategy.Tag.IsSet()
}

// noteSlotStore takes a write to one of the function's allocas.
func (b *builder) noteSlotStore(store ir.Value, slot ref, written Access) {
	m, at := &b.memory, b.offsets.at(slot.offset)
	switch {
	case at.Stride != 0 || b.Scope != WholeModule:
	case written.Has(HoldsPointer) && m.numbers[slot.node] != nil:
		m.numbers[slot.node] = slices.DeleteFunc(m.numbers[slot.node], func(n numberStore) bool {
			return n.offset >= at.Start && n.offset < at.Start+written.Size && b.leadsStraightTo(n.instr, store)
		})
	case written.Has(WritesNumber):
		b.addNumber(slot.node, numberStore{store, at.Start})
	}
}

func (b *builder) addNumber(slot Node, n numberStore) {
	const mostStores = 16
	m := &b.memory
	// Most slots without GC pointers never hold one. That of a bare union may be typed as its number.
	typ := b.f.ElemType(m.slots.Get(slot))
	if typ.Kind == ir.ArrayKind && typ.Elem != ir.I8 && !b.f.Strategy.Holds(typ) {
		return
	}
	if m.numbers == nil {
		m.numbers = map[Node][]numberStore{}
	}
	known := m.numbers[slot]
	m.numbers[slot] = append(known[max(len(known)-mostStores+1, 0):], n)
}

// takeNumbers returns the numbers that an instruction is sure to find in a range of a slot, and adds their accesses.
func (b *builder) takeNumbers(reader ir.Value, slot ref, size int64) (taken []numberStore) {
	at := b.offsets.at(slot.offset)
	for _, n := range b.memory.numbers[slot.node] {
		if at.Stride == 0 && n.offset >= at.Start && n.offset < at.Start+size && b.leadsStraightTo(n.instr, reader) {
			b.addAccess(ref{node: slot.node}, Access{At: provenance.Offset{}.Shifted(n.offset), Size: 1, Kind: Write, Flags: WritesNumber}, 0)
			taken = append(taken, n)
		}
	}
	return taken
}

// copyNumbers carries the numbers of a slot along a memcpy.
func (b *builder) copyNumbers(call ir.Value, to, from ref, size int64) {
	taken := b.takeNumbers(call, from, size)
	if at := b.offsets.at(to.offset); b.memory.slots.Get(to.node) != 0 && at.Stride == 0 {
		for _, n := range taken {
			b.addNumber(to.node, numberStore{call, n.offset + at.Start - b.offsets.at(from.offset).Start})
		}
	}
}

// readsUnguarded reports a load that is sure to get a number, that takes a byval argument as it comes, or that hands on a pointer with its tag.
func (b *builder) readsUnguarded(load ir.Value, pointer ref, read Access) bool {
	if b.f.BlockOf(load) == b.f.Entry() && b.isByVal(pointer.node) {
		return true
	}
	return len(b.takeNumbers(load, pointer, read.Size)) > 0 || read.Type.IsAggregate() || b.goesWithNeighbor(load, pointer)
}

func (b *builder) isByVal(node Node) bool {
	i := int(node - paramOf(b.own, 0))
	if i < 0 || i >= len(b.f.Params) || !b.f.Global.Param(i).Has(ir.ArgumentABI) {
		return false
	}
	_, isCopied := b.f.Global.Param(i).Find("byval")
	return isCopied
}

// goesWithNeighbor reports a load that is passed or returned at once beside the data of the word before it, as a struct in two registers is.
func (b *builder) goesWithNeighbor(load ir.Value, pointer ref) bool {
	const reach = 4
	f := b.f
	for n, user := 0, f.Next(load); n < reach && user != 0; n, user = n+1, f.Next(user) {
		var before ir.Value
		switch args := f.Args(user); {
		case f.Op(user) == ir.OpInsertValue && args[1] == load && f.Op(args[0]) == ir.OpInsertValue:
			before = f.Arg(args[0], 1)
		case f.Op(user).IsCall() && slices.Index(args, load) > 0:
			before = args[slices.Index(args, load)-1]
		}
		if before == 0 || f.Op(before) != ir.OpLoad || f.Type(before).Kind != ir.IntKind || f.BlockOf(before) != f.BlockOf(load) {
			continue
		}
		tag := b.refs[f.Arg(before, 0)]
		return tag.node == pointer.node && 8*(b.offsets.at(pointer.offset).Start-b.offsets.at(tag.offset).Start) == int64(b.wordBits)
	}
	return false
}

// leadsStraightTo reports whether only unconditional branches lie between an instruction and a later one in the sweep.
func (b *builder) leadsStraightTo(first, second ir.Value) bool {
	const reach = 8
	block := b.f.BlockOf(first)
	for n := 0; n < reach && block != b.f.BlockOf(second) && len(b.f.Succs(block)) == 1; n++ {
		block = b.f.Succs(block)[0]
	}
	return block == b.f.BlockOf(second)
}
