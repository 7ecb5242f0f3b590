package check

// This file has the cells of the operations on aggregates and vectors.

import "github.com/rs4gc/rs4gc/internal/ir"

func (g *graph) aggregateCell(c cell, i int) cellID {
	f := g.f
	args := f.Args(c.value)
	whole := g.of(args[0])
	if f.Op(c.value) == ir.OpExtractValue {
		start, ok := g.shapes.memberStart(f, f.Type(args[0]), args[1:])
		switch {
		case ok:
			return whole[start+i]
		case c.class == g.shapeOf(args[0]).lanes[start].class:
			return g.blend(c, whole[start])
		}
		return g.entering(c)
	}
	member := g.of(args[1])
	start, ok := g.shapes.memberStart(f, f.Type(args[0]), args[2:])
	switch {
	case len(member) == 0:
	case !ok && i == start:
		g.scratch = append(append(g.scratch[:0], whole[i]), member...)
		return g.blend(c, g.scratch...)
	case ok && i >= start && i < start+len(member):
		return member[i-start]
	}
	return whole[i]
}

func (g *graph) vectorCell(c cell, i int) cellID {
	f, op := g.f, g.f.Op(c.value)
	args := f.Args(c.value)
	lanes, last := g.of(args[0]), args[len(args)-1]
	if g.shapeOf(args[0]).summary || g.shapeOf(c.value).summary {
		g.scratch = append(g.scratch[:0], lanes...)
		if op != ir.OpExtractElement {
			g.scratch = append(g.scratch, g.of(args[1])...)
		}
		return g.blend(c, g.scratch...)
	}
	n, constant := constantLane(f, last, i)
	if constant && op != ir.OpShuffleVector && f.Type(last).Bits < 64 {
		n &= 1<<f.Type(last).Bits - 1 // an index has no sign
	}
	switch {
	case op == ir.OpInsertElement && !constant:
		c.selector = selector{control: last, lane: int32(i)}
		return g.merge(c, g.of(args[1])[0], lanes[i])
	case op == ir.OpInsertElement && n == int64(i):
		return g.of(args[1])[0]
	case op == ir.OpInsertElement:
		return lanes[i]
	case op == ir.OpExtractElement && !constant:
		c.selector = selector{control: last, lane: indexedLane}
		return g.merge(c, lanes...)
	case !constant || n < 0:
	case n < int64(len(lanes)):
		return lanes[n]
	case op == ir.OpShuffleVector:
		return g.of(args[1])[int(n)-len(lanes)]
	}
	return undefinedCell
}
