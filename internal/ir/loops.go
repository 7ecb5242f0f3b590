package ir

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Loop is a strongly connected set of reachable blocks. Ids follow a preorder
// of the forest, so counting down visits each loop before the one around it.
// Loop 0 stands for the whole function.
type Loop int32

// Loops is the loop nesting forest. The outermost loops are the strongly connected
// components that have a cycle. A loop's header is the block of it that a
// depth-first walk meets first, and its children are the loops that remain
// without that block. Every cycle thus has an edge from a loop to its header.
//
// The forest is Havlak's, found by collapsing loops from the inside out. As
// Ramalingam proposed, an edge is set aside until the walk back reaches the
// common ancestor of its ends, so each is followed once however many loops it enters.
//
// The zero Loops is ready for Compute, and one serves for many functions in turn.
type Loops struct {
	loops     []loop
	innermost []Loop // by block
	members   []Block
	starts    []int32 // by loop, into members

	work  []loopWork // by preorder number
	edges []loopEdge
	stack []int32
}

type loop struct {
	header      Block
	parent      Loop
	depth, size int32
	irreducible bool
}

type loopWork struct {
	set     int32 // a union-find link, towards the header of the outermost loop so far
	within  int32 // the header of the loop that this was merged into
	waiting int32 // the edges whose ends have this as their nearest common ancestor
	entered int32 // the edges into this set that no longer wait
	highest int32 // the least common ancestor of any edge into this set
	size    int32 // the loops in this one, itself included; 0 if it is no header
	id      Loop
	nextID  Loop
	// irreducible says that an edge enters the loop past this header.
	irreducible bool
}

// A loopEdge joins two preorder numbers, and is a member of one list.
type loopEdge struct{ from, to, next int32 }

// Compute finds the loops of f. They are good until its edges change.
func (l *Loops) Compute(f *Func) {
	c := f.walked()
	l.work = dense.Zeroed(l.work, len(c.preorder))
	l.fileEdges(f)
	for w := int32(len(l.work) - 1); w > 0; w-- {
		l.collapse(w)
	}
	l.number(f)
	l.groupBlocks(f)
}

// Len returns a bound on the ids of loops; 1 if the function has none.
func (l *Loops) Len() int { return len(l.loops) }

// Innermost returns the smallest loop that holds b, or 0.
func (l *Loops) Innermost(b Block) Loop { return l.innermost[b] }

// Parent returns the smallest loop around id, or 0.
func (l *Loops) Parent(id Loop) Loop { return l.loops[id].parent }

// Depth returns 1 for an outermost loop, 2 for its children, and so on; 0 for loop 0.
func (l *Loops) Depth(id Loop) int { return int(l.loops[id].depth) }

// Header returns the header of a loop, which precedes its other blocks in reverse postorder; 0 for loop 0.
func (l *Loops) Header(id Loop) Block { return l.loops[id].header }

// IsIrreducible reports whether a loop can be entered at a block other than its header.
func (l *Loops) IsIrreducible(id Loop) bool { return l.loops[id].irreducible }

// Encloses reports whether inner is outer or lies within it.
func (l *Loops) Encloses(outer, inner Loop) bool {
	return uint32(inner-outer) < uint32(l.loops[outer].size)
}

// Contains reports whether b belongs to a loop or to one within it. Loop 0 contains every block.
func (l *Loops) Contains(id Loop, b Block) bool { return l.Encloses(id, l.innermost[b]) }

// IsBackEdge reports whether the edge between two blocks leads from a loop to its header.
func (l *Loops) IsBackEdge(from, to Block) bool {
	id := l.innermost[to]
	return l.loops[id].header == to && l.Contains(id, from)
}

// OwnBlocks returns the reachable blocks whose innermost loop is id, in reverse postorder.
func (l *Loops) OwnBlocks(id Loop) []Block { return l.members[l.starts[id]:l.starts[id+1]] }

// Blocks returns the OwnBlocks of a loop, followed by those of each loop within it.
func (l *Loops) Blocks(id Loop) []Block {
	return l.members[l.starts[id]:l.starts[id+Loop(l.loops[id].size)]]
}

// fileEdges lists each edge under the nearest common ancestor of its ends in the spanning tree.
func (l *Loops) fileEdges(f *Func) {
	c := f.walked()
	l.edges = append(l.edges[:0], loopEdge{})
	for w := range l.work {
		l.work[w].set, l.work[w].highest = int32(w), int32(w)
	}
	path := l.stack[:0] // from the root down to the source
	for from := int32(1); int(from) < len(l.work); from++ {
		for len(path) > 0 && path[len(path)-1] != c.parent[from] {
			dense.Pop(&path)
		}
		path = append(path, from)
		for _, succ := range f.Succs(c.preorder[from]) {
			to, ancestor := c.number[succ], from
			if to < from {
				above, _ := slices.BinarySearch(path, to+1)
				ancestor = path[above-1]
			}
			l.work[to].highest = min(l.work[to].highest, ancestor)
			l.edges = append(dense.Reserve(l.edges, 1), loopEdge{from, to, l.work[ancestor].waiting})
			l.work[ancestor].waiting = int32(len(l.edges) - 1)
		}
	}
	l.stack = path[:0]
}

// collapse merges into w all its descendants that lead back to it.
func (l *Loops) collapse(w int32) {
	header := &l.work[w]
	for e := header.waiting; e != 0; {
		edge := &l.edges[e]
		target := &l.work[l.find(edge.to)]
		e, edge.next, target.entered = edge.next, target.entered, e
	}
	if header.entered == 0 {
		return
	}
	header.size = 1
	for l.stack = append(l.stack, w); len(l.stack) > 0; {
		member := &l.work[dense.Pop(&l.stack)]
		for e := member.entered; e != 0; e = l.edges[e].next {
			from := l.find(l.edges[e].from)
			if from == w {
				continue
			}
			merged := &l.work[from]
			merged.set, merged.within = w, w
			header.size += merged.size
			header.highest = min(header.highest, merged.highest)
			header.irreducible = header.irreducible || merged.highest < w
			l.stack = append(l.stack, from)
		}
		member.entered = 0
	}
}

func (l *Loops) find(w int32) int32 {
	for work := l.work; work[w].set != w; w = work[w].set {
		work[w].set = work[work[w].set].set
	}
	return w
}

// number needs no walk, since a header precedes its loop in preorder.
func (l *Loops) number(f *Func) {
	preorder := f.walked().preorder
	l.innermost = dense.Zeroed(l.innermost, f.NumBlocks())
	l.loops = dense.Zeroed(l.loops, 1)
	l.work[0].nextID = 1
	for w := 1; w < len(l.work); w++ {
		node := &l.work[w]
		outer := &l.work[node.within]
		node.id = outer.id
		if node.size > 0 {
			node.id, node.nextID = outer.nextID, outer.nextID+1
			outer.nextID += Loop(node.size)
			l.loops = dense.Extend(l.loops, int(outer.nextID))
			l.loops[node.id] = loop{preorder[w], outer.id, l.loops[outer.id].depth + 1, node.size, node.irreducible}
		}
		l.innermost[preorder[w]] = node.id
	}
	l.loops[0].size = int32(len(l.loops))
}

func (l *Loops) groupBlocks(f *Func) {
	order := f.Postorder()
	l.starts = dense.Zeroed(l.starts, len(l.loops)+1)
	for _, b := range order {
		l.starts[l.innermost[b]]++
	}
	for id := 1; id < len(l.starts); id++ {
		l.starts[id] += l.starts[id-1]
	}
	l.members = dense.Zeroed(l.members, len(order))
	for _, b := range order {
		l.starts[l.innermost[b]]--
		l.members[l.starts[l.innermost[b]]] = b
	}
}
