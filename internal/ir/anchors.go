package ir

import "github.com/rs4gc/rs4gc/internal/support/dense"

// Anchors thins the CFG down to the blocks where something of interest happens,
// and those where paths from two such blocks meet. Every other block has an
// anchor that dominates it, with nothing of interest on any path between the
// two. A backward walk can jump straight there, so that many values that live
// through a long quiet stretch cost nothing in it.
type Anchors struct {
	anchor      []Block
	dom         *Dominators
	interesting []Block
	frontier    Frontier
}

// Compute finds the anchors of the reachable blocks.
func (a *Anchors) Compute(f *Func, isInteresting func(Block) bool) {
	a.anchor, a.dom, a.interesting = dense.Zeroed(a.anchor, f.NumBlocks()), f.Dominators(), a.interesting[:0]
	a.anchor[f.entry] = f.entry
	for _, b := range f.ReversePostorder() {
		if isInteresting(b) {
			a.anchor[b], a.interesting = b, append(a.interesting, b)
		}
	}
	a.frontier.Start(f, a.interesting)
	a.frontier.IncludeAll(f)
	for _, b := range a.frontier.FindJoins(f, a.interesting) {
		a.anchor[b] = b
	}
	for _, b := range f.ReversePostorder() {
		if a.anchor[b] == 0 {
			a.anchor[b] = a.anchor[a.dom.Parent(b)]
		}
	}
}

// Above returns the anchor of b, which may be b, or else definition if that is nearer. That must dominate b.
func (a *Anchors) Above(b, definition Block) Block {
	if anchor := a.anchor[b]; a.dom.Depth(anchor) > a.dom.Depth(definition) {
		return anchor
	}
	return definition
}
