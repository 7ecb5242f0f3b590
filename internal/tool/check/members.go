package check

// This file has the nodes of the instructions that move lanes in and out of aggregates and vectors.

import "github.com/rs4gc/rs4gc/internal/ir"

func (g *graph) aggregateNode(n node, i int) nodeID {
	f := g.f
	args := f.Args(n.value)
	whole := g.of(args[0])
	if f.Op(n.value) == ir.OpExtractValue {
		start, isFollowed := g.shapes.memberStart(f, f.Type(args[0]), args[1:])
		switch {
		case isFollowed:
			return whole[start+i]
		case n.isGC:
			return g.add(n.as(blended), whole[start])
		}
		return numberNode
	}
	member := g.of(args[1])
	start, isFollowed := g.shapes.memberStart(f, f.Type(args[0]), args[2:])
	switch {
	case len(member) == 0:
	case !isFollowed && i == start:
		g.scratch = append(append(g.scratch[:0], whole[i]), member...)
		return g.add(n.as(blended), g.scratch...)
	case isFollowed && i >= start && i < start+len(member):
		return member[i-start]
	}
	return whole[i]
}

func (g *graph) vectorNode(n node, i int) nodeID {
	f, op := g.f, g.f.Op(n.value)
	args := f.Args(n.value)
	lanes, last := g.of(args[0]), throughAsm(f, args[len(args)-1])
	if g.shapeOf(args[0]).isCollapsed || g.shapeOf(n.value).isCollapsed {
		g.scratch = append(g.scratch[:0], lanes...)
		if op != ir.OpExtractElement {
			g.scratch = append(g.scratch, g.of(args[1])...)
		}
		return g.add(n.as(blended), g.scratch...)
	}
	index, isConstant := constantLane(f, last, i)
	if isConstant && op != ir.OpShuffleVector && f.Type(last).Bits < 64 {
		index &= 1<<f.Type(last).Bits - 1 // an index has no sign
	}
	switch {
	case op == ir.OpInsertElement && !isConstant:
		n.selector = selector{control: last, lane: int32(i)}
		return g.oneOf(n, g.of(args[1])[0], lanes[i])
	case op == ir.OpInsertElement && index == int64(i):
		return g.of(args[1])[0]
	case op == ir.OpInsertElement:
		return lanes[i]
	case op == ir.OpExtractElement && !isConstant:
		n.selector = selector{control: last, lane: indexedLane}
		return g.oneOf(n, lanes...)
	case !isConstant || index < 0:
	case index < int64(len(lanes)):
		return lanes[index]
	case op == ir.OpShuffleVector:
		return g.of(args[1])[int(index)-len(lanes)]
	}
	return undefinedNode
}
