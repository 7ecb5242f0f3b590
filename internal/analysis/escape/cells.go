package escape

import "github.com/rs4gc/rs4gc/internal/analysis/provenance"

// addCells joins the stores to the loads.
func (g *Graph) addCells(objects []Object) {
	memory := append(g.memory, &g.rare)
	c := newClasses(g)
	unify := func(from ref, to Node) {
		if from.path&(native|managed) == native {
			c.unify(from.node, to, g.offsets.at(from.offset))
		}
	}
	for i := range g.edges {
		unify(g.edges[i].from, g.edges[i].to)
	}
	for _, m := range memory {
		for _, alias := range m.aliases {
			x, y := g.offsets.at(alias[0].offset), g.offsets.at(alias[1].offset)
			c.unify(alias[0].node, alias[1].node, provenance.Offset{Start: x.Start - y.Start, Stride: provenance.GCD(x.Stride, y.Stride)})
		}
		for i := range m.cells {
			// A load of plain data makes no cell: one that nothing is stored in has nothing to tell.
			if a := &m.cells[i]; a.isStore || a.isGC || a.value.path&native != 0 {
				c.eachCell(a, true, func(cell Node, _ bool) {
					if !a.isGC {
						unify(a.value, cell)
					}
				})
			} else if a.address.offset < 0 || a.words == manyWords {
				c.eachCell(a, false, func(Node, bool) {})
			}
		}
	}
	g.markClasses(c, objects)
	for _, m := range memory {
		for i := range m.cells {
			a := &m.cells[i]
			if root, _ := c.find(a.address.node); c.of[root].numCells > 0 {
				c.eachCell(a, false, func(cell Node, isPointerWord bool) { g.joinCell(a, cell, &c.of[root], isPointerWord) })
			}
		}
	}
}

// markClasses says of each class what objects it has, and whether code outside the module can reach it.
func (g *Graph) markClasses(c *classes, objects []Object) {
	for _, object := range objects {
		k := c.classOf(object.Node)
		k.hasObject, k.isExposed = true, k.isExposed || object.IsExposed
		if object.IsRoot && object.Kind == GlobalVariable {
			k.asRoot |= InGlobal
			if g.strategy.IsPointer(object.Global.ValueType) { // atomics may touch it as an integer alone
				c.eachCell(&cellAccess{address: ref{node: object.Node}, words: 1, isGC: true}, true, func(Node, bool) {})
			}
		} else if object.IsRoot {
			k.asRoot |= Base
		}
	}
	for _, node := range g.foreign {
		c.markOutside(node)
	}
	for node := range g.facts {
		if g.facts[node].Uses&Outside != 0 {
			c.markOutside(Node(node))
		}
	}
	if g.heap == 0 {
		return
	}
	// All objects share a cell of the heap, so it is followed only if all that it may point to is the module's own plain memory.
	fields := c.cellsOf(g.heap)
	c.classOf(g.heap).isExposed = true
	for _, field := range fields {
		if k := c.classOf(field); !k.hasObject || k.asRoot != 0 {
			c.markOutside(field)
		}
	}
	for _, field := range fields {
		if c.classOf(field).isOutside {
			g.facts[field].Uses |= Outside
		}
	}
}

func (g *Graph) joinCell(a *cellAccess, cell Node, k *class, isPointerWord bool) {
	p, isNative := indirect, a.value.path&native != 0
	switch {
	case a.isGC:
		p |= managed
	case k.isOutside: // the runtime may know the word for a root
		g.facts[cell].Uses |= Outside
	case !a.isStore:
	case isPointerWord && (!isNative || k.stride == 0): // a pointer that is copied as an integer is judged with its word
	case k.isExposed || !k.hasObject && isNative:
		p |= crossing
	}
	switch {
	case a.isStore:
		g.edges = append(g.edges, edge{from: a.value.along(p | stored), to: cell})
		if a.isGC {
			g.facts[cell].Uses |= k.asRoot
		}
	case a.address.node != g.heap || g.facts[cell].Uses&Outside == 0:
		g.edges = append(g.edges, edge{from: ref{node: cell, path: p}, to: a.value.node})
	}
}
