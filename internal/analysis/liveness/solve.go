package liveness

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// The budget of solveInOrder: a floor that ordinary functions stay under, and a
// multiple of the function's size and of the sets found so far in blocks that are asked for.
const (
	baseBudget   = 1 << 21
	budgetFactor = 32
)

// solveInOrder grows the sets in LLVM's order. It reports false if it ran out of budget.
func (a *Analysis) solveInOrder() bool {
	f := a.f
	a.stack = a.stack[:0]
	a.stacked.Reset(f.NumBlocks())
	for _, b := range f.Blocks() {
		if len(a.blocks[b].in) > 0 {
			a.pushPreds(b)
		}
	}
	for len(a.stack) > 0 {
		if a.work > baseBudget+budgetFactor*(a.size+f.NumValues()) {
			return false
		}
		b := dense.Pop(&a.stack)
		a.stacked.Remove(b)
		if a.growOut(b) && a.growIn(b) {
			a.blocks[b].grownAt = a.clock
			a.pushPreds(b)
		}
	}
	return true
}

func (a *Analysis) pushPreds(b ir.Block) {
	preds := a.f.Preds(b)
	a.work += len(preds)
	for _, pred := range preds {
		if a.stacked.Add(pred) {
			a.stack = append(a.stack, pred)
		}
	}
}

func (a *Analysis) growOut(b ir.Block) bool {
	sets, succs := &a.blocks[b], a.f.Succs(b)
	lastMerged := sets.mergedAt
	a.clock++
	sets.mergedAt = a.clock
	if len(sets.out) == 0 && len(succs) == 1 { // sets are never changed in place, so they can be shared
		sets.out = a.blocks[succs[0]].in
		a.countGrowth(b, len(sets.out))
		return len(sets.out) > 0
	}
	a.members.Fill(len(a.definedIn), sets.out)
	added := a.list[:0]
	for _, succ := range succs {
		a.work++
		if a.blocks[succ].grownAt < lastMerged { // it has nothing new, as with most cases of a switch
			continue
		}
		a.work += len(a.blocks[succ].in)
		added = a.members.AppendNew(added, a.blocks[succ].in)
	}
	a.list, a.work = added, a.work+len(sets.out)
	if len(added) == 0 {
		return false
	}
	a.countGrowth(b, len(added))
	sets.out = a.pool.Concat(sets.out, added)
	return true
}

func (a *Analysis) growIn(b ir.Block) bool {
	sets, definedIn := &a.blocks[b], a.definedIn
	a.work += len(sets.out) + len(sets.upward)
	through := dense.Reserve(a.list[:0], len(sets.out)+len(sets.upward))
	for _, v := range sets.out {
		if definedIn[v] != b {
			through = append(through, v)
		}
	}
	in := through
	if len(sets.upward) > 0 {
		a.members.Fill(len(definedIn), through)
		in = a.members.AppendNew(through, sets.upward)
	}
	a.list = in
	if len(in) <= len(sets.in) {
		return false
	}
	a.countGrowth(b, len(in)-len(sets.in))
	sets.in = sets.out
	if len(in) != len(through) || len(through) != len(sets.out) {
		sets.in = a.pool.Copy(in)
	}
	return true
}

func (a *Analysis) countGrowth(b ir.Block, added int) {
	if a.blocks[b].sites > 0 {
		a.size += added
	}
}

// solveByValue starts afresh, and walks from each value's uses back to its
// definition. It skips the blocks whose sets nobody will ask for.
func (a *Analysis) solveByValue() {
	f := a.f
	var usedIn, usedAtEnd dense.Groups[ir.Value, ir.Block]
	for _, b := range f.Blocks() {
		sets := &a.blocks[b]
		for _, v := range sets.upward {
			usedIn.Add(v, b)
		}
		for _, v := range sets.out[:sets.phiOut] {
			usedAtEnd.Add(v, b)
		}
		sets.in, sets.out = nil, nil
	}
	usedIn.Finish(f.NumValues())
	usedAtEnd.Finish(f.NumValues())

	var anchors ir.Anchors
	anchors.Compute(f, a.isAskedFor)
	var isOut dense.Set[ir.Block]
	a.stack = a.stack[:0]
	for v := range ir.Value(f.NumValues()) {
		definition := f.DefiningBlock(v)
		markIn := func(b ir.Block) {
			if f.BlockOf(v) != b && a.stacked.Add(b) {
				a.stack = append(a.stack, b)
				if a.isAskedFor(b) {
					a.blocks[b].in = append(a.blocks[b].in, v)
				}
			}
		}
		markOut := func(b ir.Block) {
			a.work++
			if !f.IsReachable(b) {
				return
			}
			b = anchors.Above(b, definition)
			if isOut.Add(b) {
				markIn(b)
				if a.isAskedFor(b) {
					a.blocks[b].out = append(a.blocks[b].out, v)
				}
			}
		}
		a.stacked.Reset(f.NumBlocks())
		isOut.Reset(f.NumBlocks())
		for _, b := range usedIn.Of(v) {
			markIn(b)
		}
		for _, b := range usedAtEnd.Of(v) {
			markOut(b)
		}
		for len(a.stack) > 0 {
			for _, pred := range f.Preds(dense.Pop(&a.stack)) {
				markOut(pred)
			}
		}
	}
}
