package safepoints

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Timeline places instructions relative to the calls during which objects may move.
type Timeline struct {
	f        *ir.Func
	Position []int32
	// Collections counts those that come before an instruction in layout order.
	Collections []int32
	collects    dense.Set[ir.Value]
	// leadsToOne has the blocks from whose end some path reaches a collection.
	leadsToOne dense.Set[ir.Block]
	// Resumptions are the returns_twice calls that a collection may follow. They count as collections too.
	Resumptions []ir.Value
	// budget is the work that is left for the walks over slots, which would otherwise be quadratic.
	budget int
}

// NewTimeline returns the timeline of f as it is now. It lasts until the next one is made.
func NewTimeline(f *ir.Func, found *Survey) *Timeline {
	t := ir.Scratch[Timeline](f)
	t.f, t.Resumptions = f, t.Resumptions[:0]
	const leastBudget, budgetPerValue = 1 << 21, 64
	t.budget = leastBudget + budgetPerValue*f.NumValues()
	t.collects.Reset(f.NumValues())
	t.leadsToOne.Reset(f.NumBlocks())
	var stack []ir.Block
	for _, call := range found.Collections() {
		t.collects.Add(call)
		if b := f.BlockOf(call); len(stack) == 0 || stack[len(stack)-1] != b {
			stack = append(stack, b)
		}
	}
	for len(stack) > 0 {
		for _, pred := range f.Preds(dense.Pop(&stack)) {
			if t.leadsToOne.Add(pred) {
				stack = append(stack, pred)
			}
		}
	}
	t.count()
	for _, call := range found.ReturnsTwice {
		if t.CollectionFollows(call) {
			t.Resumptions = append(t.Resumptions, call)
		}
	}
	if len(t.Resumptions) > 0 {
		for _, call := range t.Resumptions {
			t.collects.Add(call)
		}
		t.count()
	}
	return t
}

func (t *Timeline) count() {
	f := t.f
	t.Position, t.Collections = dense.Zeroed(t.Position, f.NumValues()), dense.Zeroed(t.Collections, f.NumValues())
	var position, count int32
	for v := range f.AllInstrs() {
		position++
		t.Position[v], t.Collections[v] = position, count
		if t.collects.Has(v) {
			count++
		}
	}
}

// Spend reports whether the budget allows more work. If not, the caller assumes the worst.
func (t *Timeline) Spend(work int) bool {
	t.budget -= work
	return t.budget >= 0
}

// Collects reports whether objects may move during an instruction.
func (t *Timeline) Collects(v ir.Value) bool { return t.collects.Has(v) }

// CollectionsThrough counts the collections up to and including v.
func (t *Timeline) CollectionsThrough(v ir.Value) int32 {
	if t.collects.Has(v) {
		return t.Collections[v] + 1
	}
	return t.Collections[v]
}

// CollectionFollows reports whether objects may move on some path after an instruction.
func (t *Timeline) CollectionFollows(v ir.Value) bool {
	b := t.f.BlockOf(v)
	return t.leadsToOne.Has(b) || t.CollectionsThrough(t.f.Last(b)) > t.CollectionsThrough(v)
}
