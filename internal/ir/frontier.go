package ir

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Frontier finds where the definitions of one variable meet: their iterated
// dominance frontier, within the blocks where the variable is live.
//
// It is Sreedhar and Gao's walk: from each definition, deepest first, down the
// dominator tree, looking for edges that leave the definition's subtree. The
// walk sees only the anchors within the variable's live range, so its cost
// follows the number of definitions there and not the size of the function.
type Frontier struct {
	// anchors is nil when every block counts. Definition is where the variable is first defined.
	anchors    *Anchors
	definition Block

	region                  []Block
	inRegion, defines, seen dense.Set[Block]
	isJoin                  dense.Set[Block]
	// The tree's edges and the CFG's edges into joins, as one list for each source in hasLinks.
	links        []frontierLink
	firstLink    []int32
	hasLinks     dense.Set[Block]
	roots        []Block // a heap, deepest first
	stack, joins []Block
}

type frontierLink struct {
	to      Block
	next    int32 // or -1
	isChild bool
}

// Start takes the blocks that define a variable, and leaves the region empty.
func (w *Frontier) Start(f *Func, definitions []Block) {
	n := f.NumBlocks()
	w.region, w.anchors = w.region[:0], nil
	w.inRegion.Reset(n)
	w.defines.Reset(n)
	for _, b := range definitions {
		w.defines.Add(b)
	}
}

func (w *Frontier) include(b Block) {
	if w.inRegion.Add(b) {
		w.region = append(w.region, b)
	}
}

// above returns the block whose end gives the variable the value that it has at the end of b.
func (w *Frontier) above(b Block) Block {
	if w.anchors == nil {
		return b
	}
	return w.anchors.Above(b, w.definition)
}

// IncludeLiveRange grows the region backwards from the blocks that use the variable before defining it.
// Every definition outside definition must be in an anchor.
func (w *Frontier) IncludeLiveRange(f *Func, anchors *Anchors, definition Block, uses []Block) {
	w.anchors, w.definition = anchors, definition
	for _, b := range uses {
		if from := w.above(b); from == b || !w.defines.Has(from) {
			w.include(from)
		}
	}
	for i := 0; i < len(w.region); i++ {
		for _, pred := range f.Preds(w.region[i]) {
			if from := w.above(pred); !w.defines.Has(from) {
				w.include(from)
			}
		}
	}
}

// FindJoins returns the blocks of the region that need a phi, in order of creation.
func (w *Frontier) FindJoins(f *Func, definitions []Block) []Block {
	w.joins, w.roots = w.joins[:0], w.roots[:0]
	if !slices.ContainsFunc(w.region, func(b Block) bool { return len(f.Preds(b)) > 1 }) {
		return nil
	}
	dom := f.Dominators()
	w.linkRegion(f, dom)
	for _, b := range definitions {
		if w.hasLinks.Has(b) {
			w.pushRoot(dom, b)
		}
	}
	for len(w.roots) > 0 {
		root := w.popRoot(dom)
		if w.seen.Add(root) {
			w.stack = append(w.stack, root)
		}
		for len(w.stack) > 0 {
			w.visit(dom, dense.Pop(&w.stack), dom.Depth(root))
		}
	}
	slices.Sort(w.joins)
	return w.joins
}

func (w *Frontier) linkRegion(f *Func, dom *Dominators) {
	n := f.NumBlocks()
	w.links, w.firstLink = w.links[:0], dense.Extend(w.firstLink, n)
	w.hasLinks.Reset(n)
	w.seen.Reset(n)
	w.isJoin.Reset(n)
	for _, b := range w.region {
		w.link(w.above(dom.Parent(b)), b, true)
		if preds := f.Preds(b); len(preds) > 1 {
			for _, pred := range preds {
				w.link(w.above(pred), b, false)
			}
		}
	}
}

func (w *Frontier) link(from, to Block, isChild bool) {
	if w.hasLinks.Add(from) {
		w.firstLink[from] = -1
	}
	w.links = append(dense.Reserve(w.links, 1), frontierLink{to, w.firstLink[from], isChild})
	w.firstLink[from] = int32(len(w.links) - 1)
}

func (w *Frontier) visit(dom *Dominators, b Block, rootDepth int) {
	if !w.hasLinks.Has(b) {
		return
	}
	for i := w.firstLink[b]; i >= 0; i = w.links[i].next {
		switch to := w.links[i].to; {
		case w.links[i].isChild:
			if w.seen.Add(to) {
				w.stack = append(w.stack, to)
			}
		case dom.Depth(to) <= rootDepth && w.isJoin.Add(to):
			w.joins = append(w.joins, to)
			if !w.defines.Has(to) {
				w.pushRoot(dom, to)
			}
		}
	}
}

// container/heap would box every block, and this is the hot loop of SSA repair.
func (w *Frontier) pushRoot(dom *Dominators, b Block) {
	i := len(w.roots)
	w.roots = append(w.roots, b)
	for ; i > 0 && dom.Depth(w.roots[(i-1)/2]) < dom.Depth(b); i = (i - 1) / 2 {
		w.roots[i] = w.roots[(i-1)/2]
	}
	w.roots[i] = b
}

func (w *Frontier) popRoot(dom *Dominators) Block {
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

// IncludeAll makes the region all reachable blocks.
func (w *Frontier) IncludeAll(f *Func) {
	for _, b := range f.ReversePostorder() {
		w.include(b)
	}
}
