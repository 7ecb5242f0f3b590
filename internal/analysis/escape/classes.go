package escape

import (
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file finds which loads may read which stores, by unification: pointers that meet anywhere are taken to
// point to the same memory (Steensgaard, "Points-to Analysis in Almost Linear Time", POPL 1996). Each pointer has a
// constant distance from its class's origin, which keeps fields apart. Where two distances disagree, or an
// index varies, the class gets a stride, and offsets that are equal modulo the stride share a cell.
//
// The classes only name the cells. Values still flow one way, along edges, so that a helper which serves
// two callers does not give one the other's uses.

// A class is the memory that some pointers point to. Each node has an entry, of which only the first two fields count unless it is a root.
type class struct {
	// The node points so far from where its parent does.
	parent   Node
	distance int32
	stride   int32
	// lastCell is the head of its list in classes.cells.
	lastCell, numCells int32
	// isExposed says that it has an object in which a value may wait across a collection, and
	// isOutside that code outside the module can reach it.
	hasObject, isExposed, isOutside bool
	// asRoot is the use of a GC pointer that is stored there.
	asRoot Uses
}

// A place is a word of a class. The pointers in it are in the class of its cell's node.
type place struct {
	root Node
	// key is twice the offset, plus one if the word is accessed as a GC pointer.
	key int32
}

type cell struct {
	place
	node Node
	next int32
}

// A pair asks that x and y point the given distance apart, give or take a stride.
type pair struct {
	x, y             Node
	distance, stride int32
}

type classes struct {
	graph   *Graph
	of      []class // by node
	cells   []cell
	at      map[place]Node
	pending []pair
}

func newClasses(g *Graph) *classes {
	return &classes{graph: g, of: make([]class, len(g.facts), cap(g.facts)), cells: []cell{{}}, at: map[place]Node{}}
}

// find returns the root of a node's class, and how far from the root the node points. Distances wrap round, as addresses do.
func (c *classes) find(node Node) (root Node, distance int32) {
	for root = node; c.of[root].parent != 0; root = c.of[root].parent {
		distance += c.of[root].distance
	}
	for left := distance; node != root; {
		k := &c.of[node]
		node, k.parent, k.distance, left = k.parent, root, left, left-k.distance
	}
	return root, distance
}

// classOf lasts until the next cell is made.
func (c *classes) classOf(node Node) *class {
	root, _ := c.find(node)
	return &c.of[root]
}

// narrow makes a stride of 1 of one that is too large.
func narrow(stride int64) int32 {
	if stride != int64(int32(stride)) {
		return 1
	}
	return int32(stride)
}

// unify notes that y is x plus an offset.
func (c *classes) unify(x, y Node, by provenance.Offset) {
	c.pending = append(c.pending, pair{x, y, int32(by.Start), narrow(by.Stride)})
	c.settle()
}

func (c *classes) settle() {
	for len(c.pending) > 0 {
		p := dense.Pop(&c.pending)
		x, toX := c.find(p.x)
		y, toY := c.find(p.y)
		distance := toX + p.distance - toY
		if x == y {
			c.fold(x, provenance.GCD(int64(p.stride), int64(distance)))
			continue
		}
		if c.of[x].numCells < c.of[y].numCells {
			x, y, distance = y, x, -distance
		}
		c.of[y].parent, c.of[y].distance = x, distance
		c.fold(x, provenance.GCD(int64(p.stride), int64(c.of[y].stride)))
		c.moveCells(y, x, distance)
	}
}

// fold gives a class a stride that divides the given one too.
func (c *classes) fold(root Node, stride int64) {
	if k := &c.of[root]; stride != 0 {
		if joined := narrow(provenance.GCD(int64(k.stride), stride)); joined != k.stride {
			k.stride = joined
			c.moveCells(root, root, 0)
		}
	}
}

func (c *classes) moveCells(from, to Node, distance int32) {
	last := c.of[from].lastCell
	c.of[from].lastCell, c.of[from].numCells = 0, 0
	for i := last; i != 0; i = c.cells[i].next {
		delete(c.at, c.cells[i].place)
	}
	for i := last; i != 0; {
		moved := c.cells[i]
		if at := c.placeOf(to, moved.key>>1+distance, moved.key&1 != 0); c.at[at] != 0 {
			c.pending = append(c.pending, pair{x: c.at[at], y: moved.node})
		} else {
			c.insert(i, at, moved.node)
		}
		i = moved.next
	}
}

func (c *classes) insert(index int32, at place, node Node) {
	k := &c.of[at.root]
	c.cells[index], c.at[at], k.lastCell, k.numCells = cell{at, node, k.lastCell}, node, index, k.numCells+1
}

func (c *classes) placeOf(root Node, offset int32, isGC bool) place {
	if stride := c.of[root].stride; stride != 0 {
		if offset %= stride; offset < 0 {
			offset += stride
		}
	}
	if isGC {
		return place{root, offset<<1 | 1}
	}
	return place{root, offset << 1}
}

// eachCell visits the cells of an access, one for each word, and says whether that word is also accessed as a GC pointer.
func (c *classes) eachCell(a *cellAccess, makesCells bool, visit func(cell Node, isPointerWord bool)) {
	at, words := c.graph.offsets.at(a.address.offset), int32(a.words)
	if words == manyWords {
		at.Stride, words = provenance.GCD(at.Stride, int64(a.wordSize)), 1
	}
	if at.Stride != 0 {
		root, _ := c.find(a.address.node)
		c.fold(root, at.Stride)
		c.settle()
	}
	for word := range words {
		root, distance := c.find(a.address.node)
		place := c.placeOf(root, distance+int32(at.Start)+word*int32(a.wordSize), a.isGC)
		node := c.at[place]
		if node == 0 && makesCells {
			node, c.of, c.cells = c.graph.node(), append(c.of, class{}), append(c.cells, cell{})
			c.insert(int32(len(c.cells)-1), place, node)
		}
		if place.key |= 1; node != 0 {
			visit(node, a.isStore && !makesCells && c.at[place] != 0)
		}
	}
}

func (c *classes) cellsOf(node Node) (nodes []Node) {
	for i := c.classOf(node).lastCell; i != 0; i = c.cells[i].next {
		nodes = append(nodes, c.cells[i].node)
	}
	return nodes
}

// markOutside marks a node's class, and all that can be reached from it.
func (c *classes) markOutside(node Node) {
	for stack := []Node{node}; len(stack) > 0; {
		if node := dense.Pop(&stack); !c.classOf(node).isOutside {
			c.classOf(node).isOutside, stack = true, append(stack, c.cellsOf(node)...)
		}
	}
}
