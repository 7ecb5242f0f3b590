package check

// This file has the cells of the operations on aggregates, vectors and integers, and of intrinsics.

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (g *graph) aggregateCell(c cell, i int) cellID {
	f := g.f
	args := f.Args(c.value)
	whole := g.of(args[0])
	if f.Op(c.value) == ir.OpExtractValue {
		start, ok := g.shapes.memberStart(f, f.Type(args[0]), args[1:])
		switch {
		case ok:
			return whole[start+i]
		case c.managed:
			return g.add(c.as(viewed), whole[start])
		}
		return g.add(c.as(foreign))
	}
	member := g.of(args[1])
	start, ok := g.shapes.memberStart(f, f.Type(args[0]), args[2:])
	switch {
	case len(member) == 0:
	case !ok && i == start:
		g.scratch = append(append(g.scratch[:0], whole[i]), member...)
		return g.add(c.as(blended), g.scratch...)
	case ok && i >= start && i < start+len(member):
		return member[i-start]
	}
	return whole[i]
}

func (g *graph) vectorCell(c cell, i int) cellID {
	f, op := g.f, g.f.Op(c.value)
	args := f.Args(c.value)
	lanes, last := g.of(args[0]), args[len(args)-1]
	if g.shapes.of(f.Type(args[0])).summary || g.shapes.of(f.Type(c.value)).summary {
		if op == ir.OpExtractElement {
			return g.add(c.as(viewed), lanes[0])
		}
		g.scratch = append(append(g.scratch[:0], lanes...), g.of(args[1])...)
		return g.add(c.as(blended), g.scratch...)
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

// integerCell follows an inttoptr back through arithmetic with constants, as tagging does it.
func (g *graph) integerCell(c cell, i int) cellID {
	const maxSteps = 8
	f := g.f
	bits := f.Arg(c.value, 0)
	for range maxSteps {
		switch op := f.Op(bits); {
		case op.IsConstant():
			return fixedCell
		case op == ir.OpPtrToInt && c.managed && g.shapes.strategy.IsPointer(f.Type(f.Arg(bits, 0))):
			return g.add(c.as(viewed), g.lane(f.Arg(bits, 0), i))
		case (op == ir.OpAdd || op == ir.OpSub || op == ir.OpOr || op == ir.OpXor) && f.Op(f.Arg(bits, 1)).IsConstant():
			bits = f.Arg(bits, 0)
		case op == ir.OpAnd:
			// A mask that clears the high bits leaves a tag or a hash, and no address.
			if mask, _ := constantLane(f, f.Arg(bits, 1), i); mask < 0 {
				bits = f.Arg(bits, 0)
			}
		}
	}
	return g.add(c.as(foreign))
}

func (g *graph) intrinsicCell(c cell, i int) cellID {
	f, v := g.f, c.value
	args := f.CallArgs(v)
	switch f.Intrinsic(v) {
	case ir.GCRelocate:
		base, derived := f.Relocated(v)
		if len(g.of(base)) == 0 || len(g.of(derived)) == 0 {
			return undefinedCell
		}
		if i == 0 {
			g.relocates = append(g.relocates, v)
		}
		return g.add(g.leftBy(args[0], c).as(relocated), g.lane(derived, i))
	case ir.GCResult:
		if !f.Op(args[0]).IsInstruction() {
			return undefinedCell
		}
		if call := f.StatepointOf(args[0]); call != 0 && returnsArgument(&f.Call(call).Prototype, f.GlobalOf(f.Arg(call, ir.StatepointTarget))) {
			return g.add(g.leftBy(args[0], c).as(foreign))
		}
		return g.entering(g.leftBy(args[0], c))
	case ir.InvariantGroup:
		return g.lane(args[0], i)
	case ir.PtrMask:
		c.step = stepOfMask(f, args[1], i)
		return g.add(c.as(stepped), g.lane(args[0], i))
	case ir.GCPointerBase:
		c.step.kind = toBase
		return g.add(c.as(stepped), g.lane(args[0], i))
	}
	g.forwards[v] = false
	unknown := g.add(c.as(foreign))
	if n := len(args); n >= 3 && isMaskedLoad(f.CalledFunction(v).Name) && f.Type(args[n-1]) == f.Type(v) {
		return g.choose(c, args[n-2], i, unknown, g.of(args[n-1])[i])
	}
	return unknown
}

// leftBy dates a gc.relocate or gc.result by its token, however late it is placed.
func (g *graph) leftBy(token ir.Value, c cell) cell {
	c.born = g.timeline.times[token]
	c.horizon = min(c.horizon, c.born)
	return c
}

// isMaskedLoad knows the intrinsics whose last arguments are a mask and the lanes to pass through.
func isMaskedLoad(name string) bool {
	operation, masked := strings.CutPrefix(name, "llvm.masked.")
	operation, _, _ = strings.Cut(operation, ".")
	return masked && (operation == "load" || operation == "gather" || operation == "expandload")
}
