package ir

import "github.com/rs4gc/rs4gc/internal/support/dense"

// Dominators is the dominator tree of the reachable blocks, found by Lengauer
// and Tarjan's algorithm with path compression. Numbering the tree's intervals
// makes a dominance query take constant time.
type Dominators struct {
	valid bool
	nodes []domNode // by block
	work  []domWork // by preorder number
	path  []int32
}

type domNode struct {
	parent      Block
	depth       int32
	enter, size int32
}

type domWork struct {
	semi, idom       int32
	ancestor, best   int32
	bucket, inBucket int32 // a list of the nodes whose semidominator this is
}

// Dominators returns the dominator tree, which is good until edges change.
func (f *Func) Dominators() *Dominators {
	if !f.dom.valid {
		f.dom.findParents(f)
		f.dom.numberTree(f)
		f.dom.valid = true
	} else if len(f.dom.nodes) < len(f.blocks) { // blocks that are not placed yet
		f.dom.nodes = dense.Extend(f.dom.nodes, len(f.blocks))
	}
	return &f.dom
}

// Parent returns the immediate dominator of b; 0 for the entry or an unreachable block.
func (d *Dominators) Parent(b Block) Block { return d.nodes[b].parent }

// Depth returns how many blocks strictly dominate b.
func (d *Dominators) Depth(b Block) int { return int(d.nodes[b].depth) }

// Preorder returns b's position in a preorder walk of the tree, from 1; 0 if b is unreachable.
func (d *Dominators) Preorder(b Block) int { return int(d.nodes[b].enter) }

// Dominates reports whether b is reachable and every path to it goes through a, which may be b.
func (d *Dominators) Dominates(a, b Block) bool {
	return uint32(d.nodes[b].enter-d.nodes[a].enter) < uint32(d.nodes[a].size)
}

func (d *Dominators) findParents(f *Func) {
	c := f.walked()
	d.work = dense.Zeroed(d.work, len(c.preorder))
	work := d.work
	for w := range work {
		work[w].semi, work[w].best = int32(w), int32(w)
	}
	for w := int32(len(work) - 1); w > 1; w-- {
		for _, pred := range f.Preds(c.preorder[w]) {
			if v := c.number[pred]; v != 0 {
				work[w].semi = min(work[w].semi, work[d.eval(v)].semi)
			}
		}
		semi, parent := work[w].semi, c.parent[w]
		work[w].inBucket, work[semi].bucket = work[semi].bucket, w
		work[w].ancestor = parent
		for v := work[parent].bucket; v != 0; v = work[v].inBucket {
			work[v].idom = d.eval(v)
			if work[work[v].idom].semi >= work[v].semi {
				work[v].idom = parent
			}
		}
		work[parent].bucket = 0
	}
	for w := 2; w < len(work); w++ {
		if work[w].idom != work[w].semi {
			work[w].idom = work[work[w].idom].idom
		}
	}
}

// eval returns the node of least semidominator on the linked path above v, and compresses that path.
func (d *Dominators) eval(v int32) int32 {
	work := d.work
	for u := v; work[work[u].ancestor].ancestor != 0; u = work[u].ancestor {
		d.path = append(d.path, u)
	}
	for len(d.path) > 0 {
		node := &work[dense.Pop(&d.path)]
		above := work[node.ancestor]
		if work[above.best].semi < work[node.best].semi {
			node.best = above.best
		}
		node.ancestor = above.ancestor
	}
	return work[v].best
}

// numberTree needs no walk, since a dominator precedes its children in preorder.
func (d *Dominators) numberTree(f *Func) {
	preorder := f.walked().preorder
	d.nodes = dense.Zeroed(d.nodes, len(f.blocks))
	for w := len(preorder) - 1; w > 0; w-- {
		node := &d.nodes[preorder[w]]
		node.parent = preorder[d.work[w].idom]
		node.size++
		if node.parent != 0 {
			d.nodes[node.parent].size += node.size
		}
	}
	nextFree := dense.Zeroed(d.path, len(preorder))
	d.nodes[f.entry].enter, nextFree[1] = 1, 2
	for w := 2; w < len(preorder); w++ {
		node, idom := &d.nodes[preorder[w]], d.work[w].idom
		node.depth, node.enter = d.nodes[node.parent].depth+1, nextFree[idom]
		nextFree[idom] += node.size
		nextFree[w] = node.enter + 1
	}
	d.path = nextFree[:0]
}
