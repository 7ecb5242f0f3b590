package ir

import "github.com/rs4gc/rs4gc/internal/support/dense"

// Anchors thins the CFG down to the blocks where something of interest happens,
// and those where paths from two such blocks meet. Every other block has an
// anchor that dominates it, with nothing of interest on any path between the
// two. A backward walk can jump straight there, so that many values that live
// through a long quiet stretch cost nothing in it.
type Anchors struct {
	anchor []Block
	dom    *Dominators
}

// Compute finds the anchors of the reachable blocks. Loop headers are always anchors.
func (a *Anchors) Compute(f *Func, isInteresting func(Block) bool) {
	a.anchor, a.dom = dense.Zeroed(a.anchor, f.NumBlocks()), f.Dominators()
	for _, b := range f.ReversePostorder() {
		var shared Block
		for i, pred := range f.Preds(b) {
			if i == 0 {
				shared = a.anchor[pred]
			} else if a.anchor[pred] != shared {
				shared = 0
			}
		}
		a.anchor[b] = shared
		if shared == 0 || isInteresting(b) {
			a.anchor[b] = b
		}
	}
}

// Above returns the anchor of b, which may be b, or else home if that is nearer. Home must dominate b.
func (a *Anchors) Above(b, home Block) Block {
	if anchor := a.anchor[b]; a.dom.Depth(anchor) > a.dom.Depth(home) {
		return anchor
	}
	return home
}
