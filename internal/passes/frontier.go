package passes

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// A frontier finds where the definitions of one variable meet: their iterated
// dominance frontier, within the blocks where the variable is live.
//
// It is Sreedhar and Gao's walk: from each definition, deepest first, down the
// dominator tree, looking for edges that leave the definition's subtree. The
// walk stays inside the live blocks, so its cost follows the variable's live
// range and not the function.
type frontier struct {
	region                  []ssa.Block
	inRegion, defines, seen dense.Set[ssa.Block]
	isJoin                  dense.Set[ssa.Block]
	// The dominator tree within the region. A block's child is valid if it is in hasChild.
	child, sibling []ssa.Block
	hasChild       dense.Set[ssa.Block]
	roots          []ssa.Block // a heap, deepest first
	stack, joins   []ssa.Block
}

// start takes the blocks that define a variable, and leaves the region empty.
func (w *frontier) start(f *ssa.Func, definitions []ssa.Block) {
	n := f.NumBlocks()
	w.region = w.region[:0]
	w.inRegion.Reset(n)
	w.defines.Reset(n)
	for _, b := range definitions {
		w.defines.Add(b)
	}
}

func (w *frontier) include(b ssa.Block) {
	if w.inRegion.Add(b) {
		w.region = append(w.region, b)
	}
}

// includeLiveRange grows the region backwards from the blocks that use the variable before defining it.
func (w *frontier) includeLiveRange(f *ssa.Func, uses []ssa.Block) {
	for _, b := range uses {
		w.include(b)
	}
	for i := 0; i < len(w.region); i++ {
		for _, pred := range f.Preds(w.region[i]) {
			if !w.defines.Has(pred) {
				w.include(pred)
			}
		}
	}
}

// findJoins returns the blocks of the region that need a phi, in order of creation.
func (w *frontier) findJoins(f *ssa.Func, definitions []ssa.Block) []ssa.Block {
	w.joins, w.roots = w.joins[:0], w.roots[:0]
	if !slices.ContainsFunc(w.region, func(b ssa.Block) bool { return len(f.Preds(b)) > 1 }) {
		return nil
	}
	dom := f.Dominators()
	w.linkRegion(f, dom)
	for _, b := range definitions {
		w.pushRoot(dom, b)
	}
	for len(w.roots) > 0 {
		root := w.popRoot(dom)
		if w.seen.Add(root) {
			w.stack = append(w.stack, root)
		}
		for len(w.stack) > 0 {
			w.visit(f, dom, dense.Pop(&w.stack), dom.Depth(root))
		}
	}
	slices.Sort(w.joins)
	return w.joins
}

func (w *frontier) linkRegion(f *ssa.Func, dom *ssa.Dominators) {
	n := f.NumBlocks()
	w.child, w.sibling = dense.Extend(w.child, n), dense.Extend(w.sibling, n)
	w.hasChild.Reset(n)
	w.seen.Reset(n)
	w.isJoin.Reset(n)
	for _, b := range w.region {
		parent := dom.Parent(b)
		if w.hasChild.Add(parent) {
			w.child[parent] = 0
		}
		w.sibling[b], w.child[parent] = w.child[parent], b
	}
}

func (w *frontier) visit(f *ssa.Func, dom *ssa.Dominators, b ssa.Block, rootDepth int) {
	for _, succ := range f.Succs(b) {
		if w.inRegion.Has(succ) && dom.Depth(succ) <= rootDepth && w.isJoin.Add(succ) {
			if w.joins = append(w.joins, succ); !w.defines.Has(succ) {
				w.pushRoot(dom, succ)
			}
		}
	}
	if w.hasChild.Has(b) {
		for child := w.child[b]; child != 0; child = w.sibling[child] {
			if w.seen.Add(child) {
				w.stack = append(w.stack, child)
			}
		}
	}
}

// container/heap would box every block, and this is the hot loop of SSA repair.
func (w *frontier) pushRoot(dom *ssa.Dominators, b ssa.Block) {
	i := len(w.roots)
	w.roots = append(w.roots, b)
	for ; i > 0 && dom.Depth(w.roots[(i-1)/2]) < dom.Depth(b); i = (i - 1) / 2 {
		w.roots[i] = w.roots[(i-1)/2]
	}
	w.roots[i] = b
}

func (w *frontier) popRoot(dom *ssa.Dominators) ssa.Block {
	deepest := w.roots[0]
	last := dense.Pop(&w.roots)
	if len(w.roots) == 0 {
		return deepest
	}
	i := 0
	for child := 1; child < len(w.roots); child = 2*i + 1 {
		if child+1 < len(w.roots) && dom.Depth(w.roots[child+1]) > dom.Depth(w.roots[child]) {
			child++
		}
		if dom.Depth(w.roots[child]) <= dom.Depth(last) {
			break
		}
		w.roots[i], i = w.roots[child], child
	}
	w.roots[i] = last
	return deepest
}
