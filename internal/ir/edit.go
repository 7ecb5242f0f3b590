package ir

import (
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// NewBlock makes an empty block that is not yet in the layout.
func (f *Func) NewBlock() Block {
	f.blocks = append(dense.Reserve(f.blocks, 1), block{})
	return Block(len(f.blocks) - 1)
}

// PlaceBlock puts b into the layout before another block, or last if before is 0.
func (f *Func) PlaceBlock(b, before Block, pos diag.Pos) {
	prev := f.exit
	if before != 0 {
		prev = f.blocks[before].prev
	}
	placed := &f.blocks[b]
	placed.placed, placed.pos = true, pos
	f.linkBlocks(prev, b)
	f.linkBlocks(b, before)
}

// NextBlock returns the block after b in the layout, or 0.
func (f *Func) NextBlock(b Block) Block { return f.blocks[b].next }

func (f *Func) linkBlocks(prev, next Block) {
	if prev == 0 {
		f.entry = next
	} else {
		f.blocks[prev].next = next
	}
	if next == 0 {
		f.exit = prev
	} else {
		f.blocks[next].prev = prev
	}
	f.invalidateLayout()
}

// RemoveBlock deletes b and its instructions. Phis that name it are left to the caller.
func (f *Func) RemoveBlock(b Block) {
	for v := range f.Instrs(b) {
		f.Remove(v)
	}
	f.linkBlocks(f.blocks[b].prev, f.blocks[b].next)
	f.blocks[b] = block{}
}

// MarkAddressed records that a blockaddress names b, so that b must stay.
// If b is unnamed it must also be printed with the given number.
func (f *Func) MarkAddressed(b Block, number uint32) {
	f.blocks[b].addressed, f.blocks[b].number = true, number
}

// IsAddressed reports whether a blockaddress names b.
func (f *Func) IsAddressed(b Block) bool { return f.blocks[b].addressed }

// PinnedNumber returns the number by which a blockaddress names the unnamed block b, or 0.
func (f *Func) PinnedNumber(b Block) uint32 { return f.blocks[b].number }

// insert links v into b between two neighbours, either of which may be 0.
func (f *Func) insert(v Value, b Block, prev, next Value) {
	value := &f.values[v]
	value.block, value.prev, value.next = b, prev, next
	if prev == 0 {
		f.blocks[b].first = v
	} else {
		f.values[prev].next = v
	}
	if next == 0 {
		f.blocks[b].last = v
		f.invalidateEdges()
	} else {
		f.values[next].prev = v
	}
}

// Append puts v at the end of b.
func (f *Func) Append(v Value, b Block) { f.insert(v, b, f.blocks[b].last, 0) }

// Prepend puts v at the very front of b.
func (f *Func) Prepend(v Value, b Block) { f.insert(v, b, 0, f.blocks[b].first) }

// InsertBefore puts v just before another instruction.
func (f *Func) InsertBefore(v, before Value) { f.insert(v, f.BlockOf(before), f.Prev(before), before) }

// Emit makes an instruction just before another, whose location it takes.
func (f *Func) Emit(before Value, op Op, typ *Type, args ...Value) Value {
	v := f.NewValue(op, typ, args...)
	f.CopyLocation(v, before)
	f.InsertBefore(v, before)
	return v
}

// Unlink takes v out of its block, to be inserted elsewhere.
func (f *Func) Unlink(v Value) {
	value := &f.values[v]
	if value.prev == 0 {
		f.blocks[value.block].first = value.next
	} else {
		f.values[value.prev].next = value.next
	}
	if value.next == 0 {
		f.blocks[value.block].last = value.prev
		f.invalidateEdges()
	} else {
		f.values[value.next].prev = value.prev
	}
	value.block, value.prev, value.next = 0, 0, 0
}

// Remove deletes v and frees its name. Its type stays readable, and its uses are left to the caller.
func (f *Func) Remove(v Value) {
	f.Unlink(v)
	value := &f.values[v]
	value.op, value.name, value.args, value.targets = OpInvalid, nameRef{}, span{}, span{}
}

// AppendJump ends b with an unconditional branch, which it returns.
func (f *Func) AppendJump(b, to Block) Value {
	jump := f.NewValue(OpBr, Void)
	f.SetTargets(jump, to)
	f.SetPos(jump, f.BlockPos(b))
	f.Append(jump, b)
	return jump
}

// FilterIncoming keeps the entries of phi for which keep, given each entry's index, says so.
func (f *Func) FilterIncoming(phi Value, keep func(i int) bool) {
	args, targets, kept := f.Args(phi), f.Targets(phi), uint32(0)
	for i := range args {
		if keep(i) {
			args[kept], targets[kept] = args[i], targets[i]
			kept++
		}
	}
	f.values[phi].args.len, f.values[phi].targets.len = kept, kept
}

// SwapIncoming exchanges two entries of phi.
func (f *Func) SwapIncoming(phi Value, i, j int) {
	args, targets := f.Args(phi), f.Targets(phi)
	args[i], args[j], targets[i], targets[j] = args[j], args[i], targets[j], targets[i]
}

// TruncateEntries keeps the first n pairs of operand and target of a phi or a switch.
func (f *Func) TruncateEntries(v Value, n int) {
	f.values[v].args.len, f.values[v].targets.len = uint32(n), uint32(n)
	if f.Op(v) != OpPhi {
		f.invalidateEdges()
	}
}
