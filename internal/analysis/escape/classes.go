package escape

import (
	"maps"
	"slices"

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

// A class is the memory that some pointers point to.
type class struct {
	stride int64
	// cells has a node for each place that is accessed. The pointers in that place are in that node's class.
	cells map[place]Node
	// isExposed says that it has an object in which a value may wait across a collection, and
	// isOutside that code outside the module can reach it.
	isExposed, isOutside bool
	// asRoot is the use of a GC pointer that is stored there.
	asRoot Uses
}

type place struct {
	offset int64
	isGC   bool
}

// A member says that a node points so far from where its parent does.
type member struct {
	parent   Node
	distance int64
}

// A pair asks that x and y point the given distance apart, give or take a stride.
type pair struct {
	x, y             Node
	distance, stride int64
}

type classes struct {
	members dense.Table[Node, member]
	of      dense.Table[Node, *class] // by root
	pending []pair
	newNode func() Node
}

// find returns the root of a node's class, and how far from the root the node points.
func (c *classes) find(node Node) (root Node, distance int64) {
	root = node
	for m := c.members.Get(root); m.parent != 0; m = c.members.Get(root) {
		root, distance = m.parent, distance+m.distance
	}
	for left := distance; node != root; {
		m := c.members.Get(node)
		c.members.Set(node, member{root, left})
		node, left = m.parent, left-m.distance
	}
	return root, distance
}

func (c *classes) classOf(node Node) *class {
	root, _ := c.find(node)
	if c.of.Get(root) == nil {
		c.of.Set(root, &class{})
	}
	return c.of.Get(root)
}

// unify notes that y is x plus an offset.
func (c *classes) unify(x, y Node, by provenance.Offset) {
	c.pending = append(c.pending, pair{x, y, by.Start, by.Stride})
	c.settle()
}

func (c *classes) settle() {
	for len(c.pending) > 0 {
		p := dense.Pop(&c.pending)
		x, toX := c.find(p.x)
		y, toY := c.find(p.y)
		kept, gone, distance := c.classOf(x), c.classOf(y), toX+p.distance-toY
		if x == y {
			c.fold(kept, provenance.GCD(p.stride, distance))
			continue
		}
		if len(kept.cells) < len(gone.cells) {
			x, y, kept, gone, distance = y, x, gone, kept, -distance
		}
		c.members.Set(y, member{x, distance})
		c.of.Set(y, nil)
		c.fold(kept, provenance.GCD(p.stride, gone.stride))
		c.moveCells(gone.cells, kept, distance)
	}
}

// fold gives a class a stride that divides the given one too.
func (c *classes) fold(k *class, stride int64) {
	if stride = provenance.GCD(k.stride, stride); stride != k.stride {
		cells := k.cells
		k.stride, k.cells = stride, nil
		c.moveCells(cells, k, 0)
	}
}

func (c *classes) moveCells(cells map[place]Node, to *class, distance int64) {
	if len(cells) == 0 {
		return
	}
	// In order, so that which node stands for a cell does not vary from run to run.
	byNode := func(a, b place) int { return int(cells[a] - cells[b]) }
	for _, at := range slices.SortedFunc(maps.Keys(cells), byNode) {
		node := cells[at]
		if known := to.cellAt(place{at.offset + distance, at.isGC}, func() Node { return node }); known != node {
			c.pending = append(c.pending, pair{x: known, y: node})
		}
	}
}

func (k *class) folded(offset int64) int64 {
	if k.stride == 0 {
		return offset
	}
	return (offset%k.stride + k.stride) % k.stride
}

func (k *class) cellAt(at place, newNode func() Node) Node {
	at.offset = k.folded(at.offset)
	if k.cells[at] == 0 {
		if k.cells == nil {
			k.cells = map[place]Node{}
		}
		k.cells[at] = newNode()
	}
	return k.cells[at]
}

// eachCell visits the cells of an access, one for each word, and says whether that word is also accessed as a GC pointer.
func (c *classes) eachCell(pointer Node, at provenance.Offset, size int64, isGC bool, visit func(cell Node, isPointerWord bool)) {
	const wordSize, mostWords = 8, 16
	if size > mostWords*wordSize {
		at.Stride, size = provenance.GCD(at.Stride, wordSize), wordSize
	}
	c.fold(c.classOf(pointer), at.Stride)
	c.settle()
	for word := int64(0); word < size; word += wordSize {
		_, distance := c.find(pointer)
		k, offset := c.classOf(pointer), distance+at.Start+word
		visit(k.cellAt(place{offset, isGC}, c.newNode), k.cells[place{k.folded(offset), true}] != 0)
	}
}

// markOutside marks a node's class, and all that can be reached from it.
func (c *classes) markOutside(node Node) {
	for stack := []Node{node}; len(stack) > 0; {
		if k := c.classOf(dense.Pop(&stack)); !k.isOutside {
			k.isOutside, stack = true, slices.AppendSeq(stack, maps.Values(k.cells))
		}
	}
}
