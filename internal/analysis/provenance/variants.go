package provenance

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file finds the words of the heap that are numbers in one variant of an object and GC pointers in another:
//
//	%tag = load i64, ptr addrspace(1) %node
//	%at = getelementptr i8, ptr addrspace(1) %node, i64 8
//	switch i64 %tag, label %leaf [ i64 1, label %pair ]
//	leaf:
//	  %number = load i64, ptr addrspace(1) %at
//	pair:
//	  %left = load ptr addrspace(1), ptr addrspace(1) %at

// A word is at an offset from a pointer, with each index taken as 0.
type word struct {
	object ir.Value
	offset int64
}

func (t *Traits) wordAt(address ir.Value) word {
	const reach = 8 // keeps a long chain linear
	var at Offset
	for range reach {
		if address = t.Definition(address); t.f.Op(address) != ir.OpGEP {
			break
		}
		at, address = at.Plus(OffsetOf(t.f.Func, address)), t.f.Arg(address, 0)
	}
	return word{t.Root(address), at.Start}
}

// IsNumberOfVariant reports an integer load from a word that its function also loads as a GC pointer,
// but only in other arms of a branch on what the object holds.
func (t *Traits) IsNumberOfVariant(load ir.Value) bool {
	const mostBlocks = 128 // keeps the search linear
	f := t.f
	if f.Op(load) != ir.OpLoad {
		return false
	}
	if t.pointerLoads == nil {
		t.pointerLoads = map[word][]ir.Block{}
		for v := range f.AllInstrs() {
			if f.Op(v) == ir.OpLoad && f.IsGCPointer(v) && f.IsGCPointer(f.Arg(v, 0)) {
				at := t.wordAt(f.Arg(v, 0))
				t.pointerLoads[at] = append(t.pointerLoads[at], f.BlockOf(v))
			}
		}
	}
	at := t.wordAt(f.Arg(load, 0))
	blocks := t.pointerLoads[at]
	return len(blocks) > 0 && len(blocks) <= mostBlocks && !slices.ContainsFunc(blocks, func(b ir.Block) bool {
		branch := branchBetween(f.Func, f.BlockOf(load), b)
		return branch == 0 || !t.isComputedFrom(f.Arg(branch, 0), at.object)
	})
}

// branchBetween returns the branch or switch that has two blocks in different arms, or 0.
func branchBetween(f *ir.Func, x, y ir.Block) ir.Value {
	const reach, mostCases = 64, 32
	tree := f.Dominators()
	for n := 0; n < reach && x != y && x != 0 && y != 0; n++ {
		switch fork := tree.Parent(x); {
		case fork != 0 && fork == tree.Parent(y):
			isArm := func(b ir.Block) bool {
				return len(f.Preds(b)) <= mostCases && !slices.ContainsFunc(f.Preds(b), func(pred ir.Block) bool { return pred != fork })
			}
			if branch := f.Last(fork); (f.Op(branch) == ir.OpBr || f.Op(branch) == ir.OpSwitch) && isArm(x) && isArm(y) {
				return branch
			}
			return 0
		case tree.Depth(x) > tree.Depth(y):
			x = fork
		default:
			y = tree.Parent(y)
		}
	}
	return 0
}

func (t *Traits) isComputedFrom(condition, object ir.Value) bool {
	var search Search
	for v := search.Start(condition); v != 0; v = search.Next() {
		if v = t.Root(v); v == object {
			return true
		}
		if t.f.Op(v).IsInstruction() {
			search.Add(t.f.Args(v)...)
		}
	}
	return false
}
