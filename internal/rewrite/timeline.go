package rewrite

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A timeline places instructions relative to the calls during which objects may move.
type timeline struct {
	f        *ir.Func
	position []int32
	// collections counts those that come before an instruction in layout order.
	collections []int32
	collects    dense.Set[ir.Value]
	// leadsToOne has the blocks from whose end some path reaches a collection.
	leadsToOne dense.Set[ir.Block]
	// resumptions are the returns_twice calls that a collection may follow. They count as collections too.
	resumptions []ir.Value
	// A block is seen once with no collection behind a walk, and once with one.
	seen [2]dense.Set[ir.Block]
	// budget is the work that is left for the walks over slots, which would otherwise be quadratic.
	budget int
}

func (t *timeline) build(f *ir.Func, found *survey) {
	t.f, t.resumptions = f, t.resumptions[:0]
	const leastBudget, budgetPerValue = 1 << 21, 64
	t.budget = leastBudget + budgetPerValue*f.NumValues()
	t.collects.Reset(f.NumValues())
	t.leadsToOne.Reset(f.NumBlocks())
	var stack []ir.Block
	for _, call := range found.collections() {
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
	for _, call := range found.returnsTwice {
		if t.collectionFollows(call) {
			t.resumptions = append(t.resumptions, call)
		}
	}
	if len(t.resumptions) > 0 {
		for _, call := range t.resumptions {
			t.collects.Add(call)
		}
		t.count()
	}
}

func (t *timeline) count() {
	f := t.f
	t.position, t.collections = dense.Zeroed(t.position, f.NumValues()), dense.Zeroed(t.collections, f.NumValues())
	var position, count int32
	for v := range f.AllInstrs() {
		position++
		if t.position[v], t.collections[v] = position, count; t.collects.Has(v) {
			count++
		}
	}
}

// spend reports whether the budget allows more work. If not, the caller assumes the worst.
func (t *timeline) spend(work int) bool {
	t.budget -= work
	return t.budget >= 0
}

// collectionsThrough counts the collections up to and including v.
func (t *timeline) collectionsThrough(v ir.Value) int32 {
	if t.collects.Has(v) {
		return t.collections[v] + 1
	}
	return t.collections[v]
}

// collectionFollows reports whether objects may move on some path after an instruction.
func (t *timeline) collectionFollows(v ir.Value) bool {
	b := t.f.BlockOf(v)
	return t.leadsToOne.Has(b) || t.collectionsThrough(t.f.Last(b)) > t.collectionsThrough(v)
}
