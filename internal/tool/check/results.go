package check

// This file has the cells of the results of calls and intrinsics.

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (g *graph) resultCell(c cell, i int) cellID {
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
		call := f.StatepointOf(args[0])
		if call == 0 {
			return undefinedCell
		}
		return g.returnedCell(g.leftBy(args[0], c), call, i)
	case ir.InvariantGroup:
		return g.lane(args[0], i)
	case ir.PtrMask:
		c.step = step{move: byVariable}
		if mask, constant := constantLane(f, args[1], i); constant {
			c.step = roundingBy(mask)
		}
		return g.add(c.as(stepped), g.lane(args[0], i))
	case ir.GCPointerBase:
		c.step.move = toBase
		return g.add(c.as(stepped), g.lane(args[0], i))
	case ir.OtherIntrinsic:
		return g.intrinsicCell(c, i)
	}
	g.forwards[v] = false
	if f.Op(f.Callee(v)) == ir.OpAsm && c.class != managedClass {
		return g.asmCell(c, i)
	}
	return g.returnedCell(c, v, i)
}

// asmCell lets an address through an optimization barrier. Real instructions may leave a part of an integer.
func (g *graph) asmCell(c cell, i int) cellID {
	isBarrier := g.f.IsEmptyAsm(g.f.Callee(c.value))
	var inputs []cellID
	for _, arg := range g.f.CallArgs(c.value) {
		id := g.lane(arg, i)
		if isOwn(id) && (g.cells[id].class == integerClass || isBarrier && g.cells[id].class == nativeClass) {
			inputs = append(inputs, id)
		}
	}
	if len(inputs) == 0 {
		return g.returnedCell(c, c.value, i)
	}
	if isBarrier {
		return g.blend(c, inputs...)
	}
	return g.stepFrom(c, g.blend(c, inputs...), step{move: encodes, recode: narrows})
}

// leftBy dates a gc.relocate or gc.result by its token, however late it is placed.
func (g *graph) leftBy(token ir.Value, c cell) cell {
	c.born = g.timeline.times[token]
	c.horizon = min(c.horizon, c.born)
	return c
}

// returnedCell follows a pointer that a call hands back as it was given, wherever its object is by then.
func (g *graph) returnedCell(c cell, call ir.Value, i int) cellID {
	if g.handed != nil && g.isHanded(c, port{function: siteOf(g.f, call).body(), param: resultPort}) {
		return g.add(c.as(received))
	}
	if c.class == integerClass {
		return numberCell
	}
	site := siteOf(g.f, call)
	for position, arg := range site.args {
		if site.has(position, ir.Returned) && g.f.Type(arg) == g.f.Type(c.value) {
			return g.add(c.as(relocated), g.lane(arg, i))
		}
	}
	return g.entering(c)
}

// isIntrinsic reports whether a call is of an intrinsic whose name, less "llvm." and "experimental.", has one of the prefixes.
func isIntrinsic(f *ir.Func, call ir.Value, prefixes ...string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(f.CalledFunction(call).Name, "llvm."), "experimental.")
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (g *graph) intrinsicCell(c cell, i int) cellID {
	f, v := g.f, c.value
	args := f.CallArgs(v)
	last := len(args) - 1
	keepsType := last >= 0 && f.Type(args[0]) == f.Type(v)
	switch {
	case keepsType && isIntrinsic(f, v, "ssa.copy", "expect", "annotation", "ptr.annotation"):
		return g.lane(args[0], i)
	case keepsType && last == 1 && isIntrinsic(f, v, "umin", "umax", "smin", "smax"):
		return g.blend(c, g.lane(args[0], i), g.lane(args[1], i))
	case keepsType && isIntrinsic(f, v, "bswap"):
		return g.stepFrom(c, g.lane(args[0], i), step{move: encodes, recode: narrows})
	case keepsType && last == 2 && isIntrinsic(f, v, "fshl", "fshr"):
		left, isConstant := constantLane(f, args[2], i)
		if !isConstant {
			return g.stepFrom(c, g.lane(args[0], i), step{move: encodes, recode: narrows})
		}
		if isIntrinsic(f, v, "fshr") {
			left = -left
		}
		return g.stepFrom(c, g.lane(args[0], i), rotationBy(left))
	case isIntrinsic(f, v, "vector.", "vp.select", "vp.merge", "vp.reverse", "vp.splice", "vp.splat", "ct.select", "matrix.transpose"):
		return g.shuffledCell(c, i)
	}
	g.forwards[v] = false
	switch {
	case last >= 2 && f.Type(args[last]) == f.Type(v) && isIntrinsic(f, v, "masked.load", "masked.gather", "masked.expandload"):
		return g.choose(c, args[last-1], i, g.entering(c), g.lane(args[last], i))
	case keepsType && c.class != integerClass && isIntrinsic(f, v, "preserve.", "structured.gep", "protected.field.ptr", "load.relative", "aarch64."):
		c.step.move = byVariable
		return g.add(c.as(stepped), g.lane(args[0], i))
	}
	return g.entering(c)
}

// shuffledCell is for an intrinsic that moves lanes about. It need not know how:
// two calls with the same other operands move their lanes alike.
func (g *graph) shuffledCell(c cell, i int) cellID {
	const mostInputs = 64
	f := g.f
	if c.class == integerClass && isIntrinsic(f, c.value, "vector.reduce") {
		return numberCell
	}
	key := f.CalledFunction(c.value).Name
	g.scratch = g.scratch[:0]
	for _, arg := range f.CallArgs(c.value) {
		isMoved := f.Type(arg).IsVector() || c.class != integerClass
		if lanes := g.shapeOf(arg).lanes; isMoved && len(lanes) > 0 && lanes[0].class == c.class {
			g.scratch = append(g.scratch, g.of(arg)...)
		} else {
			key += " " + f.Describe(arg)
		}
	}
	switch {
	case len(g.scratch) == 0:
		return g.entering(c)
	case len(g.scratch) > mostInputs && i > 0:
		return g.members[len(g.members)-1] // the blend that serves all lanes
	case len(g.scratch) > mostInputs:
		return g.blend(c, g.scratch...)
	}
	if g.shuffles == nil {
		g.shuffles = map[string]ir.Value{}
	}
	if g.shuffles[key] == 0 {
		g.shuffles[key] = c.value
	}
	c.selector = selector{control: g.shuffles[key], lane: int32(i)}
	// Not merge: unlike a choice, a shuffle that is made twice does not pick the same input twice.
	return g.add(c.as(chosen), g.scratch...)
}
