package check

// This file finds how far each cell lies from the start of its object, by
// propagating offsets forwards from the objects until nothing changes. A cell's
// distance changes at most twice.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// distanceKind is a lattice, from bottom to top.
type distanceKind uint8

const (
	noObject distanceKind = iota
	exactly
	varying // not always zero
)

type distance struct {
	kind distanceKind
	// cause is the cell whose step led away from the start.
	cause cellID
	bytes int64
}

func (d distance) isInterior() bool { return d.kind == varying || d.kind == exactly && d.bytes != 0 }

func (d distance) after(s step, id cellID) distance {
	const largestAlignment = 64 // of objects; a wider mask finds the start of a page
	if !d.isInterior() {
		d.cause = id
	}
	switch {
	case s.move == encodes:
		return distance{}
	case s.move == byBytes:
		d.bytes += s.bytes
	case s.move == toBase, s.move == byMask && d.kind == exactly && d.bytes >= 0 && d.bytes < s.bytes && s.bytes <= largestAlignment:
		return distance{kind: exactly}
	default:
		d.kind = varying
	}
	return d
}

// join raises d to cover other, and reports whether that changed it.
func (d *distance) join(other distance) bool {
	switch {
	case other.kind > d.kind:
		*d = other
	case other.kind == exactly && d.kind == exactly && other.bytes != d.bytes:
		if d.bytes == 0 {
			d.cause = other.cause
		}
		d.kind = varying
	default:
		return false
	}
	return true
}

type distances struct {
	g       *graph
	origins *origins
	of      []distance // by cell
	offsets pairWalk
	stack   []cellID
}

func (d *distances) compute(g *graph, origins *origins) {
	d.g, d.origins, d.of = g, origins, dense.Zeroed(d.of, len(g.cells))
	d.offsets.reset(g, origins)
	d.spreadFrom(func(c *cell, _ distance) bool { return c.kind == given || c.open })
	// What is made a GC pointer, and is not known to point into an object, starts one.
	d.spreadFrom(func(c *cell, known distance) bool {
		return (c.kind == adopted || c.kind == reloaded) && known.kind == noObject
	})
}

func (d *distances) spreadFrom(starts func(*cell, distance) bool) {
	g := d.g
	for id := firstOwnCell; int(id) < len(g.cells); id++ {
		if c := &g.cells[id]; c.class == managedClass && d.origins.of[id].has(wholeAddress) && starts(c, d.of[id]) {
			d.of[id].join(distance{kind: exactly})
			d.stack = append(d.stack, id)
			flood(&d.stack, &g.users, d.pass)
		}
	}
}

func (d *distances) isArithmetic(id cellID, op ir.Op) bool {
	return d.g.cells[id].kind == combined && d.g.f.Op(d.g.cells[id].value) == op
}

func (d *distances) isDifference(id cellID) bool {
	isPlain := func(input cellID) bool { return !d.origins.of[input].has(wholeAddress) }
	return d.isArithmetic(id, ir.OpSub) && !slices.ContainsFunc(d.g.inputsOf(id), isPlain)
}

func (d *distances) addsDifference(id cellID) bool {
	return d.isArithmetic(id, ir.OpAdd) && d.origins.of[id].has(wholeAddress) && slices.ContainsFunc(d.g.inputsOf(id), d.isDifference)
}

func (d *distances) pass(from, to cellID) bool {
	g, c := d.g, &d.g.cells[to]
	taken := c.step
	switch {
	case d.isDifference(to): // it keeps the distance of its minuend, for the address that it is added to
		if from != g.inputsOf(to)[0] && d.of[from].isInterior() {
			taken.move = byVariable
		} else if from != g.inputsOf(to)[0] {
			return false
		}
	case d.isDifference(from) && !d.addsDifference(to):
		return false
	case d.addsDifference(to):
	case !d.origins.of[to].has(wholeAddress), c.kind == stepped && from != g.inputsOf(to)[0]:
		return false
	case c.kind == combined && from == g.inputsOf(to)[0]:
		taken = g.stepByVariable(c.value, 0)
	case c.kind == combined:
		taken = g.stepByVariable(c.value, 1)
	case taken.move == byVariable && d.origins.of[from].has(constantBits) && g.isMerge(c.index) && d.offsets.movesOnlyConstants(from, c.index):
		taken = step{}
	}
	return d.of[to].join(d.of[from].after(taken, to))
}
