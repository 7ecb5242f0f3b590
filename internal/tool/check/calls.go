package check

// This file has the nodes of the results of calls and intrinsics.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

func (g *graph) callNode(n node, i int) nodeID {
	f, v := g.f, n.value
	args := f.CallArgs(v)
	switch f.Intrinsic(v) {
	case ir.GCRelocate:
		base, pointer := f.Relocated(v)
		if len(g.of(base)) == 0 || len(g.of(pointer)) == 0 {
			return undefinedNode
		}
		if i == 0 {
			g.relocates = append(g.relocates, v)
		}
		n.born = g.timeline.Positions[args[0]] // it has the value that the statepoint left, however late it stands
		return g.add(n.as(relocated), g.lane(pointer, i))
	case ir.GCResult:
		call := f.StatepointOf(args[0])
		if call == 0 {
			return undefinedNode
		}
		n.born = g.timeline.Positions[args[0]]
		return g.resultNode(n, call, i)
	case ir.InvariantGroup:
		return g.lane(args[0], i)
	case ir.PtrMask:
		n.step = step{kind: byUnknown}
		if mask, isConstant := constantLane(f, args[1], i); isConstant {
			n.step = masking(mask)
		}
		return g.add(n.as(derived), g.lane(args[0], i))
	case ir.GCPointerBase:
		n.step.kind = toBase
		return g.add(n.as(derived), g.lane(args[0], i))
	case ir.OtherIntrinsic:
		return g.intrinsicNode(n, i)
	}
	g.forwards[v] = false
	return g.resultNode(n, v, i)
}

// resultNode follows a pointer that a call hands back as it was given, wherever its object is by then.
func (g *graph) resultNode(n node, call ir.Value, i int) nodeID {
	if !n.isGC {
		return numberNode
	}
	f := g.f
	target, args, first := f.Callee(call), f.CallArgs(call), 0
	if f.Intrinsic(call) == ir.GCStatepoint {
		target, first = args[ir.StatepointTarget], ir.StatepointFirstArg
	}
	callee := gc.FunctionAt(f, target)
	for index, arg := range args[first:] {
		isReturned := f.Call(call).Param(first+index).Has(ir.Returned) || callee != nil && callee.Param(index).Has(ir.Returned)
		if isReturned && f.Type(arg) == f.Type(n.value) {
			return g.add(n.as(relocated), g.lane(arg, i))
		}
	}
	return g.entering(n)
}

// isIntrinsic reports whether a call is of an intrinsic whose name, less "llvm." and "experimental.", has one of the prefixes.
func isIntrinsic(f *ir.Func, call ir.Value, prefixes ...string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(f.CalledFunction(call).Name, "llvm."), "experimental.")
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (g *graph) intrinsicNode(n node, i int) nodeID {
	f, v := g.f, n.value
	args := f.CallArgs(v)
	last := len(args) - 1
	keepsType := last >= 0 && f.Type(args[0]) == f.Type(v)
	switch {
	case keepsType && isIntrinsic(f, v, "ssa.copy", "expect", "ptr.annotation"):
		return g.lane(args[0], i)
	case keepsType && f.Type(v).Scalar().Kind == ir.IntKind: // a minimum, a rotation, or the annotation that declares a mere number
		g.scratch = g.scratch[:0]
		for _, arg := range args {
			g.scratch = append(g.scratch, g.lane(arg, i))
		}
		return g.opaqueNode(n, g.scratch...)
	case n.isGC && isIntrinsic(f, v, "vector.", "vp.select", "vp.merge", "vp.reverse", "vp.splice", "vp.splat", "ct.select", "matrix.transpose"):
		return g.shuffleNode(n, i)
	}
	g.forwards[v] = false
	switch {
	case last >= 2 && f.Type(args[last]) == f.Type(v) && isIntrinsic(f, v, "masked.load", "masked.gather", "masked.expandload"):
		return g.selectNode(n, args[last-1], i, g.entering(n), g.lane(args[last], i))
	case keepsType && isIntrinsic(f, v, "preserve.", "structured.gep", "protected.field.ptr", "load.relative", "aarch64."):
		n.step.kind = byUnknown
		return g.add(n.as(derived), g.lane(args[0], i))
	}
	return g.entering(n)
}

// shuffleNode is for an intrinsic that moves pointers between lanes. It need not know how:
// two calls with the same other operands move their lanes alike.
func (g *graph) shuffleNode(n node, i int) nodeID {
	const maxInputs = 64
	f := g.f
	key := f.CalledFunction(n.value).Name
	g.scratch = g.scratch[:0]
	for _, arg := range f.CallArgs(n.value) {
		switch {
		case g.strategy.IsPointer(f.Type(arg)):
			g.scratch = append(g.scratch, g.of(arg)...)
		case f.Op(arg).IsConstant():
			key += " " + f.Literal(arg)
		default:
			key += fmt.Sprint(" #", arg)
		}
	}
	switch {
	case len(g.scratch) == 0:
		return g.entering(n)
	case len(g.scratch) > maxInputs && i > 0:
		return g.lanes[len(g.lanes)-1] // the blend that serves all lanes
	case len(g.scratch) > maxInputs:
		return g.add(n.as(blended), g.scratch...)
	}
	if g.shuffles == nil {
		g.shuffles = map[string]ir.Value{}
	}
	if g.shuffles[key] == 0 {
		g.shuffles[key] = n.value
	}
	n.selector = selector{control: g.shuffles[key], lane: int32(i)}
	// Not oneOf: unlike a select, a shuffle that is made twice does not pick the same input twice.
	return g.add(n.as(selected), g.scratch...)
}
