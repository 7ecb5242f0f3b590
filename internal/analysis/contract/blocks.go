package contract

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file looks closer at the blocks from malloc that have GC pointers. The graph does not know the order of
// accesses, so the function that allocates such a block is read again.

// shownWords returns the words of a block that does not start as zeros from which the collector is shown a pointer.
func (s *subject) shownWords() (words []slots.Cell) {
	const mostWords = 16
	for _, a := range s.Accesses {
		if s.IsSet || a.Kind != escape.Read || !a.Has(escape.Shown) || a.At.Stride != 0 || a.At.Start < 0 {
			continue
		}
		if word := (slots.Cell{Offset: a.At.Start + firstPointerIn(a.Type, s.strategy, s.layout), Size: 1}); len(words) < mostWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// hasCursor reports a block that may hold the cursor of an allocator. That is trusted to start an object, so the runtime must know of it.
func (s *subject) hasCursor() bool {
	return slices.ContainsFunc(s.Accesses, func(a escape.Access) bool { return a.Has(escape.StoresInterior) })
}

// inspectBlocks clears IsExposed for scratch memory, and sets isReadUnset.
func (j *judge) inspectBlocks(all []subject) {
	var blocks []*subject
	var nodes []escape.Node
	var owners []*ir.Global
	byOwner := map[*ir.Global][]*subject{}
	for i := range all {
		s := &all[i]
		if s.Kind != escape.Allocation || s.Uses&escape.Outside != 0 || !s.holdsUnknownPointer() && len(s.shownWords()) == 0 {
			continue
		}
		if s.owner != nil && byOwner[s.owner] == nil {
			owners = append(owners, s.owner)
		}
		blocks, nodes, byOwner[s.owner] = append(blocks, s), append(nodes, s.Node), append(byOwner[s.owner], s)
	}
	if len(blocks) == 0 {
		return
	}
	for i, writes := range j.graph.Writes(nodes) {
		blocks[i].isReadUnset = !writes.IsVague && !writes.IsOverflowing && slices.ContainsFunc(blocks[i].shownWords(), func(word slots.Cell) bool {
			return !slices.ContainsFunc(writes.Accesses, func(a escape.Access) bool {
				return a.Size == 0 || a.At.Stride != 0 || a.At.Start <= word.Offset && word.Offset < a.At.Start+a.Size
			})
		})
	}
	j.module.EachBody(owners, func(i int, f *ir.Func) {
		j.module.inspectOwner(gc.Manage(f, j.module.StrategyOf(owners[i])), byOwner[owners[i]])
	})
}

func (m *Module) inspectOwner(f *gc.Func, blocks []*subject) {
	at := map[diag.Pos]ir.Value{}
	for v := range f.AllInstrs() {
		if f.Op(v).IsCall() && f.Type(v).Kind == ir.PointerKind {
			at[f.Pos(f.CallOf(v))] = v
		}
	}
	var calls []ir.Value
	blocks = slices.DeleteFunc(blocks, func(s *subject) bool { return at[s.Pos] == 0 })
	for _, s := range blocks {
		calls = append(calls, at[s.Pos])
	}
	memory := m.slotContext().FindWithBlocks(f, m.Policy.Survey(f), calls)
	for i, slot := range memory.Slots[len(memory.Slots)-len(calls):] {
		isIndirect := func(a escape.Access) bool { return a.Has(escape.Indirect) }
		if s := blocks[i]; slot.IsConfined() && !slices.ContainsFunc(s.Accesses, isIndirect) {
			s.IsExposed = s.IsExposed && (s.hasCursor() || !memory.IsScratch(slot))
			s.isReadUnset = s.isReadUnset || slices.ContainsFunc(s.shownWords(), func(word slots.Cell) bool { return memory.IsReadUnset(slot, word) })
		}
	}
}
